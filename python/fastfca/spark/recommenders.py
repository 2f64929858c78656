"""Fitting and recommending with the ratings partitioned by user."""

import pickle
from collections.abc import Iterable, Iterator
from dataclasses import replace
from functools import lru_cache, partial
from typing import NamedTuple

import pyarrow as pa
from pyspark.sql import DataFrame

from ..backend.csr_ops import count_column_entries
from ..backend.job import start_job
from ..data.ratings import Ratings, RatingsLayout
from ..data.relevance import merge_scales
from ..errors import InputError
from ..ids.vocabulary import Vocabulary
from ..ingest.deduplication import DUPLICATE_POLICIES, DuplicatePolicy
from ..ingest.options import ColumnSelector, ColumnSelectors, MissingValues, ReadOptions
from ..input_types import OneOrManyIds
from ..kernel_types import Job
from ..messages import emit_warning, format_count
from ..recommend import internal_api
from ..recommend.base import Recommender
from ..recommend.fitting import require_rating_column
from ..recommend.history import get_accepted_range
from ..recommend.item_filter import ItemFilter, ItemSelection, parse_item_filter
from ..recommend.partitions import RatingPartitions
from ..recommend.training_data import ItemStatistics
from ..settings import get_setting
from ..validation import Interval, validate_choice, validate_integer, validate_interval
from .closures import map_in_arrow
from .columns import SOURCE
from .item_counts import ItemCounts
from .partitions import Partitions, concatenate_batches, start_task
from .ratings import is_string_column, load_partition, partition_by_user

# Results go to the JVM in batches of this many rows, a few megabytes each.
_OUTPUT_BATCH_ROWS = 1 << 16


class _Summary(NamedTuple):
    item_counts: ItemCounts
    scale: Interval
    user_count: int

    def merge(self, other: _Summary) -> _Summary:
        item_counts = self.item_counts.merge(other.item_counts)
        return _Summary(item_counts, merge_scales([self.scale, other.scale]), self.user_count + other.user_count)


def fit[Model: Recommender](
    model: Model,
    ratings: DataFrame,
    user: ColumnSelector = None,
    item: ColumnSelector = None,
    rating: ColumnSelector = None,
    timestamp: ColumnSelector = None,
    scale: Interval | None = None,
    duplicates: DuplicatePolicy = "last",
    partitions: int | None = None,
    *,
    count: ColumnSelector = None,
    layout: RatingsLayout | None = None,
    dayfirst: bool | None = None,
    missing: MissingValues = None,
    ignore_columns: ColumnSelectors = None,
    exclude: OneOrManyIds | None = None,
) -> Model:
    """Fit a model on a Spark DataFrame.

    Args:
        model: The model to fit.
        ratings: A row for each rating.
        user, item, rating, timestamp, scale, duplicates, count, dayfirst, missing, ignore_columns, exclude: As for
            `Ratings`.
        layout: "long", or "wide" for a row for each user.
        partitions: The number of tasks that share the users.

    Returns:
        The model itself, with its item × item table but not the ratings. It serves `fastfca.spark.recommend` and
        `recommend_for`, and can be saved.

    Raises:
        InputError: An id is null, a column has the wrong type, or the ratings do not suit the model.
        LimitError: The table would not fit on the driver.
    """
    if not isinstance(model, Recommender):
        raise InputError(f"expected a fastfca recommender, not {type(model).__name__}", parameter="model")
    if scale is not None:
        scale = validate_interval("scale", scale)
    validate_choice("duplicates", duplicates, DUPLICATE_POLICIES)
    options = ReadOptions.from_arguments(locals())
    frame, rating_count, partition_options = partition_by_user(ratings, options, scale, partitions)
    if rating_count == 0:
        raise InputError(f"{SOURCE} holds no ratings")
    require_rating_column(model, "rating" in frame.columns)

    memory_hint = "Its item × item table must fit on the driver: keep fewer items, or use WeightedRAPS"
    uncached_values = Partitions.from_frame(frame, partial(load_partition, options=partition_options))
    with uncached_values.cache() as values, start_job(f"Fitting {type(model).__name__}", memory_hint):
        summary: _Summary | None = values.aggregate(_summarize_partition, _Summary.merge)
        if summary is None:
            raise InputError(f"{SOURCE} holds no ratings, since every count is 0 or less")
        items, rating_counts = summary.item_counts
        duplicate_count = rating_count - int(rating_counts.sum())
        if duplicate_count and "rating" in frame.columns:
            repeats = format_count(duplicate_count, "repeated rating")
            emit_warning(f"{SOURCE}: dropped {repeats} (duplicates: kept the {duplicates})")
        item_statistics = ItemStatistics(items, rating_counts, scale or summary.scale, scale is not None)
        rating_partitions = RatingPartitions(values, item_statistics, summary.user_count)
        statistics = internal_api.compute_merged_statistics(model, rating_partitions)
        internal_api.fit_from_statistics(model, statistics, rating_partitions, "rating" in frame.columns, duplicates)
    return model


def _summarize_partition(_job: Job, ratings: Ratings) -> _Summary:
    return _Summary(ItemCounts(ratings._items, count_column_entries(ratings._rows)), ratings.scale, ratings.n_users)


def recommend(
    model: Recommender,
    ratings: DataFrame,
    n: int | None = 10,
    exclude: ItemSelection | None = None,
    candidates: ItemSelection | None = None,
    user: ColumnSelector = None,
    item: ColumnSelector = None,
    rating: ColumnSelector = None,
    timestamp: ColumnSelector = None,
    duplicates: DuplicatePolicy = "last",
    partitions: int | None = None,
    *,
    count: ColumnSelector = None,
    layout: RatingsLayout | None = None,
    dayfirst: bool | None = None,
    missing: MissingValues = None,
    ignore_columns: ColumnSelectors = None,
    scale: Interval | None = None,
    include_seen: bool = False,
) -> DataFrame:
    """Recommend items to every user in a Spark DataFrame.

    Args:
        model: A fitted model.
        ratings: The users need not be those that the model was fitted on. Items that it does not know are ignored.
        n, exclude, candidates, include_seen: As for the model's own `recommend`.
        user, item, rating, timestamp, duplicates, partitions: As for `fit`.
        count, layout, dayfirst, missing, ignore_columns, scale: As for `fit`.

    Returns:
        A lazy Spark DataFrame of user, item, score and rank. A user with no evidence for any item has no rows.

    Raises:
        InputError: An id is null or of another type than the model's, or a rating is far outside its scale.
    """
    item_statistics = internal_api.get_item_statistics(model)
    items = item_statistics.items
    validate_choice("duplicates", duplicates, DUPLICATE_POLICIES)
    validate_choice("include_seen", include_seen, (False, True))
    if n is not None:
        n = validate_integer("n", n)
    item_filter = parse_item_filter(items, exclude, candidates)
    if scale is not None:
        scale = validate_interval("scale", scale)
    # Here `exclude` filters the lists, and not the ratings.
    options = replace(ReadOptions.from_arguments(locals()), exclude=None)
    accepted_range = scale or get_accepted_range(item_statistics)
    frame, _, partition_options = partition_by_user(ratings, options, accepted_range, partitions)
    _validate_id_types(frame, items, item_filter)
    backend = get_setting("backend")
    pickled_model = pickle.dumps(model)
    has_text_items = items.is_text

    def recommend_partition(batches: Iterable[pa.RecordBatch]) -> Iterator[pa.RecordBatch]:
        table = concatenate_batches(batches)
        if table is None:
            return
        with start_task(backend):
            partition = load_partition(table, partition_options)
            if partition is None:
                return
            executor_model = _unpickle_model(pickled_model)
            lists = internal_api.recommend_for_new_users(executor_model, partition, n, item_filter, include_seen)
        arrow_types = {
            "user": table.schema.field("user").type,
            "item": pa.string() if has_text_items else pa.int64(),
            "score": pa.float64(),
            "rank": pa.int64(),
        }
        yield from lists.to_arrow().cast(pa.schema(arrow_types)).to_batches(_OUTPUT_BATCH_ROWS)

    user_type = frame.schema["user"].dataType.simpleString()
    item_type = "string" if has_text_items else "long"
    return map_in_arrow(frame, recommend_partition, f"user {user_type}, item {item_type}, score double, rank long")


@lru_cache(maxsize=1)
def _unpickle_model(pickled_model: bytes) -> Recommender:
    """Spark reuses a Python worker for many tasks, and loading a model with ratings fits it again."""
    model: Recommender = pickle.loads(pickled_model)
    return model


def _validate_id_types(frame: DataFrame, items: Vocabulary, item_filter: ItemFilter) -> None:
    if is_string_column(frame, "item") != items.is_text:
        expected_type = "text" if items.is_text else "integers"
        actual_type = frame.schema["item"].dataType.simpleString()
        raise InputError(f"the model's item ids are {expected_type}, but these are {actual_type}")
    for user_items in item_filter.per_user_filters:
        if len(user_items.users) and is_string_column(frame, "user") != user_items.users.is_text:
            expected_type = frame.schema["user"].dataType.simpleString()
            raise InputError(f"the user ids in `exclude=` and `candidates=` must be {expected_type}")
