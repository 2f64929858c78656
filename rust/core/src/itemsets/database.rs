//! The transaction database that the miners count in, stored both by transaction and by item.

use crate::collections::csr::{CsrBuf, CsrView, compute_prefix_sums, split_at_ends};
use crate::error::Result;
use crate::itemsets::ranked_baskets::{BasketChunk, RankedBaskets};
use crate::runtime::job::Job;
use crate::runtime::memory;

/// The scheduling cost of storing an entry by item and by transaction.
const ENTRY_COST: usize = 8;

/// The baskets, with each item replaced by its rank in the search order.
pub(crate) struct TransactionDatabase {
    /// The item of each rank.
    pub items: Vec<u32>,
    pub transactions: CsrBuf,
    /// The transactions of each rank.
    pub tidsets: CsrBuf,
}

/// Returns the items that satisfy `predicate`, by descending count.
pub(crate) fn sort_by_frequency(counts: &[u32], predicate: impl Fn(usize) -> bool) -> Vec<u32> {
    let mut items: Vec<u32> = (0..counts.len() as u32).filter(|&item| predicate(item as usize)).collect();
    items.sort_by_key(|&item| std::cmp::Reverse(counts[item as usize]));
    items
}

impl TransactionDatabase {
    /// Items that are not in `item_order` are dropped.
    pub fn new(job: &Job, baskets: CsrView, item_order: &[u32]) -> Result<Self> {
        Self::from_ranked_baskets(job, &RankedBaskets::new(job, baskets, item_order)?)
    }

    /// Each chunk of `baskets` is one task, which writes its own transactions and its own part of every tidset.
    pub fn from_ranked_baskets(job: &Job, baskets: &RankedBaskets) -> Result<Self> {
        let RankedBaskets { chunks, counts, basket_count, entry_count, .. } = baskets;
        let mut tidsets =
            CsrBuf { indptr: memory::with_capacity(counts.len() + 1)?, indices: memory::zeros(*entry_count)? };
        let mut tidset_parts = Vec::new();
        for _ in chunks {
            tidset_parts.push(memory::with_capacity(counts.len())?);
        }
        let mut remaining_indices = &mut tidsets.indices[..];
        tidsets.indptr.push(0);
        for rank in 0..counts.len() {
            for (parts, chunk) in tidset_parts.iter_mut().zip(chunks) {
                parts.push(remaining_indices.split_off_mut(..chunk.counts[rank] as usize).unwrap_or_default());
            }
            tidsets.indptr.push((entry_count - remaining_indices.len()) as i64);
        }

        let mut transactions =
            CsrBuf { indptr: memory::zeros(basket_count + 1)?, indices: memory::zeros(*entry_count)? };
        let entry_ends =
            compute_prefix_sums(tidset_parts.iter().map(|parts| parts.iter().map(|part| part.len()).sum()));
        let basket_ends = chunks.iter().map(|chunk| chunk.basket_indices.end);
        let row_end_parts = split_at_ends(&mut transactions.indptr[1..], basket_ends);
        let entry_parts = split_at_ends(&mut transactions.indices, entry_ends.iter().copied());
        let tasks = chunks.iter().zip(tidset_parts).zip(row_end_parts.into_iter().zip(entry_parts).zip(entry_ends));
        job.map(tasks, ENTRY_COST * entry_count, |((chunk, tidset_parts), ((row_ends, entries), entry_end))| {
            fill_chunk(baskets, chunk, tidset_parts, row_ends, entries)?;
            let entry_start = (entry_end - entries.len()) as i64;
            row_ends.iter_mut().for_each(|row_end| *row_end += entry_start);
            Ok(())
        })?;
        Ok(TransactionDatabase { items: baskets.items.to_vec(), transactions, tidsets })
    }

    /// Returns the database of the used items by descending count, and the rank of each item.
    pub fn from_used_items(job: &Job, baskets: CsrView, is_used: impl Fn(usize) -> bool) -> Result<(Self, Vec<u32>)> {
        let item_order = sort_by_frequency(&baskets.count_column_entries()?, is_used);
        let mut item_ranks = memory::zeros(baskets.column_count())?;
        for (&item, rank) in item_order.iter().zip(0..) {
            item_ranks[item as usize] = rank;
        }
        Ok((Self::new(job, baskets, &item_order)?, item_ranks))
    }
}

/// Writes a chunk's part of each tidset, and its transactions as `entries` with the `row_ends` within them.
///
/// Transposing twice sorts every transaction in linear time.
fn fill_chunk(
    baskets: &RankedBaskets,
    chunk: &BasketChunk,
    tidset_parts: Vec<&mut [u32]>,
    row_ends: &mut [i64],
    entries: &mut [u32],
) -> Result<()> {
    // The cursor of the unranked items stays on a spare slot.
    let rank_count = tidset_parts.len();
    let mut cursors: Vec<usize> = memory::with_capacity(rank_count + 1)?;
    cursors.push(0);
    cursors.extend(compute_prefix_sums(tidset_parts.iter().map(|part| part.len())));
    let mut row_indices: Vec<u32> = memory::zeros(entries.len() + 1)?;
    let mut row_start = 0;
    for (basket_index, row_cursor) in chunk.basket_indices.clone().zip(&mut *row_ends) {
        *row_cursor = row_start as i64;
        for rank in baskets.iter_ranks(basket_index) {
            let step = usize::from(rank < rank_count);
            row_indices[cursors[rank]] = basket_index as u32;
            cursors[rank] += step;
            row_start += step;
        }
    }
    for ((part, end), rank) in tidset_parts.into_iter().zip(cursors).zip(0..) {
        part.copy_from_slice(&row_indices[end - part.len()..end]);
        for &basket_index in &*part {
            let row_cursor = &mut row_ends[basket_index as usize - chunk.basket_indices.start];
            entries[*row_cursor as usize] = rank;
            *row_cursor += 1;
        }
    }
    Ok(())
}

/// Yields the ranks of an ascending row that are below `end_rank`.
#[inline(always)]
pub(super) fn iter_ranks_below(row: &[u32], end_rank: usize) -> impl Iterator<Item = usize> {
    row.iter().map(|&rank| rank as usize).take_while(move |&rank| rank < end_rank)
}
