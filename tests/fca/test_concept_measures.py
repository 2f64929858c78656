"""Exact stability, minimal generators and the Luxenburger basis."""

import pickle
from collections import Counter
from itertools import combinations

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import fastfca as ff
from tests import oracles
from tests.examples import list_cpu_configs
from tests.fca.helpers import (
    compute_closure,
    compute_extent,
    compute_intent,
    cross_tables,
    generate_cross_table,
    list_attribute_sets,
)


@given(table=cross_tables, min_count=st.integers(0, 3))
def test_exact_stability_matches_brute_force(backend, table, min_count):
    subsets = oracles.list_subsets(range(len(table)), min_size=0)
    subset_counts = Counter(compute_intent(table, objects) for objects in subsets)
    frame = ff.Lattice(table, min_count).stability(exact=True)
    assert frame.columns == ["intent", "count", "stability_low", "stability_high", "stability"]
    for intent, count, _, _, stability in frame.rows():
        assert stability == subset_counts[frozenset(intent)] / 2**count


@pytest.mark.parametrize(
    ("shape", "density", "min_count"),
    [
        pytest.param((200, 9), 0.97, 150, id="small faces in large extents"),
        pytest.param((150, 9), 0.7, 40, id="faces that span several words"),
        pytest.param((900, 200), 0.005, 2, id="attributes without a bitmap"),
        pytest.param((30, 14), 0.5, 0, id="deep recursion"),
    ],
)
def test_exact_stability_matches_the_reference_on_every_cpu_config(shape, density, min_count):
    lattice = ff.Lattice(generate_cross_table(3, shape, density), min_count)
    with ff.config(backend="python"):
        expected = lattice.stability(exact=True)["stability"].to_numpy()
    first_result = lattice.stability(exact=True)
    np.testing.assert_allclose(first_result["stability"].to_numpy(), expected, rtol=1e-14)
    for cpu_config in list_cpu_configs():
        with ff.config(**cpu_config):
            assert lattice.stability(exact=True).equals(first_result)


def test_exact_stability_does_not_need_the_concepts_below_min_count():
    # The whole lattice has 2^100 concepts, and only the set of all objects has the top's intent.
    lattice = ff.Lattice(~np.eye(100, dtype=bool), min_count=100)
    assert lattice.stability(exact=True)["stability"].to_list() == [2.0**-100]


@given(table=cross_tables, min_count=st.integers(0, 2))
def test_generators_match_brute_force(backend, table, min_count):
    lattice = ff.Lattice(table, min_count)
    closures = {attributes: compute_closure(table, attributes) for attributes in list_attribute_sets(table)}
    expected = [
        (concept, sorted(attributes))
        for concept in range(len(lattice))
        for attributes, closure in closures.items()
        if closure == set(lattice.intent(concept))
        and all(closures[attributes - {attribute}] != closure for attribute in attributes)
    ]
    assert lattice.find_generators().rows() == expected


def test_generators_of_a_concept_with_hundreds_of_upper_neighbours():
    # The objects are all sets of five attributes, so the bottom's generators are all sets of six.
    lattice = ff.Lattice(dict(enumerate(combinations(range(11), 5))))
    expected = list(map(list, combinations(range(11), 6)))
    for cpu_config in list_cpu_configs():
        with ff.config(**cpu_config):
            generators = lattice.find_generators()
        assert generators.filter(concept=len(lattice) - 1)["generator"].to_list() == expected


def test_generators_over_the_memory_budget_raise_limit_error(backend):
    lattice = ff.Lattice(np.repeat(~np.eye(4, dtype=bool), 11, axis=1))
    with ff.config(memory=1_000_000), pytest.raises(ff.LimitError, match="min_count"):
        lattice.find_generators()


@given(table=cross_tables, min_confidence=st.sampled_from([0, 0.5, 0.7]))
def test_luxenburger_basis_matches_brute_force(backend, table, min_confidence):
    intents = {compute_closure(table, attributes) for attributes in list_attribute_sets(table)}
    expected = []
    for upper in filter(None, intents):
        for lower in intents:
            count = len(compute_extent(table, lower))
            is_edge = upper < lower and not any(upper < intent < lower for intent in intents)
            if is_edge and count > 0 and (confidence := count / len(compute_extent(table, upper))) >= min_confidence:
                lift = confidence * len(table) / len(compute_extent(table, lower - upper))
                expected.append((sorted(upper), sorted(lower - upper), count, confidence, pytest.approx(lift)))
    frame = ff.Lattice(table).mine_rules(min_confidence).frame
    assert sorted(frame.select("antecedent", "consequent", "count", "confidence", "lift").rows()) == sorted(expected)


def test_luxenburger_rules_can_be_ranked_saved_and_reported(tmp_path):
    table = generate_cross_table(0, (60, 6), 0.5)
    rules = ff.Lattice(table, min_count=3).mine_rules().rank("confidence")
    mined = ff.association_rules([np.flatnonzero(row).tolist() for row in table], min_count=3).rank("confidence")
    assert [row for row in mined.frame.rows() if row in rules.frame.rows()] == rules.frame.rows()
    assert pickle.loads(pickle.dumps(rules)).frame.equals(rules.frame)
    assert len(rules.prune().top(3)) == 3
    rules.to_html(tmp_path / "report.html")
    assert (tmp_path / "report.html").stat().st_size > 0
