"""A lower confidence bound for a rule, corrected for the number of rules that could have been found."""

import math

import numpy as np

from ..array_types import Float64Array, Int32Array
from ..backend.dispatch import kernels
from ..backend.job import start_array_job

#: The probability that any rule of one length is significant by chance.
FAMILY_ERROR_RATE = 0.05


def compute_confidence_bounds(
    antecedent_counts: Int32Array, joint_counts: Int32Array, lengths: Int32Array, item_count: int
) -> Float64Array:
    """Return a lower bound on each rule's confidence, with a Bonferroni correction for all rules of its length."""
    max_length = int(lengths.max(initial=0))
    log_levels = np.array([_compute_log_level(item_count, length) for length in range(max_length + 1)])
    with start_array_job("Bounding confidences", len(lengths)) as job:
        return kernels.compute_proportion_bounds(job, joint_counts, antecedent_counts, lengths, log_levels)


def _compute_log_level(item_count: int, length: int) -> float:
    possible_rule_count = math.comb(item_count, length) * (2**length - 2)
    return math.log(FAMILY_ERROR_RATE) - math.log(max(possible_rule_count, 1))
