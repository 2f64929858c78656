"""The Slope One model, and its statistics for distributed fitting."""

import math
from itertools import product

from ...array_types import Array, Float64Array
from ...kernel_types import Job, Query, SlopeOneScheme, SparseMatrix
from ...validation import Interval
from ..algorithms.ratings import RatingMatrix, SparseVector, Term
from ..algorithms.slope_one import DifferenceSums, SlopeOne, sum_differences
from .conversion import to_float64_array, to_rating_matrix
from .model import Model, can_store_table
from .runtime import track_progress

#: The result of `sum_differences` for each item, on the ratings of one polarity.
DifferenceTable = list[DifferenceSums]


class SlopeOneModel(Model):
    def __init__(self, predictor: SlopeOne, tables: list[DifferenceTable] | None) -> None:
        super().__init__(predictor.ratings, profiles=predictor.ratings.by_user)
        self.predictor = predictor
        #: One table for each polarity, or None to compute the sums on demand.
        self.tables = tables

    def score_items(self, profile: SparseVector, query: Query) -> dict[int, float]:
        predictions = self.predictor.predict_unrated(profile, self._get_sums, query.neutral_rating)
        return {
            item: prediction
            for item, prediction in predictions.items()
            if self.predictor.is_recommended(prediction, query.score_range)
        }

    def compute_terms(self, profile: SparseVector, item: int, user: int | None) -> list[Term]:
        if any(self.ratings.by_user):
            return self.predictor.compute_terms(profile, item, user)
        return self.predictor.compute_stored_terms(profile, item, self._get_sums)

    def is_recommended(self, score: float) -> bool:
        return not math.isnan(score)

    def score_pair(self, profile: SparseVector, item: int, user: int | None, score_range: Interval | None) -> float:
        terms = self.compute_terms(profile, item, user)
        prediction = sum(term.contribution for term in terms)
        if terms and self.predictor.is_recommended(prediction, score_range):
            return prediction
        return math.nan

    def _get_sums(self, polarity: int, item: int) -> DifferenceSums:
        if self.tables is None:
            return sum_differences(self.predictor.ratings_by_polarity[polarity], item)
        return self.tables[polarity][item]


def fit_slope_one(
    job: Job, ratings: SparseMatrix, scheme: SlopeOneScheme, scale: Interval, max_table_bytes: int
) -> Model:
    predictor = _build_predictor(to_rating_matrix(ratings), scheme, scale)
    item_count = ratings.structure.column_count
    if not can_store_table(item_count, max_table_bytes):
        return SlopeOneModel(predictor, tables=None)
    tables = []
    for polarity_ratings in predictor.ratings_by_polarity:
        items = track_progress(job, range(item_count))
        tables.append([sum_differences(polarity_ratings, item) for item in items])
    return SlopeOneModel(predictor, tables)


def compute_slope_one_statistics(
    job: Job, ratings: SparseMatrix, scheme: SlopeOneScheme, scale: Interval, item_range: tuple[int, int]
) -> Float64Array:
    predictor = _build_predictor(to_rating_matrix(ratings), scheme, scale)
    statistics: list[float] = []
    for j in range(*item_range):
        sums_by_polarity = [sum_differences(polarity_ratings, j) for polarity_ratings in predictor.ratings_by_polarity]
        for i, sums in product(range(j), sums_by_polarity):
            difference_sum, co_rater_count = sums.get(i, (0, 0))
            # The sums for j are of r(i) − r(j), and the statistics are of r(j) − r(i).
            statistics += (-difference_sum, co_rater_count)
    return to_float64_array(statistics)


def restore_slope_one(job: Job, item_count: int, scheme: SlopeOneScheme, scale: Interval, statistics: Array) -> Model:
    # The predictor takes its polarities from the users' profiles, so it needs one, which may be empty.
    predictor = _build_predictor(RatingMatrix([{}], item_count), scheme, scale)
    tables: list[DifferenceTable] = [[{} for _ in range(item_count)] for _ in predictor.ratings_by_polarity]
    entries = iter(statistics.astype(float).reshape(-1, 2).tolist())
    for j in range(item_count):
        for i, table in product(range(j), tables):
            difference_sum, co_rater_count = next(entries)
            if co_rater_count:
                table[i][j] = [difference_sum, co_rater_count]
                table[j][i] = [-difference_sum, co_rater_count]
    return SlopeOneModel(predictor, tables)


def _build_predictor(ratings: RatingMatrix, scheme: SlopeOneScheme, scale: Interval) -> SlopeOne:
    return SlopeOne(ratings, scale, is_weighted=scheme != "basic", is_bipolar=scheme == "bipolar")
