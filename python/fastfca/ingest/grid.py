"""Decoding a grid: a row for each user, basket or object, and a column for each item or attribute."""

from collections import Counter
from collections.abc import Callable, Iterable
from typing import Any, NamedTuple

import numpy as np
import polars as pl

from ..array_types import Array, BoolArray, Float64Array
from ..errors import InputError
from ..ids.id_column import IdColumn
from ..ids.vocabulary import Vocabulary
from ..messages import emit_warning, format_count, format_value
from ..tables.factorize import decode_flags, factorize_column
from ..tables.number_parsing import is_missing_token
from ..tables.table import Table
from .load_table import load_table
from .schema import NUMBERS, VALUES, Schema
from .source import TableSource


class GridTable(NamedTuple):
    #: The value columns, followed by the id column if there is one.
    table: Table
    row_ids: Vocabulary
    column_count: int

    def get_column_ids(self, kind: str) -> Vocabulary:
        names = self.table.names[: self.column_count]
        return build_names(names, kind, self.table.source, self.table.names_from_text)


class CooCells(NamedTuple):
    row_indices: Array
    column_indices: Array
    values: Float64Array

    def select(self, mask: BoolArray) -> CooCells:
        return CooCells(self.row_indices[mask], self.column_indices[mask], self.values[mask])


def load_grid(source: TableSource, schema: Schema, row_kind: str) -> GridTable:
    """Return a grid with the ids of its rows. Without an id column, those are the row numbers."""
    value_columns = schema._find_columns(VALUES, NUMBERS)
    id_columns = schema._find_columns("user", "item", "basket", "object_column")
    if len(id_columns) > 1:
        raise InputError(f'with `layout="{schema.layout}"`, `basket=` must be one column', parameter="basket")
    table = load_table(source, schema, value_columns + id_columns)
    column_count = len(value_columns)
    if not id_columns:
        return GridTable(table, Vocabulary(np.arange(table.height)), column_count)
    has_no_id = IdColumn.from_table(table, column_count).is_missing
    if has_no_id.any():
        table = table.filter_rows(~(has_no_id & mask_empty_rows(table)))
    ids = table.get_raw_column(column_count)
    if row_kind == "object" and ids.dtype == pl.String:
        ids = pl.Series(number_repeated_names(ids.to_list(), row_kind, table.source), dtype=pl.String)
    return GridTable(table, build_names(ids, row_kind, table.source, table.from_text), column_count)


def build_names(names: Iterable[Any], kind: str, source: str, from_text: bool = False) -> Vocabulary:
    """Return the names of rows or columns in their order. An error for a missing or repeated one names the source."""
    try:
        return Vocabulary.from_ordered(names, kind, from_text)
    except InputError as error:
        raise InputError(error.problem, location=source, hint=error.hint) from None


def number_repeated_names(names: list[Any], kind: str, source: str) -> list[Any]:
    """Published contexts do repeat names, so each repeat gets its number as a suffix."""
    numbered_names = []
    new_names = []
    occurrence_counts: Counter[str] = Counter()
    for name in names:
        key = (name or "").strip()
        occurrence_counts[key] += 1
        if key and occurrence_counts[key] > 1:
            name = f"{key} ({occurrence_counts[key]})"
            new_names.append(name)
        numbered_names.append(name)
    if new_names:
        count = format_count(len(new_names), f"repeated {kind} name")
        emit_warning(f"{source}: numbered {count}, as in {format_value(new_names[0])}")
    return numbered_names


def rename_ids(ids: Vocabulary, names: Any, kind: str) -> Vocabulary:
    """Return `names` in place of `ids`, unless that is None."""
    new_ids = ids if names is None else Vocabulary.from_ordered(names, kind)
    if len(new_ids) != len(ids):
        problem = f"`{kind}s=` has {format_count(len(new_ids), 'name')} for {format_count(len(ids), kind)}"
        raise InputError(problem, parameter=f"{kind}s")
    return new_ids


def mask_missing(column: pl.Series, from_text: bool) -> BoolArray:
    if not column.dtype.is_float():
        return IdColumn(column, from_text).is_missing
    is_missing: BoolArray = np.isnan(column.to_numpy())
    return is_missing


def mask_missing_amounts(column: pl.Series, from_text: bool) -> BoolArray:
    """As `mask_missing`, for a column in which "-" and "n/a" are missing values rather than ids."""
    if column.dtype != pl.String:
        return mask_missing(column, from_text)
    texts, codes = factorize_column(column)
    return decode_flags(map(is_missing_token, texts), codes, null_flag=True)


def mask_empty_rows(table: Table, mask_cells: Callable[[pl.Series, bool], BoolArray] = mask_missing) -> BoolArray:
    """Mark the rows in which every cell is missing."""
    is_empty = np.ones(table.height, bool)
    for column in table.columns:
        is_empty &= mask_cells(column, table.from_text)
        if not is_empty.any():
            break
    return is_empty


def to_coo(
    grid: GridTable,
    parse_column: Callable[[Table, int], Float64Array],
    mask_present: Callable[[Float64Array], BoolArray],
) -> CooCells:
    """Return the present cells. It parses a column at a time, so that a sparse grid stays small."""
    row_indices = [np.zeros(0, np.int32)]
    values = [np.zeros(0)]
    for column_index in range(grid.column_count):
        column = parse_column(grid.table, column_index)
        row_indices.append(np.flatnonzero(mask_present(column)).astype(np.int32))
        values.append(column[row_indices[-1]])
    column_indices = np.repeat(np.arange(grid.column_count, dtype=np.int32), list(map(len, row_indices[1:])))
    return CooCells(np.concatenate(row_indices), column_indices, np.concatenate(values))
