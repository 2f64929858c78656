"""The Markdown tables of the benchmark sections."""

from collections.abc import Sequence

from benches.results import (
    ADDED_MEMORY_METRIC,
    FASTFCA,
    IO_LOWER_BOUND,
    NDCG_METRIC,
    PEER,
    PEER_NAME_METRIC,
    REFERENCE,
    ROW_COUNT_METRIC,
    TIMEOUT_METRIC,
    Comparison,
    format_duration,
    format_mean_ratio,
    format_ratio,
)

# The suffixes of the titles in bench_api.py.
_SMALL_SUFFIX = ", small"
_LARGE_SUFFIX = ", large"
_CPU_CONFIG_SUFFIX = ", large, by configuration"


def format_section(section: str, comparisons: list[Comparison]) -> str:
    """Return the tables for the results of `bench_<section>.py`."""
    match section:
        case "quality":
            return _format_quality_table(comparisons)
        case "adaptive":
            return _format_adaptive_table(comparisons)
        case "records":
            return f"{_format_record_table(comparisons)}\n\n{format_mean_ratio(comparisons)}"
        case "api":
            return f"{_format_call_table(comparisons)}\n\n{_format_cpu_config_table(comparisons)}"
        case _:
            return _format_timing_table(comparisons)


def format_markdown_table(header: Sequence[str], rows: Sequence[Sequence[str]]) -> str:
    separator = ["---"] * len(header)
    return "\n".join(f"| {' | '.join(row)} |" for row in [header, separator, *rows])


def _format_timing_table(comparisons: list[Comparison]) -> str:
    if not any(comparison.baseline for comparison in comparisons):
        rows = [[comparison.title, _format_timing_cell(comparison, FASTFCA)] for comparison in comparisons]
        return format_markdown_table(["Job", "fastfca"], rows)

    rows = []
    for comparison in comparisons:
        baseline = comparison.baseline
        fastfca_cell = _format_timing_cell(comparison, FASTFCA)
        baseline_cell = ""
        if baseline:
            baseline_cell = f"{baseline}: {_format_timing_cell(comparison, baseline)}"
        ratio_cell = comparison.format_ratio_of(baseline)
        rows.append([comparison.title, fastfca_cell, baseline_cell, ratio_cell])
    return format_markdown_table(["Job", "fastfca", "Fastest other", "Ratio"], rows)


def _format_timing_cell(comparison: Comparison, implementation: str) -> str:
    """Return the duration and the metrics, such as "38.5 ms; 81.0 MB"."""
    parts = [comparison.format_duration_of(implementation)]
    for metric, value in comparison.metrics[implementation].items():
        if metric in (ROW_COUNT_METRIC, TIMEOUT_METRIC):
            continue
        unit = "MB" if metric.endswith("MB") else metric
        parts.append(f"{value:,} {unit}")
    return "; ".join(parts)


def _format_record_table(comparisons: list[Comparison]) -> str:
    """Return a row for each case, with the added memory of fastfca beside the lowest of pyfim's variants."""
    rows = []
    for comparison in comparisons:
        baseline = comparison.baseline
        baseline_cell = ""
        if baseline:
            baseline_cell = f"{baseline}: {comparison.format_duration_of(baseline)}"
        peers = [name for name in comparison.metrics if name != FASTFCA]
        rows.append(
            [
                comparison.title,
                comparison.format_duration_of(FASTFCA),
                baseline_cell,
                comparison.format_ratio_of(baseline),
                _format_memory_cell(comparison, [FASTFCA]),
                _format_memory_cell(comparison, peers),
            ]
        )
    return format_markdown_table(["Job", "fastfca", "Fastest other", "Ratio", "Added MB", "pyfim's MB"], rows)


def _format_memory_cell(comparison: Comparison, implementations: list[str]) -> str:
    """Return the lowest added memory among `implementations`, or an empty string if none has that metric."""
    all_metrics = [comparison.metrics[name] for name in implementations]
    added_mb = [metrics[ADDED_MEMORY_METRIC] for metrics in all_metrics if ADDED_MEMORY_METRIC in metrics]
    return f"{min(added_mb):,.0f}" if added_mb else ""


def _format_quality_table(comparisons: list[Comparison]) -> str:
    """Return a row for each task, with a column for each model."""
    implementations = dict.fromkeys(name for comparison in comparisons for name in comparison.metrics)
    rows = [
        [comparison.title, *(_format_ndcg_cell(comparison, implementation) for implementation in implementations)]
        for comparison in comparisons
    ]
    model_names = ["WeightedRAPS" if name == FASTFCA else name for name in implementations]
    return format_markdown_table([NDCG_METRIC, *model_names], rows)


def _format_ndcg_cell(comparison: Comparison, implementation: str) -> str:
    if implementation not in comparison.metrics:
        return ""
    return f"{comparison.metrics[implementation][NDCG_METRIC]:.4f}"


def _format_adaptive_table(comparisons: list[Comparison]) -> str:
    rows = []
    for comparison in comparisons:
        for implementation, metrics in comparison.metrics.items():
            model_name = "adaptive" if implementation == FASTFCA else implementation
            metric_cells = [f"{value:,}" for value in metrics.values()]
            rows.append([comparison.title, model_name, *metric_cells, comparison.format_duration_of(implementation)])
    return format_markdown_table(["Data", "Model", "Threshold", "Itemsets", "Rules", "Added MB", "Time"], rows)


def _format_call_table(comparisons: list[Comparison]) -> str:
    """Return a row for each public call, by descending ratio to the duration of its input and output."""
    comparisons_by_title = {comparison.title: comparison for comparison in comparisons}
    large_comparisons = [comparison for comparison in comparisons if comparison.title.endswith(_LARGE_SUFFIX)]
    large_comparisons.sort(key=lambda comparison: comparison.compute_ratio(IO_LOWER_BOUND))
    rows = []
    for large in large_comparisons:
        call_title = large.title.removesuffix(_LARGE_SUFFIX)
        small = comparisons_by_title[call_title + _SMALL_SUFFIX]
        rows.append(
            [
                call_title,
                small.format_duration_of(FASTFCA),
                large.format_duration_of(FASTFCA),
                format_ratio(large.seconds[FASTFCA] / large.seconds[IO_LOWER_BOUND]),
                _format_peer_cell(small, large),
                small.format_ratio_of(REFERENCE),
            ]
        )
    return format_markdown_table(["Call", "Small", "Large", "Over input and output", "Peer", "Reference"], rows)


def _format_peer_cell(small: Comparison, large: Comparison) -> str:
    ratios = [comparison.format_ratio_of(PEER) for comparison in (small, large) if PEER in comparison.seconds]
    if not ratios:
        return ""
    return f"{small.metrics[PEER][PEER_NAME_METRIC]}: {' and '.join(ratios)}"


def _format_cpu_config_table(comparisons: list[Comparison]) -> str:
    """Return a row for each call, with a column for the default and for each other thread count or SIMD level."""
    config_comparisons = [comparison for comparison in comparisons if comparison.title.endswith(_CPU_CONFIG_SUFFIX)]
    rows = []
    for comparison in config_comparisons:
        durations = map(format_duration, comparison.seconds.values())
        rows.append([comparison.title.removesuffix(_CPU_CONFIG_SUFFIX), *durations])
    config_names = [name for name in config_comparisons[0].seconds if name != FASTFCA]
    return format_markdown_table(["Large input", "Default", *config_names], rows)
