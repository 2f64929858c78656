"""The schema of baskets. Each layout needs positive evidence, and none is the default."""

from collections.abc import Mapping
from dataclasses import replace
from itertools import product

from ...errors import InputError, Suggestion
from ...tables.column_roles import BASKET, BASKET_ROLES, ITEM
from ..options import ReadOptions
from ..schema import NUMBERS, VALUES, Schema
from ..source import TableSource
from . import grid, invoices, lines
from .columns import NUMBER_KINDS, Columns, ColumnSample, classify_cells
from .header import may_be_header
from .roles import RoleAssignment
from .rows import Rows, has_repeats_within_rows
from .sample import CONCLUSIVE_ROW_COUNT, MAX_RECORD_WIDTH, MIN_PATTERN_ROW_COUNT, Sample
from .sampling import take_sample

# An item is absent from at least this fraction of the baskets. A column of numbers that is fuller is a measurement.
_MIN_ABSENT_FRACTION = 0.25


def infer_baskets_schema(source: TableSource, options: ReadOptions) -> Schema:
    sample = take_sample(source, options, BASKET_ROLES, needs_header=options.layout in ("one-hot", "table"))
    sample.require_columns("baskets")
    if options.layout == "table":
        return _infer_table_schema(sample)
    if options.layout == "one-hot":
        return _build_one_hot_schema(sample, grid.split_flag_grid(sample, "basket"))
    schema = infer_item_lists_schema(sample)
    if schema is not None:
        return schema
    if options.layout is None and grid.has_flag_evidence(sample):
        table = grid.split_flag_grid(sample, "basket")
        if _fits_one_hot(sample, table.value_columns):
            return _build_one_hot_schema(sample, table)
    item_lines = lines.split_lines(sample)
    if options.layout == "lines" or lines.fits_lines(sample, item_lines):
        return lines.infer_lines_schema(sample, item_lines)
    raise InputError(
        "cannot tell how the baskets are laid out",
        location=sample.source_name,
        parameter="layout",
        hint=f"{sample.describe_columns()}. Invoice lines need `basket=` and `item=`",
        suggestions=suggest_layouts(sample, Suggestion("for a table of values", layout="table")),
    )


def infer_item_lists_schema(sample: Sample) -> Schema | None:
    """Return the schema of a list column or of invoice lines, if one fits."""
    candidates = sample.select_columns("item") or sample.active_columns.named_as(ITEM) or sample.active_columns
    list_columns = candidates.where(ColumnSample.is_lists)
    if list_columns:
        sample.options.reject_other_layouts("a list column", "basket", "item")
        assignment = RoleAssignment(sample, [BASKET])
        assignment.assign(ITEM, list_columns)
        assignment.assign_by_name(BASKET)
        return sample.build_schema("lines", assignment)
    layout = sample.options.layout
    if layout == "long" or (layout is None and invoices.fits_invoice_lines(sample)):
        return invoices.infer_invoice_schema(sample)
    return None


def _fits_one_hot(sample: Sample, columns: Columns) -> bool:
    """Whether each column holds flags, or quantities that are often absent."""
    if columns.are_flags():
        return len(columns[0].cells) > 0
    if not sample.has_header or not all(map(_may_be_item, columns)):
        return False
    cells = set[str]().union(*(column.cells for column in columns))
    if "" in cells:
        # Under "Item 1", empty cells are padding.
        return not lines.has_series_header(sample)
    return not cells.isdisjoint(("0", "0.0"))


def _may_be_item(column: ColumnSample) -> bool:
    max_present_count = max((1 - _MIN_ABSENT_FRACTION) * len(column.cells), MIN_PATTERN_ROW_COUNT - 1)
    return column.is_flags() or (not column.is_text() and column.present_count <= max_present_count)


def _build_one_hot_schema(sample: Sample, table: grid.Grid) -> Schema:
    sample.options.reject_other_layouts('`layout="one-hot"`', "basket")
    return sample.build_schema("one-hot", {"basket": table.id_columns, VALUES: table.value_columns}, table.reasons)


def _infer_table_schema(sample: Sample) -> Schema:
    sample.options.reject_other_layouts('`layout="table"`', "basket", "bins")
    id_columns, value_columns, reasons = grid.split_value_table(sample, "basket")
    assignment = {"basket": id_columns, NUMBERS: value_columns.where(_holds_numbers), VALUES: value_columns}
    bins = sample.options.bins if isinstance(sample.options.bins, Mapping) else {}
    column_bins = {sample.select_column("bins", selector).position: value for selector, value in bins.items()}
    return replace(sample.build_schema("table", assignment, reasons), _column_bins=column_bins)


def _holds_numbers(column: ColumnSample) -> bool:
    """One mistyped cell among many numbers is an error to report, and does not make them all categories."""
    word_count = sum(kind not in NUMBER_KINDS for kind in column.kinds.values())
    return column.is_numeric() or (word_count == 1 and len(column.kinds) > CONCLUSIVE_ROW_COUNT)


def suggest_layouts(sample: Sample, table_suggestion: Suggestion) -> list[Suggestion]:
    """Return the plausible readings of a table that fits no layout, with and without any possible header."""
    suggestions = [*invoices.suggest_invoice_columns(sample), table_suggestion]
    if sample.has_names:
        suggestions += _suggest_one_hot(sample)
    is_record = sample.has_names and not lines.has_series_header(sample)
    is_coded = len(sample.columns) >= MAX_RECORD_WIDTH and has_repeats_within_rows(sample.rows)
    if not is_record and not is_coded:
        suggestions.append(Suggestion("for a basket on each line", layout="lines"))
    if sample.may_have_header and _may_begin_with_names(sample.rows):
        return [suggestion.extend({"header": value}) for suggestion, value in product(suggestions, (True, False))]
    return suggestions


def _may_begin_with_names(rows: Rows) -> bool:
    """Whether the first row may be a header of words, or a heading of one cell, such as the number of baskets."""
    return (len(rows[0]) == 1 or NUMBER_KINDS.isdisjoint(classify_cells(rows[0]))) and may_be_header(rows)


def _suggest_one_hot(sample: Sample) -> list[Suggestion]:
    columns = grid.split_flag_grid(sample, "basket").value_columns
    other_columns = columns.where_not(_may_be_item)
    suggestions = []
    if 0 < len(other_columns) < len(columns):
        ignored_columns = sample.extend_ignored(other_columns)
        suggestions.append(
            Suggestion("if the other columns are items", layout="one-hot", ignore_columns=ignored_columns)
        )
    if not columns.where(ColumnSample.is_text):
        suggestions.append(Suggestion("if each column is an item", layout="one-hot"))
    return suggestions
