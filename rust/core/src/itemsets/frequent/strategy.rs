//! When the search changes how it stores baskets. These choices affect only its speed, never its result.

use super::config::ItemsetKind;
use super::node::Node;

/// The widest mask fills a 256-bit register.
pub(super) const MAX_MASK_COLUMNS: usize = 256;
/// Dropping fewer columns than this from the key makes too few rows equal to pay for a merge.
pub(super) const MIN_MERGE_INTERVAL: usize = 2;

/// Most nodes of a deep subtree have about this many of the most frequent items as candidates.
const TYPICAL_CANDIDATE_COUNT: usize = 12;
/// A later column stays frequent through most of a subtree if its count is this multiple of the minimum count.
const PERSISTENT_COUNT_RATIO: u32 = 8;
/// The resolution of the logarithms of the supports, in the estimate of a subtree's size.
const SUPPORT_BUCKET_COUNT: usize = 32;

/// The empirical thresholds. They are fields so that tests can force each strategy on small inputs.
#[derive(Debug, Clone, Copy)]
pub(super) struct Thresholds {
    /// The root is stored as bitmaps if they have at most this many bits for each entry. Sparser bitmaps would have to
    /// be packed in most branches, which is slower than projecting rows.
    pub max_root_bits_per_entry: usize,
    /// Closure tests are faster on masks, even unmerged ones, in a node of at most this many baskets.
    pub max_small_count: u32,
    /// Converting a small node to masks costs about as much as searching this many candidates on its bitmaps.
    pub min_small_candidates: usize,
    /// With more baskets than columns, a node's first level is faster on bitmaps. The levels below make up for that from
    /// this many itemsets for each candidate.
    pub min_itemsets_per_candidate: f32,
    /// Other nodes are converted in order to merge rows. Bitmaps of fewer words are too cheap for that to pay.
    pub min_mergeable_words: usize,
    /// A subtree with fewer levels than this ends before its rows shrink.
    pub min_mergeable_depth: usize,
    /// A step on a row costs several times one on a bit, so merging must divide the rows by this factor.
    pub min_merge_ratio: f32,
    /// Converting a node to masks costs about as much as this many intersections of its bitmaps.
    pub conversion_cost: f32,
    /// With fewer rows than this for each key column, few are equal.
    pub min_rows_per_key_column: usize,
    /// A table is searched by basket from this many items for each basket. Below it, the sort cancels the gain.
    pub min_transposed_aspect_ratio: usize,
    /// That search also finds infrequent tidsets, each at the cost of counting this many pairs of items.
    pub infrequent_tidset_cost: f64,
}

impl Default for Thresholds {
    fn default() -> Self {
        Thresholds {
            max_root_bits_per_entry: 4,
            max_small_count: 2048,
            min_small_candidates: 16,
            min_itemsets_per_candidate: 16.0,
            min_mergeable_words: 4,
            min_mergeable_depth: 5,
            min_merge_ratio: 8.0,
            conversion_cost: 500.0,
            min_rows_per_key_column: 2,
            min_transposed_aspect_ratio: 4,
            infrequent_tidset_cost: 32.0,
        }
    }
}

impl Thresholds {
    #[inline(always)]
    pub fn should_merge(&self, row_count: usize, key_column_count: usize) -> bool {
        row_count >= self.min_rows_per_key_column * key_column_count
    }

    /// Returns whether masks can hold a subtree, and are estimated to search it faster than bitmaps.
    #[inline(always)]
    pub fn should_use_masks(&self, subtree: &Subtree) -> bool {
        let &Subtree { kind, node, count, max_depth, .. } = subtree;
        // The check against found itemsets needs the longer ones too.
        let is_length_limited = kind == ItemsetKind::Maximal && max_depth < node.candidate_count;
        if node.ranks.len() > MAX_MASK_COLUMNS || is_length_limited {
            return false;
        }
        if kind == ItemsetKind::Closed
            && count <= self.max_small_count
            && node.candidate_count >= self.min_small_candidates
            && (count as usize <= node.ranks.len() || self.is_deep(subtree))
        {
            return true;
        }
        node.tidsets.word_count >= self.min_mergeable_words
            && max_depth.min(node.candidate_count) >= self.min_mergeable_depth
            && self.does_merging_pay(subtree)
    }

    #[inline(never)]
    fn is_deep(&self, subtree: &Subtree) -> bool {
        subtree.estimate_itemset_count() >= self.min_itemsets_per_candidate * subtree.node.candidate_count as f32
    }

    #[inline(never)]
    fn does_merging_pay(&self, subtree: &Subtree) -> bool {
        let &Subtree { kind, node, count, .. } = subtree;
        if subtree.estimate_distinct_row_count() * self.min_merge_ratio > count as f32 {
            return false;
        }
        // On bitmaps, a closed or maximal itemset is tested against every column.
        let intersections_per_itemset = if kind == ItemsetKind::All { 1 } else { node.ranks.len() };
        // Bitmaps are the fastest way to count the pairs of candidates, so only the longer itemsets are a gain.
        let pair_count = node.candidate_count * (node.candidate_count - 1) / 2;
        let longer_count = (subtree.estimate_itemset_count() - pair_count as f32).max(0.0);
        longer_count * intersections_per_itemset as f32 >= self.conversion_cost
    }
}

/// A node whose `tidsets` are filled, with the limits of its search. The estimates assume independent items.
pub(super) struct Subtree<'a> {
    pub kind: ItemsetKind,
    pub node: &'a Node,
    /// The number of the node's baskets.
    pub count: u32,
    pub min_count: u32,
    /// The number of items that may still be added.
    pub max_depth: usize,
}

impl Subtree<'_> {
    /// Estimates the rows that a typical node of the subtree has after merging, from the entropy of its key columns.
    fn estimate_distinct_row_count(&self) -> f32 {
        let (candidate_counts, later_counts) = self.node.counts.split_at(self.node.candidate_count);
        let later_key_counts = if self.kind == ItemsetKind::Maximal { later_counts } else { &[] };
        let persistent_counts =
            later_key_counts.iter().filter(|&&count| count / PERSISTENT_COUNT_RATIO >= self.min_count);
        let key_counts = candidate_counts.iter().take(TYPICAL_CANDIDATE_COUNT).chain(persistent_counts);
        let compute_term = |probability: f32| if probability > 0.0 { -probability * probability.log2() } else { 0.0 };
        let supports = key_counts.map(|&count| count as f32 / self.count as f32);
        supports.map(|support| compute_term(support) + compute_term(1.0 - support)).sum::<f32>().exp2()
    }

    /// Estimates the frequent itemsets, as the sets of candidates whose product of supports reaches the minimum.
    fn estimate_itemset_count(&self) -> f32 {
        let compute_log_ratio = |count: u32| (self.count as f32 / count as f32).ln();
        let bucket_width = compute_log_ratio(self.min_count).max(f32::EPSILON) / SUPPORT_BUCKET_COUNT as f32;
        // The number of itemsets by the negated logarithm of their support.
        let mut histogram = [0.0; SUPPORT_BUCKET_COUNT];
        histogram[0] = 1.0;
        for &count in &self.node.counts[..self.node.candidate_count] {
            let shift = (compute_log_ratio(count) / bucket_width).round() as usize;
            let previous_histogram = histogram;
            for (itemset_count, extended_count) in histogram.iter_mut().skip(shift).zip(previous_histogram) {
                *itemset_count += extended_count;
            }
        }
        histogram.iter().sum()
    }
}
