//! The level-wise search: as in Apriori, each level joins the itemsets of the previous one.

use super::count_source::CountSource;
use super::level::{Level, LevelItemset};
use super::threshold::DynamicThreshold;
use super::types::AdaptiveItemsets;
use crate::collections::bitset;
use crate::collections::csr::CsrBuf;
use crate::error::Result;
use crate::itemsets::counted::CountedItemsets;
use crate::itemsets::limits::RELATIVE_TOLERANCE;
use crate::itemsets::memory_model::RULE_BYTES;
use crate::itemsets::projector::Projector;
use crate::itemsets::tidsets::ConditionalTidsets;
use crate::runtime::job::Job;
use crate::runtime::simd::vectorized;
use crate::runtime::sync::lock;
use rustc_hash::FxHashMap;

/// The scheduling costs of one level: for each entry of the database, and for each itemset that is joined.
const DATABASE_ENTRY_COST: usize = 16;
const JOINED_ITEMSET_COST: usize = 512;

/// The state that all levels and all threads share.
pub(super) struct Search<'a> {
    pub job: &'a Job<'a>,
    pub count_source: CountSource,
    /// The item of each rank.
    pub item_order: Vec<u32>,
    /// By rank, the item's utility divided by the number of baskets.
    pub scaled_utilities: Vec<f64>,
    pub threshold: DynamicThreshold,
}

impl Search<'_> {
    /// Returns the pairs that pass the threshold. `single_utilities` holds the utility of each rank as an itemset.
    pub fn build_pair_level(&self, single_utilities: &[f64]) -> Result<Level> {
        let cost = self.estimate_counting_cost();
        let make_scratch = || Ok(Projector::default());
        let partial_levels = self.job.map_with(0..single_utilities.len(), cost, make_scratch, |projector, rank| {
            self.find_pairs(rank, single_utilities, projector)
        })?;
        self.concatenate_accepted(partial_levels)
    }

    /// Returns the pairs of `rank` and a lower rank that pass the threshold.
    fn find_pairs(&self, rank: usize, single_utilities: &[f64], projector: &mut Projector) -> Result<Level> {
        let mut pairs = Level::default();
        if !self.threshold.accepts(single_utilities[rank]) {
            return Ok(pairs);
        }
        let add_pair = |(lower_rank, count): (usize, u32)| {
            let utility = f64::from(count) * (self.scaled_utilities[rank] + self.scaled_utilities[lower_rank]) / 2.0;
            let min_subset_utility = utility.min(single_utilities[rank]).min(single_utilities[lower_rank]);
            self.push_if_accepted(&mut pairs, &[rank as u32], lower_rank as u32, count, min_subset_utility)
        };
        match &self.count_source {
            CountSource::Database(database) => {
                projector.count(self.job.simd_level, &database.transactions, database.tidsets.row(rank), rank, 1)?;
                projector.iter_frequent().try_for_each(add_pair)?;
            }
            CountSource::Precomputed(counts) => counts.pair_counts[rank].iter().copied().try_for_each(add_pair)?,
        }
        Ok(pairs)
    }

    /// Returns the itemsets that pass the threshold and have one more item than those of `level`.
    ///
    /// Each task takes the itemsets with the same rarest item, and counts within the baskets of that item.
    pub fn build_next_level(&self, level: &Level) -> Result<Level> {
        let itemsets: Vec<LevelItemset> = level.iter().collect();
        let mut utilities_by_ranks = FxHashMap::default();
        utilities_by_ranks.try_reserve(itemsets.len())?;
        utilities_by_ranks.extend(itemsets.iter().map(|itemset| (itemset.ranks, itemset.min_subset_utility)));

        let groups = itemsets.chunk_by(|left, right| left.ranks[0] == right.ranks[0]);
        let joinable_groups: Vec<_> = groups.filter(|group| group.len() > 1).collect();
        let cost = JOINED_ITEMSET_COST * itemsets.len() + self.estimate_counting_cost();
        let make_scratch = || Ok(ConditionalTidsets::default());
        let partial_levels = self.job.map_with(joinable_groups.into_iter(), cost, make_scratch, |tidsets, group| {
            if let CountSource::Database(database) = &self.count_source {
                let root_rank = group[0].ranks[0];
                tidsets.fill(database, root_rank, group.iter().flat_map(|itemset| &itemset.ranks[1..]))?;
            }
            vectorized!(self.job.simd_level, self.join_group(group, &utilities_by_ranks, tidsets))
        })?;
        self.concatenate_accepted(partial_levels)
    }

    /// Joins each two itemsets of `group` that differ only in their last rank, and returns the unions that pass.
    ///
    /// `utilities_by_ranks` holds the minimum subset utility of every itemset of the group's level.
    #[inline(always)]
    fn join_group(
        &self,
        group: &[LevelItemset],
        utilities_by_ranks: &FxHashMap<&[u32], f64>,
        tidsets: &ConditionalTidsets,
    ) -> Result<Level> {
        let mut next_level = Level::default();
        let mut prefix_tidset = Vec::new();
        let mut subset = Vec::new();
        let last_position = group[0].ranks.len() - 1;
        let joined_length = last_position + 2;
        for siblings in group.chunk_by(|left, right| left.ranks[..last_position] == right.ranks[..last_position]) {
            for (sibling_index, itemset) in siblings.iter().enumerate().skip(1) {
                self.job.check_cancelled()?;
                let prefix = itemset.ranks;
                if let CountSource::Database(_) = self.count_source {
                    tidsets.intersect(&prefix[1..], &mut prefix_tidset);
                }
                let prefix_utility_sum: f64 = prefix.iter().map(|&rank| self.scaled_utilities[rank as usize]).sum();
                for earlier_sibling in &siblings[..sibling_index] {
                    let added_rank = earlier_sibling.ranks[last_position];

                    // The two siblings are subsets of the union. Each of its other subsets omits a rank of both.
                    let mut upper_bound = itemset.min_subset_utility.min(earlier_sibling.min_subset_utility);
                    for omitted_position in 0..last_position {
                        if !self.threshold.accepts(upper_bound) {
                            break;
                        }
                        let remaining_ranks = prefix[..omitted_position].iter().chain(&prefix[omitted_position + 1..]);
                        subset.clear();
                        subset.extend(remaining_ranks.chain([&added_rank]));
                        upper_bound = upper_bound.min(utilities_by_ranks.get(&subset[..]).copied().unwrap_or(0.0));
                    }
                    if !self.threshold.accepts(upper_bound) {
                        continue;
                    }

                    let count = match &self.count_source {
                        CountSource::Database(_) => {
                            bitset::intersection_count(&prefix_tidset, tidsets.tidset(added_rank))
                        }
                        CountSource::Precomputed(counts) => {
                            self.job.reserve(RULE_BYTES)?;
                            counts.get_or_request_count([prefix, &[added_rank]].concat())
                        }
                    };
                    let utility_sum = prefix_utility_sum + self.scaled_utilities[added_rank as usize];
                    let mean_utility = utility_sum / joined_length as f64;
                    let min_subset_utility = upper_bound.min(f64::from(count) * mean_utility);
                    self.push_if_accepted(&mut next_level, prefix, added_rank, count, min_subset_utility)?;
                }
            }
        }
        Ok(next_level)
    }

    /// Returns the itemsets that pass the final threshold, with items in place of ranks.
    pub fn build_result(&self, single_items: &Level, longer_levels: &[Level]) -> Result<AdaptiveItemsets> {
        let longer_itemsets = self.iter_accepted(longer_levels);
        let cutoff = self.threshold.cutoff();
        let mut raised_threshold = None;
        if cutoff > 0.0 {
            let utilities = longer_itemsets.clone().map(|itemset| itemset.min_subset_utility);
            raised_threshold = Some(utilities.fold(f64::INFINITY, f64::min));
        }
        let min_single_utility = raised_threshold.unwrap_or(0.0) * (1.0 - RELATIVE_TOLERANCE);
        let single_itemsets = single_items.iter().filter(|itemset| itemset.min_subset_utility >= min_single_utility);

        let all_itemsets = single_itemsets.chain(longer_itemsets);
        let itemsets = CountedItemsets {
            itemsets: CsrBuf::from_rows(all_itemsets.clone().map(|itemset| self.convert_to_items(itemset.ranks)))?,
            counts: all_itemsets.map(|itemset| itemset.count).collect(),
        };
        let uncounted_itemsets = match &self.count_source {
            CountSource::Database(_) => CsrBuf::default(),
            CountSource::Precomputed(counts) => {
                CsrBuf::from_rows(lock(&counts.uncounted_itemsets).iter().map(|ranks| self.convert_to_items(ranks)))?
            }
        };
        Ok(AdaptiveItemsets { itemsets, raised_threshold, cutoff, uncounted_itemsets })
    }

    /// Returns the items of `ranks`, ascending.
    fn convert_to_items(&self, ranks: &[u32]) -> Vec<u32> {
        let mut items: Vec<u32> = ranks.iter().map(|&rank| self.item_order[rank as usize]).collect();
        items.sort_unstable();
        items
    }

    #[inline(always)]
    fn push_if_accepted(
        &self,
        level: &mut Level,
        prefix: &[u32],
        last_rank: u32,
        count: u32,
        min_subset_utility: f64,
    ) -> Result<()> {
        if self.threshold.accepts(min_subset_utility) {
            self.threshold.record_itemset(self.job, min_subset_utility, prefix.len() + 1)?;
            level.push(prefix, &[last_rank], count, min_subset_utility)?;
        }
        Ok(())
    }

    /// Yields the itemsets of `levels` that still pass the threshold, which may have risen since they were found.
    fn iter_accepted<'a>(&self, levels: &'a [Level]) -> impl Iterator<Item = LevelItemset<'a>> + Clone {
        levels.iter().flat_map(Level::iter).filter(|itemset| self.threshold.accepts(itemset.min_subset_utility))
    }

    fn concatenate_accepted(&self, partial_levels: Vec<Level>) -> Result<Level> {
        let mut level = Level::default();
        for itemset in self.iter_accepted(&partial_levels) {
            level.push(itemset.ranks, &[], itemset.count, itemset.min_subset_utility)?;
        }
        Ok(level)
    }

    fn estimate_counting_cost(&self) -> usize {
        match &self.count_source {
            CountSource::Database(database) => DATABASE_ENTRY_COST * database.transactions.indices.len(),
            CountSource::Precomputed(_) => 0,
        }
    }
}
