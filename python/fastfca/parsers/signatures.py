"""Identifying a file's format from its first bytes, and refusing the unsupported formats by name."""

import codecs
import re
from typing import Literal, NamedTuple

from ..errors import InputError
from .byte_stream import detect_bom_encoding

type FileFormat = Literal["Parquet", "xlsx", "JSON Lines", "ConExp", "Burmeister", "text"]

# UTF-16 is transcoded this far, which covers two long lines of JSON.
_TRANSCODED_BYTES = 1 << 16
_LEADING_WHITESPACE = re.compile(rb"(?:\xef\xbb\xbf)?\s*")


class _Unsupported(NamedTuple):
    description: str
    hint: str = "Convert it to CSV or Parquet"


_UNPACK_HINT = "Unpack it, and read the file inside"
_JSON_HINT = "Convert it to CSV, or to JSON Lines with one object on each line"
_WORKBOOK_HINT = "Save it as xlsx or CSV"

# The local header of a zip file's first member, up to its name.
_ZIP = rb"PK\x03\x04.{26}"
_JSON_STRING = rb'"(?:[^"\\\n]|\\.)*+"'
_JSON_OBJECT_START = rb"\{\s*" + _JSON_STRING + rb"\s*:"
_XML_PROLOG = rb"(?:<[?!][^>]*+>\s*)*+"
_XML_NAME = rb"[A-Za-z_][\w:.-]*+"

# The first match decides. A pattern matches at the first byte after any byte-order mark and whitespace.
_SIGNATURES: tuple[tuple[bytes, FileFormat | _Unsupported], ...] = (
    # A header of text may begin with these letters too, but has no control character.
    (rb"PAR1.{0,32}[\x00-\x08\x15]", "Parquet"),
    (rb"PARE.{0,32}[\x00-\x08\x0e-\x1f].*PARE\Z", _Unsupported("an encrypted Parquet file", "Decrypt it")),
    (_ZIP + rb"mimetype", _Unsupported("an OpenDocument file, such as .ods", _WORKBOOK_HINT)),
    (_ZIP + rb"fastfca\.npy", _Unsupported("a file that fastfca saved", "Open it with ff.load")),
    (_ZIP + rb"[^\x00]{0,255}\.npy", _Unsupported("a NumPy .npz file", "Load it with numpy.load, and pass the array")),
    # An OLE container is an .xls file or an encrypted workbook.
    (rb"PK\x03\x04|\xd0\xcf\x11\xe0", "xlsx"),
    (rb"\x93NUMPY", _Unsupported("a NumPy .npy file", "Load it with numpy.load, and pass the array")),
    (rb"ARROW1\x00|FEA1\x00|\xff{4}..\x00\x00", _Unsupported("an Arrow or Feather file")),
    (rb"Obj\x01", _Unsupported("an Avro file")),
    (rb"ORC.{0,32}[\x00-\x08]", _Unsupported("an ORC file")),
    (rb"SQLite format 3\x00", _Unsupported("an SQLite database", "Export a table to CSV")),
    (rb".{4,8}DUCK.\x00", _Unsupported("a DuckDB database", "Export a table to CSV or Parquet")),
    (rb"\x00\x01\x00\x00Standard (Jet|ACE) DB", _Unsupported("an Access database", "Export a table to CSV")),
    (rb"MATLAB \d\.\d MAT-file", _Unsupported("a MATLAB file")),
    (rb"\x89HDF\r\n", _Unsupported("an HDF5 file")),
    (rb"RD[ABX][23]\n|[BX]\n\x00\x00\x00|A\n[23]\n\d{6}\n\d{6}\n", _Unsupported("an R data file (rds or RData)")),
    (rb"\$FL[23]@\(#\)", _Unsupported("an SPSS file")),
    (rb"<stata_dta>", _Unsupported("a Stata file")),
    # joblib compresses a pickle with zlib.
    (rb"\x80[\x02-\x05]|\x78\x9c", _Unsupported("a pickle", "Load it in Python, and pass the data")),
    (rb"%PDF-\d", _Unsupported("a PDF file", "Export its table to CSV")),
    (rb"\x89PNG|\xff\xd8\xff", _Unsupported("an image", "Export its table to CSV")),
    (rb".{257}ustar(\x0000|  \x00)", _Unsupported("a tar archive", _UNPACK_HINT)),
    (rb"7z\xbc\xaf\x27\x1c", _Unsupported("a 7z archive", _UNPACK_HINT)),
    (rb"Rar!\x1a\x07", _Unsupported("a rar archive", _UNPACK_HINT)),
    (rb"\x04\x22\x4d\x18", _Unsupported("an LZ4 file", _UNPACK_HINT)),
    (rb"B[ \t]*[\r\n]", "Burmeister"),
    (rb"version https://git-lfs\.", _Unsupported("a Git LFS pointer", "Fetch the data with git lfs pull")),
    (rb"(?i)%%?MatrixMarket\s", _Unsupported("a MatrixMarket file", "Load it with scipy.io.mmread, and pass that")),
    (rb"(?i)(%[^\r\n]*+\s*)*+@relation\s", _Unsupported("an ARFF file")),
    (rb"(?i)\[Lattice\]\s+\d+\s+\d+\s", _Unsupported("a Galicia .slf file", "Convert it to .cxt, .cex or CSV")),
    (rb"\{\\rtf", _Unsupported("an RTF document", "Save it as plain text")),
    # An object that ends with its line, and is followed by a line that does not continue it.
    (rb"(?=" + _JSON_OBJECT_START + rb")[^\r\n]*\}[ \t]*[\r\n]\s*+[^,\]}]", "JSON Lines"),
    # A single line whose only bracket outside strings is the closing one.
    (rb"(?=" + _JSON_OBJECT_START + rb")\{(" + _JSON_STRING + rb'|[^"{}\[\r\n]++)*+\}\s*\Z', "JSON Lines"),
    (_JSON_OBJECT_START, _Unsupported("a JSON document", _JSON_HINT)),
    (rb"\[\s*" + _JSON_OBJECT_START, _Unsupported("a JSON array of objects", _JSON_HINT)),
    (rb"""\[\s*\[\s*(["'\[\]{]|-?\d|true|false|null)""", _Unsupported("a JSON array of arrays", _JSON_HINT)),
    (rb"""\[[ \t]*[\r\n]\s*["\d-]""", _Unsupported("a JSON array", _JSON_HINT)),
    (rb"\[?\s*\{\s*u?'[^'\n]*'\s*:", _Unsupported("a file of Python dictionaries", _JSON_HINT)),
    (_XML_PROLOG + rb"<ConceptualSystem[\s>]", "ConExp"),
    (rb"(?i)" + _XML_PROLOG + rb"<(!DOCTYPE html|(html|table)[\s>])", _Unsupported("an HTML page", _WORKBOOK_HINT)),
    (rb"<\?xml\s|<!DOCTYPE\s|<!--", _Unsupported("an XML file")),
    # A cell such as <NA> has no attribute, and no end tag closes the file.
    (rb"<" + _XML_NAME + rb"""\s+[\w:.-]+=["']""", _Unsupported("an XML file")),
    (rb"<(" + _XML_NAME + rb")>\s*<.*</\1>\s*\Z", _Unsupported("an XML file")),
)


def identify_format(content: bytes, name: str) -> FileFormat:
    """Return the format of decompressed content. Raise `InputError` for a structured format that has no parser."""
    if bom_encoding := detect_bom_encoding(content):
        content = codecs.decode(content[:_TRANSCODED_BYTES], bom_encoding, "replace").encode()
    whitespace = _LEADING_WHITESPACE.match(content)
    start = whitespace.end() if whitespace else 0
    for pattern, file_format in _SIGNATURES:
        if not re.compile(pattern, re.DOTALL).match(content, start):
            continue
        if isinstance(file_format, _Unsupported):
            problem = f"this is {file_format.description}, which cannot be read as data"
            raise InputError(problem, location=name, hint=file_format.hint)
        return file_format
    return "text"
