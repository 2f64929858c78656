"""`Rules`: a ranked set of association rules."""

from collections.abc import Mapping
from functools import cached_property
from typing import TYPE_CHECKING, Any

import numpy as np
import polars as pl

from ..archive import Archive, restore_pickled, save_archive, serialize_archive
from ..array_types import MAX_INDEX
from ..data.baskets import BasketsLike
from ..ingest.item_columns import read_item_values
from ..input_types import OneOrManyIds, StrPath
from ..itemsets.search_config import validate_limit
from ..pickling import expose_at_top_level
from ..validation import validate_choice, validate_integer
from . import filtering
from .evaluation import evaluate_rules
from .measures import MeasureName
from .preview import render_rules
from .recommendation import RuleRecommender
from .rule_table import RuleTable
from .serialization import pack_rules, unpack_rules

if TYPE_CHECKING:
    import pandas as pd


@expose_at_top_level
class Rules:
    """Rules A → B, best first, as `association_rules` and `adaptive_rules` return them.

    `frame` is their table. Rules are immutable: a method that returns rules leaves these as they are.

    Example:
        >>> import fastfca as ff
        >>> rules = ff.association_rules([["tea", "jam"], ["tea", "jam"], ["tea"]], min_count=2)
        >>> rules.rank("confidence").top(1).frame.select("antecedent", "consequent").rows()
        [(['jam'], ['tea'])]
    """

    def __init__(self, table: RuleTable) -> None:
        self._table = table

    def __len__(self) -> int:
        return len(self._table)

    @cached_property
    def frame(self) -> pl.DataFrame:
        """The columns antecedent, consequent, count, support, confidence and lift; then others, such as lift_low."""
        return self._table.build_frame()

    @property
    def ranked_by(self) -> str:
        """The name of the measure that orders the rules, or "expression"."""
        return self._table.ranked_by

    @property
    def min_count(self) -> int | None:
        """The minimum count of a rule, as given or chosen; None for adaptive rules."""
        return self._table.min_count

    @property
    def threshold(self) -> float | None:
        """For adaptive rules, the threshold on U that was used; otherwise None."""
        return self._table.threshold

    @property
    def paper_threshold(self) -> float | None:
        """For adaptive rules, the threshold of the paper's equation 5; otherwise None."""
        return self._table.paper_threshold

    def rank(self, measure: MeasureName | str | pl.Expr) -> Rules:
        """Return the same rules, with the highest value first and nulls last. Ties go by count and then by items.

        Args:
            measure: The name of a measure or of a column from `with_item_values`, or an expression over `frame`.

        Raises:
            InputError: The measure is unknown or needs utilities that the rules lack, or the expression is invalid.
        """
        if isinstance(measure, pl.Expr):
            return Rules(self._table.rank_by_scores(filtering.evaluate_scores(self._table, measure)))
        return Rules(self._table.rank_by(measure))

    def filter(
        self,
        *predicates: pl.Expr | None,
        antecedent_contains: OneOrManyIds | None = None,
        consequent_contains: OneOrManyIds | None = None,
        significant: bool | None = None,
    ) -> Rules:
        """Return the rules that meet every condition, in the same order.

        Args:
            predicates: Expressions over `frame`. They may name any measure, even if it is not a column yet.
            antecedent_contains, consequent_contains: Items, by id or label, that must all be on that side.
            significant: True for the rules with `lift_low` above 1; False for the others.

        Raises:
            InputError: A predicate is invalid.
            UnknownIdError: An item was in no basket.

        Example:
            >>> import fastfca as ff, polars as pl
            >>> rules = ff.association_rules([["tea", "jam"], ["tea", "jam"], ["tea"]], min_count=2)
            >>> len(rules.filter(pl.col("confidence") > 0.9)), len(rules.filter(significant=True))
            (1, 0)
        """
        table = self._table
        is_selected = np.ones(len(table), bool)
        for predicate in predicates:
            if predicate is not None:
                is_selected &= filtering.evaluate_predicate(table, predicate)
        if antecedent_contains is not None:
            is_selected &= filtering.mask_sides_containing(table, table.rules.antecedents, antecedent_contains)
        if consequent_contains is not None:
            is_selected &= filtering.mask_sides_containing(table, table.rules.consequents, consequent_contains)
        if significant is not None:
            validate_choice("significant", significant, (True, False))
            is_selected &= table.mask_significant() == significant
        return Rules(table.select(is_selected))

    def slice(self, offset: int, length: int | None = None) -> Rules:
        """Return `length` rules from this position in the ranking, or the rest. A negative offset is from the end."""
        rule_indices = self._table.ranking[validate_integer("offset", offset, -MAX_INDEX) :]
        return Rules(self._table.select(np.sort(rule_indices[: validate_limit("length", length, minimum=0)])))

    def with_item_values(self, table: Any) -> Rules:
        """Return the same rules with the columns antecedent_<name> and consequent_<name>: the mean over that side.

        The mean is null if an item of the side has no value.

        Args:
            table: A table or file with a column of item ids, and numeric columns such as margin, stock or reviews.

        Raises:
            InputError: The table has no numeric column, none of the items, or two values for one item.
        """
        return Rules(self._table.with_item_values(read_item_values(table, self._table.metadata.items)))

    def evaluate(self, baskets: BasketsLike | Mapping[Any, BasketsLike]) -> pl.DataFrame:
        """Count these rules on other baskets, such as a later period or a held-out half.

        Args:
            baskets: `Baskets`, or anything that its constructor takes; or {name: baskets} for several groups.

        Returns:
            The columns antecedent, consequent, count, support, confidence, lift and p_value, and any labels, in the
            order of `frame`. Groups add a first column `group`. A measure is null if a side that it needs is absent.

        Raises:
            InputError: The baskets are rows of a table with other bins than the rules have.
            UnknownIdError: The baskets' item ids are of another type than those of the rules.
        """
        return evaluate_rules(self._table, baskets)

    def with_measures(self, *names: MeasureName) -> Rules:
        """Return the same rules with more columns, such as "conviction", "jaccard" or "p_value".

        Raises:
            InputError: A measure is unknown, or needs utilities that the rules lack.
        """
        return Rules(self._table.with_measures(*names))

    def top(self, n: int = 20) -> Rules:
        """Return at most `n` of the best rules, without near copies.

        It takes each rule whose itemset and consequent items are new. If those are too few, as with one fixed
        consequent, it goes on with the best rules that are not redundant, preferring new antecedent items.
        """
        rule_indices = self._table.select_diverse(validate_integer("n", n))
        return Rules(self._table.select(np.sort(rule_indices)))

    def prune(self) -> Rules:
        """Return the rules for which none with the same consequent and a smaller antecedent is as confident."""
        return Rules(self._table.select(~self._table.is_redundant))

    def recommend(self, baskets: BasketsLike, n: int | None = 5) -> pl.DataFrame:
        """Return the best items that each basket lacks, and the rule behind each.

        An item's rule is the most confident one that applies. Its score is that confidence, times the item's utility
        where there is one.

        Args:
            baskets: `Baskets`, or anything that its constructor takes. Its items are ids or labels.
            n: The maximum number of items for each basket; None for all.

        Returns:
            The columns basket, item, score, rank and antecedent, and with labels item_label and antecedent_label. A
            basket is named by its id, or its position from 0.

        Raises:
            UnknownIdError: The baskets' item ids are of another type than those of the rules.
        """
        return self._recommender.recommend(baskets, validate_limit("n", n))

    def to_pandas(self) -> "pd.DataFrame":
        """Return `frame` for pandas, with each itemset as a frozenset, so that it can be compared and merged on."""
        frame = self.frame
        itemset_columns = [column for column in frame if column.dtype == pl.List]
        pandas_frame = frame.drop(column.name for column in itemset_columns).to_pandas()
        for column in itemset_columns:
            pandas_frame.insert(
                frame.get_column_index(column.name), column.name, list(map(frozenset, column.to_list()))
            )
        return pandas_frame

    def to_html(self, path: StrPath, title: str | None = None) -> None:
        """Write a report that works offline: a searchable table, a plot and a network.

        Raises:
            InputError: `path` cannot be written.
        """
        from .report.writer import write_report

        write_report(self._table, path, title)

    def save(self, path: StrPath) -> None:
        """Write the rules to one file, for `fastfca.load`. `fastfca.export` writes their table for other programs.

        Raises:
            InputError: `path` cannot be written.
        """
        save_archive(pack_rules(self._table), path)

    @cached_property
    def _recommender(self) -> RuleRecommender:
        return RuleRecommender(self._table)

    def __getstate__(self) -> bytes:
        return serialize_archive(pack_rules(self._table))

    def __setstate__(self, state: object) -> None:
        self._table = restore_pickled(state, unpack_rules)

    def __repr__(self) -> str:
        basket_count = self._table.metadata.basket_count
        return f"<Rules: {len(self):,} from {basket_count:,} baskets, ranked by {self.ranked_by}>"

    def _repr_html_(self) -> str:
        return render_rules(self._table)


def load_rules(archive: Archive) -> Rules:
    return Rules(unpack_rules(archive))


def get_rule_table(rules: Rules) -> RuleTable:
    return rules._table
