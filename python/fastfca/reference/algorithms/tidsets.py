"""Itemsets and their tidsets. The tidset of an itemset is the set of the baskets that contain it."""

from collections.abc import Iterable

Itemset = tuple[int, ...]
Tidset = set[int]


def build_tidsets(baskets: Iterable[Iterable[int]], item_count: int) -> list[Tidset]:
    """Return the tidset of each single item."""
    tidsets: list[Tidset] = [set() for _ in range(item_count)]
    for basket_index, basket in enumerate(baskets):
        for item in basket:
            tidsets[item].add(basket_index)
    return tidsets


def intersect_tidsets(item_tidsets: list[Tidset], items: Iterable[int]) -> Tidset:
    """Return the baskets that contain all of one or more items."""
    return set.intersection(*(item_tidsets[item] for item in items))
