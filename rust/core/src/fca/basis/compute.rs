//! Distributing the branches of the search's root over threads.

use super::child_extents::ExtentCosts;
use super::context::RankedContext;
use super::forest::ImplicationForest;
use super::implication_tree::ImplicationTree;
use super::output::{ImplicationBasis, build_basis, reserve_implication};
use super::search::{BasisSearch, SearchInputs};
use crate::collections::csr::CsrView;
use crate::error::Result;
use crate::runtime::job::Job;

/// The bytes charged for each attribute: for its tree, and for its state on each thread.
const ATTRIBUTE_BYTES: usize = 2 * size_of::<ImplicationTree>();
const THREAD_ATTRIBUTE_BYTES: usize = 64;
/// The scheduling cost of each subset of the attributes, all of which the search may visit.
const SUBSET_COST: usize = 256;
/// The cost counts at most this many attributes, so that it does not overflow.
const MAX_COST_EXPONENT: usize = 40;

/// Returns the implications of the Duquenne-Guigues basis whose premises have at least `min_count` objects.
///
/// `context` has a row of attributes for each object.
///
/// # Errors
///
/// Fails if the basis exceeds the memory budget.
///
/// ```
/// use fastfca_core::collections::csr::CsrBuf;
/// use fastfca_core::fca::compute_canonical_basis;
/// use fastfca_core::runtime::job::Job;
///
/// let context = CsrBuf::from_rows([vec![0, 1], vec![0], vec![]])?;
/// let basis = compute_canonical_basis(&Job::default(), context.validate(2)?, 0)?;
/// assert_eq!(basis.premises.indices, [1]);
/// assert_eq!(basis.conclusions.indices, [0]);
/// # Ok::<(), fastfca_core::error::Error>(())
/// ```
pub fn compute_canonical_basis(job: &Job, context: CsrView, min_count: usize) -> Result<ImplicationBasis> {
    compute_with_costs(job, context, min_count, ExtentCosts::DEFAULT)
}

fn compute_with_costs(
    job: &Job,
    context: CsrView,
    min_count: usize,
    extent_costs: ExtentCosts,
) -> Result<ImplicationBasis> {
    if context.row_count() < min_count {
        return Ok(ImplicationBasis::default());
    }
    let context = RankedContext::new(job, context, min_count)?;
    let attribute_count = context.attribute_count();
    job.reserve((ATTRIBUTE_BYTES + THREAD_ATTRIBUTE_BYTES * job.thread_count()) * attribute_count)?;
    let forest = ImplicationForest::new(attribute_count);
    let universal_count = context.count_universal_attributes() as u32;
    let inputs = SearchInputs { job, context: &context, forest: &forest, min_count, universal_count, extent_costs };

    // A branch needs the tree of a lower attribute only once it adds that attribute, which it does in ascending order.
    // Consecutive branches therefore overlap. Tasks start in order, so the lowest running one never waits.
    let branches = universal_count..attribute_count as u32;
    let cost = SUBSET_COST << attribute_count.min(MAX_COST_EXPONENT);
    let create_search = || Ok(BasisSearch::new(inputs));
    job.map_with(branches, cost, create_search, |search, branch| {
        forest.publish_tree(branch, search.build_tree(branch))
    })?;

    let mut trees: Vec<ImplicationTree> = forest.into_trees().collect();
    if universal_count > 0 {
        reserve_implication(job, universal_count as usize)?;
        let conclusion: Vec<u32> = (0..universal_count).rev().collect();
        trees.push_mut(ImplicationTree::default()).push_implication(&[], &conclusion, context.object_count)?;
    }
    build_basis(job, &trees, &context.database.items)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::collections::csr::CsrBuf;
    use crate::error::Error;
    use crate::fca::test_contexts::{ATTRIBUTE_COUNT, TestContext, generate_contexts};
    use crate::runtime::simd::SimdLevel;
    use proptest::prelude::*;
    use proptest::test_runner::RngSeed;
    use std::cmp::Reverse;

    const PROHIBITIVE_COST: usize = 1 << 20;
    /// The default costs, and then those that force each method wherever it applies.
    const COST_CASES: [ExtentCosts; 4] = [
        ExtentCosts::DEFAULT,
        ExtentCosts { bitmap_word: 0, ..ExtentCosts::DEFAULT },
        ExtentCosts { bitmap_word: PROHIBITIVE_COST, filtered_object: 0, ..ExtentCosts::DEFAULT },
        ExtentCosts { bitmap_word: PROHIBITIVE_COST, distributed_entry: 0, ..ExtentCosts::DEFAULT },
    ];

    /// A pseudo-intent is not closed, and contains the closure of each pseudo-intent that is a proper subset of it.
    fn compute_by_brute_force(context: &TestContext, min_count: usize) -> ImplicationBasis {
        let mut pseudo_intents: Vec<(u32, u32)> = Vec::new();
        for set in 0..1 << ATTRIBUTE_COUNT {
            let closure = context.compute_closure(set);
            let is_respected = |&(premise, implied): &(u32, u32)| premise & !set != 0 || implied & !set == 0;
            if closure != set && pseudo_intents.iter().all(is_respected) {
                pseudo_intents.push((set, closure));
            }
        }
        pseudo_intents.retain(|&(premise, _)| context.count_objects(premise) as usize >= min_count);
        pseudo_intents.sort_by_key(|&(premise, _)| {
            (Reverse(context.count_objects(premise)), premise.count_ones(), TestContext::to_row(premise))
        });
        ImplicationBasis {
            premises: TestContext::to_csr(pseudo_intents.iter().map(|&(premise, _)| premise)),
            conclusions: TestContext::to_csr(pseudo_intents.iter().map(|&(premise, closure)| closure & !premise)),
            counts: pseudo_intents.iter().map(|&(premise, _)| context.count_objects(premise)).collect(),
        }
    }

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(0), ..ProptestConfig::default() })]
        #[test]
        fn every_extent_method_matches_brute_force(context in generate_contexts(), min_count in 0..4usize) {
            let expected = compute_by_brute_force(&context, min_count);
            let rows = context.build_rows();
            for (costs, thread_count) in COST_CASES.into_iter().zip([2, 1, 2, 1]) {
                let job = Job::new(thread_count, SimdLevel::detect_best(), usize::MAX, &|_| true);
                let basis = compute_with_costs(&job, rows.view(ATTRIBUTE_COUNT), min_count, costs).unwrap();
                prop_assert_eq!(&basis, &expected);
            }
        }
    }

    #[test]
    fn memory_error_ends_all_threads() {
        // Each of the 19,900 pairs of attributes is a pseudo-intent.
        let rows = CsrBuf::from_rows((0..200).map(|attribute| [attribute])).unwrap();
        let job = Job::new(4, SimdLevel::detect_best(), 10 << 20, &|_| true);
        assert_eq!(compute_canonical_basis(&job, rows.view(200), 0), Err(Error::OutOfMemory));
    }
}
