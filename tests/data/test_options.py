"""A reader's option either takes effect or is rejected."""

import io

import numpy as np
import pandas as pd
import polars as pl
import pytest
from scipy import sparse

import fastfca as ff
from tests.examples import RAPS_EXAMPLE, list_basket_items

ONE_HOT_TEXT = "p,q,till\n1,0,0\n1,1,1\n"
WIDE_TEXT = "seat,Dune,Fargo,who\n1,5,4,7\n2,3,,8\n"
SPMF_TEXT = "1 2:3:1 2\n"
CXT_TEXT = "B\n\n1\n1\n\na\np\nX\n"

INAPPLICABLE_CALLS = {
    "baskets of baskets": ("price", lambda: ff.Baskets(ff.Baskets([[1]]), price=False)),
    "lists": ("item", lambda: ff.Baskets([[1, 2]], item=0, layout="lines")),
    "sparse matrix": ("quantity", lambda: ff.Baskets(sparse.eye(2), quantity=1)),
    "list column": ("price", lambda: ff.Baskets(pl.DataFrame({"items": [[1]], "cost": [2]}), price="cost")),
    "one-hot": ("price", lambda: ff.read_baskets(io.StringIO(ONE_HOT_TEXT), price="q", layout="one-hot")),
    "lines": ("label", lambda: ff.read_baskets(io.StringIO("p,q\nq\n"), label=1, layout="lines")),
    "spmf": ("item", lambda: ff.read_baskets(io.StringIO(SPMF_TEXT), item=1)),
    "sheet of a csv": ("sheet", lambda: ff.read_ratings(io.StringIO("1,2,3\n"), sheet="2024")),
    "wide": ("rating", lambda: ff.read_ratings(io.StringIO(WIDE_TEXT), rating="Dune", layout="wide")),
    "context of baskets": ("like", lambda: ff.Context(ff.Baskets([[1]]), like=(4, 5))),
    "context of a context": ("scale", lambda: ff.Context(ff.Context([[2]]), scale="nominal")),
    "context of ratings": ("scale", lambda: ff.Context(RAPS_EXAMPLE, like=(4, 5), scale="nominal")),
    "cxt": ("scale", lambda: ff.read_context(io.StringIO(CXT_TEXT), scale="nominal")),
    "context file of baskets": ("like", lambda: ff.read_context(io.StringIO("1,2,5\n"), layout="baskets", like=(4, 5))),
}


@pytest.mark.parametrize("case", INAPPLICABLE_CALLS)
def test_inapplicable_option_is_rejected_by_name(case):
    option, call = INAPPLICABLE_CALLS[case]
    with pytest.raises(ff.InputError, match=f"{option}=.? does not apply"):
        call()


@pytest.mark.parametrize(
    "data",
    [
        [{"ref": 1, "thing": 5}, {"ref": 1, "thing": 6}],
        {"ref": [1, 1], "thing": [5, 6]},
        np.array([(1, 5), (1, 6)], [("ref", int), ("thing", int)]),
    ],
    ids=["records", "columns", "structured array"],
)
def test_named_columns_select_invoice_lines_in_any_container(data):
    assert list_basket_items(ff.Baskets(data, basket="ref", item="thing")) == [[5, 6]]


def test_basket_option_names_the_id_column_of_a_one_hot_table():
    baskets = ff.read_baskets(io.StringIO(ONE_HOT_TEXT), basket="till", layout="one-hot")
    assert list_basket_items(baskets) == [["p"], ["p", "q"]]


@pytest.mark.parametrize(
    ("text", "basket", "expected"),
    [("1,5,6\n2,5\n", 0, [[5, 6], [5]]), ("A1,p\nA2,q\nA3,p\n", False, [["A1", "p"], ["A2", "q"], ["A3", "p"]])],
    ids=["first column", "none"],
)
def test_basket_option_applies_to_ragged_lines(text, basket, expected):
    assert list_basket_items(ff.read_baskets(io.StringIO(text), basket=basket, layout="lines")) == expected


def test_price_false_drops_the_values_of_an_spmf_file():
    assert ff.read_baskets(io.StringIO(SPMF_TEXT), price=False).utility is None


def test_quantity_false_treats_matrix_cells_as_flags():
    baskets = ff.Baskets(np.array([[3]]), quantity=False)
    assert ff.high_utility_itemsets(baskets, top=1, utility={0: 2})["utility"].to_list() == [2]


def test_user_option_names_the_id_column_of_a_wide_table():
    ratings = ff.read_ratings(io.StringIO("Dune,Fargo,who\n5,4,7\n3,,8\n"), user="who", layout="wide")
    assert ratings.frame.rows() == [(7, "Dune", 5), (7, "Fargo", 4), (8, "Dune", 3)]


def test_item_option_transposes_a_wide_table():
    ratings = ff.read_ratings(io.StringIO("what,Ann,Bo\nDune,5,4\nFargo,3,\n"), item=0, layout="wide")
    assert ratings.frame.rows() == [("Ann", "Dune", 5), ("Ann", "Fargo", 3), ("Bo", "Dune", 4)]


def test_rating_false_applies_to_existing_ratings():
    assert ff.Ratings(ff.Ratings(RAPS_EXAMPLE), rating=False).scale == (1, 1)


def test_interval_patterns_rename_the_users_and_items_of_ratings():
    patterns = ff.IntervalPatterns([(1, 1, 5), (2, 1, 3)], objects=["b", "a"], attributes=["p"])
    assert patterns.extent({"p": (4, 5)}) == ["b"]


INDEXED_FRAME = pd.DataFrame({"p": [1, 0, 1], "q": [1, 1, 0], "till": ["u", "v", "w"]}, index=[4, 7, 9])


@pytest.mark.parametrize(
    "read",
    [
        lambda **options: ff.Baskets(INDEXED_FRAME, **options),
        lambda **options: ff.Baskets(INDEXED_FRAME.reset_index(), **options),
        lambda **options: ff.read_baskets(io.StringIO(INDEXED_FRAME.to_csv()), **options),
        lambda **options: ff.read_baskets(io.StringIO(INDEXED_FRAME.to_csv(index_label="Unnamed: 0")), **options),
    ],
    ids=["index", "reset index", "csv", "csv saved twice"],
)
def test_row_index_is_not_an_item_when_the_id_column_is_named(read):
    assert list_basket_items(read(basket="till", layout="one-hot")) == [["p", "q"], ["q"], ["p"]]


def test_item_false_does_not_transpose_a_wide_table():
    ratings = ff.Ratings(INDEXED_FRAME, user="till", item=False, scale=(0, 1), layout="wide")
    assert ratings.n_users == 3
    assert ratings.n_items == 2


@pytest.mark.parametrize("data", [{0: {1: 5}}, sparse.coo_matrix([[0, 5]])], ids=["mapping", "sparse matrix"])
def test_rating_false_does_not_turn_matrix_values_into_timestamps(data):
    assert ff.Ratings(data, rating=False).frame.rows() == [(0, 1, 1)]
