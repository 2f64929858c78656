"""Baskets from a table of values: a basket for each row, and an item such as "sex=male" for each column and value."""

from collections.abc import Mapping
from numbers import Integral

import numpy as np

from ..errors import Suggestion
from ..tables.table import CellError, Table
from .basket_records import BasketRecords
from .column_values import RankedColumn, find_bin_edges, parse_present_numbers, rank_categories, rank_numbers
from .grid import build_names, load_grid
from .options import to_list
from .schema import NUMBERS, VALUES, Column, Schema
from .source import TableSource
from .table_items import format_bins, format_item

#: Quartiles keep each item frequent enough to appear in rules.
DEFAULT_BIN_COUNT = 4
#: A column with up to this many distinct numbers holds codes or small counts, and gets an item for each.
MAX_UNBINNED_VALUES = 10
# "None", "-" and "?" are often categories, so only `missing=` drops them.
_MISSING_CATEGORIES = frozenset({"NA", "N/A", "n/a", "NaN", "nan", "null"})


def build_table_records(source: TableSource, schema: Schema) -> BasketRecords:
    grid = load_grid(source, schema, "basket")
    table = grid.table
    names: list[str] = []
    basket_indices = [np.zeros(0, np.int32)]
    item_indices = [np.zeros(0, np.int32)]
    for column_index, column in enumerate(schema._find_columns(VALUES, NUMBERS)):
        rows, ranks, value_names = _rank_column(table, column_index, column, schema)
        has_value = np.array([name not in _MISSING_CATEGORIES for name in value_names], bool)[ranks]
        basket_indices.append(rows[has_value].astype(np.int32))
        item_indices.append((ranks[has_value] + len(names)).astype(np.int32))
        names += [format_item(table.names[column_index], value_name) for value_name in value_names]
    items, codes = build_names(names, "item", table.source).compact(np.concatenate(item_indices))
    records = BasketRecords(table, grid.row_ids, items, np.concatenate(basket_indices), codes)
    if table.from_text and not schema._find_columns("basket"):
        # A row without any value is a blank line.
        records.drop_empty_baskets(np.arange(table.height))
    return records


def _rank_column(table: Table, column_index: int, column: Column, schema: Schema) -> RankedColumn:
    bins = schema._settings.bins
    column_bins = schema._column_bins.get(column.position)
    is_category = column_bins is False or (column_bins is None and column.role != NUMBERS)
    if is_category and not table.columns[column_index].dtype.is_numeric():
        return rank_categories(table, column_index)
    try:
        rows, values = parse_present_numbers(table, column_index, "value in a column with bins")
    except CellError as error:
        if not error.suggestions:
            value = table.columns[column_index][error.row_index]
            error.suggestions = [
                Suggestion("if it is a missing value", missing=[*to_list(schema._settings.missing), value])
            ]
        raise
    distinct_values = rank_numbers(rows, values)
    if column_bins is None:
        column_bins = DEFAULT_BIN_COUNT if bins is None or isinstance(bins, Mapping) else bins
        has_few_values = len(distinct_values.value_names) <= MAX_UNBINNED_VALUES
        if has_few_values and isinstance(column_bins, Integral):
            return distinct_values
    if column_bins is False or len(values) == 0:
        return distinct_values
    edges = find_bin_edges(values, column_bins)
    return RankedColumn(rows, np.searchsorted(edges, values, side="right"), format_bins(edges))
