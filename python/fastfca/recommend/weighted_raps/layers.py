"""The two item × item matrices, or layers, of which a vote's weight is a mix."""

import math
from dataclasses import dataclass
from operator import add

import numpy as np

from ...array_types import Array, BoolArray, Float32Array, Float64Array, Int32Array
from ...backend.array_ops import gather, invert_permutation
from ...backend.csr_ops import SortedCoo
from ...backend.dispatch import kernels
from ...csr import Csr, expand_row_indices
from ...kernel_types import Job, Pruning, RegressionProblem, TransitionWindow, WeightMatrix
from .corpus import Corpus
from .histories import Histories
from .item_sums import ItemSums

#: The part of the ridge that is the same for all items, in units of the noise in XᵀX.
NOISE_RIDGE_FACTOR = 2.5
#: The part of an item's ridge that grows with its own ratings, as under dropout.
DIAGONAL_RIDGE_FACTOR = 0.4
#: Sequence weights are divided by these powers of the popularity of the voting and the recommended item.
VOTER_EXPONENT = 0.5
TARGET_EXPONENT = 0.3
#: A regression row keeps the largest weights after division by this power of the recommended item's popularity.
REGRESSION_TARGET_EXPONENT = 0.1
TRANSITION_WINDOW = TransitionWindow(max_gap=20.0, backward_weight=0.15)
#: The entries of a row of each layer. More change the lists very little.
MAX_REGRESSION_VOTES = 256
MAX_SEQUENCE_VOTES = 128
#: In a wide catalogue, rows are shorter (down to the minimum), so that a layer has about this many entries.
MAX_LAYER_ENTRIES = 1 << 24
MIN_ROW_VOTES = 16
#: The regression holds two float32 tables of items × head items.
_REGRESSION_CELL_BYTES = 8


@dataclass(frozen=True)
class LayerBuilder:
    job: Job
    #: Without dislikes, which are no evidence that two items go together.
    corpus: Corpus
    sums: ItemSums
    #: The items whose votes are needed.
    is_voter: BoolArray
    max_table_bytes: int

    def build_sequence_layer(self) -> WeightMatrix:
        def compute(job: Job, histories: Histories, pruning: Pruning) -> WeightMatrix:
            assert histories.ages is not None
            matrix = WeightMatrix(histories.rows, histories.confidences)
            return kernels.sum_transitions(job, matrix, histories.ages, TRANSITION_WINDOW, sum_bounds, pruning)

        sum_bounds = _compute_sum_bounds(self.corpus.aggregate(_sum_squares, add))
        pruning = self._plan_pruning(MAX_SEQUENCE_VOTES, TARGET_EXPONENT)
        return self._divide_by_popularity(self.corpus.sum_pruned(compute, pruning, self.sums.pair_counts))

    def build_regression_layer(self, penalty: float, length_discount: float, max_head_size: int) -> WeightMatrix:
        """The kernels need the head first, so this works on the rated items by descending popularity."""
        sums = self.sums
        has_evidence = sums.preference_sums > 0
        if not has_evidence.any():
            return build_empty_layer(len(has_evidence))
        item_order = np.argsort(np.where(has_evidence, -sums.rating_counts, 0), kind="stable").astype(np.int32)
        item_ranks = invert_permutation(item_order)
        item_order = item_order[: np.count_nonzero(has_evidence)]
        item_count = len(item_order)
        max_stored_size = self.max_table_bytes // (_REGRESSION_CELL_BYTES * item_count)
        head_size = max(1, min(item_count, max_head_size, max_stored_size))

        def sort_by_rank(histories: Histories) -> Histories:
            rows, values = histories.build_matrix(length_discount / 2)
            ranks = gather(item_ranks, rows.indices)
            pairs = SortedCoo.from_pairs(expand_row_indices(rows.indptr), ranks, (rows.row_count, item_count))
            confidences = pairs.permute(values)
            return Histories(pairs.csr, confidences, confidences, None, None, None, None)

        def compute_gram(job: Job, histories: Histories) -> Float32Array:
            return kernels.compute_gram(job, WeightMatrix(histories.rows, histories.confidences), head_size, sum_bounds)

        def compute_tail_products(job: Job, histories: Histories, pruning: Pruning) -> WeightMatrix:
            is_in_tail = histories.rows.indices >= head_size
            matrix = WeightMatrix(histories.rows.filter_entries(is_in_tail), histories.confidences[is_in_tail])
            return kernels.multiply_top_k(job, matrix, matrix, sum_bounds, pruning)

        ranked_corpus = self.corpus.transform(sort_by_rank)
        # A pair of tail items costs a dot product, and matters as far as the tail does.
        max_tail_votes = max(MIN_ROW_VOTES, int(sums.compute_tail_fraction(head_size) * MAX_REGRESSION_VOTES))
        tail_pruning = _reorder(self._plan_pruning(max_tail_votes, TARGET_EXPONENT), item_order)
        diagonal = ranked_corpus.aggregate(_sum_squares, add)
        sum_bounds = _compute_sum_bounds(diagonal)
        problem = RegressionProblem(
            head_size=head_size,
            tail_products=ranked_corpus.sum_pruned(compute_tail_products, tail_pruning, sums.pair_counts[item_order]),
            gram=ranked_corpus.sum_dense(compute_gram, (item_count, head_size)),
            diagonal=(diagonal + _compute_ridge(diagonal, sums.user_count, penalty)).astype(np.float32),
        )
        pruning = _reorder(self._plan_pruning(MAX_REGRESSION_VOTES, REGRESSION_TARGET_EXPONENT), item_order)
        weights = kernels.solve_regression(self.job, problem, pruning)
        del problem
        return self._normalize(relabel_items(weights, item_order, len(item_ranks)))

    def _plan_pruning(self, max_row_votes: int, target_exponent: float) -> Pruning:
        """Popular items vote more often, so they get more of a layer's entries."""
        row_weights = np.sqrt(self.sums.rating_counts)
        row_limits = (MAX_LAYER_ENTRIES * row_weights / row_weights.sum()).clip(MIN_ROW_VOTES, max_row_votes)
        column_weights = self.sums.popularities**-target_exponent
        return Pruning(np.where(self.is_voter, row_limits, 0).astype(np.int32), column_weights.astype(np.float32))

    def _divide_by_popularity(self, layer: WeightMatrix) -> WeightMatrix:
        popularities = self.sums.popularities
        layer.values[:] *= (popularities**-VOTER_EXPONENT).astype(np.float32).repeat(layer.structure.row_lengths)
        scale_columns(layer, popularities**-TARGET_EXPONENT)
        return self._normalize(layer)

    def _normalize(self, layer: WeightMatrix) -> WeightMatrix:
        """Scale a layer in place so that the row of an average rating has a Euclidean norm of 1."""
        rows = layer.structure
        is_filled = rows.row_lengths > 0
        if is_filled.any():
            norms = np.sqrt(np.add.reduceat(np.square(layer.values), rows.indptr[:-1][is_filled]))
            layer.values[:] /= np.float32(np.average(norms, weights=self.sums.rating_counts[is_filled]))
        return layer


def _sum_squares(histories: Histories) -> Array:
    return np.bincount(histories.rows.indices, np.square(histories.confidences), histories.rows.column_count)


def _compute_sum_bounds(diagonal: Float64Array) -> Float32Array:
    """Return, for each row of XᵀX, a power of 2 that none of its entries exceeds (by Cauchy-Schwarz)."""
    _, exponents = np.frexp(np.sqrt(diagonal * diagonal.max()))
    bounds: Float32Array = np.ldexp(np.float32(1), exponents)
    return bounds


def _compute_ridge(diagonal: Float64Array, user_count: int, penalty: float) -> Float64Array:
    """Noise in XᵀX grows with the root of a typical item's diagonal entry and of a typical user's squared norm."""
    typical_diagonal = (diagonal**2).sum() / diagonal.sum()
    noise_level = math.sqrt(typical_diagonal * diagonal.sum() / user_count)
    return NOISE_RIDGE_FACTOR * penalty * noise_level + DIAGONAL_RIDGE_FACTOR * diagonal


def _reorder(pruning: Pruning, item_order: Int32Array) -> Pruning:
    return Pruning(pruning.row_limits[item_order], pruning.column_weights[item_order])


def build_empty_layer(item_count: int) -> WeightMatrix:
    rows = Csr(np.zeros(item_count + 1, np.int64), np.zeros(0, np.int32), item_count)
    return WeightMatrix(rows, np.zeros(0, np.float32))


def relabel_items(matrix: WeightMatrix, items: Int32Array, item_count: int) -> WeightMatrix:
    """Return the matrix in which row and column k have moved to `items[k]`."""
    rows = matrix.structure
    pairs = SortedCoo.from_pairs(items.repeat(rows.row_lengths), gather(items, rows.indices), (item_count, item_count))
    return WeightMatrix(pairs.csr, pairs.permute(matrix.values))


def scale_columns(matrix: WeightMatrix, factors: Array) -> None:
    matrix.values[:] *= gather(factors.astype(np.float32), matrix.structure.indices)
