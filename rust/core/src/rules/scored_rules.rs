//! Rules with their confidences, and sorting them into the order that a trie of antecedents needs.

use crate::collections::csr::CsrView;
use crate::collections::sort;
use crate::error::{Result, ensure_indices, ensure_length};
use crate::runtime::job::Job;
use crate::runtime::memory;

/// The bytes charged for each rule: its sort key, and its part of the trie that is built from the keys.
const INDEXED_RULE_BYTES: usize = 128;

/// Rules with their confidences, as parallel arrays.
pub struct ScoredRules<'a> {
    pub itemsets: CsrView<'a>,
    /// Each side is a row index into `itemsets`.
    pub antecedents: &'a [u32],
    pub consequents: &'a [u32],
    pub confidences: &'a [f64],
}

/// From high to low, 32 bits each: a rule's group, the lexicographic rank of its antecedent, and its index.
pub(super) type RuleKey = u128;

const GROUP_SHIFT: u32 = 64;
const ANTECEDENT_SHIFT: u32 = 32;

#[inline(always)]
fn pack_key(group: u32, antecedent_rank: u32, rule_index: usize) -> RuleKey {
    u128::from(group) << GROUP_SHIFT | u128::from(antecedent_rank) << ANTECEDENT_SHIFT | rule_index as u128
}

/// Returns the index of the rule that `key` was made from.
#[inline(always)]
pub(super) fn get_rule_index(key: RuleKey) -> u32 {
    key as u32
}

/// Returns whether two keys have the same group.
#[inline(always)]
pub(super) fn have_same_group(left: &RuleKey, right: &RuleKey) -> bool {
    left >> GROUP_SHIFT == right >> GROUP_SHIFT
}

/// Returns whether two keys have the same group and the same antecedent.
#[inline(always)]
pub(super) fn have_same_antecedent(left: &RuleKey, right: &RuleKey) -> bool {
    left >> ANTECEDENT_SHIFT == right >> ANTECEDENT_SHIFT
}

impl ScoredRules<'_> {
    /// Returns the items of a rule's antecedent.
    pub(super) fn antecedent(&self, rule_index: u32) -> &[u32] {
        self.itemsets.row(self.antecedents[rule_index as usize] as usize)
    }

    /// Returns the items of a rule's consequent.
    pub(super) fn consequent(&self, rule_index: u32) -> &[u32] {
        self.itemsets.row(self.consequents[rule_index as usize] as usize)
    }

    /// Validates the rules and returns their keys in ascending order. `get_group` takes a rule index.
    pub(super) fn build_sorted_keys(&self, job: &Job, get_group: impl Fn(usize) -> u32) -> Result<Vec<RuleKey>> {
        self.validate()?;
        let rule_count = self.confidences.len();
        job.reserve(INDEXED_RULE_BYTES * rule_count)?;
        let itemset_ranks = sort::invert_permutation(&sort::argsort_rows(job, self.itemsets)?)?;
        let mut keys = memory::with_capacity(rule_count)?;
        keys.extend((0..rule_count).map(|rule_index| {
            let antecedent_rank = itemset_ranks[self.antecedents[rule_index] as usize];
            pack_key(get_group(rule_index), antecedent_rank, rule_index)
        }));
        sort::sort(job, &mut keys)?;
        Ok(keys)
    }

    fn validate(&self) -> Result<()> {
        ensure_length("antecedents", self.antecedents.len(), self.confidences.len())?;
        ensure_length("consequents", self.consequents.len(), self.confidences.len())?;
        ensure_indices("antecedents", self.antecedents, self.itemsets.row_count())?;
        ensure_indices("consequents", self.consequents, self.itemsets.row_count())
    }
}
