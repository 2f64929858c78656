"""The kernels that compute statistics for each partition of the data, on both backends and without Spark."""

import numpy as np
import pytest

import fastfca as ff
from fastfca.backend.csr_ops import count_column_entries
from fastfca.backend.dispatch import kernels
from fastfca.backend.job import start_job
from fastfca.kernel_types import SparseMatrix
from fastfca.recommend.internal_api import fit_from_statistics
from fastfca.recommend.local_partitions import build_local_partitions
from fastfca.recommend.training_data import MergedStatistics, TrainingData
from tests.examples import generate_ratings

RATINGS = ff.Ratings(generate_ratings(0, 60, 70, 900))


def compute_partition_statistics(model, entry_mask, item_range):
    matrix = SparseMatrix(RATINGS._rows.filter_entries(entry_mask), RATINGS._values[entry_mask])
    with start_job("") as job:
        if isinstance(model, ff.RAPS):
            return kernels.compute_raps_statistics(job, matrix, (4, 5), item_range)
        return kernels.compute_slope_one_statistics(job, matrix, model.scheme, (1, 5), item_range)


@pytest.mark.parametrize(
    ("model", "statistic_name", "merge"),
    [
        pytest.param(ff.RAPS(), "marks", np.bitwise_or, id="RAPS"),
        pytest.param(ff.SlopeOne(), "sums", np.add, id="basic Slope One"),
        pytest.param(ff.SlopeOne("bipolar"), "sums", np.add, id="bipolar Slope One"),
    ],
)
def test_model_from_merged_partition_statistics_equals_a_direct_fit(backend, model, statistic_name, merge):
    profile = {0: 5, 3: 1, 9: 4, 20: 5}
    expected = model.fit(RATINGS).recommend_for(profile, n=None)

    is_even_user = RATINGS._get_entries().users % 2 == 0
    blocks = []
    for item_range in [(0, 30), (30, RATINGS.n_items)]:
        even_statistics = compute_partition_statistics(model, is_even_user, item_range)
        odd_statistics = compute_partition_statistics(model, ~is_even_user, item_range)
        blocks.append(merge(even_statistics, odd_statistics))
    arrays = {statistic_name: np.concatenate(blocks)}
    rating_counts = count_column_entries(RATINGS._rows)
    statistics = MergedStatistics(RATINGS._items, rating_counts, RATINGS.scale, False, arrays)
    with start_job("") as job:
        partitions = build_local_partitions(job, TrainingData.from_ratings(RATINGS))
        fit_from_statistics(model, statistics, partitions, has_ratings=True, duplicates="last")

    assert model.recommend_for(profile, n=None).equals(expected)
