//! The visitor that stores closed or maximal itemsets as the search finds them.

use super::batches::{search_batches, split_root_ranks};
use super::config::{ItemsetKind, SearchConfig};
use super::output::write_itemsets;
use super::root::{Root, RootBaskets};
use super::size_estimate::{SizeEstimator, count_charged_items};
use super::unique_transactions::{PendingTransactions, find_unique_transactions};
use super::visitor::{Path, Visitor};
use crate::error::Result;
use crate::itemsets::counted::CountedItemsets;
use crate::itemsets::memory_model::MemoryTracker;
use crate::runtime::job::Job;
use crate::runtime::simd::vectorized;
use std::ops::Range;

/// The size estimator is polled once in this many itemsets, since a poll takes a lock and reads the clock.
const ESTIMATOR_POLL_INTERVAL: usize = 256;

/// A record's header is its depth, its count and the number of its ranks.
const HEADER_LENGTH: usize = 3;
/// The depth of a record that lists all of its ranks, and that no other record extends.
const STANDALONE_DEPTH: usize = 0;

/// The itemsets of one batch of root ranks.
#[derive(Default)]
struct ItemsetRecords {
    /// For each itemset: its header, and the ranks that it adds to the latest itemset of the previous depth.
    tokens: Vec<u32>,
    /// The number of itemsets, and the sum of their lengths.
    itemset_count: usize,
    entry_count: usize,
}

/// Returns the closed or maximal itemsets below `root`, with `output_ids[rank]` in place of each rank.
pub(super) fn collect_itemsets(
    job: &Job,
    root: Root,
    config: &SearchConfig,
    output_ids: &[i32],
) -> Result<CountedItemsets> {
    let batch_records = record_itemsets(job, &root, config)?;
    // The root is freed before the result is allocated, to lower the peak memory.
    drop(root);
    let get_size = |records: &ItemsetRecords| (records.itemset_count, records.entry_count);
    write_itemsets(job, &batch_records, get_size, |records, mut output| {
        vectorized!(job.simd_level, {
            // By depth, the row of the latest itemset. The first is the empty itemset.
            let mut row_ranges = vec![Range::default()];
            let mut tokens = &records.tokens[..];
            while let [depth, count, rank_count, ref remaining_tokens @ ..] = *tokens {
                job.check_cancelled()?;
                let depth = depth as usize;
                let ranks;
                (ranks, tokens) = remaining_tokens.split_at(rank_count as usize);
                let added_ids = ranks.iter().map(|&rank| output_ids[rank as usize]);
                let row_range = output.push_extended_row(row_ranges[depth.saturating_sub(1)].clone(), added_ids, count);
                if depth != STANDALONE_DEPTH {
                    row_ranges.truncate(depth);
                    row_ranges.push(row_range);
                }
            }
            Ok(())
        })
    })
}

fn record_itemsets(job: &Job, root: &Root, config: &SearchConfig) -> Result<Vec<ItemsetRecords>> {
    let is_closed_search = config.kind == ItemsetKind::Closed;
    let mut config = SearchConfig { ..*config };
    let mut unique_transactions = Vec::new();
    if is_closed_search
        && config.min_count == 1
        && let RootBaskets::Rows(database) = &root.baskets
    {
        let batches = split_root_ranks(job, root, config.root_ranks);
        unique_transactions = find_unique_transactions(job, database, &batches, config.max_length)?;
        config.min_count = 2;
    }
    let size_estimator = is_closed_search.then(|| SizeEstimator::new(job, &config, root));
    let make_collector = |batch_index: usize| ItemsetCollector {
        is_closed_search,
        memory_tracker: MemoryTracker::new(job),
        size_estimator: size_estimator.as_ref(),
        pending_transactions: PendingTransactions::new(unique_transactions.get(batch_index).map_or(&[], Vec::as_slice)),
        records: ItemsetRecords::default(),
    };
    search_batches(job, root, &config, make_collector, ItemsetCollector::finish)
}

struct ItemsetCollector<'a> {
    is_closed_search: bool,
    memory_tracker: MemoryTracker<'a>,
    size_estimator: Option<&'a SizeEstimator<'a>>,
    pending_transactions: PendingTransactions<'a>,
    records: ItemsetRecords,
}

impl ItemsetCollector<'_> {
    /// Records an itemset of `length` items. Its `added_ranks` are given in two parts.
    #[inline(always)]
    fn push_record(&mut self, depth: usize, added_ranks: [&[u32]; 2], length: usize, count: u32) -> Result<()> {
        self.memory_tracker.add(1.0, count_charged_items(length))?;
        let ItemsetRecords { tokens, itemset_count, entry_count } = &mut self.records;
        *itemset_count += 1;
        *entry_count += length;
        let rank_count = added_ranks[0].len() + added_ranks[1].len();
        tokens.try_reserve(HEADER_LENGTH + rank_count)?;
        tokens.extend([depth as u32, count, rank_count as u32]);
        // There are too few ranks for a call to `memcpy` to pay.
        for ranks in added_ranks {
            for &rank in ranks {
                tokens.push(rank);
            }
        }
        Ok(())
    }

    /// Writes the first pending transaction, and returns whether there was one.
    #[inline(never)]
    fn write_pending_transaction(&mut self) -> Result<bool> {
        let Some(ranks) = self.pending_transactions.pop_first() else { return Ok(false) };
        self.push_record(STANDALONE_DEPTH, [ranks, &[]], ranks.len(), 1)?;
        Ok(true)
    }

    fn finish(mut self) -> Result<ItemsetRecords> {
        while self.write_pending_transaction()? {}
        self.memory_tracker.flush()?;
        Ok(self.records)
    }
}

impl Visitor for ItemsetCollector<'_> {
    #[inline(always)]
    fn enter(&mut self, path: &Path, inherited_count: usize, count: u32) -> Result<()> {
        let ranks = path.branch_ranks.iter().chain(&path.perfect_ranks).copied();
        while self.pending_transactions.is_first_before(path.branch_ranks[0], ranks.clone()) {
            self.write_pending_transaction()?;
        }
        if let Some(size_estimator) = self.size_estimator
            && self.records.itemset_count % ESTIMATOR_POLL_INTERVAL == ESTIMATOR_POLL_INTERVAL - 1
        {
            size_estimator.check_if_due()?;
        }
        if self.is_closed_search {
            // Every ancestor of a closed itemset's node was reported too.
            let depth = path.branch_ranks.len();
            let added_ranks = [&path.branch_ranks[depth - 1..], &path.perfect_ranks[inherited_count..]];
            self.push_record(depth, added_ranks, path.len(), count)
        } else {
            self.push_record(STANDALONE_DEPTH, [&path.branch_ranks, &path.perfect_ranks], path.len(), count)
        }
    }
}
