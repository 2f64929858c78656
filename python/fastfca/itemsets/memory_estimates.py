"""Estimating the memory of a search from the backend's `MemoryModel`, and suggesting a count at which it fits."""

import numpy as np

from ..array_types import Array, Float64Array
from ..backend.dispatch import kernels
from ..backend.job import get_memory_budget
from ..kernel_types import Job, SearchConfig
from ..tables.arrow import STRING_VIEW_BYTES
from .item_metadata import ItemMetadata
from .miner import Miner

# The search for a suggestion stops at a result of this size, so that the error comes soon.
_MAX_SUGGESTED_BYTES = 300_000_000
# Longer itemsets share one weight. The rules of even one such itemset exceed any budget.
_MAX_WEIGHTED_LENGTH = 40
# An itemset's items are held by the task that found it, and again in the result.
_ITEM_COPIES = 2


def estimate_database_bytes(entry_count: int) -> int:
    """Return what the kernels need for baskets with this many items in total, apart from any result."""
    return kernels.get_memory_model().database_entry_bytes * entry_count


def to_monotone_config(config: SearchConfig) -> SearchConfig:
    """Return a search whose result contains that of `config`, and only shrinks as the count rises."""
    if config.kind == "maximal":
        return config._replace(kind="closed")
    return config


def format_memory_hint(miner: Miner, config: SearchConfig, job: Job, has_rules: bool = False) -> str:
    """Return the hint for a search that exceeded its job's budget."""
    other_options = "`max_length=`"
    if has_rules:
        other_options += ", `max_consequent=` or `min_confidence=`"
    elif config.kind == "all":
        other_options += ' or `kind="closed"`'
    return f"{suggest_min_count(miner, config, job, has_rules)}; or set {other_options}"


def suggest_min_count(
    miner: Miner, config: SearchConfig, job: Job, has_rules: bool = False, extra_bytes: int = 0
) -> str:
    """Return a clause that names a count at which the result is certain to fit, with `extra_bytes` for each itemset."""
    bytes_by_length = _estimate_bytes_by_length(miner.metadata, config, has_rules) + extra_bytes
    # Half of the budget is left for the database and the search itself.
    max_bytes = min(job.memory_budget // 2, _MAX_SUGGESTED_BYTES, miner.max_result_bytes)
    job = job._replace(memory_budget=get_memory_budget())
    # The search starts from above, since one that starts far too low spends most of its time there.
    start_count = int(miner.item_counts.max())
    while True:
        start_count = max(start_count // 2, config.min_count)
        trial_config = to_monotone_config(config)._replace(min_count=start_count)
        try:
            min_count = miner.find_min_count(job, trial_config, bytes_by_length, max_bytes)
        except MemoryError:
            return "Use less data"
        if min_count > start_count or start_count == config.min_count:
            return f"`min_count={min_count}` (support {min_count / miner.metadata.basket_count:.3g}) would fit"


def _estimate_bytes_by_length(metadata: ItemMetadata, config: SearchConfig, has_rules: bool) -> Float64Array:
    model = kernels.get_memory_model()
    # The backend's model knows only indices. In the table, each text id and each label is a string.
    text_column_count = [metadata.items.is_text, metadata.labels is not None].count(True)
    text_bytes = STRING_VIEW_BYTES * text_column_count
    item_bytes = _ITEM_COPIES * model.itemset_item_bytes + text_bytes

    def estimate_itemset_bytes(length: Array | int) -> Array | int:
        return model.itemset_bytes + model.itemset_index_bytes + item_bytes * length

    lengths = np.arange(_MAX_WEIGHTED_LENGTH + 1)
    bytes_by_length = np.asarray(estimate_itemset_bytes(lengths), np.float64)
    if has_rules:
        # Each proper, non-empty subset can be an antecedent.
        rule_counts = (2.0**lengths - 2).clip(0)
        bytes_by_length += (model.rule_bytes + text_bytes * lengths) * rule_counts
    max_length = min(len(config.item_order), config.max_length)
    bytes_by_length[-1] = max(bytes_by_length[-1], estimate_itemset_bytes(max_length))
    return bytes_by_length
