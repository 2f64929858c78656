//! Where the adaptive search gets the counts of its candidates.

use crate::collections::csr::CsrView;
use crate::itemsets::database::TransactionDatabase;
use crate::runtime::sync::lock;
use rustc_hash::FxHashMap;
use std::cmp::Reverse;
use std::sync::Mutex;

pub(super) enum CountSource {
    /// The search counts candidates in the baskets.
    Database(TransactionDatabase),
    /// The caller has counted some itemsets, for example on a cluster.
    Precomputed(PrecomputedCounts),
}

/// Counts of itemsets, keyed by their descending ranks.
pub(super) struct PrecomputedCounts {
    /// By rank, each lower rank with the count of the pair, ascending. A pair that is absent is in no basket.
    pub pair_counts: Vec<Vec<(usize, u32)>>,
    /// The counts of itemsets of three or more items. One that is absent has yet to be counted.
    longer_counts: FxHashMap<Vec<u32>, u32>,
    /// The itemsets that the search looked up in `longer_counts` without success.
    pub uncounted_itemsets: Mutex<Vec<Vec<u32>>>,
}

impl PrecomputedCounts {
    /// Indexes the `itemsets` of two or more items whose items are all in `item_order`, the item of each rank.
    pub fn new(itemsets: CsrView, counts: &[u32], item_order: &[u32]) -> Self {
        let mut item_ranks = vec![None; itemsets.column_count()];
        for (&item, rank) in item_order.iter().zip(0..) {
            item_ranks[item as usize] = Some(rank);
        }
        let mut pair_counts = vec![Vec::new(); item_order.len()];
        let mut longer_counts = FxHashMap::default();
        for (items, &count) in itemsets.rows().zip(counts) {
            let ranks: Option<Vec<u32>> = items.iter().map(|&item| item_ranks[item as usize]).collect();
            let Some(mut ranks) = ranks else { continue };
            ranks.sort_unstable_by_key(|&rank| Reverse(rank));
            match ranks[..] {
                [] | [_] => {}
                [rank, lower_rank] => pair_counts[rank as usize].push((lower_rank as usize, count)),
                _ => {
                    longer_counts.insert(ranks, count);
                }
            }
        }
        for pairs in &mut pair_counts {
            pairs.sort_unstable();
        }
        PrecomputedCounts { pair_counts, longer_counts, uncounted_itemsets: Mutex::default() }
    }

    /// Returns the count of an itemset of three or more items. If it is unknown, records the itemset and returns 0.
    #[inline(always)]
    pub fn get_or_request_count(&self, ranks: Vec<u32>) -> u32 {
        if let Some(&count) = self.longer_counts.get(&ranks) {
            return count;
        }
        lock(&self.uncounted_itemsets).push(ranks);
        0
    }
}
