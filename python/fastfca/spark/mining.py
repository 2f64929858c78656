"""The local mining functions, with their counting done on executors."""

import inspect
from collections.abc import Callable
from typing import Any

import polars as pl
from pyspark.sql import DataFrame

from ..data.baskets import Baskets
from ..errors import ArgumentError
from ..ingest.options import ReadOptions
from ..itemsets import frequent
from ..rules import adaptive, association
from ..rules.rule_set import Rules
from ..validation import validate_integer
from .baskets import open_baskets
from .shards import SparkMiner

_BASKET_OPTIONS = [name for name in inspect.signature(Baskets).parameters if name != "data"]


def frequent_itemsets(baskets: DataFrame, *args: Any, **options: Any) -> pl.DataFrame:
    """As `fastfca.frequent_itemsets`, on a Spark DataFrame.

    Args:
        baskets: Invoice lines, a frame with an array column, or a frame in the `layout` "lines" or "one-hot".
        *args: The other arguments of the local function.
        **options: Those by name; the keywords of `Baskets`, except `bins`, `joined` and `skip_footer`;
            and `partitions`, the number of tasks that share the search.

    Returns:
        The same table as the local function, on the driver.

    Raises:
        InputError: An id is null, a column has the wrong type, or an argument is invalid.
        LimitError: The result would not fit on the driver. The message names a count that fits.
    """
    return _run_on_spark(frequent.frequent_itemsets, baskets, args, options)


def association_rules(baskets: DataFrame, *args: Any, **options: Any) -> Rules:
    """As `fastfca.association_rules`, with the input, further options and errors of `frequent_itemsets` here."""
    return _run_on_spark(association.association_rules, baskets, args, options)


def adaptive_rules(baskets: DataFrame, *args: Any, **options: Any) -> Rules:
    """As `fastfca.adaptive_rules`, with the input, further options and errors of `frequent_itemsets` here."""
    return _run_on_spark(adaptive.adaptive_rules, baskets, args, options)


def _run_on_spark[T](mine: Callable[..., T], frame: DataFrame, args: tuple[Any, ...], options: dict[str, Any]) -> T:
    read_options = ReadOptions(**{name: options.pop(name, None) for name in _BASKET_OPTIONS})
    if options.get("target") is not None:
        raise ArgumentError("target", "needs a table of values, which Spark does not read", hint="Use `consequent=`")
    shard_count = options.pop("partitions", None)
    if shard_count is not None:
        shard_count = validate_integer("partitions", shard_count)
    with open_baskets(frame, read_options) as baskets:
        return mine(SparkMiner(baskets, shard_count), *args, **options)
