"""Interval pattern structures: Ganter & Kuznetsov (2001); Kaytoue et al. (2011)."""

import math
from collections.abc import Iterable, Mapping
from functools import cached_property
from itertools import compress
from typing import TYPE_CHECKING, Any

import numpy as np
import polars as pl

from ..array_types import Float64Array
from ..backend.dispatch import kernels
from ..backend.job import start_job
from ..data.ratings import RatingsLike
from ..errors import ArgumentError
from ..ids.vocabulary import to_id_list
from ..ingest.options import Bins, ColumnSelector, ColumnSelectors, ReadOptions
from ..input_types import Id, OneOrManyIds
from ..messages import emit_warning, format_values
from ..validation import validate_choice, validate_integer, validate_number
from .conditions import PatternLike, parse_numeric_condition, parse_pattern
from .pattern_concepts import mine_pattern_concepts
from .pattern_table import PatternTable, read_pattern_table
from .subgroup_target import parse_target
from .subgroups import find_subgroups

if TYPE_CHECKING:
    from .._core import IntervalTable


class IntervalPatterns:
    """Objects with numeric values on attributes, where a value may be missing. Columns of text are categorical.

    Args:
        data: Ratings in any form (users are the objects); or a table with a row for each object and NaN or null for
            missing values: a dataframe, an array, a list of lists or {attribute: values}. A first column of text, or
            a pandas index, names the objects.
        objects, attributes: Names for the rows and columns of a table, in place of its own.
        object_column: The column that names the objects, or False for none.
        ignore_columns: Columns that are not read.
        **options: `missing` and `decimal`, as for `read_baskets`.

    Raises:
        InputError: A column of numbers has another value, or a name is repeated.

    Example:
        >>> import fastfca as ff
        >>> patterns = ff.IntervalPatterns({"size": [1, 3, 8]}, objects=["a", "b", "c"])
        >>> patterns.describe(["a", "b"]).rows()
        [('size', 1.0, 3.0, 2)]
        >>> patterns.extent({"size": (2, 9)})
        ['b', 'c']
    """

    def __init__(
        self,
        data: RatingsLike,
        objects: Iterable[Id] | None = None,
        attributes: Iterable[Id] | None = None,
        *,
        object_column: ColumnSelector = None,
        ignore_columns: ColumnSelectors = None,
        **options: Any,
    ) -> None:
        read_options = ReadOptions(object_column=object_column, ignore_columns=ignore_columns, **options)
        self._initialize(read_pattern_table(data, read_options).rename(objects, attributes))

    def _initialize(self, table: PatternTable) -> None:
        self._table = table
        self._objects = table.objects
        self._attributes = table.attributes

    @cached_property
    def _kernel(self) -> "IntervalTable":
        with start_job("Indexing the table") as job:
            return kernels.IntervalTable(job, self._table.numbers.by_object)

    @property
    def objects(self) -> list[Id]:
        """The objects' names."""
        return list(self._objects.values.tolist())

    @property
    def attributes(self) -> list[Id]:
        """The names of the numeric attributes."""
        return list(self._attributes.values[: self._table.numeric_count].tolist())

    @property
    def categorical_attributes(self) -> list[Id]:
        """The names of the columns of text, which only `extent` and `find_subgroups` use."""
        return list(self._attributes.values[self._table.numeric_count :].tolist())

    def describe(self, objects: OneOrManyIds) -> pl.DataFrame:
        """Return the interval that the objects span on each attribute that any of them has.

        Returns:
            The columns attribute, low, high and count (of the objects with a value).

        Raises:
            UnknownIdError: An object is unknown.
        """
        with start_job("Describing") as job:
            description = self._kernel.describe(job, self._objects.get_indices(objects, "object"))
        columns = [
            pl.Series("low", description.lows),
            pl.Series("high", description.highs),
            pl.Series("count", description.counts),
        ]
        return self._attributes.to_series("attribute", description.attributes).to_frame().hstack(columns)

    def extent(self, pattern: PatternLike) -> list[Id]:
        """Return the objects that have a value inside the interval, or the category, on every attribute of the pattern.

        Args:
            pattern: {attribute: a value, several categories or (low, high)}; the table that `describe` returns; or one
                pattern of `concepts` or `find_subgroups`.

        Raises:
            InputError: The pattern has another form.
            UnknownIdError: An attribute is unknown.
        """
        conditions = parse_pattern(pattern)
        attribute_indices = self._attributes.get_indices(list(conditions), "attribute")
        is_numeric = attribute_indices < self._table.numeric_count
        intervals = [parse_numeric_condition("pattern", value) for value in compress(conditions.values(), is_numeric)]
        lows = np.array([low for low, _ in intervals], np.float64)
        highs = np.array([high for _, high in intervals], np.float64)
        with start_job("Deriving") as job:
            object_indices = self._kernel.compute_extent(job, attribute_indices[is_numeric], lows, highs)
        for index, categories in zip(attribute_indices.tolist(), conditions.values(), strict=True):
            column = self._table.get_categories(index)
            if column is not None:
                is_category = np.isin(column.value_names, list(map(str, to_id_list(categories))))
                object_indices = np.intersect1d(object_indices, column.row_indices[is_category[column.ranks]])
        return self._objects.to_ids(object_indices)

    def concepts(
        self, min_count: int = 1, max_width: float | Mapping[Any, float] | None = None, extents: bool = True
    ) -> pl.DataFrame:
        """Find the pattern concepts of the numeric attributes.

        Args:
            min_count: The minimum number of objects of a concept.
            max_width: An intent names an attribute only if every object of the extent has a value for it, and those
                values are at most this far apart. With {attribute: width}, the other attributes have no limit.
            extents: Whether to list each concept's objects, which takes most of the memory.

        Returns:
            The columns extent (if requested), count and intent (a list of attribute, low and high), from the top
            concept down.

        Raises:
            LimitError: The result would exceed the memory budget. The message names a count that fits.
        """
        max_widths = self._parse_max_widths(max_width)
        min_count = validate_integer("min_count", min_count)
        validate_choice("extents", extents, (True, False))
        if self.categorical_attributes:
            emit_warning(f"pattern concepts omit the categorical columns {format_values(self.categorical_attributes)}")
        return mine_pattern_concepts(self._table, min_count, max_widths, extents)

    def find_subgroups(
        self,
        target: Any,
        top: int = 10,
        max_attributes: int | None = None,
        bins: Bins = None,
        *,
        max_overlap: float = 0.75,
    ) -> pl.DataFrame:
        """Find the patterns that best separate the objects with a target from the others.

        The measure is the weighted relative accuracy: a pattern's fraction of all objects, times how far its precision
        exceeds that of the whole table. Each pattern is exactly the best that is no near copy of an earlier one.

        Args:
            target: A column of flags; "column=value"; {column: a value, several categories or (low, high)}; a flag for
                each object; or the names of the positive objects. Its columns are not searched.
            top: The maximum number of patterns.
            max_attributes: The maximum number of conditions in a pattern. With None, the search stops at a length that
                takes a few seconds, and a note says so.
            bins: For numbers: a number of quantiles, ascending edges, False for none, or {column: one of those}. By
                default, a column with over 64 values gets 16 quantiles, with a note.
            max_overlap: A pattern is a near copy if the objects that it shares with an earlier one are more than this
                fraction of those that either has. With 1, only patterns with the same objects are dropped.

        Returns:
            The columns pattern (a list of attribute and either low and high, or value), count, positive_count,
            precision and wracc, best first. Every condition of a pattern raises its wracc.

        Raises:
            InputError: The target is not yes or no, or is the same for all objects.
            LimitError: The bins would exceed the memory budget.

        Example:
            >>> import fastfca as ff
            >>> patterns = ff.IntervalPatterns({"size": [1, 3, 4, 8], "sold": [0, 1, 1, 0]})
            >>> patterns.find_subgroups("sold", top=1).rows()
            [([{'attribute': 'size', 'low': 3.0, 'high': 4.0, 'value': None}], 2, 2, 1.0, 0.25)]
        """
        top = validate_integer("top", top)
        if max_attributes is not None:
            max_attributes = validate_integer("max_attributes", max_attributes)
        max_overlap = validate_number("max_overlap", max_overlap, 0, 1)
        return find_subgroups(self._table, parse_target(self._table, target), top, max_attributes, max_overlap, bins)

    def _parse_max_widths(self, max_width: float | Mapping[Any, float] | None) -> Float64Array:
        """Return a width for each numeric attribute."""
        widths = np.full(self._table.numeric_count, math.inf)
        if isinstance(max_width, Mapping):
            attribute_indices = self._attributes.get_indices(list(max_width), "attribute")
            if (attribute_indices >= len(widths)).any():
                raise ArgumentError("max_width", "applies only to numeric attributes")
            widths[attribute_indices] = [validate_number("max_width", width, 0) for width in max_width.values()]
        elif max_width is not None:
            widths[:] = validate_number("max_width", max_width, 0)
        return widths

    def __getstate__(self) -> PatternTable:
        return self._table._replace(schema=None)

    def __setstate__(self, state: PatternTable) -> None:
        self._initialize(state)

    def __repr__(self) -> str:
        return f"<IntervalPatterns: {len(self._objects):,} objects, {len(self._attributes):,} attributes>"
