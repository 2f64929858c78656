"""The adaptive utility model."""

import polars as pl
import pytest
from hypothesis import given
from hypothesis import strategies as st

import fastfca as ff
from tests import oracles
from tests.examples import ADAPTIVE_EXAMPLE, generate_baskets, list_cpu_configs, small_baskets
from tests.rules.helpers import list_rule_sides, map_rules_to_measure

BASKETS, UTILITIES = ADAPTIVE_EXAMPLE
UTILITY_CSV = "".join(f"{item},{utility}\n" for item, utility in UTILITIES.items())


@pytest.fixture
def example_rules(backend):
    return ff.adaptive_rules(BASKETS, UTILITIES)


def test_paper_example_threshold(example_rules):
    assert example_rules.paper_threshold == pytest.approx(1.65 / 4)
    assert example_rules.threshold == example_rules.paper_threshold


def test_paper_example_ranking_by_utility_lift(example_rules):
    symmetric_lifts = [
        ((1,), (3, 4), 8 / 15),
        ((1,), (4,), 7 / 15),
        ((1, 3), (4,), 16 / 35),
        ((1,), (2,), 5 / 18),
        ((2,), (3,), 4 / 15),
        ((1,), (3,), 7 / 30),
        ((1, 4), (3,), 8 / 35),
        ((3,), (4,), 1 / 5),
    ]
    expected = []
    for left, right, lift in symmetric_lifts:
        expected.append(((left, right), pytest.approx(lift)))
        expected.append(((right, left), pytest.approx(lift)))
    assert list(map_rules_to_measure(example_rules, "utility_lift").items()) == expected


def test_paper_example_utility_confidence(example_rules):
    confidences = map_rules_to_measure(example_rules, "utility_confidence")
    assert confidences[(1,), (4,)] == pytest.approx(7 / 6)
    assert confidences[(4,), (1,)] == pytest.approx(7 / 10)


def test_table_has_count_measures_and_utility_measures(example_rules):
    count_columns = ["antecedent", "consequent", "count", "support", "confidence", "lift"]
    utility_columns = ["utility", "utility_confidence", "utility_lift", "gain"]
    assert example_rules.frame.columns == [*count_columns, *utility_columns, "lift_low"]


def test_min_utility_confidence_is_inclusive(backend):
    rule = ((4,), (1,))
    assert rule in list_rule_sides(ff.adaptive_rules(BASKETS, UTILITIES, min_utility_confidence=0.7))
    assert rule not in list_rule_sides(ff.adaptive_rules(BASKETS, UTILITIES, min_utility_confidence=0.71))


@given(
    baskets=small_baskets,
    prices=st.lists(st.sampled_from([-2, 0, 0.1, 0.2, 0.3, 1, 1, 2.5, 40]), min_size=8, max_size=8),
    max_itemsets=st.sampled_from([None, 1, 4, 20]),
)
def test_adaptive_rules_match_brute_force(backend, baskets, prices, max_itemsets):
    utilities = dict(enumerate(prices))
    oracle_result = oracles.mine_adaptive_rules(baskets, utilities, max_itemsets)
    if oracle_result is None:
        with pytest.raises(ff.LimitError, match="tie"):
            ff.adaptive_rules(baskets, utilities, max_itemsets=max_itemsets)
        return
    expected, threshold = oracle_result
    expected.sort(key=lambda rule: (-rule.utility_lift, -rule.count, rule.antecedent, rule.consequent))

    rules = ff.adaptive_rules(baskets, utilities, max_itemsets=max_itemsets)
    assert list_rule_sides(rules) == [(rule.antecedent, rule.consequent) for rule in expected]
    for measure in ("utility_lift", "utility_confidence"):
        expected_values = [float(getattr(rule, measure)) for rule in expected]
        assert rules.frame[measure].to_list() == pytest.approx(expected_values)
    assert rules.threshold == pytest.approx(float(threshold))


def test_every_cpu_config_matches_the_reference():
    baskets = ff.Baskets(generate_baskets(0, 4000, 60, 14))
    utilities = {item: 1 + item * 7 % 11 / 4 for item in range(60)}
    with ff.config(backend="python"):
        expected = ff.adaptive_rules(baskets, utilities, max_itemsets=1500).frame
    assert expected["antecedent"].list.len().max() >= 3
    for cpu_config in list_cpu_configs():
        with ff.config(**cpu_config):
            assert ff.adaptive_rules(baskets, utilities, max_itemsets=1500).frame.equals(expected)


def test_online_retail_rules_match_known_values(online_retail):
    assert len(online_retail) == 20_728
    assert online_retail.n_items == 3941
    with pytest.warns(ff.Note, match="raised the paper's threshold 9.522e-07 to 0.019273"):
        rules = ff.adaptive_rules(online_retail)
    assert len(rules) == 57_924
    itemsets = {frozenset(antecedent + consequent) for antecedent, consequent in list_rule_sides(rules)}
    assert len(itemsets) == 9994
    first_rule, second_rule = rules.frame.select("antecedent", "consequent", "utility_lift").head(2).rows()
    assert first_rule == (["22423", "84997b", "84997d"], ["84997c"], pytest.approx(35.628, abs=5e-4))
    antecedent, consequent, lift = first_rule
    assert second_rule == (consequent, antecedent, lift)


def test_utilities_default_to_the_price_column(example_rules):
    invoice_lines = []
    for invoice, basket in enumerate(BASKETS):
        invoice_lines += [{"invoice": invoice, "item": item, "price": UTILITIES[item]} for item in basket]
    assert ff.adaptive_rules(pl.DataFrame(invoice_lines)).frame.equals(example_rules.frame)


def test_utilities_are_read_from_a_frame(example_rules):
    utility_frame = pl.DataFrame(list(UTILITIES.items()), orient="row")
    assert ff.adaptive_rules(BASKETS, utility_frame).frame.equals(example_rules.frame)


@pytest.mark.parametrize(
    "content", [UTILITY_CSV, f"sku,margin\n{UTILITY_CSV}other,3"], ids=["no header", "header and extra item"]
)
def test_utilities_are_read_from_a_file(example_rules, write_file, content):
    assert ff.adaptive_rules(BASKETS, write_file(content)).frame.equals(example_rules.frame)


def test_items_with_a_missing_or_null_utility_are_rejected(backend):
    with pytest.raises(ff.InputError, match="no utility for 2 items: 3, 5"):
        ff.adaptive_rules(BASKETS, {1: 2, 2: 3, 4: 5, 5: None})


def test_input_without_utilities_is_rejected(backend):
    with pytest.raises(ff.InputError, match="needs a utility"):
        ff.adaptive_rules(BASKETS)


def test_long_basket_without_max_itemsets_raises_limit_error(backend):
    utilities = dict.fromkeys(range(40), 1)
    with ff.config(memory=200_000_000), pytest.raises(ff.LimitError, match="max_itemsets"):
        ff.adaptive_rules([range(40), [0]], utilities, max_itemsets=None)
