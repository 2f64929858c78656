"""The HTML with which a notebook displays an object: a summary line and the first rows."""

import html
import math
from collections.abc import Sequence

from ..escaping import escape_control_characters
from ..messages import format_float
from .list_text import NAME_SEPARATOR

PREVIEW_ROWS = 10
# One basket may have thousands of items, and one id any length.
_MAX_LIST_LENGTH = 12
_MAX_TEXT_LENGTH = 80
# Without these classes, MathJax 2 and 3 would typeset the text between two dollar signs.
_NO_MATH_CLASSES = "tex2jax_ignore mathjax_ignore"


def render_preview(summary: str, header: Sequence[str], rows: Sequence[Sequence[object]], total_row_count: int) -> str:
    """Return an HTML fragment. `summary` may be a repr, whose angle brackets are dropped. A cell may be a list."""
    summary = summary.removeprefix("<").removesuffix(">")
    lines = [f'<div class="{_NO_MATH_CLASSES}">', f"<p>{_escape_text(summary)}</p>"]
    if rows:
        header_cells = "".join(_render_cell("th", name, value) for name, value in zip(header, rows[0], strict=True))
        lines += ["<table>", f"<thead><tr>{header_cells}</tr></thead>", "<tbody>"]
        for row in rows:
            cells = "".join(_render_cell("td", _format_value(value), value) for value in row)
            lines.append(f"<tr>{cells}</tr>")
        lines += ["</tbody>", "</table>"]
    if len(rows) < total_row_count:
        lines.append(f"<p><small>The first {len(rows):,} of {total_row_count:,}</small></p>")
    return "\n".join([*lines, "</div>"])


def _render_cell(tag: str, text: str, value: object) -> str:
    alignment = "left" if isinstance(value, str | list) else "right"
    return f'<{tag} style="text-align: {alignment}">{_escape_text(text)}</{tag}>'


def _escape_text(text: str) -> str:
    return html.escape(escape_control_characters(text))


def _format_value(value: object) -> str:
    if value is None:
        return ""
    if isinstance(value, list):
        return _format_list(value)
    if isinstance(value, float):
        return "" if math.isnan(value) else format_float(value)
    text = str(value)
    return text if len(text) <= _MAX_TEXT_LENGTH else f"{text[:_MAX_TEXT_LENGTH]}…"


def _format_list(values: list[object]) -> str:
    names = [_format_value(value) for value in values[:_MAX_LIST_LENGTH]]
    if len(values) > _MAX_LIST_LENGTH:
        names.append(f"{len(values) - _MAX_LIST_LENGTH:,} more")
    return NAME_SEPARATOR.join(names)
