"""`partial_fit`, for every recommender."""

from itertools import chain, product

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from polars.testing import assert_frame_equal
from sklearn.base import clone

import fastfca as ff
from tests.examples import small_ratings
from tests.recommend.assertions import assert_models_equal


def compute_unranked_scores(model):
    return model.recommend(n=None).drop("rank").sort("user", "item")


def generate_update(random):
    """Return 15 ratings. The id ranges extend past both ends of those in the `rows` fixture."""
    users = random.integers(-3, 44, 15).tolist()
    items = random.integers(-3, 34, 15).tolist()
    ratings = random.integers(1, 6, 15).tolist()
    return list(zip(users, items, ratings, strict=True))


def add_timestamps(rows, random):
    return [(*row, int(random.integers(0, 50))) for row in rows]


@given(
    batches=st.lists(small_ratings(user_count=5, item_count=5), min_size=2, max_size=3),
    duplicates=st.sampled_from(["last", "mean"]),
)
def test_partial_fit_on_any_scale_equals_a_full_fit(model, batches, duplicates):
    model.fit(ff.Ratings(batches[0], duplicates=duplicates))
    for batch in batches[1:]:
        model.partial_fit(batch)
    all_ratings = ff.Ratings(list(chain.from_iterable(batches)), duplicates=duplicates)
    expected = clone(model).fit(all_ratings)
    assert_frame_equal(model.ratings.frame, expected.ratings.frame)
    assert_frame_equal(compute_unranked_scores(model), compute_unranked_scores(expected), abs_tol=1e-4)


@pytest.mark.parametrize("table_memory", [None, 0], ids=["stored table", "no table"])
@pytest.mark.parametrize("has_timestamps", [False, True], ids=["no timestamps", "timestamps"])
def test_repeated_small_updates_equal_a_full_fit(model, rows, table_memory, has_timestamps):
    random = np.random.default_rng(5)
    all_rows = add_timestamps(rows, random) if has_timestamps else list(rows)
    with ff.config(table_memory=table_memory):
        model.fit(all_rows)
        for _ in range(12):
            new_rows = generate_update(random)
            if has_timestamps:
                new_rows = add_timestamps(new_rows, random)
            all_rows += new_rows
            assert_models_equal(model.partial_fit(new_rows), clone(model).fit(all_rows))


def test_partial_fit_grows_beyond_the_reserved_item_capacity(fitted_model, rows):
    new_rows = [(user, 100 + item, 1 + (user + item) % 5) for user, item in product((1, 2), range(300))]
    expected = clone(fitted_model).fit(rows + new_rows)
    assert_models_equal(fitted_model.partial_fit(new_rows), expected)


def test_replacing_the_only_maximum_rating_narrows_the_scale(model, rows):
    model.fit([*rows, (1, 99, 6)])
    model.partial_fit([(1, 99, 3)])
    assert_models_equal(model, clone(model).fit([*rows, (1, 99, 3)]))


@pytest.mark.parametrize(
    ("new_rows", "message"),
    [
        pytest.param([(1, 99, 4), (2, 99, 8)], "outside the scale", id="rating outside the scale"),
        pytest.param([(1, 99, "good")], "'good'", id="non-numeric rating"),
        pytest.param([("ann", 1, 4)], "text", id="string user id"),
        pytest.param([(0, 0, 4)], "already", id="duplicate rating"),
        pytest.param([(1, 99)], "no rating column", id="missing rating"),
    ],
)
def test_failed_update_leaves_the_model_unchanged(model, rows, new_rows, message):
    model.fit(ff.Ratings(rows, scale=(1, 5), duplicates="error"))
    expected = model.recommend()
    with pytest.raises(ff.InputError, match=message):
        model.partial_fit(new_rows)
    assert model.recommend().equals(expected)
