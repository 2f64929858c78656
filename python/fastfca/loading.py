"""Loading a saved file of any kind. Each area restores its own classes from the archive."""

import os
from collections.abc import Buffer
from contextlib import suppress
from pathlib import Path
from typing import Any

import numpy as np

from .archive import Archive, is_saved_file, restore_object
from .parsers.byte_stream import FileSource, check_size, get_source_name, read_bytes


def load(path: FileSource) -> Any:
    """Load what a `save` method wrote. The file holds no code, and is validated before it is used.

    Args:
        path: A path, an open binary stream, or "-" for standard input.

    Returns:
        The model, `Rules`, `Lattice` or `Exploration`. Its type depends on the file.

    Raises:
        InputError: The file is unreadable, damaged, not a saved file, or of a later format version.
    """
    return load_bytes(_read_content(path), get_source_name(path))


def _read_content(source: FileSource) -> Buffer:
    """Read a plain saved file into an array. NumPy requests huge pages, which take far less time to fault in."""
    # A pipe can be opened only once, so it is not probed.
    if not isinstance(source, str | os.PathLike) or source == "-" or not Path(source).is_file():
        return read_bytes(source)
    # `read_bytes` reports any error.
    with suppress(OSError), Path(source).open("rb") as file:
        if is_saved_file(file.peek()):
            check_size(os.fstat(file.fileno()).st_size, get_source_name(source))
            return np.fromfile(file, np.uint8).data
    return read_bytes(source)


def load_bytes(content: Buffer, name: str) -> Any:
    """As `load`, for the content of a file that is called `name` in messages."""
    return restore_object(content, name, load_archive)


def load_archive(archive: Archive) -> Any:
    # Only the area that is needed is imported, which keeps commands quick.
    match archive.header["kind"]:
        case "model":
            from .recommend.registry import load_model

            return load_model(archive)
        case "rules":
            from .rules.rule_set import load_rules

            return load_rules(archive)
        case "lattice":
            from .fca.lattice import load_lattice

            return load_lattice(archive)
        case "exploration":
            from .fca.exploration import load_exploration

            return load_exploration(archive)
        case kind:
            raise ValueError(f"the kind {kind!r} is unknown")
