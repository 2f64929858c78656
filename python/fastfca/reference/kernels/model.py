"""The base class of the fitted recommenders: ranking under a `Query`, and the conversion of results to arrays."""

import heapq
import math
from abc import ABC, abstractmethod
from collections.abc import Iterable

from ...array_types import Float64Array, Int32Array
from ...csr import build_indptr
from ...kernel_types import Contributions, CoRaterCounts, Job, Query, RankedLists, RatingChanges, SparseMatrix, Votes
from ...validation import Interval
from ..algorithms.ratings import RatingMatrix, SparseVector, Term
from ..algorithms.slope_one import compute_deviation
from .conversion import to_float64_array, to_int32_array, to_rating_matrix, to_sparse_rows
from .runtime import check_memory, track_progress

#: The estimated size of an item × item table for each pair of items: one pointer.
TABLE_ENTRY_BYTES = 8


def can_store_table(item_count: int, max_table_bytes: int) -> bool:
    return TABLE_ENTRY_BYTES * item_count**2 <= max_table_bytes


class Model(ABC):
    """The interface of `_core.Model`, on the two abstract methods that each recommender defines."""

    def __init__(self, ratings: RatingMatrix, profiles: list[SparseVector]) -> None:
        self.ratings = ratings
        #: Each known user's input to `score_items`.
        self.profiles = profiles

    @abstractmethod
    def score_items(self, profile: SparseVector, query: Query) -> dict[int, float]:
        """Return the score of every item outside `profile` that the method recommends."""

    @abstractmethod
    def compute_terms(self, profile: SparseVector, item: int, user: int | None) -> Iterable[Term]:
        """Return the terms that add up to the score of `item`. `profile` is that of `user`, or of a new user."""

    def score_rated_items(
        self, profile: SparseVector, user: int | None, score_range: Interval | None
    ) -> dict[int, float]:
        """Return the scores of the items in `profile` that the method recommends. `user` is None for a new user."""
        scores = {item: self.score_pair(profile, item, user, score_range) for item in profile}
        return {item: score for item, score in scores.items() if self.is_recommended(score)}

    def score_pair(self, profile: SparseVector, item: int, user: int | None, score_range: Interval | None) -> float:
        return sum(term.contribution for term in self.compute_terms(profile, item, user))

    def is_recommended(self, score: float) -> bool:
        """Return whether an item with this result of `score_pair` may be in a list."""
        return score > 0

    def recommend(self, job: Job, users: Int32Array | SparseMatrix, query: Query) -> RankedLists:
        if isinstance(users, SparseMatrix):
            profiles = to_sparse_rows(users)
        else:
            profiles = [self.profiles[user] for user in users.tolist()]
        tie_ranks = query.tie_ranks.tolist()
        list_lengths = []
        recommendations = []
        profiles_and_limits = zip(track_progress(job, profiles), query.limits.tolist(), strict=True)
        for user_position, (profile, limit) in enumerate(profiles_and_limits):
            scores = self.score_items(profile, query)
            if query.include_seen:
                user = None if isinstance(users, SparseMatrix) else int(users[user_position])
                scores |= self.score_rated_items(profile, user, query.score_range)
            eligible_items = _filter_items(scores, query, user_position)
            top_items = _select_top_items(eligible_items, scores, tie_ranks, limit)
            list_lengths.append(len(top_items))
            recommendations += [(item, scores[item]) for item in top_items]
            check_memory(job, len(recommendations))
        return RankedLists(
            indptr=build_indptr(to_int32_array(list_lengths)),
            items=to_int32_array(item for item, _ in recommendations),
            scores=to_float64_array(score for _, score in recommendations),
        )

    def compute_scores(
        self, job: Job, users: Int32Array, items: Int32Array, score_range: Interval | None
    ) -> Float64Array:
        pairs = zip(track_progress(job, users.tolist()), items.tolist(), strict=True)
        return to_float64_array(self.score_pair(self.profiles[user], item, user, score_range) for user, item in pairs)

    def compute_score(self, user: int, item: int) -> float:
        job = Job(thread_count=1, simd_level=None, memory_budget=0, progress_callback=None)
        scores = self.compute_scores(job, to_int32_array([user]), to_int32_array([item]), None)
        return float(scores[0])

    def explain(
        self, job: Job, users: Int32Array, items: Int32Array, like: Interval, new_profiles: SparseMatrix | None = None
    ) -> Contributions:
        profiles = self.profiles if new_profiles is None else to_sparse_rows(new_profiles)
        pair_indices = []
        terms = []
        ratings = []
        supporter_ratings = []
        like_counts = []
        pairs = zip(track_progress(job, users.tolist()), items.tolist(), strict=True)
        for pair_index, (row, item) in enumerate(pairs):
            user = row if new_profiles is None else None
            for term in self.compute_terms(profiles[row], item, user):
                pair_indices.append(pair_index)
                terms.append(term)
                ratings.append(math.nan if user is None else self.ratings.by_user[user][term.rated_item])
                supporter_ratings.append([self.ratings.by_item[item][supporter] for supporter in term.supporters])
                like_counts.append(_count_pair(self.ratings, like, term.rated_item, item, excluded_user=user))
        return Contributions(
            pair_indices=to_int32_array(pair_indices),
            rated_items=to_int32_array(term.rated_item for term in terms),
            ratings=to_float64_array(ratings),
            contributions=to_float64_array(term.contribution for term in terms),
            supports=to_int32_array(len(term.supporters) or term.stored_support for term in terms),
            low_ratings=to_float64_array(min(values, default=math.inf) for values in supporter_ratings),
            high_ratings=to_float64_array(max(values, default=-math.inf) for values in supporter_ratings),
            like_counts=_to_count_arrays(like_counts),
        )

    def count_co_raters(self, job: Job, like: Interval, items: Int32Array, other_items: Int32Array) -> CoRaterCounts:
        return _count_pairs(job, self.ratings, like, items, other_items)

    def compute_deviation(self, item: int, other_item: int) -> float:
        co_raters = self.ratings.find_co_raters(item, other_item)
        if not co_raters:
            return math.nan
        return compute_deviation(self.ratings, item, other_item, co_raters)

    def copy_votes(self) -> Votes | None:
        return None

    def update(self, job: Job, changes: RatingChanges) -> bool:
        """Return False: the reference defines an update as a new fit."""
        return False


def count_co_raters(
    job: Job, ratings: SparseMatrix, like: Interval, items: Int32Array, other_items: Int32Array
) -> CoRaterCounts:
    return _count_pairs(job, to_rating_matrix(ratings), like, items, other_items)


def _count_pairs(
    job: Job, ratings: RatingMatrix, like: Interval, items: Int32Array, other_items: Int32Array
) -> CoRaterCounts:
    pairs = zip(track_progress(job, items.tolist()), other_items.tolist(), strict=True)
    return _to_count_arrays([_count_pair(ratings, like, item, other_item) for item, other_item in pairs])


def _count_pair(
    ratings: RatingMatrix, like: Interval, item: int, other_item: int, excluded_user: int | None = None
) -> tuple[int, int, int]:
    """Return the fields of `CoRaterCounts` for one pair."""
    low, high = like
    co_raters = ratings.find_co_raters(item, other_item, excluded_user)
    likers = [user for user in co_raters if low <= ratings.by_item[item][user] <= high]
    co_likers = [user for user in likers if low <= ratings.by_item[other_item][user] <= high]
    return len(co_raters), len(likers), len(co_likers)


def _to_count_arrays(counts_by_pair: list[tuple[int, int, int]]) -> CoRaterCounts:
    field_indices = range(len(CoRaterCounts._fields))
    return CoRaterCounts._make(to_int32_array(counts[index] for counts in counts_by_pair) for index in field_indices)


def _filter_items(items: Iterable[int], query: Query, user_position: int) -> set[int]:
    """Return the items that the query allows for the user at this position of the batch."""
    eligible_items = {item for item in items if query.is_allowed is None or query.is_allowed[item]}
    if query.candidates is not None:
        eligible_items &= set(query.candidates.get_row(user_position).tolist())
    if query.exclusions is not None:
        eligible_items -= set(query.exclusions.get_row(user_position).tolist())
    return eligible_items


def _select_top_items(items: set[int], scores: dict[int, float], tie_ranks: list[int], limit: int) -> list[int]:
    """Return at most `limit` items, by descending score and then by ascending tie rank."""
    return heapq.nsmallest(limit, items, key=lambda item: (-scores[item], tie_ranks[item]))
