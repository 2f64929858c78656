"""What a session allows, found through the API that classic Spark and Spark Connect share."""

import re

from pyspark.errors import PySparkException
from pyspark.sql import SparkSession
from pyspark.sql import functions as sql

#: Spark's default for both settings of the driver.
_DEFAULT_SIZE = "1g"
_SIZE = re.compile(r"(\d+)([bkmgtp]?)b?")
_SIZE_UNITS = "bkmgtp"
# Serialization adds to a result, and the driver's JVM holds it several times over.
_RESULT_SIZE_FRACTION = 0.8
_DRIVER_HEAP_FRACTION = 0.25
# More rows than a cluster has cores, so that no partition of the range is empty.
_PROBE_ROW_COUNT = 1 << 16


def count_cores(session: SparkSession) -> int:
    """Return the default parallelism, which is the number of partitions that Spark gives to a range."""
    (row,) = session.range(_PROBE_ROW_COUNT).select(sql.spark_partition_id()).tail(1)
    return int(row[0]) + 1


def get_max_result_bytes(session: SparkSession) -> int:
    """Return the bytes that one Spark job may bring to the driver."""
    heap_limit = _DRIVER_HEAP_FRACTION * _get_size_setting(session, "spark.driver.memory", default_unit="m")
    result_limit = _RESULT_SIZE_FRACTION * _get_size_setting(session, "spark.driver.maxResultSize", default_unit="b")
    # To Spark, a result size of 0 means no limit.
    return int(min(result_limit or heap_limit, heap_limit))


def _get_size_setting(session: SparkSession, name: str, default_unit: str) -> int:
    try:
        text = session.conf.get(name, _DEFAULT_SIZE) or _DEFAULT_SIZE
    except PySparkException:
        # A managed service may hide its settings.
        text = _DEFAULT_SIZE
    ((number, unit),) = _SIZE.findall(text.lower())
    return int(number) << 10 * _SIZE_UNITS.index(unit or default_unit)
