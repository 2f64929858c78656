"""`Diagram`: all that a renderer needs of a lattice."""

from typing import Literal, NamedTuple, get_args

import numpy as np

from ...array_types import Float64Array, Int32Array
from ...csr import Csr
from ...errors import LimitError
from ...input_types import Id
from ...kernel_types import CountedItemsets
from ...messages import format_name
from ...validation import validate_choice
from ..cross_table import CrossTable

LabelStyle = Literal["reduced", "full"]

#: Beyond these sizes, our layout and that of Graphviz take too long.
MAX_SVG_CONCEPTS = 600
MAX_DOT_CONCEPTS = 5000
# A diagram that can be read is far smaller than one that can be drawn.
_READABLE_CONCEPT_COUNT = 50
# These limits keep one label from widening its whole level.
_MAX_NAMES_PER_LABEL = 12
_MAX_NAME_LENGTH = 60
_LINE_LENGTH = 24
_NAME_SEPARATOR = ", "


class Node(NamedTuple):
    attribute_lines: list[str]
    object_lines: list[str]
    #: Whether the node is marked as the concept of an attribute, or of an object.
    is_attribute_concept: bool
    is_object_concept: bool


class Diagram(NamedTuple):
    #: Each node comes before those below it.
    nodes: list[Node]
    #: For each node, those directly below it.
    lower_covers: Csr


class Positions(NamedTuple):
    """Each node's centre, in the unit of `Lattice.compute_layout`. y grows upward."""

    x: Float64Array
    y: Float64Array


def build_diagram(
    table: CrossTable,
    intents: CountedItemsets,
    lower_covers: Csr,
    min_count: int,
    label_style: LabelStyle,
    max_concepts: int,
) -> Diagram:
    _validate_size(intents.counts, max_concepts)
    is_reduced = validate_choice("labels", label_style, get_args(LabelStyle)) == "reduced"
    # Above a count, most objects have no concept of their own, so a reduced label shows the count instead.
    shows_counts = is_reduced and min_count > 1
    attribute_counts = table.rows.row_lengths
    object_counts = table.columns.row_lengths
    nodes = []
    for concept, count in enumerate(intents.counts.tolist()):
        intent = intents.itemsets.get_row(concept)
        extent = table.compute_extent(intent)
        if is_reduced:
            # An object's own concept has all of its attributes, and an attribute's own has all of its objects.
            extent = extent[attribute_counts[extent] == len(intent)]
            intent = intent[object_counts[intent] == count]
        node = Node(
            attribute_lines=_wrap_names(table.attributes.to_ids(intent)),
            object_lines=[f"{count:,}"] if shows_counts else _wrap_names(table.objects.to_ids(extent)),
            is_attribute_concept=is_reduced and len(intent) > 0,
            is_object_concept=is_reduced and len(extent) > 0 and not shows_counts,
        )
        nodes.append(node)
    return Diagram(nodes, lower_covers)


def _validate_size(counts: Int32Array, max_concepts: int) -> None:
    if len(counts) <= max_concepts:
        return
    sorted_counts = np.sort(counts)
    suggestions = []
    for concept_count in (max_concepts, _READABLE_CONCEPT_COUNT):
        min_count = sorted_counts[-concept_count - 1] + 1
        suggestions.append(f"`min_count={min_count}` leaves {np.count_nonzero(counts >= min_count):,}")
    problem = f"{len(counts):,} concepts are too many to draw; the limit is {max_concepts:,}"
    raise LimitError(problem, parameter="min_count", hint=" and ".join(suggestions))


def _wrap_names(names: list[Id]) -> list[str]:
    """Return the lines of a label."""
    texts = [format_name(name, _MAX_NAME_LENGTH) for name in names[:_MAX_NAMES_PER_LABEL]]
    if len(names) > _MAX_NAMES_PER_LABEL:
        texts.append(f"and {len(names) - _MAX_NAMES_PER_LABEL:,} more")
    lines: list[str] = []
    for text in texts:
        if lines and len(lines[-1]) + len(_NAME_SEPARATOR) + len(text) <= _LINE_LENGTH:
            lines[-1] += _NAME_SEPARATOR + text
        else:
            lines.append(text)
    return lines
