"""Restoring the numbers of a worksheet that fastexcel's conversion to text changes.

That conversion rounds to nine decimals, and prints a rounded long number as if all its digits were exact.
"""

import re
import zipfile
from collections.abc import Callable

import numpy as np
import polars as pl

from ..array_types import BoolArray, Float64Array
from ..tables.series import FLOAT64_INTEGER_LIMIT
from .excel_size import list_worksheets

_TEXT_DECIMALS = 9
# A spreadsheet keeps 15 significant digits, and replaces any further typed digits with zeros.
_SIGNIFICANT_DIGITS = 15
_LONG_NUMBER_LIMIT = 10.0**_SIGNIFICANT_DIGITS
_RELATIVE_TOLERANCE = 10.0**-_SIGNIFICANT_DIGITS
_LONG_CELL_VALUE = re.compile(rb"v>(-?\d*+(?:(?<=\d{16})[\d.]*+|\.\d{10,}+|\.?\d*+(?=[eE]))(?:[eE][-+]?\d++)?)<")


def has_long_numbers(workbook: zipfile.ZipFile | None) -> bool:
    """Whether `restore_numbers` may change a cell. Scanning the XML is much faster than loading the sheet again."""
    if workbook is None:
        return True
    names = list_worksheets(workbook)
    spellings = {spelling for name in names for spelling in _LONG_CELL_VALUE.findall(workbook.read(name))}
    values = pl.Series([spelling.decode() for spelling in spellings], dtype=pl.String).cast(pl.Float64, strict=False)
    magnitudes = np.abs(values.to_numpy())
    if not names or (magnitudes >= _LONG_NUMBER_LIMIT).any():
        return True
    return bool(_mask_changed(magnitudes.round(_TEXT_DECIMALS), magnitudes).any())


def restore_numbers(texts: list[pl.Series], load_columns: Callable[[str], list[pl.Series]]) -> list[pl.Series]:
    """Return the text columns with each changed number spelled in full. `load_columns` takes a fastexcel dtype."""
    values = [column.to_numpy() for column in load_columns("float")]
    is_rounded = [np.abs(column) >= _LONG_NUMBER_LIMIT for column in values]
    if any(mask.any() for mask in is_rounded):
        # Text that spells a number loads as a float too, but only a numeric cell loads as a boolean.
        for mask, column, booleans in zip(is_rounded, values, load_columns("boolean"), strict=True):
            mask &= booleans.is_not_null().to_numpy()
            mask &= not _are_exact_integers(np.abs(column[mask]))
    return list(map(_restore_column, texts, values, is_rounded, strict=True))


def _are_exact_integers(magnitudes: Float64Array) -> bool:
    """A 16th significant digit shows that a program wrote the column, and a float holds it exactly."""
    return bool((magnitudes < FLOAT64_INTEGER_LIMIT).all() and (magnitudes % 10 != 0).any())


def _restore_column(texts: pl.Series, values: Float64Array, is_rounded: BoolArray) -> pl.Series:
    is_changed = _mask_changed(texts.cast(pl.Float64, strict=False).to_numpy(), values)
    rows = np.flatnonzero(is_changed | is_rounded)
    if len(rows) == 0:
        return texts
    cells = texts.to_list()
    for row, value in zip(rows.tolist(), values[rows].tolist(), strict=True):
        # As an id, this spelling is rejected as it is in a CSV file.
        cells[row] = np.format_float_scientific(value, trim="-") if is_rounded[row] else repr(value)
    return pl.Series(texts.name, cells, pl.String)


def _mask_changed(converted: Float64Array, values: Float64Array) -> BoolArray:
    with np.errstate(invalid="ignore"):
        is_changed: BoolArray = np.abs(converted - values) > _RELATIVE_TOLERANCE * np.abs(values)
    return is_changed
