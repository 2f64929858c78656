"""The types of the arguments that several parts of the public interface accept."""

import os
from collections.abc import Iterable, Mapping
from typing import Any, Protocol

#: A user, item, basket, object or attribute. NumPy's integers and strings are accepted too.
type Id = int | str
type OneOrManyIds = Id | Iterable[Id]
type StrPath = str | os.PathLike[str]


class DataFrameLike(Protocol):
    """A dataframe that narwhals supports, such as one of polars, pandas or pyarrow."""

    @property
    def columns(self) -> Any: ...


class SparseMatrixLike(Protocol):
    """A SciPy sparse matrix or array."""

    def tocoo(self) -> Any: ...


#: Data in memory: a dataframe, a sparse matrix, a mapping, or rows such as tuples, lists or a NumPy array.
type TableLike = DataFrameLike | SparseMatrixLike | Mapping[Any, Any] | Iterable[Any]
#: One value for each item: {item: value}, or a table or a file with those two columns.
type ItemValues = Mapping[Any, Any] | DataFrameLike | Iterable[tuple[Id, Any]] | StrPath
