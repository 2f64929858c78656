"""Concepts, lattices and implication bases."""

import functools

import numpy as np

import fastfca as ff
from benches.datasets import get_context_path
from benches.harness import compare_implementations, report_row_count
from benches.peers import PYFIM_IMPLEMENTATIONS, prepare_pyfim
from benches.results import FASTFCA


@functools.cache
def load_context(dataset):
    return ff.read_context(get_context_path(dataset))


@compare_implementations("concepts of mushroom, against closed itemsets", *PYFIM_IMPLEMENTATIONS, goal=2)
def test_concepts(implementation):
    if implementation == FASTFCA:
        return report_row_count(load_context("mushroom").concepts)
    return report_row_count(prepare_pyfim(implementation, "mushroom", 1, "closed"))


@compare_implementations("lattice of mushroom")
def test_lattice(implementation):
    context = load_context("mushroom")

    def build_lattice_tables():
        lattice = context.lattice()
        # The tables are built on first access, and both are timed.
        _ = lattice.concepts
        return lattice.edges

    return report_row_count(build_lattice_tables)


@compare_implementations("basis of mushroom")
def test_canonical_basis(implementation):
    return report_row_count(load_context("mushroom").implications)


def load_cross_table(dataset):
    """Return generated object names, generated attribute names, and a tuple of booleans for each object."""
    objects, attributes, row_indices, column_indices = load_context(dataset)._table.to_incidence()
    cross_table = np.zeros((len(objects), len(attributes)), bool)
    cross_table[row_indices, column_indices] = True
    object_names = [f"g{index}" for index in range(len(objects))]
    attribute_names = [f"m{index}" for index in range(len(attributes))]
    rows = [tuple(row) for row in cross_table.tolist()]
    return object_names, attribute_names, rows


@compare_implementations("lattice of {}", "concepts", goal=2, cases=["tealady", "bob-ross"])
def test_small_lattice(implementation, dataset):
    import concepts

    object_names, attribute_names, rows = load_cross_table(dataset)
    if implementation == FASTFCA:
        return report_row_count(lambda: ff.Context(rows, object_names, attribute_names).lattice())
    return report_row_count(lambda: concepts.Context(object_names, attribute_names, rows).lattice)


@compare_implementations(
    "{1} of {0}", "odis", goal=2, cases=[("bob-ross", "basis"), ("segments", "concepts"), ("mushroom", "concepts")]
)
def test_against_odis(implementation, dataset, result_kind):
    if implementation == FASTFCA:
        context = load_context(dataset)
        return report_row_count(context.concepts if result_kind == "concepts" else context.implications)
    import odis

    context = odis.FormalContext.from_file(str(get_context_path(dataset)))
    return report_row_count(context.concepts if result_kind == "concepts" else context.canonical_basis_optimised)


@compare_implementations("lattice and exact stability of mushroom @400")
def test_exact_stability(implementation):
    context = load_context("mushroom")
    return report_row_count(lambda: context.lattice(400).stability(exact=True))
