"""Closing a set of attributes under implications."""

from typing import NamedTuple

import numpy as np
import polars as pl

from ..array_types import Array
from ..csr import build_indptr, expand_row_indices
from ..errors import ArgumentError
from ..ids.id_column import IdColumn
from ..ids.vocabulary import Vocabulary, encode_ids, to_id_list
from ..input_types import DataFrameLike, Id, OneOrManyIds
from ..tables.frames import frame_to_table, is_frame
from ..tables.series import to_series

_SIDE_NAMES = ("premise", "conclusion")


class _SideEntries(NamedTuple):
    """The attributes on one side of all implications, as parallel arrays."""

    implication_indices: Array
    attribute_indices: Array


def close(attributes: OneOrManyIds, implications: DataFrameLike) -> list[Id]:
    """Return the closure of some attributes: those, and all that follow from them.

    Args:
        attributes: One attribute or many. They need not occur in the implications.
        implications: A table with the list columns premise and conclusion, as `Context.implications` returns.

    Returns:
        The attributes, ascending.

    Raises:
        InputError: `implications` lacks those columns.
        UnknownIdError: The attributes are integers and those of the implications are text, or the reverse.

    Example:
        >>> import fastfca as ff
        >>> context = ff.Context({"tea": ["hot", "sweet"], "cola": ["sweet"], "water": []})
        >>> ff.close("hot", context.implications())
        ['hot', 'sweet']
    """
    frame = to_implication_frame(implications)
    if frame is None:
        raise ArgumentError("implications", "must be a table with the list columns premise and conclusion")
    column = IdColumn(to_series(to_id_list(attributes)))
    start_attributes, _ = encode_ids(column, ~column.is_missing)
    vocabulary, premises = _encode_side(frame["premise"], start_attributes)
    vocabulary, conclusions = _encode_side(frame["conclusion"], vocabulary)

    # The vocabulary begins with the start attributes.
    is_in_closure = np.arange(len(vocabulary)) < len(start_attributes)
    while True:
        is_unmet = ~is_in_closure[premises.attribute_indices]
        unmet_counts = np.bincount(premises.implication_indices[is_unmet], minlength=frame.height)
        is_applicable = unmet_counts == 0
        implied_attributes = conclusions.attribute_indices[is_applicable[conclusions.implication_indices]]
        if is_in_closure[implied_attributes].all():
            return sorted(vocabulary.values[is_in_closure].tolist())
        is_in_closure[implied_attributes] = True


def to_implication_frame(data: object) -> pl.DataFrame | None:
    """Return the list columns premise and conclusion of any dataframe, or None if `data` does not have them."""
    if not is_frame(data):
        return None
    table = frame_to_table(data)
    names = table.names or []
    if not all(name in names for name in _SIDE_NAMES):
        return None
    sides = table.read_columns([names.index(name) for name in _SIDE_NAMES])
    if not all(side.dtype == pl.List for side in sides):
        return None
    return pl.DataFrame(dict(zip(_SIDE_NAMES, sides, strict=True)))


def _encode_side(side: pl.Series, vocabulary: Vocabulary) -> tuple[Vocabulary, _SideEntries]:
    """Return the vocabulary, extended by the attributes of a list column, and that column's entries."""
    side_attributes, codes = encode_ids(IdColumn(side.explode(empty_as_null=False, keep_nulls=False)))
    side_attributes.require_same_type(vocabulary, "attribute")
    if len(vocabulary) == 0:
        # An empty vocabulary has no id type of its own to keep.
        vocabulary = side_attributes
        attribute_indices = codes
    else:
        vocabulary, index_by_code = vocabulary.extend(side_attributes, "attribute")
        attribute_indices = index_by_code[codes]
    implication_indices = expand_row_indices(build_indptr(side.list.len().to_numpy()))
    return vocabulary, _SideEntries(implication_indices, attribute_indices)
