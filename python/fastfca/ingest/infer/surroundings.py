"""The rows around a table in a text file or worksheet: comments, a title and a footer."""

import re
from itertools import chain, takewhile

from ...ids.normalization import PIVOT_BLANK_LABEL
from ...parsers.raw_table import RawTable
from ...tables.column_roles import TOTALS_LABEL
from .columns import classify_cells
from .header import HeaderEvidence
from .rows import Rows, count_distinct, count_filled

#: pandas' label for totals. It may be a name too, unless it ends both the rows and the columns.
MARGIN_LABEL = "All"
# A header is among this many first rows.
_MAX_HEADER_ROW = 12
# A row of a title has a label and at most one value, such as a date.
_MAX_TITLE_WIDTH = 2
_COMMENT = re.compile(r"# |@[A-Z]|```")
_TITLE = re.compile(r"[^\W\d].*[ :]")


def skip_title(table: RawTable) -> int:
    """Return the first row below comments, and below a title of words that the first blank row sets apart."""
    rows = table.head
    separator = table.separator or " "
    filled_rows = [index for index, row in enumerate(rows) if row and not _COMMENT.match(separator.join(row[:2]))]
    start = min(filled_rows, default=0)
    title = list(takewhile(bool, rows[start:]))
    if len(title) >= min(len(filled_rows), _MAX_HEADER_ROW):
        return start
    is_short = max(map(count_filled, title), default=0) <= _MAX_TITLE_WIDTH or table.separator == " "
    are_words = all(map(_TITLE.search, map(" ".join, title)))
    shared_cells = set(chain(*title)).intersection(chain(*rows[start + len(title) :])) - {""}
    return filled_rows[len(title)] if is_short and are_words and not shared_cells else start


def skip_to_header(evidence: HeaderEvidence, start: int) -> int:
    """Return the row near the top that names the most roles, if two; or a header below narrower rows; or `start`."""
    rows = evidence.rows
    indices = range(min(len(rows), _MAX_HEADER_ROW))
    best_index = max(indices, key=evidence.count_roles)
    if evidence.count_roles(best_index) >= 2:
        return best_index
    title_width = 0
    for index in indices[start:]:
        # A header may lack the name of one column.
        min_width = max(title_width + 1, max(map(count_filled, rows[index:])) - 1)
        if count_distinct(rows[index]) >= min_width and evidence.is_header(index):
            return index
        title_width = max(title_width, count_distinct(rows[index]))
        if title_width > _MAX_TITLE_WIDTH or "text" not in classify_cells(rows[start]):
            break
    return start


def count_footer_rows(tail: Rows, has_margins: bool) -> int:
    """Return the number of rows at the end that are totals, or notes below totals."""
    labels = (PIVOT_BLANK_LABEL, MARGIN_LABEL) if has_margins else (PIVOT_BLANK_LABEL,)
    footer_row_count = 0
    for row_count, row in enumerate(reversed(tail), 1):
        if count_filled(row) <= 1:
            continue
        label, *amounts = filter(None, row)
        if not (label in labels or TOTALS_LABEL.fullmatch(label)) or "text" in classify_cells(amounts):
            break
        footer_row_count = row_count
    return footer_row_count
