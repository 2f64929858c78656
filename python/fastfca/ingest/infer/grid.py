"""The columns of a grid, which has a row for each user, basket or object, and a column for each item or attribute."""

import re
from collections.abc import Callable, Container, Sequence
from typing import NamedTuple

import numpy as np

from ...ids.normalization import PIVOT_BLANK_LABEL
from ...tables.column_roles import BASKET, OBJECT, TOTALS_LABEL, USER, ColumnRole
from ...tables.flags import YES
from ...tables.number_parsing import parse_number
from .columns import Columns, ColumnSample
from .rows import has_repeats_within_rows
from .sample import CONCLUSIVE_ROW_COUNT, Sample
from .surroundings import MARGIN_LABEL

ID_ROLES = (USER, BASKET, OBJECT)
# Fewer distinct numbers beside flags may well be quantities.
_MIN_NUMERIC_IDS = 4
# A mean may be rounded to one decimal.
_TOTAL_TOLERANCE = 0.051
_ID_SUFFIX = re.compile(r"[\W_](?i:id|no|nr|number|code|key)$|[a-z]I[dD]$")
_INDEX_NAME = re.compile(r"(unnamed\W*\d*|index)?", re.IGNORECASE)


class Grid(NamedTuple):
    #: The column that names the rows, if there is one.
    id_columns: Columns
    #: With an empty cell for each value of the option `missing`.
    value_columns: Columns
    #: The columns that are neither, each with the reason.
    reasons: dict[ColumnSample, str]

    def drop(self, columns: Columns, reason: str) -> Grid:
        return Grid(self.id_columns, self.value_columns.without(columns), self.reasons | dict.fromkeys(columns, reason))

    def drop_minority(self, predicate: Callable[[ColumnSample], bool], reason: str) -> Grid:
        """Drop the columns that satisfy `predicate`, if they are the exception. Otherwise the table is another kind."""
        columns = self.value_columns.where(predicate)
        return self.drop(columns, reason) if 2 * len(columns) < len(self.value_columns) else self


def find_id_columns(sample: Sample, option: str, id_roles: Sequence[ColumnRole] = ID_ROLES) -> Columns:
    """Return the column that `option` names; or else the first of these that exists.

    Those are a saved index of labels, a column named as ids are, a first column of labels, and a saved row number.
    """
    if getattr(sample.options, option) is not None:
        return sample.select_columns(option)
    first_columns = sample.active_columns.head()
    index_columns = first_columns.where(is_row_index)
    columns = sample.active_columns.without(index_columns)
    named_columns = columns.where(lambda column: column.is_named_as(*id_roles) or column.is_unnamed())
    # An item may be called Name or Order, so a column that is not the first must also tell the rows apart.
    return (
        index_columns.where(ColumnSample.is_text)
        or named_columns.without(sample.active_columns.tail()).where_not(_has_repeated_flags)
        or named_columns.where(_has_distinct_labels).head()
        or _find_label_column(columns)
        or index_columns
    )


def split_grid(sample: Sample, id_columns: Columns) -> Grid:
    """Separate the ids and the columns that are never data from the values."""
    missing_values = sample.options.missing_values
    value_columns = Columns(column.mask_values(missing_values) for column in sample.active_columns.without(id_columns))
    grid = Grid(id_columns, value_columns, {}).drop(value_columns.where(is_row_index), "a row index, or unnamed")
    return grid.drop(value_columns.where(_is_pivot_blank), "no item")


def split_flag_grid(sample: Sample, id_option: str) -> Grid:
    """Without an explicit layout, a column of categories stays, as evidence against that layout."""
    is_dropped = _is_remark if sample.options.layout is None else ColumnSample.is_text
    grid = split_grid(sample, find_id_columns(sample, id_option))
    return drop_totals_column(sample, grid.drop_minority(is_dropped, "text"))


def split_value_table(sample: Sample, id_option: str, value_names: Container[object] = ()) -> Grid:
    """An inferred column names the rows only if no label repeats, and it is not among `value_names`."""
    id_columns = find_id_columns(sample, id_option)
    if getattr(sample.options, id_option) is None:
        id_columns = id_columns.where(lambda column: column.has_distinct_cells() and column.name not in value_names)
    return split_grid(sample, id_columns)


def has_flag_evidence(sample: Sample) -> bool:
    """In text without a header, flags must repeat within rows, as items would not, and be more than a pair of ids."""
    if sample.has_header or not sample.from_text:
        return True
    return len(sample.columns) > 2 and has_repeats_within_rows(sample.rows[:CONCLUSIVE_ROW_COUNT])


def _is_pivot_blank(column: ColumnSample) -> bool:
    return bool(column.name == PIVOT_BLANK_LABEL)


def is_row_index(column: ColumnSample) -> bool:
    """Whether this is an index that pandas or R saved, or has no name."""
    return bool(_INDEX_NAME.fullmatch(str(column.name))) or (column.has_generic_name() and column.is_row_number())


def _has_distinct_labels(column: ColumnSample) -> bool:
    return column.has_distinct_cells() and not column.is_flags()


def _has_repeated_flags(column: ColumnSample) -> bool:
    return column.is_flags() and not column.is_unique()


def _find_label_column(columns: Columns) -> Columns:
    """Return a first column of labels. A web form writes the time of each response before it."""
    if len(columns) > 2 and columns[0].is_dates() and columns[1].is_text() and columns[1].has_distinct_cells():
        return columns.tail().head()
    return columns.head().where(lambda column: _is_label_column(column, columns.tail()))


def _is_label_column(column: ColumnSample, other_columns: Columns) -> bool:
    """Whether a first column is a frame's index, mostly distinct text, or distinct numbers that are no values."""
    if column.is_index:
        return True
    if column.is_text():
        return 2 * len(column.kinds) > len(column.cells) and len(other_columns) > 0
    is_beside_flags = len(column.cells) >= _MIN_NUMERIC_IDS and len(other_columns) > 1 and other_columns.are_flags()
    return (is_beside_flags or bool(_ID_SUFFIX.search(str(column.name)))) and _has_distinct_labels(column)


def _parse_cell(cell: str) -> float:
    """Return a sampled number, 1 for a cross, or NaN."""
    return 1.0 if cell.casefold() in YES else parse_number(cell)


def drop_totals_column(sample: Sample, grid: Grid) -> Grid:
    """Drop a last column that is named as totals are, and holds each row's sum, mean or count."""
    last_columns = Columns(grid.value_columns[1:][-1:])
    name = "".join(map(str, last_columns.names))
    if not (TOTALS_LABEL.fullmatch(name) or (name == MARGIN_LABEL and sample.options.skip_footer)):
        return grid
    columns = sample.columns.where(_is_pivot_blank) + grid.value_columns
    cells = np.array([list(map(_parse_cell, column.cells)) for column in columns])
    values = cells[:-1]
    totals = cells[-1]
    sums = np.nansum(values, axis=0)
    means = sums / np.isfinite(values).sum(axis=0).clip(min=1)
    counts = np.count_nonzero(np.nan_to_num(values), axis=0)
    # A comparison with NaN is false, so a row without a total excludes nothing.
    differs = (np.abs(np.array([sums, means, counts]) - totals) > _TOTAL_TOLERANCE).any(axis=1)
    return grid if differs.all() else drop_totals_column(sample, grid.drop(last_columns, "totals"))


def _is_remark(column: ColumnSample) -> bool:
    """Whether text is no category: it is dates, or constant, mostly empty or mostly distinct."""
    if not column.is_text():
        return False
    is_sparse = 2 * len(column.values) <= len(column.cells)
    is_varied = 4 * len(column.kinds) > 3 * len(column.values)
    return is_sparse or is_varied or len(column.kinds) == 1 or column.is_dates()
