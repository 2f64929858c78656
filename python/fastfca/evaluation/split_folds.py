"""`folds`: splits for cross-validation, which are built on demand if they exceed the memory budget."""

from typing import Any

from ..array_types import Array
from ..backend.job import SMALL_ALLOCATION_BYTES, get_memory_budget
from ..backend.progress import track_steps
from ..data.ratings import Ratings, RatingsLike
from ..errors import ArgumentError
from ..messages import format_count
from ..validation import validate_integer
from .pair_splits import split_entries
from .split_options import create_generator
from .splits import Split

# A split's copy of one id, with its row pointer and its entries in the vocabulary's lookup arrays.
_ID_BYTES = 40


def folds(ratings: RatingsLike, k: int = 5, seed: int = 0) -> list[Split]:
    """Return splits for cross-validation. Every rating is hidden in exactly one.

    If the splits together would take more than half of the memory budget, each is built again whenever it is used.

    Args:
        ratings: `Ratings`, or anything that its constructor takes.
        k: The number of splits, 2 or more.
        seed: The same seed gives the same splits.

    Raises:
        InputError: There are fewer than `k` ratings.
    """
    ratings = Ratings._coerce(ratings)
    if validate_integer("k", k, minimum=2) > len(ratings):
        raise ArgumentError("k", f"is {k}, but there are only {format_count(len(ratings), 'rating')}")
    fold_indices = create_generator(seed).permutation(len(ratings)) % k
    builder = _FoldBuilder(ratings, fold_indices, f"{k} random folds")
    total_bytes = int(k) * _estimate_split_bytes(ratings)
    # The other half of the budget is for the models that are fitted on the splits.
    if total_bytes > SMALL_ALLOCATION_BYTES and total_bytes > get_memory_budget() // 2:
        return [_LazyFold(builder, fold_index) for fold_index in range(k)]
    splits = []
    with track_steps("Splitting", k) as finish_step:
        for fold_index in range(k):
            splits.append(builder.build_fold(fold_index))
            finish_step()
    return splits


def _estimate_split_bytes(ratings: Ratings) -> int:
    arrays = ratings._rows.indices, ratings._values, ratings._times, ratings._weights, ratings._counts
    rating_bytes = sum(array.nbytes for array in arrays if array is not None)
    return rating_bytes + _ID_BYTES * (ratings.n_users + ratings.n_items)


class _FoldBuilder:
    """Builds the splits of `folds`, and caches the latest one."""

    def __init__(self, ratings: Ratings, fold_indices: Array, description: str) -> None:
        self.ratings = ratings
        self._description = description
        self._fold_indices = fold_indices
        self._cached_fold: tuple[int, Split] | None = None

    def build_fold(self, fold_index: int) -> Split:
        # Read once, since another thread may replace it.
        cached_fold = self._cached_fold
        if cached_fold is None or cached_fold[0] != fold_index:
            is_hidden = self._fold_indices == fold_index
            cached_fold = fold_index, split_entries(self.ratings, is_hidden, self._description)
            self._cached_fold = cached_fold
        return cached_fold[1]


class _LazyFold(Split):
    """A fold that stores no ratings of its own. Its attributes are those of a split that is built on access."""

    def __init__(self, builder: _FoldBuilder, fold_index: int) -> None:
        self._builder = builder
        self._fold_index = fold_index

    def __getattr__(self, name: str) -> Any:
        # Unpickling and copying look up special names before `_builder` exists.
        if name.startswith("__") or name == "_builder":
            raise AttributeError(f"'Split' object has no attribute {name!r}")
        return getattr(self._builder.build_fold(self._fold_index), name)

    def _list_parts(self) -> list[Ratings]:
        return [self._builder.ratings]
