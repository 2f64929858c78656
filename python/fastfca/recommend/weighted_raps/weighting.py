"""How much each rating counts: as an input of its user's scores, and as evidence in the fit.

Every weight depends only on its own user's ratings, so a visitor gets the same as a known user.
"""

from typing import NamedTuple

import numpy as np

from ...array_types import Array, Float32Array, Float64Array
from ...backend.array_ops import argsort_stable, mask_run_starts
from ...csr import Csr, compute_row_positions, expand_row_indices
from ...validation import Interval

#: A rating just outside the liked interval counts as this fraction of a like: as evidence, and as an input.
UNLIKED_CONFIDENCE = 0.6
UNLIKED_INPUT_WEIGHT = 0.35
#: Both fall by this much over the width of the scale.
DISTANCE_SLOPE = 0.3
#: However old a rating is, it keeps this fraction of its long-term input.
MIN_RECENCY_WEIGHT = 0.05
#: The short-term input has fallen to a quarter at this age.
SHORT_TERM_AGE = 2.0
#: A count is raised to at least this, since a rating may come with 0 hours.
MIN_COUNT = 0.1
#: The strength of a count stays within this factor of 1, so that no outlier decides a list.
MAX_STRENGTH = 10.0


class RatingScale(NamedTuple):
    like: Interval
    scale: Interval

    def compute_distances(self, values: Float64Array) -> Float32Array:
        """Return each rating's distance from the liked interval as a fraction of the scale; 0 or less inside it."""
        like_low, like_high = self.like
        low, high = self.scale
        return (np.maximum(like_low - values, values - like_high) / (high - low or 1)).astype(np.float32)

    def compute_preferences(self, values: Float64Array) -> Float32Array:
        """Return 1 for a like, 0 for a dislike, and a fraction for any other rating.

        A dislike is outside the liked interval, and on the far side of the middle of the scale.
        """
        preferences = weight_by_distance(self.compute_distances(values), UNLIKED_INPUT_WEIGHT)
        middle = sum(self.scale) / 2
        like_low, like_high = self.like
        if like_low + like_high > 2 * middle:
            preferences[values < min(middle, like_low)] = 0
        elif like_low + like_high < 2 * middle:
            preferences[values > max(middle, like_high)] = 0
        return preferences


def weight_by_distance(distances: Float32Array, unliked_weight: float) -> Float32Array:
    return np.where(distances <= 0, np.float32(1), unliked_weight - DISTANCE_SLOPE * np.minimum(distances, 1))


def compute_strengths(rows: Csr, counts: Float64Array) -> Float32Array:
    """Return the cube root of each count, relative to the geometric mean of its user's counts."""
    log_counts = np.log(np.maximum(counts, MIN_COUNT))
    log_counts -= reduce_rows(np.add, rows, log_counts) / rows.row_lengths.repeat(rows.row_lengths)
    strengths: Float32Array = np.exp(log_counts / 3).clip(1 / MAX_STRENGTH, MAX_STRENGTH).astype(np.float32)
    return strengths


def compute_ages(rows: Csr, times: Array) -> Float32Array:
    """Return how many of the user's ratings are later, with the others at the same time counting half."""
    users = expand_row_indices(rows.indptr)
    newest_first = np.argsort(times)[::-1]
    order = newest_first[argsort_stable(users[newest_first])]
    group_starts = np.flatnonzero(mask_run_starts(times[order]) | mask_run_starts(users))
    group_sizes = np.diff(group_starts, append=len(order))
    group_ages = compute_row_positions(rows.indptr)[group_starts] + (group_sizes - 1) / 2
    ages = np.empty(len(order), np.float32)
    ages[order] = np.repeat(group_ages, group_sizes)
    return ages


def compute_long_term_recency(rows: Csr, ages: Float32Array, half_life: float) -> Float32Array:
    return _divide_by_row_maximum(rows, MIN_RECENCY_WEIGHT + (1 - MIN_RECENCY_WEIGHT) * half_life / (half_life + ages))


def compute_short_term_recency(rows: Csr, ages: Float32Array) -> Float32Array:
    return _divide_by_row_maximum(rows, np.square(SHORT_TERM_AGE / (SHORT_TERM_AGE + ages)))


def _divide_by_row_maximum(rows: Csr, recency: Array) -> Float32Array:
    """Ratings that share one time all have the middle age of their group; the newest should still have full weight."""
    normalized: Float32Array = recency / reduce_rows(np.maximum, rows, recency)
    return normalized


def reduce_rows(operation: np.ufunc, rows: Csr, values: Array) -> Array:
    """Return, for each entry, the reduction of the values in its row."""
    row_lengths = rows.row_lengths
    is_filled = row_lengths > 0
    reduced: Array = operation.reduceat(values, rows.indptr[:-1][is_filled])
    return reduced.repeat(row_lengths[is_filled])


def compute_inputs(
    rows: Csr,
    preferences: Float32Array,
    strengths: Float32Array | None,
    ages: Float32Array | None,
    half_life: float | None,
) -> Float64Array:
    """Return each rating's long-term and short-term input, as two float32 instead of the kernel's one float64."""
    weights = preferences if strengths is None else preferences * strengths
    inputs = weights.repeat(2).reshape(-1, 2)
    if ages is not None and half_life is not None:
        inputs[:, 0] *= compute_long_term_recency(rows, ages, half_life)
        inputs[:, 1] *= compute_short_term_recency(rows, ages)
    return inputs.view(np.float64).ravel()
