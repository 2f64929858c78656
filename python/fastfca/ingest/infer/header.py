"""Whether a row of a text file or worksheet is a header, and which names it holds."""

import re
from collections.abc import Sequence
from functools import cache
from itertools import chain
from typing import NamedTuple

from ...tables.column_roles import BASKET, ITEM, ColumnRole, normalize_header
from ..options import ReadOptions, to_list
from .columns import DIGIT, FLAG_KINDS, NUMBER_KINDS, NUMBER_OR_DATE_KINDS, classify_cell, classify_cells
from .rows import Rows, compute_width, count_distinct, count_values, get_shape, is_distinct, list_values_by_position
from .sample import MIN_PATTERN_ROW_COUNT

# A rule inspects this many cells of a row, which bounds its cost for a wide table.
_MAX_SEARCHED_CELLS = 64
# So many codes such as R1, R2 show that a word above them is a name.
_MIN_CODE_COUNT = 3
_RULE = re.compile(r"[-=+:]{4,}")
_NUMBERED_NAME = re.compile(r"(\D*)(\d{1,6})")
# These are flags, but several of them together are more likely items.
_YES_LETTERS = {"x", "y", "t"}


class Header(NamedTuple):
    names: list[str]
    #: The first row of data.
    body_start: int


class HeaderEvidence:
    """The first rows of a table, with the roles whose names identify its header."""

    def __init__(self, rows: Rows, roles: Sequence[ColumnRole], options: ReadOptions) -> None:
        self.rows = [row[:_MAX_SEARCHED_CELLS] for row in rows]
        # A cell that recurs is data. Equal rows count once, because concatenated files repeat the header.
        self._counts = count_values(set(map(tuple, self.rows)))
        self._roles = roles
        selectors = chain.from_iterable(to_list(getattr(options, role.option, None)) for role in roles)
        self._given_names = set(map(normalize_header, map(str, selectors)))
        # The search for the header and the decision on its row ask the same question.
        self.is_header = cache(self._is_header)

    def count_roles(self, index: int) -> int:
        """Return how many roles a row names, by their usual names or those in the options."""
        cells = [cell for cell in self.rows[index] if self._counts[cell] == 1 and not cell.isdecimal()]
        names = set(map(normalize_header, cells))
        other_names = names - self._given_names
        role_count = sum(any(map(role.matches, other_names)) for role in self._roles)
        return len(names & self._given_names) + min(role_count, len(other_names))

    def _is_header(self, index: int) -> bool:
        """Whether a row differs from those below it as a header does."""
        role_count = self.count_roles(index)
        if role_count >= 2:
            return True
        names = self.rows[index]
        body = [row for row in self.rows[index + 1 :] if row != names and not _is_rule(row)]
        if names[0] and len(names) <= min(2, compute_width(body) - 2):
            # It is a title above a wider table.
            return False
        columns = list_values_by_position([*body, [""] * len(names)])
        new_names = _find_new_names(names, columns)
        return (
            role_count > 0
            or _has_empty_corner(names, columns)
            or any(map(_is_word_above_numbers, new_names, new_names.values(), strict=True))
            or _are_names_above_flags(names, new_names)
            or _is_series_above_items(names, set[str]().union(*columns))
        )


def _find_new_names(names: list[str], columns: list[set[str]]) -> dict[str, set[str]]:
    """Return each name with the values below it, unless it is one of them."""
    return {name: cells for name, cells in zip(names, columns, strict=False) if name not in cells}


def _has_empty_corner(names: list[str], columns: list[set[str]]) -> bool:
    """Whether only the first column that holds data has no name."""
    filled_names = [name for name, cells in zip(names, columns, strict=False) if name or cells]
    return filled_names[:1] == [""] and all(filled_names[1:])


def _is_word_above_numbers(name: str, cells: set[str]) -> bool:
    # A code such as C536379 above plain invoice numbers is data.
    digit_count = len(DIGIT.findall(name))
    if classify_cell(name) not in ("text", "flag") or 2 * digit_count > len(name):
        return False
    are_codes = digit_count == 0 and len(cells) >= _MIN_CODE_COUNT and all(map(DIGIT.search, cells))
    return are_codes or set() < classify_cells(cells) <= NUMBER_OR_DATE_KINDS


def _are_names_above_flags(names: list[str], new_names: dict[str, set[str]]) -> bool:
    """Whether the names are distinct, and half of them or more stand above nothing but flags."""
    flags: set[str] = set()
    flag_column_count = 0
    for name, cells in new_names.items():
        if classify_cell(name) != "binary" and classify_cells(cells) <= FLAG_KINDS:
            flags |= cells
            flag_column_count += 1
    is_consistent = len(flags & _YES_LETTERS) <= 1 and len(classify_cells(flags)) > 0
    return is_distinct(names) and is_consistent and 2 * flag_column_count >= max(len(names), 2)


def count_series_names(names: Sequence[object]) -> int:
    """Return how many of the last names are one stem with a counter from 0 or 1, as in "Item 1, Item 2"."""
    last_name = _NUMBERED_NAME.fullmatch("".join(map(str, names[-1:])))
    if last_name is None:
        return 0
    counter = int(last_name[2])
    for name in reversed(names):
        match = _NUMBERED_NAME.fullmatch(str(name))
        if match is None or (match[1], int(match[2])) != (last_name[1], counter):
            break
        counter -= 1
    return int(last_name[2]) - counter if counter <= 0 else 0


def _is_series_above_items(names: list[str], cells: set[str]) -> bool:
    """Whether the row is such a series after at most one name, above cells that all have other shapes."""
    if count_series_names(names) < max(len(names) - 1, 2):
        return False
    # With no cells to differ from, only the name is evidence.
    return get_shape(names[-1]) not in map(get_shape, cells) if cells else is_item_name(names[-1])


def is_item_name(name: object) -> bool:
    """Whether a name such as "items", "Product 2" or "basket" says that the cells are items. "V1" says nothing."""
    return ITEM.matches(str(name).rstrip("0123456789")) or BASKET.matches(name)


def may_be_header(rows: Rows) -> bool:
    """Whether the first row could name the columns: its cells are distinct, and are new words or ascending ids."""
    names = rows[0]
    numbers = [name for name in names if classify_cell(name) in NUMBER_KINDS]
    are_ids = all(map(str.isdecimal, numbers)) and numbers == sorted(numbers, key=float) and "1" not in numbers[-1:]
    new_names = _find_new_names(names, list_values_by_position([*rows[1:], [""] * len(names)]))
    return is_distinct(names) and are_ids and set(names) <= {*new_names, *numbers}


def _is_rule(row: list[str]) -> bool:
    """Whether this is the line that a database's shell draws under a header."""
    return _RULE.fullmatch("".join(row[:_MAX_SEARCHED_CELLS])) is not None


def read_header(rows: Rows, start: int) -> Header:
    """Return the names in the header at the row `start`, one for each column."""
    row_above, names, row_below = [[], *rows, []][start : start + 3]
    if row_above[:1] == [""] and len(row_below) == 1:
        # Below the caption of a pivot table, pandas writes the name of the index on a row of its own.
        return Header([row_below[0], *names[1:]], start + 2)
    body_start = start + 2 if _is_rule(row_below) else start + 1
    if _has_row_names(names, list(filter(None, rows[body_start:]))):
        return Header(["", *names], body_start)
    return Header(names, body_start)


def _has_row_names(names: list[str], body: Rows) -> bool:
    """R writes no name above its row numbers or row names, so each row has one cell more than the header."""
    if len(body) < MIN_PATTERN_ROW_COUNT or compute_width(body) != len(names) + 1:
        return False
    labels = [row[0] for row in body]
    is_numbered = labels == list(map(str, range(1, len(body) + 1)))
    return is_numbered or (count_distinct(labels) == len(body) and min(map(len, body)) > len(names))
