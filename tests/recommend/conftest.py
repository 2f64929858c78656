"""Fixtures for the contract that every recommender meets. A new model needs only an entry in `MODELS`."""

import pytest
from sklearn.base import clone

import fastfca as ff
from tests.examples import generate_ratings

MODELS = {
    "weighted RAPS": ff.WeightedRAPS(),
    "RAPS": ff.RAPS(),
    "basic Slope One": ff.SlopeOne(),
    "weighted Slope One": ff.SlopeOne("weighted"),
    "bipolar Slope One": ff.SlopeOne("bipolar"),
}


@pytest.fixture(scope="session")
def rows():
    """(user, item, rating) tuples for users 0 to 39 and items 0 to 29, on a scale from 1 to 5."""
    return generate_ratings(0, 40, 30, 330)


@pytest.fixture(params=MODELS)
def default_backend_model(request):
    """Each recommender, unfitted."""
    return clone(MODELS[request.param])


@pytest.fixture
def model(default_backend_model, backend):
    """Each recommender, unfitted, on each backend."""
    return default_backend_model


@pytest.fixture
def fitted_model(model, rows):
    """Each recommender, fitted on `rows`, on each backend."""
    return model.fit(rows)
