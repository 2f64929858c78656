"""Inferring the schema of a file or frame without reading its data."""

import os
from typing import Any, Literal

from ..data.baskets import BasketsReader
from ..data.ratings import RatingsReader
from ..data.reader import Reader
from ..fca.incidence import ContextReader
from ..ingest.input_file import InputFile
from ..ingest.options import ReadOptions
from ..ingest.schema import Schema
from ..input_types import TableLike
from ..parsers.byte_stream import FileSource
from ..validation import validate_choice

type InputKind = Literal["baskets", "ratings", "context"]

READERS: dict[str, type[Reader[Any]]] = {"baskets": BasketsReader, "ratings": RatingsReader, "context": ContextReader}


def infer_schema(source: FileSource | TableLike, kind: InputKind = "baskets", **options: Any) -> Schema:
    """Return how a file or frame would be read, from its first rows.

    Args:
        source: A path, an open stream, "-" for standard input, or data in memory.
        kind: What to read it as: "baskets", "ratings" or "context".
        **options: Any keywords of `read_baskets`, `read_ratings` or `read_context`. They are final.

    Returns:
        The schema. Print it, or pass its `options` to the reader.

    Raises:
        InputError: The source is unreadable or ambiguous. Its `suggestions` list the plausible readings.

    Example:
        >>> import io, fastfca as ff
        >>> schema = ff.infer_schema(io.StringIO("order;item\\n1;tea\\n1;jam\\n"))
        >>> schema.layout, schema.separator, [column.role for column in schema.columns]
        ('long', ';', ['basket', 'item'])
    """
    reader_class = READERS[validate_choice("kind", kind, READERS)]
    is_file = isinstance(source, str | os.PathLike) or callable(getattr(source, "read", None))
    data = InputFile(source) if is_file else source  # type: ignore[arg-type]
    return reader_class(data).infer_schema(ReadOptions(**options))
