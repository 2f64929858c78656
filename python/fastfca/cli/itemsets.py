"""The command `fastfca itemsets`."""

from typing import TYPE_CHECKING, Any

import click

from . import options
from .basket_inputs import read_basket_file, read_utility_file, search_options
from .command import Command

if TYPE_CHECKING:
    import polars as pl


@click.command(cls=Command)
@click.argument("source", metavar="BASKETS")
@search_options
@click.option("--kind", type=click.Choice(["all", "closed", "maximal"]), help="[default: all]")
@click.option("--min-utility", type=float, help="High-utility itemsets instead: the minimum total price × quantity.")
@click.option("--top", type=int, metavar="K", help="High-utility itemsets instead: the best K.")
@options.create_output_option()
@options.baskets_file
def itemsets(source: str, utility: str | None, max_length: int | None, output: str | None, **arguments: Any) -> None:
    """Find frequent or high-utility itemsets."""
    from . import rendering

    frequency_options = options.pop_given(arguments, "min_support", "min_count", "max_itemsets", "kind", "min_length")
    utility_options = options.pop_given(arguments, "min_utility", "top")
    if utility == "none":
        options.reject_given(utility_options, "needs utilities, so it does not go with --utility none")
        utility = None
    if utility_options or utility:
        from ..itemsets.high_utility import high_utility_itemsets

        options.reject_given(frequency_options, "does not go with --min-utility, --top or --utility")
        baskets = read_basket_file(source, **arguments)
        utilities = None if utility is None else read_utility_file(utility, baskets, arguments["encoding"])
        frame = high_utility_itemsets(baskets, utility=utilities, max_length=max_length, **utility_options)
    else:
        from ..itemsets.frequent import frequent_itemsets

        frame = frequent_itemsets(read_basket_file(source, **arguments), max_length=max_length, **frequency_options)
    if rendering.is_terminal_output(output):
        frame = _build_display_frame(frame)
    rendering.write_result(frame, output)


def _build_display_frame(frame: "pl.DataFrame") -> "pl.DataFrame":
    """A terminal shows only the first rows, so the best go first, and labels replace ids."""
    if "utility" not in frame.columns:
        frame = frame.sort("count", descending=True, maintain_order=True)
    if "items_label" in frame.columns:
        frame = frame.with_columns(items="items_label").drop("items_label")
    return frame
