"""`Split`: a training set and a hidden test set."""

import numpy as np

from ..array_types import Array
from ..backend.array_ops import encode_pairs, find_sorted
from ..csr import expand_row_indices
from ..data.ratings import Ratings, RatingsLike
from ..errors import InputError
from ..messages import format_count
from ..validation import validate_choice


class Split:
    """Ratings to fit on, and hidden ratings to test on.

    If every hidden rating is later than every visible one, `evaluate` treats the split as a cut in time.

    Args:
        train, test: `Ratings`, or anything that its constructor takes.
        include_seen: Whether `test` may hold repeat purchases, and lists may hold items that the user already has.

    Attributes:
        train, test: The two parts, as `Ratings`.
        include_seen: As passed.
        description: How the ratings were split, in a few words.

    Raises:
        InputError: A pair of user and item is in both parts, and is not a later repeat under `include_seen`.
    """

    def __init__(self, train: RatingsLike, test: RatingsLike, include_seen: bool = False) -> None:
        self.train = Ratings._coerce(train)
        self.test = Ratings._coerce(test)
        self.include_seen = validate_choice("include_seen", include_seen, (False, True))
        self._user_indices, self._item_indices = match_entries(self.train, self.test)
        self._reject_leaks()
        #: Whether this is one cut in time for all users.
        self._is_time_cut = _is_later(self.test, self.train)
        self._describe("custom cut in time" if self._is_time_cut else "custom")

    def _describe(self, method: str) -> None:
        self.description = f"{method}, with repeats" if self.include_seen else method

    def _reject_leaks(self) -> None:
        train_positions = find_entries(self.train, self._user_indices, self._item_indices)
        is_leaked = train_positions >= 0
        hint = None if self.include_seen else "If these are repeat purchases, pass `include_seen=True`"
        if self.include_seen:
            if self.train._times is None or self.test._times is None:
                return
            is_leaked &= self.test._times <= self.train._times[train_positions]
        if is_leaked.any():
            count = format_count(int(np.count_nonzero(is_leaked)), "rating")
            raise InputError(f"the test set repeats {count} of the training set, which would leak", hint=hint)

    def _list_parts(self) -> list[Ratings]:
        """Return disjoint parts that together are all the ratings, visible and hidden."""
        return [self.train, self.test]

    def _summarize(self) -> str:
        hidden = f"{len(self.test):,} hidden from {self.test.n_users:,} users"
        return f"{len(self.train):,} ratings to fit on, {hidden} ({self.description})"

    def __repr__(self) -> str:
        return f"<Split: {self._summarize()}>"


def match_entries(train: Ratings, test: Ratings) -> tuple[Array, Array]:
    """Return the index in `train` of each hidden rating's user and of its item, or -1."""
    hidden = test._get_entries()
    return train._users.match(test._users)[hidden.users], train._items.match(test._items)[hidden.items]


def find_entries(ratings: Ratings, user_indices: Array, item_indices: Array) -> Array:
    """Return the position of each pair among the ratings, or -1. An index may itself be -1."""
    rows = ratings._rows
    keys = encode_pairs(expand_row_indices(rows.indptr), rows.indices, rows.column_count)
    positions = find_sorted(keys, encode_pairs(user_indices, item_indices, rows.column_count))
    return np.where((user_indices >= 0) & (item_indices >= 0), positions, -1)


def _is_later(test: Ratings, train: Ratings) -> bool:
    if test._times is None or train._times is None:
        return False
    return bool(test._times.min() > train._times.max())
