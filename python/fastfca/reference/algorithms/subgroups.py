"""Subgroup discovery by weighted relative accuracy (Lavrač, Kavšek, Flach & Todorovski 2004), as a best-first search.

Patterns are closed on the positives (Guyet, Quiniou & Masson 2017). A pattern's optimistic bound is the quality that it
would have without any negative object, so patterns leave the queue in descending order of quality.
"""

import heapq
from collections.abc import Iterator
from functools import reduce
from operator import and_
from typing import NamedTuple

from .formal_context import Bitset


class Condition(NamedTuple):
    """An inclusive range of one attribute's bins."""

    attribute: int
    low: int
    high: int
    objects: Bitset


Pattern = tuple[Condition, ...]


class SubgroupSearch:
    def __init__(self, conditions: list[Condition], bins: list[Bitset], positives: Bitset, object_count: int) -> None:
        self._conditions = conditions
        self._bins = bins
        self._positives = positives
        self._object_count = object_count

    def compute_extent(self, pattern: Pattern) -> Bitset:
        return reduce(and_, (condition.objects for condition in pattern), (1 << self._object_count) - 1)

    def iter_diverse_patterns(self, max_attributes: int, max_overlap: float) -> Iterator[Pattern]:
        """Yield the eligible patterns, best first, without those whose extent is too like an earlier one."""
        extents: list[Bitset] = []
        for pattern in self._iter_patterns(max_attributes):
            extent = self.compute_extent(pattern)
            overlaps = ((extent & other).bit_count() / (extent | other).bit_count() for other in extents)
            if extent not in extents and all(overlap <= max_overlap for overlap in overlaps):
                extents.append(extent)
                yield pattern

    def _iter_patterns(self, max_attributes: int) -> Iterator[Pattern]:
        # An entry stands for a pattern if it is final, and otherwise for the pattern's descendants, which go first.
        queue: list[tuple[int, bool, int, Pattern]] = [(0, False, 0, ())]
        while queue:
            _, is_final, _, pattern = heapq.heappop(queue)
            if is_final:
                yield pattern
                continue
            for child in self._iter_closed_children(pattern):
                extent = self.compute_extent(child)
                quality = self._compute_quality(extent)
                if quality > 0 and self._needs_every_condition(child, quality):
                    heapq.heappush(queue, (-quality, True, len(child), child))
                bound = self._compute_quality(extent & self._positives)
                if bound > max(quality, 0) and len(child) < max_attributes:
                    heapq.heappush(queue, (-bound, False, len(child), child))

    def _iter_closed_children(self, pattern: Pattern) -> Iterator[Pattern]:
        """Yield each extension by a later attribute whose intervals all have a positive object at both ends."""
        parent_positives = self.compute_extent(pattern) & self._positives
        for condition in self._conditions:
            if not pattern or condition.attribute > pattern[-1].attribute:
                child = (*pattern, condition)
                positives = parent_positives & condition.objects
                if all(positives & self._bins[low] and positives & self._bins[high] for _, low, high, _ in child):
                    yield child

    def _needs_every_condition(self, pattern: Pattern, quality: int) -> bool:
        shorter_patterns = (pattern[:index] + pattern[index + 1 :] for index in range(len(pattern)))
        return all(self._compute_quality(self.compute_extent(shorter)) < quality for shorter in shorter_patterns)

    def _compute_quality(self, extent: Bitset) -> int:
        """Return the weighted relative accuracy times the squared number of objects."""
        positive_count = (extent & self._positives).bit_count()
        return positive_count * self._object_count - extent.bit_count() * self._positives.bit_count()
