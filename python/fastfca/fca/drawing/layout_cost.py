"""The objective of the layered layout: what one concept's edges cost at each position that it could take."""

from typing import NamedTuple

import numpy as np

from ...array_types import Array, Float64Array

# The relative costs of two crossing edges, of an edge through a concept, and of an edge's slant. They are empirical.
CROSSING_COST = 1.0
COLLISION_COST = 6.0
SLANT_COST = 0.22
# Small enough only to break ties, in favour of the centre.
_OFF_CENTER_COST = 1e-4
# An edge that comes within this many pixels of a concept's centre collides with it.
_CLEARANCE = 13.0
# Two edges that only meet at an end do not cross, in spite of rounding.
_CROSSING_TOLERANCE = 1e-6


class _Passes(NamedTuple):
    """Pairs of an edge and a concept whose height the edge passes."""

    #: The height of the concept, as a fraction of the way along the edge.
    fractions: Float64Array
    #: The edge's change in height.
    rises: Float64Array

    def count_collisions(self, start_offsets: Float64Array, runs: Float64Array) -> Array:
        """`start_offsets` is each edge's start relative to the concept, and `runs` its change in x."""
        horizontal_distances = start_offsets + runs * self.fractions
        # The perpendicular distance is the horizontal one divided by the root of 1 + (run / rise)².
        is_collision = (horizontal_distances / _CLEARANCE) ** 2 < 1 + (runs / self.rises) ** 2
        return np.asarray(is_collision.sum(axis=2))


class LayoutCost:
    """Heights never change, so which edges and concepts could meet, and where, is computed once.

    Args:
        concept: The concept that moves.
        neighbours: The other end of each of its edges.
        other_edges: The upper and the lower ends of all other edges.
        y: Each concept's height, which grows downward.
        level_spacing: The mean distance between two levels.
    """

    def __init__(
        self, concept: int, neighbours: Array, other_edges: tuple[Array, Array], y: Float64Array, level_spacing: float
    ) -> None:
        uppers, lowers = other_edges
        concept_y = y[concept]
        rises = y[neighbours] - concept_y
        self._neighbours = neighbours
        self._slant_weights = SLANT_COST / (np.abs(rises) * level_spacing)

        # Two edges cross if they swap sides between the first and the last height that they share.
        first_heights = np.maximum(np.minimum(y[neighbours], concept_y)[:, None], y[uppers])
        last_heights = np.minimum(np.maximum(y[neighbours], concept_y)[:, None], y[lowers])
        edge_indices, other_indices = np.nonzero(first_heights < last_heights)
        heights = np.array([first_heights[edge_indices, other_indices], last_heights[edge_indices, other_indices]])
        other_uppers = uppers[other_indices]
        other_lowers = lowers[other_indices]
        edge_fractions = (heights - concept_y) / rises[edge_indices]
        other_fractions = (heights - y[other_uppers]) / (y[other_lowers] - y[other_uppers])
        # At either height, the distance between the two edges is linear in the x of this concept and of three others.
        self._concept_weights = 1 - edge_fractions
        self._endpoints = np.array([neighbours[edge_indices], other_uppers, other_lowers])
        self._endpoint_weights = np.stack([edge_fractions, other_fractions - 1, -other_fractions], axis=1)

        # The concepts whose heights this concept's edges pass.
        is_between = (y - concept_y) * (y - y[neighbours][:, None]) < 0
        self._passing_edges, self._passed_concepts = np.nonzero(is_between)
        passing_rises = rises[self._passing_edges]
        self._outgoing_passes = _Passes((y[self._passed_concepts] - concept_y) / passing_rises, passing_rises)

        # The other edges that pass this concept's height.
        is_passing = (y[uppers] < concept_y) & (y[lowers] > concept_y)
        self._passing_uppers = uppers[is_passing]
        self._passing_lowers = lowers[is_passing]
        other_rises = y[self._passing_lowers] - y[self._passing_uppers]
        self._incoming_passes = _Passes((concept_y - y[self._passing_uppers]) / other_rises, other_rises)

    @property
    def operation_count(self) -> int:
        """About the elementary steps for one candidate position."""
        return int(self._concept_weights.size) + len(self._passing_edges) + len(self._passing_uppers)

    def evaluate(self, x: Float64Array, candidate_x: Float64Array) -> Float64Array:
        """Return the cost of each candidate position. Both arguments have a row for each trial."""
        concept_x = candidate_x[:, :, None]
        endpoint_terms = (x[:, None, self._endpoints] * self._endpoint_weights).sum(axis=2)
        distances = concept_x[..., None] * self._concept_weights + endpoint_terms[:, None]
        crossing_counts = (distances[:, :, 0] * distances[:, :, 1] < -_CROSSING_TOLERANCE).sum(axis=2)

        runs = x[:, None, self._neighbours] - concept_x
        outgoing_offsets = concept_x - x[:, None, self._passed_concepts]
        collision_counts = self._outgoing_passes.count_collisions(outgoing_offsets, runs[:, :, self._passing_edges])
        upper_x = x[:, None, self._passing_uppers]
        incoming_runs = x[:, None, self._passing_lowers] - upper_x
        collision_counts += self._incoming_passes.count_collisions(upper_x - concept_x, incoming_runs)

        costs = CROSSING_COST * crossing_counts + COLLISION_COST * collision_counts
        return np.asarray(costs + runs**2 @ self._slant_weights + _OFF_CENTER_COST * np.abs(candidate_x))
