"""From the arguments of a mining function to a `SearchConfig`."""

import math

import numpy as np

from ..array_types import MAX_INDEX, Array
from ..errors import ArgumentError, InputError
from ..kernel_types import ItemsetKind, RuleConstraints, SearchConfig
from ..messages import format_value
from ..tolerances import THRESHOLD_ROUNDING_FACTOR
from ..validation import validate_integer, validate_number


def build_search_config(
    item_counts: Array, kind: ItemsetKind, min_count: int, max_length: int, constraints: RuleConstraints | None = None
) -> SearchConfig:
    """Rank the frequent items by descending count. With `constraints`, search only for itemsets that give a rule."""
    frequent_count = np.count_nonzero(item_counts >= min_count)
    item_order = (-item_counts).argsort(kind="stable")[:frequent_count].astype(np.int32)
    config = SearchConfig(
        item_order=item_order,
        root_ranks=np.arange(frequent_count, dtype=np.int32),
        kind=kind,
        min_count=min(min_count, MAX_INDEX),
        max_length=max_length,
        is_limited=np.zeros(frequent_count, bool),
        max_limited_items=MAX_INDEX,
    )
    return config if constraints is None else _apply_constraints(config, constraints)


def _apply_constraints(config: SearchConfig, constraints: RuleConstraints) -> SearchConfig:
    is_usable = constraints.antecedent_mask | constraints.consequent_mask
    is_required = constraints.required_mask
    item_order = config.item_order[is_usable[config.item_order]]
    # Required items rank last, so that a search from their ranks finds exactly the itemsets that contain one.
    item_order = item_order[is_required[item_order].argsort(kind="stable")]
    return config._replace(
        item_order=item_order,
        root_ranks=np.flatnonzero(is_required[item_order]).astype(np.int32),
        # An item that cannot be in the antecedent must be in the consequent.
        is_limited=~constraints.antecedent_mask[item_order],
        max_limited_items=constraints.max_consequent,
    )


def validate_limit(parameter: str, value: int | None, minimum: int = 1) -> int:
    """Return an optional upper limit as an integer that a kernel accepts."""
    if value is None:
        return MAX_INDEX
    return min(validate_integer(parameter, value, minimum), MAX_INDEX)


def validate_min_length(min_length: int, max_length: int) -> int:
    min_length = validate_integer("min_length", min_length)
    if min_length > max_length:
        raise ArgumentError("min_length", f"must be at most `max_length={max_length}`, not {min_length}")
    return min_length


def parse_min_count(min_support: float | None, min_count: int | None, basket_count: int) -> int | None:
    """Return the threshold as a number of baskets, or None if neither argument is given."""
    if min_support is None:
        return None if min_count is None else validate_integer("min_count", min_count)
    if min_count is not None:
        raise InputError("pass `min_support=` or `min_count=`, not both", parameter="min_count")
    if not 0 < validate_number("min_support", min_support) <= 1:
        requirement = f"is a fraction of the baskets, above 0 and at most 1, not {format_value(min_support)}"
        raise ArgumentError("min_support", requirement, hint="For a number of baskets, use `min_count=`")
    return max(math.ceil(min_support * basket_count * THRESHOLD_ROUNDING_FACTOR), 1)
