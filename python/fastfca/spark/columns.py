"""Finding and validating the columns of a Spark DataFrame."""

import math
from collections.abc import Collection, Sequence
from functools import cached_property, reduce
from operator import and_
from typing import Any

import polars as pl
from pyspark.sql import Column, DataFrame, types
from pyspark.sql import functions as sql

from ..errors import InputError
from ..ingest.grid import build_names
from ..ingest.schema import VALUES, Schema
from ..messages import format_count
from ..tables.frames import MemoryTable, frame_to_table
from ..tables.typed_table import SAMPLE_ROW_COUNT, ColumnType, TypedTable

#: The frame's name in messages.
SOURCE = "the Spark DataFrame"

_ID_ROLES = ("user", "basket", "item")
_NUMBER_ROLES = ("rating", "count", "quantity", "price", "total")
_COLUMN_TYPES: dict[Any, ColumnType] = {
    types.BooleanType: "boolean",
    types.NumericType: "number",
    types.DateType | types.TimestampType | types.TimestampNTZType: "datetime",
    types.ArrayType: "list",
}


class SparkTable(TypedTable):
    """A Spark DataFrame as inference sees it. The first rows come to the driver only if a rule inspects values."""

    def __init__(self, frame: Any) -> None:
        if not isinstance(frame, DataFrame):
            raise InputError(f"expected a Spark DataFrame, not {type(frame).__name__}")
        self.name = SOURCE
        self.format = "Spark DataFrame"
        self.names = list(frame.columns)
        self.column_count = len(self.names)
        self._fields = frame.schema.fields
        # Names may repeat or hold dots, so the columns are addressed by position.
        self.frame = frame.toDF(*(f"c{index}" for index in range(self.column_count)))

    def get_column_type(self, index: int) -> ColumnType:
        data_type = self._fields[index].dataType
        return next((name for spark_type, name in _COLUMN_TYPES.items() if isinstance(data_type, spark_type)), "other")

    def read_sample(self, index: int) -> pl.Series:
        return self._first_rows.read_sample(index)

    def read_columns(self, indices: Sequence[int]) -> list[pl.Series]:
        """Return only the sampled rows, since the others stay on the executors."""
        return self._first_rows.read_columns(indices)

    @cached_property
    def _first_rows(self) -> MemoryTable:
        return frame_to_table(self.frame.limit(SAMPLE_ROW_COUNT).toArrow(), SOURCE)

    def select_roles(self, schema: Schema, roles: Sequence[str]) -> DataFrame:
        """Return the columns that have these roles, each named after its role. A key of several becomes a struct."""
        selected_columns = []
        for role in roles:
            positions = [column.position for column in schema._find_columns(role)]
            if len(positions) == 1:
                selected_columns.append(self.convert_column(schema, positions[0], role).alias(role))
            elif positions:
                columns = list(map(_get_column, positions))
                is_complete = reduce(and_, map(sql.isnotnull, columns))
                selected_columns.append(sql.when(is_complete, sql.struct(*columns)).alias(role))
        return self.frame.select(*selected_columns)

    def stack_value_columns(self, schema: Schema, role: str) -> Column:
        """Return a grid's row as an array of structs, with a column's name as `item` and its number as `value`."""
        columns = schema._find_columns(VALUES)
        if not columns:
            raise InputError(f"{SOURCE} has no column of items")
        items = build_names([column.name for column in columns], "item", SOURCE).values.tolist()
        cells = []
        for item, column in zip(items, columns, strict=True):
            value = self.convert_column(schema, column.position, role)
            cells.append(sql.struct(sql.lit(item).alias("item"), value.alias("value")))
        return sql.array(*cells)

    def convert_column(self, schema: Schema, position: int, role: str) -> Column:
        """Return a column of `frame` in the type that executors expect for its role."""
        column = _get_column(position)
        field = self._fields[position]
        subject = f"the {role} column {field.name!r}"
        if role in _ID_ROLES:
            return self._convert_ids(column, field.dataType, subject, may_be_array=role == "item")
        if role in _NUMBER_ROLES:
            return _convert_numbers(column, field.dataType, subject, schema._settings.missing_values)
        return column.cast("string") if role == "label" else column

    def _convert_ids(self, column: Column, data_type: types.DataType, subject: str, may_be_array: bool) -> Column:
        id_type = data_type.elementType if may_be_array and isinstance(data_type, types.ArrayType) else data_type
        is_array = id_type is not data_type
        if isinstance(id_type, types.IntegralType | types.StringType):
            return column
        if not isinstance(id_type, types.DecimalType):
            problem = f"{subject} must hold integers, decimals or text, not {data_type.simpleString()}"
            raise InputError(problem, location=SOURCE)
        # As on one machine, decimals are integers if all of them can be, and otherwise text.
        ids = self.frame.select((sql.explode(column) if is_array else column).alias("id"))
        are_integers = ids.where(~ids.id.eqNullSafe(_cast_to_integer(ids.id))).isEmpty()
        convert = _cast_to_integer if are_integers else _format_decimal
        return sql.transform(column, convert) if is_array else convert(column)


def _get_column(position: int) -> Column:
    return sql.col(f"c{position}")


def _cast_to_integer(column: Column) -> Column:
    return column.try_cast("long")


def _format_decimal(column: Column) -> Column:
    return sql.regexp_replace(column.cast("string"), r"\.0+$", "")


def _convert_numbers(
    column: Column, data_type: types.DataType, subject: str, missing_values: Collection[str | float]
) -> Column:
    """Return doubles, with null for NaN and for `missing_values`."""
    if not isinstance(data_type, types.NumericType | types.BooleanType):
        raise InputError(f"{subject} must be numeric, not {data_type.simpleString()}", location=SOURCE, hint="Cast it")
    # 99.9 as a float differs from 99.9 as a double.
    literal_type = "float" if isinstance(data_type, types.FloatType) else "double"
    missing_numbers = [sql.lit(value).cast(literal_type) for value in missing_values if isinstance(value, float)]
    numbers = column.cast("double")
    return sql.when(~numbers.isin(math.nan, *missing_numbers), numbers)


def reject_null_ids(**null_counts: int) -> None:
    """Raise `InputError` if the count for any role, such as `item=3`, is not 0."""
    for role_name, null_count in null_counts.items():
        if null_count:
            problem = f"{SOURCE} has a null {role_name} in {format_count(null_count, 'row')}"
            raise InputError(problem, hint="Filter those rows out, or fill them in")
