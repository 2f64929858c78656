"""Burmeister's .cxt: B, a name, the two sizes, the objects, the attributes, and a row of X and dots for each object."""

import re
from typing import NamedTuple

import numpy as np

from ..errors import InputError
from ..input_types import StrPath
from ..messages import format_count, format_value
from ..output.atomic import open_atomic
from .cross_table import Incidence, build_named_incidence

_SIZE = re.compile("[0-9]{1,10}")


class _Line(NamedTuple):
    number: int
    text: str


class _Header(NamedTuple):
    #: The number of non-blank lines after the B that the header takes.
    line_count: int
    object_count: int
    attribute_count: int

    @property
    def body_line_count(self) -> int:
        # Without attributes, the rows of crosses are blank.
        row_count = self.object_count if self.attribute_count else 0
        return self.object_count + self.attribute_count + row_count


def parse_burmeister(text: str, source: str) -> Incidence:
    all_lines = [_Line(number, line.strip()) for number, line in enumerate(re.split(r"\r\n|\r|\n", text), 1)]
    _, *lines = [line for line in all_lines if line.text]
    header = _parse_header(lines, source)
    attributes_start = header.line_count + header.object_count
    rows_start = attributes_start + header.attribute_count
    objects = [line.text for line in lines[header.line_count : attributes_start]]
    attributes = [line.text for line in lines[attributes_start:rows_start]]
    rows = lines[rows_start:]
    for row in rows:
        if len(row.text) != header.attribute_count or row.text.strip("Xx."):
            expected = f"{format_count(header.attribute_count, 'mark')}, each X or a dot"
            raise InputError(
                f"expected {expected}, not {format_value(row.text)}", location=f"{source}, line {row.number}"
            )
    cells = np.frombuffer("".join(row.text for row in rows).encode(), np.uint8)
    object_indices, attribute_indices = np.divmod(np.flatnonzero(cells != ord(".")), max(header.attribute_count, 1))
    return build_named_incidence(objects, attributes, object_indices, attribute_indices, source)


def _parse_header(lines: list[_Line], source: str) -> _Header:
    """The name of the context may be missing, or a number itself. The number of lines decides."""
    candidates = []
    for name_line_count in (0, 1):
        sizes = [line.text for line in lines[name_line_count : name_line_count + 2]]
        if len(sizes) == 2 and all(map(_SIZE.fullmatch, sizes)):
            candidates.append(_Header(name_line_count + 2, *map(int, sizes)))
    if not candidates:
        problem = "after the B and an optional name, expected the numbers of objects and of attributes"
        raise InputError(problem, location=source)
    for header in candidates:
        if len(lines) == header.line_count + header.body_line_count:
            return header
    header = candidates[0]
    sizes_text = (
        f"{format_count(header.object_count, 'object')} and {format_count(header.attribute_count, 'attribute')}"
    )
    expected_lines = format_count(2 * header.object_count + header.attribute_count, "line")
    raise InputError(
        f"{sizes_text} take {expected_lines} of names and crosses, but {len(lines) - header.line_count:,} follow",
        location=f"{source}, line {lines[header.line_count - 1].number}",
    )


def write_burmeister(incidence: Incidence, path: StrPath) -> None:
    # The crosses are written in blocks of this size, since a sparse context's file is far larger than the context.
    block_bytes = 1 << 20
    object_count = len(incidence.objects)
    attribute_count = len(incidence.attributes)
    names = [str(name) for name in incidence.objects.values.tolist() + incidence.attributes.values.tolist()]
    for name in names:
        if name != name.strip() or re.search(r"[\r\n\0]", name):
            problem = f"a .cxt file cannot hold the name {format_value(name)}"
            raise InputError(f"{problem}, with a line break in it or a space around it")
    line_length = attribute_count + 1
    cross_offsets = incidence.object_indices.astype(np.int64) * line_length + incidence.attribute_indices
    cross_offsets.sort()
    lines_per_block = max(block_bytes // line_length, 1)
    header_lines = ["B", "", str(object_count), str(attribute_count), "", *names, ""]
    with open_atomic(path) as file:
        file.write("\n".join(header_lines).encode())
        for first_line in range(0, object_count, lines_per_block):
            line_count = min(lines_per_block, object_count - first_line)
            block = np.full(line_count * line_length, ord("."), np.uint8)
            block[attribute_count::line_length] = ord("\n")
            block_offset = first_line * line_length
            start, end = cross_offsets.searchsorted([block_offset, block_offset + len(block)])
            block[cross_offsets[start:end] - block_offset] = ord("X")
            file.write(block.data)
