"""The layered layout: levels by rank, then simulated annealing for few crossings and clear edges.

The constants are empirical. They trade the quality of the picture against its width and the time to compute it.
"""

from collections.abc import Callable
from functools import cache

import numpy as np

from ...array_types import Array, Float64Array
from ...csr import Csr, expand_row_indices
from .layout_cost import LayoutCost
from .metrics import LabelSizes, PixelLayout

#: About the elementary steps that a layout may take in total.
OPERATION_BUDGET = 1.5e8
# What the NumPy calls for one move of one concept cost, in elementary steps.
_MOVE_OVERHEAD = 20_000
# A sweep moves every concept once. A small diagram is annealed in several trials at once, and the best is kept.
_MAX_SWEEPS = 60
_MAX_TRIALS = 4
# With fewer sweeps, a hot start would not cool down in time, so the search only descends.
_MIN_ANNEALING_SWEEPS = 10
# The temperature reaches 0 after this fraction of the sweeps.
_COOLING_FRACTION = 0.8
_NOISE_SCALE = 0.9
# The cost of two overlapping labels rises from the first of these to their sum as the layout cools.
_BASE_OVERLAP_COST = 1.5
_COLD_OVERLAP_COST = 40
_OVERLAP_COOLING_EXPONENT = 6
_BARYCENTER_ROUNDS = 12
_INITIAL_SPREAD = 1.15
# The candidate positions span somewhat more than the widest level, in steps of at least this many pixels.
_CANVAS_SPREAD = 1.2
_CANVAS_MARGIN = 40
_GRID_STEP = 13
_MAX_GRID_STEPS_PER_SIDE = 30
# The spacing of levels is at least this fraction of half the widest level, or the edges would lie almost flat.
_SPACING_PER_HALF_WIDTH = 0.2


def compute_layered_layout(covers: Csr, sizes: LabelSizes) -> PixelLayout:
    levels = _assign_levels(covers)
    max_level_half_width = float(np.bincount(levels, sizes.half_widths).max())
    spacings = np.maximum(sizes.compute_level_spacings(levels), _SPACING_PER_HALF_WIDTH * max_level_half_width)
    y = np.concatenate([[0], np.cumsum(spacings)])[levels]
    return PixelLayout(_LayoutOptimizer(covers, levels, y, sizes.half_widths).optimize(), y)


def _assign_levels(covers: Csr) -> Array:
    """Return each concept's level from the top: midway between the highest and the lowest that it could have."""
    concepts = range(covers.row_count)
    depths = np.zeros(covers.row_count, np.int64)
    for concept in concepts:
        lower_concepts = covers.get_row(concept)
        depths[lower_concepts] = np.maximum(depths[lower_concepts], depths[concept] + 1)
    heights = np.zeros(covers.row_count, np.int64)
    for concept in reversed(concepts):
        heights[concept] = heights[covers.get_row(concept)].max(initial=-1) + 1
    lowest_levels = depths.max(initial=0) - heights
    _, levels = np.unique((depths + lowest_levels) // 2, return_inverse=True)
    return levels


class _LayoutOptimizer:
    """In its methods, `x` has a row for each trial and a column for each concept, unless it is that of one trial."""

    def __init__(self, covers: Csr, levels: Array, y: Float64Array, half_widths: Float64Array) -> None:
        self._concepts = range(covers.row_count)
        self._y = y
        self._half_widths = half_widths
        self._edge_uppers = expand_row_indices(covers.indptr)
        self._edge_lowers = covers.indices
        level_count = int(levels.max(initial=-1)) + 1
        self._concepts_by_level = [np.flatnonzero(levels == level) for level in range(level_count)]
        #: For each concept: the others on its level, and those that share an edge with it.
        self._level_peers = []
        self._neighbours = []
        for concept in self._concepts:
            level_concepts = self._concepts_by_level[levels[concept]]
            self._level_peers.append(level_concepts[level_concepts != concept])
            upper_neighbours = self._edge_uppers[self._edge_lowers == concept]
            self._neighbours.append(np.concatenate([upper_neighbours, covers.get_row(concept)]))
        self._level_spacing = float(np.diff(np.unique(y)).mean()) if level_count > 1 else 1.0
        level_half_widths = [float(half_widths[concepts].sum()) for concepts in self._concepts_by_level]
        canvas_half_width = max(level_half_widths, default=0) * _CANVAS_SPREAD + _CANVAS_MARGIN
        step_count = min(int(canvas_half_width / _GRID_STEP), _MAX_GRID_STEPS_PER_SIDE)
        self._grid = np.linspace(-canvas_half_width, canvas_half_width, 2 * step_count + 1)
        self._random = np.random.default_rng(0)

    def optimize(self) -> Float64Array:
        move_costs = (len(self._grid) * self._build_cost(concept).operation_count for concept in self._concepts)
        sweep_cost = sum(move_cost + _MOVE_OVERHEAD for move_cost in move_costs)
        affordable_sweeps = int(OPERATION_BUDGET / max(sweep_cost, 1))
        get_cost: Callable[[int], LayoutCost] = self._build_cost
        # The costs of a large diagram would take too much memory to keep.
        if affordable_sweeps >= _MIN_ANNEALING_SWEEPS:
            get_cost = cache(get_cost)
        trial_count = min(max(affordable_sweeps // _MAX_SWEEPS, 1), _MAX_TRIALS)
        x = np.array([self._create_initial_layout() for _ in range(trial_count)])
        self._run_annealing(x, get_cost, min(affordable_sweeps, _MAX_SWEEPS))
        for trial_x in x:
            self._remove_overlaps(trial_x)
        if trial_count == 1:
            return np.asarray(x[0])
        total_costs = sum(get_cost(concept).evaluate(x, x[:, [concept]]) for concept in self._concepts)
        return np.asarray(x[np.argmin(total_costs)])

    def _build_cost(self, concept: int) -> LayoutCost:
        is_other_edge = (self._edge_uppers != concept) & (self._edge_lowers != concept)
        other_edges = self._edge_uppers[is_other_edge], self._edge_lowers[is_other_edge]
        return LayoutCost(concept, self._neighbours[concept], other_edges, self._y, self._level_spacing)

    def _create_initial_layout(self) -> Float64Array:
        """The barycenter heuristic: order each level by the mean position of each concept's neighbours."""
        x = self._random.normal(size=len(self._y))
        down_and_up = [*self._concepts_by_level, *reversed(self._concepts_by_level)]
        for _ in range(_BARYCENTER_ROUNDS):
            for concepts in down_and_up:
                neighbour_sets = [self._neighbours[concept] for concept in concepts]
                x[concepts] = [x[neighbours].sum() / max(len(neighbours), 1) for neighbours in neighbour_sets]
                order, packed_x = self._pack_level(x, concepts)
                x[order] = (packed_x - self._half_widths[order].sum()) * _INITIAL_SPREAD
        return x

    def _run_annealing(self, x: Float64Array, get_cost: Callable[[int], LayoutCost], sweep_count: int) -> None:
        trials = np.arange(len(x))
        grid_x = np.tile(self._grid, (len(x), 1))
        is_descent_only = sweep_count < _MIN_ANNEALING_SWEEPS
        for sweep_number in range(1, sweep_count + 1):
            temperature = 0 if is_descent_only else max(1 - sweep_number / (_COOLING_FRACTION * sweep_count), 0)
            overlap_cost = _BASE_OVERLAP_COST + _COLD_OVERLAP_COST * (1 - temperature) ** _OVERLAP_COOLING_EXPONENT
            for concept in self._random.permutation(len(self._y)).tolist():
                # A descent may also leave a concept where it is.
                candidate_x = np.hstack([grid_x, x[:, [concept]]]) if is_descent_only else grid_x
                costs = get_cost(concept).evaluate(x, candidate_x)
                costs += self._measure_overlap(concept, x, candidate_x) * overlap_cost
                # The minimum under Gumbel noise is a sample from the Boltzmann distribution.
                costs -= _NOISE_SCALE * temperature * self._random.gumbel(size=candidate_x.shape)
                x[:, concept] = candidate_x[trials, costs.argmin(axis=1)]

    def _measure_overlap(self, concept: int, x: Float64Array, candidate_x: Float64Array) -> Float64Array:
        """Return, for each candidate, the number of labels that it overlaps plus the relative depth of each overlap."""
        peers = self._level_peers[concept]
        half_width = self._half_widths[concept]
        distances = np.abs(candidate_x[:, :, None] - x[:, None, peers])
        depths = half_width + self._half_widths[peers] - distances
        return np.asarray(((depths > 0) * (1 + depths / half_width)).sum(axis=2))

    def _remove_overlaps(self, x: Float64Array) -> None:
        """Push apart whatever still overlaps in one trial, by as much to the left as to the right."""
        for concepts in self._concepts_by_level:
            order, packed_x = self._pack_level(x, concepts)
            offsets = x[order] - packed_x
            pushed_right = np.maximum.accumulate(offsets)
            pushed_left = np.minimum.accumulate(offsets[::-1])[::-1]
            x[order] = packed_x + (pushed_right + pushed_left) / 2

    def _pack_level(self, x: Float64Array, concepts: Array) -> tuple[Array, Float64Array]:
        """Return a level's concepts from left to right, and their positions if packed from 0 without any space."""
        order = concepts[np.argsort(x[concepts], kind="stable")]
        half_widths = self._half_widths[order]
        return order, 2 * np.cumsum(half_widths) - half_widths
