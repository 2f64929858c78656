"""Background knowledge: implications that the user states, as attribute indices."""

from collections.abc import Iterable, Mapping
from typing import Any, NamedTuple

import numpy as np

from ..array_types import Array
from ..backend.csr_ops import build_csr
from ..backend.dispatch import kernels
from ..backend.job import start_job
from ..csr import Csr, build_indptr, expand_row_indices
from ..errors import ArgumentError
from ..ids.vocabulary import Vocabulary, is_one_id, to_id_list
from ..input_types import DataFrameLike, OneOrManyIds
from ..messages import format_value, format_values
from ..tables.frames import is_frame
from .cross_table import CrossTable
from .implications import to_implication_frame
from .row_sets import add_to_rows

#: A table with the list columns premise and conclusion, or (premise, conclusion) pairs.
type BackgroundLike = DataFrameLike | Iterable[tuple[OneOrManyIds, OneOrManyIds]]

_MAX_LISTED_ATTRIBUTES = 10


class Implications(NamedTuple):
    premises: Csr
    conclusions: Csr

    def find_violated(self, attribute_indices: Array) -> int | None:
        """Return the first implication that does not hold for an object with these attributes."""
        is_absent = np.ones(self.premises.column_count)
        is_absent[attribute_indices] = 0
        is_violated = (self.premises.sum_rows(is_absent) == 0) & (self.conclusions.sum_rows(is_absent) > 0)
        return int(is_violated.argmax()) if is_violated.any() else None

    def format_implication(self, index: int, attributes: Vocabulary) -> str:
        premise, conclusion = (attributes.to_ids(side.get_row(index)) for side in self)
        return f"{format_attribute_set(premise)} → {format_attribute_set(conclusion)}"


def format_attribute_set(names: list[Any]) -> str:
    return f"{{{format_values(names, _MAX_LISTED_ATTRIBUTES)}}}"


def parse_background(background: BackgroundLike | None, table: CrossTable) -> Implications | None:
    """Return the implications, or None if there are none. Raise `InputError` unless they all hold in `table`."""
    pairs = [] if background is None else _list_pairs(background)
    if not pairs:
        return None
    implications = Implications(*(_encode_side(side, table.attributes) for side in zip(*pairs, strict=True)))
    validate_background(implications, table)
    return implications


def validate_background(implications: Implications, table: CrossTable) -> None:
    premises, conclusions = implications
    with start_job("Checking the background") as job:
        unions = add_to_rows(job, premises, np.arange(premises.row_count), conclusions)
        counts = kernels.count_itemsets(job, table.rows, Csr.concatenate([premises, unions]))
    premise_counts, union_counts = counts.reshape(2, -1)
    if (premise_counts == union_counts).all():
        return
    index = int((premise_counts != union_counts).argmax())
    counterexamples = np.setdiff1d(
        table.compute_extent(premises.get_row(index)), table.compute_extent(unions.get_row(index))
    )
    implication = implications.format_implication(index, table.attributes)
    names = format_values(table.objects.to_ids(counterexamples))
    raise ArgumentError("background", f"has {implication}, which does not hold for {names}")


def _list_pairs(background: Any) -> list[list[Any]]:
    frame = to_implication_frame(background)
    if frame is not None:
        return list(map(list, zip(frame["premise"].to_list(), frame["conclusion"].to_list(), strict=True)))
    requirement = "must be (premise, conclusion) pairs, or a table with those list columns"
    if is_one_id(background) or is_frame(background):
        raise ArgumentError("background", requirement)
    pairs = list(map(to_id_list, background.items() if isinstance(background, Mapping) else background))
    for pair in pairs:
        if len(pair) != 2:
            raise ArgumentError("background", f"{requirement}, but has {format_value(pair)}")
    return pairs


def _encode_side(sides: tuple[Any, ...], attributes: Vocabulary) -> Csr:
    name_lists = list(map(to_id_list, sides))
    indices = attributes.get_indices([name for names in name_lists for name in names], "attribute")
    row_indices = expand_row_indices(build_indptr(np.array(list(map(len, name_lists)))))
    return build_csr(row_indices, indices, (len(sides), len(attributes)))
