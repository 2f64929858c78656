//! The destination of one thread's itemsets.

use super::threshold::{DynamicThreshold, ITEMSET_COPY_COUNT};
use super::types::UtilityItemsets;
use crate::error::Result;
use crate::itemsets::memory_model::MemoryTracker;
use crate::runtime::job::Job;
use crate::runtime::simd::vectorized;

/// Stores itemsets in a list of its own or, in a top-k search, in the shared buffer of the threshold.
pub(super) struct ResultSink<'a> {
    pub threshold: &'a DynamicThreshold,
    memory_tracker: MemoryTracker<'a>,
    itemsets: UtilityItemsets,
}

impl<'a> ResultSink<'a> {
    pub fn new(job: &'a Job<'a>, threshold: &'a DynamicThreshold) -> Self {
        ResultSink { threshold, memory_tracker: MemoryTracker::new(job), itemsets: UtilityItemsets::default() }
    }

    /// Stores the itemset and returns true if it passes the threshold. Fails if it exceeds the memory budget.
    #[inline(always)]
    pub fn offer_itemset(&mut self, items: &[i32], count: u32, utility: i64) -> Result<bool> {
        if utility < self.threshold.min_utility() {
            return Ok(false);
        }
        if let Some(top) = self.threshold.top {
            return self.threshold.insert_if_top(self.memory_tracker.job, top, items, count, utility);
        }
        self.memory_tracker.add(ITEMSET_COPY_COUNT, ITEMSET_COPY_COUNT * items.len() as f64)?;
        vectorized!(self.memory_tracker.job.simd_level, self.itemsets.push(items, count, utility))?;
        Ok(true)
    }

    /// Charges the remaining itemsets to the job and removes the list, which is empty in a top-k search.
    pub fn take_itemsets(&mut self) -> Result<UtilityItemsets> {
        self.memory_tracker.flush()?;
        Ok(std::mem::take(&mut self.itemsets))
    }
}
