"""Itemsets and rules. Against pyfim, both sides start from Python lists; against rusket, each from its container."""

import functools

import fastfca as ff
from benches.datasets import (
    CLOSED_ITEMSET_CASES,
    ITEMSET_CASES,
    RULE_CASES,
    load_basket_lists,
    load_dataset,
    to_one_hot,
)
from benches.harness import Workload, compare_implementations, report_row_count
from benches.peers import PYFIM_IMPLEMENTATIONS, prepare_pyfim, to_min_support
from benches.processes import run_in_subprocess
from benches.results import ADDED_MEMORY_METRIC, FASTFCA, ROW_COUNT_METRIC

# A case with a small result. It runs before memory is measured, so that one-time allocations are excluded.
WARM_UP_CASE = ("foodmart", 20)


def prepare_rusket_factory(dataset, min_count):
    """Return a function that constructs rusket's miner."""
    import rusket

    one_hot = to_one_hot(load_dataset(dataset))
    min_support = to_min_support(min_count, len(one_hot))
    return lambda: rusket.FPGrowth(one_hot.rename(columns=str), min_support=min_support)


def prepare_from_lists(implementation, dataset, min_count, kind):
    if implementation == FASTFCA:
        return functools.partial(ff.frequent_itemsets, load_basket_lists(dataset), min_count=min_count, kind=kind)
    return prepare_pyfim(implementation, dataset, min_count, kind)


def prepare_from_container(implementation, dataset, min_count):
    if implementation == FASTFCA:
        return functools.partial(ff.frequent_itemsets, load_dataset(dataset), min_count=min_count)
    create_miner = prepare_rusket_factory(dataset, min_count)
    return lambda: create_miner().mine()


def prepare_with_added_memory(prepare, implementation, dataset, min_count, *options):
    """Return the workload of `prepare`, with the memory that it adds to a new process that holds its input."""
    arguments = (implementation, dataset, min_count, *options)
    warm_up_arguments = (implementation, *WARM_UP_CASE, *options)
    setup = (
        f"from benches.bench_mining import {prepare.__name__} as prepare\n"
        f"run = prepare(*{arguments!r})\n"
        f"prepare(*{warm_up_arguments!r})()"
    )

    def compute_metrics(itemsets):
        return {ROW_COUNT_METRIC: len(itemsets), ADDED_MEMORY_METRIC: run_in_subprocess("run()", setup).peak_mb}

    return Workload(prepare(*arguments), compute_metrics)


@compare_implementations("all itemsets from lists, {} @{}", *PYFIM_IMPLEMENTATIONS, goal=2, cases=ITEMSET_CASES)
def test_all_itemsets_from_lists(implementation, dataset, min_count):
    return prepare_with_added_memory(prepare_from_lists, implementation, dataset, min_count, "all")


@compare_implementations("all itemsets from a container, {} @{}", "rusket", goal=2, cases=ITEMSET_CASES)
def test_all_itemsets_from_container(implementation, dataset, min_count):
    return prepare_with_added_memory(prepare_from_container, implementation, dataset, min_count)


@compare_implementations("closed itemsets, {} @{}", *PYFIM_IMPLEMENTATIONS, goal=2, cases=CLOSED_ITEMSET_CASES)
def test_closed_itemsets(implementation, dataset, min_count):
    return prepare_with_added_memory(prepare_from_lists, implementation, dataset, min_count, "closed")


@compare_implementations("maximal itemsets, {} @{}", *PYFIM_IMPLEMENTATIONS, goal=2, cases=CLOSED_ITEMSET_CASES)
def test_maximal_itemsets(implementation, dataset, min_count):
    return prepare_with_added_memory(prepare_from_lists, implementation, dataset, min_count, "maximal")


@compare_implementations(
    "rules with one-item consequents, confidence 0.5, {} @{}", *PYFIM_IMPLEMENTATIONS, goal=2, cases=RULE_CASES
)
def test_rules_with_one_item_consequents(implementation, dataset, min_count):
    if implementation == FASTFCA:
        baskets = load_basket_lists(dataset)
        return report_row_count(
            lambda: ff.association_rules(baskets, min_count=min_count, min_confidence=0.5, max_consequent=1).frame
        )
    return report_row_count(prepare_pyfim(implementation, dataset, min_count, "rules"))


@compare_implementations("rules with all splits, confidence 0.5, {} @{}", "rusket", goal=10, cases=RULE_CASES[:3])
def test_rules_with_all_splits(implementation, dataset, min_count):
    if implementation == FASTFCA:
        baskets = load_dataset(dataset)
        return report_row_count(lambda: ff.association_rules(baskets, min_count=min_count, min_confidence=0.5).frame)
    create_miner = prepare_rusket_factory(dataset, min_count)
    return report_row_count(lambda: create_miner().association_rules(metric="confidence", min_threshold=0.5))


@compare_implementations("high utility, chess_utility @450,000")
def test_high_utility_itemsets(implementation):
    baskets = load_dataset("chess_utility")
    return report_row_count(lambda: ff.high_utility_itemsets(baskets, 450_000))


@compare_implementations(
    "Rules.recommend, 20,000 baskets against the rules of {} @{}", cases=[("Groceries", 3), ("retail", 9)]
)
def test_rule_recommendations(implementation, dataset, min_count):
    rules = ff.association_rules(load_dataset(dataset), min_count=min_count, min_confidence=0.5, max_consequent=1)
    # Groceries needs three copies to reach 20,000 baskets.
    baskets = (load_basket_lists(dataset) * 3)[:20_000]
    return Workload(lambda: rules.recommend(baskets), lambda _: {"rules": len(rules)})
