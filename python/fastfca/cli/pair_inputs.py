"""Files of user and item, in the id types of a model."""

from collections import defaultdict
from typing import Any

import numpy as np
import polars as pl

from ..errors import InputError
from ..ids.vocabulary import CommandLineIds, Vocabulary
from ..ingest.plain_table import read_plain_table
from ..messages import format_values
from ..recommend.base import Recommender
from ..recommend.internal_api import get_item_statistics, get_users
from ..tables.column_roles import ITEM, USER
from ..tables.factorize import factorize_column


def resolve_ids(column: pl.Series, known_ids: Vocabulary) -> Any:
    """Return a column's ids as `known_ids` would have them. One id that is not an integer makes a column text."""
    if known_ids.is_text:
        return column.cast(pl.String)
    if column.dtype != pl.String:
        return column
    texts, codes = factorize_column(column)
    # The code of a null is -1, which selects the empty id at the end.
    ids = CommandLineIds([*texts, ""]).resolve(known_ids)
    return np.array(ids, object)[codes].tolist()


def read_pairs(path: str, encoding: str | None) -> pl.DataFrame:
    """Return the columns user and item of a file."""
    frame = read_plain_table(path, encoding)
    user_columns = USER.find_best_names(frame.columns)
    item_columns = ITEM.find_best_names(frame.columns)
    if len(user_columns) != 1 or len(item_columns) != 1:
        raise InputError(f"{path} must have the columns user and item, not {format_values(frame.columns)}")
    return pl.DataFrame({"user": frame.to_series(user_columns[0]), "item": frame.to_series(item_columns[0])})


def resolve_pairs(model: Recommender, pairs: pl.DataFrame) -> tuple[Any, Any]:
    return resolve_ids(pairs["user"], get_users(model)), resolve_ids(pairs["item"], get_item_statistics(model).items)


def read_items_by_user(model: Recommender, path: str, encoding: str | None) -> Any:
    """Return a file of pairs as an argument for `exclude` or `candidates`."""
    pairs = read_pairs(path, encoding)
    if pairs["user"].has_nulls():
        raise InputError(f"{path} has a row without a user")
    users, items = resolve_pairs(model, pairs)
    if isinstance(users, pl.Series) and isinstance(items, pl.Series):
        return pl.DataFrame([users, items])
    items_by_user = defaultdict(list)
    for user, item in zip(users, items, strict=True):
        items_by_user[user].append(item)
    return items_by_user
