"""The command `fastfca inspect`."""

from typing import TYPE_CHECKING, Any

import click

from ..errors import FastFCAError
from . import options
from .command import Command

if TYPE_CHECKING:
    from ..ingest.input_file import InputFile
    from ..ingest.options import ReadOptions


@click.command(cls=Command)
@click.argument("source", metavar="FILE")
@click.option(
    "--kind",
    type=click.Choice(["baskets", "ratings", "context"]),
    help="What to read it as.  [default: what its header suggests]",
)
@options.any_file
def inspect(source: str, kind: str | None, **arguments: Any) -> None:
    """Show how a file is read: its format, layout and columns, and what is dropped."""
    from ..ingest.input_file import InputFile
    from ..ingest.options import ReadOptions
    from ..readers.schema import READERS

    file = InputFile(source)
    read_options = ReadOptions(**arguments)
    kind = kind or _choose_kind(file, read_options)
    reader = READERS[kind](file)
    click.echo(f"Kind: {kind}\n{reader.infer_schema(read_options)}")
    click.echo(f"Result: {reader.describe_result(reader.read(read_options))}")


def _choose_kind(file: "InputFile", read_options: "ReadOptions") -> str:
    """Return the kind that the options, the format or the header indicate."""
    from ..ingest.infer.kind import infer_kind

    try:
        return infer_kind(file.open(read_options), read_options)
    except FastFCAError:
        # The reader raises the error again, with checked suggestions.
        return "baskets"
