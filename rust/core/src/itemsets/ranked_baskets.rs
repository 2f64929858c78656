//! The input of a miner: baskets whose items are ranked and counted, in chunks that threads can convert separately.

use crate::collections::csr::CsrView;
use crate::error::{Result, ensure_indices, ensure_structure};
use crate::itemsets::memory_model::DATABASE_ENTRY_BYTES;
use crate::runtime::job::Job;
use crate::runtime::memory;
use std::ops::Range;

/// A chunk has a counter and a cursor for each rank, which are negligible at this many entries for each.
const MIN_CHUNK_ENTRIES_PER_RANK: usize = 32;

/// Consecutive baskets. Their number is a multiple of 64, except in the last chunk.
pub(crate) struct BasketChunk {
    pub basket_indices: Range<usize>,
    /// The number of these baskets that contain each rank.
    pub counts: Vec<u32>,
}

pub(crate) struct RankedBaskets<'a> {
    baskets: CsrView<'a>,
    /// The item of each rank.
    pub items: &'a [u32],
    /// The rank of each item, or the number of ranks for an item that has none.
    item_ranks: Vec<u32>,
    pub chunks: Vec<BasketChunk>,
    pub basket_count: usize,
    /// The number of baskets that contain each rank, and the sum of these numbers.
    pub counts: Vec<u32>,
    pub entry_count: usize,
}

impl<'a> RankedBaskets<'a> {
    /// Validates `item_order`, and charges the job for a database of `baskets`.
    pub fn new(job: &Job, baskets: CsrView<'a>, item_order: &'a [u32]) -> Result<Self> {
        ensure_indices("item_order", item_order, baskets.column_count())?;
        job.reserve(DATABASE_ENTRY_BYTES * baskets.indices().len())?;
        let rank_count = item_order.len();
        let mut item_ranks = memory::with_capacity(baskets.column_count())?;
        item_ranks.resize(baskets.column_count(), rank_count as u32);
        for (&item, rank) in item_order.iter().zip(0..) {
            ensure_structure(item_ranks[item as usize] == rank_count as u32, "item_order", "free of duplicates")?;
            item_ranks[item as usize] = rank;
        }

        let basket_count = baskets.row_count();
        let max_chunk_count = (baskets.indices().len() / (MIN_CHUNK_ENTRIES_PER_RANK * (rank_count + 1))).max(1);
        let chunk_size = job.chunk_size(basket_count).max(basket_count.div_ceil(max_chunk_count)).next_multiple_of(64);
        let chunks = job.map((0..basket_count).step_by(chunk_size), baskets.indices().len(), |start| {
            let end = basket_count.min(start + chunk_size);
            let mut counts: Vec<u32> = memory::zeros(rank_count + 1)?;
            for &item in &baskets.indices()[baskets.row_range(start).start..baskets.row_range(end - 1).end] {
                counts[item_ranks[item as usize] as usize] += 1;
            }
            counts.pop();
            Ok(BasketChunk { basket_indices: start..end, counts })
        })?;
        let mut counts: Vec<u32> = memory::zeros(rank_count)?;
        for chunk in &chunks {
            for (count, chunk_count) in counts.iter_mut().zip(&chunk.counts) {
                *count += chunk_count;
            }
        }
        let entry_count = counts.iter().map(|&count| count as usize).sum();
        Ok(RankedBaskets { baskets, items: item_order, item_ranks, chunks, basket_count, counts, entry_count })
    }

    /// Yields the ranks of a basket in no order, and the number of ranks for each item that has none.
    ///
    /// A caller can send those items to a spare slot, which saves a branch for each entry.
    #[inline(always)]
    pub fn iter_ranks(&self, basket_index: usize) -> impl Iterator<Item = usize> {
        let item_ranks = &self.item_ranks[..];
        self.baskets.row(basket_index).iter().map(move |&item| item_ranks[item as usize] as usize)
    }
}
