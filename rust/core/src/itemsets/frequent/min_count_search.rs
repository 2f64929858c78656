//! Choosing a minimum count with one search, whose threshold rises whenever the itemsets exceed a total weight.

use super::batches::search_batches;
use super::binomial::count_subsets_by_size;
use super::config::{ItemsetKind, SearchConfig};
use super::root::Root;
use super::strategy::Thresholds;
use super::visitor::{Path, Visitor};
use crate::collections::csr::CsrView;
use crate::error::{Result, ensure_structure};
use crate::itemsets::ranked_baskets::RankedBaskets;
use crate::runtime::job::Job;
use crate::runtime::sync::lock;
use std::collections::BTreeMap;
use std::sync::Mutex;
use std::sync::atomic::{AtomicU32, Ordering::Relaxed};

/// Returns the lowest count, from `config.min_count` up, at which the itemsets weigh at most `max_weight`.
///
/// `weights_by_length` must hold integers. Its last entry also applies to all longer itemsets.
///
/// # Errors
///
/// Fails if `config` is invalid, `weights_by_length` is empty, the search is too deep, memory runs out, or the job is
/// cancelled. Maximal itemsets are rejected, because their number can rise with the minimum count.
pub fn find_min_count(
    job: &Job,
    baskets: CsrView,
    config: &SearchConfig,
    weights_by_length: &[f64],
    max_weight: f64,
) -> Result<u32> {
    find_min_count_with_thresholds(job, baskets, config, weights_by_length, max_weight, Thresholds::default())
}

/// As [`find_min_count`], whose result does not depend on `thresholds`.
pub(super) fn find_min_count_with_thresholds(
    job: &Job,
    baskets: CsrView,
    config: &SearchConfig,
    weights_by_length: &[f64],
    max_weight: f64,
    thresholds: Thresholds,
) -> Result<u32> {
    ensure_structure(!weights_by_length.is_empty(), "weights_by_length", "non-empty")?;
    ensure_structure(config.kind != ItemsetKind::Maximal, "kind", "'all' or 'closed', not 'maximal'")?;
    let search = MinCountSearch {
        config,
        weights_by_length,
        max_weight,
        min_count: AtomicU32::new(config.min_count),
        histogram: Mutex::default(),
    };
    config.validate()?;
    let root = Root::build(job, RankedBaskets::new(job, baskets, config.item_order)?, config, thresholds)?;
    search_batches(job, &root, config, |_| &search, |_| Ok(()))?;
    Ok(search.min_count.into_inner())
}

/// The weight of the itemsets found so far that still reach the minimum count.
#[derive(Default)]
struct WeightHistogram {
    weights_by_count: BTreeMap<u32, f64>,
    total_weight: f64,
}

/// The visitor, which all tasks share.
struct MinCountSearch<'a> {
    config: &'a SearchConfig<'a>,
    weights_by_length: &'a [f64],
    max_weight: f64,
    min_count: AtomicU32,
    histogram: Mutex<WeightHistogram>,
}

impl MinCountSearch<'_> {
    #[inline(always)]
    fn get_itemset_weight(&self, length: usize) -> f64 {
        self.weights_by_length[length.min(self.weights_by_length.len() - 1)]
    }

    /// Returns the total weight of the itemsets that a node stands for.
    #[inline(always)]
    fn compute_node_weight(&self, path: &Path) -> f64 {
        if self.config.kind != ItemsetKind::All {
            return self.get_itemset_weight(path.len());
        }
        let branch_length = path.branch_ranks.len();
        // An itemset of only limited items yields no rule, so it has no weight.
        let min_subset_size = if path.limited_count == branch_length { 1 } else { 0 };
        let subset_counts = count_subsets_by_size(path.perfect_ranks.len(), self.config.max_length - branch_length);
        subset_counts
            .skip(min_subset_size)
            .map(|(size, subset_count)| subset_count * self.get_itemset_weight(branch_length + size))
            .sum()
    }
}

impl Visitor for &MinCountSearch<'_> {
    #[inline(always)]
    fn min_count(&self) -> u32 {
        self.min_count.load(Relaxed)
    }

    fn enter(&mut self, path: &Path, _inherited_count: usize, count: u32) -> Result<()> {
        // Clamped, so that the total stays an integer that `f64` represents exactly.
        let node_weight = self.compute_node_weight(path).min(self.max_weight + 1.0);
        let WeightHistogram { weights_by_count, total_weight } = &mut *lock(&self.histogram);
        if count >= self.min_count() {
            *weights_by_count.entry(count).or_default() += node_weight;
            *total_weight += node_weight;
        }
        while *total_weight > self.max_weight {
            let Some((lowest_count, weight)) = weights_by_count.pop_first() else { break };
            *total_weight -= weight;
            self.min_count.store(lowest_count + 1, Relaxed);
        }
        Ok(())
    }
}
