"""The sources that inference and the builders read."""

from typing import NamedTuple

from ..errors import InputError
from ..parsers.raw_table import RawTable
from ..tables.typed_table import TypedTable

type TableSource = RawTable | TypedTable
type Source = TableSource | Document

#: The format of a file that has each whole line in one cell.
UNSPLIT_FORMAT = "delimited text in one column"


class Document(NamedTuple):
    """A file whose format states its own layout."""

    name: str
    #: "SPMF", "Burmeister" or "ConExp".
    format: str
    content: bytes


def require_table(source: Source, content_noun: str) -> TableSource:
    if isinstance(source, Document):
        reader = "read_baskets" if source.format == "SPMF" else "read_context"
        problem = f"{source.name} is in the {source.format} format, which holds no {content_noun}"
        raise InputError(problem, hint=f"Read it with {reader}")
    return source
