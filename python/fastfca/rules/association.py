"""Association rules by support and confidence."""

from collections.abc import Sequence
from functools import partial

import numpy as np

from ..array_types import BoolArray
from ..backend.dispatch import kernels
from ..backend.job import start_job
from ..data.baskets import Baskets, BasketsLike
from ..errors import ArgumentError
from ..ids.normalization import normalize_nfc
from ..ids.vocabulary import to_id_list
from ..ingest.table_items import format_item
from ..input_types import OneOrManyIds
from ..itemsets.item_metadata import ItemMetadata
from ..itemsets.memory_estimates import format_memory_hint
from ..itemsets.miner import Miner, UtilitySource, create_miner
from ..itemsets.search_config import build_search_config, parse_min_count, validate_limit, validate_min_length
from ..itemsets.thresholds import DEFAULT_MAX_ITEMSETS, resolve_min_count, warn_empty_result
from ..kernel_types import CountedItemsets, Job, RuleConstraints, SearchConfig
from ..messages import emit_warning, format_count, format_value, format_values
from ..tables.frames import is_frame
from ..tolerances import THRESHOLD_ROUNDING_FACTOR
from ..validation import validate_number
from .measures import LIFT_LOW
from .notes import warn_dominant_consequent
from .rule_set import Rules
from .rule_table import RuleTable

# An error lists this many columns, which covers most tables of values.
_MAX_LISTED_COLUMNS = 30


def association_rules(
    baskets: BasketsLike,
    min_support: float | None = None,
    min_count: int | None = None,
    min_confidence: float = 0.0,
    min_lift: float | None = None,
    utility: UtilitySource = None,
    max_length: int | None = None,
    max_consequent: int | None = None,
    antecedent: OneOrManyIds | None = None,
    consequent: OneOrManyIds | None = None,
    max_itemsets: int = DEFAULT_MAX_ITEMSETS,
    *,
    target: str | Sequence[str] | None = None,
    min_length: int = 2,
) -> Rules:
    """Find the rules A → B that meet the thresholds.

    Args:
        baskets: `Baskets`, or anything that its constructor takes.
        min_support, min_count: The minimum fraction, or number, of baskets that contain both sides. With neither, it is
            the lowest count, 2 or more, that yields at most `max_itemsets` itemsets of two or more items.
        min_confidence, min_lift: The minimum of each measure.
        utility: {item: utility}, or a table or file with those two columns. None is the baskets' prices.
            False is none.
        max_length, max_consequent: The maximum number of items in a rule, and on its right side.
        antecedent, consequent: The only items, by id or label, that may be on that side.
        max_itemsets: The limit for an automatic threshold. Only itemsets within the other limits count.
        target: A column of a table of values, or several. Its items are the only consequents. A frame is then read
            with `layout="table"`.
        min_length: The minimum number of items in a rule.

    Returns:
        The rules, ranked by gain where there are utilities and otherwise by lift_low.

    Raises:
        InputError: The baskets cannot be read, an item has no utility, or an argument is invalid.
        UnknownIdError: `antecedent` or `consequent` has an item that is in no basket.
        LimitError: The result would exceed the memory budget. The message names a count that fits.

    Example:
        >>> import fastfca as ff
        >>> baskets = [["tea", "jam"], ["tea", "jam"], ["tea"], ["ham"]]
        >>> rules = ff.association_rules(baskets, min_count=2, min_confidence=0.9)
        >>> rules.frame.select("antecedent", "consequent", "confidence").rows()
        [(['jam'], ['tea'], 1.0)]
    """
    if target is not None and is_frame(baskets):
        baskets = Baskets(baskets, layout="table")
    miner = create_miner(baskets)
    metadata = miner.resolve_metadata(utility)
    length_limit = validate_limit("max_length", max_length, minimum=2)
    min_length = validate_min_length(min_length, length_limit)
    min_confidence = validate_number("min_confidence", min_confidence, 0, 1)
    if min_lift is not None:
        min_lift = validate_number("min_lift", min_lift, 0)
    antecedent_mask = _mask_allowed_items(metadata, antecedent)
    consequent_mask = _mask_allowed_items(metadata, consequent)
    if target is not None:
        is_target = _mask_target_items(miner, target)
        antecedent_mask &= ~is_target
        consequent_mask &= is_target
    constraints = RuleConstraints(
        antecedent_mask=antecedent_mask,
        consequent_mask=consequent_mask,
        max_consequent=validate_limit("max_consequent", max_consequent),
        min_confidence=min_confidence * THRESHOLD_ROUNDING_FACTOR,
    )

    def build_config(count: int) -> SearchConfig:
        return build_search_config(miner.item_counts, "all", count, length_limit, constraints)

    requested_count = parse_min_count(min_support, min_count, metadata.basket_count)
    min_count = resolve_min_count(miner, requested_count, max_itemsets, build_config)
    config = build_config(min_count)
    with start_job("Mining rules", partial(format_memory_hint, miner, config, has_rules=True)) as job:
        counted = _mine_with_subsets(miner, job, config, constraints)
        rule_arrays = kernels.generate_rules(job, counted, constraints)
        ranked_by = LIFT_LOW if metadata.utilities is None else "gain"
        table = RuleTable(metadata, counted, rule_arrays, ranked_by, min_count=min_count)
        if min_lift is not None:
            table = table.select(table.compute_measure("lift") >= min_lift * THRESHOLD_ROUNDING_FACTOR)
        if min_length > 2:
            table = table.select(table.compute_lengths() >= min_length)
    if len(table) == 0:
        warn_empty_result(miner, min_count, "rule")
    if metadata.utilities is not None and consequent_mask.all():
        warn_dominant_consequent(table)
    return Rules(table)


def _mask_allowed_items(metadata: ItemMetadata, items: OneOrManyIds | None) -> BoolArray:
    if items is None:
        return np.ones(len(metadata.items), bool)
    return metadata.items.mask_items(items, metadata.labels)


def _mask_target_items(miner: Miner, target: str | Sequence[str]) -> BoolArray:
    metadata = miner.metadata
    names = list(map(str, metadata.items.values.tolist()))
    is_target = np.zeros(len(names), bool)
    for column in to_id_list(target):
        prefix = normalize_nfc(format_item(column))
        is_in_column = np.array([name.startswith(prefix) for name in names])
        if not is_in_column.any():
            columns = list(dict.fromkeys(name.partition("=")[0] for name in names))
            hint = 'Read a table of values with `layout="table"`'
            if metadata.is_table:
                hint = f"The columns are {format_values(columns, _MAX_LISTED_COLUMNS)}"
            raise ArgumentError("target", f"must be a column of the table, not {format_value(column)}", hint=hint)
        missing_count = metadata.basket_count - int(miner.item_counts[is_in_column].sum())
        if missing_count > 0:
            emit_warning(
                f"{format_value(column)} is missing in {format_count(missing_count, 'row')}. "
                "Those count against every rule's confidence, so drop them if the value is merely unknown"
            )
        is_target |= is_in_column
    return is_target


def _mine_with_subsets(miner: Miner, job: Job, config: SearchConfig, constraints: RuleConstraints) -> CountedItemsets:
    """Return the frequent itemsets that contain a required item, and every other side that their rules can have."""
    mined = miner.mine(job, config, config.item_order)
    is_required = constraints.required_mask
    if is_required.all():
        return mined
    subsets = kernels.find_missing_subsets(job, mined.itemsets, is_required)
    counted_subsets = CountedItemsets(subsets, miner.count_itemsets(job, subsets))
    return CountedItemsets.concatenate([mined, counted_subsets])
