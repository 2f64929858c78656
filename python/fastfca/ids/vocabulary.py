"""`Vocabulary`: the map between the caller's ids and dense indices."""

from collections.abc import Iterable, Mapping
from contextlib import suppress
from functools import cached_property
from itertools import count
from typing import Any

import numpy as np
import polars as pl

from ..array_types import Array, BoolArray, Int32Array
from ..backend.array_ops import factorize, find_sorted, gather, invert_permutation
from ..backend.csr_ops import build_csr
from ..csr import Csr, expand_row_indices
from ..errors import InputError, UnknownIdError
from ..input_types import Id
from ..messages import format_value, format_values
from ..tables.series import to_series
from .id_column import IdColumn
from .normalization import is_plain_integer, normalize_nfc
from .precision import require_unrounded
from .to_polars import SeriesBuilder

# Values of these types can be looked up as they are, without normalization.
_CANONICAL_TYPES = frozenset({int, str, np.int64, np.int32, np.str_})
# For fewer ids, a dictionary lookup of each is faster than building a column.
_DICTIONARY_LOOKUP_MAX_LENGTH = 1024
# Other threads can take the GIL only between two chunks, so a chunk takes about a millisecond.
_DICTIONARY_CHUNK_LENGTH = 1 << 14


class IdTypeError(UnknownIdError):
    """An id is text where the known ids are integers, or the reverse."""

    def __init__(self, subject: str, reason: str) -> None:
        super().__init__(f"unknown {subject}: {reason}")
        self.subject = subject
        self.reason = reason


class CommandLineIds(list[str]):
    """Ids from a shell, which has only strings."""

    def resolve(self, vocabulary: Vocabulary) -> list[Id]:
        """Return the ids, with each plain integer converted if the vocabulary's ids are integers."""
        if vocabulary.is_text:
            return list(self)
        return [int(text) if is_plain_integer(text) else text for text in self]


class Vocabulary:
    """Distinct ids, all integers or all strings. They ascend unless they were given in an order or extended.

    The methods take `kind`, such as "user" or "item", for their error messages.
    """

    def __init__(self, values: Array) -> None:
        self.values = values

    @classmethod
    def from_ordered(cls, names: Iterable[Any], kind: str, from_text: bool = False) -> Vocabulary:
        """Build a vocabulary that keeps the order given, such as that of the names of rows or columns."""
        column = IdColumn(to_series(names), from_text)
        if column.is_missing.any():
            raise InputError(f"{kind} number {np.flatnonzero(column.is_missing)[0] + 1} has no name")
        sorted_ids, codes = column.factorize()
        require_unrounded(sorted_ids, "the names", kind)
        if len(sorted_ids) < len(codes):
            repeated_ids = sorted_ids[np.bincount(codes) > 1].tolist()
            raise InputError(f"there is more than one {kind} {format_values(repeated_ids)}")
        return cls(sorted_ids[codes])

    def __len__(self) -> int:
        return len(self.values)

    def __reduce__(self) -> tuple[Any, ...]:
        # The cached properties are not worth pickling.
        return Vocabulary, (self.values,)

    @property
    def is_text(self) -> bool:
        return bool(self.values.dtype == object)

    @cached_property
    def index_by_id(self) -> dict[Any, int]:
        index_by_id: dict[Any, int] = {}
        for start in range(0, len(self), _DICTIONARY_CHUNK_LENGTH):
            index_by_id.update(zip(self.values[start : start + _DICTIONARY_CHUNK_LENGTH].tolist(), count(start)))
        return index_by_id

    @cached_property
    def sort_order(self) -> Array:
        """The indices in ascending order of id."""
        return np.argsort(self.values, kind="stable")

    @cached_property
    def sorted_values(self) -> Array:
        return self.values[self.sort_order]

    @cached_property
    def ranks(self) -> Int32Array:
        """Each id's position in `sorted_values`."""
        return invert_permutation(self.sort_order)

    # Looking up ids

    def find(self, other: Vocabulary) -> Int32Array:
        """Return the index here of each id of `other`, or -1."""
        if other.is_text != self.is_text or len(self) == 0:
            return np.full(len(other), -1, np.int32)
        if self.is_text:
            indices = (self.index_by_id.get(value, -1) for value in other.values.tolist())
            return np.fromiter(indices, np.int32, len(other))
        ranks = find_sorted(self.sorted_values, other.values)
        return np.where(ranks < 0, -1, self.sort_order[ranks]).astype(np.int32)

    def match(self, other: Vocabulary) -> Int32Array:
        """As `find`, for the ids of another table, which may have been read as the other type."""
        return other.convert_type(self).find(self.convert_type(other))

    def get_indices(self, ids: Any, kind: str, strict: bool = True) -> Int32Array:
        """Return the indices of one id or many. An unknown id raises `UnknownIdError` or, if not `strict`, gets -1."""
        if isinstance(ids, Mapping):
            raise InputError(f"expected one {kind} or many, not a mapping")
        if is_one_id(ids):
            ids = [ids]
        indices = self._look_up_few(ids)
        if indices is not None:
            return indices
        column = IdColumn(to_series(ids))
        if column.is_missing.any():
            raise UnknownIdError(f"an empty value is not a known {kind}")
        requested, codes = encode_ids(column)
        self.require_same_type(requested, kind)
        indices = self.find(requested)
        if strict and (indices < 0).any():
            raise UnknownIdError(f"unknown {kind} {format_values(requested.values[indices < 0].tolist())}")
        return indices[codes]

    def _look_up_few(self, ids: Any) -> Int32Array | None:
        """The fast path of `get_indices`. Return None unless the ids are few, canonical and all known."""
        if isinstance(ids, np.ndarray):
            if ids.dtype.kind not in "iUO" or ids.ndim != 1 or len(ids) >= _DICTIONARY_LOOKUP_MAX_LENGTH:
                return None
            ids = ids.tolist()
        if not isinstance(ids, list | range) or len(ids) >= _DICTIONARY_LOOKUP_MAX_LENGTH:
            return None
        if _CANONICAL_TYPES.issuperset(map(type, ids)):
            with suppress(KeyError):
                return np.fromiter(map(self.index_by_id.__getitem__, ids), np.int32, len(ids))
        return None

    def get_index(self, one_id: Any, kind: str) -> int:
        """As `get_indices`, for one id."""
        if type(one_id) in _CANONICAL_TYPES and one_id in self.index_by_id:
            return self.index_by_id[one_id]
        return int(self.get_indices(one_id, kind)[0])

    def mask_items(self, ids_or_labels: Any, labels: list[str] | None) -> BoolArray:
        """Flag the items with these ids or labels. A string that is both is taken as the id."""
        if isinstance(ids_or_labels, CommandLineIds):
            ids_or_labels = ids_or_labels.resolve(self)
        known_labels = set(labels or ())
        requested_labels = []
        requested_ids = []
        for name in to_id_list(ids_or_labels):
            if isinstance(name, str) and normalize_nfc(name) in known_labels and name not in self.index_by_id:
                requested_labels.append(normalize_nfc(name))
            else:
                self._reject_partial_name(name, labels)
                requested_ids.append(name)
        mask = np.isin(np.array(labels, object), requested_labels) if requested_labels else np.zeros(len(self), bool)
        mask[self.get_indices(requested_ids, "item")] = True
        return mask

    def _reject_partial_name(self, name: object, labels: list[str] | None) -> None:
        """Raise `UnknownIdError`, with suggestions, for an unknown string that is part of some labels or ids."""
        if not isinstance(name, str) or normalize_nfc(name) in self.index_by_id:
            return
        names = labels or (self.values.tolist() if self.is_text else [])
        similar_names = [other for other in names if name.casefold() in other.casefold()]
        if similar_names:
            hint = f"Some that are like it: {format_values(similar_names)}"
            raise UnknownIdError(f"unknown item {format_value(name)}", hint=hint)

    def require_same_type(self, other: Vocabulary, kind: str) -> None:
        if len(other) == 0 or len(self) == 0 or other.is_text == self.is_text:
            return
        other_ids = other.values.tolist()
        # An id that is not all digits shows best why the ids are text.
        example = next((value for value in other_ids if not str(value).isdecimal()), other_ids[0])
        if self.is_text:
            reason = f"it is an integer, but the {kind} ids are text"
        else:
            reason = f"it is text, but the {kind} ids are integers"
        raise IdTypeError(f"{kind} {format_value(example)}", reason)

    # Deriving vocabularies

    def convert_type(self, other: Vocabulary) -> Vocabulary:
        """Return `other` as strings if these are strings. A table whose ids are all digits was read as integers."""
        if self.is_text and not other.is_text:
            return Vocabulary(other.values.astype(str).astype(object))
        return other

    def extend(self, other: Vocabulary, kind: str) -> tuple[Vocabulary, Int32Array]:
        """Return these ids followed by the new ones of `other`, and the index of each id of `other`."""
        other = self.convert_type(other)
        self.require_same_type(other, kind)
        indices = self.find(other)
        is_new = indices < 0
        if not is_new.any():
            return self, indices
        indices[is_new] = len(self) + np.arange(np.count_nonzero(is_new))
        return Vocabulary(np.concatenate([self.values, other.values[is_new]])), indices

    def compact(self, indices: Array) -> tuple[Vocabulary, Int32Array]:
        """Return only the ids that `indices` refers to, ascending, and the corresponding indices into those."""
        used_ranks, new_indices = factorize(gather(self.ranks, indices))
        return Vocabulary(self.sorted_values[used_ranks]), new_indices

    # From indices to ids

    @cached_property
    def _series_builder(self) -> SeriesBuilder:
        return SeriesBuilder(self.values)

    @property
    def int32_ids(self) -> Int32Array | None:
        """The ids as `int32`, if they are integers that fit."""
        return self._series_builder.int32_ids

    def to_ids(self, indices: Array) -> list[Id]:
        return list(self.values[indices].tolist())

    def to_series(self, name: str, indices: Array) -> pl.Series:
        return self._series_builder.build_id_column(name, indices)

    def to_list_series(self, name: str, rows: Csr, has_int32_ids: bool = False) -> pl.Series:
        """Return a list of ids for each row. With `has_int32_ids`, `rows` already holds values of `int32_ids`."""
        return self._series_builder.build_list_column(name, rows, has_int32_ids)

    def to_sorted_list_series(self, name: str, rows: Csr) -> pl.Series:
        """As `to_list_series`, with each list ascending even if the vocabulary does not."""
        rank_rows = build_csr(expand_row_indices(rows.indptr), self.ranks[rows.indices], (rows.row_count, len(self)))
        return Vocabulary(self.sorted_values).to_list_series(name, rank_rows)

    def to_record_series(self, name: str, indptr: Array, **fields: Array) -> pl.Series:
        """Return a list of records for each row. The first of `fields` holds indices, and becomes ids."""
        return self._series_builder.build_record_column(name, indptr, fields)


def is_one_id(value: object) -> bool:
    return type(value) in _CANONICAL_TYPES or isinstance(value, str | bytes) or not isinstance(value, Iterable)


def to_id_list(ids: Any) -> list[Any]:
    """Return one id or many as a list."""
    return [ids] if is_one_id(ids) else list(ids)


def encode_ids(column: IdColumn, row_mask: BoolArray | None = None) -> tuple[Vocabulary, Int32Array]:
    """Return the ascending ids of the selected rows, which must not be missing, and each row's index among them."""
    values, codes = column.factorize(row_mask)
    return Vocabulary(values), codes
