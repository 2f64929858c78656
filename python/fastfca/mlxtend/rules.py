"""mlxtend's `association_rules`: rules from a frame of supports and frozensets."""

from collections.abc import Sequence
from dataclasses import replace
from itertools import combinations
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np

from ..array_types import Array, Float64Array, Int64Array
from ..backend.csr_ops import build_csr, unite_rows
from ..backend.dispatch import kernels
from ..backend.job import start_job
from ..csr import Csr, expand_row_indices
from ..errors import InputError, UnknownIdError
from ..kernel_types import CountedItemsets, Job, RuleConstraints
from ..messages import format_choices, format_value
from ..system import import_optional
from .frozensets import to_object_array
from .metrics import METRICS, RuleSupports
from .one_hot import KnownRowCounter, OneHotCells, read_one_hot

if TYPE_CHECKING:
    import pandas as pd

# The count that stands for the highest support. It leaves room in int32 to separate supports that round alike.
_MAX_SCALED_COUNT = 2**30
# Below this scaled count, rounding distorts a confidence too much for the kernel to filter by it.
_MIN_ACCURATE_COUNT = 1000
# The kernel's filter is loosened by this many rounding steps of the smallest count, and by this fraction.
_ROUNDING_STEPS = 4
_CONFIDENCE_MARGIN = 1e-6


class _Splits(NamedTuple):
    #: Indices of itemsets.
    antecedents: Array
    consequents: Array
    supports: Float64Array


def association_rules(
    df: "pd.DataFrame",
    num_itemsets: int | None = 1,
    df_orig: "pd.DataFrame | None" = None,
    null_values: bool = False,
    metric: str = "confidence",
    min_threshold: float = 0.8,
    support_only: bool = False,
    return_metrics: Sequence[str] = METRICS,
) -> "pd.DataFrame":
    """Return every split of the itemsets whose `metric` is `min_threshold` or more.

    Args:
        df: The columns support and itemsets, as `apriori` returns them.
        num_itemsets: The number of rows that were mined.
        df_orig, null_values: The frame that was mined, and whether it may have missing cells. A row in which a cell
            of a rule is missing does not count in that rule's confidence.
        metric, min_threshold: One of `METRICS`, and its minimum.
        support_only: Compute and filter by support alone, which needs no support for a rule's sides.
        return_metrics: The metrics to return.

    Returns:
        The columns antecedents and consequents (frozensets), and one for each metric.

    Raises:
        InputError: The frame is empty or lacks a column, a metric is unknown, or `df_orig` has an invalid value.
        TypeError: `null_values` is set without `df_orig` or `num_itemsets`.
        UnknownIdError: The frame lacks the support of a rule's side.
    """
    if null_values and df_orig is None:
        raise TypeError("If null values exist, df_orig must be provided.")
    if null_values and num_itemsets == 1:
        raise TypeError("If null values exist, num_itemsets must be provided.")
    if support_only:
        metric = "support"
    _validate_input(df, [metric, *return_metrics])
    cells = None if df_orig is None else read_one_hot(df_orig, null_values)
    has_missing_cells = cells is not None and cells.is_missing.any() and not support_only
    support_by_itemset = _read_supports(df, add_subsets=support_only)
    itemsets = to_object_array(list(support_by_itemset))
    supports = np.fromiter(support_by_itemset.values(), np.float64, len(itemsets))

    with start_job("Making rules", "Raise `min_support=` for the itemsets, or use a higher confidence") as job:
        is_prefiltered = metric == "confidence" and not has_missing_cells
        splits = _generate_splits(job, itemsets, supports, min_threshold if is_prefiltered else 0)
        side_supports = supports[splits.antecedents], supports[splits.consequents]
        rules = RuleSupports.from_complete_rows(*side_supports, splits.supports, num_itemsets or 1)
        if cells is not None and has_missing_cells:
            columns = _encode_as_columns(itemsets, df_orig)
            antecedents = kernels.take_rows(job, columns, splits.antecedents)
            consequents = kernels.take_rows(job, columns, splits.consequents)
            rules = _correct_for_missing_cells(job, rules, antecedents, consequents, cells)
        is_selected = rules.compute_metric(metric) >= min_threshold
        splits = _Splits._make(array[is_selected] for array in splits)
        rules = rules.select(is_selected)
        metric_columns = {}
        for name in return_metrics:
            if support_only and name != "support":
                metric_columns[name] = np.full(len(splits.supports), np.nan)
            else:
                metric_columns[name] = rules.compute_metric(name)
    pandas = import_optional("pandas", "pandas")
    if not is_selected.any():
        # mlxtend's empty result has columns of objects.
        return pandas.DataFrame(columns=["antecedents", "consequents", *return_metrics])
    side_columns = {
        "antecedents": pandas.Series(itemsets[splits.antecedents], dtype=object),
        "consequents": pandas.Series(itemsets[splits.consequents], dtype=object),
    }
    return pandas.DataFrame(side_columns | metric_columns, copy=False)


def _validate_input(df: Any, metrics: list[str]) -> None:
    """Callers match these messages, so they have mlxtend's wording."""
    if len(df) == 0:
        raise InputError("The input DataFrame `df` containing the frequent itemsets is empty.", parameter="df")
    if not {"support", "itemsets"} <= set(df.columns):
        raise InputError("Dataframe needs to contain the columns 'support' and 'itemsets'", parameter="df")
    for name in metrics:
        if name not in METRICS:
            raise InputError(f"Metric must be {format_choices(METRICS)}, got {format_value(name)}", parameter="metric")


def _read_supports(df: Any, add_subsets: bool) -> dict[frozenset[Any], float]:
    """With `add_subsets`, each proper subset that the frame lacks gets the support NaN."""
    itemsets = map(frozenset, df["itemsets"].to_numpy())
    support_by_itemset = dict(zip(itemsets, df["support"].astype(float).tolist(), strict=True))
    if not add_subsets:
        return support_by_itemset
    subset_supports: dict[frozenset[Any], float] = {}
    for itemset in support_by_itemset:
        for length in range(1, len(itemset)):
            subset_supports |= dict.fromkeys(map(frozenset, combinations(itemset, length)), np.nan)
    return subset_supports | support_by_itemset


def _generate_splits(job: Job, itemsets: Array, supports: Float64Array, min_confidence: float) -> _Splits:
    """Return at least the splits that reach `min_confidence`. The caller filters them exactly."""
    encoded = kernels.factorize_lists(itemsets.tolist())
    item_count = len(encoded.uniques)
    rows = build_csr(expand_row_indices(encoded.indptr), encoded.codes, (len(itemsets), item_count))
    distinct_supports, support_codes = np.unique(supports, return_inverse=True)
    distinct_counts = _scale_to_counts(distinct_supports)
    loose_confidence = 0.0
    if distinct_counts[0] > _MIN_ACCURATE_COUNT:
        loose_confidence = min_confidence * (1 - _ROUNDING_STEPS / distinct_counts[0] - _CONFIDENCE_MARGIN)
    counted = CountedItemsets(rows, distinct_counts[support_codes].astype(np.int32))
    try:
        rules = kernels.generate_rules(job, counted, RuleConstraints.from_item_count(item_count, loose_confidence))
    except InputError, KeyError:
        problem = "the DataFrame is missing antecedent and/or consequent information, as after fpmax"
        raise UnknownIdError(problem, parameter="support_only", hint="Use `support_only=True`") from None
    rule_supports = distinct_supports[np.searchsorted(distinct_counts, rules.counts)]
    return _Splits(rules.antecedents, rules.consequents, rule_supports)


def _scale_to_counts(sorted_supports: Float64Array) -> Int64Array:
    """The kernel takes counts. Return strictly ascending positive integers, nearly in proportion to the supports."""
    fractions = np.nan_to_num(sorted_supports / np.nanmax(sorted_supports), nan=1).clip(0)
    counts = np.rint(fractions * _MAX_SCALED_COUNT).astype(np.int64)
    positions = np.arange(len(counts))
    ascending_counts: Int64Array = np.maximum.accumulate(np.maximum(counts - positions, 1)) + positions
    return ascending_counts


def _correct_for_missing_cells(
    job: Job, rules: RuleSupports, antecedents: Csr, consequents: Csr, cells: OneHotCells
) -> RuleSupports:
    """Return the counts without the rows in which a cell of the rule is missing."""
    counter = KnownRowCounter(cells)
    unions = unite_rows(antecedents, consequents)
    return replace(
        rules,
        union_counts=counter.count_true_rows(job, unions).astype(np.float64),
        antecedent_counts=counter.count_rows(job, antecedents, consequents).astype(np.float64),
        consequent_counts=counter.count_rows(job, consequents, antecedents).astype(np.float64),
        known_fractions=counter.count_known_rows(job, unions) / cells.shape[0],
    )


def _encode_as_columns(itemsets: Array, df_orig: Any) -> Csr:
    """Return the itemsets as positions among the columns. Their items are all names, or else all positions."""
    encoded = kernels.factorize_lists(itemsets.tolist())
    for labels in (df_orig.columns, range(df_orig.shape[1])):
        position_by_label = {label: position for position, label in enumerate(labels)}
        if position_by_label.keys() >= set(encoded.uniques):
            positions = np.array([position_by_label[item] for item in encoded.uniques], np.int32)
            shape = len(itemsets), df_orig.shape[1]
            return build_csr(expand_row_indices(encoded.indptr), positions[encoded.codes], shape)
    raise UnknownIdError("df_orig lacks a column for an item of the itemsets", parameter="df_orig")
