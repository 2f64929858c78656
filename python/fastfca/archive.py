"""What a saved file holds: JSON values and named arrays. Each area packs its own classes into an `Archive`.

docs/runtime.md describes the format: an npz archive without pickles, whose first member is JSON, and then a checksum.
"""

import hashlib
import json
import pickle
import zipfile
from collections.abc import Buffer, Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from typing import Any, NamedTuple

import numpy as np
from isal import isal_zlib

from .array_types import MAX_INDEX, Array
from .csr import Csr, build_indptr
from .errors import InputError, LimitError
from .ids.vocabulary import Vocabulary
from .input_types import StrPath
from .npz import read_npz, starts_with_member, write_npz
from .output.atomic import open_atomic
from .pickling import make_released_pickle_error

#: Version 2 added counts of purchases and models without users. Every earlier version still loads.
FORMAT_VERSION = 2
_HEADER_MEMBER = "fastfca"
# What parsing and validating can raise for a file that has a valid checksum but invalid contents.
_DAMAGE_ERRORS = (
    ValueError,
    KeyError,
    TypeError,
    OverflowError,
    RecursionError,
    EOFError,
    zipfile.BadZipFile,
    MemoryError,
)


class Checksum(NamedTuple):
    """The last bytes of a file are `prefix` and the hexadecimal digest of all bytes before that."""

    prefix: bytes
    digest_length: int
    compute_digest: Callable[[memoryview], str]

    @property
    def trailer_length(self) -> int:
        return len(self.prefix) + self.digest_length

    def compute_trailer(self, body: memoryview) -> bytes:
        return self.prefix + self.compute_digest(body).encode()


#: Every version knows this one, and so can tell a later format from a damaged file.
SHA256 = Checksum(b"fastfca sha256 ", 64, lambda body: hashlib.sha256(body).hexdigest())
#: This is several times as fast, for a file whose loading is otherwise little more than reading it.
CRC32 = Checksum(b"fastfca crc32 ", 8, lambda body: f"{isal_zlib.crc32(body):08x}")


@dataclass
class Archive:
    """JSON values and named arrays. Each `get_` method validates what it returns, and raises `ValueError` if needed."""

    header: dict[str, Any] = field(default_factory=dict)
    arrays: dict[str, Array] = field(default_factory=dict)
    #: Whether it holds users' ratings, so that a new file must be readable by its owner alone.
    is_private: bool = False
    checksum: Checksum = SHA256

    def put(self, **arrays: Array | None) -> None:
        """Add the arrays that are not None."""
        self.arrays |= {name: array for name, array in arrays.items() if array is not None}

    def get_array(self, name: str, *dtypes: type, length: int | None = None, upper_bound: int | None = None) -> Array:
        """Return a one-dimensional array. With `upper_bound`, its values must be from 0 to below that."""
        array = self.arrays[name]
        if array.ndim != 1 or array.dtype not in dtypes or length not in (None, len(array)):
            raise ValueError(f"{name} has the wrong type or length")
        if upper_bound is not None and len(array) and not 0 <= array.min() <= array.max() < upper_bound:
            raise ValueError(f"{name} is out of range")
        # Negative infinity is allowed, as the time of a rating that has none.
        if array.dtype.kind == "f" and not (array < np.inf).all():
            raise ValueError(f"{name} is not finite")
        return array

    def get_nullable_floats(self, name: str, length: int) -> Array:
        """As `get_array`, for values that may be NaN or infinite."""
        array = self.arrays[name]
        if array.shape != (length,) or array.dtype != np.float64:
            raise ValueError(f"{name} has the wrong type or length")
        return array

    def get_optional_array(self, name: str, *dtypes: type, length: int) -> Array | None:
        return self.get_array(name, *dtypes, length=length) if name in self.arrays else None

    def get_value(self, name: str, *types: type) -> Any:
        value = self.header[name]
        if type(value) not in types:
            raise ValueError(f"{name} has the wrong type")
        return value

    def get_strings(self, name: str, length: int | None = None) -> list[str]:
        strings: list[str] = self.get_value(name, list)
        if length not in (None, len(strings)) or not set(map(type, strings)) <= {str}:
            raise ValueError(f"{name} is not a list of strings")
        # This raises for a lone surrogate, which JSON allows and polars does not.
        "".join(strings).encode()
        return strings

    def put_ids(self, name: str, ids: Vocabulary) -> None:
        if ids.is_text:
            self.header[name] = ids.values.tolist()
        else:
            self.arrays[name] = ids.values

    def get_ids(self, name: str, is_sorted: bool = True) -> Vocabulary:
        values = self.get_array(name, np.int64) if name in self.arrays else np.array(self.get_strings(name), object)
        sorted_values = values if is_sorted else np.sort(values)
        if not (sorted_values[1:] > sorted_values[:-1]).all():
            raise ValueError(f"{name} are repeated or out of order")
        return Vocabulary(values)

    def put_csr(self, name: str, csr: Csr) -> None:
        self.arrays[f"{name}_lengths"] = csr.row_lengths.astype(np.int32)
        self.arrays[name] = csr.indices

    def get_csr(self, name: str, column_count: int, row_count: int | None = None) -> Csr:
        row_lengths = self.get_array(f"{name}_lengths", np.int32, length=row_count, upper_bound=MAX_INDEX)
        indptr = build_indptr(row_lengths)
        indices = self.get_array(name, np.int32, length=int(indptr[-1]), upper_bound=column_count)
        # Each index must exceed the previous one unless it starts a row. The last element is for `indptr[-1]`.
        is_in_order = np.ones(len(indices) + 1, bool)
        np.greater(indices[1:], indices[:-1], out=is_in_order[1:-1])
        is_in_order[indptr] = True
        if not is_in_order.all():
            raise ValueError(f"{name} are out of order")
        return Csr(indptr, indices, column_count)


def save_archive(archive: Archive, path: StrPath) -> None:
    content = serialize_archive(archive)
    with open_atomic(path, is_private=archive.is_private) as file:
        file.write(content)


def serialize_archive(archive: Archive) -> bytes:
    header = json.dumps({"version": FORMAT_VERSION} | archive.header, default=_convert_to_json)
    content = write_npz({_HEADER_MEMBER: np.frombuffer(header.encode(), np.uint8)} | archive.arrays)
    trailer = archive.checksum.compute_trailer(content.getbuffer())
    content.write(trailer)
    return content.getvalue()


def _convert_to_json(value: Any) -> Any:
    """A parameter may be a NumPy value or any iterable."""
    return value.tolist() if hasattr(value, "tolist") else list(value)


def reject_pickle(content: bytes, name: str) -> None:
    """Raise `InputError` with the upgrade step if the bytes are a binary pickle of one of this package's objects."""
    if content.startswith(pickle.PROTO) and b"fastfca" in content:
        raise make_released_pickle_error(name)


def is_saved_file(content: Buffer) -> bool:
    """Whether the bytes begin as a saved file does, complete or not."""
    return starts_with_member(content, _HEADER_MEMBER)


def _verify_checksum(content: memoryview, name: str) -> None:
    has_trailer = False
    for checksum in (SHA256, CRC32):
        trailer = bytes(content[-checksum.trailer_length :])
        if trailer.startswith(checksum.prefix):
            has_trailer = True
            if trailer == checksum.compute_trailer(content[: -checksum.trailer_length]):
                return
    if has_trailer or is_saved_file(content):
        raise InputError("the file is cut short or was altered", location=name)
    raise InputError("this is not a file that fastfca saved", location=name)


def parse_archive(content: Buffer, name: str) -> Archive:
    """The arrays of the result may be read-only views of `content`."""
    view = memoryview(content).toreadonly()
    if not is_saved_file(view):
        reject_pickle(bytes(view), name)
    _verify_checksum(view, name)
    arrays = read_npz(view)
    header = json.loads(arrays.pop(_HEADER_MEMBER).tobytes())
    archive = Archive(header, arrays)
    version = archive.get_value("version", int)
    if not 1 <= version <= FORMAT_VERSION:
        problem = f"the file has format version {version}, but this fastfca reads 1 to {FORMAT_VERSION}"
        raise InputError(problem, location=name, hint="Upgrade it")
    return archive


def restore_object[T](content: Buffer, name: str, load: Callable[[Archive], T]) -> T:
    """Parse a saved file and pass its archive to `load`. Any invalid content raises an `InputError`."""
    with report_damage(name):
        return load(parse_archive(content, name))


def restore_pickled[T](state: object, load: Callable[[Archive], T]) -> T:
    """As `restore_object`, for the state of a pickle whose `__getstate__` returned a serialized archive."""
    if not isinstance(state, bytes):
        raise make_released_pickle_error()
    return restore_object(state, "the pickle", load)


@contextmanager
def report_damage(name: str, *other_errors: type[Exception]) -> Iterator[None]:
    """Turn the errors that invalid contents cause into an `InputError` that names the file."""
    error_types: tuple[type[Exception], ...] = (*_DAMAGE_ERRORS, *other_errors)
    try:
        yield
    except error_types as error:
        names_the_file = isinstance(error, InputError) and error.location == name
        if names_the_file or isinstance(error, LimitError):
            raise
        raise InputError(f"the file is damaged: {error}", location=name) from None
