"""Weighted RAPS: agreement of the backends, the weighting of inputs, and ranking quality."""

import numpy as np
import polars as pl
import pytest
from hypothesis import given
from hypothesis import strategies as st

import fastfca as ff
from tests.examples import SAMPLES, generate_ratings, list_cpu_configs, small_ratings

ROWS = generate_ratings(3, 300, 230, 7000)
SCORE_TOLERANCE = 1e-4


def parametrize_head_size(item_count):
    """Run a test with the default table, and with one for a small head: of `item_count` items in twice as many."""
    return pytest.mark.parametrize("table_memory", [None, 16 * item_count**2], ids=["default head", "small head"])


def compute_scores(model, users=None):
    return {(user, item): score for user, item, score, _ in model.recommend(users, n=None).rows()}


def assert_scores_close(actual, expected):
    """Compare {(user, item): score} mappings, in which an absent pair has the score 0."""
    for pair in actual.keys() | expected.keys():
        assert abs(actual.get(pair, 0) - expected.get(pair, 0)) < SCORE_TOLERANCE, pair


@given(rows=small_ratings(), table_memory=st.sampled_from([None, 150, 0]))
def test_backends_agree_for_any_head_size(rows, table_memory):
    with ff.config(table_memory=table_memory, backend="python"):
        expected = compute_scores(ff.WeightedRAPS().fit(rows))
    with ff.config(table_memory=table_memory):
        actual = compute_scores(ff.WeightedRAPS().fit(rows))
    assert_scores_close(actual, expected)


@parametrize_head_size(50)
def test_every_cpu_config_matches_the_reference(table_memory):
    users = range(30)
    with ff.config(table_memory=table_memory, backend="python"):
        expected = compute_scores(ff.WeightedRAPS().fit(ROWS), users)
    for cpu_config in list_cpu_configs():
        with ff.config(table_memory=table_memory, **cpu_config):
            actual = compute_scores(ff.WeightedRAPS().fit(ROWS), users)
        assert_scores_close(actual, expected)


@parametrize_head_size(50)
def test_contributions_sum_to_the_score(table_memory):
    with ff.config(table_memory=table_memory):
        model = ff.WeightedRAPS().fit(ROWS)
        for user, item, score, _ in model.recommend(4, n=None).rows():
            assert model.explain(user, item)["contribution"].sum() == pytest.approx(score, abs=SCORE_TOLERANCE)


def test_recommendations_are_invariant_to_affine_rescaling():
    rescaled_rows = [(user, item, 25 * rating - 100) for user, item, rating in ROWS]
    expected = ff.WeightedRAPS().fit(ROWS).recommend()
    assert ff.WeightedRAPS().fit(rescaled_rows).recommend().equals(expected)


def test_input_weight_decreases_with_distance_from_the_like_interval():
    model = ff.WeightedRAPS().fit(ROWS)
    top_scores = {rating: model.recommend_for({0: rating}, n=1)["score"][0] for rating in (5, 4, 3)}
    assert top_scores[5] == top_scores[4] > top_scores[3] > 0


def test_item_that_everyone_disliked_is_not_recommended(backend):
    thumbs = {1: {"rook": 1}, 2: {"rook": 1, "fen": 1, "kiln": -1}, 3: {"rook": 1, "fen": 1, "kiln": -1}}
    assert ff.WeightedRAPS().fit(thumbs).recommend(1)["item"].to_list() == ["fen"]


def test_disliked_item_has_no_votes():
    model = ff.WeightedRAPS().fit(ROWS)
    assert model.recommend_for({0: 1}).is_empty()
    lists = model.recommend(range(30), include_seen=True)
    assert model.explain(lists["user"], lists["item"])["rating"].min() == 3


def test_only_dislikes_give_empty_lists(backend):
    assert ff.WeightedRAPS().fit(ff.Ratings([(1, 1, 1), (1, 2, 2), (2, 1, 1)], scale=(1, 5))).recommend().is_empty()


def test_returned_item_has_no_votes():
    lines = [(1, "a", 1), (1, "b", 1), (2, "c", 1), (2, "d", 1), (3, "a", 2), (3, "c", 1), (3, "a", -2)]
    model = ff.WeightedRAPS().fit(pl.DataFrame(lines, ["user", "item", "quantity"], orient="row"))
    assert model.recommend(3)["item"].to_list() == ["d"]


def test_item_with_more_plays_has_the_stronger_vote():
    plays = [(1, "a", 5), (1, "b", 5), (2, "c", 5), (2, "d", 5), (3, "a", 2), (3, "c", 900)]
    model = ff.WeightedRAPS().fit(pl.DataFrame(plays, ["user", "item", "plays"], orient="row"))
    assert model.recommend(3)["item"].to_list() == ["d", "b"]


def test_one_very_long_history_takes_linear_memory_and_still_votes():
    """Its pairs of items would take 40 GB."""
    long_history = pl.DataFrame({"user": -1, "item": range(100, 100_100)})
    purchases = pl.concat([generate_clustered_purchases(), long_history], how="vertical_relaxed")
    with ff.config(memory=200 << 20, table_memory=4 << 20):
        model = ff.WeightedRAPS().fit(purchases)
        assert len(model.recommend(-1)) == 10
    stored_votes = model._get_state().backend_model.copy_votes().long_term[0]
    assert len(stored_votes.values) < 10 * len(purchases)


def test_rare_item_gets_its_closest_partner(data_directory):
    lines = pl.read_csv(data_directory / "baskets/online_retail.csv.gz", infer_schema=False).drop_nulls("CustomerID")
    purchases = lines.select(user="CustomerID", item="StockCode", count=pl.col("Quantity").cast(int))
    assert "22345" in ff.WeightedRAPS().fit(purchases).recommend_for(["22344"], n=3)["item"]


def compute_first_item_contribution(timestamps, **params):
    """Return the contribution of item 0 for a user who rated items 0, 1, ... at `timestamps`."""
    rows = [(*row, 0) for row in ROWS]
    rows += [(999, item, 5, timestamp) for item, timestamp in enumerate(timestamps)]
    settings = {"half_life": 3.0, "sequence_weight": 0, "popularity_discount": 0, "trend_exponent": 0} | params
    explanation = ff.WeightedRAPS(**settings).fit(rows).explain(999, 5)
    return explanation.filter(because=0)["contribution"][0]


@pytest.fixture(scope="module")
def latest_rating_contribution():
    return compute_first_item_contribution([4, 3, 2, 1])


def test_contribution_is_about_half_after_the_half_life(latest_rating_contribution):
    assert compute_first_item_contribution([1, 2, 3, 4]) == pytest.approx(0.525 * latest_rating_contribution, 1e-5)


def test_half_life_none_disables_time_decay(latest_rating_contribution):
    assert compute_first_item_contribution([1, 2, 3, 4], half_life=None) == latest_rating_contribution


def test_equal_timestamps_do_not_decay(latest_rating_contribution):
    assert compute_first_item_contribution([7, 7, 7, 7]) == latest_rating_contribution


def test_contributions_can_be_negative():
    model = ff.WeightedRAPS().fit(ff.read_ratings(SAMPLES / "ratings.csv"))
    recommendations = model.recommend(n=None)
    explanations = model.explain(recommendations["user"], recommendations["item"])
    assert explanations["contribution"].min() < 0


def generate_clustered_purchases():
    """Return purchases of which 70% are in the user's cluster of 20 items, and the rest among 40 popular items."""
    random = np.random.default_rng(0)
    users = np.repeat(np.arange(1500), 12)
    is_in_cluster = random.random(len(users)) < 0.7
    cluster_items = users % 30 * 20 + random.integers(0, 20, len(users))
    popular_items = random.integers(0, 40, len(users))
    return pl.DataFrame({"user": users, "item": np.where(is_in_cluster, cluster_items, popular_items)})


@parametrize_head_size(40)
def test_ndcg_on_implicit_feedback_exceeds_twice_the_popularity_baseline(table_memory):
    with ff.config(table_memory=table_memory):
        metrics = ff.evaluate(ff.WeightedRAPS(), ff.split(generate_clustered_purchases()))
    model_ndcg, popular_ndcg, _ = metrics["ndcg_at_n"]
    assert model_ndcg > 2 * popular_ndcg


def test_ndcg_on_movielens_exceeds_the_baselines_and_raps(ml100k):
    metrics = ff.evaluate([ff.WeightedRAPS(), ff.RAPS()], ff.split(ml100k))
    weighted_ndcg, raps_ndcg, popular_ndcg, random_ndcg = metrics["ndcg_at_n"]
    assert weighted_ndcg > 0.2 > popular_ndcg > random_ndcg > raps_ndcg
