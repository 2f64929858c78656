"""Loading baskets onto executors as flat arrays."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from typing import Any, NamedTuple

import numpy as np
import polars as pl
import pyarrow as pa
import pyarrow.compute
from pyspark.sql import DataFrame
from pyspark.sql import functions as sql

from ..array_types import MAX_INDEX, Array, Float64Array
from ..backend.csr_ops import build_csr, count_column_entries
from ..csr import Csr, build_indptr, expand_row_indices
from ..errors import InputError, LimitError
from ..ids.id_column import IdColumn
from ..ids.normalization import normalize_nfc
from ..ids.vocabulary import Vocabulary, encode_ids
from ..ingest.load_table import clear_values
from ..ingest.options import ReadOptions
from ..itemsets.item_metadata import ItemMetadata
from ..kernel_types import Job
from .basket_layouts import group_baskets
from .columns import SOURCE, reject_null_ids
from .item_counts import ItemCounts
from .partitions import Partitions


class BasketPartition(NamedTuple):
    items: Vocabulary
    rows: Csr
    null_count: int

    def translate_items(self, items: Vocabulary) -> Csr:
        """Return the baskets that contain any of these items, in their indices."""
        item_indices = items.find(self.items)[self.rows.indices]
        rows = Csr(self.rows.indptr, item_indices, len(items)).filter_entries(item_indices >= 0)
        row_lengths = rows.row_lengths
        return rows._replace(indptr=build_indptr(row_lengths[row_lengths > 0]))


class DistributedBaskets(NamedTuple):
    #: One `BasketPartition` for each partition.
    partitions: Partitions
    metadata: ItemMetadata
    item_counts: Array
    #: The columns basket, item and quantity, for the items that are in each basket.
    lines: DataFrame

    def compute_median_quantities(self) -> Float64Array:
        items = self.metadata.items
        lines = _normalize_item_ids(self.lines) if items.is_text else self.lines
        quantities = lines.groupBy("basket", "item").agg(sql.sum("quantity").alias("quantity"))
        table = quantities.groupBy("item").agg(sql.median("quantity").alias("quantity")).toArrow()
        item_indices = items.get_indices(table["item"].to_pylist(), "item", strict=False)
        is_kept = item_indices >= 0
        medians = np.ones(len(items))
        medians[item_indices[is_kept]] = table["quantity"].to_numpy()[is_kept]
        return medians


class _Summary(NamedTuple):
    item_counts: ItemCounts
    basket_count: int
    null_count: int

    def merge(self, other: _Summary) -> _Summary:
        item_counts = self.item_counts.merge(other.item_counts)
        return _Summary(item_counts, self.basket_count + other.basket_count, self.null_count + other.null_count)


@contextmanager
def open_baskets(frame: Any, options: ReadOptions) -> Iterator[DistributedBaskets]:
    """Yield the baskets, which stay cached on the executors until the block ends."""
    item_arrays, lines = group_baskets(frame, options)
    with Partitions.from_frame(item_arrays, _convert_partition).cache() as partitions:
        summary: _Summary | None = partitions.aggregate(_summarize_partition, _Summary.merge)
        if summary is not None:
            reject_null_ids(item=summary.null_count)
        if summary is None or len(summary.item_counts.items) == 0:
            raise InputError(f"{SOURCE} holds no baskets")
        items, item_counts = summary.item_counts
        metadata = ItemMetadata(items, summary.basket_count)
        metadata = _add_prices_and_labels(metadata, lines.where(sql.col("quantity") > 0))
        is_dropped = _mask_dropped_items(metadata, options)
        if is_dropped.any():
            remaining_items = np.flatnonzero(~is_dropped)
            metadata = replace(metadata.select(remaining_items), is_partial=False)
            item_counts = item_counts[remaining_items]
        if len(metadata.items) == 0:
            raise InputError(f"{SOURCE} holds no baskets")
        if summary.basket_count > MAX_INDEX:
            raise LimitError(f"{SOURCE} holds more than {MAX_INDEX:,} baskets")
        yield DistributedBaskets(partitions, metadata, item_counts, lines)


def _mask_dropped_items(metadata: ItemMetadata, options: ReadOptions) -> Array:
    """Mark the items that `exclude` names, or whose ids `missing` lists."""
    is_dropped = np.zeros(len(metadata.items), bool)
    if options.exclude is not None:
        is_dropped |= metadata.items.mask_items(options.exclude, metadata.labels)
    if options.missing is not None and options.layout != "one-hot":
        ids = pl.Series(metadata.items.values.tolist())
        is_dropped |= clear_values(ids, options.missing_values).is_null().to_numpy()
    return is_dropped


def _convert_partition(table: pa.Table) -> BasketPartition:
    item_arrays = table["item"]
    row_lengths = pa.compute.list_value_length(item_arrays).fill_null(0).to_numpy()
    column = IdColumn(pl.Series(pa.compute.list_flatten(item_arrays)))
    is_present = ~column.is_missing
    items, item_indices = encode_ids(column, is_present)
    basket_indices = expand_row_indices(build_indptr(row_lengths))[is_present]
    rows = build_csr(basket_indices, item_indices, (len(row_lengths), len(items)))
    return BasketPartition(items, rows, int(column.is_missing.sum()) + item_arrays.null_count)


def _summarize_partition(_job: Job, partition: BasketPartition) -> _Summary:
    item_counts = ItemCounts(partition.items, count_column_entries(partition.rows))
    return _Summary(item_counts, partition.rows.row_count, partition.null_count)


def _add_prices_and_labels(metadata: ItemMetadata, sales: DataFrame) -> ItemMetadata:
    """Add each item's median price and most common label, where the lines have those columns."""
    aggregates = []
    if "price" in sales.columns:
        aggregates.append(sql.median("price").alias("price"))
    if "label" in sales.columns:
        nonempty_label = sql.nullif(sql.trim("label"), sql.lit(""))
        aggregates.append(sql.mode(nonempty_label, deterministic=True).alias("label"))
    if not aggregates:
        return metadata
    items = metadata.items
    if items.is_text:
        sales = _normalize_item_ids(sales)
    table = sales.groupBy("item").agg(*aggregates).toArrow()
    order = np.argsort(items.get_indices(table["item"].to_pylist(), "item"))
    if "price" in sales.columns:
        metadata = replace(metadata, utilities=table["price"].to_numpy()[order])
    if "label" in sales.columns:
        labels_and_ids = zip(table["label"].take(order).to_pylist(), items.values.tolist(), strict=True)
        metadata = replace(metadata, labels=[normalize_nfc(label or str(item)) for label, item in labels_and_ids])
    return metadata


def _normalize_item_ids(lines: DataFrame) -> DataFrame:
    """Apply NFC, as the executors did. Only the few ids outside ASCII come to the driver."""
    rows = lines.where(sql.col("item").rlike("[^\\x00-\\x7f]")).select("item").distinct().collect()
    changed_ids = [row.item for row in rows if row.item != normalize_nfc(row.item)]
    if not changed_ids:
        return lines
    return lines.replace(changed_ids, [normalize_nfc(item) for item in changed_ids], ["item"])
