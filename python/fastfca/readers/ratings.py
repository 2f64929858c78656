"""Reading ratings from a file."""

from ..data.ratings import Ratings, RatingsLayout, RatingsReader
from ..ingest.deduplication import DuplicatePolicy
from ..ingest.input_file import InputFile
from ..ingest.options import ColumnSelector, ColumnSelectors, DecimalSeparator, MissingValues, ReadOptions
from ..input_types import OneOrManyIds
from ..parsers.byte_stream import FileSource
from ..validation import Interval


def read_ratings(
    path: FileSource,
    user: ColumnSelector = None,
    item: ColumnSelector = None,
    rating: ColumnSelector = None,
    timestamp: ColumnSelector = None,
    scale: Interval | None = None,
    duplicates: DuplicatePolicy = "last",
    *,
    count: ColumnSelector = None,
    layout: RatingsLayout | None = None,
    dayfirst: bool | None = None,
    missing: MissingValues = None,
    exclude: OneOrManyIds | None = None,
    ignore_columns: ColumnSelectors = None,
    merged: bool | None = None,
    separator: str | None = None,
    encoding: str | None = None,
    sheet: str | None = None,
    header: bool | None = None,
    skip_rows: int | None = None,
    skip_footer: int | None = None,
    decimal: DecimalSeparator | None = None,
) -> Ratings:
    """Read ratings from delimited text, JSON Lines, Parquet or xlsx. An option that is None is inferred.

    Columns are found by their usual names or, with no header, in the order user, item, rating, timestamp.

    Args:
        path: A path, an open stream, or "-" for standard input. It may be compressed.
        user, item, rating, timestamp, scale, duplicates, count, layout, dayfirst, missing, exclude, ignore_columns: As
            for `Ratings`.
        merged: Whether a blank user means the one above.
        separator, encoding, sheet, header, skip_rows, skip_footer, decimal: As for `read_baskets`.

    Returns:
        The ratings, whose `schema` shows how they were read. A warning (`Note`) reports any line that was dropped.

    Raises:
        InputError: The file is unreadable, invalid or ambiguous. Its `suggestions` list the plausible readings.
        LimitError: The file is too large for the memory budget.

    Example:
        >>> import io, fastfca as ff
        >>> ff.read_ratings(io.StringIO("user;film;stars\\nu1;a;4,5\\nu2;a;2\\n"))
        <Ratings: 2 by 2 users of 1 items, from 2 to 4.5>
    """
    options = ReadOptions.from_arguments(locals())
    return RatingsReader(InputFile(path)).read(options)
