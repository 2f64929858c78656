"""Apriori's candidate generation and rule generation (Agrawal & Srikant 1994). An itemset's items are ascending."""

from collections.abc import Iterable, Iterator, Mapping
from itertools import combinations, groupby

from .tidsets import Itemset


def join_itemsets(sorted_itemsets: Iterable[Itemset]) -> Iterator[Itemset]:
    """Yield the union of every two k-itemsets that differ only in their last item: the join step of apriori-gen.

    The input must be in lexicographic order. The prune step, which tests a candidate's subsets, is the caller's.
    """
    for prefix, group in groupby(sorted_itemsets, key=lambda itemset: itemset[:-1]):
        last_items = [itemset[-1] for itemset in group]
        for pair in combinations(last_items, 2):
            yield prefix + pair


def split_itemset(
    itemset: Itemset, antecedent_mask: list[bool], consequent_mask: list[bool], max_consequent: int
) -> Iterator[tuple[Itemset, Itemset]]:
    """Yield each partition into a non-empty antecedent and consequent whose items are allowed on their sides."""
    consequent_items = [item for item in itemset if consequent_mask[item]]
    max_length = min(max_consequent, len(itemset) - 1)
    for length in range(1, max_length + 1):
        for consequent in combinations(consequent_items, length):
            antecedent = tuple(item for item in itemset if item not in consequent)
            if all(antecedent_mask[item] for item in antecedent):
                yield antecedent, consequent


def generate_rules(
    itemsets: Iterable[Itemset],
    counts: Mapping[Itemset, int],
    min_confidence: float,
    antecedent_mask: list[bool],
    consequent_mask: list[bool],
    max_consequent: int,
) -> Iterator[tuple[Itemset, Itemset, int]]:
    """Yield A, B and count(A ∪ B) for each rule A → B that splits an itemset and reaches `min_confidence`.

    An antecedent that is missing from `counts` raises `KeyError`.
    """
    for itemset in itemsets:
        count = counts[itemset]
        for antecedent, consequent in split_itemset(itemset, antecedent_mask, consequent_mask, max_consequent):
            confidence = count / counts[antecedent]
            if confidence >= min_confidence:
                yield antecedent, consequent, count
