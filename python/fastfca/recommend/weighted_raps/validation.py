"""Choosing settings by how well they rank held-out ratings.

A score is linear in the layers, so each layer scores some candidates once, and a trial only mixes those scores.
"""

import math
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from itertools import cycle, islice
from typing import Any

import numpy as np

from ...array_types import Float32Array, Float64Array, Int64Array
from ...backend.array_ops import encode_pairs, find_sorted
from ...backend.dispatch import kernels
from ...csr import Csr, expand_row_indices
from ...kernel_types import INPUT_VARIANT_COUNT, Job, WeightMatrix
from .histories import Histories
from .item_sums import ItemSums
from .settings import MIN_RELATIVE_GAINS, Settings

CANDIDATE_COUNT = 128
#: The measure is nDCG at this list length. It is less noisy than at 10.
LIST_LENGTH = 20
#: A trial must gain this many standard errors to replace the current settings.
MIN_GAIN_STANDARD_ERRORS = 1.0
SEARCH_ROUNDS = 2
#: The candidates are the best items under this `popularity_discount`, the middle of those that are tried.
CANDIDATE_DISCOUNT = 0.2


@dataclass(frozen=True)
class Validation:
    """Users with a held-out like among their candidates. Each matrix is users × candidates."""

    #: By half-life and then by layer: a regression for each of `length_discounts` and, with times, sequences.
    layer_scores: dict[float | None, Float32Array]
    length_discounts: list[float]
    log_popularities: Float32Array
    #: The row and the column of each held-out like.
    hit_rows: Int64Array
    hit_columns: Int64Array
    ideal_gains: Float64Array

    @classmethod
    def from_layers(
        cls,
        job: Job,
        histories: Histories,
        held_out_likes: Csr,
        regression_layers: Mapping[float, WeightMatrix],
        sequence_layer: WeightMatrix | None,
        sums: ItemSums,
        half_lives: Sequence[float | None],
    ) -> Validation:
        """`histories` are what remains for the users of `held_out_likes`. The first half-life picks the candidates."""
        rows = histories.rows
        layer_inputs = _pair_layers_with_inputs(histories, regression_layers.values(), sequence_layer, half_lives)
        qualities = sums.compute_quality_factors().astype(np.float32)
        column_weights = qualities * sums.popularities.astype(np.float32) ** -CANDIDATE_DISCOUNT
        candidates = kernels.score_candidates(job, rows, layer_inputs, column_weights, CANDIDATE_COUNT)

        items = candidates.items.reshape(rows.row_count, CANDIDATE_COUNT)
        like_keys = encode_pairs(expand_row_indices(held_out_likes.indptr), held_out_likes.indices, rows.column_count)
        candidate_keys = np.arange(rows.row_count)[:, None] * rows.column_count + items
        is_hit = (find_sorted(like_keys, candidate_keys.ravel()).reshape(items.shape) >= 0) & (items >= 0)
        has_hit = is_hit.any(axis=1)
        items = items[has_hit]
        scores = candidates.scores.reshape(rows.row_count, CANDIDATE_COUNT, len(layer_inputs), INPUT_VARIANT_COUNT)
        scores = scores[has_hit]
        hit_rows, hit_columns = np.nonzero(is_hit[has_hit])
        like_counts = np.minimum(held_out_likes.row_lengths[has_hit], LIST_LENGTH)
        return cls(
            layer_scores={
                half_life: np.moveaxis(scores[..., variant], 2, 0).copy() * qualities[items]
                for variant, half_life in enumerate(half_lives)
            },
            length_discounts=list(regression_layers),
            log_popularities=np.log(sums.popularities, dtype=np.float32)[items],
            hit_rows=hit_rows,
            hit_columns=hit_columns,
            ideal_gains=_compute_rank_gains().cumsum()[like_counts - 1],
        )

    def compute_ndcgs(self, settings: Settings) -> Float64Array:
        """Return each user's nDCG."""
        layer_scores = self.layer_scores[settings.half_life]
        scores = layer_scores[self.length_discounts.index(settings.length_discount)].copy()
        if len(layer_scores) > len(self.length_discounts):
            scores += settings.sequence_weight * layer_scores[-1]
        scores *= np.exp(-settings.popularity_discount * self.log_popularities)
        hit_scores = scores[self.hit_rows, self.hit_columns]
        ranks = (scores[self.hit_rows] >= hit_scores[:, None]).sum(axis=1, dtype=np.uint8)
        gains = _compute_rank_gains()[ranks - 1]
        return np.bincount(self.hit_rows, gains, len(scores)) / self.ideal_gains

    def search_settings(self, settings: Settings, trial_values: Mapping[str, Sequence[float]]) -> Settings:
        """Improve one of the settings in `trial_values` at a time, starting from `settings`."""
        ndcgs: dict[Settings, Float64Array] = {}

        def get_ndcgs(trial: Settings) -> Float64Array:
            if trial not in ndcgs:
                ndcgs[trial] = self.compute_ndcgs(trial)
            return ndcgs[trial]

        for name in list(trial_values) * SEARCH_ROUNDS:
            changes: list[dict[str, Any]] = [{name: value} for value in trial_values[name]]
            trials = [settings._replace(**change) for change in changes]
            gains = [_compute_gain_lower_bound(get_ndcgs(trial) - get_ndcgs(settings)) for trial in trials]
            if max(gains) > MIN_RELATIVE_GAINS.get(name, 0) * get_ndcgs(settings).sum():
                settings = trials[gains.index(max(gains))]
        return settings


def _pair_layers_with_inputs(
    histories: Histories,
    regression_layers: Iterable[WeightMatrix],
    sequence_layer: WeightMatrix | None,
    half_lives: Sequence[float | None],
) -> list[tuple[WeightMatrix, Float32Array]]:
    """Return each layer with its inputs: for each rating, a variant for each half-life, repeated to fill the lanes."""
    variant_half_lives = islice(cycle(half_lives), INPUT_VARIANT_COUNT)
    packed_inputs = np.stack([histories.compute_inputs(half_life) for half_life in variant_half_lives], axis=1)
    long_term_inputs, short_term_inputs = packed_inputs.view(np.float32).reshape(-1, 2).T.copy()
    layer_inputs = [(layer, long_term_inputs) for layer in regression_layers]
    if sequence_layer is not None:
        layer_inputs.append((sequence_layer, short_term_inputs))
    return layer_inputs


def _compute_rank_gains() -> Float64Array:
    """Return the gain of a hit at each rank, from the first."""
    ranks = np.arange(1, CANDIDATE_COUNT + 1)
    return np.where(ranks <= LIST_LENGTH, 1 / np.log2(ranks + 1), 0)


def _compute_gain_lower_bound(gains: Float64Array) -> float:
    """Return a lower confidence bound of the sum of the users' gains."""
    return float(gains.sum()) - MIN_GAIN_STANDARD_ERRORS * math.sqrt(np.square(gains).sum())
