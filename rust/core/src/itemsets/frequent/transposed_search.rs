//! The closed itemsets of a wide table, from a search over its baskets (after CARPENTER, Pan et al. 2003).
//!
//! The tidsets of the closed itemsets are the closed sets of the transposed table, whose search has far fewer columns.
//! It cannot prune by `min_count` or `max_length`, and it finds the tidsets in another order.

use super::binomial::count_subsets_by_size;
use super::collector::collect_itemsets;
use super::config::{ItemsetKind, SearchConfig};
use super::output::write_itemsets;
use super::root::Root;
use super::size_estimate::count_charged_items;
use super::strategy::Thresholds;
use crate::collections::csr::{CsrBuf, CsrView};
use crate::collections::{bitset, sort};
use crate::error::Result;
use crate::itemsets::counted::CountedItemsets;
use crate::itemsets::database::{TransactionDatabase, sort_by_frequency};
use crate::itemsets::memory_model::MemoryTracker;
use crate::itemsets::ranked_baskets::RankedBaskets;
use crate::itemsets::tidsets::TidsetMatrix;
use crate::runtime::job::Job;
use crate::runtime::memory;
use crate::runtime::simd::{prefetch, vectorized};

/// Tidsets are converted to itemsets on bitmaps, which must have at most this many bits for each entry.
const MAX_BITS_PER_ENTRY: usize = 32;
/// The infrequent tidsets may take at most this fraction of the memory budget.
const MAX_INFREQUENT_BUDGET_FRACTION: f64 = 0.25;
/// How many itemsets ahead one is prefetched, when they are read in sorted order.
const PREFETCH_DISTANCE: usize = 16;

/// Returns whether [`mine_transposed`] applies to a search, and is estimated to be faster than a search by item.
pub(super) fn should_transpose(
    job: &Job,
    baskets: &RankedBaskets,
    config: &SearchConfig,
    thresholds: &Thresholds,
) -> bool {
    let RankedBaskets { basket_count, entry_count, .. } = *baskets;
    let rank_count = baskets.counts.len();
    let is_applicable = config.kind == ItemsetKind::Closed
        && config.max_length >= rank_count
        && config.root_ranks.iter().copied().eq(0..rank_count as u32)
        && entry_count > 0;
    let is_wide = rank_count >= thresholds.min_transposed_aspect_ratio.saturating_mul(basket_count);
    if !is_applicable || !is_wide || basket_count * rank_count > MAX_BITS_PER_ENTRY * entry_count {
        return false;
    }
    // At worst every set of fewer than `min_count` baskets is closed, and is found in vain.
    let infrequent_sizes = count_subsets_by_size(basket_count, config.min_count as usize - 1);
    let infrequent_count: f64 = infrequent_sizes.map(|(_, subset_count)| subset_count).sum();
    let tidset_bytes = MemoryTracker::estimate_bytes(1.0, count_charged_items(config.min_count as usize));
    // A search by item at least counts the pairs of items in each basket.
    let pair_count = (entry_count as f64).powi(2) / basket_count as f64;
    infrequent_count * thresholds.infrequent_tidset_cost <= pair_count
        && infrequent_count * tidset_bytes <= MAX_INFREQUENT_BUDGET_FRACTION * job.remaining_bytes() as f64
}

/// Returns the closed itemsets in colexicographic order, with `output_ids[rank]` in place of each rank.
pub(super) fn mine_transposed(
    job: &Job,
    baskets: &RankedBaskets,
    config: &SearchConfig,
    output_ids: &[i32],
    thresholds: Thresholds,
) -> Result<CountedItemsets> {
    let database = TransactionDatabase::from_ranked_baskets(job, baskets)?;
    let transposed = database.tidsets.view(baskets.basket_count);
    let initial_bytes = job.remaining_bytes();
    let tidsets = mine_closed_tidsets(job, transposed, thresholds)?;
    // The charge for the itemsets replaces that for their tidsets.
    job.release(initial_bytes - job.remaining_bytes());
    let unsorted = intersect_baskets(job, transposed, tidsets, config.min_count as usize)?;

    // The lexicographic order of descending ranks is the colexicographic order.
    let itemsets = unsorted.itemsets.view(output_ids.len());
    let order = sort::argsort_rows(job, itemsets)?;
    let parts: Vec<_> = order.chunks(job.chunk_size(order.len())).collect();
    let get_size =
        |part: &&[u32]| (part.len(), part.iter().map(|&index| itemsets.row_range(index as usize).len()).sum());
    write_itemsets(job, &parts, get_size, |part, mut output| {
        vectorized!(job.simd_level, {
            for (position, &index) in part.iter().enumerate() {
                job.check_cancelled()?;
                if let Some(&later_index) = part.get(position + PREFETCH_DISTANCE) {
                    prefetch(itemsets.row(later_index as usize).as_ptr());
                    prefetch(&unsorted.counts[later_index as usize]);
                }
                let ids = itemsets.row(index as usize).iter().map(|&rank| output_ids[rank as usize]);
                output.push_extended_row(0..0, ids, unsorted.counts[index as usize]);
            }
            Ok(())
        })
    })
}

/// Returns the closed sets of baskets, each with the number of items that they share.
fn mine_closed_tidsets(job: &Job, transposed: CsrView, thresholds: Thresholds) -> Result<CountedItemsets> {
    let basket_lengths = transposed.count_column_entries()?;
    let basket_order = sort_by_frequency(&basket_lengths, |basket| basket_lengths[basket] > 0);
    let config = SearchConfig {
        item_order: &basket_order,
        root_ranks: &(0..basket_order.len() as u32).collect::<Vec<_>>(),
        kind: ItemsetKind::Closed,
        min_count: 1,
        max_length: basket_order.len(),
        is_limited: &vec![false; basket_order.len()],
        max_limited_items: 0,
    };
    let root = Root::build(job, RankedBaskets::new(job, transposed, &basket_order)?, &config, thresholds)?;
    collect_itemsets(job, root, &config, bytemuck::cast_slice(&basket_order))
}

/// Returns, for each of `tidsets` with at least `min_count` baskets, the descending ranks that these baskets share.
fn intersect_baskets(
    job: &Job,
    transposed: CsrView,
    tidsets: CountedItemsets,
    min_count: usize,
) -> Result<CountedItemsets> {
    let mut basket_bitmaps = TidsetMatrix::default();
    basket_bitmaps.fill_from(transposed)?;
    let tidset_count = tidsets.counts.len();
    let chunk_size = job.chunk_size(tidset_count);
    let cost = basket_bitmaps.word_count.saturating_mul(tidsets.itemsets.indices.len());
    let parts = job.map((0..tidset_count).step_by(chunk_size), cost, |start| {
        let indices = (start..tidset_count.min(start + chunk_size))
            .filter(|&index| tidsets.itemsets.row(index).len() >= min_count);
        let itemset_count = indices.clone().count();
        let entry_count = indices.clone().map(|index| tidsets.counts[index] as usize).sum();
        job.reserve(MemoryTracker::estimate_bytes(itemset_count as f64, count_charged_items(entry_count)) as usize)?;
        let mut itemsets =
            CsrBuf { indptr: memory::with_capacity(itemset_count + 1)?, indices: memory::with_capacity(entry_count)? };
        itemsets.indptr.push(0);
        let mut counts = memory::with_capacity(itemset_count)?;
        let mut shared_ranks = Vec::new();
        vectorized!(job.simd_level, {
            for index in indices {
                job.check_cancelled()?;
                let tidset = tidsets.itemsets.row(index);
                basket_bitmaps.tidset(tidset[0] as usize).clone_into(&mut shared_ranks);
                for &basket in &tidset[1..] {
                    bitset::combine(&mut shared_ranks, basket_bitmaps.tidset(basket as usize), |left, right| {
                        left & right
                    });
                }
                let row_start = itemsets.indices.len();
                append_ones(&shared_ranks, &mut itemsets.indices);
                itemsets.indices[row_start..].reverse();
                itemsets.indptr.push(itemsets.indices.len() as i64);
                counts.push(tidset.len() as u32);
            }
            Ok(CountedItemsets { itemsets, counts })
        })
    })?;
    drop(tidsets);
    CountedItemsets::concatenate(job, parts)
}

/// Appends the indices of the set bits of a sparse bitset, without a branch on each of its words.
#[inline(always)]
fn append_ones(words: &[u64], output: &mut Vec<u32>) {
    for (block_index, block) in words.chunks(64).enumerate() {
        let mut nonzero_words = 0;
        for (offset, &word) in block.iter().enumerate() {
            nonzero_words |= u64::from(word != 0) << offset;
        }
        for offset in bitset::iter_word_ones(nonzero_words) {
            for bit in bitset::iter_word_ones(block[offset]) {
                output.push((64 * (64 * block_index + offset) + bit) as u32);
            }
        }
    }
}
