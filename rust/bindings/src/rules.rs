//! The kernels that generate and query association rules.

use crate::conversion::{CsrInput, IndexArray, InputArray, OutputArray, named_tuple_output};
use crate::itemsets::CountedItemsetsInput;
use crate::job::JobInput;
use fastfca_core::rules::{self, RuleConstraints, ScoredRules};
use pyo3::prelude::*;

/// `kernel_types.RuleConstraints`.
#[derive(FromPyObject)]
pub struct RuleConstraintsInput<'py> {
    antecedent_mask: InputArray<'py, bool>,
    consequent_mask: InputArray<'py, bool>,
    max_consequent: usize,
    min_confidence: f64,
}

impl RuleConstraintsInput<'_> {
    fn try_view(&self) -> PyResult<RuleConstraints<'_>> {
        Ok(RuleConstraints {
            antecedent_mask: self.antecedent_mask.as_slice()?,
            consequent_mask: self.consequent_mask.as_slice()?,
            max_consequent: self.max_consequent,
            min_confidence: self.min_confidence,
        })
    }
}

named_tuple_output! {
    RuleArraysOutput => kernel_types.RuleArrays {
        antecedents: OutputArray<i32>,
        consequents: OutputArray<i32>,
        counts: OutputArray<i32>,
    }
}

/// Returns every split of an itemset within the constraints. The itemsets must include both sides of each.
#[pyfunction]
pub fn generate_rules(
    py: Python,
    job: JobInput,
    counted: CountedItemsetsInput,
    constraints: RuleConstraintsInput,
) -> PyResult<RuleArraysOutput> {
    let (itemsets, counts) = counted.try_view()?;
    let constraints = constraints.try_view()?;
    let rules = job.run(py, |job| rules::generate_rules(job, itemsets, counts, &constraints))?;
    Ok(RuleArraysOutput {
        antecedents: rules.antecedents.into(),
        consequents: rules.consequents.into(),
        counts: rules.counts.into(),
    })
}

/// `kernel_types.ScoredRules`.
#[derive(FromPyObject)]
pub struct ScoredRulesInput<'py> {
    itemsets: CsrInput<'py>,
    antecedents: IndexArray<'py>,
    consequents: IndexArray<'py>,
    confidences: InputArray<'py, f64>,
}

impl ScoredRulesInput<'_> {
    fn try_view(&self) -> PyResult<ScoredRules<'_>> {
        Ok(ScoredRules {
            itemsets: self.itemsets.try_view()?,
            antecedents: self.antecedents.as_slice()?,
            consequents: self.consequents.as_slice()?,
            confidences: self.confidences.as_slice()?,
        })
    }
}

/// Flags each rule for which one with the same consequent and a smaller antecedent is at least as confident.
#[pyfunction]
pub fn find_redundant_rules(py: Python, job: JobInput, rules: ScoredRulesInput) -> PyResult<OutputArray<bool>> {
    let rules = rules.try_view()?;
    let is_redundant = job.run(py, |job| rules::find_redundant_rules(job, &rules))?;
    Ok(is_redundant.into())
}

/// Returns a lower bound on each proportion, at the level whose logarithm `level_indices` selects from `log_levels`.
#[pyfunction]
pub fn compute_proportion_bounds(
    py: Python,
    job: JobInput,
    success_counts: IndexArray,
    trial_counts: IndexArray,
    level_indices: IndexArray,
    log_levels: InputArray<f64>,
) -> PyResult<OutputArray<f64>> {
    let success_counts = success_counts.as_slice()?;
    let trial_counts = trial_counts.as_slice()?;
    let level_indices = level_indices.as_slice()?;
    let log_levels = log_levels.as_slice()?;
    let bounds = job.run(py, |job| {
        rules::compute_proportion_bounds(job, success_counts, trial_counts, level_indices, log_levels)
    })?;
    Ok(bounds.into())
}

named_tuple_output! {
    RuleRecommendationsOutput => kernel_types.RuleRecommendations {
        list_lengths: OutputArray<i32>,
        items: OutputArray<i32>,
        scores: OutputArray<f64>,
        rule_indices: OutputArray<i32>,
    }
}

/// Ranked rules, indexed by antecedent.
#[pyclass(frozen, module = "fastfca._core")]
pub struct RuleIndex {
    index: rules::RuleIndex,
}

#[pymethods]
impl RuleIndex {
    #[new]
    fn new(py: Python, job: JobInput, rules: ScoredRulesInput, item_utilities: InputArray<f64>) -> PyResult<Self> {
        let rules = rules.try_view()?;
        let item_utilities = item_utilities.as_slice()?;
        let index = job.run(py, |job| rules::RuleIndex::new(job, &rules, item_utilities))?;
        Ok(RuleIndex { index })
    }

    /// Returns at most `limit` items that each basket lacks, scored by confidence times utility.
    fn recommend(
        &self,
        py: Python,
        job: JobInput,
        baskets: CsrInput,
        limit: usize,
    ) -> PyResult<RuleRecommendationsOutput> {
        let baskets = baskets.try_view()?;
        let recommendations = job.run(py, |job| self.index.recommend(job, baskets, limit))?;
        Ok(RuleRecommendationsOutput {
            list_lengths: recommendations.list_lengths.into(),
            items: recommendations.items.into(),
            scores: recommendations.scores.into(),
            rule_indices: recommendations.rule_indices.into(),
        })
    }
}
