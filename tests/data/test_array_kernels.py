"""The CSR and gather kernels that the readers use agree with NumPy."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import fastfca as ff
from fastfca.backend.array_ops import encode_pairs, gather
from fastfca.backend.csr_ops import SortedCoo, count_column_entries
from fastfca.backend.dispatch import kernels
from fastfca.backend.job import start_job
from fastfca.csr import Csr, expand_row_indices

pytestmark = pytest.mark.usefixtures("backend")

# An upper bound on the column indices of every test.
COLUMN_COUNT = 1 << 30
# Enough indices for the kernels to use several threads.
LARGE_ROWS, LARGE_COLUMNS = np.random.default_rng(0).integers(0, 700, (2, 140_000), np.int32)


def assert_sorted_coo_matches_numpy(rows, columns, row_count):
    coo = SortedCoo.from_pairs(rows, columns, (row_count, COLUMN_COUNT))
    positions = np.arange(len(rows))
    order = np.lexsort((columns, rows))
    sorted_keys = encode_pairs(rows, columns, COLUMN_COUNT)[order]
    unique_keys, first_indices, key_indices = np.unique(sorted_keys, return_index=True, return_inverse=True)
    expected_rows, expected_columns = np.divmod(unique_keys, COLUMN_COUNT)

    assert coo.csr.row_count == row_count
    np.testing.assert_equal(coo.permute(positions), order)
    np.testing.assert_equal(expand_row_indices(coo.csr.indptr), expected_rows)
    np.testing.assert_equal(coo.csr.indices, expected_columns)
    np.testing.assert_equal(np.flatnonzero(coo.mask_first_occurrences()), first_indices)
    np.testing.assert_equal(coo.sum_duplicates(None), np.bincount(key_indices))
    np.testing.assert_equal(coo.sum_duplicates(positions.astype(float)), np.bincount(key_indices, order))


def generate_short_rows(random):
    """Return the row and column indices of 150 rows, three of each length from 0 to 49."""
    rows = np.repeat(np.arange(150), random.permutation(150) % 50)
    columns = random.integers(0, 20, len(rows))
    return rows, columns


@given(pairs=st.lists(st.tuples(st.integers(0, 4), st.integers(0, 4))), is_sorted=st.booleans())
def test_coo_sort_is_stable(pairs, is_sorted):
    if is_sorted:
        pairs = sorted(pairs)
    rows, columns = np.array(pairs, np.int32).reshape(-1, 2).T
    assert_sorted_coo_matches_numpy(rows, columns, row_count=6)


@pytest.mark.parametrize("is_shuffled", [False, True], ids=["sorted rows", "shuffled rows"])
def test_coo_sort_is_stable_for_every_short_row_length(is_shuffled):
    random = np.random.default_rng(0)
    rows, columns = generate_short_rows(random)
    if is_shuffled:
        rows = random.permutation(rows)
    assert_sorted_coo_matches_numpy(rows, columns, row_count=150)


@pytest.mark.parametrize("thread_count", [1, 3], ids="threads={}".format)
@pytest.mark.parametrize("rows", [np.sort(LARGE_ROWS), LARGE_ROWS], ids=["sorted rows", "shuffled rows"])
def test_coo_sort_is_stable_for_large_input(rows, thread_count):
    with ff.config(threads=thread_count):
        assert_sorted_coo_matches_numpy(rows, LARGE_COLUMNS, row_count=702)


def test_column_entry_counts_match_bincount():
    rows, columns = generate_short_rows(np.random.default_rng(0))
    csr = SortedCoo.from_pairs(rows, columns, (150, 22)).csr
    np.testing.assert_equal(count_column_entries(csr), np.bincount(csr.indices, minlength=22))


@pytest.mark.parametrize("thread_count", [1, 3], ids="threads={}".format)
@pytest.mark.parametrize(
    "values", [np.linspace(-1, 1, 700), np.arange(700, dtype=np.int32)[::-1]], ids=["float64", "reversed int32"]
)
def test_gather_matches_indexing_for_large_input(values, thread_count):
    with ff.config(threads=thread_count):
        np.testing.assert_equal(gather(values, LARGE_COLUMNS), values[LARGE_COLUMNS])


@pytest.mark.parametrize("thread_count", [1, 3], ids="threads={}".format)
def test_group_medians_match_numpy_for_large_input(thread_count):
    values = np.where(LARGE_COLUMNS % 5 == 0, np.nan, LARGE_COLUMNS)
    expected = [np.nanmedian(values[group_index == LARGE_ROWS]) for group_index in range(700)]
    with ff.config(threads=thread_count), start_job("") as job:
        medians = kernels.compute_group_medians(job, LARGE_ROWS, values, 701)
    np.testing.assert_equal(medians, [*expected, np.nan])


@given(st.lists(st.tuples(st.sets(st.integers(0, 6)), st.sets(st.integers(0, 6))), max_size=80))
def test_subtract_rows_matches_the_difference_of_sets(row_pairs):
    minuend = Csr.from_rows((left for left, _ in row_pairs), 7)
    subtrahend = Csr.from_rows((right for _, right in row_pairs), 7)
    with start_job("") as job:
        difference = kernels.subtract_rows(job, minuend, subtrahend)
    assert list(difference.iter_rows()) == [sorted(left - right) for left, right in row_pairs]


@pytest.mark.parametrize("mean_length", [1, 3, 9, 40], ids="mean length {}".format)
def test_take_rows_kernel_matches_the_csr_method(mean_length):
    random = np.random.default_rng(mean_length)
    rows = []
    for _ in range(50):
        columns = random.permutation(99)
        row_length = random.integers(2 * mean_length + 1)
        rows.append(columns[:row_length].tolist())
    csr = Csr.from_rows(rows, 99)
    row_indices = random.integers(0, 50, 400, np.int32)
    with start_job("") as job:
        np.testing.assert_equal(kernels.take_rows(job, csr, row_indices), csr.take_rows(row_indices))
