"""Additive line diagrams (Ganter & Wille 1999), in which a distributive part of a lattice is a grid of parallelograms.

Each irreducible concept has a vector, which goes one level down and a whole number of steps sideways. A concept lies at
the sum of the vectors of the irreducible concepts above it. The dual layout sums those below it.
"""

from collections.abc import Iterator

import numpy as np

from ...array_types import Array, BoolArray, Float64Array
from ...csr import Csr
from .layout_score import LayoutScore
from .metrics import LabelSizes, PixelLayout

# A larger diagram would be too wide to win.
_MAX_EDGES = 200
# About the elementary steps of one search. It is skipped if one trial needs more.
_OPERATION_BUDGET = 3e6
_MAX_TRIALS = 12
_SWEEP_COUNT = 3
# The sideways steps of a vector range up to the number of vectors, within these limits.
_MIN_STEP_LIMIT = 3
_MAX_STEP_LIMIT = 12
# Levels are at least this fraction of the widest vector apart, or its edges would lie almost flat.
_MIN_SLOPE = 0.5
# The score of two concepts at one point, which no other fault may outweigh.
_COINCIDENCE_COST = 1e4


def iter_additive_layouts(covers: Csr, sizes: LabelSizes) -> Iterator[PixelLayout]:
    """Yield the best layout that is found from above and the best from below, where there is one."""
    if not 0 < len(covers.indices) <= _MAX_EDGES or covers.row_count > _MAX_EDGES:
        return
    is_cover = np.zeros((covers.row_count, covers.row_count), bool)
    is_at_or_above = np.eye(covers.row_count, dtype=bool)
    for concept in reversed(range(covers.row_count)):
        lower_concepts = covers.get_row(concept)
        is_cover[concept, lower_concepts] = True
        is_at_or_above[concept] |= is_at_or_above[lower_concepts].any(axis=0)
    from_above = is_at_or_above[is_cover.sum(axis=0) == 1]
    from_below = is_at_or_above.T[is_cover.sum(axis=1) == 1]
    for has_vector, direction in ((from_above, 1), (from_below, -1)):
        levels = direction * _count_vectors(has_vector)
        # In a poset that is no lattice, the irreducible concepts may not determine the order.
        if (levels[:, None] < levels)[is_cover].all():
            layout = _AdditiveSearch(covers, sizes, has_vector, levels - levels.min()).optimize()
            if layout is not None:
                yield layout


def _count_vectors(has_vector: BoolArray) -> Array:
    """The concept with all vectors may have far more than any other, and counts as having only one more."""
    counts = has_vector.sum(axis=0)
    return np.asarray(np.minimum(counts, np.sort(counts)[-2] + 1))


class _AdditiveSearch:
    """Coordinate descent on the vectors' steps, from several random starts at once."""

    def __init__(self, covers: Csr, sizes: LabelSizes, has_vector: BoolArray, levels: Array) -> None:
        self._has_vector = has_vector.astype(np.float64)
        self._levels = levels
        self._score = LayoutScore(covers, levels)
        self._min_spacing = sizes.compute_level_spacings(levels).max()
        self._level_pairs = np.nonzero(np.triu(np.equal.outer(levels, levels), 1))
        self._pair_distances = sum(sizes.half_widths[concepts] for concepts in self._level_pairs)

    def optimize(self) -> PixelLayout | None:
        vector_count = len(self._has_vector)
        step_limit = min(max(vector_count, _MIN_STEP_LIMIT), _MAX_STEP_LIMIT)
        choices = np.arange(-step_limit, step_limit + 1)
        trial_cost = _SWEEP_COUNT * vector_count * len(choices) * self._score.operation_count
        trial_count = min(int(_OPERATION_BUDGET / trial_cost), _MAX_TRIALS)
        if trial_count == 0:
            return None
        steps = np.random.default_rng(0).choice(choices, (trial_count, vector_count))
        for vector in list(range(vector_count)) * _SWEEP_COUNT:
            candidates = np.repeat(steps[:, None], len(choices), axis=1)
            candidates[:, :, vector] = choices
            scores, _ = self._evaluate(candidates.reshape(-1, vector_count))
            steps[:, vector] = choices[scores.reshape(trial_count, -1).argmin(axis=1)]
        scores, layouts = self._evaluate(steps)
        best = scores.argmin()
        return PixelLayout(layouts.x[best], layouts.y[best]) if scores[best] < _COINCIDENCE_COST else None

    def _evaluate(self, steps: Array) -> tuple[Float64Array, PixelLayout]:
        """Return a score and a layout for each row of steps. A step is as long as the labels require."""
        grid_x = steps @ self._has_vector
        left_concepts, right_concepts = self._level_pairs
        grid_distances = np.abs(grid_x[:, left_concepts] - grid_x[:, right_concepts])
        step_lengths = (self._pair_distances / np.maximum(grid_distances, 1)).max(axis=1, initial=0, keepdims=True)
        spacings = np.maximum(_MIN_SLOPE * step_lengths * np.abs(steps).max(axis=1, keepdims=True), self._min_spacing)
        layouts = PixelLayout(grid_x * step_lengths, spacings * self._levels)
        coincidence_counts = (grid_distances == 0).sum(axis=1)
        return self._score.evaluate(*layouts) + _COINCIDENCE_COST * coincidence_counts, layouts
