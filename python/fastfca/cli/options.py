"""Options that several commands share, and checks on how they are combined."""

from collections.abc import Callable, Iterable, Sequence
from contextlib import suppress
from pathlib import Path
from typing import Any

import click
from click.core import ParameterSource

from ..errors import ArgumentError
from ..messages import format_choices
from ..output.formats import TABLE_SUFFIXES as TABLE_SUFFIXES

type Callback = Callable[..., Any]
type Decorator = Callable[[Callback], Callback]


def combine_options(*options: Decorator) -> Decorator:
    def apply_options(command: Callback) -> Callback:
        for option in reversed(options):
            command = option(command)
        return command

    return apply_options


def _parse_none_as_false(ctx: click.Context, param: click.Parameter, value: str | None) -> str | bool | None:
    return False if value == "none" else value


def _parse_separator(ctx: click.Context, param: click.Parameter, value: str | None) -> str | None:
    # A tab is hard to type in a shell.
    return "\t" if value in ("\\t", "tab") else value


def _create_column_option(flag: str, name: str, content: str) -> Decorator:
    return click.option(flag, name, metavar="COL", callback=_parse_none_as_false, help=f"The column of {content}.")


def _parse_repeated(ctx: click.Context, param: click.Parameter, values: tuple[str, ...]) -> list[str] | None:
    return list(values) or None


def _parse_basket_key(ctx: click.Context, param: click.Parameter, values: tuple[str, ...]) -> Any:
    if len(values) == 1:
        return _parse_none_as_false(ctx, param, values[0])
    return _parse_repeated(ctx, param, values)


def _parse_ids(ctx: click.Context, param: click.Parameter, values: tuple[str, ...]) -> list[str] | None:
    if not values:
        return None
    from ..ids.vocabulary import CommandLineIds

    return CommandLineIds(values)


def _parse_by_column(values: Sequence[str], parse_value: Callable[[str], Any]) -> Any:
    """Return one value for all columns, {column: value}, or None. The value "none" is False."""
    pairs = [value.rpartition("=") for value in values]
    parsed_values = {column: False if text == "none" else parse_value(text) for column, _, text in pairs}
    if list(parsed_values) == [""]:
        return parsed_values[""]
    return parsed_values or None


def _parse_edges(text: str) -> list[float]:
    return [float(edge) for edge in text.split(",") if edge]


def _parse_bins(ctx: click.Context, param: click.Parameter, values: tuple[str, ...]) -> Any:
    try:
        return _parse_by_column(values, lambda text: _parse_edges(text) if "," in text else int(text))
    except ValueError:
        raise click.BadParameter("expected a number of bins, or edges such as 18,65 or 18,") from None


def _parse_widths(ctx: click.Context, param: click.Parameter, values: tuple[str, ...]) -> Any:
    try:
        return _parse_by_column(values, float)
    except ValueError:
        raise click.BadParameter("expected a number") from None


def _parse_scalings(ctx: click.Context, param: click.Parameter, values: tuple[str, ...]) -> Any:
    def parse_value(text: str) -> str | list[float]:
        with suppress(ValueError):
            return _parse_edges(text)
        return text

    return _parse_by_column(values, parse_value)


def _parse_any_scale(ctx: click.Context, param: click.Parameter, values: tuple[str, ...]) -> Any:
    """Return an interval of ratings, written as LOW,HIGH, or else the scalings of a context."""
    with suppress(ValueError):
        (interval,) = values
        low, high = map(float, interval.split(","))
        return low, high
    return _parse_scalings(ctx, param, values)


def _create_layout_option(*layouts: str) -> Decorator:
    return click.option("--layout", type=click.Choice(layouts), help="How the file is laid out.  [default: inferred]")


_BASKET_LAYOUTS = ("lines", "long", "one-hot", "table", "spmf")
_file_format = combine_options(
    click.option(
        "--ignore-columns",
        "--ignore-column",
        "ignore_columns",
        multiple=True,
        metavar="COL",
        callback=_parse_repeated,
        help="A column that is not read. Repeatable.",
    ),
    click.option(
        "--missing",
        multiple=True,
        metavar="VALUE",
        callback=_parse_repeated,
        help="Stands for an empty cell. Repeatable.",
    ),
    click.option("--separator", metavar="TEXT", callback=_parse_separator, help="The separator of cells."),
    click.option(
        "--encoding", metavar="NAME", help="The text encoding of the files, such as cp1252.  [default: utf-8]"
    ),
    click.option("--header/--no-header", default=None, help="Whether the first row names the columns."),
    click.option("--skip-rows", type=int, metavar="N", help="The rows above the table and its header."),
    click.option("--skip-footer", type=int, metavar="N", help="The rows below the table."),
    click.option("--decimal", type=click.Choice([".", ","]), help="The decimal separator."),
    click.option("--sheet", metavar="NAME", help="The worksheet of an xlsx file."),
    click.option("--merged/--no-merged", default=None, help="Whether a blank user or basket means the one above."),
)
_rating_columns = combine_options(
    _create_column_option("--user-column", "user", "users, by name or position from 0"),
    _create_column_option("--rating-column", "rating", 'ratings; "none" for purchases or clicks'),
    _create_column_option("--timestamp-column", "timestamp", 'times; "none" to ignore them'),
    _create_column_option("--count-column", "count", 'plays, hours or quantities; "none" to ignore them'),
    click.option("--dayfirst/--monthfirst", default=None, help="How to read 01/02/2024."),
)
bins = click.option(
    "--bins",
    multiple=True,
    metavar="[COL=]N|EDGES",
    callback=_parse_bins,
    help='For the numbers of a table of values: a number of quantiles, edges such as 18,65, or "none". Repeatable.',
)
max_width = click.option(
    "--max-width", multiple=True, metavar="[COL=]WIDTH", callback=_parse_widths, help="Of an interval. Repeatable."
)
_object_column = _create_column_option("--object-column", "object_column", "the objects' names")
_basket_columns = combine_options(
    click.option(
        "--basket",
        multiple=True,
        metavar="COL",
        callback=_parse_basket_key,
        help="The column of invoices, by name or position from 0. Repeat it for a key of several columns.",
    ),
    _create_column_option("--item", "item", "items"),
    _create_column_option("--quantity", "quantity", 'quantities; "none" to ignore them'),
    _create_column_option("--price", "price", 'unit prices; "none" to ignore them'),
    _create_column_option("--total", "total", "line totals, in place of --price"),
    _create_column_option("--label", "label", "the items' names"),
    bins,
    click.option(
        "--joined",
        metavar="TEXT",
        callback=_parse_none_as_false,
        help='The separator of the items in one cell, or "none".',
    ),
)
_context_columns = combine_options(
    click.option("--like", nargs=2, type=float, metavar="L R", help="For ratings: those that make a cross."),
    _object_column,
    _create_layout_option("cross-table", "baskets", "ratings", "wide", *_BASKET_LAYOUTS),
    _basket_columns,
    _rating_columns,
)
exclude = click.option(
    "--exclude", multiple=True, metavar="ITEM", callback=_parse_ids, help="Drop an item, by id or label. Repeatable."
)
ratings_file = combine_options(
    _rating_columns,
    _create_column_option("--item-column", "item", "items"),
    click.option("--scale", nargs=2, type=float, metavar="LOW HIGH", help="The possible ratings.  [default: inferred]"),
    click.option("--duplicates", type=click.Choice(["last", "mean", "error"]), default="last", show_default=True),
    _create_layout_option("long", "wide"),
    _file_format,
)
baskets_file = combine_options(_basket_columns, _create_layout_option(*_BASKET_LAYOUTS), exclude, _file_format)
context_file = combine_options(
    click.option(
        "--scale",
        multiple=True,
        metavar="[COL=]KIND",
        callback=_parse_scalings,
        help="For a table of values: nominal, ordinal, interordinal, or thresholds such as 18,60. "
        "COL=none drops a column. Repeatable.",
    ),
    _context_columns,
    _file_format,
)
value_table_file = combine_options(_object_column, _file_format)
any_file = combine_options(
    click.option(
        "--scale",
        multiple=True,
        metavar="LOW,HIGH|[COL=]KIND",
        callback=_parse_any_scale,
        help="The possible ratings, or the scaling of a context.",
    ),
    _context_columns,
    exclude,
    _file_format,
)
like = click.option(
    "--like", nargs=2, type=float, metavar="L R", help="The ratings that mean liked.  [default: the top quarter]"
)
_escape_formulas = click.option(
    "--escape-formulas/--no-escape-formulas",
    default=True,
    expose_value=False,
    callback=lambda ctx, param, value: ctx.meta.update(escape_formulas=value),
    help="In CSV, put an apostrophe before text that a spreadsheet would compute.  [default: yes]",
)


def create_path_option(flags: Sequence[str], suffixes: Sequence[str], help_text: str) -> Decorator:
    """Return an option for a file to write. Another suffix is rejected before any work is done."""

    def validate_suffix(ctx: click.Context, param: click.Parameter, path: str | None) -> str | None:
        if path is not None and get_suffix(path) not in suffixes:
            raise click.BadParameter(f"the name must end in {format_choices(suffixes)}")
        return path

    return click.option(*flags, metavar=f"FILE{'|'.join(suffixes)}", callback=validate_suffix, help=help_text)


def create_output_option(*other_suffixes: str, help_text: str = "Write it all to a file.") -> Decorator:
    """Return `--output` for a table or any of the other formats, and `--escape-formulas`."""
    path_option = create_path_option(["-o", "--output"], [*TABLE_SUFFIXES, *other_suffixes], help_text)
    return combine_options(path_option, _escape_formulas)


def get_suffix(path: str | None) -> str:
    return Path(path or "").suffix.lower()


def pop_given(arguments: dict[str, Any], *names: str) -> dict[str, Any]:
    """Remove these options from `arguments`, and return those that the user passed."""
    removed = {name: arguments.pop(name) for name in names}
    return {name: value for name, value in removed.items() if value not in (None, ())}


def list_given(names: Iterable[str]) -> list[str]:
    """Return those of these options that the command line has."""
    context = click.get_current_context()
    return [name for name in names if context.get_parameter_source(name) is ParameterSource.COMMANDLINE]


def reject_given(names: Iterable[str], reason: str) -> None:
    """Raise `InputError` if the command line has one of these options. `reason` follows its name."""
    if given_names := list_given(names):
        raise ArgumentError(given_names[0], reason)
