"""Concepts and their lattice."""

import copy
import pickle
import re
from itertools import product

import concepts
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import fastfca as ff
from tests import oracles
from tests.examples import list_cpu_configs
from tests.fca.helpers import (
    build_contranominal_context,
    compute_closure,
    compute_extent,
    compute_intent,
    cross_tables,
    generate_cross_table,
)

min_counts = st.integers(0, 3)


def list_intents(lattice):
    return [frozenset(intent) for intent in lattice.concepts["intent"].to_list()]


@given(table=cross_tables, min_count=min_counts)
def test_concepts_match_brute_force(backend, table, min_count):
    closed_sets = set()
    for attributes in oracles.list_subsets(range(table.shape[1]), min_size=0):
        if len(compute_extent(table, attributes)) >= min_count:
            closed_sets.add(compute_closure(table, attributes))
    context = ff.Context(table)
    lattice = context.lattice(min_count)
    intents = lattice.concepts["intent"].to_list()
    assert sorted(intents) == sorted(map(sorted, closed_sets))

    concept_rows = []
    for index, intent in enumerate(intents):
        extent = compute_extent(table, intent)
        assert lattice.intent(index) == context.intent(extent) == intent
        assert lattice.extent(index) == context.extent(intent) == extent
        concept_rows.append((intent, len(extent), extent))
    assert context.concepts(min_count, extents=True).rows() == concept_rows


def compute_cover_relation(intents):
    """Return the (lower, upper) index pairs with no concept between them, sorted by upper and then by lower."""
    edges = []
    for upper, lower in product(range(len(intents)), repeat=2):
        is_above = intents[upper] < intents[lower]
        if is_above and not any(intents[upper] < intent < intents[lower] for intent in intents):
            edges.append((lower, upper))
    return edges


@given(table=cross_tables, min_count=min_counts)
def test_edges_and_neighbours_are_the_cover_relation(backend, table, min_count):
    lattice = ff.Context(table).lattice(min_count)
    edges = compute_cover_relation(list_intents(lattice))
    assert lattice.edges.rows() == edges
    assert all(lower > upper for lower, upper in edges)
    for index in range(len(lattice)):
        assert lattice.lower_neighbours(index) == [lower for lower, upper in edges if upper == index]
        assert lattice.upper_neighbours(index) == [upper for lower, upper in edges if lower == index]


@given(table=cross_tables, min_count=min_counts)
def test_concept_lookups_match_brute_force(backend, table, min_count):
    """Meet, join, object concept and attribute concept each return an index, or None below `min_count`."""
    lattice = ff.Context(table).lattice(min_count)
    intents = list_intents(lattice)
    index_by_intent = {intent: index for index, intent in enumerate(intents)}
    for index, intent in enumerate(intents):
        other_index = index // 2
        other_intent = intents[other_index]
        assert lattice.meet(index, other_index) == index_by_intent.get(compute_closure(table, intent | other_intent))
        assert lattice.join(index, other_index) == index_by_intent[intent & other_intent]
    object_count, attribute_count = table.shape
    for row in range(object_count):
        assert lattice.object_concept(row) == index_by_intent.get(compute_intent(table, [row]))
    for column in range(attribute_count):
        assert lattice.attribute_concept(column) == index_by_intent.get(compute_closure(table, [column]))


def compute_stability(table, intent):
    """Return the fraction of the extent's subsets whose common attributes are exactly `intent`."""
    subsets = oracles.list_subsets(compute_extent(table, intent), min_size=0)
    return np.mean([compute_intent(table, subset) == intent for subset in subsets])


@given(table=cross_tables, min_count=min_counts)
def test_stability_bounds_contain_the_exact_stability(backend, table, min_count):
    lattice = ff.Context(table).lattice(min_count)
    bounds = lattice.stability().select("stability_low", "stability_high").rows()
    for intent, (low, high) in zip(list_intents(lattice), bounds, strict=True):
        assert low - 1e-12 <= compute_stability(table, intent) <= high + 1e-12


@pytest.mark.parametrize(
    ("shape", "density"),
    [((14, 9), 0.5), ((90, 14), 0.3), ((12, 70), 0.2), ((200, 150), 0.012)],
    ids=["small", "tall", "wide", "sparse"],
)
def test_lattice_matches_the_concepts_package(shape, density):
    table = generate_cross_table(0, shape, density)
    objects = [f"g{row}" for row in range(shape[0])]
    attributes = [f"m{column}" for column in range(shape[1])]
    expected_counts = {}
    expected_edges = set()
    for concept in concepts.Context(objects, attributes, [tuple(row) for row in table.tolist()]).lattice:
        intent = frozenset(concept.intent)
        expected_counts[intent] = len(concept.extent)
        expected_edges.update((intent, frozenset(upper.intent)) for upper in concept.upper_neighbors)

    lattice = ff.Context(table, objects, attributes).lattice()
    intents = list_intents(lattice)
    assert dict(zip(intents, lattice.concepts["count"], strict=True)) == expected_counts
    assert {(intents[lower], intents[upper]) for lower, upper in lattice.edges.rows()} == expected_edges


def test_every_cpu_config_matches_the_reference(random_context_case):
    context, min_count = random_context_case
    with ff.config(backend="python"):
        expected = context.lattice(min_count).edges
    for cpu_config in list_cpu_configs():
        with ff.config(**cpu_config):
            assert context.lattice(min_count).edges.equals(expected)


@pytest.mark.parametrize("min_count", [0, 2], ids="min_count={}".format)
def test_rare_attributes_that_imply_others_match_the_reference(min_count):
    rows = []
    for index in range(300):
        attributes = [f"a{index // 2}", f"b{index // 2}", f"c{index // 6}", f"d{index % 2}", f"e{index}"]
        attribute_count = 3 + index % 3
        rows.append(attributes[:attribute_count])
    with ff.config(backend="python"):
        expected = ff.Context(rows).lattice(min_count).edges
    assert ff.Context(rows).lattice(min_count).edges.equals(expected)


def test_long_rows_of_rare_attributes_match_the_reference():
    column_densities = 0.6 / np.arange(1, 401) ** 0.6
    table = generate_cross_table(3, (70, 400), column_densities)
    duplicate_rows = table[:3]
    intersection_rows = table[:3] & table[-1]
    context = ff.Context(np.vstack([table, duplicate_rows, intersection_rows]))
    with ff.config(backend="python"):
        expected = context.lattice().edges
    assert len(expected) > 1000
    for cpu_config in list_cpu_configs():
        with ff.config(**cpu_config):
            assert context.lattice().edges.equals(expected)


def test_large_nominal_scale_stays_within_the_memory_budget():
    rows = [[value] for value in range(60_000)]
    with ff.config(memory=100_000_000):
        assert len(ff.Context(rows).lattice().edges) == 120_000


@pytest.mark.parametrize(
    ("min_count", "concept_count", "edge_count"), [(0, 1024, 5120), (11, 0, 0)], ids=["Boolean", "empty"]
)
def test_loaded_unpickled_and_copied_lattices_equal_the_original(
    backend, tmp_path, min_count, concept_count, edge_count
):
    attributes = list("jihgfedcba")
    lattice = build_contranominal_context(10, attributes=attributes).lattice(min_count)
    lattice.save(tmp_path / "lattice")
    copies = [ff.load(tmp_path / "lattice"), pickle.loads(pickle.dumps(lattice)), copy.deepcopy(lattice)]
    for lattice_copy in copies:
        assert len(lattice_copy.concepts) == concept_count
        assert len(lattice_copy.edges) == edge_count
        assert lattice_copy.concepts.equals(lattice.concepts)
        assert lattice_copy.context.attributes == attributes


@pytest.fixture
def iceberg_lattice(backend):
    """The top concept of a Boolean lattice of 2³⁰ concepts, and its 30 lower neighbours."""
    return build_contranominal_context(30).lattice(min_count=29)


def test_min_count_limits_the_size_of_an_exponential_lattice(iceberg_lattice):
    assert len(iceberg_lattice) == 31


def test_iceberg_lattice_has_joins_but_no_meets_below_min_count(iceberg_lattice):
    assert iceberg_lattice.join(1, 2) == 0
    assert iceberg_lattice.meet(1, 2) is None


def test_concept_index_out_of_range_is_rejected(iceberg_lattice):
    with pytest.raises(ff.UnknownIdError, match="unknown concept 31"):
        iceberg_lattice.meet(31)


def test_exceeding_memory_budget_suggests_a_min_count_within_it(backend):
    context = build_contranominal_context(30)
    with ff.config(memory=20_000_000):
        with pytest.raises(ff.LimitError, match="would fit") as error:
            context.lattice()
        suggested_min_count = int(re.search(r"min_count=(\d+)", str(error.value))[1])
        assert len(context.lattice(suggested_min_count)) > 31
