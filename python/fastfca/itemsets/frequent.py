"""Frequent itemsets."""

from functools import partial
from typing import get_args

import numpy as np
import polars as pl

from ..backend.job import start_job
from ..data.baskets import BasketsLike
from ..kernel_types import ItemsetKind, SearchConfig
from ..validation import validate_choice
from .memory_estimates import format_memory_hint
from .miner import create_miner
from .search_config import build_search_config, parse_min_count, validate_limit, validate_min_length
from .thresholds import DEFAULT_MAX_ITEMSETS, resolve_min_count, warn_empty_result

_KINDS = get_args(ItemsetKind)


def frequent_itemsets(
    baskets: BasketsLike,
    min_support: float | None = None,
    min_count: int | None = None,
    kind: ItemsetKind = "all",
    max_length: int | None = None,
    max_itemsets: int = DEFAULT_MAX_ITEMSETS,
    *,
    min_length: int = 1,
) -> pl.DataFrame:
    """Find the itemsets that enough baskets contain.

    Args:
        baskets: `Baskets`, or anything that its constructor takes.
        min_support, min_count: The minimum fraction, or number, of baskets. With neither, it is the lowest count, 2 or
            more, that yields at most `max_itemsets` itemsets of two or more items.
        kind: "all"; "closed", with no superset as frequent; or "maximal", with no frequent superset.
        max_length: Omit longer itemsets. Closed and maximal are still judged against all.
        max_itemsets: The limit for an automatic threshold.
        min_length: Omit shorter itemsets.

    Returns:
        The columns items, count and support, and items_label if the items have labels. The itemsets of the most
        frequent items come first.

    Raises:
        InputError: The baskets cannot be read, or an argument is invalid.
        LimitError: The result would exceed the memory budget. The message names a count that fits.

    Example:
        >>> import fastfca as ff
        >>> baskets = [["tea", "jam"], ["tea", "jam"], ["tea"], ["ham"]]
        >>> ff.frequent_itemsets(baskets, min_support=0.5).rows()
        [(['tea'], 3, 0.75), (['jam'], 2, 0.5), (['jam', 'tea'], 2, 0.5)]
    """
    miner = create_miner(baskets)
    validate_choice("kind", kind, _KINDS)
    length_limit = validate_limit("max_length", max_length)
    min_length = validate_min_length(min_length, length_limit)
    metadata = miner.resolve_metadata(utility=False)

    def build_config(count: int) -> SearchConfig:
        return build_search_config(miner.item_counts, kind, count, length_limit)

    requested_count = parse_min_count(min_support, min_count, metadata.basket_count)
    min_count = resolve_min_count(miner, requested_count, max_itemsets, build_config)
    config = build_config(min_count)
    # Where it can, the kernel writes the ids themselves, which saves a pass over the result.
    int32_ids = metadata.int32_ids
    output_ids = config.item_order if int32_ids is None else int32_ids[config.item_order]
    with start_job("Mining itemsets", partial(format_memory_hint, miner, config)) as job:
        itemsets, counts = miner.mine(job, config, output_ids)
        if min_length > 1:
            long_itemsets = np.flatnonzero(itemsets.row_lengths >= min_length)
            itemsets = itemsets.take_rows(long_itemsets)
            counts = counts[long_itemsets]
        columns = [
            metadata.items.to_list_series("items", itemsets, has_int32_ids=int32_ids is not None),
            pl.Series("count", counts.astype(np.int64)),
            pl.Series("support", counts / metadata.basket_count),
            *metadata.build_label_columns(items=itemsets),
        ]
        frame = pl.DataFrame(columns)
    if len(counts) == 0:
        warn_empty_result(miner, min_count, "itemset")
    return frame
