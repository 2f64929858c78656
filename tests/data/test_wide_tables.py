"""Columns of a wide table that are not items, and zeros that are not ratings."""

import io

import pandas as pd
import pytest

import fastfca as ff
from tests.data.sample_tables import RATING_ROWS, RATINGS_HEADER
from tests.examples import list_basket_items, parse_baskets

# The placeholder is the name of a column whose values are far above those of the other columns.
RATINGS_TEMPLATE = "user,{},p,q,r\nu,34,5,,1\nv,51,,4,2\nw,19,1,3,\n"
ONE_HOT_TEMPLATE = "order,{},p,q,r\n1,34,1,0,1\n2,51,0,1,1\n3,19,1,1,0\n"

ZERO_FILLED_FRAME = pd.DataFrame(RATING_ROWS, columns=RATINGS_HEADER).pivot_table("rating", "user", "item").fillna(0)


def write_csv_stream(frame):
    return io.BytesIO(frame.to_csv().encode())


@pytest.mark.parametrize("column_name", ["Age", "years"])
def test_column_outside_the_scale_is_dropped_with_a_warning(write_file, column_name):
    path = write_file(RATINGS_TEMPLATE.format(column_name))
    with pytest.warns(ff.Note, match=rf"column '{column_name}' \(outside the scale\)"):
        ratings = ff.read_ratings(path, scale=(1, 5))
    assert ratings._items.values.tolist() == list("pqr")


@pytest.mark.parametrize("column_name", ["Age", "s"])
def test_outlier_column_in_ratings_is_ambiguous(write_file, column_name):
    with pytest.raises(ff.InputError, match=f"column '{column_name}' may hold no ratings") as raised:
        ff.read_ratings(write_file(RATINGS_TEMPLATE.format(column_name)))
    assert raised.value.suggestions == [{"ignore_columns": [column_name]}, {"scale": (1, 51)}]


def test_outlier_column_within_the_scale_is_an_item(write_file):
    assert ff.read_ratings(write_file(RATINGS_TEMPLATE.format("s")), scale=(0, 100)).n_items == 4


def test_outlier_column_is_an_item_in_the_one_hot_layout(write_file):
    assert ff.read_baskets(write_file(RATINGS_TEMPLATE.format("s")), layout="one-hot").n_items == 4


def test_outlier_column_in_a_context_of_ratings_is_rejected():
    with pytest.raises(ff.InputError, match="'spent' may hold no ratings"):
        ff.read_context(write_csv_stream(ZERO_FILLED_FRAME.assign(spent=300)), like=(4, 5))


@pytest.mark.parametrize("column_name", ["age", "years"])
def test_numeric_column_among_flags_is_ambiguous(write_file, column_name):
    path = write_file(ONE_HOT_TEMPLATE.format(column_name))
    with pytest.raises(ff.InputError) as raised:
        ff.read_baskets(path)
    options = {"layout": "one-hot", "ignore_columns": [column_name]}
    assert options in raised.value.suggestions
    assert list_basket_items(ff.read_baskets(path, **options)) == parse_baskets("pr qr pq")


def test_exclude_option_drops_a_numeric_column_among_flags(write_file):
    baskets = ff.read_baskets(write_file(ONE_HOT_TEMPLATE.format("years")), layout="one-hot", exclude="years")
    assert list_basket_items(baskets) == parse_baskets("pr qr pq")


def test_boolean_column_with_a_demographic_name_is_an_item():
    assert ff.Baskets(pd.DataFrame({"age (18-25)": [True, False], "sex": [True, True]})).n_items == 2


def test_zeros_in_a_table_without_empty_cells_are_ambiguous():
    with pytest.raises(ff.InputError, match=r"could be a rating or a missing value.*`missing=0`.*`scale="):
        ff.read_ratings(write_csv_stream(ZERO_FILLED_FRAME))


def test_zeros_outside_the_scale_are_dropped_with_a_warning():
    with pytest.warns(ff.Note, match="5 cells of 0"):
        ratings = ff.read_ratings(write_csv_stream(ZERO_FILLED_FRAME), scale=(1, 5))
    assert ratings.frame.equals(ff.Ratings(RATING_ROWS).frame)


def test_zeros_within_the_scale_are_ratings():
    assert len(ff.Ratings(ZERO_FILLED_FRAME, scale=(0, 5))) == 12


def test_zeros_in_a_context_without_the_like_option_are_ambiguous():
    with pytest.raises(ff.InputError, match=r"a rating or a missing value. Pass `missing=0` if it is missing$"):
        ff.read_context(write_csv_stream(ZERO_FILLED_FRAME), layout="ratings")


def test_like_option_resolves_zeros_in_a_context_file():
    assert ff.read_context(write_csv_stream(ZERO_FILLED_FRAME), like=(4, 5)).extent("tea") == [9]


def test_like_option_resolves_zeros_in_a_context_frame():
    assert ff.Context(ZERO_FILLED_FRAME, like=(4, 5)).extent("tea") == [9]


@pytest.mark.parametrize("data", [RATING_ROWS, ZERO_FILLED_FRAME], ids=["long", "wide"])
def test_like_interval_outside_the_ratings_of_a_context_is_rejected(data):
    with pytest.raises(ff.InputError, match="but the ratings run from"):
        ff.Context(data, like=(8, 10))
