"""The operations on CSR structures that call a kernel."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from ..array_types import Array, BoolArray, Float64Array, Int32Array, Int64Array
from ..csr import Csr, expand_row_indices
from .array_ops import gather
from .dispatch import kernels
from .job import start_array_job


class SortedCoo(NamedTuple):
    """(row, column) pairs, stably sorted by row and then by column. Equal pairs are one entry of `csr`."""

    csr: Csr
    #: The input position of each sorted pair; None if the pairs were already sorted and distinct.
    permutation: Int32Array | None
    #: The positions in `permutation` whose pair equals the previous one.
    duplicate_positions: Int32Array

    @classmethod
    def from_pairs(cls, row_indices: Array, column_indices: Array, shape: Sequence[int]) -> SortedCoo:
        row_count, column_count = shape
        row_indices = np.ascontiguousarray(row_indices, np.int32)
        column_indices = np.ascontiguousarray(column_indices, np.int32)
        with start_array_job("Sorting", len(row_indices)) as job:
            grouping = kernels.coo_to_csr(job, row_indices, column_indices, row_count)
        if grouping.indices is None or grouping.duplicate_positions is None:
            return cls(Csr(grouping.indptr, column_indices, column_count), None, column_indices[:0])
        csr = Csr(grouping.indptr, grouping.indices, column_count)
        return cls(csr, grouping.permutation, grouping.duplicate_positions)

    def permute(self, values: Array) -> Array:
        """Put values that are aligned with the input pairs into the sorted order."""
        if self.permutation is None:
            return values
        return gather(values, self.permutation)

    def mask_first_occurrences(self) -> BoolArray:
        """Flag each sorted pair that differs from the previous one."""
        pair_count = len(self.csr.indices) + len(self.duplicate_positions)
        is_first = np.ones(pair_count, bool)
        is_first[self.duplicate_positions] = False
        return is_first

    def sum_duplicates(self, values: Float64Array | None) -> Float64Array:
        """Return, for each entry of `csr`, the sum of its pairs' values; without values, the number of its pairs."""
        duplicate_count = len(self.duplicate_positions)
        if values is None:
            sums = np.ones(len(self.csr.indices))
            duplicate_values = np.ones(duplicate_count)
        else:
            sorted_values = self.permute(values)
            if duplicate_count == 0:
                return sorted_values
            sums = sorted_values.compress(self.mask_first_occurrences())
            duplicate_values = sorted_values[self.duplicate_positions]
        # The duplicates up to and including one shift it that many positions from its entry.
        entry_indices = self.duplicate_positions - np.arange(1, duplicate_count + 1)
        np.add.at(sums, entry_indices, duplicate_values)
        return sums


def build_csr(row_indices: Array, column_indices: Array, shape: Sequence[int]) -> Csr:
    """Build a structure from (row, column) pairs in any order, which may repeat."""
    return SortedCoo.from_pairs(row_indices, column_indices, shape).csr


def transpose_csr(csr: Csr) -> Csr:
    return build_csr(csr.indices, expand_row_indices(csr.indptr), (csr.column_count, csr.row_count))


def count_column_entries(csr: Csr) -> Int64Array:
    """Return the number of rows that have each column."""
    with start_array_job("Counting", len(csr.indices)) as job:
        counts = kernels.count_occurrences(job, csr.indices, csr.column_count)
    return counts.astype(np.int64)


def unite_rows(first: Csr, second: Csr) -> Csr:
    """Return the union of each row of `first` with the same row of `second`."""
    row_indices = np.concatenate([expand_row_indices(first.indptr), expand_row_indices(second.indptr)])
    column_indices = np.concatenate([first.indices, second.indices])
    return build_csr(row_indices, column_indices, (first.row_count, first.column_count))
