"""A line diagram as SVG. A blue upper half marks an attribute concept, and a dark lower half an object concept."""

from html import escape
from typing import NamedTuple

import numpy as np

from ...array_types import Float64Array
from ...csr import expand_row_indices
from .diagram import Diagram, Node, Positions
from .metrics import FONT_SIZE, LINE_HEIGHT, PIXELS_PER_UNIT, RADIUS, estimate_text_width, measure_labels

_MARGIN = 16
# From this many concepts on, the edges are thinner, so that they do not hide the labels.
_DENSE_CONCEPT_COUNT = 60
_ATTRIBUTE_COLOR = "#1f5fa8"
_OBJECT_COLOR = "#222222"


class _Geometry(NamedTuple):
    x: Float64Array
    y: Float64Array
    width: float
    height: float


def render_svg(diagram: Diagram, positions: Positions) -> str:
    x, y, width, height = _compute_geometry(diagram, positions)
    covers = diagram.lower_covers
    edges = zip(covers.indices.tolist(), expand_row_indices(covers.indptr).tolist(), strict=True)
    edge_path = "".join(f"M{x[lower]:.1f} {y[lower]:.1f}L{x[upper]:.1f} {y[upper]:.1f}" for lower, upper in edges)
    edge_width = 1.1 if len(diagram.nodes) < _DENSE_CONCEPT_COUNT else 0.7
    size = f'width="{width:.0f}" height="{height:.0f}" viewBox="0 0 {width:.0f} {height:.0f}"'
    lines = [
        f'<svg xmlns="http://www.w3.org/2000/svg" {size}',
        f' font-family="Helvetica, Arial, sans-serif" font-size="{FONT_SIZE}" text-anchor="middle">',
        '<rect width="100%" height="100%" fill="white"/>',
        f'<path d="{edge_path}" fill="none" stroke="#6b7480" stroke-width="{edge_width}"/>',
    ]
    lines += map(_render_circle, diagram.nodes, x, y, strict=True)
    # The labels go last, so that nothing covers them.
    lines += filter(None, map(_render_labels, diagram.nodes, x, y, strict=True))
    return "\n".join([*lines, "</svg>", ""])


def _compute_geometry(diagram: Diagram, positions: Positions) -> _Geometry:
    """Convert to pixels, and leave a margin around all labels."""
    half_widths, heights_above, heights_below = measure_labels(diagram.nodes)
    x = PIXELS_PER_UNIT * positions.x
    y = -PIXELS_PER_UNIT * positions.y
    x = x - (x - half_widths).min(initial=np.inf) + _MARGIN
    y = y - (y - heights_above).min(initial=np.inf) + _MARGIN + RADIUS
    width = (x + half_widths).max(initial=0) + _MARGIN
    height = (y + heights_below).max(initial=0) + _MARGIN + RADIUS
    return _Geometry(x, y, width, height)


def _render_circle(node: Node, x: float, y: float) -> str:
    svg = f'<circle cx="{x:.1f}" cy="{y:.1f}" r="{RADIUS}" fill="white" stroke="{_OBJECT_COLOR}" stroke-width="1.2"/>'
    if node.is_attribute_concept:
        svg += _render_half_circle(x, y, _ATTRIBUTE_COLOR, is_upper=True)
    if node.is_object_concept:
        svg += _render_half_circle(x, y, _OBJECT_COLOR, is_upper=False)
    return svg


def _render_half_circle(x: float, y: float, color: str, is_upper: bool) -> str:
    sweep_flag = 1 if is_upper else 0
    path = f"M{x - RADIUS:.1f} {y:.1f}a{RADIUS} {RADIUS} 0 0 {sweep_flag} {2 * RADIUS} 0z"
    return f'<path d="{path}" fill="{color}"/>'


def _render_labels(node: Node, x: float, y: float) -> str:
    svg = ""
    for line_index, line in enumerate(reversed(node.attribute_lines)):
        baseline = y - RADIUS - 5 - LINE_HEIGHT * line_index
        svg += _render_text(line, x, baseline, f'fill="{_ATTRIBUTE_COLOR}"')
    for line_number, line in enumerate(node.object_lines, 1):
        baseline = y + RADIUS + LINE_HEIGHT * line_number - 1
        svg += _render_text(line, x, baseline, f'fill="{_OBJECT_COLOR}" font-style="italic"')
    return svg


def _render_text(text: str, x: float, baseline: float, style: str) -> str:
    """Return one line of text, on a translucent box that keeps edges from running through it."""
    text_width = estimate_text_width(text)
    box = (
        f'<rect x="{x - text_width / 2 - 2:.1f}" y="{baseline - 10.5:.1f}" width="{text_width + 4:.1f}" '
        f'height="{LINE_HEIGHT}" rx="3" fill="white" fill-opacity="0.85"/>'
    )
    return f'{box}<text x="{x:.1f}" y="{baseline:.1f}" {style}>{escape(text)}</text>'
