"""`Rules.prune` and `Rules.top`."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import fastfca as ff
from tests import oracles
from tests.examples import parse_baskets, small_baskets
from tests.rules.helpers import PRICES, format_rules, list_rule_sides, map_rules_to_measure

min_confidences = st.sampled_from([0, 0.6])
optional_prices = st.sampled_from([None, PRICES])


def is_redundant(rule, confidences):
    """Return whether a rule with a smaller antecedent and the same consequent has at least the same confidence."""
    antecedent, consequent = rule
    proper_subsets = [subset for subset in oracles.list_subsets(antecedent) if subset != antecedent]
    return any(confidences.get((subset, consequent), 0) >= confidences[rule] for subset in proper_subsets)


@given(baskets=small_baskets, min_confidence=min_confidences, prices=optional_prices)
def test_prune_matches_brute_force(backend, baskets, min_confidence, prices):
    rules = ff.association_rules(baskets, min_count=2, min_confidence=min_confidence, utility=prices)
    confidences = map_rules_to_measure(rules, "confidence")
    expected = [rule for rule in confidences if not is_redundant(rule, confidences)]
    assert list_rule_sides(rules.prune()) == expected


def test_prune_drops_a_longer_antecedent_of_equal_confidence(backend):
    rules = ff.association_rules(parse_baskets("pqr pqr pr s"), min_count=2)
    pruned_rules = format_rules(rules.prune())
    assert "p>r" in pruned_rules
    assert "pq>r" not in pruned_rules


def select_diverse_rules(ranked_rules):
    """Skip each rule that repeats the itemset or a consequent item of a rule selected before it."""
    selected_rules = []
    used_itemsets = set()
    used_consequent_items = set()
    for antecedent, consequent in ranked_rules:
        itemset = frozenset(antecedent + consequent)
        if itemset not in used_itemsets and used_consequent_items.isdisjoint(consequent):
            selected_rules.append((antecedent, consequent))
            used_itemsets.add(itemset)
            used_consequent_items.update(consequent)
    return selected_rules


@given(baskets=small_baskets, min_confidence=min_confidences, prices=optional_prices)
def test_top_matches_brute_force(backend, baskets, min_confidence, prices):
    rules = ff.association_rules(baskets, min_count=2, min_confidence=min_confidence, utility=prices)
    expected = select_diverse_rules(list_rule_sides(rules))
    top_rules = list_rule_sides(rules.top(3))
    assert [rule for rule in list_rule_sides(rules) if rule in top_rules] == top_rules
    assert set(expected[:3]) <= set(top_rules)
    candidates = {*expected, *list_rule_sides(rules.prune())}
    assert set(top_rules) <= candidates
    assert len(top_rules) == min(3, len(candidates))


def test_top_with_a_fixed_consequent_prefers_new_antecedent_items():
    baskets = parse_baskets("pqz pqz pqz pqz pqz pqz pz p p q q rz rz r r r s s s s s s")
    rules = ff.association_rules(baskets, min_count=2, consequent="z").rank("confidence")
    assert format_rules(rules) == ["pq>z", "p>z", "q>z", "r>z"]
    assert format_rules(rules.top(2)) == ["pq>z", "r>z"]
    assert len(rules.top(4)) == 4


def test_top_with_a_fixed_antecedent_goes_on_past_the_distinct_consequents():
    rules = ff.association_rules(parse_baskets("pqr pqr pq pr pr s"), min_count=2, antecedent="p")
    assert sorted(format_rules(rules.top(3))) == ["p>q", "p>qr", "p>r"]


@pytest.mark.parametrize("data_set", ["groceries", "online_retail"])
def test_default_top_rules_have_distinct_itemsets_and_high_counts(request, data_set):
    top_rules = ff.association_rules(request.getfixturevalue(data_set)).top(20)
    itemsets = {frozenset(antecedent + consequent) for antecedent, consequent in list_rule_sides(top_rules)}
    assert len(itemsets) == 20
    assert top_rules.frame["count"].min() >= 10


def test_top_by_lift_low_takes_significant_rules_before_new_consequents():
    flags = np.random.default_rng(0).random((2000, 12)) < 0.2
    flags[:, 0] = flags[:, 1:7].sum(axis=1) >= 2
    rules = ff.association_rules(flags, max_length=3, max_consequent=1, min_count=10)
    assert rules.filter(significant=True).frame["consequent"].n_unique() < 10
    assert rules.top(10).frame["lift_low"].min() > 1
