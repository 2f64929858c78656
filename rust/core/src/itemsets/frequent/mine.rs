//! The entry point for frequent itemsets.

use super::batches::search_batches;
use super::collector::collect_itemsets;
use super::config::{ItemsetKind, SearchConfig};
use super::root::Root;
use super::strategy::Thresholds;
use super::transposed_search::{mine_transposed, should_transpose};
use super::tree::ItemsetTree;
use super::tree_expansion::expand_trees;
use crate::collections::csr::CsrView;
use crate::error::{Result, ensure_length};
use crate::itemsets::counted::CountedItemsets;
use crate::itemsets::ranked_baskets::RankedBaskets;
use crate::runtime::job::Job;

/// Returns the itemsets that `config` describes, in colexicographic order of their ranks.
///
/// Each itemset contains `output_ids[rank]` for its ranks, ascending as `i32`.
///
/// # Errors
///
/// Fails if `config` is invalid, `output_ids` does not have one entry for each rank, the search is too deep, the result
/// exceeds the memory budget, or the job is cancelled.
///
/// # Examples
///
/// ```
/// use fastfca_core::collections::csr::CsrBuf;
/// use fastfca_core::itemsets::frequent::{ItemsetKind, SearchConfig, mine_frequent_itemsets};
/// use fastfca_core::runtime::job::Job;
///
/// let baskets = CsrBuf::from_rows([vec![0, 1], vec![0, 1], vec![0]])?;
/// let config = SearchConfig {
///     item_order: &[0, 1],
///     root_ranks: &[0, 1],
///     kind: ItemsetKind::Closed,
///     min_count: 1,
///     max_length: 2,
///     is_limited: &[false; 2],
///     max_limited_items: 0,
/// };
/// let closed = mine_frequent_itemsets(&Job::default(), baskets.validate(2)?, &config, &[70, 50])?;
/// assert_eq!(closed.itemsets.indices, [70, 50, 70]);
/// assert_eq!(closed.counts, [3, 2]);
/// # Ok::<(), fastfca_core::error::Error>(())
/// ```
pub fn mine_frequent_itemsets(
    job: &Job,
    baskets: CsrView,
    config: &SearchConfig,
    output_ids: &[i32],
) -> Result<CountedItemsets> {
    mine_with_thresholds(job, baskets, config, output_ids, Thresholds::default())
}

/// As [`mine_frequent_itemsets`], whose result does not depend on `thresholds`.
pub(super) fn mine_with_thresholds(
    job: &Job,
    baskets: CsrView,
    config: &SearchConfig,
    output_ids: &[i32],
    thresholds: Thresholds,
) -> Result<CountedItemsets> {
    ensure_length("output_ids", output_ids.len(), config.item_order.len())?;
    config.validate()?;
    let baskets = RankedBaskets::new(job, baskets, config.item_order)?;
    if should_transpose(job, &baskets, config, &thresholds) {
        return mine_transposed(job, &baskets, config, output_ids, thresholds);
    }
    let root = Root::build(job, baskets, config, thresholds)?;
    if config.kind != ItemsetKind::All {
        return collect_itemsets(job, root, config, output_ids);
    }
    let make_tree = |_| ItemsetTree::new(job, config.max_length);
    let trees = search_batches(job, &root, config, make_tree, ItemsetTree::finish)?;
    // The root is freed before the result is allocated, to lower the peak memory.
    drop(root);
    expand_trees(job, &trees, output_ids)
}
