//! The rising threshold of a search with `max_itemsets`.

use crate::error::Result;
use crate::itemsets::limits::RELATIVE_TOLERANCE;
use crate::itemsets::memory_model::RULE_BYTES;
use crate::runtime::job::Job;
use crate::runtime::sync::lock;
use std::cmp::Reverse;
use std::collections::BinaryHeap;
use std::sync::Mutex;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};

/// Keeps the shift that counts an itemset's rules in range. That many rules exceed any real memory budget.
const MAX_RULE_COUNT_EXPONENT: usize = 40;

/// A threshold on the minimum subset utility, which rises as soon as more than `max_itemsets` itemsets have passed it.
///
/// Utilities are stored as their bits, since positive floats have the same order as their bits.
pub(super) struct DynamicThreshold {
    /// The configured threshold, lowered by the tolerance.
    min_utility: f64,
    max_itemsets: Option<usize>,
    /// A min-heap of the highest `max_itemsets + 1` utilities.
    top_utility_bits: Mutex<BinaryHeap<Reverse<u64>>>,
    cutoff_bits: AtomicU64,
}

impl DynamicThreshold {
    /// Starts at `threshold`. Utilities up to `cutoff` are already known to exceed `max_itemsets`.
    pub fn new(threshold: f64, max_itemsets: Option<usize>, cutoff: f64) -> Self {
        DynamicThreshold {
            min_utility: threshold * (1.0 - RELATIVE_TOLERANCE),
            max_itemsets,
            top_utility_bits: Mutex::default(),
            cutoff_bits: AtomicU64::new(cutoff.to_bits()),
        }
    }

    /// Returns the minimum subset utility of the best itemset that exceeded `max_itemsets`, or 0.
    #[inline(always)]
    pub fn cutoff(&self) -> f64 {
        f64::from_bits(self.cutoff_bits.load(Relaxed))
    }

    /// Returns whether `utility` reaches the configured threshold and exceeds the current cutoff.
    #[inline(always)]
    pub fn accepts(&self, utility: f64) -> bool {
        utility >= self.min_utility && utility > self.cutoff() * (1.0 + RELATIVE_TOLERANCE)
    }

    /// Records an accepted itemset of `length` items, which may raise the cutoff.
    ///
    /// Fails if the memory budget cannot hold its rules: one for each subset, or just one with `max_itemsets`.
    pub fn record_itemset(&self, job: &Job, utility: f64, length: usize) -> Result<()> {
        let Some(max_itemsets) = self.max_itemsets else {
            let rule_count = 1 << length.min(MAX_RULE_COUNT_EXPONENT);
            return job.reserve(RULE_BYTES.saturating_mul(rule_count));
        };
        let mut heap = lock(&self.top_utility_bits);
        if heap.len() <= max_itemsets {
            job.reserve(RULE_BYTES)?;
            heap.try_reserve(1)?;
            heap.push(Reverse(utility.to_bits()));
        } else if let Some(mut lowest) = heap.peek_mut() {
            let Reverse(lowest_bits) = &mut *lowest;
            *lowest_bits = utility.to_bits().max(*lowest_bits);
        }
        if heap.len() > max_itemsets
            && let Some(&Reverse(lowest_bits)) = heap.peek()
        {
            self.cutoff_bits.fetch_max(lowest_bits, Relaxed);
        }
        Ok(())
    }
}
