"""`ConceptPoset`: what a lattice and an AOC-poset share, including their diagrams."""

from abc import ABC, abstractmethod
from functools import cached_property

import numpy as np
import polars as pl

from ..array_types import Array
from ..backend.csr_ops import transpose_csr
from ..csr import Csr, expand_row_indices
from ..errors import LimitError, UnknownIdError
from ..input_types import Id, StrPath
from ..kernel_types import CountedItemsets
from ..messages import format_value
from ..output.atomic import open_atomic
from ..validation import validate_choice, validate_integer
from .context import Context, ContextLike
from .drawing.diagram import MAX_DOT_CONCEPTS, MAX_SVG_CONCEPTS, Diagram, LabelStyle, Positions, build_diagram
from .drawing.positions import PositionsLike, build_position_frame, parse_positions
from .intent_index import IntentIndex


class ConceptPoset(ABC):
    """Some concepts of a context, each before those below it, and the order between them."""

    def __init__(self, context: ContextLike, min_count: int = 0) -> None:
        self.context = context if isinstance(context, Context) else Context(context)
        self.min_count = validate_integer("min_count", min_count, minimum=0)
        self._table = self.context._table
        intents, self._lower_covers = self._build()
        self._intents, self._counts = intents
        self._layouts: dict[LabelStyle, Positions] = {}

    @abstractmethod
    def _build(self) -> tuple[CountedItemsets, Csr]:
        """Return the intents, and each concept's lower neighbours."""

    def __len__(self) -> int:
        return len(self._counts)

    @cached_property
    def concepts(self) -> pl.DataFrame:
        """The columns intent and count."""
        return self._table.build_concept_frame(CountedItemsets(self._intents, self._counts))

    @cached_property
    def edges(self) -> pl.DataFrame:
        """The columns lower and upper: the pairs of concepts with none between them."""
        covers = self._lower_covers
        return pl.DataFrame({"lower": covers.indices, "upper": expand_row_indices(covers.indptr)})

    def intent(self, concept: int) -> list[Id]:
        """Return a concept's attributes, ascending."""
        return self._table.attributes.to_ids(self._intents.get_row(self._validate_concept(concept)))

    def extent(self, concept: int) -> list[Id]:
        """Return a concept's objects, ascending."""
        intent = self._intents.get_row(self._validate_concept(concept))
        return self._table.objects.to_ids(self._table.compute_extent(intent))

    def lower_neighbours(self, concept: int) -> list[int]:
        """Return the concepts directly below a concept."""
        return list(self._lower_covers.get_row(self._validate_concept(concept)).tolist())

    def upper_neighbours(self, concept: int) -> list[int]:
        """Return the concepts directly above a concept."""
        return list(self._upper_covers.get_row(self._validate_concept(concept)).tolist())

    def object_concept(self, name: Id) -> int | None:
        """Return the least concept whose extent contains the object."""
        object_indices = self._table.objects.get_indices(name, "object")
        return self._intent_index.find(self._table.compute_intent(object_indices))

    def attribute_concept(self, name: Id) -> int | None:
        """Return the greatest concept whose intent contains the attribute."""
        return self._find_closure(self._table.attributes.get_indices(name, "attribute"))

    def compute_layout(self, labels: LabelStyle = "reduced") -> pl.DataFrame:
        """Return the columns concept, x and y of the line diagram, with space for these labels.

        y grows upward. A unit is the least distance between two levels: 72 pixels in SVG, and 1.5 cm in TikZ.

        Raises:
            LimitError: There are too many concepts to draw. The message names a count that leaves few enough.
        """
        _, positions = self._lay_out_diagram(labels, None)
        return build_position_frame(positions)

    def to_svg(
        self, path: StrPath | None = None, labels: LabelStyle = "reduced", *, positions: PositionsLike | None = None
    ) -> str:
        """Return the line diagram as SVG.

        Args:
            path: Also write it there.
            labels: "reduced" names each attribute above its concept and each object below its own. "full" gives every
                concept its whole intent and extent.
            positions: In place of the automatic layout: a table or a file as `compute_layout` returns it, or
                {concept: (x, y)}.

        Raises:
            InputError: `positions` lacks a concept.
            LimitError: There are too many concepts to draw. The message names a count that leaves few enough.
        """
        from .drawing.svg import render_svg

        svg = render_svg(*self._lay_out_diagram(labels, positions))
        _write_text(svg, path)
        return svg

    def to_tikz(
        self,
        path: StrPath | None = None,
        labels: LabelStyle = "reduced",
        *,
        positions: PositionsLike | None = None,
        standalone: bool = False,
    ) -> str:
        """As `to_svg`, as a tikzpicture to input in a LaTeX document. With `standalone`, it is a whole document."""
        from .drawing.tikz import render_tikz

        validate_choice("standalone", standalone, (False, True))
        tikz = render_tikz(*self._lay_out_diagram(labels, positions), standalone)
        _write_text(tikz, path)
        return tikz

    def to_dot(self, path: StrPath | None = None, labels: LabelStyle = "reduced") -> str:
        """As `to_svg`, in the DOT language of Graphviz, which can lay out larger diagrams."""
        from .drawing.dot import render_dot

        dot = render_dot(self._build_diagram(labels, MAX_DOT_CONCEPTS))
        _write_text(dot, path)
        return dot

    @cached_property
    def _intent_index(self) -> IntentIndex:
        return IntentIndex(self._intents)

    @cached_property
    def _upper_covers(self) -> Csr:
        return transpose_csr(self._lower_covers)

    def _find_closure(self, attribute_indices: Array) -> int | None:
        """Return the concept that these attributes generate."""
        extent = self._table.compute_extent(attribute_indices)
        return self._intent_index.find(self._table.compute_intent(extent))

    def _validate_concept(self, concept: object) -> int:
        if not isinstance(concept, bool) and isinstance(concept, int | np.integer) and 0 <= concept < len(self):
            return int(concept)
        requirement = f"a concept is a row of `concepts`, below {len(self):,}"
        raise UnknownIdError(f"unknown concept {format_value(concept)}: {requirement}")

    def _build_diagram(self, label_style: LabelStyle, max_concepts: int) -> Diagram:
        intents = CountedItemsets(self._intents, self._counts)
        return build_diagram(self._table, intents, self._lower_covers, self.min_count, label_style, max_concepts)

    def _lay_out_diagram(self, label_style: LabelStyle, positions: PositionsLike | None) -> tuple[Diagram, Positions]:
        from .drawing.layout import compute_layout

        if positions is not None:
            return self._build_diagram(label_style, MAX_DOT_CONCEPTS), parse_positions(positions, self._lower_covers)
        diagram = self._build_diagram(label_style, MAX_SVG_CONCEPTS)
        if label_style not in self._layouts:
            self._layouts[label_style] = compute_layout(diagram)
        return diagram, self._layouts[label_style]

    def _repr_svg_(self) -> str | None:
        try:
            return self.to_svg()
        except LimitError:
            return None

    def __repr__(self) -> str:
        hint = "; too many to draw, so set min_count" if len(self) > MAX_SVG_CONCEPTS else ""
        return f"<{type(self).__name__}: {len(self):,} concepts, {len(self._lower_covers.indices):,} edges{hint}>"


def _write_text(text: str, path: StrPath | None) -> None:
    if path is not None:
        with open_atomic(path) as file:
            file.write(text.encode())
