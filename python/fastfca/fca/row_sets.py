"""Set operations on the rows of CSR structures, for all rows at once."""

from typing import NamedTuple

import numpy as np

from ..array_types import Array, BoolArray, Int32Array
from ..backend.csr_ops import build_csr
from ..backend.dispatch import kernels
from ..csr import Csr, expand_row_indices
from ..kernel_types import Job

# The NumPy arrays that an operation holds at once, for each entry of its inputs.
_ENTRY_BYTES = 48


class RowFactorization(NamedTuple):
    #: The distinct rows, in lexicographic order.
    distinct_rows: Csr
    #: Each input row's index in `distinct_rows`.
    codes: Int32Array


def take_rows(job: Job, csr: Csr, row_indices: Array) -> Csr:
    """As `Csr.take_rows`, within the job's memory budget."""
    return kernels.take_rows(job, csr, row_indices.astype(np.int32))


def factorize_rows(job: Job, csr: Csr) -> RowFactorization:
    _check_memory(job, csr)
    order = kernels.argsort_rows(job, csr)
    rows = take_rows(job, csr, order)
    lengths = rows.row_lengths
    is_new = np.diff(lengths, prepend=-1) != 0
    # Where two consecutive rows have one length, corresponding entries are that far apart.
    previous_positions = np.arange(len(rows.indices)) - lengths.repeat(lengths)
    is_new[expand_row_indices(rows.indptr)[rows.indices != rows.indices[previous_positions]]] = True
    codes = np.empty(csr.row_count, np.int32)
    codes[order] = is_new.cumsum() - 1
    return RowFactorization(take_rows(job, rows, np.flatnonzero(is_new)), codes)


def argsort_counted_rows(job: Job, csr: Csr, counts: Array) -> Array:
    """Return the order by descending count, then by length, then by entries. In it, a set precedes its supersets."""
    order = kernels.argsort_rows(job, csr)
    return order[np.lexsort((csr.row_lengths[order], -counts[order]))]


def add_to_rows(job: Job, csr: Csr, row_indices: Array, additions: Csr) -> Csr:
    """Return `csr` with each row of `additions` united with the row that `row_indices` names, which may repeat."""
    _check_memory(job, csr, additions)
    rows = np.concatenate([expand_row_indices(csr.indptr), row_indices.repeat(additions.row_lengths)])
    return build_csr(rows, np.concatenate([csr.indices, additions.indices]), (csr.row_count, csr.column_count))


def find_strict_supersets(job: Job, distinct_rows: Csr) -> Csr:
    """Return, for each row, the other rows that contain it."""
    supersets = kernels.compute_tidsets(job, distinct_rows, distinct_rows)
    is_other_row: BoolArray = supersets.indices != expand_row_indices(supersets.indptr)
    return supersets.filter_entries(is_other_row)


def _check_memory(job: Job, *inputs: Csr) -> None:
    if _ENTRY_BYTES * sum(len(csr.indices) for csr in inputs) > job.memory_budget:
        raise MemoryError
