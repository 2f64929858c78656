"""The inputs and results of the kernels. Both backends read and build these records by field name.

Users, items, objects and attributes are dense indices here, never the caller's ids.
"""

from collections.abc import Callable, Sequence
from enum import IntEnum
from typing import Any, Literal, NamedTuple

import numpy as np

from .array_types import MAX_INDEX, Array, BoolArray, Float32Array, Float64Array, Int32Array, Int64Array
from .csr import Csr
from .validation import Interval

ItemsetKind = Literal["all", "closed", "maximal"]
SlopeOneScheme = Literal["basic", "weighted", "bipolar"]


class Job(NamedTuple):
    """The resources of one kernel call."""

    thread_count: int
    #: The instruction set, or None for the best that the processor has.
    simd_level: str | None
    #: The bytes that the call may allocate before it raises `MemoryError`.
    memory_budget: int
    #: Receives the completed fraction.
    progress_callback: Callable[[float], None] | None


class MemoryModel(NamedTuple):
    """The bytes that a backend charges to a job's budget while mining. Every estimate in Python derives from these."""

    #: For each item of each basket in the transaction database.
    database_entry_bytes: int
    #: For each itemset of a result, and for each of its items.
    itemset_bytes: int
    itemset_item_bytes: int
    #: For each itemset in the index from which rules are generated.
    itemset_index_bytes: int
    rule_bytes: int


# Arrays and text


class SparseMatrix(NamedTuple):
    structure: Csr
    #: Aligned with `structure.indices`.
    values: Float64Array


class CooGrouping(NamedTuple):
    """The result of a stable sort of (row, column) pairs.

    All but `indptr` are None if the pairs were already sorted and distinct.
    """

    indptr: Int64Array
    #: The columns of the distinct pairs.
    indices: Int32Array | None
    #: The input position of each sorted pair, duplicates included.
    permutation: Int32Array | None
    #: The positions in `permutation` whose pair equals the previous one.
    duplicate_positions: Int32Array | None


class IntegerFactorization(NamedTuple):
    #: The distinct values, ascending.
    uniques: Int64Array
    codes: Int32Array


class StringFactorization(NamedTuple):
    #: The distinct strings, in order of appearance.
    uniques: list[str]
    #: -1 for a null.
    codes: Int32Array


class ListFactorization(NamedTuple):
    #: The distinct items: ascending if `is_sorted_strings`, otherwise in order of appearance.
    uniques: list[Any]
    indptr: Int64Array
    #: In input order, with any duplicates.
    codes: Int32Array
    #: Whether every item is a plain `str`.
    is_sorted_strings: bool


class CellType(IntEnum):
    """How `parse_delimited` reads a column."""

    SKIPPED = 0
    NUMBER = 1
    STRING = 2


class ParsedColumn(NamedTuple):
    #: The bytes of a string column; or int64; or, if a cell is empty or has a fraction, float64 with NaN for empty.
    values: Array
    #: Whether every cell is empty or an integer in canonical form.
    has_canonical_integers: bool
    #: For a string column, the offset of each cell in `values`.
    string_offsets: Int64Array | None


class ParsedText(NamedTuple):
    #: The number of cells in each row if `is_ragged`; otherwise empty.
    row_lengths: Int32Array
    #: The columns that are not skipped. None for a column that was to be read as numbers, but has other text.
    columns: list[ParsedColumn | None]
    #: The offset of the first row with invalid quotes or too many cells. The other fields are then empty.
    invalid_row_offset: int | None


# Recommending


class Query(NamedTuple):
    """What to recommend to a batch of users."""

    #: The maximum number of items for each user.
    limits: Int32Array
    #: Each item's rank among equal scores.
    tie_ranks: Int32Array
    #: The items that any user may get, or None for all.
    is_allowed: BoolArray | None
    #: Slope One's filter on clipped predictions: the "borders" of the RAPS paper.
    score_range: Interval | None
    #: For each user: the only items to choose from, and further items to omit.
    candidates: Csr | None = None
    exclusions: Csr | None = None
    #: Whether the items that a user has rated are ranked too.
    include_seen: bool = False
    #: For bi-polar Slope One: the rating that separates the polarities, in place of each user's mean.
    neutral_rating: float | None = None

    def select(self, user_positions: Array) -> Query:
        """Return the query for the users at these positions of the batch."""
        query = self._replace(limits=self.limits[user_positions])
        if self.candidates is not None:
            query = query._replace(candidates=self.candidates.take_rows(user_positions))
        if self.exclusions is not None:
            query = query._replace(exclusions=self.exclusions.take_rows(user_positions))
        return query


class EncodedHistory(NamedTuple):
    """A visitor's ratings as one row."""

    structure: Csr
    #: Both are aligned with its entries: the rating, and its position in the input.
    values: Float64Array
    positions: Int64Array


class RankedLists(NamedTuple):
    """User k's list is `items[indptr[k]:indptr[k + 1]]`, best first."""

    indptr: Int64Array
    items: Int32Array
    scores: Float64Array

    @property
    def list_lengths(self) -> Int64Array:
        return self.indptr[1:] - self.indptr[:-1]


class CoRaterCounts(NamedTuple):
    """The users that pairs of items have in common, as parallel arrays."""

    #: The users who rated both items.
    co_rater_counts: Int32Array
    #: Those of them who liked the first item.
    liker_counts: Int32Array
    #: Those of them who liked both items.
    co_liker_counts: Int32Array


class Contributions(NamedTuple):
    """The terms of the scores of some (user, item) pairs, as parallel arrays."""

    pair_indices: Int32Array
    #: The item that the user rated, its rating (NaN for a new user), and what it adds to the score.
    rated_items: Int32Array
    ratings: Float64Array
    contributions: Float64Array
    #: The number of other users behind the term, and the range of their ratings of the scored item.
    supports: Int32Array
    low_ratings: Float64Array
    high_ratings: Float64Array
    #: The other users of the rated item and the scored item, in that order.
    like_counts: CoRaterCounts


class RatingChanges(NamedTuple):
    """New or changed ratings, and the shape of the matrix that includes them."""

    users: Int32Array
    items: Int32Array
    values: Float64Array
    user_count: int
    item_count: int


class WeightMatrix(NamedTuple):
    structure: Csr
    #: Aligned with `structure.indices`.
    values: Float32Array


class Pruning(NamedTuple):
    """Which entries a row of an item × item matrix keeps: those with the largest |value| × column weight.

    Ties go to the lower column. The diagonal and zeros are never kept.
    """

    row_limits: Int32Array
    column_weights: Float32Array


class TransitionWindow(NamedTuple):
    """Which pairs of one user's ratings count as a transition."""

    #: The maximum difference between their ages.
    max_gap: float
    #: The weight of a transition to an earlier rating, where one to a later rating has 1.
    backward_weight: float


class RegressionProblem(NamedTuple):
    """The parts of a Gram matrix G that the regression needs. The head is the first items, and the tail the others."""

    head_size: int
    #: The result of `compute_gram`.
    gram: Float32Array
    #: For each item, G(i, i) plus its ridge.
    diagonal: Float32Array
    #: G(i, j) for the pairs of tail items that are to get a weight.
    tail_products: WeightMatrix


#: The number of alternative inputs that `score_candidates` takes for each rating.
INPUT_VARIANT_COUNT = 4


class CandidateScores(NamedTuple):
    #: Users × candidates, flattened, best first. A short row is padded with -1.
    items: Int32Array
    #: Users × candidates × layers × variants, flattened.
    scores: Float32Array


class Votes(NamedTuple):
    """The finished weights of Weighted RAPS. Row i of a matrix holds the votes of item i."""

    #: The matrices that a rating's long-term input multiplies, and those that its short-term input does.
    long_term: list[WeightMatrix]
    short_term: list[WeightMatrix]
    #: Each item's vote for itself, which the cube of the long-term input multiplies.
    repeat_weights: Float32Array


# Itemsets


class SearchConfig(NamedTuple):
    """What a search for frequent itemsets looks for."""

    #: The item of each rank.
    item_order: Int32Array
    #: The search finds the itemsets whose highest rank is one of these.
    root_ranks: Int32Array
    kind: ItemsetKind
    min_count: int
    max_length: int
    #: By rank, the items of which an itemset may have at most `max_limited_items`.
    is_limited: BoolArray
    max_limited_items: int


class CountedItemsets(NamedTuple):
    itemsets: Csr
    counts: Int32Array

    @classmethod
    def concatenate(cls, parts: Sequence[CountedItemsets]) -> CountedItemsets:
        itemsets = Csr.concatenate([part.itemsets for part in parts])
        return cls(itemsets, np.concatenate([part.counts for part in parts]))


class UtilityItemsets(NamedTuple):
    itemsets: Csr
    counts: Int32Array
    utilities: Int64Array


class AdaptiveConfig(NamedTuple):
    """The parameters of the adaptive rule model."""

    item_utilities: Float64Array
    threshold: float
    #: The maximum number of itemsets of two or more items, or None for no limit.
    max_itemsets: int | None


class AdaptiveItemsets(NamedTuple):
    #: In no particular order.
    itemsets: Csr
    counts: Int32Array
    #: The threshold in effect if `max_itemsets` was reached, otherwise None.
    raised_threshold: float | None


class AdaptiveStep(NamedTuple):
    """The adaptive itemsets that follow from the counts known so far."""

    result: AdaptiveItemsets
    #: The minimum subset utility of the best itemset that exceeded `max_itemsets`, or 0.
    cutoff: float
    #: The candidates whose counts the next step needs. The result is final when there are none.
    uncounted_itemsets: Csr


# Rules


class RuleConstraints(NamedTuple):
    #: By item, whether it may be on that side of a rule.
    antecedent_mask: BoolArray
    consequent_mask: BoolArray
    max_consequent: int
    min_confidence: float

    @classmethod
    def from_item_count(cls, item_count: int, min_confidence: float = 0.0) -> RuleConstraints:
        """Return constraints that allow any number of any items on either side."""
        is_allowed = np.ones(item_count, bool)
        return cls(is_allowed, is_allowed, MAX_INDEX, min_confidence)

    @property
    def required_mask(self) -> BoolArray:
        """Every rule contains one of these items."""
        if self.consequent_mask.all():
            return self.antecedent_mask
        return self.consequent_mask


class RuleArrays(NamedTuple):
    """Rules by descending count and then by items. Each side is a row index into their itemsets."""

    antecedents: Int32Array
    consequents: Int32Array
    counts: Int32Array


class ScoredRules(NamedTuple):
    """Rules with their confidences. Each side is a row index into `itemsets`."""

    itemsets: Csr
    antecedents: Int32Array
    consequents: Int32Array
    confidences: Float64Array


class RuleRecommendations(NamedTuple):
    #: The number of items for each basket. The other arrays hold the baskets' lists in sequence, best first.
    list_lengths: Int32Array
    items: Int32Array
    scores: Float64Array
    rule_indices: Int32Array


# Formal concept analysis


class IntervalDescription(NamedTuple):
    """The attributes that any of some objects has, ascending, with the range and the number of their values."""

    attributes: Int32Array
    lows: Float64Array
    highs: Float64Array
    counts: Int64Array


class ImplicationBasis(NamedTuple):
    #: The pseudo-intents, in no particular order.
    premises: Csr
    #: The attributes that each premise's closure adds.
    conclusions: Csr
    counts: Int32Array


class Generators(NamedTuple):
    """Minimal generators, sorted by concept, then by length, then by attributes."""

    concepts: Int32Array
    attributes: Csr


class BinnedTable(NamedTuple):
    """Bins are numbered through all attributes, and those of an ordered attribute ascend."""

    #: For each attribute, the objects that have a value.
    columns: Csr
    #: The bin of each entry of `columns`, counted from its attribute's first.
    bins: Int32Array
    #: Each attribute's first bin, and then the number of bins.
    attribute_starts: Int32Array
    #: For each attribute, whether a condition may span several bins.
    is_ordered: BoolArray
    #: For each object, whether it has the target.
    is_positive: BoolArray


class SubgroupConfig(NamedTuple):
    top: int
    max_attributes: int
    #: The highest Jaccard index between the extents of two patterns.
    max_overlap: float
    #: The bitmap words that the search may process for one number of attributes. The reference backend has no limit.
    work_limit: int | None


class Subgroups(NamedTuple):
    """Patterns, best first."""

    #: The first and the last bin of each condition.
    low_bins: Csr
    high_bins: Csr
    counts: Int32Array
    positive_counts: Int32Array
    #: The number of attributes up to which the result is exact. Only `work_limit` makes it less than requested.
    max_attributes: int
