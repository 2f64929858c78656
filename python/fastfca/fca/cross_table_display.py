"""A cross table as text and as HTML."""

import shutil
from typing import NamedTuple

import numpy as np

from ..array_types import BoolArray
from ..ids.vocabulary import Vocabulary
from ..messages import format_name
from ..output.notebook import render_preview
from .cross_table import CrossTable

# A display shows all of any context that a person would read, and the top left corner of a larger one.
_MAX_DISPLAYED_OBJECTS = 60
_MAX_DISPLAYED_ATTRIBUTES = 60
_MAX_NAME_LENGTH = 40
_COLUMN_SEPARATOR = "  "


class _Preview(NamedTuple):
    objects: list[str]
    attributes: list[str]
    crosses: BoolArray


def format_cross_table(table: CrossTable) -> str:
    """Return a summary line and the table. Columns that do not fit the terminal continue in a further block."""
    from rich.cells import cell_len, set_cell_size

    preview = _build_preview(table)
    name_width = max(map(cell_len, preview.objects), default=0)
    name_column = [set_cell_size(name, name_width) for name in ("", *preview.objects)]
    terminal_width = shutil.get_terminal_size().columns
    blocks = [name_column]
    for name, crosses in zip(preview.attributes, preview.crosses.T, strict=True):
        width = cell_len(name)
        cells = [name, *(("X" if is_cross else ".").center(width) for is_cross in crosses)]
        is_overflow = cell_len(blocks[-1][0] + _COLUMN_SEPARATOR) + width > terminal_width
        if is_overflow and blocks[-1] is not name_column:
            blocks.append(name_column)
        blocks[-1] = [line + _COLUMN_SEPARATOR + cell for line, cell in zip(blocks[-1], cells, strict=True)]
    body = "\n\n".join("\n".join(line.rstrip() for line in block) for block in blocks)
    return f"{_describe(table, preview)}\n{body}".rstrip()


def render_cross_table(table: CrossTable) -> str:
    """Return the HTML for a notebook."""
    preview = _build_preview(table)
    marks = np.where(preview.crosses, "×", "").tolist()
    rows = [[name, *row] for name, row in zip(preview.objects, marks, strict=True)]
    summary = _describe(table, preview).removeprefix("<").replace(">", "")
    return render_preview(summary, ["", *preview.attributes], rows, len(rows))


def _build_preview(table: CrossTable) -> _Preview:
    preview = table.select(
        table.object_order[:_MAX_DISPLAYED_OBJECTS], table.attribute_order[:_MAX_DISPLAYED_ATTRIBUTES]
    )
    crosses = np.zeros((len(preview.objects), len(preview.attributes)), bool)
    crosses[preview.object_indices, preview.attribute_indices] = True
    return _Preview(_format_names(preview.objects), _format_names(preview.attributes), crosses)


def _format_names(names: Vocabulary) -> list[str]:
    return [format_name(name, _MAX_NAME_LENGTH) for name in names.values.tolist()]


def _describe(table: CrossTable, preview: _Preview) -> str:
    if preview.crosses.shape == (len(table.objects), len(table.attributes)):
        return table.describe()
    return f"{table.describe()}, of which the first {len(preview.objects)} × {len(preview.attributes)} cells:"
