"""`Baskets`: which items were bought together."""

from typing import Any, Protocol

import numpy as np

from ..array_types import MAX_INDEX, Float64Array
from ..backend.csr_ops import SortedCoo
from ..csr import Csr, expand_row_indices
from ..errors import LimitError
from ..ids.normalization import warn_similar_ids
from ..ids.precision import require_unrounded
from ..ids.vocabulary import Vocabulary
from ..ingest.basket_records import BasketRecords
from ..ingest.baskets import BASKET_LAYOUTS, BasketsLayout, build_basket_records, resolve_baskets_schema
from ..ingest.containers import open_baskets
from ..ingest.infer.value_checks import reject_line_totals
from ..ingest.options import Bins, ColumnSelector, ColumnSelectors, ItemSeparator, MissingValues, ReadOptions
from ..ingest.schema import Schema
from ..input_types import Id, OneOrManyIds, TableLike
from ..messages import emit_warning, format_count, format_values
from ..tables.table import Table
from ..validation import reject_options, validate_choice
from .basket_preview import render_baskets
from .categories import assign_categories
from .item_summaries import compute_item_medians, find_most_common_labels
from .reader import Reader


class SupportsBaskets(Protocol):
    """A `Context`, whose objects are baskets and whose attributes are items."""

    def _to_basket_records(self) -> BasketRecords: ...


type BasketsLike = Baskets | SupportsBaskets | TableLike


class Baskets:
    """Sets of items, with quantities and prices where the data has them.

    An empty basket counts in `len` and in every support, also if `exclude` empties it. An invoice that holds only
    returns is not a basket.

    Args:
        data: Lists of items; {basket: items}; a dataframe of invoice lines, of one column for each item, or with a list
            column; a baskets × items array or sparse matrix of flags or quantities; or a `Context`.
        basket, item, quantity, price, label: The columns of invoice lines by name or position, where their names are
            unusual; False ignores one. An item whose quantities in a basket sum to 0 or less is dropped from it.
            `basket` may be a list of columns, such as a customer and a date.
        layout: "long" (invoice lines), "one-hot", "lines" (a basket in each row), or "table" for an item such as
            "sex=male" for each column and value. By default it is inferred, but never as "table".
        exclude: Items to drop, such as postage, by id or by label.
        total: The column of each line's total, in place of `price`.
        ignore_columns: Columns that are not read.
        missing: One value or several that stand for an empty cell.
        bins: For the numbers of a table: a number of quantiles, ascending edges, or False for an item for each value;
            or {column: one of those}. By default, a column of over 10 distinct numbers gets quartiles.
        joined: The text between the items in one cell, or False if a cell is one item.
        skip_footer: The number of last rows that are not read.

    Attributes:
        schema: How the data was read, or None for a `Context`.

    Raises:
        InputError: The data is ambiguous or invalid. Its `suggestions` list the plausible readings.
        UnknownIdError: An item in `exclude` is in no basket.

    Example:
        >>> import fastfca as ff
        >>> ff.Baskets([["tea", "jam"], ["tea", "postage"]], exclude="postage")
        <Baskets: 2 with 2 items>
    """

    schema: Schema | None = None
    #: The baskets' own ids, or their positions in the input.
    _ids: Vocabulary
    _items: Vocabulary
    #: Each basket's items.
    _rows: Csr
    #: Aligned with the entries of `_rows`: the quantity, and price × quantity, each summed over repeated lines.
    _quantities: Float64Array | None
    _values: Float64Array | None
    #: For each item: its median price or NaN, and its most common label.
    _prices: Float64Array | None
    _item_labels: list[str] | None
    #: What reading dropped. Results keep these, so they name no id.
    _dropped: tuple[str, ...] = ()

    def __init__(
        self,
        data: BasketsLike,
        basket: ColumnSelectors = None,
        item: ColumnSelector = None,
        quantity: ColumnSelector = None,
        price: ColumnSelector = None,
        label: ColumnSelector = None,
        layout: BasketsLayout | None = None,
        exclude: OneOrManyIds | None = None,
        *,
        total: ColumnSelector = None,
        ignore_columns: ColumnSelectors = None,
        missing: MissingValues = None,
        bins: Bins = None,
        joined: ItemSeparator = None,
        skip_footer: int | None = None,
    ) -> None:
        options = ReadOptions.from_arguments(locals())
        # A frame may have any attribute, so the class is inspected.
        is_context = hasattr(type(data), "_to_basket_records")
        if not is_context and not isinstance(data, Baskets):
            vars(self).update(vars(BasketsReader(data).read(options)))
            return
        reject_options("baskets that are already read", **{**options.to_keywords(), "exclude": None})
        if is_context:
            self._store(data._to_basket_records())  # type: ignore[union-attr]
        else:
            vars(self).update(vars(data))
        self._finish(Table("the data"), options.exclude)

    def __len__(self) -> int:
        return self._rows.row_count

    @property
    def n_items(self) -> int:
        """The number of distinct items."""
        return len(self._items)

    @property
    def utility(self) -> dict[Id, float] | None:
        """Each item's median price, if the data has prices."""
        if self._prices is None:
            return None
        has_price = ~np.isnan(self._prices)
        return dict(zip(self._items.values[has_price].tolist(), self._prices[has_price].tolist(), strict=True))

    @property
    def labels(self) -> dict[Id, str] | None:
        """Each item's most common label, if the data has labels."""
        if self._item_labels is None:
            return None
        return dict(zip(self._items.values.tolist(), self._item_labels, strict=True))

    def group_items(self, mapping: Any) -> Baskets:
        """Return baskets of categories. Quantities and values are summed, and an item without a category stays.

        Args:
            mapping: {item: category}, or a table or file with those two columns.

        Raises:
            InputError: No item has a category, or one has two.

        Example:
            >>> import fastfca as ff
            >>> ff.Baskets([["tea", "jam"], ["cola"]]).group_items({"tea": "drink", "cola": "drink", "jam": "food"})
            <Baskets: 2 with 2 items>
        """
        return self._group_items(mapping, encoding=None)

    def _group_items(self, mapping: Any, encoding: str | None) -> Baskets:
        categories, category_indices = assign_categories(mapping, encoding, self._items, self._item_labels)
        prices = self._values
        if prices is not None and self._quantities is not None:
            prices = prices / self._quantities
        basket_indices = expand_row_indices(self._rows.indptr)
        item_indices = category_indices[self._rows.indices]
        grouped = Baskets.__new__(Baskets)
        grouped._store(
            BasketRecords(
                Table("the data"), self._ids, categories, basket_indices, item_indices, self._quantities, prices
            )
        )
        grouped._dropped = self._dropped
        return grouped

    def __repr__(self) -> str:
        suffix = "" if self._prices is None else ", priced"
        return f"<Baskets: {len(self):,} with {self.n_items:,} items{suffix}>"

    def _repr_html_(self) -> str:
        return render_baskets(repr(self), self._ids, self._items, self._item_labels, self._rows)

    @classmethod
    def _coerce(cls, data: BasketsLike) -> Baskets:
        return data if isinstance(data, Baskets) else cls(data)

    def _finish(self, table: Table, exclude: OneOrManyIds | None) -> None:
        """Drop the excluded items, validate the ids, and report what was dropped."""
        self._dropped += tuple(table.dropped)
        if exclude is not None:
            excluded_ids = self._drop_items(exclude)
            description = format_count(len(excluded_ids), "excluded item")
            self._dropped += (description,)
            table.dropped.append(f"{description}: {format_values(excluded_ids)}")
        if len(self._rows.indices) == 0:
            raise table.make_empty_error("baskets")
        table.warn_dropped()
        require_unrounded(self._ids.values, table.source, "basket")
        require_unrounded(self._items.values, table.source, "item")
        if table.from_text:
            warn_similar_ids(self._items.values, table.source, "item")

    def _store(self, records: BasketRecords) -> None:
        if len(records.item_indices) > MAX_INDEX:
            raise LimitError(f"{records.table.source} holds more than {MAX_INDEX:,} lines")
        self._ids = records.baskets
        self._items = records.items
        sales = records
        if records.quantities is not None and records.quantities.min(initial=0) < 0:
            sales = records.select(records.quantities > 0)
        self._prices = None
        if sales.prices is not None:
            self._prices = compute_item_medians(sales.item_indices, sales.prices, len(sales.items))
        self._item_labels = None if sales.labels is None else find_most_common_labels(sales, *sales.labels)

        shape = len(self._ids), len(self._items)
        pairs = SortedCoo.from_pairs(records.basket_indices, records.item_indices, shape)
        duplicate_count = len(pairs.duplicate_positions)
        self._rows = pairs.csr
        self._quantities = None
        if records.quantities is not None or duplicate_count:
            self._quantities = pairs.sum_duplicates(records.quantities)
        self._values = None
        if records.prices is not None:
            self._values = pairs.sum_duplicates(self._compute_line_values(records, records.prices))
        if duplicate_count:
            count = format_count(duplicate_count, "repeat")
            records.table.dropped.append(f"{count} of an item in its basket (quantities are added)")

    def _compute_line_values(self, records: BasketRecords, prices: Float64Array) -> Float64Array:
        quantities = records.quantities
        if quantities is None or self._prices is None:
            return prices
        values = prices * quantities
        # A return is often entered without a price, and is then valued at the item's median price.
        unpriced_returns = np.flatnonzero((quantities < 0) & np.isnan(prices))
        values[unpriced_returns] = self._prices[records.item_indices[unpriced_returns]] * quantities[unpriced_returns]
        return values

    def _drop_items(self, ids_or_labels: OneOrManyIds) -> list[Id]:
        """Remove items from every basket, and return their ids."""
        is_dropped = self._items.mask_items(ids_or_labels, self._item_labels)
        dropped_ids: list[Id] = self._items.values[is_dropped].tolist()
        remaining_items = np.flatnonzero(~is_dropped)
        entry_mask = ~is_dropped[self._rows.indices]
        new_item_indices = np.cumsum(~is_dropped, dtype=np.int32) - 1
        rows = self._rows.filter_entries(entry_mask)
        self._rows = Csr(rows.indptr, new_item_indices[rows.indices], len(remaining_items))
        self._items = Vocabulary(self._items.values[remaining_items])
        if self._quantities is not None:
            self._quantities = self._quantities[entry_mask]
        if self._values is not None:
            self._values = self._values[entry_mask]
        if self._prices is not None:
            self._prices = self._prices[remaining_items]
        if self._item_labels is not None:
            self._item_labels = [self._item_labels[index] for index in remaining_items.tolist()]
        return dropped_ids


class BasketsReader(Reader[Baskets]):
    def open_container(self, data: Any, options: ReadOptions) -> Any:
        return open_baskets(data, options)

    def resolve_schema(self, source: Any, options: ReadOptions) -> Schema:
        validate_choice("layout", options.layout, (None, *BASKET_LAYOUTS))
        options.reject("baskets", "scale", "like", "dayfirst", "duplicates")
        return resolve_baskets_schema(source, options)

    def build(self, source: Any, schema: Schema, options: ReadOptions) -> Baskets:
        records = build_basket_records(source, schema)
        has_inferred_prices = options.price is None and schema._settings.has_any("price")
        if has_inferred_prices and records.quantities is not None and records.prices is not None:
            column = schema._settings.price
            reject_line_totals(records.item_indices, records.quantities, records.prices, column, records.table.source)
        if options.joined is None and schema._settings.joined:
            emit_warning(f"{records.table.source}: each basket is one cell, so that was split into its items")
        baskets = Baskets.__new__(Baskets)
        baskets.schema = schema
        baskets._store(records)
        baskets._finish(records.table, options.exclude)
        return baskets
