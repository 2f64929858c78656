"""Subgroup discovery: from a table's values to bins, and from the kernel's result to patterns."""

from collections.abc import Mapping, Sequence
from numbers import Integral
from typing import Any, NamedTuple

import numpy as np
import polars as pl

from ..array_types import MAX_INDEX, Array, BoolArray, Float64Array
from ..backend.array_ops import mask_run_starts
from ..backend.dispatch import kernels
from ..backend.job import start_job
from ..csr import Csr, build_indptr
from ..errors import ArgumentError
from ..ingest.column_values import RankedColumn, find_bin_edges
from ..ingest.options import Bins
from ..kernel_types import BinnedTable, SubgroupConfig, Subgroups
from ..messages import emit_warning, format_count, format_values
from ..validation import validate_integer
from .pattern_table import PatternTable
from .subgroup_target import Target

#: Measurements to two digits have about this many values. The number of intervals grows with its square.
MAX_UNBINNED_VALUES = 64
DEFAULT_BIN_COUNT = 16
# Without `max_attributes`, the search for one number of attributes may process this many words, in a few seconds.
_WORK_LIMIT = 20_000_000_000
_MAX_LISTED_COLUMNS = 10


class _BinnedColumn(NamedTuple):
    attribute_index: int
    #: The objects that have a value, and the bin of each.
    row_indices: Array
    bins: Array
    #: For each bin: its least and greatest number, or NaN; and its category, or None.
    lows: Float64Array
    highs: Float64Array
    categories: Sequence[str | None]
    is_ordered: bool


def find_subgroups(
    table: PatternTable, target: Target, top: int, max_attributes: int | None, max_overlap: float, bins: Bins
) -> pl.DataFrame:
    """Return the table of `IntervalPatterns.find_subgroups`."""
    is_known = ~np.isnan(target.flags)
    is_positive = target.flags[is_known] == 1
    if not is_known.any():
        raise ArgumentError("target", "has no value for any object")
    if is_positive.all() or not is_positive.any():
        raise ArgumentError("target", f"is the same for all {len(is_positive):,} objects, so no subgroup stands out")
    if not is_known.all():
        emit_warning(
            f"dropped {format_count(int(np.count_nonzero(~is_known)), 'object')} without a value for the target"
        )
    columns = _bin_columns(table, target.attribute_indices, bins)
    config = SubgroupConfig(
        top=min(top, MAX_INDEX),
        max_attributes=min(max_attributes or MAX_INDEX, MAX_INDEX),
        max_overlap=max_overlap,
        work_limit=_WORK_LIMIT if max_attributes is None else None,
    )
    with start_job("Finding subgroups", "Set fewer `bins=`, or drop columns with very many categories") as job:
        subgroups = kernels.find_subgroups(job, _build_binned_table(columns, is_known, is_positive), config)
    if subgroups.max_attributes < config.max_attributes:
        emit_warning(
            f"these are the best patterns of up to {format_count(subgroups.max_attributes, 'attribute')}, since longer "
            f"ones take much longer to search. Pass `max_attributes={subgroups.max_attributes + 1}`, or fewer `bins=`"
        )
    return _build_frame(table, columns, subgroups, is_positive)


def _bin_columns(table: PatternTable, excluded_attributes: list[int], bins: Bins) -> list[_BinnedColumn]:
    bins_by_attribute = _assign_bins(table, bins)
    columns = []
    automatic_attributes = []
    for index in range(len(table.attributes)):
        if index in excluded_attributes:
            continue
        column = table.get_categories(index)
        if column is not None:
            columns.append(_bin_categories(index, column))
            continue
        row_indices, values = table.numbers.get_column(index)
        sorted_values = np.sort(values)
        column_bins = bins_by_attribute[index]
        if column_bins is None and np.count_nonzero(mask_run_starts(sorted_values)) > MAX_UNBINNED_VALUES:
            column_bins = DEFAULT_BIN_COUNT
            automatic_attributes.append(index)
        lows, highs = _find_bin_ranges(sorted_values, column_bins)
        value_bins = highs.searchsorted(values)
        columns.append(_BinnedColumn(index, row_indices, value_bins, lows, highs, [None] * len(lows), is_ordered=True))
    if automatic_attributes:
        names = format_values(table.attributes.to_ids(np.array(automatic_attributes)), _MAX_LISTED_COLUMNS)
        emit_warning(
            f"binned the columns with over {MAX_UNBINNED_VALUES} values into {DEFAULT_BIN_COUNT} quantiles: {names}. "
            "Pass `bins=` for other bins"
        )
    return columns


def _assign_bins(table: PatternTable, bins: Bins) -> list[Any]:
    """Return the option `bins` of each numeric attribute."""
    if not isinstance(bins, Mapping):
        return [bins] * table.numeric_count
    bins_by_attribute: list[Any] = [None] * table.numeric_count
    for index, column_bins in zip(table.attributes.get_indices(list(bins), "attribute"), bins.values(), strict=True):
        if index >= table.numeric_count:
            raise ArgumentError("bins", f"does not apply to {table.attributes.values[index]}, which is categorical")
        bins_by_attribute[index] = column_bins
    return bins_by_attribute


def _bin_categories(attribute_index: int, column: RankedColumn) -> _BinnedColumn:
    nans = np.full(len(column.value_names), np.nan)
    return _BinnedColumn(
        attribute_index, column.row_indices, column.ranks, nans, nans, column.value_names, is_ordered=False
    )


def _find_bin_ranges(sorted_values: Float64Array, bins: Any) -> tuple[Float64Array, Float64Array]:
    """Return the least and the greatest value of each bin that has any."""
    values = sorted_values[mask_run_starts(sorted_values)]
    if bins is None or bins is False:
        return values, values
    if isinstance(bins, Integral) and len(values) <= validate_integer("bins", bins, minimum=2):
        return values, values
    is_bin_start = mask_run_starts(np.searchsorted(find_bin_edges(sorted_values, bins), values, side="right"))
    return values[is_bin_start], values[np.roll(is_bin_start, -1)]


def _build_binned_table(columns: list[_BinnedColumn], is_known: BoolArray, is_positive: BoolArray) -> BinnedTable:
    """Only the objects of `is_known` take part. `is_positive` has a flag for each of those."""
    indptr = build_indptr(np.array([len(column.bins) for column in columns], np.int64))
    entries = Csr(indptr, _concatenate([column.row_indices for column in columns], np.int32), len(is_known))
    bins = _concatenate([column.bins for column in columns], np.int32)
    if not is_known.all():
        is_known_entry = is_known[entries.indices]
        bins = bins[is_known_entry]
        entries = entries.filter_entries(is_known_entry)
        new_indices = is_known.cumsum(dtype=np.int32) - 1
        entries = Csr(entries.indptr, new_indices[entries.indices], len(is_positive))
    starts = build_indptr(np.array([len(column.lows) for column in columns], np.int64)).astype(np.int32)
    return BinnedTable(entries, bins, starts, np.array([column.is_ordered for column in columns], bool), is_positive)


def _build_frame(
    table: PatternTable, columns: list[_BinnedColumn], subgroups: Subgroups, is_positive: BoolArray
) -> pl.DataFrame:
    low_bins = subgroups.low_bins.indices
    attributes = _concatenate([np.full(len(column.lows), column.attribute_index) for column in columns], np.int32)
    lows = _concatenate([column.lows for column in columns], np.float64)
    highs = _concatenate([column.highs for column in columns], np.float64)
    categories = [category for column in columns for category in column.categories]
    fields: dict[str, Any] = {
        "attribute": attributes[low_bins],
        "low": pl.Series(lows[low_bins], nan_to_null=True),
        "high": pl.Series(highs[subgroups.high_bins.indices], nan_to_null=True),
        "value": pl.Series([categories[index] for index in low_bins.tolist()], dtype=pl.String),
    }
    counts = subgroups.counts.astype(np.int64)
    positive_counts = subgroups.positive_counts.astype(np.int64)
    object_count = len(is_positive)
    qualities = positive_counts * object_count - counts * np.count_nonzero(is_positive)
    return pl.DataFrame(
        [
            table.attributes.to_record_series("pattern", subgroups.low_bins.indptr, **fields),
            pl.Series("count", counts),
            pl.Series("positive_count", positive_counts),
            pl.Series("precision", positive_counts / counts),
            pl.Series("wracc", qualities / object_count**2),
        ]
    )


def _concatenate(arrays: list[Array], dtype: type) -> Array:
    """As `np.concatenate`, also for no arrays."""
    return np.concatenate([np.zeros(0, dtype), *arrays], dtype=dtype, casting="unsafe")
