"""Automatic selection of `min_count`, validation of thresholds, and the memory budget."""

import re

import pytest
from hypothesis import given
from hypothesis import strategies as st

import fastfca as ff
from tests import oracles
from tests.examples import generate_baskets, parse_baskets, small_baskets
from tests.itemsets.helpers import map_itemsets_to_counts

#: The first basket has 2⁴⁰ subsets.
BASKETS_WITH_LONG_OUTLIER = [[f"i{index}" for index in range(40)]] + [["x"]] * 99


def mine_rule_table(baskets, **options):
    return ff.association_rules(baskets, **options).frame


parametrize_miner = pytest.mark.parametrize("mine", [ff.frequent_itemsets, mine_rule_table], ids=["itemsets", "rules"])


def parse_min_count(message):
    return int(re.search(r"min_count=(\d+)", str(message))[1])


def count_multi_item_itemsets(baskets, min_count, kind):
    itemsets = oracles.mine_frequent_itemsets(baskets, min_count, kind)
    return sum(len(itemset) > 1 for itemset in itemsets)


@pytest.mark.parametrize("kind", ["all", "closed", "maximal"])
@given(baskets=small_baskets, max_itemsets=st.integers(1, 30))
def test_automatic_min_count_is_the_lowest_within_max_itemsets(backend, kind, baskets, max_itemsets):
    with pytest.warns(ff.Note) as warnings:
        itemsets = ff.frequent_itemsets(baskets, kind=kind, max_itemsets=max_itemsets)
    min_count = parse_min_count(warnings[0].message)
    assert map_itemsets_to_counts(itemsets) == oracles.mine_frequent_itemsets(baskets, min_count, kind)
    assert count_multi_item_itemsets(baskets, min_count, kind) <= max_itemsets
    if min_count != 2:
        assert count_multi_item_itemsets(baskets, min_count - 1, kind) > max_itemsets


def test_automatic_min_count_for_maximal_itemsets_of_movielens(movielens_baskets):
    with pytest.warns(ff.Note, match="min_count=146"):
        assert len(ff.frequent_itemsets(movielens_baskets, kind="maximal")) == 9780


def test_automatic_min_count_for_maximal_itemsets_of_online_retail(online_retail):
    """The search must not begin at the lowest count, which is the most expensive to mine."""
    with pytest.warns(ff.Note, match="min_count=102"):
        assert len(ff.frequent_itemsets(online_retail, kind="maximal")) == 10_669


def test_automatic_min_count_is_two_if_few_itemsets_are_maximal_at_two(backend):
    baskets = [list(subset) for subset in oracles.list_subsets(range(6))] * 2
    itemsets = ff.frequent_itemsets(baskets, kind="maximal", max_itemsets=5)
    assert itemsets["items"].to_list() == [list(range(6))]


@parametrize_miner
def test_max_itemsets_with_an_explicit_min_count_warns(mine):
    with pytest.warns(ff.Note, match="`max_itemsets=` has no effect"):
        mine([[1, 2]], min_count=1, max_itemsets=1)


@pytest.mark.parametrize("min_support", [0, 2, -1], ids=["zero", "above one", "negative"])
def test_min_support_out_of_range_is_rejected_with_a_min_count_hint(min_support):
    with pytest.raises(ff.InputError, match="min_count"):
        ff.frequent_itemsets(parse_baskets("pq"), min_support=min_support)


@parametrize_miner
def test_exceeding_memory_budget_raises_limit_error_with_suggested_min_count(mine):
    with pytest.raises(ff.LimitError, match=r"`min_count=2` \(support 0.02\) would fit"):
        mine(BASKETS_WITH_LONG_OUTLIER, min_count=1)


def test_closed_itemsets_of_a_long_basket_stay_within_the_memory_budget():
    assert len(ff.frequent_itemsets(BASKETS_WITH_LONG_OUTLIER, min_count=1, kind="closed")) == 2


@parametrize_miner
def test_suggested_min_count_stays_within_the_memory_budget(backend, mine):
    baskets = ff.Baskets(generate_baskets(0, 150, 18, 40, skew=1))
    with ff.config(memory=5_000_000):
        with pytest.raises(ff.LimitError) as error:
            mine(baskets, min_count=1)
        assert len(mine(baskets, min_count=parse_min_count(error.value))) > 100


def test_large_item_count_stays_within_the_memory_budget(backend):
    baskets = [[index % 2000, (index + 1) % 2000] for index in range(20_000)]
    with ff.config(memory=10_000_000):
        assert len(ff.frequent_itemsets(baskets, min_count=10)) == 4000
