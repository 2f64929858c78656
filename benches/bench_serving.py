"""Answering requests with a fitted model: beside implicit's ALS, during an update, and from a file without users."""

import functools
import tempfile
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from itertools import cycle
from pathlib import Path

import numpy as np
import polars as pl

import fastfca as ff
from benches.datasets import load_dataset, to_scipy_matrix
from benches.harness import MODEL_NAMES, Workload, compare_implementations
from benches.results import FASTFCA

DATASET = "MovieLens 1M"
IMPLICIT = "implicit ALS"
# The larger size in the grid of bench_quality.py. implicit's default is 100.
ALS_FACTOR_COUNT = 64
# Every sixth user spreads the 1,000 over all 6,040.
USER_INDICES = np.arange(0, 6000, 6)
CANDIDATE_COUNT = 100
REQUEST_THREAD_COUNT = 2
MAX_IDLE_SECONDS = 0.005
# Each thread pauses this long between requests, as one that also reads and writes a socket does.
REQUEST_INTERVAL_SECONDS = 0.001


@functools.cache
def fit_model(model_name="WeightedRAPS"):
    return getattr(ff, model_name)().fit(load_dataset(DATASET))


@functools.cache
def fit_als():
    """Return the model and its matrix. It gets row and column numbers, so mapping ids costs it nothing."""
    from implicit.als import AlternatingLeastSquares
    from threadpoolctl import threadpool_limits

    matrix = to_scipy_matrix(load_dataset(DATASET)).astype(np.float32)
    # implicit asks for this limit while it fits. The number of iterations has no effect on the time of a request.
    with threadpool_limits(1, "blas"):
        als = AlternatingLeastSquares(ALS_FACTOR_COUNT, iterations=2, random_state=0)
        als.fit(matrix, show_progress=False)
    return als, matrix


def list_user_ids():
    return load_dataset(DATASET)._users.values[USER_INDICES].tolist()


def draw_candidates():
    """Return a row of distinct item indices for each of `USER_INDICES`."""
    random = np.random.default_rng(0)
    item_count = load_dataset(DATASET).n_items
    return np.array([random.choice(item_count, CANDIDATE_COUNT, replace=False) for _ in USER_INDICES])


@compare_implementations("Top 10 for 1,000 users, one call each", IMPLICIT, goal=1, target_seconds=2)
def test_known_user(implementation):
    if implementation == FASTFCA:
        model = fit_model()
        users = list_user_ids()
        return lambda: [model.recommend(user) for user in users]
    als, matrix = fit_als()
    return lambda: [als.recommend(user, matrix[user]) for user in USER_INDICES.tolist()]


@compare_implementations(
    "Top 10 for 1,000 visitors with those users' histories as a {}, one call each",
    IMPLICIT,
    goal=1,
    target_seconds=2,
    cases=["mapping", "frame"],
)
def test_visitor(implementation, history_form):
    ratings = load_dataset(DATASET)
    matrix = to_scipy_matrix(ratings).astype(np.float32)
    rows = [matrix[user] for user in USER_INDICES]
    if implementation == FASTFCA:
        model = fit_model()
        histories = [dict(zip(ratings._items.to_ids(row.indices), row.data.tolist(), strict=True)) for row in rows]
        if history_form == "frame":
            histories = [pl.DataFrame({"item": list(row), "rating": list(row.values())}) for row in histories]
        return lambda: [model.recommend_for(history) for history in histories]
    als, _ = fit_als()
    return lambda: [als.recommend(0, row, recalculate_user=True) for row in rows]


@compare_implementations("Ten similar items for every item", IMPLICIT, goal=1, target_seconds=2)
def test_similar_items(implementation):
    if implementation == FASTFCA:
        return fit_model().find_similar_items
    als, matrix = fit_als()
    # The first of implicit's similar items is the item itself.
    return lambda: als.similar_items(np.arange(matrix.shape[1]), N=11)


@compare_implementations("Re-ranking 100 candidates for each of 1,000 users", IMPLICIT, goal=1, target_seconds=2)
def test_reranking(implementation):
    candidates = draw_candidates()
    if implementation == FASTFCA:
        model = fit_model()
        users = np.repeat(list_user_ids(), CANDIDATE_COUNT)
        items = load_dataset(DATASET)._items.values[candidates]

        def rerank_candidates():
            scores = model.score_pairs(users, items.ravel()).reshape(items.shape)
            return np.take_along_axis(items, np.argsort(-scores), axis=1)

        return rerank_candidates
    als, _ = fit_als()
    options = {"N": CANDIDATE_COUNT, "filter_already_liked_items": False}
    requests = list(zip(USER_INDICES.tolist(), candidates, strict=True))
    return lambda: [als.recommend(user, None, items=items, **options) for user, items in requests]


@compare_implementations("Top 10 among 100 candidates for each of 1,000 users", IMPLICIT, goal=1, target_seconds=2)
def test_candidates(implementation):
    candidates = draw_candidates()
    if implementation == FASTFCA:
        model = fit_model()
        items = load_dataset(DATASET)._items.values[candidates.ravel()]
        frame = pl.DataFrame({"user": np.repeat(list_user_ids(), CANDIDATE_COUNT), "item": items})
        return lambda: model.recommend(candidates=frame, include_seen=True)
    als, _ = fit_als()
    requests = list(zip(USER_INDICES.tolist(), candidates, strict=True))
    return lambda: [
        als.recommend(user, None, items=items, filter_already_liked_items=False) for user, items in requests
    ]


@compare_implementations("{}, loading a file without users", "fitting", goal=5, cases=MODEL_NAMES)
def test_loading(implementation, model_name):
    if implementation != FASTFCA:
        ratings = load_dataset(DATASET)
        return lambda: getattr(ff, model_name)().fit(ratings)
    directory = tempfile.TemporaryDirectory()
    path = Path(directory.name, "serving.model")
    fit_model(model_name).save(path, users=False)

    def compute_metrics(_):
        with directory:
            return {"file MB": round(path.stat().st_size / 1e6, 1)}

    return Workload(lambda: ff.load(path), compute_metrics)


def time_request(model, user):
    start_time = time.perf_counter()
    model.recommend(user, fallback="popular")
    return time.perf_counter() - start_time


@compare_implementations("{}, a refit by partial_fit on Epinions under requests", cases=MODEL_NAMES, max_rounds=2)
def test_requests_during_an_update(implementation, model_name):
    ratings = load_dataset("Epinions")
    model = getattr(ff, model_name)().fit(ratings)
    random = np.random.default_rng(0)
    # RAPS and Slope One compute this table on demand, so some users' lists take long even without an update.
    sampled_users = random.choice(ratings._users.values, 300).tolist()
    users = [user for user in sampled_users if time_request(model, user) < MAX_IDLE_SECONDS]
    latencies = []

    def send_requests(is_finished):
        for user in cycle(users):
            # A request is late from when it was due, so that the wait for the GIL after the pause counts too.
            due_time = time.perf_counter() + REQUEST_INTERVAL_SECONDS
            is_last = is_finished.wait(REQUEST_INTERVAL_SECONDS)
            model.recommend(user, fallback="popular")
            latencies.append(time.perf_counter() - due_time)
            if is_last:
                return

    def update_under_requests():
        # So many ratings make every model fit again.
        batch = ratings.frame.sample(len(ratings) // 40, seed=0).with_columns(pl.col("item").shuffle(seed=0))
        is_finished = threading.Event()
        with ThreadPoolExecutor() as executor:
            futures = [executor.submit(send_requests, is_finished) for _ in range(REQUEST_THREAD_COUNT)]
            try:
                model.partial_fit(batch)
            finally:
                is_finished.set()
        for future in futures:
            future.result()

    def compute_metrics(_):
        return {"requests": len(latencies), "ms for the slowest": round(1000 * max(latencies), 1)}

    return Workload(update_under_requests, compute_metrics)
