"""Counting on executors, after Parallel FP-Growth (Li et al. 2008).

The root ranks of the search are assigned to shards in turn, and each shard gets every basket that contains one of its
roots. Its counts are therefore global, so no partition ever needs a threshold of its own.
"""

from collections.abc import Callable, Iterator
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from ..array_types import Array, Float64Array, Int32Array
from ..backend.array_ops import argsort_stable, encode_pairs, mask_run_starts
from ..backend.dispatch import kernels
from ..csr import Csr, expand_row_indices
from ..itemsets.memory_estimates import estimate_database_bytes
from ..itemsets.miner import Miner
from ..itemsets.search_config import build_search_config
from ..kernel_types import AdaptiveConfig, AdaptiveItemsets, CountedItemsets, Job, SearchConfig
from ..recommend.partitions import KeyedValues
from .baskets import BasketPartition, DistributedBaskets

# By default, the roots of one shard occur in about this many lines, which takes an executor seconds to mine.
_LINES_PER_SHARD = 10_000_000
# Shards are uneven, so each may have this many times an equal share of a limit on the result.
_IMBALANCE_FACTOR = 2


class _WeightHistogram(NamedTuple):
    """One shard's itemsets, from the lowest count at which that shard alone is within the limit."""

    min_count: int
    #: The distinct counts, and the total weight of the itemsets with each.
    counts: Array
    weights: Array


class SparkMiner(Miner):
    def __init__(self, baskets: DistributedBaskets, shard_count: int | None) -> None:
        self.metadata = baskets.metadata
        self.item_counts = baskets.item_counts
        self.max_result_bytes = baskets.partitions.max_result_bytes
        self._partitions = baskets.partitions
        self._baskets = baskets
        line_count = int(baskets.item_counts.sum())
        self._shard_count = shard_count or max(baskets.partitions.core_count, line_count // _LINES_PER_SHARD)

    def compute_median_quantities(self) -> Float64Array:
        return self._baskets.compute_median_quantities()

    def mine(self, job: Job, config: SearchConfig, output_ids: Int32Array) -> CountedItemsets:
        result_bytes = _IMBALANCE_FACTOR * job.memory_budget // self._shard_count

        def mine_shard(task_job: Job, baskets: Csr, shard_config: SearchConfig) -> CountedItemsets:
            memory_budget = min(task_job.memory_budget, result_bytes + estimate_database_bytes(len(baskets.indices)))
            return _mine_items(task_job._replace(memory_budget=memory_budget), baskets, shard_config)

        item_count = len(self.item_counts)
        empty = CountedItemsets(Csr.from_rows([], item_count), np.zeros(0, np.int32))
        mined = CountedItemsets.concatenate([empty, *self._map_shards(config, mine_shard)])
        # Each shard's itemsets are in order already, so a stable sort by root gives the order of a local search.
        ranks = _rank_items(config, item_count)
        root_ranks = np.maximum.reduceat(ranks[mined.itemsets.indices], mined.itemsets.indptr[:-1])
        order = argsort_stable(root_ranks).astype(np.int32)
        itemsets = kernels.take_rows(job, mined.itemsets, order)
        return CountedItemsets(itemsets._replace(indices=output_ids[ranks[itemsets.indices]]), mined.counts[order])

    def find_min_count(self, job: Job, config: SearchConfig, weights_by_length: Float64Array, max_weight: float) -> int:
        """A count that is too low for one shard is too low for all. Above that, their weights are summed by count."""

        def build_histogram(task_job: Job, baskets: Csr, shard_config: SearchConfig) -> _WeightHistogram:
            min_count = kernels.find_min_count(task_job, baskets, shard_config, weights_by_length, max_weight)
            itemsets, counts = _mine_items(task_job, baskets, shard_config._replace(min_count=min_count))
            # An itemset of only limited items gives no rule, and has no weight.
            is_unlimited = np.zeros(itemsets.column_count)
            is_unlimited[shard_config.item_order] = ~shard_config.is_limited
            has_weight = itemsets.sum_rows(is_unlimited) > 0
            weights = weights_by_length.take(itemsets.row_lengths, mode="clip") * has_weight
            distinct_counts, codes = np.unique(counts, return_inverse=True)
            return _WeightHistogram(min_count, distinct_counts, np.bincount(codes, weights))

        empty = _WeightHistogram(config.min_count, np.zeros(0, np.int32), np.zeros(0))
        histograms = [empty, *self._map_shards(config, build_histogram)]
        counts = np.concatenate([histogram.counts for histogram in histograms])
        weights = np.concatenate([histogram.weights for histogram in histograms])
        descending_order = np.argsort(counts)[::-1]
        exceeds_limit = np.cumsum(weights[descending_order]) > max_weight
        max_failing_count = int(counts[descending_order][exceeds_limit].max(initial=0))
        return max(max_failing_count + 1, *(histogram.min_count for histogram in histograms))

    def count_itemsets(self, job: Job, itemsets: Csr) -> Int32Array:
        items = self.metadata.items

        def count_in_partition(task_job: Job, partition: BasketPartition) -> Int32Array:
            return kernels.count_itemsets(task_job, partition.translate_items(items), itemsets)

        counts: Int32Array = self._partitions.aggregate(count_in_partition, np.add)
        return counts

    def mine_adaptive(self, job: Job, config: AdaptiveConfig) -> AdaptiveItemsets:
        """Shards find the best pairs. Each longer level is then one count over all partitions."""
        item_count = len(config.item_utilities)
        basket_count = self.metadata.basket_count
        single_items = Csr(np.arange(item_count + 1), np.arange(item_count, dtype=np.int32), item_count)
        singles = CountedItemsets(single_items, self.item_counts.astype(np.int32))

        def find_best_pairs(task_job: Job, baskets: Csr, shard_config: SearchConfig) -> tuple[CountedItemsets, float]:
            pairs = _select_pairs(*_mine_items(task_job, baskets, shard_config))
            counted = CountedItemsets.concatenate([singles, pairs])
            # The triples that this step asks for cannot be counted yet. The driver's step asks for them again.
            step = kernels.mine_adaptive_from_counts(task_job, counted, basket_count, config, 0.0)
            return _select_pairs(step.result.itemsets, step.result.counts), step.cutoff

        pair_config = build_search_config(self.item_counts, "all", min_count=1, max_length=2)
        shard_results = self._map_shards(pair_config, find_best_pairs)
        counted = CountedItemsets.concatenate([singles, *(pairs for pairs, _ in shard_results)])
        cutoff = max(shard_cutoff for _, shard_cutoff in shard_results)
        while True:
            step = kernels.mine_adaptive_from_counts(job, counted, basket_count, config, cutoff)
            candidates = step.uncounted_itemsets
            if candidates.row_count == 0:
                return step.result
            cutoff = step.cutoff
            counted_candidates = CountedItemsets(candidates, self.count_itemsets(job, candidates))
            counted = CountedItemsets.concatenate([counted, counted_candidates])

    def _map_shards[T](self, config: SearchConfig, compute: Callable[[Job, Csr, SearchConfig], T]) -> list[T]:
        """Call `compute` with each shard's baskets and its part of the search, and return the results."""
        items = self.metadata.items
        shard_count = self._shard_count

        def split_partition(_job: Job, partition: BasketPartition) -> KeyedValues:
            return _split_by_shard(partition.translate_items(items), config, shard_count)

        def compute_shard(task_job: Job, shard: int, parts: Iterator[Csr]) -> T:
            shard_config = config._replace(root_ranks=config.root_ranks[shard::shard_count].copy())
            return compute(task_job, Csr.concatenate(list(parts)), shard_config)

        max_bytes = min(_IMBALANCE_FACTOR * self.max_result_bytes // shard_count, self.max_result_bytes)
        return self._partitions.map(split_partition).merge(shard_count, compute_shard, max_bytes).collect()


def _rank_items(config: SearchConfig, item_count: int) -> Int32Array:
    """Return each item's rank, or -1 for one that the search ignores."""
    ranks = np.full(item_count, -1, np.int32)
    ranks[config.item_order] = np.arange(len(config.item_order))
    return ranks


def _mine_items(job: Job, baskets: Csr, config: SearchConfig) -> CountedItemsets:
    """Mine itemsets that hold item indices, rather than other output ids."""
    return kernels.mine_frequent_itemsets(job, baskets, config, config.item_order)


def _select_pairs(itemsets: Csr, counts: Int32Array) -> CountedItemsets:
    pair_rows = np.flatnonzero(itemsets.row_lengths == 2)
    return CountedItemsets(itemsets.take_rows(pair_rows), counts[pair_rows])


def _split_by_shard(baskets: Csr, config: SearchConfig, shard_count: int) -> KeyedValues:
    """Yield each shard's index and the baskets that contain one of its roots."""
    ranks = _rank_items(config, baskets.column_count)
    baskets = baskets.filter_entries(ranks[baskets.indices] >= 0)
    shard_by_rank = np.full(len(config.item_order), -1)
    shard_by_rank[config.root_ranks] = np.arange(len(config.root_ranks)) % shard_count

    # Group the entries that are roots by shard and basket.
    entry_ranks = ranks[baskets.indices]
    is_root = shard_by_rank[entry_ranks] >= 0
    root_ranks = entry_ranks[is_root]
    keys = encode_pairs(shard_by_rank[root_ranks], expand_row_indices(baskets.indptr)[is_root], baskets.row_count)
    order = argsort_stable(keys)
    group_starts = np.flatnonzero(mask_run_starts(keys[order]))
    max_root_ranks = np.maximum.reduceat(root_ranks[order], group_starts)
    group_shards, group_baskets = np.divmod(keys[order[group_starts]], max(baskets.row_count, 1))

    shard_boundaries = group_shards.searchsorted(np.arange(shard_count + 1))
    for shard, (start, end) in enumerate(pairwise(shard_boundaries)):
        if start == end:
            continue
        shard_baskets = baskets.take_rows(group_baskets[start:end])
        if config.kind == "all":
            # Only closed and maximal sets depend on the items that rank above a basket's highest root.
            rank_limits = np.repeat(max_root_ranks[start:end], shard_baskets.row_lengths)
            shard_baskets = shard_baskets.filter_entries(ranks[shard_baskets.indices] <= rank_limits)
        yield shard, shard_baskets
