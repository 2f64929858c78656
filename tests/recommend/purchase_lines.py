"""Made-up purchases for the tests of visitors, updates and saved files."""

from datetime import datetime, timedelta

import numpy as np
import polars as pl


def generate_purchase_lines():
    """Return a shop's lines, with repeats and returns, under column names that no reader knows."""
    random = np.random.default_rng(0)
    line_count = 500
    return pl.DataFrame(
        {
            "kunde": random.integers(0, 40, line_count),
            "ware": [f"w{item}" for item in random.integers(0, 30, line_count)],
            "menge": random.choice([1, 1, 2, 6, -1], line_count),
            "tag": [datetime(2024, 1, 1) + timedelta(days=int(day)) for day in random.integers(0, 90, line_count)],
            "preis": random.integers(1, 6, line_count),
        }
    )
