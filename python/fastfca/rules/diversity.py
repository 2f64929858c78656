"""Selecting a few of the best rules that are not near copies of each other."""

import operator
from collections.abc import Callable, Iterator

import numpy as np

from ..array_types import Array, Int32Array
from ..kernel_types import CountedItemsets, RuleArrays

# Each batch is about as long as all before it, so a small selection looks at few rules and a large one at few batches.
_FIRST_BATCH_SIZE = 256

#: From the number of new items in each side and its length, whether to accept the rule.
type _Condition = Callable[[Array | int, Array | int], Array | bool]

#: From strict to lenient: at least half of the items are new, then one is, then any side will do.
_ANTECEDENT_CONDITIONS: tuple[_Condition, ...] = (
    lambda new_counts, lengths: 2 * new_counts >= lengths,
    lambda new_counts, lengths: new_counts > 0,
    lambda new_counts, lengths: new_counts >= 0,
)


class DiverseSelector:
    """Each method walks candidates, best first, and adds some until there are `limit` rules."""

    def __init__(self, counted: CountedItemsets, rules: RuleArrays, limit: int) -> None:
        self.selected_rules: list[int] = []
        itemsets = counted.itemsets
        self._itemsets = itemsets
        self._itemset_counts = counted.counts
        self._used_counts: set[tuple[int, int, int]] = set()
        self._rules = rules
        self._limit = limit
        self._used_itemsets: set[frozenset[int]] = set()
        self._is_new_antecedent = np.ones(itemsets.column_count, np.int32)
        self._is_new_consequent = np.ones(itemsets.column_count, np.int32)

    @property
    def is_full(self) -> bool:
        return len(self.selected_rules) >= self._limit

    def add_new_consequents(self, candidates: Int32Array) -> None:
        """Add each rule whose itemset and consequent items are all new."""
        self._add_rules(candidates, self._rules.consequents, self._is_new_consequent, operator.eq)

    def add_new_antecedents(self, candidates: Int32Array) -> None:
        """Add rules with new itemsets, preferring new antecedent items."""
        for condition in _ANTECEDENT_CONDITIONS:
            self._add_rules(candidates, self._rules.antecedents, self._is_new_antecedent, condition)

    def add_any_rules(self, candidates: Int32Array) -> None:
        if not self.is_full:
            remaining_rules = candidates[~np.isin(candidates, self.selected_rules)]
            self.selected_rules += remaining_rules[: self._limit - len(self.selected_rules)].tolist()

    def _add_rules(self, candidates: Int32Array, sides: Int32Array, is_new: Array, condition: _Condition) -> None:
        for batch in _iter_growing_batches(candidates):
            if self.is_full:
                return
            # Most rules repeat items from an earlier batch, and are dropped without a Python step for each.
            rows = self._itemsets.take_rows(sides[batch])
            new_counts = np.add.reduceat(is_new[rows.indices], rows.indptr[:-1])
            for rule in batch[condition(new_counts, rows.row_lengths)].tolist():
                side = self._itemsets.get_row(sides[rule])
                if not self.is_full and condition(is_new[side].sum(), len(side)):
                    self._add_if_new_itemset(rule)

    def _add_if_new_itemset(self, rule: int) -> None:
        antecedent = self._itemsets.get_row(self._rules.antecedents[rule]).tolist()
        consequent = self._itemsets.get_row(self._rules.consequents[rule]).tolist()
        itemset = frozenset(antecedent + consequent)
        # With one consequent, equal counts nearly always mean the same baskets, as for "class=First" and "pclass=1".
        antecedent_count = self._itemset_counts[self._rules.antecedents[rule]]
        counts = self._rules.consequents[rule], self._rules.counts[rule], antecedent_count
        if itemset not in self._used_itemsets and counts not in self._used_counts:
            self._used_counts.add(counts)
            self.selected_rules.append(rule)
            self._used_itemsets.add(itemset)
            self._is_new_antecedent[antecedent] = 0
            self._is_new_consequent[consequent] = 0


def _iter_growing_batches(indices: Int32Array) -> Iterator[Int32Array]:
    start = 0
    while start < len(indices):
        end = 2 * start + _FIRST_BATCH_SIZE
        yield indices[start:end]
        start = end
