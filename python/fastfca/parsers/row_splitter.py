"""`RowSplitter`: calls of the kernels that split delimited text, and errors that name the line."""

from itertools import pairwise

import numpy as np
import polars as pl

from ..backend.dispatch import kernels
from ..backend.job import start_array_job, start_job
from ..csr import build_indptr
from ..errors import InputError, MemoryBudgetError
from ..kernel_types import CellType, Job, ParsedColumn, ParsedText
from ..tables.arrow import build_string_series
from .raw_table import RaggedCells, strip_row

#: A short `str`, and a reference to it in each of two lists.
_PYTHON_CELL_BYTES = 64
#: The last rows are first searched in this many bytes, which hold those of most files.
_MIN_TAIL_BYTES = 1 << 12
#: Each search scans the entire text for quotes, so the searched size grows quickly.
_TAIL_GROWTH_FACTOR = 16


class RowSplitter:
    """Splits the rows between the byte offsets `start` and `stop` of `utf8`."""

    def __init__(self, name: str, utf8: bytes, separator: str, first_line_number: int = 1) -> None:
        self._name = name
        self._utf8 = utf8
        self._separator = separator
        self._first_line_number = first_line_number
        self._job_label = f"Reading {name}"
        self._text = np.frombuffer(utf8, np.uint8)[: _find_content_end(utf8)]
        #: The offset at which the last row that is not blank ends.
        self.end = len(self._text)

    def find_head_offsets(self, row_count: int) -> list[int]:
        """Return the start of each of the first `row_count` rows, and the end of the last of them."""
        return self._find_row_starts(0, row_count + 1)

    def find_tail_offsets(self, row_count: int) -> list[int]:
        """Return the start of each of the last `row_count` rows, and the end of the text."""
        byte_count = _MIN_TAIL_BYTES
        while True:
            offsets = self._find_row_starts(max(self.end - byte_count, 0), byte_count + 1)
            if len(offsets) > row_count or byte_count >= self.end:
                return offsets[-row_count - 1 :]
            byte_count *= _TAIL_GROWTH_FACTOR

    def split_rows(self, start: int, stop: int) -> list[list[str]]:
        """Return the cells of a few rows as Python strings."""
        with start_array_job(self._job_label, stop - start) as job:
            parsed_text = self._parse_text(job, start, stop, [CellType.STRING], is_ragged=True)
            if _PYTHON_CELL_BYTES * int(parsed_text.row_lengths.sum()) > job.memory_budget:
                raise MemoryBudgetError("the cells of the sample exceed the memory budget")
            (column,) = parsed_text.columns
            assert column is not None
            assert column.string_offsets is not None
            cells = build_string_series(column.string_offsets, column.values, is_empty_null=False).to_list()
        row_bounds = pairwise(build_indptr(parsed_text.row_lengths).tolist())
        return [cells[row_start:row_end] for row_start, row_end in row_bounds]

    def split_columns(self, start: int, stop: int, width: int, types: dict[int, CellType]) -> dict[int, pl.Series]:
        """Return the columns whose indices are in `types`. A number column that has other text is read as text."""
        column_types = [types.get(index, CellType.SKIPPED) for index in range(width)]
        with start_job(self._job_label) as job:
            parsed_columns = self._parse_text(job, start, stop, column_types, is_ragged=False).columns
        columns = {}
        text_types = {}
        for index, column in zip(sorted(types), parsed_columns, strict=True):
            if column is None:
                text_types[index] = CellType.STRING
            else:
                columns[index] = _to_series(column)
        if text_types:
            columns |= self.split_columns(start, stop, width, text_types)
        return columns

    def split_cells(self, start: int, stop: int, cell_type: CellType, allow_floats: bool = False) -> RaggedCells:
        """Return the cells of rows of any length. They are text unless all are numbers of an allowed kind."""
        with start_job(self._job_label) as job:
            row_lengths, (column,), _ = self._parse_text(job, start, stop, [cell_type], is_ragged=True)
        if column is not None and (cell_type == CellType.STRING or column.has_canonical_integers or allow_floats):
            return RaggedCells(row_lengths, _to_series(column))
        del column
        return self.split_cells(start, stop, CellType.STRING)

    def locate_offset(self, offset: int) -> str:
        return f"{self._name}, line {self._first_line_number + count_line_ends(self._utf8, offset)}"

    def _find_row_starts(self, min_offset: int, max_count: int) -> list[int]:
        with start_array_job(self._job_label, max(min_offset, max_count)) as job:
            offsets = kernels.find_row_starts(job, self._text, self._separator.encode(), min_offset, max_count)
        return list(offsets.tolist())

    def _parse_text(self, job: Job, start: int, stop: int, types: list[CellType], is_ragged: bool) -> ParsedText:
        parsed_text = kernels.parse_delimited(job, self._text[start:stop], self._separator.encode(), types, is_ragged)
        if parsed_text.invalid_row_offset is None:
            return parsed_text
        row_start = start + parsed_text.invalid_row_offset
        location = self.locate_offset(row_start)
        if is_ragged:
            problem = "cannot split this line, because a quoted cell does not end at a separator"
            hint = "Close its double quote, or write a quote inside quotes twice"
            raise InputError(problem, location=location, hint=hint)
        # This raises the error above if the row has invalid quotes.
        (row,) = self.split_rows(*self._find_row_starts(row_start, 2))
        problem = f"{len(strip_row(row))} cells, where the table has {len(types)} columns"
        hint = f"Put a value that holds {self._separator!r} in double quotes, or set `separator=`"
        raise InputError(problem, location=location, parameter="separator", hint=hint)


def count_line_ends(utf8: bytes, stop: int) -> int:
    """Return the number of LF, CRLF and CR before the offset `stop`."""
    return utf8.count(b"\n", 0, stop) + utf8.count(b"\r", 0, stop) - utf8.count(b"\r\n", 0, stop)


def _find_content_end(utf8: bytes) -> int:
    """Return the end of the last line that has more than spaces. `rstrip` would copy the entire text."""
    end = len(utf8)
    content = b""
    while end and not content:
        start = max(end - _MIN_TAIL_BYTES, 0)
        content = utf8[start:end].rstrip(b" \r\n")
        end = start + len(content)
    # These spaces may be part of a separator.
    while end and utf8.startswith(b" ", end):
        end += 1
    return end


def _to_series(column: ParsedColumn) -> pl.Series:
    if column.string_offsets is not None:
        return build_string_series(column.string_offsets, column.values)
    series = pl.Series(column.values, nan_to_null=True)
    return series.cast(pl.Int64) if column.has_canonical_integers else series
