"""Refusing a command whose output would destroy its input or its other output."""

import os
import stat
import sys
from collections.abc import Hashable
from contextlib import suppress
from pathlib import Path
from typing import IO, Any

from ..errors import InputError


def reject_overwriting(input_paths: list[str], output_paths: list[str], writes_stdout: bool = False) -> None:
    """Raise `InputError` if an output is the same file as an input or as another output."""
    inputs = {_identify_stream(sys.stdin) if path == "-" else _identify_path(path) for path in input_paths}
    outputs = [(path, _identify_path(path)) for path in output_paths]
    if writes_stdout:
        outputs.append(("standard output", _identify_stream(sys.stdout)))
    earlier_outputs = set()
    for name, identity in outputs:
        if identity is None:
            continue
        if identity in inputs:
            raise InputError(f"{name} is also an input, and would be lost. Write to another file")
        if identity in earlier_outputs:
            raise InputError(f"{name} is the target of two outputs, so one would be lost. Write to another file")
        earlier_outputs.add(identity)


def _identify_path(path: str) -> Hashable | None:
    """A file that does not exist yet is identified by its resolved path."""
    expanded_path = os.path.expanduser(path)  # noqa: PTH111 - Path.expanduser raises for an unknown user.
    try:
        return _identify_file(Path(expanded_path).stat())
    except OSError:
        return os.path.normcase(os.path.realpath(expanded_path))


def _identify_stream(stream: IO[Any] | None) -> Hashable | None:
    with suppress(OSError, ValueError):
        if stream is not None:
            return _identify_file(os.fstat(stream.fileno()))
    return None


def _identify_file(status: os.stat_result) -> Hashable | None:
    """Writing to a device or a pipe destroys nothing."""
    return (status.st_dev, status.st_ino) if stat.S_ISREG(status.st_mode) else None
