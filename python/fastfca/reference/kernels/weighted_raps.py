"""The Weighted RAPS model, and the item × item matrices that its votes are made from.

Sums are in double precision here, so `sum_bounds` is not needed to keep them independent of their order.
"""

import struct
from collections.abc import Callable, Iterable
from functools import partial

import numpy as np

from ...array_types import Array, Float32Array, Float64Array
from ...csr import Csr
from ...kernel_types import (
    INPUT_VARIANT_COUNT,
    CandidateScores,
    Job,
    Pruning,
    Query,
    RegressionProblem,
    SparseMatrix,
    TransitionWindow,
    Votes,
    WeightMatrix,
)
from ..algorithms import weighted_raps
from ..algorithms.ratings import RatingMatrix, SparseVector, Term, transpose_matrix
from .conversion import to_rating_matrix, to_sparse_rows
from .model import Model
from .runtime import track_progress


class WeightedRapsModel(Model):
    def __init__(self, ratings: RatingMatrix, inputs: list[SparseVector], votes: Votes) -> None:
        super().__init__(ratings, profiles=inputs)
        self.votes = votes
        self.table = weighted_raps.VoteTable(
            long_term=[_to_rows(*layer) for layer in votes.long_term],
            short_term=[_to_rows(*layer) for layer in votes.short_term],
            repeat_weights=votes.repeat_weights.tolist(),
        )

    def score_items(self, profile: SparseVector, query: Query) -> dict[int, float]:
        votes = [self._compute_votes(item, packed_inputs) for item, packed_inputs in profile.items()]
        scores = weighted_raps.multiply_vector(dict.fromkeys(range(len(votes)), 1.0), votes)
        return {item: score for item, score in scores.items() if score > 0 and item not in profile}

    def compute_terms(self, profile: SparseVector, item: int, user: int | None) -> Iterable[Term]:
        for rated_item, packed_inputs in profile.items():
            if vote := self._compute_votes(rated_item, packed_inputs).get(item):
                yield Term(rated_item, vote, self.ratings.find_co_raters(rated_item, item, excluded_user=user))

    def copy_votes(self) -> Votes | None:
        return self.votes

    def _compute_votes(self, item: int, packed_inputs: float) -> SparseVector:
        return self.table.compute_votes(item, *struct.unpack("ff", struct.pack("d", packed_inputs)))


def compute_gram(job: Job, matrix: WeightMatrix, head_size: int, sum_bounds: Float32Array) -> Float32Array:
    x = RatingMatrix(_to_rows(*matrix), matrix.structure.column_count)
    gram = np.zeros((len(x.by_item), head_size), np.float32)
    for item, column in enumerate(track_progress(job, x.by_item)):
        gram_row = weighted_raps.multiply_vector(column, x.by_user)
        end = min(item + 1, head_size)
        gram[item, :end] = [gram_row.get(head_item, 0.0) for head_item in range(end)]
    return gram.ravel()


def multiply_top_k(
    job: Job, left: WeightMatrix, right: WeightMatrix, sum_bounds: Float32Array, pruning: Pruning
) -> WeightMatrix:
    left_columns = transpose_matrix(_to_rows(*left), left.structure.column_count)
    right_rows = _to_rows(*right)
    return _build_pruned_matrix(
        job, pruning, lambda item: weighted_raps.multiply_vector(left_columns[item], right_rows)
    )


def sum_transitions(
    job: Job,
    matrix: WeightMatrix,
    ages: Float32Array,
    window: TransitionWindow,
    sum_bounds: Float32Array,
    pruning: Pruning,
) -> WeightMatrix:
    sums: list[SparseVector] = [{} for _ in range(matrix.structure.column_count)]
    for x, user_ages in zip(track_progress(job, _to_rows(*matrix)), _to_rows(matrix.structure, ages), strict=True):
        for i, j, weight in weighted_raps.iter_transitions(user_ages, window.max_gap, window.backward_weight):
            sums[i][j] = sums[i].get(j, 0.0) + x[i] * x[j] * weight
    return _build_pruned_matrix(job, pruning, sums.__getitem__)


def solve_regression(job: Job, problem: RegressionProblem, pruning: Pruning) -> WeightMatrix:
    gram = problem.gram.reshape(-1, problem.head_size).tolist()
    for i in range(problem.head_size):
        for j in range(i):
            gram[j][i] = gram[i][j]
    regression = weighted_raps.Regression(gram, problem.diagonal.tolist(), partial(track_progress, job))
    tail_products = _to_rows(*problem.tail_products)
    return _build_pruned_matrix(job, pruning, lambda item: regression.compute_row(item, tail_products[item]))


def score_candidates(
    job: Job,
    histories: Csr,
    layers: list[tuple[WeightMatrix, Float32Array]],
    column_weights: Float32Array,
    candidate_count: int,
) -> CandidateScores:
    items = np.full((histories.row_count, candidate_count), -1, np.int32)
    scores = np.zeros((*items.shape, len(layers), INPUT_VARIANT_COUNT), np.float32)
    weights = [_to_rows(*matrix) for matrix, _ in layers]
    variants = range(INPUT_VARIANT_COUNT)
    inputs = [
        [_to_rows(histories, values[variant::INPUT_VARIANT_COUNT]) for variant in variants] for _, values in layers
    ]
    item_weights = column_weights.tolist()
    for user in track_progress(job, range(histories.row_count)):
        # By layer and then by variant.
        user_scores = [
            [_score_unrated_items(profiles[user], layer_weights) for profiles in layer_inputs]
            for layer_weights, layer_inputs in zip(weights, inputs, strict=True)
        ]
        first_variants = [layer_scores[0] for layer_scores in user_scores]
        for slot, item in enumerate(weighted_raps.select_candidates(first_variants, item_weights, candidate_count)):
            items[user, slot] = item
            scores[user, slot] = [[variant.get(item, 0.0) for variant in layer_scores] for layer_scores in user_scores]
    return CandidateScores(items.ravel(), scores.ravel())


def fit_weighted_raps(job: Job, ratings: SparseMatrix, inputs: Float64Array, votes: Votes) -> Model:
    return WeightedRapsModel(to_rating_matrix(ratings), _to_rows(ratings.structure, inputs), votes)


def _score_unrated_items(profile: SparseVector, weights: list[SparseVector]) -> SparseVector:
    return {
        item: score for item, score in weighted_raps.multiply_vector(profile, weights).items() if item not in profile
    }


def _to_rows(structure: Csr, values: Array) -> list[SparseVector]:
    return to_sparse_rows(SparseMatrix(structure, values))


def _build_pruned_matrix(job: Job, pruning: Pruning, compute_row: Callable[[int], SparseVector]) -> WeightMatrix:
    column_weights = pruning.column_weights.tolist()
    rows = [
        weighted_raps.prune_row(compute_row(item), item, limit, column_weights) if limit else {}
        for item, limit in enumerate(track_progress(job, pruning.row_limits.tolist()))
    ]
    values = np.array([value for row in rows for value in row.values()], np.float32)
    return WeightMatrix(Csr.from_rows(rows, len(rows)), values)
