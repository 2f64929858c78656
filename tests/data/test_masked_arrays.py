"""The masked elements of a NumPy masked array are missing values."""

import numpy as np
import pytest

import fastfca as ff
from tests.examples import list_basket_items

MASKED_RATINGS = np.ma.masked_equal([[1, 1, 5], [1, 2, -999], [-999, 1, 4], [2, 2, 3]], -999)


@pytest.mark.parametrize(
    "data",
    [
        MASKED_RATINGS,
        MASKED_RATINGS.astype(float),
        list(MASKED_RATINGS),
        dict(zip(["user", "item", "rating"], MASKED_RATINGS.T, strict=True)),
    ],
    ids=["integers", "floats", "rows", "columns"],
)
def test_masked_ratings_are_missing(data):
    assert ff.Ratings(data).frame.rows() == [(1, 1, 5), (2, 2, 3)]


def test_masked_values_are_missing_in_interval_patterns():
    patterns = ff.IntervalPatterns(np.ma.masked_equal([[1.0, -999], [2, 5]], -999))
    assert patterns.describe([0, 1]).rows() == [(0, 1, 2, 2), (1, 5, 5, 1)]


def test_masked_cells_are_absent_from_one_hot_baskets():
    assert list_basket_items(ff.Baskets(np.ma.masked_equal([[1, 9], [0, 1]], 9))) == [[0], [1]]


def test_masked_cells_are_absent_from_lines_of_items():
    assert list_basket_items(ff.Baskets(np.ma.masked_equal([[3, 9], [4, 5]], 9), layout="lines")) == [[3], [4, 5]]
