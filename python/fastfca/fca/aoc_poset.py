"""The AOC-poset, or Galois sub-hierarchy (Godin & Mili 1993): the concepts that introduce an attribute or an object."""

import numpy as np

from ..backend.csr_ops import transpose_csr
from ..backend.dispatch import kernels
from ..backend.job import start_job
from ..csr import Csr
from ..kernel_types import CountedItemsets, Job
from ..pickling import expose_at_top_level
from .concept_poset import ConceptPoset
from .row_sets import argsort_counted_rows, factorize_rows, take_rows


@expose_at_top_level
class AocPoset(ConceptPoset):
    """The attribute concepts and object concepts of a context, and the order between them.

    There are at most as many as attributes and objects together, however large the lattice is. Concepts are named and
    drawn as in a `Lattice`, but there may be several at the top or at the bottom.

    Args:
        context: A `Context`, or anything that its constructor takes.
        min_count: The minimum number of objects of a concept.

    Raises:
        LimitError: The order would exceed the memory budget.

    Example:
        >>> import fastfca as ff
        >>> ff.AocPoset({"tea": ["hot", "caffeine"], "cola": ["cold", "caffeine"]}).edges.rows()
        [(1, 0), (2, 0)]
    """

    def _build(self) -> tuple[CountedItemsets, Csr]:
        with start_job("Building the AOC-poset", "Raise `min_count=`") as job:
            intents = self._compute_intents(job)
            return intents, kernels.compute_transitive_reduction(job, self._compute_order(job, intents))

    def _compute_order(self, job: Job, intents: CountedItemsets) -> Csr:
        """Return the concepts at or below each one. It compares intents or extents, whichever are shorter."""
        if len(intents.itemsets.indices) <= intents.counts.sum():
            return kernels.compute_tidsets(job, intents.itemsets, intents.itemsets)
        extents = kernels.compute_tidsets(job, self._table.rows, intents.itemsets)
        return transpose_csr(kernels.compute_tidsets(job, extents, extents))

    def _compute_intents(self, job: Job) -> CountedItemsets:
        rows = self._table.rows
        columns = self._table.columns
        frequent_columns = take_rows(job, columns, np.flatnonzero(columns.row_lengths >= self.min_count))
        attribute_intents = kernels.compute_tidsets(job, columns, factorize_rows(job, frequent_columns).distinct_rows)
        intents = factorize_rows(job, Csr.concatenate([attribute_intents, rows])).distinct_rows
        counts = kernels.count_itemsets(job, rows, intents)
        order = argsort_counted_rows(job, intents, counts)
        order = order[counts[order] >= self.min_count]
        return CountedItemsets(take_rows(job, intents, order), counts[order])
