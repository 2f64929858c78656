"""Reading a formal context from a file."""

from typing import Any

from ..fca.context import Context
from ..fca.incidence import ContextLayout
from ..fca.scaling import ScaleSelection
from ..ingest.input_file import InputFile
from ..ingest.options import ColumnSelector, ColumnSelectors
from ..parsers.byte_stream import FileSource
from ..validation import Interval


def read_context(
    path: FileSource,
    *,
    scale: ScaleSelection | None = None,
    like: Interval | None = None,
    layout: ContextLayout | None = None,
    object_column: ColumnSelector = None,
    ignore_columns: ColumnSelectors = None,
    **options: Any,
) -> Context:
    """Read a Burmeister or ConExp file, a cross table, a table of values (with `scale`), baskets, or ratings.

    Args:
        path: A path, an open stream, or "-" for standard input. It may be compressed.
        scale, like, object_column, ignore_columns: As for `Context`.
        layout: "cross-table"; "baskets" or one of their layouts; "ratings" or "wide". By default it is inferred.
        **options: The other keywords of `read_baskets` or `read_ratings`, such as `separator`, `header` or `item`.

    Returns:
        The context, whose `schema` shows how it was read.

    Raises:
        InputError: The file is unreadable, invalid or ambiguous. Its `suggestions` list the plausible readings.
        LimitError: The file or its scaled context is too large for the memory budget.

    Example:
        >>> import io, fastfca as ff
        >>> ff.read_context(io.StringIO("drink,hot,sweet\\ntea,X,\\ncola,,X\\n"))
        <Context: 2 objects, 2 attributes, 2 crosses>
    """
    file: Any = InputFile(path)
    return Context(
        file,
        scale=scale,
        like=like,
        layout=layout,
        object_column=object_column,
        ignore_columns=ignore_columns,
        **options,
    )
