"""mlxtend's four mining functions, all on one miner."""

from typing import TYPE_CHECKING, Any

import numpy as np

from ..backend.array_ops import argsort_stable
from ..backend.dispatch import kernels
from ..backend.job import start_job
from ..errors import InputError
from ..itemsets.item_metadata import ItemMetadata
from ..itemsets.memory_estimates import estimate_database_bytes, format_memory_hint
from ..itemsets.miner import LocalMiner
from ..itemsets.search_config import build_search_config, parse_min_count, validate_limit
from ..kernel_types import ItemsetKind, Job
from ..system import import_optional
from .frozensets import build_frozensets, to_object_array
from .one_hot import KnownRowCounter, read_one_hot

if TYPE_CHECKING:
    import pandas as pd

# A frozenset takes about this many times the memory of its row in a polars table.
_FROZENSET_SIZE_FACTOR = 8


def apriori(
    df: "pd.DataFrame",
    min_support: float = 0.5,
    use_colnames: bool = False,
    max_len: int | None = None,
    verbose: int = 0,
    low_memory: bool = False,
    n_jobs: int = 1,
) -> "pd.DataFrame":
    """Find all frequent itemsets of a one-hot frame.

    Args:
        df: A dense or sparse frame of True, False, 0 and 1, with a row for each transaction.
        min_support: The minimum fraction of the rows, above 0.
        use_colnames: Whether an itemset holds column names, rather than positions.
        max_len: The maximum number of items in an itemset.
        verbose, low_memory, n_jobs: Accepted for compatibility, and ignored.

    Returns:
        The columns support and itemsets (frozensets), by length and then by column.

    Raises:
        InputError: The frame has another value, or `min_support` is out of range.
        LimitError: The result would exceed the memory budget.
    """
    return _mine_frame(df, min_support, use_colnames, max_len, "all", sort_by_length=True)


def fpgrowth(
    df: "pd.DataFrame",
    min_support: float = 0.5,
    null_values: bool = False,
    use_colnames: bool = False,
    max_len: int | None = None,
    verbose: int = 0,
) -> "pd.DataFrame":
    """As `apriori`, in another order.

    With `null_values`, cells may be missing, and an itemset's support is its fraction of the rows in which all of its
    cells are known. As in mlxtend, it must also be frequent in all rows when the missing cells count as true.
    """
    return _mine_frame(df, min_support, use_colnames, max_len, "all", null_values)


def hmine(
    df: "pd.DataFrame",
    min_support: float = 0.5,
    use_colnames: bool = False,
    max_len: int | None = None,
    verbose: int = 0,
) -> "pd.DataFrame":
    """As `apriori`, in another order."""
    return _mine_frame(df, min_support, use_colnames, max_len, "all")


def fpmax(
    df: "pd.DataFrame",
    min_support: float = 0.5,
    null_values: bool = False,
    use_colnames: bool = False,
    max_len: int | None = None,
    verbose: int = 0,
) -> "pd.DataFrame":
    """As `fpgrowth`, for only the maximal frequent itemsets."""
    return _mine_frame(df, min_support, use_colnames, max_len, "maximal", null_values)


def _mine_frame(
    df: Any,
    min_support: float,
    use_colnames: bool,
    max_len: int | None,
    kind: ItemsetKind,
    null_values: bool = False,
    sort_by_length: bool = False,
) -> Any:
    if not 0 < min_support <= 1:
        # Callers match this message, so it has mlxtend's wording.
        problem = f"`min_support` must be a positive number within the interval `(0, 1]`. Got {min_support}."
        raise InputError(problem, parameter="min_support")
    cells = read_one_hot(df, null_values)
    baskets = cells.to_baskets()
    miner = LocalMiner(baskets, ItemMetadata.from_shape(baskets))
    item_counts = miner.item_counts
    counter = None
    if cells.is_missing.any():
        counter = KnownRowCounter(cells)
        missing_counts = np.bincount(cells.column_indices[cells.is_missing], minlength=baskets.column_count)
        item_supports = (item_counts - missing_counts) / np.maximum(baskets.row_count - missing_counts, 1)
        item_counts = np.where(item_supports >= min_support, item_counts, 0)
    min_count = parse_min_count(min_support, None, baskets.row_count) or 1
    config = build_search_config(item_counts, kind, min_count, validate_limit("max_len", max_len or None))

    def format_hint(job: Job) -> str:
        return format_memory_hint(
            miner, config, job._replace(memory_budget=job.memory_budget // _FROZENSET_SIZE_FACTOR)
        )

    with start_job("Mining itemsets", format_hint) as job:
        memory_budget = job.memory_budget // _FROZENSET_SIZE_FACTOR + estimate_database_bytes(len(baskets.indices))
        itemsets, counts = miner.mine(job._replace(memory_budget=memory_budget), config, config.item_order)
        supports = counts / max(baskets.row_count, 1)
        if counter is not None:
            supports = counter.compute_supports(job, itemsets)
            frequent_rows = np.flatnonzero(supports >= min_support).astype(np.int32)
            itemsets = kernels.take_rows(job, itemsets, frequent_rows)
            supports = supports[frequent_rows]
        item_names = list(df.columns) if use_colnames else range(baskets.column_count)
        frozensets = build_frozensets(itemsets, to_object_array(item_names))
        if sort_by_length:
            order = kernels.argsort_rows(job, itemsets)
            order = order[argsort_stable(itemsets.row_lengths[order])]
            frozensets = frozensets[order]
            supports = supports[order]
    pandas = import_optional("pandas", "pandas")
    return pandas.DataFrame({"support": supports, "itemsets": pandas.Series(frozensets, dtype=object)})
