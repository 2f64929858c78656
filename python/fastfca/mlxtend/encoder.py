"""`TransactionEncoder`: from lists of items to a one-hot matrix."""

from collections.abc import Iterable
from typing import Any, Literal, Self

import numpy as np
import polars as pl

from ..array_types import Array
from ..backend.array_ops import gather
from ..backend.csr_ops import build_csr
from ..backend.dispatch import kernels
from ..csr import expand_row_indices
from ..errors import UnknownIdError
from ..kernel_types import ListFactorization
from ..messages import format_value
from ..system import import_optional
from ..validation import validate_choice

type OutputKind = Literal["default", "pandas", "polars"]
type Transactions = Iterable[Iterable[Any]]


class TransactionEncoder:
    """Converts transactions to a matrix with a row for each and a column for each item.

    Attributes:
        columns_: After `fit`, the sorted items.
        columns_mapping_: Each item's column.
    """

    def fit(self, X: Transactions, y: Any = None) -> Self:
        """Learn the items of the transactions `X`, and return the encoder. `y` is ignored."""
        self._set_columns(_factorize_transactions(X).uniques)
        return self

    def transform(self, X: Transactions, sparse: bool = False) -> Any:
        """Return a boolean array, or with `sparse` a SciPy CSR matrix.

        Raises:
            UnknownIdError: An item was not seen by `fit`.
        """
        return self._encode(X, _factorize_transactions(X), sparse)

    def fit_transform(self, X: Transactions, sparse: bool = False) -> Any:
        """As `fit` and then `transform`, in one pass over `X`."""
        transactions = _factorize_transactions(X)
        self._set_columns(transactions.uniques)
        return self._encode(X, transactions, sparse)

    def inverse_transform(self, array: Any) -> list[list[Any]]:
        """Return the items of each row of a dense or sparse matrix."""
        matrix = array if hasattr(array, "nonzero") else np.array(array, ndmin=2)
        row_indices, column_indices = matrix.nonzero()
        rows = build_csr(row_indices, column_indices, matrix.shape)
        return [[self.columns_[index] for index in row] for row in rows.iter_rows()]

    def get_feature_names_out(self, input_features: Any = None) -> Array:
        """Return `columns_` as an array. `input_features` is ignored."""
        return np.array(self.columns_, object)

    def set_output(self, *, transform: OutputKind | None = None) -> Self:
        """Choose whether a dense result is an array or a DataFrame, and return the encoder. None changes nothing.

        A pandas result has the index of `X`, if that is a Series.
        """
        if transform is not None:
            validate_choice("transform", transform, ("default", "pandas", "polars"))
            # scikit-learn's `clone` copies the attribute of this name.
            self._sklearn_output_config = {"transform": transform}
        return self

    def get_params(self, deep: bool = True) -> dict[str, Any]:
        """Return the constructor's arguments, of which there are none, as in scikit-learn."""
        return {}

    def _set_columns(self, items: list[Any]) -> None:
        self.columns_ = sorted(items)
        self.columns_mapping_ = {item: index for index, item in enumerate(self.columns_)}

    def _encode(self, source: Any, transactions: ListFactorization, is_sparse: bool) -> Any:
        shape = len(transactions.indptr) - 1, len(self.columns_)
        try:
            column_by_code = np.array([self.columns_mapping_[item] for item in transactions.uniques], np.int32)
        except KeyError as error:
            raise UnknownIdError(f"unknown item {format_value(error.args[0])}") from None
        row_indices = expand_row_indices(transactions.indptr)
        column_indices = gather(column_by_code, transactions.codes)
        if is_sparse:
            csr = build_csr(row_indices, column_indices, shape)
            values = np.ones(len(csr.indices), bool)
            return import_optional("scipy.sparse", "pandas").csr_matrix((values, csr.indices, csr.indptr), shape)
        matrix = np.zeros(shape, bool)
        matrix[row_indices, column_indices] = True
        return self._wrap_output(matrix, source)

    def _wrap_output(self, matrix: Array, source: Any) -> Any:
        match getattr(self, "_sklearn_output_config", {}).get("transform"):
            case "pandas":
                pandas = import_optional("pandas", "pandas")
                index = source.index if isinstance(source, pandas.Series) else None
                return pandas.DataFrame(matrix, index, self.columns_)
            case "polars":
                return pl.DataFrame(matrix, list(map(str, self.columns_)), orient="row")
            case _:
                return matrix


def _factorize_transactions(transactions: Transactions) -> ListFactorization:
    # To mlxtend, the transaction "AB" has the items A and B. A lazy one may not outlast the next, as in groupby.
    return kernels.factorize_lists([row if isinstance(row, list) else list(row) for row in transactions])
