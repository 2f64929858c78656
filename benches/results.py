"""Grouping pytest-benchmark's records into comparisons, and formatting their durations and ratios."""

from collections.abc import Iterable
from dataclasses import dataclass, field
from statistics import geometric_mean
from typing import Any, NamedTuple

# The implementations that the report treats specially.
FASTFCA = "fastfca"
REFERENCE = "reference"
PEER = "peer"
IO_LOWER_BOUND = "input and output"

# The metrics that the report treats specially.
ROW_COUNT_METRIC = "rows"
TIMEOUT_METRIC = "timeout"
ADDED_MEMORY_METRIC = "added MB"
PEER_NAME_METRIC = "peer"
NDCG_METRIC = "nDCG"

# The shortest duration that rounds to 1 s at three significant digits. In milliseconds it would print as 1e+03.
_MIN_DURATION_IN_SECONDS = 0.9995
# Ratios from this value up are printed without decimals, which would be far below the variation between runs.
_MIN_INTEGER_RATIO = 20

type Metrics = dict[str, Any]


class BenchmarkRecord(NamedTuple):
    """The result of one implementation on one case."""

    title: str
    #: Has the keys "implementation", "goal" and "metrics".
    extra_info: dict[str, Any]
    best_seconds: float


@dataclass
class Comparison:
    """The results of all implementations on one case."""

    title: str
    #: The minimum ratio of the baseline's duration to fastfca's.
    goal: float | None
    #: Both are keyed by implementation.
    seconds: dict[str, float] = field(default_factory=dict)
    metrics: dict[str, Metrics] = field(default_factory=dict)

    @property
    def baseline(self) -> str | None:
        """The fastest peer, or the reference backend if there is no peer. None if there is nothing to compare."""
        if FASTFCA not in self.seconds:
            return None
        peers = [name for name in self.seconds if name not in (FASTFCA, REFERENCE)]
        if peers:
            return min(peers, key=self.seconds.__getitem__)
        if REFERENCE in self.seconds:
            return REFERENCE
        return None

    def compute_ratio(self, implementation: str) -> float:
        """Return the duration of `implementation` divided by fastfca's."""
        return self.seconds[implementation] / self.seconds[FASTFCA]

    def format_duration_of(self, implementation: str) -> str:
        """Return the best duration of `implementation`, or the timeout that it exceeded."""
        timeout = self.metrics[implementation].get(TIMEOUT_METRIC)
        if timeout:
            return f"over {timeout} s"
        return format_duration(self.seconds[implementation])

    def format_ratio_of(self, implementation: str | None) -> str:
        """Return the ratio of `implementation` to fastfca, or an empty string if it did not run."""
        if implementation not in self.seconds:
            return ""
        ratio = format_ratio(self.compute_ratio(implementation))
        if TIMEOUT_METRIC in self.metrics[implementation]:
            return f"over {ratio}"
        return ratio

    def format_goal(self) -> str:
        """Return the goal and whether it was missed, or an empty string without a goal or a baseline."""
        if self.goal is None or self.baseline is None:
            return ""
        goal = f"{self.goal:.3g}×"
        if self.compute_ratio(self.baseline) < self.goal:
            return f"{goal}, **missed**"
        return goal


def group_comparisons(records: Iterable[BenchmarkRecord]) -> list[Comparison]:
    """Group records by title, in order of appearance. The last record of an implementation replaces earlier ones."""
    comparisons: dict[str, Comparison] = {}
    for title, extra_info, best_seconds in records:
        comparison = comparisons.setdefault(title, Comparison(title, extra_info["goal"]))
        implementation = extra_info["implementation"]
        comparison.seconds[implementation] = best_seconds
        comparison.metrics[implementation] = extra_info["metrics"]
    return list(comparisons.values())


def format_mean_ratio(comparisons: Iterable[Comparison]) -> str:
    """Return a sentence with the geometric mean of the ratios that have a goal, or an empty string if none has."""
    ratios = [
        comparison.compute_ratio(comparison.baseline)
        for comparison in comparisons
        if comparison.goal is not None and comparison.baseline is not None
    ]
    if not ratios:
        return ""
    return f"The geometric mean of {len(ratios)} ratios is {format_ratio(geometric_mean(ratios))}."


def format_duration(seconds: float) -> str:
    if seconds >= _MIN_DURATION_IN_SECONDS:
        return f"{seconds:.3g} s"
    return f"{seconds * 1e3:.3g} ms"


def format_ratio(ratio: float) -> str:
    if ratio >= _MIN_INTEGER_RATIO:
        return f"{ratio:,.0f}×"
    if ratio >= 1:
        return f"{ratio:.1f}×"
    return f"{ratio:.2g}×"
