"""On random text, the parsers agree with the reference implementation and with the `csv` module."""

import csv
import io
from datetime import UTC, datetime

import numpy as np
import polars as pl
from hypothesis import given
from hypothesis import strategies as st

import fastfca as ff
from fastfca import _core
from fastfca.backend.job import start_job
from fastfca.kernel_types import CellType
from fastfca.parsers.delimited import DelimitedTable, Dialect
from fastfca.parsers.quoting import normalize_quotes
from fastfca.parsers.raw_table import RowRange
from fastfca.reference import kernels as reference_kernels
from fastfca.tables.arrow import get_string_views

decimal_cells = st.from_regex(r"-?[0-9]{0,17}(\.[0-9]{0,20})?", fullmatch=True)
syntax_cells = st.text('x1 "\r\n:,\t\xa0', max_size=5)
quoted_cells = (decimal_cells | syntax_cells).map('"{}"'.format)
separators = st.sampled_from([",", "::", " ", "\t", " , ", "¦"])


@st.composite
def delimited_texts(draw):
    """Return the bytes of a text, which may be invalid, and those of its separator."""
    rows = draw(st.lists(st.lists(decimal_cells | syntax_cells | quoted_cells, max_size=4), max_size=4))
    separator = draw(separators)
    line_ending = draw(st.sampled_from(["\n", "\r\n", "\r"]))
    text = line_ending.join(separator.join(row) for row in rows)
    return np.frombuffer(text.encode(), np.uint8), separator.encode()


def assert_backends_agree(kernel_name, *arguments):
    with start_job("") as job:
        actual = getattr(_core, kernel_name)(job, *arguments)
        expected = getattr(reference_kernels, kernel_name)(job, *arguments)
    np.testing.assert_equal(actual, expected)


@given(delimited_texts(), st.lists(st.sampled_from(CellType), max_size=4))
def test_parse_delimited_matches_the_reference_on_tables(text_and_separator, column_types):
    assert_backends_agree("parse_delimited", *text_and_separator, column_types, False)


@given(delimited_texts(), st.sampled_from([CellType.NUMBER, CellType.STRING]))
def test_parse_delimited_matches_the_reference_on_ragged_rows(text_and_separator, cell_type):
    assert_backends_agree("parse_delimited", *text_and_separator, [cell_type], True)


@given(delimited_texts(), st.integers(0, 30), st.integers(0, 6))
def test_find_row_starts_matches_the_reference(text_and_separator, min_offset, max_count):
    assert_backends_agree("find_row_starts", *text_and_separator, min_offset, max_count)


@given(
    rows=st.lists(st.lists(st.text('a ,;"\n\té', max_size=5).map("i{}".format), min_size=1), max_size=5),
    separator=st.sampled_from(",;\t "),
    quoting=st.sampled_from([csv.QUOTE_MINIMAL, csv.QUOTE_ALL]),
)
def test_cells_round_trip_through_the_csv_module(rows, separator, quoting):
    stream = io.StringIO()
    csv.writer(stream, delimiter=separator, quoting=quoting).writerows(rows)
    table = DelimitedTable("input", stream.getvalue().encode(), Dialect(separator))
    row_lengths, cells = table.read_cells(RowRange(0))
    assert row_lengths.tolist() == list(map(len, rows))
    assert cells.to_list() == [cell for row in rows for cell in row]


@given(st.lists(st.none() | st.text("aé\0", max_size=2) | st.text("ab", min_size=11, max_size=14)))
def test_factorize_strings_matches_the_reference(cells):
    views = get_string_views(pl.Series(cells, dtype=pl.String))
    with start_job("") as job:
        strings, codes = _core.factorize_strings(job, *views)
        expected_strings, expected_codes = reference_kernels.factorize_strings(job, *views)
    assert strings == expected_strings
    assert codes.tolist() == expected_codes.tolist()
    # The code of a null is -1.
    values = [*strings, None]
    assert [values[code] for code in codes] == cells


ids_with_delimiters = st.text(st.sampled_from('ab ,;"\n|é'), min_size=1, max_size=5).map("i{}i".format)
timestamped_ratings = st.tuples(ids_with_delimiters, ids_with_delimiters, st.floats(-1e6, 1e6), st.integers(0, 2**31))


@given(
    rows=st.lists(timestamped_ratings, min_size=1, max_size=6),
    delimiter=st.sampled_from(",;\t|"),
    quoting=st.sampled_from([csv.QUOTE_MINIMAL, csv.QUOTE_ALL]),
    date_format=st.sampled_from(["%Y-%m-%d %H:%M:%S", "%d.%m.%Y %H:%M:%S", "%b %d, %Y %I:%M:%S %p"]),
)
def test_ratings_round_trip_through_the_csv_module(rows, delimiter, quoting, date_format):
    stream = io.StringIO()
    writer = csv.writer(stream, delimiter=delimiter, quoting=quoting)
    writer.writerow(["user", "item", "rating", "date"])
    for user, item, rating, timestamp in rows:
        date = datetime.fromtimestamp(timestamp, UTC).strftime(date_format)
        writer.writerow([user, item, rating, date])
    stream.seek(0)
    assert ff.read_ratings(stream, dayfirst=True, decimal=".").frame.equals(ff.Ratings(rows).frame)


def quote_with_single_quotes(cell):
    escaped = cell.replace("\\", "\\\\").replace("'", "\\'")
    return f"'{escaped}'"


cells_with_quotes = st.text("ab ,'\\é", max_size=4).map("i{}i".format)


@given(rows=st.lists(st.lists(cells_with_quotes, min_size=2, max_size=3), max_size=4))
def test_converting_single_quotes_to_double_quotes_preserves_the_cells(rows):
    lines = [",".join(map(quote_with_single_quotes, row)) + "\n" for row in rows]
    converted = normalize_quotes("".join(lines).encode(), ",")
    assert list(csv.reader(io.StringIO(converted.decode()))) == rows
