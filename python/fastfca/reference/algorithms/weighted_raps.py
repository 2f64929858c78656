"""Weighted RAPS, which is fastfca's own model. docs/methods.md defines its inputs.

    score(j) = Σ input(i) × weight(i, j), over the user's items i and the layers of weights

The layers are made from the Gram matrix G = XᵀX, from the transitions between items, and from a ridge regression in
the closed form of EASE (Steck 2019), extended to the items beyond the most rated ones (the head).
"""

import heapq
from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from math import sumprod
from typing import NamedTuple

from .ratings import SparseVector

DenseMatrix = list[list[float]]

#: Iterates over the elimination steps, and may report progress on the way.
StepTracker = Callable[[range], Iterable[int]]


def multiply_vector(vector: SparseVector, rows: list[SparseVector]) -> SparseVector:
    """Return vector × matrix. For column i of X and the rows of X, that is row i of G."""
    product: SparseVector = {}
    for row_index, factor in vector.items():
        for column_index, value in rows[row_index].items():
            product[column_index] = product.get(column_index, 0.0) + factor * value
    return product


def prune_row(row: SparseVector, i: int, limit: int, column_weights: list[float]) -> SparseVector:
    """Return the `limit` entries of row `i` with the largest |value| × column weight, by ascending column.

    The diagonal and zeros are omitted. Among equal entries, the lower column wins.
    """
    sort_keys = ((-abs(value) * column_weights[j], j) for j, value in row.items() if j != i and value)
    top_columns = [j for _, j in heapq.nsmallest(limit, sort_keys)]
    return {j: row[j] for j in sorted(top_columns)}


def iter_transitions(ages: SparseVector, max_gap: float, backward_weight: float) -> Iterator[tuple[int, int, float]]:
    """Yield (i, j, direction weight / gap) for the pairs of one user's items that are at most `max_gap` apart."""
    tie_counts = Counter(ages.values())
    for i, age in ages.items():
        for j, other_age in ages.items():
            if age == other_age:
                # The mean distance of two of them in a random order, in which either direction is as likely.
                gap = (tie_counts[age] + 1) / 3
                direction_weight = (1 + backward_weight) / 2
            else:
                gap = abs(age - other_age)
                direction_weight = 1 if other_age < age else backward_weight
            if gap <= max_gap:
                yield i, j, direction_weight / gap


class Regression:
    """weight(i, j) is the coefficient of i in the ridge regression of j on i and the other head items.

    The head is the first items. `gram` has G(i, h) for each item i and head item h, and `diagonal` has G(i, i) plus the
    ridge. Two items without a co-rater get no weight, so every vote has supporters.
    """

    def __init__(self, gram: DenseMatrix, diagonal: list[float], track_steps: StepTracker = iter) -> None:
        self.gram = gram
        self.diagonal = diagonal
        self.head = range(len(gram[0]))
        self.tail = range(len(self.head), len(gram))
        ridged_gram = [[diagonal[i] if i == j else gram[i][j] for j in self.head] for i in self.head]
        #: P.
        self.inverse = invert_in_place(ridged_gram, track_steps)
        #: B(i): the coefficients of the regression of tail item i on the head.
        self.coefficients = {i: [sumprod(row, gram[i]) for row in self.inverse] for i in track_steps(self.tail)}

    def compute_row(self, i: int, tail_products: SparseVector) -> SparseVector:
        """Return the weights of item i. `tail_products` has G(i, j) for the tail items j that a tail item votes for."""
        gram = self.gram
        p = self.inverse
        if i in self.head:
            for_head = {j: -p[i][j] / p[j][j] for j in self.head if gram[i][j]}
            return for_head | {j: self.coefficients[j][i] for j in self.tail if gram[j][i]}
        b = self.coefficients[i]
        # What the head does not explain of i's variance, and below of its covariance with j.
        variance = self.diagonal[i] - sumprod(b, gram[i])
        for_head = {j: b[j] / (variance * p[j][j] + b[j] ** 2) for j in self.head if gram[i][j]}
        return for_head | {j: (product - sumprod(b, gram[j])) / variance for j, product in tail_products.items()}


def invert_in_place(matrix: DenseMatrix, track_steps: StepTracker) -> DenseMatrix:
    """Invert by Gauss-Jordan elimination, and return `matrix`. A positive definite matrix needs no row exchanges."""
    for k in track_steps(range(len(matrix))):
        pivot = matrix[k][k]
        matrix[k][k] = 1.0
        pivot_row = [value / pivot for value in matrix[k]]
        matrix[k] = pivot_row
        for i, row in enumerate(matrix):
            factor = row[k]
            if i != k and factor:
                row[k] = 0.0
                matrix[i] = [value - factor * pivot_value for value, pivot_value in zip(row, pivot_row, strict=True)]
    return matrix


class VoteTable(NamedTuple):
    """The finished weights: the layers for each of a rating's two inputs, and each item's vote for itself."""

    long_term: list[list[SparseVector]]
    short_term: list[list[SparseVector]]
    repeat_weights: list[float]

    def compute_votes(self, i: int, long_term_input: float, short_term_input: float) -> SparseVector:
        """Return what a rating of item i adds to the score of each item."""
        inputs = [long_term_input] * len(self.long_term) + [short_term_input] * len(self.short_term)
        votes = multiply_vector(dict(enumerate(inputs)), [layer[i] for layer in self.long_term + self.short_term])
        votes[i] = self.repeat_weights[i] * long_term_input**3
        return votes


def select_candidates(layer_scores: list[SparseVector], column_weights: list[float], limit: int) -> list[int]:
    """Return the items of highest positive priority: the column weight times the sum of the layers' relative scores."""
    sums: SparseVector = {}
    for scores in layer_scores:
        max_score = max(scores.values(), default=0)
        if max_score > 0:
            sums |= {j: sums.get(j, 0.0) + score / max_score for j, score in scores.items()}
    sort_keys = ((-total * column_weights[j], j) for j, total in sums.items())
    return [j for key, j in heapq.nsmallest(limit, sort_keys) if key < 0]
