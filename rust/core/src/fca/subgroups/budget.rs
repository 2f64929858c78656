//! The limit on a search's work, which is counted in bitmap words.

use crate::runtime::job::Job;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};

/// The further costs of starting a bitmap operation, and of one interval.
pub(super) const BITMAP_OVERHEAD: usize = 32;
pub(super) const INTERVAL_COST: usize = 16;

/// Tasks share no rising threshold, so the total work does not depend on their timing, nor does reaching its limit.
pub(super) struct WorkBudget {
    spent: AtomicUsize,
    limit: Option<usize>,
}

impl WorkBudget {
    pub fn new(limit: Option<usize>) -> Self {
        WorkBudget { spent: 0.into(), limit }
    }

    /// Adds `work`. With a limit, the fraction of it that is spent becomes the job's progress.
    pub fn spend(&self, job: &Job, work: usize) {
        let spent = self.spent.fetch_add(work, Relaxed) + work;
        if let Some(limit) = self.limit {
            job.set_stage(spent.min(limit), limit.saturating_add(1));
        }
    }

    pub fn get_spent(&self) -> usize {
        self.spent.load(Relaxed)
    }

    pub fn is_exhausted(&self) -> bool {
        self.limit.is_some_and(|limit| self.get_spent() > limit)
    }
}
