"""What a model keeps of its input: the ratings, or the statistics that were merged over a cluster."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np

from ..array_types import Array, Int32Array, Int64Array
from ..backend.array_ops import argsort_stable, encode_pairs, find_sorted, invert_permutation
from ..backend.csr_ops import build_csr, count_column_entries
from ..csr import Csr, concatenate_ranges, expand_row_indices
from ..data.ratings import PartialRatingsReader, RatingLines, Ratings, RatingsLike
from ..data.relevance import mask_in_interval
from ..errors import InputError
from ..ids.vocabulary import IdTypeError, Vocabulary
from ..ingest.deduplication import RatingRecords, deduplicate
from ..ingest.options import ReadOptions
from ..messages import emit_warning, format_count, format_value
from ..validation import Interval

# Each update looks through the recent ratings, so a new fit absorbs them once they pass 1/50 of the base. Below the
# minimum, that search costs less than even a small fit.
_BASE_TO_RECENT_RATIO = 50
_MIN_RECENT_RATING_LIMIT = 1000
# A prefix of the base this many times as long as the recent ratings nearly always settles a count, without a full scan.
_SAMPLE_FACTOR = 256
_INDEX_COUNT = 1 << 31


@dataclass(frozen=True)
class ItemStatistics:
    """What every model needs to know of its ratings, even if they stay on a cluster."""

    items: Vocabulary
    rating_counts: Int64Array
    scale: Interval
    is_scale_declared: bool

    @cached_property
    def tie_ranks(self) -> Int32Array:
        """Each item's rank among equal scores: more ratings first, then the lower id."""
        id_order = self.items.sort_order
        descending_keys = self.rating_counts.max() - self.rating_counts[id_order]
        return invert_permutation(id_order[argsort_stable(descending_keys)])


@dataclass(frozen=True)
class MergedStatistics(ItemStatistics):
    """The input of a model without users: one that was fitted on Spark, or saved with `users=False`."""

    #: The result of the model's `_compute_statistics`.
    arrays: dict[str, Array]


def _has_returns(ratings: Ratings) -> bool:
    return not ratings.has_ratings and ratings._lines is not None and ratings._lines.has_returns


def _warn_other_time_unit(base: Ratings, additions: Ratings) -> None:
    """Times are compared as numbers, so in another unit the new ratings would all count as the oldest or the newest."""
    if base._times is None or additions._times is None or not np.isfinite(additions._times).any():
        return
    if base._time_units_per_second != additions._time_units_per_second:
        new_time = f"{additions._times.max():.15g}"
        old_time = f"{base._times.max():.15g}"
        emit_warning(f"the new times (up to {new_time}) seem to be in another unit than the model's (up to {old_time})")


class Extension(NamedTuple):
    """The result of adding ratings to `TrainingData`."""

    training_data: TrainingData
    #: The resulting rating of each added pair.
    changes: RatingRecords
    #: False if the scale differs or may differ.
    is_scale_unchanged: bool


@dataclass(frozen=True)
class TrainingData(ItemStatistics):
    """A model's ratings. Later ones are kept apart from the base, so that adding a few does not copy them all."""

    base: Ratings
    #: Both `users` and `items` are the ids of `base`, followed by later ones.
    users: Vocabulary
    #: The current rating of every pair that was rated after the fit, by user and item.
    recent: RatingRecords | None = None

    @classmethod
    def from_ratings(cls, ratings: Ratings) -> TrainingData:
        return cls(
            items=ratings._items,
            rating_counts=count_column_entries(ratings._rows),
            scale=ratings.scale,
            is_scale_declared=ratings._declared_scale is not None,
            base=ratings,
            users=ratings._users,
        )

    @cached_property
    def entries(self) -> RatingRecords:
        """All ratings, by user and item, in the indices of `users` and `items`."""
        base_entries = self.base._get_entries()
        if self.recent is None:
            return base_entries
        base_positions = self._find_in_base(self.recent)
        is_replaced = np.zeros(len(base_entries.values), bool)
        is_replaced[base_positions[base_positions >= 0]] = True
        combined = base_entries.take(~is_replaced).concatenate(self.recent)
        return deduplicate(combined, use_mean=False).records

    @cached_property
    def ratings(self) -> Ratings:
        if self.recent is None:
            return self.base
        return self.base._with_entries(self.users, self.items, self.entries)

    def get_rated_items(self, user_indices: Int32Array) -> Csr:
        """Return a row of item indices for each of these users. That of the index -1 is empty."""
        rows = self.base._rows
        positions = np.flatnonzero((user_indices >= 0) & (user_indices < rows.row_count))
        base_rows = rows.take_rows(user_indices[positions])
        row_indices = positions[expand_row_indices(base_rows.indptr)]
        item_indices = base_rows.indices
        if self.recent is not None:
            starts = self.recent.users.searchsorted(user_indices)
            lengths = self.recent.users.searchsorted(user_indices, side="right") - starts
            row_indices = np.concatenate([row_indices, np.arange(len(user_indices)).repeat(lengths)])
            item_indices = np.concatenate([item_indices, self.recent.items[concatenate_ranges(starts, lengths)]])
        return build_csr(row_indices, item_indices, (len(user_indices), len(self.items)))

    def count_likes(self, like: Interval) -> Int64Array:
        """Return, for each item, the users whose rating is in `like`."""

        def count_items(items: Int32Array, values: Array) -> Int64Array:
            return np.bincount(items.compress(mask_in_interval(values, like)), minlength=len(self.items))

        like_counts = count_items(self.base._rows.indices, self.base._values)
        if self.recent is not None:
            replaced = self._take_from_base(self.recent, self._find_in_base(self.recent))
            like_counts += count_items(self.recent.items, self.recent.values)
            like_counts -= count_items(replaced.items, replaced.values)
        return like_counts

    def has_few_recent_ratings(self) -> bool:
        """Whether an update in place is still cheaper than a new fit."""
        limit = max(len(self.base) // _BASE_TO_RECENT_RATIO, _MIN_RECENT_RATING_LIMIT)
        return self.recent is not None and len(self.recent.values) <= limit

    def extend(self, data: RatingsLike) -> Extension:
        """Return this training data with more ratings. It is itself unchanged."""
        base = self.base
        if isinstance(data, Ratings):
            additions = data
        else:
            options = ReadOptions(scale=base._declared_scale, duplicates=base.duplicates, missing=())
            additions = PartialRatingsReader(data).read(options)
        self._validate_additions(additions)
        _warn_other_time_unit(base, additions)
        if _has_returns(base) or _has_returns(additions):
            return self._extend_with_returns(additions)

        added_entries = RatingLines(additions._users, additions._items, additions._get_entries())
        users, items, added = self._align_lines(added_entries, self.users, self.items)
        previous, other_recent = self._find_previous(added)
        self._report_duplicates(previous, users, items)
        changes = deduplicate(previous.concatenate(added), base.duplicates == "mean", not base.has_ratings).records

        rating_counts = np.bincount(added.items, minlength=len(items))
        rating_counts -= np.bincount(previous.items, minlength=len(items))
        rating_counts[: len(self.rating_counts)] += self.rating_counts
        recent = changes
        if other_recent is not None:
            recent = deduplicate(other_recent.concatenate(changes), use_mean=False).records
        extended = replace(self, users=users, items=items, rating_counts=rating_counts, recent=recent)
        return Extension(extended, changes, extended._is_scale_unchanged(previous, changes))

    def _extend_with_returns(self, additions: Ratings) -> Extension:
        """A return can remove a pair, a user or an item, so all lines are merged again."""
        old_lines = self.ratings._get_lines()
        users, items, added = self._align_lines(additions._get_lines(), old_lines.users, old_lines.items)
        ratings = self.base._with_lines(RatingLines(users, items, old_lines.records.concatenate(added)))
        if len(ratings) == 0:
            raise InputError("the new returns cancel every purchase of the model")
        return Extension(TrainingData.from_ratings(ratings), added, is_scale_unchanged=False)

    def _align_lines(self, lines: RatingLines, known_users: Vocabulary, known_items: Vocabulary) -> RatingLines:
        """Return new lines in the indices of the known ids, which are extended by the new ones."""
        try:
            users, user_indices = known_users.extend(lines.users, "user")
            items, item_indices = known_items.extend(lines.items, "item")
        except IdTypeError as error:
            raise InputError(f"cannot add the {error.subject}: {error.reason}") from None
        added = lines.records
        added = added._replace(users=user_indices[added.users], items=item_indices[added.items])
        if self.base._times is not None and added.times is None:
            # Later ratings without times count as the newest.
            added = added._replace(times=np.full(len(added.values), self._find_latest_time()))
        return RatingLines(users, items, added)

    def _validate_additions(self, additions: Ratings) -> None:
        base = self.base
        values = additions._get_lines().records.values
        low, high = base._declared_scale or (-np.inf, np.inf)
        if values.min() < low or values.max() > high:
            raise InputError(f"a new rating is outside the model's scale, {low:g} to {high:g}")
        if base.has_ratings and not additions.has_ratings:
            raise InputError("the new data has no rating column, but the model was fitted on ratings")
        if not base.has_ratings and base._is_scale_inferred and (values != 1).any():
            extreme_value = values[np.abs(values - 1).argmax()]
            raise InputError(
                f"the new data has the rating {extreme_value:.15g}, but the model was fitted on purchases or clicks "
                "without ratings",
                hint="Pass ff.Ratings(data, rating=False), naming any times with `timestamp=`; to mix both kinds, "
                "fit again with `scale=` and `like=`",
            )

    def _find_latest_time(self) -> Any:
        recent_times = None if self.recent is None else self.recent.times
        return max(times.max() for times in (self.base._times, recent_times) if times is not None)

    def _find_previous(self, added: RatingRecords) -> tuple[RatingRecords, RatingRecords | None]:
        """Return the current ratings of the added pairs that have one, and the recent ratings of all other pairs."""
        base_positions = self._find_in_base(added)
        if self.recent is None:
            return self._take_from_base(added, base_positions), None
        recent_keys = encode_pairs(self.recent.users, self.recent.items, _INDEX_COUNT)
        recent_positions = find_sorted(recent_keys, encode_pairs(added.users, added.items, _INDEX_COUNT))
        is_in_recent = recent_positions >= 0
        # A recent rating supersedes the one in the base.
        base_positions[is_in_recent] = -1
        is_rated_again = np.zeros(len(self.recent.values), bool)
        is_rated_again[recent_positions[is_in_recent]] = True
        previous = self._take_from_base(added, base_positions).concatenate(self.recent.take(is_rated_again))
        return previous, self.recent.take(~is_rated_again)

    def _take_from_base(self, pairs: RatingRecords, base_positions: Array) -> RatingRecords:
        """Return the base's ratings of those pairs whose position is not -1."""
        base = self.base
        is_in_base = base_positions >= 0
        positions = base_positions[is_in_base]
        return RatingRecords(
            users=pairs.users[is_in_base],
            items=pairs.items[is_in_base],
            values=base._values[positions],
            times=None if base._times is None else base._times[positions],
            weights=None if base._weights is None else base._weights[positions],
            counts=None if base._counts is None else base._counts[positions],
        )

    def _find_in_base(self, pairs: RatingRecords) -> Array:
        """Return each pair's position in the base, or -1, by a binary search in every user's row at once."""
        rows = self.base._rows
        # Clipping gives a new user an empty row.
        positions = rows.indptr.take(pairs.users, mode="clip")
        row_ends = rows.indptr.take(pairs.users + 1, mode="clip")
        max_row_length = int((row_ends - positions).max())
        for bit in reversed(range(max_row_length.bit_length())):
            probes = positions + (1 << bit)
            can_advance = (probes < row_ends) & (rows.indices.take(probes, mode="clip") <= pairs.items)
            positions = np.where(can_advance, probes, positions)
        is_match = (positions < row_ends) & (rows.indices.take(positions, mode="clip") == pairs.items)
        return np.where(is_match, positions, -1)

    def _report_duplicates(self, previous: RatingRecords, users: Vocabulary, items: Vocabulary) -> None:
        duplicate_count = len(previous.values)
        if duplicate_count == 0:
            return
        policy = self.base.duplicates
        if policy == "error":
            user = format_value(users.values.item(previous.users[0]))
            item = format_value(items.values.item(previous.items[0]))
            problem = f'user {user} has already rated item {item}, and the ratings have `duplicates="error"`'
            raise InputError(problem, parameter="duplicates")
        if self.base.has_ratings:
            emit_warning(
                f"{format_count(duplicate_count, 'rating')} repeated a known one (duplicates: kept the {policy})"
            )

    def _is_scale_unchanged(self, previous: RatingRecords, changes: RatingRecords) -> bool:
        if self.base._declared_scale is not None:
            return True
        scale = self.base.scale
        low, high = scale
        if changes.values.min() < low or changes.values.max() > high:
            return False
        replaced_ends = [end for end in scale if (previous.values == end).any()]
        return all(map(self._is_value_still_present, replaced_ends)) or self.ratings.scale == scale

    def _is_value_still_present(self, value: float) -> bool:
        """Whether more ratings of the base have this value than can have been replaced."""
        max_replaced_count = 0 if self.recent is None else len(self.recent.values)
        values = self.base._values
        sample = values[: _SAMPLE_FACTOR * max_replaced_count]
        return any(np.count_nonzero(part == value) > max_replaced_count for part in (sample, values))
