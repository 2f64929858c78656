"""Generating association rules, flagging the redundant ones, and recommending from them."""

import numpy as np

from ...array_types import BoolArray, Float64Array, Int32Array
from ...csr import Csr
from ...kernel_types import CountedItemsets, Job, RuleArrays, RuleConstraints, RuleRecommendations, ScoredRules
from ..algorithms import apriori
from ..algorithms.proportion_bound import compute_proportion_bound
from ..algorithms.scored_rules import Rule, is_redundant, recommend_items, sort_by_confidence
from .conversion import to_float64_array, to_int32_array
from .runtime import check_memory, track_progress


def generate_rules(job: Job, counted: CountedItemsets, constraints: RuleConstraints) -> RuleArrays:
    """Return the rules. A side that is missing from the itemsets raises `KeyError`, as `fastfca.mlxtend` expects."""
    row_by_itemset = {tuple(items): row_index for row_index, items in enumerate(counted.itemsets.iter_rows())}
    counts = dict(zip(row_by_itemset, counted.counts.tolist(), strict=True))
    rules = apriori.generate_rules(
        itemsets=track_progress(job, counts.keys()),
        counts=counts,
        min_confidence=constraints.min_confidence,
        antecedent_mask=constraints.antecedent_mask.tolist(),
        consequent_mask=constraints.consequent_mask.tolist(),
        max_consequent=constraints.max_consequent,
    )
    sort_keys = []
    for antecedent, consequent, count in rules:
        sort_keys.append((-count, antecedent, consequent))
        check_memory(job, len(sort_keys))
    sort_keys.sort()
    return RuleArrays(
        antecedents=to_int32_array(row_by_itemset[antecedent] for _, antecedent, _ in sort_keys),
        consequents=to_int32_array(row_by_itemset[consequent] for _, _, consequent in sort_keys),
        counts=to_int32_array(-negated_count for negated_count, _, _ in sort_keys),
    )


def compute_proportion_bounds(
    job: Job, success_counts: Int32Array, trial_counts: Int32Array, level_indices: Int32Array, log_levels: Float64Array
) -> Float64Array:
    levels = log_levels[level_indices].tolist()
    bounds = map(compute_proportion_bound, success_counts.tolist(), trial_counts.tolist(), levels, strict=True)
    return to_float64_array(bounds)


def find_redundant_rules(job: Job, rules: ScoredRules) -> BoolArray:
    rule_list = _to_rule_list(rules)
    confidences = {(antecedent, consequent): confidence for antecedent, consequent, confidence in rule_list}
    return np.array([is_redundant(rule, confidences) for rule in track_progress(job, rule_list)], bool)


class RuleIndex:
    """Rules by descending confidence. The reference has no index by antecedent, and scans them for each basket."""

    def __init__(self, job: Job, rules: ScoredRules, item_utilities: Float64Array) -> None:
        self.rules_by_confidence = sort_by_confidence(_to_rule_list(rules))
        self.item_utilities = item_utilities.tolist()

    def recommend(self, job: Job, baskets: Csr, limit: int) -> RuleRecommendations:
        basket_sets = [frozenset(items) for items in baskets.iter_rows()]
        list_lengths = []
        recommendations = []
        for basket in track_progress(job, basket_sets):
            basket_recommendations = recommend_items(basket, self.rules_by_confidence, self.item_utilities, limit)
            list_lengths.append(len(basket_recommendations))
            recommendations += basket_recommendations
        return RuleRecommendations(
            list_lengths=to_int32_array(list_lengths),
            items=to_int32_array(item for item, _, _ in recommendations),
            scores=to_float64_array(score for _, score, _ in recommendations),
            rule_indices=to_int32_array(rule_index for _, _, rule_index in recommendations),
        )


def _to_rule_list(rules: ScoredRules) -> list[Rule]:
    itemsets = [frozenset(items) for items in rules.itemsets.iter_rows()]
    antecedents = [itemsets[row_index] for row_index in rules.antecedents.tolist()]
    consequents = [itemsets[row_index] for row_index in rules.consequents.tolist()]
    return list(zip(antecedents, consequents, rules.confidences.tolist(), strict=True))
