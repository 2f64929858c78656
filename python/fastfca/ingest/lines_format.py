"""Baskets with one on each line: ragged text, padded rows, a list column, or an SPMF file."""

from itertools import pairwise

import numpy as np
import polars as pl

from ..array_types import Array
from ..csr import build_indptr, concatenate_ranges
from ..errors import InputError
from ..ids.normalization import strip_whitespace
from ..ids.precision import require_exact_floats
from ..ids.vocabulary import Vocabulary
from ..parsers.raw_table import RaggedCells, RawTable, flatten_row_major
from ..parsers.spmf import parse_spmf
from ..tables.factorize import fill_nulls
from ..tables.series import FLOAT64_INTEGER_LIMIT, to_series
from ..tables.table import Table
from ..tables.typed_table import TypedTable
from .basket_records import BasketRecords, build_records_from_cells, split_joined_items
from .list_cells import is_bracketed
from .load_table import clear_values, create_empty_table, get_row_range, load_table
from .schema import IGNORED, VALUES, Schema
from .source import Document, TableSource


def build_line_records(source: TableSource, schema: Schema) -> BasketRecords:
    if len(schema._find_columns("basket")) > 1:
        raise InputError("with a basket in each row, `basket=` must be one column", parameter="basket")
    records = _read_text_lines(source, schema) if isinstance(source, RawTable) else _read_typed_rows(source, schema)
    return split_joined_items(records, schema._settings.joined)


def _read_text_lines(source: RawTable, schema: Schema) -> BasketRecords:
    table = create_empty_table(source, schema)
    row_lengths, cells = source.read_cells(get_row_range(schema))
    item_cells = clear_values(cells, schema._settings.missing_values)
    row_starts = build_indptr(row_lengths)[:-1]
    for column in schema._find_columns("basket", IGNORED):
        index = schema._geometry.source_indices[column.position]
        item_cells = item_cells.clone().scatter(row_starts[row_lengths > index] + index, None)
    item_rows = RaggedCells(row_lengths, item_cells)
    if schema._settings.joined == "," and row_lengths.max(initial=0) > 1:
        item_rows = _rejoin_bracketed_rows(item_rows)
    records = build_records_from_cells(table, *item_rows)
    records.drop_empty_baskets(_find_blank_lines(records, row_lengths, cells))
    for column in schema._find_columns("basket"):
        index = schema._geometry.source_indices[column.position]
        rows = records.baskets.values
        if (row_lengths[rows] > index).all():
            records.baskets = (
                _find_basket_ids(cells.gather(row_starts[rows] + index), from_text=True) or records.baskets
            )
    return records


def _find_basket_ids(labels: pl.Series, from_text: bool) -> Vocabulary | None:
    """Return the labels that precede the items as ids, unless one is missing or repeats, as dates and counts do."""
    try:
        return Vocabulary.from_ordered(labels, "basket", from_text)
    except InputError:
        return None


def _rejoin_bracketed_rows(rows: RaggedCells) -> RaggedCells:
    """Return each row as one cell again, if its separators are inside brackets."""
    texts = [cell or "" for cell in rows.cells.cast(pl.String).to_list()]
    lines = [",".join(texts[start:end]).strip(", ") for start, end in pairwise(build_indptr(rows.row_lengths).tolist())]
    if not all(map(is_bracketed, filter(None, lines))):
        return rows
    return RaggedCells(np.ones(len(lines), np.int64), pl.Series(lines, dtype=pl.String))


def _find_blank_lines(records: BasketRecords, row_lengths: Array, cells: pl.Series) -> Array:
    """A line without items is still a basket if it holds anything else, such as a basket id or R's NA."""
    if len(records.item_indices) == len(cells):
        return np.flatnonzero(row_lengths == 0)
    has_items = np.zeros(len(row_lengths), bool)
    has_items[records.basket_indices] = True
    rows = np.flatnonzero(~has_items)
    if len(rows) == 0:
        return rows
    positions = concatenate_ranges(build_indptr(row_lengths)[rows], row_lengths[rows])
    texts = [cell or "" for cell in cells.gather(positions).cast(pl.String).to_list()]
    is_filled = np.array(list(map(bool, strip_whitespace(texts))), bool)
    return np.setdiff1d(rows, np.repeat(rows, row_lengths[rows])[is_filled])


def _read_typed_rows(source: TypedTable, schema: Schema) -> BasketRecords:
    item_columns = schema._find_columns("item", VALUES)
    id_columns = schema._find_columns("basket")
    if not item_columns:
        raise InputError(f"{source.name} has no column of items")
    table = load_table(source, schema, item_columns + id_columns)
    basket_ids = _find_basket_ids(table.columns[-1], from_text=False) if id_columns else None
    columns = table.columns[: len(item_columns)]
    if item_columns[0].role == "item":
        rows = _flatten_list_column(columns[0])
        rows = rows._replace(cells=clear_values(rows.cells, schema._settings.missing_values))
    else:
        filled_columns = [column for column in columns if column.null_count() < len(column)] or columns
        rows = flatten_row_major(_cast_to_common_type(filled_columns, table.source))
    return build_records_from_cells(table, *rows, basket_ids)


def _flatten_list_column(column: pl.Series) -> RaggedCells:
    lists = column.cast(pl.List(column.dtype.inner))  # type: ignore[attr-defined]
    return RaggedCells(fill_nulls(lists.list.len(), 0), lists.explode(empty_as_null=False, keep_nulls=False))


def _cast_to_common_type(columns: list[pl.Series], source: str) -> list[pl.Series]:
    """Cast columns of ids to one dtype without rounding any of them."""
    if len({column.dtype for column in columns}) == 1 and columns[0].dtype.is_numeric():
        return columns
    for column in columns:
        if column.dtype.is_nested():
            raise InputError("a cell holds several values", location=source, hint="Name a list column with `item=`")
        if column.dtype.is_float():
            require_exact_floats(column, source)
    if not all(column.dtype.is_numeric() for column in columns):
        return [column.cast(pl.String) for column in columns]
    floats = [column.cast(pl.Float64) for column in columns]
    if not any((np.abs(column.to_numpy()) >= FLOAT64_INTEGER_LIMIT).any() for column in floats):
        return floats
    cells = to_series([cell for column in columns for cell in column.to_list()])
    height = len(columns[0])
    return [cells.slice(start, height) for start in range(0, len(cells), height)]


def build_spmf_records(document: Document) -> BasketRecords:
    spmf = parse_spmf(document.content, document.name)
    table = Table(document.name, locate=spmf.locate, from_text=True)
    records = build_records_from_cells(table, spmf.row_lengths, spmf.items)
    if spmf.values is not None and len(records.item_indices) < len(spmf.values):
        item_counts = np.bincount(records.basket_indices, minlength=len(spmf.row_lengths))
        location = spmf.locate(int((item_counts < spmf.row_lengths).argmax()))
        raise InputError("a value has a missing item, such as NA", location=location)
    records.prices = spmf.values
    if spmf.labels:
        records.labels = _list_labels(records.items, spmf.labels), records.item_indices
    return records


def _list_labels(items: Vocabulary, labels: dict[str, str]) -> list[str]:
    return [labels.get(str(item), "") for item in items.values.tolist()]
