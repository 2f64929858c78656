"""The ratings of this process as one partition, so that it computes the same statistics as a cluster does."""

import sys
from collections.abc import Callable, Iterator
from functools import reduce
from typing import Any

from ..kernel_types import Job
from .partitions import KeyedValues, MergeFunction, RatingPartitions
from .training_data import TrainingData


class LocalValues:
    """`DistributedValues` in a list."""

    max_result_bytes = sys.maxsize

    def __init__(self, job: Job, values: list[Any]) -> None:
        self._job = job
        self._values = values

    def map(self, compute: Callable[[Job, Any], KeyedValues]) -> LocalValues:
        return LocalValues(self._job, [pair for value in self._values for pair in compute(self._job, value)])

    def merge(self, key_count: int, combine: Callable[[Job, int, Iterator[Any]], Any]) -> LocalValues:
        values_by_key: list[list[Any]] = [[] for _ in range(key_count)]
        for key, value in self._values:
            values_by_key[key].append(value)
        return LocalValues(
            self._job, [combine(self._job, key, iter(values)) for key, values in enumerate(values_by_key)]
        )

    def collect(self, one_by_one: bool = False) -> list[Any]:
        return self._values

    def aggregate(self, compute: Callable[[Job, Any], Any], merge: MergeFunction) -> Any:
        return reduce(merge, (compute(self._job, value) for value in self._values))


def build_local_partitions(job: Job, training_data: TrainingData) -> RatingPartitions:
    ratings = training_data.ratings
    return RatingPartitions(LocalValues(job, [ratings]), training_data, ratings.n_users)
