"""Mining on Spark against mining in one process."""

from decimal import Decimal

import polars as pl
import pytest

import fastfca as ff
from tests.examples import generate_baskets, list_basket_items
from tests.spark.cluster import to_spark_frame

BASKETS = sorted(generate_baskets(0, 900, 40, 10))
LONG_BASKET = list(range(40))


def build_basket_frame(spark, baskets, partition_count):
    return to_spark_frame(spark, pl.DataFrame({"items": baskets}), partition_count)


@pytest.mark.parametrize(
    ("input_partition_count", "shard_count"),
    [(1, None), (5, 3)],
    ids=["one partition", "five partitions, three shards"],
)
def test_retail_itemsets_match_local_mining(spark, ff_spark, data_directory, input_partition_count, shard_count):
    baskets = ff.read_baskets(data_directory / "baskets/retail.dat")
    frame = build_basket_frame(spark, list_basket_items(baskets), input_partition_count)
    itemsets = ff_spark.frequent_itemsets(frame, min_count=20, partitions=shard_count)
    assert itemsets.equals(ff.frequent_itemsets(baskets, min_count=20))


@pytest.mark.parametrize(
    ("function_name", "partition_count"),
    [("adaptive_rules", 2), ("association_rules", 5)],
    ids=["adaptive_rules", "association_rules"],
)
def test_online_retail_rules_match_local_mining(
    spark, ff_spark, data_directory, online_retail, function_name, partition_count
):
    lines = spark.read.csv(str(data_directory / "baskets/online_retail.csv.gz"), header=True, escape='"')
    numeric_columns = {name: lines[name].cast("double") for name in ("Quantity", "UnitPrice")}
    lines = lines.withColumns(numeric_columns).repartition(partition_count).cache()
    actual = getattr(ff_spark, function_name)(lines)
    expected = getattr(ff, function_name)(online_retail)
    assert actual.min_count == expected.min_count
    assert actual.threshold == expected.threshold
    assert actual.paper_threshold == expected.paper_threshold
    assert actual.frame.equals(expected.frame)


@pytest.mark.parametrize(
    "options",
    [
        pytest.param({"kind": "closed", "max_itemsets": 200}, id="closed, automatic threshold"),
        pytest.param({"kind": "maximal", "min_support": 0.01}, id="maximal, explicit threshold"),
        pytest.param({"kind": "maximal", "max_itemsets": 50}, id="maximal, automatic threshold"),
        pytest.param({"min_count": 5000}, id="empty result"),
    ],
)
def test_sorted_skewed_and_empty_partitions_match_local_mining(spark, ff_spark, options):
    sorted_frame = build_basket_frame(spark, BASKETS, 2)
    # Alone in its partition, the long basket would have 2⁴⁰ itemsets at any local threshold.
    skewed_frame = build_basket_frame(spark, [LONG_BASKET, []], 1)
    empty_frame = build_basket_frame(spark, BASKETS, 2).limit(0)
    frame = sorted_frame.union(skewed_frame).union(empty_frame)
    expected = ff.frequent_itemsets([*BASKETS, LONG_BASKET, []], **options)
    assert ff_spark.frequent_itemsets(frame, **options).equals(expected)


def test_constrained_rules_match_local_mining_after_a_task_retry(spark, ff_spark, inject_task_failure):
    options = {
        "consequent": [3, 20],
        "antecedent": range(15),
        "max_itemsets": 150,
        "utility": dict.fromkeys(range(40), 2),
    }
    frame = inject_task_failure(build_basket_frame(spark, BASKETS, 20))
    actual = ff_spark.association_rules(frame, exclude=[39], **options)
    expected = ff.association_rules(ff.Baskets(BASKETS, exclude=[39]), **options)
    assert actual.frame.equals(expected.frame)


@pytest.fixture
def invalid_lines(spark):
    """Invoice lines with a null item and non-numeric prices."""
    return spark.createDataFrame([(1, "tea", "x"), (2, None, "y")], "invoice int, item string, price string")


@pytest.mark.parametrize(
    ("options", "message"),
    [
        pytest.param({"price": False}, "null item in 1 row", id="null item"),
        pytest.param({}, "price column 'price' must be numeric", id="non-numeric price"),
        pytest.param({"item": "sku"}, "no column 'sku'", id="unknown column"),
    ],
)
def test_invalid_column_is_rejected(ff_spark, invalid_lines, options, message):
    with pytest.raises(ff.InputError, match=message):
        ff_spark.frequent_itemsets(invalid_lines, **options)


def test_frame_without_a_basket_column_is_rejected(ff_spark, invalid_lines):
    with pytest.raises(ff.InputError, match="no basket column"):
        ff_spark.frequent_itemsets(invalid_lines.drop("invoice"))


def test_empty_frame_is_rejected(ff_spark, invalid_lines):
    with pytest.raises(ff.InputError, match="no baskets"):
        ff_spark.frequent_itemsets(invalid_lines.limit(0), price=False)


def test_null_in_an_array_column_is_rejected(spark, ff_spark):
    frame = spark.createDataFrame([([1, None],)], "items array<int>")
    with pytest.raises(ff.InputError, match="null item"):
        ff_spark.frequent_itemsets(frame)


def test_local_data_is_rejected(ff_spark):
    with pytest.raises(ff.InputError, match="expected a Spark DataFrame"):
        ff_spark.frequent_itemsets(BASKETS)


def test_exceeding_memory_budget_raises_limit_error_with_suggested_min_count(spark, ff_spark):
    frame = build_basket_frame(spark, [LONG_BASKET, [1]], 2)
    with pytest.raises(ff.LimitError, match=r"`min_count=2` .* would fit"):
        ff_spark.frequent_itemsets(frame, min_count=1)


def test_exceeding_driver_result_size_raises_limit_error(spark, ff_spark, monkeypatch):
    monkeypatch.setattr("fastfca.spark.partitions.Partitions.max_result_bytes", 100_000)
    frame = build_basket_frame(spark, BASKETS, 2)
    with pytest.raises(ff.LimitError, match="would fit"):
        ff_spark.frequent_itemsets(frame, min_count=1)


def test_support_counts_empty_baskets_and_baskets_of_only_excluded_items(spark, ff_spark):
    baskets = [["p", "q"]] * 60 + [["p"]] * 40 + [["q"]] * 40 + [[]] * 430 + [["postage"]] * 430
    rules = ff_spark.association_rules(build_basket_frame(spark, baskets, 3), min_count=1, exclude=["postage"])
    assert rules.frame.select("support", "lift").rows() == [(0.06, 6.0)] * 2


@pytest.mark.parametrize(
    ("lines", "expected"),
    [
        ([(1, "p", 1), (1, "q", 2), (2, "p", -1), (3, "q", 0), (1, "p", -1), (1, "q", -1)], [(["q"], 1, 1.0)]),
        ([(1, "p", 1), (1, "q", 0), (2, "p", 0), (2, "q", 0)], [(["p"], 1, 0.5)]),
    ],
    ids=["returns", "melted one-hot"],
)
def test_quantities_determine_which_items_and_baskets_are_counted(spark, ff_spark, lines, expected):
    frame = spark.createDataFrame(lines, "invoice int, item string, quantity int")
    assert ff_spark.frequent_itemsets(frame, min_count=1).rows() == expected


def test_key_of_two_columns_and_line_totals_give_the_local_rules(spark, ff_spark):
    lines = [(1, "May", "p", 2, 4.0), (1, "May", "q", 1, 3.0), (1, "June", "p", 1, 2.0), (2, "May", "q", 3, 9.0)]
    frame = pl.DataFrame(lines, ["member", "month", "item", "quantity", "paid"], orient="row")
    options = {"basket": ["member", "month"], "total": "paid"}
    expected = ff.association_rules(ff.Baskets(frame, **options), min_count=1).frame
    actual = ff_spark.association_rules(to_spark_frame(spark, frame, 2), min_count=1, **options).frame
    assert actual.equals(expected)


def test_unusual_column_names_raise_the_question_of_the_local_reader(spark, ff_spark):
    frame = pl.DataFrame({"member": [1, 1, 2], "item": ["p", "q", "p"]})
    with pytest.raises(ff.InputError, match=r'has no basket column.*`basket="member"`'):
        ff_spark.frequent_itemsets(to_spark_frame(spark, frame, 1))


KEYWORD_CASES = {
    "one-hot": ({"tea": [1, 0, 3, 0, -1], "jam": [2, 0, 1, 9, 0]}, {"layout": "one-hot", "missing": 9}),
    "one-hot flags": ({"id": [7, 8], "tea": [True, True], "jam": [True, None]}, {"layout": "one-hot", "basket": "id"}),
    "lines": ({"a": ["tea", "jam", "?"], "b": ["jam", None, "tea"]}, {"layout": "lines", "missing": "?"}),
    "missing item": ({"invoice": [1, 1, 2], "item": ["tea", "jam", "?"], "quantity": [1, 2, 1]}, {"missing": "?"}),
}


@pytest.mark.parametrize(("columns", "options"), KEYWORD_CASES.values(), ids=KEYWORD_CASES)
def test_keywords_of_baskets_give_the_local_rules(spark, ff_spark, columns, options):
    frame = pl.DataFrame(columns)
    mining_options = {"min_count": 1, "utility": {"tea": 2, "jam": 3}}
    expected = ff.association_rules(ff.Baskets(frame, **options), **mining_options).frame
    actual = ff_spark.association_rules(spark.createDataFrame(frame.to_arrow()), **options, **mining_options).frame
    assert actual.equals(expected)


@pytest.mark.parametrize("options", [{"joined": ","}, {"bins": 3}, {"layout": "table"}, {"target": "item"}], ids=str)
def test_keyword_that_spark_lacks_is_rejected_by_name(ff_spark, invalid_lines, options):
    with pytest.raises(ff.InputError) as error:
        ff_spark.association_rules(invalid_lines, **options)
    assert error.value.parameter in options


@pytest.mark.parametrize("other_id", ["123456789012345678.00", "1.50"], ids=["whole", "fractional"])
def test_decimal_ids_give_the_local_itemsets(spark, ff_spark, other_id):
    frame = pl.DataFrame({"items": [[Decimal("7.00")], [Decimal("7.00"), Decimal(other_id)]]})
    actual = ff_spark.frequent_itemsets(spark.createDataFrame(frame.to_arrow()), min_count=1)
    assert actual.equals(ff.frequent_itemsets(frame, min_count=1))


def test_mining_works_where_caching_is_refused(spark, ff_spark, monkeypatch):
    from pyspark.errors import AnalysisException

    def refuse_caching(*_arguments):
        raise AnalysisException("PERSIST TABLE is not supported")

    frame = build_basket_frame(spark, BASKETS, 2)
    monkeypatch.setattr(type(frame), "persist", refuse_caching)
    assert ff_spark.frequent_itemsets(frame, min_count=30).equals(ff.frequent_itemsets(BASKETS, min_count=30))


@pytest.mark.both_sessions
def test_limits_follow_the_settings_of_the_cluster(spark):
    from fastfca.spark.session import count_cores, get_max_result_bytes

    assert count_cores(spark) == 2
    assert get_max_result_bytes(spark) == 3 * 2**30 // 4
