"""Operations on mined rules: detecting the redundant ones, and recommending items for a basket."""

from collections.abc import Mapping
from itertools import combinations

#: The antecedent, the consequent and the confidence.
Rule = tuple[frozenset[int], frozenset[int], float]


def is_redundant(rule: Rule, confidences: Mapping[tuple[frozenset[int], frozenset[int]], float]) -> bool:
    """Return whether a rule with the same consequent and a proper subset of the antecedent is at least as confident.

    `confidences` holds all the rules, by antecedent and consequent.
    """
    antecedent, consequent, confidence = rule
    for length in range(1, len(antecedent)):
        for subset in combinations(antecedent, length):
            subset_confidence = confidences.get((frozenset(subset), consequent))
            if subset_confidence is not None and subset_confidence >= confidence:
                return True
    return False


def sort_by_confidence(rules: list[Rule]) -> list[tuple[int, Rule]]:
    """Return each rule with its index, by descending confidence and then by index."""
    confidences = [confidence for _, _, confidence in rules]
    rule_indices = sorted(range(len(rules)), key=confidences.__getitem__, reverse=True)
    return [(rule_index, rules[rule_index]) for rule_index in rule_indices]


def recommend_items(
    basket: frozenset[int], rules_by_confidence: list[tuple[int, Rule]], item_utilities: list[float], limit: int
) -> list[tuple[int, float, int]]:
    """Return the item, score and rule index of at most `limit` items that the basket lacks, best first.

    An item's score is its utility times the confidence of the most confident rule that applies and has it in its
    consequent. Equal scores are ordered by rule index and then by item.
    """
    sort_keys: dict[int, tuple[float, int, int]] = {}
    for rule_index, (antecedent, consequent, confidence) in rules_by_confidence:
        if antecedent <= basket:
            for item in consequent - basket:
                sort_keys.setdefault(item, (-confidence * item_utilities[item], rule_index, item))
    top_keys = sorted(sort_keys.values())[:limit]
    # Unlike negation, subtraction from 0 never gives −0.0.
    return [(item, 0 - negated_score, rule_index) for negated_score, rule_index, item in top_keys]
