"""Lists that another library computed, given as a frame of user, item and rank."""

from typing import Any, NamedTuple

import numpy as np

from ..array_types import MAX_INDEX, Array, Int32Array
from ..backend.csr_ops import SortedCoo
from ..errors import InputError
from ..ids.id_column import IdColumn
from ..ids.vocabulary import Vocabulary, encode_ids
from ..messages import emit_warning, format_count, format_value, format_values
from ..tables.column_roles import ITEM, USER, ColumnRole
from ..tables.frames import frame_to_table
from .metrics import GroundTruth, ListEntries
from .splits import find_entries

_RANK = ColumnRole("rank", ["rank"])


class ExternalLists(NamedTuple):
    #: The subject of messages.
    name: str
    users: Vocabulary
    items: Vocabulary
    #: For each row of the frame: indices into `users` and `items`, and the rank from 0.
    user_indices: Int32Array
    item_indices: Int32Array
    positions: Array


def parse_external_lists(frame: Any, name: str) -> ExternalLists:
    table = frame_to_table(frame, name)
    column_names = table.names or []
    matches = [role.find_best_names(column_names) for role in (USER, ITEM, _RANK)]
    if any(len(indices) != 1 for indices in matches):
        problem = f"{name} must have the columns user, item and rank, not {format_values(column_names)}"
        raise InputError(problem, parameter="models")
    user_column, item_column, rank_column = table.read_columns([index for (index,) in matches])
    user_ids = IdColumn(user_column, location=name)
    item_ids = IdColumn(item_column, location=name)
    if user_ids.is_missing.any() or item_ids.is_missing.any():
        raise InputError(f"{name} have a row without a user or an item", parameter="models")
    users, user_indices = encode_ids(user_ids)
    items, item_indices = encode_ids(item_ids)

    ranks = rank_column.cast(float, strict=False).to_numpy()
    is_valid = (ranks >= 1) & (ranks < MAX_INDEX) & (ranks == np.floor(ranks))
    if not is_valid.all():
        invalid_rank = format_value(rank_column[int(is_valid.argmin())])
        raise InputError(f"{name} have the rank {invalid_rank}, but a rank must be an integer from 1")
    lists = ExternalLists(name, users, items, user_indices, item_indices, ranks.astype(np.int64) - 1)
    _reject_duplicates(lists, item_indices, "an item")
    _reject_duplicates(lists, lists.positions, "a rank")
    return lists


def _reject_duplicates(lists: ExternalLists, keys: Array, subject: str) -> None:
    """Either kind of duplicate could raise nDCG above 1."""
    pairs = SortedCoo.from_pairs(lists.user_indices, keys, (len(lists.users), MAX_INDEX))
    if len(pairs.duplicate_positions):
        user_index = pairs.permute(lists.user_indices)[pairs.duplicate_positions[0]]
        raise InputError(f"{lists.name} repeat {subject} for user {format_value(lists.users.values.item(user_index))}")


def match_external_lists(lists: ExternalLists, truth: GroundTruth) -> ListEntries:
    """Return the entries that belong to a test user and are within the list's length."""
    train = truth.split.train
    test = truth.split.test
    entries = ListEntries(
        users=test._users.match(lists.users)[lists.user_indices],
        positions=lists.positions,
        train_items=train._items.match(lists.items)[lists.item_indices],
        test_items=test._items.match(lists.items)[lists.item_indices],
    )
    is_known_item = (entries.train_items >= 0) | (entries.test_items >= 0)
    for is_known, subject in ((entries.users >= 0, "test user"), (is_known_item, "item of the split")):
        if not is_known.any():
            raise InputError(f"{lists.name} name no {subject}", hint="Convert any row or column numbers back to ids")
    is_counted = (entries.users >= 0) & (entries.positions < truth.list_lengths[entries.users])
    entries = ListEntries._make(array[is_counted] for array in entries)
    _warn_avoidable_misses(lists.name, entries, truth)
    return entries


def _warn_avoidable_misses(name: str, entries: ListEntries, truth: GroundTruth) -> None:
    """Report what lowers the metrics of these lists, but not those of a model."""
    has_list = np.bincount(entries.users, minlength=len(truth.is_judged)) > 0
    missing_count = int(np.count_nonzero(truth.is_judged & ~has_list))
    if missing_count:
        emit_warning(f"{name} lack {format_count(missing_count, 'test user')}, who count as getting an empty list")
    if truth.split.include_seen:
        return
    train_positions = find_entries(truth.split.train, truth.train_user_indices[entries.users], entries.train_items)
    seen_count = int(np.count_nonzero(train_positions >= 0))
    if seen_count:
        emit_warning(f"{name} hold {format_count(seen_count, 'item')} that the user already has, which count as misses")
