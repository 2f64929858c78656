"""Sorting, searching and encoding flat arrays, in NumPy or in a kernel where that is faster."""

import numpy as np

from ..array_types import Array, BoolArray, Int32Array, Int64Array
from ..kernel_types import IntegerFactorization
from .dispatch import kernels
from .job import start_array_job

# For fewer indices, starting a job costs more than the kernel saves.
_KERNEL_GATHER_MIN_LENGTH = 1 << 13
_INT64_VALUE_BITS = 63


def encode_pairs(major: Array, minor: Array, minor_count: int) -> Int64Array:
    """Return one integer for each pair, which sorts as the pairs do. Each of `minor` must be below `minor_count`."""
    keys = major.astype(np.int64)
    keys *= minor_count
    keys += minor
    return keys


def argsort_stable(keys: Array) -> Int64Array:
    """Return the stable sort order of non-negative integers."""
    position_bits = len(keys).bit_length()
    if len(keys) == 0 or int(keys.max()).bit_length() + position_bits > _INT64_VALUE_BITS:
        return np.argsort(keys, kind="stable")
    # With the position in the low bits, NumPy's vectorized unstable sort gives the stable order.
    packed = keys.astype(np.int64)
    packed <<= position_bits
    packed |= np.arange(len(keys))
    packed.sort()
    packed &= (1 << position_bits) - 1
    return packed


def mask_run_starts(values: Array) -> BoolArray:
    """Flag the first of each run of equal values."""
    is_run_start = np.ones(len(values), bool)
    np.not_equal(values[1:], values[:-1], out=is_run_start[1:])
    return is_run_start


def find_first_occurrences(values: Array) -> Array:
    """Return the ascending positions at which a value occurs for the first time."""
    _, first_positions = np.unique(values, return_index=True)
    return np.sort(first_positions)


def invert_permutation(permutation: Array) -> Int32Array:
    inverse = np.empty(len(permutation), np.int32)
    inverse[permutation] = np.arange(len(permutation), dtype=np.int32)
    return inverse


def gather(values: Array, indices: Array) -> Array:
    """Return `values[indices]`, for elements of 4 or 8 bytes and non-negative indices."""
    if len(indices) < _KERNEL_GATHER_MIN_LENGTH or indices.dtype != np.int32:
        return values.take(indices)
    # NumPy would first copy the indices to int64.
    with start_array_job("Gathering", len(indices)) as job:
        integer_view = np.ascontiguousarray(values).view(f"i{values.itemsize}")
        gathered = kernels.gather(job, integer_view, np.ascontiguousarray(indices))
    return gathered.view(values.dtype)


def find_sorted(sorted_values: Array, queries: Array) -> Int64Array:
    """Return the position of each query in `sorted_values`, or -1."""
    if len(sorted_values) == 0:
        return np.full(len(queries), -1)
    positions = np.minimum(sorted_values.searchsorted(queries), len(sorted_values) - 1)
    return np.where(sorted_values[positions] == queries, positions, -1)


def factorize(integers: Array) -> IntegerFactorization:
    """Return the ascending distinct values and each value's index among them, as `np.unique` with the inverse does."""
    dtype = np.int32 if integers.dtype == np.int32 else np.int64
    integers = np.ascontiguousarray(integers, dtype)
    with start_array_job("Encoding", len(integers)) as job:
        return kernels.factorize_integers(job, integers)
