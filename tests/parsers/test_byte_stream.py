"""Decompressing a source, and decoding it as text."""

import bz2
import gzip
import io
import lzma
import zipfile
import zlib
from compression import zstd

import numpy as np
import pytest

import fastfca as ff
from fastfca.archive import Archive, serialize_archive
from fastfca.errors import Note
from fastfca.parsers.byte_stream import read_bytes, to_utf8
from tests.data.file_variants import encode_parquet, encode_xlsx

TEXT = b"user,item,rating\n1,2,5\n"
ROWS = [["user", "item"], [1, 2]]


def encode_zip(members, method=zipfile.ZIP_DEFLATED):
    stream = io.BytesIO()
    with zipfile.ZipFile(stream, "w", method) as archive:
        for name, content in members.items():
            archive.writestr(name, content)
    return stream.getvalue()


def read_content(content):
    return read_bytes(io.BytesIO(content))


COMPRESSORS = {
    "gzip": gzip.compress,
    "bz2": bz2.compress,
    "xz": lzma.compress,
    "zstd": zstd.compress,
    "zip": lambda content: encode_zip({"data.csv": content}),
}


@pytest.mark.parametrize("compression", COMPRESSORS)
@pytest.mark.parametrize("content", [TEXT, b"", TEXT * 20_000], ids=["short", "empty", "long"])
def test_compressed_file_gives_its_content(compression, content):
    assert read_content(COMPRESSORS[compression](content)) == content


@pytest.mark.parametrize("compression", ["gzip", "bz2", "xz", "zstd"])
def test_concatenated_streams_are_all_read(compression):
    assert read_content(COMPRESSORS[compression](TEXT) * 2) == TEXT * 2


@pytest.mark.parametrize("compression", COMPRESSORS)
def test_truncated_file_is_rejected_with_its_format(compression):
    with pytest.raises(ff.InputError, match=f"damaged or cut {compression} file"):
        read_content(COMPRESSORS[compression](TEXT)[:-9])


@pytest.mark.parametrize("compression", COMPRESSORS)
def test_corrupted_byte_raises_no_exception_other_than_fastfca_error(compression):
    content = COMPRESSORS[compression](TEXT)
    error_count = 0
    for index in range(len(content)):
        try:
            read_content(content[:index] + b"\x7f" + content[index + 1 :])
        except ff.FastFCAError:
            error_count += 1
    assert error_count > 0


@pytest.mark.parametrize("compression", COMPRESSORS)
def test_decompressed_size_is_limited(compression):
    content = COMPRESSORS[compression](b"1" * 3_000_000)
    with ff.config(memory=20_000_000), pytest.raises(ff.LimitError, match="holds more than"):
        read_content(content)


def test_zip_ignores_directories_and_macos_metadata():
    members = {"data/": b"", "data/.DS_Store": b"x", "data/a.csv": TEXT, "__MACOSX/data/._a.csv": b"x"}
    assert read_content(encode_zip(members)) == TEXT


def test_zip_of_several_files_is_rejected_with_their_names():
    with pytest.raises(ff.InputError, match=r"zip of 2 files: 'a\.csv', 'b\.csv'"):
        read_content(encode_zip({"a.csv": TEXT, "b.csv": TEXT}))


def test_empty_zip_is_rejected():
    with pytest.raises(ff.InputError, match="empty zip"):
        read_content(encode_zip({}))


@pytest.mark.parametrize(
    ("offset", "value", "message"), [(8, 1, "encrypted"), (10, 9, "compression method")], ids=["encrypted", "Deflate64"]
)
def test_unreadable_zip_member_is_rejected_with_the_cause(offset, value, message):
    content = bytearray(encode_zip({"a.csv": TEXT}))
    central_directory = content.index(b"PK\x01\x02")
    content[central_directory + offset] = value
    with pytest.raises(ff.InputError, match=message):
        read_content(bytes(content))


@pytest.mark.parametrize("method", [zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED], ids=["stored", "deflated"])
@pytest.mark.parametrize("encode", [encode_xlsx, encode_parquet], ids=["xlsx", "Parquet"])
def test_zip_of_one_binary_file_gives_that_file(encode, method):
    content = encode(ROWS)
    assert read_content(encode_zip({"data": content}, method)) == content


def test_gzip_inside_a_zip_is_decompressed():
    assert read_content(encode_zip({"a.csv.gz": gzip.compress(TEXT)})) == TEXT


def test_compression_depth_is_limited():
    content = TEXT
    for _ in range(4):
        content = gzip.compress(content)
    with pytest.raises(ff.InputError, match="layers of compression"):
        read_content(content)


UNCHANGED_FILES = {
    "text that begins with BZh": b"BZh9,tea\n",
    "xlsx": encode_xlsx(ROWS),
    "truncated xlsx": encode_xlsx(ROWS)[:-40],
    "xlsx with another first member": encode_zip({"docProps/app.xml": b"", "[Content_Types].xml": b""}),
    "saved file of one member": serialize_archive(Archive()),
    "truncated saved file": serialize_archive(Archive(arrays={"counts": np.arange(9)}))[:-200],
    "joblib with zlib": zlib.compress(b"\x80\x04N.", 3),
}


@pytest.mark.parametrize("content", UNCHANGED_FILES.values(), ids=UNCHANGED_FILES)
def test_other_content_is_unchanged(content):
    assert read_content(content) == content


def test_stray_nul_is_removed_with_a_warning():
    with pytest.warns(Note, match="a.csv, line 2: ignored 1 NUL"):
        assert to_utf8(b"a,b\n\x001,2\n", None, "a.csv") == b"a,b\n1,2\n"


@pytest.mark.parametrize("encoding", ["cp1252", "utf-16", "utf-16-le", "utf-16-be", "utf-32"])
def test_encoding_error_suggests_the_encoding(encoding):
    with pytest.raises(ff.InputError) as raised:
        to_utf8("tea,café\n".encode(encoding), None, "a.csv")
    assert raised.value.suggestions == [{"encoding": encoding}]


def test_utf16_that_is_also_valid_utf8_is_rejected():
    with pytest.raises(ff.InputError, match="NUL") as raised:
        to_utf8("чай,мёд\n".encode("utf-16-le"), None, "a.csv")
    assert raised.value.suggestions == [{"encoding": "utf-16-le"}]


@pytest.mark.parametrize(
    ("content", "encoding"), [(bytes(64), None), (b"a,\x81", "cp1252")], ids=["binary", "encoding that failed"]
)
def test_encoding_error_suggests_nothing_that_would_fail(content, encoding):
    with pytest.raises(ff.InputError) as raised:
        to_utf8(content, encoding, "a.csv")
    assert raised.value.suggestions == []
