"""`BasketRecords`: the entries of baskets, and building them from rows of cells."""

from dataclasses import dataclass, replace
from itertools import chain

import numpy as np
import polars as pl

from ..array_types import Array, BoolArray, Float64Array, Int32Array
from ..backend.array_ops import gather
from ..csr import build_indptr, expand_row_indices
from ..ids.id_column import IdColumn
from ..ids.normalization import NULL_TOKENS
from ..ids.vocabulary import Vocabulary, encode_ids
from ..messages import format_count, format_value
from ..tables.table import Table
from .list_cells import split_cells
from .options import ItemSeparator


@dataclass
class BasketRecords:
    """One entry for each time that an item is put in a basket."""

    table: Table
    baskets: Vocabulary
    items: Vocabulary
    basket_indices: Int32Array
    item_indices: Int32Array
    quantities: Float64Array | None = None
    prices: Float64Array | None = None
    #: The distinct labels, and each entry's index among them or -1.
    labels: tuple[list[str], Int32Array] | None = None

    def drop_empty_baskets(self, basket_indices: Array) -> None:
        """Remove those of the given baskets that have no entry, so that they do not count in any support."""
        if len(basket_indices) == 0:
            return
        is_kept = np.ones(len(self.baskets), bool)
        is_kept[basket_indices] = False
        is_kept[self.basket_indices] = True
        self.baskets = Vocabulary(self.baskets.values[is_kept])
        self.basket_indices = gather(np.cumsum(is_kept, dtype=np.int32) - 1, self.basket_indices)

    def select(self, is_selected: BoolArray) -> BasketRecords:
        """Return the marked entries, with the same ids."""
        return replace(
            self,
            basket_indices=self.basket_indices[is_selected],
            item_indices=self.item_indices[is_selected],
            quantities=None if self.quantities is None else self.quantities[is_selected],
            prices=None if self.prices is None else self.prices[is_selected],
            labels=None if self.labels is None else (self.labels[0], self.labels[1][is_selected]),
        )


def build_records_from_cells(
    table: Table,
    row_lengths: Array,
    cells: pl.Series,
    basket_ids: Vocabulary | None = None,
    cell_codes: Int32Array | None = None,
) -> BasketRecords:
    """Return a basket for each row, without its empty cells. `cell_codes`, if given, index the distinct `cells`."""
    column = IdColumn(cells, table.from_text, table.quotes_text)
    basket_indices = expand_row_indices(build_indptr(row_lengths))
    is_present = ~column.is_missing
    items, item_indices = encode_ids(column, is_present)
    if cell_codes is not None and len(item_indices):
        item_indices = gather(item_indices.take(np.cumsum(is_present) - 1, mode="clip"), cell_codes)
    if not is_present.all():
        if cell_codes is not None:
            is_present = is_present[cell_codes]
            item_indices = item_indices[is_present] if len(item_indices) else item_indices
        basket_indices = basket_indices[is_present]
    if basket_ids is None:
        basket_ids = Vocabulary(np.arange(len(row_lengths)))
    records = BasketRecords(table, basket_ids, items, basket_indices, item_indices)
    return _drop_null_padding(records) if table.from_text and items.is_text else records


def _drop_null_padding(records: BasketRecords) -> BasketRecords:
    """R fills short rows with NA. Unlike an item of that name, it repeats in some row and nothing else follows it."""
    for null_token in sorted(NULL_TOKENS & records.items.index_by_id.keys()):
        is_padding = records.item_indices == records.items.index_by_id[null_token]
        is_same_basket = records.basket_indices[1:] == records.basket_indices[:-1]
        is_followed_by_padding = is_padding[1:][is_padding[:-1] & is_same_basket]
        if len(is_followed_by_padding) and is_followed_by_padding.all():
            count = format_count(int(is_padding.sum()), "cell")
            records.table.dropped.append(f"{count} of {format_value(null_token)} after the last item")
            records = records.select(~is_padding)
            records.items, records.item_indices = records.items.compact(records.item_indices)
            break
    return records


def split_joined_items(records: BasketRecords, separator: ItemSeparator) -> BasketRecords:
    """Return the records with the items inside each cell, such as "tea, jam", if there is a separator."""
    if not separator or not records.items.is_text:
        return records
    item_lists = split_cells(records.items.values.tolist(), separator)
    order = np.argsort(records.basket_indices, kind="stable")
    rows = [item_lists[item_index] for item_index in records.item_indices[order].tolist()]
    row_lengths = np.bincount(records.basket_indices[order], list(map(len, rows)), len(records.baskets))
    cells = pl.Series(list(chain.from_iterable(rows)), dtype=pl.String)
    table = replace(records.table, from_text=True, quotes_text=False)
    return build_records_from_cells(table, row_lengths.astype(np.int64), cells, records.baskets)
