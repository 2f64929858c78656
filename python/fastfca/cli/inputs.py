"""Opening a command's input, which is either data or a file that fastfca saved."""

from collections.abc import Iterable
from typing import IO

import click

from ..archive import is_saved_file, reject_pickle
from ..errors import InputError
from ..escaping import escape_control_characters
from ..ingest.schema import Schema
from ..loading import load_bytes
from ..parsers.byte_stream import FileSource, get_source_name, make_named_stream, read_bytes
from .options import reject_given


def open_input[T](
    source: str, saved_type: type[T] | tuple[type[T], ...], fixed_options: Iterable[str]
) -> T | IO[bytes]:
    """Return the saved object, or else a stream of the data. Standard input can be read only once.

    Args:
        source: A path, or "-".
        saved_type: The class, or the classes, of a saved object that the command can use.
        fixed_options: The options that cannot change a saved object, and are rejected with one.
    """
    content = read_bytes(source)
    name = get_source_name(source)
    reject_pickle(content, name)
    if not is_saved_file(content):
        return make_named_stream(content, name)
    reject_given(fixed_options, f"cannot change {name}, which is already fitted or mined")
    loaded = load_bytes(content, name)
    if not isinstance(loaded, saved_type):
        raise InputError(f"{name} holds {type(loaded).__name__}, which this command cannot use")
    return loaded


def report_schema(source: FileSource, schema: Schema | None) -> None:
    """Say on standard error, in one line, how a file was read."""
    if schema is not None:
        click.echo(escape_control_characters(f"Read {get_source_name(source)} as {schema._summarize()}"), err=True)
