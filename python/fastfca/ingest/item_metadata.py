"""Tables that say one thing about each item: its utility, or its title."""

import os
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from typing import Any, NamedTuple

import numpy as np

from ..array_types import Float64Array, Int32Array
from ..errors import InputError
from ..ids.id_column import IdColumn
from ..ids.normalization import normalize_nfc
from ..ids.vocabulary import Vocabulary, encode_ids
from ..messages import format_count, format_values
from ..tables.column_roles import DESCRIBED_ITEM, LABEL, UTILITY, ColumnRole
from ..tables.frames import build_table, frame_to_table, is_frame, rows_to_table
from ..tables.number_parsing import parse_numbers
from ..tables.series import to_series
from ..tables.table import Table
from .infer.item_metadata import KEYS, infer_metadata_schema
from .input_file import InputFile
from .load_table import load_table
from .options import ReadOptions
from .schema import VALUES
from .source import TableSource, require_table


class _MetadataTable(NamedTuple):
    #: The values are its first column.
    table: Table
    key_index: int
    #: For each row, the index of its item, or -1.
    item_indices: Int32Array


@contextmanager
def replace_option_hints() -> Iterator[None]:
    """Replace the hint of an error that asks for a reading option, since these tables take none but `encoding`."""
    try:
        yield
    except InputError as error:
        is_reading_option = error.parameter in vars(ReadOptions()) and error.parameter != "encoding"
        if not is_reading_option and not error.suggestions:
            raise
        hint = "Reading options do not apply to this table. Save it as plain CSV, with numbers such as 1200.5"
        raise InputError(error.problem, location=error.location, hint=hint) from None


def open_metadata_source(data: Any, role: ColumnRole, options: ReadOptions) -> TableSource:
    if isinstance(data, str | os.PathLike):
        return require_table(InputFile(data).open(options), f"{role.option} table")
    if is_frame(data):
        return frame_to_table(data, f"the {role.option} table")
    if isinstance(data, Mapping) or (hasattr(data, "keys") and hasattr(data, "values")):
        values = data.values() if callable(data.values) else data.values
        return build_table([to_series(data.keys()), to_series(values)], None, f"the {role.option} mapping")
    if isinstance(data, list | tuple | np.ndarray):
        return rows_to_table(data, f"(item, {role.option})")
    raise InputError(f"`{role.option}=` must be a mapping, a table or a file, not {type(data).__name__}")


def load_metadata(data: Any, role: ColumnRole, encoding: str | None, items: Vocabulary) -> _MetadataTable:
    options = ReadOptions(encoding=encoding)
    source = open_metadata_source(data, role, options)
    schema = infer_metadata_schema(source, options, role)
    key_columns = sorted(schema._find_columns(KEYS), key=lambda column: DESCRIBED_ITEM.score_name(column.name) or 0)
    table = load_table(source, schema, schema._find_columns(VALUES) + key_columns)
    # Of several ids, such as id and book_id, the one that matches most items is meant.
    candidates = [
        _MetadataTable(table, index, match_items(table, index, items)) for index in range(1, len(table.names))
    ]
    return max(candidates, key=lambda candidate: np.count_nonzero(candidate.item_indices >= 0))


def match_items(table: Table, column_index: int, items: Vocabulary) -> Int32Array:
    column = IdColumn.from_table(table, column_index)
    ids, codes = encode_ids(column, ~column.is_missing)
    item_indices = np.full(table.height, -1, np.int32)
    item_indices[~column.is_missing] = items.match(ids)[codes]
    return item_indices


def make_no_match_error(subject: str, items: Vocabulary) -> InputError:
    """`subject` precedes "none of the items"."""
    return InputError(f"{subject} none of the items, such as {format_values(items.values[:3].tolist())}")


@replace_option_hints()
def read_utilities(data: Any, items: Vocabulary, encoding: str | None = None) -> Float64Array:
    """Return each item's utility, or NaN. The table may hold other items too."""
    table, key_index, item_indices = load_metadata(data, UTILITY, encoding, items)
    values = parse_numbers(table, 0, "utility")
    utilities = assign_item_values(table, key_index, item_indices, values, len(items), "utilities")
    table.warn_dropped()
    return utilities


def assign_item_values(
    table: Table, key_index: int, item_indices: Int32Array, values: Float64Array, item_count: int, plural_noun: str
) -> Float64Array:
    """From a value and an item index for each row, return each item's value or NaN."""
    rows = np.flatnonzero((item_indices >= 0) & ~np.isnan(values))
    item_values = np.full(item_count, np.nan)
    item_values[item_indices[rows]] = values[rows]
    conflicting_rows = rows[item_values[item_indices[rows]] != values[rows]]
    if len(conflicting_rows):
        problem = f"has two different {plural_noun}"
        raise table.make_cell_error(conflicting_rows[0], key_index, problem, hint="Keep one")
    return item_values


def require_utilities(values: Float64Array, items: Vocabulary) -> None:
    """Raise `InputError` if an item's utility is NaN."""
    unvalued_items = items.values[np.isnan(values)].tolist()
    if unvalued_items:
        problem = f"no utility for {format_count(len(unvalued_items), 'item')}: {format_values(unvalued_items)}"
        hint = "Give each a utility, read the baskets with `exclude=`, or pass `utility=False`"
        raise InputError(problem, parameter="utility", hint=hint)


@replace_option_hints()
def read_titles(data: Any, items: Vocabulary, encoding: str | None = None, requires_match: bool = True) -> list[str]:
    """Return each item's title, or its id where the table has none."""
    table, _, item_indices = load_metadata(data, LABEL, encoding, items)
    if requires_match and not (item_indices >= 0).any():
        raise make_no_match_error(f"{table.source} has a title for", items)
    cells = zip(item_indices.tolist(), table.get_raw_column(0).to_list(), strict=True)
    titles = {index: normalize_nfc(str(title).strip()) for index, title in cells if title is not None}
    return [titles.get(index) or str(item) for index, item in enumerate(items.values.tolist())]
