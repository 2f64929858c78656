"""`Estimator`: a model's parameters, and the hooks by which its class defines the algorithm."""

import inspect
from abc import ABC, abstractmethod
from functools import cache
from typing import TYPE_CHECKING, Any, ClassVar, Self

import numpy as np

from ..array_types import Array, Float64Array
from ..backend.job import start_job
from ..data.ratings import Ratings
from ..errors import InputError
from ..kernel_types import Contributions, Job, SparseMatrix
from ..messages import format_choices, format_values
from ..validation import Interval, validate_interval
from .local_partitions import build_local_partitions
from .model_state import ModelState
from .partitions import RatingPartitions
from .training_data import MergedStatistics

if TYPE_CHECKING:
    from .._core import Model


_get_signature = cache(inspect.signature)


class Estimator(ABC):
    """The part of a `Recommender` that has no fitted state. The functions that fit and query a model take this."""

    like: Interval | None
    #: Whether a score is a predicted rating. Such a model needs ratings, and uses `like` only to filter predictions.
    _predicts_ratings: ClassVar[bool] = False
    #: Whether the users who support a term of an explanation are those who liked the rated item, not all its raters.
    _counts_only_likers: ClassVar[bool] = False

    # Parameters

    def get_params(self, deep: bool = True) -> dict[str, Any]:
        """Return the arguments of the constructor by name, as in scikit-learn.

        Args:
            deep: Accepted for scikit-learn's tools. It has no effect, since no parameter is itself a model.
        """
        return {name: getattr(self, name) for name in _get_signature(type(self)).parameters}

    def set_params(self, **params: Any) -> Self:
        """Change arguments of the constructor for the next `fit`, and return the model.

        Raises:
            InputError: A name is unknown or a value is invalid. The model is then unchanged.
        """
        current_params = self.get_params()
        unknown_names = sorted(params.keys() - current_params.keys())
        if unknown_names:
            problem = f"{type(self).__name__} has no parameter {format_values(unknown_names)}"
            raise InputError(problem, hint=f"Use {format_choices(current_params)}")
        # The constructor validates the values.
        type(self)(**current_params | params)
        vars(self).update(params)
        return self

    def __repr__(self) -> str:
        arguments = ", ".join(f"{name}={value!r}" for name, value in self.get_params().items())
        return f"{type(self).__name__}({arguments})"

    # Hooks

    @abstractmethod
    def _fit_backend_model(self, job: Job, ratings: Ratings, like: Interval) -> "Model":
        """Fit the kernel's model on local ratings. `self` is a copy, on which it may set the parameters it chose."""

    @abstractmethod
    def _compute_statistics(self, partitions: RatingPartitions, like: Interval) -> dict[str, Array]:
        """Compute and merge the arrays that `_restore_backend_model` needs. Their keys are part of the saved format."""

    @abstractmethod
    def _restore_backend_model(self, job: Job, statistics: MergedStatistics, like: Interval) -> "Model":
        """Build the kernel's model, without any user, from the result of `_compute_statistics`."""

    def _export_statistics(self, state: ModelState) -> dict[str, Array]:
        """Return the arrays of `_compute_statistics` for a model that was fitted in this process."""
        hint = "Its item × item table must fit in memory: keep fewer items, or use WeightedRAPS"
        with start_job("Saving a model without users", hint) as job:
            partitions = build_local_partitions(job, state.training_data)
            return type(self)(**state.params)._compute_statistics(partitions, state.like)

    def _validate_params(self) -> None:
        if self.like is not None:
            validate_interval("like", self.like)

    def _transform_ratings(
        self, state: ModelState, ratings: SparseMatrix, times: Array | None, counts: Float64Array | None
    ) -> Float64Array:
        """Return the kernel's input values for new users. A rating outside the scale counts as its nearest end."""
        low, high = state.item_statistics.scale
        return np.minimum(np.maximum(ratings.values, low), high)

    def _postprocess_scores(self, state: ModelState, scores: Float64Array) -> Float64Array:
        """Return the scores to report, given those that the kernel ranks by."""
        return scores

    def _postprocess_contributions(self, state: ModelState, terms: Contributions) -> Float64Array:
        """Return contributions that add up to the reported scores."""
        return terms.contributions
