"""A formal context and its derivation operators. A set of objects or attributes is a bitset, stored in an `int`."""

from collections.abc import Iterable
from functools import reduce
from operator import and_

from .tidsets import build_tidsets

Bitset = int


def to_bitset(indices: Iterable[int]) -> Bitset:
    """Return the bitset of distinct indices: `[0, 2]` gives `0b101`."""
    return sum(1 << index for index in indices)


def to_indices(bitset: Bitset) -> list[int]:
    """Return the indices of the set bits, ascending: `0b101` gives `[0, 2]`."""
    return [index for index in range(bitset.bit_length()) if bitset >> index & 1]


class FormalContext:
    """A binary relation, given as the attributes of each object."""

    def __init__(self, rows: Iterable[Iterable[int]], object_count: int, attribute_count: int) -> None:
        self.object_count = object_count
        self.attribute_count = attribute_count
        self.all_objects = (1 << object_count) - 1
        self.attribute_extents = [to_bitset(objects) for objects in build_tidsets(rows, attribute_count)]

    def compute_extent(self, attributes: Iterable[int]) -> Bitset:
        """Return the objects that have all the attributes."""
        extents = (self.attribute_extents[attribute] for attribute in attributes)
        return reduce(and_, extents, self.all_objects)

    def compute_intent(self, objects: Bitset) -> Bitset:
        """Return the attributes that all the objects have."""
        return to_bitset(
            attribute for attribute, extent in enumerate(self.attribute_extents) if objects & extent == objects
        )
