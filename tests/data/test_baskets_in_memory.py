"""`Baskets` from Python containers, arrays and frames."""

from itertools import groupby

import numpy as np
import pandas as pd
import polars as pl
import pytest
from scipy import sparse

import fastfca as ff
from tests.examples import list_basket_items, parse_baskets

ONE_HOT_COLUMNS = {"p": [1, 1, 0], "q": [1, 0, 1], "r": [1, 0, 0]}
LONG_COLUMNS = {"order": [1, 1, 1, 2, 3], "item": list("pqrpq")}

CONTAINERS = {
    "lists": parse_baskets("pqr p q"),
    "unsorted lists with duplicates": parse_baskets("rqpp p q"),
    "mixed containers": [{"p", "q", "r"}, ("p", None), np.array(["q"])],
    "iterators": (iter(basket) for basket in parse_baskets("pqr p q")),
    "dict of lists": dict(zip("abc", parse_baskets("pqr p q"), strict=True)),
    "pandas series": pd.Series(parse_baskets("pqr p q")),
    "polars series": pl.Series(parse_baskets("pqr p q")),
    "list column": pl.DataFrame({"order": [1, 2, 3], "items": parse_baskets("pqr p q")}),
    "padded frame": pd.DataFrame([["p", "q", "r"], ["p", np.nan, np.nan], ["q", np.nan, np.nan]]),
    "padded array": np.array([["p", "q", "r"], ["p", "", ""], ["q", "", ""]]),
    "nested dict of quantities": {"a": {"p": 2, "q": 1, "r": 1}, "b": {"p": 1, "q": 0}, "c": {"q": 3}},
    "one-hot integers": pl.DataFrame(ONE_HOT_COLUMNS),
    "one-hot records": pl.DataFrame(ONE_HOT_COLUMNS).cast(pl.Boolean).to_dicts(),
    "one-hot booleans": pd.DataFrame(ONE_HOT_COLUMNS).astype(bool),
    "one-hot with NaN": pd.DataFrame(ONE_HOT_COLUMNS, index=["a", "b", "c"]).replace(0, np.nan),
    "one-hot sparse": pd.DataFrame(ONE_HOT_COLUMNS).astype(pd.SparseDtype(bool, False)),
    "long columns": LONG_COLUMNS,
    "long records": pd.DataFrame(LONG_COLUMNS).to_dict("records"),
    "long named tuples": pd.DataFrame(LONG_COLUMNS).itertuples(),
    "long with period ids": pd.DataFrame(
        {"order": pd.PeriodIndex(["2020-01"] * 3 + ["2020-02", "2020-03"], freq="M"), "item": list("pqrpq")}
    ),
    "long unsorted": pl.DataFrame({"Item": list("qprpq"), "Order ID": [3, 1, 1, 2, 1]}),
}


@pytest.mark.parametrize("data", CONTAINERS.values(), ids=CONTAINERS)
def test_every_container_gives_the_same_baskets(data):
    assert list_basket_items(ff.Baskets(data)) == parse_baskets("pqr p q")


def make_read_only_copy(array):
    copy = array.copy()
    copy.flags.writeable = False
    return copy


MEMORY_LAYOUTS = {
    "C order": np.ascontiguousarray,
    "Fortran order": np.asfortranarray,
    "strided": lambda array: np.repeat(array, 2, axis=1)[:, ::2],
    "read-only": make_read_only_copy,
    "CSC": sparse.csc_matrix,
}


@pytest.mark.parametrize("convert", MEMORY_LAYOUTS.values(), ids=MEMORY_LAYOUTS)
@pytest.mark.parametrize("dtype", [bool, int, float])
def test_every_memory_layout_gives_the_same_baskets(dtype, convert):
    matrix = convert(np.array([[1, 1, 0], [0, 0, 1]], dtype))
    assert list_basket_items(ff.Baskets(matrix)) == [[0, 1], [2]]


def test_columns_of_quantities_are_items():
    baskets = ff.Baskets(pl.DataFrame({"p": [3, 0, 1], "q": [1, 2, 0]}))
    assert list_basket_items(baskets) == parse_baskets("pq q p")


def test_integer_column_names_are_item_ids():
    frame = pd.DataFrame.sparse.from_spmatrix(sparse.csr_array([[1, 1], [0, 1]]), columns=[501, 907])
    assert list_basket_items(ff.Baskets(frame)) == [[501, 907], [907]]


def generate_lazy_groups():
    """Yield the baskets {p, q} and {r, s}. Advancing to the second invalidates the first."""
    for _, group in groupby("pqrs", lambda item: item < "r"):
        yield group


def test_baskets_consume_each_lazy_group_before_the_next():
    assert list_basket_items(ff.Baskets(generate_lazy_groups())) == parse_baskets("pq rs")


def test_context_consumes_each_lazy_group_before_the_next():
    assert ff.Context(generate_lazy_groups()).intent(1) == ["r", "s"]


INVOICE_LINES = pl.DataFrame(
    [
        (1, "t", 2, 1.0, "Tea"),
        (2, "t", 1, 2.0, "tea?"),
        (3, "t", 1, 9.0, "Tea"),
        (4, "t", -1, 50.0, "lost"),
        (1, "j", 1, 3.0, None),
    ],
    ["invoice", "sku", "qty", "price", "name"],
    orient="row",
)


def test_returns_are_dropped_with_a_warning():
    with pytest.warns(ff.Note, match=r"1 line with a quantity of 0 or less \(returns\)"):
        baskets = ff.Baskets(INVOICE_LINES)
    assert len(baskets) == 3


def test_utility_is_the_median_price():
    assert ff.Baskets(INVOICE_LINES).utility == {"j": 3, "t": 2}


def test_label_is_the_most_frequent_name_or_else_the_id():
    assert ff.Baskets(INVOICE_LINES).labels == {"j": "j", "t": "Tea"}


def test_exclude_accepts_a_label():
    assert list_basket_items(ff.Baskets(INVOICE_LINES, exclude="Tea")) == [["j"], [], []]


def test_exclude_applies_to_existing_baskets():
    baskets = ff.Baskets(INVOICE_LINES)
    assert list_basket_items(ff.Baskets(baskets, exclude=["t"])) == [["j"], [], []]


INVALID_INPUTS = {
    "flat list": (["tea", "jam"], "list of items"),
    "empty list": ([], "no baskets"),
    "only empty baskets": ([[], []], "no baskets"),
    "path": ("baskets.csv", "read_baskets"),
    "list as an item": ([[["a"]]], "single id"),
}


@pytest.mark.parametrize(("data", "message"), INVALID_INPUTS.values(), ids=INVALID_INPUTS)
def test_invalid_baskets_are_rejected_with_the_cause(data, message):
    with pytest.raises(ff.InputError, match=message):
        ff.Baskets(data)
