//! Column counts over rows of bits. The counts are bit-sliced: plane `p` holds bit `p` of every count.

use crate::collections::bitset;
use crate::error::Result;
use crate::recommend::top_k::TopK;
use crate::runtime::memory;

/// The number of rows that one pass of the carry-save adder (Harley-Seal) adds.
pub(super) const BATCH_SIZE: usize = 8;
/// The adder always writes the planes of the ones, twos and fours.
const MIN_PLANE_COUNT: usize = 3;

/// A counter for each column of a bit matrix.
pub(super) struct BitSlicedCounter {
    /// The words in each plane.
    word_count: usize,
    /// Concatenated, least significant first.
    planes: Vec<u64>,
    /// One plane of scratch: the carries in `add_rows`, and the selected columns in `select_top_k`.
    scratch_plane: Vec<u64>,
}

/// Adds `a` and `b` to `sum` with a full adder at each bit, and returns the carries.
#[inline(always)]
fn add_carry_save(sum: &mut u64, a: u64, b: u64) -> u64 {
    let parity = a ^ b;
    let carry = (a & b) | (parity & *sum);
    *sum ^= parity;
    carry
}

/// Adds `rows` to the three lowest planes, and overwrites `eights` with the carries.
///
/// This is not a method, because separate slice arguments tell the compiler that the planes do not alias.
#[inline(always)]
fn add_batch(rows: [&[u64]; BATCH_SIZE], ones: &mut [u64], twos: &mut [u64], fours: &mut [u64], eights: &mut [u64]) {
    // Slicing everything to one length removes the bounds checks from the loop.
    let word_count = eights.len();
    let ones = &mut ones[..word_count];
    let twos = &mut twos[..word_count];
    let fours = &mut fours[..word_count];
    let [a, b, c, d, e, f, g, h] = rows;
    let [a, b, c, d] = [&a[..word_count], &b[..word_count], &c[..word_count], &d[..word_count]];
    let [e, f, g, h] = [&e[..word_count], &f[..word_count], &g[..word_count], &h[..word_count]];
    for index in 0..word_count {
        let ones_word = &mut ones[index];
        let twos_word = &mut twos[index];
        let twos_ab = add_carry_save(ones_word, a[index], b[index]);
        let twos_cd = add_carry_save(ones_word, c[index], d[index]);
        let twos_ef = add_carry_save(ones_word, e[index], f[index]);
        let twos_gh = add_carry_save(ones_word, g[index], h[index]);
        let fours_abcd = add_carry_save(twos_word, twos_ab, twos_cd);
        let fours_efgh = add_carry_save(twos_word, twos_ef, twos_gh);
        eights[index] = add_carry_save(&mut fours[index], fours_abcd, fours_efgh);
    }
}

impl BitSlicedCounter {
    /// Creates a counter for rows of `word_count` words. Call [`Self::reset`] before adding rows.
    pub fn new(word_count: usize) -> Result<Self> {
        Ok(BitSlicedCounter { word_count, planes: Vec::new(), scratch_plane: memory::zeros(word_count)? })
    }

    /// Zeroes the counts, and allocates enough planes to count up to `row_count`.
    pub fn reset(&mut self, row_count: usize) {
        let plane_count = (row_count.bit_width() as usize).max(MIN_PLANE_COUNT);
        self.planes.clear();
        self.planes.resize(self.word_count * plane_count, 0);
    }

    /// Adds the first `word_count` words of each row to the counts.
    #[inline(always)]
    pub fn add_rows(&mut self, rows: [&[u64]; BATCH_SIZE]) {
        let (ones, higher_planes) = self.planes.split_at_mut(self.word_count);
        let (twos, higher_planes) = higher_planes.split_at_mut(self.word_count);
        let (fours, higher_planes) = higher_planes.split_at_mut(self.word_count);
        let carries = &mut self.scratch_plane;
        add_batch(rows, ones, twos, fours, carries);
        for plane in higher_planes.chunks_exact_mut(self.word_count) {
            for (sum, carry) in plane.iter_mut().zip(carries.iter_mut()) {
                // A half adder: both outputs depend on both inputs.
                (*sum, *carry) = (*sum ^ *carry, *sum & *carry);
            }
        }
    }

    /// Returns the count of `column`.
    #[inline(always)]
    pub fn get_count(&self, column: usize) -> u32 {
        let planes = self.planes.chunks_exact(self.word_count).rev();
        planes.fold(0, |count, plane| count << 1 | u32::from(bitset::contains(plane, column)))
    }

    /// Inserts into `top_k` the columns of `eligible_mask` with the highest positive counts. Overwrites the mask.
    ///
    /// This is a radix select from the most significant plane down, so it never decodes the counts of other columns.
    #[inline(always)]
    pub fn select_top_k(&mut self, eligible_mask: &mut [u64], top_k: &mut TopK) -> Result<()> {
        // In the planes so far, the count of every column in `tied_mask` has the bits of `tied_count`.
        let tied_mask = eligible_mask;
        let mut tied_count = 0;
        let mut remaining_length = top_k.limit;
        let selected_mask = &mut self.scratch_plane;
        selected_mask.fill(0);
        for plane in self.planes.chunks_exact(self.word_count).rev() {
            let higher_column_count = bitset::intersection_count(tied_mask, plane) as usize;
            tied_count <<= 1;
            if higher_column_count >= remaining_length {
                // The columns with this bit fill the list, so the others are out.
                tied_count |= 1;
                bitset::combine(tied_mask, plane, |tied, bits| tied & bits);
            } else {
                // All columns with this bit are in the list, and the others compete for the rest of it.
                remaining_length -= higher_column_count;
                for ((selected, tied), bits) in selected_mask.iter_mut().zip(tied_mask.iter_mut()).zip(plane) {
                    (*selected, *tied) = (*selected | (*tied & bits), *tied & !bits);
                }
            }
        }
        for column in bitset::iter_ones(&self.scratch_plane) {
            top_k.insert(column, f64::from(self.get_count(column)))?;
        }
        if tied_count > 0 {
            bitset::iter_ones(tied_mask).try_for_each(|column| top_k.insert(column, f64::from(tied_count)))?;
        }
        Ok(())
    }
}
