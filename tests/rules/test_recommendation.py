"""`Rules.recommend`."""

from typing import NamedTuple

import pytest
from hypothesis import given
from hypothesis import strategies as st

import fastfca as ff
from tests.examples import parse_baskets, small_baskets
from tests.rules.helpers import PRICES, map_rules_to_measure


class Candidate(NamedTuple):
    item: int
    score: float
    rule_rank: int
    antecedent: tuple


def rank_candidates(basket, confidences, prices):
    """Score each item by the first rule of highest confidence that adds it to `basket`."""
    rule_ranks = {rule: rank for rank, rule in enumerate(confidences)}
    candidates = {}
    for rule in sorted(confidences, key=confidences.get, reverse=True):
        antecedent, consequent = rule
        if not basket.issuperset(antecedent):
            continue
        for item in set(consequent) - basket - candidates.keys():
            price = 1 if prices is None else prices[item]
            candidates[item] = Candidate(item, confidences[rule] * price, rule_ranks[rule], antecedent)
    return sorted(candidates.values(), key=lambda candidate: (-candidate.score, candidate.rule_rank, candidate.item))


@given(
    baskets=small_baskets,
    min_confidence=st.sampled_from([0, 0.6]),
    n=st.sampled_from([1, 3, None]),
    prices=st.sampled_from([None, PRICES]),
)
def test_recommendations_match_brute_force(backend, baskets, min_confidence, n, prices):
    rules = ff.association_rules(baskets, min_count=2, min_confidence=min_confidence, utility=prices)
    confidences = map_rules_to_measure(rules, "confidence")
    expected = []
    for basket_index, basket in enumerate(baskets):
        candidates = rank_candidates(basket, confidences, prices)
        for rank, candidate in enumerate(candidates[:n], 1):
            expected.append((basket_index, candidate.item, candidate.score, rank, list(candidate.antecedent)))
    assert rules.recommend(baskets, n).rows() == expected


@pytest.fixture
def rules_for_item_r(backend):
    return ff.association_rules(parse_baskets("pr qr"), min_count=1, consequent="r")


def test_item_is_recommended_once_and_only_if_absent_from_the_basket(rules_for_item_r):
    recommendations = rules_for_item_r.recommend({"first": list("pqz"), "second": list("pr")})
    assert recommendations.rows() == [("first", "r", 1, 1, ["p"])]


def test_warning_names_unknown_items(rules_for_item_r):
    with pytest.warns(ff.Note, match="do not know 1 item in these baskets: 'z'"):
        rules_for_item_r.recommend({"first": list("pqz"), "second": list("pr")})


def test_integer_id_is_rejected_by_rules_with_string_ids():
    rules = ff.association_rules(parse_baskets("pq pq"))
    with pytest.raises(ff.FastFCAError, match="it is an integer"):
        rules.recommend([[1]])
