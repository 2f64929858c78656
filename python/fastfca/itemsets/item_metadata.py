"""What itemsets and rules need to know of their baskets once the mining is done."""

from dataclasses import dataclass, field, replace
from functools import cached_property

import numpy as np
import polars as pl

from ..array_types import Array, Float64Array, Int32Array
from ..csr import Csr
from ..ids.vocabulary import Vocabulary


@dataclass(frozen=True)
class ItemMetadata:
    items: Vocabulary
    basket_count: int
    utilities: Float64Array | None = None
    labels: list[str] | None = None
    #: Whether `items` lacks some of the baskets' items, as it does for rules that were saved.
    is_partial: bool = False
    #: If `is_partial`, the number of the baskets' items, where that is known.
    original_item_count: int | None = None
    #: Each item's median quantity in a basket, where there are utilities and quantities.
    quantities: Float64Array | None = None
    #: The user's own values by name, with NaN for an item without one.
    item_values: dict[str, Float64Array] = field(default_factory=dict)
    #: Whether the baskets are the rows of a table of values.
    is_table: bool = False
    #: What reading the baskets dropped, without any id.
    dropped: tuple[str, ...] = ()

    @property
    def total_item_count(self) -> int | None:
        return self.original_item_count if self.is_partial else len(self.items)

    @classmethod
    def from_shape(cls, baskets: Csr) -> ItemMetadata:
        """Return metadata in which each item's id is its index."""
        return cls(Vocabulary(np.arange(baskets.column_count)), baskets.row_count)

    def select(self, item_indices: Array) -> ItemMetadata:
        """Return the metadata of these items alone. The indices must ascend."""
        labels = None
        if self.labels is not None:
            labels = [self.labels[index] for index in item_indices.tolist()]
        return replace(
            self,
            items=Vocabulary(self.items.values[item_indices]),
            original_item_count=self.total_item_count,
            quantities=None if self.quantities is None else self.quantities[item_indices],
            item_values={name: values[item_indices] for name, values in self.item_values.items()},
            utilities=None if self.utilities is None else self.utilities[item_indices],
            labels=labels,
            is_partial=self.is_partial or len(item_indices) < len(self.items),
        )

    @property
    def int32_ids(self) -> Int32Array | None:
        """The ids, if a kernel can write them in place of indices: they fit, and no labels are looked up afterwards."""
        return self.items.int32_ids if self.labels is None else None

    def build_label_columns(self, **itemset_columns: Csr) -> list[pl.Series]:
        """If the items have labels, return a column `<name>_label` for each column, in the order of the ids."""
        if self.labels is None:
            return []
        distinct_labels, label_codes = self._factorized_labels
        columns = []
        for name, itemsets in itemset_columns.items():
            label_lists = Csr(itemsets.indptr, label_codes[itemsets.indices], len(distinct_labels))
            columns.append(distinct_labels.to_list_series(f"{name}_label", label_lists))
        return columns

    @cached_property
    def _factorized_labels(self) -> tuple[Vocabulary, Array]:
        distinct_labels, codes = np.unique(np.array(self.labels, object), return_inverse=True)
        return Vocabulary(distinct_labels), codes
