"""High-utility itemsets by depth-first search, with the remaining-utility bound of HUI-Miner (Liu & Qu 2012).

An item has a value in each basket, which may be negative. The utility of an itemset is the sum of its items' values
over the baskets that contain all of them.
"""

import heapq
from collections.abc import Iterator

from .tidsets import Itemset

#: An item and its value in one basket.
Entry = tuple[int, int]

#: A basket that contains a prefix: the utility of the prefix in it, and the entries that can extend the prefix.
ProjectedBasket = tuple[int, list[Entry]]


class UtilityThreshold:
    """The minimum utility. With `top`, it rises to the lowest of the `top` highest utilities recorded."""

    def __init__(self, min_utility: int, top: int | None) -> None:
        self.min_utility = min_utility
        self.top = top
        self._top_utilities: list[int] = []

    def record_utility(self, utility: int) -> None:
        """Account for an itemset that reached `min_utility`."""
        if self.top is None:
            return
        if len(self._top_utilities) < self.top:
            heapq.heappush(self._top_utilities, utility)
        else:
            heapq.heappushpop(self._top_utilities, utility)
        if len(self._top_utilities) == self.top:
            self.min_utility = self._top_utilities[0]


def search_itemsets(
    baskets: list[ProjectedBasket], threshold: UtilityThreshold, max_length: int, prefix: Itemset = ()
) -> Iterator[tuple[Itemset, int, int]]:
    """Yield the extensions of `prefix` that reach the threshold when they are visited, with count and utility."""
    for item, projection in sorted(project_baskets(baskets).items()):
        itemset = (*prefix, item)
        utility = sum(basket_utility for basket_utility, _ in projection)
        if utility >= threshold.min_utility:
            yield itemset, len(projection), utility
            threshold.record_utility(utility)
        if compute_upper_bound(projection) >= threshold.min_utility and len(itemset) < max_length:
            yield from search_itemsets(projection, threshold, max_length, itemset)


def project_baskets(baskets: list[ProjectedBasket]) -> dict[int, list[ProjectedBasket]]:
    """Return, for each item, the baskets of the prefix extended by it. Only the entries before the item remain."""
    projections: dict[int, list[ProjectedBasket]] = {}
    for prefix_utility, entries in baskets:
        for position, (item, value) in enumerate(entries):
            projections.setdefault(item, []).append((prefix_utility + value, entries[:position]))
    return projections


def compute_upper_bound(baskets: list[ProjectedBasket]) -> int:
    """Return a bound on the utility of every extension of the baskets' prefix.

    At best, an extension adds every positive value, and occurs in no basket whose total is still negative.
    """
    bound = 0
    for prefix_utility, entries in baskets:
        remaining_utility = sum(max(value, 0) for _, value in entries)
        bound += max(prefix_utility + remaining_utility, 0)
    return bound
