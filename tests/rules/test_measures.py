"""`Rules.with_measures` and `Rules.rank`."""

import math

import pytest
from scipy.stats import fisher_exact

import fastfca as ff
from tests.examples import generate_baskets, parse_baskets
from tests.rules.helpers import format_rules


def test_measures_match_their_definitions(backend):
    expected = {
        "antecedent_support": 1 / 2,
        "consequent_support": 3 / 4,
        "leverage": 1 / 8,
        "conviction": math.inf,
        "zhangs_metric": 1 / 2,
        "jaccard": 2 / 3,
        "certainty": 1,
        "kulczynski": 5 / 6,
        "cosine": 2 / math.sqrt(6),
        "p_value": 1 / 2,
    }
    rules = ff.association_rules(parse_baskets("pq pq q r"), min_count=1).with_measures(*expected)
    assert format_rules(rules) == ["p>q", "q>p"]
    assert rules.frame.select(list(expected)).row(0, named=True) == pytest.approx(expected)


def test_measure_with_a_zero_denominator_is_null_and_ranks_last():
    rules = ff.association_rules(parse_baskets("pq pq q"), min_count=1).rank("certainty")
    assert format_rules(rules) == ["q>p", "p>q"]
    assert rules.frame["certainty"].to_list() == [0, None]


@pytest.fixture(scope="module")
def baskets():
    return generate_baskets(2, 3000, 14, 6) + [[0, 13]] * 200 + [[1]] * 900


@pytest.fixture(scope="module")
def table_by_p_value(baskets):
    rules = ff.association_rules(baskets, min_count=30, max_length=2)
    return rules.with_measures("antecedent_support", "consequent_support").rank("p_value").frame


def test_p_values_rank_in_ascending_order(table_by_p_value):
    assert table_by_p_value["p_value"].is_sorted()


def test_p_values_match_fishers_exact_test(baskets, table_by_p_value):
    basket_count = len(baskets)
    for rule in table_by_p_value.iter_rows(named=True):
        both = rule["count"]
        antecedent_only = round(rule["antecedent_support"] * basket_count) - both
        consequent_only = round(rule["consequent_support"] * basket_count) - both
        neither = basket_count - both - antecedent_only - consequent_only
        expected = fisher_exact([[both, antecedent_only], [consequent_only, neither]], "greater").pvalue
        assert rule["p_value"] == pytest.approx(expected, rel=1e-8)


def test_ranking_by_gain_requires_utilities():
    rules = ff.association_rules(parse_baskets("pq pq"))
    with pytest.raises(ff.FastFCAError, match="needs utilities"):
        rules.rank("gain")


def test_unknown_measure_is_rejected():
    rules = ff.association_rules(parse_baskets("pq pq"))
    with pytest.raises(ff.FastFCAError, match="not 'luck'"):
        rules.with_measures("luck")


def test_utility_of_a_rule_whose_sides_cancel_is_zero():
    rules = ff.association_rules([["p", "q", "r"]], min_count=1, utility={"p": 0.1, "q": 0.2, "r": -0.3})
    frame = rules.with_measures("utility").frame
    utilities = [row["utility"] for row in frame.iter_rows(named=True) if len(row["antecedent"]) == 2]
    assert utilities == [0, 0, 0]
