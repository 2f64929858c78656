"""The inputs of `partial_fit`, `remove_users` and `remove_items`, and whether an update may change a model in place."""

from collections.abc import Sized
from typing import Any, Literal

import numpy as np

from ..data.ratings import Ratings
from ..errors import InputError
from ..ingest.containers import open_ratings
from ..tables.frames import is_frame, is_sparse
from .id_lookup import UnknownPolicy, look_up_ids
from .input_columns import drop_lines, read_lines
from .model_state import ModelState
from .training_data import Extension

# An update in place blocks requests. It takes up to about 50 ns for each rating that it visits, so 20 ms for this many.
_MAX_VISITED_RATINGS = 400_000


def read_additions(state: ModelState, data: Any) -> Any:
    """Return the argument of `TrainingData.extend`, or None if it has no rows.

    A table with the columns that the model was fitted on is read as that one was.
    """
    if isinstance(data, Ratings):
        return data
    # A sparse matrix is `Sized`, but `len` raises for it.
    if isinstance(data, Sized) and not is_sparse(data) and len(data) == 0:
        return None
    columns = state.input_columns
    if columns is None or not (is_frame(data) or isinstance(data, list | dict | np.ndarray)):
        return data
    table = open_ratings(data)
    positions = columns.match_roles(table, optional_roles=("timestamp",))
    if positions is None:
        return table
    base = state.training_data.base
    return read_lines(table, positions, columns, scale=base._declared_scale, duplicates=base.duplicates)


def can_update_in_place(extension: Extension) -> bool:
    training_data = extension.training_data
    if not extension.is_scale_unchanged or not training_data.has_few_recent_ratings():
        return False
    changes = extension.changes
    indptr = training_data.base._rows.indptr
    # Clipping gives a new user an empty row.
    row_lengths = indptr.take(changes.users + 1, mode="clip") - indptr.take(changes.users, mode="clip")
    assert training_data.recent is not None
    recent_users = training_data.recent.users
    row_lengths += recent_users.searchsorted(changes.users, side="right") - recent_users.searchsorted(changes.users)
    return int(row_lengths.sum() + training_data.rating_counts[changes.items].sum()) <= _MAX_VISITED_RATINGS


def remove_ids(ratings: Ratings, kind: Literal["user", "item"], ids: Any, unknown: UnknownPolicy) -> Ratings | None:
    """Return the ratings without these users or items, or None if there is none to remove."""
    lines = ratings._get_lines()
    indices = look_up_ids(lines.users if kind == "user" else lines.items, ids, kind, unknown)
    if (indices < 0).all():
        return None
    remaining = drop_lines(ratings, kind, indices)
    if remaining is None or len(remaining) == 0:
        raise InputError(f"removing these {kind}s would leave the model without ratings")
    return remaining
