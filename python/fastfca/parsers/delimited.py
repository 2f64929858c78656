"""`DelimitedTable`: text whose cells stand between separators."""

import re
from collections.abc import Iterable, Sequence
from itertools import chain, islice, zip_longest
from typing import NamedTuple

import polars as pl

from ..kernel_types import CellType
from ..tables.typed_table import SAMPLE_ROW_COUNT
from .quoting import normalize_quotes
from .raw_table import TAIL_ROW_COUNT, RaggedCells, RawTable, RowRange, strip_row
from .row_splitter import RowSplitter, count_line_ends
from .unescaping import unescape_cells, unescape_columns

#: Each cell of the head is a Python object, so a head of more than the first number of cells is cut to the second
#: number of rows. Twenty rows still hold a title, the header and some data.
_HEAD_LIMITS = ((20_000, 100), (50_000, 50), (100_000, 20))
#: The cells of this many rows decide whether ragged rows are first parsed as numbers.
_RAGGED_SAMPLE_ROW_COUNT = 10
#: Lines that are empty or a number that the kernel parses, without a leading zero.
_NUMBER_LINES = re.compile(r"(?:(?:-?(?:0|[1-9][0-9]{0,14})(?:\.[0-9]+)?)?(?:\n|\Z))*+")
_QUOTED_WORD = re.compile(rb'"\w*"')


class Dialect(NamedTuple):
    separator: str
    #: The byte offsets of the table in the file, which exclude a `sep=` line and a code fence.
    start: int = 0
    stop: int | None = None


class DelimitedTable(RawTable):
    """NUL bytes are ignored. A blank line is a row of one empty cell."""

    format = "delimited text"
    separator: str

    def __init__(self, name: str, utf8: bytes, dialect: Dialect) -> None:
        self.name = name
        self.separator = dialect.separator
        content = utf8[dialect.start : dialect.stop]
        self._utf8 = normalize_quotes(content.replace(b"\0", b""), self.separator)
        self.quotes_text = _QUOTED_WORD.match(self._utf8) is not None and b'"NA"' not in self._utf8
        first_line_number = 1 + count_line_ends(utf8, dialect.start)
        self._splitter = RowSplitter(name, self._utf8, self.separator, first_line_number)

        head_rows = self._splitter.split_rows(0, self._find_head_end())
        self._head_widths = list(map(len, head_rows))
        self.head = list(map(strip_row, head_rows))
        tail_start = self._splitter.find_tail_offsets(TAIL_ROW_COUNT)[0]
        self.tail = list(map(strip_row, self._splitter.split_rows(tail_start, self._splitter.end)))

    def read_columns(self, rows: RowRange, width: int, indices: Sequence[int], typed: bool = True) -> list[pl.Series]:
        types = dict.fromkeys(indices, CellType.STRING)
        if typed:
            sample_columns = list(
                islice(zip_longest(*self.head[rows.start :], fillvalue=""), max(types, default=0) + 1)
            )
            for index in types:
                types[index] = _guess_type(sample_columns[index] if index < len(sample_columns) else [])
        columns = self._splitter.split_columns(*self._find_byte_range(rows), width, types)
        return unescape_columns([columns[index] for index in indices], self._utf8)

    def read_cells(self, rows: RowRange) -> RaggedCells:
        sample_rows = self.head[rows.start : rows.start + _RAGGED_SAMPLE_ROW_COUNT]
        cell_type = _guess_type(chain.from_iterable(sample_rows))
        row_lengths, cells = self._splitter.split_cells(*self._find_byte_range(rows), cell_type)
        (cells,) = unescape_columns([cells], self._utf8)
        return RaggedCells(row_lengths, cells)

    def get_row_width(self, row_index: int) -> int:
        return self._head_widths[row_index]

    def locate(self, row_index: int) -> str:
        return self._splitter.locate_offset(self._find_row_start(row_index))

    def unescape_names(self, names: list[str]) -> list[str]:
        return unescape_cells(names)

    def _find_head_end(self) -> int:
        offsets = self._splitter.find_head_offsets(SAMPLE_ROW_COUNT)
        end = offsets[-1]
        for max_cell_count, row_count in _HEAD_LIMITS:
            if row_count < len(offsets) and self._utf8.count(self.separator.encode(), 0, end) > max_cell_count:
                end = offsets[row_count]
        return end

    def _find_row_start(self, row_index: int) -> int:
        return self._splitter.find_head_offsets(row_index)[-1]

    def _find_byte_range(self, rows: RowRange) -> tuple[int, int]:
        stop = self._splitter.end
        if rows.footer_row_count:
            stop = self._splitter.find_tail_offsets(rows.footer_row_count)[0]
        return self._find_row_start(rows.start), stop


def _guess_type(sample_cells: Iterable[str]) -> CellType:
    return CellType.NUMBER if _NUMBER_LINES.fullmatch("\n".join(sample_cells)) else CellType.STRING
