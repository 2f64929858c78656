"""Fisher's exact test for many 2 × 2 contingency tables at once."""

import math

import numpy as np

from ..array_types import Array, BoolArray, Float64Array
from ..backend.array_ops import factorize

# Dropping the finished tables costs about as much as this many terms. A finished tail only adds zeros meanwhile.
_TERMS_PER_ROUND = 8
# A smaller term, relative to the first, cannot change a float64 sum.
_NEGLIGIBLE_TERM = 1e-17


def compute_p_values(
    basket_count: float, counts_a: Float64Array, counts_b: Float64Array, joint_counts: Float64Array
) -> Float64Array:
    """Return the probability that independent itemsets with these counts share `joint_counts` baskets or more.

    The terms of a hypergeometric tail shrink quickly away from the mean. So the upper tail is summed where the joint
    count is above the mean, and otherwise the lower tail is summed and subtracted from 1.
    """
    # The order of the sides must not change the rounding.
    smaller_counts = np.minimum(counts_a, counts_b)
    larger_counts = np.maximum(counts_a, counts_b)
    is_upper_tail = joint_counts * basket_count > smaller_counts * larger_counts
    first_joint_counts = np.where(is_upper_tail, joint_counts, joint_counts - 1)

    # The table of the first term: the baskets with both or neither itemset, and those with only one.
    neither_counts = basket_count - smaller_counts - larger_counts + first_joint_counts
    diagonal_cells = np.array([first_joint_counts, neither_counts])
    off_diagonal_cells = np.array([smaller_counts - first_joint_counts, larger_counts - first_joint_counts])
    is_possible = diagonal_cells.min(axis=0, initial=0) >= 0
    margins = (smaller_counts, basket_count - smaller_counts, larger_counts, basket_count - larger_counts)
    log_numerators = sum(map(_compute_log_factorials, margins)) - math.lgamma(basket_count + 1)
    cells = (*diagonal_cells, *off_diagonal_cells)
    log_denominators = sum(_compute_log_factorials(np.maximum(cell, 0)) for cell in cells)
    first_terms = np.exp(log_numerators - log_denominators) * is_possible

    growing_cells = np.where(is_upper_tail, diagonal_cells, off_diagonal_cells)
    shrinking_cells = np.where(is_upper_tail, off_diagonal_cells, diagonal_cells)
    tails = first_terms * _sum_relative_terms(growing_cells, shrinking_cells, is_possible)
    return np.asarray(np.where(is_upper_tail, tails, 1 - tails).clip(0, 1))


def _compute_log_factorials(values: Array) -> Float64Array:
    distinct_values, codes = factorize(values)
    return np.array([math.lgamma(value + 1) for value in distinct_values.tolist()], np.float64)[codes]


def _sum_relative_terms(growing_cells: Array, shrinking_cells: Array, is_possible: BoolArray) -> Float64Array:
    """Sum each tail, in units of its first term. From term to term, two cells grow by 1 and two shrink by 1."""
    sums = np.ones(len(is_possible))
    active_tables = np.flatnonzero(is_possible)
    terms = np.ones(len(active_tables))
    growing_cells = growing_cells[:, active_tables]
    shrinking_cells = shrinking_cells[:, active_tables]
    while len(active_tables):
        round_sums = np.zeros(len(active_tables))
        for _ in range(_TERMS_PER_ROUND):
            growing_cells += 1
            terms *= shrinking_cells[0] * shrinking_cells[1] / (growing_cells[0] * growing_cells[1])
            shrinking_cells -= 1
            round_sums += terms
        sums[active_tables] += round_sums
        is_active = terms > _NEGLIGIBLE_TERM
        active_tables = active_tables[is_active]
        terms = terms[is_active]
        growing_cells = growing_cells[:, is_active]
        shrinking_cells = shrinking_cells[:, is_active]
    return sums
