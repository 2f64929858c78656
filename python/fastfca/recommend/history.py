"""Parsing the history of a visitor: a user who is not in the model."""

from collections.abc import Iterable, Mapping
from itertools import compress
from typing import Any, NamedTuple

import numpy as np
import polars as pl

from ..array_types import Array, Float64Array, Int32Array
from ..backend.dispatch import kernels
from ..csr import Csr
from ..data.ratings import MAX_RATING_MAGNITUDE, Ratings
from ..errors import InputError
from ..ids.id_column import IdColumn
from ..ids.precision import require_exact_floats
from ..ids.vocabulary import encode_ids, is_one_id, to_id_list
from ..input_types import DataFrameLike, Id, OneOrManyIds
from ..kernel_types import EncodedHistory, SparseMatrix
from ..messages import emit_warning, format_value, format_values, silence_warnings
from ..tables.frames import frame_to_table, is_frame
from ..validation import Interval
from .history_roles import find_history_roles
from .id_lookup import UnknownPolicy, look_up_ids
from .input_columns import read_lines
from .model_state import ModelState
from .training_data import ItemStatistics

#: The liked items; {item: rating or count}, or such pairs; or a frame of item[, rating][, count][, timestamp].
type HistoryLike = Mapping[Any, float] | Iterable[tuple[Id, float]] | DataFrameLike | Ratings | OneOrManyIds

# An inferred scale may be narrower than the true one, so a new rating may lie this many widths outside it.
_INFERRED_SCALE_MARGIN = 2
_PLAIN_ID_TYPES = frozenset({int, str})


class Histories(NamedTuple):
    """A row of ratings for each visitor. `times` and `counts` are aligned with its entries."""

    ratings: SparseMatrix
    times: Array | None = None
    counts: Float64Array | None = None


class _HistoryLines(NamedTuple):
    items: list[Any]
    #: None if every item is liked.
    values: list[Any] | None = None
    times: Array | None = None
    counts: Float64Array | None = None


def get_accepted_range(item_statistics: ItemStatistics) -> Interval:
    """Return the interval that a new user's ratings must be in."""
    low, high = item_statistics.scale
    if item_statistics.is_scale_declared:
        return low, high
    margin = _INFERRED_SCALE_MARGIN * ((high - low) or 1)
    return low - margin, high + margin


def build_single_item_histories(state: ModelState, item_indices: Int32Array) -> Histories:
    """Return a visitor for each item, who likes only that item."""
    structure = Csr(np.arange(len(item_indices) + 1), item_indices, len(state.item_statistics.items))
    return Histories(SparseMatrix(structure, np.full(len(item_indices), state.liked_rating)))


def parse_history(state: ModelState, history: Any, unknown: UnknownPolicy) -> Histories:
    """Return the argument of `recommend_for` as one row."""
    items = state.item_statistics.items
    if isinstance(history, Ratings):
        history = history.frame
    # `is_frame` takes longer than reading a short history.
    has_columns = type(history) not in (dict, list) and is_frame(history)
    lines = _read_frame(state, history) if has_columns else _read_container(history)
    if not has_columns and lines.values is not None and not state.has_ratings and state.item_statistics.scale == (1, 1):
        lines = _convert_to_counts(lines.items, lines.values)
    values = lines.values
    if values is None:
        values = [state.liked_rating] * len(lines.items) if lines.items else []
    encoded = kernels.encode_history(lines.items, values, items.index_by_id, state.item_statistics.scale)
    structure, sorted_values, positions = encoded or _encode_irregular(state, lines.items, values, unknown)
    return Histories(
        SparseMatrix(structure, sorted_values),
        times=None if lines.times is None else lines.times[positions],
        counts=None if lines.counts is None else lines.counts[positions],
    )


def _encode_irregular(state: ModelState, items: list[Any], values: list[Any], unknown: UnknownPolicy) -> EncodedHistory:
    """Handle what `encode_history` does not: ids in other forms, unknown ones, and ratings outside the scale."""
    known_items = state.item_statistics.items
    _validate_ratings(items, values, state.item_statistics)
    item_indices = look_up_ids(known_items, items, "item", unknown)
    positions = item_indices.argsort()
    positions = positions[item_indices[positions] >= 0]
    item_indices = item_indices[positions]
    if (item_indices[1:] == item_indices[:-1]).any():
        raise InputError("an item is rated twice, under two forms of its id")
    structure = Csr(np.array([0, len(positions)]), item_indices, len(known_items))
    return EncodedHistory(structure, np.array(values, np.float64)[positions], positions)


def _validate_ratings(items: list[Any], values: list[Any], item_statistics: ItemStatistics) -> None:
    low, high = item_statistics.scale
    minimum, maximum = get_accepted_range(item_statistics)
    for item, value in zip(items, values, strict=True):
        if not _is_number(value) or not minimum <= value <= maximum:
            subject = f"the rating of item {format_value(item)}"
            raise InputError(f"{subject} must be a number from {low:g} to {high:g}, not {format_value(value)}")
    values_outside = [value for value in values if not low <= value <= high]
    if values_outside:
        seen = f"the model has seen ratings from {low:g} to {high:g} only"
        emit_warning(f"{seen}, but was given {format_values(values_outside)}")


def _convert_to_counts(items: list[Any], values: list[Any]) -> _HistoryLines:
    """For a model of purchases or clicks, the values of a mapping are counts. An item with 0 or less is dropped."""
    for item, value in zip(items, values, strict=True):
        if not _is_number(value) or not abs(value) <= MAX_RATING_MAGNITUDE:
            raise InputError(f"the count of item {format_value(item)} must be a number, not {format_value(value)}")
    counts = np.array(values, np.float64)
    return _HistoryLines(list(compress(items, counts > 0)), counts=counts[counts > 0])


def _is_number(value: object) -> bool:
    return isinstance(value, int | float | np.number) and not isinstance(value, bool)


def _read_container(history: Any) -> _HistoryLines:
    """Read a mapping, pairs, or just the liked items."""
    if isinstance(history, dict):
        return _HistoryLines(list(history), list(history.values()))
    if _is_unindexed_series(history):
        raise InputError("a Series could hold ratings or items", hint="Pass series.to_dict() or series.tolist()")
    entries = to_id_list(history.items() if hasattr(history, "items") else history)
    if _PLAIN_ID_TYPES.issuperset(map(type, entries)) or all(map(is_one_id, entries)):
        return _HistoryLines(list(dict.fromkeys(entries)))
    if not all(map(_is_item_rating_pair, entries)):
        raise InputError("the history must be {item: rating}, a list of liked items, or a frame")
    return _read_container(dict(entries))


def _read_frame(state: ModelState, frame: Any) -> _HistoryLines:
    """Merge the lines of a frame as those of a known user were merged."""
    table = frame_to_table(frame, "the history")
    positions = find_history_roles(state.input_columns, table)
    (item_column,) = table.read_columns([positions["item"]])
    if item_column.dtype.is_float():
        require_exact_floats(item_column)
    if len(item_column) == 0:
        return _HistoryLines([])
    has_rating_column = "rating" in positions
    if "user" in positions:
        _require_one_user(*table.read_columns([positions["user"]]))
    positions = {role: position for role, position in positions.items() if role != "user"}
    columns = dict(zip(positions, table.read_columns(list(positions.values())), strict=True))
    lines = _read_distinct_lines(state, columns)
    if lines is not None:
        return lines
    with silence_warnings():
        ratings = read_lines(table, positions, state.input_columns, duplicates=state.duplicates)
    if ratings is None:
        return _HistoryLines([])
    has_counts = "count" in positions or not state.has_ratings
    return _HistoryLines(
        items=state.item_statistics.items.convert_type(ratings._items).values.tolist(),
        values=ratings._values.tolist() if has_rating_column else None,
        times=ratings._times,
        counts=ratings._counts if has_counts else None,
    )


def _read_distinct_lines(state: ModelState, columns: dict[str, pl.Series]) -> _HistoryLines | None:
    """The fast path, for typed columns with nothing to parse, drop or merge. The reader takes ten times as long."""
    input_columns = state.input_columns
    if input_columns is not None and (input_columns.missing or input_columns.exclude):
        return None
    item_column = columns["item"]
    has_text_ids = state.item_statistics.items.is_text
    if not (item_column.dtype == pl.String if has_text_ids else item_column.dtype.is_integer()):
        return None
    items = item_column.to_list()
    distinct_items = set(items)
    if len(distinct_items) < len(items) or not distinct_items.isdisjoint((None, "")):
        return None
    arrays = {role: _to_finite_numbers(column) for role, column in columns.items() if role != "item"}
    if any(array is None for array in arrays.values()):
        return None
    values = arrays.get("rating")
    counts = arrays.get("count")
    if counts is not None and not 0 < counts.min() <= counts.max() <= MAX_RATING_MAGNITUDE:
        return None
    return _HistoryLines(
        items,
        values=None if values is None else values.tolist(),
        times=arrays.get("timestamp"),
        counts=None if counts is None else counts.astype(np.float64),
    )


def _to_finite_numbers(column: pl.Series) -> Array | None:
    """Return a column of integers, doubles or dates as the reader would, or None for any other."""
    if column.has_nulls():
        return None
    dtype = column.dtype
    if isinstance(dtype, pl.Int64 | pl.Int32 | pl.Int16 | pl.Int8):
        return column.to_numpy().astype(np.int64)
    if isinstance(dtype, pl.Date | pl.Datetime):
        seconds: Array = column.to_numpy().astype("datetime64[us]").view(np.int64) / 1e6
        return seconds
    if not isinstance(dtype, pl.Float64):
        return None
    numbers = column.to_numpy()
    return numbers if np.isfinite(numbers).all() else None


def _require_one_user(user_column: pl.Series) -> None:
    """A guest's lines may have no user at all."""
    if not user_column.dtype.is_nested() and len(set(user_column.to_list())) == 1:
        return
    column = IdColumn(user_column)
    users, _ = encode_ids(column, ~column.is_missing)
    if len(users) > 1:
        raise InputError(f"the history must be that of one user, but has {format_values(users.values.tolist())}")


def _is_unindexed_series(data: Any) -> bool:
    """Whether this is a pandas Series whose index has no name, and so may be either items or row numbers."""
    return hasattr(data, "index") and hasattr(data, "items") and data.index.name is None


def _is_item_rating_pair(entry: Any) -> bool:
    return isinstance(entry, tuple | list) and len(entry) == 2 and is_one_id(entry[0])
