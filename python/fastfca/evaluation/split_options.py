"""Validating and resolving the arguments of `split` and `folds`."""

from collections.abc import Iterable
from numbers import Real
from typing import Literal

import numpy as np

from ..array_types import Array, BoolArray
from ..data.ratings import Ratings
from ..errors import ArgumentError
from ..ids.vocabulary import Vocabulary
from ..input_types import Id
from ..messages import format_count
from ..validation import validate_integer, validate_number

SplitCriterion = Literal["time", "random", "items", "cut"]

_DEFAULT_HIDDEN_FRACTION = 0.2


def create_generator(seed: int) -> np.random.Generator:
    return np.random.default_rng(validate_integer("seed", seed, minimum=0))


def compute_sample_size(fraction: float, population_size: int) -> int:
    """Any fraction above 0 selects at least one."""
    if fraction == 0:
        return 0
    return max(round(fraction * population_size), 1)


def validate_hidden(hidden: float | None) -> float:
    if hidden is None:
        return _DEFAULT_HIDDEN_FRACTION
    if isinstance(hidden, Real) and hidden >= 1 and float(hidden).is_integer():
        hint = f"To hide each user's last {format_count(int(hidden), 'rating')}, pass `last={int(hidden)}`"
        raise ArgumentError("hidden", f"must be a fraction below 1, not {hidden:g}", hint=hint)
    return validate_number("hidden", hidden, 0, 1)


def require_times(ratings: Ratings, parameter: str) -> Array:
    """Return the times of the input lines."""
    times = ratings._get_lines().records.times
    if times is None:
        hint = 'Name their column with `timestamp=`, or pass `by="random"`'
        raise ArgumentError(parameter, "needs timestamps, which these ratings lack", hint=hint)
    return times


def mask_test_users(users: Vocabulary, test_users: float | Iterable[Id], random: np.random.Generator) -> BoolArray:
    if isinstance(test_users, Real):
        fraction = validate_number("test_users", test_users, 0, 1)
        return random.permutation(len(users)) < compute_sample_size(fraction, len(users))
    is_test_user = np.zeros(len(users), bool)
    is_test_user[users.get_indices(test_users, "user")] = True
    return is_test_user
