"""Choosing a minimum count when none is given."""

from collections.abc import Callable

import numpy as np

from ..backend.job import start_job
from ..kernel_types import Job, SearchConfig
from ..messages import emit_warning
from .memory_estimates import estimate_database_bytes, to_monotone_config
from .miner import Miner
from .search_config import validate_limit

DEFAULT_MAX_ITEMSETS = 10_000
#: An itemset of a single basket is no pattern, so an automatic threshold is never lower.
MIN_AUTOMATIC_COUNT = 2

# For `find_min_count`: single items weigh nothing, and every longer itemset weighs 1.
_MULTI_ITEM_WEIGHTS = np.array([0.0, 0.0, 1.0])
# A trial search may use this much for each itemset that it is allowed. That suffices for hundreds of items, and
# stops a trial that has found far too many.
_TRIAL_BYTES_PER_ITEMSET = 2000
# The trial at the lowest count is the most likely to fail, so it runs in parts, and stops at the first excess.
_LOWEST_COUNT_PART_COUNT = 4


def resolve_min_count(
    miner: Miner, min_count: int | None, max_itemsets: int, build_config: Callable[[int], SearchConfig]
) -> int:
    """Return `min_count`, or if it is None the automatic one. `build_config` describes the search at a count."""
    max_itemsets = validate_limit("max_itemsets", max_itemsets)
    if min_count is None:
        return _select_min_count(miner, build_config(MIN_AUTOMATIC_COUNT), max_itemsets)
    if max_itemsets != DEFAULT_MAX_ITEMSETS:
        emit_warning("`max_itemsets=` has no effect, since it only limits a threshold that is chosen automatically")
    return min_count


def warn_empty_result(miner: Miner, min_count: int, result_noun: str) -> None:
    max_count = int(miner.item_counts.max())
    basket_count = miner.metadata.basket_count
    message = f"no {result_noun} meets a count of {min_count:,}"
    if max_count < min_count:
        message += f": the best support is {max_count / basket_count:.4g} ({max_count:,} of {basket_count:,} baskets)"
    else:
        message += " and the other limits"
    emit_warning(message)


def _select_min_count(miner: Miner, config: SearchConfig, max_itemsets: int) -> int:
    """Return the lowest count that yields at most `max_itemsets` itemsets of two or more items."""
    is_maximal = config.kind == "maximal"
    with start_job("Choosing a threshold") as job:
        min_count = miner.find_min_count(job, to_monotone_config(config), _MULTI_ITEM_WEIGHTS, max_itemsets)
        if is_maximal:
            min_count = _bisect_min_count(miner, job, config, min_count, max_itemsets)
    support = min(min_count / miner.metadata.basket_count, 1)
    criterion = "to stay" if is_maximal else "the lowest"
    emit_warning(
        f"chose `min_count={min_count}` (support {support:.3g}), {criterion} within `max_itemsets={max_itemsets}`"
    )
    return min_count


def _bisect_min_count(miner: Miner, job: Job, config: SearchConfig, passing_count: int, max_itemsets: int) -> int:
    """Return a count within the limit where one less is not. The number of maximal sets can both rise and fall."""
    database_bytes = estimate_database_bytes(int(miner.item_counts.sum()))
    result_bytes = _TRIAL_BYTES_PER_ITEMSET * (max_itemsets + len(config.item_order))
    trial_job = job._replace(memory_budget=min(job.memory_budget, database_bytes + result_bytes))

    def is_within_limit(min_count: int, part_count: int = 1) -> bool:
        return _is_within_limit(miner, trial_job, config._replace(min_count=min_count), max_itemsets, part_count)

    if passing_count == MIN_AUTOMATIC_COUNT or is_within_limit(MIN_AUTOMATIC_COUNT, _LOWEST_COUNT_PART_COUNT):
        return MIN_AUTOMATIC_COUNT
    failing_count = MIN_AUTOMATIC_COUNT
    while failing_count + 1 < passing_count:
        middle_count = (failing_count + passing_count) // 2
        if is_within_limit(middle_count):
            passing_count = middle_count
        else:
            failing_count = middle_count
    return passing_count


def _is_within_limit(miner: Miner, job: Job, config: SearchConfig, max_itemsets: int, part_count: int) -> bool:
    parts = np.array_split(config.root_ranks, min(part_count, len(config.root_ranks)))
    itemset_count = 0
    # Rare items go first: from frequent ones, a search at a low count can run very long without yielding a set.
    for root_ranks in reversed(parts):
        try:
            mined = miner.mine(job, config._replace(root_ranks=root_ranks), config.item_order)
        except MemoryError:
            return False
        itemset_count += int(np.count_nonzero(mined.itemsets.row_lengths > 1))
        if itemset_count > max_itemsets:
            return False
    return True
