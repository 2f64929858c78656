//! Distributing the concepts over threads.

use super::transversals::{Generators, TransversalSearch, UpperContext};
use crate::collections::csr::CsrView;
use crate::error::{Result, ensure_length};
use crate::runtime::job::Job;
use std::ops::Range;

/// A concept with more upper neighbours, in practice the bottom, may have most of all generators. Threads share it.
const MAX_SERIAL_NEIGHBOURS: usize = 256;
/// The scheduling costs of an edge, and of each pair of a neighbour and a root branch of a shared concept.
const EDGE_COST: usize = 256;
const BRANCH_NEIGHBOUR_COST: usize = 1024;

/// Returns the minimal generators of each concept. `upper_covers` has each concept's upper neighbours.
///
/// # Errors
///
/// Fails if `upper_covers` does not have a row and a column for each intent, or memory runs out.
///
/// ```
/// use fastfca_core::collections::csr::CsrBuf;
/// use fastfca_core::fca::find_generators;
/// use fastfca_core::runtime::job::Job;
///
/// let intents = CsrBuf::from_rows([vec![], vec![0, 1]])?;
/// let upper_covers = CsrBuf::from_rows([vec![], vec![0]])?;
/// let generators = find_generators(&Job::default(), intents.validate(2)?, upper_covers.validate(2)?)?;
/// assert_eq!(generators.concepts, [0, 1, 1]);
/// assert_eq!(generators.attributes.indices, [0, 1]);
/// # Ok::<(), fastfca_core::error::Error>(())
/// ```
pub fn find_generators(job: &Job, intents: CsrView, upper_covers: CsrView) -> Result<Generators> {
    let concept_count = intents.row_count();
    ensure_length("upper_covers", upper_covers.row_count(), concept_count)?;
    ensure_length("a row of upper_covers", upper_covers.column_count(), concept_count)?;
    let mut generators = Generators::default();
    let mut start = 0;
    for concept in (0..concept_count).filter(|&concept| upper_covers.row(concept).len() > MAX_SERIAL_NEIGHBOURS) {
        append_concepts(job, intents, upper_covers, start..concept, &mut generators)?;
        append_shared_concept(job, intents, concept, upper_covers.row(concept), &mut generators)?;
        start = concept + 1;
    }
    append_concepts(job, intents, upper_covers, start..concept_count, &mut generators)?;
    Ok(generators)
}

fn append_concepts(
    job: &Job,
    intents: CsrView,
    upper_covers: CsrView,
    concepts: Range<usize>,
    generators: &mut Generators,
) -> Result<()> {
    let chunk_size = job.chunk_size(concepts.len());
    let edge_count: usize = concepts.clone().map(|concept| upper_covers.row(concept).len()).sum();
    let parts = job.map(concepts.clone().step_by(chunk_size), EDGE_COST * edge_count, |start| {
        let mut context = UpperContext::default();
        let mut search = TransversalSearch::default();
        let mut part = Generators::default();
        for concept in start..concepts.end.min(start + chunk_size) {
            context.load(job, intents, concept, upper_covers.row(concept))?;
            search.run(job, &context, None)?;
            part.append_sorted(concept as u32, std::slice::from_ref(&search.generators))?;
        }
        Ok(part)
    })?;
    for part in parts {
        for (row_index, &concept) in part.concepts.iter().enumerate() {
            generators.push(concept, part.attributes.row(row_index))?;
        }
    }
    Ok(())
}

fn append_shared_concept(
    job: &Job,
    intents: CsrView,
    concept: usize,
    neighbours: &[u32],
    generators: &mut Generators,
) -> Result<()> {
    let mut context = UpperContext::default();
    context.load(job, intents, concept, neighbours)?;
    let branches = context.list_root_branches();
    let cost = BRANCH_NEIGHBOUR_COST * branches.len() * neighbours.len();
    // Later branches have more candidates, so they start first.
    let parts = job.map(branches.into_iter().rev(), cost, |branch| {
        let mut search = TransversalSearch::default();
        search.run(job, &context, Some(branch))?;
        Ok(search.generators)
    })?;
    generators.append_sorted(concept as u32, &parts)
}
