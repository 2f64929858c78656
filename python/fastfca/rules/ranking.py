"""Ordering rules."""

import numpy as np

from ..array_types import Float64Array, Int32Array, Int64Array
from ..backend.array_ops import gather

_INT64_MAX = 2**63 - 1


def argsort_descending(values: Float64Array) -> Int32Array:
    """Return the stable sort order with the largest value first and NaN last.

    NumPy's vectorized sort is far faster than its stable argsort. So each key's high bits are sorted with its position
    packed into the low bits, and the order is corrected if any keys differ only in the bits that were replaced.
    """
    keys = _compute_descending_keys(values)
    position_mask = (1 << len(keys).bit_length()) - 1
    packed = keys & ~position_mask
    packed |= np.arange(len(keys))
    packed.sort()
    packed &= position_mask
    approximate_order = packed.astype(np.int32)
    ordered_keys = gather(keys, approximate_order)
    if (ordered_keys[1:] >= ordered_keys[:-1]).all():
        return approximate_order
    return approximate_order[np.argsort(ordered_keys, kind="stable")]


def _compute_descending_keys(values: Float64Array) -> Int64Array:
    """Return integers that ascend as the values descend."""
    if values.min(initial=1) > 0:
        # The bit patterns of positive floats sort as their values do.
        return ~values.view(np.int64)
    # Subtracting from 0.0 negates without producing -0.0.
    keys = (0.0 - values).view(np.int64)
    # The bit patterns of negative floats sort in reverse, so all but their sign bit is flipped.
    keys ^= (keys >> 63) & np.int64(_INT64_MAX)
    keys[np.isnan(values)] = _INT64_MAX
    return keys
