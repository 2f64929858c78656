"""A fitted model, in indices. `Recommender` translates between these and the caller's ids."""

from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np

from ..array_types import Array, BoolArray, Float64Array, Int32Array
from ..backend.array_ops import argsort_stable, mask_run_starts
from ..backend.job import create_small_job, get_memory_budget, start_job
from ..csr import build_indptr
from ..data.relevance import validate_inferred_like
from ..errors import InputError
from ..ingest.deduplication import DuplicatePolicy
from ..kernel_types import CoRaterCounts, Query, RankedLists, SparseMatrix
from ..settings import get_setting
from ..validation import Interval
from .input_columns import InputColumns
from .like_statistics import LikeStatistics
from .training_data import ItemStatistics, TrainingData

if TYPE_CHECKING:
    from .._core import Model

# A stored item × item table saves time in proportion to the number of ratings, so its limit grows with them. The
# minimum is too small to matter on any machine, and the maximum keeps a model fit for serving.
_MIN_TABLE_BYTES = 32 << 20
_TABLE_BYTES_PER_RATING = 1000
_MAX_TABLE_BYTES = 1 << 30

# The memory for one list of up to this length is too little to charge to the budget.
_SHORT_LIST_MAX_LENGTH = 1000
# The cached properties that take time in proportion to the number of ratings, users or items.
_REQUEST_CACHES = frozenset({"like_counts", "popular_items", "tie_ranks", "index_by_id", "sorted_values", "ranks"})

RANKING_MEMORY_HINT = "Ask for fewer users at a time, or a smaller `n=`"


def compute_max_table_bytes(rating_count: int) -> int:
    """Return the size up to which a model stores its item × item table, rather than computing rows on demand."""
    configured_bytes: int | None = get_setting("table_memory")
    if configured_bytes is not None:
        return configured_bytes
    proportional_bytes = max(_MIN_TABLE_BYTES, _TABLE_BYTES_PER_RATING * rating_count)
    return min(proportional_bytes, _MAX_TABLE_BYTES, get_memory_budget() // 2)


def sort_by_popularity(popularities: Array, tie_ranks: Int32Array) -> Int32Array:
    """Return the items whose popularity is above 0, the highest first."""
    items = np.lexsort((tie_ranks, -popularities)).astype(np.int32)
    return items[: np.count_nonzero(popularities > 0)]


class ServingData(NamedTuple):
    """What a model without users knows of its ratings, beyond its weights."""

    has_ratings: bool
    duplicates: DuplicatePolicy
    like_statistics: LikeStatistics


@dataclass(frozen=True)
class ModelState:
    #: The constructor's arguments at the time of the fit.
    params: dict[str, Any]
    #: The same, with the values that the fit chose.
    fitted_params: dict[str, Any]
    backend_model: "Model"
    #: `TrainingData`, or `MergedStatistics` in a model without users.
    item_statistics: ItemStatistics
    #: The liked interval, given or inferred.
    like: Interval
    predicts_ratings: bool
    input_columns: InputColumns | None = None
    #: Only in a model without users.
    serving_data: ServingData | None = None

    @property
    def has_users(self) -> bool:
        return isinstance(self.item_statistics, TrainingData)

    @property
    def has_ratings(self) -> bool:
        """False for purchases or clicks."""
        return (self.serving_data or self.training_data.base).has_ratings

    @property
    def duplicates(self) -> DuplicatePolicy:
        return (self.serving_data or self.training_data.base).duplicates

    @property
    def training_data(self) -> TrainingData:
        if not isinstance(self.item_statistics, TrainingData):
            problem = "this model does not hold its users' ratings: it was saved without users, or fitted on Spark"
            hint = "Pass a history to recommend_for, explain_for or fastfca.spark.recommend. To update it, fit again"
            raise InputError(problem, hint=hint)
        return self.item_statistics

    @cached_property
    def score_range(self) -> Interval | None:
        """The interval that a predicted rating must be in to be recommended, if there is one."""
        if self.predicts_ratings and self.params["like"] is not None:
            return self.like
        return None

    @cached_property
    def validated_like(self) -> Interval:
        """`like`. A model that predicts ratings does not use it to fit, so it is validated on first use."""
        is_unvalidated = self.predicts_ratings and self.params["like"] is None
        if is_unvalidated and isinstance(self.item_statistics, TrainingData):
            validate_inferred_like(self.item_statistics.ratings)
        return self.like

    @cached_property
    def liked_rating(self) -> float:
        """The rating of an item that is only said to be liked."""
        return min(self.validated_like[1], self.item_statistics.scale[1])

    @cached_property
    def like_counts(self) -> Array:
        """For each item, the users who liked it."""
        if self.serving_data is not None:
            return self.serving_data.like_statistics.like_counts.astype(np.int64)
        return self.training_data.count_likes(self.validated_like)

    @cached_property
    def popular_items(self) -> Int32Array:
        return sort_by_popularity(self.like_counts, self.item_statistics.tie_ranks)

    def fill_caches(self, previous: ModelState) -> None:
        """Compute what requests have used of the `previous` state, so that the first one on this state need not."""
        object_pairs = [(self, previous), (self.item_statistics, previous.item_statistics)]
        if self.has_users and previous.has_users:
            data = self.training_data
            object_pairs += [(data.users, previous.training_data.users), (data.items, previous.training_data.items)]
        for new_object, previous_object in object_pairs:
            for name in _REQUEST_CACHES.intersection(vars(previous_object).copy()):
                # A request that needs this cache will raise the error.
                with suppress(InputError):
                    getattr(new_object, name)

    def count_co_raters(self, items: Int32Array, other_items: Int32Array) -> CoRaterCounts:
        """Return the users that each pair has in common. A model without users gives 0 for a pair that it lacks."""
        if self.serving_data is not None:
            return self.serving_data.like_statistics.look_up(items, other_items)
        with start_job("Counting") as job:
            return self.backend_model.count_co_raters(job, self.like, items, other_items)

    def rank_any_users(self, users: Int32Array, query: Query) -> RankedLists:
        """As `rank`, with an empty list for the index -1."""
        known_positions = np.flatnonzero(users >= 0)
        if len(known_positions) == len(users):
            return self.rank(users, query)
        ranked = self.rank(users[known_positions], query.select(known_positions))
        list_lengths = np.zeros(len(users), np.int64)
        list_lengths[known_positions] = ranked.list_lengths
        return ranked._replace(indptr=build_indptr(list_lengths))

    def rank(self, users: Int32Array | SparseMatrix, query: Query) -> RankedLists:
        """Rank items for known users, given by index, or for new users, given by their input values."""
        # Looking up the CPUs and the free memory takes a fifth of such a request, and it needs neither. Only a rating
        # predictor can use threads for one list.
        if len(query.limits) == 1 and query.limits[0] <= _SHORT_LIST_MAX_LENGTH and not self.predicts_ratings:
            return self.backend_model.recommend(create_small_job(), users, query)
        with start_job("Recommending", RANKING_MEMORY_HINT) as job:
            return self.backend_model.recommend(job, users, query)

    def mask_recommended(self, users: Int32Array, items: Int32Array) -> BoolArray:
        """Flag the pairs whose item would be in the user's list, if that had no limit."""
        scores = self.compute_scores(users, items, self.score_range)
        return ~np.isnan(scores) if self.predicts_ratings else scores > 0

    def compute_scores(self, users: Int32Array, items: Int32Array, score_range: Interval | None = None) -> Float64Array:
        """Return each pair's score, or NaN for a prediction that is undefined or outside `score_range`."""
        with start_job("Scoring") as job:
            # A rating predictor groups the pairs by item itself. The others sum a user's votes once for each run.
            if self.predicts_ratings or _are_equal_values_adjacent(users):
                return self.backend_model.compute_scores(job, users, items, score_range)
            order = argsort_stable(users)
            scores = np.empty(len(order))
            scores[order] = self.backend_model.compute_scores(job, users[order], items[order], score_range)
            return scores


def _are_equal_values_adjacent(indices: Int32Array) -> bool:
    run_values = np.sort(indices[mask_run_starts(indices)])
    return bool(mask_run_starts(run_values).all())
