//! Detecting early that the closed itemsets will exceed the memory budget, by sampling branches (after Knuth 1975).
//!
//! A trial weights each itemset by the inverse of the probability of reaching it, so its expected total is at most the
//! true total. The estimator multiplies the trials' totals, each divided by the budget. If the true total fits, this
//! product reaches [`REJECT_THRESHOLD`] with a probability of at most its reciprocal (Ville's inequality).

use super::config::SearchConfig;
use super::root::Root;
use super::search::Search;
use super::visitor::{Path, Visitor};
use crate::error::{Error, Result};
use crate::itemsets::hash_index::mix_bits;
use crate::itemsets::memory_model::MemoryTracker;
use crate::runtime::job::Job;
use std::sync::Mutex;
use std::time::{Duration, Instant};

/// The product at which the search fails. At most one estimate in this many rejects a result that fits.
const REJECT_THRESHOLD: f64 = 1e9;
/// The product below which an estimate stops. It is well below 1, since most of a total can lie in a few branches that
/// a trial is likely to miss.
const ACCEPT_THRESHOLD: f64 = 1e-3;
/// Ends an estimate that reaches neither threshold.
const MAX_TRIAL_COUNT: u64 = 40;
/// A trial runs on top of the stack of the real search, so it must stay shallow.
const MAX_TRIAL_DEPTH: usize = 64;
/// A search that ends within this time pays for no estimate.
const INITIAL_DELAY: Duration = Duration::from_millis(500);
/// The sample width of the first estimate; it doubles for each later one. Wider trials are slower and vary less.
const INITIAL_SAMPLE_WIDTH: u32 = 16;
/// An estimate stops at this multiple of its due time, and the next is due at that multiple of its end time. Estimates
/// thus take at most about half of one thread's time, even if they never decide.
const DEADLINE_FACTOR: u32 = 2;
const BACKOFF_FACTOR: u32 = 4;

/// Returns the number of items to charge for a collected itemset: its task may store each, as the result does.
#[inline(always)]
pub(super) fn count_charged_items(length: usize) -> f64 {
    2.0 * length as f64
}

/// The parameters of the next estimate.
struct Schedule {
    /// Measured from the start of the search.
    due_time: Duration,
    sample_width: u32,
}

/// Estimates the size of a running search's result from time to time. All tasks of the search share it.
pub(super) struct SizeEstimator<'a> {
    job: &'a Job<'a>,
    config: &'a SearchConfig<'a>,
    root: &'a Root,
    budget_bytes: f64,
    start_time: Instant,
    schedule: Mutex<Schedule>,
}

impl<'a> SizeEstimator<'a> {
    /// Starts the clock, and takes the job's remaining memory as the budget.
    pub fn new(job: &'a Job<'a>, config: &'a SearchConfig<'a>, root: &'a Root) -> Self {
        SizeEstimator {
            job,
            config,
            root,
            budget_bytes: job.remaining_bytes() as f64,
            start_time: Instant::now(),
            schedule: Mutex::new(Schedule { due_time: INITIAL_DELAY, sample_width: INITIAL_SAMPLE_WIDTH }),
        }
    }

    /// Runs an estimate if one is due and no other thread is running it.
    ///
    /// Fails with [`Error::OutOfMemory`] if the estimate shows that the result will exceed the budget.
    #[inline(never)]
    pub fn check_if_due(&self) -> Result<()> {
        if let Ok(mut schedule) = self.schedule.try_lock()
            && self.start_time.elapsed() > schedule.due_time
        {
            self.run_trials(schedule.sample_width, DEADLINE_FACTOR * schedule.due_time)?;
            schedule.due_time = BACKOFF_FACTOR * self.start_time.elapsed();
            schedule.sample_width *= 2;
        }
        Ok(())
    }

    /// Runs one estimate. It starts no further trial after `deadline`, measured from the start of the search.
    fn run_trials(&self, sample_width: u32, deadline: Duration) -> Result<()> {
        let mut search = Search::new(self.job, self.config, self.root);
        let mut ratio_product = 1.0;
        for trial_index in 0..MAX_TRIAL_COUNT {
            let mut trial = Trial {
                random_state: mix_bits(MAX_TRIAL_COUNT * u64::from(sample_width) + trial_index),
                sample_width: f64::from(sample_width),
                inverse_probabilities: [1.0; MAX_TRIAL_DEPTH],
                estimated_branch_counts: [0.0; MAX_TRIAL_DEPTH],
                estimated_bytes: 0.0,
                reject_bytes: self.budget_bytes * REJECT_THRESHOLD / ratio_product,
            };
            for &root_rank in self.config.root_ranks {
                search.search_root(root_rank, &mut trial)?;
            }
            ratio_product *= trial.estimated_bytes / self.budget_bytes;
            if ratio_product < ACCEPT_THRESHOLD || self.start_time.elapsed() > deadline {
                break;
            }
        }
        Ok(())
    }
}

/// A visitor that follows a random sample of the branches.
struct Trial {
    random_state: u64,
    /// About how many branches of one depth the trial follows while their estimated number grows by a factor of e.
    sample_width: f64,
    /// By depth, the inverse of the probability of reaching the current path's node.
    inverse_probabilities: [f64; MAX_TRIAL_DEPTH],
    /// By depth, the estimated number of branches so far, sampled or not.
    estimated_branch_counts: [f64; MAX_TRIAL_DEPTH],
    estimated_bytes: f64,
    /// The `estimated_bytes` at which the product of the trials reaches [`REJECT_THRESHOLD`].
    reject_bytes: f64,
}

impl Visitor for Trial {
    fn should_descend(&mut self, depth: usize) -> bool {
        let Some(branch_count) = self.estimated_branch_counts.get_mut(depth + 1) else { return false };
        let parent_weight = self.inverse_probabilities[depth];
        *branch_count += parent_weight;
        let child_weight = parent_weight.max(*branch_count / self.sample_width);
        self.inverse_probabilities[depth + 1] = child_weight;
        self.random_state = mix_bits(self.random_state);
        let uniform_sample = self.random_state as f64 / u64::MAX as f64;
        uniform_sample * child_weight <= parent_weight
    }

    fn enter(&mut self, path: &Path, _inherited_count: usize, _count: u32) -> Result<()> {
        let itemset_bytes = MemoryTracker::estimate_bytes(1.0, count_charged_items(path.len()));
        self.estimated_bytes += self.inverse_probabilities[path.branch_ranks.len()] * itemset_bytes;
        if self.estimated_bytes < self.reject_bytes { Ok(()) } else { Err(Error::OutOfMemory) }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::collections::csr::CsrBuf;
    use crate::itemsets::frequent::config::ItemsetKind;
    use crate::itemsets::ranked_baskets::RankedBaskets;
    use crate::runtime::simd::SimdLevel;
    use std::ops::RangeInclusive;

    const ITEM_COUNTS: RangeInclusive<u32> = 8..=28;
    const SAMPLE_WIDTH: u32 = 64;

    /// Runs an estimate with a budget of `budget_fraction` times the size of the result.
    ///
    /// Each basket lacks one item, so every itemset but the empty and the full one is closed.
    fn run_estimate(item_count: u32, budget_fraction: f64) -> Result<()> {
        let make_basket = |missing_item| (0..item_count).filter(|&item| item != missing_item).collect::<Vec<_>>();
        let baskets = CsrBuf::from_rows((0..item_count).map(make_basket))?;
        let ranks: Vec<u32> = (0..item_count).collect();
        let config = SearchConfig {
            item_order: &ranks,
            root_ranks: &ranks,
            kind: ItemsetKind::Closed,
            min_count: 1,
            max_length: ranks.len(),
            is_limited: &vec![false; ranks.len()],
            max_limited_items: 0,
        };
        let ranked_baskets = RankedBaskets::new(&Job::default(), baskets.validate(ranks.len())?, &ranks)?;
        let root = Root::build(&Job::default(), ranked_baskets, &config, Default::default())?;
        let result_bytes = 2f64.powi(item_count as i32) * MemoryTracker::estimate_bytes(1.0, item_count.into());
        let job = Job::new(1, SimdLevel::detect_best(), (result_bytes * budget_fraction) as usize, &|_| true);
        SizeEstimator::new(&job, &config, &root).run_trials(SAMPLE_WIDTH, Duration::MAX)
    }

    #[test]
    fn accepts_result_equal_to_budget() {
        for item_count in ITEM_COUNTS {
            assert_eq!(run_estimate(item_count, 1.0), Ok(()), "{item_count} items");
        }
    }

    #[test]
    fn rejects_result_of_100_times_budget() {
        for item_count in ITEM_COUNTS {
            assert_eq!(run_estimate(item_count, 0.01), Err(Error::OutOfMemory), "{item_count} items");
        }
    }
}
