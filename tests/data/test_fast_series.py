"""The column constructors that bypass polars' type inference."""

import numpy as np
import polars as pl
import pytest
from polars.testing import assert_series_equal

from fastfca.tables import fast_series


@pytest.mark.parametrize(
    ("build", "values"),
    [
        (fast_series.build_int64_series, np.array([2**62, -1])),
        (fast_series.build_int64_series, np.zeros(0, np.int64)),
        (fast_series.build_float64_series, np.array([0.1, np.nan, -np.inf])),
        (fast_series.build_text_series, ["", "a text that is longer than a string view"]),
    ],
)
def test_column_equals_that_of_the_public_constructor(build, values):
    assert_series_equal(build("name", values), pl.Series("name", values))


def test_public_constructor_replaces_a_missing_one():
    build = fast_series._select_constructor("no_such_method", np.array([1]), pl.Int64)
    assert_series_equal(build("name", np.array([3])), pl.Series("name", [3]))
