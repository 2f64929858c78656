//! Indexing rules by antecedent, so that those which apply to a basket are found without a scan.

use super::scored_rules::{ScoredRules, get_rule_index, have_same_antecedent};
use super::trie::SubsetTrie;
use crate::error::{Result, ensure_length};
use crate::runtime::job::Job;
use std::cmp::{Ordering, Reverse};

/// One consequent item of one rule.
#[derive(Clone, Copy)]
pub(super) struct Candidate {
    pub item: u32,
    pub rule_index: u32,
    pub score: f64,
    pub confidence: f64,
}

/// Orders candidates by descending score, then by rule index, then by item.
pub(super) fn compare_best_first(left: &Candidate, right: &Candidate) -> Ordering {
    let score_order = right.score.total_cmp(&left.score);
    let tie_order = (left.rule_index, left.item).cmp(&(right.rule_index, right.item));
    score_order.then(tie_order)
}

/// Ranked rules, indexed by antecedent.
pub struct RuleIndex {
    pub(super) trie: SubsetTrie,
    /// The entries of `trie`. Those of one antecedent are adjacent, and sorted by [`compare_best_first`].
    pub(super) candidates: Vec<Candidate>,
    pub(super) item_count: usize,
}

impl RuleIndex {
    /// Builds the index. An item's score is the confidence of its rule times its entry in `item_utilities`.
    ///
    /// # Errors
    ///
    /// Fails if an array has the wrong length, or a side is not a row of `rules.itemsets`.
    pub fn new(job: &Job, rules: &ScoredRules, item_utilities: &[f64]) -> Result<Self> {
        ensure_length("item_utilities", item_utilities.len(), rules.itemsets.column_count())?;
        // With all rules in one group, the keys sort by antecedent.
        let keys = rules.build_sorted_keys(job, |_| 0)?;
        let mut candidates = Vec::new();
        for antecedent_keys in keys.chunk_by(have_same_antecedent) {
            let mut antecedent_candidates: Vec<Candidate> = antecedent_keys
                .iter()
                .flat_map(|&key| iter_candidates(rules, get_rule_index(key), item_utilities))
                .collect();
            deduplicate_by_item(&mut antecedent_candidates);
            antecedent_candidates.sort_unstable_by(compare_best_first);
            candidates.try_reserve(antecedent_candidates.len())?;
            candidates.append(&mut antecedent_candidates);
        }
        // The keys would otherwise add to the peak memory of building the trie.
        drop(keys);

        let get_antecedent = |entry: usize| rules.antecedent(candidates[entry].rule_index);
        let get_score = |entry: usize| candidates[entry].score;
        let trie = SubsetTrie::new(candidates.len(), get_antecedent, get_score)?;
        Ok(RuleIndex { trie, candidates, item_count: item_utilities.len() })
    }
}

fn iter_candidates(rules: &ScoredRules, rule_index: u32, item_utilities: &[f64]) -> impl Iterator<Item = Candidate> {
    let confidence = rules.confidences[rule_index as usize];
    rules.consequent(rule_index).iter().map(move |&item| {
        // Adding 0.0 turns -0.0 into 0.0, which `total_cmp` would otherwise order differently.
        let score = confidence * item_utilities[item as usize] + 0.0;
        Candidate { item, rule_index, score, confidence }
    })
}

/// Retains one candidate for each item: that of the most confident rule, and among equals that of the first.
fn deduplicate_by_item(candidates: &mut Vec<Candidate>) {
    // Non-negative floats have the same order as their bits.
    candidates.sort_unstable_by_key(|candidate| {
        (candidate.item, Reverse(candidate.confidence.to_bits()), candidate.rule_index)
    });
    candidates.dedup_by_key(|candidate| candidate.item);
}
