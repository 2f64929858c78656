"""Two real executor processes on loopback."""

import os
import socket
import sys
from contextlib import contextmanager
from unittest import mock


@contextmanager
def start_session(work_directory, executor_megabytes=2048, extra_settings=()):
    """Yield a session on a local cluster of two single-core executors, and stop it afterwards."""
    from pyspark.find_spark_home import _find_spark_home
    from pyspark.sql import SparkSession

    environment = {
        "SPARK_LOCAL_IP": "127.0.0.1",
        "SPARK_HOME": _find_spark_home(),
        "SPARK_SCALA_VERSION": "2.13",
        "PYSPARK_PYTHON": sys.executable,
        "SPARK_WORKER_DIR": str(work_directory),
    }
    settings = {
        "spark.driver.host": "127.0.0.1",
        "spark.driver.memory": "3g",
        "spark.executor.memory": f"{executor_megabytes}m",
        # With few cores, the default garbage collector spends half of the time on its own threads.
        "spark.executor.extraJavaOptions": "-XX:+UseParallelGC",
        "spark.ui.enabled": "false",
        "spark.ui.showConsoleProgress": "false",
        "spark.sql.shuffle.partitions": "2",
        "spark.sql.warehouse.dir": str(work_directory),
        "spark.log.level": "OFF",
        **dict(extra_settings),
    }
    master_url = f"local-cluster[2,1,{executor_megabytes}]"
    with mock.patch.dict(os.environ, environment):
        spark = SparkSession.builder.master(master_url).config(map=settings).getOrCreate()
        try:
            yield spark
        finally:
            spark.stop()


def build_connect_settings():
    """Return the settings with which a session also serves Spark Connect, on a free loopback port."""
    with socket.create_server(("127.0.0.1", 0)) as server:
        port = server.getsockname()[1]
    return {
        "spark.plugins": "org.apache.spark.sql.connect.SparkConnectPlugin",
        "spark.connect.grpc.binding.address": "127.0.0.1",
        "spark.connect.grpc.binding.port": str(port),
    }


@contextmanager
def connect_to(classic_session):
    """Yield a Spark Connect client of a session that has `build_connect_settings`."""
    from pyspark.sql.connect.session import SparkSession

    port = classic_session.conf.get("spark.connect.grpc.binding.port")
    # With this variable, `pyspark.sql.functions` builds the client's expressions.
    with mock.patch.dict(os.environ, SPARK_CONNECT_MODE_ENABLED="1"):
        client = SparkSession.builder.remote(f"sc://127.0.0.1:{port}").create()
        try:
            yield client
        finally:
            client.stop()


def to_spark_frame(spark, frame, partition_count):
    """Convert a polars frame to a Spark frame of `partition_count` partitions, preserving the row order."""
    indexed_frame = frame.with_row_index("position").cast({"position": int})
    spark_frame = spark.createDataFrame(indexed_frame.to_arrow())
    partitioned_frame = spark_frame.repartitionByRange(partition_count, "position")
    return partitioned_frame.sortWithinPartitions("position").drop("position")
