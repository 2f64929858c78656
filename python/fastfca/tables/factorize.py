"""Dictionary encoding of columns.

Cleaning works on a column's distinct values, which are few, and uses only what polars can do in a forked child.
"""

from collections.abc import Iterable

import numpy as np
import polars as pl

from ..array_types import Array, BoolArray, Int32Array
from ..backend.dispatch import kernels
from ..backend.job import start_array_job
from ..kernel_types import StringFactorization
from .arrow import get_string_views


def fill_nulls(column: pl.Series, value: int) -> Array:
    """Return an integer column as an array, with `value` for null."""
    if column.has_nulls():
        # An expression with two inputs, such as `fill_null`, hangs in a forked child.
        column = column.clone().scatter(np.flatnonzero(column.is_null().to_numpy()), value)
    return column.to_numpy()


def factorize_column(column: pl.Series) -> StringFactorization:
    """Return a column's distinct values as strings, in no particular order, and each row's code; -1 for null."""
    if isinstance(column.dtype, pl.Enum):
        codes = fill_nulls(column.to_physical().cast(pl.Int32), -1)
        return StringFactorization(column.dtype.categories.to_list(), codes)
    with start_array_job("Encoding", len(column)) as job:
        return kernels.factorize_strings(job, *get_string_views(column))


def decode_flags(flags: Iterable[bool], codes: Array, null_flag: bool = False) -> BoolArray:
    """From a flag for each distinct value, return one for each row."""
    # The code -1 of a null selects the last flag.
    row_flags: BoolArray = np.array([*flags, null_flag], bool)[codes]
    return row_flags


def decode_codes(strings: Iterable[str | None], codes: Int32Array) -> pl.Series:
    """The inverse of `factorize_column`."""
    values = pl.Series([*strings, None], dtype=pl.String)
    # The code -1 wraps around to the null at the end.
    return values[(codes % len(values)).astype(np.uint32)]
