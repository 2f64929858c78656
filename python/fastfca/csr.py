"""The compressed sparse row (CSR) structure in which baskets, itemsets and ratings reach the kernels.

The operations here need only NumPy. Those that call a kernel are in `backend.csr_ops`.
"""

from collections.abc import Iterable, Iterator, Sequence
from itertools import chain, pairwise
from typing import NamedTuple

import numpy as np

from .array_types import Array, BoolArray, Float64Array, Int32Array, Int64Array


class Csr(NamedTuple):
    """A sparse matrix without values: row k has the ascending columns `indices[indptr[k]:indptr[k + 1]]`."""

    indptr: Int64Array
    indices: Int32Array
    column_count: int

    @classmethod
    def from_rows(cls, rows: Iterable[Iterable[int]], column_count: int) -> Csr:
        """Build the structure from each row's column indices, which may be in any order."""
        sorted_rows = [sorted(row) for row in rows]
        row_lengths = np.fromiter(map(len, sorted_rows), np.int64)
        indices = np.fromiter(chain.from_iterable(sorted_rows), np.int32)
        return cls(build_indptr(row_lengths), indices, column_count)

    @classmethod
    def concatenate(cls, parts: Sequence[Csr]) -> Csr:
        """Stack the rows of one or more structures that have the same `column_count`."""
        row_lengths = np.concatenate([part.row_lengths for part in parts])
        indices = np.concatenate([part.indices for part in parts])
        return cls(build_indptr(row_lengths), indices, parts[0].column_count)

    @property
    def row_count(self) -> int:
        return len(self.indptr) - 1

    @property
    def row_lengths(self) -> Int64Array:
        return self.indptr[1:] - self.indptr[:-1]

    def get_row(self, row_index: int) -> Int32Array:
        return self.indices[self.indptr[row_index] : self.indptr[row_index + 1]]

    def sum_rows(self, column_weights: Float64Array) -> Float64Array:
        """Return, for each row, the sum of the weights of its columns."""
        row_indices = expand_row_indices(self.indptr)
        sums = np.bincount(row_indices, column_weights[self.indices], self.row_count)
        return sums.astype(np.float64, copy=False)

    def find_entry_positions(self, row_indices: Array) -> Int64Array:
        """Return the positions in `indices` of the entries of these rows."""
        starts = self.indptr[row_indices]
        return concatenate_ranges(starts, self.indptr[row_indices + 1] - starts)

    def take_rows(self, row_indices: Array) -> Csr:
        """Return these rows in this order. For very many rows, the kernel `take_rows` is faster."""
        row_lengths = self.indptr[row_indices + 1] - self.indptr[row_indices]
        indices = self.indices[self.find_entry_positions(row_indices)]
        return Csr(build_indptr(row_lengths), indices, self.column_count)

    def filter_entries(self, entry_mask: BoolArray) -> Csr:
        """Return the same rows with only the entries that `entry_mask`, which is aligned with `indices`, selects."""
        selected_before = build_indptr(entry_mask)
        return Csr(selected_before[self.indptr], self.indices.compress(entry_mask), self.column_count)

    def iter_rows(self) -> Iterator[list[int]]:
        indices = self.indices.tolist()
        return (indices[start:end] for start, end in pairwise(self.indptr.tolist()))


def build_indptr(row_lengths: Array) -> Int64Array:
    """Return the row pointers for these row lengths: `[2, 1]` gives `[0, 2, 3]`."""
    indptr = np.zeros(len(row_lengths) + 1, np.int64)
    row_lengths.cumsum(out=indptr[1:])
    return indptr


def expand_row_indices(indptr: Int64Array) -> Int32Array:
    """Return the row index of each stored entry: `[0, 2, 3]` gives `[0, 0, 1]`."""
    row_count = len(indptr) - 1
    row_lengths = indptr[1:] - indptr[:-1]
    return np.arange(row_count, dtype=np.int32).repeat(row_lengths)


def compute_row_positions(indptr: Int64Array) -> Int64Array:
    """Return the position of each stored entry within its row: `[0, 2, 3]` gives `[0, 1, 0]`."""
    row_starts = np.repeat(indptr[:-1], np.diff(indptr))
    return np.arange(indptr[-1]) - row_starts


def concatenate_ranges(starts: Array, lengths: Array) -> Int64Array:
    """Return consecutive ranges as one array: starts `[5, 1]` and lengths `[2, 1]` give `[5, 6, 1]`."""
    indptr = build_indptr(lengths)
    shifts = np.repeat(starts - indptr[:-1], lengths)
    ranges: Int64Array = np.arange(indptr[-1]) + shifts
    return ranges
