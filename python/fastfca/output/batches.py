"""Splitting a table into batches whose text fits the memory budget.

A table stores each id once, but its text repeats the id in every cell and list, so the text can be far larger.
"""

import math
from collections.abc import Callable, Iterator
from itertools import pairwise

import numpy as np
import polars as pl

from ..array_types import Array
from ..backend.job import SMALL_ALLOCATION_BYTES, check_memory, get_memory_budget
from ..backend.progress import track_progress
from ..tables.factorize import fill_nulls

# Larger batches are no faster.
_MAX_BATCH_ROWS = 200_000
# A writer holds up to three copies of a batch's text, and the table itself may take half of the budget.
_BATCHES_PER_BUDGET = 8
# The digits of a number; or the view, quotes and separator of a string.
_VALUE_BYTES = 24
# A table that is stored in this many bytes has too few values for its text to be large.
_SMALL_FRAME_BYTES = 1 << 16


def _get_max_batch_bytes() -> int:
    return max(get_memory_budget() // _BATCHES_PER_BUDGET, SMALL_ALLOCATION_BYTES)


def _estimate_text_bytes(frame: pl.DataFrame, is_counted: Callable[[pl.DataType], bool] = lambda _: True) -> int:
    """Return the approximate size as text of the columns whose type `is_counted`, or 0 for a small table."""
    if frame.estimated_size() <= _SMALL_FRAME_BYTES:
        return 0
    return sum(int(_estimate_cell_bytes(column).sum()) for column in frame if is_counted(column.dtype))


def check_text_memory(frame: pl.DataFrame, is_counted: Callable[[pl.DataType], bool], copy_count: int = 1) -> None:
    """Raise `LimitError` unless `copy_count` copies of the text of the columns whose type `is_counted` fit."""
    byte_count = copy_count * _estimate_text_bytes(frame, is_counted)
    check_memory(byte_count, "Exporting", "Write .csv or .json, or fewer rows")


def is_single_batch(frame: pl.DataFrame) -> bool:
    """Return whether one call can write the table: within the memory budget, and too soon to need a progress bar."""
    return frame.height <= _MAX_BATCH_ROWS and _estimate_text_bytes(frame) <= _get_max_batch_bytes()


def iter_batches(frame: pl.DataFrame) -> Iterator[pl.DataFrame]:
    """Yield consecutive slices of at least one row, or `frame` itself if it is empty."""
    if frame.height == 0 or frame.estimated_size() <= _SMALL_FRAME_BYTES:
        yield frame
        return
    max_batch_bytes = _get_max_batch_bytes()
    window_count = math.ceil(frame.height / _MAX_BATCH_ROWS)
    for window in track_progress(frame.iter_slices(_MAX_BATCH_ROWS), "Exporting", window_count):
        row_bytes = np.zeros(window.height, np.int64)
        for column in window:
            row_bytes += _estimate_cell_bytes(column)
        if row_bytes.sum() <= max_batch_bytes:
            yield window
            continue
        batch_indices = row_bytes.cumsum() // max_batch_bytes
        _, batch_starts = np.unique(batch_indices, return_index=True)
        for start, end in pairwise([*batch_starts.tolist(), window.height]):
            yield window.slice(start, end - start)


def _estimate_cell_bytes(column: pl.Series) -> Array:
    """Return the approximate size of each cell as text."""
    if column.dtype == pl.String:
        return fill_nulls(column.str.len_bytes(), 0).astype(np.int64) + _VALUE_BYTES
    if isinstance(column.dtype, pl.List):
        element_counts = fill_nulls(column.list.len(), 0).astype(np.int64)
        element_bytes = _estimate_value_bytes(column.dtype.inner)
        if column.dtype.inner == pl.String:
            element_bytes += int(column.estimated_size()) // max(int(element_counts.sum()), 1)
        return element_counts * element_bytes
    return np.broadcast_to(_estimate_value_bytes(column.dtype), len(column))


def _estimate_value_bytes(dtype: object) -> int:
    """Return the mean size of a value as text, as far as its type determines it."""
    if isinstance(dtype, pl.Struct):
        return sum(len(field.name) + _estimate_value_bytes(field.dtype) for field in dtype.fields)
    if isinstance(dtype, pl.Enum):
        categories = dtype.categories
        return _VALUE_BYTES + int(categories.estimated_size()) // max(len(categories), 1)
    return _VALUE_BYTES
