"""Sums over each item's raters, and the factors for a recommended item that follow from them."""

from functools import partial
from operator import add
from typing import Any, NamedTuple

import numpy as np

from ...array_types import Array, Float64Array
from .corpus import Corpus
from .histories import Histories

#: How far an item's factor follows the fraction of its raters who liked it.
LIKE_RATE_EXPONENT = 0.3
#: Each rate of an item is smoothed with this many average ratings.
PRIOR_RATING_COUNT = 5
_MAX_TREND_CORRELATION = 1 / (1 + PRIOR_RATING_COUNT)


class ItemSums(NamedTuple):
    """Each array has an element for each item."""

    rating_counts: Float64Array
    like_counts: Float64Array
    preference_sums: Float64Array
    confidence_sums: Float64Array
    repeat_counts: Float64Array
    #: The ratings from the start of the recent period on.
    recent_counts: Float64Array
    #: The sum of the raters' numbers of ratings.
    pair_counts: Float64Array
    user_count: int

    @classmethod
    def from_corpus(cls, corpus: Corpus, recent_start: Any) -> ItemSums:
        return corpus.aggregate(partial(_sum_histories, recent_start=recent_start), _add_sums)

    @property
    def popularities(self) -> Float64Array:
        return np.maximum(self.rating_counts, 1)

    def compute_tail_fraction(self, head_size: int) -> float:
        """Return the fraction of the ratings that are not of the `head_size` most rated items."""
        return float(np.sort(self.rating_counts)[:-head_size].sum() / self.rating_counts.sum())

    def compute_quality_factors(self) -> Float64Array:
        like_rates = _smooth_rates(self.like_counts, self.confidence_sums, min_total=1)
        return like_rates**LIKE_RATE_EXPONENT

    def compute_trends(self) -> Float64Array:
        """Return the fraction of each item's ratings that are recent, relative to that of all ratings.

        The fractions are shrunk toward that mean as in a beta-binomial model, so differences by chance are no trend.
        """
        is_rated = self.rating_counts > 0
        counts = self.rating_counts[is_rated]
        mean_rate = self.recent_counts.sum() / counts.sum()
        if not 0 < mean_rate < 1:
            return np.ones(len(is_rated))
        squared_deviations = (self.recent_counts[is_rated] - mean_rate * counts) ** 2
        chi_square = (squared_deviations / counts).sum() / (mean_rate * (1 - mean_rate))
        # The moment estimate of the correlation between two ratings of one item.
        correlation = np.clip((chi_square - len(counts)) / max((counts - 1).sum(), 1), 0, _MAX_TREND_CORRELATION)
        excess_counts = self.recent_counts / mean_rate - self.rating_counts
        trends: Float64Array = 1 + correlation * excess_counts / (1 + correlation * (self.rating_counts - 1))
        return trends

    def compute_repeat_rates(self) -> Float64Array:
        return _smooth_rates(self.repeat_counts, self.rating_counts, min_total=0)


def _smooth_rates(numerators: Float64Array, denominators: Float64Array, min_total: float) -> Float64Array:
    prior_rate = max(numerators.sum(), min_total) / denominators.sum()
    rates: Float64Array = (numerators + PRIOR_RATING_COUNT * prior_rate) / (denominators + PRIOR_RATING_COUNT)
    return rates


def _sum_histories(histories: Histories, recent_start: Any) -> ItemSums:
    rows = histories.rows
    # `bincount` would otherwise convert the indices in each call.
    items = rows.indices.astype(np.intp)

    def sum_by_item(terms: Array | None) -> Float64Array:
        return np.bincount(items, terms, rows.column_count).astype(np.float64)

    zeros = np.zeros(rows.column_count)
    row_lengths = rows.row_lengths
    return ItemSums(
        rating_counts=sum_by_item(None),
        like_counts=sum_by_item(histories.preferences == 1),
        preference_sums=sum_by_item(histories.preferences),
        confidence_sums=sum_by_item(np.where(histories.preferences == 1, 1, np.minimum(histories.confidences, 1))),
        repeat_counts=zeros if histories.is_repeated is None else sum_by_item(histories.is_repeated),
        recent_counts=zeros if histories.times is None else sum_by_item(histories.times >= recent_start),
        pair_counts=sum_by_item(row_lengths.repeat(row_lengths)),
        user_count=int(np.count_nonzero(row_lengths)),
    )


def _add_sums(left: ItemSums, right: ItemSums) -> ItemSums:
    return ItemSums._make(map(add, left, right, strict=True))
