//! The bytes that mining charges to a job's budget. Python derives its estimates from the same constants.

use crate::error::{Error, Result};
use crate::runtime::job::Job;

/// An entry of the transaction database: 4 bytes by row and 4 by item, and as much again for the projections.
pub const DATABASE_ENTRY_BYTES: usize = 16;
/// An itemset, and each of its items, as a row of the finished table and in the arrays that this is made from.
pub const ITEMSET_BYTES: usize = 56;
pub const ITEMSET_ITEM_BYTES: usize = 7;
/// An itemset while rules are generated: its entry in the hash index and in the sort orders.
pub const ITEMSET_INDEX_BYTES: usize = 64;
/// A rule, as a row of the finished table.
pub const RULE_BYTES: usize = 200;

/// The budget is an atomic that all threads share, so it is charged only in batches of this size.
const BATCH_BYTES: f64 = 65536.0;
/// Even an unlimited budget rejects a result of this size, which no index could address.
const MAX_RESULT_BYTES: f64 = 1e14;

/// Charges the job's memory budget for itemsets as they are found.
pub(crate) struct MemoryTracker<'a> {
    pub job: &'a Job<'a>,
    pending_bytes: f64,
}

impl<'a> MemoryTracker<'a> {
    pub fn new(job: &'a Job<'a>) -> Self {
        MemoryTracker { job, pending_bytes: 0.0 }
    }

    /// The counts are floats, because perfect extensions can multiply them beyond any integer type.
    #[inline(always)]
    pub fn estimate_bytes(itemset_count: f64, item_count: f64) -> f64 {
        ITEMSET_BYTES as f64 * itemset_count + ITEMSET_ITEM_BYTES as f64 * item_count
    }

    #[inline(always)]
    pub fn add(&mut self, itemset_count: f64, item_count: f64) -> Result<()> {
        self.pending_bytes += Self::estimate_bytes(itemset_count, item_count);
        if self.pending_bytes > BATCH_BYTES { self.flush() } else { Ok(()) }
    }

    pub fn flush(&mut self) -> Result<()> {
        if self.pending_bytes > MAX_RESULT_BYTES {
            return Err(Error::OutOfMemory);
        }
        let bytes = std::mem::take(&mut self.pending_bytes);
        self.job.reserve(bytes as usize)
    }
}
