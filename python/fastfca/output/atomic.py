"""Writing a file so that a failure leaves the old one whole."""

import errno
import os
import re
import secrets
import shutil
import sys
from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager
from pathlib import Path
from typing import BinaryIO

from ..errors import InputError
from ..input_types import StrPath

_PRIVATE_MODE = 0o600
_DEFAULT_MODE = 0o666
# Linux's limit, which also ends a cycle of links.
_MAX_SYMLINK_DEPTH = 40


@contextmanager
def open_atomic(path: StrPath, create_directories: bool = False, is_private: bool = False) -> Iterator[BinaryIO]:
    """Open a file that replaces `path` only once it is complete. If `is_private`, a new file gets mode 0600."""
    try:
        with _open_target(Path(path).expanduser(), create_directories, is_private) as file:
            yield file
    except OSError as error:
        raise InputError(f"cannot write {os.fspath(path)}: {error.strerror or error}") from error


def _open_target(path: Path, create_directories: bool, is_private: bool) -> AbstractContextManager[BinaryIO]:
    descriptor = _find_descriptor(path)
    if descriptor is not None:
        # Opening the path would ignore the descriptor's offset and append mode, and destroy a redirected file.
        for stream in filter(None, (sys.stdout, sys.stderr)):
            stream.flush()
        return open(descriptor, "wb", closefd=False)
    if path.exists() and not path.is_file():
        # A device or a pipe cannot be replaced, and has no old content to keep.
        return path.open("wb")
    target = Path(os.path.realpath(path))
    if create_directories:
        target.parent.mkdir(parents=True, exist_ok=True)
    return _replace_file(target, is_private)


def _find_descriptor(path: Path) -> int | None:
    """Return the descriptor of this process that a path such as /dev/stdout or /dev/fd/3 refers to."""
    descriptor_path = re.compile(rf"/(?:dev|proc/{os.getpid()}(?:/task/\d+)?)/fd/(\d+)")
    for _ in range(_MAX_SYMLINK_DEPTH):
        path = Path(os.path.realpath(path.parent), path.name)
        if match := descriptor_path.fullmatch(str(path)):
            return int(match[1])
        if not path.is_symlink():
            break
        path = path.parent / path.readlink()
    return None


@contextmanager
def _replace_file(target: Path, is_private: bool) -> Iterator[BinaryIO]:
    exists = target.exists()
    if exists and not os.access(target, os.W_OK):
        raise PermissionError(errno.EACCES, os.strerror(errno.EACCES))
    # The file is restricted from its creation on: a descriptor that was opened earlier would survive a chmod.
    mode = _PRIVATE_MODE if is_private or exists else _DEFAULT_MODE
    temporary_path = target.with_name(f".{target.name[:100]}.{secrets.token_hex(4)}.part")
    try:
        with open(temporary_path, "xb", opener=lambda name, flags: os.open(name, flags, mode)) as file:
            if exists:
                shutil.copymode(target, temporary_path)
            yield file
            file.flush()
            os.fsync(file.fileno())
        temporary_path.replace(target)
    finally:
        temporary_path.unlink(missing_ok=True)
