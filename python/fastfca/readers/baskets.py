"""Reading baskets from a file."""

from ..data.baskets import Baskets, BasketsReader
from ..ingest.baskets import BasketsLayout
from ..ingest.input_file import InputFile
from ..ingest.options import (
    Bins,
    ColumnSelector,
    ColumnSelectors,
    DecimalSeparator,
    ItemSeparator,
    MissingValues,
    ReadOptions,
)
from ..input_types import OneOrManyIds
from ..parsers.byte_stream import FileSource


def read_baskets(
    path: FileSource,
    basket: ColumnSelectors = None,
    item: ColumnSelector = None,
    quantity: ColumnSelector = None,
    price: ColumnSelector = None,
    label: ColumnSelector = None,
    layout: BasketsLayout | None = None,
    exclude: OneOrManyIds | None = None,
    *,
    total: ColumnSelector = None,
    ignore_columns: ColumnSelectors = None,
    missing: MissingValues = None,
    bins: Bins = None,
    joined: ItemSeparator = None,
    merged: bool | None = None,
    separator: str | None = None,
    encoding: str | None = None,
    sheet: str | None = None,
    header: bool | None = None,
    skip_rows: int | None = None,
    skip_footer: int | None = None,
    decimal: DecimalSeparator | None = None,
) -> Baskets:
    """Read baskets from delimited text, SPMF, JSON Lines, Parquet or xlsx. An option that is None is inferred.

    Args:
        path: A path, an open stream, or "-" for standard input. It may be compressed.
        basket, item, quantity, price, label, exclude, total, ignore_columns, missing, bins, joined: As for `Baskets`.
        layout: As for `Baskets`, or "spmf".
        merged: Whether a blank basket means the one above.
        separator: The text between two cells.
        encoding: The text encoding. None is UTF-8.
        sheet: The name of a worksheet.
        header: Whether the first row names the columns.
        skip_rows, skip_footer: The number of rows above the table and its header, and below it.
        decimal: The decimal separator.

    Returns:
        The baskets, whose `schema` shows how they were read. A warning (`Note`) reports any line that was dropped.

    Raises:
        InputError: The file is unreadable, invalid or ambiguous. Its `suggestions` list the plausible readings.
        LimitError: The file is too large for the memory budget.

    Example:
        >>> import io, fastfca as ff
        >>> ff.read_baskets(io.StringIO("invoice,item,price\\n1,tea,2.5\\n1,jam,3\\n2,tea,2.5\\n"))
        <Baskets: 2 with 2 items, priced>
    """
    options = ReadOptions.from_arguments(locals())
    return BasketsReader(InputFile(path)).read(options)
