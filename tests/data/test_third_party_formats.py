"""Files that pandas, R, spreadsheets and databases write by default are read without options."""

import io
import json

import pandas as pd
import pytest

import fastfca as ff
from tests.data.sample_tables import RATING_ROWS, RATINGS_HEADER
from tests.examples import list_basket_items, parse_baskets

ORDER_LINES = pd.DataFrame(
    [(11, "milk"), (11, "nut, salted"), (12, "jam"), (12, "milk"), (12, "tea"), (13, "jam"), (14, "milk"), (14, "tea")],
    columns=["order", "item"],
)
ORDER_ITEMS = [["milk", "nut, salted"], ["jam", "milk", "tea"], ["jam"], ["milk", "tea"]]
ITEMS_BY_ORDER = ORDER_LINES.groupby("order")["item"]
RATINGS_FRAME = pd.DataFrame(RATING_ROWS, columns=RATINGS_HEADER)


def write_stream(frame, file_format, **options):
    """Return a stream of what the pandas method `to_<file_format>` writes."""
    content = io.BytesIO()
    getattr(frame, f"to_{file_format}")(content, **options)
    return io.BytesIO(content.getvalue())


BASKET_FRAMES = {
    "list": ITEMS_BY_ORDER.agg(list),
    "tuple": ITEMS_BY_ORDER.agg(tuple),
    "frozenset": ITEMS_BY_ORDER.agg(frozenset),
    "unique": ITEMS_BY_ORDER.unique(),
    "JSON": ITEMS_BY_ORDER.agg(lambda items: json.dumps(list(items))),
    "joined": ITEMS_BY_ORDER.agg(";".join),
    "merged ids": ORDER_LINES.assign(quantity=1).set_index(["order", "item"]),
    "margins": pd.crosstab(ORDER_LINES["order"], ORDER_LINES["item"], margins=True),
    "stacked counts": pd.crosstab(ORDER_LINES["order"], ORDER_LINES["item"]).stack(),
    "three header lines": ORDER_LINES.assign(quantity=1).pivot_table(index="order", columns="item"),
}


@pytest.mark.parametrize("file_format", ["csv", "excel"])
@pytest.mark.parametrize("frame", BASKET_FRAMES.values(), ids=BASKET_FRAMES)
def test_baskets_written_by_pandas_are_read(frame, file_format):
    baskets = ff.read_baskets(write_stream(frame, file_format))
    assert baskets._ids.values.tolist() == [11, 12, 13, 14]
    assert list_basket_items(baskets) == ORDER_ITEMS


def test_list_column_written_without_its_index_is_read():
    baskets = ff.read_baskets(write_stream(BASKET_FRAMES["list"], "csv", index=False))
    assert list_basket_items(baskets) == ORDER_ITEMS


def test_parquet_index_does_not_replace_the_id_column():
    one_hot = pd.crosstab(ORDER_LINES["order"], ORDER_LINES["item"]).reset_index()
    indexed_by_month = one_hot.set_index(pd.Index(["May"] * 4, name="month"))
    assert list_basket_items(ff.read_baskets(write_stream(indexed_by_month, "parquet"))) == ORDER_ITEMS


RATING_FRAMES = {
    "excel with merged ids": (RATINGS_FRAME.set_index(["user", "item"]), "excel"),
    "csv with margins": (RATINGS_FRAME.pivot_table("rating", "user", "item", margins=True), "csv"),
    "csv with two column levels": (RATINGS_FRAME.pivot_table(index="user", columns="item"), "csv"),
    "parquet with unnamed index": (RATINGS_FRAME.pivot_table("rating", "user", "item").rename_axis(None), "parquet"),
    "parquet with items as rows": (RATINGS_FRAME.pivot_table("rating", "item", "user"), "parquet"),
    "parquet with two column levels": (RATINGS_FRAME.pivot_table(index="user", columns="item"), "parquet"),
    "parquet with shuffled index": (RATINGS_FRAME.set_axis([9, 3, 5, 1, 0, 20, 4]), "parquet"),
}


@pytest.mark.parametrize(("frame", "file_format"), RATING_FRAMES.values(), ids=RATING_FRAMES)
def test_ratings_written_by_pandas_are_read(frame, file_format):
    ratings = ff.read_ratings(write_stream(frame, file_format))
    assert ratings.frame.equals(ff.Ratings(RATING_ROWS).frame)


RATING_FILES = {
    "R subset with row names": (
        '"user" "item" "rating"\n"2" 1 10 4\n"5" 2 10 3\n"7" 2 11 3\n',
        [(1, 10, 4), (2, 10, 3), (2, 11, 3)],
    ),
    "R matrix": ('"p" "q"\n"u" 5 NA\n"v" NA 4\n"w" 1 NA\n', [("u", "p", 5), ("v", "q", 4), ("w", "p", 1)]),
    "web form responses": (
        "Timestamp,Name,p,q,r\n2/15/2024 10:00,u,5,,\n2/15/2024 11:00,v,,4,\n2/16/2024 9:00,w,,,1\n",
        [("u", "p", 5), ("v", "q", 4), ("w", "r", 1)],
    ),
    "web form with a question for the name": (
        "Timestamp,Who are you?,p,q\n2/15/2024 10:00,u,5,\n2/15/2024 11:00,v,,4\n",
        [("u", "p", 5), ("v", "q", 4)],
    ),
    "items as rows with averages": (
        "Film,ann,bob,Average\nDune,5,,5\nUp,4,2,3\nAverage,4.5,2,\n",
        [("ann", "Dune", 5), ("ann", "Up", 4), ("bob", "Up", 2)],
    ),
    "semicolons with an averages row": (
        "user;p;q\nu;4;3\nv;3;4\nw;2;\nAverage;3;3.5\n",
        [("u", "p", 4), ("u", "q", 3), ("v", "p", 3), ("v", "q", 4), ("w", "p", 2)],
    ),
}


@pytest.mark.parametrize(("content", "expected"), RATING_FILES.values(), ids=RATING_FILES)
def test_ratings_written_by_other_programs_are_read(write_file, content, expected):
    assert ff.read_ratings(write_file(content)).frame.rows() == expected


BASKET_FILES = {
    "R frame with row names": (
        '"","V1","V2","V3"\n"1","p","q","r"\n"2","p",NA,NA\n"3","q","r",NA\n',
        parse_baskets("pqr p qr"),
    ),
    "R logical matrix": (
        '"p" "q" "r"\n"a" TRUE TRUE FALSE\n"b" TRUE FALSE FALSE\n"c" FALSE FALSE TRUE\n',
        parse_baskets("pq p r"),
    ),
    "R pairs without a header": ('"1" "p"\n"1" "q"\n"2" "q"\n', parse_baskets("pq q")),
    "R frequency table": ('"order","item","Freq"\n1,"p",1\n1,"q",0\n2,"q",2\n2,NA,1\n', parse_baskets("p q")),
    "quoted item list": ('"itemList"\n"p,q"\n"q,r"\n', parse_baskets("pq qr")),
    "unquoted item list with row numbers": (",itemList\n1,p,q\n2,q\n", parse_baskets("pq q")),
    "pivot table with totals": (
        "Row Labels,p,q,r,Grand Total\n65,6,1,,7\n66,1,,12,13\nGrand Total,7,1,12,20\n",
        parse_baskets("pq pr"),
    ),
    "pivot table with blank labels": ("Row Labels,3,4,(blank)\n1,1,1,\n2,,1,1\n(blank),1,,\n", [[3, 4], [4]]),
    "German booleans": ("id;p;q\n1;WAHR;FALSCH\n2;WAHR;WAHR\n", parse_baskets("p pq")),
    "repeated header and SQL null": ("order,item\n1,p\n1,q\norder,item\n2,q\n2,\\N\n", parse_baskets("pq q")),
    "ARFF-style flags": ("'a p','q, r',s\nt,t,?\n?,t,t\n", [["a p", "q, r"], ["q, r", "s"]]),
    "SPMF utilities": ("@CONVERTED_FROM_TEXT\n1 2:3.5:1 2.5\n2:-1:-1\n", [[1, 2], [2]]),
    "ids with lower-case exponents": ("order,item\n1,1e+05\n1,1.5e+07\n1,7\n", [[7, 100_000, 15_000_000]]),
    "ids with upper-case exponents": ("order,item\n1,1.0E+01\n1,1.234567E+06\n", [[10, 1_234_567]]),
    "exponent among text ids": ("order,item\n1,1e+05\n1,p\n", [["1e+05", "p"]]),
    "full-width digits": ("order,item\n1,\uff11\uff12\n1,7\n2,12\n", [[7, 12], [12]]),
}


@pytest.mark.parametrize(("content", "expected"), BASKET_FILES.values(), ids=BASKET_FILES)
def test_baskets_written_by_other_programs_are_read(write_file, content, expected):
    assert list_basket_items(ff.read_baskets(write_file(content))) == expected


QUOTING_STYLES = {
    "doubled quotes": ('"nut, salted",12" ruler\n"say ""hi"""\n', [['12" ruler', "nut, salted"], ['say "hi"']]),
    "backslash escapes": ('order,item\n1,"12\\""\n1,"\\"a\\", b"\n', [['"a", b', '12"']]),
    "trailing backslash": ('order,item\n1,"C:\\"\n1,q\n', [["C:\\", "q"]]),
    "escaped single quotes": ("order,item\n1,'p\\'s'\n1,'q''s'\n", [["p's", "q's"]]),
    "literal single quotes": ("order,item\n1,'p'\n1,q's\n", [["'p'", "q's"]]),
    "single quotes inside a cell": ("order\titem\n1\tp, 'q', r\n1\ts\n", [["p, 'q', r", "s"]]),
    "single quotes around one line": ("'p,q,r'\nq,s\n", [["'p", "q", "r'"], ["q", "s"]]),
}


@pytest.mark.parametrize(("content", "expected"), QUOTING_STYLES.values(), ids=QUOTING_STYLES)
def test_quoting_style_is_detected(write_file, content, expected):
    assert list_basket_items(ff.read_baskets(write_file(content))) == expected


LONG_QUOTED_FILE = "order,item\n" + '1,"p, ""q"""\n' * 200_000


def test_irregular_quote_at_the_end_of_a_long_file_is_literal(write_file):
    baskets = ff.read_baskets(write_file(f'{LONG_QUOTED_FILE}1,"r" s\n'))
    assert list_basket_items(baskets) == [['"r" s', 'p, "q"']]
