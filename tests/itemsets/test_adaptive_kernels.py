"""The kernels that mine adaptive itemsets from merged counts, on both backends and without Spark."""

from itertools import combinations_with_replacement

import numpy as np
import pytest

import fastfca as ff
from fastfca.backend.dispatch import kernels
from fastfca.backend.job import start_job
from fastfca.csr import Csr
from fastfca.kernel_types import AdaptiveConfig, CountedItemsets
from tests.examples import generate_baskets

BASKET_COUNT = 300
ITEM_COUNT = 12


def test_levelwise_mining_from_counts_equals_direct_mining(backend):
    baskets = ff.Baskets(generate_baskets(0, BASKET_COUNT, ITEM_COUNT, 9))._rows
    utilities = 1.0 + np.arange(ITEM_COUNT) % 4
    config = AdaptiveConfig(utilities, 0.001, 150)
    singletons_and_pairs = [set(pair) for pair in combinations_with_replacement(range(ITEM_COUNT), 2)]
    counted_itemsets = Csr.from_rows([], ITEM_COUNT)
    uncounted_itemsets = Csr.from_rows(singletons_and_pairs, ITEM_COUNT)
    with start_job("") as job:
        expected = kernels.mine_adaptive_itemsets(job, baskets, config)
        while uncounted_itemsets.row_count:
            counted_itemsets = Csr.concatenate([counted_itemsets, uncounted_itemsets])
            counts = CountedItemsets(counted_itemsets, kernels.count_itemsets(job, baskets, counted_itemsets))
            step = kernels.mine_adaptive_from_counts(job, counts, BASKET_COUNT, config, 0.0)
            uncounted_itemsets = step.uncounted_itemsets
    assert counted_itemsets.row_lengths.max() > 3
    assert sorted(step.result.itemsets.iter_rows()) == sorted(expected.itemsets.iter_rows())
    assert step.result.raised_threshold == pytest.approx(expected.raised_threshold)
