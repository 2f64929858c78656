"""From ratings, or from merged statistics, to a `ModelState`."""

from dataclasses import replace
from typing import Any

from ..backend.job import start_job
from ..data.ratings import Ratings
from ..data.relevance import resolve_like_interval, validate_inferred_like
from ..errors import InputError
from .estimator import Estimator
from .input_columns import InputColumns
from .model_state import ModelState
from .training_data import ItemStatistics, MergedStatistics, TrainingData


def validate_and_fit(
    model_class: type[Estimator], ratings: Ratings, params: dict[str, Any], input_columns: InputColumns | None
) -> ModelState:
    """Loading skips this validation, since whatever was saved must open."""
    if not model_class._predicts_ratings and params["like"] is None:
        validate_inferred_like(ratings)
    return replace(fit_state(model_class, ratings, params), input_columns=input_columns)


def fit_state(
    model_class: type[Estimator], training_input: Ratings | MergedStatistics, params: dict[str, Any]
) -> ModelState:
    model = model_class(**params)
    # The fit replaces each of the model's "auto" parameters with the value that it chose.
    initial_params = model.get_params()
    if isinstance(training_input, Ratings):
        require_rating_column(model, training_input.has_ratings)
    like = resolve_like_interval(model.like, training_input.scale)
    item_statistics: ItemStatistics
    with start_job(f"Fitting {model_class.__name__}") as job:
        if isinstance(training_input, Ratings):
            backend_model = model._fit_backend_model(job, training_input, like)
            item_statistics = TrainingData.from_ratings(training_input)
        else:
            backend_model = model._restore_backend_model(job, training_input, like)
            item_statistics = training_input
    return ModelState(initial_params, model.get_params(), backend_model, item_statistics, like, model._predicts_ratings)


def require_rating_column(model: Estimator, has_ratings: bool) -> None:
    """Raise `InputError` if the model needs ratings and the data has none."""
    if model._predicts_ratings and not has_ratings:
        problem = f"{type(model).__name__} predicts ratings, but this data has no rating column"
        raise InputError(problem, parameter="rating", hint="Name one with `rating=`")
