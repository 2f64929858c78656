"""Conversions between arrays and the Python values that the algorithms work on."""

from collections.abc import Iterable

import numpy as np

from ...array_types import Float64Array, Int32Array, Int64Array
from ...csr import Csr
from ...kernel_types import SparseMatrix
from ..algorithms.ratings import RatingMatrix, SparseVector
from ..algorithms.tidsets import Tidset, build_tidsets


def to_int32_array(values: Iterable[int]) -> Int32Array:
    return np.fromiter(values, np.int32)


def to_int64_array(values: Iterable[int]) -> Int64Array:
    return np.fromiter(values, np.int64)


def to_float64_array(values: Iterable[float]) -> Float64Array:
    return np.fromiter(values, np.float64)


def to_sparse_rows(matrix: SparseMatrix) -> list[SparseVector]:
    values = iter(matrix.values.tolist())
    return [{column: next(values) for column in columns} for columns in matrix.structure.iter_rows()]


def to_rating_matrix(ratings: SparseMatrix) -> RatingMatrix:
    return RatingMatrix(to_sparse_rows(ratings), ratings.structure.column_count)


def to_item_tidsets(baskets: Csr) -> list[Tidset]:
    return build_tidsets(baskets.iter_rows(), baskets.column_count)
