//! Scoring a few given items for each of many profiles.
//!
//! Summing a profile's rows writes every vote of every rated item. Here each row is instead expanded once for a block
//! of profiles, and each profile that has the row's item reads only its own candidates from it. A score gets the same
//! additions in the same order either way.

use super::votes::{Votes, unpack_inputs};
use crate::collections::csr::{compute_prefix_sums, split_at_ends};
use crate::collections::sparse_matrix::SparseVector;
use crate::error::Result;
use crate::runtime::job::Job;
use crate::runtime::memory;
use crate::runtime::simd::vectorized;

/// Expanding a row saves time only if about this many profiles of a block read it.
const MIN_READS_PER_ROW: usize = 4;
/// A block has about this many ratings for each item. A larger one would save little, and balance the threads worse.
const BLOCK_READS_PER_ROW: usize = 24;

/// The items to score for one profile.
pub(super) struct Request<'a> {
    pub profile: &'a SparseVector,
    pub items: &'a [u32],
}

/// One rating of a block.
#[derive(Clone, Copy, Default)]
struct Reader {
    request_index: usize,
    value: f64,
}

/// Returns the scores of all requests' items, concatenated; or `None` if summing each profile's rows is faster.
///
/// Every item must be below the number of items of `votes`.
pub(super) fn try_score_requests(job: &Job, votes: &Votes, requests: &[Request]) -> Result<Option<Vec<f32>>> {
    is_faster_by_item(job, votes, requests).then(|| score_requests(job, votes, requests)).transpose()
}

fn is_faster_by_item(job: &Job, votes: &Votes, requests: &[Request]) -> bool {
    let rating_count: usize = requests.iter().map(|request| request.profile.len()).sum();
    let candidate_count: usize = requests.iter().map(|request| request.items.len()).sum();
    let vote_count: usize = votes.iter_matrices().map(|(matrix, _)| matrix.values.len()).sum();
    let mean_row_length = vote_count / (votes.item_count() * votes.iter_matrices().count()).max(1);
    rating_count > MIN_READS_PER_ROW * votes.item_count() * job.thread_count()
        && candidate_count <= mean_row_length * requests.len()
}

fn score_requests(job: &Job, votes: &Votes, requests: &[Request]) -> Result<Vec<f32>> {
    let rating_count: usize = requests.iter().map(|request| request.profile.len()).sum();
    let block_count = (rating_count / (BLOCK_READS_PER_ROW * votes.item_count()).max(1)).max(1);
    let block_size = requests.len().div_ceil(block_count.next_multiple_of(job.thread_count())).max(1);
    let count_items = |block: &[Request]| block.iter().map(|request| request.items.len()).sum();
    let block_ends = compute_prefix_sums(requests.chunks(block_size).map(count_items));
    let score_count = block_ends.last().copied().unwrap_or(0);
    job.reserve(size_of::<f32>() * score_count)?;
    let mut scores = memory::zeros(score_count)?;

    let tasks = requests.chunks(block_size).zip(split_at_ends(&mut scores, block_ends.into_iter()));
    let cost = requests.iter().map(|request| request.profile.len() * request.items.len()).sum();
    let make_row = || memory::zeros(votes.item_count());
    job.map_with(tasks, cost, make_row, |dense_row, (block, scores)| {
        let reader_bytes = block.iter().map(|request| size_of::<Reader>() * request.profile.len()).sum();
        job.reserve(reader_bytes)?;
        vectorized!(job.simd_level, score_block(job, votes, block, dense_row, scores))?;
        job.release(reader_bytes);
        Ok(())
    })?;
    Ok(scores)
}

#[inline(always)]
fn score_block(job: &Job, votes: &Votes, block: &[Request], dense_row: &mut [f32], scores: &mut [f32]) -> Result<()> {
    let request_ends = compute_prefix_sums(block.iter().map(|request| request.items.len()));
    let mut scores_by_request = split_at_ends(scores, request_ends.into_iter());
    let (reader_ends, readers) = group_by_item(block, votes.item_count())?;
    let mut start = 0;
    for (rated_item, end) in reader_ends.into_iter().enumerate() {
        let readers = &readers[start..end];
        start = end;
        if readers.is_empty() {
            continue;
        }
        job.check_cancelled()?;
        for (matrix, input_index) in votes.iter_matrices() {
            let row = matrix.row(rated_item);
            for (&column, &weight) in row.indices.iter().zip(row.values) {
                dense_row[column as usize] = weight;
            }
            for reader in readers {
                let input = unpack_inputs(reader.value)[input_index];
                if input != 0.0 {
                    let items = block[reader.request_index].items;
                    add_gathered(scores_by_request[reader.request_index], items, dense_row, input);
                }
            }
            for &column in row.indices {
                dense_row[column as usize] = 0.0;
            }
        }
        for reader in readers {
            let vote = votes.compute_repeat_vote(rated_item, reader.value);
            if vote != 0.0 {
                let items = block[reader.request_index].items;
                for (score, &item) in scores_by_request[reader.request_index].iter_mut().zip(items) {
                    *score += if item == rated_item as u32 { vote } else { 0.0 };
                }
            }
        }
    }
    Ok(())
}

/// Returns the end of each item's readers, and the readers in the order of their items, by a counting sort.
fn group_by_item(block: &[Request], item_count: usize) -> Result<(Vec<usize>, Vec<Reader>)> {
    let mut positions: Vec<usize> = memory::zeros(item_count)?;
    for &item in block.iter().flat_map(|request| &request.profile.indices) {
        positions[item as usize] += 1;
    }
    let mut reader_count = 0;
    for position in &mut positions {
        reader_count += std::mem::replace(position, reader_count);
    }
    let mut readers = memory::with_capacity(reader_count)?;
    readers.resize(reader_count, Reader::default());
    for (request_index, request) in block.iter().enumerate() {
        for (item, value) in request.profile.iter() {
            readers[positions[item]] = Reader { request_index, value };
            positions[item] += 1;
        }
    }
    Ok((positions, readers))
}

/// Adds `factor` × `dense_row[item]` to the score of each of `items`.
#[inline(always)]
fn add_gathered(scores: &mut [f32], items: &[u32], dense_row: &[f32], factor: f32) {
    // The products and sums of a batch are vector operations, which leaves only two loads for each item.
    const BATCH_SIZE: usize = 8;
    let (item_batches, last_items) = items.as_chunks::<BATCH_SIZE>();
    let (score_batches, last_scores) = scores.as_chunks_mut::<BATCH_SIZE>();
    for (items, scores) in item_batches.iter().zip(score_batches) {
        let weights: [f32; BATCH_SIZE] = std::array::from_fn(|lane| dense_row[items[lane] as usize]);
        for lane in 0..BATCH_SIZE {
            scores[lane] += factor * weights[lane];
        }
    }
    for (&item, score) in last_items.iter().zip(last_scores) {
        *score += factor * dense_row[item as usize];
    }
}
