"""The metrics of mlxtend's rules, from supports."""

from dataclasses import dataclass, fields
from typing import Self

import numpy as np

from ..array_types import Array, Float64Array
from ..rules.measures import ALL_MEASURES, ItemsetValues, RuleCounts

METRICS = (
    "antecedent support",
    "consequent support",
    "support",
    "confidence",
    "lift",
    "representativity",
    "leverage",
    "conviction",
    "zhangs_metric",
    "jaccard",
    "certainty",
    "kulczynski",
)
# These depend on the antecedent only through the confidence.
_CONFIDENCE_METRICS = ("confidence", "conviction", "certainty")
# mlxtend has 0 where the denominator of these is 0.
_METRICS_WITHOUT_NAN = ("zhangs_metric", "certainty")


@dataclass(frozen=True)
class RuleSupports:
    """One value for each rule."""

    antecedent: Float64Array
    consequent: Float64Array
    union: Float64Array
    #: The number of rows with both sides, and those with each side in which the other side's cells are known.
    union_counts: Float64Array
    antecedent_counts: Float64Array
    consequent_counts: Float64Array
    #: The fraction of the rows in which the cells of both sides are known.
    known_fractions: Float64Array

    @classmethod
    def from_complete_rows(cls, antecedent: Array, consequent: Array, union: Array, row_count: int) -> Self:
        counts = union * row_count, antecedent * row_count, consequent * row_count
        return cls(antecedent, consequent, union, *counts, np.ones(len(union)))

    def select(self, is_selected: Array) -> Self:
        return type(self)(*(getattr(self, field.name)[is_selected] for field in fields(self)))

    def compute_metric(self, name: str) -> Float64Array:
        """Scripts filter on these floats, so confidence and lift follow mlxtend's order of operations."""
        if name == "representativity":
            return self.known_fractions
        with np.errstate(divide="ignore", invalid="ignore"):
            if name == "lift":
                return self.compute_metric("confidence") / self.consequent
            if name == "kulczynski":
                return (self.compute_metric("confidence") + self.union_counts / self.consequent_counts) / 2
        sides = self.antecedent, self.consequent, self.union
        if name in _CONFIDENCE_METRICS:
            sides = self.antecedent_counts, self.consequent, self.union_counts
        # A support is a count out of one basket.
        values = ALL_MEASURES[name.replace(" ", "_")](RuleCounts(1.0, *map(ItemsetValues, sides)))
        if name in _METRICS_WITHOUT_NAN:
            return np.where(np.isnan(values), 0, values)
        return values
