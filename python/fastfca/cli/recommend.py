"""The commands `fastfca recommend`, `similar` and `score`, which query a model."""

from functools import partial
from typing import TYPE_CHECKING, Any

import click

from ..recommend.defaults import DEFAULT_MIN_SUPPORT
from . import options
from .command import Command
from .model_inputs import load_or_fit_model, model_options, unknown_option

if TYPE_CHECKING:
    import polars as pl

    from ..input_types import Id
    from ..recommend.base import Fallback, Recommender
    from ..recommend.id_lookup import UnknownPolicy

_list_options = options.combine_options(
    click.option("-n", type=int, default=10, show_default=True, help="The length of a list."),
    click.option("--titles", metavar="FILE", help="A file of item ids and titles."),
    click.option("--exclude", multiple=True, metavar="ITEM", help="Never list this item. Repeatable."),
    click.option(
        "--candidate", "candidates", multiple=True, metavar="ITEM", help="Choose only among these. Repeatable."
    ),
    unknown_option,
)


@click.command(cls=Command)
@click.argument("source", metavar="RATINGS|MODEL")
@click.option(
    "--user", "users", multiple=True, metavar="ID", help="A user to recommend to. Repeatable.  [default: all]"
)
@click.option("--liked", multiple=True, metavar="ITEM", help="Recommend to a visitor who liked this. Repeatable.")
@click.option("--history", metavar="FILE", help="Recommend to a visitor: item[, rating][, count][, timestamp].")
@_list_options
@click.option("--exclude-pairs", metavar="FILE", help="A file of user and item: what each user must not get.")
@click.option("--candidate-pairs", metavar="FILE", help="A file of user and item: what to choose from for each user.")
@click.option("--fallback", type=click.Choice(["popular"]), help="For unknown users and short lists, marked as such.")
@click.option("--include-seen", is_flag=True, help="Also rank the items that a user already has, for repeat purchases.")
@click.option("--explain", is_flag=True, help="Add the reason, in a sentence.")
@click.option(
    "--min-support",
    type=int,
    default=DEFAULT_MIN_SUPPORT,
    show_default=True,
    help="For --explain: show figures only on at least this many other users.",
)
@model_options
@options.create_output_option()
@options.ratings_file
def recommend(
    source: str,
    users: tuple[str, ...],
    liked: tuple[str, ...],
    history: str | None,
    n: int,
    titles: str | None,
    exclude: tuple[str, ...],
    candidates: tuple[str, ...],
    unknown: "UnknownPolicy",
    exclude_pairs: str | None,
    candidate_pairs: str | None,
    fallback: "Fallback",
    include_seen: bool,
    explain: bool,
    min_support: int,
    output: str | None,
    **arguments: Any,
) -> None:
    """Recommend items from a file of ratings, or from a model that `fit` saved."""
    from ..ids.vocabulary import CommandLineIds
    from ..ingest.plain_table import read_plain_table
    from ..recommend.internal_api import get_users
    from .explanations import add_descriptions, load_titles
    from .pair_inputs import read_items_by_user
    from .rendering import write_result

    _reject_contradictions(is_visitor=bool(liked or history), explain=explain)
    encoding = arguments["encoding"]
    model = load_or_fit_model(source, **arguments)
    item_titles = load_titles(model, titles, encoding)
    excluded_items: Any = _resolve_items(model, exclude)
    candidate_items: Any = _resolve_items(model, candidates)
    if exclude_pairs is not None:
        excluded_items = read_items_by_user(model, exclude_pairs, encoding)
    if candidate_pairs is not None:
        candidate_items = read_items_by_user(model, candidate_pairs, encoding)
    query = n, excluded_items, candidate_items, fallback, include_seen, unknown
    visitor_history = _resolve_items(model, liked) if history is None else read_plain_table(history, encoding)
    if visitor_history is None:
        lists = model.recommend(CommandLineIds(users).resolve(get_users(model)) or None, *query)
    else:
        lists = model.recommend_for(visitor_history, *query)
    add_columns = partial(
        add_descriptions, model, titles=item_titles, explain=explain, min_support=min_support, history=visitor_history
    )
    write_result(lists, output, add_columns, truncate=not users and visitor_history is None)


def _reject_contradictions(is_visitor: bool, explain: bool) -> None:
    if not explain:
        options.reject_given(["min_support"], "goes only with --explain")
    if is_visitor:
        options.reject_given(["users", "exclude_pairs", "candidate_pairs"], "does not go with --liked or --history")
    for name, other_name, other_flag in [
        ("liked", "history", "--history"),
        ("exclude", "exclude_pairs", "--exclude-pairs"),
        ("candidates", "candidate_pairs", "--candidate-pairs"),
    ]:
        if options.list_given([other_name]):
            options.reject_given([name], f"does not go with {other_flag}")


@click.command(cls=Command)
@click.argument("source", metavar="RATINGS|MODEL")
@click.option("--item", "items", multiple=True, metavar="ID", help="An item to start from. Repeatable.  [default: all]")
@_list_options
@model_options
@options.create_output_option()
@options.ratings_file
def similar(
    source: str,
    items: tuple[str, ...],
    n: int,
    titles: str | None,
    exclude: tuple[str, ...],
    candidates: tuple[str, ...],
    unknown: "UnknownPolicy",
    output: str | None,
    **arguments: Any,
) -> None:
    """List what the users who liked an item also liked."""
    from .explanations import build_title_column, load_titles
    from .rendering import write_result

    model = load_or_fit_model(source, **arguments)
    item_titles = load_titles(model, titles, arguments["encoding"])
    lists = model.find_similar_items(
        _resolve_items(model, items), n, _resolve_items(model, exclude), _resolve_items(model, candidates), unknown
    )

    def add_titles(rows: "pl.DataFrame") -> "pl.DataFrame":
        if item_titles is None:
            return rows
        names = {"item": "title", "similar": "similar_title"}
        return rows.hstack([build_title_column(name, rows[column], item_titles) for column, name in names.items()])

    write_result(lists, output, add_titles, truncate=not items)


@click.command(cls=Command)
@click.argument("source", metavar="RATINGS|MODEL")
@click.argument("pairs", metavar="PAIRS")
@unknown_option
@model_options
@options.create_output_option()
@options.ratings_file
def score(source: str, pairs: str, unknown: "UnknownPolicy", output: str | None, **arguments: Any) -> None:
    """Score every pair in a file of user and item."""
    import polars as pl

    from .pair_inputs import read_pairs, resolve_pairs
    from .rendering import write_result

    frame = read_pairs(pairs, arguments["encoding"])
    model = load_or_fit_model(source, **arguments)
    scores = model.score_pairs(*resolve_pairs(model, frame), unknown)
    write_result(frame.hstack([pl.Series("score", scores, nan_to_null=True)]), output)


def _resolve_items(model: "Recommender", texts: tuple[str, ...]) -> "list[Id] | None":
    from ..ids.vocabulary import CommandLineIds
    from ..recommend.internal_api import get_item_statistics

    return CommandLineIds(texts).resolve(get_item_statistics(model).items) or None
