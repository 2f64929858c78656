"""The itemsets of the adaptive rule model, counted in baskets or looked up in the counts from distributed passes."""

from collections.abc import Callable
from functools import partial

from ...csr import Csr
from ...kernel_types import AdaptiveConfig, AdaptiveItemsets, AdaptiveStep, CountedItemsets, Job
from ..algorithms.adaptive_cap import CappedThreshold
from ..algorithms.adaptive_model import search_levelwise
from ..algorithms.tidsets import Itemset, intersect_tidsets
from .conversion import to_int32_array, to_item_tidsets
from .runtime import check_memory, track_progress


def mine_adaptive_itemsets(job: Job, baskets: Csr, config: AdaptiveConfig) -> AdaptiveItemsets:
    item_tidsets = to_item_tidsets(baskets)

    def count_baskets(itemset: Itemset) -> int:
        return len(intersect_tidsets(item_tidsets, itemset))

    threshold = CappedThreshold(config.threshold, config.max_itemsets, cutoff=0.0)
    return _run_search(job, config, threshold, count_baskets, baskets.row_count, baskets.column_count)


def mine_adaptive_from_counts(
    job: Job, counted: CountedItemsets, basket_count: int, config: AdaptiveConfig, cutoff: float
) -> AdaptiveStep:
    itemsets = map(tuple, counted.itemsets.iter_rows())
    counts: dict[Itemset, int] = dict(zip(itemsets, counted.counts.tolist(), strict=True))
    uncounted_itemsets = []

    def look_up_count(itemset: Itemset) -> int:
        # A missing pair is known to be at or below `cutoff`, so only longer itemsets need counting.
        if len(itemset) > 2 and itemset not in counts:
            uncounted_itemsets.append(itemset)
        return counts.get(itemset, 0)

    item_count = counted.itemsets.column_count
    threshold = CappedThreshold(config.threshold, config.max_itemsets, cutoff)
    result = _run_search(job, config, threshold, look_up_count, basket_count, item_count)
    return AdaptiveStep(
        result=result, cutoff=threshold.cutoff, uncounted_itemsets=Csr.from_rows(uncounted_itemsets, item_count)
    )


def _run_search(
    job: Job,
    config: AdaptiveConfig,
    threshold: CappedThreshold,
    count_baskets: Callable[[Itemset], int],
    basket_count: int,
    item_count: int,
) -> AdaptiveItemsets:
    """Run the paper's search, limited by `config.max_itemsets` or, without it, by the memory budget."""
    search = search_levelwise(
        config.item_utilities.tolist(), basket_count, count_baskets, threshold.is_accepted, partial(track_progress, job)
    )
    candidates = []
    split_count = 0
    for itemset, count, min_subset_utility in search:
        candidates.append((itemset, count, min_subset_utility))
        threshold.record_itemset(itemset, min_subset_utility)
        if config.max_itemsets is None:
            # Every split of an itemset becomes a rule, so the budget must also hold those.
            split_count += 2 ** len(itemset)
            check_memory(job, split_count)
    results, raised_threshold = threshold.select_itemsets(candidates)
    return AdaptiveItemsets(
        itemsets=Csr.from_rows((itemset for itemset, _, _ in results), item_count),
        counts=to_int32_array(count for _, count, _ in results),
        raised_threshold=raised_threshold,
    )
