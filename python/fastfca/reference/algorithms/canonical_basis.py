"""The canonical (Duquenne-Guigues) basis of implications, by NextClosure (Ganter 1984).

The basis has P → P'' for each pseudo-intent P. The intents and pseudo-intents together are the sets that are closed
under `compute_pseudo_closure`. NextClosure visits them in lectic order, which here is the numeric order of their
bitsets, so the implications that apply to a set are known before the set is reached.
"""

from collections.abc import Iterator

from .formal_context import Bitset, FormalContext, to_indices

#: A premise and its closure.
Implication = tuple[Bitset, Bitset]


def iter_basis(context: FormalContext, min_count: int) -> Iterator[tuple[Bitset, Bitset, int]]:
    """Yield each pseudo-intent that has at least `min_count` objects, with its closure and its number of objects."""
    if context.object_count < min_count:
        return
    basis: list[Implication] = []
    attributes: Bitset | None = 0
    while attributes is not None:
        extent = context.compute_extent(to_indices(attributes))
        closure = context.compute_intent(extent)
        if closure != attributes:
            basis.append((attributes, closure))
            yield attributes, closure, extent.bit_count()
        attributes = find_next_closure(context, basis, attributes, min_count)


def find_next_closure(
    context: FormalContext, basis: list[Implication], attributes: Bitset, min_count: int
) -> Bitset | None:
    """Return the next intent or pseudo-intent after `attributes` that has at least `min_count` objects, if any."""
    for attribute in range(context.attribute_count):
        bit = 1 << attribute
        if attributes & bit:
            continue
        # As a binary counter does, set this bit and clear the lower ones.
        higher_mask = -1 << (attribute + 1)
        higher_attributes = attributes & higher_mask
        candidate = compute_pseudo_closure(basis, higher_attributes | bit)
        # The canonicity test: a closure that adds a higher attribute comes later in the order.
        if candidate & higher_mask != higher_attributes:
            continue
        if context.compute_extent(to_indices(candidate)).bit_count() >= min_count:
            return candidate
    return None


def compute_pseudo_closure(basis: list[Implication], attributes: Bitset) -> Bitset:
    """Apply each implication whose premise is a proper subset of `attributes`, until none adds anything."""
    while True:
        previous_attributes = attributes
        for premise, closure in basis:
            if premise & attributes == premise and premise != attributes:
                attributes |= closure
        if attributes == previous_attributes:
            return attributes
