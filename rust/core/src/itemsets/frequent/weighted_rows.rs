//! A node's baskets as column masks, of which equal ones are merged into one row with a weight.
//!
//! Rows are merged if they agree on the *key columns*. The merged row has the intersection of their masks, so on any
//! other column it still shows whether all of its baskets have that item (LCM ver. 3, Uno et al. 2005).

use super::column_mask::ColumnMask;
use crate::collections::bitset;
use crate::error::Result;
use crate::itemsets::hash_index::HASH_MULTIPLIER;
use crate::itemsets::tidsets::TidsetMatrix;
use crate::runtime::memory;
use crate::runtime::simd::{SimdLevel, vectorized};

/// The columns that one pass over the rows counts. Their sums fill two 256-bit registers.
const GROUP_COLUMN_COUNT: usize = 16;
/// The slots of the hash table for each row. A collision only leaves two equal rows unmerged.
const SLOTS_PER_ROW: usize = 4;

/// For each byte, one lane for each of its bits: all ones if the bit is set, otherwise zero.
static LANE_MASKS: [[u32; 8]; 256] = {
    let mut lane_masks = [[0; 8]; 256];
    let mut index = 0;
    while index < 8 * 256 {
        lane_masks[index / 8][index % 8] = (((index as u32 / 8) >> (index % 8)) & 1).wrapping_neg();
        index += 1;
    }
    lane_masks
};

/// In each method, `W` is the number of words in a mask. It must be the one that the rows were written with.
#[derive(Default, Clone)]
pub(super) struct WeightedRows {
    /// Both buffers only grow, so they may extend beyond the rows.
    mask_words: Vec<u64>,
    weights: Vec<u32>,
    row_count: usize,
}

impl WeightedRows {
    #[inline(always)]
    pub fn len(&self) -> usize {
        self.row_count
    }

    #[inline(always)]
    fn iter<const W: usize>(&self) -> impl Iterator<Item = (&[u64; W], u32)> {
        self.mask_words.as_chunks().0[..self.row_count].iter().zip(self.weights[..self.row_count].iter().copied())
    }

    /// Returns the masks and the weights of `capacity` rows, to be overwritten.
    #[inline(always)]
    fn reserve<const W: usize>(&mut self, capacity: usize) -> Result<(&mut [[u64; W]], &mut [u32])> {
        memory::grow_scratch(&mut self.mask_words, W * capacity)?;
        memory::grow_scratch(&mut self.weights, capacity)?;
        Ok((&mut self.mask_words.as_chunks_mut().0[..capacity], &mut self.weights[..capacity]))
    }

    /// Replaces the rows with those of `tidsets` that have one of the columns whose `counts` are given.
    ///
    /// It selects its own instruction set, so that it is not compiled again for each visitor.
    #[inline(never)]
    pub fn fill_from<const W: usize>(
        &mut self,
        simd_level: SimdLevel,
        tidsets: &TidsetMatrix,
        column_count: usize,
        counts: &[u32],
    ) -> Result<()> {
        vectorized!(simd_level, self.transpose_tidsets::<W>(tidsets, column_count, counts))
    }

    #[inline(always)]
    fn transpose_tidsets<const W: usize>(
        &mut self,
        tidsets: &TidsetMatrix,
        column_count: usize,
        counts: &[u32],
    ) -> Result<()> {
        let (masks, weights) = self.reserve::<W>(64 * tidsets.word_count + counts.len())?;
        let mut row_count = 0;
        for word_index in 0..tidsets.word_count {
            let mut blocks = [[0; 64]; W];
            let mut used_rows = 0;
            for (column, word) in blocks.as_flattened_mut()[..column_count].iter_mut().enumerate() {
                *word = tidsets.words[column * tidsets.word_count + word_index];
                used_rows |= if column < counts.len() { *word } else { 0 };
            }
            for block in &mut blocks {
                bitset::transpose_block(block);
            }
            for row in bitset::iter_word_ones(used_rows) {
                for index in 0..W {
                    masks[row_count][index] = blocks[index][row];
                }
                row_count += 1;
            }
        }
        weights[..row_count].fill(1);
        // A projection drops the rows of one item, which the counts include.
        for (column, &count) in counts.iter().enumerate() {
            masks[row_count] = ColumnMask::single(column).0;
            weights[row_count] = count - bitset::count_ones(tidsets.tidset(column));
            row_count += usize::from(weights[row_count] > 0);
        }
        self.row_count = row_count;
        Ok(())
    }

    #[inline(never)]
    pub fn copy_from<const W: usize>(&mut self, source: &Self) -> Result<()> {
        let (masks, weights) = self.reserve::<W>(source.row_count)?;
        masks.as_flattened_mut().copy_from_slice(&source.mask_words[..W * source.row_count]);
        weights.copy_from_slice(&source.weights[..source.row_count]);
        self.row_count = source.row_count;
        Ok(())
    }

    /// Replaces the rows with those of `source` that have `column`. Returns their total weight and their intersection.
    #[inline(always)]
    pub fn select_from<const W: usize>(&mut self, source: &Self, column: usize) -> Result<(u32, ColumnMask<W>)> {
        let (masks, weights) = self.reserve::<W>(source.row_count)?;
        let mut row_count = 0;
        for (mask, weight) in source.iter::<W>() {
            // The next row overwrites one without the column, which avoids a branch.
            masks[row_count] = *mask;
            weights[row_count] = weight;
            row_count += (mask[column / 64 % W] >> (column % 64)) as usize & 1;
        }
        self.row_count = row_count;
        let mut total_weight = 0;
        let mut intersection = !ColumnMask::EMPTY;
        for (&mask, weight) in self.iter() {
            total_weight += weight;
            intersection = intersection & ColumnMask(mask);
        }
        Ok((total_weight, intersection))
    }

    /// Replaces the rows with those of `source`, merged on `key_columns`.
    ///
    /// `slots` is a hash table of row indices. It is never cleared, since each index is checked against its row.
    #[inline(never)]
    pub fn merge_from<const W: usize>(
        &mut self,
        source: &Self,
        key_columns: ColumnMask<W>,
        slots: &mut Vec<u32>,
    ) -> Result<()> {
        let slot_count = (SLOTS_PER_ROW * source.row_count).next_power_of_two().max(2);
        let hash_shift = u64::BITS - slot_count.ilog2();
        memory::grow_scratch(slots, slot_count)?;
        let slots = &mut slots[..slot_count];
        let (masks, weights) = self.reserve::<W>(source.row_count)?;
        let mut row_count = 0;
        for (&mask, weight) in source.iter::<W>() {
            let key = ColumnMask(mask) & key_columns;
            let hash =
                key.0.iter().fold(0u64, |hash, word| (hash.rotate_left(32) ^ word).wrapping_mul(HASH_MULTIPLIER));
            let slot = &mut slots[(hash >> hash_shift) as usize];
            let index = *slot as usize;
            if index < row_count && ColumnMask(masks[index]) & key_columns == key {
                masks[index] = (ColumnMask(masks[index]) & ColumnMask(mask)).0;
                weights[index] += weight;
            } else {
                *slot = row_count as u32;
                masks[row_count] = mask;
                weights[row_count] = weight;
                row_count += 1;
            }
        }
        self.row_count = row_count;
        Ok(())
    }

    /// Returns those of `columns` whose rows weigh at least `min_count`, and writes these weights to `counts`.
    ///
    /// `counts` is indexed by column. Its other entries are unspecified.
    #[inline(always)]
    pub fn count_columns<const W: usize>(
        &self,
        columns: ColumnMask<W>,
        min_count: u32,
        counts: &mut Vec<u32>,
    ) -> ColumnMask<W> {
        counts.resize(64 * W, 0);
        let mut frequent_columns = ColumnMask::EMPTY;
        for word_index in 0..W {
            let mut remaining_columns = columns.0[word_index];
            while remaining_columns != 0 {
                let shift = (remaining_columns.trailing_zeros() as usize).min(64 - GROUP_COLUMN_COUNT);
                remaining_columns &= u64::MAX.unbounded_shl((shift + GROUP_COLUMN_COUNT) as u32);
                let mut sums = [[0u32; 8]; GROUP_COLUMN_COUNT / 8];
                for (mask, weight) in self.iter::<W>() {
                    let bytes = (mask[word_index] >> shift).to_le_bytes();
                    for (lanes, byte) in sums.iter_mut().zip(bytes) {
                        for (sum, lane_mask) in lanes.iter_mut().zip(&LANE_MASKS[usize::from(byte)]) {
                            *sum += lane_mask & weight;
                        }
                    }
                }
                let group_counts = &mut counts[64 * word_index + shift..][..GROUP_COLUMN_COUNT];
                group_counts.copy_from_slice(sums.as_flattened());
                let mut frequent_bits = 0u32;
                for (lane, &count) in group_counts.iter().enumerate() {
                    frequent_bits |= u32::from(count >= min_count) << lane;
                }
                frequent_columns.0[word_index] |= u64::from(frequent_bits) << shift;
            }
        }
        frequent_columns & columns
    }

    /// Returns the columns whose rows weigh at least 2. Unlike [`Self::count_columns`], it tests 64 at a time.
    #[inline(always)]
    pub fn find_repeated_columns<const W: usize>(&self) -> ColumnMask<W> {
        let mut seen_columns = ColumnMask::EMPTY;
        let mut repeated_columns = ColumnMask::EMPTY;
        for (&mask, weight) in self.iter() {
            let merged_columns = ColumnMask([u64::from(weight > 1).wrapping_neg(); W]);
            repeated_columns = repeated_columns | (ColumnMask(mask) & (seen_columns | merged_columns));
            seen_columns = seen_columns | ColumnMask(mask);
        }
        repeated_columns
    }
}
