"""The transaction files of SPMF.

A data line is `items`, `items|time`, `items:total:values` or `items:total:values:time`, with spaces between the items
and between their values. A line that starts with `@` is metadata, and one that starts with `#` or `%` is a comment.
"""

import re
from collections.abc import Callable
from functools import partial, reduce
from itertools import islice
from typing import NamedTuple

import numpy as np
import polars as pl

from ..array_types import Array, Float64Array
from ..backend.job import check_memory
from ..csr import build_indptr
from ..errors import InputError
from ..kernel_types import CellType
from ..messages import format_value
from .raw_table import RaggedCells
from .row_splitter import RowSplitter, count_line_ends

#: Enough lines to tell the formats apart, and few enough to match quickly when each has thousands of items.
_SAMPLE_LINE_COUNT = 20
#: For each field of each line: its end, its length, and a temporary copy of each.
_FIELD_BYTES = 32
#: The masks of a block of this size stay in the L2 cache.
_SEARCH_BLOCK_BYTES = 1 << 17
#: A user, an item, a rating and a time.
_MAX_RECORD_WIDTH = 4
_COMMENT_MARKERS = (b"#", b"%", b"@")
_FIELD_SEPARATORS = b":|"
_ITEMS_FIELD = 0
_VALUES_FIELD = 2
#: The syntax of a data line, by the field separators in it.
_LINE_FORMATS = {b"": "items", b"|": "items|time", b"::": "items:total:values", b":::": "items:total:values:time"}

_DATA_LINE = re.compile(rb"(?<![^\r\n])[ \t]*+([^#%@\r\n][^\r\n]*)")
_COMMENT_LINE = re.compile(rb"[\r\n][ \t]*[#%@]")
_IGNORED_LINE = re.compile(rb"\n *+(?:[#%@].*)?(?=\n)")
_ITEM_NAME = re.compile(rb"@ITEM=([^=\r\n]*)=([^\r\n]*)")
_PLAIN_LINE = re.compile(rb"[\d ]+")
_TIMED_LINE = re.compile(rb"\d[\d ]*+\| ?\d+")
_UTILITY_LINE = re.compile(rb"[\d ]++: ?(?P<total>-?[\d.]+) ?:(?P<values>[-\d. ]++)(?:: ?\d+)?")
_TIME_OF_DAY = re.compile(rb"(?<!\d)[0-2]?\d:[0-5]\d:[0-5]\d(?!\d)")
_INTEGER = re.compile(rb"\d{1,15}")
_SEQUENCE_END = re.compile(rb" -2(?: +SUtility: ?\d+)?\Z")


class SpmfFile(NamedTuple):
    #: The number of items in each data line.
    row_lengths: Array
    #: The items of all rows, in order: integers if each is a plain integer, and otherwise text.
    items: pl.Series
    #: Aligned with `items`, in a utility file.
    values: Float64Array | None
    #: The names from the `@ITEM` lines, by item.
    labels: dict[str, str]
    #: Returns the file and line of a row index.
    locate: Callable[[int], str]


def is_spmf(utf8: bytes) -> bool:
    """Lines of integers alone are no evidence, because they may as well be a table."""
    lines = _read_sample_lines(utf8)
    if not lines:
        return False
    if _UTILITY_LINE.fullmatch(lines[0]):
        return not all(map(_TIME_OF_DAY.search, lines)) or all(map(_has_matching_total, lines))
    if all(map(_TIMED_LINE.fullmatch, lines)):
        # With one item on each line, it may be a table of two columns.
        return any(len(line.partition(b"|")[0].split()) > 1 for line in lines) or _has_comment(utf8)
    # A few numbers on each line below a comment may as well be ratings, or the edges of a graph.
    widths = {len(line.split()) for line in lines}
    is_record = len(widths) == 1 and max(widths) <= _MAX_RECORD_WIDTH and b"@" not in utf8
    return not is_record and all(map(_PLAIN_LINE.fullmatch, lines)) and _has_comment(utf8)


def is_spmf_sequences(utf8: bytes) -> bool:
    """In that format, -1 ends an itemset and -2 ends a sequence."""
    lines = _read_sample_lines(utf8)
    return bool(lines) and all(b" -1 " in line and _SEQUENCE_END.search(line) for line in lines)


def parse_spmf(utf8: bytes, name: str) -> SpmfFile:
    """Parse a file whose data lines all have the format of the first. Totals and times are ignored."""
    locate = partial(_locate_row, utf8, name)
    labels = {item.decode(): label.decode().strip() for item, label in _find_item_names(utf8)}
    data_lines = _extract_data_lines(utf8)
    _reject_quotes(data_lines, locate)
    field_ends = _find_offsets(data_lines, _FIELD_SEPARATORS + b"\n")
    separators = _validate_field_separators(data_lines, field_ends, locate)
    if not separators:
        return SpmfFile(*_split_words(data_lines, name), None, labels, locate)

    check_memory(len(data_lines) + _FIELD_BYTES * len(field_ends), f"Reading {name}")
    field_lengths = np.diff(field_ends, prepend=-1).reshape(-1, len(separators) + 1)
    item_lines = _extract_field(data_lines, field_lengths, _ITEMS_FIELD)
    row_lengths, items = _split_field(item_lines, name, locate, separators)
    if separators == b"|":
        return SpmfFile(row_lengths, items, None, labels, locate)
    value_lines = _extract_field(data_lines, field_lengths, _VALUES_FIELD)
    value_counts, value_cells = _split_field(value_lines, name, locate, separators, allow_floats=True)
    invalid_rows = np.flatnonzero(value_counts != row_lengths)
    if len(invalid_rows):
        raise _make_format_error(separators, locate(int(invalid_rows[0])))
    return SpmfFile(row_lengths, items, _parse_values(value_cells, row_lengths, locate), labels, locate)


def _read_sample_lines(utf8: bytes) -> list[bytes]:
    return [line[1].rstrip() for line in islice(_DATA_LINE.finditer(utf8), _SAMPLE_LINE_COUNT)]


def _has_matching_total(line: bytes) -> bool:
    """Whether the total of a utility line is the sum of its integer values."""
    fields = _UTILITY_LINE.fullmatch(line)
    return fields is not None and fields["total"] == b"%d" % sum(map(int, _INTEGER.findall(fields["values"])))


def _has_comment(utf8: bytes) -> bool:
    # A search for one byte is many times faster than one for a pattern.
    return any(marker in utf8 for marker in _COMMENT_MARKERS) and _COMMENT_LINE.search(b"\n" + utf8) is not None


def _find_item_names(utf8: bytes) -> list[tuple[bytes, bytes]]:
    return _ITEM_NAME.findall(utf8) if b"@" in utf8 else []


def _locate_row(utf8: bytes, name: str, row_index: int) -> str:
    line = next(islice(_DATA_LINE.finditer(utf8), row_index, None))
    return f"{name}, line {1 + count_line_ends(utf8, line.start())}"


def _extract_data_lines(utf8: bytes) -> bytes:
    """Return the data lines, each with a line feed at its end, and with spaces for tabs."""
    if b"\r" in utf8:
        utf8 = utf8.replace(b"\r\n", b"\n").replace(b"\r", b"\n")
    text = utf8.replace(b"\t", b" ")
    if not text.endswith(b"\n"):
        text += b"\n"
    # The pattern is many times slower than this test of each line's first byte.
    line_starts = np.append(0, _find_offsets(text, b"\n")[:-1] + 1)
    if np.frombuffer(text, np.uint8)[line_starts].tobytes().isdigit():
        return text
    return _IGNORED_LINE.sub(b"", b"\n" + text)[1:] or b"\n"


def _reject_quotes(data_lines: bytes, locate: Callable[[int], str]) -> None:
    """SPMF has no quoting, but `RowSplitter` would join the words and lines between two quotes."""
    offset = data_lines.find(b'"')
    if offset >= 0:
        location = locate(count_line_ends(data_lines, offset))
        raise InputError("a line of an SPMF file cannot have a double quote", location=location)


def _find_offsets(text: bytes, byte_values: bytes) -> Array:
    """Return the offsets at which `text`, which must not be empty, has one of `byte_values`."""
    codes = np.frombuffer(text, np.uint8)
    offsets = []
    for start in range(0, len(codes), _SEARCH_BLOCK_BYTES):
        block = codes[start : start + _SEARCH_BLOCK_BYTES]
        is_match = reduce(np.logical_or, (block == byte_value for byte_value in byte_values))
        offsets.append(start + np.flatnonzero(is_match))
    return np.concatenate(offsets)


def _validate_field_separators(data_lines: bytes, field_ends: Array, locate: Callable[[int], str]) -> bytes:
    """Return the field separators of the first line, which every line must have."""
    structure = np.frombuffer(data_lines, np.uint8)[field_ends].tobytes()
    separators = structure[: structure.index(b"\n")]
    if separators not in _LINE_FORMATS:
        raise _make_format_error(b"::", locate(0))
    if structure == (separators + b"\n") * structure.count(b"\n"):
        return separators
    row_index = next(index for index, line in enumerate(structure.split(b"\n")) if line != separators)
    raise _make_format_error(separators, locate(row_index))


def _extract_field(data_lines: bytes, field_lengths: Array, field_index: int) -> bytes:
    """Return one field of each line. `field_lengths` has a row for each line, and includes the separators."""
    is_selected = np.zeros(field_lengths.shape, bool)
    is_selected[:, field_index] = True
    codes = np.frombuffer(data_lines, np.uint8)[is_selected.repeat(field_lengths.ravel())]
    separator_offsets = np.cumsum(field_lengths[:, field_index]) - 1
    codes[separator_offsets] = ord("\n")
    return codes.tobytes()


def _split_field(
    lines: bytes, name: str, locate: Callable[[int], str], separators: bytes, allow_floats: bool = False
) -> RaggedCells:
    words = _split_words(lines, name, allow_floats)
    # A blank line is one null, but the splitter omits those at the end.
    last_line_start = lines.rfind(b"\n", 0, -1) + 1
    if words.cells.has_nulls() or lines[last_line_start:].isspace():
        row_index = list(map(bytes.strip, lines.split(b"\n"))).index(b"")
        raise _make_format_error(separators, locate(row_index))
    return words


def _split_words(lines: bytes, name: str, allow_floats: bool = False) -> RaggedCells:
    splitter = RowSplitter(name, lines, " ")
    return splitter.split_cells(0, splitter.end, CellType.NUMBER, allow_floats)


def _parse_values(cells: pl.Series, row_lengths: Array, locate: Callable[[int], str]) -> Float64Array:
    values: Float64Array = cells.cast(pl.Float64, strict=False).to_numpy()
    is_finite = np.isfinite(values)
    if not is_finite.all():
        index = int(is_finite.argmin())
        row_index = int(np.searchsorted(build_indptr(row_lengths), index, side="right")) - 1
        raise InputError(f"the value {format_value(cells[index])} is not a number", location=locate(row_index))
    return values


def _make_format_error(separators: bytes, location: str) -> InputError:
    problem = f"expected {_LINE_FORMATS[separators]}"
    if b":" in separators:
        problem += ", with one value for each item"
    return InputError(problem, location=location)
