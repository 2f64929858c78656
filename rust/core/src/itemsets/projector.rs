//! Counting and projecting by row, for sparse data.

use crate::collections::csr::CsrBuf;
use crate::error::Result;
use crate::itemsets::database::iter_ranks_below;
use crate::runtime::memory;
use crate::runtime::simd::{SimdLevel, prefetch, vectorized};
use std::ops::Range;

/// Rows are copied in blocks of this many items, including the excess, because a loop over each would be mispredicted.
const BLOCK_SIZE: usize = 16;
/// How many rows ahead, and how many of its items, a row is prefetched. Selected rows are scattered over the database.
const PREFETCH_DISTANCE: usize = 12;
const PREFETCH_LENGTH: usize = 4 * BLOCK_SIZE;
/// Copying rows again is cheaper than renumbering their ends, if they are long and the range of items shrinks this much.
const MIN_TRUNCATED_ROW_LENGTH: usize = 2 * BLOCK_SIZE;
const MIN_TRUNCATION_RATIO: usize = 2;
/// The rows that are renumbered together, so that their scratch memory stays in the cache.
const RENUMBER_BATCH_ROWS: usize = 256;
/// Scanning all counters is faster than tracking the frequent ones, up to this many counters for each entry.
const MAX_SCAN_COUNTERS_PER_ENTRY: usize = 2;
/// Filling all counters with zeros is faster than clearing the used ones, up to this many counters for each entry.
const MAX_FILL_COUNTERS_PER_ENTRY: usize = 16;

/// Counts the items of selected rows, and then copies those rows with a subset of their items.
#[derive(Default)]
pub(crate) struct Projector {
    /// The items of the selected rows, concatenated.
    entries: Vec<u32>,
    row_ends: Vec<u32>,
    source_ranges: Vec<Range<usize>>,
    /// `entries` holds the items below this one.
    end_item: usize,
    /// By item, a count or a new number. All are zero between calls.
    item_slots: Vec<u32>,
    scratch: Vec<u32>,
    frequent_items: Vec<(usize, u32)>,
}

impl Projector {
    /// Selects the rows `row_indices`. Locating all of them before reading any lets their cache misses overlap.
    fn locate_rows(&mut self, rows: &CsrBuf, row_indices: &[u32]) -> Result<()> {
        let get_range = |&row: &u32| rows.indptr[row as usize] as usize..rows.indptr[row as usize + 1] as usize;
        self.source_ranges.clear();
        self.source_ranges.try_reserve(row_indices.len())?;
        self.source_ranges.extend(row_indices.iter().map(get_range));
        let max_entry_count: usize = self.source_ranges.iter().map(|range| range.end - range.start).sum();
        memory::grow_scratch(&mut self.entries, max_entry_count + 2 * BLOCK_SIZE)?;
        memory::reset_to_zeros(&mut self.row_ends, row_indices.len())
    }

    /// Copies the items below `end_item` of the selected rows to `entries`, and returns their number.
    #[inline(always)]
    fn gather_rows(&mut self, rows: &CsrBuf, end_item: u32) -> usize {
        let entries = &mut self.entries[..];
        let mut entry_count = 0;
        let mut later_ranges = self.source_ranges.iter().skip(PREFETCH_DISTANCE);
        for (&Range { mut start, end }, row_end) in self.source_ranges.iter().zip(&mut self.row_ends) {
            if let Some(later_range) = later_ranges.next() {
                prefetch(rows.indices.as_ptr().wrapping_add(later_range.start).cast::<[u32; PREFETCH_LENGTH]>());
            }
            loop {
                let Some(block) = rows.indices[start..].first_chunk::<BLOCK_SIZE>() else {
                    for item in iter_ranks_below(&rows.indices[start..end], end_item as usize) {
                        entries[entry_count] = item as u32;
                        entry_count += 1;
                    }
                    break;
                };
                entries[entry_count..][..BLOCK_SIZE].copy_from_slice(block);
                let copied_count = count_leading_below(block, end_item).min(end - start);
                start += BLOCK_SIZE;
                entry_count += copied_count;
                if copied_count < BLOCK_SIZE {
                    break;
                }
            }
            *row_end = entry_count as u32;
        }
        entry_count
    }

    /// Finds the items below `end_item` that occur in at least `min_count` of the rows `row_indices`.
    pub fn count(
        &mut self,
        simd_level: SimdLevel,
        rows: &CsrBuf,
        row_indices: &[u32],
        end_item: usize,
        min_count: u32,
    ) -> Result<()> {
        self.locate_rows(rows, row_indices)?;
        self.end_item = end_item;
        let entry_count = vectorized!(simd_level, self.gather_rows(rows, end_item as u32));
        memory::grow_scratch(&mut self.item_slots, end_item)?;
        memory::grow_scratch(&mut self.scratch, end_item + 1)?;
        let entries = &self.entries[..entry_count];
        let counts = &mut self.item_slots[..end_item];
        let frequent_items = &mut self.scratch[..];

        // Each loop writes every item and advances only past a frequent one, which avoids a branch.
        let mut frequent_count = 0;
        if end_item <= MAX_SCAN_COUNTERS_PER_ENTRY * entry_count {
            for &item in entries {
                counts[item as usize] += 1;
            }
            for (item, &count) in (0..).zip(&*counts) {
                frequent_items[frequent_count] = item;
                frequent_count += usize::from(count >= min_count);
            }
        } else {
            for &item in entries {
                counts[item as usize] += 1;
                frequent_items[frequent_count] = item;
                frequent_count += usize::from(counts[item as usize] == min_count);
            }
            frequent_items[..frequent_count].sort_unstable();
        }
        let attach_count = |&item: &u32| (item as usize, counts[item as usize]);
        self.frequent_items.clear();
        self.frequent_items.extend(frequent_items[..frequent_count].iter().map(attach_count));

        if end_item <= MAX_FILL_COUNTERS_PER_ENTRY * entry_count {
            counts.fill(0);
        } else {
            for &item in entries {
                counts[item as usize] = 0;
            }
        }
        Ok(())
    }

    /// Yields the `(item, count)` pairs that [`Self::count`] found, by ascending item.
    pub fn iter_frequent(&self) -> impl Iterator<Item = (usize, u32)> {
        self.frequent_items.iter().copied()
    }

    /// Drops from the selected `rows` the items from `end_item` on, if that speeds up [`Self::project`].
    pub fn truncate_rows(&mut self, simd_level: SimdLevel, rows: &CsrBuf, end_item: usize) {
        let entry_count = self.row_ends.last().map_or(0, |&row_end| row_end as usize);
        let are_rows_long = entry_count >= MIN_TRUNCATED_ROW_LENGTH * self.row_ends.len();
        if are_rows_long && MIN_TRUNCATION_RATIO * end_item <= self.end_item {
            vectorized!(simd_level, self.gather_rows(rows, end_item as u32));
        }
    }

    /// Copies the rows of the last [`Self::count`] to `output`, with only `items`, renumbered from 0.
    ///
    /// A row that is then shorter than `min_row_length` is dropped.
    pub fn project(&mut self, items: &[u32], min_row_length: usize, output: &mut CsrBuf) -> Result<()> {
        for (&item, number) in items.iter().zip(1..) {
            self.item_slots[item as usize] = number;
        }
        let entry_count = self.renumber_entries()?;
        for &item in items {
            self.item_slots[item as usize] = 0;
        }

        memory::reset_to_zeros(&mut output.indices, entry_count + BLOCK_SIZE)?;
        memory::reset_to_zeros(&mut output.indptr, self.row_ends.len() + 1)?;
        let entries = &self.entries[..];
        let mut start = 0;
        let mut output_row_count = 0;
        let mut output_length = 0;
        for &row_end in &self.row_ends {
            let end = row_end as usize;
            let row_length = end - start;
            output.indices[output_length..][..BLOCK_SIZE].copy_from_slice(&entries[start..][..BLOCK_SIZE]);
            if row_length > BLOCK_SIZE {
                output.indices[output_length..][..row_length].copy_from_slice(&entries[start..end]);
            }
            // The next row overwrites a dropped one, which avoids a branch.
            let added_row_count = usize::from(row_length >= min_row_length);
            output_length += added_row_count * row_length;
            output_row_count += added_row_count;
            output.indptr[output_row_count] = output_length as i64;
            start = end;
        }
        output.indices.truncate(output_length);
        output.indptr.truncate(output_row_count + 1);
        Ok(())
    }

    /// Compacts `entries` to the items that `item_slots` numbers from 1, and returns their number.
    ///
    /// One loop runs through a batch of rows, so that the end of each row costs no mispredicted branch.
    fn renumber_entries(&mut self) -> Result<usize> {
        let numbers = &self.item_slots[..];
        let entries = &mut self.entries[..];
        let mut batch_start = 0;
        let mut output_length = 0;
        for row_ends in self.row_ends.chunks_mut(RENUMBER_BATCH_ROWS) {
            let batch_length = row_ends[row_ends.len() - 1] as usize - batch_start;
            memory::grow_scratch(&mut self.scratch, batch_length + 1)?;
            let output_positions = &mut self.scratch[..=batch_length];
            for (position, output_position) in (batch_start..).zip(&mut output_positions[..batch_length]) {
                let number = numbers[entries[position] as usize];
                entries[output_length] = number.wrapping_sub(1);
                *output_position = output_length as u32;
                output_length += usize::from(number != 0);
            }
            output_positions[batch_length] = output_length as u32;
            for row_end in row_ends {
                *row_end = output_positions[*row_end as usize - batch_start];
            }
            batch_start += batch_length;
        }
        Ok(output_length)
    }
}

/// Counts the items at the start of `block` that are below `end_item`.
#[inline(always)]
fn count_leading_below(block: &[u32; BLOCK_SIZE], end_item: u32) -> usize {
    let mut lane_mask = 0u32;
    for (lane, &item) in block.iter().enumerate() {
        // AVX2 has only a signed comparison.
        lane_mask |= u32::from((item as i32) < end_item as i32) << lane;
    }
    lane_mask.trailing_ones() as usize
}
