//! The entry point for high-utility itemsets.

use super::result_sink::ResultSink;
use super::root::{ItemStatistics, RootBuilder};
use super::search::Search;
use super::threshold::DynamicThreshold;
use super::top_transactions::TopTransactions;
use super::tuning::Tuning;
use super::types::UtilityItemsets;
use crate::collections::csr::CsrView;
use crate::error::{Result, ensure_indexable, ensure_length, ensure_structure, ensure_value};
use crate::itemsets::limits::MAX_COST_EXPONENT;
use crate::runtime::job::Job;
use std::sync::atomic::AtomicUsize;

/// A top-k search builds [`TopTransactions`] if a basket has this many items. With only shorter baskets, the search
/// is too small to repay that.
const LONG_BASKET_LENGTH: usize = 12;
/// The working memory that is charged for each item of each basket.
const BASKET_ENTRY_BYTES: usize = 64;

/// Returns the itemsets of at most `max_length` items whose utility is at least `min_utility`, in no particular order.
///
/// `values` is aligned with the indices of `baskets`. With `top`, the result has the best `top` of these itemsets, and
/// possibly others. Ties go to the itemset with the higher count, then with fewer items, then with lower items.
///
/// # Errors
///
/// Fails if `values` has the wrong length or its absolute sum overflows, a limit is not positive, the search is too
/// deep, memory runs out, or the job is cancelled.
pub fn mine_high_utility_itemsets(
    job: &Job,
    baskets: CsrView,
    values: &[i64],
    min_utility: i64,
    top: Option<usize>,
    max_length: usize,
) -> Result<UtilityItemsets> {
    mine_with_tuning(job, &Tuning::DEFAULT, baskets, values, min_utility, top, max_length)
}

pub(super) fn mine_with_tuning(
    job: &Job,
    tuning: &Tuning,
    baskets: CsrView,
    values: &[i64],
    min_utility: i64,
    top: Option<usize>,
    max_length: usize,
) -> Result<UtilityItemsets> {
    validate_values(baskets, values)?;
    ensure_value(min_utility > 0, "min_utility", min_utility as f64, "at least 1")?;
    ensure_value(top != Some(0), "top", 0.0, "at least 1")?;
    ensure_value(max_length > 0, "max_length", max_length as f64, "at least 1")?;
    job.reserve(BASKET_ENTRY_BYTES * values.len())?;
    let threshold = DynamicThreshold::new(min_utility, top);
    let root_builder = RootBuilder::new(baskets, values)?;

    // Single items go first: their utilities are already known, and they raise the threshold.
    let mut single_items = ResultSink::new(job, &threshold);
    for statistics in &root_builder.statistics {
        single_items.offer_itemset(&[statistics.item as i32], statistics.count, statistics.utility)?;
    }

    let max_basket_length = baskets.rows().map(<[u32]>::len).max().unwrap_or(0);
    let mut top_transactions = None;
    if let Some(top) = top
        && max_basket_length >= LONG_BASKET_LENGTH
    {
        let transactions = TopTransactions::new(baskets, values)?;
        if is_sample_representative(&root_builder.statistics, &transactions, top) {
            let min_utility = threshold.min_utility();
            threshold.raise_to(estimate_initial_threshold(job, &transactions, min_utility, top, max_length)?);
        }
        // Dominance pruning compares an itemset with its supersets, so `max_length` must not exclude any.
        if max_length >= max_basket_length {
            top_transactions = Some(transactions);
        }
    }

    let cost = values.len().saturating_mul(1 << max_basket_length.min(MAX_COST_EXPONENT));
    let mut results = vec![single_items.take_itemsets()?];
    let mut first_column = 0;
    while let Some(columns) = root_builder.select_stage(first_column, threshold.min_utility(), tuning) {
        let mut root = root_builder.build_root(columns.end, max_length)?;
        root.select_candidates(columns.start, &threshold);
        let projection_bytes = AtomicUsize::new(0);
        let make_search =
            || Ok(Search::new(job, tuning, &threshold, max_length, top_transactions.as_ref(), &projection_bytes));
        let search_column = |search: &mut Search, &column: &usize| search.search_root(&root, column);
        let stage_results = job.map_with(root.candidates.iter(), cost, make_search, search_column)?;
        results.extend(stage_results.into_iter().filter(|result| !result.utilities.is_empty()));
        first_column = columns.end;
    }
    results.push(threshold.take_top_itemsets()?);
    UtilityItemsets::concatenate(job, results)
}

fn validate_values(baskets: CsrView, values: &[i64]) -> Result<()> {
    ensure_length("values", values.len(), baskets.indices().len())?;
    ensure_indexable("the length of values", values.len())?;
    let absolute_sum = values.iter().try_fold(0i64, |sum, value| sum.checked_add(value.checked_abs()?));
    ensure_structure(absolute_sum.is_some(), "values", "small enough that their absolute sum fits in int64")
}

/// Returns false if several single items each outweigh the whole sample. The best itemsets then lie outside it.
fn is_sample_representative(items: &[ItemStatistics], top_transactions: &TopTransactions, top: usize) -> bool {
    let sample_utility = top_transactions.sum_sample_utility();
    let outweighing_item_count = items.iter().filter(|statistics| statistics.utility > sample_utility).count();
    outweighing_item_count <= top.ilog2() as usize
}

/// Returns a utility that the best `top` itemsets reach, or `min_utility`, by mining a sample of the baskets.
///
/// An itemset's utility in all baskets is at least that in the sample, less all negative values. Without this bound,
/// a search of long baskets spends most of its time with too low a threshold.
fn estimate_initial_threshold(
    job: &Job,
    top_transactions: &TopTransactions,
    min_utility: i64,
    top: usize,
    max_length: usize,
) -> Result<i64> {
    let total_loss: i64 = top_transactions.values.iter().map(|&value| -value.min(0)).sum();
    if top_transactions.sum_sample_utility() - total_loss < min_utility {
        return Ok(min_utility);
    }
    let (sample_baskets, sample_values) = top_transactions.copy_sample()?;
    let sample_baskets = sample_baskets.view(top_transactions.baskets.column_count());
    let sample_min_utility = min_utility + total_loss;
    let mut utilities =
        mine_high_utility_itemsets(job, sample_baskets, &sample_values, sample_min_utility, Some(top), max_length)?
            .utilities;
    let Some(kth_position) = utilities.len().checked_sub(top) else { return Ok(min_utility) };
    let (_, &mut kth_utility, _) = utilities.select_nth_unstable(kth_position);
    Ok(kth_utility - total_loss)
}
