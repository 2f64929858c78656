"""`Table`: the columns in use, with the source location of each row and a record of what was dropped."""

from collections.abc import Callable
from dataclasses import dataclass, field, replace
from functools import cache
from typing import Any

import numpy as np
import polars as pl

from ..array_types import Array, BoolArray
from ..errors import InputError, Suggestion
from ..messages import emit_warning, format_count, format_value


class CellError(InputError):
    """The value of one cell cannot be used."""

    row_index: int


@dataclass
class Table:
    #: The name of the file or frame, for messages.
    source: str
    columns: list[pl.Series] = field(default_factory=list)
    #: Each column's name, or its position where there is no header.
    names: list[Any] = field(default_factory=list)
    has_header: bool = True
    #: Returns the file and line of a row, for messages.
    locate: Callable[[int], str] = str
    #: Whether the cells were text, so that "7" may be the integer 7 and spaces around a value mean nothing.
    from_text: bool = False
    #: The same for the names alone, in a file whose cells have types.
    names_from_text: bool = False
    #: As in `RawTable`.
    separator: str | None = None
    quotes_text: bool = False
    #: The option of that name.
    decimal: str | None = None
    #: Set by `parse_timestamps` if the dates can be read in only one order of day and month.
    is_day_first: bool | None = None
    #: Descriptions of what was dropped, for one warning. Derived tables share this list.
    dropped: list[str] = field(default_factory=list)
    #: Returns `columns` as the strings of a text file.
    load_raw_columns: Callable[[], list[pl.Series]] | None = None
    #: Returns the number of cells on each line of the file's body, which tells a blank line from empty cells.
    count_line_cells: Callable[[], Array] | None = None

    @property
    def height(self) -> int:
        return len(self.columns[0]) if self.columns else 0

    def get_raw_column(self, index: int) -> pl.Series:
        """Return a column, but as text if it was parsed as floats: the id 1.10 is not 1.1, and 1.250 may be 1250."""
        column = self.columns[index]
        if self.load_raw_columns is not None and column.dtype == pl.Float64:
            return self.load_raw_columns()[index]
        return column

    def with_column(self, index: int, column: pl.Series) -> Table:
        return replace(self, columns=[*self.columns[:index], column, *self.columns[index + 1 :]])

    def filter_rows(self, row_mask: BoolArray) -> Table:
        if row_mask.all():
            return self
        row_indices = np.flatnonzero(row_mask).astype(np.uint32)
        table = replace(
            self,
            columns=[column[row_indices] for column in self.columns],
            locate=lambda row_index: self.locate(int(row_indices[row_index])),
        )
        load_all_rows = self.load_raw_columns
        if load_all_rows is not None:
            table.load_raw_columns = cache(lambda: [column[row_indices] for column in load_all_rows()])
        return table

    def drop_rows(self, row_mask: BoolArray, is_invalid: BoolArray, noun: str, reason: str) -> None:
        """Clear the invalid rows in `row_mask`, and record how many of them were still set."""
        if not is_invalid.any():
            return
        dropped_count = int(np.count_nonzero(row_mask & is_invalid))
        if dropped_count:
            self.dropped.append(f"{format_count(dropped_count, noun)} {reason}")
            row_mask &= ~is_invalid

    def warn_dropped(self) -> None:
        if self.dropped:
            emit_warning(f"{self.source}: dropped {'; '.join(self.dropped)}")

    def format_column_name(self, index: int) -> str:
        return f"column {format_value(self.names[index])}" if self.has_header else f"column {self.names[index]}"

    def make_empty_error(self, content_noun: str) -> InputError:
        problem = f"{self.source} holds no {content_noun}"
        if self.dropped:
            problem += f" after dropping {'; '.join(self.dropped)}"
        return InputError(problem)

    def make_cell_error(
        self,
        row_index: int | np.integer,
        column_index: int,
        predicate: str,
        *suggestions: Suggestion,
        parameter: str | None = None,
        hint: str | None = None,
    ) -> CellError:
        """Return an error that locates a cell and quotes it. `predicate` follows the value: "is not a number"."""
        row_index = int(row_index)
        value = self.get_raw_column(column_index)[row_index]
        if self.from_text and value is not None:
            value = str(value)
        location = f"{self.locate(row_index)}, {self.format_column_name(column_index)}"
        problem = f"{format_value(value)} {predicate}"
        error = CellError(problem, location=location, parameter=parameter, hint=hint, suggestions=suggestions)
        error.row_index = row_index
        return error
