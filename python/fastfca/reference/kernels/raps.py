"""The RAPS model, and its statistics for distributed fitting."""

import math
from collections.abc import Iterable

import numpy as np

from ...array_types import Array
from ...kernel_types import Job, Query, SparseMatrix
from ...validation import Interval
from ..algorithms import raps
from ..algorithms.ratings import RatingMatrix, SparseVector, Term
from .conversion import to_rating_matrix
from .model import Model, can_store_table
from .runtime import track_progress

#: Each bitset of the statistics is padded to whole uint64 words.
WORD_BITS = 64


class RapsModel(Model):
    def __init__(self, ratings: RatingMatrix, like: Interval, vote_table: list[list[int]] | None) -> None:
        super().__init__(ratings, profiles=ratings.by_user)
        self.like = like
        #: Each item's votes, or None to compute them on demand. One table serves all users, because a user's own
        #: ratings do not affect the votes for the items that the user has not rated.
        self.vote_table = vote_table

    def score_items(self, profile: SparseVector, query: Query) -> dict[int, float]:
        return raps.score_items(profile, self.like, self._get_votes)

    def compute_terms(self, profile: SparseVector, item: int, user: int | None) -> Iterable[Term]:
        if self.ratings.by_user:
            return raps.iter_terms(self.ratings, profile, item, self.like, user)
        voters = [other for other in raps.select_liked(profile, self.like) if other != item]
        return [Term(voter, 1.0, []) for voter in voters if item in self._get_votes(voter)]

    def _get_votes(self, item: int) -> list[int]:
        if self.vote_table is None:
            return raps.compute_votes(self.ratings, item, self.like)
        return self.vote_table[item]


def fit_raps(job: Job, ratings: SparseMatrix, like: Interval, max_table_bytes: int) -> Model:
    rating_matrix = to_rating_matrix(ratings)
    item_count = ratings.structure.column_count
    vote_table = None
    if can_store_table(item_count, max_table_bytes):
        items = track_progress(job, range(item_count))
        vote_table = [raps.compute_votes(rating_matrix, item, like) for item in items]
    return RapsModel(rating_matrix, like, vote_table)


def compute_raps_statistics(job: Job, ratings: SparseMatrix, like: Interval, item_range: tuple[int, int]) -> Array:
    """Return each item's votes and vetoes. It vetoes the items that one of its likers rated outside `like`."""
    rating_matrix = to_rating_matrix(ratings)
    start, end = item_range
    word_count = math.ceil(ratings.structure.column_count / WORD_BITS)
    flags = np.zeros((end - start, 2, word_count * WORD_BITS), bool)
    for item, (votes, vetoes) in zip(range(start, end), flags, strict=True):
        likers = raps.select_liked(rating_matrix.by_item[item], like)
        co_rated_items = [other_item for user in likers for other_item in rating_matrix.by_user[user]]
        votes[raps.compute_votes(rating_matrix, item, like)] = True
        vetoes[co_rated_items] = True
        vetoes &= ~votes
    return np.packbits(flags, bitorder="little").view(np.uint64)


def restore_raps(job: Job, item_count: int, like: Interval, statistics: Array) -> Model:
    bits = np.unpackbits(statistics.view(np.uint8), bitorder="little")
    flags = bits.view(bool).reshape(item_count, 2, -1)[:, :, :item_count]
    # A veto from any set of users cancels the votes from all others.
    vote_table = [np.flatnonzero(votes & ~vetoes).tolist() for votes, vetoes in flags]
    return RapsModel(RatingMatrix([], item_count), like, vote_table)
