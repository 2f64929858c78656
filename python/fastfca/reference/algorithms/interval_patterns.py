"""The derivation operators of an interval pattern structure.

Ignatov & Kornilov (2015), "RAPS: A Recommender Algorithm Based on Pattern Structures", equations 4 and 5.
"""

from collections.abc import Iterable, Mapping

from ...validation import Interval
from .ratings import SparseVector

#: By attribute: the minimum, the maximum and the number of its values.
Description = dict[int, tuple[float, float, int]]


def describe_objects(rows: Iterable[SparseVector]) -> Description:
    """Return A□, the common description of the objects with these rows (equation 4).

    Missing values are skipped, so an attribute that none of the objects has gets no interval.
    """
    values_by_attribute: dict[int, list[float]] = {}
    for row in rows:
        for attribute, value in row.items():
            values_by_attribute.setdefault(attribute, []).append(value)
    return {attribute: (min(values), max(values), len(values)) for attribute, values in values_by_attribute.items()}


def compute_extent(rows: list[SparseVector], pattern: Mapping[int, Interval]) -> list[int]:
    """Return d□, the objects that have a value inside the interval of every attribute of the pattern (equation 5)."""
    extent = []
    for object_index, row in enumerate(rows):
        if all(attribute in row and low <= row[attribute] <= high for attribute, (low, high) in pattern.items()):
            extent.append(object_index)
    return extent
