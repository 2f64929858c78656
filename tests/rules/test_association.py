"""Mining association rules."""

from fractions import Fraction
from typing import NamedTuple

import pytest
from hypothesis import given
from hypothesis import strategies as st

import fastfca as ff
from tests import oracles
from tests.examples import generate_baskets, list_cpu_configs, parse_baskets, small_baskets
from tests.rules.helpers import PRICES, list_rule_sides


class ScoredRule(NamedTuple):
    antecedent: tuple
    consequent: tuple
    count: int
    score: Fraction


@st.composite
def rule_constraints(draw, baskets):
    all_items = sorted(set().union(*baskets))
    allowed_items = st.none() | st.sets(st.sampled_from(all_items))
    return {
        "antecedent": draw(allowed_items),
        "consequent": draw(allowed_items),
        "max_consequent": draw(st.sampled_from([None, None, 1, 2])),
        "max_length": draw(st.sampled_from([None, 2, 3])),
    }


def is_rule_allowed(rule, antecedent, consequent, max_consequent, max_length):
    antecedent_items, consequent_items = rule
    if antecedent is not None and not antecedent.issuperset(antecedent_items):
        return False
    if consequent is not None and not consequent.issuperset(consequent_items):
        return False
    if max_consequent is not None and len(consequent_items) > max_consequent:
        return False
    return max_length is None or len(antecedent_items + consequent_items) <= max_length


def list_allowed_rules(itemset, constraints):
    return [rule for rule in oracles.list_rules(itemset) if is_rule_allowed(rule, **constraints)]


def mine_by_brute_force(baskets, min_count, min_confidence, prices, constraints):
    """Return the rules in rank order. The score is the gain, or the lift if `prices` is None."""
    counts = oracles.count_itemsets(baskets)
    rules = []
    for itemset, count in counts.items():
        for antecedent, consequent in list_allowed_rules(itemset, constraints):
            confidence = Fraction(count, counts[antecedent])
            if count < min_count or confidence < oracles.to_fraction(min_confidence):
                continue
            count_if_independent = Fraction(counts[antecedent] * counts[consequent], len(baskets))
            if prices is None:
                score = count / count_if_independent
            else:
                consequent_price = sum(oracles.to_fraction(prices[item]) for item in consequent)
                score = (count - count_if_independent) * consequent_price
            rules.append(ScoredRule(antecedent, consequent, count, score))
    return sorted(rules, key=lambda rule: (-rule.score, -rule.count, rule.antecedent, rule.consequent))


@given(
    baskets=small_baskets,
    min_count=st.integers(1, 3),
    min_confidence=st.sampled_from([0, 0.5, 0.6, 1]),
    prices=st.sampled_from([None, PRICES]),
    data=st.data(),
)
def test_rules_match_brute_force(backend, baskets, min_count, min_confidence, prices, data):
    constraints = data.draw(rule_constraints(baskets))
    expected = mine_by_brute_force(baskets, min_count, min_confidence, prices, constraints)
    rules = ff.association_rules(
        baskets, min_count=min_count, min_confidence=min_confidence, utility=prices, **constraints
    )
    score_column = "lift" if prices is None else "gain"
    rules = rules.rank(score_column)
    assert list_rule_sides(rules) == [(rule.antecedent, rule.consequent) for rule in expected]
    assert rules.frame[score_column].to_list() == pytest.approx([float(rule.score) for rule in expected])


@given(baskets=small_baskets, max_itemsets=st.integers(1, 12), data=st.data())
def test_automatic_min_count_considers_only_itemsets_with_an_allowed_rule(backend, baskets, max_itemsets, data):
    constraints = data.draw(rule_constraints(baskets))
    counts = oracles.count_itemsets(baskets)
    eligible_counts = [count for itemset, count in counts.items() if list_allowed_rules(itemset, constraints)]
    expected = 2
    while sum(count >= expected for count in eligible_counts) > max_itemsets:
        expected += 1
    assert ff.association_rules(baskets, max_itemsets=max_itemsets, **constraints).min_count == expected


def compute_result_tables(baskets):
    utilities = {item: 1 + item % 5 for item in range(40)}
    rules = ff.association_rules(baskets, min_count=14, min_confidence=0.1, utility=utilities)
    return {
        "rules": rules.frame,
        "pruned rules": rules.prune().frame,
        "recommendations": rules.recommend(generate_baskets(1, 40, 40, 25), 2),
        "constrained rules": ff.association_rules(baskets, consequent=[30, 31], max_itemsets=300).frame,
    }


def test_every_cpu_config_matches_the_reference():
    baskets = ff.Baskets(generate_baskets(0, 2500, 40, 12))
    with ff.config(backend="python"):
        expected_tables = compute_result_tables(baskets)
    assert all(len(table) > 50 for table in expected_tables.values())
    for cpu_config in list_cpu_configs():
        with ff.config(**cpu_config):
            tables = compute_result_tables(baskets)
        for name, expected in expected_tables.items():
            assert tables[name].equals(expected), (name, cpu_config)


@pytest.mark.parametrize(
    ("file_name", "min_count", "counts_by_max_consequent"),
    [
        pytest.param("chess.dat", 2560, {1: 43_978, None: 540_704}, id="chess"),
        pytest.param("groceries.csv", 3, {1: 311_948, None: 673_881}, id="groceries"),
        pytest.param("T10I4D100K.dat", 50, {1: 135_727, None: 761_644}, id="T10I4D100K"),
        pytest.param("retail.dat", 9, {1: 370_233}, id="retail"),
    ],
)
def test_rule_counts_match_known_values(data_directory, file_name, min_count, counts_by_max_consequent):
    baskets = ff.read_baskets(data_directory / "baskets" / file_name)
    for max_consequent, expected in counts_by_max_consequent.items():
        rules = ff.association_rules(baskets, min_count=min_count, min_confidence=0.5, max_consequent=max_consequent)
        assert len(rules) == expected


def mine_without_a_frequent_pair():
    """The antecedent p has a support of 0.8, but the itemset pq only 0.2."""
    return ff.association_rules(parse_baskets("pq p p p r"), min_support=0.4, min_confidence=0.2)


def test_min_support_applies_to_the_union_of_both_sides(backend):
    with pytest.warns(ff.Note, match="no rule"):
        assert len(mine_without_a_frequent_pair()) == 0


def test_empty_rule_set_keeps_its_columns(backend):
    rules = mine_without_a_frequent_pair()
    assert rules.frame.columns == ["antecedent", "consequent", "count", "support", "confidence", "lift", "lift_low"]


def test_operations_on_an_empty_rule_set_return_empty_tables(backend):
    rules = mine_without_a_frequent_pair()
    assert rules.prune().top().with_measures("p_value").frame.is_empty()
    assert rules.recommend(parse_baskets("p")).is_empty()


def test_min_lift_is_inclusive(backend):
    assert len(ff.association_rules(parse_baskets("pq pq q r"), min_count=1, min_lift=4 / 3)) == 2


@pytest.mark.parametrize(
    ("options", "message"),
    [
        pytest.param({"min_support": 0.5, "min_count": 2}, "not both", id="two thresholds"),
        pytest.param({"min_confidence": 50}, "from 0 to 1", id="confidence above one"),
        pytest.param({"consequent": ["z"]}, "unknown item 'z'", id="unknown consequent"),
        pytest.param({"utility": {"p": 1}}, "no utility for 1 item: 'q'", id="missing utility"),
    ],
)
def test_invalid_options_are_rejected(options, message):
    with pytest.raises(ff.FastFCAError, match=message):
        ff.association_rules(parse_baskets("pq pq"), **options)
