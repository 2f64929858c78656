"""Bringing each layout of baskets to one form, with Spark's own operations."""

from dataclasses import replace
from typing import Any, NamedTuple

from pyspark.sql import Column, DataFrame, Window
from pyspark.sql import functions as sql

from ..errors import ArgumentError, InputError
from ..ingest.infer.baskets import infer_baskets_schema
from ..ingest.invoice_format import is_complete_grid
from ..ingest.options import ReadOptions
from ..ingest.returns import NET_QUANTITY_TOLERANCE
from ..ingest.schema import VALUES, Schema
from ..messages import emit_warning, format_count
from ..validation import validate_choice
from .columns import SOURCE, SparkTable, reject_null_ids


class GroupedBaskets(NamedTuple):
    #: A row for each basket, with its array in the column item.
    item_arrays: DataFrame
    #: The columns basket, item and quantity, and any price and label, for the items that are in each basket.
    lines: DataFrame


def group_baskets(frame: Any, options: ReadOptions) -> GroupedBaskets:
    table = SparkTable(frame)
    validate_choice("layout", options.layout, (None, "long", "lines", "one-hot"))
    if options.joined:
        raise ArgumentError("joined", f"does not apply to {SOURCE}", hint="Make an array column with Spark's split")
    options.reject(SOURCE, "bins", "skip_footer")
    schema = infer_baskets_schema(table, replace(options, layout=options.layout or "long", joined=False))
    match schema.layout:
        case "lines":
            return _read_item_arrays(table.frame.select(_build_item_array(table, schema).alias("item")))
        case "one-hot":
            return _read_one_hot(table.frame.select(table.stack_value_columns(schema, "quantity").alias("cells")))
        case _:
            return _group_invoice_lines(_select_invoice_lines(table, schema))


def _build_item_array(table: SparkTable, schema: Schema) -> Column:
    """Return the list column, or an array of the cells in each row."""
    columns = schema._find_columns("item", VALUES)
    if not columns:
        raise InputError(f"{SOURCE} has no column of items")
    items = [table.convert_column(schema, column.position, "item") for column in columns]
    if columns[0].role == "item":
        return items[0]
    if len({table.get_column_type(column.position) for column in columns}) > 1:
        items = [item.cast("string") for item in items]
    return sql.array_compact(sql.array(*items))


def _read_item_arrays(item_arrays: DataFrame) -> GroupedBaskets:
    numbered_arrays = item_arrays.withColumn("basket", sql.monotonically_increasing_id())
    lines = numbered_arrays.select("basket", sql.explode("item").alias("item"), sql.lit(1.0).alias("quantity"))
    return GroupedBaskets(item_arrays, lines)


def _read_one_hot(rows: DataFrame) -> GroupedBaskets:
    """A row that holds only returns is no basket."""
    sales = sql.filter("cells", lambda cell: cell["value"] > 0)
    has_returns = sql.size(sql.filter("cells", lambda cell: cell["value"] < 0)) > 0
    baskets = rows.where((sql.size(sales) > 0) | ~has_returns).select(sales.alias("cells"))
    numbered_baskets = baskets.withColumn("basket", sql.monotonically_increasing_id())
    lines = numbered_baskets.select("basket", sql.inline("cells")).withColumnRenamed("value", "quantity")
    return GroupedBaskets(baskets.select(sql.col("cells.item").alias("item")), lines)


def _select_invoice_lines(table: SparkTable, schema: Schema) -> DataFrame:
    lines = table.select_roles(schema, ("basket", "item", "quantity", "price", "total", "label"))
    missing_ids = [value for value in schema._settings.missing_values if isinstance(value, str)]
    if "quantity" not in lines.columns:
        lines = lines.withColumn("quantity", sql.lit(1.0))
    elif missing_ids:
        # A quantity of an unknown item makes no basket. Without quantities, such a line is an empty basket.
        lines = lines.where(sql.isnull("item") | ~sql.trim(sql.col("item").cast("string")).isin(missing_ids))
    if "total" in lines.columns:
        lines = lines.withColumn("price", sql.try_divide("total", "quantity"))
    if schema._settings.has_any("label") and "label" not in lines.columns:
        lines = lines.withColumn("label", sql.col("item").cast("string"))
    return lines


def _group_invoice_lines(lines: DataFrame) -> GroupedBaskets:
    quantity = sql.col("quantity")
    conditions = {
        "null_baskets": sql.isnull("basket"),
        "null_items": sql.isnull("item"),
        "returns": quantity < 0,
        "zeros": quantity == 0,
        "null_quantities": sql.isnull(quantity),
    }
    (counts,) = lines.agg(*(sql.count_if(condition).alias(name) for name, condition in conditions.items())).collect()
    reject_null_ids(basket=counts.null_baskets, item=counts.null_items)
    dropped_count = counts.returns + counts.zeros + counts.null_quantities
    if dropped_count:
        emit_warning(
            f"{SOURCE} has {format_count(dropped_count, 'line')} with a quantity of 0 or less (returns), or none. "
            "An item is in a basket only if its quantities there sum to more than 0"
        )
    lines = lines.where(quantity.isNotNull())
    if counts.returns:
        lines = _drop_returned_items(lines)
    sales = lines.where(quantity > 0)
    has_empty_baskets = counts.zeros and not counts.returns and _is_stacked_matrix(lines)
    basket_lines = lines if has_empty_baskets else sales
    items = sql.collect_list(sql.when(quantity > 0, sql.col("item"))).alias("item")
    return GroupedBaskets(basket_lines.groupBy("basket").agg(items).select("item"), lines.where(quantity != 0))


def _drop_returned_items(lines: DataFrame) -> DataFrame:
    """Keep the lines of each item whose quantities in its basket sum to more than 0."""
    window = Window.partitionBy("basket", "item")
    net_quantity = sql.sum("quantity").over(window)
    gross_quantity = sql.sum(sql.abs("quantity")).over(window)
    is_sold = net_quantity > NET_QUANTITY_TOLERANCE * gross_quantity
    # Partitioning by basket alone lets the later grouping reuse this shuffle.
    return lines.repartition("basket").withColumn("is_sold", is_sold).where("is_sold").drop("is_sold")


def _is_stacked_matrix(lines: DataFrame) -> bool:
    (counts,) = lines.agg(sql.count_distinct("basket"), sql.count_distinct("item"), sql.count("*")).collect()
    return is_complete_grid(*counts)
