"""Use from several threads, and from spawned worker processes."""

import multiprocessing
import threading
from concurrent.futures import ProcessPoolExecutor, ThreadPoolExecutor
from operator import attrgetter, methodcaller

import pytest

import fastfca as ff
from tests.examples import SAMPLES, generate_ratings

READER_COUNT = 8


@pytest.mark.parametrize("model_class", [ff.RAPS, ff.SlopeOne, ff.WeightedRAPS])
def test_partial_fit_is_atomic_for_concurrent_readers(model_class):
    ratings = generate_ratings(0, 300, 120, 6000)
    sequential_model = model_class().fit(ratings)
    valid_results = [sequential_model.recommend()]
    batches = []
    for batch_index in range(6):
        batch = [(user, 200 + batch_index, 5) for user in range(batch_index, 300, 9)]
        batches.append(batch)
        valid_results.append(sequential_model.partial_fit(batch).recommend())

    model = model_class().fit(ratings)
    stop_event = threading.Event()

    def recommend_until_stopped():
        results = [model.recommend()]
        while not stop_event.is_set():
            results.append(model.recommend())
        return results

    with ThreadPoolExecutor(READER_COUNT) as pool:
        futures = [pool.submit(recommend_until_stopped) for _ in range(READER_COUNT)]
        try:
            for batch in batches:
                model.partial_fit(batch)
        finally:
            stop_event.set()
    for future in futures:
        for result in future.result():
            assert any(result.equals(valid_result) for valid_result in valid_results)


def test_worker_threads_use_no_cpu_after_a_call(run_python):
    script = """
        import time
        import fastfca as ff
        from tests.examples import generate_baskets

        with ff.config(threads=3):
            ff.association_rules(generate_baskets(0, 2000, 30, 12, 1), min_count=20).frame
        time.sleep(0.3)
        start_time = time.process_time()
        time.sleep(0.5)
        print(time.process_time() - start_time)
    """
    cpu_seconds = float(run_python(script))
    assert cpu_seconds < 0.1


@pytest.fixture(scope="module")
def spawned_pool():
    with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as pool:
        yield pool


@pytest.fixture(scope="module")
def sample_baskets():
    return ff.read_baskets(SAMPLES / "invoices.csv")


# A function that builds an object from the sample baskets, and a picklable function that gets a table from it.
WORKER_TASKS = {
    "model": (lambda _: ff.WeightedRAPS().fit(ff.read_ratings(SAMPLES / "ratings.csv")), methodcaller("recommend")),
    "rules": (ff.association_rules, attrgetter("frame")),
    "empty rules": (lambda baskets: ff.association_rules(baskets, min_count=999), attrgetter("frame")),
    "lattice": (lambda baskets: ff.Context(baskets).lattice(9), attrgetter("edges")),
    "baskets": (lambda baskets: baskets, ff.frequent_itemsets),
}


@pytest.mark.parametrize(("build_object", "compute_table"), WORKER_TASKS.values(), ids=WORKER_TASKS)
def test_spawned_worker_gives_the_same_result(spawned_pool, sample_baskets, build_object, compute_table):
    obj = build_object(sample_baskets)
    actual = spawned_pool.submit(compute_table, obj).result()
    assert actual.equals(compute_table(obj))
