//! Top-k lists without stored tables: by rows for a few profiles, and by tiles for many.

use super::candidate_filter::CandidateFilter;
use super::difference_row::DifferenceRow;
use super::model::{EncodedProfile, SlopeOne};
use super::sparse_tile::SparseTile;
use super::tile::{DEVIATION_OFFSET, LANES, RatedItem, TileSums};
use crate::collections::sparse_matrix::SparseVector;
use crate::error::Result;
use crate::recommend::query::Query;
use crate::recommend::top_k::{BlockSchedule, RankedLists, TopK, rank_in_blocks};
use crate::runtime::job::Job;
use crate::runtime::memory;
use crate::runtime::simd::vectorized;

/// The estimated steps for each rating difference that is added to a row.
const DIFFERENCE_COST: usize = 20;
/// The estimated steps to score one rated item against one tile.
const TILE_ROW_COST: usize = 4;
/// The cost of a stage that always runs on all threads.
const ALWAYS_PARALLEL_COST: usize = usize::MAX;
/// More tiles in a round balance the threads better, and need more memory.
const TILES_PER_THREAD: usize = 2;
/// A larger block reuses each tile more often while it is in the cache, but leaves fewer tasks to balance.
const MIN_BLOCK_SIZE: usize = 256;
/// A round first computes its tiles, and then scores the profiles.
const STAGES_PER_ROUND: usize = 2;

/// Ranks the items for each profile, by the method with the lower estimated cost.
pub(super) fn rank_on_demand(
    job: &Job,
    model: &SlopeOne,
    profiles: &[&SparseVector],
    query: &Query,
) -> Result<RankedLists> {
    let cost_by_rows = estimate_cost_by_rows(model, profiles);
    if cost_by_rows <= estimate_cost_by_tiles(model, profiles) {
        let schedule = BlockSchedule { block_size: job.chunk_size(profiles.len()), cost: cost_by_rows };
        let make_scratch = || RowScratch::new(model, query);
        rank_in_blocks(job, profiles, query, schedule, make_scratch, |scratch, block, top_ks| {
            for (profile, top_k) in block.iter().zip(top_ks) {
                rank_by_rows(job, model, profile, scratch, top_k)?;
            }
            Ok(())
        })
    } else {
        // A single block on the calling thread, because `rank_by_tiles` parallelizes each round itself.
        let schedule = BlockSchedule { block_size: profiles.len().max(1), cost: 0 };
        let make_scratch = || Ok(());
        rank_in_blocks(job, profiles, query, schedule, make_scratch, |(), block, top_ks| {
            rank_by_tiles(job, model, block, query, top_ks)
        })
    }
}

/// Ranking by rows computes an item's row once for each profile that has rated it.
fn estimate_cost_by_rows(model: &SlopeOne, profiles: &[&SparseVector]) -> usize {
    let rated_items = profiles.iter().flat_map(|profile| &profile.indices);
    // An item that was added after the fit has no estimate.
    rated_items.map(|&item| DIFFERENCE_COST * model.row_costs.get(item as usize).unwrap_or(&1)).sum()
}

/// Ranking by tiles computes every row once, and scores every rating against every tile.
fn estimate_cost_by_tiles(model: &SlopeOne, profiles: &[&SparseVector]) -> usize {
    let difference_count: usize = model.row_costs.iter().sum();
    let rating_count: usize = profiles.iter().map(|profile| profile.len()).sum();
    let tile_count = model.item_count().div_ceil(LANES);
    DIFFERENCE_COST * difference_count + TILE_ROW_COST * rating_count * tile_count
}

/// One thread's buffers for [`rank_by_rows`].
struct RowScratch<'a> {
    filter: CandidateFilter<'a>,
    differences: DifferenceRow,
    /// By item, `[Σ weight × term, Σ weight]`. All are 0 between profiles.
    sums: Vec<[f64; 2]>,
}

impl<'a> RowScratch<'a> {
    fn new(model: &'a SlopeOne, query: &'a Query<'a>) -> Result<Self> {
        Ok(RowScratch {
            filter: CandidateFilter::new(model, query),
            differences: DifferenceRow::new(model.item_count())?,
            sums: memory::allocate_lazy_zeros(model.item_count())?,
        })
    }
}

/// Computes the row of each item in `profile`, and accumulates the predictions of the items in those rows.
fn rank_by_rows(
    job: &Job,
    model: &SlopeOne,
    profile: &SparseVector,
    scratch: &mut RowScratch,
    top_k: &mut TopK,
) -> Result<()> {
    let RowScratch { filter, differences, sums } = scratch;
    let mut predicted_items = Vec::new();
    for (polarity, rated_items) in filter.encode_profile(profile).into_iter().enumerate() {
        for rated_item in rated_items {
            job.check_cancelled()?;
            model.compute_row(polarity, rated_item.row as usize, differences);
            let rating_level = rated_item.offset_level + DEVIATION_OFFSET;
            for (item, sum, count) in differences.iter() {
                let [weighted_sum, total_weight] = &mut sums[item];
                if *total_weight == 0.0 {
                    predicted_items.push(item);
                }
                let weight = model.get_term_weight(count);
                // The row has dev(rated item, item), which is the negative of the deviation in the term.
                let term = rating_level - model.fixed_point.quantize_deviation(sum, count);
                *weighted_sum += weight * f64::from(term);
                *total_weight += weight;
            }
        }
    }
    predicted_items.into_iter().try_for_each(|item| {
        let [weighted_sum, total_weight] = std::mem::take(&mut sums[item]);
        filter.insert_item(profile, item, weighted_sum / total_weight, top_k)
    })
}

/// Works in rounds, rare items first: computes a few tiles, and then scores every profile against them.
fn rank_by_tiles(
    job: &Job,
    model: &SlopeOne,
    profiles: &[&SparseVector],
    query: &Query,
    top_ks: &mut [TopK],
) -> Result<()> {
    let polarity_count = model.scheme.polarity_count();
    let block_size = job.chunk_size(profiles.len()).max(MIN_BLOCK_SIZE);
    let encoded_profiles: Vec<EncodedProfile> =
        profiles.iter().map(|profile| model.encode_profile(profile, query.neutral_rating)).collect();
    let max_profile_length = profiles.iter().map(|profile| profile.len()).max().unwrap_or(0);
    let make_scratch = || Ok((CandidateFilter::new(model, query), vec![RatedItem::default(); max_profile_length]));

    let tile_columns: Vec<(usize, &[u32])> = model.item_order.chunks(LANES).enumerate().rev().collect();
    let tiles_per_round = TILES_PER_THREAD * job.thread_count();
    let rounds = tile_columns.chunks(tiles_per_round);
    let stage_count = STAGES_PER_ROUND * rounds.len();
    // By tile of the round, and then by polarity.
    let mut tiles: Vec<SparseTile> =
        (0..tiles_per_round * polarity_count).map(|_| SparseTile::new(model.item_count())).collect::<Result<_>>()?;

    for (round_index, round_columns) in rounds.enumerate() {
        job.set_stage(STAGES_PER_ROUND * round_index, stage_count);
        let round_tiles = &mut tiles[..round_columns.len() * polarity_count];
        job.map(round_tiles.iter_mut().enumerate(), ALWAYS_PARALLEL_COST, |(index, tile)| {
            let (_, column_items) = round_columns[index / polarity_count];
            tile.fill(model, index % polarity_count, column_items)
        })?;

        job.set_stage(STAGES_PER_ROUND * round_index + 1, stage_count);
        let profile_blocks = encoded_profiles.chunks(block_size).zip(profiles.chunks(block_size));
        let blocks = profile_blocks.zip(top_ks.chunks_mut(block_size));
        job.map_with(blocks, ALWAYS_PARALLEL_COST, make_scratch, |(filter, buffer), block| {
            let ((encoded_profiles, profiles), top_ks) = block;
            vectorized!(job.simd_level, {
                for (polarity_tiles, &(tile_index, _)) in round_tiles.chunks(polarity_count).zip(round_columns) {
                    for ((encoded_profile, profile), top_k) in encoded_profiles.iter().zip(profiles).zip(&mut *top_ks) {
                        // The sums are zeroed only if the profile has a row in the tile.
                        let mut sums = None;
                        for (tile, rated_items) in polarity_tiles.iter().zip(encoded_profile) {
                            let selected_items = tile.select_rows(rated_items, buffer);
                            if !selected_items.is_empty() {
                                sums.get_or_insert(TileSums::ZERO).add_terms(&tile.cells, &tile.counts, selected_items);
                            }
                        }
                        if let Some(sums) = &sums {
                            filter.insert_tile(profile, tile_index, sums, top_k)?;
                        }
                    }
                }
                Ok(())
            })
        })?;
    }
    Ok(())
}
