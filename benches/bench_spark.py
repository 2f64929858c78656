"""Spark, from a cached DataFrame. fastfca collects its itemsets on the driver; MLlib only counts its itemsets."""

import functools
import tempfile
import time
from contextlib import ExitStack
from itertools import product

import polars as pl
import pytest

import fastfca as ff
from benches.datasets import load_dataset, to_lists
from benches.harness import MODEL_NAMES, Workload, compare_implementations
from benches.results import FASTFCA, ROW_COUNT_METRIC
from tests.spark.cluster import start_session, to_spark_frame

MLLIB = "MLlib FPGrowth"
EXECUTOR_MEMORY_MB = 6144
# With the default serializer, MLlib spends most of its time serializing.
KRYO_SETTINGS = {
    "spark.serializer": "org.apache.spark.serializer.KryoSerializer",
    "spark.kryoserializer.buffer.max": "1g",
}
COPY_COUNT = 10
# One and two partitions for each of the two executors.
SOURCE_PARTITION_COUNT = 2
PARTITION_COUNT = 4
# Exceeds MovieLens 1M's largest user id, so that the copies have disjoint users.
USER_ID_STRIDE = 10_000
# High enough that the warm-up finds few itemsets.
WARM_UP_SUPPORT = 0.2
# Trades the length of a run against reporting only a lower bound for MLlib.
TIMEOUT_SECONDS = 240

_exit_stack = ExitStack()


@functools.cache
def get_spark_session():
    """Start the cluster on the first call. `teardown_module` stops it."""
    pytest.importorskip("pyspark")
    work_directory = _exit_stack.enter_context(tempfile.TemporaryDirectory())
    return _exit_stack.enter_context(start_session(work_directory, EXECUTOR_MEMORY_MB, KRYO_SETTINGS))


def teardown_module():
    _exit_stack.close()


def cancel_running_tasks():
    """Cancel all jobs and wait until the executors are idle, so that a timeout does not slow the next benchmark."""
    context = get_spark_session().sparkContext
    context.cancelAllJobs()
    status_tracker = context._jsc.sc().statusTracker()
    while any(executor.numRunningTasks() for executor in status_tracker.getExecutorInfos()):
        time.sleep(1)


def count_frequent_itemsets(implementation, frame, min_support):
    from pyspark.ml.fpm import FPGrowth

    import fastfca.spark

    if implementation == FASTFCA:
        return len(fastfca.spark.frequent_itemsets(frame, min_support=min_support))
    return FPGrowth(minSupport=min_support).fit(frame).freqItemsets.count()


def concatenate_frames(frames):
    return functools.reduce(lambda left, right: left.union(right), frames)


@functools.cache
def load_replicated_baskets(dataset):
    local_frame = pl.DataFrame({"items": to_lists(load_dataset(dataset))})
    source_frame = to_spark_frame(get_spark_session(), local_frame, SOURCE_PARTITION_COUNT)
    frame = concatenate_frames([source_frame] * COPY_COUNT).repartition(PARTITION_COUNT).cache()
    # An action fills the cache.
    frame.count()
    # The warm-up keeps the start of each implementation's workers out of its duration.
    for implementation in (FASTFCA, MLLIB):
        count_frequent_itemsets(implementation, frame, WARM_UP_SUPPORT)
    return frame


@compare_implementations(
    "{} × 10 at support {:.2%}",
    MLLIB,
    goal=2,
    cases=[("T10I4D100K", 0.0002), ("retail", 0.001)],
    target_seconds=2,
    timeout=TIMEOUT_SECONDS,
)
def test_frequent_itemsets(implementation, dataset, min_support):
    cancel_running_tasks()
    frame = load_replicated_baskets(dataset)
    return Workload(
        functools.partial(count_frequent_itemsets, implementation, frame, min_support),
        lambda itemset_count: {ROW_COUNT_METRIC: itemset_count},
    )


@functools.cache
def load_replicated_ratings():
    source_frame = to_spark_frame(get_spark_session(), load_dataset("MovieLens 1M").frame, SOURCE_PARTITION_COUNT)
    copies = [
        source_frame.withColumn("user", source_frame["user"] + USER_ID_STRIDE * copy_index)
        for copy_index in range(COPY_COUNT)
    ]
    frame = concatenate_frames(copies).coalesce(PARTITION_COUNT).cache()
    frame.count()
    return frame


@functools.cache
def fit_model(model_name):
    """Fit once, so that the recommending step reuses the model of the fitting step."""
    import fastfca.spark

    return fastfca.spark.fit(getattr(ff, model_name)(), load_replicated_ratings())


@compare_implementations("{}, {} on MovieLens 1M × 10", cases=product(MODEL_NAMES, ("fit", "everyone's top 10")))
def test_recommender(implementation, model_name, step):
    import fastfca.spark

    cancel_running_tasks()
    frame = load_replicated_ratings()
    if step == "fit":
        return lambda: fit_model(model_name)
    model = fit_model(model_name)
    return lambda: fastfca.spark.recommend(model, frame).count()
