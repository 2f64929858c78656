"""Converting between polars columns and flat arrays without copying, through Arrow."""

from functools import cache
from typing import Any, NamedTuple

import numpy as np
import polars as pl

from ..array_types import Array, BoolArray

#: What a string takes in a column, apart from the text of a long one.
STRING_VIEW_BYTES = 16


class StringViews(NamedTuple):
    """The memory of an Arrow string view array."""

    views: Array
    #: The bytes of the strings that are too long to be inside their view.
    buffers: list[Array]
    is_valid: BoolArray


def build_list_series(name: str, indptr: Array, elements: Array | pl.Series) -> pl.Series:
    """Return a column of lists, of numbers, strings or records, that shares the memory of the arguments."""
    import nanoarrow as na

    if isinstance(elements, pl.Series):
        (child,) = na.c_array_stream(elements)
        schema = na.large_list(child.schema)
    else:
        schema = _get_list_schema(elements.dtype)
        child = na.c_array_from_buffers(schema.child(0), len(elements), [None, elements])
    array = na.c_array_from_buffers(schema, len(indptr) - 1, [None, indptr], children=[child])
    return pl.Series(array).alias(name)


def build_string_series(offsets: Array, utf8: Array, is_empty_null: bool = True) -> pl.Series:
    """Return a column of the strings between these offsets of `utf8`."""
    import nanoarrow as na

    is_filled = offsets[1:] != offsets[:-1]
    validity_bitmap = None
    if is_empty_null and not is_filled.all():
        validity_bitmap = np.packbits(is_filled, bitorder="little")
    return pl.Series(na.c_array_from_buffers(_get_string_schema(), len(is_filled), [validity_bitmap, offsets, utf8]))


def get_string_views(column: pl.Series) -> StringViews:
    import nanoarrow as na

    if column.dtype == pl.Duration:
        # polars has no cast for these.
        column = column.dt.to_string("polars")
    column = column.cast(pl.String).rechunk()
    is_valid = column.is_not_null().to_numpy() if column.has_nulls() else np.ones(len(column), bool)
    (array,) = na.c_array_stream(column)
    array_view = array.view()
    # The first buffer is the validity bitmap, and the last has the sizes of the data buffers.
    buffer_indices = range(1, array_view.n_buffers - 1)
    views, *buffers = (np.frombuffer(array_view.buffer(index), np.uint8) for index in buffer_indices)
    start = STRING_VIEW_BYTES * array.offset
    return StringViews(views[start : start + STRING_VIEW_BYTES * len(column)], buffers, is_valid)


@cache
def _get_string_schema() -> Any:
    import nanoarrow as na

    return na.c_schema(na.large_string())


@cache
def _get_list_schema(dtype: np.dtype[Any]) -> Any:
    import nanoarrow as na

    element_type = getattr(na, dtype.name)()
    return na.c_schema(na.large_list(element_type))
