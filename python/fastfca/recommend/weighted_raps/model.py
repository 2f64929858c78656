"""The public class."""

from typing import TYPE_CHECKING, Any

import numpy as np

from ...array_types import Array, Float64Array
from ...backend.dispatch import kernels
from ...backend.job import start_job
from ...csr import Csr
from ...data.ratings import Ratings
from ...kernel_types import Job, SparseMatrix
from ...pickling import expose_at_top_level
from ...validation import Interval, validate_number
from ..base import Recommender
from ..model_state import ModelState, compute_max_table_bytes
from ..partitions import RatingPartitions, to_global_matrix
from ..training_data import MergedStatistics
from . import weighting
from .corpus import Corpus, DistributedCorpus, LocalCorpus
from .histories import Histories
from .serialization import pack_votes, unpack_votes
from .settings import AUTO, Auto, Settings, is_auto
from .training import Trainer
from .weighting import RatingScale

if TYPE_CHECKING:
    from ..._core import Model

# Each range is far wider than any useful value, and excludes those at which the arithmetic breaks down.
_PENALTY_RANGE = (0.001, 1e6)
_WEIGHT_RANGE = (0, 1e6)
_SETTING_RANGES = {
    "half_life": (0.001, 1e9),
    "sequence_weight": _WEIGHT_RANGE,
    "popularity_discount": (-2, 2),
    "trend_exponent": (0, 4),
    "length_discount": (0, 2),
}


@expose_at_top_level
class WeightedRAPS(Recommender):
    """The model for top-N lists. Each item that the user rated votes for or against the items rated along with it.

    It works on ratings of any scale, purchases, clicks and play counts, with or without times. `fit` chooses each
    parameter that is "auto" from its input, most on a validation split; `fitted_params` has the results.

    Args:
        like: The interval of ratings that mean "liked". None is the top quarter of the scale. Other ratings have less
            weight, and those beyond the middle of the scale have no votes.
        penalty: Multiplies the ridge that is derived from the data. More gives safer, more popular lists.
        half_life: Where there are times, this many later ratings about halve a rating's weight. None ignores times.
        sequence_weight: The weight of what users took next after the user's last few items.
        popularity_discount: A score is divided by this power of its item's number of ratings.
        trend_exponent: A score is multiplied by this power of the fraction of its item's ratings that are recent.
        length_discount: As evidence, a user is divided by this power of the user's number of ratings.
        repeat_weight: The weight of an item's vote for itself, which counts under `include_seen=True`.

    Raises:
        InputError: An argument is out of range.

    Example:
        >>> import fastfca as ff
        >>> ratings = {"u1": {"a": 5, "b": 5}, "u2": {"a": 5, "b": 5}, "u3": {"a": 5}, "u4": {"c": 1}}
        >>> ff.WeightedRAPS().fit(ratings).recommend("u3")["item"].to_list()
        ['b']
    """

    def __init__(
        self,
        like: Interval | None = None,
        penalty: float = 1.0,
        half_life: float | Auto | None = AUTO,
        *,
        sequence_weight: float | Auto = AUTO,
        popularity_discount: float | Auto = AUTO,
        trend_exponent: float | Auto = AUTO,
        length_discount: float | Auto = AUTO,
        repeat_weight: float = 1.0,
    ) -> None:
        self.like = like
        self.penalty = penalty
        self.half_life = half_life
        self.sequence_weight = sequence_weight
        self.popularity_discount = popularity_discount
        self.trend_exponent = trend_exponent
        self.length_discount = length_discount
        self.repeat_weight = repeat_weight
        super().__init__()

    @property
    def fitted_params(self) -> dict[str, Any]:
        """The parameters of the last fit, with the chosen value of each that was "auto".

        `WeightedRAPS(**model.fitted_params)` gives the same model, and skips the validation.
        """
        return dict(self._get_state().fitted_params)

    def _validate_params(self) -> None:
        super()._validate_params()
        validate_number("penalty", self.penalty, *_PENALTY_RANGE)
        validate_number("repeat_weight", self.repeat_weight, *_WEIGHT_RANGE)
        for name, (minimum, maximum) in _SETTING_RANGES.items():
            value = getattr(self, name)
            if not is_auto(value) and (name != "half_life" or value is not None):
                validate_number(name, value, minimum, maximum)

    def _fit_backend_model(self, job: Job, ratings: Ratings, like: Interval) -> "Model":
        matrix = SparseMatrix(ratings._rows, ratings._values)
        times = None if self.half_life is None else ratings._times
        histories = Histories.from_ratings(matrix, times, ratings._counts, RatingScale(like, ratings.scale))
        trainer = self._make_trainer(job, LocalCorpus(job, histories), len(ratings))
        settings = trainer.choose_settings(self.get_params())
        self.set_params(**settings._asdict())
        votes = trainer.compute_votes(settings, self.repeat_weight)
        return kernels.fit_weighted_raps(job, matrix, histories.compute_inputs(settings.half_life), votes)

    def _compute_statistics(self, partitions: RatingPartitions, like: Interval) -> dict[str, Array]:
        statistics = partitions.item_statistics
        items = statistics.items
        scale = RatingScale(like, statistics.scale)
        uses_times = self.half_life is not None

        def load_histories(ratings: Ratings) -> Histories:
            # Either all partitions have counts or none does, even if only some have repeated lines.
            counts = ratings._counts if ratings.has_ratings else ratings._get_entries().get_counts()
            times = ratings._times if uses_times else None
            return Histories.from_ratings(to_global_matrix(ratings, items), times, counts, scale)

        with start_job("Fitting WeightedRAPS") as job:
            corpus = DistributedCorpus(partitions.values, load_histories)
            trainer = self._make_trainer(job, corpus, int(statistics.rating_counts.sum()))
            settings = trainer.choose_settings(self.get_params())
            return pack_votes(trainer.compute_votes(settings, self.repeat_weight), settings)

    def _make_trainer(self, job: Job, corpus: Corpus, rating_count: int) -> Trainer:
        return Trainer.from_corpus(job, corpus, self.penalty, compute_max_table_bytes(rating_count))

    def _export_statistics(self, state: ModelState) -> dict[str, Array]:
        votes = state.backend_model.copy_votes()
        assert votes is not None
        return pack_votes(votes, Settings._make(state.fitted_params[name] for name in Settings._fields))

    def _restore_backend_model(self, job: Job, statistics: MergedStatistics, like: Interval) -> "Model":
        item_count = len(statistics.items)
        votes, settings = unpack_votes(job, statistics.arrays, item_count, self.get_params())
        self.set_params(**settings._asdict())
        no_ratings = SparseMatrix(Csr.from_rows([], item_count), np.zeros(0))
        return kernels.fit_weighted_raps(job, no_ratings, no_ratings.values, votes)

    def _transform_ratings(
        self, state: ModelState, ratings: SparseMatrix, times: Array | None, counts: Float64Array | None
    ) -> Float64Array:
        rows = ratings.structure
        values = super()._transform_ratings(state, ratings, times, counts)
        preferences = RatingScale(state.like, state.item_statistics.scale).compute_preferences(values)
        strengths = None if counts is None else weighting.compute_strengths(rows, counts)
        ages = None if times is None else weighting.compute_ages(rows, times)
        return weighting.compute_inputs(rows, preferences, strengths, ages, state.fitted_params["half_life"])
