"""Crosses and truth values, as people and programs write them."""

import numpy as np
import polars as pl

from ..array_types import Float64Array
from .factorize import decode_codes, factorize_column
from .number_parsing import MISSING, parse_numbers
from .table import Table

# A spreadsheet writes its truth values in its own language.
_TRUE = {"true", "wahr", "vrai", "verdadero", "verdadeiro", "vero", "waar"}
_FALSE = {"false", "falsch", "faux", "falso", "onwaar"}
YES = frozenset({"x", "×", "✓", "✔", "+", "*", "●", "•", "t", "y", "yes", "ja", "oui", "sí"} | _TRUE)
NO = frozenset({".", "○", "o", "f", "n", "no", "nein", "nee", "non"} | _FALSE | MISSING)
_NUMERALS = dict.fromkeys(YES, "1") | dict.fromkeys(NO, None)


def parse_quantities(table: Table, column_index: int) -> Float64Array:
    """Return a column of crosses, truth values or quantities as numbers, with 0 for a missing value."""
    column = table.columns[column_index]
    if column.dtype in (pl.String, pl.Categorical, pl.Enum):
        texts, codes = factorize_column(column)
        numerals = [_NUMERALS.get(text.strip().casefold(), text) for text in texts]
        table = table.with_column(column_index, decode_codes(numerals, codes))
    return np.nan_to_num(parse_numbers(table, column_index, "quantity, if it is not a cross,"))
