"""Taking a `Sample` from a text file, a worksheet or a source with typed columns."""

from collections.abc import Sequence
from dataclasses import replace
from functools import partial
from itertools import zip_longest
from typing import Any

from ...errors import InputError
from ...messages import format_count
from ...parsers.raw_table import RawTable, RowRange, strip_row
from ...tables.column_roles import ColumnRole
from ...tables.typed_table import SAMPLE_ROW_COUNT, TypedTable
from ..options import ReadOptions
from ..source import TableSource
from . import header, surroundings
from .columns import Columns, ColumnSample
from .rows import compute_width
from .sample import Sample


def take_sample(source: TableSource, options: ReadOptions, roles: Sequence[ColumnRole], needs_header: bool) -> Sample:
    """Find the table in a source.

    Args:
        source: The input.
        options: The user's options.
        roles: The roles whose usual names identify a header.
        needs_header: Whether the layout implies a header. A first row that cannot be one is data all the same.
    """
    if isinstance(source, TypedTable):
        return _sample_typed_table(source, options)
    rows = source.head
    if not any(rows[options.skip_rows :]):
        problem = f"has no data in its first {SAMPLE_ROW_COUNT} rows" if any(source.tail) else "is empty"
        raise InputError(f"{source.name} {problem}")
    evidence = header.HeaderEvidence(rows, roles, options)
    start = surroundings.skip_title(source) if options.skip_rows is None else options.skip_rows
    while not rows[start]:
        start += 1
    if options.skip_rows is None and options.header is not False:
        start = surroundings.skip_to_header(evidence, start)
    has_header = options.header
    if has_header is None:
        has_header = evidence.is_header(start) or (needs_header and header.may_be_header(rows[start:]))
    return _sample_rows(source, options, start, has_header)


def _sample_rows(table: RawTable, options: ReadOptions, start: int, has_header: bool) -> Sample:
    """Return the sample of a table whose header, or else its data, is on the row `start`."""
    rows = table.head
    header_cells, body_start = header.read_header(rows, start) if has_header else header.Header([], start)
    footer_row_count = options.skip_footer
    if footer_row_count is None:
        footer_row_count = surroundings.count_footer_rows(table.tail, header_cells[-1:] == [surroundings.MARGIN_LABEL])
    body_end = len(rows) - footer_row_count if rows[-1] == table.tail[-1] else len(rows)
    # Concatenated files repeat the header.
    body = [row for row in rows[body_start : max(body_end, 0)] if row not in ([], header_cells)]

    # A spreadsheet pads the header for a remark beside any row.
    width = max(len(header_cells), table.get_row_width(start)) if has_header else _find_usual_width(body)
    columns = _list_filled_columns(table.unescape_names(header_cells) if has_header else [None] * width, body, width)

    dropped = []
    if any(rows[:start]):
        dropped.append(f"{format_count(start - rows[:start].count([]), 'line')} above the table")
    if footer_row_count:
        dropped.append(f"{format_count(footer_row_count, 'row')} of totals or notes at the end")
    options = replace(options, separator=table.separator, sheet=table.sheet)
    row_range = RowRange(body_start, footer_row_count)
    return Sample(
        table.name,
        table.format,
        replace(options, skip_rows=start, header=has_header, skip_footer=footer_row_count),
        columns,
        has_header,
        from_text=True,
        load_rows=lambda: body,
        read_column=lambda column: table.read_columns(row_range, width, [column.source_index])[0],
        locate=lambda row_index: table.locate(body_start + row_index),
        may_have_header=options.header is None and not has_header,
        body_start=body_start,
        width=width,
        dropped=dropped,
    )


def _list_filled_columns(names: Sequence[Any], body: list[list[str]], width: int) -> Columns:
    """Return the first `width` columns, without those that have neither a name nor a value."""
    columns = Columns()
    for index, (name, *cells) in zip(range(width), zip_longest(names, *body, fillvalue=""), strict=False):
        if name or any(cells):
            columns.append(ColumnSample(len(columns), index, name, cells.copy))
    return columns


def _find_usual_width(rows: list[list[str]]) -> int:
    """Return the width of most rows; or more, if the narrower ones only lack their last cells."""
    widths = sorted(map(len, rows)) or [0]
    return max(widths[len(widths) * 3 // 4], compute_width(rows[:1]))


def _sample_typed_table(table: TypedTable, options: ReadOptions) -> Sample:
    dropped = []
    if options.skip_footer is None and _has_margins(table):
        options = replace(options, skip_footer=1)
        dropped.append("1 row of totals at the end")

    def read_cells(index: int) -> list[str]:
        values = [] if table.get_column_type(index) == "list" else table.read_sample(index).to_list()
        if options.skip_footer and len(values) < SAMPLE_ROW_COUNT:
            values = values[: -options.skip_footer]
        # NaN differs from itself.
        return ["" if value is None or value != value else str(value).strip() for value in values]

    columns = Columns()
    for index, name in enumerate(table.names or [None] * table.column_count):
        get_type = partial(table.get_column_type, index)
        is_index = index < table.index_column_count
        columns.append(ColumnSample(index, index, name, partial(read_cells, index), get_type, is_index))
    return Sample(
        table.name,
        table.format,
        replace(options, header=None),
        columns,
        has_header=table.names is not None,
        from_text=False,
        load_rows=lambda: list(filter(None, map(strip_row, zip(*(column.cells for column in columns), strict=False)))),
        read_column=lambda column: table.read_columns([column.source_index])[0],
        locate=table.locate,
        dropped=dropped,
    )


def _has_margins(table: TypedTable) -> bool:
    """Whether both the columns and the rows end with pandas' label for totals."""
    has_margin_column = (table.names or [])[1:][-1:] == [surroundings.MARGIN_LABEL]
    return has_margin_column and table.read_columns([0])[0].tail(1).to_list() == [surroundings.MARGIN_LABEL]
