"""Interpreting a Spark column of text dates once, so that all partitions read it alike."""

import polars as pl
from pyspark.sql import DataFrame
from pyspark.sql import functions as sql

from ..tables.datetime_parsing import parse_timestamps
from ..tables.table import Table
from .columns import SOURCE

_TIME_OF_DAY = r"\d{1,2}:\d\d(:\d\d([.,]\d+)?)?"
# Over a century of days, in a few spellings each. A column with more is not made of dates, which a sample shows too.
_MAX_DISTINCT_DATES = 200_000


def resolve_dayfirst(times: DataFrame, dayfirst: bool | None) -> bool | None:
    """Return the order of day and month in the text column timestamp, or None if the order makes no difference.

    Raises:
        InputError: As on one machine, if the dates fit both orders or neither.
    """
    text = sql.col("timestamp")
    # Without epoch numbers and times of day, few distinct values remain to bring to the driver.
    date = sql.when(text.try_cast("double").isNull(), sql.regexp_replace(text, _TIME_OF_DAY, "1:00")).otherwise("0")
    dates = times.where(text.isNotNull()).select(date.alias("date")).distinct().limit(_MAX_DISTINCT_DATES)
    table = Table(SOURCE, [pl.Series(dates.toArrow()["date"]).sort()], ["timestamp"], locate=lambda _: SOURCE)
    if table.height:
        parse_timestamps(table, 0, dayfirst)
    return table.is_day_first
