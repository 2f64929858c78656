"""Numbers as people write them: decimal commas, thousands marks, currency signs."""

import math
import re
import unicodedata
from collections.abc import Collection
from typing import NamedTuple

import numpy as np
import polars as pl

from ..array_types import Float64Array
from ..errors import Suggestion
from .factorize import decode_flags, factorize_column
from .table import Table

MISSING = frozenset({"", "na", "n/a", "#n/a", "nan", "null", "none", "<na>", "-", "–", "—", "?", "\\n"})

_CURRENCY_SIGN = r"[A-Z]{0,2}[$¢£¥€₹₩₽₺₪₫₴₦฿]"
_CURRENCY = rf"(?:{_CURRENCY_SIGN}|[A-Z]{{3}}|kr\.?|zł|Kč|Fr\.|Rs\.?|Rp)"
_AMOUNT = re.compile(rf"([-+]?) ?({_CURRENCY}?) ?([-+]?)([\d.,' ]*\d[.,]?)([eE][-+]?\d+)? ?({_CURRENCY}?)(-?)")
# A spreadsheet's accounting format writes 0 as a dash.
_ACCOUNTING_ZERO = re.compile(rf"({_CURRENCY_SIGN}) *-|- *({_CURRENCY_SIGN})")
_DIGITS_BY_DECIMAL = {
    decimal: re.compile(rf"(\d*|[1-9]\d{{0,2}}([{group}' ]\d{{2,3}})*[{group}' ]\d{{3}})([{decimal}]\d*)?")
    for decimal, group in (".,", ",.")
}
# No float has more characters, and the limit bounds the backtracking of `_AMOUNT`.
_MAX_NUMBER_LENGTH = 400


class _Reading(NamedTuple):
    #: The value under each decimal separator with which the text is valid.
    values: dict[str, float]
    currency: str = ""

    @property
    def is_ambiguous(self) -> bool:
        return len(self.values) == 2 and abs(self.values["."] - self.values[","]) > 0

    def get_value(self, decimal: str) -> float:
        return self.values.get(decimal, next(iter(self.values.values()), math.nan))


def _read_number(text: str) -> _Reading:
    text = unicodedata.normalize("NFKC", text).strip().replace("−", "-").replace("’", "'")
    if text.casefold() in MISSING:
        return _Reading(dict.fromkeys(".,", math.nan))
    if zero := _ACCOUNTING_ZERO.fullmatch(text):
        return _Reading(dict.fromkeys(".,", 0.0), zero[1] or zero[2])
    if text[0] + text[-1] == "()":
        text = f"-{text[1:-1]}"
    match = _AMOUNT.fullmatch(text) if len(text) < _MAX_NUMBER_LENGTH else None
    if match is None:
        return _Reading({})
    outer_sign, leading_currency, inner_sign, digits, exponent, trailing_currency, trailing_sign = match.groups("")
    sign = outer_sign + inner_sign + trailing_sign
    values = {}
    for decimal, pattern in _DIGITS_BY_DECIMAL.items():
        if len(sign) <= 1 and pattern.fullmatch(digits.strip()):
            bare_digits = re.sub(rf"[^\d{decimal}]", "", digits).replace(",", ".")
            values[decimal] = float(sign + bare_digits + exponent)
    return _Reading(values, leading_currency or trailing_currency)


def parse_number(text: str) -> float:
    """Return one cell as a float, or NaN. Where the decimal separator is ambiguous, it is the point."""
    if text.replace(".", "", 1).isdecimal():
        return float(text)
    return _read_number(text).get_value(".")


def is_missing_token(text: str) -> bool:
    return text.strip().casefold() in MISSING


def is_number(text: str) -> bool:
    return text.replace(".", "", 1).isdecimal() or math.isfinite(parse_number(text))


def is_listed_value(text: str, values: Collection[str | float]) -> bool:
    """Whether a cell is one of these values, as text or as a number."""
    return text.strip() in values or parse_number(text) in values


def parse_numbers(table: Table, column_index: int, meaning: str) -> Float64Array:
    """Return a column as floats, with NaN for a missing value. `meaning` completes "which a ... must be"."""
    # Where semicolons separate cells, 1.250 may well mean 1250.
    has_decimal_point = table.separator != ";" if table.decimal is None else table.decimal == "."
    column = table.columns[column_index] if has_decimal_point else table.get_raw_column(column_index)
    if column.dtype.is_numeric() or column.dtype in (pl.Boolean, pl.Null) or len(column) == 0:
        values = column.cast(pl.Float64, strict=False).to_numpy() if len(column) else np.zeros(0)
    elif column.dtype.is_nested() or column.dtype.is_temporal() or column.dtype in (pl.Object, pl.Binary):
        raise table.make_cell_error(0, column_index, f"is not a number, which a {meaning} must be")
    else:
        texts = column.cast(pl.String)
        floats = texts.cast(pl.Float64, strict=False)
        is_plain = has_decimal_point and floats.null_count() == texts.null_count()
        values = floats.to_numpy() if is_plain else _parse_localized(table, column_index, texts, meaning)
    if np.isinf(values).any():
        row_index = np.isinf(values).argmax()
        raise table.make_cell_error(row_index, column_index, f"is not a finite number, which a {meaning} must be")
    return values


def _parse_localized(table: Table, column_index: int, column: pl.Series, meaning: str) -> Float64Array:
    texts, codes = factorize_column(column)
    readings = list(map(_read_number, texts))

    def find_first_row(flags: list[bool]) -> int:
        return int(decode_flags(flags, codes).argmax())

    allowed_decimals = {table.decimal} if table.decimal else {".", ","}
    is_invalid = [allowed_decimals.isdisjoint(reading.values) for reading in readings]
    if any(is_invalid):
        predicate = f"is not a number, which a {meaning} must be"
        raise table.make_cell_error(find_first_row(is_invalid), column_index, predicate)
    currencies = sorted({reading.currency for reading in readings} - {""})
    if len(currencies) > 1:
        rows = [find_first_row([reading.currency == currency for reading in readings]) for currency in currencies[:2]]
        predicate = f"is in another currency than the lines before ({' and '.join(currencies)})"
        raise table.make_cell_error(max(rows), column_index, predicate)

    decimals = {table.decimal} if table.decimal else _find_proven_decimals(texts, readings, table.separator)
    is_ambiguous = [reading.is_ambiguous for reading in readings]
    if len(decimals) != 1 and any(is_ambiguous):
        suggestions = Suggestion(decimal="."), Suggestion(decimal=",")
        predicate = "could have a decimal mark or a thousands mark"
        raise table.make_cell_error(
            find_first_row(is_ambiguous), column_index, predicate, *suggestions, parameter="decimal"
        )
    decimal = min(decimals, default=".")
    return np.array([*(reading.get_value(decimal) for reading in readings), math.nan])[codes]


def _find_proven_decimals(texts: list[str], readings: list[_Reading], separator: str | None) -> set[str]:
    """Return the decimal separators that some cell requires. Without any comma or semicolon, that is the point."""
    decimals = {decimal for reading in readings if len(reading.values) == 1 for decimal in reading.values}
    if not decimals and separator != ";" and not any("," in text for text in texts):
        return {"."}
    return decimals
