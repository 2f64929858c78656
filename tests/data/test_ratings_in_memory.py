"""`Ratings` from Python containers, arrays and frames."""

from datetime import datetime

import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest
from scipy import sparse

import fastfca as ff

ROWS = [(0, 0, 4.0), (0, 2, 0.0), (1, 2, -3.5)]
COLUMNS = {"Movie ID": [0, 2, 2], "rating": [4.0, 0.0, -3.5], "userId": [0, 0, 1]}

CONTAINERS = {
    "tuples": ROWS,
    "iterator": iter(ROWS),
    "array": np.array(ROWS),
    "dict of columns": COLUMNS,
    "polars frame": pl.DataFrame(COLUMNS),
    "polars lazy frame": pl.DataFrame(COLUMNS).lazy(),
    "records": pl.DataFrame(COLUMNS).to_dicts(),
    "pandas frame": pd.DataFrame(COLUMNS),
    "pandas nullable dtypes": pd.DataFrame(COLUMNS, index=[7, 3, 9]).convert_dtypes(),
    "pandas multi-index": pd.DataFrame(COLUMNS).set_index(["userId", "Movie ID"]),
    "pandas pivot": pd.DataFrame(COLUMNS).pivot(index="userId", columns="Movie ID", values="rating"),
    "pandas unnamed columns": pd.DataFrame(ROWS),
    "arrow table": pa.table(COLUMNS),
    "named tuples": pd.DataFrame(COLUMNS).rename(columns={"Movie ID": "movie"}).itertuples(),
    "nested dict": {0: {0: 4, 2: 0}, 1: {2: -3.5}},
    "sparse matrix": sparse.csr_array(([4, 0, -3.5], ([0, 0, 1], [0, 2, 2]))),
    "Ratings": ff.Ratings(ROWS),
}


@pytest.mark.parametrize("data", CONTAINERS.values(), ids=CONTAINERS)
def test_every_container_gives_the_same_ratings(data):
    assert ff.Ratings(data).frame.rows() == ROWS


def test_mutating_the_input_array_does_not_change_the_ratings():
    values = np.array([4.0, 5.0])
    ratings = ff.Ratings({"user": [1, 2], "item": [1, 1], "rating": values})
    values[0] = 1
    assert ratings.frame["rating"].to_list() == [4, 5]


def test_duplicates_keep_the_latest_timestamp_and_then_the_last_row():
    dates = [datetime(2020, 1, day) for day in (5, 9, 9, 2)]
    ratings = ff.Ratings([("u", "p", rating, date) for rating, date in enumerate(dates, 1)])
    assert ratings.frame.rows() == [("u", "p", 3, 1578528000)]


def test_ids_keep_their_type():
    assert ff.Ratings([("7", 2**40, 1)]).frame.row(0)[:2] == ("7", 2**40)


def test_mixed_ids_and_ids_beyond_int64_become_strings():
    assert ff.Ratings([(7, 2**70, 1), ("a", 1, 1)]).frame.rows() == [("7", str(2**70), 1), ("a", "1", 1)]


def test_nfc_and_nfd_strings_are_one_id():
    assert ff.Ratings([(1, "caf\u00e9", 1), (2, "cafe\u0301", 1)]).n_items == 1


INVALID_INPUTS = {
    "outside the scale": ([(1, 1, 8)], {"scale": (1, 5)}, "row 0: the rating 8 is outside the scale 1 to 5"),
    "duplicate": ([(1, 1, 3), (1, 1, 4)], {"duplicates": "error"}, "row 1: user 1 rates item 1 again"),
    "infinite": ([(1, 1, float("inf"))], {}, "finite"),
    "short row": ([(1, 1, 3), (1, 2)], {}, r"one is \(1, 2\)"),
    "unknown rating column": ({"user": [1], "item": [1], "liking": [3]}, {}, "no rating column"),
    "missing column": ({"user": [1], "item": [1], "rating": [3]}, {"item": "film"}, "no column 'film'"),
    "two user columns": (
        {"user_id": [1], "customer_id": [1], "item": [1], "rating": [3]},
        {},
        "could each be the user",
    ),
    "boolean column": ({"user": [1], "item": [1], "liked": [False]}, {}, "column 'liked'"),
    "iterrows": (pd.DataFrame(COLUMNS).iterrows(), {}, "single id"),
    "path": ("ratings.csv", {}, "read_ratings"),
}


@pytest.mark.parametrize(("data", "options", "message"), INVALID_INPUTS.values(), ids=INVALID_INPUTS)
def test_invalid_ratings_are_rejected_with_the_cause(data, options, message):
    with pytest.raises(ff.InputError, match=message):
        ff.Ratings(data, **options)
