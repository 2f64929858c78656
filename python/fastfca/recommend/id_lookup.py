"""Looking up the caller's ids under the option `unknown`."""

from collections.abc import Mapping, Set
from typing import Any, Literal, NamedTuple, get_args

import numpy as np

from ..array_types import Array, Int32Array
from ..errors import InputError, UnknownIdError
from ..ids.id_column import IdColumn
from ..ids.vocabulary import Vocabulary, encode_ids, is_one_id, to_id_list
from ..messages import emit_warning, format_count, format_values
from ..tables.series import to_series
from ..validation import validate_choice

UnknownPolicy = Literal["error", "ignore"]
_UNKNOWN_POLICIES = get_args(UnknownPolicy)


class UserSelection(NamedTuple):
    """The distinct users of a request, in its order."""

    #: The index of each in the model, or -1.
    indices: Int32Array
    #: Ids that include theirs, and the position of each user among those.
    vocabulary: Vocabulary
    positions: Array

    @property
    def ids(self) -> Vocabulary:
        return Vocabulary(self.vocabulary.values[self.positions])


def validate_unknown_policy(unknown: UnknownPolicy) -> None:
    validate_choice("unknown", unknown, _UNKNOWN_POLICIES)


def look_up_ids(known_ids: Vocabulary, ids: Any, kind: str, unknown: UnknownPolicy) -> Int32Array:
    """Return the index of each id. An unknown one raises `UnknownIdError`, or gets -1 and is named in a note."""
    if unknown == "error":
        return known_ids.get_indices(ids, kind)
    ids = materialize_ids(ids)
    indices = find_ids(known_ids, ids, kind)
    if unknown_ids := list_unknown_ids(ids, indices):
        emit_warning(f"skipped {format_count(len(unknown_ids), f'unknown {kind}')}: {format_values(unknown_ids)}")
    return indices


def find_ids(known_ids: Vocabulary, ids: Any, kind: str) -> Int32Array:
    """Return the index of each id, or -1 also for a missing one or one of the other type.

    Raises:
        UnknownIdError: An id is a known one in the other type, such as "7" for 7, which is a mistake of the caller.
    """
    if type(ids) is not list or set(map(type, ids)) != {int, str}:
        return _find_each_id(known_ids, ids, kind)
    # Values of mixed types are converted one by one, so each is converted only once.
    distinct_ids = list(dict.fromkeys(ids))
    index_by_id = dict(zip(distinct_ids, _find_each_id(known_ids, distinct_ids, kind).tolist(), strict=True))
    return np.fromiter(map(index_by_id.__getitem__, ids), np.int32, len(ids))


def _find_each_id(known_ids: Vocabulary, ids: Any, kind: str) -> Int32Array:
    try:
        return known_ids.get_indices(ids, kind, strict=False)
    except UnknownIdError:
        id_array = np.array(to_id_list(ids), object)
        is_present = ~IdColumn(to_series(id_array)).is_missing
        is_text = np.array([isinstance(one_id, str) for one_id in id_array], bool)
        is_comparable = is_present & (is_text == known_ids.is_text)
        other_ids = id_array[is_present & ~is_comparable].tolist()
        if other_ids and (known_ids.match(encode_ids(IdColumn(to_series(other_ids)))[0]) >= 0).any():
            raise
    indices = np.full(len(id_array), -1, np.int32)
    indices[is_comparable] = known_ids.get_indices(id_array[is_comparable].tolist(), kind, strict=False)
    return indices


def list_unknown_ids(ids: Any, indices: Int32Array) -> list[Any]:
    """Return the distinct ids whose index is -1."""
    positions = np.flatnonzero(indices < 0).tolist()
    if not positions:
        return []
    id_list = ids.tolist() if isinstance(ids, np.ndarray) else to_id_list(ids)
    return list(dict.fromkeys(id_list[position] for position in positions))


def select_distinct(known_ids: Vocabulary, ids: Any, kind: str, unknown: UnknownPolicy) -> Int32Array:
    """Return the distinct indices of the known `ids` in their order. For None, all in the order of their ids."""
    if ids is None:
        return known_ids.sort_order.astype(np.int32)
    if type(ids) in (int, str) and ids in known_ids.index_by_id:
        return np.array([known_ids.index_by_id[ids]], np.int32)
    indices = look_up_ids(known_ids, ids, kind, unknown)
    if unknown == "ignore":
        indices = indices[indices >= 0]
    return indices if len(indices) == 1 else indices[_find_first_positions(indices)]


def select_known_users(known_users: Vocabulary, users: Any, unknown: UnknownPolicy) -> UserSelection:
    indices = select_distinct(known_users, users, "user", unknown)
    return UserSelection(indices, known_users, indices)


def select_any_users(known_users: Vocabulary, users: Any, unknown: UnknownPolicy) -> UserSelection:
    """Select unknown users too. If an id is text, all become text. `unknown` applies only to a missing id."""
    if type(users) in (int, str) and users in known_users.index_by_id:
        return select_known_users(known_users, users, unknown)
    users = materialize_ids(users)
    indices = None if users is None else find_ids(known_users, users, "user")
    if indices is None or (indices >= 0).all():
        return select_known_users(known_users, users, unknown)
    column = IdColumn(to_series(users))
    if column.is_missing.any():
        look_up_ids(known_users, [None], "user", unknown)
    requested_users, codes = encode_ids(column, ~column.is_missing)
    positions = _find_first_positions(codes)
    return UserSelection(
        indices[~column.is_missing][positions], known_users.convert_type(requested_users), codes[positions]
    )


def pair_users_with_items(
    known_users: Vocabulary, known_items: Vocabulary, users: Any, items: Any, unknown: UnknownPolicy = "error"
) -> tuple[Int32Array, Int32Array]:
    """Return aligned user and item indices. One id pairs with each of many; otherwise they pair up in order."""
    if isinstance(users, Mapping):
        hint = "Use recommend_for and explain_for, or add the user with partial_fit"
        raise InputError("this needs a known user", hint=hint)
    if isinstance(users, Set) and isinstance(items, Set):
        raise InputError("two sets have no order to pair up in", hint="Pass lists")
    user_indices = look_up_ids(known_users, users, "user", unknown)
    item_indices = look_up_ids(known_items, items, "item", unknown)
    user_count = len(user_indices)
    item_count = len(item_indices)
    if user_count == item_count:
        return user_indices, item_indices
    if is_one_id(users):
        return user_indices.repeat(item_count), item_indices
    if is_one_id(items):
        return user_indices, item_indices.repeat(user_count)
    raise InputError(f"{format_count(user_count, 'user')} cannot pair up with {format_count(item_count, 'item')}")


def materialize_ids(ids: Any) -> Any:
    """Return ids that can be iterated over again, and one id as a list."""
    if ids is not None and (is_one_id(ids) or hasattr(ids, "__next__")):
        return to_id_list(ids)
    return ids


def _find_first_positions(values: Array) -> Array:
    _, first_positions = np.unique(values, return_index=True)
    return np.sort(first_positions)
