"""Sending a function of any size to the executors."""

import pickle
from collections.abc import Callable, Iterable, Iterator
from itertools import chain

import pyarrow as pa
from pyspark import cloudpickle
from pyspark.sql import DataFrame, is_remote
from pyspark.sql import functions as sql

type BatchFunction = Callable[[Iterable[pa.RecordBatch]], Iterator[pa.RecordBatch]]

#: Spark Connect sends a whole plan, with all of its functions, in one message of at most 128 MiB.
MAX_INLINE_BYTES = 48 << 20
# Rows of this size fit the chunks in which Spark Connect uploads a local table.
_CHUNK_BYTES = 4 << 20
# `monotonically_increasing_id` has the partition above the bits of this number, and the row's position below.
_PARTITION_ID_UNIT = 1 << 33


def map_in_arrow(frame: DataFrame, function: BatchFunction, schema: str) -> DataFrame:
    """As `frame.mapInArrow`. A function that is too large for a plan is joined to the first row of each partition."""
    content = cloudpickle.dumps(function) if is_remote() else b""  # type: ignore[no-untyped-call]
    if len(content) <= MAX_INLINE_BYTES:
        return frame.mapInArrow(function, schema)

    starts = range(0, len(content), _CHUNK_BYTES)
    chunks = pa.table({"start": starts, "content": [content[start : start + _CHUNK_BYTES] for start in starts]})
    ordered_chunks = sql.sort_array(sql.collect_list(sql.struct("start", "content")))["content"]
    function_row = frame.sparkSession.createDataFrame(chunks).agg(ordered_chunks.alias("function"))
    is_first = sql.monotonically_increasing_id() % _PARTITION_ID_UNIT == 0
    marked_function_row = sql.broadcast(function_row.withColumn("is_first", sql.lit(True)))
    joined = frame.withColumn("is_first", is_first).join(marked_function_row, "is_first", "left").drop("is_first")
    return joined.mapInArrow(_call_joined_function, schema)


def _call_joined_function(batches: Iterable[pa.RecordBatch]) -> Iterator[pa.RecordBatch]:
    first_batch, all_batches = peek_first_batch(batches)
    if first_batch is None:
        return
    function: BatchFunction = pickle.loads(b"".join(first_batch["function"][0].as_py()))
    yield from function(batch.drop_columns("function") for batch in all_batches)


def peek_first_batch(batches: Iterable[pa.RecordBatch]) -> tuple[pa.RecordBatch | None, Iterator[pa.RecordBatch]]:
    """Return the first batch that has rows, if any, and all such batches."""
    nonempty_batches = (batch for batch in batches if batch.num_rows)
    first_batch = next(nonempty_batches, None)
    if first_batch is None:
        return None, nonempty_batches
    return first_batch, chain([first_batch], nonempty_batches)
