"""Validating ratings on Spark, and partitioning them by user."""

from dataclasses import replace
from typing import Any, NamedTuple

import polars as pl
import pyarrow as pa
from pyspark.sql import Column, DataFrame, types
from pyspark.sql import functions as sql

from ..data.ratings import PartialRatingsReader, Ratings
from ..errors import InputError
from ..ids.id_column import IdColumn
from ..ids.vocabulary import encode_ids
from ..ingest.infer.ratings import infer_ratings_schema
from ..ingest.options import ReadOptions
from ..ingest.ratings import LINE_ROLES
from ..input_types import OneOrManyIds
from ..messages import emit_warning, format_count
from ..tables.frames import frame_to_table
from ..validation import Interval, validate_choice, validate_integer
from .columns import SOURCE, SparkTable, reject_null_ids
from .dates import resolve_dayfirst
from .session import count_cores

# About what an executor holds comfortably, at tens of bytes for each rating and copy.
_RATINGS_PER_PARTITION = 10_000_000


class PartitionedRatings(NamedTuple):
    #: All ratings of one user are in one partition. The column `row` keeps the input order.
    frame: DataFrame
    rating_count: int
    #: The options with which every partition is read.
    options: ReadOptions


def partition_by_user(
    frame: Any, options: ReadOptions, accepted_range: Interval | None, partition_count: int | None
) -> PartitionedRatings:
    ratings = _select_lines(SparkTable(frame), options)
    if options.exclude is not None:
        ratings = _drop_items(ratings, options.exclude)
    has_ratings = "rating" in ratings.columns
    has_counts = "count" in ratings.columns
    if not has_ratings and not has_counts and options.rating is None:
        emit_warning(f"{SOURCE} has no rating column, so each line counts as a like")
    rating = sql.col("rating") if has_ratings else sql.lit(1.0)
    if has_counts and not has_ratings:
        rating = sql.when(sql.col("count").isNotNull(), rating)
    rating_count = _validate_ratings(ratings, rating, accepted_range, "rating" if has_ratings else "count")
    if partition_count is None:
        partition_count = max(count_cores(frame.sparkSession), rating_count // _RATINGS_PER_PARTITION)
    partition_count = validate_integer("partitions", partition_count)
    ratings = ratings.where(rating.isNotNull()).withColumn("row", sql.monotonically_increasing_id())
    dayfirst = options.dayfirst
    if "timestamp" in ratings.columns and is_string_column(ratings, "timestamp"):
        dayfirst = resolve_dayfirst(ratings, dayfirst)
    # One partition must not raise a question that the others would not.
    partition_options = ReadOptions(
        rating=None if has_ratings else False, duplicates=options.duplicates, dayfirst=dayfirst, missing=()
    )
    partitioned_frame = ratings.repartition(partition_count, _build_partition_key(ratings))
    return PartitionedRatings(partitioned_frame, rating_count, partition_options)


def load_partition(table: pa.Table, options: ReadOptions) -> Ratings | None:
    """Return None if every purchase was returned."""
    # The row number settles which duplicate is last, whatever order the shuffle left.
    frame = pl.DataFrame(table.sort_by("row").drop_columns("row"))
    source: Any = frame_to_table(frame, SOURCE)
    ratings = PartialRatingsReader(source).read(options)
    return ratings if len(ratings) else None


def is_string_column(frame: DataFrame, name: str) -> bool:
    return isinstance(frame.schema[name].dataType, types.StringType)


def _select_lines(table: SparkTable, options: ReadOptions) -> DataFrame:
    """Return a row for each rating, with columns named after their roles."""
    validate_choice("layout", options.layout, (None, "long", "wide"))
    schema = infer_ratings_schema(table, replace(options, layout=options.layout or "long"))
    if schema.layout == "long":
        return table.select_roles(schema, LINE_ROLES)
    id_columns = schema._find_columns("user", "item")
    if not id_columns:
        problem = f'with `layout="wide"`, {SOURCE} needs a column of ids, since its rows have no order'
        raise InputError(problem, parameter="user")
    row_role = id_columns[0].role
    row_ids = table.convert_column(schema, id_columns[0].position, row_role)
    cells = table.frame.select(row_ids, sql.inline(table.stack_value_columns(schema, "rating")))
    cells = cells.toDF(row_role, "item" if row_role == "user" else "user", "rating")
    is_rating = sql.col("rating").isNotNull()
    if options.scale is not None and not options.scale[0] <= 0 <= options.scale[1]:
        # As on one machine, a zero outside the scale is an empty cell.
        is_rating = sql.col("rating") != 0
    return cells.where(is_rating).select("user", "item", "rating")


def _drop_items(ratings: DataFrame, exclude: OneOrManyIds) -> DataFrame:
    """The distinct ids come to the driver, so that `exclude` is matched and checked as on one machine."""
    item = sql.col("item")
    raw_ids = pl.Series(ratings.where(item.isNotNull()).select(item).distinct().toArrow()["item"])
    column = IdColumn(raw_ids)
    items, item_indices = encode_ids(column, ~column.is_missing)
    is_dropped = items.mask_items(exclude, None)[item_indices]
    dropped_ids = raw_ids.filter(~column.is_missing).filter(is_dropped).to_list()
    return ratings.where(item.isNull() | ~item.isin(dropped_ids))


def _validate_ratings(ratings: DataFrame, rating: Column, accepted_range: Interval | None, role: str) -> int:
    """Return the number of ratings that are not null. `role` is the column that makes one null."""
    (summary,) = ratings.agg(
        sql.count_if(sql.isnull("user")).alias("null_users"),
        sql.count_if(sql.isnull("item")).alias("null_items"),
        sql.count_if(sql.isnull(rating)).alias("null_ratings"),
        sql.count(rating).alias("rating_count"),
        sql.min(rating).alias("min_rating"),
        sql.max(rating).alias("max_rating"),
    ).collect()
    reject_null_ids(user=summary.null_users, item=summary.null_items)
    if summary.null_ratings:
        emit_warning(f"{SOURCE}: dropped {format_count(summary.null_ratings, 'line')} with an empty {role}")
    if summary.rating_count and accepted_range:
        low, high = accepted_range
        extreme_rating = summary.min_rating if summary.min_rating < low else summary.max_rating
        if not low <= extreme_rating <= high:
            raise InputError(f"the rating {extreme_rating:g} is outside {low:g} to {high:g}", location=SOURCE)
    return int(summary.rating_count)


def _build_partition_key(ratings: DataFrame) -> Column:
    if not is_string_column(ratings, "user"):
        return sql.col("user")
    # The composed and the decomposed form of an accented id must meet, so only its unaccented ASCII decides.
    return sql.regexp_replace("user", r"(?U)[^\x00-\x7f]|[\x00-\x7f](?=\p{M})", "")
