"""The itemsets of the adaptive rule model.

Hikmawati, Maulidevi & Surendro (2022), "Rule-ranking method based on item utility in adaptive rule model". The step
numbers are those of its description of Figure 2. With N baskets, and a utility ut(i) for each item (step 1):

    support(X) = count(X) / N                              equation 2
    U(X)       = support(X) × the mean of ut over X        equation 3, and step 7 for more than one item
    threshold  = (the mean of U over single items) / N     equations 4 and 5

This module has steps 5 and 6, which select the itemsets. The threshold (steps 2 to 4), and the filtering and ranking
of rules (steps 6.4 and 7), are the same code for both backends, in `fastfca.adaptive_rules`. The limit `max_itemsets`
is not in the paper; see `adaptive_cap`.
"""

import math
from collections.abc import Callable, Iterable, Iterator
from itertools import combinations

from ...tolerances import RELATIVE_TOLERANCE
from .apriori import join_itemsets
from .tidsets import Itemset

#: An itemset, its count, and its minimum subset utility: the minimum of U over it and its non-empty subsets.
AdaptiveItemset = tuple[Itemset, int, float]


def compute_utility(itemset: Itemset, count: int, basket_count: int, item_utilities: list[float]) -> float:
    """Return U(X) (equations 2 and 3)."""
    support = count / basket_count
    return support * sum(item_utilities[item] for item in itemset) / len(itemset)


def is_greater_or_close(utility: float, threshold: float) -> bool:
    """Return whether `utility` ≥ `threshold`, allowing for rounding."""
    return utility >= threshold * (1 - RELATIVE_TOLERANCE)


def is_sufficient(utility: float, threshold: float) -> bool:
    """Return whether `utility` reaches the threshold (steps 5 and 6.3). It must also be above 0."""
    return utility > 0 and is_greater_or_close(utility, threshold)


def search_levelwise(
    item_utilities: list[float],
    basket_count: int,
    count_baskets: Callable[[Itemset], int],
    is_accepted: Callable[[float], bool],
    track_level: Callable[[list[Itemset]], Iterable[Itemset]] = iter,
) -> Iterator[AdaptiveItemset]:
    """Yield each itemset whose U is accepted, and that of all its subsets too, by ascending length.

    In the paper, `is_accepted` is `is_sufficient` at the threshold of equation 5. Here it may also become stricter
    between two itemsets. `track_level` iterates over a level, and may report progress on the way.
    """
    min_subset_utilities: dict[Itemset, float] = {(): math.inf}
    # Step 5 is the first level.
    candidates: Iterator[Itemset] = ((item,) for item in range(len(item_utilities)))
    while True:
        level = []
        for itemset in candidates:
            # Apriori's prune step. A subset that was rejected has no entry, and 0 is never accepted.
            subsets = combinations(itemset, len(itemset) - 1)
            subset_utility = min(min_subset_utilities.get(subset, 0.0) for subset in subsets)
            if not is_accepted(subset_utility):
                continue
            # Step 6.3.
            count = count_baskets(itemset)
            utility = compute_utility(itemset, count, basket_count, item_utilities)
            if is_accepted(utility):
                level.append(itemset)
                min_subset_utilities[itemset] = min(utility, subset_utility)
                yield itemset, count, min_subset_utilities[itemset]
        if not level:
            return
        # Steps 6.1 and 6.5: combine the itemsets that are still accepted into ones with one more item.
        level = sorted(itemset for itemset in level if is_accepted(min_subset_utilities[itemset]))
        candidates = join_itemsets(track_level(level))
