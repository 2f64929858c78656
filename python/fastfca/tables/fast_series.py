"""Building a column from an array without the type inference of `pl.Series`.

That inference takes about 8 µs a column, and four columns are then a third of a request for one list. polars' own
constructors take 1 µs, but are not public, so they are used only if they give the same column in a trial.
Without them, one user's list is no faster than implicit's.
"""

from collections.abc import Callable
from contextlib import suppress
from typing import Any

import numpy as np
import polars as pl

from ..array_types import Array

type _Constructor = Callable[[str, Any], pl.Series]


def _select_constructor(method_name: str, example: Any, dtype: type[pl.DataType]) -> _Constructor:
    def construct_publicly(name: str, values: Any) -> pl.Series:
        return pl.Series(name, values, dtype)

    with suppress(ImportError, AttributeError, TypeError):
        from polars._plr import PySeries

        method = getattr(PySeries, method_name)
        wrap = pl.Series._from_pyseries

        def construct_directly(name: str, values: Any) -> pl.Series:
            return wrap(method(name, values, False))

        trial = construct_directly("x", example)
        if trial.name == "x" and trial.dtype == dtype and trial.to_list() == list(example):
            return construct_directly
    return construct_publicly


#: These two take a contiguous array of that type. NaN stays NaN.
build_int64_series: Callable[[str, Array], pl.Series] = _select_constructor("new_i64", np.array([1, -2]), pl.Int64)
build_float64_series: Callable[[str, Array], pl.Series] = _select_constructor("new_f64", np.array([0.5]), pl.Float64)
build_text_series: Callable[[str, list[str]], pl.Series] = _select_constructor("new_str", ["a", "é"], pl.String)
