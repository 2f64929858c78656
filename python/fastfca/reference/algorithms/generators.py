"""Minimal generators (Pfaltz & Taylor 2002) and proper premises (Ganter & Wille 1999)."""

from collections.abc import Iterable, Mapping

Attributes = frozenset[int]


def find_minimal_generators(intent: Attributes, upper_intents: Iterable[Attributes]) -> list[Attributes]:
    """Return the minimal subsets of `intent` that no upper neighbour's intent contains, by Berge's algorithm."""
    generators: list[Attributes] = [frozenset()]
    for upper_intent in upper_intents:
        valid = [generator for generator in generators if not generator <= upper_intent]
        extended = [
            generator | {attribute}
            for generator in generators
            if generator <= upper_intent
            for attribute in intent - upper_intent
        ]
        generators = valid + [candidate for candidate in extended if not any(other <= candidate for other in valid)]
    return generators


def compute_proper_conclusion(generator: Attributes, closures: Mapping[Attributes, Attributes]) -> Attributes:
    """Return what `generator` implies and no proper subset does. Each subset is a generator, and so in `closures`."""
    return closures[generator].difference(generator, *(closures[generator - {attribute}] for attribute in generator))
