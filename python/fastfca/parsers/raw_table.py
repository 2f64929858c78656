"""`RawTable`: a grid of text cells, before anything is known about its header or its types."""

from abc import ABC, abstractmethod
from collections.abc import Iterable, Sequence
from typing import NamedTuple

import numpy as np
import polars as pl

from ..array_types import Array

#: A totals row may be followed by a few rows of notes or of empty cells.
TAIL_ROW_COUNT = 8


class RowRange(NamedTuple):
    """The rows that remain without the first `start` and the last `footer_row_count`."""

    start: int
    footer_row_count: int = 0


class RaggedCells(NamedTuple):
    #: The number of cells in each row, including empty ones.
    row_lengths: Array
    #: The cells of all rows, in order: integers if each is a plain integer or empty, and otherwise text.
    cells: pl.Series


class RawTable(ABC):
    """Delimited text or a worksheet. Blank lines count as rows, except at the end of the file."""

    name: str
    #: "delimited text" or "xlsx".
    format: str
    #: The first `SAMPLE_ROW_COUNT` rows and the last `TAIL_ROW_COUNT`, each as `strip_row` returns it.
    head: list[list[str]]
    tail: list[list[str]]
    separator: str | None = None
    sheet: str | None = None
    #: Whether all text is in quotes, as R writes it, so that a bare NA is a missing value.
    quotes_text = False

    @abstractmethod
    def read_columns(self, rows: RowRange, width: int, indices: Sequence[int], typed: bool = True) -> list[pl.Series]:
        """Return the columns `indices` of a table of `width` columns, with null for an empty or absent cell.

        A column is text; or, if `typed`, it may be Int64 where each cell is a plain integer, or Float64.

        Raises:
            InputError: A row has a non-empty cell beyond `width`, or cannot be split.
            LimitError: These columns would exceed the memory budget.
        """

    @abstractmethod
    def read_cells(self, rows: RowRange) -> RaggedCells:
        """Return every cell of rows that may differ in length."""

    @abstractmethod
    def get_row_width(self, row_index: int) -> int:
        """Return the number of cells in a row of the head, including empty ones at its end."""

    @abstractmethod
    def locate(self, row_index: int) -> str:
        """Return the file and line of a row, for a message."""

    def unescape_names(self, names: list[str]) -> list[str]:
        """Undo the format's escaping of a header row from `head`."""
        return names


def strip_row(row: Iterable[str]) -> list[str]:
    """Return the cells without surrounding whitespace, and without the empty ones at the end."""
    cells = list(map(str.strip, row))
    while cells and not cells[-1]:
        cells.pop()
    return cells


def flatten_row_major(columns: list[pl.Series]) -> RaggedCells:
    """Return the cells of equally long columns of one type, row by row."""
    height = len(columns[0])
    width = len(columns)
    order = np.arange(height * width).reshape(width, height).T.ravel()
    return RaggedCells(np.full(height, width), pl.concat(columns, rechunk=True)[order])
