//! The entry points for adaptive itemsets.

use super::count_source::{CountSource, PrecomputedCounts};
use super::level::Level;
use super::search::Search;
use super::threshold::DynamicThreshold;
use super::types::{AdaptiveConfig, AdaptiveItemsets};
use crate::collections::csr::CsrView;
use crate::error::{Result, ensure_length, ensure_value};
use crate::itemsets::database::{TransactionDatabase, sort_by_frequency};
use crate::runtime::job::Job;

/// The memory that is charged for indexing each precomputed count.
const PRECOMPUTED_COUNT_BYTES: usize = 64;

/// Returns the itemsets whose utility, and that of all their subsets, reaches the threshold.
///
/// # Errors
///
/// Fails if `config.item_utilities` does not have one entry for each item, the rules of the result would exceed the
/// memory budget, or the job is cancelled.
///
/// # Examples
///
/// ```
/// use fastfca_core::collections::csr::CsrBuf;
/// use fastfca_core::itemsets::adaptive::{AdaptiveConfig, mine_adaptive_itemsets};
/// use fastfca_core::runtime::job::Job;
///
/// let baskets = CsrBuf::from_rows([vec![0, 1, 4], vec![0, 2, 3], vec![1, 2], vec![0, 3]])?;
/// let config = AdaptiveConfig { item_utilities: &[2.0, 3.0, 5.0, 5.0, 1.0], threshold: 0.4125, max_itemsets: None };
/// let result = mine_adaptive_itemsets(&Job::default(), baskets.validate(5)?, &config)?;
/// // Four single items, five pairs and one triple.
/// assert_eq!(result.itemsets.counts.len(), 4 + 5 + 1);
/// # Ok::<(), fastfca_core::error::Error>(())
/// ```
pub fn mine_adaptive_itemsets(job: &Job, baskets: CsrView, config: &AdaptiveConfig) -> Result<AdaptiveItemsets> {
    let item_counts = baskets.count_column_entries()?;
    mine_levels(job, config, &item_counts, baskets.row_count(), 0.0, |item_order| {
        Ok(CountSource::Database(TransactionDatabase::new(job, baskets, item_order)?))
    })
}

/// Runs [`mine_adaptive_itemsets`] on the `counts` of `itemsets` in `basket_count` baskets.
///
/// `itemsets` must include every single item, and every pair above `cutoff`. Minimum subset utilities up to `cutoff`
/// are known to exceed `config.max_itemsets`. Call this again with the counts of the result's `uncounted_itemsets`
/// added, until there are none.
///
/// # Errors
///
/// As for [`mine_adaptive_itemsets`], and if `counts` does not have one entry for each itemset or `cutoff` is negative.
pub fn mine_adaptive_from_counts(
    job: &Job,
    itemsets: CsrView,
    counts: &[u32],
    basket_count: usize,
    config: &AdaptiveConfig,
    cutoff: f64,
) -> Result<AdaptiveItemsets> {
    ensure_length("counts", counts.len(), itemsets.row_count())?;
    job.reserve(PRECOMPUTED_COUNT_BYTES * counts.len())?;
    let mut item_counts = vec![0; itemsets.column_count()];
    for (items, &count) in itemsets.rows().zip(counts) {
        if let &[item] = items {
            item_counts[item as usize] = count;
        }
    }
    mine_levels(job, config, &item_counts, basket_count, cutoff, |item_order| {
        Ok(CountSource::Precomputed(PrecomputedCounts::new(itemsets, counts, item_order)))
    })
}

/// Builds one level after another until one is empty. `make_count_source` receives the item of each rank.
fn mine_levels(
    job: &Job,
    config: &AdaptiveConfig,
    item_counts: &[u32],
    basket_count: usize,
    cutoff: f64,
    make_count_source: impl FnOnce(&[u32]) -> Result<CountSource>,
) -> Result<AdaptiveItemsets> {
    ensure_length("item_utilities", config.item_utilities.len(), item_counts.len())?;
    ensure_value(cutoff >= 0.0, "cutoff", cutoff, "at least 0")?;
    let threshold = DynamicThreshold::new(config.threshold, config.max_itemsets, cutoff);
    let scale_utility = |item: usize| config.item_utilities[item] / basket_count as f64;
    let compute_utility = |item: usize| f64::from(item_counts[item]) * scale_utility(item);
    let item_order = sort_by_frequency(item_counts, |item| threshold.accepts(compute_utility(item)));

    let mut single_items = Level::default();
    for (&item, rank) in item_order.iter().zip(0..) {
        single_items.push(&[], &[rank], item_counts[item as usize], compute_utility(item as usize))?;
    }
    let count_source = make_count_source(&item_order)?;
    let scaled_utilities = item_order.iter().map(|&item| scale_utility(item as usize)).collect();
    let search = Search { job, count_source, item_order, scaled_utilities, threshold };

    let mut levels = vec![search.build_pair_level(&single_items.min_subset_utilities)?];
    while let Some(level) = levels.last()
        && !level.is_empty()
    {
        levels.push(search.build_next_level(level)?);
    }
    search.build_result(&single_items, &levels)
}
