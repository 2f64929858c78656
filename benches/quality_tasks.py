"""The public top-N tasks of the quality table, and their measure."""

import functools
import gzip
from collections.abc import Callable
from datetime import datetime, timedelta
from typing import NamedTuple

import numpy as np
import polars as pl

import fastfca as ff
from benches.datasets import get_data_directory, get_dataset_path, load_dataset

MIN_RELEVANT_RATING = 4
HELD_OUT_FRACTION = 0.2
# The published results on the two fixed splits are for lists of this length.
FIXED_SPLIT_LIST_LENGTH = 20
RETAIL_CUT = datetime(2011, 11, 9)
RETAIL_TEST_PERIOD = timedelta(days=30)


class Task(NamedTuple):
    train: ff.Ratings
    #: The distinct pairs of user and item that a list should have.
    relevant: pl.DataFrame
    list_length: int = 10
    include_seen: bool = False

    def compute_ndcg(self, lists: pl.DataFrame) -> float:
        """Return the mean nDCG over the users of `relevant`, given the columns user, item and rank."""
        discounts = 1 / np.log2(np.arange(self.list_length) + 2)
        ranks = self.relevant.join(lists.cast(dict(self.relevant.schema)), on=["user", "item"], how="left")
        by_user = ranks.group_by("user").agg(pl.len(), dcg=(1 / (pl.col("rank") + 1).log(2)).sum())
        ideal_gains = discounts.cumsum()[by_user["len"].clip(upper_bound=self.list_length).to_numpy() - 1]
        return float(np.mean(by_user["dcg"].to_numpy() / ideal_gains))


def _read_histories(file_name: str) -> pl.DataFrame:
    """Read lines of a user and that user's items. The timestamp is an item's position in its line."""
    lines = gzip.decompress((get_data_directory() / "interactions" / file_name).read_bytes()).decode().splitlines()
    ids = pl.col("line").str.extract_all(r"\d+").cast(pl.List(pl.Int64))
    histories = pl.DataFrame({"line": lines}).select(user=ids.list.first(), item=ids.list.slice(1))
    return histories.explode("item").drop_nulls().with_columns(timestamp=pl.int_range(pl.len()).over("user"))


def _load_star_ratings(dataset: str) -> Task:
    split = ff.split(load_dataset(dataset), hidden=HELD_OUT_FRACTION, seed=0)
    return Task(split.train, split.test.frame.filter(pl.col("rating") >= MIN_RELEVANT_RATING).select("user", "item"))


def _load_fixed_split(name: str) -> Task:
    train, test = (_read_histories(f"{name}.{part}.txt.gz").drop("timestamp") for part in ("train", "test"))
    return Task(ff.Ratings(train, rating=False), test, FIXED_SPLIT_LIST_LENGTH)


def _load_next_item(name: str) -> Task:
    events = _read_histories(f"{name}.sequences.txt.gz")
    is_last = pl.col("user").is_last_distinct()
    return Task(ff.Ratings(events.remove(is_last), rating=False), events.filter(is_last).drop("timestamp"))


def _load_play_counts() -> Task:
    plays = pl.read_csv(get_data_directory() / "interactions/lastfm.csv.gz")
    is_hidden = np.random.default_rng(0).random(len(plays)) < HELD_OUT_FRACTION
    train = plays.filter(~is_hidden)
    return Task(ff.Ratings(train), plays.filter(is_hidden).join(train, on="user", how="semi").drop("plays"))


def _load_retail(include_seen: bool) -> Task:
    """Use the sales of products, which are the stock codes that begin with a digit, to known customers."""
    lines = pl.read_csv(get_dataset_path("Online Retail"), infer_schema=False).drop_nulls("CustomerID")
    sales = lines.filter(pl.col("Quantity").cast(pl.Int64) > 0, pl.col("StockCode").str.contains(r"^\d"))
    sales = sales.select(user="CustomerID", item="StockCode", timestamp=pl.col("InvoiceDate").str.to_datetime())
    train = sales.filter(pl.col("timestamp") < RETAIL_CUT)
    test = sales.filter(pl.col("timestamp").is_between(RETAIL_CUT, RETAIL_CUT + RETAIL_TEST_PERIOD))
    relevant = test.select("user", "item").unique().join(train, on="user", how="semi")
    if not include_seen:
        relevant = relevant.join(train, on=["user", "item"], how="anti")
    train = train.with_columns(pl.col("timestamp").dt.epoch("s"))
    return Task(ff.Ratings(train, rating=False), relevant, include_seen=include_seen)


RATING_TASKS = ("MovieLens 100K", "MovieLens 1M", "MovieLens latest-small", "Epinions")
TASK_LOADERS: dict[str, Callable[[], Task]] = {
    **{dataset: functools.partial(_load_star_ratings, dataset) for dataset in RATING_TASKS},
    "Gowalla": lambda: _load_fixed_split("gowalla"),
    "Amazon Books": lambda: _load_fixed_split("amazon-book"),
    "Amazon Beauty, next item": lambda: _load_next_item("beauty"),
    "MovieLens 1M, next item": lambda: _load_next_item("ml-1m"),
    "Last.fm plays": _load_play_counts,
    "Online Retail, new items": lambda: _load_retail(include_seen=False),
    "Online Retail, with repeats": lambda: _load_retail(include_seen=True),
}


@functools.lru_cache(maxsize=1)
def load_task(name: str) -> Task:
    return TASK_LOADERS[name]()
