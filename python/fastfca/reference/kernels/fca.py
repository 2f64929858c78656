"""Formal concept analysis: interval pattern structures, the order and measures of concepts, and implications."""

from typing import NamedTuple

from ...array_types import Float64Array, Int32Array
from ...csr import Csr
from ...kernel_types import CountedItemsets, Generators, ImplicationBasis, IntervalDescription, Job, SparseMatrix
from ..algorithms import interval_patterns
from ..algorithms.canonical_basis import iter_basis
from ..algorithms.formal_context import FormalContext, to_indices
from ..algorithms.generators import compute_proper_conclusion, find_minimal_generators
from ..algorithms.lattice_covers import find_lower_covers
from ..algorithms.stability import compute_concept_stability
from .conversion import to_float64_array, to_int32_array, to_int64_array, to_sparse_rows
from .runtime import check_memory, track_progress

#: This many attributes of an implication, as Python integers in a list, take the memory of one entry of a result.
_ATTRIBUTES_PER_ENTRY = 8


class _Implication(NamedTuple):
    premise: list[int]
    conclusion: list[int]
    object_count: int


class IntervalTable:
    def __init__(self, job: Job, matrix: SparseMatrix) -> None:
        self.rows = to_sparse_rows(matrix)

    def describe(self, job: Job, objects: Int32Array) -> IntervalDescription:
        object_rows = (self.rows[object_index] for object_index in set(objects.tolist()))
        description = interval_patterns.describe_objects(object_rows)
        attributes = sorted(description)
        intervals = [description[attribute] for attribute in attributes]
        return IntervalDescription(
            attributes=to_int32_array(attributes),
            lows=to_float64_array(low for low, _, _ in intervals),
            highs=to_float64_array(high for _, high, _ in intervals),
            counts=to_int64_array(count for _, _, count in intervals),
        )

    def compute_extent(self, job: Job, attributes: Int32Array, lows: Float64Array, highs: Float64Array) -> Int32Array:
        intervals = zip(lows.tolist(), highs.tolist(), strict=True)
        pattern = dict(zip(attributes.tolist(), intervals, strict=True))
        return to_int32_array(interval_patterns.compute_extent(self.rows, pattern))


def compute_lower_covers(job: Job, context: Csr, intents: CountedItemsets, min_count: int) -> Csr:
    formal_context = _to_formal_context(context)
    extents = map(formal_context.compute_extent, intents.itemsets.iter_rows())
    concept_by_extent = {extent: concept for concept, extent in enumerate(extents)}
    covers = []
    for extent in track_progress(job, concept_by_extent.keys()):
        cover_extents = find_lower_covers(formal_context, extent, min_count)
        covers.append([concept_by_extent[cover_extent] for cover_extent in cover_extents])
    return Csr.from_rows(covers, intents.itemsets.row_count)


def compute_canonical_basis(job: Job, context: Csr, min_count: int) -> ImplicationBasis:
    implications = []
    entry_count = 0
    for premise, closure, count in iter_basis(_to_formal_context(context), min_count):
        implications.append(_Implication(to_indices(premise), to_indices(closure & ~premise), count))
        entry_count += 1 + closure.bit_count() // _ATTRIBUTES_PER_ENTRY
        check_memory(job, entry_count)
    implications.sort(
        key=lambda implication: (-implication.object_count, len(implication.premise), implication.premise)
    )
    return ImplicationBasis(
        premises=Csr.from_rows([implication.premise for implication in implications], context.column_count),
        conclusions=Csr.from_rows([implication.conclusion for implication in implications], context.column_count),
        counts=to_int32_array([implication.object_count for implication in implications]),
    )


def compute_transitive_reduction(job: Job, order: Csr) -> Csr:
    lower_sets = [set(row) - {element} for element, row in enumerate(order.iter_rows())]
    covers = [
        lower_set.difference(*(lower_sets[lower] for lower in lower_set))
        for lower_set in track_progress(job, lower_sets)
    ]
    return Csr.from_rows(covers, order.row_count)


def compute_stability(job: Job, context: Csr, intents: Csr) -> Float64Array:
    formal_context = _to_formal_context(context)
    intent_rows = track_progress(job, list(intents.iter_rows()))
    return to_float64_array(compute_concept_stability(formal_context, intent) for intent in intent_rows)


def find_generators(job: Job, intents: Csr, upper_covers: Csr) -> Generators:
    intent_sets = list(map(frozenset, intents.iter_rows()))
    concepts = []
    generators = []
    for concept, uppers in enumerate(track_progress(job, list(upper_covers.iter_rows()))):
        concept_generators = find_minimal_generators(intent_sets[concept], [intent_sets[upper] for upper in uppers])
        generators += sorted(map(sorted, concept_generators), key=lambda generator: (len(generator), generator))
        concepts += [concept] * len(concept_generators)
        check_memory(job, len(generators))
    return Generators(to_int32_array(concepts), Csr.from_rows(generators, intents.column_count))


def compute_proper_conclusions(job: Job, intents: Csr, generators: Generators) -> Csr:
    intent_sets = list(map(frozenset, intents.iter_rows()))
    pairs = zip(generators.attributes.iter_rows(), generators.concepts.tolist(), strict=True)
    closures = {frozenset(generator): intent_sets[concept] for generator, concept in pairs}
    conclusions = [compute_proper_conclusion(generator, closures) for generator in track_progress(job, closures.keys())]
    return Csr.from_rows(conclusions, intents.column_count)


def _to_formal_context(context: Csr) -> FormalContext:
    return FormalContext(context.iter_rows(), context.row_count, context.column_count)
