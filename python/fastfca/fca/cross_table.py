"""`CrossTable`: the incidence relation behind a `Context`, and its two derivation operators."""

from functools import cached_property
from typing import NamedTuple

import numpy as np
import polars as pl

from ..array_types import Array
from ..backend.array_ops import invert_permutation
from ..backend.csr_ops import build_csr, transpose_csr
from ..backend.job import check_memory
from ..backend.progress import track_progress
from ..csr import Csr, expand_row_indices
from ..ids.vocabulary import Vocabulary
from ..ingest.grid import build_names, number_repeated_names
from ..kernel_types import CountedItemsets


class Incidence(NamedTuple):
    """Objects and attributes in the order given, and the two indices of each cross."""

    objects: Vocabulary
    attributes: Vocabulary
    object_indices: Array
    attribute_indices: Array


def build_named_incidence(
    objects: list[str], attributes: list[str], object_indices: Array, attribute_indices: Array, source: str
) -> Incidence:
    """Return the incidence of a file that lists its names, any of which may repeat."""
    object_ids = build_names(number_repeated_names(objects, "object", source), "object", source)
    attribute_ids = build_names(number_repeated_names(attributes, "attribute", source), "attribute", source)
    return Incidence(object_ids, attribute_ids, object_indices, attribute_indices)


class CrossTable:
    """Objects and attributes are indexed in ascending order of name, so that ascending indices give sorted results."""

    def __init__(self, incidence: Incidence) -> None:
        self.objects = Vocabulary(incidence.objects.sorted_values)
        self.attributes = Vocabulary(incidence.attributes.sorted_values)
        #: The indices in the order given, which files keep.
        self.object_order = incidence.objects.ranks
        self.attribute_order = incidence.attributes.ranks
        #: Each object's attributes.
        self.rows = build_csr(
            self.object_order[incidence.object_indices],
            self.attribute_order[incidence.attribute_indices],
            (len(self.objects), len(self.attributes)),
        )

    @cached_property
    def columns(self) -> Csr:
        """Each attribute's objects."""
        return transpose_csr(self.rows)

    def compute_intent(self, object_indices: Array) -> Array:
        return intersect_rows(self.rows, object_indices)

    def compute_extent(self, attribute_indices: Array) -> Array:
        return intersect_rows(self.columns, attribute_indices)

    def to_incidence(self) -> Incidence:
        objects = Vocabulary(self.objects.values[self.object_order])
        attributes = Vocabulary(self.attributes.values[self.attribute_order])
        object_indices = objects.sort_order[expand_row_indices(self.rows.indptr)]
        return Incidence(objects, attributes, object_indices, attributes.sort_order[self.rows.indices])

    def select(self, object_indices: Array, attribute_indices: Array) -> Incidence:
        """Return the subcontext of these distinct objects and attributes, in this order."""
        new_indices = np.full(len(self.attributes), -1, np.int32)
        new_indices[attribute_indices] = np.arange(len(attribute_indices))
        rows = self.rows.take_rows(object_indices)
        rows = rows.filter_entries(new_indices[rows.indices] >= 0)
        objects = Vocabulary(self.objects.values[object_indices])
        attributes = Vocabulary(self.attributes.values[attribute_indices])
        return Incidence(objects, attributes, expand_row_indices(rows.indptr), new_indices[rows.indices])

    def equals(self, other: CrossTable) -> bool:
        """Whether both have the same names and crosses, in any order."""
        return (
            np.array_equal(self.rows.indptr, other.rows.indptr)
            and np.array_equal(self.rows.indices, other.rows.indices)
            and self.objects.values.tolist() == other.objects.values.tolist()
            and self.attributes.values.tolist() == other.attributes.values.tolist()
        )

    def describe(self) -> str:
        rows = self.rows
        return f"<Context: {rows.row_count:,} objects, {rows.column_count:,} attributes, {len(rows.indices):,} crosses>"

    def build_frame(self) -> pl.DataFrame:
        """Return the table of `Context.to_frame`."""
        object_count = len(self.objects)
        # polars stores a flag in one bit.
        check_memory(object_count * len(self.attributes) // 8, "The cross table", "Select fewer objects or attributes")
        attribute_names = list(map(str, self.attributes.values.tolist()))
        object_column = "object"
        while object_column in attribute_names:
            object_column += "_"
        columns = {object_column: self.objects.to_series(object_column, self.object_order)}
        row_indices = invert_permutation(self.object_order)
        for attribute in track_progress(self.attribute_order.tolist(), "Building the table", len(self.attributes)):
            crosses = np.zeros(object_count, bool)
            crosses[row_indices[self.columns.get_row(attribute)]] = True
            columns[attribute_names[attribute]] = pl.Series(crosses)
        return pl.DataFrame(columns)

    def build_concept_frame(self, intents: CountedItemsets) -> pl.DataFrame:
        intent_column = self.attributes.to_list_series("intent", intents.itemsets)
        return pl.DataFrame([intent_column, pl.Series("count", intents.counts.astype(np.int64))])


def intersect_rows(csr: Csr, row_indices: Array) -> Array:
    """Return the columns that all these rows have. A row may repeat, and no rows give every column."""
    columns = csr.indices[csr.find_entry_positions(row_indices)]
    occurrence_counts = np.bincount(columns, minlength=csr.column_count)
    return np.flatnonzero(occurrence_counts == len(row_indices))
