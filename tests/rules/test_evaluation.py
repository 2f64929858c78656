"""`Rules.evaluate`."""

import polars as pl
import pytest
from hypothesis import given
from scipy import stats

import fastfca as ff
from tests.examples import parse_baskets, small_baskets
from tests.rules.helpers import list_rule_sides


def count_baskets(baskets, items):
    return sum(set(items) <= set(basket) for basket in baskets)


@given(baskets=small_baskets, other_baskets=small_baskets)
def test_evaluate_matches_brute_force(backend, baskets, other_baskets):
    rules = ff.association_rules(baskets, min_count=2, max_length=3)
    frame = rules.evaluate(other_baskets)
    assert frame.columns == ["antecedent", "consequent", "count", "support", "confidence", "lift", "p_value"]
    total = len(other_baskets)
    for row, (antecedent, consequent) in zip(frame.rows(), list_rule_sides(rules), strict=True):
        antecedent_count = count_baskets(other_baskets, antecedent)
        consequent_count = count_baskets(other_baskets, consequent)
        count = count_baskets(other_baskets, antecedent + consequent)
        confidence = count / antecedent_count if antecedent_count else None
        lift = confidence * total / consequent_count if antecedent_count and consequent_count else None
        p_value = stats.hypergeom.sf(count - 1, total, antecedent_count, consequent_count)
        assert row[:2] == (list(antecedent), list(consequent))
        assert row[2:] == pytest.approx((count, count / total, confidence, lift, p_value))


@pytest.mark.parametrize("convert", [list, ff.Baskets, lambda rows: pl.DataFrame({"items": rows})])
def test_groups_get_a_first_column(convert):
    rules = ff.association_rules(parse_baskets("pq pq"), min_count=2).slice(0, 1)
    frame = rules.evaluate({2010: convert([["p", "q"], ["p"]]), 2011: convert([["p"], ["q"]])})
    assert frame.select(frame.columns[0], "count").rows() == [(2010, 1), (2011, 0)]


def test_mapping_from_basket_to_items_is_one_group():
    rules = ff.association_rules(parse_baskets("pq pq"), min_count=2)
    assert rules.evaluate({"first": ["p", "q"], "second": ["p"]}).equals(rules.evaluate([["p", "q"], ["p"]]))


def test_absent_items_get_a_note():
    rules = ff.association_rules(parse_baskets("pq pq"), min_count=2)
    with pytest.warns(ff.Note, match="lack 1 item of the rules: 'q'"):
        rules.evaluate([["p"]])
