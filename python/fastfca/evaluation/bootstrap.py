"""The percentile bootstrap interval of a mean."""

import numpy as np

from ..array_types import Float64Array
from ..validation import Interval

# The quantiles of a 95% interval.
_QUANTILES = (0.025, 0.975)
_RESAMPLE_COUNT = 2000
# Each value is replaced by the mean of its bin, so that a resample is one multinomial draw for any number of users.
# With this many bins, that changes the width of the interval by less than the resampling error does.
_BIN_COUNT = 32


def compute_mean_interval(values: Float64Array) -> Interval:
    """Return the 95% interval of the mean of one or more values. The seed is fixed."""
    edges = np.linspace(values.min(), values.max(), _BIN_COUNT + 1)
    bin_indices = np.searchsorted(edges[1:-1], values)
    bin_sizes = np.bincount(bin_indices)
    is_occupied = bin_sizes > 0
    bin_means = np.bincount(bin_indices, values)[is_occupied] / bin_sizes[is_occupied]
    probabilities = bin_sizes[is_occupied] / len(values)
    resampled_sizes = np.random.default_rng(0).multinomial(len(values), probabilities, _RESAMPLE_COUNT)
    low, high = np.quantile((resampled_sizes * bin_means).sum(axis=1) / len(values), _QUANTILES)
    return float(low), float(high)
