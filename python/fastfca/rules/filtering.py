"""Selecting and scoring rules by the user's own criteria. Every result is in storage order."""

from typing import Any

import numpy as np
import polars as pl

from ..array_types import Array, BoolArray, Float64Array, Int32Array
from ..errors import ArgumentError, InputError, UnknownIdError
from ..ids.vocabulary import to_id_list
from ..messages import format_value, format_values
from . import measures
from .rule_table import RuleTable


def evaluate_predicate(table: RuleTable, predicate: pl.Expr) -> BoolArray:
    """A rule for which the predicate is null is not selected, as in polars."""
    values = _evaluate_expression(table, predicate, "predicate")
    if values.dtype != pl.Boolean:
        raise ArgumentError("predicate", f"must give true or false for each rule, not {values.dtype}")
    return _to_storage_order(table, values.fill_null(False).to_numpy())


def evaluate_scores(table: RuleTable, expression: pl.Expr) -> Float64Array:
    values = _evaluate_expression(table, expression, "measure")
    if not values.dtype.is_numeric() and values.dtype != pl.Boolean:
        raise ArgumentError("measure", f"must give a number for each rule, not {values.dtype}")
    return _to_storage_order(table, values.cast(pl.Float64).to_numpy())


def mask_sides_containing(table: RuleTable, sides: Int32Array, items: Any) -> BoolArray:
    """Flag the rules whose side contains every one of these items, which are ids or labels."""
    metadata = table.metadata
    itemsets = table.counted.itemsets
    contains_all = np.ones(itemsets.row_count, bool)
    for item in to_id_list(items):
        # A list of the same class keeps the meaning of ids from the command line.
        item_list = type(items)([item]) if isinstance(items, list) else [item]
        is_item = np.zeros(len(metadata.items))
        try:
            is_item[metadata.items.mask_items(item_list, metadata.labels)] = 1
        except UnknownIdError:
            # Saved rules lack the items that are in no rule.
            if not metadata.is_partial:
                raise
        contains_all &= itemsets.sum_rows(is_item) > 0
    return contains_all[sides]


def _evaluate_expression(table: RuleTable, expression: pl.Expr, parameter: str) -> pl.Series:
    if not isinstance(expression, pl.Expr):
        requirement = f'must be a polars expression, such as pl.col("lift") > 2, not {format_value(expression)}'
        raise ArgumentError(parameter, requirement)
    column_names = expression.meta.root_names()
    frame = table.with_measures(*(name for name in column_names if name in measures.ALL_MEASURES)).build_frame()
    try:
        return frame.with_columns(expression.alias(measures.EXPRESSION))[measures.EXPRESSION]
    except pl.exceptions.PolarsError as error:
        problem = f"the expression cannot be computed: {str(error).splitlines()[0]}"
        raise InputError(problem, hint=f"The columns are {format_values(frame.columns, frame.width)}") from error


def _to_storage_order(table: RuleTable, ranked_values: Array) -> Array:
    values = np.empty_like(ranked_values)
    values[table.ranking] = ranked_values
    return values
