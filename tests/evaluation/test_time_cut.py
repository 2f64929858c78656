"""One cut in time for all users: the split, its baselines, and users without a history."""

import math
from datetime import UTC, date, datetime, timedelta, timezone

import numpy as np
import polars as pl
import pytest

import fastfca as ff
from tests.evaluation.pairs import collect_pairs

CUT = datetime(2024, 3, 1)


def build_lines(**days_by_item_by_user):
    """Return purchase lines from {item: days after the cut} for each user."""
    rows = [
        (user, item, CUT + timedelta(days=day))
        for user, days_by_item in days_by_item_by_user.items()
        for item, days in days_by_item.items()
        for day in days
    ]
    return pl.DataFrame(rows, schema=["user", "item", "timestamp"], orient="row")


LINES = build_lines(
    ann={"tea": [-50, 1], "jam": [0], "oil": [40]},
    bob={"tea": [-50], "jam": [-40], "egg": [2]},
    cy={"tea": [-50], "egg": [-2]},
    newcomer={"egg": [3]},
)


def test_purchase_before_the_cut_stays_visible_although_it_is_repeated_later():
    split = ff.split(LINES, at=CUT)
    assert collect_pairs(split.train) == set(LINES.filter(pl.col("timestamp") < CUT).select("user", "item").rows())
    assert split.train.frame["timestamp"].max() < CUT.replace(tzinfo=UTC).timestamp()
    assert collect_pairs(split.test) == {("ann", "jam"), ("ann", "oil"), ("bob", "egg"), ("newcomer", "egg")}


def test_include_seen_keeps_repeats_and_until_ends_the_test_period():
    split = ff.split(LINES, at=CUT, until=CUT + timedelta(days=3), include_seen=True)
    assert collect_pairs(split.test) == {("ann", "jam"), ("ann", "tea"), ("bob", "egg")}
    assert split.description == "cut at 2024-03-01 until 2024-03-04, with repeats"


def test_later_ratings_of_other_users_are_not_visible():
    split = ff.split(LINES, test_users=["bob"], at=CUT)
    assert collect_pairs(split.train) == collect_pairs(ff.split(LINES, at=CUT).train)
    assert collect_pairs(split.test) == {("bob", "egg")}


@pytest.mark.parametrize("time_unit", ["s", "ms", "ns"])
@pytest.mark.parametrize(
    "at",
    [
        date(2024, 3, 1),
        "2024-03-01",
        np.datetime64("2024-03-01"),
        datetime(2024, 3, 1, 2, tzinfo=timezone(timedelta(hours=2))),
    ],
    ids=["date", "text", "numpy", "zone"],
)
def test_every_form_of_a_date_cuts_epoch_numbers_of_any_unit(at, time_unit):
    split = ff.split(LINES.with_columns(pl.col("timestamp").dt.epoch(time_unit)), at=at)
    assert split.description == "cut at 2024-03-01"
    assert len(split.train) == 5


def test_by_cut_hides_the_latest_fraction_of_all_lines():
    assert ff.split(LINES, hidden=0.5, by="cut").description == "cut at 2024-03-01"


@pytest.mark.parametrize(
    ("at", "message"),
    [
        ("2020-01-01", "leaves nothing to fit on: the times run from 2024-01-11 to 2024-04-10"),
        ("2030-01-01", "hides nothing"),
        ("soon", "must be a datetime"),
        (math.nan, "must be a datetime"),
    ],
)
def test_invalid_cut_is_rejected(at, message):
    with pytest.raises(ff.InputError, match=message):
        ff.split(LINES, at=at)


def test_users_without_a_history_are_reported_apart():
    table = ff.evaluate(ff.RAPS(), ff.split(LINES, at=CUT), n=1)
    assert table.select("model", "user_count", "new_user_count").rows() == [
        (name, 2, 1) for name in ("RAPS", "popular", "recent", "everything")
    ]
    # The most popular item is tea, and the only recent one is egg.
    assert table["new_user_ndcg"].to_list() == [None, 0, 1, pytest.approx(1 / 3)]
    assert table.filter(model="recent")["ndcg_at_n"].item() == 0.5
    assert set(table["split"]) == {"cut at 2024-03-01"}


def test_cut_without_a_returning_user_is_rejected():
    with pytest.raises(ff.InputError, match="no user has both"):
        ff.evaluate(ff.RAPS(), ff.split(LINES, test_users=["newcomer"], at=CUT))


def test_own_split_in_time_is_evaluated_as_a_cut():
    is_visible = pl.col("timestamp") < CUT
    own_split = ff.Split(LINES.filter(is_visible), LINES.filter(~is_visible), include_seen=True)
    expected = ff.evaluate(ff.RAPS(), ff.split(LINES, at=CUT, include_seen=True))
    columns = ["model", "ndcg_at_n", "new_user_ndcg"]
    assert ff.evaluate(ff.RAPS(), own_split).select(columns).equals(expected.select(columns))


def test_include_seen_does_not_admit_the_same_line_in_both_parts():
    with pytest.raises(ff.InputError, match="would leak"):
        ff.Split(LINES, LINES.head(3), include_seen=True)


def compute_ndcg(lists, relevant_pairs, list_length):
    """Return the mean nDCG, from its definition."""
    rank_by_pair = {(user, item): rank for user, item, rank in lists.select("user", "item", "rank").rows()}
    values = []
    for _, items in relevant_pairs.group_by("user"):
        gain = sum(1 / math.log2(rank_by_pair[pair] + 1) for pair in items.rows() if pair in rank_by_pair)
        values.append(gain / sum(1 / math.log2(rank + 2) for rank in range(min(len(items), list_length))))
    return np.mean(values)


@pytest.mark.parametrize("include_seen", [False, True])
@pytest.mark.parametrize("model_class", [ff.WeightedRAPS, ff.RAPS])
def test_ndcg_equals_that_of_a_model_fitted_on_the_lines_before_the_cut(model_class, include_seen):
    random = np.random.default_rng(0)
    lines = pl.DataFrame({name: random.integers(0, size, 600) for name, size in [("user", 90), ("item", 40)]})
    lines = lines.with_columns(timestamp=random.integers(0, 100, 600))
    train = lines.filter(pl.col("timestamp") < 60)
    relevant = lines.filter(pl.col("timestamp") >= 60).join(train, on="user", how="semi").drop("timestamp").unique()
    if not include_seen:
        relevant = relevant.join(train, on=["user", "item"], how="anti")
    lists = model_class().fit(train).recommend(n=5, include_seen=include_seen)
    table = ff.evaluate(
        {"model": model_class(), "lists": lists}, ff.split(lines, at=60, include_seen=include_seen), n=5
    )
    assert table["ndcg_at_n"][:2].to_list() == pytest.approx([compute_ndcg(lists, relevant, 5)] * 2)
