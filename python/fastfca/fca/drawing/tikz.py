"""A line diagram as TikZ, with the proportions and the marks of the SVG. It needs no TikZ library."""

import re

from ...csr import expand_row_indices
from .diagram import Diagram, Node, Positions

# In this unit, the nodes and \scriptsize text take the space that the layout left for them.
_PICTURE_START = r"""\begin{tikzpicture}[x=1.5cm, y=1.5cm,
  concept/.style={circle, draw=black!85, fill=white, inner sep=0pt, minimum size=2.8mm},
  cover/.style={black!60},
  attribute mark/.style={fill=blue!65!green!85},
  object mark/.style={fill=black!85},
  caption/.style={font=\scriptsize\sffamily, fill=white, fill opacity=0.85, text opacity=1, inner sep=0.5pt,
    text height=1.6ex, text depth=0.4ex},
  attribute/.style={caption, anchor=south, text=blue!65!green!85},
  object/.style={caption, anchor=north, font=\scriptsize\sffamily\slshape}]"""
_DOCUMENT_START = "\\documentclass[tikz, border=2mm]{standalone}\n\\begin{document}"
_DOCUMENT_END = r"\end{document}"
# In millimetres: the radius of a node, and the distances from it to its first line of text and between two lines.
_RADIUS = 1.4
_LABEL_DISTANCE = 0.4
_LINE_HEIGHT = 2.9
# Each of these prints as itself in every font encoding. A group after a character prevents a ligature, as in "--".
_ESCAPES = {
    **{character: f"\\{character}" for character in "#$%&_{}"},
    **{character: f"{character}{{}}" for character in "-!?"},
    "\\": r"\textbackslash{}",
    "^": r"\textasciicircum{}",
    "~": r"\textasciitilde{}",
    "<": r"\textless{}",
    ">": r"\textgreater{}",
    "|": r"\textbar{}",
    '"': r"\texttt{\char34}",
    "`": r"\`{}",
    "'": "'{}",
    "…": r"\dots{}",
}
_SPECIAL_CHARACTER = re.compile(f"[{re.escape(''.join(_ESCAPES))}]")


def render_tikz(diagram: Diagram, positions: Positions, is_standalone: bool) -> str:
    lines = [_PICTURE_START]
    for concept, (x, y) in enumerate(zip(*positions, strict=True)):
        lines.append(f"  \\node[concept] (c{concept}) at ({x:.4f}, {y:.4f}) {{}};")
    covers = diagram.lower_covers
    for upper, lower in zip(expand_row_indices(covers.indptr).tolist(), covers.indices.tolist(), strict=True):
        lines.append(f"  \\draw[cover] (c{upper}) -- (c{lower});")
    for concept, node in enumerate(diagram.nodes):
        lines += _render_annotations(f"c{concept}", node)
    lines.append(r"\end{tikzpicture}")
    if is_standalone:
        lines = [_DOCUMENT_START, *lines, _DOCUMENT_END]
    return "\n".join([*lines, ""])


def _render_annotations(name: str, node: Node) -> list[str]:
    lines = []
    for style, end_angle, is_marked in (
        ("attribute mark", 180, node.is_attribute_concept),
        ("object mark", -180, node.is_object_concept),
    ):
        if is_marked:
            start = f"([xshift={_RADIUS}mm]{name}.center)"
            lines.append(f"  \\path[{style}] {start} arc (0:{end_angle}:{_RADIUS}mm) -- cycle;")
    for style, direction, texts in (("attribute", 1, node.attribute_lines[::-1]), ("object", -1, node.object_lines)):
        for line_index, text in enumerate(texts):
            shift = direction * (_RADIUS + _LABEL_DISTANCE + _LINE_HEIGHT * line_index)
            lines.append(f"  \\node[{style}] at ([yshift={shift:.1f}mm]{name}.center) {{{_escape_text(text)}}};")
    return lines


def _escape_text(text: str) -> str:
    return _SPECIAL_CHARACTER.sub(lambda match: _ESCAPES[match[0]], text)
