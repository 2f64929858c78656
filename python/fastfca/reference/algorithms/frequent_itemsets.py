"""Frequent itemsets by Eclat (Zaki 2000), and closed and maximal ones by LCM (Uno et al. 2004).

Both search depth first, and count an itemset by intersecting tidsets. A branch adds only items below its own, so the
search visits each itemset once, in colexicographic order. In each call, `tidsets[item]` holds the baskets that contain
both `prefix` and `item`; the first call has no prefix and the tidsets of the single items.
"""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass

from .tidsets import Itemset, Tidset


@dataclass
class Constraints:
    #: The consumer of a search may raise this between two itemsets.
    min_count: int
    max_length: int
    #: By item, those of which an itemset may have at most `max_limited_items`.
    is_limited: list[bool]
    max_limited_items: int

    def should_prune(self, itemset: Itemset, count: int) -> bool:
        """Return whether the itemset, and so each superset, is infrequent or has too many limited items."""
        return count < self.min_count or sum(self.is_limited[item] for item in itemset) > self.max_limited_items


def search_eclat(
    item: int, tidsets: dict[int, Tidset], constraints: Constraints, prefix: Itemset = ()
) -> Iterator[tuple[Itemset, int]]:
    """Yield `prefix` ∪ {`item`} and its frequent extensions by lower items, each with its count."""
    itemset = (*prefix, item)
    count = len(tidsets[item])
    if constraints.should_prune(itemset, count):
        return
    lower_items = (other_item for other_item in tidsets if other_item < item)
    extensions = project_tidsets(tidsets, item, lower_items, constraints.min_count)
    if len(itemset) <= constraints.max_length:
        yield itemset, count
    if len(itemset) < constraints.max_length:
        for extension in extensions:
            yield from search_eclat(extension, extensions, constraints, itemset)


def search_lcm(
    item: int, tidsets: dict[int, Tidset], constraints: Constraints, only_maximal: bool, prefix: Itemset = ()
) -> Iterator[tuple[Itemset, int]]:
    """Yield the closure of `prefix` ∪ {`item`} and its closed frequent extensions by lower items, with their counts."""
    itemset = (*prefix, item)
    count = len(tidsets[item])
    if constraints.should_prune(itemset, count):
        return
    other_items = (other_item for other_item in tidsets if other_item != item)
    extensions = project_tidsets(tidsets, item, other_items, constraints.min_count)

    # The closure adds the items that are in all the itemset's baskets.
    perfect_extensions = [extension for extension, tidset in extensions.items() if len(tidset) == count]
    # The prefix-preserving test: a closure that adds a higher item belongs to that item's branch.
    if any(extension > item for extension in perfect_extensions):
        return
    closure = (*itemset, *perfect_extensions)
    extensions = {extension: tidset for extension, tidset in extensions.items() if extension not in perfect_extensions}

    is_maximal = not extensions
    if len(closure) <= constraints.max_length and (is_maximal or not only_maximal):
        yield closure, count
    if len(closure) < constraints.max_length:
        for extension in extensions:
            if extension < item:
                yield from search_lcm(extension, extensions, constraints, only_maximal, closure)


def project_tidsets(
    tidsets: dict[int, Tidset], item: int, other_items: Iterable[int], min_count: int
) -> dict[int, Tidset]:
    """Intersect the tidset of `item` with that of each other item, and return those with at least `min_count`."""
    item_tidset = tidsets[item]
    projection = {}
    for other_item in other_items:
        intersection = item_tidset & tidsets[other_item]
        if len(intersection) >= min_count:
            projection[other_item] = intersection
    return projection
