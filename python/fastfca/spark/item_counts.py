"""A count for each item, merged over partitions that each have their own items."""

from typing import NamedTuple

import numpy as np

from ..array_types import Int64Array
from ..ids.vocabulary import Vocabulary


class ItemCounts(NamedTuple):
    items: Vocabulary
    counts: Int64Array

    def merge(self, other: ItemCounts) -> ItemCounts:
        """Return the sums, by ascending id."""
        items, other_indices = self.items.extend(other.items, "item")
        counts = np.pad(self.counts, (0, len(items) - len(self.items)))
        counts[other_indices] += other.counts
        return ItemCounts(Vocabulary(items.sorted_values), counts[items.sort_order])
