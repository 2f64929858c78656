//! Parallel scoring of (user, item) pairs, for models that do part of the work once for each user.

use super::types::Pairs;
use crate::error::Result;
use crate::runtime::job::Job;
use crate::runtime::memory;

/// Smaller tasks balance the threads better, but split more users' pairs, which repeats the work for those users.
const MIN_PAIRS_PER_TASK: usize = 256;

/// Returns the score of each pair, calling `score_items(scratch, user, items, scores)` on each run of one user's pairs.
///
/// `cost` and `make_scratch` are as in [`Job::map_with`].
pub(super) fn score_pairs_by_user<S>(
    job: &Job,
    pairs: Pairs,
    cost: usize,
    make_scratch: impl Fn() -> Result<S> + Sync,
    score_items: impl Fn(&mut S, usize, &[u32], &mut [f64]) -> Result<()> + Sync,
) -> Result<Vec<f64>> {
    let mut scores = memory::zeros(pairs.len())?;
    let chunk_size = job.chunk_size(pairs.len()).max(MIN_PAIRS_PER_TASK);
    let pair_chunks = pairs.users.chunks(chunk_size).zip(pairs.items.chunks(chunk_size));
    let tasks = pair_chunks.zip(scores.chunks_mut(chunk_size));
    job.map_with(tasks, cost, make_scratch, |scratch, ((users, items), scores)| {
        let mut start = 0;
        for (user, items) in (Pairs { users, items }).iter_runs() {
            job.check_cancelled()?;
            let end = start + items.len();
            score_items(scratch, user, items, &mut scores[start..end])?;
            start = end;
        }
        Ok(())
    })?;
    Ok(scores)
}
