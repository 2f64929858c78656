"""Keeping a user's text from acting as anything else, and undoing that when a CSV file is read."""

import re

# Control codes, and the marks that reorder the text around them.
_UNSAFE = "\x00-\x08\x0b-\x1f\x7f-\x9f\u2028\u2029\u202a-\u202e\u2066-\u2069\ufffe\uffff"
_UNSAFE_IN_LINE = re.compile(f"[\t\n{_UNSAFE}]")
# The code points of `_UNSAFE` and of the backslash, as `_format_escape` spells them.
_ESCAPE_DIGITS = "00(?:0[0-8b-f]|[189][0-9a-f]|5c|7f)|202[89a-e]|206[6-9]|fff[ef]"
_CONTROL_ESCAPE = re.compile(rf"\\u({_ESCAPE_DIGITS})")
# A backslash is escaped where it would be read back as the start of an escape.
_UNSAFE_IN_CELL = re.compile(rf"[{_UNSAFE}]|\\(?=u(?:{_ESCAPE_DIGITS}))")
_FORMULA_START = r"(?:\s*(?:[=@\uff1d\uff20\uff0b\uff0d]|[-+](?![\d.]*$))|[\t\n])"
_FORMULA = re.compile(_FORMULA_START)
# Text that already looks escaped is escaped again, which makes the escaping reversible.
_NEEDS_APOSTROPHE = re.compile(f"'*{_FORMULA_START}")


def escape_control_characters(value: object) -> str:
    """One line, with control codes spelled out."""
    return _UNSAFE_IN_LINE.sub(_format_escape, str(value))


def escape_control_codes(text: str) -> str:
    """Return a CSV cell that no terminal obeys."""
    return _UNSAFE_IN_CELL.sub(_format_escape, text)


def unescape_control_codes(text: str) -> str:
    return _CONTROL_ESCAPE.sub(lambda match: chr(int(match[1], 16)), text)


def is_formula(text: str) -> bool:
    """Whether a spreadsheet would compute this cell."""
    return _FORMULA.match(text) is not None


def escape_formula(text: str) -> str:
    return f"'{text}" if _NEEDS_APOSTROPHE.match(text) else text


def unescape_formula(text: str) -> str:
    return text[1:] if text.startswith("'") and _NEEDS_APOSTROPHE.match(text) else text


def _format_escape(match: re.Match[str]) -> str:
    return f"\\u{ord(match[0]):04x}"
