"""Inputs and helpers that several test modules share."""

from pathlib import Path

import numpy as np
from hypothesis import strategies as st

import fastfca as ff

SAMPLES = Path(ff.__file__).parent / "samples"


def build_ratings(**ratings_by_user):
    """build_ratings(u=dict(p=3)) is user u rating item p with 3."""
    return [(user, item, rating) for user, row in ratings_by_user.items() for item, rating in row.items()]


def parse_rating_matrix(*rows):
    """Each string is a user (u1, u2, ...) with one digit for each item (m1, m2, ...). A dot is no rating."""
    ratings = []
    for user_number, row in enumerate(rows, 1):
        for item_number, cell in enumerate(row, 1):
            if cell != ".":
                ratings.append((f"u{user_number}", f"m{item_number}", int(cell)))
    return ratings


def parse_baskets(text):
    """parse_baskets("pq r") is the two baskets {p, q} and {r}."""
    return [list(basket) for basket in text.split()]


RAPS_EXAMPLE = parse_rating_matrix("531353", "441543", "5..3.4", ".34.24", "4.454.", "3455.3", "542...")
SLOPE_ONE_EXAMPLE = parse_rating_matrix("532", "34.", ".25")
#: The baskets, and each item's utility.
ADAPTIVE_EXAMPLE = [[1, 2, 5], [1, 3, 4], [2, 3], [1, 4]], {1: 2, 2: 3, 3: 5, 4: 5, 5: 1}

SCALES = {
    "stars": [1, 2, 3, 4, 5],
    "half stars": [0.5 * step for step in range(1, 11)],
    "percent": list(range(101)),
    "continuous": [step / 100 for step in range(-1000, 1001, 7)],
}


@st.composite
def small_ratings(draw, user_count=7, item_count=7):
    scale_name = draw(st.sampled_from(list(SCALES)))
    values = st.sampled_from(SCALES[scale_name])
    pairs = st.tuples(st.integers(0, user_count - 1), st.integers(0, item_count - 1))
    min_size = draw(st.sampled_from([1, user_count, 3 * user_count]))
    ratings = draw(st.dictionaries(pairs, values, min_size=min_size))
    return [(user, item, value) for (user, item), value in ratings.items()]


small_baskets = st.lists(st.sets(st.integers(0, 7)), min_size=1, max_size=14).filter(any)


def generate_ratings(seed, user_count, item_count, sample_count, scale="stars"):
    """Return up to `sample_count` (user, item, rating) tuples, for items of uneven popularity and quality."""
    random = np.random.default_rng(seed)
    sampled_items = (item_count * random.random(sample_count) ** 2.5).astype(int)
    sampled_users = random.integers(0, user_count, sample_count)
    distinct_pairs = np.unique(sampled_users * item_count + sampled_items)
    users, items = np.divmod(distinct_pairs, item_count)
    item_qualities = random.random(item_count)
    noise = random.normal(0, 0.25, len(items))
    levels = np.clip(item_qualities[items] + noise, 0, 0.999)
    scale_values = np.array(SCALES[scale])
    ratings = scale_values[(levels * len(scale_values)).astype(int)]
    return list(zip(users.tolist(), items.tolist(), ratings.tolist(), strict=True))


def generate_baskets(seed, basket_count, item_count, max_length, skew=2.0):
    """Return lists of items, which may repeat. A larger `skew` favours the low items more."""
    random = np.random.default_rng(seed)
    baskets = []
    for _ in range(basket_count):
        length = random.integers(1, max_length + 1)
        items = item_count * random.random(length) ** skew
        baskets.append(items.astype(int).tolist())
    return baskets


def list_cpu_configs():
    """Return `ff.config` arguments for every instruction set of this processor, on one thread and on several."""
    from fastfca._core import list_simd_levels

    return [{"simd": level, "threads": thread_count} for level in list_simd_levels() for thread_count in (1, 3)]


def list_basket_items(baskets):
    """Return the item ids of each basket of a `Baskets`."""
    return [baskets._items.values[item_indices].tolist() for item_indices in baskets._rows.iter_rows()]
