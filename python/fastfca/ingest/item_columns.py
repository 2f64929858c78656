"""Tables that give each item a category, or any number of numeric values."""

from typing import Any

import numpy as np

from ..array_types import Float64Array, Int32Array
from ..ids.id_column import IdColumn
from ..ids.vocabulary import Vocabulary, encode_ids
from ..tables.column_roles import CATEGORY, ITEM_VALUE
from ..tables.number_parsing import parse_numbers
from .infer.item_metadata import infer_item_values_schema
from .item_metadata import (
    assign_item_values,
    load_metadata,
    make_no_match_error,
    match_items,
    open_metadata_source,
    replace_option_hints,
)
from .load_table import load_table
from .options import ReadOptions


@replace_option_hints()
def read_categories(data: Any, items: Vocabulary, encoding: str | None = None) -> tuple[Vocabulary, Int32Array]:
    """Return the categories, and each item's index among them or -1."""
    table, key_index, item_indices = load_metadata(data, CATEGORY, encoding, items)
    column = IdColumn.from_table(table, 0)
    categories, codes = encode_ids(column, ~column.is_missing)
    row_codes = np.full(table.height, np.nan)
    row_codes[~column.is_missing] = codes
    item_codes = assign_item_values(table, key_index, item_indices, row_codes, len(items), "categories")
    if np.isnan(item_codes).all():
        raise make_no_match_error(f"{table.source} has a category for", items)
    return categories, np.nan_to_num(item_codes, nan=-1).astype(np.int32)


@replace_option_hints()
def read_item_values(data: Any, items: Vocabulary, encoding: str | None = None) -> dict[str, Float64Array]:
    """Return each numeric column by name, with a value or NaN for each item."""
    options = ReadOptions(encoding=encoding)
    source = open_metadata_source(data, ITEM_VALUE, options)
    schema, columns = infer_item_values_schema(source, options)
    table = load_table(source, schema, columns)
    item_indices = match_items(table, 0, items)
    if len(items) and not (item_indices >= 0).any():
        raise make_no_match_error(f"{table.source} has", items)
    values_by_name = {}
    for index, column in enumerate(columns[1:], start=1):
        name = str(column.name or "value")
        values = parse_numbers(table, index, name)
        values_by_name[name] = assign_item_values(table, 0, item_indices, values, len(items), f"values of {name}")
    return values_by_name
