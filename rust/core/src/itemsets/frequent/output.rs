//! Writing itemsets directly to their final position in the result, each as an earlier row with more ids.

use crate::collections::csr::{CsrBuf, compute_prefix_sums, split_at_ends};
use crate::error::Result;
use crate::itemsets::counted::CountedItemsets;
use crate::runtime::job::Job;
use crate::runtime::memory;
use std::ops::Range;

/// A row of up to this many ids is written as one vector. They fill a 512-bit register.
const LANE_COUNT: usize = 16;
/// The scheduling costs of writing one id and one itemset.
const ENTRY_COST: usize = 2;
const ITEMSET_COST: usize = 32;

type Lanes = [i32; LANE_COUNT];

/// Allocates a result, and calls `write_part` in parallel to fill one chunk of it for each of `parts`.
///
/// `get_size` returns the number of itemsets of a part, and the sum of their lengths.
pub(super) fn write_itemsets<P: Sync>(
    job: &Job,
    parts: &[P],
    get_size: impl Fn(&P) -> (usize, usize),
    write_part: impl Fn(&P, OutputChunk) -> Result<()> + Sync,
) -> Result<CountedItemsets> {
    let sizes: Vec<_> = parts.iter().map(get_size).collect();
    let itemset_ends = compute_prefix_sums(sizes.iter().map(|&(itemset_count, _)| itemset_count));
    let entry_ends = compute_prefix_sums(sizes.iter().map(|&(_, entry_count)| entry_count));
    let itemset_count = itemset_ends.last().copied().unwrap_or(0);
    let entry_count = entry_ends.last().copied().unwrap_or(0);
    let mut indptr = memory::zeros(itemset_count + 1)?;
    let mut indices = memory::zeros::<u32>(entry_count)?;
    let mut counts = memory::zeros(itemset_count)?;

    let row_end_chunks = split_at_ends(&mut indptr[1..], itemset_ends.iter().copied());
    let entry_chunks = split_at_ends(bytemuck::cast_slice_mut(&mut indices), entry_ends.iter().copied());
    let count_chunks = split_at_ends(&mut counts, itemset_ends.iter().copied());
    let chunks = row_end_chunks.into_iter().zip(entry_chunks).zip(count_chunks);
    let outputs = chunks.zip(&entry_ends).map(|(((row_ends, entries), counts), entry_end)| {
        let entry_offset = (entry_end - entries.len()) as i64;
        OutputChunk { row_ends, entries, counts, row_count: 0, entry_count: 0, entry_offset }
    });

    // The largest parts tend to come last, and should start first.
    let tasks = parts.iter().zip(outputs).rev();
    job.map(tasks, ENTRY_COST * entry_count + ITEMSET_COST * itemset_count, |(part, output)| write_part(part, output))?;
    Ok(CountedItemsets { itemsets: CsrBuf { indptr, indices }, counts })
}

/// A row of an [`OutputChunk`].
#[derive(Clone, Copy)]
pub(super) struct WrittenRow {
    start: usize,
    pub length: usize,
    /// A copy of the first ids, since loading them from the output right after the store would stall the processor.
    lanes: Lanes,
}

impl WrittenRow {
    pub const EMPTY: WrittenRow = WrittenRow { start: 0, length: 0, lanes: [0; LANE_COUNT] };
}

/// The part of the result that one task fills.
pub(super) struct OutputChunk<'a> {
    /// The end of each row in the whole result.
    row_ends: &'a mut [i64],
    entries: &'a mut [i32],
    counts: &'a mut [u32],
    /// The numbers of rows and entries that are written so far.
    pub row_count: usize,
    pub entry_count: usize,
    /// The position of `entries` in the whole result.
    entry_offset: i64,
}

impl OutputChunk<'_> {
    /// Appends `parent_row` with `output_id` inserted, and returns the new row.
    #[inline(always)]
    pub fn push_child_row(&mut self, parent_row: &WrittenRow, output_id: i32, count: u32) -> WrittenRow {
        let lanes = insert_output_id(shift_lanes(parent_row.lanes), parent_row.lanes, parent_row.length, output_id);
        let child_row = WrittenRow { start: self.entry_count, length: parent_row.length + 1, lanes };
        self.push_row(parent_row.start, parent_row.length, output_id, count, Some(lanes));
        child_row
    }

    /// Appends each row from `first_row` on again with `output_id` added, unless it already has `max_length` ids.
    #[inline(always)]
    pub fn repeat_rows(&mut self, first_row: usize, first_entry: usize, output_id: i32, max_length: usize) {
        let mut start = first_entry;
        for row_index in first_row..self.row_count {
            let end = (self.row_ends[row_index] - self.entry_offset) as usize;
            let length = end - start;
            if length < max_length {
                self.push_repeated_row(start, length, output_id, self.counts[row_index]);
            }
            start = end;
        }
    }

    /// Appends the earlier row of `length` entries at `start`, with `output_id` inserted.
    #[inline(always)]
    fn push_repeated_row(&mut self, start: usize, length: usize, output_id: i32, count: u32) {
        // A load gives `None` at either edge of the chunk.
        let load_lanes = |offset: usize| self.entries.get(offset..)?.first_chunk::<LANE_COUNT>().copied();
        let loaded_lanes = load_lanes(start.wrapping_sub(1)).zip(load_lanes(start));
        let new_lanes =
            loaded_lanes.map(|(shifted_lanes, lanes)| insert_output_id(shifted_lanes, lanes, length, output_id));
        self.push_row(start, length, output_id, count, new_lanes);
    }

    /// Appends the row of `length` entries at `start`, with `output_id` inserted.
    ///
    /// `new_lanes` holds the first ids of the new row, if the caller could compute them.
    #[inline(always)]
    fn push_row(&mut self, start: usize, length: usize, output_id: i32, count: u32, new_lanes: Option<Lanes>) {
        if let Some(new_lanes) = new_lanes.filter(|_| length < LANE_COUNT)
            && let Some(destination) = self.entries[self.entry_count..].first_chunk_mut()
        {
            // Later rows overwrite the excess lanes.
            *destination = new_lanes;
        } else {
            let position =
                self.entries[start..start + length].partition_point(|&other_output_id| other_output_id < output_id);
            self.entries.copy_within(start..start + position, self.entry_count);
            self.entries[self.entry_count + position] = output_id;
            self.entries.copy_within(start + position..start + length, self.entry_count + position + 1);
        }
        self.end_row(length + 1, count);
    }

    /// Appends the earlier row at `base_range` with `output_ids` inserted, and returns the range of the new row.
    #[inline(always)]
    pub fn push_extended_row(
        &mut self,
        base_range: Range<usize>,
        output_ids: impl ExactSizeIterator<Item = i32>,
        count: u32,
    ) -> Range<usize> {
        let start = self.entry_count;
        let length = base_range.len() + output_ids.len();
        let remaining_length = self.entries.len() - start;
        if length <= LANE_COUNT && LANE_COUNT <= remaining_length {
            self.write_as_vector::<LANE_COUNT>(base_range, output_ids);
        } else if length <= 2 * LANE_COUNT && 2 * LANE_COUNT <= remaining_length {
            self.write_as_vector::<{ 2 * LANE_COUNT }>(base_range, output_ids);
        } else {
            self.entries.copy_within(base_range.clone(), start);
            for (entry, output_id) in self.entries[start + base_range.len()..].iter_mut().zip(output_ids) {
                *entry = output_id;
            }
            self.entries[start..start + length].sort_unstable();
        }
        self.end_row(length, count);
        start..start + length
    }

    /// Writes the entries of [`Self::push_extended_row`] as `N` lanes. Later rows overwrite the excess ones.
    #[inline(always)]
    fn write_as_vector<const N: usize>(&mut self, base_range: Range<usize>, output_ids: impl Iterator<Item = i32>) {
        let mut lanes = [0; N];
        lanes.copy_from_slice(&self.entries[base_range.start..][..N]);
        for (length, output_id) in (base_range.len()..).zip(output_ids) {
            lanes = insert_output_id(shift_lanes(lanes), lanes, length, output_id);
        }
        self.entries[self.entry_count..][..N].copy_from_slice(&lanes);
    }

    /// Completes a row whose `length` entries are written.
    #[inline(always)]
    fn end_row(&mut self, length: usize, count: u32) {
        self.entry_count += length;
        self.row_ends[self.row_count] = self.entry_offset + self.entry_count as i64;
        self.counts[self.row_count] = count;
        self.row_count += 1;
    }
}

/// Returns the predecessor of each lane. The first is unspecified.
#[inline(always)]
fn shift_lanes<const N: usize>(lanes: [i32; N]) -> [i32; N] {
    std::array::from_fn(|lane| lanes[lane.saturating_sub(1)])
}

/// Inserts `output_id` into the first `length` of the sorted `lanes`. `shifted_lanes` holds each lane's predecessor.
///
/// Each new lane is the median of the id, the old lane and its predecessor, which vectorizes without branches.
#[inline(always)]
fn insert_output_id<const N: usize>(
    shifted_lanes: [i32; N],
    lanes: [i32; N],
    length: usize,
    output_id: i32,
) -> [i32; N] {
    let mut new_lanes = [0; N];
    for lane in 0..N {
        let lower_bound = if lane == 0 { i32::MIN } else { shifted_lanes[lane] };
        // Compared as `i32`, so that the mask has the width of the ids.
        let upper_bound = if (lane as i32) < length as i32 { lanes[lane] } else { i32::MAX };
        new_lanes[lane] = output_id.min(upper_bound).max(lower_bound);
    }
    new_lanes
}
