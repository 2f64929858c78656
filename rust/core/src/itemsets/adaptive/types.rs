//! The parameters and the result of the adaptive miner.

use crate::collections::csr::CsrBuf;
use crate::itemsets::counted::CountedItemsets;

/// The parameters of the adaptive rule model.
pub struct AdaptiveConfig<'a> {
    pub item_utilities: &'a [f64],
    pub threshold: f64,
    /// The maximum number of itemsets of two or more items, or `None` for no limit.
    pub max_itemsets: Option<usize>,
}

/// The itemsets whose minimum subset utility reaches the threshold.
pub struct AdaptiveItemsets {
    /// By ascending length, and in no particular order within a length.
    pub itemsets: CountedItemsets,
    /// If `max_itemsets` was reached, the highest threshold that gives the same itemsets; infinite if there are none.
    pub raised_threshold: Option<f64>,
    /// The minimum subset utility of the best itemset that exceeded `max_itemsets`, or 0.
    pub cutoff: f64,
    /// The candidates whose counts the caller did not supply. The result is final when there are none.
    pub uncounted_itemsets: CsrBuf,
}
