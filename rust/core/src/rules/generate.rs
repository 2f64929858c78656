//! Generating rules from itemsets (Agrawal & Srikant 1994).

use super::constraints::RuleConstraints;
use super::split::{CountRun, PackedRules, Splitter, append_run, unpack_rule};
use crate::collections::coo_to_csr::coo_to_csr;
use crate::collections::csr::{CsrView, compute_prefix_sums, split_at_ends};
use crate::collections::factorize::factorize_integers;
use crate::collections::sort;
use crate::error::{Result, ensure_length, ensure_value};
use crate::itemsets::hash_index::ItemsetHashIndex;
use crate::itemsets::memory_model::ITEMSET_INDEX_BYTES;
use crate::runtime::job::Job;
use crate::runtime::memory;

/// The scheduling cost of splitting, for each item of each itemset.
const SPLIT_ITEM_COST: usize = 32;
/// The scheduling cost of converting one packed rule to row indices.
const UNPACK_RULE_COST: usize = 4;

/// Rules by descending count, and then by the items of the antecedent and of the consequent.
#[derive(Debug, PartialEq, Eq)]
pub struct RuleArrays {
    /// Each side is a row index into the itemsets.
    pub antecedents: Vec<u32>,
    pub consequents: Vec<u32>,
    pub counts: Vec<u32>,
}

/// Returns every split of an itemset into an antecedent and a consequent that satisfies `constraints`.
///
/// # Errors
///
/// Fails unless the itemsets are distinct, each has a count above 0, and they include both sides of each such split.
pub fn generate_rules(
    job: &Job,
    itemsets: CsrView,
    counts: &[u32],
    constraints: &RuleConstraints,
) -> Result<RuleArrays> {
    ensure_length("counts", counts.len(), itemsets.row_count())?;
    ensure_value(!counts.contains(&0), "min(counts)", 0.0, "at least 1")?;
    ensure_length("antecedent_mask", constraints.antecedent_mask.len(), itemsets.column_count())?;
    ensure_length("consequent_mask", constraints.consequent_mask.len(), itemsets.column_count())?;
    job.reserve(ITEMSET_INDEX_BYTES * itemsets.row_count())?;

    // An itemset's rank is its position in lexicographic order, so rules that hold ranks sort as integers.
    let rows_by_rank = sort::argsort_rows(job, itemsets)?;
    let ranks = sort::invert_permutation(&rows_by_rank)?;
    let hash_index = ItemsetHashIndex::new(job, itemsets, counts, &ranks)?;
    let singleton_ranks = find_singleton_ranks(&hash_index);

    // With the itemsets split by descending count, only the rules of one count need sorting among themselves.
    let rows_by_count = argsort_descending(job, counts)?;
    let row_chunks = rows_by_count.chunks(job.chunk_size(counts.len()));
    let parts = job.map(row_chunks, SPLIT_ITEM_COST * itemsets.indices().len(), |row_indices| {
        Splitter::new(job, &hash_index, constraints, &singleton_ranks).split_itemsets(itemsets, counts, row_indices)
    })?;
    let mut packed = concatenate_rules(job, parts)?;
    let run_ends = compute_prefix_sums(packed.runs.iter().map(|run| run.length));
    sort::sort_each(job, split_at_ends(&mut packed.rules, run_ends.iter().copied()))?;
    unpack_rules(job, &packed, &run_ends, &rows_by_rank)
}

/// Returns, for each item, the rank of the itemset that consists of only that item, if there is one.
fn find_singleton_ranks(hash_index: &ItemsetHashIndex) -> Vec<Option<u32>> {
    let find_rank = |&code: &u64| hash_index.reader().get(code).ok().map(|(rank, _)| rank);
    hash_index.item_codes.iter().map(find_rank).collect()
}

/// Returns the indices of `counts` by descending value. It is a stable counting sort on the distinct values.
fn argsort_descending(job: &Job, counts: &[u32]) -> Result<Vec<u32>> {
    let mut factorization = factorize_integers(job, counts)?;
    let unique_count = factorization.uniques.len();
    for code in &mut factorization.codes {
        *code = unique_count as u32 - 1 - *code;
    }
    let indices: Vec<u32> = (0..counts.len() as u32).collect();
    let grouping = coo_to_csr(job, &factorization.codes, &indices, unique_count)?;
    Ok(grouping.reordered.map_or(indices, |entries| entries.indices))
}

fn concatenate_rules(job: &Job, parts: Vec<PackedRules>) -> Result<PackedRules> {
    let mut runs: Vec<CountRun> = Vec::new();
    for run in parts.iter().flat_map(|part| &part.runs) {
        append_run(&mut runs, run.count, run.length);
    }
    let part_ends = compute_prefix_sums(parts.iter().map(|part| part.rules.len()));
    let rule_count = part_ends.last().copied().unwrap_or(0);
    let mut rules = memory::zeros(rule_count)?;
    let destinations = split_at_ends(&mut rules, part_ends.into_iter());
    job.map(destinations.into_iter().zip(parts), rule_count, |(destination, part)| {
        destination.copy_from_slice(&part.rules);
        Ok(())
    })?;
    Ok(PackedRules { rules, runs })
}

/// Converts each side from a rank to a row index, and expands the runs to one count for each rule.
fn unpack_rules(job: &Job, packed: &PackedRules, run_ends: &[usize], rows_by_rank: &[u32]) -> Result<RuleArrays> {
    let rule_count = packed.rules.len();
    let mut antecedents = memory::zeros(rule_count)?;
    let mut consequents = memory::zeros(rule_count)?;
    let mut counts = memory::zeros(rule_count)?;
    for (run_counts, run) in split_at_ends(&mut counts, run_ends.iter().copied()).into_iter().zip(&packed.runs) {
        run_counts.fill(run.count);
    }
    let chunk_size = job.chunk_size(rule_count);
    let side_chunks = antecedents.chunks_mut(chunk_size).zip(consequents.chunks_mut(chunk_size));
    let tasks = side_chunks.zip(packed.rules.chunks(chunk_size));
    job.map(tasks, UNPACK_RULE_COST * rule_count, |((antecedents, consequents), rules)| {
        for ((antecedent, consequent), &rule) in antecedents.iter_mut().zip(consequents).zip(rules) {
            let (antecedent_rank, consequent_rank) = unpack_rule(rule);
            *antecedent = rows_by_rank[antecedent_rank as usize];
            *consequent = rows_by_rank[consequent_rank as usize];
        }
        Ok(())
    })?;
    Ok(RuleArrays { antecedents, consequents, counts })
}
