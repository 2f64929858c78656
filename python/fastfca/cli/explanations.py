"""Adding titles and reasons to a table of recommendations."""

from typing import Any

import polars as pl

from ..backend.progress import track_steps
from ..ingest.item_metadata import read_titles
from ..input_types import Id, StrPath
from ..messages import silence_warnings
from ..recommend.base import Recommender
from ..recommend.defaults import DEFAULT_MIN_SUPPORT
from ..recommend.internal_api import get_item_statistics, get_users
from ..recommend.sentences import FALLBACK_SENTENCE, NO_EVIDENCE_SENTENCE, format_reasons
from .pair_inputs import resolve_ids

# `explain` returns a row for each rating of each pair's user, so the pairs go in batches to bound the memory.
_BATCH_SIZE = 2000


def load_titles(model: Recommender, path: StrPath | None, encoding: str | None = None) -> dict[Id, str] | None:
    """Return the title, or else the id, of each of the model's items."""
    if path is None:
        return None
    items = get_item_statistics(model).items
    return dict(zip(items.values.tolist(), read_titles(path, items, encoding), strict=True))


def build_title_column(name: str, items: pl.Series, titles: dict[Id, str]) -> pl.Series:
    return pl.Series(name, [titles[item] for item in items.to_list()], pl.String)


def add_descriptions(
    model: Recommender,
    recommendations: pl.DataFrame,
    titles: dict[Id, str] | None,
    explain: bool,
    min_support: int = DEFAULT_MIN_SUPPORT,
    history: Any = None,
) -> pl.DataFrame:
    """Add the column title if there are `titles`, and with `explain` a reason. `history` is a visitor's."""
    columns = []
    if titles is not None:
        columns.append(build_title_column("title", recommendations["item"], titles))
    if explain:
        # Pairs with the same item share much of their work.
        order = recommendations["item"].arg_sort()
        batches = list(recommendations[order].iter_slices(_BATCH_SIZE))
        reasons = []
        with track_steps("Explaining", len(batches)) as finish_step:
            for batch in batches:
                reasons += _list_reasons(model, batch, titles, min_support, history)
                finish_step()
        columns.append(pl.Series("reason", reasons, pl.String)[order.arg_sort()])
    return recommendations.hstack(columns) if columns else recommendations


def _list_reasons(
    model: Recommender, batch: pl.DataFrame, titles: dict[Id, str] | None, min_support: int, history: Any
) -> list[str]:
    # A popular item has no score, and its user may be unknown.
    scored = batch.drop_nulls("score")
    if history is None:
        users = resolve_ids(scored["user"], get_users(model))
        explanation = model.explain(users, scored["item"], min_support)
    else:
        # `recommend_for` has reported any unknown item.
        with silence_warnings():
            explanation = model.explain_for(history, scored["item"], min_support, unknown="ignore")
    reasons = format_reasons(explanation, titles)
    key_names = reasons.columns[:-1]
    reasons = reasons.cast({name: batch[name].dtype for name in key_names})
    reason_by_key = dict(zip(reasons.select(key_names).rows(), reasons["reason"], strict=True))
    return [
        FALLBACK_SENTENCE if score is None else reason_by_key.get(key, NO_EVIDENCE_SENTENCE)
        for key, score in zip(batch.select(key_names).rows(), batch["score"], strict=True)
    ]
