"""Which rows count as baskets, and how returns are netted."""

import io

import numpy as np
import pandas as pd
import polars as pl
import pytest
from scipy import sparse

import fastfca as ff
from tests.examples import list_basket_items

# Support 0.06 and lift 6.
FLAG_ROWS = [[1, 1]] * 60 + [[1, 0]] * 40 + [[0, 1]] * 40 + [[0, 0]] * 860
ITEM_LISTS = [[item for item, flag in zip("pq", row, strict=True) if flag] for row in FLAG_ROWS]
ONE_HOT_FRAME = pd.DataFrame(FLAG_ROWS, columns=["p", "q"])
EXPLODED_FRAME = pd.DataFrame({"basket": range(1000), "item": ITEM_LISTS}).explode("item", ignore_index=True)
INVOICE_COLUMNS = ["invoice", "item", "quantity", "price"]


def read_text(text, **options):
    return ff.read_baskets(io.StringIO(text), **options)


def read_workbook(frame):
    content = io.BytesIO()
    pl.from_pandas(frame).write_excel(content)
    return ff.read_baskets(io.BytesIO(content.getvalue()))


def make_invoices(*lines):
    return pl.DataFrame(lines, INVOICE_COLUMNS[: len(lines[0])], orient="row")


BASKET_FACTORIES = {
    "lists": lambda: ITEM_LISTS,
    "mapping": lambda: dict(enumerate(ITEM_LISTS)),
    "list column": lambda: pl.DataFrame({"items": ITEM_LISTS}),
    "padded frame": lambda: pd.DataFrame([[*row, None, None][:2] for row in ITEM_LISTS]),
    "exploded frame": lambda: EXPLODED_FRAME,
    "exploded csv with footers": lambda: read_text(EXPLODED_FRAME.to_csv(index=False) + "Total,\nExported in March,\n"),
    "joined cells": lambda: read_text(
        pd.DataFrame({"items": map(",".join, ITEM_LISTS)}).to_csv(index_label="basket"), joined=","
    ),
    "array": lambda: np.array(FLAG_ROWS),
    "sparse matrix": lambda: sparse.csr_matrix(FLAG_ROWS),
    "one-hot frame": lambda: ONE_HOT_FRAME,
    "melted frame": lambda: ONE_HOT_FRAME.reset_index(names="basket").melt("basket", None, "item", "quantity"),
    "one-hot csv": lambda: read_text(ONE_HOT_FRAME.to_csv(index=False)),
    "one-hot csv with blank rows": lambda: read_text(
        ONE_HOT_FRAME.to_csv(index=False).replace("1,0", "1,0\n\n,\n-,n/a")
    ),
    "one-hot csv with ids": lambda: read_text(ONE_HOT_FRAME.to_csv(index_label="basket") + "\n,,\n"),
    "one-hot xlsx": lambda: read_workbook(ONE_HOT_FRAME),
    "crosses": lambda: read_text(ONE_HOT_FRAME.to_csv(index=False).replace("1", "x").replace("0", "") + "\n\n"),
    "crosses and dashes": lambda: read_text(ONE_HOT_FRAME.to_csv(index=False).replace("1", "x").replace("0", "-")),
    "lines with ids": lambda: read_text(
        "".join(f"T{index},{','.join(row)}\n" for index, row in enumerate(ITEM_LISTS)), layout="lines"
    ),
    "bracketed lines": lambda: read_text("".join(f"{row}\n" for row in ITEM_LISTS)),
}


@pytest.mark.parametrize("source", BASKET_FACTORIES)
def test_empty_baskets_count_in_support_and_lift(backend, source):
    rules = ff.association_rules(BASKET_FACTORIES[source](), min_count=1)
    assert rules.frame.select("count", "support", "lift").rows() == [(60, 0.06, 6.0)] * 2


@pytest.mark.parametrize("blank_line", ["", ",,", " , "], ids=["empty", "delimiters", "spaces"])
def test_blank_line_is_not_a_basket(blank_line):
    text = f"p,q,r\n{blank_line}\np\n{blank_line}\nq,r\n{blank_line}\n"
    assert list_basket_items(read_text(text)) == [["p", "q", "r"], ["p"], ["q", "r"]]


def test_exclude_keeps_the_support_and_lift_of_surviving_rules(backend, groceries):
    drinks = ["bottled beer", "red/blush wine", "liquor", "soda", "bottled water", "canned beer"]
    all_items = ff.frequent_itemsets(groceries, min_count=1, max_length=1)["items"].explode()
    other_items = set(all_items) - set(drinks)
    expected = ff.association_rules(groceries, min_count=20, antecedent=drinks, consequent=drinks).frame
    actual = ff.association_rules(ff.Baskets(groceries, exclude=other_items), min_count=20).frame
    # lift_low is corrected for the number of possible rules, which the exclusion lowers.
    assert (
        actual.drop("lift_low").sort("antecedent", "consequent").rows()
        == expected.drop("lift_low").sort("antecedent", "consequent").rows()
    )
    lifts = {(*antecedent, *consequent): lift for antecedent, consequent, *_, lift, _ in actual.rows()}
    assert lifts["bottled beer", "red/blush wine"] == pytest.approx(3.15, abs=0.005)


def test_basket_emptied_by_exclude_still_counts(backend):
    baskets = ff.Baskets([["p", "q"], ["p", "q"], ["postage"], ["postage"]], exclude="postage")
    assert ff.association_rules(baskets, min_count=1).frame.select("support", "lift").rows() == [(0.5, 2.0)] * 2


@pytest.mark.parametrize(
    ("quantities", "expected"),
    [([1, -1], ["q"]), ([-1, 1], ["q"]), ([1, -2], ["q"]), ([0.1, 0.2, -0.3], ["q"]), ([2, -1], ["p", "q"])],
    ids=["returned", "return first", "over-returned", "fractions", "partly returned"],
)
def test_quantities_in_a_basket_are_summed_before_returns_are_dropped(backend, quantities, expected):
    lines = [(1, "p", float(quantity)) for quantity in quantities]
    frame = make_invoices(lines[0], (1, "q", 1.0), (2, "p", 1.0), *lines[1:])
    assert list_basket_items(ff.Baskets(frame)) == [expected, ["p"]]
    assert list_basket_items(read_text(frame.write_csv())) == [expected, ["p"]]


def test_invoice_with_only_returns_is_not_a_basket():
    frame = make_invoices((1, "p", 1), (2, "p", -1), (3, "q", 1), (3, "q", -1), (4, "q", 0))
    assert list_basket_items(ff.Baskets(frame)) == [["p"]]


def test_repeated_sparse_cells_are_summed_before_returns_are_dropped():
    matrix = sparse.coo_matrix(([1, -1, 1, -1], ([0, 0, 0, 1], [0, 0, 1, 0])), shape=(3, 2))
    assert list_basket_items(ff.Baskets(matrix)) == [[1], []]


@pytest.mark.parametrize("return_price", [2.0, None], ids=["priced return", "unpriced return"])
def test_partial_return_reduces_the_utility(backend, return_price):
    baskets = ff.Baskets(make_invoices((1, "p", 3, 2.0), (1, "p", -1, return_price)))
    assert ff.high_utility_itemsets(baskets, top=1).rows() == [(["p"], 4.0, 1)]
    assert baskets.utility == {"p": 2.0}
