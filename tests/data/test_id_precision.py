"""Long ids stay distinct, or are rejected if they have already passed through a float."""

import io
from decimal import Decimal
from functools import partial

import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pyarrow.parquet
import pytest

import fastfca as ff
from tests.cli.runner import read_cli_output
from tests.data.file_variants import encode_xlsx
from tests.data.sample_tables import RATINGS_HEADER
from tests.examples import list_basket_items

LONG_IDS = [1234567890123456789, 1234567890123456790, 1234567890123456791]
DECIMAL_IDS = [Decimal(value) for value in LONG_IDS]
NULLABLE_IDS = [*LONG_IDS, None]


def make_columns(users):
    return {"user": users, "item": [1] * len(users), "rating": [5] * len(users)}


def read_parquet(users):
    content = io.BytesIO()
    pa.parquet.write_table(pa.table(make_columns(users)), content)
    return ff.read_ratings(io.BytesIO(content.getvalue()))


def read_workbook(rows):
    return ff.read_ratings(io.BytesIO(encode_xlsx([RATINGS_HEADER, *rows])))


def read_csv(users):
    return ff.read_ratings(io.StringIO("user,item,rating\n" + "".join(f"{user},1,5\n" for user in users)))


EXACT_SOURCES = {
    "decimal tuples": lambda: [(user, 1, 5) for user in DECIMAL_IDS],
    "decimals with a NaN": lambda: make_columns([*DECIMAL_IDS, Decimal("NaN")]),
    "pandas decimals": lambda: pd.DataFrame(make_columns(DECIMAL_IDS)),
    "polars decimals": lambda: pl.DataFrame(make_columns(DECIMAL_IDS)),
    "parquet decimals": lambda: read_parquet(pa.array(DECIMAL_IDS, pa.decimal128(20, 0))),
    "parquet decimals with a scale": lambda: read_parquet(pa.array([*DECIMAL_IDS, None], pa.decimal128(30, 2))),
    "parquet decimal256": lambda: read_parquet(pa.array(DECIMAL_IDS, pa.decimal256(50, 0))),
    "nullable pandas array": lambda: make_columns(pd.array(NULLABLE_IDS, "Int64")),
    "nullable pandas series": lambda: make_columns(pd.Series(NULLABLE_IDS, dtype="UInt64")),
    "nullable pandas index": lambda: pd.DataFrame(make_columns(pd.array(NULLABLE_IDS, "Int64"))).set_index("user"),
    "pandas categorical": lambda: make_columns(pd.Categorical.from_codes([0, 1, 2, -1], LONG_IDS)),
    "nullable arrow array": lambda: make_columns(pa.chunked_array([NULLABLE_IDS])),
    "masked array": lambda: make_columns(np.ma.masked_equal([*LONG_IDS, -1], -1)),
    "integers with a NaN": lambda: make_columns([*LONG_IDS, float("nan")]),
    "xlsx text": lambda: read_workbook([(str(user), 1, 5) for user in LONG_IDS]),
}
ROUNDED_SOURCES = {
    "pandas column with a null": lambda: pd.DataFrame(make_columns(NULLABLE_IDS)),
    "numpy array": lambda: np.array([(user, 1, 4.5) for user in LONG_IDS]),
    "float tuples": lambda: [(float(user), 1, 5) for user in LONG_IDS],
    "beyond int64": lambda: make_columns([1e20, 1e20 + 1]),
    "float among text": lambda: make_columns(["ann", float(LONG_IDS[0])]),
    "float32 array": lambda: np.array([(2**24, 1, 5), (2**24 + 1, 2, 5)], np.float32),
    "float32 scalars": lambda: make_columns([np.float32(2**24 + 1)]),
    "float32 pandas": lambda: pd.DataFrame(make_columns([2**24 + 1, 2])).astype("float32"),
    "float32 parquet": lambda: read_parquet(pa.array([2.0**24, None], pa.float32())),
    "xlsx numbers": lambda: read_workbook([(user, 1, 5) for user in LONG_IDS]),
    "xlsx truncated to 15 digits": lambda: read_workbook([(4111111111111110, 1, 5), (4111111111111110, 2, 5)]),
    "csv fixed point": lambda: read_csv(f"{user:.1f}" for user in LONG_IDS),
    "csv from savetxt": lambda: read_csv(f"{user:.18e}" for user in LONG_IDS),
    "csv negative": lambda: read_csv(f"{-user:.5e}" for user in LONG_IDS),
}


@pytest.mark.parametrize("source", EXACT_SOURCES)
def test_long_integer_ids_stay_distinct(backend, source):
    assert ff.Ratings(EXACT_SOURCES[source]()).frame["user"].to_list() == LONG_IDS


@pytest.mark.parametrize("source", ROUNDED_SOURCES)
def test_ids_that_passed_through_a_float_are_rejected(backend, source):
    with pytest.raises(ff.InputError, match="rounded"):
        ff.Ratings(ROUNDED_SOURCES[source]())


@pytest.mark.parametrize(
    ("dtype", "largest"), [(np.float32, 2**24 - 1), (np.float64, 2**53 - 1)], ids=["float32", "float64"]
)
def test_largest_exact_float_id_is_accepted(dtype, largest):
    assert ff.Ratings(np.array([(largest, 1, 5)], dtype)).frame["user"].to_list() == [largest]


def test_exact_sixteen_digit_xlsx_ids_are_accepted():
    users = [4111111111111110, 4111111111111111]
    assert read_workbook([(user, 1, 5) for user in users]).frame["user"].to_list() == users


def test_decimal_ids_beyond_int64_become_text():
    users = [Decimal(10**25), Decimal(10**25 + 1)]
    assert ff.Ratings(make_columns(users)).frame["user"].to_list() == list(map(str, users))


def test_float_lookup_does_not_match_a_neighbouring_id():
    model = ff.RAPS().fit([(2**60, 1, 5), (2**60 + 1, 2, 5)])
    with pytest.raises(ff.InputError, match="rounded"):
        model.recommend(float(2**60 + 1))


@pytest.mark.parametrize("second_dtype", [pl.Int64, pl.Float64], ids=["integers", "mixed with floats"])
def test_long_item_ids_in_padded_rows_stay_distinct(second_dtype):
    frame = pl.DataFrame({"item1": LONG_IDS, "item2": pl.Series([7, None, None]).cast(second_dtype)})
    assert list_basket_items(ff.Baskets(frame, layout="lines")) == [[7, LONG_IDS[0]], [LONG_IDS[1]], [LONG_IDS[2]]]


def test_long_integers_stay_distinct_on_a_scale():
    context = ff.Context(pl.DataFrame({"account": LONG_IDS}), scale="nominal")
    assert context.attributes == [f"account={value}" for value in LONG_IDS]


@pytest.mark.parametrize("rating", [4e-10, -4e-10, 0.1234567890123, 1.5e-7 + 1e-16, 1e20], ids=str)
def test_xlsx_numbers_keep_their_precision(rating):
    ratings = read_workbook([("007", 1, rating), ("1.10", 1, 0.1 + 0.2)])
    assert ratings.frame.rows() == [("007", 1, pytest.approx(rating, rel=1e-15, abs=0)), ("1.10", 1, 0.3)]


ROUNDED_ID_LINES = {
    "item among text": "1,5.01235E+12\n1,p",
    "order id": "5E+12,p\n7,q",
    "decimal comma": '1,"5,01E+12"\n1,7',
    "lower-case exponent": "1,5.12345e+06\n1,7",
}


@pytest.mark.parametrize("read", [ff.read_baskets, partial(ff.read_ratings, user="order")], ids=["baskets", "ratings"])
@pytest.mark.parametrize("lines", ROUNDED_ID_LINES.values(), ids=ROUNDED_ID_LINES)
def test_id_rounded_to_scientific_notation_is_rejected(write_file, lines, read):
    path = write_file(f"order,item\n{lines}\n")
    with pytest.raises(ff.InputError, match=r"input.csv: the \w+ 5\S+ is a long number that was rounded.*as text"):
        read(path)


def test_excluded_rounded_id_is_ignored(write_file):
    assert ff.read_baskets(write_file("order,item\n1,5.01235E+12\n1,p\n"), exclude="5.01235E+12").n_items == 1


def test_excluded_rounded_id_is_ignored_on_the_command_line(write_file):
    output = read_cli_output("itemsets", write_file("order,item\n1,5E+12\n1,p\n2,p\n"), "--exclude", "5E+12")
    assert output.splitlines()[1:] == ['"[""p""]",2,1.0']


def test_unused_rounded_id_in_a_utility_file_is_ignored(write_file):
    path = write_file("item,price\np,1\nq,2\n5.01235E+12,3\n")
    assert len(ff.association_rules([["p", "q"]] * 2, utility=path)) == 2
