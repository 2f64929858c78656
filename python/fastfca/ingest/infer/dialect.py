"""Inferring the separator of delimited text, and which bytes of the file hold the table."""

import io
import re
from collections import Counter
from itertools import islice

from ...errors import ArgumentError
from ...messages import format_value
from ...parsers.delimited import Dialect

#: By precedence: a comma may be a decimal mark. A space, which may be part of a name, counts only without these.
_PUNCTUATION_SEPARATORS = ("\t", "::", ";", "|", ",")
#: These follow the label of a basket in a textbook.
LABEL_SEPARATORS = (":", "=", ")")
#: Enough lines for a title and a header to be a small fraction of them.
_SAMPLE_LINE_COUNT = 100
#: The fraction of lines that must agree. The others may be a title, a header or a footer.
_MIN_LINE_FRACTION = 0.9
#: In a short file, a few items may have a colon in their names.
_MIN_LABELLED_FRACTION = 0.75
#: A title and a header may precede the data.
_MAX_PREAMBLE_LINE_COUNT = 2
#: One line is no evidence of a pattern.
_MIN_DATA_LINE_COUNT = 2

_VALID_SEPARATOR = re.compile(r'[^\w"\r\n.-]+')
_OPENING_FENCE = re.compile(rb"```\w*\r?\n")
_SEPARATOR_LINE = re.compile(rb'"?sep=([\t -~])"?[,;\t ]*(?:\r\n|\r|\n)', re.IGNORECASE)
_QUOTED_CELL = re.compile(r'"[^"]*"')
_QUOTED_PLACEHOLDER = '""'
# As in "Ann: tea, jam", "t1 = {tea, jam}" or "T1:tea,jam", but not "dairy:milk" or "9:30".
_LABELLED_LINE = re.compile(r"(?P<label>[^\t;|,:=()]++)(?P<separator>[:=)])(\s|(?<=\d.)(?!\d\d\b))[^:=]+")
_SPACE_SEPARATED_RATING = re.compile(r"[^ ,]+ +[^ ,]+ +-?\d+(,\d+)?( +\d+)?")


def infer_dialect(utf8: bytes, separator: str | None, allow_spaces: bool) -> Dialect:
    """An explicit `separator` is final. Without `allow_spaces`, text with no other separator is one column."""
    start, stop = _find_fenced_range(utf8)
    if separator_line := _SEPARATOR_LINE.match(utf8, start):
        start = separator_line.end()
        if separator is None:
            separator = separator_line[1].decode()
    if separator is None:
        separator = _infer_separator(_read_sample_lines(utf8[start:stop]), allow_spaces)
    if not isinstance(separator, str) or not _VALID_SEPARATOR.fullmatch(separator):
        raise ArgumentError("separator", f"must be the punctuation between two cells, not {format_value(separator)}")
    return Dialect(separator, start, stop)


def _find_fenced_range(utf8: bytes) -> tuple[int, int | None]:
    """Return the offsets of the text inside a Markdown code fence, or of the entire text."""
    if fence := _OPENING_FENCE.match(utf8):
        return fence.end(), len(utf8.rstrip().removesuffix(b"```"))
    return 0, None


def _read_sample_lines(utf8: bytes) -> list[str]:
    """Return the first lines that are not blank, with a placeholder for each quoted cell."""
    sample = "".join(islice(io.TextIOWrapper(io.BytesIO(utf8), "utf-8"), _SAMPLE_LINE_COUNT))
    lines = _QUOTED_CELL.sub(_QUOTED_PLACEHOLDER, sample).split("\n")
    return [line.strip(" ") for line in lines if line.strip()]


def _infer_separator(lines: list[str], allow_spaces: bool) -> str:
    """Return the mark after distinct labels; the separator that gives most lines one width; or the most common one."""
    min_data_line_count = max(len(lines) - _MAX_PREAMBLE_LINE_COUNT, _MIN_DATA_LINE_COUNT)
    separator_by_label = {match["label"]: match["separator"] for match in _match_lines(lines, _LABELLED_LINE)}
    if len(separator_by_label) >= max(min_data_line_count, _MIN_LABELLED_FRACTION * len(lines)):
        return separator_by_label.popitem()[1]
    line_counts = {separator: sum(separator in line for line in lines) for separator in _PUNCTUATION_SEPARATORS}
    modal_separator = max(line_counts, key=line_counts.__getitem__)
    if line_counts[modal_separator] == 0:
        # Above quoted baskets, a space is part of a name.
        has_spaces = any(" " in line for line in lines) and set(lines[1:]) != {_QUOTED_PLACEHOLDER}
        return " " if allow_spaces and has_spaces else ","
    min_line_count = _MIN_LINE_FRACTION * line_counts[modal_separator]
    candidates = [separator for separator, line_count in line_counts.items() if line_count >= min_line_count]
    # The comma in such a line is a decimal mark.
    if candidates == [","] and len(_match_lines(lines, _SPACE_SEPARATED_RATING)) >= min_data_line_count:
        return " "
    return next((separator for separator in candidates if _has_constant_width(lines, separator)), modal_separator)


def _match_lines(lines: list[str], pattern: re.Pattern[str]) -> list[re.Match[str]]:
    return list(filter(None, map(pattern.fullmatch, lines)))


def _has_constant_width(lines: list[str], separator: str) -> bool:
    line_count_by_width = Counter(line.count(separator) for line in lines if separator in line)
    return max(line_count_by_width.values()) >= _MIN_LINE_FRACTION * len(lines)
