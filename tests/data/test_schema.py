"""The schema that users see, and the options that correct it."""

import io

import pandas as pd
import polars as pl
import pytest

import fastfca as ff
from tests.cli.runner import read_cli_output
from tests.data.file_variants import STRUCTURE_VARIANTS, SYNTAX_VARIANTS
from tests.data.readers import READERS, list_contents
from tests.data.sample_tables import INVOICE_ROWS, ONE_HOT_ROWS, RAGGED_ROWS, RATING_ROWS, WIDE_RATING_ROWS
from tests.examples import list_basket_items, parse_baskets

INVOICES = "March\n\norder;item;qty;till\n1;tea;2;A\n1;jam;1;A\nTotal;;3;\n"
PRINTED_SCHEMA = """\
Format: delimited text, separator ';', header on row 3
Layout: long (a line for each rating or sale)
Column 0 'order': basket
Column 1 'item': item
Column 2 'qty': quantity
Column 3 'till': ignored (no role)
Dropped: 1 line above the table
Dropped: 1 row of totals or notes at the end
Options: layout="long", separator=";", skip_rows=2, header=True, skip_footer=1, basket="order", item="item", \
quantity="qty", price=False, total=False, label=False, merged=False, joined=False"""


def test_printed_schema_lists_every_decision():
    assert str(ff.infer_schema(io.StringIO(INVOICES))) == PRINTED_SCHEMA


def test_inspect_prints_the_schema_and_the_result(write_file):
    expected = f"Kind: baskets\n{PRINTED_SCHEMA}\nResult: <Baskets: 1 with 2 items>\n"
    assert read_cli_output("inspect", write_file(INVOICES)) == expected


KINDS = {
    "ratings with a header": ("user,item,rating\n1,2,3\n", "ratings"),
    "ratings without a header": ("9\t2\t3\n9\t1\t4\n", "ratings"),
    "lines": ("p,q\nq\n", "baskets"),
    "Burmeister": ("B\n\n1\n1\n\na\np\nX\n", "context"),
}


@pytest.mark.parametrize(("content", "kind"), KINDS.values(), ids=KINDS)
def test_inspect_chooses_the_kind(write_file, content, kind):
    assert read_cli_output("inspect", write_file(content)).startswith(f"Kind: {kind}\n")


def test_control_characters_in_a_header_are_not_printed():
    assert "\x1b" not in str(ff.infer_schema(io.StringIO("order,item,\x1b[2J\n1,p,x\n1,q,y\n")))


def test_schema_is_inferred_despite_an_invalid_cell_beyond_the_sample():
    content = "user,item,rating\n" + "1,2,3\n" * 300 + "1,2,good\n"
    assert ff.infer_schema(io.StringIO(content), kind="ratings").layout == "long"


TABLES = {
    "invoices": ("baskets", INVOICE_ROWS, SYNTAX_VARIANTS | STRUCTURE_VARIANTS),
    "one-hot": ("baskets", ONE_HOT_ROWS, SYNTAX_VARIANTS | STRUCTURE_VARIANTS),
    "cross table": ("context", ONE_HOT_ROWS, SYNTAX_VARIANTS | STRUCTURE_VARIANTS),
    "lines": ("baskets", RAGGED_ROWS, SYNTAX_VARIANTS),
    "ratings": ("ratings", RATING_ROWS, SYNTAX_VARIANTS),
    "wide": ("ratings", WIDE_RATING_ROWS, SYNTAX_VARIANTS),
}


@pytest.mark.parametrize("table", TABLES)
def test_options_of_every_variant_give_the_same_result(table):
    kind, rows, variants = TABLES[table]
    for name, encode in variants.items():
        content = encode(rows)
        expected = READERS[kind](io.BytesIO(content))
        actual = READERS[kind](io.BytesIO(content), **expected.schema.options)
        assert list_contents(actual) == list_contents(expected), name


FRAMES = {
    "invoices": (ff.Baskets, pl.DataFrame(INVOICE_ROWS[1:], INVOICE_ROWS[0], orient="row")),
    "margins": (ff.Baskets, pd.crosstab(pd.Series([1, 1, 2]), pd.Series(list("pqp")), margins=True)),
    "list column": (ff.Baskets, pl.DataFrame({"items": [["p"], ["p", "q"]]})),
    "lists": (ff.Baskets, [["p"], ["p", "q"]]),
    "tuples": (ff.Ratings, RATING_ROWS),
    "pivot": (ff.Ratings, pd.DataFrame({0: [4, None], 1: [2, 5]}, index=["u", "v"]).assign(p=3)),
    "cross table": (ff.Context, pd.DataFrame({"p": [1, 0], "q": [1, 1]}, index=["a", "b"])),
}


@pytest.mark.parametrize(("constructor", "data"), FRAMES.values(), ids=FRAMES)
def test_options_of_data_in_memory_give_the_same_result(constructor, data):
    schema = ff.infer_schema(data, kind=constructor.__name__.lower())
    assert list_contents(constructor(data, **schema.options)) == list_contents(constructor(data))


def test_explicit_rows_are_final(write_file):
    path = write_file("user,item,rating\n9,9,9\nu,p,1\nTotal,7,2\n")
    ratings = ff.read_ratings(path, skip_rows=2, header=False, skip_footer=0)
    assert ratings.frame["user"].to_list() == ["Total", "u"]


def test_missing_applies_to_ratings_and_not_to_ids():
    ratings = ff.Ratings([(0, 0, 4), (0, 1, 0), (1, 0, -1)], missing=[0, -1])
    assert ratings.frame.rows() == [(0, 0, 4)]


def test_missing_may_be_a_word(write_file):
    assert len(ff.read_ratings(write_file("user,p,q\nu,4,unseen\nv,unseen,2\n"), missing="unseen")) == 2


@pytest.mark.parametrize("content", ["order,item\n1,p\n1,NONE\n2,q\n", "p,NONE\nq\n"], ids=["long", "lines"])
def test_missing_drops_a_placeholder_item(write_file, content):
    assert list_basket_items(ff.read_baskets(write_file(content), missing="NONE")) == parse_baskets("p q")


def test_exclude_drops_the_ratings_of_an_item_and_users_without_others():
    ratings = ff.Ratings([("u", "p", 4), ("u", "q", 2), ("v", "q", 5)], exclude="q")
    assert (ratings.frame.rows(), ratings.n_users) == ([("u", "p", 4)], 1)


def test_ignored_column_takes_no_role(write_file):
    baskets = ff.read_baskets(write_file("order,item,price\n1,p,2\n1,q,3\n"), ignore_columns="price")
    assert baskets.utility is None


def test_key_parts_that_join_to_the_same_text_stay_apart():
    frame = pl.DataFrame({"a": ["x | y", "x", None], "b": ["z", "y | z", "z"], "item": list("pqr")})
    assert sorted(list_basket_items(ff.Baskets(frame, basket=["a", "b"]))) == [["p"], ["q"]]


def test_context_is_accepted_as_baskets():
    context = ff.Context({"tea": ["hot", "sweet"], "cola": ["sweet"], "water": []})
    assert list_basket_items(ff.Baskets(context)) == [["hot", "sweet"], ["sweet"], []]
    assert ff.frequent_itemsets(context, min_count=2).rows() == [(["sweet"], 2, 2 / 3)]


@pytest.mark.parametrize(
    ("content", "expected"),
    [("duck,flies,swims\n\ndog,swims\n", ["duck", "dog"]), ("May,flies,swims\nMay,swims\n", [0, 1])],
    ids=["distinct", "repeated"],
)
def test_labels_before_the_items_name_the_objects_if_they_are_distinct(write_file, content, expected):
    assert ff.read_context(write_file(content), layout="lines", basket=0).objects == expected


def test_time_of_a_line_without_a_rating_is_not_parsed(write_file):
    ratings = ff.read_ratings(write_file("user,item,rating,time\nid,id,,(s)\n1,2,3,4\n"))
    assert ratings.frame["timestamp"].to_list() == [4]
