"""Timing several implementations of one workload in the same run."""

import gc
import signal
import time
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager, suppress
from typing import Any, NamedTuple

import pytest
from pytest_benchmark.fixture import BenchmarkFixture

import fastfca as ff
from benches.results import FASTFCA, REFERENCE, ROW_COUNT_METRIC, TIMEOUT_METRIC, Metrics

# The recommender classes, as attributes of `fastfca`.
MODEL_NAMES = ("WeightedRAPS", "RAPS", "SlopeOne")

# These four trade the stability of the best duration against the length of a run.
DEFAULT_TARGET_SECONDS = 0.7
MIN_ROUNDS = 2
MAX_ROUNDS = 2000
# A workload is not repeated if its first call takes more than this multiple of `target_seconds`.
SINGLE_ROUND_FACTOR = 3


class Workload(NamedTuple):
    """A function to time, with metrics to report beside its duration."""

    run: Callable[[], Any]
    #: Receives a result of `run`. It is not timed, and is not called after a timeout.
    compute_metrics: Callable[[Any], Metrics] = lambda _: {}
    #: Whether the attribute `seconds` of each result replaces the duration of `run`, to exclude a process's start-up.
    is_self_timed: bool = False


type WorkloadFactory = Callable[..., Workload | Callable[[], Any] | None]


def report_row_count(run: Callable[[], Any]) -> Workload:
    """Return a workload that reports the length of its result."""
    return Workload(run, lambda result: {ROW_COUNT_METRIC: len(result)})


class _AdjustableClock:
    """A timer through which pytest-benchmark can record a duration that has already been measured.

    `benchmark.pedantic` can be called once, and needs the round count in advance, so the first call of a workload is
    timed outside it. If that call is the only one, timing `advance` records its duration without a second call. A
    self-timed workload advances the clock by the difference between its own duration and that of the call.
    """

    def __init__(self) -> None:
        self._offset_seconds = 0.0

    def get_time(self) -> float:
        return time.perf_counter() + self._offset_seconds

    def advance(self, seconds: float) -> None:
        self._offset_seconds += seconds


_CLOCK = _AdjustableClock()


def compare_implementations(
    title: str,
    *other_implementations: str,
    goal: float | None = None,
    cases: Iterable[Any] = ((),),
    target_seconds: float = DEFAULT_TARGET_SECONDS,
    timeout: int | None = None,
    max_rounds: int = MAX_ROUNDS,
    list_case_implementations: Callable[..., Iterable[str]] = lambda *_: (),
) -> Callable[[WorkloadFactory], Callable[..., None]]:
    """Return a decorator that turns `prepare(implementation, *case)` into a benchmark of each implementation and case.

    `prepare` is not timed. It returns the function to time, a `Workload`, or None to skip the implementation.

    Args:
        title: The row's title in the report: a format string that receives the case's arguments.
        other_implementations: The names of the implementations to compare with fastfca.
        goal: The minimum ratio of the baseline's duration to fastfca's.
        cases: The further arguments of `prepare`: a tuple or a single value for each case.
        target_seconds: The approximate time for which each implementation repeats. Its best duration is reported.
        timeout: The seconds after which the first call is interrupted, and reported as a timeout.
        max_rounds: The maximum number of calls after the first.
        list_case_implementations: Receives a case's arguments, and returns further implementations for that case.
    """
    parameters = []
    for case in cases:
        arguments = case if isinstance(case, tuple) else (case,)
        for implementation in (FASTFCA, *other_implementations, *list_case_implementations(*arguments)):
            test_id = "-".join(map(str, (*arguments, implementation)))
            parameters.append(pytest.param(implementation, arguments, id=test_id))

    def decorate(prepare: WorkloadFactory) -> Callable[..., None]:
        @pytest.mark.benchmark(timer=_CLOCK.get_time)
        @pytest.mark.parametrize(("implementation", "arguments"), parameters)
        def run_benchmark(benchmark: BenchmarkFixture, implementation: str, arguments: tuple[Any, ...]) -> None:
            benchmark.group = title.format(*arguments)
            backend = "python" if implementation == REFERENCE else "rust"
            with ff.config(backend=backend):
                workload = prepare(implementation, *arguments)
                if workload is None:
                    pytest.skip(f"implementation {implementation!r} has no workload for {benchmark.group!r}")
                if not isinstance(workload, Workload):
                    workload = Workload(workload)
                metrics = _measure_workload(benchmark, workload, target_seconds, max_rounds, timeout)
            benchmark.extra_info.update(implementation=implementation, goal=goal, metrics=metrics)

        return run_benchmark

    return decorate


def _measure_workload(
    benchmark: BenchmarkFixture, workload: Workload, target_seconds: float, max_rounds: int, timeout: int | None
) -> Metrics:
    """Record the workload's durations in `benchmark`, and return its metrics."""
    run = _use_reported_duration(workload.run) if workload.is_self_timed else workload.run
    # Holds the latest result, which is freed between rounds so that its deallocation is not timed.
    results = []

    def run_round() -> None:
        # Garbage collection would dominate the durations of peers that return Python objects.
        gc.disable()
        try:
            results.append(run())
        finally:
            gc.enable()

    start_time = _CLOCK.get_time()
    with _interrupt_after(timeout):
        run_round()
    first_seconds = _CLOCK.get_time() - start_time

    has_timed_out = not results
    if has_timed_out or first_seconds > SINGLE_ROUND_FACTOR * target_seconds:
        benchmark.pedantic(_CLOCK.advance, args=(first_seconds,))
    else:
        round_count = int(target_seconds / first_seconds)
        round_count = min(max(round_count, MIN_ROUNDS), max_rounds)
        benchmark.pedantic(run_round, setup=results.clear, rounds=round_count)

    if has_timed_out:
        return {TIMEOUT_METRIC: timeout}
    return workload.compute_metrics(results[0])


def _use_reported_duration(run: Callable[[], Any]) -> Callable[[], Any]:
    """Return a wrapper of `run` whose duration on `_CLOCK` is the attribute `seconds` of its result."""

    def run_and_adjust_clock() -> Any:
        start_time = _CLOCK.get_time()
        result = run()
        _CLOCK.advance(start_time + result.seconds - _CLOCK.get_time())
        return result

    return run_and_adjust_clock


class _TimeoutInterrupt(BaseException):
    """Derives from `BaseException`, so that no `except Exception` in an implementation catches it."""


def _raise_timeout(*_: object) -> None:
    raise _TimeoutInterrupt


@contextmanager
def _interrupt_after(timeout: int | None) -> Iterator[None]:
    """Exit the block without an error after `timeout` seconds. None sets no timeout."""
    signal.signal(signal.SIGALRM, _raise_timeout)
    signal.alarm(timeout or 0)
    try:
        with suppress(_TimeoutInterrupt):
            yield
    finally:
        signal.alarm(0)
