"""The schema of ratings."""

import re
from copy import copy
from functools import partial
from itertools import permutations

from ...errors import InputError, Suggestion
from ...tables.column_roles import COUNT, ITEM, LABEL, RATING, RATING_ROLES, TIMESTAMP, USER
from ..options import ReadOptions
from ..schema import Schema
from ..source import TableSource
from . import grid, roles, wide
from .columns import Columns, ColumnSample
from .header import may_be_header
from .sample import MAX_RECORD_WIDTH, MIN_PATTERN_ROW_COUNT, Assignment, Sample
from .sampling import take_sample

# No rating scale in words has more steps than 0 to 10.
_MAX_SCALE_STEPS = 11
# In 1973. A smaller number in a column such as "watch_time" is a duration, and no rating is larger.
_MIN_EPOCH_SECONDS = 1e8
# A rating has at most two digits, and a time has more.
_MIN_NUMERIC_TIME = 100
# A question offers at most this many columns for a role.
_MAX_CANDIDATES = 3
# The three orders that follow the table, and the first with its item first.
_MAX_ID_ORDERS = 4
_TIME_NAME = re.compile(r"(^None|date|time|timestamp|(?<=[_ ])(at|on|ts|dt)|(?-i:[a-z]At))$", re.IGNORECASE)


def infer_ratings_schema(source: TableSource, options: ReadOptions, long_layout: str = "long") -> Schema:
    """`long_layout` is the reader's name for a line for each rating."""
    sample = take_sample(source, options, (*RATING_ROLES, COUNT), needs_header=options.layout == "wide")
    sample.require_columns("ratings")
    if sample.may_have_header:
        _reject_column_numbers(sample)
    if options.layout == "wide":
        return wide.infer_wide_schema(sample, wide.split_wide_table(sample))
    if options.layout is None and wide.may_name_items(sample):
        table = wide.split_wide_table(sample)
        if wide.fits_wide(sample, table):
            return wide.infer_wide_schema(sample, table)
    return _infer_long_schema(sample, long_layout)


def _reject_column_numbers(sample: Sample) -> None:
    """A first line of 0, 1, 2 may be a rating, or the header that pandas writes."""
    numbers = list(map(str, range(len(sample.columns))))
    if sample.rows[0] == numbers and sample.columns[0].cells[1:2] not in ([], ["0"]):
        raise InputError(
            f"{', '.join(numbers[:4])} could be data or the numbers that pandas gives to columns",
            location=sample.locate(0),
            parameter="header",
            suggestions=[Suggestion(header=True), Suggestion(header=False)],
        )


def _infer_long_schema(sample: Sample, layout: str) -> Schema:
    options = sample.options
    options.reject_other_layouts("ratings", "user", "item", "rating", "timestamp", "count", "merged")
    assignment = roles.RoleAssignment(sample, (*RATING_ROLES, COUNT))
    has_named_counts = options.has_any("count")
    if not sample.has_names:
        if has_named_counts:
            assignment.assign(RATING, Columns())
        _assign_positions(sample, assignment)
    assignment.assign_by_name(USER, ITEM, RATING)
    _require_ids(sample, assignment)
    columns = assignment.list_unassigned()
    assignment.assign(COUNT, columns.named_as(COUNT).where(ColumnSample.is_numeric).best_named_as(COUNT).head())
    if options.timestamp is None:
        columns = assignment.list_unassigned()
        assignment.assign(TIMESTAMP, columns.best_named_as(TIMESTAMP) or columns.where(_is_time_column))
    if options.rating is None and not assignment["rating"] and not has_named_counts:
        _reject_possible_ratings(sample, assignment.list_unassigned())
    merged = roles.infer_merged(sample, assignment["user"][0], assignment["item"][0], "user")
    return sample.build_schema(layout, assignment, merged=merged)


def _assign_positions(sample: Sample, assignment: roles.RoleAssignment) -> None:
    """Give the roles to unnamed columns in order, if those are few and each holds what its role would."""
    guesses = copy(assignment)
    guesses.assign_by_position(*RATING_ROLES)
    inferred_columns = guesses | dict.fromkeys(assignment, Columns())
    if len(sample.data_columns) <= MAX_RECORD_WIDTH and not _contradict_roles(sample, inferred_columns):
        assignment.update(guesses)


def _contradict_roles(sample: Sample, guesses: Assignment) -> bool:
    """Whether, in a text file, the rating is a time or words, or the time or the item looks like a rating."""
    if not sample.from_text:
        return False
    other_ratings = guesses["rating"].where(_is_time_column) + guesses["rating"].where(ColumnSample.is_plain_text)
    small_times = guesses["timestamp"].where(partial(_is_below, _MIN_NUMERIC_TIME))
    return bool(other_ratings + small_times) or (sample.options.layout is None and _may_be_grid(guesses))


def _is_below(limit: float, column: ColumnSample) -> bool:
    return column.is_numeric() and max(column.numbers) < limit


def _may_be_grid(guesses: Assignment) -> bool:
    """Whether the items are on the scale of the ratings, and the lines are not sorted by a recurring user or item."""
    ratings = guesses["rating"].where(ColumnSample.is_numeric)
    if not ratings or len(ratings[0].cells) < MIN_PATTERN_ROW_COUNT:
        return False
    small_items = guesses["item"].where(partial(_is_below, wide.MAX_SCALE_RATIO * max(ratings[0].numbers)))
    return bool(small_items) and not any(map(_has_sorted_repeats, guesses["user"] + small_items))


def _has_sorted_repeats(column: ColumnSample) -> bool:
    # Ordering by length first sorts integers by value.
    return not column.is_unique() and column.cells == sorted(sorted(column.values), key=len)


def _require_ids(sample: Sample, assignment: roles.RoleAssignment) -> None:
    missing_options = [option for option in ("user", "item") if not assignment[option]]
    if not missing_options:
        return
    suggestions = _suggest_ids(sample, missing_options, assignment.list_unassigned())
    if sample.options.layout is None and not assignment["rating"]:
        suggestions[1:1] = _suggest_wide(sample)
    raise roles.make_missing_role_error(sample, missing_options[0], suggestions)


def _suggest_wide(sample: Sample) -> list[Suggestion]:
    suggestion = Suggestion("for a row for each user", layout="wide")
    if sample.may_have_header and may_be_header(sample.rows):
        return [suggestion.extend({"header": False}), suggestion.extend({"header": True})]
    return [suggestion]


def _suggest_ids(sample: Sample, options: list[str], columns: Columns) -> list[Suggestion]:
    """Return the ways to give these roles the first columns that may hold ids, those in the table's order first."""
    candidates = columns.where(roles.may_hold_ids).where_not(ColumnSample.is_row_number).head(_MAX_CANDIDATES)
    orders = sorted(permutations(candidates, len(options)), key=lambda order: order[0].position > order[-1].position)
    return [
        Suggestion(**dict(zip(options, map(sample.get_selector, order), strict=True)))
        for order in orders[:_MAX_ID_ORDERS]
    ]


def _is_time_column(column: ColumnSample) -> bool:
    """Whether the type is a datetime; or dates or epoch numbers have no name, or one that ends as "order_date" does."""
    if not _TIME_NAME.search(str(column.name)):
        return column.get_type() == "datetime"
    return column.is_dates() or (column.is_numeric() and min(column.numbers) >= _MIN_EPOCH_SECONDS)


def _reject_possible_ratings(sample: Sample, columns: Columns) -> None:
    """Purchases and clicks have no ratings, but a rating column with an unusual name must not pass for that."""
    candidates = columns.without(columns.named_as(LABEL)).where_not(grid.is_row_index).where(_may_hold_ratings)
    if not candidates:
        return
    selectors = map(sample.get_selector, candidates.where_not(ColumnSample.is_plain_text).head(_MAX_CANDIDATES))
    suggestions = [Suggestion(rating=selector) for selector in selectors]
    raise InputError(
        f"{sample.source_name} has no rating column, but {candidates[0].title} could be one",
        parameter="rating",
        suggestions=[*suggestions, Suggestion("for purchases or clicks without ratings", rating=False)],
        hint="If it holds plays, hours or quantities, name it with `count=`",
    )


def _may_hold_ratings(column: ColumnSample) -> bool:
    """Whether a column holds numbers, flags, stars, or as few distinct words as a scale has."""
    if column.is_plain_text():
        return 1 < len(column.kinds) <= _MAX_SCALE_STEPS and not column.is_dates()
    return bool(column.values)
