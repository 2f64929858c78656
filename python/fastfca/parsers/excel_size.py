"""Checking from a workbook's XML that it fits in memory, since fastexcel aborts the process if an allocation fails.

fastexcel allocates every cell up to the last filled row and column, and copies a shared string into each of its cells.
"""

import re
import zipfile
from collections import Counter

from ..backend.job import get_memory_budget
from ..errors import LimitError
from ..messages import format_bytes

_DECLARED_EXTENT = re.compile(rb'<(?:\w+:)?dimension ref="\w+:([A-Z]+)(\d{1,9})"')
_FILLED_CELL = re.compile(rb'<(?:\w+:)?c [^>]*?\br="([A-Z]+)(\d{1,9})"[^>]*(?<!/)>')
_SHARED_STRING_START = re.compile(rb"<(?:\w+:)?si[\s/>]")
_SHARED_STRING_INDEX = re.compile(rb"""t=["']s["'][^<]*+<(?:\w+:)?v>\s*(\d{1,10})""")
# The extent is declared after the namespaces and the sheet's properties.
_PREAMBLE_BYTES = 4096
# A cell in fastexcel's grid, in Arrow and in polars.
_CELL_BYTES = 64
# The text is in fastexcel's grid, in Arrow, and in a second grid while numbers are restored.
_TEXT_COPY_COUNT = 3
_MIN_SHARED_STRING_CELL_BYTES = len('<c t="s"><v>0</v></c>')
_LETTER_COUNT = 26


def list_worksheets(workbook: zipfile.ZipFile) -> list[str]:
    """Return the names of the members that hold worksheets."""
    return [member for member in workbook.namelist() if "worksheets/" in member and member.endswith(".xml")]


def check_workbook_size(workbook: zipfile.ZipFile, name: str) -> None:
    """Raise `LimitError` if loading the worksheets would exceed the memory budget."""
    budget = get_memory_budget()
    if sum(member.file_size for member in workbook.infolist()) > budget:
        raise LimitError(f"{name} unpacks to more than fits in the free memory")
    for member in list_worksheets(workbook):
        _check_extent(workbook, member, budget, name)
    _check_shared_strings(workbook, budget // _TEXT_COPY_COUNT, name)


def _check_extent(workbook: zipfile.ZipFile, member: str, budget: int, name: str) -> None:
    with workbook.open(member) as stream:
        declared_extent = _DECLARED_EXTENT.search(stream.read(_PREAMBLE_BYTES))
    if declared_extent and _estimate_grid_bytes(*declared_extent.groups()) <= budget:
        return
    # The declared extent also covers cells that have only a format.
    cells = _FILLED_CELL.findall(workbook.read(member))
    if not cells:
        return
    last_column = max({column for column, _ in cells}, key=_parse_column_number)
    last_row = max({row for _, row in cells}, key=int)
    if _estimate_grid_bytes(last_column, last_row) > budget:
        extent = f"column {last_column.decode()} and row {int(last_row):,}"
        raise LimitError(f"{name} has cells as far as {extent}, too many for the free memory", hint="Delete stray ones")


def _estimate_grid_bytes(last_column: bytes, last_row: bytes) -> int:
    return _CELL_BYTES * _parse_column_number(last_column) * int(last_row)


def _parse_column_number(letters: bytes) -> int:
    number = 0
    for letter in letters:
        number = number * _LETTER_COUNT + letter - ord("A") + 1
    return number


def _check_shared_strings(workbook: zipfile.ZipFile, limit: int, name: str) -> None:
    string_lengths = _measure_shared_strings(workbook)
    worksheets = list_worksheets(workbook)
    xml_bytes = sum(workbook.getinfo(member).file_size for member in worksheets)
    max_cell_count = xml_bytes // _MIN_SHARED_STRING_CELL_BYTES
    # This bound spares most workbooks the scan of their cells.
    if max_cell_count * max(string_lengths, default=0) <= limit:
        return
    text_bytes = 0
    for member in worksheets:
        cell_counts = Counter(_SHARED_STRING_INDEX.findall(workbook.read(member)))
        for digits, cell_count in cell_counts.items():
            index = int(digits)
            if index < len(string_lengths):
                text_bytes += cell_count * string_lengths[index]
    if text_bytes > limit:
        problem = f"{name} holds {format_bytes(text_bytes)} of text in its cells, too much for the free memory"
        raise LimitError(problem, hint="Delete the columns of long text")


def _measure_shared_strings(workbook: zipfile.ZipFile) -> list[int]:
    """Return the length of each shared string's XML, which its text does not exceed."""
    for member in workbook.namelist():
        if member.lower().endswith("sharedstrings.xml"):
            _, *strings = _SHARED_STRING_START.split(workbook.read(member))
            return list(map(len, strings))
    return []
