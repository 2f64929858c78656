"""The arguments `exclude` and `candidates`: items for everyone, or for each user."""

from collections.abc import Mapping
from itertools import chain
from typing import Any, NamedTuple

import numpy as np

from ..array_types import Array, BoolArray, Int32Array
from ..backend.csr_ops import build_csr
from ..csr import Csr
from ..errors import ArgumentError, InputError
from ..ids.id_column import IdColumn
from ..ids.vocabulary import Vocabulary, encode_ids, is_one_id, to_id_list
from ..input_types import DataFrameLike, OneOrManyIds
from ..messages import emit_warning, format_count, format_values
from ..tables.column_roles import ITEM, USER
from ..tables.frames import frame_to_table, is_frame
from ..tables.series import to_series
from .id_lookup import UnknownPolicy, list_unknown_ids, look_up_ids, materialize_ids

#: Items for everyone; or for each user, as {user: items} or a frame of user and item.
type ItemSelection = OneOrManyIds | Mapping[Any, OneOrManyIds] | DataFrameLike


class UserItems(NamedTuple):
    """Item indices by user id."""

    users: Vocabulary
    #: The ids of `users` in the caller's types. One text id among integers makes that vocabulary text.
    given_ids: Array
    #: A row for each of `users`, and a last, empty row for anyone else.
    rows: Csr

    def align(self, users: Vocabulary) -> Csr:
        """Return a row for each of these users."""
        row_indices = self.users.match(users)
        return self.rows.take_rows(np.where(row_indices < 0, len(self.users), row_indices))


class ItemFilter(NamedTuple):
    #: The items that anyone may get, if not all.
    is_allowed: BoolArray | None = None
    candidates: UserItems | None = None
    exclusions: UserItems | None = None

    @property
    def per_user_filters(self) -> list[UserItems]:
        return [part for part in (self.candidates, self.exclusions) if part is not None]


NO_FILTER = ItemFilter()


class _UserItemPairs(NamedTuple):
    #: These two are as in `UserItems`.
    users: Vocabulary
    given_ids: Array
    #: For each of `items`, an index into `users`.
    user_indices: Int32Array
    items: Any


def parse_item_filter(items: Vocabulary, exclude: Any, candidates: Any, unknown: UnknownPolicy = "error") -> ItemFilter:
    if exclude is None and candidates is None:
        return NO_FILTER
    is_allowed = np.ones(len(items), bool)

    user_candidates = None
    if pairs := _parse_user_item_pairs(candidates, "candidates"):
        user_candidates = _group_by_user(pairs, _find_candidates(items, pairs.items, unknown), len(items))
    elif candidates is not None:
        candidate_indices = _find_candidates(items, materialize_ids(candidates), unknown)
        is_allowed[:] = False
        is_allowed[candidate_indices[candidate_indices >= 0]] = True

    user_exclusions = None
    if pairs := _parse_user_item_pairs(exclude, "exclude"):
        user_exclusions = _group_by_user(pairs, look_up_ids(items, pairs.items, "item", unknown), len(items))
    elif exclude is not None:
        excluded_indices = look_up_ids(items, exclude, "item", unknown)
        is_allowed[excluded_indices[excluded_indices >= 0]] = False
    return ItemFilter(is_allowed, user_candidates, user_exclusions)


def _parse_user_item_pairs(data: Any, parameter: str) -> _UserItemPairs | None:
    """Parse {user: items}, a pandas Series of lists, or a frame of user and item. Return None for anything else."""
    if data is None or is_one_id(data):
        return None
    if is_frame(data):
        return _parse_frame(data, parameter)
    if isinstance(data, Mapping) or (hasattr(data, "items") and not all(map(is_one_id, data))):
        return _flatten_item_lists(list(data.items()), parameter)
    return None


def _parse_frame(frame: Any, parameter: str) -> _UserItemPairs:
    table = frame_to_table(frame, f"the frame for `{parameter}=`")
    user_columns = USER.find_best_names(table.names or [])
    item_columns = ITEM.find_best_names(table.names or [])
    if len(user_columns) != 1 or len(item_columns) != 1:
        problem = f"{table.name} must have the columns user and item, not {format_values(table.names or [])}"
        raise InputError(problem, parameter=parameter, hint="For the same items for everyone, pass that column alone")
    user_column, item_column = table.read_columns(user_columns + item_columns)
    if item_column.dtype.is_nested():
        return _flatten_item_lists(list(zip(user_column.to_list(), item_column.to_list(), strict=True)), parameter)
    users, user_indices = _encode_users(user_column, parameter)
    return _UserItemPairs(users, users.values, user_indices, item_column)


def _flatten_item_lists(items_by_user: list[tuple[Any, Any]], parameter: str) -> _UserItemPairs:
    user_ids = [user for user, _ in items_by_user]
    users, user_indices = _encode_users(user_ids, parameter)
    given_ids = users.values.copy()
    if users.is_text:
        given_ids[user_indices] = user_ids
    item_lists = [items if _is_integer_array(items) else to_id_list(items) for _, items in items_by_user]
    user_indices = user_indices.repeat(np.fromiter(map(len, item_lists), np.int64))
    if item_lists and all(map(_is_integer_array, item_lists)):
        return _UserItemPairs(users, given_ids, user_indices, np.concatenate(item_lists))
    return _UserItemPairs(users, given_ids, user_indices, list(chain.from_iterable(item_lists)))


def _is_integer_array(items: Any) -> bool:
    return type(items) is np.ndarray and items.ndim == 1 and items.dtype.kind == "i"


def _encode_users(users: Any, parameter: str) -> tuple[Vocabulary, Int32Array]:
    column = IdColumn(to_series(users), location=f"`{parameter}=`")
    if column.is_missing.any():
        raise ArgumentError(parameter, "has a missing user id")
    return encode_ids(column)


def _find_candidates(items: Vocabulary, candidates: Any, unknown: UnknownPolicy) -> Int32Array:
    """Return each candidate's index, or -1: a shop's catalogue has items that nobody has rated yet."""
    if unknown == "ignore":
        return look_up_ids(items, candidates, "item", unknown)
    indices = items.get_indices(candidates, "item", strict=False)
    if (indices < 0).all():
        # Without any known candidate, the strict lookup raises.
        return items.get_indices(candidates, "item")
    if unknown_ids := list_unknown_ids(candidates, indices):
        count = format_count(len(unknown_ids), "candidate")
        emit_warning(f"dropped {count} that the model does not know: {format_values(unknown_ids)}")
    return indices


def _group_by_user(pairs: _UserItemPairs, item_indices: Int32Array, item_count: int) -> UserItems:
    is_known = item_indices >= 0
    shape = len(pairs.users) + 1, item_count
    rows = build_csr(pairs.user_indices[is_known], item_indices[is_known], shape)
    return UserItems(pairs.users, pairs.given_ids, rows)
