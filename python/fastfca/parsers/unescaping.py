"""Undoing the escaping that `export` applies to the cells of a CSV file."""

import polars as pl

from ..escaping import is_formula, unescape_control_codes, unescape_formula
from ..tables.factorize import decode_codes, factorize_column


def unescape_columns(columns: list[pl.Series], utf8: bytes) -> list[pl.Series]:
    """Unescape the columns that were parsed from `utf8`."""
    if all(column.dtype != pl.String for column in columns) or not _may_have_escapes(utf8):
        return columns
    return [_unescape_column(column) if column.dtype == pl.String else column for column in columns]


def _may_have_escapes(utf8: bytes) -> bool:
    """A quick test that spares nearly every file the work on its cells."""
    # A search for one byte is several times faster than one for two.
    if b"\\" in utf8 and b"\\u" in utf8:
        return True
    position = -1
    while (position := utf8.find(b"'", position + 1)) >= 0:
        # An escaping apostrophe stands between a separator and a symbol, so neither neighbour is part of a word.
        if not utf8[position - 1 : position].isalnum() and not utf8[position + 1 : position + 2].isalnum():
            return True
    return False


def unescape_cells(texts: list[str]) -> list[str]:
    """An unescaped formula shows that the writer did not escape formulas, so that apostrophes are part of the text."""
    if not any(map(is_formula, texts)):
        texts = list(map(unescape_formula, texts))
    # An itemset is a JSON array, whose escapes are decoded when it is split.
    return [text if text.startswith('["') else unescape_control_codes(text) for text in texts]


def _unescape_column(column: pl.Series) -> pl.Series:
    texts, codes = factorize_column(column)
    unescaped_texts = unescape_cells(texts)
    return column if unescaped_texts == texts else decode_codes(unescaped_texts, codes)
