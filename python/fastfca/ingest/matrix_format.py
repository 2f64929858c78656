"""Baskets from a baskets × items matrix of flags or quantities, in memory or as a one-hot table."""

import numpy as np

from ..array_types import Array
from ..ids.vocabulary import Vocabulary
from ..messages import emit_warning, format_count
from ..tables.flags import parse_quantities
from ..tables.table import Table
from .basket_records import BasketRecords
from .grid import CooCells, load_grid, mask_empty_rows, mask_missing_amounts, to_coo
from .returns import mask_net_sales
from .schema import Schema
from .source import TableSource


def build_records_from_matrix(shape: tuple[int, ...], cells: CooCells) -> BasketRecords:
    baskets, items = (Vocabulary(np.arange(size)) for size in shape)
    cells = cells._replace(values=np.nan_to_num(cells.values.astype(np.float64)))
    return build_records_from_grid(Table("the data"), baskets, items, cells)


def build_records_from_grid(
    table: Table, baskets: Vocabulary, items: Vocabulary, cells: CooCells, blank_rows: Array | None = None
) -> BasketRecords:
    """Return the nonzero cells. The `blank_rows`, and rows that hold only returns, are no baskets."""
    rows, columns, quantities = cells
    is_kept = quantities != 0
    return_rows = rows[quantities < 0]
    if len(return_rows):
        # A sparse matrix may hold several values for one cell.
        is_net_sale = mask_net_sales(rows, quantities, lambda is_selected: columns[is_selected])
        table.drop_rows(is_kept, ~is_net_sale, "cell", "with a negative quantity (returns)")
    items, item_indices = items.compact(columns[is_kept])
    records = BasketRecords(table, baskets, items, rows[is_kept].astype(np.int32), item_indices, quantities[is_kept])
    records.drop_empty_baskets(return_rows if blank_rows is None else np.concatenate([return_rows, blank_rows]))
    return records


def build_one_hot_records(source: TableSource, schema: Schema) -> BasketRecords:
    grid = load_grid(source, schema, "basket")
    cells = to_coo(grid, parse_quantities, lambda values: values != 0)
    blank_rows = None
    # Where the rows have ids, `load_grid` has already dropped the blank ones.
    if grid.table.from_text and grid.column_count == len(grid.table.columns):
        blank_rows = _find_blank_rows(grid.table, len(cells.values))
    return build_records_from_grid(grid.table, grid.row_ids, grid.get_column_ids("item"), cells, blank_rows)


def _find_blank_rows(table: Table, nonzero_count: int) -> Array:
    """Return the rows of a one-hot sheet that are blank lines rather than baskets without items."""
    empty_rows = np.flatnonzero(mask_empty_rows(table, mask_missing_amounts))
    if len(empty_rows) == 0 or table.count_line_cells is None:
        return empty_rows
    filled_count = sum(int(np.count_nonzero(~mask_missing_amounts(column, True))) for column in table.columns)
    if filled_count > nonzero_count:
        # This sheet spells absent items out, as 0 or "no".
        return empty_rows
    is_basket = np.isin(empty_rows, np.flatnonzero(table.count_line_cells() > 1))
    if is_basket.any():
        count = format_count(int(is_basket.sum()), "row")
        emit_warning(f"{table.source}: counted {count} of empty cells as empty baskets")
    return empty_rows[~is_basket]
