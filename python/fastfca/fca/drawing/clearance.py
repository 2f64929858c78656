"""Moving nodes until no edge runs through one that it does not end at. Points here are complex numbers."""

import numpy as np

from ...array_types import Array, BoolArray
from ...csr import Csr, expand_row_indices
from .metrics import RADIUS, LabelSizes, PixelLayout

# An edge collides with a node if it comes within this many pixels of its centre.
_CLEARANCE = RADIUS + 3
# The moves that a node may make at once, shortest first. The vertical ones fit between the labels of two levels.
_MAX_VERTICAL_SHIFT = 12
_HORIZONTAL_SHIFTS = range(-42, 43, 3)
_VERTICAL_SHIFTS = range(-_MAX_VERTICAL_SHIFT, _MAX_VERTICAL_SHIFT + 1, 6)
_MOVES = np.array(sorted((complex(x, y) for x in _HORIZONTAL_SHIFTS for y in _VERTICAL_SHIFTS), key=abs))
# Where moves cannot remove all collisions, the picture is enlarged by this factor, up to so many times.
_GROWTH_FACTOR = 1.2
_MAX_GROWTH_STEPS = 16
# A round of moves is repeated while it leaves at most this fraction of the collisions.
_MAX_REMAINING_FRACTION = 0.7


def mask_collisions(offsets: Array, vectors: Array, clearance: float = _CLEARANCE) -> BoolArray:
    """Flag each node that is too near an edge. `offsets` is the node relative to the edge's start."""
    projections = offsets.real * vectors.real + offsets.imag * vectors.imag
    fractions = (projections / (vectors.real**2 + vectors.imag**2)).clip(0, 1)
    return np.asarray(np.abs(offsets - fractions * vectors) < clearance)


def mask_passed_nodes(uppers: Array, lowers: Array, heights: Array) -> BoolArray:
    """Flag, for each edge, the nodes other than its ends whose heights it spans."""
    is_passed: BoolArray = (heights[uppers, None] <= heights) & (heights <= heights[lowers, None])
    edges = np.arange(len(uppers))
    is_passed[edges, uppers] = False
    is_passed[edges, lowers] = False
    return is_passed


def remove_collisions(covers: Csr, layout: PixelLayout, sizes: LabelSizes) -> PixelLayout:
    """Return the layout unchanged if it has no collision."""
    mover = _NodeMover(covers, layout, sizes)
    edges, nodes = mover.find_collisions()
    growth_step_count = 0
    while len(nodes) and growth_step_count <= _MAX_GROWTH_STEPS:
        previous_count = len(nodes)
        mover.move_nodes(edges, nodes)
        edges, nodes = mover.find_collisions()
        if len(nodes) > _MAX_REMAINING_FRACTION * previous_count:
            mover.enlarge()
            growth_step_count += 1
            edges, nodes = mover.find_collisions()
    return PixelLayout(mover.points.real, mover.points.imag)


class _NodeMover:
    def __init__(self, covers: Csr, layout: PixelLayout, sizes: LabelSizes) -> None:
        self.points = layout.x + 1j * layout.y
        self._level_y = layout.y
        self._half_widths = sizes.half_widths
        self._uppers = expand_row_indices(covers.indptr)
        self._lowers = covers.indices
        self._is_passed = mask_passed_nodes(self._uppers, self._lowers, layout.y)

    def enlarge(self) -> None:
        self.points = self.points * _GROWTH_FACTOR
        self._level_y = self._level_y * _GROWTH_FACTOR

    def find_collisions(self) -> tuple[Array, Array]:
        """Return the edge and the node of each collision."""
        edges, nodes = np.nonzero(self._is_passed)
        is_collision = self._mask_pairs(edges, nodes, _CLEARANCE)
        return edges[is_collision], nodes[is_collision]

    def move_nodes(self, edges: Array, nodes: Array) -> None:
        """Move the nodes of these collisions, and then the ends of the edges that still collide."""
        for node in np.unique(nodes).tolist():
            self._move_node(node)
        edges = edges[self._mask_pairs(edges, nodes, _CLEARANCE)]
        for node in np.union1d(self._uppers[edges], self._lowers[edges]).tolist():
            self._move_node(node)

    def _move_node(self, node: int) -> None:
        """Make the shortest move that leaves the fewest collisions with the node or its edges."""
        points = self.points
        candidates = self._list_candidates(node)[:, None]
        # Only what is near now can collide after a move.
        reach = _CLEARANCE + abs(_MOVES[-1])
        edges = np.flatnonzero(self._is_passed[:, node])
        edges = edges[self._mask_pairs(edges, node, reach)]
        starts = points[self._uppers[edges]]
        collision_counts = mask_collisions(candidates - starts, points[self._lowers[edges]] - starts).sum(axis=1)

        own_edges = np.flatnonzero((self._uppers == node) | (self._lowers == node))
        edge_positions, nodes = np.nonzero(self._is_passed[own_edges])
        edges = own_edges[edge_positions]
        is_near = self._mask_pairs(edges, nodes, reach)
        other_ends = points[(self._uppers[edges] + self._lowers[edges] - node)[is_near]]
        collision_counts += mask_collisions(points[nodes[is_near]] - other_ends, candidates - other_ends).sum(axis=1)
        points[node] = candidates[collision_counts.argmin(), 0]

    def _list_candidates(self, node: int) -> Array:
        """Return the node's position, and those that keep it near its level and its label clear of the others."""
        candidates = self.points[node] + _MOVES
        peers = np.flatnonzero(self._level_y == self._level_y[node])
        peers = peers[peers != node]
        distances = np.abs(candidates.real[:, None] - self.points.real[peers])
        is_allowed = (distances >= self._half_widths[node] + self._half_widths[peers]).all(axis=1)
        # The labels of a level that is packed without a gap touch, which rounding may turn into an overlap.
        is_allowed |= _MOVES.real == 0
        is_allowed &= np.abs(candidates.imag - self._level_y[node]) <= _MAX_VERTICAL_SHIFT
        is_allowed[0] = True
        return np.asarray(candidates[is_allowed])

    def _mask_pairs(self, edges: Array, nodes: Array | int, clearance: float) -> BoolArray:
        starts = self.points[self._uppers[edges]]
        return mask_collisions(self.points[nodes] - starts, self.points[self._lowers[edges]] - starts, clearance)
