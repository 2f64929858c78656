"""Fitting and recommending on Spark against doing so in one process."""

from decimal import Decimal

import polars as pl
import pytest
from polars.testing import assert_frame_equal
from sklearn.base import clone

import fastfca as ff
from tests.examples import generate_ratings
from tests.spark.cluster import to_spark_frame

COLUMNS = ["user", "item", "rating", "timestamp"]
ROWS = [(f"caf\u00e9{user}", f"i{item}", rating, item % 7) for user, item, rating in generate_ratings(0, 90, 70, 1500)]


def build_frame_with_duplicate():
    """Repeat the first rating with another value, and with its user id in decomposed Unicode."""
    _, item, _, timestamp = ROWS[0]
    return pl.DataFrame([*ROWS, ("cafe\u03010", item, 2, timestamp)], COLUMNS, orient="row")


FRAME = build_frame_with_duplicate()


def collect_recommendations(spark_frame):
    return pl.DataFrame(spark_frame.toArrow()).sort("user", "rank")


@pytest.mark.parametrize(
    ("model", "partition_count"),
    [(ff.RAPS(), 5), (ff.SlopeOne(), 2), (ff.WeightedRAPS(), 3)],
    ids=["RAPS", "Slope One", "weighted RAPS"],
)
def test_movielens_recommendations_match_a_local_model(spark, ff_spark, data_directory, model, partition_count):
    ratings = ff.read_ratings(data_directory / "ratings/ml-1m/ratings.dat.gz")
    frame = to_spark_frame(spark, ratings.frame, partition_count).cache()
    spark_model = ff_spark.fit(clone(model), frame, partitions=partition_count)
    recommendations = collect_recommendations(ff_spark.recommend(spark_model, frame))
    assert recommendations.equals(clone(model).fit(ratings).recommend())
    frame.unpersist()


@pytest.mark.parametrize(
    "model", [ff.SlopeOne("bipolar", like=(3, 5)), ff.WeightedRAPS()], ids=["bipolar Slope One", "weighted RAPS"]
)
def test_saved_model_matches_a_local_model_after_a_task_retry(spark, ff_spark, inject_task_failure, tmp_path, model):
    """The input has string ids, a duplicate rating and timestamps. The saved model holds no ratings."""
    frame = inject_task_failure(to_spark_frame(spark, FRAME, 2))
    with ff.config(table_memory=4 * 30**2):
        local_model = clone(model).fit(FRAME)
        ff_spark.fit(clone(model), frame, partitions=3).save(tmp_path / "model")
    spark_model = ff.load(tmp_path / "model")

    recommendations = collect_recommendations(ff_spark.recommend(spark_model, frame, 3, exclude=["i0"]))
    assert_frame_equal(recommendations, local_model.recommend(n=3, exclude=["i0"]))
    profile = {"i1": 5, "i2": 1}
    assert_frame_equal(spark_model.recommend_for(profile), local_model.recommend_for(profile))
    with pytest.raises(ff.InputError, match="fitted on Spark"):
        spark_model.recommend()


def test_purchase_lines_with_returns_match_a_local_model(spark, ff_spark):
    """There are enough users for the validation. One user has only a return."""
    rows = generate_ratings(1, 400, 80, 5000)
    lines = [(user, item, int(rating) - 2, (user * item) % 50) for user, item, rating in rows + rows[::3]]
    frame = pl.DataFrame([*lines, (-1, 0, -1, 0)], ["user", "item", "units", "timestamp"], orient="row")
    spark_frame = to_spark_frame(spark, frame, 2)
    local_model = ff.WeightedRAPS().fit(ff.Ratings(frame, count="units"))
    spark_model = ff_spark.fit(ff.WeightedRAPS(), spark_frame, count="units", partitions=3)
    assert spark_model.fitted_params == local_model.fitted_params
    lists = ff_spark.recommend(spark_model, spark_frame, count="units", include_seen=True)
    assert collect_recommendations(lists).equals(local_model.recommend(include_seen=True))


@pytest.fixture
def invalid_ratings(spark):
    """Ratings with integer ids, a duplicate and a null user."""
    return spark.createDataFrame([(1, 1, 5.0), (1, 1, 4.0), (None, 2, 3.0)], "user int, item int, rating double")


def test_fit_rejects_a_null_user(ff_spark, invalid_ratings):
    with pytest.raises(ff.InputError, match="null user in 1 row"):
        ff_spark.fit(ff.RAPS(), invalid_ratings)


def test_fit_rejects_a_frame_without_an_item_column(ff_spark, invalid_ratings):
    with pytest.raises(ff.InputError, match="no item column"):
        ff_spark.fit(ff.RAPS(), invalid_ratings.drop("item"))


def test_fit_rejects_an_empty_frame(ff_spark, invalid_ratings):
    with pytest.raises(ff.InputError, match="no ratings"):
        ff_spark.fit(ff.RAPS(), invalid_ratings.limit(0))


@pytest.mark.parametrize(
    ("options", "message"),
    [
        pytest.param({"duplicates": "error"}, "rates item 1 again", id="duplicates"),
        pytest.param({"scale": (1, 3)}, "rating 5 is outside", id="scale"),
    ],
)
def test_fit_rejects_ratings_that_violate_an_option(ff_spark, invalid_ratings, options, message):
    with pytest.raises(ff.InputError, match=message):
        ff_spark.fit(ff.RAPS(), invalid_ratings.dropna(), **options)


def test_fit_rejects_an_outlier_in_an_inferred_scale(spark, ff_spark):
    frame = pl.DataFrame([*ROWS, ("typo", "i1", 55, 0)], COLUMNS, orient="row")
    with pytest.raises(ff.InputError, match="extreme rating 55 "):
        ff_spark.fit(ff.RAPS(), to_spark_frame(spark, frame, 2))


def test_model_exceeding_the_drivers_memory_budget_raises_limit_error(spark, ff_spark):
    with ff.config(memory=100_000), pytest.raises(ff.LimitError, match="must fit on the driver"):
        ff_spark.fit(ff.SlopeOne(), to_spark_frame(spark, FRAME, 1))


def test_recommend_rejects_integer_ids_for_a_model_with_string_ids(ff_spark, invalid_ratings):
    model = ff.RAPS().fit(FRAME)
    with pytest.raises(ff.InputError, match="item ids are text"):
        ff_spark.recommend(model, invalid_ratings.dropna())


def list_item_ids(start, stop):
    return [f"i{item}" for item in range(start, stop)]


def test_per_user_candidates_and_exclusions_match_a_local_model(spark, ff_spark):
    model = ff.RAPS().fit(FRAME)
    candidates = {f"caf\u00e9{user}": list_item_ids(user, user + 40) for user in range(9)}
    exclusions = {"caf\u00e91": list_item_ids(0, 30)}
    frame = to_spark_frame(spark, FRAME, 2)
    actual = collect_recommendations(ff_spark.recommend(model, frame, 3, exclusions, candidates))
    assert actual.equals(model.recommend(None, 3, exclusions, candidates))
    assert len(actual) > 9


def build_dated_frame(last_date):
    """User 1's dates fit both orders of day and month, and the order decides which of two ratings is the last."""
    rows = [(1, 1, 5, "01/02/2024 10:30"), (1, 1, 1, "02/01/2024 09:00"), (1, 2, 4, "03/03/2024 08:00")]
    return pl.DataFrame([*rows, (2, 1, 3, last_date)], COLUMNS, orient="row")


KEYWORD_CASES = {
    "dates that one partition settles": (build_dated_frame("25/03/2024 11:00"), {}),
    "dayfirst": (build_dated_frame("04/03/2024 11:00"), {"dayfirst": False}),
    "wide": (
        pl.DataFrame({"user": [1, 2, 3], "age": [30, 40, 50], "p": [5, 4, 0], "q": [3, None, 2], "r": [1, 9, 9]}),
        {"layout": "wide", "ignore_columns": "age", "missing": 9, "scale": (1, 5)},
    ),
    "decimal ids": (
        pl.DataFrame({"user": list(map(Decimal, "112")), "item": list(map(Decimal, "787")), "rating": [5, 3, 4]}),
        {},
    ),
}


@pytest.mark.parametrize(("frame", "options"), KEYWORD_CASES.values(), ids=KEYWORD_CASES)
def test_keywords_of_ratings_give_the_local_lists(spark, ff_spark, frame, options):
    model = ff.SlopeOne(like=(0, 5)).fit(ff.Ratings(frame, **options))
    lists = ff_spark.recommend(model, spark.createDataFrame(frame.to_arrow()), **options)
    assert len(model.recommend()) > 0
    assert collect_recommendations(lists).equals(model.recommend())


def test_dates_that_fit_both_orders_are_rejected_before_any_task(spark, ff_spark):
    frame = spark.createDataFrame(build_dated_frame("04/03/2024 11:00").to_arrow())
    with pytest.raises(ff.InputError, match="dayfirst"):
        ff_spark.recommend(ff.RAPS().fit([(1, 1, 5), (1, 2, 1)]), frame)


def test_fit_drops_excluded_items(spark, ff_spark):
    spark_model = ff_spark.fit(ff.RAPS(), spark.createDataFrame(FRAME.to_arrow()), exclude=["i0", "i1"])
    local_model = ff.RAPS().fit(ff.Ratings(FRAME, exclude=["i0", "i1"]))
    assert spark_model.recommend_for(["i2"], None).equals(local_model.recommend_for(["i2"], None))


def test_model_that_is_too_large_for_a_plan_gives_the_same_lists(spark, ff_spark, monkeypatch):
    monkeypatch.setattr("fastfca.spark.closures.MAX_INLINE_BYTES", 0)
    monkeypatch.setattr("fastfca.spark.closures._CHUNK_BYTES", 5000)
    model = ff.RAPS().fit(FRAME)
    lists = ff_spark.recommend(model, spark.createDataFrame(FRAME.to_arrow()), partitions=3)
    assert collect_recommendations(lists).equals(model.recommend())
