"""From a path to bytes, and from bytes to UTF-8 text."""

import bz2
import codecs
import io
import lzma
import os
import re
import sys
import zipfile
import zlib
from collections.abc import Callable
from compression import zstd
from pathlib import Path, PurePosixPath
from typing import IO, NamedTuple, cast

from isal import igzip, isal_zlib

from ..backend.job import get_memory_budget
from ..errors import ArgumentError, FastFCAError, InputError, LimitError
from ..input_types import StrPath
from ..messages import emit_warning, format_bytes, format_count, format_value, format_values

#: A path, an open stream, or "-" for standard input.
type FileSource = StrPath | IO[bytes] | IO[str]

#: Reading takes up to about this many times the size of the text.
MEMORY_FACTOR = 8
#: What the decompressors and `zipfile` raise for damaged or truncated input.
DECOMPRESSION_ERRORS = (
    EOFError,
    OSError,
    RuntimeError,
    ValueError,
    OverflowError,
    zipfile.BadZipFile,
    zlib.error,
    cast(type[Exception], isal_zlib.error),
    lzma.LZMAError,
    zstd.ZstdError,
)
# Input up to this size is read without looking up the free memory.
_SMALL_INPUT_BYTES = 1 << 20
_MIN_READ_BYTES = 1 << 16
# The size in a damaged gzip file may be anything, so it is trusted only up to a usual compression ratio.
_MAX_EXPECTED_COMPRESSION_RATIO = 20
# A download may be compressed twice, as a .csv.gz in a zip is. A limit is needed because a zip can contain itself.
_MAX_COMPRESSION_DEPTH = 3
_ZIP_ENCRYPTED_FLAG = 0x1
# The first member of an Office file, an OpenDocument file, or an .npz file, which fastfca's saved files are.
_DOCUMENT_MEMBER = re.compile(rb"\[Content_Types\]\.xml|_rels/\.rels|xl/.*|mimetype|.*\.npy")
_ZIP_NAME_LENGTH_FIELD = slice(26, 28)
_ZIP_NAME_OFFSET = 30
# Every other byte of a digit, separator or line break is NUL in UTF-16, which makes a larger fraction than this.
_MAX_STRAY_NUL_FRACTION = 0.05
# In UTF-16, nearly all NULs are high bytes. The exceptions are characters such as U+4E00.
_MIN_HIGH_BYTE_NUL_FRACTION = 0.9
_ENCODING_SAMPLE_BYTES = 4096


def get_source_name(source: FileSource) -> str:
    """Return the name of a source for messages."""
    if _is_standard_input(source):
        return "standard input"
    if isinstance(source, str | os.PathLike):
        return os.fspath(source)
    return str(getattr(source, "name", "the stream"))


def make_named_stream(content: bytes, name: str) -> IO[bytes]:
    """Return bytes that were already read as a source whose errors still name the file."""
    stream = io.BytesIO(content)
    stream.name = name
    return stream


def read_bytes(source: FileSource) -> bytes:
    """Return the content of a source, decompressed if it is gzip, bz2, xz, zstd or a zip of one file."""
    name = get_source_name(source)
    try:
        content = _read_source(source, name)
    except OSError as error:
        raise InputError(f"cannot read {name}: {error.strerror or error}") from error
    depth = 0
    while compression := _identify_compression(content):
        depth += 1
        if depth > _MAX_COMPRESSION_DEPTH:
            raise InputError(f"{name} has more than {_MAX_COMPRESSION_DEPTH} layers of compression", hint="Unpack it")
        try:
            content = compression.decompress(content, name)
        except FastFCAError:
            raise
        except DECOMPRESSION_ERRORS as error:
            raise InputError(f"{name} is a damaged or cut {compression.name} file ({error})") from None
    return content


def _read_source(source: FileSource, name: str) -> bytes:
    if hasattr(source, "read") and callable(source.read):
        content: str | bytes = source.read()
        return content.encode() if isinstance(content, str) else content
    if _is_standard_input(source):
        return _read_within_limit(sys.stdin.buffer, name, _SMALL_INPUT_BYTES)
    if isinstance(source, str | os.PathLike):
        with Path(source).expanduser().open("rb") as file:
            return _read_within_limit(file, name, os.fstat(file.fileno()).st_size)
    raise InputError(
        f"expected the path of a file, not a {type(source).__name__}", hint="Ratings and Baskets take data"
    )


def _is_standard_input(source: FileSource) -> bool:
    # A dataframe that was passed by mistake would compare element by element.
    return isinstance(source, str) and source == "-"


def _decompress_gzip(content: bytes, name: str) -> bytes:
    # A complete gzip file ends with its decompressed size.
    declared_size = int.from_bytes(content[-4:], "little")
    expected_size = min(declared_size, _MAX_EXPECTED_COMPRESSION_RATIO * len(content))
    return _read_within_limit(igzip.IGzipFile(fileobj=io.BytesIO(content)), name, expected_size)


def _decompress_zip(content: bytes, name: str) -> bytes:
    with zipfile.ZipFile(io.BytesIO(content)) as archive:
        members = [member for member in archive.infolist() if _is_data_member(member)]
        if not members:
            raise InputError(f"{name} is an empty zip file")
        if len(members) > 1:
            member_names = format_values([member.filename for member in members])
            problem = f"{name} is a zip of {len(members):,} files: {member_names}"
            raise InputError(problem, hint="Unpack it, and read one of them")
        (member,) = members
        if member.flag_bits & _ZIP_ENCRYPTED_FLAG:
            raise InputError(f"{name} is an encrypted zip file", hint="Unpack it with its password")
        try:
            stream = archive.open(member)
        except NotImplementedError:
            problem = f"{name} is a zip file with an unsupported compression method ({member.compress_type})"
            raise InputError(problem, hint="Unpack it") from None
        return _read_within_limit(stream, name, member.file_size)


def _is_data_member(member: zipfile.ZipInfo) -> bool:
    path = PurePosixPath(member.filename)
    return not member.is_dir() and "__MACOSX" not in path.parts and path.name != ".DS_Store"


def _make_decompressor(open_stream: Callable[[IO[bytes]], io.BufferedIOBase]) -> Callable[[bytes, str], bytes]:
    return lambda content, name: _read_within_limit(open_stream(io.BytesIO(content)), name, len(content))


class _Compression(NamedTuple):
    name: str
    signature: bytes
    decompress: Callable[[bytes, str], bytes]


_COMPRESSIONS = (
    _Compression("gzip", rb"\x1f\x8b", _decompress_gzip),
    # Text can begin with "BZh", so this includes the magic number of the first block, or of the end of the stream.
    _Compression("bz2", rb"BZh[1-9](1AY&SY|\x17rE8P\x90)", _make_decompressor(bz2.BZ2File)),
    _Compression("xz", rb"\xfd7zXZ\x00", _make_decompressor(lzma.LZMAFile)),
    # pzstd begins with a skippable frame.
    _Compression("zstd", rb"\x28\xb5\x2f\xfd|\x50\x2a\x4d\x18", _make_decompressor(zstd.ZstdFile)),
    _Compression("zip", rb"PK\x03\x04|PK\x05\x06", _decompress_zip),
)


def _identify_compression(content: bytes) -> _Compression | None:
    for compression in _COMPRESSIONS:
        if re.match(compression.signature, content):
            is_document = compression.name == "zip" and _is_zip_document(content)
            return None if is_document else compression
    return None


def _is_zip_document(content: bytes) -> bool:
    """Whether a zip is a file format of its own. The first member shows that even if the file is truncated."""
    name_length = int.from_bytes(content[_ZIP_NAME_LENGTH_FIELD], "little")
    if _DOCUMENT_MEMBER.fullmatch(content, _ZIP_NAME_OFFSET, _ZIP_NAME_OFFSET + name_length):
        return True
    try:
        return "[Content_Types].xml" in zipfile.ZipFile(io.BytesIO(content)).namelist()
    except DECOMPRESSION_ERRORS:
        return False


def _read_within_limit(stream: IO[bytes] | io.BufferedIOBase, name: str, expected_size: int) -> bytes:
    """Read in one call if the size is at most the expected one, and otherwise in growing chunks."""
    check_size(expected_size, name)
    chunks = []
    total_size = 0
    while chunk := stream.read(max(expected_size + 1, total_size, _MIN_READ_BYTES)):
        chunks.append(chunk)
        total_size += len(chunk)
        check_size(total_size, name)
    return b"".join(chunks)


def check_size(byte_count: int, name: str) -> None:
    """Raise `LimitError` if this much text cannot be read within the memory budget."""
    if byte_count <= _SMALL_INPUT_BYTES:
        return
    limit = get_memory_budget() // MEMORY_FACTOR
    if byte_count > limit:
        raise LimitError(f"{name} holds more than {format_bytes(limit)}, the most that can be read in the free memory")


def to_utf8(content: bytes, encoding: str | None, name: str) -> bytes:
    """Return valid UTF-8 without a byte-order mark and without stray NULs."""
    utf8 = content
    try:
        if encoding is not None:
            utf8 = content.decode(encoding).encode()
        elif not content.isascii():
            content.decode()
    except LookupError:
        raise ArgumentError("encoding", f"names no known text encoding: {format_value(encoding)}") from None
    except UnicodeError as error:
        location = locate_byte(content, getattr(error, "start", 0), name)
        raise _make_encoding_error(content, encoding, location) from None
    nul_position = utf8.find(0)
    if nul_position >= 0:
        location = locate_byte(utf8, nul_position, name)
        if _has_frequent_nuls(utf8):
            raise _make_encoding_error(content, encoding, location, evidence="many NUL bytes, so ")
        emit_warning(f"{location}: ignored {format_count(utf8.count(0), 'NUL character')}")
        utf8 = utf8.replace(b"\0", b"")
    return utf8.removeprefix(codecs.BOM_UTF8)


def detect_bom_encoding(content: bytes) -> str | None:
    """Return "utf-16" or "utf-32" if the content begins with that byte-order mark."""
    # The little-endian mark of UTF-32 begins with that of UTF-16.
    if content.startswith((codecs.BOM_UTF32_LE, codecs.BOM_UTF32_BE)):
        return "utf-32"
    if content.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)):
        return "utf-16"
    return None


def _has_frequent_nuls(content: bytes) -> bool:
    return content.count(0) > max(1, _MAX_STRAY_NUL_FRACTION * len(content))


def _suggest_encoding(content: bytes) -> str | None:
    """Return the likely encoding of content that is not UTF-8, or None if it is binary."""
    if bom_encoding := detect_bom_encoding(content):
        return bom_encoding
    if not _has_frequent_nuls(content):
        return "cp1252"
    sample = content[:_ENCODING_SAMPLE_BYTES]
    min_nul_count = _MIN_HIGH_BYTE_NUL_FRACTION * sample.count(0)
    if sample[1::2].count(0) > min_nul_count:
        return "utf-16-le"
    if sample[0::2].count(0) > min_nul_count:
        return "utf-16-be"
    return None


def locate_byte(content: bytes, position: int, name: str) -> str:
    line_number = content.count(b"\n", 0, position) + 1
    return f"{name}, line {line_number}"


def _make_encoding_error(content: bytes, encoding: str | None, location: str, evidence: str = "") -> InputError:
    problem = f"{evidence}this is not {encoding or 'UTF-8'} text"
    suggested_encoding = _suggest_encoding(content)
    if suggested_encoding in (None, encoding):
        hint = "If it is a text file, name its encoding with `encoding=`"
        return InputError(problem, location=location, parameter="encoding", hint=hint)
    hint = "Name its encoding"
    suggestions = [{"encoding": suggested_encoding}]
    return InputError(problem, location=location, parameter="encoding", hint=hint, suggestions=suggestions)
