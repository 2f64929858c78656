"""Formatting values for messages, and emitting warnings."""

import contextlib
import os
import re
import warnings
from collections.abc import Iterable, Iterator, Sequence
from contextvars import ContextVar
from pathlib import Path

from .errors import Note
from .escaping import escape_control_characters

#: The markup of an option in a message: `name=value` in backticks.
OPTION_MARKUP = re.compile(r"`(\w+)=([^`]*)`")
# Long enough for a product name, and short enough to keep a message on a few lines.
_MAX_VALUE_LENGTH = 60
# From the first of these, four significant digits need no decimals. From the second, a float has no exact units.
_INTEGER_FORMAT_RANGE = (1000, 1e15)
_INTERNAL_FILE_PREFIXES = (f"{Path(__file__).parent}{os.sep}", contextlib.__file__)
_is_silenced = ContextVar("is_silenced", default=False)


def emit_warning(message: str) -> None:
    """Emit a `Note` attributed to the first stack frame outside this package."""
    if not _is_silenced.get():
        warnings.warn(message, Note, skip_file_prefixes=_INTERNAL_FILE_PREFIXES)


@contextlib.contextmanager
def silence_warnings() -> Iterator[None]:
    """Drop the notes of this thread. `warnings.catch_warnings` would affect every thread."""
    with _is_silenced.set(True):
        yield


def strip_option_markup(message: str) -> str:
    """Return a message whose options stay Python keywords, also on the command line."""
    return OPTION_MARKUP.sub(r"\1=\2", message)


def format_value(value: object) -> str:
    """Return the `repr` of a value, truncated if it is long. A string keeps its closing quote."""
    text = repr(value)
    if len(text) <= _MAX_VALUE_LENGTH:
        return text
    ending = f"...{text[-1]}"
    return text[: _MAX_VALUE_LENGTH - len(ending)] + ending


def shorten_text(text: str, max_length: int) -> str:
    """Return the text, or its first characters and an ellipsis."""
    return text if len(text) <= max_length else f"{text[: max_length - 1].rstrip()}…"


def format_name(name: object, max_length: int) -> str:
    """Return a user's id for display: on one line, without control codes, and shortened."""
    return shorten_text(escape_control_characters(name), max_length)


def format_float(value: float) -> str:
    """Return a number for a table that people read: four significant digits, or all before the decimal point."""
    minimum, maximum = _INTEGER_FORMAT_RANGE
    return f"{value:,.0f}" if minimum <= abs(value) < maximum else f"{value:.4g}"


def format_values(values: Sequence[object], limit: int = 5) -> str:
    """Return the first `limit` values, and the number of the others: "1, 2 and 7 more"."""
    text = ", ".join(map(format_value, values[:limit]))
    omitted_count = len(values) - limit
    if omitted_count > 0:
        return f"{text} and {omitted_count:,} more"
    return text


def format_count(count: int, noun: str) -> str:
    """Return "1 row" or "2,000 rows"."""
    if count == 1:
        return f"1 {noun}"
    return f"{count:,} {noun}s"


def format_choices(choices: Iterable[object]) -> str:
    """Return "'a', 'b' or 'c'"."""
    *others, last = map(repr, choices)
    if not others:
        return last
    return f"{', '.join(others)} or {last}"


def format_bytes(byte_count: float) -> str:
    if byte_count >= 1e9:
        return f"{byte_count / 1e9:,.1f} GB"
    return f"{byte_count / 1e6:,.0f} MB"
