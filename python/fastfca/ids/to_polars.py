"""From indices to polars columns of ids.

Text ids are `String`, also in a list or a record, so that any two results can be joined and concatenated. An `Enum`
differs from one vocabulary to the next. A `Categorical` does not join with a user's strings, and polars keeps all its
categories for as long as any such column exists. A string is a view of the vocabulary's text, which is not copied.
"""

from functools import cached_property

import numpy as np
import polars as pl

from ..array_types import MAX_INDEX, Array, Int32Array
from ..backend.array_ops import gather
from ..backend.job import SMALL_ALLOCATION_BYTES, get_memory_budget
from ..csr import Csr
from ..errors import MemoryBudgetError
from ..tables.arrow import STRING_VIEW_BYTES, build_list_series
from ..tables.fast_series import build_int64_series, build_text_series

# For fewer rows, a Python list of strings is faster than a gather in polars.
_POLARS_GATHER_MIN_LENGTH = 512


class SeriesBuilder:
    """Builds the columns of one vocabulary, and caches what takes time for every id."""

    def __init__(self, ids: Array) -> None:
        self._ids = ids
        self._is_text = ids.dtype == object

    @cached_property
    def int32_ids(self) -> Int32Array | None:
        if self._is_text:
            return None
        if len(self._ids) and (self._ids.min() < -MAX_INDEX - 1 or self._ids.max() > MAX_INDEX):
            return None
        return self._ids.astype(np.int32)

    def build_id_column(self, name: str, indices: Array) -> pl.Series:
        if not self._is_text:
            return build_int64_series(name, gather(self._ids, indices))
        if len(indices) < _POLARS_GATHER_MIN_LENGTH:
            return build_text_series(name, self._ids[indices].tolist())
        return self._gather_strings(indices).alias(name)

    def build_list_column(self, name: str, rows: Csr, has_int32_ids: bool) -> pl.Series:
        if self._is_text:
            return build_list_series(name, rows.indptr, self._gather_strings(rows.indices))
        if has_int32_ids:
            return build_list_series(name, rows.indptr, rows.indices)
        ids = self._ids if self.int32_ids is None else self.int32_ids
        return build_list_series(name, rows.indptr, gather(ids, rows.indices))

    def build_record_column(self, name: str, indptr: Array, fields: dict[str, Array]) -> pl.Series:
        id_field, indices = next(iter(fields.items()))
        ids = self._gather_strings(indices) if self._is_text else self._ids[indices]
        records = pl.DataFrame({**fields, id_field: ids}).to_struct()
        return build_list_series(name, indptr, records)

    def _gather_strings(self, indices: Array) -> pl.Series:
        # polars aborts the process if an allocation fails. Each view is held beside its index.
        byte_count = (STRING_VIEW_BYTES + indices.itemsize) * len(indices)
        if byte_count > SMALL_ALLOCATION_BYTES and byte_count > get_memory_budget():
            # The caller's job adds its own label and hint.
            raise MemoryBudgetError(f"a column of {len(indices):,} text ids exceeds the memory budget")
        # No index is negative, so the view saves a copy.
        unsigned_indices = indices.view(np.uint32) if indices.dtype == np.int32 else indices.astype(np.uint32)
        # polars would copy a NumPy array of indices, but not a series.
        return self._strings[pl.Series(unsigned_indices)]

    @cached_property
    def _strings(self) -> pl.Series:
        return pl.Series(self._ids.tolist(), dtype=pl.String)
