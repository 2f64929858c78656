"""How text ids are typed, and which spellings are one id."""

import re
import unicodedata
from collections.abc import Callable
from functools import partial
from itertools import repeat
from operator import methodcaller

import numpy as np

from ..array_types import Array
from ..messages import emit_warning, format_count, format_values
from .precision import EXPONENTIAL_NUMBER, find_rounded_number, parse_decimal

_PLAIN_INTEGERS = re.compile(r"(?:(?:0|-?[1-9][0-9]{0,18})\n)*+")
# A pivot table's last row or column, for the lines that have no id.
PIVOT_BLANK_LABEL = "(blank)"
# How R, pandas, SQL and spreadsheets write a missing value. Only the first are never names.
_UNAMBIGUOUS_NULL_TOKENS = frozenset({"<NA>", "#N/A", "NULL", "\\N", PIVOT_BLANK_LABEL})
NULL_TOKENS = _UNAMBIGUOUS_NULL_TOKENS | {"NA", "N/A", "n/a", "NaN", "nan", "null", "None"}
_WIDE_DIGITS = {0xFF10 + digit: str(digit) for digit in range(10)}
_SPACES = str.maketrans({"\xa0": " ", "\u202f": " ", "\u200b": None, "\ufeff": None})


def normalize_nfc(text: str) -> str:
    return unicodedata.normalize("NFC", text)


def _map_non_ascii(transform: Callable[[str], str], texts: list[str]) -> list[str]:
    """Apply a transformation that does not change ASCII text."""
    return texts if "".join(texts).isascii() else [text if text.isascii() else transform(text) for text in texts]


def strip_whitespace(texts: list[str]) -> list[str]:
    """Also replace the zero-width and non-breaking spaces that text copied from a web page has."""
    return list(map(str.strip, _map_non_ascii(methodcaller("translate", _SPACES), texts)))


def normalize_all_nfc(texts: list[str]) -> list[str]:
    return _map_non_ascii(normalize_nfc, texts)


def clear_null_tokens(texts: list[str], quotes_text: bool) -> list[str]:
    """Among names NA may be one, unless they are all in quotes; among numbers it is a missing value."""
    if NULL_TOKENS.isdisjoint(texts):
        return texts
    ids = [text for text in texts if text and text not in NULL_TOKENS]
    number_count = sum(text.removesuffix(".0").isdecimal() for text in ids)
    null_tokens = _UNAMBIGUOUS_NULL_TOKENS
    if 2 * number_count > len(ids):
        null_tokens = NULL_TOKENS
    elif quotes_text:
        null_tokens |= {"NA"}
    return ["" if text in null_tokens else text for text in texts]


def is_plain_integer(text: str) -> bool:
    return "\n" not in text and _PLAIN_INTEGERS.fullmatch(f"{text}\n") is not None


def parse_integers(texts: list[str]) -> Array | None:
    """pandas writes 7 as 7.0 in a column that has a null, and R writes 100000 as 1e+05."""
    joined = "\n".join([*texts, ""])
    if find_rounded_number(joined):
        return None
    joined = joined.replace(".0\n", "\n")
    if not joined.isascii():
        joined = joined.translate(_WIDE_DIGITS)
    if "+" in joined:
        joined = EXPONENTIAL_NUMBER.sub(_expand_exponent, joined)
    if joined.count("\n") != len(texts) or not _PLAIN_INTEGERS.fullmatch(joined):
        return None
    integers = list(map(int, joined.split()))
    return np.array(integers, np.int64) if max(map(abs, integers), default=0) < 2**63 else None


def _expand_exponent(number: re.Match[str]) -> str:
    return f"{parse_decimal(number[0]).normalize():f}"


def warn_similar_ids(ids: Array, source: str, kind: str) -> None:
    """Report ids that differ only in case, width or a final dot. They may be distinct, so they are not merged."""
    names = ids.tolist() if ids.dtype == object else []
    nfkc_names = _map_non_ascii(partial(unicodedata.normalize, "NFKC"), names)
    keys = list(map(str.rstrip, map(str.casefold, nfkc_names), repeat(".")))
    similar_count = len(keys) - len(set(keys))
    if similar_count == 0:
        return
    last_name_by_key = dict(zip(keys, names, strict=True))
    pairs = ([name, last_name_by_key[key]] for key, name in zip(keys, names, strict=True))
    example = format_values(next(pair for pair in pairs if pair[0] != pair[1]))
    difference = "differing from another only in case, width or a final dot"
    emit_warning(f"{source}: kept apart {format_count(similar_count, kind)} {difference}, as {example}")
