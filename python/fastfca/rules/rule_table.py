"""`RuleTable`: the arrays behind `Rules`, and their measures."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
import polars as pl

from ..array_types import Array, BoolArray, Float64Array, Int32Array, Int64Array
from ..backend.array_ops import factorize, gather
from ..backend.dispatch import kernels
from ..backend.job import start_job
from ..csr import Csr
from ..errors import InputError
from ..itemsets.item_metadata import ItemMetadata
from ..kernel_types import CountedItemsets, RuleArrays, ScoredRules
from ..messages import format_choices, format_value
from . import measures
from .diversity import DiverseSelector
from .measures import ItemsetValues, RuleCounts
from .ranking import argsort_descending
from .significance import compute_confidence_bounds

# Measures are computed for this many rules at a time, so that the intermediate arrays stay in the cache.
_BLOCK_SIZE = 1 << 14
_RESERVED_VALUE_NAMES = ("label", "support")


@dataclass(frozen=True, eq=False, repr=False)
class RuleTable:
    """Rules in storage order, which is by descending count and then by items. That order breaks all ties."""

    metadata: ItemMetadata
    #: The sides of the rules are row indices into these.
    counted: CountedItemsets
    rules: RuleArrays
    ranked_by: str = "lift"
    extra_measures: tuple[str, ...] = ()
    #: As on `Rules`.
    min_count: int | None = None
    threshold: float | None = None
    paper_threshold: float | None = None
    #: The value of the user's expression for each rule, if that ranks them.
    scores: Float64Array | None = None

    def __len__(self) -> int:
        return len(self.rules.counts)

    @cached_property
    def ranking(self) -> Int32Array:
        """The rules' indices, best first."""
        values = self.compute_measure(self.ranked_by)
        if self.ranked_by in measures.SMALLER_IS_BETTER:
            values = -values
        return argsort_descending(values)

    def with_measures(self, *names: str) -> RuleTable:
        for name in names:
            self._validate_measure(name)
        added_names = [name for name in names if name in measures.EXTRA_MEASURES]
        return replace(self, extra_measures=tuple(dict.fromkeys([*self.extra_measures, *added_names])))

    def rank_by(self, measure: str) -> RuleTable:
        return replace(self.with_measures(measure), ranked_by=measure, scores=None)

    def rank_by_scores(self, scores: Float64Array) -> RuleTable:
        return replace(self, ranked_by=measures.EXPRESSION, scores=scores)

    def with_item_values(self, item_values: dict[str, Float64Array]) -> RuleTable:
        for name in item_values:
            if name in _RESERVED_VALUE_NAMES:
                raise InputError(f"the rules have their own column antecedent_{name}", hint=f"Rename the column {name}")
        metadata = replace(self.metadata, item_values=self.metadata.item_values | item_values)
        return replace(self, metadata=metadata)

    def mask_significant(self) -> BoolArray:
        if self.metadata.total_item_count is None:
            raise InputError("these rules were saved without the number of items", hint="Mine them again for lift_low")
        return self._lift_lows > 1

    @cached_property
    def significant_count(self) -> int | None:
        if self.metadata.total_item_count is None:
            return None
        return int(np.count_nonzero(self.mask_significant()))

    @cached_property
    def is_redundant(self) -> BoolArray:
        with start_job("Pruning rules") as job:
            return kernels.find_redundant_rules(job, self.to_scored_rules())

    def compute_lengths(self) -> Int32Array:
        lengths = self.counted.itemsets.row_lengths.astype(np.int32)
        return gather(lengths, self.rules.antecedents) + gather(lengths, self.rules.consequents)

    def select(self, selection: Array) -> RuleTable:
        """Return the rules that a mask or indices select. Both refer to the storage order, not to `ranking`."""
        rules = RuleArrays._make(array[selection] for array in self.rules)
        return replace(self, rules=rules, scores=None if self.scores is None else self.scores[selection])

    def select_diverse(self, limit: int) -> Int64Array:
        """Return the indices of the best rules that are not near copies of a better one, best first."""
        selector = DiverseSelector(self.counted, self.rules, limit)
        if self.ranked_by == measures.LIFT_LOW:
            # Variety must not bring in a chance rule while significant ones remain.
            significant_rules = self.ranking[: np.count_nonzero(self._lift_lows > 1)]
            selector.add_new_consequents(significant_rules)
            if not selector.is_full:
                selector.add_new_antecedents(significant_rules[~self.is_redundant[significant_rules]])
        selector.add_new_consequents(self.ranking)
        if not selector.is_full:
            candidates = self.ranking[~self.is_redundant[self.ranking]]
            selector.add_new_antecedents(candidates[self._lift_lows[candidates] > 1])
            selector.add_new_antecedents(candidates)
            selector.add_any_rules(candidates)
        return self.ranking[np.isin(self.ranking, selector.selected_rules)].astype(np.int64)

    def compact(self) -> RuleTable:
        """Return the same rules without any itemset, id, label or utility that they do not use."""
        used_itemsets, side_indices = factorize(np.concatenate([self.rules.antecedents, self.rules.consequents]))
        with start_job("Compacting rules") as job:
            itemsets = kernels.take_rows(job, self.counted.itemsets, used_itemsets.astype(np.int32))
        used_items, item_indices = factorize(itemsets.indices)
        itemsets = Csr(itemsets.indptr, item_indices, len(used_items))
        return replace(
            self,
            metadata=self.metadata.select(used_items),
            counted=CountedItemsets(itemsets, self.counted.counts[used_itemsets]),
            rules=RuleArrays(side_indices[: len(self)], side_indices[len(self) :], self.rules.counts),
        )

    def to_scored_rules(self) -> ScoredRules:
        confidences = self.compute_measure("confidence")
        return ScoredRules(self.counted.itemsets, self.rules.antecedents, self.rules.consequents, confidences)

    def build_frame(self) -> pl.DataFrame:
        """Return the table of `Rules.frame`, best first."""
        metadata = self.metadata
        with start_job("Building the table of rules", "Keep fewer rules") as job:
            ranked = RuleArrays._make(gather(array, self.ranking) for array in self.rules)
            itemsets = self.counted.itemsets
            # With more rules than itemsets, it is less work to look up the ids before copying the itemsets out.
            int32_ids = metadata.int32_ids if len(self) > itemsets.row_count else None
            if int32_ids is not None:
                itemsets = itemsets._replace(indices=gather(int32_ids, itemsets.indices))
            sides = {
                "antecedent": kernels.take_rows(job, itemsets, ranked.antecedents),
                "consequent": kernels.take_rows(job, itemsets, ranked.consequents),
            }
            has_int32_ids = int32_ids is not None
            columns = [metadata.items.to_list_series(name, side, has_int32_ids) for name, side in sides.items()]
            columns.append(pl.Series("count", ranked.counts.astype(np.int64)))
            for name, values in self._compute_measures(self._list_column_measures(), ranked).items():
                columns.append(pl.Series(name, values, nan_to_null=name not in measures.BASIC_MEASURES))
            columns += metadata.build_label_columns(**sides)
            for name in (measures.LIFT_LOW, *self._value_columns):
                columns.append(pl.Series(name, gather(self.compute_measure(name), self.ranking), nan_to_null=True))
            return pl.DataFrame(columns)

    def compute_measure(self, name: str) -> Float64Array:
        """Return a measure of each rule, in storage order."""
        if name == measures.LIFT_LOW:
            return self._lift_lows
        if name == measures.EXPRESSION and self.scores is not None:
            return self.scores
        if name in self._value_columns:
            sides, values = self._value_columns[name]
            itemsets = self.counted.itemsets
            return gather(itemsets.sum_rows(values) / itemsets.row_lengths, sides)
        return self._compute_measures([name], self.rules)[name]

    @cached_property
    def _lift_lows(self) -> Float64Array:
        item_count = self.metadata.total_item_count
        if item_count is None:
            return np.full(len(self), np.nan)
        antecedent_counts = gather(self.counted.counts, self.rules.antecedents)
        lift_lows = compute_confidence_bounds(antecedent_counts, self.rules.counts, self.compute_lengths(), item_count)
        lift_lows *= self.metadata.basket_count
        lift_lows /= gather(self.counted.counts, self.rules.consequents)
        return lift_lows

    @cached_property
    def _value_columns(self) -> dict[str, tuple[Int32Array, Float64Array]]:
        """For each column of `with_item_values`, each rule's side and each item's value."""
        sides = {"antecedent": self.rules.antecedents, "consequent": self.rules.consequents}
        item_values = self.metadata.item_values
        return {f"{side}_{name}": (sides[side], values) for name, values in item_values.items() for side in sides}

    def _list_column_measures(self) -> list[str]:
        names = list(measures.BASIC_MEASURES)
        if self.metadata.utilities is not None:
            names += measures.UTILITY_MEASURES
        return [*names, *self.extra_measures]

    def _validate_measure(self, name: str) -> None:
        known_names = [*measures.ALL_MEASURES, measures.LIFT_LOW, *self._value_columns]
        if not isinstance(name, str) or name not in known_names:
            raise InputError(f"a measure must be {format_choices(known_names)}, not {format_value(name)}")
        if name in measures.UTILITY_MEASURES and self.metadata.utilities is None:
            raise InputError(
                f"{name} needs utilities", parameter="utility", hint="Mine the rules with `price=` or `utility=`"
            )

    def _compute_measures(self, names: list[str], rules: RuleArrays) -> dict[str, Float64Array]:
        rule_count = len(rules.counts)
        basket_count = float(self.metadata.basket_count)
        needs_utilities = any(name in measures.UTILITY_MEASURES for name in names)
        itemset_values = self._values_with_utilities if needs_utilities else self._values_without_utilities
        columns = {name: np.empty(rule_count) for name in names}
        for start in range(0, rule_count, _BLOCK_SIZE):
            block = slice(start, start + _BLOCK_SIZE)
            antecedent = itemset_values.take(rules.antecedents[block])
            consequent = itemset_values.take(rules.consequents[block])
            union = antecedent.build_union(consequent, rules.counts[block].astype(np.float64))
            counts = RuleCounts(basket_count, antecedent, consequent, union)
            for name, column in columns.items():
                column[block] = measures.ALL_MEASURES[name](counts)
        return columns

    @cached_property
    def _values_without_utilities(self) -> ItemsetValues:
        return ItemsetValues(self.counted.counts.astype(np.float64))

    @cached_property
    def _values_with_utilities(self) -> ItemsetValues:
        utilities = self.metadata.utilities
        assert utilities is not None
        utility_sums, magnitudes = self._sum_itemsets(utilities)
        money_sums = utility_sums
        if self.metadata.quantities is not None:
            money_sums, _ = self._sum_itemsets(utilities * self.metadata.quantities)
        counts = self._values_without_utilities.counts
        return ItemsetValues(counts, utility_sums, self.counted.itemsets.row_lengths, magnitudes, money_sums)

    def _sum_itemsets(self, item_values: Float64Array) -> tuple[Float64Array, Float64Array | None]:
        """Return each itemset's sum and, if any value is negative, its sum of absolute values."""
        sums = self.counted.itemsets.sum_rows(item_values)
        if item_values.min(initial=0) >= 0:
            return sums, None
        magnitudes = self.counted.itemsets.sum_rows(np.abs(item_values))
        measures.clear_rounding_errors(sums, magnitudes)
        return sums, magnitudes
