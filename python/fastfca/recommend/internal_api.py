"""What evaluation, Spark and the command line need of a model beyond its public methods.

No other package uses a model's private members, or tests which class it has.
"""

import inspect
from dataclasses import replace

import numpy as np
import polars as pl

from ..array_types import Array, Float64Array, Int32Array
from ..backend.csr_ops import SortedCoo
from ..backend.dispatch import kernels
from ..csr import expand_row_indices
from ..data.ratings import Ratings
from ..data.relevance import count_likes, resolve_like_interval, validate_like_counts
from ..ids.vocabulary import Vocabulary
from ..ingest.deduplication import DuplicatePolicy
from ..kernel_types import CoRaterCounts, Job, SparseMatrix
from ..tables.frames import frame_to_table
from ..validation import Interval
from .base import Recommender
from .fitting import fit_state
from .id_lookup import UserSelection
from .inference import build_list_columns
from .item_filter import ItemFilter
from .like_statistics import LikeStatistics
from .model_state import ModelState, ServingData
from .partitions import RatingPartitions, to_global_matrix
from .query_builder import build_query
from .training_data import ItemStatistics, MergedStatistics
from .without_users import compute_like_statistics


def has_parameter(model_class: type[Recommender], name: str) -> bool:
    return name in inspect.signature(model_class).parameters


def is_rating_predictor(model: Recommender) -> bool:
    """Whether the model's scores are predicted ratings, so that it cannot be fitted on purchases or clicks."""
    return model._predicts_ratings


def get_users(model: Recommender) -> Vocabulary:
    """Raise `InputError` for a model without users."""
    return model._get_state().training_data.users


def has_columns_of_fit(model: Recommender, frame: pl.DataFrame) -> bool:
    """Whether `partial_fit` would read this frame as the model's first table was read."""
    columns = model._get_state().input_columns
    return columns is not None and columns.match_roles(frame_to_table(frame), optional_roles=()) is not None


def get_item_statistics(model: Recommender) -> ItemStatistics:
    return model._get_state().item_statistics


def fit_copy(model: Recommender, ratings: Ratings, default_like: Interval) -> ModelState:
    """Fit with the model's parameters, without changing the model. `default_like` replaces a `like` of None."""
    params = model.get_params()
    if model.like is None:
        params["like"] = default_like
    return fit_state(type(model), ratings, params)


def predict_ratings(model: Recommender, state: ModelState, users: Int32Array, items: Int32Array) -> Float64Array:
    """Return the predictions of a rating predictor's copy, or NaN where it has none."""
    return model._postprocess_scores(state, state.compute_scores(users, items))


def compute_merged_statistics(model: Recommender, partitions: RatingPartitions) -> MergedStatistics:
    """Compute the model's item × item statistics on a cluster."""
    statistics = partitions.item_statistics
    scale = statistics.scale
    if not model._predicts_ratings and model.like is None and not statistics.is_scale_declared:
        counts = partitions.values.aggregate(lambda _, ratings: [count_likes(ratings._values, scale)], list.__add__)
        validate_like_counts(counts, scale)
    arrays = model._compute_statistics(partitions, resolve_like_interval(model.like, scale))
    return MergedStatistics(statistics.items, statistics.rating_counts, scale, statistics.is_scale_declared, arrays)


def fit_from_statistics(
    model: Recommender,
    statistics: MergedStatistics,
    partitions: RatingPartitions,
    has_ratings: bool,
    duplicates: DuplicatePolicy,
) -> None:
    """Give the model the state that loading a file without users does."""
    state = fit_state(type(model), statistics, model.get_params())
    items = statistics.items
    like = state.like

    def count_pairs(first_items: Int32Array, second_items: Int32Array) -> CoRaterCounts:
        def count_partition(job: Job, ratings: Ratings) -> Array:
            matrix = to_global_matrix(ratings, items)
            return np.stack(kernels.count_co_raters(job, matrix, like, first_items, second_items))

        return CoRaterCounts._make(partitions.values.aggregate(count_partition, np.add))

    serving_data = ServingData(has_ratings, duplicates, LikeStatistics.from_items(statistics.rating_counts))
    like_statistics = compute_like_statistics(model, replace(state, serving_data=serving_data), count_pairs)
    model._holder.set_state(replace(state, serving_data=serving_data._replace(like_statistics=like_statistics)))


def recommend_for_new_users(
    model: Recommender, ratings: Ratings, n: int | None, item_filter: ItemFilter, include_seen: bool
) -> pl.DataFrame:
    """Return user, item, score and rank for every user in `ratings`. Items that the model lacks are ignored."""
    state = model._get_state()
    items = state.item_statistics.items
    matrix = SparseMatrix(ratings._rows, ratings._values)
    input_values = model._transform_ratings(state, matrix, ratings._times, ratings._counts)
    user_indices = expand_row_indices(ratings._rows.indptr)
    item_indices = items.find(ratings._items)[ratings._rows.indices]
    is_known = item_indices >= 0
    pairs = SortedCoo.from_pairs(user_indices[is_known], item_indices[is_known], (ratings.n_users, len(items)))
    profiles = SparseMatrix(pairs.csr, pairs.permute(input_values[is_known]))
    positions = np.arange(ratings.n_users)
    users = UserSelection(np.full(ratings.n_users, -1, np.int32), ratings._users, positions)
    ranked = state.rank(profiles, build_query(state, users, n, item_filter, include_seen))
    user_column = ratings._users.to_series("user", expand_row_indices(ranked.indptr))
    return pl.DataFrame([user_column, *build_list_columns(model, state, ranked, has_fallback=False)])
