"""Sums over all users' histories, in this process or on a cluster. The fit is written once, on this interface."""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from typing import Protocol

import numpy as np

from ...array_types import MAX_INDEX, Array, Float32Array
from ...backend.dispatch import kernels
from ...csr import Csr, build_indptr
from ...data.ratings import Ratings
from ...kernel_types import Job, Pruning, WeightMatrix
from ..partitions import DistributedValues, KeyedValues, RowRange, collect_table, split_rows
from .histories import Histories

type DenseFunction = Callable[[Job, Histories], Float32Array]
type PrunedFunction = Callable[[Job, Histories, Pruning], WeightMatrix]

_DENSE_ENTRY_BYTES = 4
_SPARSE_ENTRY_BYTES = 8


class Corpus(Protocol):
    def transform(self, convert: Callable[[Histories], Histories]) -> Corpus:
        """Return the corpus of the converted histories. `convert` must treat each user separately."""

    def aggregate[T](self, compute: Callable[[Histories], T], merge: Callable[[T, T], T]) -> T:
        """Return the merged results of `compute` on all partitions."""

    def sum_dense(self, compute: DenseFunction, shape: tuple[int, int]) -> Float32Array:
        """Return the sum over the partitions of a flattened matrix."""

    def sum_pruned(self, compute: PrunedFunction, pruning: Pruning, max_row_lengths: Array) -> WeightMatrix:
        """Return the pruned sum over the partitions of an item × item matrix, whose rows have these bounds."""


@dataclass(frozen=True)
class LocalCorpus:
    job: Job
    histories: Histories

    def transform(self, convert: Callable[[Histories], Histories]) -> Corpus:
        return LocalCorpus(self.job, convert(self.histories))

    def aggregate[T](self, compute: Callable[[Histories], T], merge: Callable[[T, T], T]) -> T:
        return compute(self.histories)

    def sum_dense(self, compute: DenseFunction, shape: tuple[int, int]) -> Float32Array:
        return compute(self.job, self.histories)

    def sum_pruned(self, compute: PrunedFunction, pruning: Pruning, max_row_lengths: Array) -> WeightMatrix:
        return compute(self.job, self.histories, pruning)


@dataclass(frozen=True)
class DistributedCorpus:
    """The functions that go to the executors are pickled, so they must not refer to `self`."""

    values: DistributedValues
    load: Callable[[Ratings], Histories]

    def transform(self, convert: Callable[[Histories], Histories]) -> Corpus:
        load = self.load
        return DistributedCorpus(self.values, lambda ratings: convert(load(ratings)))

    def aggregate[T](self, compute: Callable[[Histories], T], merge: Callable[[T, T], T]) -> T:
        load = self.load
        result: T = self.values.aggregate(lambda _job, ratings: compute(load(ratings)), merge)
        return result

    def sum_dense(self, compute: DenseFunction, shape: tuple[int, int]) -> Float32Array:
        load = self.load
        row_count, row_length = shape
        row_ranges = split_rows(self.values, np.full(row_count, _DENSE_ENTRY_BYTES * row_length))

        def compute_ranges(job: Job, ratings: Ratings) -> KeyedValues:
            matrix = compute(job, load(ratings))
            for key, (start, end) in enumerate(row_ranges):
                yield key, matrix[start * row_length : end * row_length]

        return collect_table(self.values.map(compute_ranges), len(row_ranges), np.add)

    def sum_pruned(self, compute: PrunedFunction, pruning: Pruning, max_row_lengths: Array) -> WeightMatrix:
        """Each range of rows is summed in full on one executor, and only its largest entries reach the driver."""
        load = self.load
        item_count = len(pruning.row_limits)
        row_bytes = _SPARSE_ENTRY_BYTES * np.minimum(item_count, max_row_lengths).astype(np.int64)
        row_ranges = split_rows(self.values, np.where(pruning.row_limits > 0, row_bytes, 0), is_collected=False)

        def compute_ranges(job: Job, ratings: Ratings) -> KeyedValues:
            histories = load(ratings)
            for key, (start, end) in enumerate(row_ranges):
                row_limits = np.zeros(item_count, np.int32)
                row_limits[start:end] = np.where(pruning.row_limits[start:end] > 0, MAX_INDEX, 0)
                matrix = compute(job, histories, pruning._replace(row_limits=row_limits))
                yield key, _trim_empty_rows(matrix, (start, end))

        def sum_and_prune(job: Job, key: int, parts: Iterator[WeightMatrix]) -> WeightMatrix:
            """Summing the parts is one more product, with a matrix that maps each stacked row to its item."""
            matrices = list(parts)
            row_items = np.tile(np.arange(*row_ranges[key], dtype=np.int32), len(matrices))
            structure = Csr(build_indptr(np.ones_like(row_items)), row_items, item_count)
            selector = WeightMatrix(structure, np.ones(len(row_items), np.float32))
            no_rounding = np.zeros(item_count, np.float32)
            sums = kernels.multiply_top_k(job, selector, _stack_rows(matrices), no_rounding, pruning)
            return _trim_empty_rows(sums, row_ranges[key])

        return _stack_rows(
            self.values.map(compute_ranges).merge(len(row_ranges), sum_and_prune).collect(one_by_one=True)
        )


def _trim_empty_rows(matrix: WeightMatrix, row_range: RowRange) -> WeightMatrix:
    """Return the rows in `row_range` of a matrix whose other rows are empty."""
    start, end = row_range
    structure = matrix.structure._replace(indptr=matrix.structure.indptr[start : end + 1])
    return WeightMatrix(structure, matrix.values)


def _stack_rows(matrices: Iterable[WeightMatrix]) -> WeightMatrix:
    structures, values = zip(*matrices, strict=True)
    return WeightMatrix(Csr.concatenate(structures), np.concatenate(values))
