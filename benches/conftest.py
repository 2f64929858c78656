"""Hooks that print each comparison's ratio at the end of a run."""

import pytest

from benches.results import BenchmarkRecord, Comparison, format_duration, format_mean_ratio, group_comparisons

_COMPARISONS_KEY = pytest.StashKey[list[Comparison]]()


def pytest_collection_modifyitems(items):
    # The project's configuration turns warnings into errors, which would fail the peers.
    for item in items:
        item.add_marker(pytest.mark.filterwarnings("ignore"))


@pytest.hookimpl(tryfirst=True)
def pytest_benchmark_group_stats(config, benchmarks):
    """Store the results for the summary. Returning None leaves the grouping to pytest-benchmark."""
    records = [
        BenchmarkRecord(benchmark["group"], benchmark["extra_info"], benchmark["min"])
        for benchmark in benchmarks
        # A benchmark that failed has no `extra_info`.
        if benchmark["extra_info"]
    ]
    config.stash[_COMPARISONS_KEY] = group_comparisons(records)


def pytest_terminal_summary(terminalreporter, config):
    terminalreporter.section("ratios")
    comparisons = config.stash.get(_COMPARISONS_KEY, [])
    for comparison in comparisons:
        terminalreporter.line(_format_summary_line(comparison))
    terminalreporter.line(format_mean_ratio(comparisons))


def _format_summary_line(comparison: Comparison) -> str:
    entries = []
    for implementation, seconds in comparison.seconds.items():
        entry = f"{implementation} {format_duration(seconds)}"
        if comparison.metrics[implementation]:
            entry += f" {comparison.metrics[implementation]}"
        entries.append(entry)

    ratio = comparison.format_ratio_of(comparison.baseline)
    goal = comparison.format_goal()
    goal_prefix = f"(goal {goal}) " if goal else ""
    return f"{ratio:>8} {goal_prefix}{comparison.title}: {'; '.join(entries)}"
