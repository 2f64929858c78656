"""The two ids on each line of a long table: a user or a basket, and an item."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from ..array_types import BoolArray
from ..backend.array_ops import encode_pairs, factorize
from ..ids.id_column import IdColumn
from ..ids.vocabulary import encode_ids
from ..messages import emit_warning, format_count
from ..tables.factorize import decode_codes
from ..tables.table import Table

_KEY_SEPARATOR = " | "


class IdPairs(NamedTuple):
    #: The users or baskets.
    groups: IdColumn
    items: IdColumn
    #: The lines that have both ids, and do not repeat the header.
    is_valid: BoolArray


def parse_id_columns(table: Table, key_indices: Sequence[int], item_index: int, kind: str, merged: bool) -> IdPairs:
    """Return the ids of each line. `kind` is "user" or "basket", whose id has a part in each of `key_indices`."""
    key_columns = [IdColumn.from_table(table, index) for index in key_indices]
    items = IdColumn.from_table(table, item_index)
    is_header_repeat = _mask_header_repeats(table, key_columns[0], key_indices[0], items, item_index)
    if merged:
        filled_count = max(_fill_merged_ids(column, items) for column in key_columns)
        emit_warning(f"{table.source}: gave {format_count(filled_count, 'line')} with a blank {kind} the one above")
    groups = key_columns[0] if len(key_columns) == 1 else _combine_keys(key_columns)
    is_valid = ~(groups.is_missing & items.is_missing)
    table.drop_rows(is_valid, groups.is_missing | items.is_missing, "line", f"without a {kind} or an item")
    if is_header_repeat is not None:
        table.drop_rows(is_valid, is_header_repeat, "repeat", "of the header")
    return IdPairs(groups, items, is_valid)


def _mask_header_repeats(
    table: Table, groups: IdColumn, group_index: int, items: IdColumn, item_index: int
) -> BoolArray | None:
    if not (table.from_text and table.has_header):
        return None
    has_group_name = groups.mask_value(table.names[group_index])
    has_item_name = items.mask_value(table.names[item_index])
    return None if has_group_name is None or has_item_name is None else has_group_name & has_item_name


def _fill_merged_ids(column: IdColumn, items: IdColumn) -> int:
    """Give each line with an item and a blank id the id above, and return their number."""
    missing_count = np.count_nonzero(column.is_missing)
    column.fill_down(column.mask_blank() & ~items.is_missing)
    return int(missing_count - np.count_nonzero(column.is_missing))


def _combine_keys(columns: list[IdColumn]) -> IdColumn:
    """Return one text id for each combination of parts. It is missing where a part is."""
    is_complete = ~np.logical_or.reduce([column.is_missing for column in columns])
    keys = [""]
    key_codes = np.zeros(np.count_nonzero(is_complete), np.int32)
    for position, column in enumerate(columns):
        parts, part_codes = encode_ids(column, is_complete)
        # Escaping keeps ("a | b", "c") apart from ("a", "b | c").
        texts = [str(part).replace("\\", "\\\\").replace("|", "\\|") for part in parts.values.tolist()]
        pairs, key_codes = factorize(encode_pairs(key_codes, part_codes, len(texts)))
        separator = _KEY_SEPARATOR if position else ""
        keys = [keys[pair // len(texts)] + separator + texts[pair % len(texts)] for pair in pairs.tolist()]
    codes = np.full(len(is_complete), -1, np.int32)
    codes[is_complete] = key_codes
    return IdColumn(decode_codes(keys, codes))
