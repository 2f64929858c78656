"""Ranking quality: nDCG over the whole catalogue, on the tasks of quality_tasks.py."""

from itertools import product

import numpy as np
import polars as pl
from scipy.sparse import diags_array
from threadpoolctl import threadpool_limits

import fastfca as ff
from benches.datasets import to_scipy_matrix
from benches.harness import Workload, compare_implementations
from benches.peers import load_numpy_function
from benches.quality_tasks import MIN_RELEVANT_RATING, RATING_TASKS, TASK_LOADERS, load_task
from benches.results import FASTFCA, NDCG_METRIC

# The precision of the table in the docs.
NDCG_DECIMAL_DIGITS = 4

MODEL_CLASSES = {FASTFCA: ff.WeightedRAPS, "RAPS": ff.RAPS, "Slope One": ff.SlopeOne}
# The tasks whose timestamps are dates, in seconds.
DATED_TASKS = ("MovieLens 100K", "MovieLens latest-small", "Online Retail, new items", "Online Retail, with repeats")
RECENT_SECONDS = 14 * 86_400

# Each peer reports the best point of its grid, selected on the test set itself.
EASE_PENALTIES = (100, 300, 1000)
ALS_FACTOR_COUNTS = (16, 64)
ALS_REGULARIZATIONS = (5, 20)
KNN_NEIGHBOUR_COUNTS = (20, 400)
KNN_POPULARITY_EXPONENTS = (0.25, 0.5)
# The dense inverse of a wider catalogue takes minutes.
MAX_EASE_ITEMS = 10_000


def list_min_ratings(task):
    """A peer trains on all ratings, and on only the relevant ones."""
    return (0.1, MIN_RELEVANT_RATING) if task.train.has_ratings else (0.1,)


def get_top_items(task, model, liked, seen):
    """Return the lists of one of implicit's models. The k-NN needs the likes, and would not omit the other ratings."""
    users = np.arange(seen.shape[0])
    histories = seen if hasattr(model, "user_factors") else liked + 1e-9 * seen
    top_items, _ = model.recommend(users, histories, task.list_length, not task.include_seen)
    return top_items


def iter_ease_lists(task, matrix):
    for min_rating, penalty in product(list_min_ratings(task), EASE_PENALTIES):
        yield load_numpy_function("ease")(matrix, min_rating, penalty, task.list_length)


def iter_als_lists(task, matrix):
    from implicit.als import AlternatingLeastSquares

    seen = (matrix > 0).astype("float32")
    for min_rating, factor_count, regularization in product(
        list_min_ratings(task), ALS_FACTOR_COUNTS, ALS_REGULARIZATIONS
    ):
        liked = (matrix >= min_rating).astype("float32")
        with threadpool_limits(1, "blas"):
            model = AlternatingLeastSquares(factor_count, regularization, alpha=2, random_state=0)
            model.fit(liked, show_progress=False)
            top_items = get_top_items(task, model, liked, seen)
        yield top_items


def iter_knn_lists(task, matrix):
    """weight(i, j) = Σ 1 / the user's length, over the users of both, divided by powers of both items' degrees."""
    from implicit.nearest_neighbours import ItemItemRecommender, NearestNeighboursScorer

    seen = (matrix > 0).astype("float64")
    for min_rating, neighbour_count in product(list_min_ratings(task), KNN_NEIGHBOUR_COUNTS):
        liked = (matrix >= min_rating).astype("float64")
        lengths = np.maximum(liked.getnnz(axis=1), 1)
        degrees = np.maximum(liked.getnnz(axis=0), 1)
        for exponent in KNN_POPULARITY_EXPONENTS:
            normalized = liked.multiply(lengths[:, None] ** -0.5).multiply(degrees**-exponent).tocsr()
            model = ItemItemRecommender(neighbour_count)
            model.fit(normalized, show_progress=False)
            model.scorer = NearestNeighboursScorer(
                (diags_array(degrees ** (exponent - 0.5)) @ model.similarity).tocsr()
            )
            yield get_top_items(task, model, liked, seen)


def iter_popular_lists(task, matrix, is_counted=True):
    is_like = matrix.data >= list_min_ratings(task)[-1]
    like_counts = np.bincount(matrix.indices[is_like & is_counted], minlength=matrix.shape[1])
    ranking = np.argsort(-like_counts, kind="stable")
    top_items = []
    for seen_items in np.split(matrix.indices, matrix.indptr[1:-1]):
        candidates = ranking[: task.list_length + len(seen_items)]
        top_items.append(candidates[task.include_seen | ~np.isin(candidates, seen_items)][: task.list_length])
    yield np.array(top_items)


def iter_recent_lists(task, matrix):
    times = task.train._times
    return iter_popular_lists(task, matrix, times >= times.max() - RECENT_SECONDS)


PEERS = {
    "EASE": iter_ease_lists,
    "ALS": iter_als_lists,
    "k-NN": iter_knn_lists,
    "popular": iter_popular_lists,
    "recent": iter_recent_lists,
}


def to_list_frame(task, top_items):
    """Convert a matrix with a row of item indices for each training user. Negative entries are padding."""
    user_indices, positions = np.nonzero(top_items >= 0)
    users = task.train._users.to_series("user", user_indices.astype(np.int32))
    items = task.train._items.to_series("item", top_items[user_indices, positions].astype(np.int32))
    return pl.DataFrame([users, items, pl.Series("rank", positions + 1)])


def list_peers(task_name):
    return [
        *(["recent"] if task_name in DATED_TASKS else []),
        *(["RAPS", "Slope One"] if task_name in RATING_TASKS else []),
    ]


@compare_implementations(
    "{}", "EASE", "ALS", "k-NN", "popular", cases=TASK_LOADERS, list_case_implementations=list_peers
)
def test_ndcg(implementation, task_name):
    task = load_task(task_name)
    if implementation == "EASE" and (task.train.n_items > MAX_EASE_ITEMS or task.include_seen):
        return None

    def find_best_ndcg():
        if implementation in MODEL_CLASSES:
            model = MODEL_CLASSES[implementation]().fit(task.train)
            return task.compute_ndcg(model.recommend(n=task.list_length, include_seen=task.include_seen))
        grid_lists = PEERS[implementation](task, to_scipy_matrix(task.train))
        return max(task.compute_ndcg(to_list_frame(task, top_items)) for top_items in grid_lists)

    return Workload(find_best_ndcg, lambda ndcg: {NDCG_METRIC: round(ndcg, NDCG_DECIMAL_DIGITS)})
