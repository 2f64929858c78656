"""The automatic layout: the layered one or an additive one, whichever scores better."""

import numpy as np

from .additive_layout import iter_additive_layouts
from .clearance import remove_collisions
from .diagram import Diagram, Positions
from .layered_layout import compute_layered_layout
from .layout_score import LayoutScore
from .metrics import PIXELS_PER_UNIT, measure_labels

# A ten-thousandth of a unit is far below a pixel, and keeps a file of positions readable.
_DECIMAL_DIGITS = 4


def compute_layout(diagram: Diagram) -> Positions:
    """Return positions whose least x and y are 0. The same diagram always gets the same ones."""
    if not diagram.nodes:
        return Positions(np.zeros(0), np.zeros(0))
    covers = diagram.lower_covers
    sizes = measure_labels(diagram.nodes)
    layouts = [compute_layered_layout(covers, sizes), *iter_additive_layouts(covers, sizes)]
    if len(layouts) > 1:
        layouts.sort(key=lambda layout: LayoutScore(covers, layout.y).evaluate(layout.x[None], layout.y[None])[0])
    x, y = remove_collisions(covers, layouts[0], sizes)
    return Positions(*np.round(np.array([x - x.min(), y.max() - y]) / PIXELS_PER_UNIT, _DECIMAL_DIGITS))
