"""Synthetic ratings and invoice lines. A seed always gives the same data.

bench_scale.py reports the peak memory of a process that generates its ratings, so each step is a function whose
temporary arrays are freed when it returns.
"""

from typing import Any

import numpy as np

from fastfca.array_types import Float64Array, Int64Array

# Duplicate pairs are dropped, so more pairs are drawn than requested.
_OVERSAMPLING_FACTOR = 1.4
# A theme is a range of this many consecutive items. Each invoice has one.
_THEME_ITEM_COUNT = 6
# The probability that a line's item comes from its invoice's theme, which sets how strongly items are associated.
_THEME_PROBABILITY = 0.5


def generate_zipf_ratings(
    rating_count: int = 10_000_000, user_count: int = 200_000, item_count: int = 50_000, seed: int = 0
) -> dict[str, Any]:
    """Return the columns of up to `rating_count` distinct pairs, with item popularity proportional to 1 / rank."""
    rng = np.random.default_rng(seed)
    users, items = _draw_distinct_pairs(rng, rating_count, user_count, item_count)
    return {"user": users, "item": items, "rating": _draw_ratings(rng, users, items, user_count, item_count)}


def _draw_distinct_pairs(
    rng: np.random.Generator, pair_count: int, user_count: int, item_count: int
) -> tuple[Int64Array, Int64Array]:
    """Return the users and the items of the pairs, sorted by user and then by item."""
    draw_count = int(_OVERSAMPLING_FACTOR * pair_count)
    # A pair's key is user × item_count + item.
    keys = rng.integers(0, user_count, draw_count) * item_count
    keys += _draw_zipf_items(rng, draw_count, item_count)
    keys = np.sort(keys)
    keys = keys[np.diff(keys, prepend=-1) > 0]
    sampled_positions = np.sort(rng.permutation(len(keys))[:pair_count])
    return np.divmod(keys[sampled_positions], item_count)


def _draw_zipf_items(rng: np.random.Generator, draw_count: int, item_count: int) -> Int64Array:
    weights = 1 / np.arange(1, item_count + 1)
    cumulative_probabilities = np.cumsum(weights / weights.sum())
    items = np.searchsorted(cumulative_probabilities, rng.random(draw_count))
    return items.clip(max=item_count - 1)


def _draw_ratings(
    rng: np.random.Generator, users: Int64Array, items: Int64Array, user_count: int, item_count: int
) -> Float64Array:
    """Return each pair's item mean plus user bias plus noise, rounded to an integer from 1 to 5."""
    item_means = rng.normal(3.5, 0.5, item_count)
    user_biases = rng.normal(0, 0.4, user_count)
    scores = item_means[items] + user_biases[users]
    scores += rng.normal(0, 0.9, len(items))
    return np.rint(scores).clip(1, 5)


def generate_invoice_lines(line_count: int, mean_invoice_length: int = 8, seed: int = 0) -> dict[str, Any]:
    """Return the columns of priced invoice lines, in which items with close indices tend to share an invoice."""
    rng = np.random.default_rng(seed)
    item_count = 4 * int(line_count**0.5)
    invoice_count = line_count // mean_invoice_length
    invoices = np.sort(rng.integers(0, invoice_count, line_count))

    # A power of a uniform variate makes the low item indices the most popular.
    theme_starts = (item_count * rng.random(invoice_count) ** 2).astype(int)
    is_from_theme = rng.random(line_count) < _THEME_PROBABILITY
    theme_items = theme_starts[invoices] + rng.integers(0, _THEME_ITEM_COUNT, line_count)
    independent_items = (item_count * rng.random(line_count) ** 3).astype(int)
    items = np.where(is_from_theme, theme_items, independent_items)

    item_prices = np.round(rng.lognormal(1, 0.8, item_count + _THEME_ITEM_COUNT), 2)
    return {
        "invoice": invoices,
        "item": [f"item-{item}" for item in items],
        "quantity": rng.integers(1, 5, line_count),
        "price": item_prices[items],
    }
