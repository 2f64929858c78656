"""Summarizing the terms of `explain` in a sentence that a customer can read."""

from collections.abc import Mapping
from typing import Any, NamedTuple

import numpy as np
import polars as pl

from ..array_types import Array, BoolArray
from ..backend.array_ops import mask_run_starts
from ..csr import build_indptr, compute_row_positions
from ..errors import ArgumentError
from ..ids.id_column import IdColumn
from ..ids.vocabulary import encode_ids
from ..ingest.item_metadata import read_titles
from ..input_types import DataFrameLike, Id, StrPath
from ..messages import format_count

#: {item: title}, or a table or file of those two columns.
type Titles = Mapping[Any, str] | DataFrameLike | StrPath

NO_EVIDENCE_SENTENCE = "Nothing in your history points to this item."
FALLBACK_SENTENCE = "Popular with other users."
# A sentence names this many of the items in favour, and counts the others.
_NAMED_TERM_COUNT = 2
# A term that has figures to show goes before one without, if it has at least this fraction of the largest contribution.
_MIN_PREFERRED_FRACTION = 0.5


class _Term(NamedTuple):
    """The columns of `explain` that a sentence shows."""

    because: Id
    kind: str
    like_share: float | None
    liker_count: int | None


def format_reasons(explanation: pl.DataFrame, titles: Titles | None = None) -> Any:
    """Say in words why an item is recommended. Only items that the user liked or chose are named.

    Args:
        explanation: The table that `explain` or `explain_for` returned.
        titles: {item: title}, or a table or file of those two columns. An item without a title is named by its id.

    Returns:
        The text. For an explanation of many pairs, a table of user (if it has that column), item and reason.

    Raises:
        InputError: `explanation` is another table.

    Example:
        >>> import fastfca as ff
        >>> model = ff.RAPS().fit({"u1": {"a": 5, "b": 5, "c": 1}, "u2": {"a": 5}})
        >>> ff.format_reasons(model.explain("u2", "b"), titles={"a": "Apollo 13"})
        'Because you liked “Apollo 13”.'
    """
    if not isinstance(explanation, pl.DataFrame) or not {"contribution", *_Term._fields} <= set(explanation.columns):
        raise ArgumentError("explanation", "must be the table that explain or explain_for returns")
    key_columns = [explanation[name] for name in ("user", "item") if name in explanation.columns]
    if explanation.is_empty():
        return pl.DataFrame([*key_columns, pl.Series("reason", [], pl.String)]) if key_columns else NO_EVIDENCE_SENTENCE
    pair_indices, first_rows = _factorize_pairs(key_columns, explanation.height)
    sentences = _format_pairs(explanation, pair_indices, _load_titles(titles, explanation["because"]))
    if not key_columns:
        return sentences[0]
    return pl.DataFrame([*(column[first_rows] for column in key_columns), pl.Series("reason", sentences, pl.String)])


def _factorize_pairs(key_columns: list[pl.Series], row_count: int) -> tuple[Array, Array]:
    """Return each row's index among the distinct pairs in order of appearance, and the first row of each pair."""
    keys = np.zeros(row_count, np.int64)
    for column in key_columns:
        ids, codes = encode_ids(IdColumn(column))
        keys = keys * len(ids) + codes
    is_run_start = mask_run_starts(keys)
    run_starts = np.flatnonzero(is_run_start)
    _, first_runs, run_codes = np.unique(keys[run_starts], return_index=True, return_inverse=True)
    pair_by_run = first_runs.argsort().argsort()[run_codes]
    return pair_by_run[np.cumsum(is_run_start) - 1], run_starts[np.sort(first_runs)]


def _load_titles(titles: Titles | None, items: pl.Series) -> Mapping[Any, str]:
    if titles is None or isinstance(titles, Mapping):
        return titles or {}
    ids, _ = encode_ids(IdColumn(items))
    return dict(zip(ids.values.tolist(), read_titles(titles, ids, requires_match=False), strict=True))


def _select_supporting_rows(explanation: pl.DataFrame, pair_indices: Array) -> tuple[Array, Array]:
    """Return the rows of the liked items that vote in favour, in the order to name them; and those of repeats."""
    contributions = explanation["contribution"].to_numpy()
    kinds, kind_codes = encode_ids(IdColumn(explanation["kind"].cast(pl.String)))
    has_figures = ~np.isnan(explanation["like_share"].to_numpy())
    rows = np.flatnonzero((contributions > 0) & (kinds.values != "rating")[kind_codes])
    rows = _drop_repeated_terms(explanation, pair_indices, rows)
    rows = rows[_sort_terms(pair_indices[rows], contributions[rows], has_figures[rows])]
    is_repeat = (kinds.values == "repeat")[kind_codes[rows]]
    return rows[~is_repeat], rows[is_repeat]


def _format_pairs(explanation: pl.DataFrame, pair_indices: Array, titles: Mapping[Any, str]) -> list[str]:
    pair_count = int(pair_indices.max()) + 1
    rows, repeat_rows = _select_supporting_rows(explanation, pair_indices)
    has_repeat = np.bincount(pair_indices[repeat_rows], minlength=pair_count).astype(bool).tolist()
    term_counts = np.bincount(pair_indices[rows], minlength=pair_count)
    named_rows = rows[compute_row_positions(build_indptr(term_counts)) < _NAMED_TERM_COUNT]

    terms_by_pair: list[list[_Term]] = [[] for _ in range(pair_count)]
    fields = zip(*(explanation[name][named_rows].to_list() for name in _Term._fields), strict=True)
    for pair_index, term_fields in zip(pair_indices[named_rows].tolist(), fields, strict=True):
        terms_by_pair[pair_index].append(_Term._make(term_fields))
    scores = np.bincount(pair_indices, explanation["contribution"].to_numpy())
    sentences = []
    for pair_index, terms in enumerate(terms_by_pair):
        if terms:
            sentences.append(_format_terms(terms, int(term_counts[pair_index]), has_repeat[pair_index], titles))
        elif has_repeat[pair_index]:
            sentences.append("Because you chose this before.")
        else:
            sentences.append("Based on your other ratings." if scores[pair_index] > 0 else NO_EVIDENCE_SENTENCE)
    return sentences


def _drop_repeated_terms(explanation: pl.DataFrame, pair_indices: Array, rows: Array) -> Array:
    """A pair that was passed to `explain` twice has each of its terms twice."""
    items, item_codes = encode_ids(IdColumn(explanation["because"]))
    _, first_positions = np.unique(pair_indices[rows] * len(items) + item_codes[rows], return_index=True)
    return rows[np.sort(first_positions)]


def _sort_terms(pair_indices: Array, contributions: Array, has_figures: BoolArray) -> Array:
    """Return the order by pair, and within a pair the order in which to name the terms."""
    max_contributions = np.zeros(int(pair_indices.max(initial=-1)) + 1)
    np.maximum.at(max_contributions, pair_indices, contributions)
    is_preferred = has_figures & (contributions >= _MIN_PREFERRED_FRACTION * max_contributions[pair_indices])
    return np.lexsort((-contributions, ~is_preferred, pair_indices))


def _format_terms(terms: list[_Term], term_count: int, is_repeat: bool, titles: Mapping[Any, str]) -> str:
    is_purchase = terms[0].kind == "purchase"
    names = [_format_item(term.because, titles) for term in terms]
    if term_count > len(terms):
        names.append(format_count(term_count - len(terms), "other item"))
    *first_names, last_name = names
    item_list = f"{', '.join(first_names)} and {last_name}" if first_names else last_name
    repeat_clause = "chose this before, and also " if is_repeat else ""
    verb = "chose" if is_purchase else "liked"
    sentences = [f"Because you {repeat_clause}{verb} {item_list}."]

    _, _, like_share, liker_count = terms[0]
    if like_share and liker_count:
        noun = "person" if liker_count == 1 else "people"
        people = f"{_format_percentage(like_share)} of the {liker_count:,} {noun}"
        if is_purchase:
            sentences.append(f"{people} who chose {names[0]} chose this too.")
        else:
            sentences.append(f"{people} who liked {names[0]} and rated this liked it too.")
    return " ".join(sentences)


def _format_item(item: Id, titles: Mapping[Any, str]) -> str:
    """The quotes keep a title such as "Apollo 13" apart from the figures."""
    title = titles.get(item)
    return f"“{title}”" if isinstance(title, str) and title != str(item) else f"item {item}"


def _format_percentage(fraction: float) -> str:
    """Only all is 100%, and only none is 0%."""
    return "100%" if fraction == 1 else f"{min(max(round(100 * fraction), 1), 99)}%"
