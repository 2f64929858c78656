"""The history of a visitor in `recommend_for` and `explain_for`, for every recommender."""

import numpy as np
import polars as pl
import pytest
from polars.testing import assert_frame_equal

import fastfca as ff
from tests.recommend.purchase_lines import generate_purchase_lines


def test_frame_of_timed_ratings_gives_the_list_of_the_known_user(model, rows):
    frame = pl.DataFrame(rows, schema=["user", "item", "rating"], orient="row")
    frame = frame.with_columns(timestamp=np.random.default_rng(0).integers(0, 50, frame.height))
    model.fit(frame)
    expected = model.recommend(3).drop("user")
    assert model.recommend_for(frame.filter(user=3)).equals(expected)
    renamed = frame.filter(user=3).select(time="timestamp", stars="rating", movie_id="item")
    assert model.recommend_for(renamed.to_pandas()).equals(expected)


@pytest.mark.parametrize("model_class", [ff.WeightedRAPS, ff.RAPS])
def test_purchase_lines_give_the_list_of_the_known_user(backend, model_class):
    lines = generate_purchase_lines()
    model = model_class().fit(ff.Ratings(lines, user="kunde", item="ware", count="menge", timestamp="tag"))
    include_seen = model_class is ff.WeightedRAPS
    for user in range(5):
        expected = model.recommend(user, include_seen=include_seen).drop("user")
        own_lines = lines.filter(kunde=user)
        usual_columns = own_lines.select(item="ware", count="menge", any_name="tag")
        for history in (own_lines, usual_columns):
            assert_frame_equal(model.recommend_for(history, include_seen=include_seen), expected)


def test_numpy_scalars_give_the_list_of_plain_numbers(fitted_model):
    """They do not take the path of the kernel `encode_history`."""
    frame = pl.DataFrame({"item": [9, 0, 12, 1], "rating": [5, 4, 2, 5], "timestamp": [3, 1, 2, 4]})
    history = dict(frame.select("item", "rating").rows())
    numpy_history = {np.int64(item): np.float32(rating) for item, rating in history.items()}
    assert fitted_model.recommend_for(numpy_history).equals(fitted_model.recommend_for(history))
    with_unknown_item = pl.concat([frame.with_columns(item=pl.lit(400, pl.Int64))[:1], frame])
    assert fitted_model.recommend_for(with_unknown_item, unknown="ignore").equals(fitted_model.recommend_for(frame))


def test_forms_of_a_history_of_counts_give_one_list():
    model = ff.WeightedRAPS().fit(ff.Ratings(generate_purchase_lines(), user="kunde", item="ware", count="menge"))
    lines = pl.DataFrame({"kunde": None, "ware": ["w9", "w1", "w2", "w3", "w3"], "menge": [9, 30, 1, 1, -1]})
    expected = model.recommend_for({"w1": 30, "w2": 1, "w3": 0})
    assert not expected.equals(model.recommend_for(["w1", "w2"]))
    pandas_lines = lines.to_pandas().iloc[[1, 2, 4, 3]]
    usual_columns = pandas_lines[["ware", "menge"]].set_axis(["item", "quantity"], axis=1)
    for history in (pandas_lines, usual_columns, ff.Ratings([(0, "w1", 30), (0, "w2", 1)], count=2)):
        assert model.recommend_for(history).equals(expected)


def test_visitor_gets_the_explanation_of_the_known_user(fitted_model, rows):
    history = {item: rating for user, item, rating in rows if user == 3}
    items = fitted_model.recommend(3)["item"]
    expected = fitted_model.explain(3, items).drop("user")
    assert_frame_equal(fitted_model.explain_for(history, items), expected)
    assert_frame_equal(fitted_model.explain_for(history, items[0]), expected.filter(item=items[0]).drop("item"))


def test_contributions_sum_to_the_score_also_for_items_of_the_history(fitted_model):
    history = {0: 5, 1: 4, 2: 1, 9: 5, 12: 2}
    for item, score, _ in fitted_model.recommend_for(history, n=None, include_seen=True).rows():
        assert fitted_model.explain_for(history, item)["contribution"].sum() == pytest.approx(score, abs=1e-4)


@pytest.mark.parametrize(
    ("history", "message"),
    [
        pytest.param({"user": [1, 2], "item": [1, 2], "rating": [5, 5]}, "one user", id="two users"),
        pytest.param({"item": [1], "x": [5], "y": [2]}, "must have the columns", id="unknown columns"),
        pytest.param({"item": [1], "rating": [500], "timestamp": [2]}, "from 1 to 5", id="rating outside the scale"),
    ],
)
def test_invalid_history_frame_is_rejected(fitted_model, history, message):
    with pytest.raises(ff.InputError, match=message):
        fitted_model.recommend_for(pl.DataFrame(history))
