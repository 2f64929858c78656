//! The minimum utility, which rises in a top-k search as better itemsets are found.

use super::types::UtilityItemsets;
use crate::error::Result;
use crate::itemsets::memory_model::MemoryTracker;
use crate::runtime::job::Job;
use crate::runtime::memory;
use crate::runtime::sync::lock;
use std::cmp::Reverse;
use std::sync::Mutex;
use std::sync::atomic::{AtomicI64, Ordering::Relaxed};

/// Each itemset is stored twice: first by a task or in the top-k buffer, and then in the result.
pub(super) const ITEMSET_COPY_COUNT: f64 = 2.0;
/// The top-k buffer is cut back to k once it exceeds k by k divided by this. A periodic selection is faster than a
/// heap, at the price of a threshold that lags.
const BUFFER_SURPLUS_DIVISOR: usize = 4;

/// The fields are in ranking order, so that the best itemset compares lowest.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
struct ScoredItemset {
    utility: Reverse<i64>,
    count: Reverse<u32>,
    length: usize,
    items: Vec<i32>,
}

/// The best itemsets so far. Once there are k, the kth is the worst of all, including those after it.
#[derive(Default)]
struct TopKBuffer {
    itemsets: Vec<ScoredItemset>,
    /// The sum of the itemsets' lengths.
    entry_count: usize,
}

/// The minimum utility that all tasks share. In a top-k search it also stores the best itemsets.
pub(super) struct DynamicThreshold {
    min_utility: AtomicI64,
    /// The k of a top-k search.
    pub top: Option<usize>,
    buffer: Mutex<TopKBuffer>,
}

impl DynamicThreshold {
    pub fn new(min_utility: i64, top: Option<usize>) -> Self {
        DynamicThreshold { min_utility: AtomicI64::new(min_utility), top, buffer: Mutex::default() }
    }

    pub fn min_utility(&self) -> i64 {
        self.min_utility.load(Relaxed)
    }

    /// Sets the minimum utility, unless it is already higher.
    pub fn raise_to(&self, min_utility: i64) {
        self.min_utility.fetch_max(min_utility, Relaxed);
    }

    /// Stores the itemset and returns true if it may be among the best `top`.
    ///
    /// Ties are broken here, since exponentially many itemsets can have the same utility. Fails if the buffer exceeds
    /// the memory budget.
    pub fn insert_if_top(&self, job: &Job, top: usize, items: &[i32], count: u32, utility: i64) -> Result<bool> {
        let mut items = memory::copy_to_vec(items)?;
        items.sort_unstable();
        let candidate = ScoredItemset { utility: Reverse(utility), count: Reverse(count), length: items.len(), items };
        let TopKBuffer { itemsets, entry_count } = &mut *lock(&self.buffer);
        if itemsets.get(top - 1).is_some_and(|kth_itemset| *kth_itemset < candidate) {
            return Ok(false);
        }
        *entry_count += candidate.length;
        let charged_itemsets = ITEMSET_COPY_COUNT * itemsets.len() as f64;
        let charged_entries = ITEMSET_COPY_COUNT * *entry_count as f64;
        job.check_available(MemoryTracker::estimate_bytes(charged_itemsets, charged_entries) as usize)?;
        itemsets.try_reserve(1)?;
        itemsets.push(candidate);

        let surplus = itemsets.len().saturating_sub(top);
        if itemsets.len() == top || surplus > top / BUFFER_SURPLUS_DIVISOR {
            let (_, kth_itemset, _) = itemsets.select_nth_unstable(top - 1);
            let Reverse(kth_utility) = kth_itemset.utility;
            self.raise_to(kth_utility);
            *entry_count -= itemsets.drain(top..).map(|itemset| itemset.length).sum::<usize>();
        }
        Ok(true)
    }

    /// Removes and returns the stored itemsets: the best `top`, and possibly some others.
    pub fn take_top_itemsets(&self) -> Result<UtilityItemsets> {
        let itemsets = std::mem::take(&mut lock(&self.buffer).itemsets);
        let mut result = UtilityItemsets::default();
        for ScoredItemset { utility: Reverse(utility), count: Reverse(count), items, .. } in itemsets {
            result.push(&items, count, utility)?;
        }
        Ok(result)
    }
}
