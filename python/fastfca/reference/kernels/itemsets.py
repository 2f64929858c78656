"""Mining and counting frequent and high-utility itemsets."""

from collections import Counter
from collections.abc import Iterator

from ...array_types import BoolArray, Float64Array, Int32Array, Int64Array
from ...csr import Csr
from ...kernel_types import CountedItemsets, Job, SearchConfig, UtilityItemsets
from ..algorithms import high_utility_itemsets
from ..algorithms.frequent_itemsets import Constraints, search_eclat, search_lcm
from ..algorithms.tidsets import Itemset, Tidset, intersect_tidsets
from .conversion import to_int32_array, to_int64_array, to_item_tidsets
from .runtime import check_memory, track_progress


def mine_frequent_itemsets(job: Job, baskets: Csr, config: SearchConfig, output_ids: Int32Array) -> CountedItemsets:
    ids_by_rank = output_ids.tolist()
    itemsets = []
    counts = []
    for ranks, count in _search_roots(job, baskets, config, _build_constraints(config)):
        itemsets.append([ids_by_rank[rank] for rank in ranks])
        counts.append(count)
        check_memory(job, len(itemsets))
    return CountedItemsets(itemsets=Csr.from_rows(itemsets, baskets.column_count), counts=to_int32_array(counts))


def find_min_count(
    job: Job, baskets: Csr, config: SearchConfig, weights_by_length: Float64Array, max_weight: float
) -> int:
    """Search once, and raise the minimum count whenever the itemsets so far weigh more than `max_weight`."""
    constraints = _build_constraints(config)
    weights = [int(weight) for weight in weights_by_length]
    weight_by_count: Counter[int] = Counter()
    total_weight = 0
    for ranks, count in _search_roots(job, baskets, config, constraints):
        # An itemset of only limited items has no antecedent, and so gives no rule.
        if not config.is_limited[list(ranks)].all():
            weight = weights[min(len(ranks), len(weights) - 1)]
            weight_by_count[count] += weight
            total_weight += weight
        while total_weight > max_weight:
            lowest_count = min(weight_by_count)
            total_weight -= weight_by_count.pop(lowest_count)
            constraints.min_count = lowest_count + 1
    return constraints.min_count


def _build_constraints(config: SearchConfig) -> Constraints:
    return Constraints(
        min_count=config.min_count,
        max_length=config.max_length,
        is_limited=config.is_limited.tolist(),
        max_limited_items=config.max_limited_items,
    )


def _search_roots(
    job: Job, baskets: Csr, config: SearchConfig, constraints: Constraints
) -> Iterator[tuple[Itemset, int]]:
    """Yield the itemsets under each of `config.root_ranks`, as ranks, with their counts."""
    item_tidsets = to_item_tidsets(baskets)
    tidset_by_rank = {rank: item_tidsets[item] for rank, item in enumerate(config.item_order.tolist())}
    for root_rank in track_progress(job, config.root_ranks.tolist()):
        if config.kind == "all":
            yield from search_eclat(root_rank, tidset_by_rank, constraints)
        else:
            yield from search_lcm(root_rank, tidset_by_rank, constraints, only_maximal=config.kind == "maximal")


def count_itemsets(job: Job, baskets: Csr, itemsets: Csr) -> Int32Array:
    return to_int32_array(map(len, _iter_tidsets(job, baskets, itemsets)))


def compute_tidsets(job: Job, baskets: Csr, itemsets: Csr) -> Csr:
    return Csr.from_rows(_iter_tidsets(job, baskets, itemsets), baskets.row_count)


def _iter_tidsets(job: Job, baskets: Csr, itemsets: Csr) -> Iterator[Tidset]:
    item_tidsets = to_item_tidsets(baskets)
    for items in track_progress(job, list(itemsets.iter_rows())):
        if items:
            yield intersect_tidsets(item_tidsets, items)
        else:
            yield set(range(baskets.row_count))


def find_missing_subsets(job: Job, itemsets: Csr, is_required: BoolArray) -> Csr:
    subsets = (tuple(item for item in items if not is_required[item]) for items in itemsets.iter_rows())
    distinct_subsets = [subset for subset in dict.fromkeys(subsets) if subset]
    return Csr.from_rows(distinct_subsets, itemsets.column_count)


def mine_high_utility_itemsets(
    job: Job, baskets: Csr, values: Int64Array, min_utility: int, top: int | None, max_length: int
) -> UtilityItemsets:
    value_iterator = iter(values.tolist())
    projected_baskets = []
    for items in baskets.iter_rows():
        entries = [(item, next(value_iterator)) for item in items]
        # The search starts from the empty prefix, whose utility is 0.
        projected_baskets.append((0, entries))
    threshold = high_utility_itemsets.UtilityThreshold(min_utility, top)
    candidates = []
    for candidate in high_utility_itemsets.search_itemsets(projected_baskets, threshold, max_length):
        candidates.append(candidate)
        check_memory(job, len(candidates))
    # With `top`, the threshold may have risen above the earlier candidates.
    results = [(itemset, count, utility) for itemset, count, utility in candidates if utility >= threshold.min_utility]
    return UtilityItemsets(
        itemsets=Csr.from_rows((itemset for itemset, _, _ in results), baskets.column_count),
        counts=to_int32_array(count for _, count, _ in results),
        utilities=to_int64_array(utility for _, _, utility in results),
    )
