"""Subgroup discovery."""

from collections.abc import Iterator
from itertools import islice, pairwise

import numpy as np

from ...csr import Csr, expand_row_indices
from ...kernel_types import BinnedTable, Job, SubgroupConfig, Subgroups
from ..algorithms.formal_context import Bitset, to_bitset
from ..algorithms.subgroups import Condition, SubgroupSearch
from .conversion import to_int32_array
from .runtime import check_memory


def find_subgroups(job: Job, table: BinnedTable, config: SubgroupConfig) -> Subgroups:
    bins = [0] * int(table.attribute_starts[-1])
    entry_bins = table.attribute_starts[expand_row_indices(table.columns.indptr)] + table.bins
    for object_index, bin_index in zip(table.columns.indices.tolist(), entry_bins.tolist(), strict=True):
        bins[bin_index] |= 1 << object_index
    positives = to_bitset(np.flatnonzero(table.is_positive).tolist())
    conditions = []
    for condition in _iter_conditions(table, bins):
        conditions.append(condition)
        check_memory(job, len(conditions))
    search = SubgroupSearch(conditions, bins, positives, len(table.is_positive))
    patterns = list(islice(search.iter_diverse_patterns(config.max_attributes, config.max_overlap), config.top))
    extents = list(map(search.compute_extent, patterns))
    return Subgroups(
        low_bins=Csr.from_rows(([condition.low for condition in pattern] for pattern in patterns), len(bins)),
        high_bins=Csr.from_rows(([condition.high for condition in pattern] for pattern in patterns), len(bins)),
        counts=to_int32_array(extent.bit_count() for extent in extents),
        positive_counts=to_int32_array((extent & positives).bit_count() for extent in extents),
        max_attributes=config.max_attributes,
    )


def _iter_conditions(table: BinnedTable, bins: list[Bitset]) -> Iterator[Condition]:
    for attribute, (start, end) in enumerate(pairwise(table.attribute_starts.tolist())):
        for low in range(start, end):
            objects = 0
            for high in range(low, end if table.is_ordered[attribute] else low + 1):
                objects |= bins[high]
                yield Condition(attribute, low, high, objects)
