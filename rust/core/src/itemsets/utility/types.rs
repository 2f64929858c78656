//! The result of the high-utility miner.

use crate::error::Result;
use crate::itemsets::counted::CountedItemsets;
use crate::runtime::job::Job;

/// Itemsets with their counts and utilities, in no particular order.
#[derive(Default)]
pub struct UtilityItemsets {
    pub itemsets: CountedItemsets,
    pub utilities: Vec<i64>,
}

impl UtilityItemsets {
    /// Appends an itemset. Its `items` may be in any order.
    #[inline(always)]
    pub(super) fn push(&mut self, items: &[i32], count: u32, utility: i64) -> Result<()> {
        self.utilities.try_reserve(1)?;
        self.utilities.push(utility);
        self.itemsets.push_sorted(items, count)
    }

    pub(super) fn concatenate(job: &Job, parts: Vec<UtilityItemsets>) -> Result<UtilityItemsets> {
        let (itemsets, utilities): (Vec<_>, Vec<_>) =
            parts.into_iter().map(|part| (part.itemsets, part.utilities)).unzip();
        Ok(UtilityItemsets { itemsets: CountedItemsets::concatenate(job, itemsets)?, utilities: utilities.concat() })
    }
}
