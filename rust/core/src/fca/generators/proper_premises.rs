//! What each minimal generator implies beyond its proper subsets (Ganter & Wille 1999).

use crate::collections::csr::{CsrBuf, CsrView};
use crate::error::{InvalidInput, Result, ensure_indices, ensure_length};
use crate::runtime::job::Job;
use crate::runtime::memory;
use rustc_hash::FxHashMap;

/// The bytes charged for each generator in the hash table, and for each attribute of a conclusion.
const GENERATOR_BYTES: usize = 64;
const CONCLUSION_ATTRIBUTE_BYTES: usize = 16;
/// The scheduling cost of looking up one subset.
const SUBSET_COST: usize = 128;

/// Returns, for each generator, the attributes of its closure that are neither in it nor in a proper subset's closure.
///
/// The generators for which there are any are the proper premises. `concepts` has each generator's row of `intents`.
///
/// # Errors
///
/// Fails if the arrays do not match, a subset of a generator is missing, or memory runs out.
pub fn compute_proper_conclusions(
    job: &Job,
    intents: CsrView,
    concepts: &[u32],
    generators: CsrView,
) -> Result<CsrBuf> {
    ensure_length("concepts", concepts.len(), generators.row_count())?;
    ensure_length("a row of generators", generators.column_count(), intents.column_count())?;
    ensure_indices("concepts", concepts, intents.row_count())?;
    let mut concept_by_generator = FxHashMap::default();
    for (generator, &concept) in generators.rows().zip(concepts) {
        // A set that implies all attributes is a proper subset of no generator.
        if intents.row(concept as usize).len() < intents.column_count() {
            job.reserve(GENERATOR_BYTES)?;
            concept_by_generator.try_reserve(1)?;
            concept_by_generator.insert(generator, concept);
        }
    }

    let chunk_size = job.chunk_size(concepts.len());
    let cost = SUBSET_COST * generators.indices().len();
    let parts = job.map(concepts.chunks(chunk_size).enumerate(), cost, |(chunk_index, concepts)| {
        // For each attribute, 1 + the last generator that has it or whose subset implies it.
        let mut stamps: Vec<usize> = memory::zeros(intents.column_count())?;
        let mut row = Vec::new();
        let mut conclusions = CsrBuf::default();
        for (&concept, index) in concepts.iter().zip(chunk_index * chunk_size..) {
            job.check_cancelled()?;
            let generator = generators.row(index);
            for (position, &attribute) in generator.iter().enumerate() {
                stamps[attribute as usize] = index + 1;
                row.clear();
                row.extend_from_slice(generator);
                row.remove(position);
                let Some(&subset_concept) = concept_by_generator.get(&row[..]) else {
                    let requirement = "closed under subsets";
                    return Err(InvalidInput::InvalidStructure { name: "generators", requirement }.into());
                };
                for &implied in intents.row(subset_concept as usize) {
                    stamps[implied as usize] = index + 1;
                }
            }
            row.clear();
            row.extend(intents.row(concept as usize).iter().filter(|&&attribute| stamps[attribute as usize] <= index));
            if !row.is_empty() {
                job.reserve(CONCLUSION_ATTRIBUTE_BYTES * row.len())?;
            }
            conclusions.push(&row)?;
        }
        Ok(conclusions)
    })?;
    CsrBuf::concatenate(job, parts)
}
