"""High-utility itemsets."""

from itertools import product

import numpy as np
import polars as pl
import pytest
from hypothesis import given
from hypothesis import strategies as st

import fastfca as ff
from tests import oracles
from tests.examples import generate_baskets, list_cpu_configs

#: The length of the result when neither `top` nor `min_utility` is passed.
DEFAULT_TOP = 100
#: Few enough items to enumerate every subset.
DENSE_ITEM_COUNT = 15
PRICE_DISTRIBUTIONS = [[1], [0, 1, 2], [1, 2, 3, 50], [-1, *range(40)], [-9, 0, 1, 2]]
INVOICE_LINES = pl.DataFrame(
    {"basket": [1, 1, 1, 2], "item": list("ppqp"), "quantity": [2, 1, 1, 1], "price": [1.5, 2, 1 / 3, 1]}
)

priced_baskets = st.lists(
    st.dictionaries(st.integers(0, 6), st.sampled_from([-8, -0.3, 0, 0.1, 0.2, 1, 2.5, 10]), min_size=1),
    min_size=1,
    max_size=10,
)


def build_priced_baskets(rows):
    """Build `Baskets` from one {item: price} mapping for each basket."""
    lines = []
    for basket_index, prices in enumerate(rows):
        lines += [(basket_index, item, float(price)) for item, price in prices.items()]
    return ff.Baskets(pl.DataFrame(lines, ["basket", "item", "price"], orient="row"))


def compute_exact_utility(rows, itemset):
    utility = 0
    for prices in rows:
        if set(itemset) <= prices.keys():
            utility += sum(oracles.to_fraction(prices[item]) for item in itemset)
    return utility


def mine_by_brute_force(rows, min_utility, top, max_length):
    counts = oracles.count_itemsets(rows)
    utilities = {itemset: compute_exact_utility(rows, itemset) for itemset in counts}
    itemsets = [itemset for itemset in counts if utilities[itemset] > 0]
    if min_utility is not None:
        itemsets = [itemset for itemset in itemsets if utilities[itemset] >= oracles.to_fraction(min_utility)]
    if max_length is not None:
        itemsets = [itemset for itemset in itemsets if len(itemset) <= max_length]
    if top is None and min_utility is None:
        top = DEFAULT_TOP
    itemsets.sort(key=lambda itemset: (-utilities[itemset], -counts[itemset], len(itemset), itemset))
    return [(list(itemset), float(utilities[itemset]), counts[itemset]) for itemset in itemsets[:top]]


@given(
    rows=priced_baskets,
    min_utility=st.sampled_from([None, 0.3, 4, 20]),
    top=st.sampled_from([None, 1, 7]),
    max_length=st.sampled_from([None, 2]),
)
def test_itemsets_match_brute_force(backend, rows, min_utility, top, max_length):
    itemsets = ff.high_utility_itemsets(build_priced_baskets(rows), min_utility, top, max_length=max_length)
    assert itemsets.rows() == mine_by_brute_force(rows, min_utility, top, max_length)


def test_negative_utility_does_not_prune_other_items_of_its_basket(backend):
    baskets = build_priced_baskets([{"p": 10, "d": -8}, {"p": 10, "q": 1}])
    assert ff.high_utility_itemsets(baskets, 15).rows() == [(["p"], 20, 2)]


def test_utility_sums_price_times_quantity_over_repeated_lines(backend):
    itemsets = ff.high_utility_itemsets(INVOICE_LINES, top=2)
    assert itemsets.rows() == [(["p"], 6, 2), (["p", "q"], pytest.approx(16 / 3), 1)]


def test_repeated_item_in_a_basket_adds_its_utility_each_time(backend):
    itemsets = ff.high_utility_itemsets([list("ppq"), ["p"]], top=1, utility={"p": 2, "q": 3})
    assert itemsets.rows() == [(["p", "q"], 7, 1)]


def test_item_with_a_null_price_is_rejected(backend):
    lines = INVOICE_LINES.with_columns(price=pl.Series([1.0, 2, None, 1]))
    with pytest.raises(ff.InputError, match="no utility for 1 item: 'q'"):
        ff.high_utility_itemsets(lines, top=2)


@pytest.mark.parametrize("options", [{"min_utility": 500}, {"top": 300}], ids=["min_utility", "top"])
def test_every_cpu_config_matches_the_reference(options):
    rows = []
    for basket_index, basket in enumerate(generate_baskets(0, 900, 25, 12)):
        rows.append({item: (item * 7 + basket_index) % 13 - 2.25 for item in basket})
    baskets = build_priced_baskets(rows)
    with ff.config(backend="python"):
        expected = ff.high_utility_itemsets(baskets, **options)
    assert len(expected) > 50
    for cpu_config in list_cpu_configs():
        with ff.config(**cpu_config):
            assert ff.high_utility_itemsets(baskets, **options).equals(expected)


def generate_dense_baskets(seed):
    """Return a basket-by-item incidence matrix and a price matrix of the same shape.

    The first basket has every item, the next eight are dense, and any others are sparse.
    """
    random = np.random.default_rng(seed)
    basket_count = random.choice([1, 3, 6, 12, 140])
    samples = random.random((basket_count, DENSE_ITEM_COUNT))
    incidence = samples < random.choice([0.75, 0.95])
    incidence[0] = True
    incidence[9:] &= random.random(incidence[9:].shape) < 0.15
    distribution = PRICE_DISTRIBUTIONS[seed % len(PRICE_DISTRIBUTIONS)]
    prices_vary_by_basket = seed % 2 == 1
    prices = random.choice(distribution, incidence.shape if prices_vary_by_basket else DENSE_ITEM_COUNT)
    return incidence, np.where(incidence, prices, 0)


@pytest.fixture(scope="module")
def subset_matrix():
    """One row of zeros and ones for each non-empty itemset. Rows of equal length are in reverse lexicographic order."""
    bitmasks = np.arange(1, 2**DENSE_ITEM_COUNT)
    shifts = np.arange(DENSE_ITEM_COUNT)[::-1]
    return ((bitmasks[:, None] >> shifts) & 1).astype(float)


@pytest.mark.parametrize("seed", range(60), ids="seed={}".format)
def test_long_similar_baskets_match_exhaustive_enumeration(subset_matrix, seed):
    """Common items, ties and the baskets of highest utility each have a fast path that short baskets never reach."""
    incidence, prices = generate_dense_baskets(seed)
    missing_item_counts = subset_matrix @ ~incidence.T
    is_contained = missing_item_counts == 0
    utilities = np.sum(subset_matrix @ prices.T, axis=1, where=is_contained)
    counts = is_contained.sum(axis=1)
    lengths = subset_matrix.sum(axis=1)
    lexicographic_keys = -np.arange(len(subset_matrix))
    ranking = np.lexsort((lexicographic_keys, lengths, -counts, -utilities))

    rows = []
    for basket_prices, basket_mask in zip(prices, incidence, strict=True):
        rows.append({item: basket_prices[item] for item in np.flatnonzero(basket_mask)})
    baskets = build_priced_baskets(rows)

    for top, max_length in product([1, 3, 40, 700, None], [3, 11, 15]):
        min_utility = 1
        if top is None:
            min_utility = max(utilities[ranking[300]], 1)
        is_eligible = (utilities[ranking] >= min_utility) & (lengths[ranking] <= max_length)
        expected = [
            (np.flatnonzero(subset_matrix[index]).tolist(), utilities[index], counts[index])
            for index in ranking[is_eligible][:top]
        ]
        assert ff.high_utility_itemsets(baskets, min_utility, top, max_length=max_length).rows() == expected


def list_complements(itemsets, basket):
    return [sorted(set(basket) - set(items)) for items in itemsets["items"].to_list()]


def test_top_itemsets_of_one_long_basket_omit_its_cheapest_items():
    basket = list(range(300))
    itemsets = ff.high_utility_itemsets([basket], top=5, utility={item: item + 1 for item in basket})
    assert list_complements(itemsets, basket) == [[], [0], [1], [0, 1], [2]]


#: Enumerating the tied subsets of this basket would exceed any memory budget.
TIED_BASKET = list(range(4000))


def mine_tied_basket(**options):
    with ff.config(memory=50_000_000):
        return ff.high_utility_itemsets([TIED_BASKET], **options)


def test_ties_among_equal_utilities_are_broken_without_enumeration():
    itemsets = mine_tied_basket(top=3, utility=dict.fromkeys(TIED_BASKET, 1))
    assert list_complements(itemsets, TIED_BASKET) == [[], [3999], [3998]]


def test_ties_at_max_length_are_broken_without_enumeration():
    itemsets = mine_tied_basket(top=2, utility=dict.fromkeys(TIED_BASKET, 1), max_length=4)
    assert itemsets["items"].to_list() == [[0, 1, 2, 3], [0, 1, 2, 4]]


def test_ties_among_zero_utilities_are_broken_without_enumeration():
    itemsets = mine_tied_basket(top=3, utility=dict.fromkeys(TIED_BASKET, 0) | {7: 1})
    assert itemsets["items"].to_list() == [[7], [0, 7], [1, 7]]


def test_deep_search_exceeding_the_memory_budget_suggests_max_length():
    items = list(range(300))
    baskets = [items[:index] + items[index + 1 :] for index in items]
    with ff.config(memory=50_000_000), pytest.raises(ff.LimitError, match=r"use\. Set `max_length=`"):
        ff.high_utility_itemsets(baskets, top=1, utility=dict.fromkeys(items, 1))


def test_long_basket_on_many_threads_stays_within_the_memory_budget():
    basket = list(range(500))
    with ff.config(memory=50_000_000, threads=16):
        assert len(ff.high_utility_itemsets([basket], 500, utility=dict.fromkeys(basket, 1))) == 1


def test_itemset_count_on_chess_matches_the_known_value(data_directory):
    baskets = ff.read_baskets(data_directory / "baskets/chess_utility.txt")
    assert len(ff.high_utility_itemsets(baskets, 450_000)) == 112_873
