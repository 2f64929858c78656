"""`Ratings`: which user gave which item which rating."""

from dataclasses import replace
from functools import cached_property
from typing import Any, ClassVar, Literal, NamedTuple

import numpy as np
import polars as pl

from ..array_types import MAX_INDEX, Array, Float64Array
from ..backend.csr_ops import build_csr
from ..csr import Csr, expand_row_indices
from ..errors import ArgumentError, InputError, LimitError, Suggestion
from ..ids.normalization import warn_similar_ids
from ..ids.precision import require_unrounded
from ..ids.vocabulary import Vocabulary
from ..ingest.containers import SPARSE_FORMAT, open_ratings
from ..ingest.deduplication import DUPLICATE_POLICIES, DuplicatePolicy, RatingRecords, deduplicate
from ..ingest.infer.ratings import infer_ratings_schema
from ..ingest.infer.value_checks import reject_placeholder_ratings, simplify_number
from ..ingest.options import ColumnSelector, ColumnSelectors, MissingValues, ReadOptions, to_list
from ..ingest.ratings import ParsedRatings, build_ratings
from ..ingest.schema import Schema
from ..ingest.source import require_table
from ..input_types import OneOrManyIds, TableLike
from ..messages import emit_warning, format_count, format_value, format_values
from ..output.notebook import PREVIEW_ROWS, render_preview
from ..validation import Interval, validate_choice, validate_interval
from .clock import infer_units_per_second
from .reader import Reader

type RatingsLike = Ratings | TableLike
type RatingsLayout = Literal["long", "wide"]

#: Sums of squares of ratings must stay finite.
MAX_RATING_MAGNITUDE = 1e100


class RatingLines(NamedTuple):
    """Input lines before those of one pair are merged. The ids include those whose purchases were all returned."""

    users: Vocabulary
    items: Vocabulary
    records: RatingRecords

    @property
    def has_returns(self) -> bool:
        counts = self.records.counts
        return counts is not None and bool((counts <= 0).any())

    def compact(self) -> RatingLines:
        """Return the same lines with only the ids that they use, in ascending order."""
        users, user_indices = self.users.compact(self.records.users)
        items, item_indices = self.items.compact(self.records.items)
        return RatingLines(users, items, self.records._replace(users=user_indices, items=item_indices))


class Ratings:
    """Ratings of items by users.

    Args:
        data: A dataframe, (user, item, rating[, time]) tuples, {user: {item: rating}}, or a sparse users × items
            matrix whose stored values, zeros included, are ratings.
        user, item, rating, timestamp: Columns by name or position, where their names are unusual. False states that
            there is none; without ratings, each row counts as a like.
        scale: The lowest and highest possible rating. By default, those in the data.
        duplicates: For several ratings of one item by one user: "last" (by time, then by row), "mean" or "error".
        count: The column of plays, hours or quantities, in the same way. A user's counts of an item are summed.
            Without ratings, each row counts 1 by default, and a sum of 0 or less (after returns) is dropped.
        layout: "long", or "wide" for a row for each user and a column for each item. By default it is inferred.
        dayfirst: Whether 01/02/2024 is in February. Needed only if no date in the column settles it.
        missing: One value or several that stand for "not rated", such as 0 or -1.
        exclude: Items whose ratings are dropped.
        ignore_columns: Columns that are not read.
        skip_footer: The number of last rows that are not read.

    Attributes:
        schema: How the data was read, or None for ratings that were split off, updated or loaded.
        duplicates: The policy for repeated ratings, which `partial_fit` also follows.
        has_ratings: False for purchases or clicks.

    Raises:
        InputError: The data is ambiguous or invalid. Its `suggestions` list the plausible readings.
        UnknownIdError: An item in `exclude` has no rating.

    Example:
        >>> import fastfca as ff
        >>> ff.Ratings([("u1", "a", 5), ("u1", "b", 2), ("u2", "a", 4)], scale=(1, 5))
        <Ratings: 3 by 2 users of 2 items, from 1 to 5>
    """

    schema: Schema | None = None
    duplicates: DuplicatePolicy
    has_ratings: bool
    _users: Vocabulary
    _items: Vocabulary
    #: Each user's items. `_values`, `_times`, `_weights` and `_counts` are aligned with its entries.
    _rows: Csr
    _values: Float64Array
    _times: Array | None
    _weights: Float64Array | None
    _counts: Float64Array | None
    #: The input, if a cut in time or a later return needs more of it than the merged entries.
    _lines: RatingLines | None = None
    _declared_scale: Interval | None
    #: Whether `_declared_scale` is only the inferred scale of the ratings that these are a part of.
    _is_scale_inherited = False
    #: The order of day and month in the input's dates, if it had one. Later rows alone may not settle it.
    _is_day_first: bool | None = None

    def __init__(
        self,
        data: RatingsLike,
        user: ColumnSelector = None,
        item: ColumnSelector = None,
        rating: ColumnSelector = None,
        timestamp: ColumnSelector = None,
        scale: Interval | None = None,
        duplicates: DuplicatePolicy = "last",
        *,
        count: ColumnSelector = None,
        layout: RatingsLayout | None = None,
        dayfirst: bool | None = None,
        missing: MissingValues = None,
        exclude: OneOrManyIds | None = None,
        ignore_columns: ColumnSelectors = None,
        skip_footer: int | None = None,
    ) -> None:
        options = ReadOptions.from_arguments(locals())
        if not isinstance(data, Ratings):
            vars(self).update(vars(RatingsReader(data).read(options)))
            return
        # Its values were checked when it was read.
        options = replace(options, missing=() if missing is None else missing)
        if not data.has_ratings:
            options = replace(options, rating=False)
        if scale is None:
            options = replace(options, scale=data._declared_scale)
            self._is_scale_inherited = data._is_scale_inherited
        vars(self).update(vars(RatingsReader(data.frame).read(options)))

    def __len__(self) -> int:
        return len(self._values)

    @property
    def n_users(self) -> int:
        """The number of distinct users."""
        return len(self._users)

    @property
    def n_items(self) -> int:
        """The number of distinct items."""
        return len(self._items)

    @cached_property
    def scale(self) -> Interval:
        """The lowest and highest possible rating: as declared, or else those in the data."""
        return self._declared_scale or (float(self._values.min()), float(self._values.max()))

    @property
    def frame(self) -> pl.DataFrame:
        """The columns user, item, rating and, where they exist, timestamp and count; by user and then by item."""
        return self._build_frame(self._get_entries())

    def _build_frame(self, entries: RatingRecords) -> pl.DataFrame:
        columns = [
            self._users.to_series("user", entries.users),
            self._items.to_series("item", entries.items),
            pl.Series("rating", entries.values),
        ]
        times = entries.times
        if times is not None:
            if times.dtype.kind == "f":
                # A missing time is stored as -inf, so that it sorts first.
                times = np.where(np.isinf(times), np.nan, times)
            columns.append(pl.Series("timestamp", times, nan_to_null=True))
        if entries.counts is not None:
            columns.append(pl.Series("count", entries.counts))
        return pl.DataFrame(columns)

    def __repr__(self) -> str:
        low, high = self.scale
        return f"<Ratings: {len(self):,} by {self.n_users:,} users of {self.n_items:,} items, from {low:g} to {high:g}>"

    def _repr_html_(self) -> str:
        positions = np.arange(min(len(self), PREVIEW_ROWS))
        user_indices = self._rows.indptr[1:].searchsorted(positions, side="right").astype(np.int32)
        times = None if self._times is None else self._times[positions]
        counts = None if self._counts is None else self._counts[positions]
        items = self._rows.indices[positions]
        entries = RatingRecords(user_indices, items, self._values[positions], times, counts=counts)
        frame = self._build_frame(entries)
        return render_preview(repr(self), frame.columns, frame.rows(), len(self))

    @classmethod
    def _coerce(cls, data: RatingsLike) -> Ratings:
        return data if isinstance(data, Ratings) else cls(data)

    @property
    def _is_scale_inferred(self) -> bool:
        return self._declared_scale is None or self._is_scale_inherited

    @cached_property
    def _time_units_per_second(self) -> int | None:
        """None unless the times are dates."""
        return infer_units_per_second(self._times)

    def _get_entries(self) -> RatingRecords:
        user_indices = expand_row_indices(self._rows.indptr)
        return RatingRecords(user_indices, self._rows.indices, self._values, self._times, self._weights, self._counts)

    def _get_lines(self) -> RatingLines:
        return self._lines or RatingLines(self._users, self._items, self._get_entries())

    def _store(self, users: Vocabulary, items: Vocabulary, entries: RatingRecords) -> None:
        self._users = users
        self._items = items
        self._rows = build_csr(entries.users, entries.items, (len(users), len(items)))
        self._values = entries.values
        self._times = entries.times
        self._weights = entries.weights
        self._counts = entries.counts

    def _merge_lines(self, lines: RatingLines) -> Array:
        """Store one entry for each pair, and return the positions of the lines that repeat a pair."""
        users, items, records = lines
        has_returns = not self.has_ratings and lines.has_returns
        if has_returns and records.times is not None:
            # A pair's time is that of its last sale.
            is_sale = records.get_counts() > 0
            records = records._replace(times=np.where(is_sale, records.times, records.times.min()))
        entries, duplicate_positions = deduplicate(records, self.duplicates == "mean", not self.has_ratings)
        if has_returns or (len(duplicate_positions) and records.times is not None):
            # Copied, since the arrays may be views of the caller's.
            self._lines = lines._replace(records=lines.records.take(np.arange(len(records.values))))
        if has_returns:
            users, items, entries = RatingLines(users, items, entries.take(entries.get_counts() > 0)).compact()
        self._store(users, items, entries)
        return duplicate_positions

    def _with_lines(self, lines: RatingLines) -> Ratings:
        """Return other ratings with the same settings, from valid lines. They are empty if everything was returned."""
        other = self._copy_settings()
        other._merge_lines(lines.compact())
        return other

    def _copy_settings(self) -> Ratings:
        other = Ratings.__new__(Ratings)
        other.duplicates = self.duplicates
        other.has_ratings = self.has_ratings
        other._declared_scale = self._declared_scale
        other._is_scale_inherited = self._is_scale_inherited
        return other

    def _with_entries(self, users: Vocabulary, items: Vocabulary, entries: RatingRecords) -> Ratings:
        """Return other ratings with the same settings, from valid entries whose ids need not ascend or all be used."""
        other = self._copy_settings()
        users, items, entries = RatingLines(users, items, entries).compact()
        other._store(users, items, deduplicate(entries, use_mean=False).records)
        return other

    def _select(self, selection: Array) -> Ratings:
        """Return the ratings that a mask or positions select, on the scale of them all."""
        subset = self._with_entries(self._users, self._items, self._get_entries().take(selection))
        subset._inherit_scale(self)
        return subset

    def _inherit_scale(self, superset: Ratings) -> None:
        self._declared_scale = superset.scale
        self._is_scale_inherited = superset._is_scale_inferred


class RatingsReader(Reader[Ratings]):
    _allows_only_returns: ClassVar[bool] = False

    def open_container(self, data: Any, options: ReadOptions) -> Any:
        return open_ratings(data)

    def resolve_schema(self, source: Any, options: ReadOptions) -> Schema:
        validate_choice("layout", options.layout, (None, "long", "wide"))
        options.reject("ratings", "like")
        if options.scale is not None:
            options = replace(options, scale=validate_interval("scale", options.scale))
        return infer_ratings_schema(require_table(source, "ratings"), options)

    def build(self, source: Any, schema: Schema, options: ReadOptions) -> Ratings:
        ratings = Ratings.__new__(Ratings)
        ratings.schema = schema
        policy: Any = "last" if options.duplicates is None else options.duplicates
        ratings.duplicates = validate_choice("duplicates", policy, DUPLICATE_POLICIES)
        ratings._declared_scale = schema._settings.scale
        parsed = build_ratings(source, schema)
        if options.exclude is not None:
            parsed = _drop_items(parsed, options.exclude)
        table = parsed.table
        _validate_values(parsed, ratings._declared_scale, options)
        # With `like`, it does not matter whether a placeholder is a rating.
        is_scale_open = options.scale is None and options.missing is None and options.like is None
        if is_scale_open and parsed.has_ratings and schema.format != SPARSE_FORMAT:
            reject_placeholder_ratings(parsed.entries.values, parsed.is_full_grid, table.source)
        _validate_counts(parsed)
        ratings.has_ratings = parsed.has_ratings
        ratings._is_day_first = parsed.is_day_first
        duplicate_positions = ratings._merge_lines(RatingLines(parsed.users, parsed.items, parsed.entries))
        _report_merged_lines(parsed, ratings, duplicate_positions)
        if len(ratings) == 0 and not self._allows_only_returns:
            raise table.make_empty_error("ratings")

        if not parsed.has_ratings and options.rating is None and parsed.entries.counts is None:
            emit_warning(f"{table.source} has no rating column, so each line counts as a like")
        table.warn_dropped()
        for ids, kind in ((parsed.users, "user"), (parsed.items, "item")):
            require_unrounded(ids.values, table.source, kind)
            if table.from_text:
                warn_similar_ids(ids.values, table.source, kind)
        return ratings


class PartialRatingsReader(RatingsReader):
    """Reads an update or a partition. Unlike a whole data set, it may consist of returns, and is then empty."""

    _allows_only_returns = True


def _drop_items(parsed: ParsedRatings, item_ids: OneOrManyIds) -> ParsedRatings:
    is_dropped = parsed.items.mask_items(item_ids, None)
    dropped_ids = parsed.items.values[is_dropped].tolist()
    parsed.table.dropped.append(f"{format_count(len(dropped_ids), 'excluded item')}: {format_values(dropped_ids)}")
    positions = np.flatnonzero(~is_dropped[parsed.entries.items])
    users, items, entries = RatingLines(parsed.users, parsed.items, parsed.entries.take(positions)).compact()
    return parsed._replace(
        users=users,
        items=items,
        entries=entries,
        locate=lambda position: parsed.locate(int(positions[position])),
    )


def _validate_values(parsed: ParsedRatings, declared_scale: Interval | None, options: ReadOptions) -> None:
    values = parsed.entries.values
    if len(values) == 0:
        raise parsed.table.make_empty_error("ratings")
    if len(values) > MAX_INDEX:
        raise LimitError(f"{parsed.table.source} holds more than {MAX_INDEX:,} ratings")
    low, high = declared_scale or (-MAX_RATING_MAGNITUDE, MAX_RATING_MAGNITUDE)
    if max(-low, high) > MAX_RATING_MAGNITUDE:
        raise ArgumentError("scale", f"must lie within ±{MAX_RATING_MAGNITUDE:g}")
    if values.min() < low or values.max() > high:
        is_invalid = (values < low) | (values > high)
        position = int(is_invalid.argmax())
        problem = f"the rating {values[position]:g} is outside the scale {low:g} to {high:g}"
        invalid_values = np.unique(values[is_invalid])
        suggestions = []
        if declared_scale and len(invalid_values) == 1:
            missing = [*to_list(options.missing), simplify_number(invalid_values[0])]
            suggestions.append(Suggestion("if it stands for no rating", missing=missing))
        raise InputError(problem, location=parsed.locate(position), suggestions=suggestions)


def _validate_counts(parsed: ParsedRatings) -> None:
    counts = parsed.entries.counts
    if counts is not None and np.abs(counts).max() > MAX_RATING_MAGNITUDE:
        position = int(np.abs(counts).argmax())
        problem = f"the count {counts[position]:g} is outside ±{MAX_RATING_MAGNITUDE:g}"
        raise InputError(problem, location=parsed.locate(position), parameter="count")


def _report_merged_lines(parsed: ParsedRatings, ratings: Ratings, duplicate_positions: Array) -> None:
    returned_pair_count = len(parsed.entries.values) - len(duplicate_positions) - len(ratings)
    if returned_pair_count:
        pairs = format_count(returned_pair_count, "pair")
        parsed.table.dropped.append(f"{pairs} of user and item whose counts sum to 0 or less")
    if len(duplicate_positions) == 0:
        return
    policy = ratings.duplicates
    if policy == "error":
        position = int(duplicate_positions.min())
        user = parsed.users.values.item(parsed.entries.users[position])
        item = parsed.items.values.item(parsed.entries.items[position])
        raise InputError(
            f"user {format_value(user)} rates item {format_value(item)} again",
            location=parsed.locate(position),
            parameter="duplicates",
            suggestions=[Suggestion(duplicates="last"), Suggestion(duplicates="mean")],
        )
    if ratings.has_ratings:
        count = format_count(len(duplicate_positions), "repeated rating")
        parsed.table.dropped.append(f"{count} (duplicates: kept the {policy})")
