"""The options and input files that `fastfca rules` and `fastfca itemsets` share."""

from typing import TYPE_CHECKING, Any

import click

from . import options

if TYPE_CHECKING:
    from ..data.baskets import Baskets
    from ..input_types import Id
    from ..parsers.byte_stream import FileSource

search_options = options.combine_options(
    click.option("--min-support", type=float, help="The minimum fraction of baskets.  [default: automatic]"),
    click.option("--min-count", type=int, help="The minimum number of baskets."),
    click.option("--max-itemsets", type=int, help="Limits an automatic threshold.  [default: 10000]"),
    click.option("--max-length", type=int, help="The maximum number of items."),
    click.option("--min-length", type=int, help="The minimum number of items."),
    click.option("--group-items", metavar="FILE", help="Mine categories, from this file of items and categories."),
    click.option("--utility", metavar="FILE", help='A file of items and utilities, or "none".  [default: the prices]'),
)


def read_basket_file(source: "FileSource", group_items: str | None = None, **read_options: Any) -> "Baskets":
    from ..readers.baskets import read_baskets
    from .inputs import report_schema

    baskets = read_baskets(source, **read_options)
    report_schema(source, baskets.schema)
    if group_items is None:
        return baskets
    return baskets._group_items(group_items, read_options.get("encoding"))


def read_utility_file(path: str, baskets: "Baskets", encoding: str | None) -> "dict[Id, float]":
    """Return each item's utility, or NaN. Passing the path to the library would lose the encoding."""
    from ..ingest.item_metadata import read_utilities

    utilities = read_utilities(path, baskets._items, encoding)
    return dict(zip(baskets._items.values.tolist(), utilities.tolist(), strict=True))
