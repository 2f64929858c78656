//! Recommending items for baskets from a [`RuleIndex`].

use super::index::{Candidate, RuleIndex, compare_best_first};
use super::trie::PendingNode;
use crate::collections::csr::CsrView;
use crate::error::{Result, ensure_value};
use crate::runtime::job::Job;

/// The bytes charged for each recommendation, as a row of the finished table.
const RECOMMENDATION_BYTES: usize = 200;
/// The scheduling cost of each item of a basket is this, plus the number of candidates that it is assumed to reach.
const BASKET_ITEM_COST: usize = 16;
/// For scheduling, each item of a basket is assumed to reach one in this many candidates.
const CANDIDATES_PER_MATCH: usize = 64;

/// The slot of an item that has no candidate so far.
const NO_CANDIDATE: u32 = 0;
/// The slot of an item that the basket contains, and that must not be recommended.
const IN_BASKET: u32 = u32::MAX;
/// A cutoff that excludes no candidate with a finite score.
const NO_CUTOFF: Candidate = Candidate { item: 0, rule_index: 0, score: f64::NEG_INFINITY, confidence: 0.0 };

/// The recommended items of some baskets, with the score and the rule of each.
#[derive(Debug, Default)]
pub struct RuleRecommendations {
    /// The number of items for each basket. The other arrays hold the baskets' lists in sequence, best first.
    pub list_lengths: Vec<u32>,
    pub items: Vec<u32>,
    pub scores: Vec<f64>,
    pub rule_indices: Vec<u32>,
}

/// The result of one task: the lists of consecutive baskets.
#[derive(Default)]
struct CandidateLists {
    list_lengths: Vec<u32>,
    candidates: Vec<Candidate>,
}

/// The scratch memory of one thread.
#[derive(Default)]
struct CandidateBuffer {
    /// By item: [`NO_CANDIDATE`], [`IN_BASKET`], or 1 plus the index of its candidate in `selected`.
    item_slots: Vec<u32>,
    /// The most confident candidate so far for each item.
    selected: Vec<Candidate>,
    /// A copy of `selected` that can be reordered without invalidating `item_slots`.
    partitioned: Vec<Candidate>,
    stack: Vec<PendingNode>,
}

impl RuleIndex {
    /// Returns the best `limit` items that each basket lacks.
    ///
    /// An item's rule is the most confident that applies, and among equals the first. Items with equal scores are
    /// ordered by rule index, then by item.
    ///
    /// # Errors
    ///
    /// Fails if `limit` is 0, or `baskets` has another number of columns than the rules' itemsets.
    pub fn recommend(&self, job: &Job, baskets: CsrView, limit: usize) -> Result<RuleRecommendations> {
        let column_count = baskets.column_count();
        ensure_value(
            column_count == self.item_count,
            "baskets.column_count",
            column_count as f64,
            "that of rules.itemsets",
        )?;
        ensure_value(limit > 0, "limit", limit as f64, "at least 1")?;
        let basket_count = baskets.row_count();
        let chunk_size = job.chunk_size(basket_count);
        let chunk_starts = (0..basket_count).step_by(chunk_size);
        let cost = baskets.indices().len() * (BASKET_ITEM_COST + self.candidates.len() / CANDIDATES_PER_MATCH);
        let create_buffer =
            || Ok(CandidateBuffer { item_slots: vec![NO_CANDIDATE; self.item_count], ..CandidateBuffer::default() });
        let parts = job.map_with(chunk_starts, cost, create_buffer, |buffer, chunk_start| {
            let mut part = CandidateLists::default();
            for basket_index in chunk_start..basket_count.min(chunk_start + chunk_size) {
                job.check_cancelled()?;
                self.select_candidates(baskets.row(basket_index), limit, buffer);
                job.reserve(RECOMMENDATION_BYTES * buffer.selected.len())?;
                part.list_lengths.push(buffer.selected.len() as u32);
                part.candidates.append(&mut buffer.selected);
            }
            Ok(part)
        })?;
        Ok(concatenate_lists(&parts))
    }

    /// Fills `buffer.selected`, which must be empty, with the best `limit` candidates for `basket`, best first.
    fn select_candidates(&self, basket: &[u32], limit: usize, buffer: &mut CandidateBuffer) {
        let CandidateBuffer { item_slots, selected, partitioned, stack } = buffer;
        for &item in basket {
            item_slots[item as usize] = IN_BASKET;
        }
        // No candidate that ranks after `cutoff` can be in the result.
        let mut cutoff = NO_CUTOFF;
        let mut updates_since_cutoff = 0;
        self.trie.visit_subsets(basket, cutoff.score, stack, |entries| {
            for candidate in &self.candidates[entries] {
                if compare_best_first(candidate, &cutoff).is_gt() {
                    break;
                }
                match item_slots[candidate.item as usize] {
                    IN_BASKET => continue,
                    NO_CANDIDATE => {
                        selected.push(*candidate);
                        item_slots[candidate.item as usize] = selected.len() as u32;
                    }
                    slot => {
                        let current = &mut selected[slot as usize - 1];
                        *current = if has_better_rule(candidate, current) { *candidate } else { *current };
                    }
                }
                updates_since_cutoff += 1;
                // Selection is linear in `selected`, so waiting for half as many updates amortizes its cost.
                if selected.len() >= limit && 2 * updates_since_cutoff >= selected.len() {
                    partitioned.clone_from(selected);
                    let (_, last_in_limit, _) = partitioned.select_nth_unstable_by(limit - 1, compare_best_first);
                    // A more confident rule raises a positive score but lowers a negative one, which is no safe bound.
                    if last_in_limit.score > 0.0 {
                        cutoff = *last_in_limit;
                    }
                    updates_since_cutoff = 0;
                }
            }
            cutoff.score
        });

        for &item in basket {
            item_slots[item as usize] = NO_CANDIDATE;
        }
        for candidate in selected.iter() {
            item_slots[candidate.item as usize] = NO_CANDIDATE;
        }
        selected.retain(|candidate| candidate.score >= cutoff.score);
        selected.sort_unstable_by(compare_best_first);
        selected.truncate(limit);
    }
}

/// Returns whether the rule of `candidate` is more confident than that of `current`, or as confident and earlier.
#[inline(always)]
fn has_better_rule(candidate: &Candidate, current: &Candidate) -> bool {
    (candidate.confidence, current.rule_index) > (current.confidence, candidate.rule_index)
}

fn concatenate_lists(parts: &[CandidateLists]) -> RuleRecommendations {
    let iter_candidates = || parts.iter().flat_map(|part| &part.candidates);
    RuleRecommendations {
        list_lengths: parts.iter().flat_map(|part| &part.list_lengths).copied().collect(),
        items: iter_candidates().map(|candidate| candidate.item).collect(),
        scores: iter_candidates().map(|candidate| candidate.score).collect(),
        rule_indices: iter_candidates().map(|candidate| candidate.rule_index).collect(),
    }
}
