"""A worksheet of an xlsx workbook."""

import io
import zipfile
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from typing import Any

import polars as pl

from ..backend.background import run_in_background
from ..errors import FastFCAError, InputError
from ..messages import format_value, format_values
from ..system import import_optional
from ..tables.typed_table import SAMPLE_ROW_COUNT
from .byte_stream import DECOMPRESSION_ERRORS
from .excel_numbers import has_long_numbers, restore_numbers
from .excel_size import check_workbook_size
from .raw_table import TAIL_ROW_COUNT, RaggedCells, RawTable, RowRange, flatten_row_major, strip_row


class ExcelTable(RawTable):
    format = "xlsx"

    def __init__(self, name: str, content: bytes, sheet: str | None) -> None:
        self.name = name
        self.sheet, self._columns = _read_sheet(content, sheet, name)
        self._row_count = _count_rows(self._columns)
        if self._row_count == 0:
            raise InputError(f"{name} is empty")
        self.head = self._get_rows(0, min(SAMPLE_ROW_COUNT, self._row_count))
        self.tail = self._get_rows(max(self._row_count - TAIL_ROW_COUNT, 0), self._row_count)

    def read_columns(self, rows: RowRange, width: int, indices: Sequence[int], typed: bool = True) -> list[pl.Series]:
        columns = self._slice_columns(rows)
        self._check_width(columns, width, rows.start)
        if width > len(columns):
            absent_column = pl.Series([None] * len(columns[0]), dtype=pl.String)
            columns += [absent_column] * (width - len(columns))
        return [columns[index] for index in indices]

    def read_cells(self, rows: RowRange) -> RaggedCells:
        return flatten_row_major(self._slice_columns(rows))

    def get_row_width(self, row_index: int) -> int:
        return len(self._columns)

    def locate(self, row_index: int) -> str:
        return f"{self.name}, row {row_index + 1}"

    def _get_rows(self, start: int, stop: int) -> list[list[str]]:
        columns = [column[start:stop].to_list() for column in self._columns]
        return [strip_row(cell or "" for cell in row) for row in zip(*columns, strict=True)]

    def _slice_columns(self, rows: RowRange) -> list[pl.Series]:
        length = max(self._row_count - rows.footer_row_count - rows.start, 0)
        return [column.slice(rows.start, length) for column in self._columns]

    def _check_width(self, columns: list[pl.Series], width: int, first_row: int) -> None:
        filled_rows = [_find_filled_rows(column) for column in columns[width:]]
        first_filled_rows = [row_indices[0] for row_indices in filled_rows if row_indices]
        if not first_filled_rows:
            return
        row_index = first_row + min(first_filled_rows)
        (row,) = self._get_rows(row_index, row_index + 1)
        raise InputError(f"{len(row)} cells, where the table has {width} columns", location=self.locate(row_index))


def _find_filled_rows(column: pl.Series) -> list[int]:
    """Return the rows in which a column has more than whitespace."""
    if column.null_count() == len(column):
        return []
    return [row_index for row_index, cell in enumerate(column.to_list()) if cell and not cell.isspace()]


def _count_rows(columns: list[pl.Series]) -> int:
    """Return the number of rows without the blank ones at the end, which formulas that give no text leave."""
    if any(_find_filled_rows(column[-1:]) for column in columns):
        return len(columns[0])
    row_count = 0
    for column in columns:
        filled_rows = _find_filled_rows(column[row_count:])
        if filled_rows:
            row_count += filled_rows[-1] + 1
    return row_count


def _read_sheet(content: bytes, title: str | None, name: str) -> tuple[str, list[pl.Series]]:
    """Return the title of the selected sheet, and its columns as text."""
    fastexcel = import_optional("fastexcel", "excel")
    try:
        # An .xls file is not a zip.
        archive = zipfile.ZipFile(io.BytesIO(content)) if content.startswith(b"PK") else None
        if archive is not None:
            check_workbook_size(archive, name)
        # fastexcel releases the GIL while it parses, so the scan adds little time.
        with ThreadPoolExecutor(1) as executor:
            needs_restoring = executor.submit(has_long_numbers, archive)
            workbook = fastexcel.read_excel(content)
            sheet = _select_sheet(workbook, title, name)
        columns = _convert_sheet(sheet)
        if needs_restoring.result():
            columns = restore_numbers(columns, lambda dtype: _convert_sheet(_load_sheet(workbook, sheet.name, dtype)))
    except FastFCAError:
        raise
    except (fastexcel.FastExcelError, *DECOMPRESSION_ERRORS) as error:
        reason = str(error).partition("\n")[0]
        hint = "Save it as xlsx without a password, or as CSV"
        raise InputError(f"{name} is not a workbook that can be read ({reason})", hint=hint) from None
    return sheet.name, columns


def _load_sheet(workbook: Any, title: str, dtype: str) -> Any:
    return run_in_background(lambda: workbook.load_sheet(title, header_row=None, skip_rows=0, dtypes=dtype), "Reading")


def _convert_sheet(sheet: Any) -> list[pl.Series]:
    return list(sheet.to_polars().get_columns())


def _select_sheet(workbook: Any, title: str | None, name: str) -> Any:
    """Return the sheet `title`, or else the only visible one with a table."""
    titles = workbook.sheet_names
    if title is not None:
        if title not in titles:
            raise InputError(f"{name} has no sheet {format_value(title)}, only {format_values(titles)}")
        titles = [title]
    all_sheets = [_load_sheet(workbook, sheet_title, "string") for sheet_title in titles]
    visible_sheets = [sheet for sheet in all_sheets if sheet.visible == "visible"]
    filled_sheets = [sheet for sheet in visible_sheets or all_sheets if sheet.height]
    if not filled_sheets:
        raise InputError(f"{name} is empty")
    # A cover or a page of notes is a single row or column.
    tables = [sheet for sheet in filled_sheets if sheet.width > 1 and sheet.height > 1]
    candidates = tables or filled_sheets
    if len(candidates) > 1:
        candidate_titles = [sheet.name for sheet in candidates]
        raise InputError(
            f"{name} has data on the sheets {format_values(candidate_titles)}",
            parameter="sheet",
            hint="Choose one with `sheet=`",
            suggestions=[{"sheet": candidate_title} for candidate_title in candidate_titles],
        )
    return candidates[0]
