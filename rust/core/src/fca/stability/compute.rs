//! Distributing the concepts over threads.

use super::faces::{FaceFinder, IndexedContext};
use super::probability::ProbabilitySolver;
use crate::collections::csr::CsrView;
use crate::error::{Result, ensure_value};
use crate::runtime::job::Job;
use crate::runtime::memory;
use crate::runtime::simd::vectorized;

/// The scheduling cost of one concept.
const CONCEPT_COST: usize = 1 << 14;
/// The costs of concepts differ widely, so a task has at most this many.
const MAX_TASK_CONCEPTS: usize = 256;

/// Returns the stability of the concept of each of `intents`, to the precision of an `f64`.
///
/// # Errors
///
/// Fails if `context` and `intents` differ in their column counts, memory runs out, or the job is cancelled.
///
/// ```
/// use fastfca_core::collections::csr::CsrBuf;
/// use fastfca_core::fca::compute_stability;
/// use fastfca_core::runtime::job::Job;
///
/// let context = CsrBuf::from_rows([vec![0, 1], vec![0], vec![0]])?;
/// let intents = CsrBuf::from_rows([vec![0], vec![0, 1]])?;
/// assert_eq!(compute_stability(&Job::default(), context.validate(2)?, intents.validate(2)?)?, [0.75, 1.0]);
/// # Ok::<(), fastfca_core::error::Error>(())
/// ```
pub fn compute_stability(job: &Job, context: CsrView, intents: CsrView) -> Result<Vec<f64>> {
    let has_same_attributes = intents.column_count() == context.column_count();
    ensure_value(has_same_attributes, "intents.column_count", intents.column_count() as f64, "context.column_count")?;
    job.reserve(size_of::<f64>() * intents.row_count())?;
    let context = IndexedContext::new(job, context)?;
    let mut stabilities = memory::zeros(intents.row_count())?;
    let chunk_size = job.chunk_size(stabilities.len()).min(MAX_TASK_CONCEPTS);
    let create_scratch = || Ok((FaceFinder::new(job, &context)?, ProbabilitySolver::new(job)));
    let cost = CONCEPT_COST * stabilities.len();
    let tasks = stabilities.chunks_mut(chunk_size).enumerate();
    job.map_with(tasks, cost, create_scratch, |(finder, solver), (chunk_index, stabilities)| {
        for (stability, concept) in stabilities.iter_mut().zip(chunk_index * chunk_size..) {
            job.check_cancelled()?;
            let faces = vectorized!(job.simd_level, finder.find_small_faces(intents.row(concept)))?;
            *stability = solver.solve(faces)?;
        }
        Ok(())
    })?;
    Ok(stabilities)
}
