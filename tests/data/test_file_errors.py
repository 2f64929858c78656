"""Errors and warnings about a file name the cause, its location and the option that resolves it."""

import io

import pytest
import xlsxwriter

import fastfca as ff
from tests.data.file_variants import encode_csv, encode_gzip, encode_parquet, encode_xlsx
from tests.data.sample_tables import RATING_ROWS, RATINGS_HEADER, WIDE_RATING_ROWS

# The reader, the content, the error message and the options that resolve the error.
AMBIGUOUS_FILES = {
    "cp1252": (
        ff.read_ratings,
        "u,caf\u00e9,1\n".encode("cp1252"),
        "line 1: this is not UTF-8.*`encoding=",
        {"encoding": "cp1252"},
    ),
    "utf-16": (ff.read_ratings, "u,p,1\n".encode("utf-16"), "`encoding=", {"encoding": "utf-16"}),
    "day or month first": (
        ff.read_ratings,
        "u,p,1,01/02/2024\nu,q,1,03/04/2024\n",
        "line 1.*day or the month first.*`dayfirst=",
        {"dayfirst": True},
    ),
    "mixed date formats": (
        ff.read_ratings,
        "u,p,1,13/02/2024\nu,q,1,02/13/2024\n",
        "line 2.*not a time",
        {"timestamp": False},
    ),
    "decimal or thousands separator": (
        ff.read_ratings,
        "u;p;1.250\nu;q;3\n",
        "line 1.*decimal mark or a thousands mark.*`decimal=",
        {"decimal": "."},
    ),
    "unknown column names": (
        ff.read_ratings,
        "kunde,ware,note\nu,p,1\nu,q,2\n",
        "no user column.*`user=`",
        {"user": "kunde", "item": "ware", "rating": "note"},
    ),
    "unknown rating column": (
        ff.read_ratings,
        "user,item,enjoyment\nu,p,12\n",
        "column 'enjoyment'.*`rating=",
        {"rating": "enjoyment"},
    ),
    "five columns without a header": (
        ff.read_ratings,
        "u,p,1,2,3\nv,p,1,2,3\n",
        "no header, and the columns 0 to 4",
        {"user": 0, "item": 1, "rating": 4, "timestamp": False},
    ),
    "invoice lines or baskets": (
        ff.read_baskets,
        encode_csv([[row_index // 3, row_index % 7] for row_index in range(30)]),
        "for invoice lines.*for a basket on each line",
        {"layout": "long"},
    ),
    "unknown basket column": (
        ff.read_baskets,
        "tx,art\n1,5\n1,6\n2,5\n",
        "`basket=`",
        {"basket": "tx", "item": "art"},
    ),
}


@pytest.mark.parametrize(("read", "content", "message", "options"), AMBIGUOUS_FILES.values(), ids=AMBIGUOUS_FILES)
def test_ambiguous_file_is_rejected_until_options_resolve_it(write_file, read, content, message, options):
    path = write_file(content)
    with pytest.raises(ff.InputError, match=message):
        read(path)
    assert len(read(path, **options)) > 0


MALFORMED_RATINGS = {
    "text rating": ('user,item,rating\nu,"two\nlines",4\n\nu,q,good\n', "line 5, column 'rating': 'good'"),
    "extra cell": ("user,item,rating\nu,p,4\nu,q,3,5\n", "line 3: 4 cells, where the table has 3"),
    "unclosed quote": ('user,item,rating\nu,"p,4\nu,q,3\n', "line 2: cannot split"),
}


@pytest.mark.parametrize(("content", "message"), MALFORMED_RATINGS.values(), ids=MALFORMED_RATINGS)
def test_malformed_ratings_are_rejected_with_the_line_number(write_file, content, message):
    with pytest.raises(ff.InputError, match=message):
        ff.read_ratings(write_file(content))


MALFORMED_BASKETS = {
    "mixed currencies": ("invoice,item,price\n1,p,$2\n1,q,3 €\n", "line 3.*another currency"),
    "extra cell": (",p,q,r\na,X,X,\nb,X,,,check this\nc,,,X\n", "line 3: 5 cells, where the table has 4"),
    "spmf with too few values": ("1 2:3:1 2\n1 2:3:3\n", "line 2: expected items:total:values"),
    "spmf with a null item": ("1 2:3:1 2\nNA:4:4\n", "line 2: a value has a missing item"),
    "spmf with a zero-width item": ("1 2:3:1 2\n# remark\n1 \u200b:4:3 1\n", "line 3: a value has a missing item"),
    "spmf with repeated null items": ("1 2:3:1 2\na NA NA:4:2 1 1\n", "line 2: a value has a missing item"),
}


@pytest.mark.parametrize(("content", "message"), MALFORMED_BASKETS.values(), ids=MALFORMED_BASKETS)
def test_malformed_baskets_are_rejected_with_the_line_number(write_file, content, message):
    with pytest.raises(ff.InputError, match=message):
        ff.read_baskets(write_file(content))


TRUNCATED_FILES = {
    "gzip": (encode_gzip(RATING_ROWS)[:-9], "damaged or cut gzip"),
    "parquet": (encode_parquet(WIDE_RATING_ROWS)[:-9], "damaged or cut Parquet"),
    "xlsx": (encode_xlsx(WIDE_RATING_ROWS)[:-40], "not a workbook"),
}


@pytest.mark.parametrize(("content", "message"), TRUNCATED_FILES.values(), ids=TRUNCATED_FILES)
def test_truncated_file_is_rejected_with_its_format(write_file, content, message):
    with pytest.raises(ff.InputError, match=message):
        ff.read_ratings(write_file(content))


def test_missing_sheet_is_rejected_with_the_available_sheets(write_file):
    with pytest.raises(ff.InputError, match=r"^\S+ has no sheet 'May', only 'Sheet1'$"):
        ff.read_ratings(write_file(encode_xlsx(WIDE_RATING_ROWS)), sheet="May")


@pytest.mark.parametrize(
    ("encode", "rows"),
    [(encode_gzip, RATING_ROWS * 100_000), (encode_parquet, [RATINGS_HEADER, *RATING_ROWS * 50_000])],
    ids=["gzip", "parquet"],
)
def test_file_that_exceeds_the_memory_budget_raises_limit_error(write_file, encode, rows):
    path = write_file(encode(rows))
    with ff.config(memory=20_000_000), pytest.raises(ff.LimitError, match="holds more than"):
        ff.read_ratings(path)


def encode_xlsx_with_last_cell(value):
    """Write the sample ratings, and `value` in bold in the last cell that a worksheet can have."""
    content = io.BytesIO()
    with xlsxwriter.Workbook(content) as workbook:
        sheet = workbook.add_worksheet()
        for row_index, row in enumerate(RATING_ROWS):
            sheet.write_row(row_index, 0, row)
        sheet.write("XFD1048576", value, workbook.add_format({"bold": True}))
    return content.getvalue()


def test_value_in_the_last_worksheet_cell_raises_limit_error(write_file):
    with pytest.raises(ff.LimitError, match="column XFD and row 1,048,576"):
        ff.read_ratings(write_file(encode_xlsx_with_last_cell("stray")))


def test_format_without_a_value_in_the_last_worksheet_cell_is_ignored(write_file):
    ratings = ff.read_ratings(write_file(encode_xlsx_with_last_cell(None)))
    assert len(ratings) == len(RATING_ROWS)


@pytest.fixture
def dropped_row_warnings(write_file):
    with pytest.warns(ff.Note) as warnings:
        ff.read_ratings(write_file("March\nuser,item,rating\nu,p,1\nu,p,2\nu,q,\nv,q,n/a\n,q,3\n\n"))
    return warnings


def test_dropped_rows_are_counted_in_one_warning(dropped_row_warnings):
    expected = (
        "1 line above the table; 1 line without a user or an item; 2 lines with an empty rating; 1 repeated rating"
    )
    summaries = [str(warning.message).split("dropped ")[1] for warning in dropped_row_warnings]
    assert summaries == [f"{expected} (duplicates: kept the last)"]


def test_warning_is_attributed_to_the_calling_file(dropped_row_warnings):
    assert dropped_row_warnings[0].filename == __file__
