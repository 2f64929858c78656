"""Converting arrays and Python values to a column, without rounding any integer."""

from array import array as typed_array
from collections.abc import Iterable
from contextlib import suppress
from datetime import date
from decimal import Decimal
from numbers import Integral, Real
from typing import Any

import numpy as np
import polars as pl

from ..array_types import Array
from ..errors import InputError
from ..messages import format_value

#: From this magnitude on, several integers share one float64 value.
FLOAT64_INTEGER_LIMIT = 2**53
# Beyond this, converting an int or a Decimal to a float may overflow.
_MAX_FLOAT_MAGNITUDE = 1e300


def to_series(values: Iterable[Any]) -> pl.Series:
    """A column from any values. Numbers mixed with text become text; None, NaN and masked values are missing."""
    if isinstance(values, pl.Series):
        return values
    if isinstance(values, str | bytes) or not isinstance(values, Iterable):
        raise InputError(f"expected many values, not {format_value(values)}")
    if hasattr(values, "__array__"):
        array = np.asarray(values)
        if array.dtype.kind in "biufM" and array.ndim == 1 and not _may_be_rounded(array, values):
            return _convert_array(array, values)
    return _convert_objects(_to_list(values))


def is_masked_array(data: object) -> bool:
    """Importing `numpy.ma` is slow, and `isinstance` would need it."""
    return isinstance(data, np.ndarray) and hasattr(data, "mask")


def _may_be_rounded(array: Array, source: Any) -> bool:
    """Nullable integers from pandas or Arrow become floats in NumPy when a value is missing."""
    if array.dtype.kind != "f" or isinstance(getattr(source, "dtype", None), np.dtype):
        return False
    return bool((np.abs(array) >= np.float64(FLOAT64_INTEGER_LIMIT)).any())


def _convert_array(array: Array, source: Any) -> pl.Series:
    dtype = array.dtype.newbyteorder("=")
    if dtype.kind == "M":
        dtype = np.dtype("datetime64[us]")
    elif dtype.kind == "f" and dtype.itemsize > 8:
        dtype = np.dtype(np.float64)
    column = pl.Series(np.ascontiguousarray(array, dtype))
    if is_masked_array(source):
        return column.clone().scatter(np.flatnonzero(source.mask), None)
    return column


def _to_list(values: Any) -> list[Any]:
    if isinstance(values, list):
        return values
    for method_name in ("to_pylist", "tolist"):
        if hasattr(values, method_name):
            return list(getattr(values, method_name)())
    return list(values)


def _convert_objects(cells: list[Any]) -> pl.Series:
    with suppress(OverflowError, TypeError, UnicodeError):
        # The first value nearly always tells the type, and these constructors reject any other.
        if cells and type(cells[0]) is int:
            return pl.Series(np.frombuffer(typed_array("q", cells), np.int64))
        if cells and type(cells[0]) is str:
            return pl.Series(cells, dtype=pl.String)
    types = set(map(type, cells)) - {type(None)}
    with suppress(OverflowError, TypeError, UnicodeError, pl.exceptions.PolarsError):
        if types <= {str}:
            return pl.Series(cells, dtype=pl.String)
        if types == {int}:
            return pl.Series(cells, dtype=pl.Int64)
        if types == {float}:
            return pl.Series(cells, dtype=pl.Float64)
        if types == {float, int} and max(map(abs, filter(None, cells)), default=0) < FLOAT64_INTEGER_LIMIT:
            return pl.Series(cells, dtype=pl.Float64, strict=False)
    return _convert_mixed_objects([None if _is_missing(cell) else cell for cell in cells])


def _is_missing(cell: object) -> bool:
    if isinstance(cell, Decimal):
        return cell.is_nan()
    if isinstance(cell, float | np.floating):
        return bool(cell != cell)
    return cell is None or type(cell).__name__ in ("NAType", "NaTType", "MaskedConstant")


def _convert_mixed_objects(cells: list[Any]) -> pl.Series:
    present = [cell for cell in cells if cell is not None]
    types = set(map(type, present))
    if all(issubclass(cell_type, bool | np.bool_) for cell_type in types):
        return _convert_each(cells, bool, pl.Boolean)
    if types == {np.float32}:
        return _convert_each(cells, float, pl.Float32)
    if all(issubclass(cell_type, Real | Decimal) for cell_type in types):
        if all(map(_is_exact_int64, present)):
            return _convert_each(cells, int, pl.Int64)
        if all(map(_is_preserved_by_float, present)):
            return _convert_each(cells, float, pl.Float64)
    for cell in present:
        if isinstance(cell, Iterable) and not isinstance(cell, str | bytes):
            raise InputError(f"{format_value(cell)} is not a single id or number")
    return _convert_each(cells, _format_cell, pl.String)


def _convert_each(cells: list[Any], convert: Any, dtype: type[pl.DataType]) -> pl.Series:
    return pl.Series([None if cell is None else convert(cell) for cell in cells], dtype=dtype)


def _is_exact_int64(number: Any) -> bool:
    """A float counts only below the magnitude at which it may be a rounded integer."""
    if isinstance(number, Integral):
        return abs(int(number)) < 2**63
    limit = 2 ** (np.finfo(type(number)).nmant + 1) if isinstance(number, np.floating) else FLOAT64_INTEGER_LIMIT
    if isinstance(number, Decimal):
        limit = 2**63
    return bool(abs(float(number)) < _MAX_FLOAT_MAGNITUDE and abs(int(number)) < limit and number == int(number))


def _is_preserved_by_float(number: Any) -> bool:
    if isinstance(number, Integral):
        return abs(int(number)) < FLOAT64_INTEGER_LIMIT
    if isinstance(number, Decimal):
        return abs(number) < FLOAT64_INTEGER_LIMIT and Decimal(repr(float(number))) == number
    return abs(float(number)) < _MAX_FLOAT_MAGNITUDE


def _format_cell(cell: Any) -> str:
    text = cell.isoformat() if isinstance(cell, date) else str(cell)
    return text.encode(errors="replace").decode()
