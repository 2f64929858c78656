"""Parsing delimited text, and dictionary encoding of Arrow strings."""

import math
import re
import struct
from collections.abc import Iterator
from itertools import islice
from typing import NamedTuple

import numpy as np

from ...array_types import Array, BoolArray, Int64Array
from ...csr import build_indptr
from ...kernel_types import CellType, Job, ParsedColumn, ParsedText, StringFactorization
from .conversion import to_float64_array, to_int32_array, to_int64_array

#: Both patterns also match an empty cell. Every integer of up to 15 digits is exact in float64.
NUMBER_PATTERN = re.compile(rb"(-?\d{1,15}(\.\d+)?)?")
CANONICAL_INTEGER_PATTERN = re.compile(rb"(0|-?[1-9]\d*)?")
#: An unquoted cell may start with a quote only if it is like `"Crocodile" Dundee`.
TITLE_PATTERN = re.compile(rb'"[^"]+" *[^" \t]')

#: An Arrow string view is four uint32: the length, a prefix, a buffer index and an offset. A string of up to
#: `MAX_INLINE_BYTES` is stored instead of the last three.
STRING_VIEW = struct.Struct("<4I")
INLINE_OFFSET = 4
MAX_INLINE_BYTES = 12


class Row(NamedTuple):
    offset: int
    cells: list[bytes]
    has_valid_quotes: bool


def find_row_starts(job: Job, text: Array, separator: bytes, min_offset: int, max_count: int) -> Int64Array:
    offsets = (row.offset for row in _split_rows(text.tobytes(), separator) if row.offset >= min_offset)
    return to_int64_array([*islice(offsets, max_count), len(text)][:max_count])


def parse_delimited(
    job: Job, text: Array, separator: bytes, column_types: list[CellType], is_ragged: bool
) -> ParsedText:
    width = len(column_types)
    rows = []
    for row in _split_rows(text.tobytes(), separator):
        is_too_long = not is_ragged and any(cell.decode().strip() for cell in row.cells[width:])
        if is_too_long or not row.has_valid_quotes:
            return ParsedText(row_lengths=to_int32_array([]), columns=[], invalid_row_offset=row.offset)
        rows.append(row.cells)
    if is_ragged:
        column = _parse_column([cell for cells in rows for cell in cells], column_types[0])
        return ParsedText(row_lengths=to_int32_array(map(len, rows)), columns=[column], invalid_row_offset=None)
    columns = []
    for index, column_type in enumerate(column_types):
        if column_type != CellType.SKIPPED:
            columns.append(_parse_column([cells[index] if index < len(cells) else b"" for cells in rows], column_type))
    return ParsedText(row_lengths=to_int32_array([]), columns=columns, invalid_row_offset=None)


def _split_rows(text: bytes, separator: bytes) -> Iterator[Row]:
    cell_pattern = _compile_cell_pattern(separator)
    offset = 0
    while offset < len(text):
        row_offset = offset
        cells = []
        has_valid_quotes = True
        for cell in cell_pattern.finditer(text, offset):
            if cell["quoted"] is None:
                cells.append(cell["unquoted"])
                if cell["unquoted"].startswith(b'"') and not TITLE_PATTERN.match(cell["unquoted"]):
                    has_valid_quotes = False
            else:
                cells.append(re.sub(rb"\r\n?", b"\n", cell["quoted"].replace(b'""', b'"')))
            offset = cell.end()
            if cell["line_end"] is not None:
                break
        yield Row(row_offset, cells, has_valid_quotes)


def _compile_cell_pattern(separator: bytes) -> re.Pattern[bytes]:
    """Return a pattern for a cell and the separator or line end after it."""
    separator_pattern = re.escape(separator)
    if separator == b" ":
        leading_padding = rb" *+"
        trailing_padding = b""
        cell_end = rb" *+(?P<line_end>\r\n?|\n|\Z)| ++"
    else:
        leading_padding = trailing_padding = rb"(?:(?!%b) )*+" % separator_pattern
        cell_end = rb"(?P<line_end>\r\n?|\n|\Z)|%b" % separator_pattern
    quoted = rb'"(?P<quoted>(?:[^"]|"")*+)"%b' % trailing_padding
    unquoted = rb"(?P<unquoted>(?:(?!%b)[^\r\n])*+)" % separator_pattern
    return re.compile(rb"%b(?:%b|%b)(?:%b)" % (leading_padding, quoted, unquoted, cell_end))


def _parse_column(cells: list[bytes], column_type: CellType) -> ParsedColumn | None:
    if column_type == CellType.NUMBER:
        return _parse_numbers([cell.strip(b" ") for cell in cells])
    return ParsedColumn(
        values=np.frombuffer(b"".join(cells), np.uint8),
        has_canonical_integers=False,
        string_offsets=build_indptr(to_int32_array(map(len, cells))),
    )


def _parse_numbers(cells: list[bytes]) -> ParsedColumn | None:
    if not all(map(NUMBER_PATTERN.fullmatch, cells)):
        return None
    has_canonical_integers = all(map(CANONICAL_INTEGER_PATTERN.fullmatch, cells))
    values: Array
    if has_canonical_integers and all(cells):
        values = to_int64_array(map(int, cells))
    else:
        values = to_float64_array(float(cell) if cell else math.nan for cell in cells)
    return ParsedColumn(values=values, has_canonical_integers=has_canonical_integers, string_offsets=None)


def factorize_strings(job: Job, views: Array, buffers: list[Array], is_valid: BoolArray) -> StringFactorization:
    code_by_string: dict[str, int] = {}
    codes = []
    for view, has_value in zip(views.reshape(-1, STRING_VIEW.size), is_valid, strict=True):
        if has_value:
            string = _decode_view(view, buffers)
            codes.append(code_by_string.setdefault(string, len(code_by_string)))
        else:
            codes.append(-1)
    return StringFactorization(uniques=list(code_by_string), codes=to_int32_array(codes))


def _decode_view(view: Array, buffers: list[Array]) -> str:
    length, _, buffer_index, offset = STRING_VIEW.unpack(view.tobytes())
    content = view[INLINE_OFFSET:] if length <= MAX_INLINE_BYTES else buffers[buffer_index][offset:]
    return bytes(content[:length]).decode()
