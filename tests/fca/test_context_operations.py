"""Displaying, comparing, selecting from and reducing a context, and its arrow relations."""

import numpy as np
import pytest
from hypothesis import given

import fastfca as ff
from tests.fca.helpers import compute_closure, compute_extent, cross_tables

DRINKS = ff.Context([[1, 0, 1], [0, 1, 1], [0, 0, 0]], ["tea", "cola", "water"], ["hot", "cold", "sweet"])


def test_text_is_the_cross_table_in_the_order_given():
    assert str(DRINKS).splitlines() == [
        "<Context: 3 objects, 3 attributes, 4 crosses>",
        "       hot  cold  sweet",
        "tea     X    .      X",
        "cola    .    X      X",
        "water   .    .      .",
    ]


def test_text_continues_in_blocks_that_fit_the_terminal(monkeypatch):
    monkeypatch.setenv("COLUMNS", "17")
    assert str(DRINKS).split("\n\n")[1].splitlines()[:2] == ["       sweet", "tea      X"]


def test_large_context_displays_its_first_rows_and_columns():
    context = ff.Context(np.eye(200))
    assert "first 60 × 60" in str(context)
    assert context._repr_html_().count("<td") == 60 * 61


def test_names_are_escaped_in_text_and_html():
    context = ff.Context({"<b>\x1b[31m": ["<i>"]})
    assert "\x1b" not in str(context)
    assert "&lt;b&gt;" in context._repr_html_()
    assert "<i>" not in context._repr_html_()


def test_equality_compares_names_and_crosses_in_any_order():
    reordered = ff.Context({"water": [], "cola": ["sweet", "cold"], "tea": ["hot", "sweet"]})
    assert reordered == DRINKS
    assert hash(reordered) == hash(DRINKS)
    assert ff.Context({"water": [], "cola": ["sweet", "cold"], "tea": ["hot"]}) != DRINKS
    assert ff.Context(DRINKS, objects=["tea", "cola", "wine"]) != DRINKS
    assert ff.Context(DRINKS, attributes=["hot", "cold", "sweeter"]) != DRINKS
    assert DRINKS != "drinks"


def test_frame_reads_back_as_the_same_context():
    frame = DRINKS.to_frame()
    assert frame.columns == ["object", "hot", "cold", "sweet"]
    assert frame.row(0) == ("tea", True, False, True)
    assert ff.Context(frame) == DRINKS


def test_frame_keeps_an_attribute_that_is_called_object():
    context = ff.Context({"chair": ["object"], "idea": []})
    assert context.to_frame().columns == ["object_", "object"]
    assert ff.Context(context.to_frame()) == context


def test_select_keeps_the_order_given_and_drops_repeats():
    selected = DRINKS.select(["water", "tea", "water"], ["sweet", "hot"])
    assert selected.to_frame().rows() == [("water", False, False), ("tea", True, True)]
    assert DRINKS.select(attributes="hot").objects == DRINKS.objects
    assert DRINKS.select([]).attributes == DRINKS.attributes
    with pytest.raises(ff.UnknownIdError, match="unknown object 'milk'"):
        DRINKS.select("milk")


@given(table=cross_tables)
def test_transpose_matches_numpy(table):
    assert ff.Context(table).transpose() == ff.Context(table.T)


def list_first_distinct_rows(table):
    rows = table.tolist()
    return [index for index, row in enumerate(rows) if row not in rows[:index]]


def intersect_larger_rows(table, row):
    """Return the columns of all rows that strictly contain `row`."""
    is_larger = (table >= row).all(axis=1) & (table != row).any(axis=1)
    return table[is_larger].all(axis=0)


def list_irreducible_rows(table):
    indices = list_first_distinct_rows(table)
    return [index for index in indices if (intersect_larger_rows(table, table[index]) != table[index]).any()]


@given(table=cross_tables)
def test_clarify_and_reduce_match_brute_force(backend, table):
    context = ff.Context(table)
    for result, list_rows in ((context.clarify(), list_first_distinct_rows), (context.reduce(), list_irreducible_rows)):
        objects = list_rows(table)
        attributes = list_rows(table.T)
        assert result == ff.Context(table[objects][:, attributes], objects, attributes)


def test_clarify_keeps_the_first_name_in_the_order_given():
    assert ff.Context([[1], [1]], ["tea", "cocoa"], ["hot"]).clarify().objects == ["tea"]


@given(table=cross_tables)
def test_reduce_keeps_the_shape_of_the_lattice(table):
    context = ff.Context(table)
    lattice = context.lattice()
    reduced_lattice = context.reduce().lattice()
    concept_by_intent = {frozenset(lattice.intent(concept)): concept for concept in range(len(lattice))}
    reduced_intents = map(reduced_lattice.intent, range(len(reduced_lattice)))
    isomorphism = [concept_by_intent[compute_closure(table, intent)] for intent in reduced_intents]
    assert sorted(isomorphism) == list(range(len(lattice)))
    mapped_edges = [(isomorphism[lower], isomorphism[upper]) for lower, upper in reduced_lattice.edges.rows()]
    assert sorted(mapped_edges) == sorted(lattice.edges.rows())


@given(table=cross_tables)
def test_arrows_match_brute_force(backend, table):
    expected = []
    for row, column in np.argwhere(~table).tolist():
        is_down = intersect_larger_rows(table, table[row])[column]
        is_up = intersect_larger_rows(table.T, table[:, column])[row]
        if is_down or is_up:
            expected.append((row, column, is_down, is_up))
    assert ff.Context(table).compute_arrows().rows() == expected


@given(table=cross_tables)
def test_aoc_poset_matches_brute_force(backend, table):
    object_intents = [frozenset(np.flatnonzero(row).tolist()) for row in table]
    attribute_intents = [compute_closure(table, [attribute]) for attribute in range(table.shape[1])]
    for min_count in (0, 2):
        poset = ff.Context(table).build_aoc_poset(min_count)
        counts = {intent: len(compute_extent(table, intent)) for intent in object_intents + attribute_intents}
        expected = [(sorted(intent), count) for intent, count in counts.items() if count >= min_count]
        assert sorted(poset.concepts.rows()) == sorted(expected)
        intents = list(map(frozenset, poset.concepts["intent"].to_list()))
        expected_edges = [
            (lower, upper)
            for upper, upper_intent in enumerate(intents)
            for lower, lower_intent in enumerate(intents)
            if upper_intent < lower_intent and not any(upper_intent < intent < lower_intent for intent in intents)
        ]
        assert poset.edges.rows() == expected_edges
        assert all(upper < lower for lower, upper in expected_edges)


def test_aoc_poset_of_an_intractable_lattice_is_small():
    poset = ff.Context(~np.eye(60, dtype=bool)).build_aoc_poset()
    assert len(poset) == 120
    assert len(poset.edges) == 60 * 59
    assert poset.intent(poset.attribute_concept(7)) == [7]
