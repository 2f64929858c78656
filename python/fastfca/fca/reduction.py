"""Clarifying and reducing a context, and its arrow relations (Ganter & Wille 1999).

Each function on `rows` treats the objects. On the transposed structure, it treats the attributes.
"""

import numpy as np
import polars as pl

from ..array_types import Array
from ..backend.array_ops import encode_pairs, factorize, find_first_occurrences
from ..backend.csr_ops import transpose_csr
from ..backend.dispatch import kernels
from ..backend.job import start_job
from ..csr import Csr, expand_row_indices
from ..kernel_types import Job
from .cross_table import CrossTable
from .row_sets import factorize_rows, find_strict_supersets, take_rows

# The NumPy arrays and the result's columns, for each arrow.
_ARROW_BYTES = 96


def select_distinct(job: Job, rows: Csr, order: Array) -> Array:
    """Return the row indices of `order` without those whose row equals an earlier one."""
    return order[find_first_occurrences(factorize_rows(job, rows).codes[order])]


def select_irreducible(job: Job, rows: Csr, order: Array) -> Array:
    """As `select_distinct`, also without each row that is the intersection of others, or is full."""
    distinct_rows, codes = factorize_rows(job, rows)
    supersets = find_strict_supersets(job, distinct_rows)
    lengths = distinct_rows.row_lengths
    is_reducible = lengths == rows.column_count
    candidates = np.flatnonzero(supersets.row_lengths > 1)
    common_counts = kernels.count_itemsets(job, transpose_csr(distinct_rows), take_rows(job, supersets, candidates))
    is_reducible[candidates] = common_counts == lengths[candidates]
    irreducible_order = order[~is_reducible[codes[order]]]
    return irreducible_order[find_first_occurrences(codes[irreducible_order])]


def build_arrow_frame(table: CrossTable) -> pl.DataFrame:
    """Return the table of `Context.compute_arrows`."""
    attribute_count = len(table.attributes)
    with start_job("Computing arrows", "Select fewer objects or attributes") as job:
        down = _compute_down_arrows(job, table.rows)
        up = _compute_down_arrows(job, table.columns)
        if _ARROW_BYTES * (len(down.indices) + len(up.indices)) > job.memory_budget:
            raise MemoryError
        down_keys = encode_pairs(expand_row_indices(down.indptr), down.indices, attribute_count)
        up_keys = encode_pairs(up.indices, expand_row_indices(up.indptr), attribute_count)
        keys, codes = factorize(np.concatenate([down_keys, up_keys]))
        objects, attributes = np.divmod(keys, max(attribute_count, 1))
        columns = [table.objects.to_series("object", objects), table.attributes.to_series("attribute", attributes)]
        for name, arrow_codes in (("down", codes[: len(down_keys)]), ("up", codes[len(down_keys) :])):
            columns.append(pl.Series(name, np.bincount(arrow_codes, minlength=len(keys)) > 0))
    return pl.DataFrame(columns)


def _compute_down_arrows(job: Job, rows: Csr) -> Csr:
    """Return, for each row, the columns that it lacks and that every strictly larger row has."""
    distinct_rows, codes = factorize_rows(job, rows)
    supersets = find_strict_supersets(job, distinct_rows)
    common_columns = kernels.compute_tidsets(job, transpose_csr(distinct_rows), supersets)
    return take_rows(job, kernels.subtract_rows(job, common_columns, distinct_rows), codes)
