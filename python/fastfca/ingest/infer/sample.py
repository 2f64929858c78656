"""`Sample`: the first rows of a table. It resolves the user's column options, and turns decisions into a `Schema`."""

from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property, partial
from typing import Any

import polars as pl

from ...errors import InputError
from ...messages import format_value, format_values
from ...tables.column_roles import ColumnRole, normalize_header
from ..options import ReadOptions, to_list
from ..schema import IGNORED, Column, Geometry, Schema
from .columns import Columns, ColumnSample

#: The columns of each role. A role that the layout has is present even without a column.
type Assignment = dict[str, Columns]

#: A message lists this many column names, which covers most tables and still fits a few lines.
MAX_LISTED_COLUMNS = 12
#: From this many rows, a pattern that holds on all of them is no coincidence.
CONCLUSIVE_ROW_COUNT = 20
#: In fewer rows, any pattern may be a coincidence.
MIN_PATTERN_ROW_COUNT = 3
#: Rows of up to this many cells may be ratings or invoice lines without a header.
MAX_RECORD_WIDTH = 4


@dataclass
class Sample:
    source_name: str
    format: str
    #: The user's options, with the dialect and the rows around the table filled in.
    options: ReadOptions
    columns: Columns
    has_header: bool
    from_text: bool
    #: Returns the sampled rows without their trailing empty cells. Those of a text file may exceed `columns`.
    load_rows: Callable[[], list[list[str]]]
    #: Returns a whole column, for the rare rule that a sample cannot settle.
    read_column: Callable[[ColumnSample], pl.Series]
    #: Returns the file and line of a row of that column.
    locate: Callable[[int], str]
    #: Whether the first row counts as data only because nothing showed it to be a header.
    may_have_header: bool = False
    body_start: int = 0
    width: int = 0
    #: The rows that are not read, as descriptions.
    dropped: list[str] = field(default_factory=list)

    @cached_property
    def rows(self) -> list[list[str]]:
        return self.load_rows()

    @cached_property
    def active_columns(self) -> Columns:
        """The columns that `ignore_columns` does not name."""
        return self.columns.without(self.select_columns("ignore_columns"))

    @cached_property
    def data_columns(self) -> Columns:
        """The active columns, without those that the header leaves unnamed, such as a saved index."""
        return self.active_columns.where_not(ColumnSample.is_unnamed)

    @cached_property
    def has_names(self) -> bool:
        """Whether there is a header, other than the numbers that pandas and polars give to columns."""
        names = [str(name).removeprefix("column_") for name in self.columns.where_not(ColumnSample.is_unnamed).names]
        return self.has_header and names != list(map(str, range(len(names))))

    def require_columns(self, content_noun: str) -> None:
        if not self.columns:
            raise InputError(f"{self.source_name} holds no {content_noun}")

    def has_roles(self, *roles: ColumnRole) -> bool:
        """Whether each role has a column with one of its usual names."""
        return all(map(self.active_columns.named_as, roles))

    def select_columns(self, option: str) -> Columns:
        """Return the columns that an option names."""
        return Columns(map(partial(self.select_column, option), to_list(getattr(self.options, option))))

    def select_column(self, option: str, selector: Any) -> ColumnSample:
        matches = self._match_selector(selector)
        if len(matches) == 1:
            return matches[0]
        quantifier = "several columns" if matches else "no column"
        problem = f"{self.source_name} has {quantifier} {format_value(selector)} for `{option}=`"
        raise InputError(problem, parameter=option, hint=self.describe_columns())

    def describe_columns(self) -> str:
        if not self.has_header:
            return f"It has no header, and the columns 0 to {len(self.columns) - 1}"
        return f"Its columns are {format_values(self.columns.names, MAX_LISTED_COLUMNS)}"

    def _match_selector(self, selector: Any) -> Columns:
        """Match a name exactly, then loosely, and then as a position."""
        loose_name = normalize_header(selector) if isinstance(selector, str) and self.has_header else ""
        return (
            self.columns.where(lambda column: column.name == selector)
            or self.columns.where(lambda column: "" != loose_name == normalize_header(str(column.name)))
            or self.columns.where(lambda column: str(column.position) == str(selector))
        )

    def get_selector(self, column: ColumnSample) -> Any:
        """Return the value with which an option names this column."""
        for selector in (column.name or column.position, column.position):
            if self._match_selector(selector) == [self.columns[column.position]]:
                return selector
        return column.name

    def get_option_value(self, columns: Iterable[ColumnSample]) -> Any:
        """Return one selector, a list of several, or False for none."""
        selectors = list(map(self.get_selector, columns)) or [False]
        return selectors if len(selectors) > 1 else selectors[0]

    def extend_ignored(self, columns: Columns) -> list[Any]:
        """Return the value of `ignore_columns` that drops these columns too."""
        return list(map(self.get_selector, self.select_columns("ignore_columns") + columns))

    def build_schema(
        self, layout: str, roles: Assignment, reasons: Mapping[ColumnSample, str] = {}, **decisions: Any
    ) -> Schema:
        """Return the schema in which columns have these roles, and the others are ignored.

        Args:
            layout: The layout's name.
            roles: The columns of each role. A column with two roles is listed under the first.
            reasons: Why a column that could be data is ignored. These are reported as dropped.
            **decisions: The values of other inferred options.
        """
        columns = [Column(column.position, column.name, IGNORED, "no role") for column in self.columns]
        named_reasons = dict.fromkeys(self.select_columns("ignore_columns"), "named by ignore_columns")
        for column, reason in {**named_reasons, **reasons}.items():
            columns[column.position] = Column(column.position, column.name, IGNORED, reason)
        for role in reversed(roles):
            for column in roles[role]:
                columns[column.position] = Column(column.position, column.name, role)
        for option in roles.keys() & vars(self.options).keys():
            decisions[option] = self.get_option_value(roles[option])
        dropped = (*self.dropped, *(f"{column.title} ({reason})" for column, reason in reasons.items()))
        geometry = Geometry(self.body_start, self.width, tuple(column.source_index for column in self.columns))
        settings = replace(self.options, layout=layout, **decisions)
        return Schema(self.format, layout, tuple(columns), dropped, settings, geometry)
