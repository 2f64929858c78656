"""Converting other quoting styles to that of CSV: double quotes, inside which a quote is doubled."""

import io
import re

import numpy as np

#: Text is processed in blocks of this size, which bounds the memory for the positions of quotes and for split cells.
_BLOCK_BYTES = 1 << 20
_SINGLE_QUOTED_SEPARATORS = (",", ";", "|", "\t")
_SINGLE_QUOTED_ESCAPE = re.compile(rb"\\([\\'%])|'(')")


def normalize_quotes(utf8: bytes, separator: str) -> bytes:
    if b'"' in utf8:
        return _convert_backslash_escapes(utf8, separator)
    if b"'" in utf8 and separator in _SINGLE_QUOTED_SEPARATORS:
        return _convert_single_quotes(utf8, separator.encode())
    return utf8


def _convert_backslash_escapes(utf8: bytes, separator: str) -> bytes:
    """Spark and MySQL put a backslash before a quote. A quoted cell of CSV may end in a backslash too."""
    # A search for one byte is several times faster than one for two.
    if b"\\" not in utf8 or b'\\"' not in utf8 or _has_regular_quotes(utf8, separator):
        return utf8
    converted = utf8.replace(b'\\"', b'""')
    return converted if _has_regular_quotes(converted, separator) else utf8


def _has_regular_quotes(utf8: bytes, separator: str) -> bool:
    """Whether every quote opens a cell, closes one, or is doubled inside one."""
    text = np.frombuffer(utf8, np.uint8)
    is_boundary = np.zeros(256, bool)
    is_boundary[list(f'"\r\n{separator}'.encode())] = True
    open_quote_count = 0
    for start in range(0, len(text), _BLOCK_BYTES):
        quote_offsets = start + np.flatnonzero(text[start : start + _BLOCK_BYTES] == ord('"'))
        opening_offsets = quote_offsets[open_quote_count::2]
        closing_offsets = quote_offsets[1 - open_quote_count :: 2]
        # At either end of the text, clipping makes a quote its own neighbour.
        neighbours = text.take(np.concatenate([opening_offsets - 1, closing_offsets + 1]), mode="clip")
        if not is_boundary[neighbours].all():
            return False
        open_quote_count = (open_quote_count + len(quote_offsets)) % 2
    return open_quote_count == 0


def _convert_single_quotes(utf8: bytes, separator: bytes) -> bytes:
    """Weka and SQL put cells in single quotes. Then, unlike in a list of titles, no apostrophe stands outside them."""
    quoted_cell = re.compile(rb"(?<![^%b\r\n]) *'((?:[^'\\\r\n]|\\.|'')*+)' *(?![^%b\r\n])" % (separator, separator))
    first_line_start = utf8.rfind(b"\n", 0, utf8.index(b"'")) + 1
    stream = io.BytesIO(utf8)
    stream.seek(first_line_start)
    converted_blocks: list[bytes | memoryview] = [memoryview(utf8)[:first_line_start]]
    first_cells: list[bytes] = []
    # One line rules out most files.
    block = stream.readline()
    while block:
        parts = quoted_cell.split(block)
        if b"'" in b"".join(parts[::2]):
            return utf8
        cells = parts[1::2]
        first_cells = (first_cells + cells)[:2]
        parts[1::2] = [_SINGLE_QUOTED_ESCAPE.sub(rb"\1\2", cell) for cell in cells]
        converted_blocks.append(b'"'.join(parts))
        block = stream.read(_BLOCK_BYTES) + stream.readline()
    # A single pair around a separator may be two apostrophes, as in 'Til Tuesday,Truckin'.
    if len(first_cells) == 1 and separator in first_cells[0]:
        return utf8
    return b"".join(converted_blocks)
