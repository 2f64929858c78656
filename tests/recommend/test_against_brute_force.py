"""Each backend against the definitions of RAPS and Slope One."""

import math
from collections import Counter
from itertools import product

import pytest
from hypothesis import given
from hypothesis import strategies as st

import fastfca as ff
from tests import oracles
from tests.examples import small_ratings

table_memory_limits = st.sampled_from([None, 0])


def draw_like_interval(data, rows):
    ratings = st.sampled_from([rating for _, _, rating in rows])
    bounds = [data.draw(ratings), data.draw(ratings)]
    return min(bounds), max(bounds)


def compute_raps_recommendations(rows, like, n):
    profiles = oracles.build_profiles(rows)
    rating_counts = Counter(item for _, item, _ in rows)
    recommendations = []
    for user in sorted(profiles):
        scores = oracles.compute_raps_scores(profiles, user, like)
        ranked_items = sorted(scores, key=lambda item: (-scores[item], -rating_counts[item], item))
        for rank, item in enumerate(ranked_items[:n], 1):
            recommendations.append((user, item, scores[item], rank))
    return recommendations


@given(rows=small_ratings(), data=st.data(), table_memory=table_memory_limits, n=st.sampled_from([None, 1, 3]))
def test_raps_matches_brute_force(backend, rows, data, table_memory, n):
    like = draw_like_interval(data, rows)
    with ff.config(table_memory=table_memory):
        recommendations = ff.RAPS(like).fit(rows).recommend(n=n)
    assert recommendations.rows() == compute_raps_recommendations(rows, like, n)


def compute_clipped_predictions(profiles, pairs, scheme, scale):
    """Return {(user, item): prediction} for the pairs that have one."""
    low, high = map(oracles.to_fraction, scale)
    predictions = {}
    for user, item in pairs:
        prediction = oracles.predict_slope_one(profiles, user, item, scheme)
        if prediction is not None:
            predictions[user, item] = min(max(prediction, low), high)
    return predictions


@pytest.mark.parametrize("scheme", ["basic", "weighted", "bipolar"])
@given(rows=small_ratings(), data=st.data(), table_memory=table_memory_limits)
def test_slope_one_matches_brute_force(backend, scheme, rows, data, table_memory):
    like = draw_like_interval(data, rows)
    ratings = ff.Ratings(rows)
    with ff.config(table_memory=table_memory):
        model = ff.SlopeOne(scheme, like).fit(ratings)
    profiles = oracles.build_profiles(rows)
    pairs = list(product(profiles, {item for _, item, _ in rows}))
    predictions = compute_clipped_predictions(profiles, pairs, scheme, ratings.scale)
    low, high = ratings.scale
    tolerance = 1e-5 * (high - low)

    users, items = zip(*pairs, strict=True)
    expected_predictions = [float(predictions.get(pair, math.nan)) for pair in pairs]
    assert model.predict(users, items) == pytest.approx(expected_predictions, abs=tolerance, nan_ok=True)

    expected_scores = {}
    for (user, item), prediction in predictions.items():
        if item not in profiles[user] and oracles.is_in_interval(prediction, like):
            expected_scores[user, item] = float(prediction)
    scores = {(user, item): score for user, item, score, _ in model.recommend(n=None).rows()}
    assert scores == pytest.approx(expected_scores, abs=tolerance)
