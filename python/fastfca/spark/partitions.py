"""Python values on executors. Each is one row of a DataFrame, so Spark caches, shuffles and retries them as any other.

A task is a pure function of its input. A `FastFCAError` travels on as a value, and is raised on the driver.
"""

import pickle
import warnings
from collections.abc import Callable, Iterable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from functools import cached_property, reduce
from typing import Any

import pyarrow as pa
from pyspark import StorageLevel, TaskContext
from pyspark.errors import PySparkException
from pyspark.sql import DataFrame

from ..backend.job import start_job
from ..errors import FastFCAError, LimitError, MemoryBudgetError, Note
from ..kernel_types import Job
from ..recommend.partitions import KeyedValues, MergeFunction
from ..settings import Backend, config, get_setting
from .closures import map_in_arrow, peek_first_batch
from .session import count_cores, get_max_result_bytes

_SCHEMA = "key int, value binary"
# Arrow's binary type ends at 2 GiB, of which its own framing needs a little.
_MAX_VALUE_BYTES = 2**31 - 2**20
# The number of partial sums that reach the driver from many partitions.
_FAN_IN = 8


@contextmanager
def start_task(backend: Backend | None) -> Iterator[Job]:
    """Start a job on an executor, within the CPUs that Spark gave this task."""
    context = TaskContext.get()
    thread_count = context.cpus() if context else 1
    with config(backend=backend, threads=thread_count, progress=False), warnings.catch_warnings():
        warnings.simplefilter("ignore", Note)
        with start_job("A Spark task", "Use more `partitions=`") as job:
            yield job


class Partitions:
    """A distributed collection of keyed Python values. It implements `recommend.partitions.DistributedValues`."""

    def __init__(self, frame: DataFrame) -> None:
        self._frame = frame

    @classmethod
    def from_frame(cls, frame: DataFrame, convert: Callable[[pa.Table], Any]) -> Partitions:
        """Convert each partition that has rows to one value, or to none if `convert` returns None."""
        backend = get_setting("backend")

        def convert_partition(batches: Iterable[pa.RecordBatch]) -> Iterator[pa.RecordBatch]:
            table = concatenate_batches(batches)

            def convert_table(_job: Job) -> KeyedValues:
                value = None if table is None else convert(table)
                return [] if value is None else [(0, value)]

            return _run_task(backend, convert_table)

        return cls(map_in_arrow(frame, convert_partition, _SCHEMA))

    @contextmanager
    def cache(self) -> Iterator[Partitions]:
        """Keep the values on the executors. Where the service refuses that, each pass computes them again."""
        with ExitStack() as cleanup:
            with suppress(PySparkException):
                self._frame.persist(StorageLevel.MEMORY_AND_DISK)
                cleanup.callback(self._frame.unpersist)
            yield self

    @cached_property
    def core_count(self) -> int:
        return count_cores(self._frame.sparkSession)

    @cached_property
    def max_result_bytes(self) -> int:
        """The bytes that one Spark job may bring to the driver."""
        return min(get_max_result_bytes(self._frame.sparkSession), _MAX_VALUE_BYTES)

    @cached_property
    def _value_count(self) -> int:
        return self._frame.count()

    def map(self, compute: Callable[[Job, Any], KeyedValues]) -> Partitions:
        """Replace each value with any number of keyed values."""
        backend = get_setting("backend")

        def map_partition(batches: Iterable[pa.RecordBatch]) -> Iterator[pa.RecordBatch]:
            def compute_all(job: Job) -> KeyedValues:
                for value in _iter_values(batches):
                    yield from compute(job, value)

            return _run_task(backend, compute_all)

        return Partitions(map_in_arrow(self._frame, map_partition, _SCHEMA))

    def merge(
        self, key_count: int, combine: Callable[[Job, int, Iterator[Any]], Any], max_bytes: int = _MAX_VALUE_BYTES
    ) -> Partitions:
        """Bring the values of each key below `key_count` to a task of their own, and combine them into one value."""
        backend = get_setting("backend")

        def merge_partition(batches: Iterable[pa.RecordBatch]) -> Iterator[pa.RecordBatch]:
            def combine_all(job: Job) -> KeyedValues:
                first_batch, all_batches = peek_first_batch(batches)
                if first_batch is not None:
                    key = first_batch["key"][0].as_py()
                    yield key, combine(job, key, _iter_values(all_batches))

            return _run_task(backend, combine_all, max_bytes)

        return Partitions(map_in_arrow(self._frame.repartitionById(key_count, "key"), merge_partition, _SCHEMA))

    def collect(self, one_by_one: bool = False) -> list[Any]:
        """Return the values by key. `one_by_one` suits values that are too large for the driver's JVM all at once."""
        try:
            rows = self._frame.toLocalIterator() if one_by_one else self._frame.collect()
            keyed_values = [(row.key, pickle.loads(row.value)) for row in rows]
        except Exception as error:
            # The JVM's errors reach Python only as text.
            if "spark.driver.maxResultSize" in str(error) or "OutOfMemoryError" in str(error):
                raise MemoryBudgetError("the result is too large for Spark's driver") from None
            raise
        values = [value for _, value in sorted(keyed_values, key=lambda pair: pair[0])]
        for value in values:
            if isinstance(value, LimitError):
                # This lets the driver's job replace the task's hint with one that names a count that fits.
                raise MemoryBudgetError(value.problem, hint=value.hint)
            if isinstance(value, FastFCAError):
                raise value
        return values

    def aggregate(self, compute: Callable[[Job, Any], Any], merge: MergeFunction) -> Any:
        """Return the merged results of `compute` on all values, or None if there are no values."""
        results = self.map(lambda job, value: [(_get_partition_id() % _FAN_IN, compute(job, value))])
        # For only a few more partitions than `_FAN_IN`, merging on executors first is not worth a shuffle.
        if self._value_count > 2 * _FAN_IN:
            results = results.merge(_FAN_IN, lambda _job, _key, values: reduce(merge, values))
        values = results.collect()
        return reduce(merge, values) if values else None


def concatenate_batches(batches: Iterable[pa.RecordBatch]) -> pa.Table | None:
    """Return a partition as one table, or None if it has no rows."""
    nonempty_batches = [batch for batch in batches if batch.num_rows]
    return pa.Table.from_batches(nonempty_batches) if nonempty_batches else None


def _run_task(
    backend: Backend | None, compute: Callable[[Job], KeyedValues], max_bytes: int = _MAX_VALUE_BYTES
) -> Iterator[pa.RecordBatch]:
    """Yield a row for each value that `compute` returns, or one for the error that it raises."""
    try:
        with start_task(backend) as job:
            for key, value in compute(job):
                content = pickle.dumps(value, pickle.HIGHEST_PROTOCOL)
                if len(content) > max_bytes:
                    raise MemoryError
                yield _build_row(key, content)
    except FastFCAError as error:
        yield _build_row(0, pickle.dumps(error))


def _build_row(key: int, content: bytes) -> pa.RecordBatch:
    return pa.record_batch([pa.array([key], pa.int32()), pa.array([content], pa.binary())], ["key", "value"])


def _iter_values(batches: Iterable[pa.RecordBatch]) -> Iterator[Any]:
    for batch in batches:
        for cell in batch["value"]:
            value = pickle.loads(cell.as_buffer())
            if isinstance(value, FastFCAError):
                raise value
            yield value


def _get_partition_id() -> int:
    context = TaskContext.get()
    return int(context.partitionId()) if context else 0
