"""Reading the context and the background knowledge of a command."""

import csv
import json
import re
from typing import TYPE_CHECKING, Any

import click

if TYPE_CHECKING:
    from ..fca.context import Context
    from ..fca.exploration import Exploration
    from ..fca.lattice import Lattice
    from ..input_types import Id
    from ..tables.table import Table

_ARROW = re.compile("->|→")

background_option = click.option(
    "--background",
    multiple=True,
    metavar="IMPLICATION|FILE",
    help='Known to hold: "a, b -> c", or a table that `implications` wrote. Repeatable.',
)


def load_context(source: str, read_options: dict[str, Any]) -> "tuple[Context, int]":
    """Return the context of a file, a saved lattice or a saved exploration, and a saved `min_count` or else 0."""
    from ..fca.context import Context
    from ..fca.lattice import Lattice

    loaded = open_context(source, read_options)
    if isinstance(loaded, Context):
        return loaded, 0
    min_count = loaded.min_count if isinstance(loaded, Lattice) else 0
    return loaded.context, min_count


def open_context(source: str, read_options: dict[str, Any]) -> "Context | Lattice | Exploration":
    from ..fca.exploration import Exploration
    from ..fca.lattice import Lattice
    from ..readers.context import read_context
    from .inputs import open_input, report_schema

    saved_or_stream: Any = open_input(source, (Lattice, Exploration), read_options)
    if isinstance(saved_or_stream, Lattice | Exploration):
        return saved_or_stream
    context = read_context(saved_or_stream, **read_options)
    report_schema(source, context.schema)
    return context


def read_background(values: tuple[str, ...], context: "Context") -> "list[tuple[list[Id], list[Id]]]":
    """Return the implications of the option `--background`."""
    pairs = []
    for value in values:
        if _ARROW.search(value):
            premise, conclusion = _ARROW.split(value, maxsplit=1)
            pairs.append((split_names(premise), split_names(conclusion)))
        else:
            pairs += _read_implication_file(value)
    # An implication without a conclusion, such as a blank row, states nothing.
    return [
        (resolve_attributes(premise, context), resolve_attributes(conclusion, context))
        for premise, conclusion in pairs
        if conclusion
    ]


def split_names(text: str) -> list[str]:
    """Split at commas. A name that has one needs double quotes."""
    cells = next(csv.reader([" ".join(text.splitlines())], skipinitialspace=True), [])
    return [cell.strip() for cell in cells if cell.strip()]


def resolve_attributes(names: list[str], context: "Context") -> "list[Id]":
    from ..ids.vocabulary import CommandLineIds

    return CommandLineIds(names).resolve(context._table.attributes)


def _read_implication_file(path: str) -> list[tuple[list[str], list[str]]]:
    from ..ingest.named_columns import read_named_columns

    table = read_named_columns(path, ["premise", "conclusion"], "background")
    premises, conclusions = (_parse_name_column(table, column_index) for column_index in range(2))
    return list(zip(premises, conclusions, strict=True))


def _parse_name_column(table: "Table", column_index: int) -> list[list[str]]:
    name_lists = []
    for row_index, cell in enumerate(table.columns[column_index].to_list()):
        try:
            name_lists.append(_parse_names(cell))
        except ValueError:
            raise table.make_cell_error(row_index, column_index, 'is not a list of names, as in ["a", "b"]') from None
    return name_lists


def _parse_names(cell: Any) -> list[str]:
    """A cell is a list, a JSON array as `implications` writes it, or names with commas as a person types them."""
    if cell is None:
        return []
    if isinstance(cell, list):
        return list(map(str, cell))
    text = str(cell).strip()
    return list(map(str, json.loads(text))) if text.startswith("[") else split_names(text)
