"""The generated inputs of bench_api.py, which nothing in fastfca was tuned to.

Ids are strings, and ratings are half stars with timestamps.
"""

import functools
import tempfile
from pathlib import Path

import numpy as np
import polars as pl

import fastfca as ff
from benches.generated import generate_invoice_lines, generate_zipf_ratings
from benches.harness import MODEL_NAMES

LINE_COUNTS = {"small": 3000, "large": 600_000}
# The number of calls in the benchmarks whose titles end with "100 calls".
REPEATED_CALL_COUNT = 100
# The number of rules in the benchmark "export 1,000 rules, xlsx".
XLSX_RULE_COUNT = 1000

_temporary_directory = tempfile.TemporaryDirectory()


class ApiInputs:
    """The arguments of every call, built before any timing. Their sizes grow with `line_count`."""

    def __init__(self, line_count: int) -> None:
        self._line_count = line_count
        rng = np.random.default_rng(0)
        self._build_rating_inputs(rng)
        self._build_basket_inputs()
        self._build_fca_inputs(rng)
        self._write_files()
        self.models = {name: getattr(ff, name)().fit(self.ratings) for name in MODEL_NAMES}

    def get_path(self, file_name: str) -> str:
        """Return a temporary path that the inputs of other sizes do not use."""
        return str(Path(_temporary_directory.name, f"{self._line_count}-{file_name}"))

    def _build_rating_inputs(self, rng: np.random.Generator) -> None:
        frame = _generate_rating_frame(rng, self._line_count)
        self.rating_frame = frame
        self.continuous_ratings = ff.Ratings(frame.with_columns(pl.col("rating") + rng.random(len(frame))))
        self.pandas_rating_frame = frame.to_pandas()
        self.rating_tuples = frame.rows()
        self.ratings = ff.Ratings(frame)
        self.users = frame["user"].unique(maintain_order=True)[:REPEATED_CALL_COUNT].to_list()
        # Reversing the items pairs the users with items that they have not necessarily rated.
        self.pair_users = frame["user"]
        self.pair_items = frame["item"].reverse()
        self.split = ff.split(self.ratings)
        self.new_user_ratings = dict(frame.select("item", "rating").head(20).rows())

    def _build_basket_inputs(self) -> None:
        self.invoice_frame = pl.DataFrame(generate_invoice_lines(self._line_count))
        long_invoice_frame = pl.DataFrame(generate_invoice_lines(self._line_count, mean_invoice_length=150))
        self.basket_lists = _group_items_by_invoice(self.invoice_frame)
        self.long_basket_lists = _group_items_by_invoice(long_invoice_frame)
        self.baskets = ff.Baskets(self.invoice_frame)
        self.long_baskets = ff.Baskets(long_invoice_frame)
        self.rules = ff.association_rules(self.baskets)
        items = self.invoice_frame["item"].unique().sort()
        self.categories = {item: f"category-{index % 20}" for index, item in enumerate(items)}
        self.item_values = pl.DataFrame({"item": items, "margin": np.linspace(0, 1, len(items))})
        # 2 for the small input and 30 for the large one.
        self.min_count = max(self._line_count // 20_000, 2)
        # With only five distinct utilities, many itemsets of one basket tie.
        tied_item_count = 5 * int(self._line_count**0.5)
        self.tied_utilities = {item: 1 + item % 5 for item in range(tied_item_count)}

    def _build_fca_inputs(self, rng: np.random.Generator) -> None:
        self.context = ff.Context(self.baskets)
        self.lattice = self.context.lattice(self.min_count)
        self.basis_min_count = 10 * self.min_count
        self.basis = self.context.implications(self.basis_min_count)
        object_count = self._line_count // 10
        # Each object has an attribute that only one other object shares, and one of seven frequent attributes.
        self.rare_attribute_rows = [[index // 2, -1 - index % 7] for index in range(object_count)]
        self.numeric_table = np.round(rng.normal(size=(object_count, 10)), 1)
        self.value_table = pl.DataFrame(self.numeric_table)
        self.patterns = ff.IntervalPatterns(self.numeric_table)

    def _write_files(self) -> None:
        self.rating_frame.write_csv(self.get_path("ratings.csv"))
        self.invoice_frame.write_csv(self.get_path("lines.csv"))
        self.invoice_frame.write_ndjson(self.get_path("lines.jsonl"))
        self.invoice_frame.write_parquet(self.get_path("lines.parquet"))


@functools.cache
def get_inputs(size: str, backend: str) -> ApiInputs:
    """Build the inputs once for each size and backend.

    A model keeps the backend that fitted it. `backend` must be the current one, and only separates the cache entries.
    """
    return ApiInputs(LINE_COUNTS[size])


def _generate_rating_frame(rng: np.random.Generator, line_count: int) -> pl.DataFrame:
    columns = generate_zipf_ratings(line_count, user_count=line_count // 30, item_count=8 * int(line_count**0.5))
    rating_count = len(columns["rating"])
    half_star_offsets = rng.integers(0, 2, rating_count) / 2
    return pl.DataFrame(
        {
            "user": [f"user-{user}" for user in columns["user"]],
            "item": [f"item-{item}" for item in columns["item"]],
            "rating": columns["rating"] - half_star_offsets,
            "timestamp": rng.integers(0, 10**9, rating_count),
        }
    )


def _group_items_by_invoice(invoice_frame: pl.DataFrame) -> list[list[str]]:
    invoices = invoice_frame.group_by("invoice", maintain_order=True).agg("item")
    return invoices["item"].to_list()
