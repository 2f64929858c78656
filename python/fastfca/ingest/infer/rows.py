"""Measurements of sampled rows, which several rules share."""

import re
from collections import Counter
from collections.abc import Iterable, Sequence
from itertools import chain, zip_longest

type Rows = Sequence[list[str]]

_DIGITS = re.compile(r"\d+")


def count_filled(row: list[str]) -> int:
    return len(row) - row.count("")


def count_distinct(row: list[str]) -> int:
    return len(set(row) - {""})


def is_distinct(row: list[str]) -> bool:
    return count_distinct(row) == count_filled(row)


def compute_width(rows: Rows) -> int:
    return max(map(len, rows), default=0)


def count_values(rows: Iterable[Iterable[str]]) -> Counter[str]:
    """Return how often each cell occurs, except the empty one."""
    counts = Counter(chain.from_iterable(rows))
    del counts[""]
    return counts


def list_values_by_position(rows: Rows) -> list[set[str]]:
    return [set(cells) - {""} for cells in zip_longest(*rows, fillvalue="")]


def get_shape(cell: str) -> str:
    """Return a cell with 0 in place of each number, so that T7 and T12 are equal."""
    return _DIGITS.sub("0", cell)


def has_id_shape(first_cells: Iterable[str], other_cells: Iterable[str]) -> bool:
    """Whether all first cells have one shape with digits, which no other cell has."""
    shapes = set(map(get_shape, set(first_cells)))
    return len(shapes) == 1 and "0" in min(shapes) and shapes.isdisjoint(map(get_shape, other_cells))


def is_ragged(rows: Rows) -> bool:
    """Whether the lengths differ by more than an optional last field would explain, apart from a few rows."""
    lengths = sorted(map(len, rows))
    outlier_count = len(lengths) // 10
    return 4 * lengths[outlier_count] <= 3 * lengths[-1 - outlier_count]


def has_repeats_within_rows(rows: Rows) -> bool:
    """Whether a quarter of the rows hold one value twice, as flags and coded values do."""
    return 4 * sum(map(is_distinct, rows)) < 3 * len(rows)


def mostly_recur(counts: Counter[str]) -> bool:
    """Whether the value of most cells occurs more than once, as items do."""
    return 2 * list(counts.values()).count(1) < counts.total()
