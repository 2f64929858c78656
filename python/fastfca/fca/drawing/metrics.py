"""The sizes of nodes and labels. Lengths are in pixels, and were chosen by eye."""

import unicodedata
from typing import NamedTuple

import numpy as np

from ...array_types import Array, Float64Array
from .diagram import Node

RADIUS = 7
FONT_SIZE = 12
LINE_HEIGHT = 14
#: The unit of `Positions`, and the least distance between two levels.
PIXELS_PER_UNIT = 72.0
_MIN_HALF_WIDTH = 24.0
_LABEL_PADDING = 8
# Between the labels of two levels, including the circles.
_LABEL_SPACING = 44


class PixelLayout(NamedTuple):
    """Each node's centre. y grows downward."""

    x: Float64Array
    y: Float64Array


class LabelSizes(NamedTuple):
    """The space that each node needs around its centre."""

    half_widths: Float64Array
    heights_above: Float64Array
    heights_below: Float64Array

    def compute_level_spacings(self, levels: Array) -> Float64Array:
        """Return the distance that the labels need between each level and the next."""
        above, below = np.zeros((2, int(levels.max()) + 1))
        np.maximum.at(above, levels, self.heights_above)
        np.maximum.at(below, levels, self.heights_below)
        return np.asarray(np.maximum(below[:-1] + above[1:] + _LABEL_SPACING, PIXELS_PER_UNIT))


def measure_labels(nodes: list[Node]) -> LabelSizes:
    return LabelSizes(
        np.array([_estimate_half_width(node) for node in nodes], np.float64),
        np.array([LINE_HEIGHT * len(node.attribute_lines) for node in nodes], np.float64),
        np.array([LINE_HEIGHT * len(node.object_lines) for node in nodes], np.float64),
    )


def estimate_text_width(text: str) -> float:
    return FONT_SIZE * sum(map(_estimate_character_width, text))


def _estimate_half_width(node: Node) -> float:
    lines = node.attribute_lines + node.object_lines
    return max([_MIN_HALF_WIDTH, *(estimate_text_width(line) / 2 + _LABEL_PADDING for line in lines)])


def _estimate_character_width(character: str) -> float:
    """Return about the width in Helvetica, as a fraction of the font size. The viewer's font is not known."""
    if unicodedata.east_asian_width(character) in "WF":
        return 1
    if character in "iljtfr .,'":
        return 0.3
    if character.isupper() or character in "mw":
        return 0.72
    return 0.56
