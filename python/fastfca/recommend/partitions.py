"""Ratings that are partitioned by user, and merging item × item statistics over them. Spark supplies the partitions."""

from collections.abc import Callable, Iterable, Iterator
from functools import reduce
from itertools import pairwise
from typing import Any, NamedTuple, Protocol

import numpy as np

from ..array_types import Array
from ..backend.job import get_memory_budget
from ..csr import Csr
from ..data.ratings import Ratings
from ..ids.vocabulary import Vocabulary
from ..kernel_types import Job, SparseMatrix
from .training_data import ItemStatistics

#: A half-open range of the rows of a table.
RowRange = tuple[int, int]
#: Values, each with the key of the task that merges it.
KeyedValues = Iterable[tuple[int, Any]]
MergeFunction = Callable[[Any, Any], Any]

# A range of rows travels as one value. At this size, a task's overhead is small and so is its memory.
_ROW_RANGE_BYTES = 32 << 20
# The driver holds a table as its parts, as their concatenation, and in the kernel.
_DRIVER_TABLE_COPIES = 3


class DistributedValues(Protocol):
    """Python values on a cluster. A function that is passed in must not refer to this object, since it is pickled."""

    @property
    def max_result_bytes(self) -> int: ...

    def map(self, compute: Callable[[Job, Any], KeyedValues]) -> DistributedValues: ...

    def merge(self, key_count: int, combine: Callable[[Job, int, Iterator[Any]], Any]) -> DistributedValues: ...

    def collect(self, one_by_one: bool = False) -> list[Any]: ...

    def aggregate(self, compute: Callable[[Job, Any], Any], merge: MergeFunction) -> Any: ...


class RatingPartitions(NamedTuple):
    #: One `Ratings` for each partition. No user is in two.
    values: DistributedValues
    item_statistics: ItemStatistics
    user_count: int


def to_global_matrix(ratings: Ratings, items: Vocabulary) -> SparseMatrix:
    """Return a partition's ratings with the column indices of `items`, which holds the items of all partitions."""
    global_indices = items.find(ratings._items)[ratings._rows.indices]
    return SparseMatrix(Csr(ratings._rows.indptr, global_indices, len(items)), ratings._values)


def split_rows(values: DistributedValues, row_bytes: Array, is_collected: bool = True) -> list[RowRange]:
    """Split a table into ranges of rows. If it `is_collected` to the driver and will not fit, raise `MemoryError`."""
    cumulative_bytes = np.cumsum(row_bytes)
    if is_collected and _DRIVER_TABLE_COPIES * int(cumulative_bytes[-1]) > get_memory_budget():
        raise MemoryError
    range_bytes = min(_ROW_RANGE_BYTES, values.max_result_bytes // 2)
    boundaries = np.flatnonzero(np.diff(cumulative_bytes // range_bytes)) + 1
    return list(pairwise([0, *boundaries.tolist(), len(cumulative_bytes)]))


def compute_table(
    partitions: RatingPartitions,
    row_bytes: Array,
    compute_rows: Callable[[Job, SparseMatrix, RowRange], Array],
    merge: MergeFunction,
) -> Array:
    """Compute each range of rows on every partition, merge the partitions' results, and return the flat table."""
    items = partitions.item_statistics.items
    row_ranges = split_rows(partitions.values, row_bytes)

    def compute_ranges(job: Job, ratings: Ratings) -> KeyedValues:
        matrix = to_global_matrix(ratings, items)
        for key, row_range in enumerate(row_ranges):
            yield key, compute_rows(job, matrix, row_range)

    return collect_table(partitions.values.map(compute_ranges), len(row_ranges), merge)


def collect_table(parts: DistributedValues, key_count: int, merge: MergeFunction) -> Array:
    """Merge the arrays of each key, and concatenate the results on the driver."""
    merged = parts.merge(key_count, lambda _job, _key, arrays: reduce(merge, arrays))
    return np.concatenate(merged.collect(one_by_one=True))
