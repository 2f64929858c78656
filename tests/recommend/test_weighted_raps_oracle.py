"""Weighted RAPS against an implementation that is written from docs/methods.md."""

import numpy as np
import polars as pl
import pytest

import fastfca as ff
from tests.recommend import weighted_raps_oracle

USER_COUNT = 60
ITEM_COUNT = 24
PARAMS = {
    "penalty": 0.7,
    "half_life": 3.0,
    "sequence_weight": 0.6,
    "popularity_discount": 0.2,
    "trend_exponent": 0.8,
    "length_discount": 0.7,
    "repeat_weight": 0.3,
}


def generate_columns():
    """Return users × items arrays by column name. The times have ties, and later items are taken later."""
    random = np.random.default_rng(0)
    shape = USER_COUNT, ITEM_COUNT
    is_rated = random.random(shape) < random.uniform(0.3, 1, (USER_COUNT, 1)) * random.uniform(0.2, 1.4, ITEM_COUNT)
    return {
        "rating": np.where(is_rated, random.integers(1, 6, shape), np.nan),
        "timestamp": random.integers(0, 12, shape) + np.arange(ITEM_COUNT) // 4,
        "count": random.geometric(0.4, shape).astype(float),
    }


@pytest.mark.parametrize("head_size", [ITEM_COUNT, 9], ids=["all in the head", "small head"])
@pytest.mark.parametrize(
    ("column_names", "like"),
    [
        pytest.param((), (1, 1), id="purchases"),
        pytest.param(("count", "timestamp"), (1, 1), id="dated quantities"),
        pytest.param(("rating",), (4, 5), id="stars"),
        pytest.param(("rating", "timestamp"), (1, 1), id="low is good"),
        pytest.param(("rating", "timestamp", "count"), (5, 5), id="everything"),
    ],
)
def test_scores_match_the_oracle(backend, column_names, like, head_size):
    columns = generate_columns()
    ratings = columns["rating"] if "rating" in column_names else np.where(np.isnan(columns["rating"]), np.nan, 1)
    users, items = np.nonzero(~np.isnan(ratings))
    frame = pl.DataFrame({"user": users, "item": items} | {name: columns[name][users, items] for name in column_names})
    with ff.config(table_memory=8 * ITEM_COUNT * head_size):
        lists = ff.WeightedRAPS(like, **PARAMS).fit(frame).recommend(n=None, include_seen=True)
    actual = np.zeros(ratings.shape)
    actual[lists["user"], lists["item"]] = lists["score"]

    times, counts = (columns[name] if name in column_names else None for name in ("timestamp", "count"))
    scale = np.nanmin(ratings), np.nanmax(ratings)
    expected = weighted_raps_oracle.compute_scores(ratings, times, counts, scale, like, head_size, PARAMS)
    np.testing.assert_allclose(actual, np.maximum(expected, 0), rtol=1e-4, atol=1e-4)
