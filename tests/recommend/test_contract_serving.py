"""`score_pairs`, `find_similar_items`, unknown ids and the popular fallback, for every recommender."""

from itertools import product

import numpy as np
import polars as pl
import pytest

import fastfca as ff
from tests import oracles
from tests.examples import generate_ratings

ALL_ITEMS = list(range(30))


def test_score_of_any_pair_is_the_sum_of_its_explanation(fitted_model):
    users, items = zip(*product((3, 8), ALL_ITEMS), strict=True)
    terms = fitted_model.explain(users, items).group_by("user", "item").agg(pl.col("contribution").sum())
    score_by_pair = {(user, item): score for user, item, score in terms.rows()}
    default_score = np.nan if isinstance(fitted_model, ff.SlopeOne) else 0
    expected = [score_by_pair.get(pair, default_score) for pair in zip(users, items, strict=True)]
    assert fitted_model.score_pairs(users, items) == pytest.approx(expected, abs=1e-4, nan_ok=True)


def test_scores_of_pairs_are_those_of_the_lists(fitted_model):
    lists = fitted_model.recommend([3, 8], n=None, include_seen=True)
    assert fitted_model.score_pairs(lists["user"], lists["item"]) == pytest.approx(lists["score"], abs=1e-4)
    assert fitted_model.score_pairs(3, lists["item"][0]) == pytest.approx(lists["score"][0], abs=1e-4)


def test_score_of_a_pair_does_not_depend_on_the_order_of_the_pairs(fitted_model):
    users, items = np.array(list(product((8, 3, 5), ALL_ITEMS))).T
    order = np.random.default_rng(0).permutation(len(users))
    expected = fitted_model.score_pairs(users, items)[order]
    np.testing.assert_array_equal(fitted_model.score_pairs(users[order], items[order]), expected)


def test_pair_with_an_ignored_id_scores_nan(fitted_model):
    item = fitted_model.recommend(3)["item"][0]
    with pytest.warns(ff.Note, match="1 unknown user: 400"), pytest.warns(ff.Note, match="1 unknown item: 'x'"):
        scores = fitted_model.score_pairs([400, 3, 3], [item, item, "x"], unknown="ignore")
    assert np.isnan(scores).tolist() == [True, False, True]


def test_similar_items_are_the_list_of_a_visitor_who_likes_one_item(fitted_model):
    similar = fitted_model.find_similar_items([7, 2], n=4, exclude=[0])
    assert similar.columns == ["item", "similar", "score", "rank", "support"]
    assert similar["item"].unique(maintain_order=True).to_list() == [7, 2]
    # A single rating has no polarity, so a bi-polar visitor needs a low one too. Nobody else has rated that item.
    history = [7]
    if fitted_model.get_params().get("scheme") == "bipolar":
        fitted_model.partial_fit([(99, 99, 1)])
        history = {7: 5, 99: 1}
    expected = fitted_model.recommend_for(history, n=4, exclude=[0])
    assert similar.filter(item=7).select("similar", "score", "rank").rows() == expected.rows()


def test_support_of_similar_items_counts_their_common_users(fitted_model, rows):
    profiles = oracles.build_profiles(rows).values()
    min_rating = 4 if isinstance(fitted_model, ff.RAPS) else 1
    similar = fitted_model.find_similar_items()
    assert similar["item"].is_sorted()
    assert similar.height > 30
    for item, other, _, _, support in similar.rows():
        assert support == sum(min(profile.get(item, 0), profile.get(other, 0)) >= min_rating for profile in profiles)


@pytest.mark.parametrize("unknown_user", [400, "guest", None])
def test_ignored_user_leaves_the_rest_of_the_batch_unchanged(fitted_model, unknown_user):
    with pytest.warns(ff.Note, match=f"skipped 1 unknown user: {unknown_user!r}"):
        actual = fitted_model.recommend([8, unknown_user, 3], unknown="ignore")
    assert actual.equals(fitted_model.recommend([8, 3]))


def test_ignored_items_have_no_effect(fitted_model):
    history = {1: 5, 2: 1, 9: 4}
    assert fitted_model.recommend(3, exclude={3: [5, 400], 400: [6]}, unknown="ignore").equals(
        fitted_model.recommend(3, exclude=[5])
    )
    assert fitted_model.recommend_for(history | {400: 3}, exclude=[401], unknown="ignore").equals(
        fitted_model.recommend_for(history)
    )
    assert fitted_model.find_similar_items([400, 7], unknown="ignore").equals(fitted_model.find_similar_items(7))
    assert fitted_model.recommend(3, candidates=[400], unknown="ignore").is_empty()


@pytest.mark.parametrize("options", [{"unknown": "ignore"}, {"fallback": "popular"}])
def test_known_id_in_the_other_type_is_still_an_error(fitted_model, options):
    with pytest.raises(ff.UnknownIdError, match="it is text"):
        fitted_model.recommend("3", **options)


@pytest.mark.parametrize("unknown_user", [400, "guest"])
def test_fallback_serves_an_unknown_user_in_request_order(fitted_model, unknown_user):
    lists = fitted_model.recommend([unknown_user, 3], n=2, fallback="popular", exclude={unknown_user: [0]})
    assert lists["user"].cast(pl.String).to_list() == [str(unknown_user)] * 2 + ["3"] * 2
    assert lists[:2].drop("user").equals(fitted_model.recommend_for([], n=2, fallback="popular", exclude=[0]))


@pytest.mark.parametrize("include_seen", [False, True])
def test_fallback_fills_a_short_list_with_the_other_liked_items(model, rows, include_seen):
    # No model has evidence for the new items, which are added in two steps.
    model.fit([*rows, (50, 50, 5), (51, 50, 5), (52, 51, 5)]).partial_fit([(53, 51, 5), (54, 51, 5), (55, 52, 1)])
    own_list = model.recommend(3, n=None, include_seen=include_seen)
    filled = model.recommend(3, n=None, fallback="popular", include_seen=include_seen)
    assert filled[: own_list.height].drop("fallback").equals(own_list)
    assert filled["rank"].to_list() == list(range(1, filled.height + 1))

    ratings = model.ratings.frame
    like_counts = dict(ratings.filter(pl.col("rating") >= 4)["item"].value_counts().rows())
    seen_items = set() if include_seen else set(ratings.filter(user=3)["item"])
    added_items = filled.filter("fallback")["item"].to_list()
    assert sorted(added_items) == sorted(like_counts.keys() - seen_items - set(own_list["item"]))
    assert added_items == sorted(added_items, key=like_counts.get, reverse=True)


def test_invalid_unknown_policy_is_rejected(fitted_model):
    with pytest.raises(ff.InputError, match="'error' or 'ignore'"):
        fitted_model.recommend(3, unknown="skip")


@pytest.mark.parametrize("include_seen", [False, True])
def test_batch_of_few_candidates_for_many_users_equals_one_call_for_each(include_seen):
    """Such a batch has a kernel of its own in WeightedRAPS."""
    random = np.random.default_rng(0)
    rows = [(*row, int(random.integers(50))) for row in generate_ratings(0, 120, 40, 1500)]
    model = ff.WeightedRAPS(half_life=3, sequence_weight=1).fit(rows)
    candidates = {user: random.choice(40, random.integers(14), replace=False) for user in range(120)}
    options = {"n": 4, "exclude": [0], "include_seen": include_seen}
    expected_lists = [model.recommend(user, candidates=items, **options) for user, items in candidates.items()]
    expected_scores = [model.score_pairs(user, items) for user, items in candidates.items()]
    users = np.repeat(list(candidates), [len(items) for items in candidates.values()])
    with ff.config(threads=2):
        assert model.recommend(candidates=candidates, **options).equals(pl.concat(expected_lists))
        scores = model.score_pairs(users, np.concatenate(list(candidates.values())))
    assert scores.tolist() == np.concatenate(expected_scores).tolist()
