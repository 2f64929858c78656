"""Sorting, counting, gathering and dictionary encoding."""

import math
import re
import statistics
from collections import Counter
from itertools import chain
from typing import Any

from ...array_types import Array, Float64Array, Int32Array
from ...csr import Csr, build_indptr
from ...kernel_types import CooGrouping, IntegerFactorization, Job, ListFactorization
from .conversion import to_float64_array, to_int32_array, to_int64_array

#: A string with a surrogate has no UTF-8 encoding, so the Rust core does not treat it as a plain string.
SURROGATE_PATTERN = re.compile(r"[\ud800-\udfff]")


def argsort_rows(job: Job, csr: Csr) -> Int32Array:
    rows = list(csr.iter_rows())
    return to_int32_array(sorted(range(len(rows)), key=rows.__getitem__))


def compute_group_medians(job: Job, group_indices: Int32Array, values: Float64Array, group_count: int) -> Float64Array:
    groups: list[list[float]] = [[] for _ in range(group_count)]
    for group_index, value in zip(group_indices.tolist(), values.tolist(), strict=True):
        if not math.isnan(value):
            groups[group_index].append(value)
    return to_float64_array(statistics.median(group) if group else math.nan for group in groups)


def coo_to_csr(job: Job, row_indices: Int32Array, column_indices: Int32Array, row_count: int) -> CooGrouping:
    pairs = list(zip(row_indices.tolist(), column_indices.tolist(), strict=True))
    permutation = sorted(range(len(pairs)), key=pairs.__getitem__)
    sorted_pairs = [pairs[position] for position in permutation]
    distinct_pairs = list(dict.fromkeys(sorted_pairs))
    row_lengths = Counter(row for row, _ in distinct_pairs)
    indptr = build_indptr(to_int32_array(row_lengths[row] for row in range(row_count)))
    if pairs == distinct_pairs:
        return CooGrouping(indptr=indptr, indices=None, permutation=None, duplicate_positions=None)
    duplicate_positions = (
        position for position in range(1, len(pairs)) if sorted_pairs[position] == sorted_pairs[position - 1]
    )
    return CooGrouping(
        indptr=indptr,
        indices=to_int32_array(column for _, column in distinct_pairs),
        permutation=to_int32_array(permutation),
        duplicate_positions=to_int32_array(duplicate_positions),
    )


def count_occurrences(job: Job, indices: Int32Array, index_count: int) -> Int32Array:
    counts = Counter(indices.tolist())
    return to_int32_array(counts[index] for index in range(index_count))


def factorize_integers(job: Job, values: Array) -> IntegerFactorization:
    integers = values.tolist()
    uniques = sorted(set(integers))
    code_by_value = {value: code for code, value in enumerate(uniques)}
    codes = to_int32_array(code_by_value[value] for value in integers)
    return IntegerFactorization(uniques=to_int64_array(uniques), codes=codes)


def factorize_lists(rows: list[Any]) -> ListFactorization:
    for row in rows:
        if isinstance(row, str | bytes):
            raise TypeError(f"each element of rows must be a collection of items, not the string {row!r}")
    item_lists = [list(row) for row in rows]
    items = list(chain.from_iterable(item_lists))
    has_only_strings = all(type(item) is str and not SURROGATE_PATTERN.search(item) for item in items)
    uniques = sorted(set(items)) if has_only_strings else list(dict.fromkeys(items))
    code_by_item = {item: code for code, item in enumerate(uniques)}
    return ListFactorization(
        uniques=uniques,
        indptr=build_indptr(to_int32_array(map(len, item_lists))),
        codes=to_int32_array(map(code_by_item.__getitem__, items)),
        is_sorted_strings=has_only_strings,
    )


def gather(job: Job, values: Array, indices: Int32Array) -> Array:
    return values[indices]


def subtract_rows(job: Job, minuend: Csr, subtrahend: Csr) -> Csr:
    row_pairs = zip(minuend.iter_rows(), subtrahend.iter_rows(), strict=True)
    return Csr.from_rows((set(left) - set(right) for left, right in row_pairs), minuend.column_count)


def take_rows(job: Job, csr: Csr, row_indices: Int32Array) -> Csr:
    rows = list(csr.iter_rows())
    return Csr.from_rows((rows[row_index] for row_index in row_indices.tolist()), csr.column_count)
