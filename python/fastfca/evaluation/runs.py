"""Measuring one model, one baseline or one frame of lists on one split."""

from time import perf_counter
from typing import NamedTuple

import numpy as np

from ..array_types import Array, Float64Array
from ..data.clock import SECONDS_PER_DAY
from ..data.ratings import Ratings
from ..data.relevance import mask_in_interval
from ..ids.vocabulary import Vocabulary
from ..kernel_types import Query
from ..recommend.base import Recommender
from ..recommend.internal_api import fit_copy, is_rating_predictor, predict_ratings
from ..recommend.model_state import sort_by_popularity
from ..recommend.popularity import rank_by_popularity
from ..recommend.training_data import TrainingData
from ..validation import Interval
from .external_lists import ExternalLists, match_external_lists
from .metrics import GroundTruth, ListEntries, Metrics, UserMetrics
from .splits import Split

BASELINES = ("popular", "recent", "everything")
# Two weeks hold every weekday twice, and are short enough to follow a season.
_RECENT_SECONDS = 14 * SECONDS_PER_DAY
# Where times are not dates, this fraction of the ratings is recent: about two weeks of a year.
_RECENT_FRACTION = 0.05


class Run(NamedTuple):
    metrics: Metrics
    #: The users in the means of the ranking metrics, and their values.
    users: Vocabulary
    user_metrics: UserMetrics
    #: Under a cut in time, the number of users who have a relevant rating but no history.
    new_user_count: int | None
    split_description: str


def list_baselines(split: Split) -> list[str]:
    return [name for name in BASELINES if name != "recent" or split._is_time_cut]


def run_model(model: Recommender, truth: GroundTruth) -> Run:
    start_time = perf_counter()
    state = fit_copy(model, truth.split.train, truth.like)
    fit_end_time = perf_counter()
    test_users = np.flatnonzero(truth.train_user_indices >= 0)
    ranked = state.rank(truth.train_user_indices[test_users], _build_query(truth, test_users, state.training_data))
    metrics: Metrics = {"fit_seconds": fit_end_time - start_time, "recommend_seconds": perf_counter() - fit_end_time}
    is_retrieved = state.mask_recommended(truth.known_users, truth.known_items)
    metrics |= truth.compute_paper_metrics(truth.expand_known_mask(is_retrieved))
    if is_rating_predictor(model):
        predictions = predict_ratings(model, state, truth.known_users, truth.known_items)
        metrics |= truth.compute_prediction_errors(predictions)
    return _measure_lists(truth, truth.convert_lists(test_users, ranked), metrics)


def run_external_lists(lists: ExternalLists, truth: GroundTruth) -> Run:
    return _measure_lists(truth, match_external_lists(lists, truth), {})


def run_baseline(name: str, truth: GroundTruth) -> Run:
    if name == "everything":
        return _run_random_order(truth)
    return _run_popularity(truth, prefers_recent=name == "recent")


def _run_random_order(truth: GroundTruth) -> Run:
    user_metrics = truth.compute_chance_metrics()
    metrics = truth.compute_paper_metrics(np.ones(len(truth.split.test), bool))
    return _build_run(truth, user_metrics, metrics | truth.compute_new_user_metrics(user_metrics), coverage=1.0)


def _run_popularity(truth: GroundTruth, prefers_recent: bool) -> Run:
    start_time = perf_counter()
    training_data = TrainingData.from_ratings(truth.split.train)
    popularities: Array = training_data.count_likes(truth.like)
    if prefers_recent:
        # The fraction is below 1, so that all likes only break the ties of the recent ones.
        popularities = _count_recent_likes(truth.split.train, truth.like) + popularities / (popularities.max() + 1)
    fit_end_time = perf_counter()
    test_users = np.flatnonzero((truth.train_user_indices >= 0) | truth.is_new_user)
    query = _build_query(truth, test_users, training_data)
    rated_items = training_data.get_rated_items(truth.train_user_indices[test_users])
    ranked = rank_by_popularity(sort_by_popularity(popularities, training_data.tie_ranks), rated_items, query)
    metrics = {"fit_seconds": fit_end_time - start_time, "recommend_seconds": perf_counter() - fit_end_time}
    metrics |= truth.compute_paper_metrics(truth.expand_known_mask(popularities[truth.known_items] > 0))
    return _measure_lists(truth, truth.convert_lists(test_users, ranked), metrics)


def _count_recent_likes(train: Ratings, like: Interval) -> Float64Array:
    times = train._times
    assert times is not None, "a cut in time has times"
    units_per_second = train._time_units_per_second
    if units_per_second is None:
        start_time = np.quantile(times, 1 - _RECENT_FRACTION, method="lower")
    else:
        start_time = times.max() - _RECENT_SECONDS * units_per_second
    is_recent_like = (times >= start_time) & mask_in_interval(train._values, like)
    return np.bincount(train._rows.indices[is_recent_like], minlength=train.n_items).astype(np.float64)


def _build_query(truth: GroundTruth, test_users: Array, training_data: TrainingData) -> Query:
    limits = np.minimum(truth.list_lengths[test_users], len(training_data.items)).astype(np.int32)
    return Query(
        limits, training_data.tie_ranks, is_allowed=None, score_range=None, include_seen=truth.split.include_seen
    )


def _measure_lists(truth: GroundTruth, lists: ListEntries, metrics: Metrics) -> Run:
    user_metrics = truth.compute_user_metrics(lists)
    if truth.is_new_user[lists.users].any():
        metrics |= truth.compute_new_user_metrics(user_metrics)
    return _build_run(truth, user_metrics, metrics, truth.compute_coverage(lists))


def _build_run(truth: GroundTruth, user_metrics: UserMetrics, metrics: Metrics, coverage: float) -> Run:
    split = truth.split
    return Run(
        metrics=metrics | truth.average_user_metrics(user_metrics) | {"coverage": coverage},
        users=Vocabulary(split.test._users.values[truth.is_judged]),
        user_metrics=UserMetrics._make(values[truth.is_judged] for values in user_metrics),
        new_user_count=int(np.count_nonzero(truth.is_new_user)) if split._is_time_cut else None,
        split_description=split.description,
    )
