"""RAPS: Ignatov & Kornilov (2015), "RAPS: A Recommender Algorithm Based on Pattern Structures"."""

from typing import TYPE_CHECKING

import numpy as np

from ..array_types import Array
from ..backend.dispatch import kernels
from ..data.ratings import Ratings
from ..kernel_types import Job, SparseMatrix
from ..pickling import expose_at_top_level
from ..validation import Interval
from .base import Recommender
from .model_state import compute_max_table_bytes
from .partitions import RatingPartitions, RowRange, compute_table
from .training_data import MergedStatistics

if TYPE_CHECKING:
    from .._core import Model

_STATISTICS_KEY = "marks"


@expose_at_top_level
class RAPS(Recommender):
    """RAPS as published. An item's score is its number of votes.

    Each item that the user liked votes for another when the other users who liked the first, and rated the second,
    all liked the second too.

    Args:
        like: The interval of ratings that mean "liked". None is the top quarter of the scale.

    Raises:
        InputError: `like` is not an interval.

    Example:
        >>> import fastfca as ff
        >>> ratings = {"u1": {"a": 5, "b": 4, "c": 2}, "u2": {"a": 4, "b": 5}}
        >>> ff.RAPS(like=(4, 5)).fit(ratings).recommend_for(["a"]).rows()
        [('b', 1.0, 1)]
    """

    _counts_only_likers = True

    def __init__(self, like: Interval | None = None) -> None:
        self.like = like
        super().__init__()

    def _fit_backend_model(self, job: Job, ratings: Ratings, like: Interval) -> "Model":
        matrix = SparseMatrix(ratings._rows, ratings._values)
        return kernels.fit_raps(job, matrix, like, compute_max_table_bytes(len(ratings)))

    def _compute_statistics(self, partitions: RatingPartitions, like: Interval) -> dict[str, Array]:
        def compute_rows(job: Job, matrix: SparseMatrix, row_range: RowRange) -> Array:
            return kernels.compute_raps_statistics(job, matrix, like, row_range)

        item_count = len(partitions.item_statistics.items)
        # A row is two bitsets, votes and vetoes, each padded by at most one 8-byte word.
        row_bytes = np.full(item_count, item_count // 4 + 16)
        return {_STATISTICS_KEY: compute_table(partitions, row_bytes, compute_rows, np.bitwise_or)}

    def _restore_backend_model(self, job: Job, statistics: MergedStatistics, like: Interval) -> "Model":
        return kernels.restore_raps(job, len(statistics.items), like, statistics.arrays[_STATISTICS_KEY])
