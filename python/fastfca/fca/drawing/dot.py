"""A diagram in Graphviz's DOT language."""

from html import escape

from .diagram import Diagram, Node


def render_dot(diagram: Diagram) -> str:
    lines = [
        "digraph lattice {",
        '  node [shape=box, style=rounded, fontname="Helvetica", fontsize=10, width=0, height=0];',
        '  edge [dir=none, color="gray40"];',
    ]
    for concept, node in enumerate(diagram.nodes):
        lines.append(f"  {concept} [{_format_node_attributes(node)}];")
    for upper, lower_concepts in enumerate(diagram.lower_covers.iter_rows()):
        lines += [f"  {upper} -> {lower};" for lower in lower_concepts]
    return "\n".join([*lines, "}", ""])


def _format_node_attributes(node: Node) -> str:
    label_lines = [f"<b>{_escape_text(line)}</b>" for line in node.attribute_lines]
    label_lines += [f"<i>{_escape_text(line)}</i>" for line in node.object_lines]
    if not label_lines:
        return 'label="", shape=circle, width=0.12'
    return f"label=<{'<br/>'.join(label_lines)}>"


def _escape_text(text: str) -> str:
    # Graphviz also expands escapes such as \N, after entities.
    return escape(text).replace("\\", "\\\\")
