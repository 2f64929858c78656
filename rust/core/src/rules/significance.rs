//! A lower confidence bound on a rule's confidence, at the very small levels of a Bonferroni correction.

use crate::error::{Result, ensure_indices, ensure_length, ensure_structure};
use crate::itemsets::hash_index::HASH_MULTIPLIER;
use crate::runtime::job::Job;
use crate::runtime::memory;
use std::f64::consts::TAU;

/// From the initial estimate, more steps gain less than the bound on the tail loses.
const NEWTON_STEP_COUNT: usize = 2;
/// Keeps Newton's method away from the mode of the distribution, where the slope is 0.
const MIN_LOG_DEFICIT: f64 = 1.0;
/// Where the bound is exact, rounding must not take it above the Clopper-Pearson bound.
const ROUNDING_FACTOR: f64 = 1.0 - 1e-12;
/// From this many successes for each unit of the level's logarithm, the closed form is within 1% of the exact bound.
const MIN_CLOSED_FORM_SUCCESSES: f64 = 64.0;
/// The closed form holds for levels up to 0.05, and takes any higher level as that one.
const MAX_LOG_LEVEL: f64 = -3.0;
/// Most rules with low counts share their three numbers, so each thread caches bounds in a table that fits the L2 cache.
const MAX_CACHE_SLOTS: usize = 1 << 14;
/// The scheduling cost of one bound.
const BOUND_COST: usize = 64;

/// Returns a lower bound on each proportion of `success_counts` in `trial_counts`.
///
/// The logarithm of its significance level is `log_levels[level_indices[index]]`. No bound is above that of Clopper
/// and Pearson.
///
/// # Errors
///
/// Fails unless the three arrays have the same length, and each success count is from 1 to its trial count.
pub fn compute_proportion_bounds(
    job: &Job,
    success_counts: &[u32],
    trial_counts: &[u32],
    level_indices: &[u32],
    log_levels: &[f64],
) -> Result<Vec<f64>> {
    let length = success_counts.len();
    ensure_length("trial_counts", trial_counts.len(), length)?;
    ensure_length("level_indices", level_indices.len(), length)?;
    ensure_indices("level_indices", level_indices, log_levels.len())?;
    let divergences: Vec<f64> = log_levels.iter().copied().map(compute_required_divergence).collect();
    let mut bounds = memory::zeros(length)?;
    let slot_count = length.next_power_of_two().clamp(2, MAX_CACHE_SLOTS);
    let chunk_size = job.chunk_size(length);
    let tasks = bounds.chunks_mut(chunk_size).zip((0..length).step_by(chunk_size));
    let make_cache = || Ok(vec![([0; 3], 0.0); slot_count]);
    job.map_with(tasks, BOUND_COST * length, make_cache, |cache, (bounds, start)| {
        for (bound, index) in bounds.iter_mut().zip(start..) {
            let key = [success_counts[index], trial_counts[index], level_indices[index]];
            let [success_count, trial_count, level_index] = key;
            ensure_structure((1..=trial_count).contains(&success_count), "success_counts", "from 1 to trial_counts")?;
            let log_level = log_levels[level_index as usize];
            if success_count < trial_count && f64::from(success_count) >= -MIN_CLOSED_FORM_SUCCESSES * log_level {
                let divergence = divergences[level_index as usize];
                *bound = compute_closed_form_bound(success_count.into(), trial_count.into(), divergence);
                continue;
            }
            let hash = key.iter().fold(0u64, |hash, &part| (hash + u64::from(part)).wrapping_mul(HASH_MULTIPLIER) >> 1);
            let slot = &mut cache[(hash >> (63 - slot_count.ilog2())) as usize];
            if slot.0 != key {
                let log_bound = compute_log_bound(success_count.into(), trial_count.into(), log_level);
                *slot = (key, log_bound.exp() * ROUNDING_FACTOR);
            }
            *bound = slot.1;
        }
        Ok(())
    })?;
    Ok(bounds)
}

/// Returns z² / 2, for a z beyond which the normal distribution has at most the probability exp(`log_level`).
fn compute_required_divergence(log_level: f64) -> f64 {
    let exponent = -log_level.min(MAX_LOG_LEVEL);
    exponent - 0.5 * (TAU * exponent).ln()
}

/// Returns a p at which the log-likelihood of `successes` - 1 is at least `divergence` below its peak.
///
/// The binomial tail is then at most the normal tail (Zubkov & Serov 2013). A rational lower bound on that distance
/// makes the equation quadratic.
fn compute_closed_form_bound(successes: f64, trials: f64, divergence: f64) -> f64 {
    let successes = successes - 1.0;
    let failures = trials - successes;
    let quadratic = 4.5 * trials + 4.0 * divergence;
    let linear = 3.0 * divergence * (successes - failures);
    let constant = 9.0 * divergence * successes * failures;
    let shortfall = (linear + (linear * linear + quadratic * constant).sqrt()) / quadratic;
    (successes - shortfall) / trials
}

/// Returns log p, for a p at which this many `successes` or more have at most the probability exp(`log_level`).
///
/// The binomial tail is replaced by an upper bound: its first term, by Stirling's formula, times a geometric series.
/// The logarithm of that term is concave in log p, so no step of Newton's method ends above the root.
fn compute_log_bound(successes: f64, trials: f64, log_level: f64) -> f64 {
    let failures = trials - successes;
    if failures == 0.0 {
        return log_level / successes;
    }
    let log_rate = (successes / trials).ln();
    let failure_rate = failures / trials;
    let peak_likelihood = successes * log_rate + failures * failure_rate.ln();
    // How far the log-likelihood must lie below its peak, for the first term to equal the level.
    let deficit = -log_level - 0.5 * (TAU * successes * failure_rate).ln();
    let step_to_deficit = |log_bound: f64, complement: f64, target_deficit: f64| {
        let excess = successes * log_bound + failures * complement.ln() - peak_likelihood + target_deficit;
        log_bound - excess / (trials - failures / complement)
    };

    let initial_deficit = deficit.max(MIN_LOG_DEFICIT);
    let scaled_deficit = initial_deficit / successes;
    let mut log_bound = log_rate - scaled_deficit - (2.0 * scaled_deficit * failure_rate).sqrt();
    for _ in 0..NEWTON_STEP_COUNT {
        log_bound = step_to_deficit(log_bound, -log_bound.exp_m1(), initial_deficit);
    }
    let complement = -log_bound.exp_m1();
    // The ratio of consecutive terms rises with p, so this one holds for every lower p.
    let term_ratio = failures * log_bound.exp() / ((successes + 1.0) * complement);
    log_bound.min(step_to_deficit(log_bound, complement, deficit - (1.0 - term_ratio).ln()))
}
