//! Finding rules that a more general rule makes redundant.

use super::scored_rules::{RuleKey, ScoredRules, get_rule_index, have_same_group};
use super::trie::{PendingNode, SubsetTrie};
use crate::error::Result;
use crate::runtime::job::Job;
use crate::runtime::memory;

/// The scheduling cost of inserting one rule into a trie and searching the trie for it.
const SEARCH_RULE_COST: usize = 256;

/// Flags each rule for which one with the same consequent and a smaller antecedent is at least as confident.
///
/// # Errors
///
/// Fails if the arrays of `rules` differ in length, or a side is not a row of `rules.itemsets`.
pub fn find_redundant_rules(job: &Job, rules: &ScoredRules) -> Result<Vec<bool>> {
    let keys = rules.build_sorted_keys(job, |rule_index| rules.consequents[rule_index])?;
    let groups: Vec<&[RuleKey]> = keys.chunk_by(have_same_group).collect();
    let create_stack = || Ok(Vec::new());
    let flags_by_group =
        job.map_with(groups.into_iter(), SEARCH_RULE_COST * keys.len(), create_stack, |stack, group| {
            flag_redundant_in_group(job, rules, group, stack)
        })?;
    let mut is_redundant = memory::zeros(keys.len())?;
    for (&key, &flag) in keys.iter().zip(flags_by_group.iter().flatten()) {
        is_redundant[get_rule_index(key) as usize] = flag;
    }
    Ok(is_redundant)
}

/// Returns a flag for each rule of `group`, which holds the sorted keys of all the rules with one consequent.
fn flag_redundant_in_group(
    job: &Job,
    rules: &ScoredRules,
    group: &[RuleKey],
    stack: &mut Vec<PendingNode>,
) -> Result<Vec<bool>> {
    let get_antecedent = |entry: usize| rules.antecedent(get_rule_index(group[entry]));
    let get_confidence = |entry: usize| rules.confidences[get_rule_index(group[entry]) as usize];
    let trie = SubsetTrie::new(group.len(), get_antecedent, get_confidence)?;
    let check_entry = |entry: usize| {
        let confidence = get_confidence(entry);
        let mut is_redundant = false;
        trie.visit_subsets(get_antecedent(entry), confidence, stack, |mut subset_entries| {
            is_redundant |= subset_entries.any(|other| other != entry && get_confidence(other) >= confidence);
            // An infinite minimum score prunes the rest of the search.
            if is_redundant { f64::INFINITY } else { confidence }
        });
        job.check_cancelled()?;
        Ok(is_redundant)
    };
    (0..group.len()).map(check_entry).collect()
}
