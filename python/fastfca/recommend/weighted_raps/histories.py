"""Users' weighted ratings, from which the votes are learnt."""

from collections.abc import Iterable
from typing import Any, NamedTuple

import numpy as np

from ...array_types import Array, BoolArray, Float32Array, Float64Array
from ...csr import Csr
from ...kernel_types import SparseMatrix, WeightMatrix
from . import weighting
from .weighting import RatingScale

#: A user's pairs of items take quadratic time, so the fit uses a sample of about this many ratings of a longer history.
MAX_HISTORY_LENGTH = 2048
_HASH_RANGE = 2.0**64


class Histories(NamedTuple):
    """Every array is aligned with the entries of `rows`, whose columns are the model's items."""

    rows: Csr
    #: 1 for a like and 0 for a dislike.
    preferences: Float32Array
    #: The entries of the matrix X of docs/methods.md.
    confidences: Float32Array
    #: These two are None without counts.
    strengths: Float32Array | None
    is_repeated: BoolArray | None
    #: These two are None without times.
    times: Array | None
    ages: Float32Array | None

    @classmethod
    def from_ratings(
        cls, ratings: SparseMatrix, times: Array | None, counts: Float64Array | None, scale: RatingScale
    ) -> Histories:
        rows, values = ratings
        preferences = scale.compute_preferences(values)
        confidences = weighting.weight_by_distance(scale.compute_distances(values), weighting.UNLIKED_CONFIDENCE)
        strengths = None
        is_repeated = None
        if counts is not None:
            strengths = weighting.compute_strengths(rows, counts)
            confidences *= np.sqrt(strengths)
            is_repeated = counts > 1
        ages = None if times is None else weighting.compute_ages(rows, times)
        return cls(rows, preferences, confidences, strengths, is_repeated, times, ages)

    def filter_entries(self, entry_mask: BoolArray) -> Histories:
        """Return the same users with only these ratings."""
        arrays = (None if array is None else array.compress(entry_mask) for array in self[1:])
        return Histories._make([self.rows.filter_entries(entry_mask), *arrays])

    def drop_dislikes(self) -> Histories:
        return self if self.preferences.all() else self.filter_entries(self.preferences > 0)

    def take_users(self, user_indices: Array) -> Histories:
        positions = self.rows.find_entry_positions(user_indices)
        arrays = (None if array is None else array[positions] for array in self[1:])
        return Histories._make([self.rows.take_rows(user_indices), *arrays])

    def concatenate(self, other: Histories) -> Histories:
        """Return these users followed by others, who have times if these do."""
        pairs: Iterable[Any] = zip(self[1:], other[1:], strict=True)
        arrays = (None if pair[0] is None else np.concatenate(pair) for pair in pairs)
        return Histories._make([Csr.concatenate([self.rows, other.rows]), *arrays])

    def compute_inputs(self, half_life: float | None) -> Float64Array:
        return weighting.compute_inputs(self.rows, self.preferences, self.strengths, self.ages, half_life)

    def build_matrix(self, length_exponent: float) -> WeightMatrix:
        """Return the confidences, each divided by this power of its user's number of ratings."""
        row_lengths = self.rows.row_lengths
        user_weights = np.maximum(row_lengths, 1).astype(np.float32) ** -length_exponent
        return WeightMatrix(self.rows, self.confidences * user_weights.repeat(row_lengths))

    def hash_users(self) -> Array:
        """Return a pseudo-random uint64 for each user. It depends only on the user's items, not on the partition."""
        sums = np.zeros(len(self.rows.indices) + 1, np.uint64)
        _mix_bits(np.arange(1, self.rows.column_count + 1, dtype=np.uint64))[self.rows.indices].cumsum(out=sums[1:])
        return _mix_bits(np.diff(sums[self.rows.indptr]))

    def draw_entry_numbers(self) -> Float64Array:
        """Return a pseudo-random number from 0 to 1 for each rating."""
        keys = self.hash_users().repeat(self.rows.row_lengths) + self.rows.indices.astype(np.uint64)
        return to_unit_interval(_mix_bits(keys))

    def sample_long_histories(self) -> Histories:
        row_lengths = self.rows.row_lengths
        if row_lengths.max(initial=0) <= MAX_HISTORY_LENGTH:
            return self
        return self.filter_entries(self.draw_entry_numbers() * row_lengths.repeat(row_lengths) <= MAX_HISTORY_LENGTH)


def to_unit_interval(hashes: Array) -> Float64Array:
    return hashes.astype(np.float64) / _HASH_RANGE


def _mix_bits(keys: Array) -> Array:
    """The output function of SplitMix64 (Steele et al. 2014)."""
    keys = (keys ^ (keys >> 30)) * np.uint64(0xBF58476D1CE4E5B9)
    keys = (keys ^ (keys >> 27)) * np.uint64(0x94D049BB133111EB)
    mixed: Array = keys ^ (keys >> 31)
    return mixed
