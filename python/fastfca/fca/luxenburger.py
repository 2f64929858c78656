"""The Luxenburger basis (Luxenburger 1991): a rule for each edge of a lattice."""

from ..array_types import MAX_INDEX, Array
from ..backend.array_ops import argsort_stable, encode_pairs, factorize
from ..backend.dispatch import kernels
from ..backend.job import start_job
from ..csr import Csr, expand_row_indices
from ..itemsets.item_metadata import ItemMetadata
from ..kernel_types import CountedItemsets, RuleArrays
from ..rules.measures import LIFT_LOW
from ..rules.rule_set import Rules
from ..rules.rule_table import RuleTable
from ..tolerances import THRESHOLD_ROUNDING_FACTOR
from .cross_table import CrossTable
from .row_sets import factorize_rows, take_rows


def mine_luxenburger_rules(
    table: CrossTable, intents: CountedItemsets, lower_covers: Csr, min_count: int, min_confidence: float
) -> Rules:
    """Return the result of `Lattice.mine_rules`."""
    uppers, lowers = _select_edges(intents, lower_covers, min_confidence)
    with start_job("Mining rules", "Raise `min_count=` or `min_confidence=`") as job:
        consequents = kernels.subtract_rows(
            job, take_rows(job, intents.itemsets, lowers), take_rows(job, intents.itemsets, uppers)
        )
        distinct_uppers, upper_codes = factorize(uppers)
        antecedents = take_rows(job, intents.itemsets, distinct_uppers)
        sides, codes = factorize_rows(job, Csr.concatenate([antecedents, consequents]))
        counted = CountedItemsets(sides, kernels.count_itemsets(job, table.rows, sides))
        rules = RuleArrays(codes[upper_codes], codes[len(distinct_uppers) :], intents.counts[lowers])
        rules = _sort_rules(rules, sides.row_count)
    metadata = ItemMetadata(table.attributes, len(table.objects))
    return Rules(RuleTable(metadata, counted, rules, LIFT_LOW, min_count=min(max(min_count, 1), MAX_INDEX)))


def _select_edges(intents: CountedItemsets, lower_covers: Csr, min_confidence: float) -> tuple[Array, Array]:
    """Return the upper and the lower concept of each edge that gives a rule."""
    uppers = expand_row_indices(lower_covers.indptr)
    lowers = lower_covers.indices
    counts = intents.counts[lowers]
    is_rule = (counts > 0) & (intents.itemsets.row_lengths[uppers] > 0)
    is_rule &= counts >= min_confidence * THRESHOLD_ROUNDING_FACTOR * intents.counts[uppers]
    return uppers[is_rule], lowers[is_rule]


def _sort_rules(rules: RuleArrays, side_count: int) -> RuleArrays:
    """Return the rules in the storage order of `RuleTable`."""
    order = argsort_stable(encode_pairs(rules.antecedents, rules.consequents, side_count))
    order = order[argsort_stable(MAX_INDEX - rules.counts[order])]
    return RuleArrays._make(array[order] for array in rules)
