"""Each kernel against its pure-Python reference implementation, alone and end to end."""

import functools

import numpy as np

import fastfca as ff
from benches.datasets import get_dataset_path, load_dataset
from benches.harness import compare_implementations
from benches.results import REFERENCE
from fastfca.backend.dispatch import kernels
from fastfca.backend.job import start_job
from fastfca.kernel_types import AdaptiveConfig, CellType, CountedItemsets, Query, RuleConstraints, SparseMatrix
from fastfca.tables.arrow import get_string_views

RATING_DATASET = "MovieLens 100K"
# Its user ids are 1 to USER_COUNT.
USER_COUNT = 943
ITEM_COUNT = 1682
MODEL_NAMES = ("RAPS", "SlopeOne")
# Large enough that both models store their item × item table.
MAX_TABLE_BYTES = 1 << 30
# The default of `ff.adaptive_rules`, so that the kernel and the end-to-end benchmark do the same search.
MAX_ITEMSETS = 10_000


def create_job():
    """Return a job with the default resources and no progress bar."""
    with start_job("") as job:
        return job._replace(progress_callback=None)


def prepare_kernel(kernel, *arguments):
    return functools.partial(kernel, create_job(), *arguments)


def load_rating_matrix():
    ratings = load_dataset(RATING_DATASET)
    return SparseMatrix(ratings._rows, ratings._values)


def prepare_fit(model_name):
    matrix = load_rating_matrix()
    if model_name == "RAPS":
        like = (4, 5)
        return prepare_kernel(kernels.fit_raps, matrix, like, MAX_TABLE_BYTES)
    scale = (1, 5)
    return prepare_kernel(kernels.fit_slope_one, matrix, "basic", scale, MAX_TABLE_BYTES)


@functools.cache
def fit_model(implementation, model_name):
    """Fit with the current backend. `implementation` only separates the backends' cache entries."""
    return prepare_fit(model_name)()


@compare_implementations("kernel: {} table, MovieLens 100K", REFERENCE, goal=100, cases=MODEL_NAMES)
def test_fit(implementation, model_name):
    return prepare_fit(model_name)


@compare_implementations("kernel: {} scores and top 10, MovieLens 100K", REFERENCE, goal=100, cases=MODEL_NAMES)
def test_recommend(implementation, model_name):
    users = np.arange(USER_COUNT, dtype=np.int32)
    query = Query(
        limits=np.full(USER_COUNT, 10, np.int32),
        tie_ranks=np.arange(ITEM_COUNT, dtype=np.int32),
        is_allowed=None,
        score_range=None,
    )
    return prepare_kernel(fit_model(implementation, model_name).recommend, users, query)


@compare_implementations("end to end: {}, fit and everyone's top 10, MovieLens 100K", REFERENCE, cases=MODEL_NAMES)
def test_fit_and_recommend_end_to_end(implementation, model_name):
    ratings = load_dataset(RATING_DATASET)
    return lambda: getattr(ff, model_name)().fit(ratings).recommend()


@compare_implementations("kernel: Slope One, 1,000 predictions, MovieLens 100K", REFERENCE, goal=100)
def test_compute_scores(implementation):
    entries = load_dataset(RATING_DATASET)._get_entries()
    # Every hundredth rating, copied into contiguous arrays.
    users = entries.users[::100].copy()
    items = entries.items[::100].copy()
    return prepare_kernel(fit_model(implementation, "SlopeOne").compute_scores, users, items, None)


def build_interval_table():
    return kernels.IntervalTable(create_job(), load_rating_matrix())


@compare_implementations("kernel: describe all users, MovieLens 100K", REFERENCE, goal=100)
def test_describe(implementation):
    return prepare_kernel(build_interval_table().describe, np.arange(USER_COUNT, dtype=np.int32))


@compare_implementations("end to end: describe all users, MovieLens 100K", REFERENCE)
def test_describe_end_to_end(implementation):
    patterns = ff.IntervalPatterns(load_dataset(RATING_DATASET))
    return functools.partial(patterns.describe, np.arange(1, USER_COUNT + 1))


@compare_implementations("kernel: extent of two intervals, MovieLens 100K", REFERENCE, goal=100)
def test_compute_extent(implementation):
    attributes = np.array([0, 49], np.int32)
    lows = np.array([4.0, 4.0])
    highs = np.array([5.0, 5.0])
    return prepare_kernel(build_interval_table().compute_extent, attributes, lows, highs)


@compare_implementations("kernel: parsing numbers, MovieLens 100K", REFERENCE, goal=100)
def test_parse_delimited(implementation):
    text = np.fromfile(get_dataset_path(RATING_DATASET), np.uint8)
    column_types = [CellType.NUMBER] * 4
    is_ragged = False
    return prepare_kernel(kernels.parse_delimited, text, b"\t", column_types, is_ragged)


@compare_implementations("kernel: numbering ids, MovieLens 100K", REFERENCE, goal=100)
def test_factorize_integers(implementation):
    item_ids = np.loadtxt(get_dataset_path(RATING_DATASET), np.int64, usecols=1)
    return prepare_kernel(kernels.factorize_integers, item_ids)


@compare_implementations("kernel: numbering ids as text, MovieLens 100K", REFERENCE, goal=100)
def test_factorize_strings(implementation):
    item_ids = load_dataset(RATING_DATASET).frame["item"]
    return prepare_kernel(kernels.factorize_strings, *get_string_views(item_ids))


@compare_implementations("kernel: counting each item's ratings, MovieLens 100K", REFERENCE, goal=100)
def test_count_occurrences(implementation):
    rows = load_dataset(RATING_DATASET)._rows
    return prepare_kernel(kernels.count_occurrences, rows.indices, rows.column_count)


@compare_implementations("kernel: grouping by user, MovieLens 100K", REFERENCE, goal=100)
def test_coo_to_csr(implementation):
    id_pairs = np.loadtxt(get_dataset_path(RATING_DATASET), np.int32, usecols=(0, 1))
    user_ids, item_ids = id_pairs.T.copy()
    return prepare_kernel(kernels.coo_to_csr, user_ids, item_ids, USER_COUNT + 1)


def prepare_adaptive_search(baskets):
    # The paper's threshold if every utility is 1.
    threshold = len(baskets._rows.indices) / baskets.n_items / len(baskets) ** 2
    config = AdaptiveConfig(np.ones(baskets.n_items), threshold, MAX_ITEMSETS)
    return prepare_kernel(kernels.mine_adaptive_itemsets, baskets._rows, config)


@compare_implementations("kernel: counting itemsets, Groceries with every utility 1", REFERENCE, goal=20)
def test_mine_adaptive_itemsets(implementation):
    return prepare_adaptive_search(load_dataset("Groceries"))


@compare_implementations("kernel: splitting into rules, Groceries with every utility 1", REFERENCE, goal=20)
def test_generate_rules(implementation):
    baskets = load_dataset("Groceries")
    mine_itemsets = prepare_adaptive_search(baskets)
    adaptive = mine_itemsets()
    constraints = RuleConstraints.from_item_count(baskets.n_items)
    return prepare_kernel(kernels.generate_rules, CountedItemsets(adaptive.itemsets, adaptive.counts), constraints)


@compare_implementations("end to end: adaptive rules, Groceries with every utility 1", REFERENCE)
def test_adaptive_rules_end_to_end(implementation):
    baskets = load_dataset("Groceries")
    return lambda: ff.adaptive_rules(baskets, dict.fromkeys(baskets._items.values, 1)).frame
