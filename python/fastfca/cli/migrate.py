"""The command `fastfca migrate`."""

import click

from .command import Command
from .paths import reject_overwriting


@click.command(cls=Command)
@click.argument("source", metavar="OLD.pickle")
@click.option("-o", "--output", metavar="NEW", required=True, help="Where to save it, for ff.load and the commands.")
def migrate(source: str, output: str) -> None:
    """Convert a pickle from version 0.1.0 to a saved file.

    Nothing that the pickle names is imported or run. If it holds several models, rules or lattices, they are written to
    NEW.1, NEW.2 and so on.
    """
    from ..messages import emit_warning
    from ..migration.released_pickles import migrate_pickle
    from ..parsers.byte_stream import get_source_name, read_bytes

    objects = migrate_pickle(read_bytes(source), get_source_name(source))
    paths = [output] if len(objects) == 1 else [f"{output}.{number}" for number in range(1, len(objects) + 1)]
    reject_overwriting([source], paths)
    for obj, path in zip(objects, paths, strict=True):
        obj.save(path)
        emit_warning(f"saved {obj!r} to {path}")
