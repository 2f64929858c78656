"""Identifying a format from its signature."""

import codecs
import io
import pickle
import sqlite3
import tarfile
import zipfile
from contextlib import closing

import numpy as np
import polars as pl
import pytest
import scipy.io

import fastfca as ff
from fastfca.archive import Archive, serialize_archive
from fastfca.parsers.byte_stream import read_bytes
from fastfca.parsers.signatures import identify_format
from tests.data.file_variants import encode_parquet, encode_xlsx

ROWS = [["user", "item"], [1, 2]]


def capture_output(write):
    stream = io.BytesIO()
    write(stream)
    return stream.getvalue()


def write_tar(stream):
    with tarfile.open(fileobj=stream, mode="w:gz") as archive:
        archive.addfile(tarfile.TarInfo("a.csv"))


def write_ods(stream):
    with zipfile.ZipFile(stream, "w") as archive:
        archive.writestr("mimetype", "application/vnd.oasis.opendocument.spreadsheet")
        archive.writestr("content.xml", "")


def encode_sqlite():
    with closing(sqlite3.connect(":memory:")) as connection:
        connection.execute("create table ratings (user)")
        return connection.serialize()


SUPPORTED_FILES = {
    "Parquet": (encode_parquet(ROWS), "Parquet"),
    "xlsx": (encode_xlsx(ROWS), "xlsx"),
    "two objects": (b'{"a": 1}\n{"a": 2}\n', "JSON Lines"),
    "nested objects on two lines": (b'{"a": {"b": [1]}}\r\n\r\n{"a": null}', "JSON Lines"),
    "long first line": (b'{"a": "' + b"x" * 100_000 + b'"}\n{"a": "y"}\n', "JSON Lines"),
    "damaged second line": (b'{"a": 1}\n"a": 2}\n', "JSON Lines"),
    "one object of scalars": (b'{"a": "{[\\"", "b": 2}\n', "JSON Lines"),
    "cex": (b'<?xml version="1.0"?>\n<!-- x -->\n<ConceptualSystem><Contexts/></ConceptualSystem>', "ConExp"),
    "cex without a declaration": (b"<ConceptualSystem></ConceptualSystem>", "ConExp"),
    "cxt": (b"B\n\n1\n1\n", "Burmeister"),
    "cxt after a BOM and whitespace": (codecs.BOM_UTF8 + b"\r\n B \r\n", "Burmeister"),
    "cxt in UTF-16": ("B\r\n".encode("utf-16"), "Burmeister"),
}


@pytest.mark.parametrize(("content", "expected"), SUPPORTED_FILES.values(), ids=SUPPORTED_FILES)
def test_supported_format_is_identified(content, expected):
    assert identify_format(content, "input") == expected


TEXT_FILES = [
    b"",
    b'["tea","jam"]\n["tea"]\n',
    b"['p', 'q']\n",
    b"[]\n[3 4]\n",
    b"{p,q}\n{p}\n",
    b'{"p","q"}\n',
    b"{'p', 'q'}\n",
    b"[[Main Page]],tea\n",
    b"<NA>,a\n",
    b"<NA>\n<NA>\n",
    b"<b>tea</b>,jam\n",
    b"<0> 1 -1 -2\n",
    b"B,C\n",
    b"PAR1,PAR2\n1,2\n",
    b"ORCID,name\n",
    b"% comment\n@CONVERTED_FROM_ARFF\n@RELATION_NAME=shop\n1 2\n",
    b"version,size\n",
    "ORCID,name\n".encode("utf-16-le"),
]


@pytest.mark.parametrize("content", TEXT_FILES, ids=repr)
def test_text_that_resembles_a_signature_is_text(content):
    assert identify_format(content, "input") == "text"


UNSUPPORTED_FILES = {
    "object over several lines": (b'{"attributes":["warm"],\n"rows":[\n{"object":"dune"}\n]}', "JSON"),
    "indented object": (b'{\n  "a": 1\n}\n', "JSON"),
    "first line that ends an inner object": (b'{"a": {"b": 1}\n, "c": 2}', "JSON"),
    "one line of nested objects": (b'{"ann": {"dune": 5}}\n', "JSON"),
    "one line of columns": (b'{"user": [1, 2], "item": [3, 4]}', "JSON"),
    "array of objects": (b'[{"a":1},{"a":2}]', "JSON"),
    "array of arrays": (b'[\n ["tea", "jam"],\n ["tea"]\n]', "JSON"),
    "array of strings over several lines": (b'[\n "tea",\n "jam"\n]', "JSON"),
    "JSON in UTF-16": ('[{"a":1}]'.encode("utf-16"), "JSON"),
    "Python dictionaries": (b"{'asin': 'P1'}\n{'asin': 'P2'}\n", "Python dictionaries"),
    "XML with a declaration": (b'<?xml version="1.0"?><rows/>', "XML"),
    "XML with an attribute": (b'<rows version="1">\n', "XML"),
    "XML with bare tags": (b"<rows>\n<row>1</row>\n</rows>\n", "XML"),
    "HTML page": (b"\n<!doctype html>\n<html>", "HTML"),
    "HTML table": (b"<table><tr><td>1", "HTML"),
    "ARFF": (b"@RELATION shop\n", "ARFF"),
    "ARFF after long comments": (b"% comment\r\n\r\n" * 5000 + b"@relation shop\r\n", "ARFF"),
    "MatrixMarket": (b"%%MatrixMarket matrix coordinate real general\n3 4 4\n", "MatrixMarket"),
    "slf": (b"[Lattice]\n2\n2\n[Objects]\n", "Galicia"),
    "Git LFS": (b"version https://git-lfs.github.com/spec/v1\noid sha256:ab\n", "Git LFS"),
    "PDF": (b"%PDF-1.7\n", "PDF"),
    "SQLite": (encode_sqlite(), "SQLite"),
    "Arrow file": (capture_output(pl.DataFrame({"a": [1]}).write_ipc), "Arrow"),
    "Arrow stream": (capture_output(pl.DataFrame({"a": [1]}).write_ipc_stream), "Arrow"),
    "npy": (capture_output(lambda stream: np.save(stream, [1])), ".npy"),
    "npz": (capture_output(lambda stream: np.savez_compressed(stream, [1])), ".npz"),
    "saved file": (serialize_archive(Archive()), "fastfca saved"),
    "HDF5": (b"\x89HDF\r\n\x1a\n", "HDF5"),
    "MATLAB": (capture_output(lambda stream: scipy.io.savemat(stream, {"a": [1]})), "MATLAB"),
    "rds": (b"X\n\x00\x00\x00\x03", "R data"),
    "RData": (b"RDX3\nX\n", "R data"),
    "pickle": (pickle.dumps([1]), "pickle"),
    "tar.gz": (capture_output(write_tar), "tar"),
    "7z": (b"7z\xbc\xaf\x27\x1c", "7z"),
    "rar": (b"Rar!\x1a\x07\x01\x00", "rar"),
    "ods": (capture_output(write_ods), ".ods"),
}


@pytest.mark.parametrize(("content", "format_name"), UNSUPPORTED_FILES.values(), ids=UNSUPPORTED_FILES)
def test_unsupported_format_is_rejected_by_name_with_a_hint(content, format_name):
    with pytest.raises(ff.InputError) as raised:
        identify_format(read_bytes(io.BytesIO(content)), "input")
    assert format_name in raised.value.problem
    assert raised.value.hint
