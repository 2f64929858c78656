"""The sampled columns of a table, and what kind of value each holds."""

import re
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, replace
from functools import cache, cached_property
from itertools import filterfalse
from typing import Any, Literal

from ...messages import format_value
from ...tables.column_roles import ColumnRole, normalize_header
from ...tables.flags import NO, YES
from ...tables.number_parsing import MISSING, is_listed_value, is_number, parse_number
from ...tables.typed_table import ColumnType
from ..rating_strings import has_rating_strings

#: "binary" is 0 or 1, which may be a flag or a number.
type CellKind = Literal["missing", "binary", "flag", "number", "date", "text"]

FLAG_KINDS = frozenset({"missing", "binary", "flag"})
NUMBER_KINDS = frozenset({"binary", "number"})
NUMBER_OR_DATE_KINDS = NUMBER_KINDS | {"date"}
_KNOWN_CELLS: dict[str, CellKind] = {
    **dict.fromkeys(YES | NO, "flag"),
    **dict.fromkeys(MISSING, "missing"),
    **dict.fromkeys(("0", "1", "0.0", "1.0"), "binary"),
}
DIGIT = re.compile(r"\d")
# SKU123 would otherwise be an amount in the currency SKU.
_CODE = re.compile(r"[A-Z]{3}-?\d+")
_DATE = re.compile(r"(\d{1,4}[-/.]\d\d?[-/.]|\d\d?[- ][A-Za-z]{3,9}[- ]|[A-Za-z]{3,9}\.? \d\d?, )\d{1,4}(?!\d)")
_GENERIC_NAME = re.compile(r"(unnamed\d*|index|row|rowid|rownumber|rowno|no|nr|x|)")


def classify_cell(cell: str) -> CellKind:
    kind = _KNOWN_CELLS.get(cell.casefold())
    if kind is not None:
        return kind
    # These two tests spare nearly every cell the parsing of localized numbers.
    if cell.isdecimal():
        return "number"
    if not DIGIT.search(cell):
        return "text"
    if is_number(cell) and not _CODE.fullmatch(cell):
        return "number"
    return "date" if _DATE.match(cell) else "text"


def classify_cells(cells: Iterable[str]) -> set[CellKind]:
    """Return the kinds of the cells that are not missing."""
    return set(map(classify_cell, set(cells))) - {"missing"}


@dataclass(eq=False)
class ColumnSample:
    """One column. Its cells are decoded on first use, so that a rule costs only the columns that it inspects."""

    position: int
    source_index: int
    #: None where there is no header.
    name: Any
    load_cells: Callable[[], Sequence[str]]
    get_type: Callable[[], ColumnType] = lambda: "other"
    #: Whether it is part of a pandas index.
    is_index: bool = False

    @cached_property
    def cells(self) -> Sequence[str]:
        return self.load_cells()

    @cached_property
    def kinds(self) -> dict[str, CellKind]:
        """The kind of each distinct cell that is not missing."""
        return {cell: kind for cell in set(self.cells) if (kind := classify_cell(cell)) != "missing"}

    @cached_property
    def values(self) -> list[str]:
        """The cells that are not missing."""
        return [cell for cell in self.cells if cell in self.kinds]

    @cached_property
    def numbers(self) -> list[float]:
        """The values as floats, with NaN for any other."""
        return list(map(cache(parse_number), self.values))

    @cached_property
    def present_count(self) -> int:
        """The number of cells that are neither missing nor 0."""
        return len(self.numbers) - self.numbers.count(0)

    def has_mostly(self, *kinds: CellKind) -> bool:
        """Whether most values are of these kinds, so that one mistyped cell is an error and not another column."""
        return 2 * sum(self.kinds[value] in kinds for value in self.values) > len(self.values)

    def is_flags(self) -> bool:
        return self.get_type() == "boolean" or FLAG_KINDS.issuperset(self.kinds.values())

    def is_numeric(self) -> bool:
        return bool(self.kinds) and NUMBER_KINDS.issuperset(self.kinds.values())

    def is_text(self) -> bool:
        return not self.is_numeric() and self.has_mostly("text", "date")

    def is_plain_text(self) -> bool:
        """Whether it is text, other than ratings such as "4 stars"."""
        return self.is_text() and not has_rating_strings(self.values)

    def is_dates(self) -> bool:
        return self.get_type() == "datetime" or self.has_mostly("date")

    def is_lists(self) -> bool:
        return self.get_type() == "list"

    def is_unique(self) -> bool:
        return len(self.kinds) == len(self.values) > 0

    def has_distinct_cells(self) -> bool:
        """Whether the values are unique, and none is missing."""
        return len(self.kinds) == len(self.cells)

    def is_row_number(self) -> bool:
        """Whether it counts the rows from 0 or 1. Two rows of 0 and 1 may be flags."""
        numbers = list(map(str, range(len(self.cells) + 1)))
        return len(self.cells) > 2 and self.values in (numbers[:-1], numbers[1:])

    def is_named_as(self, *roles: ColumnRole) -> bool:
        return any(role.matches(self.name) for role in roles)

    def has_generic_name(self) -> bool:
        """Whether the name is empty, or one such as "Unnamed: 0"."""
        return _GENERIC_NAME.fullmatch(normalize_header(str(self.name))) is not None

    def is_unnamed(self) -> bool:
        """Whether the header has an empty cell for it."""
        return bool(self.name == "")

    @property
    def title(self) -> str:
        return f"column {self.position}" if self.name in (None, "") else f"column {format_value(self.name)}"

    def mask_values(self, missing_values: frozenset[str | float]) -> ColumnSample:
        """Return this column with an empty cell in place of each of these values."""
        if not missing_values:
            return self
        cells = ["" if is_listed_value(cell, missing_values) else cell for cell in self.cells]
        return replace(self, load_cells=lambda: cells)


class Columns(list[ColumnSample]):
    """Columns in the order of the table."""

    def where(self, predicate: Callable[[ColumnSample], object]) -> Columns:
        return Columns(filter(predicate, self))

    def where_not(self, predicate: Callable[[ColumnSample], object]) -> Columns:
        return Columns(filterfalse(predicate, self))

    def without(self, columns: Iterable[ColumnSample]) -> Columns:
        excluded_columns = set(columns)
        return Columns(column for column in self if column not in excluded_columns)

    def named_as(self, role: ColumnRole) -> Columns:
        return self.where(lambda column: role.matches(column.name))

    def best_named_as(self, role: ColumnRole) -> Columns:
        return Columns(self[index] for index in role.find_best_names(self.names))

    def are_flags(self) -> bool:
        return len(self) > 0 and all(map(ColumnSample.is_flags, self))

    def are_numeric(self) -> bool:
        return all(map(ColumnSample.is_numeric, self))

    def head(self, count: int = 1) -> Columns:
        return Columns(self[:count])

    def tail(self) -> Columns:
        return Columns(self[1:])

    def join_titles(self) -> str:
        return " and ".join(column.title for column in self)

    @property
    def names(self) -> list[Any]:
        return [column.name for column in self]
