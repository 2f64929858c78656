"""The adaptive rule model: Hikmawati, Maulidevi & Surendro (2022), "Rule-ranking method based on item utility"."""

import math

from ..array_types import Array, Float64Array
from ..backend.dispatch import kernels
from ..backend.job import start_job
from ..data.baskets import BasketsLike
from ..errors import InputError, LimitError
from ..itemsets.miner import UtilitySource, create_miner
from ..itemsets.search_config import validate_limit
from ..itemsets.thresholds import DEFAULT_MAX_ITEMSETS
from ..kernel_types import AdaptiveConfig, CountedItemsets, RuleConstraints
from ..messages import emit_warning
from ..tolerances import RELATIVE_TOLERANCE
from ..validation import validate_number
from .rule_set import Rules
from .rule_table import RuleTable


def adaptive_rules(
    baskets: BasketsLike,
    utility: UtilitySource = None,
    min_utility_confidence: float = 0.0,
    max_itemsets: int | None = DEFAULT_MAX_ITEMSETS,
) -> Rules:
    """Find the paper's rules, with no minimum support to choose.

    U of an itemset is its support times the mean utility of its items. An itemset is kept when it and all its subsets
    reach the threshold, which is the mean U of the single items divided by the number of baskets.

    Args:
        baskets: `Baskets`, or anything that its constructor takes.
        utility: {item: utility}, or a table or file with those two columns. By default, the baskets' prices.
        min_utility_confidence: The minimum U(A ∪ B) / U(A) of a rule.
        max_itemsets: The threshold is raised just enough to keep at most this many itemsets of two or more items. None
            never raises it, as in the paper, which suits only a few short baskets.

    Returns:
        The rules, ranked by utility lift.

    Raises:
        InputError: An item has no utility, or an argument is invalid.
        LimitError: The result would exceed the memory budget, or more than `max_itemsets` itemsets tie for the best.

    Example:
        >>> import fastfca as ff
        >>> rules = ff.adaptive_rules([["tea", "jam"], ["tea"]], utility={"tea": 1, "jam": 3})
        >>> rules.threshold, len(rules)
        (0.625, 2)
    """
    miner = create_miner(baskets)
    min_utility_confidence = validate_number("min_utility_confidence", min_utility_confidence, 0)
    if max_itemsets is not None:
        max_itemsets = validate_limit("max_itemsets", max_itemsets)
    metadata = miner.resolve_metadata(utility)
    if metadata.utilities is None:
        problem = "the adaptive model needs a utility for each item"
        raise InputError(problem, parameter="utility", hint="Pass `utility=`, or a `price=` column")
    paper_threshold = compute_paper_threshold(miner.item_counts, metadata.utilities, metadata.basket_count)

    with start_job("Mining adaptive rules", "Set a lower `max_itemsets=`") as job:
        mined = miner.mine_adaptive(job, AdaptiveConfig(metadata.utilities, paper_threshold, max_itemsets))
        raised_threshold = mined.raised_threshold
        if raised_threshold == math.inf:
            problem = f"more than {max_itemsets:,} itemsets tie for the best, so no threshold keeps fewer"
            raise LimitError(problem, parameter="max_itemsets", hint="Raise `max_itemsets=`")
        counted = CountedItemsets(mined.itemsets, mined.counts)
        rule_arrays = kernels.generate_rules(job, counted, RuleConstraints.from_item_count(len(metadata.items)))
    if raised_threshold is not None:
        emit_warning(
            f"raised the paper's threshold {paper_threshold:.4g} to {raised_threshold:.5g}, "
            f"to stay within `max_itemsets={max_itemsets}`"
        )

    threshold = raised_threshold or paper_threshold
    table = RuleTable(
        metadata, counted, rule_arrays, "utility_lift", threshold=threshold, paper_threshold=paper_threshold
    )
    if min_utility_confidence > 0:
        utility_confidences = table.compute_measure("utility_confidence")
        table = table.select(utility_confidences >= min_utility_confidence * (1 - RELATIVE_TOLERANCE))
    return Rules(table)


def compute_paper_threshold(item_counts: Array, utilities: Float64Array, basket_count: int) -> float:
    """Return the threshold of equation 5: the mean U of the single items, divided by the number of baskets."""
    total_utility = math.fsum((item_counts * utilities).tolist())
    return total_utility / len(item_counts) / basket_count**2
