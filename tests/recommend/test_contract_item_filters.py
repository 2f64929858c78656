"""`exclude=` and `candidates=`, for every recommender."""

import pandas as pd
import polars as pl
import pytest

import fastfca as ff

USER_ITEMS = {3: [0, 5, 6, 7, 20, 29], 8: range(1, 25), 11: [], 12: [9]}
USER_ITEM_PAIRS = [(user, item) for user, items in USER_ITEMS.items() for item in items]
USER_ITEM_FORMS = {
    "mapping": USER_ITEMS,
    "frame": pl.DataFrame(USER_ITEM_PAIRS, ["user", "item"], orient="row"),
    "frame with a list column": pl.DataFrame({"item": map(list, USER_ITEMS.values()), "user": list(USER_ITEMS)}),
    "series": pd.Series(USER_ITEMS),
}


@pytest.fixture
def ranked_items(fitted_model):
    """The unfiltered list of user 3."""
    return fitted_model.recommend(3, n=None)["item"].to_list()


def test_exclude_applies_before_truncation(fitted_model, ranked_items):
    recommendations = fitted_model.recommend(3, n=2, exclude=ranked_items[0])
    assert recommendations["item"].to_list() == ranked_items[1:3]


def test_exclude_removes_items_from_candidates(fitted_model, ranked_items):
    recommendations = fitted_model.recommend(3, candidates=ranked_items[1:4], exclude=[ranked_items[2]])
    assert recommendations["item"].to_list() == ranked_items[1:4:2]


def test_empty_candidates_give_an_empty_list(fitted_model):
    assert fitted_model.recommend(3, candidates=[]).is_empty()


def test_unknown_candidate_among_known_ones_is_dropped_with_a_warning(fitted_model, ranked_items):
    with pytest.warns(ff.Note, match="1 candidate that the model does not know: 400"):
        recommendations = fitted_model.recommend(3, candidates=[400, ranked_items[1]])
    assert recommendations["item"].to_list() == [ranked_items[1]]


@pytest.mark.parametrize("option", ["candidates", "exclude"])
def test_filter_of_only_unknown_items_is_rejected(fitted_model, option):
    with pytest.raises(ff.UnknownIdError, match="unknown item 400"):
        fitted_model.recommend(1, **{option: [400]})


@pytest.mark.parametrize("form", USER_ITEM_FORMS)
@pytest.mark.parametrize("option", ["candidates", "exclude"])
def test_per_user_filter_equals_one_call_for_each_user(fitted_model, option, form):
    users = [12, 8, 20, 3, 11]
    user_lists = [fitted_model.recommend(user, n=3, **{option: USER_ITEMS.get(user, [])}) for user in users]
    expected = pl.concat(user_lists)
    assert len(expected) >= 3
    assert fitted_model.recommend(users, n=3, **{option: USER_ITEM_FORMS[form]}).equals(expected)


def test_per_user_candidates_select_the_users_and_respect_shared_exclusions(fitted_model):
    user_lists = [
        fitted_model.recommend(user, n=None, exclude=[20, 7], candidates=items) for user, items in USER_ITEMS.items()
    ]
    actual = fitted_model.recommend(n=None, exclude=[20, 7], candidates=USER_ITEMS)
    assert actual.equals(pl.concat(user_lists))


def test_popular_fallback_respects_per_user_filters(model, rows):
    model.fit([*rows, (98, 98, 1), (99, 99, 1)])
    users = [99, 98]
    candidates = {98: range(4, 30), 99: range(9)}
    exclusions = {99: [0, 1]}
    user_lists = [model.recommend(user, 3, exclusions.get(user), candidates[user], "popular") for user in users]
    actual = model.recommend(users, 3, exclusions, candidates, "popular")
    assert actual.equals(pl.concat(user_lists))
    assert actual["fallback"].to_list() == [True] * 6


def test_per_user_filter_of_an_unknown_user_is_rejected(fitted_model):
    with pytest.raises(ff.UnknownIdError, match="unknown user 400"):
        fitted_model.recommend(3, exclude={400: [1]})


@pytest.mark.parametrize("options", [{"unknown": "ignore"}, {"fallback": "popular"}])
def test_unknown_text_id_among_integer_keys_leaves_the_other_lists_unchanged(fitted_model, options):
    expected = fitted_model.recommend(candidates={3: range(20)}, **options)
    lists = fitted_model.recommend(candidates={3: range(20), "guest": [1, 2]}, exclude={8: [1], "x": [1]}, **options)
    assert lists.filter(pl.col("user").cast(pl.String) == "3").drop("user").equals(expected.drop("user"))


def test_recommend_for_rejects_per_user_candidates(fitted_model):
    with pytest.raises(ff.InputError, match="no user id"):
        fitted_model.recommend_for([1], candidates=USER_ITEMS)
