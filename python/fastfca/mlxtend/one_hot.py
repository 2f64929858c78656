"""Reading mlxtend's one-hot frames, and counting itemsets in frames that have missing values."""

from typing import Any, NamedTuple

import numpy as np

from ..array_types import Array
from ..backend.csr_ops import build_csr, unite_rows
from ..backend.dispatch import kernels
from ..csr import Csr
from ..errors import InputError
from ..kernel_types import Job

# The table of `KnownRowCounter` has one block of columns for the true cells, and one for the known cells.
_TRUE_BLOCK = 0
_KNOWN_BLOCK = 1


class OneHotCells(NamedTuple):
    """The cells that are true or missing."""

    shape: tuple[int, int]
    row_indices: Array
    column_indices: Array
    is_missing: Array

    def to_baskets(self) -> Csr:
        """Return the rows, in which a missing cell counts as true. An empty row counts towards support too."""
        return build_csr(self.row_indices, self.column_indices, self.shape)


def read_one_hot(df: Any, null_values: bool) -> OneHotCells:
    is_sparse = df.shape[1] > 0 and hasattr(df, "sparse") and all(dtype.fill_value == 0 for dtype in df.dtypes)
    if is_sparse:
        matrix = df.sparse.to_coo()
        is_nonzero = matrix.data != 0
        row_indices = matrix.row[is_nonzero]
        column_indices = matrix.col[is_nonzero]
        values = matrix.data[is_nonzero]
    else:
        cells = df.to_numpy()
        if cells.dtype == object:
            cells = df.to_numpy(na_value=np.nan).astype(np.float64)
        # pandas stores a frame by column, so its transpose is scanned in memory order.
        column_indices, row_indices = np.divmod(np.flatnonzero(cells.T), max(len(df), 1))
        values = cells[row_indices, column_indices]

    # Callers match these messages, so they have mlxtend's wording.
    is_missing = values != values
    if not null_values and is_missing.any():
        raise InputError("NaN values are not permitted in the DataFrame when null_values=False.", parameter="df")
    invalid_values = values[(values != 1) & ~is_missing]
    if len(invalid_values):
        allowed_values = "True, False, 0, 1, NaN" if null_values else "True, False, 0, 1"
        problem = f"The allowed values for a DataFrame are {allowed_values}. Found value {invalid_values[0]}"
        raise InputError(problem, parameter="df")
    return OneHotCells(df.shape, row_indices, column_indices, is_missing)


class KnownRowCounter:
    """Counts rows by which of their cells are true and which are known (Ragel & Crémilleux 1998)."""

    def __init__(self, cells: OneHotCells) -> None:
        row_count, self._column_count = cells.shape
        flags = np.zeros((row_count, 2, self._column_count), bool)
        flags[:, _KNOWN_BLOCK] = True
        flags[cells.row_indices, _TRUE_BLOCK, cells.column_indices] = ~cells.is_missing
        flags[cells.row_indices, _KNOWN_BLOCK, cells.column_indices] = ~cells.is_missing
        shape = row_count, 2 * self._column_count
        row_indices, column_indices = np.nonzero(flags.reshape(shape))
        self._table = build_csr(row_indices, column_indices, shape)

    def count_true_rows(self, job: Job, itemsets: Csr) -> Array:
        return kernels.count_itemsets(job, self._table, self._shift_to_block(itemsets, _TRUE_BLOCK))

    def count_known_rows(self, job: Job, itemsets: Csr) -> Array:
        return kernels.count_itemsets(job, self._table, self._shift_to_block(itemsets, _KNOWN_BLOCK))

    def count_rows(self, job: Job, true_items: Csr, known_items: Csr) -> Array:
        """Count, for each pair of itemsets, the rows in which the first is true and the second is known."""
        true_columns = self._shift_to_block(true_items, _TRUE_BLOCK)
        known_columns = self._shift_to_block(known_items, _KNOWN_BLOCK)
        return kernels.count_itemsets(job, self._table, unite_rows(true_columns, known_columns))

    def compute_supports(self, job: Job, itemsets: Csr) -> Array:
        """Return each itemset's fraction of the rows in which all of its cells are known, or 0 if there are none."""
        known_counts = self.count_known_rows(job, itemsets)
        supports: Array = self.count_true_rows(job, itemsets) / np.maximum(known_counts, 1)
        return supports

    def _shift_to_block(self, itemsets: Csr, block: int) -> Csr:
        return Csr(itemsets.indptr, itemsets.indices + block * self._column_count, self._table.column_count)
