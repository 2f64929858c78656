"""A formal context: which objects have which attributes (Ganter & Wille 1999)."""

from collections.abc import Callable, Iterable
from typing import TYPE_CHECKING, Any, get_args

import numpy as np
import polars as pl

from ..array_types import Array
from ..backend.array_ops import find_first_occurrences
from ..backend.job import start_job
from ..csr import Csr
from ..data.baskets import Baskets
from ..data.ratings import Ratings
from ..ids.vocabulary import Vocabulary
from ..ingest.basket_records import BasketRecords
from ..ingest.options import ColumnSelector, ColumnSelectors, ReadOptions
from ..ingest.schema import Schema
from ..input_types import Id, OneOrManyIds, StrPath, TableLike
from ..kernel_types import Job
from ..tables.table import Table
from ..validation import Interval, validate_choice, validate_integer
from .background import BackgroundLike, parse_background
from .bases import BasisKind, build_basis_frame, compute_canonical_basis, compute_proper_premises
from .burmeister import write_burmeister
from .concept_miner import mine_concept_frame
from .cross_table import CrossTable, Incidence
from .cross_table_display import format_cross_table, render_cross_table
from .incidence import ContextReader, assign_names
from .reduction import build_arrow_frame, select_distinct, select_irreducible
from .scaling import ScaleSelection

if TYPE_CHECKING:
    from .aoc_poset import AocPoset
    from .exploration import Expert, Exploration
    from .lattice import Lattice

type ContextLike = Context | Baskets | Ratings | TableLike


class Context:
    """Objects, attributes and the crosses between them.

    A context is immutable, and `print` shows its cross table. Two are equal if they have the same names and crosses, in
    any order.

    Args:
        data: A cross table (a dataframe, array, sparse matrix or rows of truth values), {object: attributes}, lists of
            attributes, `Baskets` or `Ratings`. A first column of text, or a pandas index, names the objects.
        objects, attributes: Names for the rows and columns, in place of their own. If the data lists each object's
            attributes, or is empty, `attributes` may instead have all those names and others, in the order to keep.
        like: For ratings, the interval that makes a cross. None is the top quarter of the scale.
        scale: For a table of values: "nominal" (colour=red), "ordinal" (size<=3) or "interordinal" (size<=3 and
            size>=3); thresholds, such as [18, 60] (age>=18 and age>=60); or {column: one of those, or False to drop
            it}. Columns that are not listed must hold flags.
        object_column: The column that names the objects, or False for none.
        ignore_columns: Columns that are not read.
        **options: For a frame of baskets or ratings, the keywords of `Baskets` or `Ratings`, such as `item`.

    Attributes:
        schema: How the data was read.

    Raises:
        InputError: A cell is not a cross and there is no `scale`, or an option does not apply.

    Example:
        >>> import fastfca as ff
        >>> context = ff.Context({"tea": ["hot", "caffeine"], "cola": ["cold", "caffeine"]})
        >>> context.intent(["tea", "cola"])
        ['caffeine']
        >>> context.extent("hot")
        ['tea']
    """

    schema: Schema
    _table: CrossTable

    def __init__(
        self,
        data: ContextLike | Incidence,
        objects: Iterable[Id] | None = None,
        attributes: Iterable[Id] | None = None,
        *,
        like: Interval | None = None,
        scale: ScaleSelection | None = None,
        object_column: ColumnSelector = None,
        ignore_columns: ColumnSelectors = None,
        **options: Any,
    ) -> None:
        if isinstance(data, Context):
            data = data._table.to_incidence()
        read_options = ReadOptions(
            like=like, scale=scale, object_column=object_column, ignore_columns=ignore_columns, **options
        )
        context_input = ContextReader(data).read(read_options)
        self.schema = context_input.schema
        self._table = CrossTable(assign_names(context_input, objects, attributes))

    def _to_basket_records(self) -> BasketRecords:
        incidence = self._table.to_incidence()
        items, item_indices = incidence.attributes.compact(incidence.attribute_indices)
        basket_indices = incidence.object_indices.astype(np.int32)
        return BasketRecords(Table("the context"), incidence.objects, items, basket_indices, item_indices)

    @property
    def objects(self) -> list[Id]:
        """The objects' names, in the order given."""
        return self._table.objects.to_ids(self._table.object_order)

    @property
    def attributes(self) -> list[Id]:
        """The attributes' names, in the order given."""
        return self._table.attributes.to_ids(self._table.attribute_order)

    def intent(self, objects: OneOrManyIds) -> list[Id]:
        """Return the attributes that all these objects have, ascending.

        Raises:
            UnknownIdError: An object is not in the context.
        """
        table = self._table
        object_indices = table.objects.get_indices(objects, "object")
        return table.attributes.to_ids(table.compute_intent(object_indices))

    def extent(self, attributes: OneOrManyIds) -> list[Id]:
        """Return the objects that have all these attributes, ascending.

        Raises:
            UnknownIdError: An attribute is not in the context.
        """
        table = self._table
        attribute_indices = table.attributes.get_indices(attributes, "attribute")
        return table.objects.to_ids(table.compute_extent(attribute_indices))

    def select(self, objects: OneOrManyIds | None = None, attributes: OneOrManyIds | None = None) -> Context:
        """Return the subcontext of these objects and attributes, in the order given. None keeps all of them.

        Raises:
            UnknownIdError: A name is not in the context.
        """
        table = self._table
        object_indices = _select_indices(table.objects, objects, "object", table.object_order)
        attribute_indices = _select_indices(table.attributes, attributes, "attribute", table.attribute_order)
        return Context(table.select(object_indices, attribute_indices))

    def transpose(self) -> Context:
        """Return the dual context, whose objects are these attributes. Its lattice is this one upside down."""
        objects, attributes, object_indices, attribute_indices = self._table.to_incidence()
        return Context(Incidence(attributes, objects, attribute_indices, object_indices))

    def clarify(self) -> Context:
        """Return the context with only the first of any objects, or attributes, that have the same crosses."""
        return self._select_subcontext("Clarifying", select_distinct)

    def reduce(self) -> Context:
        """Return the smallest subcontext whose lattice has the same shape.

        It is clarified, and has no object or attribute whose crosses are the intersection of others' or fill its line.

        Example:
            >>> import fastfca as ff
            >>> ff.Context({"tea": ["hot"], "cola": ["cold"], "water": []}).reduce().objects
            ['tea', 'cola']
        """
        return self._select_subcontext("Reducing", select_irreducible)

    def compute_arrows(self) -> pl.DataFrame:
        """Return the arrow relations, as the columns object, attribute, down and up. A row has at least one arrow.

        An arrow needs an object that lacks the attribute. It points down if every object with strictly more attributes
        has that attribute, and up if the object has every attribute with strictly more objects.

        Raises:
            LimitError: The result would exceed the memory budget.
        """
        return build_arrow_frame(self._table)

    def concepts(self, min_count: int = 0, extents: bool = False) -> pl.DataFrame:
        """Find the formal concepts.

        Args:
            min_count: The minimum number of objects of a concept.
            extents: Whether to list each concept's objects.

        Returns:
            The columns intent, count and, if requested, extent. Every concept comes before those below it.

        Raises:
            LimitError: The result would exceed the memory budget. The message names a count that fits.

        Example:
            >>> import fastfca as ff
            >>> ff.Context({"tea": ["hot", "sweet"], "cola": ["sweet"]}).concepts().rows()
            [(['sweet'], 2), (['hot', 'sweet'], 1)]
        """
        return mine_concept_frame(self._table, validate_integer("min_count", min_count, minimum=0), extents)

    def lattice(self, min_count: int = 0) -> "Lattice":
        """Return the concepts with `min_count` objects or more, and the order between them.

        Raises:
            LimitError: The lattice would exceed the memory budget. The message names a count that fits.
        """
        from .lattice import Lattice

        return Lattice(self, min_count)

    def build_aoc_poset(self, min_count: int = 0) -> "AocPoset":
        """Return only the concepts that introduce an attribute or an object, and have `min_count` objects or more.

        Raises:
            LimitError: Their order would exceed the memory budget.
        """
        from .aoc_poset import AocPoset

        return AocPoset(self, min_count)

    def implications(
        self, min_count: int = 0, *, basis: BasisKind = "canonical", background: BackgroundLike | None = None
    ) -> pl.DataFrame:
        """Find implications from which all that hold follow.

        Args:
            min_count: The minimum number of objects that have an implication's premise.
            basis: "canonical" is the Duquenne-Guigues basis, which has the fewest implications. "proper-premises" has
                each attribute's minimal premises, so that one pass over it gives any closure.
            background: Implications that are known, as (premise, conclusion) pairs or as a table like the result. The
                result has only what they leave open.

        Returns:
            The columns premise, conclusion (without the premise) and count (of the objects with the premise), by
            descending count.

        Raises:
            InputError: An object contradicts `background`.
            UnknownIdError: An attribute of `background` is not in the context.
            LimitError: The basis would exceed the memory budget.

        Example:
            >>> import fastfca as ff
            >>> ff.Context({"tea": ["hot", "sweet"], "cola": ["sweet"], "water": []}).implications().rows()
            [(['hot'], ['sweet'], 1)]
        """
        min_count = validate_integer("min_count", min_count, minimum=0)
        is_canonical = validate_choice("basis", basis, get_args(BasisKind)) == "canonical"
        compute_basis = compute_canonical_basis if is_canonical else compute_proper_premises
        table = self._table
        known_implications = parse_background(background, table)
        with start_job("Finding implications", "Set `min_count=`, to omit those with few objects") as job:
            return build_basis_frame(compute_basis(job, table.rows, min_count, known_implications), table.attributes)

    def explore_attributes(self, expert: "Expert", background: BackgroundLike | None = None) -> "Exploration":
        """Ask an expert about each implication that these objects and the earlier answers leave open.

        Args:
            expert: Receives a premise and a conclusion, as lists. It returns None if the implication always holds, and
                otherwise a counterexample: a new object's name and all of its attributes.
            background: Implications that are never asked, as for `implications`.

        Returns:
            The complete exploration. Its `implications` are the canonical basis of the expert's domain, and its
            `context` has these objects and the counterexamples.

        Raises:
            InputError: A counterexample does not refute the question, or contradicts an accepted implication or the
                background. To correct it and go on, use `Exploration`.

        Example:
            >>> import fastfca as ff
            >>> context = ff.Context({"tea": ["hot", "sweet"], "water": []})
            >>> result = context.explore_attributes(lambda premise, _: None if "hot" in premise else ("cola", premise))
            >>> result.implications.rows(), result.context.objects
            ([(['hot'], ['sweet'], 1)], ['tea', 'water', 'cola'])
        """
        from .exploration import Exploration

        exploration = Exploration(self, background)
        exploration.run(expert)
        return exploration

    def to_frame(self) -> pl.DataFrame:
        """Return the cross table in the order given: the column object, and a Boolean column for each attribute.

        A column's name is text, also where the attribute is an integer.

        Raises:
            LimitError: The table would exceed the memory budget.
        """
        return self._table.build_frame()

    def to_cxt(self, path: StrPath) -> None:
        """Write a Burmeister file. Names that are read back from one are text.

        Raises:
            InputError: A name has a line break or surrounding spaces, or `path` cannot be written.
        """
        write_burmeister(self._table.to_incidence(), path)

    def _select_subcontext(self, label: str, select_rows: Callable[[Job, Csr, Array], Array]) -> Context:
        """Return the subcontext of the objects and the attributes that `select_rows` keeps."""
        table = self._table
        with start_job(label, "Select fewer objects or attributes") as job:
            object_indices = select_rows(job, table.rows, table.object_order)
            attribute_indices = select_rows(job, table.columns, table.attribute_order)
        return Context(table.select(object_indices, attribute_indices))

    def _repr_html_(self) -> str:
        return render_cross_table(self._table)

    def __eq__(self, other: object) -> bool:
        return self._table.equals(other._table) if isinstance(other, Context) else NotImplemented

    def __hash__(self) -> int:
        rows = self._table.rows
        return hash((rows.row_count, rows.column_count, rows.indices.tobytes()))

    def __str__(self) -> str:
        return format_cross_table(self._table)

    def __repr__(self) -> str:
        return self._table.describe()


def _select_indices(names: Vocabulary, selected: OneOrManyIds | None, kind: str, default: Array) -> Array:
    """Return the indices of the selected names without repeats, or `default` if `selected` is None."""
    if selected is None:
        return default
    indices = names.get_indices(selected, kind)
    return indices[find_first_occurrences(indices)]
