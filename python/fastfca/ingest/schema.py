"""`Schema`: how an input is read. Inference makes it, the builders follow it, and users can print it."""

from dataclasses import dataclass, field
from typing import Any, NamedTuple

from ..errors import format_options
from ..escaping import escape_control_characters
from ..messages import format_count, format_value, format_values, strip_option_markup
from .options import ReadOptions

#: The role of a column that is not read.
IGNORED = "ignored"
#: The roles of the many columns of a wide layout.
VALUES = "values"
NUMBERS = "numbers"
# A printed schema lists this many columns, which covers most tables and fits on a screen.
_MAX_PRINTED_COLUMNS = 30

_LAYOUT_DESCRIPTIONS = {
    "long": "a line for each rating or sale",
    "ratings": "a line for each rating",
    "wide": "a grid of ratings",
    "lines": "a basket on each line",
    "one-hot": "a column for each item",
    "table": "a table of values",
    "spmf": "a basket on each line",
    "cross-table": "a column for each attribute",
}


class Column(NamedTuple):
    #: The position that a column option takes, and the name in the header or None.
    position: int
    name: Any
    #: The keyword that names such a column, "values", "numbers" (values to put in bins) or "ignored".
    role: str
    #: Why an ignored column is ignored.
    reason: str = ""

    @property
    def title(self) -> str:
        """The column's name in quotes, or else its position."""
        return f"column {self.position}" if self.name in (None, "") else format_value(self.name)


class Geometry(NamedTuple):
    """Where the table is among the rows and cells of its source."""

    body_start: int = 0
    width: int = 0
    #: For each of the schema's columns, its index in the source. Empty columns have no position, but have an index.
    source_indices: tuple[int, ...] = ()


@dataclass(frozen=True, repr=False)
class Schema:
    """How a file or frame is read. Print it to see every decision.

    Attributes:
        format: Such as "delimited text", "xlsx", "Parquet" or "dataframe".
        layout: The value of the reader's `layout`.
        columns: The position, name and role of each column, and the reason for ignoring one.
        dropped: The rows and columns around the data that are not read.
    """

    format: str
    layout: str
    columns: tuple[Column, ...] = ()
    dropped: tuple[str, ...] = ()
    #: The user's options, with every inferred one filled in.
    _settings: ReadOptions = field(default_factory=ReadOptions)
    _geometry: Geometry = field(default_factory=Geometry)
    #: The option `bins` by position, if it is a mapping.
    _column_bins: dict[int, Any] = field(default_factory=dict)

    @property
    def separator(self) -> str | None:
        """The text between two cells of delimited text."""
        return self._settings.separator

    @property
    def header_row(self) -> int | None:
        """The row of a text file or worksheet that names the columns, from 0."""
        return self._settings.skip_rows if self._settings.header else None

    @property
    def options(self) -> dict[str, Any]:
        """The keywords with which the reader gives the same result without inferring it."""
        return self._settings.to_keywords()

    def _find_columns(self, *roles: str) -> list[Column]:
        return [column for column in self.columns if column.role in roles]

    def _list_shown_columns(self) -> list[Column]:
        """The items of a basket on each line are in no particular column."""
        return [column for column in self.columns if self.layout != "lines" or column.role != VALUES]

    def _summarize(self) -> str:
        """Return the decisions on one line."""
        parts = [self._describe_format(), f"layout {self.layout} ({_LAYOUT_DESCRIPTIONS[self.layout]})"]
        for role in dict.fromkeys(column.role for column in self._list_shown_columns()):
            columns = self._find_columns(role)
            if len(columns) > 3:
                parts.append(f"{role}: {format_count(len(columns), 'column')}")
            else:
                parts.append(f"{role}: {', '.join(column.title for column in columns)}")
        return "; ".join(parts)

    def _describe_format(self) -> str:
        parts = [self.format]
        if self._settings.sheet is not None:
            parts.append(f"sheet {format_value(self._settings.sheet)}")
        if self.separator is not None:
            parts.append(f"separator {format_value(self.separator)}")
        if self._settings.header is not None:
            parts.append("no header" if self.header_row is None else f"header on row {self.header_row + 1}")
        if self._settings.joined:
            parts.append(f"items joined by {format_value(self._settings.joined)}")
        if self._settings.merged:
            parts.append("merged ids")
        return ", ".join(parts)

    def _describe_columns(self) -> list[str]:
        lines: list[str] = []
        omitted_names = []
        for column in self._list_shown_columns():
            if len(lines) >= _MAX_PRINTED_COLUMNS and column.role in (VALUES, NUMBERS):
                omitted_names.append(column.position if column.name is None else column.name)
                continue
            name = "" if column.name is None else f" {format_value(column.name)}"
            reason = f" ({column.reason})" if column.reason else ""
            lines.append(f"Column {column.position}{name}: {column.role}{reason}")
        if omitted_names:
            lines.append(f"Columns {format_values(omitted_names, 2)}: {VALUES}")
        return lines

    def __repr__(self) -> str:
        lines = [
            f"Format: {self._describe_format()}",
            f"Layout: {self.layout} ({_LAYOUT_DESCRIPTIONS[self.layout]})",
            *self._describe_columns(),
            *(f"Dropped: {description}" for description in map(strip_option_markup, self.dropped)),
            f"Options: {strip_option_markup(format_options(self.options, ', '))}",
        ]
        return "\n".join(map(escape_control_characters, lines))
