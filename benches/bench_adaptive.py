"""The adaptive paper's comparison: its model against support alone, with the same kernel."""

from dataclasses import replace

import numpy as np

import fastfca as ff
from benches.datasets import load_dataset, to_lists
from benches.harness import Workload, compare_implementations
from benches.processes import run_in_subprocess
from benches.results import FASTFCA
from fastfca.backend.csr_ops import count_column_entries
from fastfca.backend.dispatch import kernels
from fastfca.backend.job import start_job
from fastfca.itemsets.miner import create_miner
from fastfca.kernel_types import AdaptiveConfig, CountedItemsets, RuleConstraints
from fastfca.rules.adaptive import compute_paper_threshold

# Both give every item a utility of 1. The first keeps the threshold of the real utilities; the second recomputes it.
SAME_THRESHOLD = "support alone, same threshold"
RECOMPUTED_THRESHOLD = "support alone, own threshold"

# Without `max_itemsets`, a basket of k items can give 2ᵏ − 1 itemsets, so the sample has only a few short baskets.
SAMPLE_SIZE = 100
MAX_BASKET_LENGTH = 10


def sample_baskets(dataset):
    """Return a random sample of short baskets, and its item metadata with the data set's utilities."""
    all_baskets = load_dataset(dataset)
    short_baskets = [basket for basket in to_lists(all_baskets) if len(basket) <= MAX_BASKET_LENGTH]
    sampled_indices = np.random.default_rng(0).permutation(len(short_baskets))[:SAMPLE_SIZE]
    baskets = ff.Baskets([short_baskets[index] for index in sampled_indices])
    return baskets, create_miner(baskets).resolve_metadata(all_baskets.utility)


def mine_rules(implementation, baskets, metadata):
    """Mine the itemsets and all their rules, and return the threshold and both counts as metrics."""
    unit_metadata = replace(metadata, utilities=np.ones(baskets.n_items))
    threshold_metadata = unit_metadata if implementation == RECOMPUTED_THRESHOLD else metadata
    threshold = compute_paper_threshold(count_column_entries(baskets._rows), threshold_metadata.utilities, len(baskets))
    utilities = metadata.utilities if implementation == FASTFCA else unit_metadata.utilities
    config = AdaptiveConfig(utilities, threshold, max_itemsets=None)
    constraints = RuleConstraints.from_item_count(baskets.n_items)
    with start_job("") as job:
        adaptive = kernels.mine_adaptive_itemsets(job, baskets._rows, config)
        rules = kernels.generate_rules(job, CountedItemsets(adaptive.itemsets, adaptive.counts), constraints)
    return {"threshold": float(f"{threshold:.3g}"), "itemsets": len(adaptive.counts), "rules": len(rules.counts)}


@compare_implementations("100 baskets of {}", SAME_THRESHOLD, RECOMPUTED_THRESHOLD, cases=["foodmart", "Online Retail"])
def test_adaptive_rules_without_max_itemsets(implementation, dataset):
    baskets, metadata = sample_baskets(dataset)

    def compute_metrics(mining_metrics):
        setup = (
            "from benches.bench_adaptive import mine_rules, sample_baskets\n"
            f"baskets, metadata = sample_baskets({dataset!r})"
        )
        usage = run_in_subprocess(f"mine_rules({implementation!r}, baskets, metadata)", setup)
        return mining_metrics | {"added MB": usage.peak_mb}

    return Workload(lambda: mine_rules(implementation, baskets, metadata), compute_metrics)
