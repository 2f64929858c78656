"""An uncompressed npz archive whose arrays are read without a copy. `numpy.load` reads it too."""

import io
import struct
import zipfile
from collections.abc import Buffer, Mapping

import numpy as np

from .array_types import Array

_SUFFIX = ".npy"
_NPY_VERSION = (1, 0)
_ZIP_SIGNATURE = b"PK\x03\x04"
# The fixed part of a member's local header. It ends with the lengths of the name and of the extra fields that follow.
_LOCAL_HEADER = struct.Struct("<26xHH")
# An extra field begins with its id and its length. This id is that of the padding of Android's zipalign.
_EXTRA_FIELD_HEADER = struct.Struct("<HH")
_PADDING_FIELD_ID = 0xD935
_ZIP64_FIELD_LENGTH = 20


class _BufferStream(io.RawIOBase):
    """As `io.BytesIO` for reading. That class would copy any buffer but `bytes`."""

    def __init__(self, content: memoryview) -> None:
        self._content = content
        self._position = 0

    def seek(self, offset: int, whence: int = io.SEEK_SET) -> int:
        origins = {io.SEEK_SET: 0, io.SEEK_CUR: self._position, io.SEEK_END: len(self._content)}
        self._position = max(origins[whence] + offset, 0)
        return self._position

    def read(self, size: int = -1) -> bytes:
        remainder = self._content[self._position :]
        chunk = bytes(remainder if size < 0 else remainder[:size])
        self._position += len(chunk)
        return chunk


def write_npz(arrays: Mapping[str, Array]) -> io.BytesIO:
    """Return the archive as a stream that is positioned at its end."""
    content = io.BytesIO()
    with zipfile.ZipFile(content, "w") as zip_file:
        for name, array in arrays.items():
            member = zipfile.ZipInfo(name + _SUFFIX)
            member.extra = _build_padding_field(content.tell() + _LOCAL_HEADER.size + len(member.filename.encode()))
            with zip_file.open(member, "w", force_zip64=True) as stream:
                np.lib.format.write_array(stream, array, _NPY_VERSION, allow_pickle=False)
    return content


def _build_padding_field(field_offset: int) -> bytes:
    """Return an extra field after which the member's data is aligned. An npy header keeps that alignment."""
    unpadded_end = field_offset + _EXTRA_FIELD_HEADER.size + _ZIP64_FIELD_LENGTH
    padding_length = -unpadded_end % np.lib.format.ARRAY_ALIGN
    return _EXTRA_FIELD_HEADER.pack(_PADDING_FIELD_ID, padding_length) + bytes(padding_length)


def starts_with_member(content: Buffer, name: str) -> bool:
    """Whether the bytes begin as an archive does whose first array is `name`, complete or not."""
    file_name = (name + _SUFFIX).encode()
    header = bytes(memoryview(content)[: _LOCAL_HEADER.size + len(file_name)])
    return header.startswith(_ZIP_SIGNATURE) and header.startswith(file_name, _LOCAL_HEADER.size)


def read_npz(content: memoryview) -> dict[str, Array]:
    """Return views of `content`, or a copy of an array that is not aligned. No member's CRC is verified."""
    with zipfile.ZipFile(_BufferStream(content)) as zip_file:
        members = zip_file.infolist()
    return {member.filename.removesuffix(_SUFFIX): _read_array(_slice_member(content, member)) for member in members}


def _read_array(npy_content: memoryview) -> Array:
    stream = _BufferStream(npy_content)
    if np.lib.format.read_magic(stream) != _NPY_VERSION:
        raise ValueError("a member has an unknown npy version")
    shape, is_fortran_order, dtype = np.lib.format.read_array_header_1_0(stream)
    array = np.frombuffer(npy_content[stream.tell() :], dtype).reshape(shape, order="F" if is_fortran_order else "C")
    return np.require(array, requirements="A")


def _slice_member(content: memoryview, member: zipfile.ZipInfo) -> memoryview:
    if member.compress_type != zipfile.ZIP_STORED:
        raise ValueError("a member is compressed")
    if not 0 <= member.header_offset <= len(content) - _LOCAL_HEADER.size:
        raise ValueError("a member is outside the file")
    name_length, extra_length = _LOCAL_HEADER.unpack_from(content, member.header_offset)
    start = member.header_offset + _LOCAL_HEADER.size + name_length + extra_length
    return content[start : start + member.file_size]
