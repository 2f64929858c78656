"""A column of ids, before it is encoded as a vocabulary and codes."""

import re

import numpy as np
import polars as pl

from ..array_types import Array, BoolArray, Int32Array
from ..backend.array_ops import factorize, gather
from ..errors import InputError
from ..messages import format_value
from ..tables.column_roles import TOTALS_LABEL
from ..tables.factorize import decode_flags, factorize_column, fill_nulls
from ..tables.table import Table
from .normalization import clear_null_tokens, normalize_all_nfc, parse_integers, strip_whitespace
from .precision import require_exact_floats

_DIGITS = re.compile(r"\d+")
_LETTERS = re.compile(r"[^\W\d]+")
_ZERO_FRACTION = re.compile(r"\.0+$")


class IdColumn:
    """A column of ids. Whether they are integers is settled only once the rows to keep are known."""

    is_missing: BoolArray
    #: Each row's integer id, or its index in `_texts`.
    _codes: Array

    def __init__(
        self, column: pl.Series, from_text: bool = False, quotes_text: bool = False, location: str = "the data"
    ) -> None:
        self._parses_integers = from_text or column.dtype.is_decimal()
        self._texts: list[str] | None = None
        if column.dtype.is_nested() or column.dtype in (pl.Object, pl.Binary):
            raise InputError(f"an id must be an integer or text, not {format_value(column[0])}")
        if column.dtype.is_float():
            require_exact_floats(column, location)
            # pandas turns integers into floats wherever a column has a null.
            floats = column.cast(pl.Float64).to_numpy()
            self.is_missing = np.isnan(floats)
            values = np.where(self.is_missing, 0, floats)
            if (values == np.rint(values)).all():
                self._codes = values.astype(np.int64)
                return
            column = column.clone().scatter(np.flatnonzero(self.is_missing), None)
        elif column.dtype.is_integer():
            integers = column.cast(pl.Int64, strict=False)
            # An integer beyond int64 has become null, and makes the ids text.
            if integers.null_count() == column.null_count():
                self.is_missing = column.is_null().to_numpy() if column.has_nulls() else np.zeros(len(column), bool)
                self._codes = fill_nulls(integers, 0)
                return
        self._encode_texts(column, from_text, quotes_text)

    def _encode_texts(self, column: pl.Series, from_text: bool, quotes_text: bool) -> None:
        texts, self._codes = factorize_column(column)
        if column.dtype.is_decimal():
            texts = [_ZERO_FRACTION.sub("", text) for text in texts]
        self._raw_texts = strip_whitespace(texts) if from_text else texts
        self._texts = clear_null_tokens(self._raw_texts, quotes_text) if from_text else texts
        if all(self._texts) and not column.has_nulls():
            self.is_missing = np.zeros(len(column), bool)
        else:
            self.is_missing = decode_flags((not text for text in self._texts), self._codes, null_flag=True)

    @classmethod
    def from_table(cls, table: Table, column_index: int) -> IdColumn:
        return cls(
            table.get_raw_column(column_index),
            table.from_text,
            table.quotes_text,
            f"{table.source}, {table.format_column_name(column_index)}",
        )

    def mask_value(self, text: object) -> BoolArray | None:
        """Mark the rows with this text; None if there are none."""
        if self._texts is None or text not in self._texts:
            return None
        return decode_flags((other == text for other in self._texts), self._codes)

    def has_unique_ids(self) -> bool:
        codes = self._codes[~self.is_missing]
        return len(factorize(codes)[0]) == len(codes)

    def count_consecutive_repeats(self) -> int:
        is_repeat = self._codes[1:] == self._codes[:-1]
        return int(np.count_nonzero(is_repeat & ~self.is_missing[1:] & ~self.is_missing[:-1]))

    def mask_blank(self) -> BoolArray:
        """Mark the empty rows. Only where there are none may a word such as NA stand for an empty cell."""
        if self._texts is None:
            return self.is_missing
        is_empty = decode_flags((not text for text in self._raw_texts), self._codes, null_flag=True)
        return is_empty if is_empty.any() else self.is_missing

    def fill_down(self, rows: BoolArray) -> None:
        """Give these blank rows the id of the nearest other row above them."""
        row_indices = np.arange(len(rows))
        last_filled_rows = np.maximum.accumulate(np.where(self.mask_blank(), 0, row_indices))
        source_rows = np.where(rows, last_filled_rows, row_indices)
        self._codes = self._codes[source_rows]
        self.is_missing = self.is_missing[source_rows]

    def mask_similar(self, is_candidate: BoolArray, is_reference: BoolArray) -> BoolArray:
        """Mark the candidate rows whose id has the shape of a reference row's id, unlike a footer or a totals label."""
        if self._texts is None or not self._parses_integers:
            return is_candidate
        shapes = [_DIGITS.sub("0", _LETTERS.sub("a", text)) for text in self._texts]
        reference_shapes = {shapes[code] for code in np.unique(self._codes[is_reference]).tolist()}
        is_similar = [
            shape in reference_shapes and not TOTALS_LABEL.fullmatch(text)
            for shape, text in zip(shapes, self._texts, strict=True)
        ]
        return is_candidate & decode_flags(is_similar, self._codes)

    def get_group_codes(self, row_mask: BoolArray) -> Array:
        """Return small codes that are equal where the selected rows' ids are. Skips the sort that `factorize` needs."""
        if self._texts is not None:
            spellings = {text.removesuffix(".0") for text in normalize_all_nfc(self._texts)}
            if len(spellings) == len(self._texts):
                return self._codes[row_mask]
        return self.factorize(row_mask)[1]

    def factorize(self, row_mask: Array | None = None) -> tuple[Array, Int32Array]:
        """Return the ascending ids of the selected rows, which must not be missing, and each row's code."""
        values, codes = factorize(self._codes if row_mask is None or row_mask.all() else self._codes[row_mask])
        if self._texts is None:
            return values, codes
        texts = normalize_all_nfc(list(map(self._texts.__getitem__, values.tolist())))
        integers = parse_integers(texts) if self._parses_integers else None
        if integers is not None:
            values, merged_codes = factorize(integers)
            return values, gather(merged_codes, codes)
        sorted_ids = sorted(set(texts))
        index_by_id = dict(zip(sorted_ids, range(len(sorted_ids)), strict=True))
        return np.array(sorted_ids, object), gather(np.fromiter(map(index_by_id.__getitem__, texts), np.int32), codes)
