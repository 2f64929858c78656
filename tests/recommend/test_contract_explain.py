"""`explain`, for every recommender."""

from itertools import product

import numpy as np
import polars as pl
import pytest
from polars.testing import assert_frame_equal

import fastfca as ff
from tests import oracles

COLUMNS = ["because", "rating", "contribution", "support", "low", "high", "like_share", "liker_count", "kind"]


def test_contributions_sum_to_the_score(fitted_model):
    for user, item, score, _ in fitted_model.recommend([3, 8], n=None).rows():
        explanation = fitted_model.explain(user, item, min_support=1)
        assert explanation.columns == COLUMNS
        assert explanation["contribution"].sum() == pytest.approx(score, abs=1e-5)


def test_explanation_reports_the_ratings_of_the_user_and_of_co_raters(fitted_model, rows):
    profiles = oracles.build_profiles(rows)
    recommendations = fitted_model.recommend([3, 8], n=None)
    explanations = fitted_model.explain(recommendations["user"], recommendations["item"], min_support=1)
    for user, item, rated_item, rating, _, support, low, high, *_ in explanations.rows():
        co_ratings = [profile[item] for profile in profiles.values() if rated_item in profile and item in profile]
        assert rating == profiles[user][rated_item]
        assert 1 <= support <= len(co_ratings)
        assert {low, high} <= set(co_ratings)


def test_batch_explanation_is_a_single_explanation_with_user_and_item_columns(fitted_model):
    recommendations = fitted_model.recommend([3, 8], n=None)
    batch = fitted_model.explain(recommendations["user"], recommendations["item"], min_support=1)
    user, item, _, _ = recommendations.row(-1)
    expected = fitted_model.explain(user, item, min_support=1)
    assert batch.filter(user=user, item=item).drop("user", "item").equals(expected)


def test_batch_of_rated_unrated_and_repeated_pairs_equals_one_call_for_each_pair(fitted_model):
    pairs = list(product(range(40), (2, 0, 1)))
    explanations = [fitted_model.explain([user], [item]) for user, item in pairs]
    users, items = zip(*pairs, strict=True)
    with ff.config(threads=1):
        actual = fitted_model.explain(users * 2, items * 2)
    assert actual.equals(pl.concat(explanations * 2))


@pytest.mark.parametrize("max_noise", [0, 0.5], ids=["tied ratings", "distinct ratings"])
def test_statistics_of_all_pairs_match_the_reference(default_backend_model, rows, max_noise):
    """A rated pair's own rating may be the lowest or the highest, and must be removed from the range."""
    random = np.random.default_rng(0)
    noisy_rows = [(user, item, rating - random.uniform(0, max_noise)) for user, item, rating in rows]
    users, items = zip(*product(range(40), range(30)), strict=True)

    def explain_all_pairs(backend):
        with ff.config(backend=backend):
            explanations = default_backend_model.fit(noisy_rows).explain(users, items, min_support=1)
        return explanations.drop("contribution").sort("user", "item", "because")

    actual = explain_all_pairs("rust")
    assert actual.height > 0
    assert_frame_equal(actual, explain_all_pairs("python"))


@pytest.mark.parametrize(
    ("co_rater_count", "expected_range"),
    [(1, (None, None)), (4, (None, None)), (5, (4, 4))],
    ids=["one co-rater", "below the default", "at the default"],
)
def test_rating_range_is_null_below_min_support(model, co_rater_count, expected_range):
    rows = [(99, 0, 5), (99, 3, 1)]
    for user in range(co_rater_count):
        rows += [(user, 0, 5), (user, 1, 4), (user, 2, 1), (user, 3, 1)]
    model.fit(rows)
    assert set(model.explain(99, 1).select("support", "low", "high").rows()) == {(co_rater_count, *expected_range)}
    assert set(model.explain(99, 1, min_support=1).select("low", "high").rows()) == {(4, 4)}


@pytest.mark.parametrize(
    ("user", "item", "error_type", "message"),
    [
        pytest.param(1, 400, ff.UnknownIdError, "unknown item 400", id="unknown item"),
        pytest.param({1: 5}, 2, ff.InputError, "partial_fit", id="profile instead of a user"),
        pytest.param([1, 2], [1, 2, 3], ff.InputError, "pair up", id="unequal lengths"),
    ],
)
def test_explain_rejects_invalid_arguments(fitted_model, user, item, error_type, message):
    with pytest.raises(error_type, match=message):
        fitted_model.explain(user, item)
