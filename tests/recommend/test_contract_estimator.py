"""The scikit-learn estimator interface, for every recommender."""

import pytest
from sklearn.base import clone

import fastfca as ff


def test_set_params_takes_effect_at_the_next_fit(fitted_model, rows):
    original = fitted_model.recommend()
    assert fitted_model.set_params(like=(3, 4)).get_params()["like"] == (3, 4)
    assert fitted_model.recommend().equals(original)
    assert not clone(fitted_model).fit(rows).recommend().equals(original)


@pytest.mark.parametrize(
    ("params", "message"),
    [
        pytest.param({"colour": 1}, "no parameter 'colour'", id="unknown parameter"),
        pytest.param({"like": (5, 4)}, "lower bound 5 above", id="reversed interval"),
    ],
)
def test_set_params_rejects_invalid_parameters(fitted_model, params, message):
    with pytest.raises(ff.InputError, match=message):
        fitted_model.set_params(**params)


def test_fit_rejects_a_like_interval_outside_the_scale(fitted_model, rows):
    fitted_model.set_params(like=(7, 9))
    with pytest.raises(ff.InputError, match="from 1 to 5"):
        fitted_model.fit(rows)


def test_fit_rejects_empty_input(fitted_model):
    with pytest.raises(ff.InputError, match="no ratings"):
        fitted_model.fit([])


def test_clone_is_unfitted(fitted_model):
    with pytest.raises(ff.InputError, match="not fitted"):
        clone(fitted_model).recommend()
