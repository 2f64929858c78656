"""`DelimitedTable` splits rows and columns, and names the line of an error."""

import polars as pl
import pytest

import fastfca as ff
from fastfca.parsers.delimited import DelimitedTable, Dialect
from fastfca.parsers.raw_table import TAIL_ROW_COUNT, RowRange
from fastfca.tables.factorize import factorize_column
from fastfca.tables.typed_table import SAMPLE_ROW_COUNT

ALL_ROWS = RowRange(0)


def parse_table(text, separator=","):
    return DelimitedTable("input", text.encode(), Dialect(separator))


def read_rows(table, rows=ALL_ROWS):
    row_lengths, cells = table.read_cells(rows)
    values = iter(cells.to_list())
    return [[next(values) for _ in range(length)] for length in row_lengths]


def read_lists(table, *arguments):
    return [column.to_list() for column in table.read_columns(*arguments)]


SYNTAX = {
    "line ends": ("a,b\r\nc\rd\ne", ",", [["a", "b"], ["c"], ["d"], ["e"]]),
    "blank lines": ("\na\n\nb\n \n\r\n", ",", [[None], ["a"], [None], ["b"]]),
    "empty cells": ('a,,"",\n,\n', ",", [["a", None, None, None], [None, None]]),
    "empty file": ("\n", ",", []),
    "runs of spaces": ("  1   2 \n3\n", " ", [[1, 2], [3]]),
    "quotes between spaces": ('"a b"  c\n', " ", [["a b", "c"]]),
    "double colon": ('a: b::"c::d"\n', "::", [["a: b", "c::d"]]),
    "separator with spaces": ("a |  | b | \n", " | ", [["a", None, "b", None]]),
    "non-ASCII separator": ("a¢¦b\n", "¦", [["a¢", "b"]]),
    "doubled quotes": ('"a, b","say ""hi"""\n', ",", [["a, b", 'say "hi"']]),
    "quote inside a cell": ('12" ruler,a\nb,6"\n', ",", [['12" ruler', "a"], ["b", '6"']]),
    "quoted phrase in a title": ('"Crocodile" Dundee,a\n', ",", [['"Crocodile" Dundee', "a"]]),
    "padded quotes": ('"a" , "b,c" \n', ",", [["a", "b,c"]]),
    "line end in quotes": ('"a\r\nb",c\r\n', ",", [["a\nb", "c"]]),
    "backslash escapes": ('"12\\"","\\"a\\", b"\n', ",", [['12"', '"a", b']]),
    "trailing backslash": ('"C:\\",q\n', ",", [["C:\\", "q"]]),
    "single quotes": ("a\n'p\\'s','q''s, r'\n", ",", [["a"], ["p's", "q's, r"]]),
    "literal single quotes": ("'p'\nq's\n", ",", [["'p'"], ["q's"]]),
    "single quotes around one line": ("'p,q'\nr\n", ",", [["'p", "q'"], ["r"]]),
    "NUL bytes": ("a,b\n\0c,d\n", ",", [["a", "b"], ["c", "d"]]),
    "escaped formula": ("'=a,b's\n", ",", [["=a", "b's"]]),
    "non-canonical integers": ("1,2\n" * 10 + "1.0\n", ",", [["1", "2"]] * 10 + [["1.0"]]),
}


@pytest.mark.parametrize(("text", "separator", "expected"), SYNTAX.values(), ids=SYNTAX)
def test_rows_are_split(backend, text, separator, expected):
    assert read_rows(parse_table(text, separator)) == expected


def test_columns_are_returned_in_the_requested_order(backend):
    assert read_lists(parse_table("a,b,1\nc,d,2\n"), ALL_ROWS, 3, [2, 0, 2]) == [[1, 2], ["a", "c"], [1, 2]]


def test_short_and_blank_rows_are_padded_with_nulls(backend):
    table = parse_table("1\n\n2,a,\xa0,\n")
    assert read_lists(table, ALL_ROWS, 2, [0, 1]) == [[1, None, 2], [None, None, "a"]]


def test_row_range_excludes_the_header_and_the_footer(backend):
    table = parse_table('"two\nlines"\na\n\n"Total\nsum"\nnote\n\n')
    assert read_rows(table, RowRange(1, 2)) == [["a"], [None]]


DTYPES = {
    "integers": ("1\n-2\n", pl.Int64),
    "integers with a null": ("1\n\n2\n", pl.Int64),
    "quoted and padded integers": ('"1"\n 2 \n', pl.Int64),
    "floats": ("1\n2.5\n", pl.Float64),
    "leading zero": ("1\n007\n", pl.String),
    "long integer": (f"{2**60}\n", pl.String),
}


@pytest.mark.parametrize(("text", "expected"), DTYPES.values(), ids=DTYPES)
def test_column_is_typed(backend, text, expected):
    assert parse_table(text).read_columns(ALL_ROWS, 1, [0])[0].dtype == expected


def test_untyped_column_is_verbatim(backend):
    assert read_lists(parse_table("1.10\n"), ALL_ROWS, 1, [0], False) == [["1.10"]]


def test_text_after_the_head_makes_only_its_column_text(backend):
    table = parse_table("1,2\n" * SAMPLE_ROW_COUNT + "x,3\n")
    assert [column[-2:] for column in read_lists(table, ALL_ROWS, 2, [0, 1])] == [["1", "x"], [2, 3]]


@pytest.mark.parametrize("cell", ["x" * 150_000, '"' + "x" * 150_000 + '"'], ids=["unquoted", "quoted"])
def test_very_long_cell_is_read(cell):
    table = parse_table(f"a,b\n1,{cell}\n")
    assert read_lists(table, RowRange(1), 2, [1]) == [["x" * 150_000]]


def test_head_and_tail_have_the_stripped_first_and_last_rows(backend):
    table = parse_table("".join(f'{index} ,"a\n{"b" * 600}",,\n' for index in range(300)) + "\n\n")
    expected = [[str(index), "a\n" + "b" * 600] for index in range(300)]
    assert table.head == expected[:SAMPLE_ROW_COUNT]
    assert table.tail == expected[-TAIL_ROW_COUNT:]


@pytest.mark.parametrize(("width", "row_count"), [(90, 200), (300, 100), (6000, 20)], ids=["narrow", "wide", "huge"])
def test_head_of_a_wide_file_has_fewer_rows(width, row_count):
    assert len(parse_table(("1," * width + "\n") * 250).head) == row_count


def test_row_width_includes_trailing_empty_cells():
    assert parse_table("a\nb,,\n").get_row_width(1) == 3


@pytest.mark.parametrize("line_end", ["\n", "\r\n", "\r"], ids=["LF", "CRLF", "CR"])
def test_location_counts_blank_lines_and_line_ends_in_quotes(backend, line_end):
    assert parse_table('a\n"b\nc"\n\nd\n'.replace("\n", line_end)).locate(3) == "input, line 5"


INVALID_ROWS = {
    "extra cell": ("u,q,3,,", "3 cells, where the table has 2 columns"),
    "unclosed quote": ('u,"q', "cannot split"),
    "quote after a quoted cell": ('u,"q" "r"', "cannot split"),
}


@pytest.mark.parametrize(("line", "problem"), INVALID_ROWS.values(), ids=INVALID_ROWS)
@pytest.mark.parametrize("line_count", [1, 100_000], ids=["in the head", "in a later chunk"])
def test_invalid_row_is_rejected_with_its_line_number(line, problem, line_count):
    text = "u,p\n" * line_count + f"{line}\n" + "u,p\n" * 20
    with pytest.raises(ff.InputError, match=f"input, line {line_count + 1}: {problem}"):
        parse_table(text).read_columns(ALL_ROWS, 2, [0])


LONG_FILE_ROWS = {
    "line ends in quotes": ('a,"b,\n\n""c"""\r\n', ",", ["a", 'b,\n\n"c"']),
    "quotes inside cells": ('12" a,"b" c\r', ",", ['12" a', '"b" c']),
    "runs of spaces": ("  1  2 \n", " ", [1, 2]),
    "single quotes": ("a,'b,c'\n", ",", ["a", "b,c"]),
    "backslash escapes": ('a,"b\\",c"\n', ",", ["a", 'b",c']),
}


@pytest.mark.parametrize(("text", "separator", "row"), LONG_FILE_ROWS.values(), ids=LONG_FILE_ROWS)
def test_file_of_many_chunks_is_split(text, separator, row):
    row_count = 150_000
    table = parse_table(text * row_count, separator)
    assert read_rows(table) == [row] * row_count
    assert read_lists(table, ALL_ROWS, 2, [0, 1]) == [[cell] * row_count for cell in row]


PADDED_HEADER_FILE = "user,item,rating" + "," * 16_380 + "\n" + "u,p,1\n" * 20_000


def test_only_requested_columns_are_charged_to_the_memory_budget():
    with ff.config(memory=20_000_000):
        columns = read_lists(parse_table(PADDED_HEADER_FILE), RowRange(1), 16_383, [0, 1, 2])
    assert columns == [["u"] * 20_000, ["p"] * 20_000, [1] * 20_000]


def test_columns_beyond_the_memory_budget_are_rejected():
    with ff.config(memory=20_000_000), pytest.raises(ff.LimitError):
        parse_table(PADDED_HEADER_FILE).read_columns(RowRange(1), 16_383, range(16_383))


def test_cells_beyond_the_memory_budget_are_rejected():
    table = parse_table('a,"b"\n' * 500_000)
    with ff.config(memory=20_000_000), pytest.raises(ff.LimitError):
        table.read_cells(ALL_ROWS)


def test_head_beyond_the_memory_budget_is_rejected():
    with ff.config(memory=20_000_000), pytest.raises(ff.LimitError):
        parse_table("ab," * 400_000)


def test_distinct_strings_beyond_the_memory_budget_are_rejected():
    column = pl.Series(range(200_000)).cast(pl.String)
    with ff.config(memory=20_000_000), pytest.raises(ff.LimitError):
        factorize_column(column)
