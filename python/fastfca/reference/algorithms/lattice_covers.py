"""The cover relation of a concept lattice: the edges of its diagram (Lindig 2000)."""

from .formal_context import Bitset, FormalContext


def find_lower_covers(context: FormalContext, extent: Bitset, min_count: int) -> list[Bitset]:
    """Return the extents of a concept's lower neighbours that have at least `min_count` objects.

    They are the maximal proper subsets among the intersections of its extent with those of the single attributes.
    """
    candidates = set()
    for attribute_extent in context.attribute_extents:
        intersection = extent & attribute_extent
        if intersection != extent and intersection.bit_count() >= min_count:
            candidates.add(intersection)
    covers = []
    for candidate in candidates:
        has_superset = any(candidate != other and candidate & other == candidate for other in candidates)
        if not has_superset:
            covers.append(candidate)
    return covers
