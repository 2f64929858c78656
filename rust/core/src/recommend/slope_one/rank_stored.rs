//! Top-k lists from the stored tables.

use super::candidate_filter::CandidateFilter;
use super::model::{EncodedProfile, SlopeOne};
use super::table::TILES_PER_GROUP;
use super::tile::{LANES, TileSums};
use crate::collections::sparse_matrix::SparseVector;
use crate::error::{Error, Result};
use crate::recommend::query::Query;
use crate::recommend::top_k::{BlockSchedule, RankedLists, TopK, rank_in_blocks};
use crate::runtime::job::Job;
use crate::runtime::simd::vectorized;

/// More blocks balance the threads better, but each block reads the tables again.
const BLOCKS_PER_THREAD: usize = 4;
/// A larger block reuses each tile more often, but its profiles compete with the tile for the cache.
const MAX_BLOCK_SIZE: usize = 1024;

/// Ranks the items for each profile. The model must have tables.
pub(super) fn rank_stored(
    job: &Job,
    model: &SlopeOne,
    profiles: &[&SparseVector],
    query: &Query,
) -> Result<RankedLists> {
    let tile_count = model.item_count().div_ceil(LANES);
    let block_size = profiles.len().div_ceil(BLOCKS_PER_THREAD * job.thread_count()).clamp(1, MAX_BLOCK_SIZE);
    let cost = profiles.iter().map(|profile| (profile.len() + LANES) * tile_count).sum();
    let make_filter = || Ok(CandidateFilter::new(model, query));
    rank_in_blocks(job, profiles, query, BlockSchedule { block_size, cost }, make_filter, |filter, block, top_ks| {
        rank_block(job, model, filter, block, top_ks)
    })
}

/// Scores all `profiles` against each tile while that tile is in the cache.
///
/// The tiles of rare items come first. Their predictions are the most extreme, so they raise the cutoffs early, and the
/// bounds then exclude most other tiles.
fn rank_block(
    job: &Job,
    model: &SlopeOne,
    filter: &mut CandidateFilter,
    profiles: &[&SparseVector],
    top_ks: &mut [TopK],
) -> Result<()> {
    let tile_count = model.item_count().div_ceil(LANES);
    let encoded_profiles: Vec<EncodedProfile> = profiles.iter().map(|profile| filter.encode_profile(profile)).collect();
    let mut excess_bounds_by_profile = vec![[0.0; TILES_PER_GROUP]; profiles.len()];
    for tile_index in (0..tile_count).rev() {
        job.check_cancelled()?;
        vectorized!(job.simd_level, {
            let enters_group = tile_index + 1 == tile_count || (tile_index + 1) % TILES_PER_GROUP == 0;
            let group_index = tile_index / TILES_PER_GROUP;
            let block = encoded_profiles.iter().zip(profiles).zip(&mut *top_ks).zip(&mut excess_bounds_by_profile);
            for (((encoded_profile, profile), top_k), excess_bounds) in block {
                if enters_group {
                    top_k.truncate_to_limit();
                    *excess_bounds = [0.0; TILES_PER_GROUP];
                    for (table, rated_items) in model.tables.iter().zip(encoded_profile) {
                        let min_level = filter.compute_min_level(top_k);
                        table.add_excess_bounds(group_index, rated_items, min_level, excess_bounds);
                    }
                }
                if excess_bounds[tile_index % TILES_PER_GROUP] > 0.0 {
                    let mut sums = TileSums::ZERO;
                    for (table, rated_items) in model.tables.iter().zip(encoded_profile) {
                        let (cells, counts) = table.get_tile(tile_index);
                        sums.add_terms(cells, counts, rated_items);
                    }
                    filter.insert_tile(profile, tile_index, &sums, top_k)?;
                }
            }
            Ok::<(), Error>(())
        })?;
    }
    Ok(())
}
