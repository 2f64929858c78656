"""Inputs that the tests of concept analysis share, and the derivation operators on a boolean matrix."""

import numpy as np
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays

import fastfca as ff
from tests import oracles

cross_tables = arrays(bool, st.tuples(st.integers(0, 7), st.integers(0, 6)), elements=st.booleans(), fill=st.nothing())


def generate_cross_table(seed, shape, density):
    return np.random.default_rng(seed).random(shape) < density


def build_contranominal_context(size, **names):
    """Build the context in which object i lacks only attribute i. Its lattice is Boolean, with 2**size concepts."""
    return ff.Context(~np.eye(size, dtype=bool), **names)


def get_object_intents(context):
    return {name: context.intent([name]) for name in context.objects}


def compute_extent(table, attributes):
    has_attributes = table[:, list(attributes)].all(axis=1)
    return np.flatnonzero(has_attributes).tolist()


def compute_intent(table, objects):
    is_common = table[list(objects)].all(axis=0)
    return frozenset(np.flatnonzero(is_common).tolist())


def compute_closure(table, attributes):
    return compute_intent(table, compute_extent(table, attributes))


def list_attribute_sets(table):
    """Return all sets of attributes, shortest first."""
    return list(map(frozenset, oracles.list_subsets(range(table.shape[1]), min_size=0)))


def close_under(implications, attributes):
    """Apply (premise, conclusion) pairs until none adds an attribute."""
    closure = frozenset(attributes)
    for _ in implications:
        closure = closure.union(*(conclusion for premise, conclusion in implications if closure >= set(premise)))
    return closure


def draw_background(data, table):
    """Draw a few implications that hold in `table`, each with a part of its premise's closure."""
    premises = data.draw(st.lists(st.sampled_from(list_attribute_sets(table)), max_size=3))
    closures = [sorted(compute_closure(table, premise)) for premise in premises]
    conclusions = [[attribute for attribute in closure if data.draw(st.booleans())] for closure in closures]
    return list(zip(map(sorted, premises), conclusions, strict=True))
