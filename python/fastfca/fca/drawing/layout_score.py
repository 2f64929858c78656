"""The score by which whole layouts are compared. A lower one is better."""

import numpy as np

from ...array_types import Array, BoolArray, Float64Array
from ...csr import Csr, expand_row_indices
from .clearance import mask_collisions, mask_passed_nodes
from .layout_cost import COLLISION_COST, CROSSING_COST, SLANT_COST
from .metrics import PIXELS_PER_UNIT

# The costs of an edge of unit length, and of each distinct edge vector. They are empirical. The second one rewards
# parallel edges, which make a cube look like one.
_LENGTH_COST = 0.3
_VECTOR_COST = 1.0
# A picture without any crossing is easier to read than a more regular one.
_FIRST_CROSSING_COST = 100.0


class LayoutScore:
    """Scores layouts whose heights are in the order of `levels`, for which the pairs that could meet are known."""

    def __init__(self, covers: Csr, levels: Float64Array) -> None:
        uppers = expand_row_indices(covers.indptr)
        lowers = covers.indices
        self._uppers = uppers
        self._lowers = lowers
        first_shared_levels = np.maximum.outer(levels[uppers], levels[uppers])
        last_shared_levels = np.minimum.outer(levels[lowers], levels[lowers])
        shares_heights = first_shared_levels < last_shared_levels
        shares_end = np.equal.outer(uppers, uppers) | np.equal.outer(lowers, lowers)
        self._first_edges, self._second_edges = np.nonzero(np.triu(shares_heights & ~shares_end))
        self._passing_edges, self._passed_nodes = np.nonzero(mask_passed_nodes(uppers, lowers, levels))

    @property
    def operation_count(self) -> int:
        """About the elementary steps for one layout."""
        return len(self._first_edges) + len(self._passing_edges) + len(self._uppers)

    def evaluate(self, x: Float64Array, y: Float64Array) -> Float64Array:
        """Return the score of each layout. Both arguments have a row for each."""
        # With a row for each node, indexing copies whole rows.
        points = np.ascontiguousarray((x + 1j * y).T, np.complex64)
        starts = points[self._uppers]
        vectors = points[self._lowers] - starts
        passed_offsets = points[self._passed_nodes] - starts[self._passing_edges]
        collision_counts = mask_collisions(passed_offsets, vectors[self._passing_edges]).sum(axis=0)

        is_crossing = self._mask_crossings(starts, vectors)
        sorted_vectors = np.sort(np.rint(vectors), axis=0)
        vector_counts = (sorted_vectors[1:] != sorted_vectors[:-1]).sum(axis=0)
        edge_costs = SLANT_COST * (vectors.real / vectors.imag) ** 2 + _LENGTH_COST * np.abs(vectors) / PIXELS_PER_UNIT
        scores = CROSSING_COST * is_crossing.sum(axis=0) + COLLISION_COST * collision_counts
        scores += _FIRST_CROSSING_COST * is_crossing.any(axis=0)
        return np.asarray(scores + _VECTOR_COST * vector_counts + edge_costs.sum(axis=0))

    def _mask_crossings(self, starts: Array, vectors: Array) -> BoolArray:
        """Two edges cross if the ends of each lie on opposite sides of the other."""
        first_vectors = vectors[self._first_edges]
        second_vectors = vectors[self._second_edges]
        start_offsets = starts[self._second_edges] - starts[self._first_edges]
        determinants = _compute_cross_product(first_vectors, second_vectors)
        first_sides = _compute_cross_product(first_vectors, start_offsets)
        second_sides = _compute_cross_product(second_vectors, start_offsets)
        first_separates_ends = first_sides * (first_sides + determinants) < 0
        second_separates_ends = second_sides * (second_sides + determinants) < 0
        return np.asarray(first_separates_ends & second_separates_ends)


def _compute_cross_product(left: Array, right: Array) -> Array:
    """Return the cross product of vectors that are given as complex numbers."""
    return np.asarray(left.real * right.imag - left.imag * right.real)
