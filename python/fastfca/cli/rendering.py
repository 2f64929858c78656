"""Writing a table to a terminal, a pipe or a file."""

import sys
from collections.abc import Callable
from typing import Any

import click
import polars as pl

from ..escaping import escape_control_characters
from ..messages import format_float
from ..output.table_writers import export, write_csv

#: With its title and footer, a table of this many rows fits a terminal of the usual 24 lines.
TERMINAL_ROWS = 20
_WIDTH_WITHOUT_TERMINAL = 120


def write_result(
    frame: pl.DataFrame,
    output: str | None,
    add_columns: Callable[[pl.DataFrame], pl.DataFrame] = lambda rows: rows,
    truncate: bool = True,
) -> None:
    """Write a table to the file `output`, or else to standard output: formatted for a terminal, as CSV for a pipe.

    Args:
        frame: The table.
        output: A path, or None.
        add_columns: Adds columns that are expensive to compute, to only the rows that are written.
        truncate: Whether a terminal gets only the first rows.
    """
    escape_formulas = click.get_current_context().meta["escape_formulas"]
    if output is not None:
        export(add_columns(frame), output, escape_formulas)
    elif is_terminal_output():
        rows = frame.head(TERMINAL_ROWS) if truncate else frame
        print_table(add_columns(rows), total_row_count=frame.height)
    else:
        sys.stdout.flush()
        write_csv(add_columns(frame), sys.stdout.buffer, escape_formulas)
        sys.stdout.buffer.flush()


def is_terminal_output(output: str | None = None) -> bool:
    return output is None and sys.stdout.isatty()


def print_table(frame: pl.DataFrame, title: str | None = None, total_row_count: int = 0) -> None:
    from rich import box
    from rich.console import Console
    from rich.table import Table
    from rich.text import Text

    # Every string is wrapped in `Text`, or rich would interpret markup in it.
    table = Table(
        title=title and Text(escape_control_characters(title), "bold"),
        title_justify="left",
        box=box.SIMPLE_HEAD,
        pad_edge=False,
        collapse_padding=True,
        show_edge=False,
    )
    for column in frame:
        is_numeric = column.dtype.is_numeric()
        header = Text(_format_header(column.name, is_numeric))
        table.add_column(header, justify="right" if is_numeric else "left", no_wrap=is_numeric, overflow="fold")
    for row in frame.iter_rows():
        table.add_row(*(Text(_format_cell(value)) for value in row))
    console = Console(width=None if sys.stdout.isatty() else _WIDTH_WITHOUT_TERMINAL)
    # If it wrote to the stream itself, rich would treat a closed pipe as a failure.
    with console.capture() as capture:
        console.print(table)
        if total_row_count > frame.height:
            footer = f"{frame.height:,} of {total_row_count:,} rows. Pipe the command or use -o for all."
            console.print(Text(footer, "dim"))
    click.echo(capture.get(), nl=False)


def _format_header(name: str, is_numeric: bool) -> str:
    header = escape_control_characters(name)
    if is_numeric:
        # Numbers are narrow, so their header takes two lines.
        header = header.replace("_", "\n", 1)
    return header.replace("_", " ")


def _format_cell(value: Any) -> str:
    if value is None:
        return ""
    if isinstance(value, list):
        return " + ".join(map(_format_cell, value))
    if isinstance(value, float):
        return format_float(value)
    return escape_control_characters(value)
