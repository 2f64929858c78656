"""The names of the items of a table of values, such as "sex=male" and "age=[18, 65)"."""

import math
import re
from collections.abc import Iterator
from itertools import pairwise
from typing import Any, NamedTuple

from .column_values import format_number

_NUMBER = r"-?(?:inf|[\d.]+(?:e[+-]?\d+)?)"
_BIN_ITEM = re.compile(rf"(.*)=[\[(]({_NUMBER}), ({_NUMBER})\)", re.DOTALL)


class _Bin(NamedTuple):
    item: str
    column: str
    low: float
    high: float


def format_item(column: Any, value: str = "") -> str:
    return f"{column}={value}"


def format_bins(edges: list[float]) -> list[str]:
    bounds = ["(-inf", *(f"[{format_number(edge)}" for edge in edges), "[inf"]
    return [f"{low}, {high[1:]})" for low, high in pairwise(bounds)]


def find_bins(items: list[str], columns: list[Any]) -> dict[Any, Any]:
    """Return the option `bins` with which these columns yield the same items. A column without items is omitted."""
    bins = {}
    parsed_bins = list(_parse_bins(items))
    for column in columns:
        bounds = {bound for bin_ in parsed_bins if bin_.column == str(column) for bound in (bin_.low, bin_.high)}
        if any(item.startswith(format_item(column)) for item in items):
            bins[column] = sorted(filter(math.isfinite, bounds)) or False
    return bins


def find_overlapping_bin(items: list[Any], other_items: list[Any]) -> tuple[str, str] | None:
    """Return a bin of each list, if they have values in common but are not the same."""
    other_bins = list(_parse_bins(other_items))
    for first in _parse_bins(items):
        for second in other_bins:
            overlaps = first.column == second.column and first.low < second.high and second.low < first.high
            if overlaps and first.item != second.item:
                return first.item, second.item
    return None


def _parse_bins(items: list[Any]) -> Iterator[_Bin]:
    for item in items:
        if match := _BIN_ITEM.fullmatch(str(item)):
            yield _Bin(item, match[1], float(match[2]), float(match[3]))
