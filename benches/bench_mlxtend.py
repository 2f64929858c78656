"""The same calls, imported from mlxtend and from `fastfca.mlxtend`."""

import importlib

from benches.datasets import ITEMSET_CASES, RULE_CASES, load_dataset, to_one_hot
from benches.harness import compare_implementations, report_row_count
from benches.peers import to_min_support
from benches.results import FASTFCA

MODULE_NAMES = {FASTFCA: "fastfca.mlxtend", "mlxtend": "mlxtend.frequent_patterns"}
# Trades the length of a run against reporting only a lower bound for a slow case.
TIMEOUT_SECONDS = 60


def prepare_fpgrowth(module, dataset, min_count):
    one_hot = to_one_hot(load_dataset(dataset))
    min_support = to_min_support(min_count, len(one_hot))
    return lambda: module.fpgrowth(one_hot, min_support, use_colnames=True)


@compare_implementations("fpgrowth, {} @{}", "mlxtend", cases=ITEMSET_CASES, timeout=TIMEOUT_SECONDS)
def test_fpgrowth(implementation, dataset, min_count):
    module = importlib.import_module(MODULE_NAMES[implementation])
    return report_row_count(prepare_fpgrowth(module, dataset, min_count))


@compare_implementations("fpgrowth and association_rules, {} @{}", "mlxtend", cases=RULE_CASES, timeout=TIMEOUT_SECONDS)
def test_association_rules(implementation, dataset, min_count):
    module = importlib.import_module(MODULE_NAMES[implementation])
    mine_itemsets = prepare_fpgrowth(module, dataset, min_count)
    return report_row_count(lambda: module.association_rules(mine_itemsets(), min_threshold=0.5))
