"""Baskets from invoice lines: a row for each basket and item."""

import numpy as np

from ..array_types import BoolArray, Float64Array, Int32Array
from ..ids.id_column import IdColumn
from ..ids.vocabulary import encode_ids
from ..tables.factorize import factorize_column
from ..tables.number_parsing import parse_numbers
from ..tables.table import Table
from .basket_records import BasketRecords, split_joined_items
from .grid import mask_missing_amounts
from .load_table import load_table
from .long_format import parse_id_columns
from .returns import mask_net_sales
from .schema import Schema
from .source import TableSource


def build_invoice_records(source: TableSource, schema: Schema) -> BasketRecords:
    settings = schema._settings
    columns = schema._find_columns("basket", "item", "quantity", "price", "total", "label")
    table = load_table(source, schema, columns)
    indices = {column.role: index for index, column in enumerate(columns)}
    key_indices = [index for index, column in enumerate(columns) if column.role == "basket"]
    baskets, items, has_ids = parse_id_columns(table, key_indices, indices["item"], "basket", bool(settings.merged))
    quantities = _parse_amounts(table, indices, "quantity", has_ids)
    prices = _parse_unit_prices(table, indices, has_ids, quantities)

    is_line = has_ids
    defines_basket = has_ids
    if quantities is not None:
        has_quantity = has_ids.copy()
        table.drop_rows(has_quantity, np.isnan(quantities), "line", "with an empty quantity")
        is_line = _drop_returns(table, baskets, items, quantities, has_quantity)
        defines_basket = has_quantity if _is_stacked_matrix(baskets, items, quantities, has_quantity) else is_line
    has_only_basket_id = items.is_missing & ~baskets.is_missing
    if has_only_basket_id.any():
        # pandas' `explode` writes an empty basket so. A line with a quantity has an unknown item instead.
        if quantities is not None:
            has_only_basket_id &= mask_missing_amounts(table.columns[indices["quantity"]], table.from_text)
        defines_basket = defines_basket | baskets.mask_similar(has_only_basket_id, has_ids)

    basket_ids, basket_indices = encode_ids(baskets, defines_basket)
    if defines_basket is not is_line:
        basket_indices = basket_indices[is_line[defines_basket]]
    item_ids, item_indices = encode_ids(items, is_line)
    records = BasketRecords(table, basket_ids, item_ids, basket_indices, item_indices)
    records.quantities = None if quantities is None else quantities[is_line]
    records.prices = None if prices is None else prices[is_line]
    if settings.has_any("label"):
        # The schema lists an item column that is also the label only once.
        labels, label_codes = factorize_column(table.get_raw_column(indices.get("label", indices["item"])))
        records.labels = labels, label_codes[is_line]
    return split_joined_items(records, settings.joined)


def _parse_amounts(table: Table, indices: dict[str, int], role: str, has_ids: BoolArray) -> Float64Array | None:
    """Rows without ids, such as a row of subtotals, are not parsed and get NaN."""
    if role not in indices:
        return None
    if has_ids.all():
        return parse_numbers(table, indices[role], role)
    amounts = np.full(table.height, np.nan)
    amounts[has_ids] = parse_numbers(table.filter_rows(has_ids), indices[role], role)
    return amounts


def _parse_unit_prices(
    table: Table, indices: dict[str, int], has_ids: BoolArray, quantities: Float64Array | None
) -> Float64Array | None:
    totals = _parse_amounts(table, indices, "total", has_ids)
    if totals is None:
        return _parse_amounts(table, indices, "price", has_ids)
    return totals if quantities is None else totals / np.where(quantities == 0, np.nan, quantities)


def _drop_returns(
    table: Table, baskets: IdColumn, items: IdColumn, quantities: Float64Array, is_valid: BoolArray
) -> BoolArray:
    """Return the rows that remain once each item's quantities in a basket are summed."""
    is_sale = quantities > 0
    is_return = quantities < 0
    is_net_sale = is_sale
    if (is_return & is_valid).any():

        def encode_items(is_selected: BoolArray) -> Int32Array:
            rows = is_valid.copy()
            rows[is_valid] = is_selected
            return encode_ids(items, rows)[1]

        is_net_sale = is_valid.copy()
        is_net_sale[is_valid] = mask_net_sales(baskets.get_group_codes(is_valid), quantities[is_valid], encode_items)
    is_kept = is_valid.copy()
    table.drop_rows(is_kept, ~is_net_sale & ~is_sale, "line", "with a quantity of 0 or less (returns)")
    table.drop_rows(is_kept, ~is_net_sale, "line", "cancelled by a return in the same basket")
    return is_kept


def _is_stacked_matrix(baskets: IdColumn, items: IdColumn, quantities: Float64Array, is_valid: BoolArray) -> bool:
    if not (is_valid & (quantities == 0)).any() or (is_valid & (quantities < 0)).any():
        return False
    basket_count = len(encode_ids(baskets, is_valid)[0])
    item_count = len(encode_ids(items, is_valid)[0])
    return is_complete_grid(basket_count, item_count, int(np.count_nonzero(is_valid)))


def is_complete_grid(basket_count: int, item_count: int, line_count: int) -> bool:
    """A melted one-hot table has a line for every basket and item, so its all-zero rows are empty baskets."""
    return item_count > 1 and basket_count * item_count == line_count
