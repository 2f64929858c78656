"""From a corpus to the settings, and from both to the votes."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property, partial
from typing import Any

import numpy as np

from ...array_types import BoolArray
from ...kernel_types import Job, Votes
from .corpus import Corpus
from .histories import Histories
from .holdout import Sample, mask_held_out, remove_held_out
from .item_sums import ItemSums
from .layers import LayerBuilder, scale_columns
from .settings import SEARCH_VALUES, TIMELESS_SETTINGS, Settings, is_auto
from .validation import Validation

#: The regression's time grows with the square of its head. The validation only compares settings, so it gets less.
MAX_HEAD_SIZE = 2048
MAX_VALIDATION_HEAD_SIZE = 1024
MAX_TABLE_BYTES = 320 << 20
MAX_VALIDATION_TABLE_BYTES = 160 << 20
#: The regression itself discounts a long history's head items, since they explain each other. Only if the other items
#: have this fraction of the ratings is another `length_discount` worth a regression in the validation.
MIN_TAIL_FRACTION = 0.3
#: The vote of an item that is always bought again for itself, where a row of other votes has a norm of 1.
REPEAT_SCALE = 10.0
#: The `trend_exponent` rises from 0 to its maximum over this range of the fraction of returning users.
RETURNING_FRACTION_RANGE = (0.05, 0.15)
MAX_TREND_EXPONENT = 0.9
#: With fewer users who have a held-out like, the validation would choose by noise.
MIN_VALIDATION_USERS = 200


@dataclass(frozen=True)
class Trainer:
    job: Job
    corpus: Corpus
    penalty: float
    max_table_bytes: int

    @classmethod
    def from_corpus(cls, job: Job, corpus: Corpus, penalty: float, max_table_bytes: int) -> Trainer:
        return cls(job, corpus.transform(Histories.sample_long_histories), penalty, max_table_bytes)

    @cached_property
    def _sample(self) -> Sample:
        return Sample.from_corpus(self.corpus)

    @cached_property
    def _sums(self) -> ItemSums:
        return ItemSums.from_corpus(self.corpus, self._sample.find_recent_start())

    def choose_settings(self, params: Mapping[str, Any]) -> Settings:
        """Return the settings in `params`, with a value for each that is "auto"."""
        values = {name: params[name] for name in Settings._fields if not is_auto(params[name])}
        if self._sample.histories.times is None:
            values = TIMELESS_SETTINGS | values
        if "trend_exponent" not in values:
            values["trend_exponent"] = self._compute_trend_exponent()
        if self._sums.compute_tail_fraction(MAX_HEAD_SIZE) < MIN_TAIL_FRACTION:
            values.setdefault("length_discount", Settings().length_discount)
        settings = Settings(**values)
        trial_values = {name: trials for name, trials in SEARCH_VALUES.items() if name not in values}
        if not trial_values:
            return settings
        # The default half-life comes first, since it picks the candidates.
        half_lives = list(dict.fromkeys([settings.half_life, *trial_values.get("half_life", ())]))
        validation = self._build_validation(trial_values.get("length_discount", [settings.length_discount]), half_lives)
        return settings if validation is None else validation.search_settings(settings, trial_values)

    def _compute_trend_exponent(self) -> float:
        """A trend describes the present, so it counts as far as the known users are still active."""
        fraction = self._sample.compute_returning_fraction()
        return round(float(np.interp(fraction, RETURNING_FRACTION_RANGE, (0, MAX_TREND_EXPONENT))), 2)

    def _build_validation(
        self, length_discounts: Sequence[float], half_lives: Sequence[float | None]
    ) -> Validation | None:
        """Fit without the held-out ratings, unless too few users have a held-out like."""
        sample = self._sample.histories
        held_out_likes = sample.rows.filter_entries(mask_held_out(sample) & (sample.preferences == 1))
        user_indices = np.flatnonzero(held_out_likes.row_lengths)
        if len(user_indices) < MIN_VALIDATION_USERS:
            return None
        histories = remove_held_out(sample.take_users(user_indices), fraction=1)
        corpus = self.corpus.transform(partial(remove_held_out, fraction=self._sample.fraction))
        sums = ItemSums.from_corpus(corpus, self._sample.find_recent_start())
        is_voter = np.zeros(sample.rows.column_count, bool)
        is_voter[histories.rows.indices] = True
        builder = self._make_builder(corpus, sums, is_voter, MAX_VALIDATION_TABLE_BYTES)
        regression_layers = {
            length_discount: builder.build_regression_layer(self.penalty, length_discount, MAX_VALIDATION_HEAD_SIZE)
            for length_discount in length_discounts
        }
        sequence_layer = None if sample.times is None else builder.build_sequence_layer()
        held_out_likes = held_out_likes.take_rows(user_indices)
        return Validation.from_layers(
            self.job, histories, held_out_likes, regression_layers, sequence_layer, sums, half_lives
        )

    def _make_builder(self, corpus: Corpus, sums: ItemSums, is_voter: BoolArray, max_bytes: int) -> LayerBuilder:
        evidence = corpus.transform(Histories.drop_dislikes)
        return LayerBuilder(self.job, evidence, sums, is_voter, min(self.max_table_bytes, max_bytes))

    def compute_votes(self, settings: Settings, repeat_weight: float) -> Votes:
        sums = self._sums
        has_times = self._sample.histories.times is not None
        item_factors = sums.compute_quality_factors()
        if has_times:
            item_factors *= sums.compute_trends() ** settings.trend_exponent
        repeat_weights = REPEAT_SCALE * repeat_weight * sums.compute_repeat_rates() * item_factors
        typical_popularity = np.average(sums.popularities, weights=sums.rating_counts)
        item_factors *= (sums.popularities / typical_popularity) ** -settings.popularity_discount

        builder = self._make_builder(self.corpus, sums, sums.rating_counts > 0, MAX_TABLE_BYTES)
        regression_layer = builder.build_regression_layer(self.penalty, settings.length_discount, MAX_HEAD_SIZE)
        scale_columns(regression_layer, item_factors)
        votes = Votes([regression_layer], [], repeat_weights.astype(np.float32))
        if has_times and settings.sequence_weight > 0:
            sequence_layer = builder.build_sequence_layer()
            scale_columns(sequence_layer, settings.sequence_weight * item_factors)
            votes.short_term.append(sequence_layer)
        return votes
