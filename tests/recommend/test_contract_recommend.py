"""`recommend` and `recommend_for`, for every recommender."""

import numpy as np
import pandas as pd
import polars as pl
import pytest
from polars.testing import assert_frame_equal

import fastfca as ff
from tests.examples import build_ratings

#: The only rater of its only item, so no model can recommend anything to this user.
ISOLATED_USER = 99


@pytest.fixture
def model_with_isolated_user(model, rows):
    return model.fit([*rows, (ISOLATED_USER, 99, 1)])


def test_recommend_returns_ranked_lists_of_unrated_items(fitted_model, rows):
    recommendations = fitted_model.recommend(n=4)
    assert recommendations.schema == {"user": pl.Int64, "item": pl.Int64, "score": pl.Float64, "rank": pl.Int64}
    assert len(recommendations) > 80
    rated_pairs = {(user, item) for user, item, _ in rows}
    assert rated_pairs.isdisjoint(recommendations.select("user", "item").rows())
    for user_list in recommendations.partition_by("user"):
        assert len(user_list) <= 4
        assert user_list["rank"].to_list() == list(range(1, len(user_list) + 1))
        assert user_list["score"].is_sorted(descending=True)


def test_users_are_deduplicated_and_returned_in_request_order(fitted_model):
    all_lists = fitted_model.recommend()
    expected = pl.concat([all_lists.filter(user=7), all_lists.filter(user=2)])
    assert fitted_model.recommend([7, 2, 7]).equals(expected)


def test_numpy_scalar_and_series_select_the_same_user(fitted_model):
    assert fitted_model.recommend(np.int64(7)).equals(fitted_model.recommend(pl.Series([7])))


def test_empty_user_list_keeps_the_schema(fitted_model):
    assert fitted_model.recommend([]).schema == fitted_model.recommend().schema


def test_string_ids_give_the_same_ranking_as_integer_ids(model, rows):
    expected = model.fit(rows).recommend()
    string_rows = [(f"u{user:02}", f"i{item:02}", rating) for user, item, rating in rows]
    actual = model.fit(string_rows).recommend()
    integer_ids = pl.col("user", "item").str.slice(1).cast(pl.Int64)
    assert actual.with_columns(integer_ids).equals(expected)


@pytest.mark.parametrize("model_type", [ff.RAPS, ff.SlopeOne])
def test_ties_are_broken_by_rating_count_then_by_id(backend, model_type):
    ratings = build_ratings(u={"p": 5, "c": 5, "b": 5, "z": 5}, v={"p": 5}, w={"z": 1})
    assert model_type().fit(ratings).recommend("v")["item"].to_list() == ["z", "b", "c"]


def test_recommend_for_a_users_ratings_equals_recommend_for_that_user(fitted_model, rows):
    profile = {item: rating for user, item, rating in rows if user == 3}
    assert_frame_equal(fitted_model.recommend_for(profile), fitted_model.recommend(3).drop("user"))


def test_recommend_for_accepts_item_rating_pairs(fitted_model, rows):
    pairs = [(item, rating) for user, item, rating in rows if user == 3]
    assert fitted_model.recommend_for(pairs).equals(fitted_model.recommend_for(dict(pairs)))


def test_recommend_for_accepts_a_rating_above_the_scale_with_a_warning(fitted_model):
    with pytest.warns(ff.Note, match="from 1 to 5 only"):
        above_scale = fitted_model.recommend_for({0: 7, 1: 2})
    within_scale = fitted_model.recommend_for({0: 5, 1: 2})
    assert above_scale["score"][0] >= within_scale["score"][0]


def test_warning_names_users_without_recommendations(model_with_isolated_user):
    with pytest.warns(ff.Note, match=r"no recommendations for 1 user \(99\)"):
        model_with_isolated_user.recommend([3, ISOLATED_USER], n=2)


def test_popular_fallback_fills_and_flags_only_empty_lists(model_with_isolated_user):
    without_fallback = model_with_isolated_user.recommend([3, ISOLATED_USER], n=2)
    with_fallback = model_with_isolated_user.recommend([ISOLATED_USER, 3], n=2, fallback="popular")
    assert with_fallback["fallback"].to_list() == [True, True, False, False]
    assert with_fallback["score"].null_count() == 2
    assert with_fallback[2:].drop("fallback").equals(without_fallback)


def test_popular_fallback_returns_the_items_with_the_highest_like_counts(model_with_isolated_user, rows):
    liked_items = [item for _, item, rating in rows if rating >= 4]
    like_counts = sorted(map(liked_items.count, set(liked_items)), reverse=True)
    items = model_with_isolated_user.recommend(ISOLATED_USER, n=2, fallback="popular")["item"]
    assert [liked_items.count(item) for item in items] == like_counts[:2]


def test_empty_profile_gives_an_empty_list_and_a_warning(fitted_model):
    with pytest.warns(ff.Note, match="no recommendations"):
        assert fitted_model.recommend_for({}).is_empty()


def test_empty_profile_gets_the_popular_fallback(model_with_isolated_user):
    expected = model_with_isolated_user.recommend(ISOLATED_USER, n=2, fallback="popular")
    actual = model_with_isolated_user.recommend_for({}, n=2, fallback="popular")
    assert actual["item"].equals(expected["item"])


def test_large_item_count_stays_within_the_memory_budget(default_backend_model):
    items = np.arange(100_000)
    ratings = ff.Ratings({"user": items // 2, "item": items, "rating": 1 + items % 5})
    with ff.config(memory=150_000_000), pytest.warns(ff.Note, match="50,000 users"):
        assert default_backend_model.fit(ratings).recommend().is_empty()


@pytest.mark.parametrize(
    ("arguments", "error_type", "message"),
    [
        pytest.param({"users": 400}, ff.UnknownIdError, "unknown user 400", id="unknown user"),
        pytest.param({"users": "8"}, ff.UnknownIdError, "it is text, but the user ids are integers", id="string id"),
        pytest.param({"users": [1, None]}, ff.UnknownIdError, "empty", id="null id"),
        pytest.param({"users": 1, "n": 0}, ff.InputError, "n=", id="zero length"),
    ],
)
def test_recommend_rejects_invalid_arguments(fitted_model, arguments, error_type, message):
    with pytest.raises(error_type, match=message):
        fitted_model.recommend(**arguments)


@pytest.mark.parametrize(
    ("profile", "error_type", "message"),
    [
        pytest.param({400: 5}, ff.UnknownIdError, "unknown item 400", id="unknown item"),
        pytest.param({1: "good"}, ff.InputError, "'good'", id="non-numeric rating"),
        pytest.param({1: 80}, ff.InputError, "from 1 to 5", id="rating far outside the scale"),
        pytest.param(pd.Series([2, 3]), ff.InputError, "ratings or items", id="ambiguous series"),
    ],
)
def test_recommend_for_rejects_an_invalid_profile(fitted_model, profile, error_type, message):
    with pytest.raises(error_type, match=message):
        fitted_model.recommend_for(profile)
