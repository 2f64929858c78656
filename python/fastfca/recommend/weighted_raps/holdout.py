"""The validation split: a deterministic sample of the users, each with a few ratings held out."""

from functools import partial
from operator import add
from typing import Any, NamedTuple

import numpy as np

from ...array_types import BoolArray, Int64Array
from .corpus import Corpus
from .histories import Histories, to_unit_interval
from .weighting import reduce_rows

#: The sample has about this many users or ratings, whichever is less.
MAX_SAMPLE_USERS = 10_000
MAX_SAMPLE_RATINGS = 200_000
HELD_OUT_FRACTION = 0.2
#: Where there are times, the held-out ratings are the last ones, and at most this many besides ties.
MAX_HELD_OUT_RATINGS = 5
#: This fraction of the ratings is recent, for an item's trend.
RECENT_FRACTION = 0.1
_MAJORITY_FRACTION = 0.5


class Sample(NamedTuple):
    """The users whose hash, as a fraction of its range, is at most `fraction`."""

    fraction: float
    histories: Histories

    @classmethod
    def from_corpus(cls, corpus: Corpus) -> Sample:
        user_count, rating_count = corpus.aggregate(_count_users_and_ratings, add)
        fraction = min(1.0, MAX_SAMPLE_USERS / user_count, MAX_SAMPLE_RATINGS / rating_count)
        histories = corpus.aggregate(partial(_take_sample, fraction=fraction), Histories.concatenate)
        # The partitions arrive in any order. Identical histories have one hash, so there may be far too many.
        order = np.argsort(histories.hash_users(), kind="stable")
        return cls(fraction, histories.take_users(order[: 2 * MAX_SAMPLE_USERS]))

    def find_recent_start(self) -> Any:
        """Return the time from which ratings are recent."""
        times = self.histories.times
        if times is None or len(times) == 0:
            return np.inf
        return np.quantile(times, 1 - RECENT_FRACTION, method="lower")

    def compute_returning_fraction(self) -> float:
        """Return the fraction of users who have both recent and earlier ratings, or 0 without a shared clock."""
        rows = self.histories.rows
        times = self.histories.times
        if times is None or len(times) == 0:
            return 0.0
        row_starts = rows.indptr[:-1][rows.row_lengths > 0]
        first_times = np.minimum.reduceat(times, row_starts)
        # If most histories begin at one time, a time is a position in the user's own history.
        if np.mean(first_times == first_times.min()) > _MAJORITY_FRACTION:
            return 0.0
        recent_start = self.find_recent_start()
        return float(np.mean((first_times < recent_start) & (np.maximum.reduceat(times, row_starts) >= recent_start)))


def _count_users_and_ratings(histories: Histories) -> Int64Array:
    return np.array([histories.rows.row_count, len(histories.rows.indices)])


def _mask_sample(histories: Histories, fraction: float) -> BoolArray:
    return to_unit_interval(histories.hash_users()) <= fraction


def _take_sample(histories: Histories, fraction: float) -> Histories:
    return histories.take_users(np.flatnonzero(_mask_sample(histories, fraction)))


def mask_held_out(histories: Histories) -> BoolArray:
    """Mark each user's last ratings; or random ones, if they all have the same time or none. One always remains."""
    rows = histories.rows
    numbers = histories.draw_entry_numbers()
    is_random_pick: BoolArray = (numbers < HELD_OUT_FRACTION) & (numbers < reduce_rows(np.maximum, rows, numbers))
    ages = histories.ages
    if ages is None:
        return is_random_pick
    min_ages = reduce_rows(np.minimum, rows, ages)
    max_ages = reduce_rows(np.maximum, rows, ages)
    target_counts = np.minimum(HELD_OUT_FRACTION * rows.row_lengths, MAX_HELD_OUT_RATINGS).repeat(rows.row_lengths)
    is_last = ((ages + 1 <= target_counts) | (ages == min_ages)) & (ages < max_ages)
    return np.where(min_ages == max_ages, is_random_pick, is_last)


def remove_held_out(histories: Histories, fraction: float) -> Histories:
    """Return the histories as they were before the held-out ratings of the users in the sample of this `fraction`."""
    user_indices = np.flatnonzero(_mask_sample(histories, fraction))
    is_kept = np.ones(len(histories.rows.indices), bool)
    is_kept[histories.rows.find_entry_positions(user_indices)] = ~mask_held_out(histories.take_users(user_indices))
    remaining = histories.filter_entries(is_kept)
    if remaining.ages is None:
        return remaining
    # The remaining ratings are younger by the number removed. If they all have one time, any equal age will do.
    row_lengths = remaining.rows.row_lengths
    removed_counts = (histories.rows.row_lengths - row_lengths).astype(np.float32)
    return remaining._replace(ages=np.maximum(remaining.ages - removed_counts.repeat(row_lengths), 0))
