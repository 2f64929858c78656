"""The options that choose a recommender, and loading or fitting it."""

from typing import TYPE_CHECKING, Any

import click

from ..recommend.registry import DEFAULT_MODEL, MODELS, get_model_class
from . import options

if TYPE_CHECKING:
    from ..recommend.base import Recommender

model_options = options.combine_options(
    click.option("--model", type=click.Choice(list(MODELS)), help=f"[default: {DEFAULT_MODEL}]"),
    click.option(
        "--scheme", type=click.Choice(["basic", "weighted", "bipolar"]), help="For slope-one.  [default: basic]"
    ),
    options.like,
)
unknown_option = click.option(
    "--unknown",
    type=click.Choice(["error", "ignore"]),
    default="error",
    show_default=True,
    help="What to do about an id that the model does not know.",
)


def load_or_fit_model(
    source: str, model: str | None, scheme: str | None, like: tuple[float, float] | None, **read_options: Any
) -> "Recommender":
    from ..readers.ratings import read_ratings
    from ..recommend.base import Recommender
    from ..recommend.internal_api import has_parameter
    from .inputs import open_input, report_schema

    model_class = get_model_class(model or DEFAULT_MODEL)
    params: dict[str, Any] = {"like": like}
    if scheme is not None:
        if not has_parameter(model_class, "scheme"):
            raise click.UsageError("--scheme goes with --model slope-one")
        params["scheme"] = scheme
    # The encoding applies to a file of titles too.
    fixed_options = ["model", "like", *(name for name in read_options if name != "encoding")]
    model_or_stream = open_input(source, Recommender, fixed_options)
    if isinstance(model_or_stream, Recommender):
        return model_or_stream
    new_model = model_class(**params)
    ratings = read_ratings(model_or_stream, **read_options)
    report_schema(source, ratings.schema)
    return new_model.fit(ratings)
