"""The figures of `explain` that a reason shows, and `format_reasons`."""

import re

import polars as pl
import pytest

import fastfca as ff
from tests import oracles
from tests.examples import generate_ratings


def build_explanation(*terms):
    return pl.DataFrame(terms, ["because", "contribution", "kind", "like_share", "liker_count"], orient="row")


def test_like_share_counts_the_other_users_who_liked_the_rated_item(model):
    rows = generate_ratings(0, 150, 8, 700)
    profiles = oracles.build_profiles(rows)
    explanation = model.fit(rows).explain([user for user in range(6) for _ in range(8)], list(range(8)) * 6, 3)
    for term in explanation.filter(pl.col("kind") != "repeat").iter_rows(named=True):
        others = [profile for user, profile in profiles.items() if user != term["user"] and term["item"] in profile]
        ratings = [profile[term["item"]] for profile in others if profile.get(term["because"], 0) >= 4]
        expected = None, None
        if min(len(ratings), term["support"]) >= 3:
            expected = sum(rating >= 4 for rating in ratings) / len(ratings), len(ratings)
        assert (term["like_share"], term["liker_count"]) == expected
        assert term["kind"] == ("like" if term["rating"] >= 4 else "rating")


def test_sentence_on_ratings_counts_those_who_rated_the_item(backend):
    rows = [(user, "a", 5) for user in range(9)] + [(user, "b", 5 if user < 5 else 3) for user in range(6)]
    model = ff.SlopeOne().fit(ff.Ratings(rows, scale=(1, 5)))
    expected = "Because you liked “Apollo 13”. 83% of the 6 people who liked “Apollo 13” and rated this liked it too."
    assert ff.format_reasons(model.explain(8, "b"), {"a": "Apollo 13"}) == expected
    assert (
        ff.format_reasons(model.explain_for(["a"], "b"), pl.DataFrame({"id": ["a"], "title": "Apollo 13"})) == expected
    )


def test_sentence_on_purchases_counts_all_other_buyers(backend):
    model = ff.RAPS().fit([(user, "a") for user in range(11)] + [(user, "b") for user in range(5)])
    expected = "Because you chose item a. 50% of the 10 people who chose item a chose this too."
    assert ff.format_reasons(model.explain(10, "b")) == expected
    assert ff.format_reasons(model.explain(10, "b", min_support=6)) == "Because you chose item a."


def test_only_liked_items_in_favour_are_named_or_counted():
    explanation = build_explanation(
        (1, 0.9, "rating", 0.9, 10),
        (2, 0.5, "like", None, None),
        (3, 0.4, "like", 0.999, 1000),
        (4, 0.1, "like", 0.5, 10),
        (5, -0.1, "like", 0.5, 10),
    )
    assert ff.format_reasons(explanation) == (
        "Because you liked item 3, item 2 and 1 other item. "
        "99% of the 1,000 people who liked item 3 and rated this liked it too."
    )


@pytest.mark.parametrize(
    ("terms", "expected"),
    [
        ([], "Nothing in your history points to this item."),
        ([(1, -0.5, "like", None, None)], "Nothing in your history points to this item."),
        ([(1, 2.5, "rating", None, None)], "Based on your other ratings."),
        (
            [(1, 0.5, "repeat", None, None), (2, 0.1, "purchase", None, None)],
            "Because you chose this before, and also chose item 2.",
        ),
    ],
)
def test_sentence_without_a_liked_item_says_what_there_is(terms, expected):
    assert ff.format_reasons(build_explanation(*terms)) == expected


def test_no_reason_cites_a_disliked_item(fitted_model):
    history = {0: 5, 1: 1, 2: 1, 9: 4, 12: 2}
    reasons = ff.format_reasons(fitted_model.explain_for(history, fitted_model.recommend_for(history, n=None)["item"]))
    assert set(re.findall(r"item (\d+)", " ".join(reasons["reason"]))) - {"9"} == {"0"}


def test_many_pairs_get_a_table_with_the_sentence_of_each_distinct_pair(fitted_model):
    lists = fitted_model.recommend([8, 3], n=3)
    repeated = pl.concat([lists, lists[:1]])
    reasons = ff.format_reasons(fitted_model.explain(repeated["user"], repeated["item"]))
    pairs = lists.select("user", "item").rows()
    assert reasons.rows() == [(*pair, ff.format_reasons(fitted_model.explain(*pair))) for pair in pairs]


def test_other_table_is_rejected(fitted_model):
    with pytest.raises(ff.InputError, match="explain or explain_for"):
        ff.format_reasons(fitted_model.recommend(3))
