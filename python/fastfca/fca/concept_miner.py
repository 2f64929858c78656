"""Mining concepts, which are the closed itemsets of a context with its top and bottom, and their edges."""

from functools import partial

import numpy as np
import polars as pl

from ..array_types import MAX_INDEX
from ..backend.dispatch import kernels
from ..backend.job import start_job
from ..csr import Csr, build_indptr
from ..itemsets.item_metadata import ItemMetadata
from ..itemsets.memory_estimates import suggest_min_count
from ..itemsets.miner import LocalMiner
from ..itemsets.search_config import build_search_config
from ..kernel_types import CountedItemsets, Job
from .cross_table import CrossTable

# For the memory hint: this many objects of an extent take about the memory of a concept's intent.
_OBJECTS_PER_INTENT_SIZE = 8


class ConceptMiner:
    def __init__(self, rows: Csr, min_count: int) -> None:
        self._rows = rows
        self._min_count = min_count
        self._miner = LocalMiner(rows, ItemMetadata.from_shape(rows))
        self._config = build_search_config(self._miner.item_counts, "closed", max(min_count, 1), MAX_INDEX)

    def mine_intents(self, job: Job) -> CountedItemsets:
        """Return the intents and their counts. Every concept comes before those below it."""
        object_count = self._rows.row_count
        attribute_count = self._rows.column_count
        parts = []
        # The miner reports neither the empty itemset nor one that no object has.
        has_empty_top_intent = not (self._miner.item_counts == object_count).any()
        if has_empty_top_intent and object_count >= max(self._min_count, 1):
            parts.append(self._build_single_intent(range(0), object_count))
        parts.append(self._miner.mine(job, self._config, self._config.item_order))
        has_empty_bottom_extent = not (self._rows.row_lengths == attribute_count).any()
        if has_empty_bottom_extent and self._min_count == 0:
            parts.append(self._build_single_intent(range(attribute_count), 0))
        return CountedItemsets.concatenate(parts)

    def format_memory_hint(self, job: Job, size_factor: int = 1, extra_bytes: int = 0) -> str:
        """Name a count that fits, if a concept takes `size_factor` times its intent's memory, plus `extra_bytes`."""
        job = job._replace(memory_budget=job.memory_budget // size_factor)
        return suggest_min_count(self._miner, self._config, job, extra_bytes=extra_bytes)

    def _build_single_intent(self, attributes: range, count: int) -> CountedItemsets:
        return CountedItemsets(Csr.from_rows([attributes], self._rows.column_count), np.array([count], np.int32))


def mine_concept_frame(table: CrossTable, min_count: int, has_extents: bool) -> pl.DataFrame:
    """Return the table of `Context.concepts`."""
    miner = ConceptMiner(table.rows, min_count)
    size_factor = 1
    if has_extents:
        size_factor += table.rows.row_count // _OBJECTS_PER_INTENT_SIZE
    with start_job("Finding concepts", partial(miner.format_memory_hint, size_factor=size_factor)) as job:
        intents = miner.mine_intents(job)
        frame = table.build_concept_frame(intents)
        if not has_extents:
            return frame
        extents = kernels.compute_tidsets(job, table.rows, intents.itemsets)
        return frame.hstack([table.objects.to_list_series("extent", extents)])


def compute_lower_covers(job: Job, rows: Csr, intents: CountedItemsets, min_count: int) -> Csr:
    """The kernel takes only concepts that have objects. A bottom concept without any is last, and is added here."""
    nonempty_count = int(np.count_nonzero(intents.counts))
    indptr = intents.itemsets.indptr[: nonempty_count + 1]
    nonempty_intents = Csr(indptr, intents.itemsets.indices[: indptr[-1]], intents.itemsets.column_count)
    counted = CountedItemsets(nonempty_intents, intents.counts[:nonempty_count])
    covers = kernels.compute_lower_covers(job, rows, counted, min(max(min_count, 1), MAX_INDEX))
    if nonempty_count == len(intents.counts):
        return covers
    return _append_bottom(covers)


def _append_bottom(covers: Csr) -> Csr:
    """Add a last concept that lies directly below each concept that has no other below it."""
    bottom = covers.row_count
    row_lengths = covers.row_lengths
    indices = np.insert(covers.indices, covers.indptr[np.flatnonzero(row_lengths == 0)], bottom)
    return Csr(build_indptr(np.append(np.maximum(row_lengths, 1), 0)), indices, bottom + 1)
