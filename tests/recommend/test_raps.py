"""RAPS: the paper's worked example, and reference figures on MovieLens."""

from collections import Counter

import polars as pl
import pytest

import fastfca as ff
from tests.examples import RAPS_EXAMPLE, build_ratings, generate_ratings


def test_paper_example_recommendations(backend):
    model = ff.RAPS(like=(4, 5)).fit(RAPS_EXAMPLE)
    assert model.recommend("u7").rows() == [("u7", "m5", 2, 1), ("u7", "m4", 1, 2)]


def test_paper_example_explanation(backend):
    model = ff.RAPS(like=(4, 5)).fit(RAPS_EXAMPLE)
    explanation = model.explain("u7", "m5", min_support=1).drop("like_share", "liker_count", "kind")
    assert explanation.rows() == [("m1", 5, 1, 3, 4, 5), ("m2", 4, 1, 1, 4, 4)]


@pytest.mark.parametrize(
    ("item", "likers", "description"),
    [
        ("m1", ["u1", "u2", "u3", "u5"], [(4, 5), (3, 4), (1, 4), (3, 5), (4, 5), (3, 4)]),
        ("m2", ["u2", "u6"], [(3, 4), (4, 4), (1, 5), (5, 5), (4, 4), (3, 3)]),
    ],
    ids=["m1", "m2"],
)
def test_paper_example_extents_and_descriptions(backend, item, likers, description):
    patterns = ff.IntervalPatterns(RAPS_EXAMPLE)
    assert patterns.extent({item: (4, 5)}) == [*likers, "u7"]
    assert patterns.describe(likers).select("low", "high").rows() == description


def count_votes(patterns, user, profile):
    """Derive the scores of RAPS with `like=(4, 5)` from the interval pattern operators."""
    liked_items = [item for item, rating in profile.items() if rating >= 4]
    votes = Counter()
    for liked_item in liked_items:
        likers = set(patterns.extent({liked_item: (4, 5)})) - {user}
        for item, low, high, _ in patterns.describe(likers).rows():
            if low >= 4 and high <= 5 and item not in profile:
                votes[item] += 1
    return dict(votes)


def test_scores_equal_votes_derived_from_interval_patterns(backend):
    ratings = ff.Ratings(generate_ratings(0, 30, 40, 250))
    patterns = ff.IntervalPatterns(ratings)
    model = ff.RAPS(like=(4, 5)).fit(ratings)
    for (user,), user_ratings in ratings.frame.partition_by("user", as_dict=True).items():
        profile = dict(user_ratings.select("item", "rating").rows())
        scores = dict(model.recommend(user, n=None).select("item", "score").rows())
        assert scores == count_votes(patterns, user, profile)


def test_held_out_votes_match_the_reference_for_a_batch_and_for_one_user():
    """A batch shares each item's voter masks. One user computes those of a rare item, and searches a popular one."""
    short_histories = generate_ratings(0, 400, 6, 900)
    long_histories = [(user + 400, item, rating) for user, item, rating in generate_ratings(1, 8, 700, 500)]
    ratings = ff.Ratings(short_histories + long_histories)
    users = [*ratings.frame["user"].unique()[:20], *range(400, 408)]
    options = {"n": None, "include_seen": True}
    with ff.config(backend="python"):
        expected = ff.RAPS(like=(2, 5)).fit(ratings).recommend(users, **options)
    model = ff.RAPS(like=(2, 5)).fit(ratings)
    assert model.recommend(**options).filter(pl.col("user").is_in(users)).equals(expected.sort("user", "rank"))
    assert pl.concat(model.recommend(user, **options) for user in users).equals(expected)


def test_movielens_recommendations_match_known_values(backend, ml100k):
    with ff.config(table_memory=0):
        recommendations = ff.RAPS(like=(4, 5)).fit(ml100k).recommend(196, n=None)
    assert len(recommendations) == 934
    assert recommendations["score"].sum() == 2999
    assert recommendations.row(0) == (196, 1169, 16, 1)


def test_zero_rating_can_be_liked(backend):
    ratings = ff.Ratings(build_ratings(u={"p": 0, "q": -10, "r": 10}, v={"p": 0}, w={"r": 5}))
    assert ff.RAPS(like=(0, 10)).fit(ratings).recommend("v")["item"].to_list() == ["r"]
