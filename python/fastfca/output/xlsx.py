"""Writing a table as an xlsx workbook."""

import io
import math
import tempfile
from typing import Any, BinaryIO

from ..backend.progress import track_progress
from ..errors import LimitError
from ..system import import_optional
from .workbook_layout import SheetColumn, WorkbookLayout

MAX_ROWS = 1_048_575
MAX_COLUMNS = 16_384
MAX_CELL_LENGTH = 32_767
# Excel keeps 15 digits, so a longer integer is written as text.
_INTEGER_LIMIT = 10**15
# Up to this many cells are kept in memory, which is quicker than streaming them to temporary files.
_MAX_CELLS_IN_MEMORY = 100_000
_GLOSSARY_TITLE = "Columns"
_GLOSSARY_WIDTH = 110
_HEADER_STYLE = {"bold": True, "bg_color": "#E8EDF3", "bottom": 1}


def validate_shape(row_count: int, column_count: int) -> None:
    """XlsxWriter would skip the cells beyond a worksheet's edge."""
    for count, limit, unit in ((row_count, MAX_ROWS, "rows"), (column_count, MAX_COLUMNS, "columns")):
        if count > limit:
            raise LimitError(f"a worksheet holds {limit:,} {unit}, not {count:,}. Write .csv or .parquet")


def write_xlsx(layout: WorkbookLayout, file: BinaryIO) -> None:
    validate_shape(layout.row_count, len(layout.columns))
    xlsxwriter = import_optional("xlsxwriter", "excel")
    cell_count = layout.row_count * len(layout.columns)
    memory_option = "in_memory" if cell_count <= _MAX_CELLS_IN_MEMORY else "constant_memory"
    buffer = io.BytesIO()
    # After a failure, XlsxWriter leaves its temporary files behind, with the user's data in them.
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as directory:
        try:
            with xlsxwriter.Workbook(buffer, {memory_option: True, "tmpdir": directory}) as book:
                _add_table_sheet(book, layout)
                _add_glossary_sheet(book, layout.columns)
        except xlsxwriter.exceptions.FileCreateError as error:
            raise error.args[0] from None
    file.write(buffer.getbuffer())


def _add_table_sheet(book: Any, layout: WorkbookLayout) -> None:
    sheet = book.add_worksheet(layout.title)
    sheet.freeze_panes(1, 0)
    sheet.autofilter(0, 0, layout.row_count, len(layout.columns) - 1)
    sheet.set_landscape()
    sheet.repeat_rows(0)
    header_format = book.add_format(_HEADER_STYLE)
    for column_index, column in enumerate(layout.columns):
        # A cell without a format of its own gets that of its column.
        column_format = book.add_format(_get_cell_style(column))
        sheet.set_column(column_index, column_index, column.width, column_format, {"hidden": column.is_hidden})
        _write_text_cell(sheet, 0, column_index, column.cells.name, header_format)
    for row_index, values in enumerate(track_progress(layout.iter_rows(), "Exporting", layout.row_count), 1):
        for column_index, value in enumerate(values):
            kind = type(value)
            # Excel has no infinity.
            if (kind is float and math.isfinite(value)) or (kind is int and abs(value) < _INTEGER_LIMIT):
                sheet.write_number(row_index, column_index, value)
            elif kind is bool:
                sheet.write_boolean(row_index, column_index, value)
            elif value is not None and not (kind is float and math.isnan(value)):
                _write_text_cell(sheet, row_index, column_index, str(value))


def _get_cell_style(column: SheetColumn) -> dict[str, object]:
    style: dict[str, object] = {"valign": "top", "text_wrap": column.is_wrapped}
    if column.number_format is not None:
        # The alignment is for an infinity, which is text.
        style |= {"num_format": column.number_format, "align": "right"}
    return style


def _add_glossary_sheet(book: Any, columns: list[SheetColumn]) -> None:
    """The sheet has one column, so that fastfca's readers take it for notes and not for a second table."""
    descriptions = {column.cells.name: column.description for column in columns if column.description}
    if not descriptions:
        return
    sheet = book.add_worksheet(_GLOSSARY_TITLE)
    sheet.hide_gridlines(2)
    sheet.set_landscape()
    sheet.set_column(0, 0, _GLOSSARY_WIDTH)
    name_format = book.add_format({"bold": True})
    description_format = book.add_format({"text_wrap": True, "valign": "top", "indent": 1, "align": "left"})
    for index, (name, description) in enumerate(descriptions.items()):
        _write_text_cell(sheet, 2 * index, 0, name, name_format)
        _write_text_cell(sheet, 2 * index + 1, 0, description, description_format)


def _write_text_cell(sheet: Any, row_index: int, column_index: int, text: str, cell_format: Any = None) -> None:
    """XlsxWriter truncates long text, and reports that only in its return value."""
    if sheet.write_string(row_index, column_index, text, cell_format):
        raise LimitError(f"a worksheet's cell holds {MAX_CELL_LENGTH:,} characters. Write .csv or .parquet")
