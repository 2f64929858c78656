"""The layout of ratings with a row for each user and a column for each item, or the reverse."""

from functools import partial
from statistics import median_low

from ...errors import InputError, Suggestion
from ...tables.column_roles import ITEM, RATING, USER, normalize_header
from ..schema import VALUES, Schema
from . import grid
from .columns import Columns, ColumnSample
from .sample import MAX_RECORD_WIDTH, MIN_PATTERN_ROW_COUNT, Sample
from .value_checks import simplify_number

# In a table of up to this many columns, a name such as "Star" is a role. In a wider one it may be a film.
_MAX_LONG_WIDTH = 6
# In a grid of a few items, at least this fraction of the cells holds no rating.
_MIN_UNRATED_FRACTION = 0.1
# A column whose numbers exceed the ratings by more than this factor is on another scale.
MAX_SCALE_RATIO = 2


def may_name_items(sample: Sample) -> bool:
    """Whether a header names no role but that of the ids. Among many films, one may be called "Star"."""
    if not sample.has_header or sample.options.has_any("item", "rating", "timestamp", "count"):
        return False
    if len(sample.active_columns) > _MAX_LONG_WIDTH:
        return not sample.has_roles(USER, ITEM, RATING)
    return not sample.has_roles(USER, ITEM) and not sample.has_roles(RATING)


def fits_wide(sample: Sample, table: grid.Grid) -> bool:
    """Whether distinct ids stand beside columns of numbers, which are too many or too sparse for records."""
    columns = table.value_columns
    if (
        len(columns) < 2
        or not table.id_columns.where(ColumnSample.is_unique)
        or columns.where(ColumnSample.is_plain_text)
    ):
        return False
    return len(columns) > MAX_RECORD_WIDTH or _has_unrated_items(sample, table)


def _has_unrated_items(sample: Sample, table: grid.Grid) -> bool:
    """A few columns are the fields of records, unless many of their cells are empty or 0."""
    columns = table.value_columns
    present_count = sum(column.present_count for column in columns)
    # Beside pandas' numbers for the columns, ids that are no labels are the numbers of the rows.
    has_ids = sample.has_names or table.id_columns[0].is_text()
    return has_ids and present_count <= (1 - _MIN_UNRATED_FRACTION) * len(columns) * len(columns[0].cells)


def split_wide_table(sample: Sample) -> grid.Grid:
    id_option = "item" if sample.options.has_any("item") else "user"
    table = grid.split_grid(sample, grid.find_id_columns(sample, id_option, (*grid.ID_ROLES, ITEM)))
    # Among columns of plain numbers, one of "80%" is something else.
    table = table.drop_minority(ColumnSample.is_plain_text, "text").drop_minority(ColumnSample.is_text, "text")
    return grid.drop_totals_column(sample, table)


def infer_wide_schema(sample: Sample, table: grid.Grid) -> Schema:
    options = sample.options
    has_item_rows = options.has_any("item") or (options.user is None and table.id_columns.where(_names_items))
    row_role = "item" if has_item_rows else "user"
    options.reject_other_layouts('`layout="wide"`', row_role)
    if options.scale is None:
        _reject_other_ranges(sample, table.value_columns.where(ColumnSample.is_numeric))
    else:
        table = table.drop_minority(partial(_is_outside, *options.scale), "outside the scale")
    assignment = {"user": Columns(), "item": Columns(), row_role: table.id_columns, VALUES: table.value_columns}
    return sample.build_schema("wide", assignment, table.reasons)


def _names_items(column: ColumnSample) -> bool:
    return ITEM.matches(column.name) and normalize_header(str(column.name)) not in ("name", "names", "label")


def _is_outside(low: float, high: float, column: ColumnSample) -> bool:
    """Whether three rows in four have a number, other than 0, outside the range."""
    outside_count = sum(number < low or number > high for number in filter(None, column.numbers))
    return 4 * outside_count >= 3 * max(len(column.cells), MIN_PATTERN_ROW_COUNT + 1)


def _reject_other_ranges(sample: Sample, columns: Columns) -> None:
    """A column that is filled with numbers of more than twice the usual maximum, such as an age, may be no item."""
    maxima = [max(column.numbers) for column in columns]
    usual_maximum = median_low(maxima or [0])
    limit = MAX_SCALE_RATIO * max(usual_maximum, 1)
    outliers = columns.where(lambda column: max(column.numbers) > limit and _is_outside(-limit, limit, column))
    if not outliers:
        return
    scale = simplify_number(min(min(column.numbers) for column in columns)), simplify_number(max(maxima))
    suggestions = [
        Suggestion("to drop it", ignore_columns=sample.extend_ignored(outliers)),
        Suggestion("to keep it", scale=scale),
    ]
    problem = f"{outliers[0].title} may hold no ratings, since other columns reach only {usual_maximum:g}"
    raise InputError(problem, location=sample.source_name, parameter="ignore_columns", suggestions=suggestions)
