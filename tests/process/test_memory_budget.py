"""Results that Python allocates stay within the memory budget, or raise `LimitError`."""

import json
import pickle
import sys
import tracemalloc

import numpy as np
import polars as pl
import pytest

import fastfca as ff
from tests.examples import generate_ratings

MEGABYTE = 10**6
requires_linux = pytest.mark.skipif(sys.platform != "linux", reason="needs Linux's resource limits and /proc")


def measure_peak_bytes(function):
    """Return the peak of what Python and NumPy allocate during the call."""
    tracemalloc.start()
    try:
        function()
        return tracemalloc.get_traced_memory()[1]
    finally:
        tracemalloc.stop()


@pytest.fixture(scope="module")
def fallback_model():
    """Each of 300 items has one like. The 1,000 users from 300 on like nothing, and nobody gets a personal list."""
    likes = [(item, item, 5) for item in range(300)]
    dislikes = [(user, 0, 1) for user in range(300, 1300)]
    return ff.RAPS().fit(likes + dislikes)


@pytest.mark.parametrize("budget", [5 * MEGABYTE, 22 * MEGABYTE], ids=["ranking too large", "table too large"])
def test_fallback_lists_over_the_budget_raise_limit_error(fallback_model, budget):
    with ff.config(memory=budget), pytest.raises(ff.LimitError, match="Recommending needs more"):
        fallback_model.recommend(n=None, fallback="popular")


def test_fallback_lists_within_the_budget_are_complete(fallback_model):
    with ff.config(memory=30 * MEGABYTE):
        assert fallback_model.recommend(n=None, fallback="popular").height == 1300 * 299


@pytest.fixture(scope="module")
def sparse_context():
    """Its .cxt file takes 6 MB. The objects are in descending order, so the crosses are not in file order."""
    return ff.Context({index: [index % 2000, 1999] for index in reversed(range(3000))})


def test_to_cxt_does_not_hold_the_whole_file(sparse_context, tmp_path):
    assert measure_peak_bytes(lambda: sparse_context.to_cxt(tmp_path / "context.cxt")) < 4 * MEGABYTE


def test_to_cxt_writes_every_cross_of_every_block(sparse_context, tmp_path):
    path = tmp_path / "context.cxt"
    sparse_context.to_cxt(path)
    column_by_attribute = {name: column for column, name in enumerate(sparse_context.attributes)}
    expected_lines = []
    for name in sparse_context.objects:
        cells = bytearray(b"." * 2000)
        for attribute in (name % 2000, 1999):
            cells[column_by_attribute[attribute]] = ord("X")
        expected_lines.append(bytes(cells))
    assert path.read_bytes().split(b"\n")[5 + 3000 + 2000 :] == [*expected_lines, b""]


@pytest.fixture(scope="module")
def ratings():
    return ff.Ratings(generate_ratings(0, 300, 100, 15_000))


@pytest.fixture(scope="module")
def lazy_folds(ratings):
    with ff.config(memory=2 * MEGABYTE):
        return ff.folds(ratings, k=10)


def test_folds_over_the_budget_are_evaluated_within_it(ratings):
    def evaluate_folds():
        with ff.config(memory=3 * MEGABYTE):
            ff.evaluate([], ff.folds(ratings, k=40))

    # The first call imports modules.
    ff.evaluate([], ff.split(ratings))
    assert measure_peak_bytes(evaluate_folds) < 3 * MEGABYTE


@pytest.mark.parametrize("part_name", ["train", "test"])
def test_folds_do_not_depend_on_the_budget(ratings, lazy_folds, part_name):
    for fold, expected in zip(lazy_folds, ff.folds(ratings, k=10), strict=True):
        assert getattr(fold, part_name).frame.equals(getattr(expected, part_name).frame)


def test_metrics_of_folds_do_not_depend_on_the_budget(ratings, lazy_folds):
    timing_columns = ["fit_seconds", "recommend_seconds"]
    expected = ff.evaluate(ff.SlopeOne(), ff.folds(ratings, k=10)).drop(timing_columns)
    assert ff.evaluate(ff.SlopeOne(), lazy_folds).drop(timing_columns).equals(expected)


def test_fold_over_the_budget_can_be_pickled(lazy_folds):
    assert pickle.loads(pickle.dumps(lazy_folds[3])).test.frame.equals(lazy_folds[3].test.frame)


@pytest.fixture(scope="module")
def extents():
    """A table of about 1 MB, whose text takes about 10 MB."""
    crosses = np.random.default_rng(0).random((1000, 8)) < 0.7
    context = ff.Context(crosses, objects=[f"{index:x>150}" for index in range(1000)])
    return context.concepts(extents=True)


@pytest.mark.parametrize("suffix", ["csv", "json"])
def test_export_in_batches_writes_the_same_file(extents, tmp_path, suffix):
    ff.export(extents, tmp_path / f"whole.{suffix}")
    with ff.config(memory=8 * MEGABYTE):
        ff.export(extents, tmp_path / f"batches.{suffix}")
    assert (tmp_path / f"batches.{suffix}").read_bytes() == (tmp_path / f"whole.{suffix}").read_bytes()


@pytest.mark.parametrize("suffix", ["csv", "json"])
@pytest.mark.parametrize("column_kind", ["list of enum", "list of string", "string"])
def test_export_does_not_hold_the_whole_text(extents, tmp_path, suffix, column_kind):
    frame = extents
    if column_kind == "list of enum":
        frame = extents.select(pl.col("extent").cast(pl.List(pl.Enum(extents["extent"][0]))))
    if column_kind == "string":
        frame = extents.select("extent").explode("extent")
    with ff.config(memory=8 * MEGABYTE):
        assert measure_peak_bytes(lambda: ff.export(frame, tmp_path / f"table.{suffix}")) < 8 * MEGABYTE


@pytest.mark.parametrize("suffix", ["parquet", "xlsx"])
def test_export_of_lists_over_the_budget_raises_limit_error(extents, tmp_path, suffix):
    with ff.config(memory=8 * MEGABYTE), pytest.raises(ff.LimitError, match="Exporting needs more"):
        ff.export(extents, tmp_path / f"table.{suffix}")


@pytest.mark.skipif(sys.platform == "win32", reason="Windows does not fork")
def test_forked_child_exports_strings_and_lists(run_python, tmp_path):
    script = f"""
        import faulthandler, os, fastfca as ff, polars as pl

        names = ["x" * 100, None, "y"] * 4000
        frame = pl.DataFrame({{"name": names, "names": [name and [name] for name in names]}})
        frame = frame.with_columns(codes=pl.col("names").cast(pl.List(pl.Enum(["x" * 100, "y"])))).sort("name")
        if os.fork() == 0:
            faulthandler.dump_traceback_later(30, exit=True)
            with ff.config(memory=8_000_000):
                for suffix in ("parquet", "json", "csv"):
                    ff.export(frame, f"{tmp_path}/table.{{suffix}}")
            os._exit(0)
        _, wait_status = os.wait()
        assert wait_status == 0
        tables = [pl.read_json("{tmp_path}/table.json", infer_schema_length=None)]
        tables.append(pl.read_parquet("{tmp_path}/table.parquet"))
        print(all(table.rows() == frame.rows() for table in tables))
    """
    assert run_python(script) == "True"


@pytest.fixture(scope="module")
def address_space_usage(run_python):
    """The address space that threads and pyarrow take under a limit of 4 GiB, and the thread count for 64 CPUs."""
    script = """
        import json, os, resource, threading
        import psutil

        os.environ.pop("MALLOC_ARENA_MAX", None)
        os.environ.pop("ARROW_DEFAULT_MEMORY_POOL", None)
        os.environ.pop("FASTFCA_THREADS", None)
        os.environ["OPENBLAS_NUM_THREADS"] = "1"
        os.process_cpu_count = lambda: 64
        resource.setrlimit(resource.RLIMIT_AS, (4 << 30, resource.getrlimit(resource.RLIMIT_AS)[1]))
        from fastfca.backend.job import start_job
        import pyarrow

        def get_mapped_bytes():
            return psutil.Process().memory_info().vms

        def allocate_and_wait():
            bytearray(100_000)
            barrier.wait()

        threading.stack_size(1 << 20)
        barrier = threading.Barrier(5)
        initial_bytes = get_mapped_bytes()
        for _ in range(4):
            threading.Thread(target=allocate_and_wait).start()
        barrier.wait()
        usage = {"threads": get_mapped_bytes() - initial_bytes}

        initial_bytes = get_mapped_bytes()
        buffer = pyarrow.allocate_buffer(100_000)
        usage["pyarrow"] = get_mapped_bytes() - initial_bytes
        with start_job("Testing") as job:
            usage["thread_count"] = job.thread_count
        print(json.dumps(usage))
    """
    return json.loads(run_python(script))


@requires_linux
@pytest.mark.parametrize("consumer", ["threads", "pyarrow"])
def test_allocators_reserve_no_regions_under_an_address_space_limit(address_space_usage, consumer):
    assert address_space_usage[consumer] < 30 * MEGABYTE


@requires_linux
def test_address_space_limit_bounds_the_default_thread_count(address_space_usage):
    assert address_space_usage["thread_count"] == 32
