"""Merging the ratings that have the same user and item."""

from typing import Literal, NamedTuple, get_args

import numpy as np

from ..array_types import MAX_INDEX, Array, Float64Array, Int32Array
from ..backend.array_ops import gather
from ..backend.csr_ops import SortedCoo
from ..csr import expand_row_indices
from .returns import sum_net_quantities

DuplicatePolicy = Literal["last", "mean", "error"]
DUPLICATE_POLICIES: tuple[DuplicatePolicy, ...] = get_args(DuplicatePolicy)


class RatingRecords(NamedTuple):
    """Ratings as parallel arrays."""

    users: Int32Array
    items: Int32Array
    values: Float64Array
    times: Array | None = None
    #: How many ratings each value is the mean of, so that later ones can join the mean.
    weights: Float64Array | None = None
    #: Plays, hours or quantities; negative for a return. None stands for 1 each.
    counts: Float64Array | None = None

    def take(self, selection: Array) -> RatingRecords:
        """Return the records that positions or a mask select."""
        positions = np.flatnonzero(selection) if selection.dtype == bool else selection
        return RatingRecords._make(None if array is None else gather(array, positions) for array in self)

    def concatenate(self, later: RatingRecords) -> RatingRecords:
        """Return these records followed by later ones. The result has times only if both do."""
        times = None
        if self.times is not None and later.times is not None:
            times = np.concatenate([self.times, later.times])
        weights = None
        if self.weights is not None or later.weights is not None:
            weights = np.concatenate([self.get_weights(), later.get_weights()])
        counts = None
        if self.counts is not None or later.counts is not None:
            counts = np.concatenate([self.get_counts(), later.get_counts()])
        return RatingRecords(
            users=np.concatenate([self.users, later.users]),
            items=np.concatenate([self.items, later.items]),
            values=np.concatenate([self.values, later.values]),
            times=times,
            weights=weights,
            counts=counts,
        )

    def get_weights(self) -> Float64Array:
        return np.ones(len(self.values)) if self.weights is None else self.weights

    def get_counts(self) -> Float64Array:
        return np.ones(len(self.values)) if self.counts is None else self.counts


class Deduplication(NamedTuple):
    #: One record for each pair, by user and then by item.
    records: RatingRecords
    #: The input positions that repeat an earlier pair.
    duplicate_positions: Array


def deduplicate(records: RatingRecords, use_mean: bool, count_repeats: bool = False) -> Deduplication:
    """Sort the records, and keep the last rating of each pair (by time, then by position) or its mean.

    A pair's counts are summed. With `count_repeats`, records without counts have 1 each.
    """
    user_count = int(records.users.max(initial=-1)) + 1
    pairs = SortedCoo.from_pairs(records.users, records.items, (user_count, MAX_INDEX))
    if pairs.permutation is not None and len(pairs.duplicate_positions):
        if count_repeats:
            records = records._replace(counts=records.get_counts())
        return _merge_duplicates(records, pairs, pairs.permutation, use_mean)
    value_arrays = (records.values, records.times, records.weights, records.counts)
    if pairs.permutation is None:
        # Views are copied, or a later change to the caller's own array would change the ratings.
        copies = (None if array is None else np.require(array, requirements=["O", "C"]) for array in value_arrays)
        records = RatingRecords._make([records.users, records.items, *copies])
    else:
        sorted_arrays = (None if array is None else pairs.permute(array) for array in value_arrays)
        records = RatingRecords._make([expand_row_indices(pairs.csr.indptr), pairs.csr.indices, *sorted_arrays])
    return Deduplication(records, np.zeros(0, np.int32))


def _merge_duplicates(
    records: RatingRecords, pairs: SortedCoo, permutation: Int32Array, use_mean: bool
) -> Deduplication:
    duplicate_positions = permutation[pairs.duplicate_positions]
    is_first = pairs.mask_first_occurrences()
    is_last = np.roll(is_first, -1)
    # Only the few records that share a pair need more work. Each such pair is a group.
    sorted_positions = np.flatnonzero(~(is_first & is_last))
    group_indices = np.cumsum(is_first[sorted_positions]) - 1
    input_positions = permutation[sorted_positions]
    if records.times is not None:
        input_positions = input_positions[np.lexsort((records.times[input_positions], group_indices))]
        permutation[sorted_positions] = input_positions
    merged = records.take(permutation[is_last])
    group_positions = np.flatnonzero(~is_first[is_last])
    if merged.counts is not None:
        merged.counts[group_positions] = sum_net_quantities(group_indices, records.get_counts()[input_positions])
    if not use_mean:
        return Deduplication(merged, duplicate_positions)

    input_weights = np.ones(len(input_positions)) if records.weights is None else records.weights[input_positions]
    merged_weights = merged.get_weights()
    merged_weights[group_positions] = np.bincount(group_indices, input_weights)
    # Differences from the last value are averaged, so that the mean of equal ratings is exactly that rating.
    differences = records.values[input_positions] - merged.values[group_positions][group_indices]
    weighted_sums = np.bincount(group_indices, input_weights * differences)
    merged.values[group_positions] += weighted_sums / merged_weights[group_positions]
    return Deduplication(merged._replace(weights=merged_weights), duplicate_positions)
