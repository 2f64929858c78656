"""The command `fastfca evaluate`."""

from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from ..recommend.registry import MODELS, get_model_class
from . import options
from .command import Command

if TYPE_CHECKING:
    import polars as pl

    from ..data.ratings import Ratings
    from ..evaluation.runner import ListLength
    from ..evaluation.splits import Split
    from ..recommend.base import Recommender

_PAPER_MODELS = ("raps", "slope-one")
# The paper's comparison tests every fifth user.
_PAPER_USER_STEP = 5
_SPLIT_OPTIONS = ("test_users", "hidden", "by", "seed", "at", "until", "last", "include_seen")
_LIST_COLUMNS = ("model", "ndcg_at_n", "ndcg_low", "ndcg_high", "precision_at_n", "recall_at_n", "coverage")
_TIME_COLUMNS = ("fit_seconds", "recommend_seconds")
# The columns of the paper's comparison that fit the width of a terminal.
_PAPER_COLUMNS = ("like", "model", "precision_type1", "precision_type2", "recall", *_TIME_COLUMNS)
_TERMINAL_DECIMALS = 4


def _parse_time(ctx: click.Context, param: click.Parameter, text: str | None) -> str | float | None:
    """Return a number, or else the text, which `split` reads as a date."""
    if text is None:
        return None
    with suppress(ValueError):
        return int(text) if text.isdecimal() else float(text)
    return text


@click.command(cls=Command)
@click.argument("source", metavar="RATINGS")
@click.option("--paper", is_flag=True, help="The RAPS paper's comparison: [5,5], [4,5] and [3,5], on every fifth user.")
@click.option(
    "--model", "model_names", type=click.Choice(list(MODELS)), multiple=True, help="Repeatable.  [default: all]"
)
@click.option("--lists", multiple=True, metavar="FILE", help="Another library's user, item and rank. Repeatable.")
@options.like
@click.option(
    "-n",
    type=lambda text: text if text == "hidden" else int(text),
    default="10",
    metavar="N|hidden",
    show_default=True,
    help="The length of a list.",
)
@click.option("--test-users", type=float, help="The fraction of users to test, drawn at random.  [default: 1]")
@click.option("--hidden", type=float, help="The fraction of the ratings to hide.  [default: 0.2]")
@click.option(
    "--by",
    type=click.Choice(["cut", "time", "random", "items"]),
    help="What to hide: the latest of all, each user's latest, any, or some items.  "
    "[default: cut for dates, time for other times, else random]",
)
@click.option("--at", metavar="TIME", callback=_parse_time, help="Cut at this date, such as 2024-11-01, or number.")
@click.option("--until", metavar="TIME", callback=_parse_time, help="With a cut, ignore the ratings from this time on.")
@click.option("--last", type=int, metavar="K", help="Hide each user's last K ratings.")
@click.option("--include-seen", is_flag=True, help="With a cut or --last, count repeat purchases too.")
@click.option("--seed", type=int, default=0, show_default=True)
@click.option("--per-user", is_flag=True, help="Give each user's metrics instead of their means.")
@options.create_path_option(["--export-train"], options.TABLE_SUFFIXES, "Write the visible ratings, for --lists.")
@options.create_path_option(
    ["--plot"], [".png", ".svg", ".pdf", ".jpg"], "Draw it; with --paper, the paper's two figures."
)
@options.create_output_option()
@options.exclude
@options.ratings_file
def evaluate(
    source: str,
    paper: bool,
    model_names: tuple[str, ...],
    lists: tuple[str, ...],
    like: tuple[float, float] | None,
    n: "ListLength",
    per_user: bool,
    export_train: str | None,
    plot: str | None,
    output: str | None,
    **arguments: Any,
) -> None:
    """Compare the recommenders on hidden ratings."""
    from ..evaluation import plots, runner
    from ..readers.ratings import read_ratings
    from . import rendering
    from .inputs import report_schema

    if paper and like:
        raise click.UsageError("--paper has its own three intervals, so it does not go with --like")
    if paper:
        options.reject_given(["model_names", "lists", "per_user"], "does not go with --paper")
    if per_user:
        options.reject_given(["plot"], "does not go with --per-user")
    split_options = options.pop_given(arguments, *_SPLIT_OPTIONS)
    ratings = read_ratings(source, **arguments)
    report_schema(source, ratings.schema)
    split = _split_as_paper(ratings, split_options) if paper else _split_ratings(ratings, like, split_options)
    if export_train is not None:
        rendering.write_result(split.train.frame, export_train)
    if paper:
        table = _run_paper_comparison(_create_models(_PAPER_MODELS, ratings.has_ratings), split, ratings.scale, n, plot)
        rendering.write_result(table.select(_PAPER_COLUMNS) if rendering.is_terminal_output(output) else table, output)
        return

    click.echo(f"Split: {split._summarize()}", err=True)
    models = {name: get_model_class(name)() for name in model_names} or _create_models(MODELS, ratings.has_ratings)
    table = runner.evaluate(_add_lists(models, lists), split, like, n, per_user)
    if plot:
        plots.plot(table, plot)
    if per_user:
        rendering.write_result(table, output)
    elif rendering.is_terminal_output(output):
        _print_summary(table)
    else:
        other_columns = [name for name in table.columns if name not in _LIST_COLUMNS]
        rendering.write_result(table.select(*_LIST_COLUMNS, *other_columns), output)


def _split_as_paper(ratings: "Ratings", split_options: dict[str, Any]) -> "Split":
    from ..data.relevance import validate_inferred_like
    from ..evaluation.splitting import split

    validate_inferred_like(ratings)
    if ratings.n_users >= _PAPER_USER_STEP:
        split_options = {"test_users": ratings._users.values[_PAPER_USER_STEP - 1 :: _PAPER_USER_STEP]} | split_options
    return split(ratings, **split_options)


def _split_ratings(ratings: "Ratings", like: tuple[float, float] | None, split_options: dict[str, Any]) -> "Split":
    """Unless an option selects a split, cut in time where the times are dates and a cut leaves a user to test."""
    from ..data.relevance import resolve_like_interval
    from ..errors import InputError
    from ..evaluation.runner import has_relevant_returning_user
    from ..evaluation.splitting import split
    from ..messages import emit_warning

    if split_options.keys() & {"by", "at", "last"} or ratings._time_units_per_second is None:
        return split(ratings, **split_options)
    if split_options["include_seen"] or "until" in split_options:
        return split(ratings, by="cut", **split_options)
    # An invalid option raises again below.
    with suppress(InputError):
        time_cut = split(ratings, by="cut", **split_options)
        if has_relevant_returning_user(time_cut, resolve_like_interval(like, ratings.scale)):
            return time_cut
    per_user_split = split(ratings, **split_options)
    emit_warning("a cut in time would leave no user with a history to test, so each user's latest ratings are hidden")
    return per_user_split


def _add_lists(models: "dict[str, Recommender]", paths: tuple[str, ...]) -> dict[str, Any]:
    from ..evaluation.runs import BASELINES
    from ..ingest.plain_table import read_plain_table

    entries: dict[str, Any] = dict(models)
    for path in paths:
        stem = Path(path).stem
        entries[path if stem in entries or stem in BASELINES else stem] = read_plain_table(path)
    return entries


def _print_summary(table: "pl.DataFrame") -> None:
    import polars as pl

    from ..messages import format_count
    from .rendering import print_table

    first_row = table.row(0, named=True)
    other_columns = ["rmse"] if table["rmse"].null_count() < table.height else []
    rounded = table.with_columns(pl.col(pl.Float64).round(_TERMINAL_DECIMALS))
    title = f"{format_count(first_row['user_count'], 'user')}; split: {first_row['split']}"
    print_table(rounded.select(*_LIST_COLUMNS, *other_columns), title)
    if first_row["new_user_count"]:
        new_users = rounded.select("model", ndcg_at_n="new_user_ndcg").drop_nulls()
        click.echo(f"\nApart from those, {format_count(first_row['new_user_count'], 'user')} without a history:")
        print_table(new_users)


def _create_models(names: Iterable[str], has_ratings: bool) -> "dict[str, Recommender]":
    from ..recommend.internal_api import is_rating_predictor

    models = {name: get_model_class(name)() for name in names}
    return {name: model for name, model in models.items() if has_ratings or not is_rating_predictor(model)}


def _run_paper_comparison(
    models: "dict[str, Recommender]", split: "Split", scale: tuple[float, float], n: "ListLength", plot_path: str | None
) -> "pl.DataFrame":
    """Return the sweep over the paper's three intervals, each named in a first column `like`."""
    import polars as pl

    from ..evaluation.plots import plot
    from ..evaluation.runner import SWEEP_POINT_COUNT, sweep
    from ..evaluation.tables import METRIC_NAMES

    lower_bounds = _list_paper_lower_bounds(scale)
    table = sweep(models, split, lower_bounds, n)
    if plot_path:
        highest, *_, lowest = lower_bounds
        step_count = SWEEP_POINT_COUNT - 1
        plotted_bounds = [lowest + (highest - lowest) * step / step_count for step in range(SWEEP_POINT_COUNT)]
        plot(sweep(models, split, plotted_bounds, n), plot_path)
    _, high = scale
    intervals = pl.Series("like", [f"[{lower:g},{high:g}]" for lower in table["lower"]])
    return table.select("model", *METRIC_NAMES).insert_column(0, intervals)


def _list_paper_lower_bounds(scale: tuple[float, float]) -> list[float]:
    """On a scale other than five stars, the intervals are its top, its top quarter and its top half."""
    low, high = scale
    if high == 5 and low >= 0:
        return [5.0, 4.0, 3.0]
    return [high - (high - low) * quarter_count / 4 for quarter_count in range(3)]
