"""The commands `fastfca fit` and `fastfca update`, which write a model."""

from contextlib import suppress
from typing import TYPE_CHECKING, Any

import click

from . import options
from .command import Command
from .model_inputs import load_or_fit_model, model_options, unknown_option

if TYPE_CHECKING:
    from ..recommend.base import Recommender
    from ..recommend.id_lookup import UnknownPolicy

_output_options = options.combine_options(
    click.option("-o", "--output", metavar="MODEL", required=True, help="Where to save it."),
    click.option(
        "--users/--no-users",
        default=True,
        help="--no-users saves only weights and item ids, for `recommend --history` and `similar`.",
    ),
)


@click.command(cls=Command)
@click.argument("source", metavar="RATINGS")
@_output_options
@model_options
@options.exclude
@options.ratings_file
def fit(source: str, output: str, users: bool, **arguments: Any) -> None:
    """Fit a model and save it for `recommend`."""
    _save_model(load_or_fit_model(source, **arguments), output, users)


@click.command(cls=Command)
@click.argument("source", metavar="MODEL")
@click.argument("additions", metavar="[RATINGS]", required=False)
@click.option("--remove-user", "removed_users", multiple=True, metavar="ID", help="Forget this user. Repeatable.")
@click.option("--remove-item", "removed_items", multiple=True, metavar="ID", help="Forget this item. Repeatable.")
@unknown_option
@_output_options
@options.ratings_file
def update(
    source: str,
    additions: str | None,
    removed_users: tuple[str, ...],
    removed_items: tuple[str, ...],
    unknown: "UnknownPolicy",
    output: str,
    users: bool,
    **read_options: Any,
) -> None:
    """Add ratings to a saved model, and then remove users or items."""
    from ..errors import InputError
    from ..ids.vocabulary import CommandLineIds
    from ..recommend.base import Recommender
    from ..recommend.internal_api import get_item_statistics, get_users
    from .inputs import open_input

    if additions is None:
        options.reject_given(read_options, "describes a file of new ratings, but there is none")
    if additions is None and not removed_users and not removed_items:
        raise click.UsageError("pass a file of new ratings, --remove-user or --remove-item")
    model = open_input(source, Recommender, [])
    if not isinstance(model, Recommender):
        raise InputError(f"{source} is not a model that `fastfca fit` saved")
    if additions is not None:
        model.partial_fit(_read_additions(model, additions, read_options))
    if removed_users:
        model.remove_users(CommandLineIds(removed_users).resolve(get_users(model)), unknown)
    if removed_items:
        model.remove_items(CommandLineIds(removed_items).resolve(get_item_statistics(model).items), unknown)
    _save_model(model, output, users)


def _read_additions(model: "Recommender", path: str, read_options: dict[str, Any]) -> Any:
    """Without options, a file with the columns of the fit is left for the model to read as it did those."""
    from ..errors import InputError
    from ..ingest.plain_table import read_plain_table
    from ..parsers.byte_stream import get_source_name, make_named_stream, read_bytes
    from ..readers.ratings import read_ratings
    from ..recommend.internal_api import has_columns_of_fit
    from .inputs import report_schema

    content = read_bytes(path)
    name = get_source_name(path)
    if not options.list_given(read_options.keys() - {"encoding"}):
        with suppress(InputError):
            frame = read_plain_table(make_named_stream(content, name), read_options["encoding"])
            if has_columns_of_fit(model, frame):
                return frame
    ratings = read_ratings(make_named_stream(content, name), **read_options)
    report_schema(path, ratings.schema)
    return ratings


def _save_model(model: "Recommender", path: str, users: bool) -> None:
    from ..messages import emit_warning
    from ..recommend.internal_api import get_item_statistics

    model.save(path, users)
    rating_count = int(get_item_statistics(model).rating_counts.sum())
    suffix = "" if users else " without users"
    emit_warning(f"saved {model!r}, fitted on {rating_count:,} ratings, to {path}{suffix}")
