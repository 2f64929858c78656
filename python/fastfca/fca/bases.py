"""The bases of implications: the canonical one and that of proper premises, each relative to background knowledge."""

from typing import Literal

import numpy as np
import polars as pl

from ..array_types import MAX_INDEX, Array
from ..backend.csr_ops import transpose_csr
from ..backend.dispatch import kernels
from ..csr import Csr, expand_row_indices
from ..ids.vocabulary import Vocabulary
from ..kernel_types import ImplicationBasis, Job
from .background import Implications
from .concept_miner import ConceptMiner, compute_lower_covers
from .row_sets import add_to_rows, argsort_counted_rows, take_rows

BasisKind = Literal["canonical", "proper-premises"]


def compute_canonical_basis(job: Job, rows: Csr, min_count: int, background: Implications | None) -> ImplicationBasis:
    """Return the fewest implications that are complete together with `background` (Stumme 1996).

    Each premise of the Duquenne-Guigues basis is closed under the background and under the implications whose closures
    are smaller than its own. It is dropped if that gives its own closure, or contains another premise of that closure.
    """
    basis = kernels.compute_canonical_basis(job, rows, min(min_count, MAX_INDEX))
    if background is None:
        return basis
    implications = ImplicationBasis(
        Csr.concatenate([background.premises, basis.premises]),
        Csr.concatenate([background.conclusions, basis.conclusions]),
        np.concatenate([_to_basis(background).counts, basis.counts]),
    )
    # A pseudo-intent is already closed under the other implications, so only the background can start a change.
    premises = _close_premises(job, basis, _to_basis(background), np.arange(len(basis.counts)))
    changed_rows = np.flatnonzero(premises.row_lengths > basis.premises.row_lengths)
    premises = _close_premises(job, basis._replace(premises=premises), implications, changed_rows)
    basis = ImplicationBasis(premises, kernels.subtract_rows(job, basis.conclusions, premises), basis.counts)
    basis = _sort_nontrivial(job, basis)

    # In this order a subset comes first. With the same count, it also has the same closure.
    supersets = kernels.compute_tidsets(job, basis.premises, basis.premises)
    subsets = expand_row_indices(supersets.indptr)
    is_implied = (subsets < supersets.indices) & (basis.counts[subsets] == basis.counts[supersets.indices])
    return take_implications(job, basis, np.setdiff1d(np.arange(len(basis.counts)), supersets.indices[is_implied]))


def compute_proper_premises(job: Job, rows: Csr, min_count: int, background: Implications | None) -> ImplicationBasis:
    """Return each set that implies more than its proper subsets do, with what `background` leaves of the rest."""
    intents = ConceptMiner(rows, min_count).mine_intents(job)
    upper_covers = transpose_csr(compute_lower_covers(job, rows, intents, min_count))
    generators = kernels.find_generators(job, intents.itemsets, upper_covers)
    conclusions = kernels.compute_proper_conclusions(job, intents.itemsets, generators)
    basis = _sort_nontrivial(
        job, ImplicationBasis(generators.attributes, conclusions, intents.counts[generators.concepts])
    )
    if background is None:
        return basis
    implied = _close_premises(job, basis, _to_basis(background), np.arange(len(basis.counts)))
    return _sort_nontrivial(job, basis._replace(conclusions=kernels.subtract_rows(job, basis.conclusions, implied)))


def take_implications(job: Job, basis: ImplicationBasis, indices: Array) -> ImplicationBasis:
    premises = take_rows(job, basis.premises, indices)
    return ImplicationBasis(premises, take_rows(job, basis.conclusions, indices), basis.counts[indices])


def build_basis_frame(basis: ImplicationBasis, attributes: Vocabulary) -> pl.DataFrame:
    """Return the table of `Context.implications`."""
    columns = [
        attributes.to_list_series("premise", basis.premises),
        attributes.to_list_series("conclusion", basis.conclusions),
        pl.Series("count", basis.counts.astype(np.int64)),
    ]
    return pl.DataFrame(columns)


def _sort_nontrivial(job: Job, basis: ImplicationBasis) -> ImplicationBasis:
    """Return the implications that have a conclusion, in the order of the kernel `compute_canonical_basis`."""
    indices = np.flatnonzero(basis.conclusions.row_lengths)
    order = argsort_counted_rows(job, take_rows(job, basis.premises, indices), basis.counts[indices])
    return take_implications(job, basis, indices[order])


def _to_basis(background: Implications) -> ImplicationBasis:
    """The highest count makes `_close_premises` apply the background to every premise."""
    return ImplicationBasis(*background, np.full(background.premises.row_count, MAX_INDEX, np.int32))


def _close_premises(job: Job, basis: ImplicationBasis, implications: ImplicationBasis, open_rows: Array) -> Csr:
    """Return the premises, with those of `open_rows` closed under the implications that have a higher count."""
    sets = basis.premises
    while len(open_rows):
        supersets = kernels.compute_tidsets(job, take_rows(job, sets, open_rows), implications.premises)
        row_indices = open_rows[supersets.indices]
        implication_indices = expand_row_indices(supersets.indptr)
        applies = implications.counts[implication_indices] > basis.counts[row_indices]
        conclusions = take_rows(job, implications.conclusions, implication_indices[applies])
        previous_lengths = sets.row_lengths
        sets = add_to_rows(job, sets, row_indices[applies], conclusions)
        open_rows = np.flatnonzero(sets.row_lengths > previous_lengths)
    return sets
