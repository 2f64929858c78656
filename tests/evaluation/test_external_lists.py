"""`evaluate` on frames of lists that were computed elsewhere."""

import polars as pl
import pytest

import fastfca as ff
from tests.examples import generate_ratings

SPLIT = ff.split(generate_ratings(0, 40, 30, 420))
LIST_COLUMNS = ["precision_at_n", "recall_at_n", "ndcg_at_n", "coverage", "ndcg_low", "ndcg_high"]


@pytest.fixture(scope="module")
def lists():
    return ff.SlopeOne().fit(SPLIT.train).recommend(n=20)


@pytest.mark.parametrize("n", [3, "hidden"])
@pytest.mark.parametrize(
    "convert",
    [
        pytest.param(lambda lists: lists.reverse(), id="any order"),
        pytest.param(lambda lists: lists.to_pandas().rename(columns={"user": "user_id"}), id="pandas"),
        pytest.param(lambda lists: lists.cast({"user": pl.String, "item": pl.String}), id="ids as text"),
    ],
)
def test_lists_of_a_model_get_its_metrics(lists, convert, n):
    table = ff.evaluate({"model": ff.SlopeOne(), "frame": convert(lists)}, SPLIT, like=(4, 5), n=n)
    unfiltered = ff.evaluate(ff.SlopeOne(like=(1, 5)), SPLIT, like=(4, 5), n=n)
    assert table.select(LIST_COLUMNS).row(1) == pytest.approx(unfiltered.select(LIST_COLUMNS).row(0))
    assert table.select("recall", "fit_seconds").row(1) == (None, None)


@pytest.mark.parametrize(
    ("change", "message"),
    [
        (pl.col("rank") - 1, "must be an integer from 1"),
        (pl.col("rank").clip(1, 2), "repeat a rank for user"),
        (pl.col("item").first(), "repeat an item for user"),
        (pl.col("item") + 1000, "name no item of the split"),
        (pl.col("user") + 1000, "name no test user"),
        (pl.col("user").shift(), "without a user"),
    ],
)
def test_invalid_lists_are_rejected(lists, change, message):
    with pytest.raises(ff.InputError, match=message):
        ff.evaluate({"frame": lists.with_columns(change)}, SPLIT)


def test_frame_without_ranks_is_rejected(lists):
    with pytest.raises(ff.InputError, match="columns user, item and rank"):
        ff.evaluate({"frame": lists.drop("rank")}, SPLIT)


def test_lists_are_rejected_with_several_splits(lists):
    with pytest.raises(ff.InputError, match="belongs to one split"):
        ff.evaluate({"frame": lists}, [SPLIT, SPLIT])


def test_missing_users_and_seen_items_are_reported():
    split = ff.Split([("a", "p", 5), ("b", "p", 5)], [("a", "q", 5), ("b", "q", 5)])
    lists = pl.DataFrame({"user": ["a", "a"], "item": ["q", "p"], "rank": [1, 2]})
    with pytest.warns(ff.Note, match="lack 1 test user"), pytest.warns(ff.Note, match="1 item that the user already"):
        assert ff.evaluate({"frame": lists}, split)["ndcg_at_n"][0] == 0.5
