"""Splits that hide whole pairs of user and item."""

import numpy as np

from ..array_types import Array, BoolArray
from ..data.ratings import Ratings
from ..errors import InputError
from .split_options import SplitCriterion, compute_sample_size, require_times
from .splits import Split
from .user_order import rank_within_users

# Without this, ⌊(1 − 0.3) × 10⌋ would be 6.
_FLOOR_TOLERANCE = 1e-9


def mask_fraction(
    ratings: Ratings, fraction: float, by: SplitCriterion | None, random: np.random.Generator
) -> tuple[BoolArray, str]:
    """Return the ratings to hide, and the description of the split."""
    percentage = f"{100 * fraction:g}%"
    if by == "items":
        return _mask_random_items(ratings, fraction, random), f"random {percentage} of the items"
    if by == "time":
        require_times(ratings, "by")
    if by == "random" or ratings._times is None:
        is_hidden = _mask_last_fraction(ratings, fraction, random.permutation(len(ratings)))
        return is_hidden, f"random {percentage} of each user"
    return _mask_last_fraction(ratings, fraction, ratings._times), f"last {percentage} of each user"


def _mask_random_items(ratings: Ratings, fraction: float, random: np.random.Generator) -> BoolArray:
    """Flag the ratings of a random set of items, except the first of a user who rated no other item."""
    item_ranks = random.permutation(ratings.n_items)[ratings._rows.indices]
    visible_item_count = ratings.n_items - compute_sample_size(fraction, ratings.n_items)
    is_hidden: BoolArray = (item_ranks >= visible_item_count) & (rank_within_users(ratings, item_ranks) > 0)
    return is_hidden


def _mask_last_fraction(ratings: Ratings, fraction: float, sort_keys: Array) -> BoolArray:
    """Flag the last `fraction` of each user's ratings in the order of `sort_keys`."""
    row_lengths = ratings._rows.row_lengths
    visible_counts = np.maximum(np.floor((1 - fraction) * row_lengths + _FLOOR_TOLERANCE), 1)
    is_hidden: BoolArray = rank_within_users(ratings, sort_keys) >= visible_counts.repeat(row_lengths)
    return is_hidden


def split_entries(ratings: Ratings, is_hidden: BoolArray, description: str) -> Split:
    if not is_hidden.any():
        problem = "this split hides nothing: it needs `hidden=` above 0, and a test user with enough ratings"
        raise InputError(problem, parameter="hidden")
    result = Split(ratings._select(~is_hidden), ratings._select(is_hidden))
    result._is_time_cut = False
    result._describe(description)
    return result
