"""Long calls show their progress and stop on SIGINT."""

import os
import signal
import subprocess
import sys
import threading
import time
from contextlib import closing
from functools import partial
from types import SimpleNamespace

import numpy as np
import polars as pl
import pytest

import fastfca as ff
from fastfca.backend.progress import ProgressBar

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="needs Linux's signals and pseudo-terminals")

ITEM_COUNT = 120
DENSE_BASKETS = np.random.default_rng(0).random((400, ITEM_COUNT)) < 0.6
UNIT_UTILITIES = dict.fromkeys(range(ITEM_COUNT), 1)
SIGNAL_DELAY_SECONDS = 0.3
# Far above the usual latency of a tenth of a second, and far below the duration of an uninterrupted call.
MAX_ELAPSED_SECONDS = 3
EXIT_TIMEOUT_SECONDS = 20
# Repeated redraws give the piped process, which starts at the same time, time to begin mining too.
PROGRESS_REDRAW_COUNT = 12


def generate_large_ratings():
    random = np.random.default_rng(0)
    rating_count = 10**6
    users = random.integers(0, 20_000, rating_count)
    items = (60_000 * random.random(rating_count) ** 4).astype(int)
    ratings = random.integers(1, 6, rating_count)
    return ff.Ratings({"user": users, "item": items, "rating": ratings})


# Each returns a call that runs for several seconds or more.
LONG_CALL_FACTORIES = {
    "recommend": lambda: ff.SlopeOne().fit(generate_large_ratings()).recommend,
    "fit": lambda: partial(ff.WeightedRAPS().fit, generate_large_ratings()),
    "itemsets": lambda: partial(ff.frequent_itemsets, DENSE_BASKETS, min_count=12, kind="maximal"),
    "utility": lambda: partial(ff.high_utility_itemsets, DENSE_BASKETS, top=10**6, utility=UNIT_UTILITIES),
    "adaptive": lambda: partial(ff.adaptive_rules, DENSE_BASKETS, UNIT_UTILITIES, max_itemsets=10**7),
    "implications": lambda: ff.Context(DENSE_BASKETS).implications,
    "stability": lambda: partial(ff.Lattice(DENSE_BASKETS, min_count=100).stability, exact=True),
    "subgroups": lambda: partial(ff.IntervalPatterns(DENSE_BASKETS).find_subgroups, 0, max_attributes=9),
}


def measure_interrupted_call(call):
    """Send SIGINT during `call`, assert that it raises `KeyboardInterrupt`, and return the elapsed seconds."""
    timer = threading.Timer(SIGNAL_DELAY_SECONDS, os.kill, (os.getpid(), signal.SIGINT))
    previous_handler = signal.signal(signal.SIGINT, signal.default_int_handler)
    try:
        start_time = time.monotonic()
        timer.start()
        with pytest.raises(KeyboardInterrupt):
            call()
        return time.monotonic() - start_time
    finally:
        timer.cancel()
        signal.signal(signal.SIGINT, previous_handler)


@pytest.mark.parametrize("make_call", LONG_CALL_FACTORIES.values(), ids=LONG_CALL_FACTORIES)
def test_sigint_cancels_only_the_running_call(make_call):
    assert measure_interrupted_call(make_call()) < MAX_ELAPSED_SECONDS
    pair_count = ITEM_COUNT * (ITEM_COUNT - 1) // 2
    assert len(ff.frequent_itemsets(DENSE_BASKETS, min_count=1, max_length=2)) == ITEM_COUNT + pair_count


@pytest.fixture
def fractions(monkeypatch):
    """The completed fractions that progress bars receive during the test."""
    received = []
    monkeypatch.setattr(ProgressBar, "__call__", lambda _, fraction: received.append(fraction))
    return received


@pytest.mark.parametrize("suffix", ["csv", "json", "xlsx"])
def test_export_reports_rising_progress(monkeypatch, tmp_path, fractions, suffix):
    monkeypatch.setattr("fastfca.output.batches._MAX_BATCH_ROWS", 100)
    monkeypatch.setattr("fastfca.output.batches._SMALL_FRAME_BYTES", 0)
    ff.export(pl.DataFrame({"count": range(400)}), tmp_path / f"table.{suffix}")
    assert fractions == sorted(fractions)
    assert {0, 0.25, 0.5, 0.75} <= set(fractions)


def test_reading_json_lines_reports_rising_progress(tmp_path, fractions):
    lines = pl.DataFrame({"basket": np.arange(20_000) // 4, "item": np.arange(20_000) % 7})
    lines.write_ndjson(tmp_path / "lines.jsonl")
    assert len(ff.read_baskets(tmp_path / "lines.jsonl")) == 5000
    assert fractions == sorted(fractions)
    assert len(set(fractions)) > 2


@pytest.fixture
def block_in_library():
    """A replacement for a long library call, which would ignore signals on the main thread."""
    release = threading.Event()

    def wait_for_release(*_, **__):
        assert threading.current_thread() is not threading.main_thread()
        release.wait(EXIT_TIMEOUT_SECONDS)

    yield wait_for_release
    release.set()


def test_sigint_interrupts_reading_a_workbook(monkeypatch, tmp_path, block_in_library):
    ff.export(pl.DataFrame({"basket": [1, 1], "item": ["tea", "jam"]}), tmp_path / "lines.xlsx")
    monkeypatch.setattr("fastexcel.ExcelReader.load_sheet", block_in_library)
    assert measure_interrupted_call(partial(ff.read_baskets, tmp_path / "lines.xlsx")) < MAX_ELAPSED_SECONDS


def test_interrupted_parquet_export_has_drawn_a_bar_and_leaves_no_file(
    monkeypatch, tmp_path, fractions, block_in_library
):
    monkeypatch.setattr("fastfca.backend.background._POLL_INTERVAL_SECONDS", 0.001)
    monkeypatch.setattr("polars.DataFrame.write_parquet", block_in_library)
    export = partial(ff.export, pl.DataFrame({"count": [1]}), tmp_path / "table.parquet")
    assert measure_interrupted_call(export) < MAX_ELAPSED_SECONDS
    assert fractions
    assert list(tmp_path.iterdir()) == []


def test_bar_without_a_fraction_is_drawn_without_a_percentage(monkeypatch, capsys):
    monkeypatch.setattr("fastfca.backend.progress.DELAY_SECONDS", 0)
    monkeypatch.setenv("TERM", "xterm")
    with ff.config(progress=True), closing(ProgressBar("Reading")) as progress_bar:
        progress_bar(None)
    output = capsys.readouterr().err
    assert "Reading" in output
    assert "%" not in output


def test_sigint_during_a_polars_query_raises_once_in_a_command(run_python):
    script = """
        import os, signal, time, click
        from fastfca.cli.command import Command

        @click.command(cls=Command)
        def query():
            import polars as pl

            def interrupt_query(frame):
                os.kill(os.getpid(), signal.SIGINT)
                time.sleep(0.2)
                return frame

            try:
                pl.LazyFrame({"count": [1]}).map_batches(interrupt_query, streamable=True).sink_csv(os.devnull)
                time.sleep(1)
            except KeyboardInterrupt:
                time.sleep(0.3)
                print("cleaned up")

        signal.signal(signal.SIGINT, signal.default_int_handler)
        query([], standalone_mode=False)
    """
    assert run_python(script) == "cleaned up"


def start_mining_command(path, stderr):
    return subprocess.Popen(
        [sys.executable, "-m", "fastfca", "itemsets", path, "--kind", "maximal", "--min-count", "12"],
        stdout=subprocess.DEVNULL,
        stderr=stderr,
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
        env=os.environ | {"TERM": "xterm"},
    )


def wait_for_progress_bar(descriptor):
    output = b""
    while output.count(b"Mining itemsets") < PROGRESS_REDRAW_COUNT:
        output += os.read(descriptor, 4096)


@pytest.fixture(scope="module")
def interrupted_commands(tmp_path_factory):
    """Run a long command with standard error on a terminal and on a pipe. Interrupt both once progress is shown."""
    import pty

    path = tmp_path_factory.mktemp("baskets") / "input.csv"
    with path.open("w") as stream:
        for row in DENSE_BASKETS:
            print(*np.flatnonzero(row), file=stream)
    master_descriptor, slave_descriptor = pty.openpty()
    with (
        start_mining_command(path, stderr=subprocess.PIPE) as piped_process,
        start_mining_command(path, stderr=slave_descriptor) as terminal_process,
    ):
        os.close(slave_descriptor)
        wait_for_progress_bar(master_descriptor)
        piped_process.send_signal(signal.SIGINT)
        terminal_process.send_signal(signal.SIGINT)
        result = SimpleNamespace(
            terminal_exit_code=terminal_process.wait(EXIT_TIMEOUT_SECONDS),
            piped_exit_code=piped_process.wait(EXIT_TIMEOUT_SECONDS),
            piped_stderr=piped_process.stderr.read(),
        )
    os.close(master_descriptor)
    return result


def test_interrupted_command_exits_with_code_130(interrupted_commands):
    assert interrupted_commands.terminal_exit_code == 130
    assert interrupted_commands.piped_exit_code == 130


def test_progress_is_shown_on_a_terminal_but_not_on_a_pipe(interrupted_commands):
    assert interrupted_commands.piped_stderr.splitlines()[1:] == []
    assert interrupted_commands.piped_stderr.startswith(b"Read ")
