"""The Rust kernels. `fastfca.reference.kernels` has the same names and returns the same results.

A `Csr` result has the `column_count` of the input whose columns it holds, unless its function says otherwise.
"""

from typing import Any, Self, final

from .array_types import Array, BoolArray, Float32Array, Float64Array, Int32Array, Int64Array
from .csr import Csr
from .kernel_types import (
    AdaptiveConfig,
    AdaptiveItemsets,
    AdaptiveStep,
    BinnedTable,
    CandidateScores,
    CellType,
    Contributions,
    CooGrouping,
    CoRaterCounts,
    CountedItemsets,
    EncodedHistory,
    Generators,
    ImplicationBasis,
    IntegerFactorization,
    IntervalDescription,
    Job,
    ListFactorization,
    MemoryModel,
    ParsedText,
    Pruning,
    Query,
    RankedLists,
    RatingChanges,
    RegressionProblem,
    RuleArrays,
    RuleConstraints,
    RuleRecommendations,
    ScoredRules,
    SearchConfig,
    SlopeOneScheme,
    SparseMatrix,
    StringFactorization,
    SubgroupConfig,
    Subgroups,
    TransitionWindow,
    UtilityItemsets,
    Votes,
    WeightMatrix,
)
from .validation import Interval

__all__ = [
    "IntervalTable",
    "Model",
    "RuleIndex",
    "argsort_rows",
    "compute_canonical_basis",
    "compute_gram",
    "compute_group_medians",
    "compute_lower_covers",
    "compute_proper_conclusions",
    "compute_proportion_bounds",
    "compute_raps_statistics",
    "compute_slope_one_statistics",
    "compute_stability",
    "compute_tidsets",
    "compute_transitive_reduction",
    "coo_to_csr",
    "count_co_raters",
    "count_itemsets",
    "count_occurrences",
    "encode_history",
    "factorize_integers",
    "factorize_lists",
    "factorize_strings",
    "find_generators",
    "find_min_count",
    "find_missing_subsets",
    "find_redundant_rules",
    "find_row_starts",
    "find_subgroups",
    "fit_raps",
    "fit_slope_one",
    "fit_weighted_raps",
    "gather",
    "generate_rules",
    "get_memory_model",
    "list_simd_levels",
    "mine_adaptive_from_counts",
    "mine_adaptive_itemsets",
    "mine_frequent_itemsets",
    "mine_high_utility_itemsets",
    "multiply_top_k",
    "parse_delimited",
    "restore_raps",
    "restore_slope_one",
    "score_candidates",
    "solve_regression",
    "subtract_rows",
    "sum_transitions",
    "take_rows",
]

# Runtime

def list_simd_levels() -> list[str]:
    """Return the instruction sets of this processor, slowest first."""

def get_memory_model() -> MemoryModel:
    """Return the sizes that the mining kernels charge to a job."""

# Arrays

def argsort_rows(job: Job, csr: Csr) -> Int32Array:
    """Return the row indices in lexicographic order of the rows."""

def coo_to_csr(job: Job, row_indices: Int32Array, column_indices: Int32Array, row_count: int) -> CooGrouping:
    """Sort pairs by row and then by column, stably."""

def compute_group_medians(job: Job, group_indices: Int32Array, values: Float64Array, group_count: int) -> Float64Array:
    """Return the median of each group's values that are not NaN, or NaN for a group without any."""

def count_occurrences(job: Job, indices: Int32Array, index_count: int) -> Int32Array:
    """Return how often each index below `index_count` occurs."""

def factorize_integers(job: Job, values: Array) -> IntegerFactorization:
    """Dictionary-encode an array of int32 or int64."""

def factorize_lists(rows: list[Any]) -> ListFactorization:
    """Dictionary-encode the items of collections. A row that is a string, or no collection, raises `TypeError`."""

def gather(job: Job, values: Array, indices: Int32Array) -> Array:
    """Return `values[indices]`, for an array of int32 or int64."""

def subtract_rows(job: Job, minuend: Csr, subtrahend: Csr) -> Csr:
    """Return each row of `minuend` without the entries of the same row of `subtrahend`."""

def take_rows(job: Job, csr: Csr, row_indices: Int32Array) -> Csr:
    """Return these rows in this order. A row may hold any ascending labels, not only indices."""

# Text

def factorize_strings(job: Job, views: Array, buffers: list[Array], is_valid: BoolArray) -> StringFactorization:
    """Dictionary-encode an Arrow string view array, given as the bytes of its views and of its data buffers."""

def parse_delimited(
    job: Job, text: Array, separator: bytes, column_types: list[CellType], is_ragged: bool
) -> ParsedText:
    """Split rows of delimited text into columns.

    A short row is padded with empty cells, and the cells beyond `column_types` must be blank. But if `is_ragged`, rows
    may have any length, and all cells form one column.
    """

def find_row_starts(job: Job, text: Array, separator: bytes, min_offset: int, max_count: int) -> Int64Array:
    """Return the first `max_count` offsets from `min_offset` on at which a row starts or `text` ends."""

# Recommending

@final
class Model:
    """A fitted recommender."""

    def recommend(self, job: Job, users: Int32Array | SparseMatrix, query: Query) -> RankedLists:
        """Rank items for known users, given by index, or for new users, given as a row of input values each."""

    def compute_scores(
        self, job: Job, users: Int32Array, items: Int32Array, score_range: Interval | None
    ) -> Float64Array:
        """Return the sum of each pair's terms. A predicted rating is NaN if it has none, or is outside the range."""

    def compute_score(self, user: int, item: int) -> float:
        """As `compute_scores` without a range, for one pair and without the cost of starting a job."""

    def explain(
        self, job: Job, users: Int32Array, items: Int32Array, like: Interval, new_profiles: SparseMatrix | None = None
    ) -> Contributions:
        """Return the terms that add up to each pair's score. With `new_profiles`, `users` are its rows."""

    def count_co_raters(self, job: Job, like: Interval, items: Int32Array, other_items: Int32Array) -> CoRaterCounts:
        """As the function `count_co_raters`, on the model's ratings."""

    def compute_deviation(self, item: int, other_item: int) -> float:
        """Return the mean of rating(item) − rating(other_item) over the users who rated both, or NaN."""

    def copy_votes(self) -> Votes | None:
        """Return the votes of a model from `fit_weighted_raps`, or None for another model."""

    def update(self, job: Job, changes: RatingChanges) -> bool:
        """Apply the changes in place. If they need a new fit, change nothing and return False."""

def encode_history(
    items: list[Any], values: list[Any], index_by_id: dict[Any, int], scale: Interval
) -> EncodedHistory | None:
    """Return None unless the items are distinct, known `int` or `str`, and the values `int` or `float` in `scale`."""

def count_co_raters(
    job: Job, ratings: SparseMatrix, like: Interval, items: Int32Array, other_items: Int32Array
) -> CoRaterCounts:
    """Count the users who rated and who liked each pair of items. It is fastest if equal `items` are adjacent."""

def fit_raps(job: Job, ratings: SparseMatrix, like: Interval, max_table_bytes: int) -> Model:
    """Fit RAPS. The item × item table is stored if it fits in `max_table_bytes`, otherwise computed on demand."""

def compute_raps_statistics(job: Job, ratings: SparseMatrix, like: Interval, item_range: tuple[int, int]) -> Array:
    """Return, for each item in the half-open range, its votes and then its vetoes as uint64 words.

    The statistics of disjoint sets of users merge by bitwise OR.
    """

def restore_raps(job: Job, item_count: int, like: Interval, statistics: Array) -> Model:
    """Build a RAPS model without users from the statistics of all items."""

def fit_slope_one(
    job: Job, ratings: SparseMatrix, scheme: SlopeOneScheme, scale: Interval, max_table_bytes: int
) -> Model:
    """Fit Slope One. The item × item table is stored if it fits in `max_table_bytes`, otherwise computed on demand."""

def compute_slope_one_statistics(
    job: Job, ratings: SparseMatrix, scheme: SlopeOneScheme, scale: Interval, item_range: tuple[int, int]
) -> Float64Array:
    """Return, for each item j in the half-open range, each i < j and each polarity: Σ(r(j) − r(i)) and the count.

    The statistics of disjoint sets of users merge by addition.
    """

def restore_slope_one(job: Job, item_count: int, scheme: SlopeOneScheme, scale: Interval, statistics: Array) -> Model:
    """Build a Slope One model without users from the statistics of all items, as int16, float32 or float64."""

def compute_gram(job: Job, matrix: WeightMatrix, head_size: int, sum_bounds: Float32Array) -> Float32Array:
    """Return the first `head_size` columns of XᵀX, flattened by row, with 0 above the diagonal.

    `sum_bounds` has a power of 2 for each row, at least its largest sum. Terms are rounded to that number's precision,
    so that sums are exact in any order. A bound of 0 rounds nothing.
    """

def multiply_top_k(
    job: Job, left: WeightMatrix, right: WeightMatrix, sum_bounds: Float32Array, pruning: Pruning
) -> WeightMatrix:
    """Return LᵀR, pruned. Both factors have a column for each item, and positive values."""

def sum_transitions(
    job: Job,
    matrix: WeightMatrix,
    ages: Float32Array,
    window: TransitionWindow,
    sum_bounds: Float32Array,
    pruning: Pruning,
) -> WeightMatrix:
    """Return, pruned, the sum over users of x(i) × x(j) × direction weight / gap. `ages` is aligned with `matrix`."""

def solve_regression(job: Job, problem: RegressionProblem, pruning: Pruning) -> WeightMatrix:
    """Return, pruned, each item's coefficient in the ridge regression of each other item on it and the head."""

def score_candidates(
    job: Job,
    histories: Csr,
    layers: list[tuple[WeightMatrix, Float32Array]],
    column_weights: Float32Array,
    candidate_count: int,
) -> CandidateScores:
    """Select each user's best unrated items, and return their scores under each layer and variant of the input.

    A layer is a matrix and, for each entry of `histories`, the variants of its input. An item's priority is its column
    weight times the sum over the layers of its first variant's score, as a fraction of that layer's highest.
    """

def fit_weighted_raps(job: Job, ratings: SparseMatrix, inputs: Float64Array, votes: Votes) -> Model:
    """Return the model that scores with `votes`. Each of `inputs` holds a rating's two float32 inputs."""

# Itemsets

def mine_frequent_itemsets(job: Job, baskets: Csr, config: SearchConfig, output_ids: Int32Array) -> CountedItemsets:
    """Return the itemsets in colexicographic order of their ranks. Each holds `output_ids[rank]`, ascending."""

def find_min_count(
    job: Job, baskets: Csr, config: SearchConfig, weights_by_length: Float64Array, max_weight: float
) -> int:
    """Return the lowest count, from `config.min_count` up, at which the itemsets weigh at most `max_weight`.

    The last of `weights_by_length` also applies to all longer itemsets.
    """

def count_itemsets(job: Job, baskets: Csr, itemsets: Csr) -> Int32Array:
    """Return the number of baskets that contain each itemset."""

def compute_tidsets(job: Job, baskets: Csr, itemsets: Csr) -> Csr:
    """Return the baskets that contain each itemset. The `column_count` is the number of baskets."""

def find_missing_subsets(job: Job, itemsets: Csr, is_required: BoolArray) -> Csr:
    """Return the distinct, non-empty sets that remain of the itemsets without their required items."""

def mine_high_utility_itemsets(
    job: Job, baskets: Csr, values: Int64Array, min_utility: int, top: int | None, max_length: int
) -> UtilityItemsets:
    """Return the itemsets in no particular order. With `top`, all that tie with the last of the best are included."""

def mine_adaptive_itemsets(job: Job, baskets: Csr, config: AdaptiveConfig) -> AdaptiveItemsets:
    """Return the itemsets whose utility, and that of all their subsets, reaches the threshold."""

def mine_adaptive_from_counts(
    job: Job, counted: CountedItemsets, basket_count: int, config: AdaptiveConfig, cutoff: float
) -> AdaptiveStep:
    """As `mine_adaptive_itemsets`, from the counts of all items, all pairs above `cutoff` and some larger itemsets."""

# Rules

def generate_rules(job: Job, counted: CountedItemsets, constraints: RuleConstraints) -> RuleArrays:
    """Return every split of an itemset within the constraints. The itemsets must include both sides of each."""

def compute_proportion_bounds(
    job: Job, success_counts: Int32Array, trial_counts: Int32Array, level_indices: Int32Array, log_levels: Float64Array
) -> Float64Array:
    """Return a lower bound on each proportion, at the significance level exp(`log_levels[level_indices]`)."""

def find_redundant_rules(job: Job, rules: ScoredRules) -> BoolArray:
    """Flag each rule for which one with the same consequent and a smaller antecedent is at least as confident."""

@final
class RuleIndex:
    """Ranked rules, indexed by antecedent."""

    def __new__(cls, job: Job, rules: ScoredRules, item_utilities: Float64Array) -> Self: ...
    def recommend(self, job: Job, baskets: Csr, limit: int) -> RuleRecommendations:
        """Return at most `limit` items that each basket lacks, scored by confidence times utility."""

# Formal concept analysis

@final
class IntervalTable:
    """The derivation operators of an interval pattern structure on a matrix of objects × attributes."""

    def __new__(cls, job: Job, matrix: SparseMatrix) -> Self: ...
    def describe(self, job: Job, objects: Int32Array) -> IntervalDescription:
        """Return the common description of the objects, which may repeat."""

    def compute_extent(self, job: Job, attributes: Int32Array, lows: Float64Array, highs: Float64Array) -> Int32Array:
        """Return the objects that have a value inside the interval of each of the attributes."""

def compute_lower_covers(job: Job, context: Csr, intents: CountedItemsets, min_count: int) -> Csr:
    """Return each concept's lower neighbours. The `column_count` is the number of intents.

    `intents` must be all those with at least `min_count` objects, and `min_count` at least 1.
    """

def compute_canonical_basis(job: Job, context: Csr, min_count: int) -> ImplicationBasis:
    """Return the implications of the Duquenne-Guigues basis whose premises have at least `min_count` objects.

    They are sorted by descending count, then by premise length, then by premise.
    """

def compute_transitive_reduction(job: Job, order: Csr) -> Csr:
    """Return the elements directly below each element of a partial order.

    `order` has all elements below each one, which must have higher indices, and may have the element itself.
    """

def compute_stability(job: Job, context: Csr, intents: Csr) -> Float64Array:
    """Return, for each intent, the fraction of its extent's subsets that have exactly that intent."""

def find_generators(job: Job, intents: Csr, upper_covers: Csr) -> Generators:
    """Return the minimal generators of each concept. `upper_covers` has each concept's upper neighbours."""

def compute_proper_conclusions(job: Job, intents: Csr, generators: Generators) -> Csr:
    """Return, for each generator, the attributes of its closure that are neither in it nor in a subset's closure."""

def find_subgroups(job: Job, table: BinnedTable, config: SubgroupConfig) -> Subgroups:
    """Return the best patterns by weighted relative accuracy, then by length, then by bins.

    A pattern is eligible if each interval has a positive object of the extent at both ends, and omitting any condition
    would lower its quality, which must be above 0. Each pattern is the best eligible one whose extent neither equals an
    earlier one nor overlaps it by more than `config.max_overlap`.
    """
