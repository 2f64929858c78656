"""The bases of implications, with and without background knowledge."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import fastfca as ff
from tests.examples import list_cpu_configs
from tests.fca.helpers import (
    close_under,
    compute_closure,
    compute_extent,
    cross_tables,
    draw_background,
    generate_cross_table,
    list_attribute_sets,
)

TEA = ff.Context({"tea": ["hot", "sweet"], "cola": ["cold", "sweet"], "water": []})


def sort_implications(rows):
    return sorted(rows, key=lambda row: (-row[2], len(row[0]), row[0]))


def compute_canonical_basis(table, background=()):
    """Return (premise, conclusion, count) for each pseudo-intent.

    A pseudo-intent is not closed, and contains the closure of every pseudo-intent that is a proper subset of it.
    It also respects the background.
    """
    pseudo_intent_closures = {}
    for attributes in list_attribute_sets(table):
        if close_under(background, attributes) != attributes:
            continue
        implied_sets = [closure for premise, closure in pseudo_intent_closures.items() if premise < attributes]
        closure = compute_closure(table, attributes)
        if closure != attributes and all(implied <= attributes for implied in implied_sets):
            pseudo_intent_closures[attributes] = closure
    return [
        (sorted(premise), sorted(closure - premise), len(compute_extent(table, premise)))
        for premise, closure in pseudo_intent_closures.items()
    ]


@given(table=cross_tables)
def test_basis_matches_brute_force_with_and_without_min_count(backend, table):
    context = ff.Context(table)
    basis = context.implications()
    assert basis.rows() == sort_implications(compute_canonical_basis(table))
    assert context.implications(min_count=2).rows() == basis.filter(basis["count"] >= 2).rows()


@given(table=cross_tables)
def test_closure_under_the_basis_equals_closure_in_the_context(backend, table):
    basis = ff.Context(table).implications()
    for attributes in list_attribute_sets(table):
        assert list(ff.close(attributes, basis)) == sorted(compute_closure(table, attributes))


@given(table=cross_tables, data=st.data())
def test_basis_relative_to_a_background_matches_brute_force(backend, table, data):
    background = draw_background(data, table)
    context = ff.Context(table)
    expected = sort_implications(compute_canonical_basis(table, background))
    assert context.implications(background=background).rows() == expected
    assert context.implications(2, background=background).rows() == [row for row in expected if row[2] >= 2]


@given(table=cross_tables, data=st.data(), min_count=st.integers(0, 2))
def test_proper_premises_match_brute_force(backend, table, data, min_count):
    background = draw_background(data, table)
    expected = []
    for premise in list_attribute_sets(table):
        subset_closures = [compute_closure(table, premise - {attribute}) for attribute in premise]
        conclusion = compute_closure(table, premise).difference(close_under(background, premise), *subset_closures)
        count = len(compute_extent(table, premise))
        if conclusion and count >= min_count:
            expected.append((sorted(premise), sorted(conclusion), count))
    basis = ff.Context(table).implications(min_count, basis="proper-premises", background=background)
    assert basis.rows() == sort_implications(expected)


@pytest.mark.parametrize("basis", ["canonical", "proper-premises"])
def test_a_whole_basis_as_background_leaves_nothing(basis):
    assert TEA.implications(basis=basis, background=TEA.implications()).is_empty()


def test_basis_may_be_a_pandas_frame():
    basis = TEA.implications().to_pandas()
    assert TEA.implications(background=basis).is_empty()
    assert ff.close("hot", basis) == ["hot", "sweet"]


def test_background_takes_single_attributes_as_sides():
    assert TEA.implications(min_count=1, background=[("hot", "sweet")]).rows() == [(["cold"], ["sweet"], 1)]


@pytest.mark.parametrize(
    ("background", "error_type", "message"),
    [
        ([("sweet", "hot")], ff.InputError, "{'sweet'} → {'hot'}, which does not hold for 'cola'"),
        ([("sour", "hot")], ff.UnknownIdError, "unknown attribute 'sour'"),
        (["hot", "sweet"], ff.InputError, "pairs"),
        ("hot", ff.InputError, "pairs"),
    ],
)
def test_invalid_background_is_rejected(background, error_type, message):
    with pytest.raises(error_type, match=message):
        TEA.implications(background=background)


def test_every_cpu_config_matches_the_reference(random_context_case):
    context, min_count = random_context_case
    with ff.config(backend="python"):
        expected = context.implications(min_count)
    for cpu_config in list_cpu_configs():
        with ff.config(**cpu_config):
            assert context.implications(min_count).equals(expected)


def test_context_with_many_equal_attributes_matches_the_reference():
    table = generate_cross_table(2, (12, 10), 0.4)
    context = ff.Context(table[:, np.random.default_rng(0).integers(10, size=150)])
    with ff.config(backend="python"):
        expected = context.implications()
    assert context.implications().equals(expected)


def test_number_of_attributes_is_not_limited():
    pair_count = 5000
    context = ff.Context({pair: [2 * pair, 2 * pair + 1] for pair in range(pair_count)})
    expected = [([attribute], [attribute ^ 1], 1) for attribute in range(2 * pair_count)]
    assert context.implications(min_count=1).rows() == expected


def test_basis_over_the_memory_budget_raises_limit_error(backend):
    # Each pair of attributes implies all the others.
    context = ff.Context(np.eye(100, dtype=bool))
    with ff.config(memory=1_000_000), pytest.raises(ff.LimitError, match="min_count"):
        context.implications()
