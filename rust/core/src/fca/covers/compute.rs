//! Distributing the concepts over threads.

use super::state::{CoverSearch, Scratch};
use crate::collections::csr::{CsrBuf, CsrView};
use crate::error::{Result, ensure_length, ensure_value};
use crate::runtime::job::Job;
use crate::runtime::memory;
use crate::runtime::simd::vectorized;
use std::ops::Range;

/// The bytes charged for each edge of the lattice, in the result and in what is built from it.
const EDGE_BYTES: usize = 48;
/// The scheduling cost of each concept, and of each entry of the context.
const CONCEPT_COST: usize = 512;
const CONTEXT_ENTRY_COST: usize = 16;
/// The maximum number of concepts in a task. It trades load balance against the reuse of ancestors' projections.
const MAX_CHUNK_SIZE: usize = 4096;
/// How many lookups ahead a bucket of the hash index is prefetched.
const PREFETCH_DISTANCE: usize = 16;

/// Returns each concept's lower neighbours, as ascending row indices into `intents`.
///
/// `context` has a row of attributes for each object. `intents` must be all those with at least `min_count` objects,
/// and `counts` their numbers of objects. The depth-first order of the miner is the fastest.
///
/// # Errors
///
/// Fails if the shapes of the arguments disagree, `min_count` or a count is 0, or an intent is missing or duplicated.
///
/// ```
/// use fastfca_core::collections::csr::CsrBuf;
/// use fastfca_core::fca::compute_lower_covers;
/// use fastfca_core::runtime::job::Job;
///
/// let context = CsrBuf::from_rows([vec![0], vec![1], vec![0, 1]])?;
/// let intents = CsrBuf::from_rows([vec![], vec![0], vec![1], vec![0, 1]])?;
/// let covers = compute_lower_covers(&Job::default(), context.validate(2)?, intents.validate(2)?, &[3, 2, 2, 1], 1)?;
/// assert_eq!(covers, CsrBuf::from_rows([vec![1, 2], vec![3], vec![3], vec![]])?);
/// # Ok::<(), fastfca_core::error::Error>(())
/// ```
pub fn compute_lower_covers(
    job: &Job,
    context: CsrView,
    intents: CsrView,
    counts: &[u32],
    min_count: u32,
) -> Result<CsrBuf> {
    let attribute_count = intents.column_count();
    let concept_count = intents.row_count();
    let has_same_attributes = attribute_count == context.column_count();
    ensure_value(has_same_attributes, "intents.column_count", attribute_count as f64, "that of context")?;
    ensure_length("counts", counts.len(), concept_count)?;
    ensure_value(min_count > 0, "min_count", min_count.into(), "at least 1")?;
    ensure_value(!counts.contains(&0), "min(counts)", 0.0, "at least 1")?;

    find_all_neighbours(&CoverSearch::new(job, context, intents, counts, min_count)?)
}

fn find_all_neighbours(search: &CoverSearch) -> Result<CsrBuf> {
    let CoverSearch { job, intents, .. } = *search;
    let concept_count = intents.row_count();
    let chunk_size = job.chunk_size(concept_count).min(MAX_CHUNK_SIZE);
    let chunk_starts = (0..concept_count).step_by(chunk_size);
    let cost = CONCEPT_COST * concept_count + CONTEXT_ENTRY_COST * search.database.transactions.indices.len();
    let create_scratch = || Ok(Scratch::new(intents.column_count()));
    let parts = job.map_with(chunk_starts, cost, create_scratch, |scratch, chunk_start| {
        let concepts = chunk_start..concept_count.min(chunk_start + chunk_size);
        vectorized!(job.simd_level, find_chunk_neighbours(search, concepts, scratch))
    })?;
    CsrBuf::concatenate(job, parts)
}

#[inline(always)]
fn find_chunk_neighbours(search: &CoverSearch, concepts: Range<usize>, scratch: &mut Scratch) -> Result<CsrBuf> {
    let mut part = CsrBuf::default();
    scratch.neighbour_hashes.clear();
    for concept in concepts {
        search.job.check_cancelled()?;
        search.find_lower_neighbours(concept, scratch)?;
        search.job.check_available(EDGE_BYTES * scratch.neighbour_hashes.len())?;
        part.indptr.push(scratch.neighbour_hashes.len() as i64);
    }

    // The hashes of a whole task are looked up together, so that their cache misses overlap.
    let hashes = &scratch.neighbour_hashes;
    search.job.reserve(EDGE_BYTES * hashes.len())?;
    part.indices = memory::with_capacity(hashes.len())?;
    let reader = search.hash_index.reader();
    for (index, &hash) in hashes.iter().enumerate() {
        if let Some(&later_hash) = hashes.get(index + PREFETCH_DISTANCE) {
            reader.prefetch(later_hash);
        }
        let (neighbour, _) = reader.get(hash)?;
        part.indices.push(neighbour);
    }
    for &[start, end] in part.indptr.array_windows() {
        part.indices[start as usize..end as usize].sort_unstable();
    }
    Ok(part)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::fca::covers::mask_context::MAX_MASK_OBJECTS;
    use crate::fca::test_contexts::{ATTRIBUTE_COUNT, TestContext, generate_contexts};
    use proptest::prelude::*;
    use proptest::test_runner::RngSeed;

    fn find_by_brute_force(intents: &[u32]) -> CsrBuf {
        let is_proper_subset = |left: u32, right: u32| left != right && left & !right == 0;
        let find_neighbours = |&upper: &u32| -> Vec<u32> {
            let lower_intents: Vec<u32> =
                intents.iter().copied().filter(|&lower| is_proper_subset(upper, lower)).collect();
            let is_neighbour = |lower: u32| {
                is_proper_subset(upper, lower) && !lower_intents.iter().any(|&between| is_proper_subset(between, lower))
            };
            (0..intents.len() as u32).filter(|&concept| is_neighbour(intents[concept as usize])).collect()
        };
        CsrBuf::from_rows(intents.iter().map(find_neighbours)).unwrap()
    }

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(0), ..ProptestConfig::default() })]
        #[test]
        fn masks_and_projections_match_brute_force(context in generate_contexts(), min_count in 1..4u32) {
            let is_intent = |&set: &u32| context.compute_closure(set) == set && context.count_objects(set) >= min_count;
            let intents: Vec<u32> = (0..1 << ATTRIBUTE_COUNT).filter(is_intent).collect();
            let counts: Vec<u32> = intents.iter().map(|&intent| context.count_objects(intent)).collect();
            let expected = find_by_brute_force(&intents);
            let job = Job::default();
            let rows = context.build_rows();
            let intent_rows = TestContext::to_csr(intents.into_iter());
            let row_view = rows.view(ATTRIBUTE_COUNT);
            let intent_view = intent_rows.view(ATTRIBUTE_COUNT);
            let mut search = CoverSearch::new(&job, row_view, intent_view, &counts, min_count).unwrap();
            for max_mask_objects in [0, 4, MAX_MASK_OBJECTS] {
                search.max_mask_objects = max_mask_objects;
                prop_assert_eq!(&find_all_neighbours(&search).unwrap(), &expected);
            }
        }
    }
}
