"""`TypedTable`: a source whose columns already have names and types, and are decoded only on request."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from typing import Any, Literal

import polars as pl

#: Inference sees this many rows: enough for ids and categories to repeat, and few enough to take about 1 ms.
SAMPLE_ROW_COUNT = 200

type ColumnType = Literal["boolean", "number", "datetime", "list", "other"]


class TypedTable(ABC):
    """A dataframe, rows in memory, or a Parquet or JSON Lines file."""

    #: The name of the file or frame, for messages.
    name: str
    #: Such as "dataframe" or "Parquet".
    format: str
    #: None where the columns have only positions.
    names: list[Any] | None
    column_count: int
    #: How many of the first columns are a pandas index. An unnamed level has the name "".
    index_column_count = 0
    #: Whether the names were stored as text, so that "7" may be the integer 7.
    names_from_text = False

    @abstractmethod
    def get_column_type(self, index: int) -> ColumnType:
        """Return a column's type without decoding it."""

    @abstractmethod
    def read_sample(self, index: int) -> pl.Series:
        """Return up to `SAMPLE_ROW_COUNT` first values of a column that is not a list column."""

    @abstractmethod
    def read_columns(self, indices: Sequence[int]) -> list[pl.Series]:
        """Return these columns in full. Raise `LimitError` before decoding more than fits in the memory budget."""

    def locate(self, row_index: int) -> str:
        return f"{self.name}, row {row_index}"


def classify_dtype(dtype: pl.DataType) -> ColumnType:
    if dtype == pl.Boolean:
        return "boolean"
    if dtype.is_numeric():
        return "number"
    if dtype in (pl.Date, pl.Datetime):
        return "datetime"
    return "list" if dtype in (pl.List, pl.Array) else "other"
