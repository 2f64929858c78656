"""The limit `max_itemsets` on the adaptive rule model. It is fastfca's addition, and not in the paper.

On real data, the paper's threshold admits almost every itemset that occurs. So it is raised just enough that at most
`max_itemsets` itemsets of two or more items remain, with ties accepted or rejected together. The minimum subset utility
can only fall as an itemset grows, which makes this a top-k search.
"""

import heapq
import math

from ...tolerances import RELATIVE_TOLERANCE
from .adaptive_model import AdaptiveItemset, is_greater_or_close, is_sufficient
from .tidsets import Itemset


class CappedThreshold:
    """The paper's threshold, and a cutoff that rises while `adaptive_model.search_levelwise` runs."""

    def __init__(self, threshold: float, max_itemsets: int | None, cutoff: float) -> None:
        self.threshold = threshold
        self.max_itemsets = max_itemsets
        #: The minimum subset utility of the best itemset that exceeded `max_itemsets`, or 0.
        self.cutoff = cutoff
        #: A min-heap of the `max_itemsets` + 1 highest minimum subset utilities.
        self._top_utilities: list[float] = []

    def is_accepted(self, utility: float) -> bool:
        """Return whether `utility` is above the cutoff, without tying with it, and passes the paper's test."""
        return utility > self.cutoff * (1 + RELATIVE_TOLERANCE) and is_sufficient(utility, self.threshold)

    def record_itemset(self, itemset: Itemset, min_subset_utility: float) -> None:
        """Count an accepted itemset towards `max_itemsets`, and raise the cutoff if there are too many."""
        if self.max_itemsets is None or len(itemset) == 1:
            return
        if len(self._top_utilities) <= self.max_itemsets:
            heapq.heappush(self._top_utilities, min_subset_utility)
        else:
            heapq.heappushpop(self._top_utilities, min_subset_utility)
        if len(self._top_utilities) > self.max_itemsets:
            self.cutoff = max(self.cutoff, self._top_utilities[0])

    def select_itemsets(self, itemsets: list[AdaptiveItemset]) -> tuple[list[AdaptiveItemset], float | None]:
        """Return those of the search's itemsets that pass the final cutoff, and the raised threshold, if any.

        The raised threshold is the highest that admits the remaining itemsets of two or more items, or infinity if
        none remains. Single items must reach it too.
        """
        if not self.cutoff:
            return itemsets, None
        single_items = []
        longer_itemsets = []
        raised_threshold = math.inf
        for itemset, count, utility in itemsets:
            if len(itemset) == 1:
                single_items.append((itemset, count, utility))
            elif self.is_accepted(utility):
                longer_itemsets.append((itemset, count, utility))
                raised_threshold = min(raised_threshold, utility)
        single_items = [
            (itemset, count, utility)
            for itemset, count, utility in single_items
            if is_greater_or_close(utility, raised_threshold)
        ]
        return single_items + longer_itemsets, raised_threshold
