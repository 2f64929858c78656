"""`evaluate` and `sweep`: checking their arguments, and running every model and baseline on every split."""

from collections.abc import Iterable, Mapping
from typing import Any, Literal

import numpy as np
import polars as pl

from ..backend.progress import track_steps
from ..data.ratings import Ratings
from ..data.relevance import mask_in_interval, merge_scales, resolve_like_interval, validate_inferred_like
from ..errors import ArgumentError, InputError
from ..input_types import DataFrameLike
from ..messages import emit_warning, format_count, format_value
from ..recommend.base import Recommender
from ..tables.frames import is_frame
from ..validation import Interval, validate_choice, validate_integer, validate_number
from .external_lists import ExternalLists, parse_external_lists
from .metrics import GroundTruth
from .runs import Run, list_baselines, run_baseline, run_external_lists, run_model
from .splits import Split
from .tables import SUMMARY_SCHEMA, build_user_frame, summarize_runs

type Models = Mapping[str, Recommender | DataFrameLike] | Iterable[Recommender] | Recommender
type ListLength = int | Literal["hidden"]

#: On five stars, from 3 to 5, this many lower bounds are 0.1 apart.
SWEEP_POINT_COUNT = 21
# A longer list would overflow int64.
_MAX_LIST_LENGTH = 2**62


def evaluate(
    models: Models,
    split: Split | Iterable[Split],
    like: Interval | None = None,
    n: ListLength = 10,
    per_user: bool = False,
) -> pl.DataFrame:
    """Fit a copy of each model and measure it, beside the baselines "popular" and "everything".

    Under a cut in time there is also the baseline "recent", and users without a history are reported apart.

    Args:
        models: {name: model}, or one model or many, which are then named by their class. In place of a model, a frame
            of user, item and rank (from 1) holds lists that were computed from `split.train` elsewhere.
        split: From `split`; or many, as from `folds`, whose metrics are averaged.
        like: The ratings that are relevant. None is the top quarter of the scale. A model whose own `like` is None is
            fitted with it.
        n: The length of a list, or "hidden" for as many items as each user has hidden.
        per_user: Return the ranking metrics of each user, rather than their means.

    Returns:
        A row for each model and baseline, and a column for each metric. A metric that does not apply is null.

    Raises:
        InputError: No hidden rating is relevant, or an argument is invalid.

    Example:
        >>> import fastfca as ff
        >>> split = ff.Split([("u1", "a", 5), ("u1", "b", 5), ("u2", "a", 5)], [("u2", "b", 5)])
        >>> ff.evaluate(ff.RAPS(), split, like=(4, 5), n=1).select("model", "recall_at_n").row(0)
        ('RAPS', 1.0)
    """
    validate_choice("per_user", per_user, (False, True))
    splits = _validate_splits(split)
    models_by_name = _name_models(models, splits)
    if like is None:
        validate_inferred_like(*_list_parts(splits))
    like = resolve_like_interval(like, _compute_scale(splits))
    _require_relevant_ratings(splits, like)
    runs_by_name = _run_all(models_by_name, splits, like, n)
    if per_user:
        return build_user_frame(runs_by_name)
    return pl.DataFrame(summarize_runs(runs_by_name), SUMMARY_SCHEMA)


def sweep(
    models: Models, split: Split | Iterable[Split], lower: Iterable[float] | None = None, n: ListLength = 10
) -> pl.DataFrame:
    """Run `evaluate` for each lower bound of the liked interval. The upper bound is the top of the scale.

    Args:
        models, split, n: As in `evaluate`.
        lower: The lower bounds. By default, 21 from the middle of the scale to its top.

    Returns:
        The rows of `evaluate` for each bound, with a first column `lower`. At a bound that leaves no hidden rating
        relevant, precision and recall are null.

    Raises:
        InputError: No hidden rating is relevant at any bound, or an argument is invalid.
    """
    splits = _validate_splits(split)
    models_by_name = _name_models(models, splits)
    scale = _compute_scale(splits)
    low, high = scale
    if lower is None:
        validate_inferred_like(*_list_parts(splits))
        lower_bounds = np.linspace((low + high) / 2, high, SWEEP_POINT_COUNT).tolist()
    else:
        lower_bounds = [validate_number("lower", bound) for bound in lower]
    # Rounded, since steps of 0.1 from 3 arrive at 4.000000000000001, which excludes every rating of 4.
    lower_bounds = [float(f"{bound:.12g}") for bound in lower_bounds]
    if lower_bounds:
        _require_relevant_ratings(splits, resolve_like_interval((min(lower_bounds), high), scale))
    rows = []
    with track_steps("Evaluating", len(lower_bounds)) as finish_step:
        for bound in lower_bounds:
            like = resolve_like_interval((bound, high), scale)
            rows += [{"lower": bound} | row for row in summarize_runs(_run_all(models_by_name, splits, like, n))]
            finish_step()
    return pl.DataFrame(rows, {"lower": pl.Float64} | SUMMARY_SCHEMA)


def _name_models(models: Any, splits: list[Split]) -> dict[str, Recommender | ExternalLists]:
    if is_frame(models):
        models = {"lists": models}
    if not isinstance(models, Mapping):
        model_list = list(models) if isinstance(models, Iterable) else [models]
        names = [type(model).__name__ for model in model_list]
        if len(set(names)) < len(names):
            names = [repr(model) for model in model_list]
        models = dict(zip(names, model_list, strict=True))
    baselines = {baseline for split in splits for baseline in list_baselines(split)}
    models_by_name: dict[str, Recommender | ExternalLists] = {}
    for name, model in models.items():
        if name in baselines:
            raise InputError(f"the name {name!r} belongs to a baseline", parameter="models", hint="Rename the model")
        if isinstance(model, Recommender):
            models_by_name[str(name)] = model
        elif is_frame(model):
            models_by_name[str(name)] = parse_external_lists(model, f"the lists {format_value(name)}")
        else:
            problem = f"{format_value(model)} is not a fastfca recommender, or a frame of user, item and rank"
            raise InputError(problem, parameter="models")
    if len(splits) > 1 and any(isinstance(model, ExternalLists) for model in models_by_name.values()):
        problem = "a frame of lists belongs to one split, and would have seen the hidden ratings of the others"
        raise InputError(problem, parameter="split", hint="Evaluate each split with its own lists")
    return models_by_name


def _validate_splits(split: Any) -> list[Split]:
    splits = list(split) if isinstance(split, Iterable) else [split]
    if not splits or not all(isinstance(element, Split) for element in splits):
        raise ArgumentError("split", "must come from split(ratings), folds(ratings) or Split(train, test)")
    unknown_user_count = sum(map(_count_unknown_users, splits))
    if unknown_user_count:
        count = format_count(unknown_user_count, "test user")
        emit_warning(f"{count} had no ratings to fit on, and count as getting an empty list")
    return splits


def _count_unknown_users(split: Split) -> int:
    if split._is_time_cut:
        return 0
    return int(np.count_nonzero(split.train._users.match(split.test._users) < 0))


def _list_parts(splits: list[Split]) -> list[Ratings]:
    return [part for split in splits for part in split._list_parts()]


def _compute_scale(splits: list[Split]) -> Interval:
    return merge_scales(part.scale for part in _list_parts(splits))


def _require_relevant_ratings(splits: list[Split], like: Interval) -> None:
    if not any(mask_in_interval(split.test._values, like).any() for split in splits):
        raise InputError(
            f"no hidden rating is from {like[0]:g} to {like[1]:g}, so none is relevant and recall is undefined",
            parameter="like",
            hint="Widen `like=`, or hide more ratings with `hidden=` or `test_users=`",
        )
    if not any(has_relevant_returning_user(split, like) or not split._is_time_cut for split in splits):
        problem = "no user has both a rating before the cut and a relevant one after it"
        raise InputError(problem, parameter="at", hint='Move the cut with `at=`, or pass `by="time"`')


def has_relevant_returning_user(split: Split, like: Interval) -> bool:
    """Whether a relevant hidden rating is by a user who is in the training set."""
    return bool((mask_in_interval(split.test._values, like) & (split._user_indices >= 0)).any())


def _run_all(
    models: dict[str, Recommender | ExternalLists], splits: list[Split], like: Interval, n: ListLength
) -> dict[str, list[Run]]:
    """Return, for each model and baseline, its run on each split."""
    list_length = None if n == "hidden" else min(validate_integer("n", n), _MAX_LIST_LENGTH)
    runs_by_name: dict[str, list[Run]] = {}
    # The baselines of a split count as one step.
    with track_steps("Evaluating", len(splits) * (len(models) + 1)) as finish_step:
        for split in splits:
            truth = GroundTruth(split, like, list_length)
            for name, model in models.items():
                run = run_model(model, truth) if isinstance(model, Recommender) else run_external_lists(model, truth)
                runs_by_name.setdefault(name, []).append(run)
                finish_step()
            for name in list_baselines(split):
                runs_by_name.setdefault(name, []).append(run_baseline(name, truth))
            finish_step()
    return runs_by_name
