"""Slope One: Lemire & Maclachlan (2005), with the filter on predictions of Ignatov & Kornilov (2015)."""

from collections.abc import Iterable
from typing import TYPE_CHECKING, get_args, overload

import numpy as np

from ..array_types import Array, Float64Array
from ..backend.dispatch import kernels
from ..data.ratings import Ratings
from ..errors import InputError
from ..ids.vocabulary import is_one_id
from ..input_types import Id, OneOrManyIds
from ..kernel_types import Contributions, Job, SlopeOneScheme, SparseMatrix
from ..pickling import expose_at_top_level
from ..validation import Interval, validate_choice
from .base import Recommender
from .model_state import ModelState, compute_max_table_bytes
from .partitions import RatingPartitions, RowRange, compute_table
from .training_data import MergedStatistics

if TYPE_CHECKING:
    from .._core import Model

_SCHEMES = get_args(SlopeOneScheme)
_STATISTICS_KEY = "sums"
# A sum of differences and a count, both float64.
_PAIR_BYTES = 16


@expose_at_top_level
class SlopeOne(Recommender):
    """Slope One as published. An item's score is its predicted rating, clipped to the scale but ranked unclipped.

    Args:
        scheme: "basic", "weighted" or "bipolar".
        like: Recommend only items predicted inside this interval. None recommends any.

    Raises:
        InputError: `scheme` is unknown, or `like` is not an interval.

    Example:
        >>> import fastfca as ff
        >>> ratings = {"u1": {"a": 2, "b": 4}, "u2": {"a": 1}}
        >>> ff.SlopeOne().fit(ratings).predict("u2", "b")
        3.0
    """

    _predicts_ratings = True

    def __init__(self, scheme: SlopeOneScheme = "basic", like: Interval | None = None) -> None:
        self.scheme = scheme
        self.like = like
        super().__init__()

    # A `str` is one id, although it is also an iterable of strings.
    @overload
    def predict(self, users: Id, items: Id) -> float: ...  # type: ignore[overload-overlap]
    @overload
    def predict(self, users: Iterable[Id], items: OneOrManyIds) -> Float64Array: ...
    @overload
    def predict(self, users: Id, items: Iterable[Id]) -> Float64Array: ...
    def predict(self, users: OneOrManyIds, items: OneOrManyIds) -> float | Float64Array:
        """Predict ratings. An item that the user has rated is predicted as if they had not.

        Args:
            users, items: One id each; or many, which pair up in order or with one id of the other kind.

        Returns:
            A float for one pair, or an array for many; NaN where there is no prediction.

        Raises:
            UnknownIdError: A user or an item is not in the ratings.
        """
        if not (is_one_id(users) and is_one_id(items)):
            return self.score_pairs(users, items)
        with self._holder.lock:
            state = self._get_state()
            training_data = state.training_data
            user_index = training_data.users.get_index(users, "user")
            item_index = training_data.items.get_index(items, "item")
            prediction = state.backend_model.compute_score(user_index, item_index)
        low, high = training_data.scale
        # Comparisons leave NaN as it is.
        if prediction < low:
            return low
        if prediction > high:
            return high
        return prediction

    def deviation(self, j: Id, i: Id) -> float:
        """Return the mean of rating(j) − rating(i) over the users who rated both items, or NaN if nobody did.

        Raises:
            UnknownIdError: An item is not in the ratings.
        """
        if not (is_one_id(j) and is_one_id(i)):
            raise InputError("a deviation is between two single items")
        with self._holder.lock:
            state = self._get_state()
            items = state.training_data.items
            return state.backend_model.compute_deviation(items.get_index(j, "item"), items.get_index(i, "item"))

    def _validate_params(self) -> None:
        super()._validate_params()
        validate_choice("scheme", self.scheme, _SCHEMES)

    def _fit_backend_model(self, job: Job, ratings: Ratings, like: Interval) -> "Model":
        matrix = SparseMatrix(ratings._rows, ratings._values)
        return kernels.fit_slope_one(job, matrix, self.scheme, ratings.scale, compute_max_table_bytes(len(ratings)))

    def _compute_statistics(self, partitions: RatingPartitions, like: Interval) -> dict[str, Array]:
        scheme = self.scheme
        scale = partitions.item_statistics.scale

        def compute_rows(job: Job, matrix: SparseMatrix, row_range: RowRange) -> Array:
            return kernels.compute_slope_one_statistics(job, matrix, scheme, scale, row_range)

        polarity_count = 2 if scheme == "bipolar" else 1
        # The table is triangular: row j has the pairs with each i < j.
        row_bytes = _PAIR_BYTES * polarity_count * np.arange(len(partitions.item_statistics.items))
        return {_STATISTICS_KEY: _downcast_exactly(compute_table(partitions, row_bytes, compute_rows, np.add))}

    def _restore_backend_model(self, job: Job, statistics: MergedStatistics, like: Interval) -> "Model":
        sums = statistics.arrays[_STATISTICS_KEY]
        return kernels.restore_slope_one(job, len(statistics.items), self.scheme, statistics.scale, sums)

    def _transform_ratings(
        self, state: ModelState, ratings: SparseMatrix, times: Array | None, counts: Float64Array | None
    ) -> Float64Array:
        return ratings.values

    def _postprocess_scores(self, state: ModelState, scores: Float64Array) -> Float64Array:
        low, high = state.item_statistics.scale
        return np.minimum(np.maximum(scores, low), high)

    def _postprocess_contributions(self, state: ModelState, terms: Contributions) -> Float64Array:
        """Distribute what clipping changes in a prediction over its terms, in proportion to their weights."""
        pair_indices = terms.pair_indices
        weights = np.ones(len(pair_indices)) if state.params["scheme"] == "basic" else terms.supports
        fractions: Float64Array = weights / np.bincount(pair_indices, weights)[pair_indices]
        predictions = np.bincount(pair_indices, terms.contributions).astype(np.float64)
        corrections = self._postprocess_scores(state, predictions) - predictions
        return terms.contributions + fractions * corrections[pair_indices]


def _downcast_exactly(values: Float64Array) -> Array:
    """Whole or half stars give sums that fit a narrower type, which makes a saved model a quarter or half as large."""
    for dtype in (np.int16, np.float32):
        with np.errstate(invalid="ignore", over="ignore"):
            narrowed = values.astype(dtype)
        if np.array_equal(narrowed, values):
            return narrowed
    return values
