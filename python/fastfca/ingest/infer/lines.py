"""The layout with a basket on each line: the evidence for it, and what precedes the items."""

from itertools import chain
from typing import NamedTuple

from ...errors import InputError, Suggestion
from ...ids.normalization import NULL_TOKENS
from ...messages import format_value
from ...parsers.raw_table import strip_row
from ..list_cells import is_bracketed, split_cells
from ..options import ItemSeparator
from ..schema import VALUES, Schema
from ..source import UNSPLIT_FORMAT
from . import grid
from .columns import NUMBER_KINDS, NUMBER_OR_DATE_KINDS, Columns, ColumnSample, classify_cells
from .dialect import LABEL_SEPARATORS
from .header import count_series_names, is_item_name
from .rows import (
    Rows,
    compute_width,
    count_values,
    has_id_shape,
    has_repeats_within_rows,
    is_ragged,
    list_values_by_position,
    mostly_recur,
)
from .sample import CONCLUSIVE_ROW_COUNT, MAX_RECORD_WIDTH, MIN_PATTERN_ROW_COUNT, Sample

# The evidence comes from about this many cells, which bounds its cost for long baskets.
_MAX_INSPECTED_CELLS = 4000
_PADDING = NULL_TOKENS | {""}
_LEADING_COLUMN_NOTE = "a first column of basket ids, dates or counts (if it holds items, pass `basket=False`)"


class ItemLines(NamedTuple):
    """A sample as seen with a basket on each line."""

    #: The column that precedes the items, if there is one.
    id_columns: Columns
    #: The first rows without their ids, ignored columns and padding.
    rows: Rows


def split_lines(sample: Sample) -> ItemLines:
    id_columns = _find_leading_columns(sample)
    skipped_columns = sample.select_columns("ignore_columns") + id_columns
    skipped_indices = sorted({column.source_index for column in skipped_columns}, reverse=True)
    row_count = max(_MAX_INSPECTED_CELLS // (compute_width(sample.rows) + 1), CONCLUSIVE_ROW_COUNT)
    rows = list(map(list, sample.rows[:row_count]))
    for row in rows:
        for index in skipped_indices:
            del row[index : index + 1]
        while row and row[-1] in _PADDING:
            row.pop()
    return ItemLines(id_columns, list(filter(None, rows)))


def _find_leading_columns(sample: Sample) -> Columns:
    """Return the column that precedes the items: a basket id, a date, or the number of items."""
    if sample.options.basket is not None:
        return sample.select_columns("basket")
    if compute_width(sample.rows) < 2:
        return Columns()
    first_columns = sample.columns.head().without(sample.select_columns("ignore_columns"))
    return first_columns.where(lambda column: _precedes_items(sample, column))


def _precedes_items(sample: Sample, column: ColumnSample) -> bool:
    if sample.options.separator in LABEL_SEPARATORS and sample.width == 2:
        return True
    if sample.has_names or column.is_unnamed():
        is_outside_series = 0 < count_series_names(sample.columns.names) < len(sample.columns)
        return is_outside_series or column.is_named_as(*grid.ID_ROLES) or grid.is_row_index(column)
    rows = sample.rows
    is_counter = column.is_row_number() or all(row[0] == str(len(row) - 1) for row in rows)
    if is_counter and len(rows) >= CONCLUSIVE_ROW_COUNT and is_ragged(rows):
        # So many rows rule out a coincidence, even among numbered items.
        return True
    may_lead = is_counter or column.is_unique() or column.is_dates()
    return may_lead and len(rows) >= MIN_PATTERN_ROW_COUNT and has_id_shape(column.cells, chain(*_list_tails(sample)))


def _list_tails(sample: Sample) -> Rows:
    """Return the rows without their first column."""
    start = sample.columns[0].source_index + 1
    return [row[start:] for row in sample.rows]


def has_series_header(sample: Sample) -> bool:
    """Whether the header is "Item 1, Item 2" or "0, 1", after at most a saved index and one other name."""
    names = sample.data_columns.names
    return count_series_names(names) >= max(len(names) - 1, 1)


def fits_lines(sample: Sample, lines: ItemLines) -> bool:
    """Whether the header says that the cells are items, or they behave as items and not as the fields of records."""
    rows = lines.rows
    if sample.has_header:
        columns = sample.data_columns.without(lines.id_columns)
        if len(columns) != 1 and not has_series_header(sample):
            return False
        if any(map(is_item_name, columns.names)):
            return True
    if not rows:
        return False
    joined = infer_joined(sample, rows)
    if not joined and (_has_typed_positions(rows) or not _are_interchangeable(sample, rows)):
        return False
    return not (sample.may_have_header and _may_be_heading(rows, joined))


def _may_be_heading(rows: Rows, joined: ItemSeparator) -> bool:
    """Whether the first row is a title of one cell or a header of full width, none of whose words is an item below."""
    if len(rows[0]) not in (1, compute_width(rows)) or len(rows) < MIN_PATTERN_ROW_COUNT:
        return False
    if joined:
        rows = list(map(strip_row, split_cells(list(map(",".join, rows)), joined)))
    first_basket, *other_baskets = rows
    counts = count_values(other_baskets)
    is_shortest = len(first_basket) < min(map(len, other_baskets))
    return counts.keys().isdisjoint(first_basket) and (is_shortest or mostly_recur(counts))


def _has_typed_positions(rows: Rows) -> bool:
    """Whether one position that all rows have holds only numbers or dates, and another only words."""
    positions = list(map(classify_cells, zip(*rows[1:], strict=False)))
    has_numbers = any(set() < kinds <= NUMBER_OR_DATE_KINDS for kinds in positions)
    return len(rows) >= MIN_PATTERN_ROW_COUNT and has_numbers and {"text"} in positions


def _are_interchangeable(sample: Sample, rows: Rows) -> bool:
    """Whether rows differ in length, or their values move between positions."""
    cells = set(chain(*rows))
    are_numbers = classify_cells(cells) <= NUMBER_KINDS
    if is_ragged(rows):
        # Empty cells between numbers keep the columns of a grid aligned.
        return not (are_numbers and "" in cells)
    if has_repeats_within_rows(rows):
        return False
    if not are_numbers:
        is_too_short = len(rows) < MIN_PATTERN_ROW_COUNT and not sample.has_names
        return is_too_short or _have_moving_values(rows)
    # Few numbers on each line may be ratings or invoice lines.
    if 1 < compute_width(rows) <= MAX_RECORD_WIDTH or not all(map(str.isdecimal, cells)):
        return False
    return all(row == sorted(row, key=float) for row in rows) or _have_moving_values(rows)


def _have_moving_values(rows: Rows) -> bool:
    """Whether a third of the recurring values are in a second position; or each position is the column of one item."""
    counts = count_values(rows)
    recurring_count = len(counts) - list(counts.values()).count(1)
    position_sizes = list(map(len, list_values_by_position(rows)))
    moved_count = sum(position_sizes) - len(counts)
    return 3 * moved_count >= max(recurring_count, 1) or max(position_sizes) == 1


def infer_lines_schema(sample: Sample, lines: ItemLines) -> Schema:
    options = sample.options
    options.reject_other_layouts('`layout="lines"`', "basket", "joined")
    joined = infer_joined(sample, lines.rows)
    if options.header:
        sample.dropped.append("a header line")
    if options.basket is None and not sample.has_names:
        if lines.id_columns:
            sample.dropped.append(_LEADING_COLUMN_NOTE)
        elif options.layout is None and not joined:
            _reject_leading_labels(sample)
    assignment = {"basket": lines.id_columns, VALUES: sample.active_columns.without(lines.id_columns)}
    return sample.build_schema("lines", assignment, joined=joined)


def _reject_leading_labels(sample: Sample) -> None:
    """Words or distinct numbers that occur only in the first cells, beside items that recur, may name the baskets."""
    column = sample.columns[0]
    may_be_labels = len(column.kinds) >= MIN_PATTERN_ROW_COUNT and (column.has_distinct_cells() or column.is_text())
    if not may_be_labels:
        return
    counts = count_values(_list_tails(sample))
    if counts.keys().isdisjoint(column.kinds) and mostly_recur(counts):
        raise InputError(
            f"each line begins with a cell that occurs nowhere else, such as {format_value(column.values[0])}",
            location=sample.source_name,
            parameter="basket",
            suggestions=[
                Suggestion("if it names the basket", layout="lines", basket=0),
                Suggestion("if it is an item", layout="lines", basket=False),
            ],
        )


def infer_joined(sample: Sample, rows: Rows) -> ItemSeparator:
    """Return the separator inside the cells, if each basket is one cell or a list in brackets."""
    if sample.options.joined is not None or sample.format == UNSPLIT_FORMAT:
        return sample.options.joined
    if rows and all(map(is_bracketed, map(",".join, rows))):
        return ","
    texts = list(count_values(rows))
    is_single_line = len(rows) == 1 and not sample.has_header
    if compute_width(rows) != 1 or is_single_line:
        return False
    text_counts = {separator: sum(separator in text for text in texts) for separator in ",;|"}
    separator = max(text_counts, key=text_counts.__getitem__)
    if 2 * text_counts[separator] >= len(texts):
        return separator
    words = list(map(str.split, texts))
    # Equally many groups of digits in each cell may be one code.
    if all(map(str.isdecimal, chain(*words))) and len(set(map(len, words))) > 1:
        return " "
    if not sample.from_text or not mostly_recur(count_values(words)):
        return False
    raise InputError(
        f"each basket is one cell, and {format_value(max(texts, key=len))} could be one item or several",
        location=sample.source_name,
        parameter="joined",
        suggestions=[Suggestion("to split cells at spaces", joined=" "), Suggestion(joined=False)],
    )
