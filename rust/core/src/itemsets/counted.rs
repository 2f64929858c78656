//! Itemsets with their counts: the result of every miner.

use crate::collections::csr::CsrBuf;
use crate::collections::sort;
use crate::error::Result;
use crate::runtime::job::Job;
use crate::runtime::memory;

/// Up to this length, ranking the items in three 256-bit vectors is faster than a comparison sort.
const MAX_VECTOR_SORT_LENGTH: usize = 24;

/// Itemsets, each with the number of baskets that contain it.
#[derive(Debug, Default, PartialEq, Eq)]
pub struct CountedItemsets {
    pub itemsets: CsrBuf,
    pub counts: Vec<u32>,
}

impl CountedItemsets {
    /// Appends an itemset. Its `items` must be distinct, and are stored in ascending order.
    #[inline(always)]
    pub(crate) fn push_sorted(&mut self, items: &[i32], count: u32) -> Result<()> {
        self.counts.try_reserve(1)?;
        self.counts.push(count);
        self.itemsets.push(bytemuck::cast_slice(items))?;
        let start = self.itemsets.indices.len() - items.len();
        let stored_items: &mut [i32] = bytemuck::cast_slice_mut(&mut self.itemsets.indices[start..]);
        if items.len() > MAX_VECTOR_SORT_LENGTH {
            stored_items.sort_unstable();
            return Ok(());
        }
        let mut lanes = [0; MAX_VECTOR_SORT_LENGTH];
        lanes[..items.len()].copy_from_slice(items);
        let ranks = sort::rank_small_array(&lanes, items.len());
        for (&item, rank) in items.iter().zip(ranks) {
            stored_items[rank as usize] = item;
        }
        Ok(())
    }

    pub(crate) fn concatenate(job: &Job, parts: Vec<CountedItemsets>) -> Result<CountedItemsets> {
        let mut counts = memory::with_capacity(parts.iter().map(|part| part.counts.len()).sum())?;
        let mut itemset_parts = memory::with_capacity(parts.len())?;
        for part in parts {
            counts.extend(part.counts);
            itemset_parts.push(part.itemsets);
        }
        Ok(CountedItemsets { itemsets: CsrBuf::concatenate(job, itemset_parts)?, counts })
    }
}
