"""The stability of a concept (Kuznetsov 2007): the fraction of its extent's subsets that have its intent."""

from collections import Counter

from .formal_context import FormalContext


def compute_concept_stability(context: FormalContext, intent: list[int]) -> float:
    """Count the subsets within no smaller extent, by inclusion and exclusion over the attributes outside `intent`."""
    extent = context.compute_extent(intent)
    # For each intersection of the extent with some of those attributes, its coefficient in the sum.
    coefficients = Counter({extent: 1})
    for attribute in set(range(context.attribute_count)).difference(intent):
        for objects, coefficient in list(coefficients.items()):
            coefficients[objects & context.attribute_extents[attribute]] -= coefficient
    subset_count = sum(coefficient << objects.bit_count() for objects, coefficient in coefficients.items())
    return subset_count / (1 << extent.bit_count())
