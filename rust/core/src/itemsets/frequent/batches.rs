//! Dividing a search into parallel tasks.

use super::config::SearchConfig;
use super::root::{Root, RootBaskets};
use super::search::Search;
use super::visitor::Visitor;
use crate::error::Result;
use crate::itemsets::limits::MAX_COST_EXPONENT;
use crate::runtime::job::Job;
use crate::runtime::scheduler::MONITORED_COST;

/// The maximum total count of the root ranks in a batch of several. Under one rare item there is less to search than
/// a task costs to schedule.
const MAX_BATCH_COUNT: usize = 128;
/// A search may run on the calling thread if it is shallow, and so fits on any stack, and if its database is small.
const CALLER_MAX_TRANSACTION_LENGTH: usize = 64;
const CALLER_ENTRY_LIMIT: usize = 1 << 17;

/// Splits the root ranks into consecutive batches, one for each task.
pub(super) fn split_root_ranks<'a>(job: &Job, root: &Root, root_ranks: &'a [u32]) -> Vec<&'a [u32]> {
    let max_batch_length = job.chunk_size(root_ranks.len());
    let mut remaining_ranks = root_ranks;
    let mut batches = Vec::new();
    while !remaining_ranks.is_empty() {
        let mut total_count = 0;
        let fitting_ranks = remaining_ranks.iter().take(max_batch_length).take_while(|&&rank| {
            total_count += root.counts[rank as usize] as usize;
            total_count <= MAX_BATCH_COUNT
        });
        let batch_length = fitting_ranks.count().max(1);
        batches.extend(remaining_ranks.split_off(..batch_length));
    }
    batches
}

/// Searches each batch of [`split_root_ranks`] with a visitor of its own, and returns the results in batch order.
///
/// `make_visitor` receives the index of the batch, and `finish_visitor` converts the visitor to the batch's result.
pub(super) fn search_batches<V: Visitor, R: Send>(
    job: &Job,
    root: &Root,
    config: &SearchConfig,
    make_visitor: impl Fn(usize) -> V + Sync,
    finish_visitor: impl Fn(V) -> Result<R> + Sync,
) -> Result<Vec<R>> {
    let cost = estimate_cost(root);
    let batches = split_root_ranks(job, root, config.root_ranks);
    let make_search = || Ok(Search::new(job, config, root));
    job.map_with(batches.into_iter().enumerate(), cost, make_search, |search, (batch_index, root_ranks)| {
        let mut visitor = make_visitor(batch_index);
        for &root_rank in root_ranks {
            search.search_root(root_rank, &mut visitor)?;
        }
        finish_visitor(visitor)
    })
}

/// Returns the scheduling cost of a search. It is exponential, since even a few baskets can contain very many itemsets.
fn estimate_cost(root: &Root) -> usize {
    let max_transaction_length = match &root.baskets {
        RootBaskets::Rows(database) => database.transactions.view(0).rows().map(<[u32]>::len).max().unwrap_or(0),
        RootBaskets::Bitmaps(_) => root.counts.len(),
    };
    let entry_count: usize = root.counts.iter().map(|&count| count as usize).sum();
    let cost = entry_count.saturating_mul(1 << max_transaction_length.min(MAX_COST_EXPONENT));
    if max_transaction_length <= CALLER_MAX_TRANSACTION_LENGTH && entry_count < CALLER_ENTRY_LIMIT {
        // Below this cost the calling thread works too, which speeds up a short search.
        return cost.min(MONITORED_COST - 1);
    }
    cost
}
