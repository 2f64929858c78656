"""Figures of the tables that `evaluate` and `sweep` return."""

from pathlib import Path
from typing import TYPE_CHECKING, Any, Literal

import polars as pl

from ..errors import InputError
from ..escaping import escape_control_characters
from ..input_types import StrPath
from ..messages import format_choices
from ..output.atomic import open_atomic
from ..system import import_optional
from ..validation import reject_options, validate_integer, validate_number
from .runs import BASELINES

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from matplotlib.figure import Figure

_IMAGE_SUFFIXES = (".png", ".svg", ".pdf", ".jpg")
_BAR_TITLES = {
    "ndcg_at_n": "nDCG at n",
    "precision_at_n": "Precision at n",
    "recall_at_n": "Recall at n",
    "coverage": "Coverage",
}
_BASELINE_COLOR = "0.6"

RowsByModel = dict[str, list[dict[str, Any]]]


def plot(results: pl.DataFrame, path: StrPath | None = None, precision: Literal[1, 2] | None = None) -> "Figure":
    """Draw a sweep as the RAPS paper's two figures, or an evaluation as bars. Needs the extra `plot`.

    Args:
        results: The table that `sweep` or `evaluate` returned.
        path: Also save it there, as PNG, SVG, PDF or JPEG.
        precision: For a sweep, draw only the figure for this type of precision.

    Returns:
        A matplotlib figure.

    Raises:
        InputError: `results` is another table, or `path` has another suffix or cannot be written.
    """
    if not isinstance(results, pl.DataFrame) or not {"model", "recall", *_BAR_TITLES} <= set(results.columns):
        raise InputError("plot draws the table that evaluate or sweep returns", parameter="results")
    precision_types = [1, 2]
    if precision is not None:
        precision_types = [validate_integer("precision", precision)]
        validate_number("precision", precision, 1, 2)
    is_sweep = "lower" in results.columns
    if not is_sweep:
        reject_options("the table that evaluate returns", precision=precision)
    figure: Figure = import_optional("matplotlib.figure", "plot").Figure(layout="constrained")
    if is_sweep:
        _draw_sweep(figure, _group_by_model(results), precision_types)
    else:
        _draw_bars(figure, _group_by_model(results))
    if path is not None:
        image_format = _get_image_format(path)
        with open_atomic(path) as file:
            figure.savefig(file, format=image_format, dpi=150)
    return figure


def _group_by_model(results: pl.DataFrame) -> RowsByModel:
    rows_by_model: RowsByModel = {}
    for row in results.iter_rows(named=True):
        # matplotlib would typeset the text between two dollar signs as a formula.
        name = escape_control_characters(row["model"]).replace("$", r"\$")
        rows_by_model.setdefault(name, []).append(row)
    return rows_by_model


def _get_image_format(path: StrPath) -> str:
    suffix = Path(path).suffix.lower()
    if suffix not in _IMAGE_SUFFIXES:
        problem = f"cannot draw into {Path(path)}: its name must end in {format_choices(_IMAGE_SUFFIXES)}"
        raise InputError(problem, parameter="path")
    return suffix.removeprefix(".")


def _draw_sweep(figure: "Figure", rows_by_model: RowsByModel, precision_types: list[int]) -> None:
    figure.set_size_inches(5.6 * len(precision_types), 4.8)
    (all_axes,) = figure.subplots(1, len(precision_types), squeeze=False)
    for axes, precision_type in zip(all_axes, precision_types, strict=True):
        _draw_curves(axes, rows_by_model, precision_type)
    handles, labels = figure.axes[0].get_legend_handles_labels()
    figure.legend(handles, labels, loc="outside lower center", ncols=3, frameon=False)


def _draw_curves(axes: "Axes", rows_by_model: RowsByModel, precision_type: int) -> None:
    curves = [(f"precision_type{precision_type}", "precision", "-o"), ("recall", "recall", "--")]
    models = [model for model in rows_by_model if model not in ("popular", "recent")]
    for model_index, model in enumerate(models):
        rows = sorted(rows_by_model[model], key=lambda row: row["lower"])
        color = _BASELINE_COLOR if model in BASELINES else f"C{model_index}"
        lower_bounds = [row["lower"] for row in rows]
        for metric, label, line_style in curves:
            values = [row[metric] for row in rows]
            axes.plot(lower_bounds, values, line_style, color=color, markersize=3, label=f"{model}, {label}")
    title = f"Precision of type {precision_type}, and recall"
    axes.set(title=title, xlabel="Lower border of the liked interval", ylim=(0, 1.02))
    axes.grid(alpha=0.25)
    axes.spines[["top", "right"]].set_visible(False)


def _draw_bars(figure: "Figure", rows_by_model: RowsByModel) -> None:
    figure.set_size_inches(11, 1 + 0.4 * len(rows_by_model))
    colors = [_BASELINE_COLOR if model in BASELINES else "C0" for model in rows_by_model]
    all_axes = figure.subplots(1, len(_BAR_TITLES), sharey=True)
    for axes, (metric, title) in zip(all_axes, _BAR_TITLES.items(), strict=True):
        values = [rows[0][metric] or 0 for rows in rows_by_model.values()]
        bars = axes.barh(list(rows_by_model), values, color=colors)
        axes.bar_label(bars, fmt="%.3f", padding=3)
        axes.set(title=title, xticks=[], xmargin=0.3)
        axes.spines[["top", "right", "bottom"]].set_visible(False)
    figure.axes[0].invert_yaxis()
