"""Counts: plays, hours, quantities and repeated lines, with returns netted."""

import io
import pickle

import polars as pl
import pytest

import fastfca as ff

SHOP_LINES = pl.DataFrame(
    [
        ("ann", "tea", 3, 1),
        ("ann", "tea", -1, 9),
        ("ann", "jam", 1, 2),
        ("ann", "jam", -1, 3),
        ("bo", "tea", 1, 4),
        ("bo", "jam", 2, 5),
        ("cy", "oil", -2, 6),
    ],
    schema=["user", "item", "quantity", "timestamp"],
    orient="row",
)


def list_counts(ratings):
    return ratings.frame.select("user", "item", "count").rows()


@pytest.mark.parametrize("name", ["count", "plays", "Quantity", "hours", "clicks", "views"])
def test_count_column_is_found_by_name(name):
    ratings = ff.read_ratings(io.StringIO(f"user,item,{name}\nu,a,700\nu,b,2.5\nu,a,1\n"))
    assert not ratings.has_ratings
    assert list_counts(ratings) == [("u", "a", 701), ("u", "b", 2.5)]


def test_count_column_can_be_named_or_given_by_position():
    named = ff.read_ratings(io.StringIO("user,item,weight,age\nu,a,700,31\nu,b,2,31\n"), count="weight")
    positional = ff.read_ratings(io.StringIO("u,a,700\nu,b,2\n"), count=2)
    assert list_counts(named) == list_counts(positional) == [("u", "a", 700), ("u", "b", 2)]


def test_schema_options_give_the_same_counts():
    ratings = ff.Ratings(SHOP_LINES)
    assert ff.Ratings(SHOP_LINES, **ratings.schema.options).frame.equals(ratings.frame)


def test_repeated_lines_are_counted_only_without_ratings():
    assert list_counts(ff.Ratings([("u", "a"), ("u", "a"), ("u", "b")])) == [("u", "a", 2), ("u", "b", 1)]
    assert "count" not in ff.Ratings([("u", "a", 4), ("u", "a", 5)]).frame.columns


def test_returns_are_netted_and_keep_the_time_of_the_last_sale():
    with pytest.warns(ff.Note, match="2 pairs of user and item whose counts sum to 0 or less"):
        ratings = ff.Ratings(SHOP_LINES)
    rows = ratings.frame.select("user", "item", "count", "timestamp").rows()
    assert rows == [("ann", "tea", 2, 1), ("bo", "jam", 2, 5), ("bo", "tea", 1, 4)]
    assert (ratings.n_users, ratings.n_items) == (2, 2)


def test_rounding_error_is_not_a_purchase():
    lines = pl.DataFrame({"user": 1, "item": [1, 1, 1, 2], "quantity": [0.1, 0.2, -0.3, 1]})
    assert list_counts(ff.Ratings(lines)) == [(1, 2, 1)]


def test_rating_is_kept_whatever_its_count():
    frame = pl.DataFrame({"user": 1, "item": [1, 2, 3], "rating": [5, 4, 1], "hours": [0, None, 8]})
    assert list_counts(ff.Ratings(frame)) == [(1, 1, 0), (1, 2, 1), (1, 3, 8)]


def test_only_returns_raise_input_error():
    with pytest.raises(ff.InputError, match="no ratings"):
        ff.Ratings(SHOP_LINES.filter(pl.col("quantity") < 0))


@pytest.mark.parametrize("model_class", [ff.WeightedRAPS, ff.RAPS])
@pytest.mark.parametrize("order", [range(7), [0, 6, 3, 1, 5, 4, 2]])
def test_partial_fit_nets_returns_as_fit_does_even_after_saving(model_class, order):
    model = model_class()
    for index in order:
        model = pickle.loads(pickle.dumps(model.partial_fit(SHOP_LINES[index])))
    expected = model_class().fit(SHOP_LINES)
    assert model.ratings.frame.equals(expected.ratings.frame)
    assert model.recommend(include_seen=True).equals(expected.recommend(include_seen=True))


def test_partial_fit_counts_a_repeated_purchase():
    model = ff.RAPS().fit([("u", "a"), ("u", "b")]).partial_fit([("u", "a")]).partial_fit([("u", "a")])
    assert list_counts(model.ratings) == [("u", "a", 3), ("u", "b", 1)]
