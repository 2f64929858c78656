"""From the runs of each model to the tables that `evaluate` returns."""

from typing import Any

import numpy as np
import polars as pl

from ..array_types import Array
from ..ids.vocabulary import Vocabulary
from ..validation import Interval
from .bootstrap import compute_mean_interval
from .metrics import UserMetrics
from .runs import Run

#: The columns of the RAPS paper's comparison, after `model`.
METRIC_NAMES = (
    "precision_type1",
    "precision_type2",
    "recall",
    "precision_at_n",
    "recall_at_n",
    "ndcg_at_n",
    "coverage",
    "mae",
    "rmse",
    "fit_seconds",
    "recommend_seconds",
)
SUMMARY_SCHEMA: dict[str, Any] = {
    "model": pl.String,
    **dict.fromkeys(METRIC_NAMES, pl.Float64),
    "ndcg_low": pl.Float64,
    "ndcg_high": pl.Float64,
    "user_count": pl.Int64,
    "new_user_count": pl.Int64,
    "new_user_ndcg": pl.Float64,
    "split": pl.String,
}


def summarize_runs(runs_by_name: dict[str, list[Run]]) -> list[dict[str, Any]]:
    """Return a row for each model, with its metrics averaged over the splits."""
    return [{"model": name} | _summarize_model(runs) for name, runs in runs_by_name.items()]


def _summarize_model(runs: list[Run]) -> dict[str, Any]:
    row: dict[str, Any] = {name: _average_metric(runs, name) for name in (*METRIC_NAMES, "new_user_ndcg")}
    users, user_indices = _merge_users(runs)
    if len(users):
        row["ndcg_low"], row["ndcg_high"] = _compute_ndcg_interval(runs, user_indices, row["ndcg_at_n"])
    new_user_counts = [run.new_user_count for run in runs if run.new_user_count is not None]
    row["user_count"] = len(users)
    row["new_user_count"] = sum(new_user_counts) if new_user_counts else None
    row["split"] = "; ".join(dict.fromkeys(run.split_description for run in runs))
    return row


def _average_metric(runs: list[Run], name: str) -> float | None:
    """Return the mean over the runs in which the metric is defined."""
    values = [run.metrics[name] for run in runs if name in run.metrics]
    return float(np.mean(values)) if values else None


def _compute_ndcg_interval(runs: list[Run], user_indices: Array, mean_ndcg: float) -> Interval:
    """A user's terms in all splits are resampled together, since they are not independent."""
    judged_runs = [run for run in runs if len(run.users)]
    weights = np.concatenate([np.full(len(run.users), 1 / len(run.users)) for run in judged_runs])
    ndcgs = np.concatenate([run.user_metrics.ndcg_at_n for run in judged_runs])
    deviations = np.bincount(user_indices, weights * (ndcgs - mean_ndcg))
    low, high = compute_mean_interval(deviations * len(deviations) / len(judged_runs))
    return max(mean_ndcg + min(low, 0), 0.0), mean_ndcg + max(high, 0)


def _merge_users(runs: list[Run]) -> tuple[Vocabulary, Array]:
    """Return the distinct users of all runs, and the index among them of each run's users in turn."""
    # If the ids of any split are text, all become text.
    id_type_example = max((run.users for run in runs), key=lambda users: users.is_text)
    merged_users = Vocabulary(id_type_example.values[:0])
    indices_by_run = []
    for run in runs:
        merged_users, user_indices = merged_users.extend(run.users, "user")
        indices_by_run.append(user_indices)
    return merged_users, np.concatenate(indices_by_run)


def build_user_frame(runs_by_name: dict[str, list[Run]]) -> pl.DataFrame:
    """Return a row for each model, split and judged user. With several splits, the column `fold` numbers them."""
    runs = [run for model_runs in runs_by_name.values() for run in model_runs]
    names = [name for name, model_runs in runs_by_name.items() for _ in model_runs]
    fold_indices = np.concatenate([np.arange(len(model_runs)) for model_runs in runs_by_name.values()])
    run_indices = np.arange(len(runs)).repeat([len(run.users) for run in runs])
    users, user_indices = _merge_users(runs)
    columns = [_repeat_strings("model", names, run_indices), users.to_series("user", user_indices)]
    for name in UserMetrics._fields:
        columns.append(pl.Series(name, np.concatenate([getattr(run.user_metrics, name) for run in runs])))
    columns.append(_repeat_strings("split", [run.split_description for run in runs], run_indices))
    if fold_indices.any():
        columns.append(pl.Series("fold", fold_indices[run_indices]))
    return pl.DataFrame(columns)


def _repeat_strings(name: str, strings: list[str], indices: Array) -> pl.Series:
    return Vocabulary(np.array(strings, object)).to_series(name, indices)
