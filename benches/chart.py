"""The chart and the table of mean speedups.

Both are derived from the Markdown tables, so they agree with those even if only some sections have been run.
"""

import re
from pathlib import Path
from statistics import geometric_mean
from typing import NamedTuple

from benches.results import format_ratio
from benches.tables import format_markdown_table

# A bar summarizes the table rows whose titles start with its prefix.
_LABELS_BY_TITLE_PREFIX = {
    "RAPS, fit": "RAPS, top 10 for all",
    "Slope One, fit and": "Slope One, top 10 for all",
    "Weighted RAPS, fit": "Weighted RAPS, top 10 for all",
    "all itemsets from lists": "All itemsets, from lists",
    "all itemsets from a": "All itemsets, from a container",
    "closed itemsets,": "Closed itemsets",
    "maximal itemsets": "Maximal itemsets",
    "rules with one-item": "Rules, one-item consequents",
    "rules with all": "Rules, all splits",
    "fpgrowth": "fastfca.mlxtend",
}
_TIMING_ROW = re.compile(r"^\| (?P<title>.+?) \| .*? \| (?P<peer>.+?):.*? \| (?P<ratio>[\d.,]+)× \|", re.MULTILINE)
# The chart has a line at this ratio.
_MARKED_RATIO = 2
_RATIO_TICKS = [1, 2, 5, 10, 20, 50]


class Speedup(NamedTuple):
    """The ratios of one kind of workload to its peer, one for each data set."""

    label: str
    peer: str
    ratios: list[float]


def parse_speedups(markdown: str) -> list[Speedup]:
    """Return the speedups for which the timing tables in `markdown` have rows."""
    timing_rows = list(_TIMING_ROW.finditer(markdown))
    speedups = []
    for title_prefix, label in _LABELS_BY_TITLE_PREFIX.items():
        matching_rows = [row for row in timing_rows if row["title"].startswith(title_prefix)]
        if not matching_rows:
            continue
        # The first word omits the variant, as in "pyfim eclat".
        peer = matching_rows[0]["peer"].split()[0]
        ratios = [float(row["ratio"].replace(",", "")) for row in matching_rows]
        speedups.append(Speedup(label, peer, ratios))
    return speedups


def format_speedup_table(speedups: list[Speedup]) -> str:
    rows = []
    for label, peer, ratios in speedups:
        ratio_range = ""
        if len(ratios) > 1:
            ratio_range = f"{format_ratio(min(ratios))} to {format_ratio(max(ratios))}"
        rows.append([label, peer, format_ratio(geometric_mean(ratios)), ratio_range])
    return format_markdown_table(["Job", "Peer", "Geometric mean", "Range"], rows)


def draw_speedup_chart(speedups: list[Speedup], output_path: Path) -> None:
    from matplotlib.figure import Figure

    figure = Figure((8, 4.2), layout="constrained")
    axes = figure.subplots()
    for bar_index, (label, peer, ratios) in enumerate(speedups):
        axes.barh(f"{label} ({peer})", geometric_mean(ratios) - 1, left=1, color="#9db7d3")
        axes.plot(ratios, [bar_index] * len(ratios), "o", color="#1f5fa8", markersize=4)
    axes.axvline(_MARKED_RATIO, color="#dd6b20", linewidth=1)
    axes.set(xscale="log", xlabel="Times as fast as the peer (bar: geometric mean; dots: data sets)")
    axes.set_xticks(_RATIO_TICKS, [f"{tick}×" for tick in _RATIO_TICKS])
    axes.invert_yaxis()
    axes.spines[["top", "right"]].set_visible(False)
    figure.savefig(output_path, dpi=110)
