"""Slope One.

The basic scheme and the step numbers are from Ignatov & Kornilov (2015), "RAPS: A Recommender Algorithm Based on
Pattern Structures". As there, j is the item to predict, and i is an item that the target user rated:

    S(j, i)   = the other users who rated both j and i
    dev(j, i) = the mean of r(j) − r(i) over S(j, i)
    R(j)      = the target user's items i ≠ j for which S(j, i) is not empty
    P(j)      = the mean of dev(j, i) + r(i) over R(j)

Lemire & Maclachlan (2005) define two more schemes. The weighted one weights each term of P(j) by |S(j, i)|. The
bi-polar one does too, and compares two ratings only if they have the same polarity: above their user's mean, or below.
"""

import math
from collections.abc import Callable
from statistics import fmean

from ...validation import Interval
from .ratings import RatingMatrix, SparseVector, Term

#: Ratings that differ by at most this fraction of the scale's width are equal. Many predictions lie exactly on a
#: border, and rounding must not move them outside it.
SCALE_TOLERANCE = 1e-9

#: Predictions are rounded to this many decimal digits beyond the tolerance, so that equal ones tie in any order of
#: summation, while the rounding stays far below the tolerance.
GUARD_DIGITS = 2

#: For one item i, by item j: [the sum of r(j) − r(i) over S(j, i), |S(j, i)|].
DifferenceSums = dict[int, list[float]]


def compute_deviation(ratings: RatingMatrix, j: int, i: int, co_raters: list[int]) -> float:
    """Return dev(j, i), where `co_raters` is S(j, i) (step 4)."""
    r_j = ratings.by_item[j]
    r_i = ratings.by_item[i]
    return fmean(r_j[user] - r_i[user] for user in co_raters)


def sum_differences(ratings: RatingMatrix, i: int) -> DifferenceSums:
    """Return the numerator and the denominator of dev(j, i) for all items j, in one pass over the raters of i."""
    sums: DifferenceSums = {}
    for user, r_i in ratings.by_item[i].items():
        for j, r_j in ratings.by_user[user].items():
            sum_and_count = sums.setdefault(j, [0.0, 0])
            sum_and_count[0] += r_j - r_i
            sum_and_count[1] += 1
    return sums


class SlopeOne:
    """The inputs of step 1, and the later steps on them. `scale` is the paper's [min_border, max_border]."""

    def __init__(self, ratings: RatingMatrix, scale: Interval, *, is_weighted: bool, is_bipolar: bool) -> None:
        self.ratings = ratings
        self.scale = scale
        self.is_weighted = is_weighted
        self.is_bipolar = is_bipolar
        scale_width = scale[1] - scale[0]
        self.tolerance = SCALE_TOLERANCE * (scale_width or 1)
        split_profiles = map(self.split_by_polarity, ratings.by_user)
        self.ratings_by_polarity = [
            RatingMatrix(list(profiles), len(ratings.by_item)) for profiles in zip(*split_profiles, strict=True)
        ]

    def compute_terms(self, profile: SparseVector, j: int, user: int | None) -> list[Term]:
        """Return the terms that add up to P(j) (step 4). Without any, there is no prediction.

        `profile` is that of `user`, or of a new user. If it has j, the result is as if that rating did not exist.
        """
        # Step 2: S(u_t), the target user's ratings.
        profile = {i: r_i for i, r_i in profile.items() if i != j}
        estimates = []
        total_weight = 0
        for polarity, subprofile in enumerate(self.split_by_polarity(profile)):
            ratings = self.ratings_by_polarity[polarity]
            for i, r_i in subprofile.items():
                co_raters = ratings.find_co_raters(j, i, excluded_user=user)  # S(j, i)
                if co_raters:  # i is in R(j)
                    estimate = compute_deviation(ratings, j, i, co_raters) + r_i
                    weight = len(co_raters) if self.is_weighted else 1
                    estimates.append((i, estimate * weight, co_raters))
                    total_weight += weight
        return [Term(i, weighted_estimate / total_weight, co_raters) for i, weighted_estimate, co_raters in estimates]

    def compute_stored_terms(
        self, profile: SparseVector, j: int, get_sums: Callable[[int, int], DifferenceSums]
    ) -> list[Term]:
        """As `compute_terms` for a new user, from the sums of `predict_unrated` in place of the ratings."""
        profile = {i: r_i for i, r_i in profile.items() if i != j}
        estimates = []
        total_weight = 0.0
        for polarity, subprofile in enumerate(self.split_by_polarity(profile)):
            for i, r_i in subprofile.items():
                difference_sum, co_rater_count = get_sums(polarity, i).get(j, (0, 0))
                if co_rater_count:
                    weight = co_rater_count if self.is_weighted else 1
                    estimates.append((i, (difference_sum / co_rater_count + r_i) * weight, int(co_rater_count)))
                    total_weight += weight
        return [Term(i, estimate / total_weight, [], support) for i, estimate, support in estimates]

    def predict_unrated(
        self,
        profile: SparseVector,
        get_sums: Callable[[int, int], DifferenceSums],
        neutral_rating: float | None = None,
    ) -> dict[int, float]:
        """Return P(j), unclipped, for each item j outside `profile` that has a prediction (steps 3 and 4).

        The paper's loops over j and i are swapped, so that only pairs with co-raters are visited.
        `get_sums(polarity, i)` returns `sum_differences` for i on the ratings of that polarity.
        """
        totals: dict[int, list[float]] = {}
        for polarity, subprofile in enumerate(self.split_by_polarity(profile, neutral_rating)):
            for i, r_i in subprofile.items():
                for j, (difference_sum, co_rater_count) in get_sums(polarity, i).items():
                    deviation = difference_sum / co_rater_count
                    weight = co_rater_count if self.is_weighted else 1
                    sum_and_weight = totals.setdefault(j, [0.0, 0])
                    sum_and_weight[0] += weight * (deviation + r_i)
                    sum_and_weight[1] += weight
        decimal_digits = GUARD_DIGITS - math.floor(math.log10(self.tolerance))
        return {
            j: round(weighted_sum / total_weight, decimal_digits)
            for j, (weighted_sum, total_weight) in totals.items()
            if j not in profile
        }

    def is_recommended(self, prediction: float, score_range: Interval | None) -> bool:
        """Return whether the clipped prediction is in `score_range`, the paper's [left_border, right_border] (step 5).

        Without a range, every prediction is recommended.
        """
        if score_range is None:
            return True
        min_border, max_border = self.scale
        left_border, right_border = score_range
        clipped_prediction = min(max(prediction, min_border), max_border)
        return left_border - self.tolerance <= clipped_prediction <= right_border + self.tolerance

    def split_by_polarity(self, profile: SparseVector, mean: float | None = None) -> list[SparseVector]:
        """Return a user's ratings above their mean, and those below it. A rating equal to the mean is in neither.

        The basic and weighted schemes have a single polarity, with all the ratings.
        """
        if not self.is_bipolar:
            return [profile]
        if mean is None:
            mean = fmean(profile.values()) if profile else 0
        above_mean = {item: rating for item, rating in profile.items() if rating - mean > self.tolerance}
        below_mean = {item: rating for item, rating in profile.items() if mean - rating > self.tolerance}
        return [above_mean, below_mean]
