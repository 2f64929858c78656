"""A concept lattice, or the part of it above a count."""

from functools import partial
from typing import TYPE_CHECKING

import numpy as np
import polars as pl

from ..archive import Archive, restore_pickled, save_archive, serialize_archive
from ..array_types import Float64Array, Int32Array
from ..backend.dispatch import kernels
from ..backend.job import start_job
from ..csr import Csr, expand_row_indices
from ..input_types import StrPath
from ..kernel_types import CountedItemsets
from ..pickling import expose_at_top_level
from ..validation import validate_choice, validate_number
from .concept_miner import ConceptMiner, compute_lower_covers
from .concept_poset import ConceptPoset
from .context import Context
from .cross_table import intersect_rows
from .serialization import pack_lattice, unpack_lattice

if TYPE_CHECKING:
    from ..rules.rule_set import Rules

# For the memory hint: with its edges, a concept takes about this many times the memory of its intent.
_LATTICE_SIZE_FACTOR = 6


@expose_at_top_level
class Lattice(ConceptPoset):
    """The concepts of a context, and the order between them.

    A concept is named by its row in `concepts`. Every concept comes before those below it, so the top is 0. A method
    raises `UnknownIdError` for a number that is no concept, or a name that is not in the context.

    Args:
        context: A `Context`, or anything that its constructor takes.
        min_count: The minimum number of objects of a concept. Above 0 the lower part is missing, and a method that
            would return a concept there returns None.

    Attributes:
        context, min_count: As given.

    Raises:
        LimitError: The lattice would exceed the memory budget. The message names a count that fits.

    Example:
        >>> import fastfca as ff
        >>> lattice = ff.Lattice({"tea": ["hot", "caffeine"], "cola": ["cold", "caffeine"]})
        >>> lattice.intent(lattice.join(lattice.object_concept("tea"), lattice.object_concept("cola")))
        ['caffeine']
    """

    def meet(self, *concepts: int) -> int | None:
        """Return the greatest concept below all of these."""
        positions = self._intents.find_entry_positions(self._validate_concepts(concepts))
        return self._find_closure(np.unique(self._intents.indices[positions]))

    def join(self, *concepts: int) -> int | None:
        """Return the least concept above all of these."""
        return self._intent_index.find(intersect_rows(self._intents, self._validate_concepts(concepts)))

    def stability(self, exact: bool = False) -> pl.DataFrame:
        """Return `concepts` with the columns stability_low and stability_high (Buzmakov, Kuznetsov & Napoli 2014).

        They bound the fraction of a concept's subsets of objects that have its intent. A value near 1 means that the
        concept does not depend on a few objects.

        Args:
            exact: Whether to add that fraction itself, as the column stability. It does not depend on `min_count`.

        Example:
            >>> import fastfca as ff
            >>> lattice = ff.Lattice({"tea": ["hot", "sweet"], "cola": ["sweet"], "juice": ["sweet"]})
            >>> lattice.stability(exact=True)["stability"].to_list()
            [0.75, 1.0]
        """
        lower_bounds, upper_bounds = self._compute_stability_bounds()
        columns = [pl.Series("stability_low", lower_bounds), pl.Series("stability_high", upper_bounds)]
        if validate_choice("exact", exact, (False, True)):
            with start_job("Computing stability") as job:
                stabilities = kernels.compute_stability(job, self._table.rows, self._intents)
            # Rounding must not take a value outside its bounds.
            columns.append(pl.Series("stability", stabilities.clip(lower_bounds, upper_bounds)))
        return self.concepts.hstack(columns)

    def find_generators(self) -> pl.DataFrame:
        """Find the minimal generators: the sets of attributes that have a concept's extent, and no subset of which has.

        Returns:
            The columns concept and generator, by concept and then shortest first.

        Raises:
            LimitError: The result would exceed the memory budget.

        Example:
            >>> import fastfca as ff
            >>> ff.Lattice({"tea": ["hot", "sweet"], "cola": ["sweet"]}).find_generators().rows()
            [(0, []), (1, ['hot'])]
        """
        with start_job("Finding generators", "Raise `min_count=`") as job:
            generators = kernels.find_generators(job, self._intents, self._upper_covers)
            generator_column = self._table.attributes.to_list_series("generator", generators.attributes)
        return pl.DataFrame([pl.Series("concept", generators.concepts), generator_column])

    def mine_rules(self, min_confidence: float = 0.0) -> "Rules":
        """Find the Luxenburger basis: for each edge, the rule from the upper intent to what the lower one adds.

        An edge from an empty intent, or to a concept without objects, gives no rule.

        Args:
            min_confidence: The minimum fraction of the upper concept's objects that the lower one has.

        Returns:
            The rules, ranked by lift_low.

        Raises:
            LimitError: The result would exceed the memory budget.

        Example:
            >>> import fastfca as ff
            >>> rules = ff.Lattice({"tea": ["hot", "sweet"], "cola": ["sweet"]}).mine_rules()
            >>> rules.frame.select("antecedent", "consequent", "confidence").rows()
            [(['sweet'], ['hot'], 0.5)]
        """
        from .luxenburger import mine_luxenburger_rules

        min_confidence = validate_number("min_confidence", min_confidence, 0, 1)
        intents = CountedItemsets(self._intents, self._counts)
        return mine_luxenburger_rules(self._table, intents, self._lower_covers, self.min_count, min_confidence)

    def save(self, path: StrPath) -> None:
        """Write the lattice and its context to one file, for `fastfca.load`.

        Raises:
            InputError: `path` cannot be written.
        """
        save_archive(self._to_archive(), path)

    def _build(self) -> tuple[CountedItemsets, Csr]:
        miner = ConceptMiner(self._table.rows, self.min_count)
        memory_hint = partial(miner.format_memory_hint, size_factor=_LATTICE_SIZE_FACTOR)
        with start_job("Building the lattice", memory_hint) as job:
            intents = miner.mine_intents(job)
            return intents, compute_lower_covers(job, self._table.rows, intents, self.min_count)

    def _compute_stability_bounds(self) -> tuple[Float64Array, Float64Array]:
        covers = self._lower_covers
        upper_concepts = expand_row_indices(covers.indptr)
        # For each edge, the fraction of the upper extent's subsets that lie within the lower extent.
        count_differences = self._counts[covers.indices] - self._counts[upper_concepts]
        fractions = np.exp2(count_differences.astype(np.float64))
        max_fractions = np.zeros(len(self))
        np.maximum.at(max_fractions, upper_concepts, fractions)
        lower_bounds = 1 - np.bincount(upper_concepts, fractions, len(self))
        if self.min_count:
            # Any other attribute may lead to a neighbour just below the minimum count.
            other_attribute_counts = self._intents.column_count - self._intents.row_lengths - covers.row_lengths
            lower_bounds = lower_bounds - other_attribute_counts * np.exp2(self.min_count - 1.0 - self._counts)
        return np.maximum(lower_bounds, 0), 1 - max_fractions

    def _validate_concepts(self, concepts: tuple[int, ...]) -> Int32Array:
        return np.array([self._validate_concept(concept) for concept in concepts], np.int32)

    def _to_archive(self) -> Archive:
        return pack_lattice(self._table.to_incidence(), self.min_count)

    def __getstate__(self) -> bytes:
        return serialize_archive(self._to_archive())

    def __setstate__(self, state: object) -> None:
        vars(self).update(vars(restore_pickled(state, load_lattice)))


def load_lattice(archive: Archive) -> Lattice:
    incidence, min_count = unpack_lattice(archive)
    return Lattice(Context(incidence), min_count)
