"""The distinct values of a column, for the items of a table and for the attributes of a scale."""

from contextlib import suppress
from numbers import Integral
from typing import Any, NamedTuple

import numpy as np
import polars as pl

from ..array_types import Array
from ..errors import ArgumentError
from ..ids.id_column import IdColumn
from ..ids.vocabulary import encode_ids
from ..messages import format_value
from ..tables.number_parsing import parse_numbers
from ..tables.series import FLOAT64_INTEGER_LIMIT
from ..tables.table import Table
from ..validation import validate_integer, validate_number
from .options import to_list


class RankedColumn(NamedTuple):
    #: The rows that have a value, and the rank of each value among the column's distinct values.
    row_indices: Array
    ranks: Array
    #: The distinct values as text.
    value_names: list[str]


def format_number(value: float) -> str:
    # Adding 0 turns -0.0 into 0.0.
    return repr(value + 0).removesuffix(".0")


def rank_numbers(row_indices: Array, values: Array) -> RankedColumn:
    distinct_values, ranks = np.unique(values, return_inverse=True)
    return RankedColumn(row_indices, ranks, list(map(format_number, distinct_values.tolist())))


def rank_categories(table: Table, column_index: int) -> RankedColumn:
    """Rank the values of an Enum in its order, and others as ids are."""
    column = table.columns[column_index]
    if isinstance(column.dtype, pl.Enum):
        row_indices = np.flatnonzero(~column.is_null().to_numpy())
        ranks = column.to_physical().drop_nulls().to_numpy().astype(np.int64)
        return RankedColumn(row_indices, ranks, column.dtype.categories.to_list())
    id_column = IdColumn.from_table(table, column_index)
    has_value = ~id_column.is_missing
    vocabulary, codes = encode_ids(id_column, has_value)
    return RankedColumn(np.flatnonzero(has_value), codes.astype(np.int64), list(map(str, vocabulary.values.tolist())))


def parse_present_numbers(table: Table, column_index: int, meaning: str) -> tuple[Array, Array]:
    """Return the rows that have a value, and those values. Integers too large for a float stay integers."""
    values = parse_numbers(table, column_index, meaning)
    row_indices = np.flatnonzero(~np.isnan(values))
    values = values[row_indices]
    column = table.columns[column_index]
    if np.abs(values).max(initial=0) >= FLOAT64_INTEGER_LIMIT and not column.dtype.is_float():
        cells = column.gather(row_indices).cast(pl.String).to_list()
        with suppress(ValueError):
            return row_indices, np.array([int(cell) for cell in cells], object)
    return row_indices, values


def find_bin_edges(values: Array, bins: Any) -> list[float]:
    """Return the lower end of each bin but the first."""
    if not isinstance(bins, Integral):
        edges = [validate_number("bins", edge) for edge in to_list(bins)]
        if not edges or edges != sorted(set(edges)) or isinstance(bins, float):
            raise ArgumentError("bins", f"must be a number of bins or ascending edges, not {format_value(bins)}")
        return edges
    bin_count = min(validate_integer("bins", bins, minimum=2), len(values))
    sorted_values = np.sort(values)
    last_values = sorted_values[np.arange(1, bin_count) * len(values) // bin_count - 1]
    # Each edge is the next larger value, so that a column of mostly zeros still has a bin for the others.
    positions = np.unique(np.searchsorted(sorted_values, last_values, side="right"))
    if len(positions) and positions[-1] == len(values):
        positions[-1] = np.searchsorted(sorted_values, sorted_values[-1])
    return list(sorted_values[np.unique(positions[positions > 0])].tolist())
