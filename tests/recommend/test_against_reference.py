"""The Rust backend against the reference backend, on input large enough to fill its tiles."""

import pytest

import fastfca as ff
from tests.examples import SCALES, generate_ratings, list_cpu_configs

#: The reference backend is slow, so it scores only these users.
SAMPLED_USERS = list(range(0, 400, 9))
LIST_LENGTH = 5
MODELS = {
    "RAPS": ff.RAPS(),
    "basic Slope One": ff.SlopeOne("basic"),
    "weighted Slope One": ff.SlopeOne("weighted"),
    "bipolar Slope One": ff.SlopeOne("bipolar"),
}

parametrize_table_memory = pytest.mark.parametrize(
    "table_memory", [None, 10_000], ids=["default table memory", "small table memory"]
)


@pytest.fixture(scope="module", params=SCALES)
def ratings(request):
    return ff.Ratings(generate_ratings(1, 400, 330, 9000, request.param))


@pytest.fixture(scope="module", params=MODELS)
def model(request):
    return MODELS[request.param]


@pytest.fixture(scope="module")
def reference_lists(model, ratings):
    """The untruncated lists of `SAMPLED_USERS`."""
    with ff.config(backend="python"):
        return model.fit(ratings).recommend(SAMPLED_USERS, n=None)


@parametrize_table_memory
def test_top_items_match_the_reference(model, ratings, reference_lists, table_memory):
    with ff.config(table_memory=table_memory):
        all_lists = model.fit(ratings).recommend(n=LIST_LENGTH)
    actual = all_lists.filter(all_lists["user"].is_in(SAMPLED_USERS))
    expected = reference_lists.filter(reference_lists["rank"] <= LIST_LENGTH)
    if isinstance(model, ff.RAPS):
        assert actual.equals(expected)

    low, high = ratings.scale
    expected_scores = pytest.approx(expected["score"].to_list(), abs=1e-5 * (high - low))
    assert actual["score"].to_list() == expected_scores
    # Items may differ only where their reference scores are equal within the tolerance.
    rescored = actual.drop("score").join(reference_lists, on=["user", "item"], maintain_order="left")
    assert rescored["score"].to_list() == expected_scores


@parametrize_table_memory
def test_every_cpu_config_gives_identical_lists(model, ratings, table_memory):
    with ff.config(table_memory=table_memory):
        expected = model.fit(ratings).recommend(n=LIST_LENGTH)
    user = SAMPLED_USERS[3]
    for cpu_config in list_cpu_configs():
        with ff.config(table_memory=table_memory, **cpu_config):
            assert model.fit(ratings).recommend(n=LIST_LENGTH).equals(expected)
            assert model.recommend(user, n=LIST_LENGTH).equals(expected.filter(user=user))
