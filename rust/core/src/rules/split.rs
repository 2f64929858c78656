//! Enumerating the splits of each itemset into an antecedent and a consequent.
//!
//! A set of items is represented by its hash in the [`ItemsetHashIndex`], which is the sum of its items' codes. Moving
//! an item to the consequent is therefore one addition, and the antecedent is the itemset minus the consequent.

use super::constraints::RuleConstraints;
use crate::collections::csr::CsrView;
use crate::error::{Error, Result};
use crate::itemsets::hash_index::{HashIndexReader, ItemsetHashIndex};
use crate::itemsets::memory_model::RULE_BYTES;
use crate::runtime::job::Job;
use crate::runtime::simd::vectorized;

/// The number of itemsets whose antecedents are prefetched together, so that their cache misses overlap.
const PREFETCH_BATCH_SIZE: usize = 16;
/// The output grows by its length, clamped to this range. A larger step charges the job less often, but also for
/// more slots that stay unused.
const MIN_SLOT_GROWTH: usize = 8;
const MAX_SLOT_GROWTH: usize = 512;
/// The hash of the empty set.
const EMPTY_HASH: u64 = 0;

/// Rules with their counts.
pub(super) struct PackedRules {
    /// See [`pack_rule`].
    pub rules: Vec<u64>,
    /// The counts of `rules`, run-length encoded.
    pub runs: Vec<CountRun>,
}

/// `length` consecutive rules that have the same `count`.
pub(super) struct CountRun {
    pub count: u32,
    pub length: usize,
}

/// Appends `length` rules with `count`, extending the last run if it has the same count.
pub(super) fn append_run(runs: &mut Vec<CountRun>, count: u32, length: usize) {
    match runs.last_mut() {
        Some(last_run) if last_run.count == count => last_run.length += length,
        _ => runs.push(CountRun { count, length }),
    }
}

/// Packs the lexicographic ranks of a rule's sides, so that rules sort by antecedent and then by consequent.
#[inline(always)]
fn pack_rule(antecedent_rank: u32, consequent_rank: u32) -> u64 {
    u64::from(antecedent_rank) << 32 | u64::from(consequent_rank)
}

/// Returns the ranks of the antecedent and of the consequent.
#[inline(always)]
pub(super) fn unpack_rule(rule: u64) -> (u32, u32) {
    ((rule >> 32) as u32, rule as u32)
}

/// The state of one task of rule generation.
pub(super) struct Splitter<'a> {
    job: &'a Job<'a>,
    hash_index: &'a ItemsetHashIndex,
    reader: HashIndexReader<'a>,
    constraints: &'a RuleConstraints<'a>,
    /// By item, the rank of the itemset that consists of only that item.
    singleton_ranks: &'a [Option<u32>],
    allows_all_items: bool,
    /// The first `rule_count` slots hold packed rules, and the others are unused.
    rule_slots: Vec<u64>,
    rule_count: usize,
    /// The codes of the items that can still move to the consequent: a stack with one segment for each depth.
    movable_codes: Vec<u64>,
    /// The hash of the current itemset.
    itemset_hash: u64,
    /// The largest antecedent count at which a rule of the current itemset reaches the minimum confidence.
    max_antecedent_count: u32,
}

impl<'a> Splitter<'a> {
    /// `hash_index` must map each itemset to its lexicographic rank.
    pub fn new(
        job: &'a Job<'a>,
        hash_index: &'a ItemsetHashIndex,
        constraints: &'a RuleConstraints<'a>,
        singleton_ranks: &'a [Option<u32>],
    ) -> Self {
        Splitter {
            job,
            hash_index,
            reader: hash_index.reader(),
            constraints,
            singleton_ranks,
            allows_all_items: constraints.allows_all_items(),
            rule_slots: Vec::new(),
            rule_count: 0,
            movable_codes: Vec::new(),
            itemset_hash: EMPTY_HASH,
            max_antecedent_count: 0,
        }
    }

    /// Returns the rules of the itemsets at `row_indices`, in that order.
    pub fn split_itemsets(mut self, itemsets: CsrView, counts: &[u32], row_indices: &[u32]) -> Result<PackedRules> {
        let hash_index = self.hash_index;
        let mut runs: Vec<CountRun> = Vec::new();
        vectorized!(self.job.simd_level, {
            for batch in row_indices.chunks(PREFETCH_BATCH_SIZE) {
                for &row_index in batch {
                    let itemset_hash = hash_index.hashes[row_index as usize];
                    for &item in itemsets.row(row_index as usize) {
                        let antecedent_hash = itemset_hash.wrapping_sub(hash_index.item_codes[item as usize]);
                        self.reader.prefetch(antecedent_hash);
                    }
                }
                for &row_index in batch {
                    let count = counts[row_index as usize];
                    if runs.last().is_none_or(|run| run.count != count) {
                        self.max_antecedent_count = self.constraints.compute_max_antecedent_count(count);
                    }
                    let previous_rule_count = self.rule_count;
                    self.itemset_hash = hash_index.hashes[row_index as usize];
                    self.split_itemset(itemsets.row(row_index as usize))?;
                    append_run(&mut runs, count, self.rule_count - previous_rule_count);
                }
            }
            Ok::<(), Error>(())
        })?;
        self.rule_slots.truncate(self.rule_count);
        Ok(PackedRules { rules: self.rule_slots, runs })
    }

    /// Adds the rules of the current itemset, which consists of `items`.
    #[inline(always)]
    fn split_itemset(&mut self, items: &[u32]) -> Result<()> {
        let RuleConstraints { antecedent_mask, consequent_mask, max_consequent, .. } = self.constraints;
        // The antecedent must keep at least one item.
        let max_length = items.len().saturating_sub(1).min(*max_consequent);
        self.movable_codes.clear();
        if self.allows_all_items {
            return self.extend_consequent(EMPTY_HASH, items.iter(), max_length);
        }

        // An item that the antecedent may not contain is in every consequent.
        let required_items = items.iter().filter(|&&item| !antecedent_mask[item as usize]);
        let required_count = required_items.clone().count();
        let required_hash = self.hash_index.compute_hash(required_items.clone());
        if required_count > max_length || required_items.clone().any(|&item| !consequent_mask[item as usize]) {
            return Ok(());
        }
        self.reserve_slots(1)?;
        if required_count > 0 {
            let is_confident = self.push_if_confident(required_hash, None)?;
            if !is_confident {
                return Ok(());
            }
        }
        let optional_items =
            items.iter().filter(|&&item| antecedent_mask[item as usize] && consequent_mask[item as usize]);
        self.extend_consequent(required_hash, optional_items, max_length - required_count)
    }

    /// Adds the rules whose consequent is extended by between 1 and `remaining_length` of `items`.
    #[inline(always)]
    fn extend_consequent<'i>(
        &mut self,
        consequent_hash: u64,
        items: impl Iterator<Item = &'i u32>,
        remaining_length: usize,
    ) -> Result<()> {
        if remaining_length == 0 {
            return Ok(());
        }
        let (_, max_item_count) = items.size_hint();
        self.reserve_slots(max_item_count.unwrap_or(0))?;
        for &item in items {
            let code = self.hash_index.item_codes[item as usize];
            // A consequent of one item needs no hash lookup.
            let consequent_rank = self.singleton_ranks[item as usize].filter(|_| consequent_hash == EMPTY_HASH);
            let is_confident = self.push_if_confident(consequent_hash.wrapping_add(code), consequent_rank)?;
            if remaining_length > 1 && is_confident {
                self.movable_codes.push(code);
            }
        }
        if self.movable_codes.len() > 1 {
            self.combine_movable_items(consequent_hash, 0, remaining_length - 1)?;
        }
        Ok(())
    }

    /// Adds the rules whose consequent is extended by one of `movable_codes[start..]`, and by between 1 and
    /// `remaining_length` later ones.
    ///
    /// Confidence never rises as the consequent grows, so only items that gave a confident rule are combined.
    fn combine_movable_items(&mut self, consequent_hash: u64, start: usize, remaining_length: usize) -> Result<()> {
        vectorized!(self.job.simd_level, {
            let end = self.movable_codes.len();
            for first in start..end - 1 {
                let prefix_hash = consequent_hash.wrapping_add(self.movable_codes[first]);
                self.reserve_slots(end - first)?;
                for second in first + 1..end {
                    let extended_hash = prefix_hash.wrapping_add(self.movable_codes[second]);
                    let is_confident = self.push_if_confident(extended_hash, None)?;
                    // `&` avoids a branch on `is_confident` alone, which is unpredictable.
                    if is_confident & (remaining_length > 1) {
                        self.movable_codes.push(self.movable_codes[second]);
                    }
                }
                if self.movable_codes.len() > end + 1 {
                    self.combine_movable_items(prefix_hash, end, remaining_length - 1)?;
                }
                self.movable_codes.truncate(end);
            }
            Ok(())
        })
    }

    /// Ensures that at least `slot_count` slots are unused, and charges new slots to the job.
    #[inline(always)]
    fn reserve_slots(&mut self, slot_count: usize) -> Result<()> {
        if self.rule_count + slot_count > self.rule_slots.len() {
            self.job.check_cancelled()?;
            let growth = slot_count.max(self.rule_count.clamp(MIN_SLOT_GROWTH, MAX_SLOT_GROWTH));
            self.job.reserve(growth * RULE_BYTES)?;
            self.rule_slots.try_reserve(growth)?;
            self.rule_slots.resize(self.rule_slots.len() + growth, 0);
        }
        Ok(())
    }

    /// Adds the current itemset's rule with this consequent if it reaches the minimum confidence, and returns whether
    /// it does. The caller reserves the slot, and passes `consequent_rank` if it has it.
    #[inline(always)]
    fn push_if_confident(&mut self, consequent_hash: u64, consequent_rank: Option<u32>) -> Result<bool> {
        let antecedent_hash = self.itemset_hash.wrapping_sub(consequent_hash);
        let (antecedent_rank, antecedent_count) = self.reader.get(antecedent_hash)?;
        let is_confident = antecedent_count <= self.max_antecedent_count;
        let consequent_rank = match consequent_rank {
            Some(rank) => rank,
            None => self.reader.get(consequent_hash).map(|(rank, _)| rank)?,
        };
        // A branch on `is_confident` would be mispredicted, so the rule is always written, and overwritten if rejected.
        self.rule_slots[self.rule_count] = pack_rule(antecedent_rank, consequent_rank);
        self.rule_count += usize::from(is_confident);
        Ok(is_confident)
    }
}
