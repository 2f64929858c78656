"""Rejecting ids that passed through a float, since distinct ids may have been rounded to one value."""

import re
from decimal import Decimal

import numpy as np
import polars as pl

from ..array_types import Array
from ..errors import InputError
from ..tables.series import FLOAT64_INTEGER_LIMIT

EXPONENTIAL_NUMBER = re.compile(r"^-?[1-9](?:[.,](\d+))?[eE]\+(\d\d)$", re.MULTILINE)
# 2**53 has 16 digits, so a shorter number is exact.
_LONG_FIXED_POINT_NUMBER = re.compile(r"^-?\d{16,}\.0+$", re.MULTILINE)


def require_exact_floats(column: pl.Series, location: str = "the data") -> None:
    """Raise `InputError` if a float column holds a value at which its type cannot represent every integer."""
    values = column.to_numpy()
    significand_bits = np.finfo(values.dtype).nmant + 1
    is_too_large = np.abs(values) >= 2.0**significand_bits
    if is_too_large.any():
        raise InputError(
            f"{location}: the id {values[is_too_large][0]} is a {values.dtype} of 2^{significand_bits} or more, so it "
            "may have been rounded and several ids may be equal. Load the ids as integers or text, for example with "
            'dtype="Int64" in pandas'
        )


def require_unrounded(ids: Array, source: str, kind: str) -> None:
    """Raise `InputError` if a text id is the spelling of a rounded number."""
    rounded_id = find_rounded_number("\n".join(ids.tolist())) if ids.dtype == object else None
    if rounded_id is not None:
        raise InputError(
            f"{source}: the {kind} {rounded_id} is a long number that was rounded, so several may look alike. "
            "Export the data again, with that column formatted as text"
        )


def find_rounded_number(lines: str) -> str | None:
    """Return the first line that spells a float which may differ from the integer that it was made from."""
    if "+" in lines:
        for match in EXPONENTIAL_NUMBER.finditer(lines):
            if not _has_all_digits(match) or _exceeds_float64(match[0]):
                return match[0]
    if ".0" in lines:
        return next(filter(_exceeds_float64, _LONG_FIXED_POINT_NUMBER.findall(lines)), None)
    return None


def parse_decimal(text: str) -> Decimal:
    return Decimal(text.replace(",", "."))


def _has_all_digits(match: re.Match[str]) -> bool:
    """A short, round number such as R's 1e+05 counts too: programs that shorten a long number keep more digits."""
    decimal_digits = len(match[1] or "")
    exponent = int(match[2])
    return decimal_digits >= exponent or (decimal_digits <= 3 and exponent <= 9)


def _exceeds_float64(text: str) -> bool:
    return abs(parse_decimal(text)) >= FLOAT64_INTEGER_LIMIT
