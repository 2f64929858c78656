"""Decoding the columns that a schema uses."""

from collections.abc import Collection, Sequence
from functools import cache

import numpy as np
import polars as pl

from ..parsers.raw_table import RawTable, RowRange
from ..tables.factorize import decode_flags, factorize_column
from ..tables.number_parsing import is_listed_value
from ..tables.table import Table
from .schema import Column, Schema
from .source import TableSource

# `missing=` does not apply to these: user 0 is a user, also where the rating 0 is missing.
_ID_ROLES = ("user", "basket", "object_column", "timestamp", "label")


def load_table(source: TableSource, schema: Schema, columns: Sequence[Column]) -> Table:
    """Return these columns of the schema in this order, with null for the values of the option `missing`."""
    settings = schema._settings
    geometry = schema._geometry
    indices = [geometry.source_indices[column.position] for column in columns]
    distinct_indices = sorted(set(indices))
    rows = get_row_range(schema)
    id_roles = (*_ID_ROLES, "item") if settings.user is not None else _ID_ROLES
    missing_values = settings.missing_values

    def read_columns(typed: bool = True) -> list[pl.Series]:
        if isinstance(source, RawTable):
            decoded = source.read_columns(rows, geometry.width, distinct_indices, typed)
        else:
            decoded = source.read_columns(distinct_indices)
            if rows.footer_row_count:
                decoded = [series[: -rows.footer_row_count] for series in decoded]
        series_by_index = dict(zip(distinct_indices, decoded, strict=True))
        return [
            series_by_index[index] if column.role in id_roles else clear_values(series_by_index[index], missing_values)
            for column, index in zip(columns, indices, strict=True)
        ]

    table = create_empty_table(source, schema)
    table.columns = read_columns()
    table.has_header = all(column.name is not None for column in columns)
    table.names = [column.name if table.has_header else column.position for column in columns]
    if isinstance(source, RawTable):
        table.load_raw_columns = cache(lambda: read_columns(typed=False))
        table.count_line_cells = lambda: source.read_cells(rows).row_lengths
    return table


def create_empty_table(source: TableSource, schema: Schema) -> Table:
    """Return a table with the source's properties and no columns."""
    body_start = schema._geometry.body_start
    table = Table(source.name, decimal=schema._settings.decimal, dropped=list(schema.dropped))
    table.locate = lambda row_index: source.locate(body_start + row_index)
    if isinstance(source, RawTable):
        table.from_text = True
        table.separator = source.separator
        table.quotes_text = source.quotes_text
    table.names_from_text = isinstance(source, RawTable) or source.names_from_text
    return table


def get_row_range(schema: Schema) -> RowRange:
    return RowRange(schema._geometry.body_start, schema._settings.skip_footer or 0)


def clear_values(column: pl.Series, values: Collection[str | float]) -> pl.Series:
    """Return a column with null in place of these values."""
    if not values or column.dtype.is_nested():
        return column
    if column.dtype.is_numeric():
        numbers = pl.Series([value for value in values if isinstance(value, float)], dtype=pl.Float64)
        # 99.9 as a float32 differs from 99.9 as a float64.
        float_type = pl.Float32 if column.dtype == pl.Float32 else pl.Float64
        is_missing = np.isin(column.cast(float_type).to_numpy(), numbers.cast(float_type).to_numpy())
    else:
        texts, codes = factorize_column(column)
        is_missing = decode_flags((is_listed_value(text, values) for text in texts), codes)
    return column.clone().scatter(np.flatnonzero(is_missing), None)
