"""Where the counting happens: in this process, or on Spark's executors. All else about mining is shared."""

import sys
from abc import ABC, abstractmethod
from dataclasses import replace
from typing import Literal

from ..array_types import Array, Float64Array, Int32Array
from ..backend.csr_ops import count_column_entries
from ..backend.dispatch import kernels
from ..csr import Csr
from ..data.baskets import Baskets, BasketsLike
from ..data.item_summaries import compute_item_medians
from ..ingest.item_metadata import read_utilities, require_utilities
from ..input_types import ItemValues
from ..kernel_types import AdaptiveConfig, AdaptiveItemsets, CountedItemsets, Job, SearchConfig
from .item_metadata import ItemMetadata

#: The items' utilities: a mapping, table or file; None for the baskets' own prices; False for none.
type UtilitySource = ItemValues | Literal[False] | None


class Miner(ABC):
    """The mining kernels, bound to one set of baskets. `_core.pyi` documents each."""

    #: Its `utilities` are the baskets' own prices, if any, with NaN for an item without a price.
    metadata: ItemMetadata
    #: The number of baskets that contain each item.
    item_counts: Array
    #: The largest result that can be brought to this process.
    max_result_bytes = sys.maxsize

    @abstractmethod
    def mine(self, job: Job, config: SearchConfig, output_ids: Int32Array) -> CountedItemsets: ...

    @abstractmethod
    def mine_adaptive(self, job: Job, config: AdaptiveConfig) -> AdaptiveItemsets: ...

    @abstractmethod
    def find_min_count(
        self, job: Job, config: SearchConfig, weights_by_length: Float64Array, max_weight: float
    ) -> int: ...

    @abstractmethod
    def count_itemsets(self, job: Job, itemsets: Csr) -> Int32Array: ...

    @abstractmethod
    def compute_median_quantities(self) -> Float64Array | None:
        """Return each item's median quantity over the baskets that contain it, or None without quantities."""

    def resolve_metadata(self, utility: UtilitySource) -> ItemMetadata:
        """Return the metadata with these utilities. Raise `InputError` if an item has none."""
        items = self.metadata.items
        if utility is False:
            utilities = None
        elif utility is None:
            utilities = self.metadata.utilities
        else:
            utilities = read_utilities(utility, items)
        if utilities is None:
            return replace(self.metadata, utilities=None)
        require_utilities(utilities, items)
        return replace(self.metadata, utilities=utilities, quantities=self.compute_median_quantities())


class LocalMiner(Miner):
    def __init__(self, baskets: Csr, metadata: ItemMetadata, quantities: Float64Array | None = None) -> None:
        self.baskets = baskets
        self._quantities = quantities
        self.metadata = metadata
        self.item_counts = count_column_entries(baskets)

    def mine(self, job: Job, config: SearchConfig, output_ids: Int32Array) -> CountedItemsets:
        return kernels.mine_frequent_itemsets(job, self.baskets, config, output_ids)

    def mine_adaptive(self, job: Job, config: AdaptiveConfig) -> AdaptiveItemsets:
        return kernels.mine_adaptive_itemsets(job, self.baskets, config)

    def find_min_count(self, job: Job, config: SearchConfig, weights_by_length: Float64Array, max_weight: float) -> int:
        return kernels.find_min_count(job, self.baskets, config, weights_by_length, max_weight)

    def count_itemsets(self, job: Job, itemsets: Csr) -> Int32Array:
        return kernels.count_itemsets(job, self.baskets, itemsets)

    def compute_median_quantities(self) -> Float64Array | None:
        if self._quantities is None:
            return None
        return compute_item_medians(self.baskets.indices, self._quantities, self.baskets.column_count)


def create_miner(baskets: BasketsLike | Miner) -> Miner:
    """Return a miner for a `baskets` argument. `fastfca.spark` passes its own miner in place of baskets."""
    if isinstance(baskets, Miner):
        return baskets
    baskets = Baskets._coerce(baskets)
    metadata = ItemMetadata(
        items=baskets._items,
        basket_count=len(baskets),
        utilities=baskets._prices,
        labels=baskets._item_labels,
        is_table=baskets.schema is not None and baskets.schema.layout == "table",
        dropped=baskets._dropped,
    )
    return LocalMiner(baskets._rows, metadata, baskets._quantities)
