"""Converting a column of lists to text: JSON for programs, or joined names for people."""

import json
from collections.abc import Callable
from typing import Any

import numpy as np
import polars as pl

from .. import system
from ..array_types import Array
from ..csr import build_indptr
from ..escaping import escape_control_characters
from ..tables.arrow import build_list_series
from ..tables.factorize import decode_codes, factorize_column

#: A comma would not do, since many names contain one.
NAME_SEPARATOR = " + "


def is_id_list(dtype: pl.DataType) -> bool:
    if not isinstance(dtype, pl.List):
        return False
    return dtype.inner.is_integer() or dtype.inner in (pl.String, pl.Enum, pl.Categorical)


def flatten_to_json(column: pl.Series) -> pl.Series:
    """Return a nested column as JSON text, and any other as it is."""
    if not column.dtype.is_nested():
        return column
    joined = _join_in_polars(column, _format_json, ",")
    if joined is None:
        return _format_rows(column, _format_json)
    return pl.select(pl.format("[{}]", pl.lit(joined)).alias(column.name)).to_series()


def join_names(column: pl.Series) -> pl.Series:
    """Return a column of lists as text such as "jam + tea"."""
    joined = _join_in_polars(column, escape_control_characters, NAME_SEPARATOR)
    if joined is None:
        return _format_rows(column, lambda names: NAME_SEPARATOR.join(map(escape_control_characters, names)))
    return joined


def _format_json(value: Any) -> str:
    return escape_control_characters(json.dumps(value, ensure_ascii=False, separators=(",", ":")))


def _format_rows(column: pl.Series, format_row: Callable[[Any], str]) -> pl.Series:
    cells = [None if row is None else format_row(row) for row in column.to_list()]
    return pl.Series(column.name, cells, pl.String)


def _join_in_polars(column: pl.Series, format_element: Callable[[Any], str], separator: str) -> pl.Series | None:
    """Join lists of ids or records, with one call of `format_element` for each distinct one. Otherwise return None."""
    is_supported = is_id_list(column.dtype) or _is_record_list(column.dtype)
    if not is_supported or column.has_nulls() or system.is_polars_fork_unsafe():
        return None
    elements = column.explode(empty_as_null=False)
    if elements.is_empty() or elements.has_nulls():
        return None
    if elements.dtype.is_integer():
        texts = elements.cast(pl.String)
    else:
        distinct_elements, codes = _factorize_elements(elements)
        texts = decode_codes(map(format_element, distinct_elements), codes)
    indptr = build_indptr(column.list.len().to_numpy())
    return build_list_series(column.name, indptr, texts.rechunk()).list.join(separator)


def _is_record_list(dtype: pl.DataType) -> bool:
    """Whether these are lists of records without nested fields, such as interval patterns."""
    if not isinstance(dtype, pl.List) or not isinstance(dtype.inner, pl.Struct):
        return False
    return len(dtype.inner.fields) > 0 and not any(field.dtype.is_nested() for field in dtype.inner.fields)


def _factorize_elements(elements: pl.Series) -> tuple[list[Any], Array]:
    if not isinstance(elements.dtype, pl.Struct):
        return factorize_column(elements)
    codes = elements.rank("dense").to_numpy().astype(np.int32) - 1
    example_positions = np.empty(codes.max() + 1, np.int64)
    example_positions[codes] = np.arange(len(codes))
    return elements.gather(example_positions).to_list(), codes
