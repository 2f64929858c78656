"""Arranging a table for a workbook: the order, width, number format and description of its columns.

Rules and itemsets get leading columns of names for people. The table's own columns keep their names and values, since
programs read those back.
"""

import math
from collections.abc import Iterator
from typing import Any, NamedTuple

import numpy as np
import polars as pl

from ..array_types import Array
from .descriptions import COLUMN_DESCRIPTIONS, ITEMSET_DESCRIPTIONS, describe_column
from .list_text import NAME_SEPARATOR, flatten_to_json, is_id_list, join_names

# Widths are in characters. That of a text column comes from this many rows.
_WIDTH_SAMPLE_ROWS = 200
_MIN_WIDTH = 10
_MAX_WIDTH = 60
# The filter button covers the end of a header.
_HEADER_PADDING = 4
# Capitals are wider than the digit by which a spreadsheet measures.
_TEXT_WIDTH_FACTOR = 1.2
_MAX_DECIMALS = 6
_SCIENTIFIC_FORMAT = "0.0E+00"
_PERCENT_COLUMNS = frozenset(
    {"support", "antecedent_support", "consequent_support", "confidence", "confidence_low", "confidence_high"}
)


class SheetColumn(NamedTuple):
    cells: pl.Series
    width: int
    number_format: str | None = None
    description: str | None = None
    is_wrapped: bool = False
    is_hidden: bool = False


class WorkbookLayout(NamedTuple):
    #: The name of the table's sheet, or None for the default.
    title: str | None
    columns: list[SheetColumn]
    row_count: int

    def iter_rows(self) -> Iterator[tuple[Any, ...]]:
        return pl.DataFrame([column.cells for column in self.columns]).iter_rows()


class _ResultKind(NamedTuple):
    title: str
    #: For each column of itemsets, the header and description of its column of names.
    name_columns: dict[str, tuple[str, str]]
    descriptions: dict[str, str]


_SEPARATOR_NOTE = f"Several items are joined by “{NAME_SEPARATOR.strip()}”."
_RESULT_KINDS = (
    _ResultKind(
        "Rules",
        {
            "antecedent": ("if", f"The rule applies to the baskets that contain all these items. {_SEPARATOR_NOTE}"),
            "consequent": ("then", "The items that the rule predicts in those baskets."),
        },
        {},
    ),
    _ResultKind(
        "Itemsets", {"items": ("itemset", f"Items that occur together. {_SEPARATOR_NOTE}")}, ITEMSET_DESCRIPTIONS
    ),
)


def build_layout(frame: pl.DataFrame) -> WorkbookLayout:
    for kind in _RESULT_KINDS:
        sources = _find_name_sources(frame, kind)
        if sources is not None:
            return WorkbookLayout(kind.title, _build_result_columns(frame, kind, sources), frame.height)
    # The integers of any other table may be ids, so its numbers get no format.
    cell_columns = [flatten_to_json(column) for column in frame]
    return WorkbookLayout(None, [SheetColumn(cells, _measure_width(cells)) for cells in cell_columns], frame.height)


def _find_name_sources(frame: pl.DataFrame, kind: _ResultKind) -> list[str] | None:
    """Return the column of labels, or else of ids, for each column of names; None if `frame` is not of this kind."""
    if not any(column.name in COLUMN_DESCRIPTIONS and column.dtype.is_numeric() for column in frame):
        # Without a measure, a column such as "items" may hold baskets.
        return None
    list_names = [column.name for column in frame if is_id_list(column.dtype)]
    sources = []
    for name, (header, _) in kind.name_columns.items():
        source = f"{name}_label" if f"{name}_label" in list_names else name
        if source not in list_names or header in frame.columns:
            return None
        sources.append(source)
    return sources


def _build_result_columns(frame: pl.DataFrame, kind: _ResultKind, sources: list[str]) -> list[SheetColumn]:
    """Return the names, then the measures, and last the lists as JSON."""
    name_columns = []
    for source, (header, name_description) in zip(sources, kind.name_columns.values(), strict=True):
        names = join_names(frame[source]).alias(header)
        name_columns.append(SheetColumn(names, _measure_width(names), description=name_description, is_wrapped=True))
    value_columns = []
    list_columns = []
    for column in _move_lift_low(frame):
        description = kind.descriptions.get(column.name) or describe_column(column.name)
        if column.dtype.is_nested():
            list_columns.append(_build_list_column(column, description, is_hidden=column.name in sources))
        else:
            value_columns.append(SheetColumn(column, _measure_width(column), _choose_format(column), description))
    return name_columns + value_columns + list_columns


def _move_lift_low(frame: pl.DataFrame) -> list[pl.Series]:
    """Return the columns, with lift_low beside the lift that it bounds."""
    names = frame.columns
    if "lift" in names and "lift_low" in names:
        names.remove("lift_low")
        names.insert(names.index("lift") + 1, "lift_low")
    return [frame[name] for name in names]


def _build_list_column(column: pl.Series, description: str | None, is_hidden: bool) -> SheetColumn:
    cells = flatten_to_json(column)
    if description is not None:
        description += " It is a JSON array, for programs."
        if is_hidden:
            description += " The column is hidden, since it repeats the names."
    return SheetColumn(cells, _measure_width(cells), description=description, is_hidden=is_hidden)


def _measure_width(cells: pl.Series) -> int:
    if cells.dtype.is_numeric():
        # A number that does not fit is displayed as ####, so every row counts. The sign takes one character.
        largest_magnitude = _get_finite_magnitudes(cells).max(initial=0)
        lengths = [len(f"{largest_magnitude:,.2f}") + 1]
    else:
        sample = cells.head(_WIDTH_SAMPLE_ROWS).to_list()
        lengths = [math.ceil(_TEXT_WIDTH_FACTOR * len(str(value))) for value in sample if value is not None]
    return min(max(_MIN_WIDTH, len(cells.name) + _HEADER_PADDING, *lengths), _MAX_WIDTH)


def _get_finite_magnitudes(column: pl.Series) -> Array:
    magnitudes: Array = np.abs(column.cast(pl.Float64).to_numpy())
    return magnitudes[np.isfinite(magnitudes)]


def _choose_format(column: pl.Series) -> str | None:
    """Return a number format. It changes only what is displayed: each cell keeps all its digits."""
    if column.name == "count" and column.dtype.is_integer():
        return "#,##0"
    if not column.dtype.is_float():
        return None
    if column.name == "p_value":
        return f"[<0.001]{_SCIENTIFIC_FORMAT};0.000"
    magnitudes = _get_finite_magnitudes(column)
    magnitudes = magnitudes[magnitudes > 0]
    typical_magnitude = float(np.median(magnitudes)) if len(magnitudes) else 1.0
    if column.name in _PERCENT_COLUMNS:
        decimal_count = min(_count_decimals(100 * typical_magnitude, minimum=1), _MAX_DECIMALS)
        return f"0.{'0' * decimal_count}%"
    decimal_count = _count_decimals(typical_magnitude, minimum=2)
    if decimal_count > _MAX_DECIMALS:
        return _SCIENTIFIC_FORMAT
    return f"#,##0.{'0' * decimal_count}"


def _count_decimals(magnitude: float, minimum: int) -> int:
    """Return the number of decimals that show two significant digits."""
    return max(minimum, 1 - math.floor(math.log10(magnitude)))
