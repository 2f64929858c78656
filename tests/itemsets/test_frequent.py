"""Frequent, closed and maximal itemsets at an explicit threshold."""

from itertools import combinations, cycle

import numpy as np
import polars as pl
import pytest
from hypothesis import given
from hypothesis import strategies as st

import fastfca as ff
from tests import oracles
from tests.examples import generate_baskets, list_cpu_configs, parse_baskets, small_baskets
from tests.itemsets.helpers import map_itemsets_to_counts

KINDS = ["all", "closed", "maximal"]
LONG_BASKETS = [list(range(-9, 9)), list(range(-9, 9)), list(range(-20, 20))]


def mine_on_reference_backend(baskets, **options):
    with ff.config(backend="python"):
        return ff.frequent_itemsets(baskets, **options)


def assert_every_cpu_config_gives(expected, baskets, **options):
    for cpu_config in list_cpu_configs():
        with ff.config(**cpu_config):
            assert ff.frequent_itemsets(baskets, **options).equals(expected), cpu_config


@pytest.mark.parametrize("kind", KINDS)
@given(baskets=small_baskets, min_count=st.integers(1, 4), max_length=st.sampled_from([None, 1, 2, 3, 4]))
def test_itemsets_match_brute_force(backend, kind, baskets, min_count, max_length):
    itemsets = ff.frequent_itemsets(baskets, min_count=min_count, kind=kind, max_length=max_length)
    expected = oracles.mine_frequent_itemsets(baskets, min_count, kind, max_length)
    assert map_itemsets_to_counts(itemsets) == expected
    assert len(itemsets) == len(expected)


@pytest.mark.parametrize("kind", KINDS)
@pytest.mark.parametrize(
    ("shape", "min_count"),
    [
        pytest.param((3000, 900, 14), 3, id="sparse"),
        pytest.param((1500, 16, 26, 1.3), 90, id="dense"),
        pytest.param((60, 45, 70, 1.0), 17, id="long"),
        pytest.param((700, 70, 16, 3.0), 2, id="skewed"),
    ],
)
def test_every_cpu_config_matches_the_reference(kind, shape, min_count):
    baskets = ff.Baskets(generate_baskets(1, *shape))
    expected = mine_on_reference_backend(baskets, min_count=min_count, kind=kind)
    assert len(expected) > 200
    assert_every_cpu_config_gives(expected, baskets, min_count=min_count, kind=kind)


@pytest.mark.parametrize("kind", ["closed", "maximal"])
def test_few_very_long_baskets_match_the_reference(kind):
    baskets = []
    for divisor in (2, 3, 5, 7):
        baskets.append([item for item in range(900) if item % divisor != 0])
    baskets += [[1, 2], [3, 899], [11]]
    expected = mine_on_reference_backend(baskets, min_count=2, kind=kind)
    assert len(expected) >= 6
    assert ff.frequent_itemsets(baskets, min_count=2, kind=kind).equals(expected)


@pytest.mark.parametrize("max_length", [None, 6], ids=["any length", "max_length=6"])
@pytest.mark.parametrize("shape", [(400, 300, 9), (300, 12, 16, 1.3)], ids=["sparse", "dense"])
def test_closed_itemsets_with_count_one_are_in_reference_order(shape, max_length):
    rows = generate_baskets(2, *shape)
    baskets = ff.Baskets(rows + rows[:20] + [[-1], [-2], [-2], [-3, -4], [-3]])
    options = {"min_count": 1, "kind": "closed", "max_length": max_length}
    expected = mine_on_reference_backend(baskets, **options)
    assert 0 < len(expected.filter(count=1)) < len(expected) / 2
    assert_every_cpu_config_gives(expected, baskets, **options)


def compute_maximal_intersections(baskets, min_count):
    """Return (items, count) for each maximal intersection of `min_count` baskets, in the miner's output order."""

    def count_baskets(itemset):
        return sum(itemset <= basket for basket in baskets)

    intersections = {frozenset(set.intersection(*group)) for group in combinations(baskets, min_count)}
    maximal_itemsets = [itemset for itemset in intersections if not any(itemset < other for other in intersections)]
    items_by_frequency = sorted(set().union(*baskets), key=lambda item: (-count_baskets({item}), item))
    item_bits = {item: 1 << rank for rank, item in enumerate(items_by_frequency)}
    maximal_itemsets.sort(key=lambda itemset: sum(item_bits[item] for item in itemset))
    return [(sorted(itemset), count_baskets(itemset)) for itemset in maximal_itemsets]


@pytest.mark.parametrize("min_count", [1, 2, 3, 4], ids="min_count={}".format)
@pytest.mark.parametrize(
    ("basket_count", "item_count", "density"),
    [(9, 70, 0.7), (14, 300, 0.5), (16, 400, 0.15), (70, 150, 0.3)],
    ids=["9x70 dense", "14x300 half full", "16x400 sparse", "70x150 sparse"],
)
def test_maximal_itemsets_of_few_long_baskets_are_maximal_intersections(min_count, basket_count, item_count, density):
    if min_count >= 3:
        # The oracle enumerates every combination of `min_count` baskets.
        basket_count = min(basket_count, 12)
    incidence = np.random.default_rng(min_count).random((basket_count, item_count)) < density
    baskets = [set(np.flatnonzero(row).tolist()) for row in incidence]
    # Duplicates raise some counts above `min_count`, and the search drops the short baskets.
    baskets += [baskets[0], baskets[0], baskets[1] | baskets[2]]
    baskets += [{-1, 0}, {-1, -2}] * min_count

    all_rows = compute_maximal_intersections(baskets, min_count)
    lengths = sorted(len(items) for items, _ in all_rows)
    median_length = lengths[len(lengths) // 2]
    short_rows = [(items, count) for items, count in all_rows if len(items) <= median_length]
    cases = cycle([(None, all_rows), (median_length, short_rows)])
    for cpu_config, (max_length, expected) in zip(list_cpu_configs(), cases, strict=False):
        with ff.config(**cpu_config):
            itemsets = ff.frequent_itemsets(baskets, min_count=min_count, kind="maximal", max_length=max_length)
        assert itemsets.select("items", "count").rows() == expected


def test_maximal_itemsets_at_count_one_are_the_baskets_without_a_superset(movielens_baskets):
    baskets = [set(basket) for basket in movielens_baskets]
    expected = {tuple(sorted(basket)) for basket in baskets if not any(basket < other for other in baskets)}
    itemsets = ff.frequent_itemsets(movielens_baskets, min_count=1, kind="maximal")
    assert set(map_itemsets_to_counts(itemsets)) == expected


def test_itemsets_longer_than_a_simd_vector_are_distinct_and_sorted():
    itemsets = ff.frequent_itemsets(LONG_BASKETS, min_count=2)["items"]
    assert len(itemsets) == 2**18 - 1
    assert itemsets.n_unique() == len(itemsets)
    assert itemsets.equals(itemsets.list.sort())


def test_closed_itemsets_longer_than_a_simd_vector_are_complete():
    itemsets = ff.frequent_itemsets(LONG_BASKETS, min_count=1, kind="closed")
    assert itemsets["items"].to_list() == LONG_BASKETS[1:]


@pytest.mark.parametrize(
    ("file_name", "min_count", "expected_counts"),
    [
        pytest.param("chess.dat", 1600, {"all": 1_261_227, "closed": 366_529, "maximal": 11_209}, id="chess"),
        pytest.param("mushroom.dat", 400, {"all": 3_771_727, "closed": 13_130, "maximal": 1477}, id="mushroom"),
        pytest.param("mushroom.dat", 1, {"closed": 238_709, "maximal": 8124}, id="mushroom at count 1"),
        pytest.param("retail.dat", 5, {"all": 1_506_775, "closed": 504_142, "maximal": 212_923}, id="retail"),
        pytest.param("T10I4D100K.dat", 10, {"all": 411_365, "closed": 283_397, "maximal": 127_264}, id="T10I4D100K"),
        pytest.param("groceries.csv", 2, {"all": 790_072, "closed": 145_461, "maximal": 41_631}, id="groceries"),
    ],
)
def test_itemset_counts_match_known_values(data_directory, file_name, min_count, expected_counts):
    baskets = ff.read_baskets(data_directory / "baskets" / file_name)
    counts = {kind: len(ff.frequent_itemsets(baskets, min_count=min_count, kind=kind)) for kind in expected_counts}
    assert counts == expected_counts


@pytest.mark.parametrize(
    ("text", "options", "expected"),
    [
        pytest.param(
            "pq " * 7 + "r " * 93,
            {"min_support": 0.07},
            {"p": 7, "q": 7, "pq": 7, "r": 93},
            id="support equal to the minimum",
        ),
        pytest.param("pq pq p", {"min_count": 1}, {"p": 3, "q": 2, "pq": 2}, id="item in every basket"),
        pytest.param("ppq pqq p", {"min_count": 1}, {"p": 3, "q": 2, "pq": 2}, id="duplicate items in a basket"),
    ],
)
def test_edge_cases_give_exact_counts(backend, text, options, expected):
    itemsets = ff.frequent_itemsets(parse_baskets(text), **options)
    counts = {"".join(items): count for items, count in map_itemsets_to_counts(itemsets).items()}
    assert counts == expected


def test_itemset_length_is_unlimited_by_default(backend):
    assert len(ff.frequent_itemsets(parse_baskets("abcdefghijk abcdefghijk z"), min_count=2)) == 2**11 - 1


def test_empty_result_keeps_the_schema_and_warns(backend):
    with pytest.warns(ff.Note, match="the best support is 0.25"):
        itemsets = ff.frequent_itemsets(parse_baskets("p q r s"), min_support=0.5)
    assert itemsets.is_empty()
    assert itemsets.schema == {"items": pl.List(pl.String), "count": pl.Int64, "support": pl.Float64}


def test_small_integer_ids_are_int32():
    assert ff.frequent_itemsets([[-5, 7]], min_count=1).schema["items"] == pl.List(pl.Int32)


def test_integer_ids_beyond_int32_are_preserved():
    itemsets = ff.frequent_itemsets([[2**40, 7]], min_count=1, kind="closed")
    assert map_itemsets_to_counts(itemsets) == {(7, 2**40): 1}
