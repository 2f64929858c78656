"""Interval pattern concepts, as the closed itemsets of a scaled context (after Kaytoue et al. 2011).

Each value v of an attribute gives two windows: from v up, and from v down, as far as the width allows. Any interval
within the width is the intersection of two windows, so the closed sets of windows are the pattern concepts.
"""

from functools import partial
from typing import NamedTuple

import numpy as np
import polars as pl

from ..array_types import Array, Float64Array
from ..backend.array_ops import encode_pairs, mask_run_starts
from ..backend.csr_ops import transpose_csr
from ..backend.dispatch import kernels
from ..backend.job import start_job
from ..csr import Csr, build_indptr, concatenate_ranges, expand_row_indices
from ..ids.vocabulary import Vocabulary
from ..kernel_types import Job, SparseMatrix
from .concept_miner import ConceptMiner
from .pattern_table import PatternTable

# The NumPy arrays that this module holds at once, for each cross of the scaled context.
_CROSS_BYTES = 48
# The same and the result's column, for each interval of an intent and each object of an extent.
_INTERVAL_BYTES = 96
_EXTENT_ENTRY_BYTES = 48
# An intent has many more windows than intervals, so they are converted this many at a time.
_BLOCK_WINDOW_COUNT = 1 << 16
# A width may be exceeded by this fraction, and by two rounding steps of the bound, so that 0.1 to 0.4 is 0.3 wide.
_WIDTH_TOLERANCE = 1e-9
_BOUND_TOLERANCE = 4e-16


class _SortedCells(NamedTuple):
    """The cells that have a value, by attribute and then by value."""

    objects: Array
    attributes: Array
    values: Float64Array


class _Windows(NamedTuple):
    """Half-open ranges of the sorted cells. They ascend, so those of one attribute are consecutive."""

    starts: Array
    ends: Array

    @property
    def lengths(self) -> Array:
        return self.ends - self.starts

    def select_frequent(self, min_count: int) -> _Windows:
        is_frequent = self.lengths >= min_count
        return _Windows(self.starts[is_frequent], self.ends[is_frequent])


def mine_pattern_concepts(
    table: PatternTable, min_count: int, max_widths: Float64Array, has_extents: bool
) -> pl.DataFrame:
    """Return the table of `IntervalPatterns.concepts`. `max_widths` has a width for each numeric attribute."""
    cells = _sort_cells(table.numbers.by_attribute)
    windows = _find_windows(cells, max_widths).select_frequent(min_count)
    with start_job(
        "Finding pattern concepts", partial(_format_memory_hint, table, cells, windows, min_count, has_extents)
    ) as job:
        scaled_context = _build_scaled_context(job, cells, windows, len(table.objects))
        window_sets, counts = ConceptMiner(scaled_context, min_count).mine_intents(job)
        result_bytes = _INTERVAL_BYTES * int(np.minimum(window_sets.row_lengths, table.numeric_count).sum())
        if has_extents:
            result_bytes += _EXTENT_ENTRY_BYTES * int(counts.sum())
        if result_bytes + window_sets.indices.nbytes > job.memory_budget:
            raise MemoryError
        columns = [
            pl.Series("count", counts.astype(np.int64)),
            _build_intent_column(table.attributes, cells, windows, window_sets),
        ]
        if has_extents:
            extents = kernels.compute_tidsets(job, scaled_context, window_sets)
            columns.insert(0, table.objects.to_sorted_list_series("extent", extents))
    return pl.DataFrame(columns)


def _format_memory_hint(
    table: PatternTable, cells: _SortedCells, windows: _Windows, min_count: int, has_extents: bool, job: Job
) -> str:
    other_options = "lower `max_width=`, or round the values"
    # The scaled context may take half of the budget, and only its longest windows may fit in that.
    lengths = np.sort(windows.lengths)[::-1]
    fitting_count = int(np.count_nonzero(2 * _CROSS_BYTES * lengths.cumsum() <= job.memory_budget))
    if fitting_count < len(lengths):
        min_count = int(lengths[fitting_count]) + 1
    windows = windows.select_frequent(min_count)
    if len(windows.starts) == 0:
        return f"Use less data, {other_options}"
    concept_bytes = _INTERVAL_BYTES * table.numeric_count
    if has_extents:
        concept_bytes += _EXTENT_ENTRY_BYTES * len(table.objects)
        other_options = f"pass `extents=False`, {other_options}"
    miner = ConceptMiner(_build_scaled_context(job, cells, windows, len(table.objects)), min_count)
    return f"{miner.format_memory_hint(job, extra_bytes=concept_bytes)}; or {other_options}"


def _build_scaled_context(job: Job, cells: _SortedCells, windows: _Windows, object_count: int) -> Csr:
    """Return each object's windows."""
    lengths = windows.lengths
    if _CROSS_BYTES * int(lengths.sum()) > job.memory_budget:
        raise MemoryError
    window_objects = cells.objects[concatenate_ranges(windows.starts, lengths)]
    return transpose_csr(Csr(build_indptr(lengths), window_objects, object_count))


def _sort_cells(matrix: SparseMatrix) -> _SortedCells:
    columns, values = matrix
    attributes = expand_row_indices(columns.indptr)
    order = np.lexsort((values, attributes))
    return _SortedCells(columns.indices[order], attributes, values[order])


def _find_windows(cells: _SortedCells, max_widths: Float64Array) -> _Windows:
    """Return the distinct windows."""
    cell_count = len(cells.values)
    # A run is the cells with one attribute and one value.
    run_starts = np.flatnonzero(mask_run_starts(cells.attributes) | mask_run_starts(cells.values))
    run_boundaries = np.append(run_starts, cell_count)
    run_ends = run_boundaries[1:]
    run_attributes = cells.attributes[run_starts]
    distinct_values, run_ranks = np.unique(cells.values[run_starts], return_inverse=True)

    run_widths = max_widths[run_attributes]
    upper_bounds = cells.values[run_starts] + run_widths
    tolerances = _WIDTH_TOLERANCE * run_widths + _BOUND_TOLERANCE * np.abs(upper_bounds)
    upper_bounds += np.where(run_widths > 0, tolerances, 0)
    first_excluded_ranks = distinct_values.searchsorted(upper_bounds, "right")
    run_keys = encode_pairs(run_attributes, run_ranks, len(distinct_values) + 1)
    excluded_keys = encode_pairs(run_attributes, first_excluded_ranks, len(distinct_values) + 1)
    upward = _Windows(run_starts, run_boundaries[run_keys.searchsorted(excluded_keys)])
    # A run's downward window starts at the first run whose upward window reaches it.
    downward = _Windows(run_starts[upward.ends.searchsorted(run_ends)], run_ends)

    window_keys = [encode_pairs(starts, ends, cell_count + 1) for starts, ends in (upward, downward)]
    return _Windows(*np.divmod(np.unique(np.concatenate(window_keys)), cell_count + 1))


def _build_intent_column(attributes: Vocabulary, cells: _SortedCells, windows: _Windows, window_sets: Csr) -> pl.Series:
    block_size = max(_BLOCK_WINDOW_COUNT // int(window_sets.row_lengths.max(initial=1)), 1)
    blocks = []
    for start in range(0, max(window_sets.row_count, 1), block_size):
        indptr = window_sets.indptr[start : start + block_size + 1]
        block = Csr(indptr - indptr[0], window_sets.indices[indptr[0] : indptr[-1]], window_sets.column_count)
        blocks.append(_intersect_windows(cells, windows, block, len(attributes)))
    interval_counts, low_cells, high_cells = map(np.concatenate, zip(*blocks, strict=True))
    return attributes.to_record_series(
        "intent",
        build_indptr(interval_counts),
        attribute=cells.attributes[low_cells],
        low=cells.values[low_cells],
        high=cells.values[high_cells],
    )


def _intersect_windows(
    cells: _SortedCells, windows: _Windows, window_sets: Csr, attribute_count: int
) -> tuple[Array, Array, Array]:
    """Return each concept's number of intervals, and the first and the last cell of each interval."""
    concept_indices = expand_row_indices(window_sets.indptr)
    first_cells = windows.starts[window_sets.indices]
    last_cells = windows.ends[window_sets.indices] - 1
    group_keys = encode_pairs(concept_indices, cells.attributes[first_cells], attribute_count)
    group_starts = np.flatnonzero(mask_run_starts(group_keys))
    interval_counts = np.bincount(concept_indices[group_starts], minlength=window_sets.row_count)
    return (
        interval_counts,
        np.maximum.reduceat(first_cells, group_starts),
        np.minimum.reduceat(last_cells, group_starts),
    )
