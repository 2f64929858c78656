"""Ratings as web pages and forms spell them: 4 stars, 4/5, 80%, ★★★★☆."""

import re
from typing import NamedTuple

import polars as pl

from ..tables.factorize import decode_codes, factorize_column
from ..tables.number_parsing import is_number
from ..tables.table import Table

_STAR = r"[★⭐]\ufe0f?"
_WRITTEN_RATING = re.compile(
    r"(?:rated )?(\d{1,3}(?:[.,]\d+)?)(?: ?(?:/|out of|of) ?([3-7]|10|20|100)|(?=[ -]?(?:star|[★⭐*%])))"
    rf"[ -]?(?:stars?|{_STAR}|[*%])?"
)
_DRAWN_RATING = re.compile(rf"(?=[★⭐½])((?:{_STAR}){{0,10}})(½?)(☆*)")
# This many cells show how a column is spelled.
_SAMPLE_LENGTH = 20


class _SpelledRating(NamedTuple):
    numeral: str
    #: The top of the scale, if it is written.
    maximum: str = ""
    #: The number of stars, if the empty ones are drawn too; otherwise 0.
    star_count: int = 0


def _parse_rating_string(text: str) -> _SpelledRating | None:
    text = " ".join(text.casefold().split())
    if match := _WRITTEN_RATING.fullmatch(text):
        maximum = "100" if text.endswith("%") else match[2] or ""
        is_within_scale = not maximum or float(match[1].replace(",", ".")) <= int(maximum)
        return _SpelledRating(match[1], maximum) if is_within_scale else None
    if match := _DRAWN_RATING.fullmatch(text):
        full_count, half_count, empty_count = (len(part.replace("\ufe0f", "")) for part in match.groups())
        star_count = full_count + half_count + empty_count if empty_count else 0
        return _SpelledRating(str(full_count + half_count / 2), star_count=star_count)
    return None


def has_rating_strings(cells: list[str]) -> bool:
    """Whether most of the first cells are such ratings, on one scale."""
    sample = cells[:_SAMPLE_LENGTH]
    maxima = [rating.maximum for rating in map(_parse_rating_string, sample) if rating]
    return 2 * len(maxima) > len(sample) and len(set(maxima)) == 1


class RatingStringParser:
    """Converts the columns of one table, whose ratings must all be on one scale."""

    def __init__(self) -> None:
        self._maxima: set[str] = set()
        self._star_counts: set[int] = set()

    def convert_to_numerals(self, table: Table, column_index: int) -> Table:
        """Return the table with bare numbers in this column."""
        texts, codes = factorize_column(table.columns[column_index].cast(pl.String))
        for code, text in enumerate(texts):
            rating = _SpelledRating(text) if is_number(text) else _parse_rating_string(text)
            if rating is None:
                continue
            texts[code] = rating.numeral
            self._maxima.add(rating.maximum)
            self._star_counts |= {rating.star_count} - {0}
            if len(self._maxima) > 1 or len(self._star_counts) > 1:
                row_index = int((codes == code).argmax())
                raise table.make_cell_error(row_index, column_index, "is on another scale than other ratings")
        return table.with_column(column_index, decode_codes(texts, codes))
