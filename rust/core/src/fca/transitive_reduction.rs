//! The covering relation of a partial order that is given in full.

use crate::collections::csr::{CsrBuf, CsrView};
use crate::error::{Result, ensure_length};
use crate::runtime::job::Job;
use crate::runtime::memory;

/// The scheduling cost of one pair of the order.
const PAIR_COST: usize = 16;

/// Returns the elements directly below each element.
///
/// `order` has, for each element, all that are below it, and may have the element itself. Those below it must have
/// higher indices.
///
/// # Errors
///
/// Fails if `order` is not square, or memory runs out.
pub fn compute_transitive_reduction(job: &Job, order: CsrView) -> Result<CsrBuf> {
    let element_count = order.row_count();
    ensure_length("a row of order", order.column_count(), element_count)?;
    job.reserve(2 * size_of_val(order.indices()) + size_of::<usize>() * element_count * job.thread_count())?;
    let chunk_size = job.chunk_size(element_count);
    // For each element, 1 + the last element that it is indirectly below.
    let create_stamps = || memory::zeros::<usize>(element_count);
    let tasks = (0..element_count).step_by(chunk_size);
    let parts = job.map_with(tasks, PAIR_COST * order.indices().len(), create_stamps, |stamps, start| {
        let mut part = CsrBuf::default();
        let mut covers = Vec::new();
        for upper in start..element_count.min(start + chunk_size) {
            job.check_cancelled()?;
            covers.clear();
            for &lower in order.row(upper) {
                if lower as usize != upper && stamps[lower as usize] != upper + 1 {
                    covers.push(lower);
                    for &element in order.row(lower as usize) {
                        stamps[element as usize] = upper + 1;
                    }
                }
            }
            part.push(&covers)?;
        }
        Ok(part)
    })?;
    CsrBuf::concatenate(job, parts)
}
