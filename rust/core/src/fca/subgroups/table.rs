//! A table whose values are bins, as bitmaps that give the objects of any interval in two operations.

use crate::collections::bitset;
use crate::collections::csr::CsrView;
use crate::error::{Result, ensure_indices, ensure_length, ensure_structure};
use crate::runtime::job::Job;
use crate::runtime::memory::{self, CacheAligned};
use std::ops::Range;

/// The input of a search. Bins are numbered through all attributes.
#[derive(Clone, Copy)]
pub struct BinnedTable<'a> {
    /// For each attribute, the objects that have a value.
    pub columns: CsrView<'a>,
    /// The bin of each entry of `columns`, counted from its attribute's first.
    pub bins: &'a [u32],
    /// Each attribute's first bin, and then the number of bins.
    pub attribute_starts: &'a [u32],
    /// For each attribute, whether a condition may span several bins.
    pub is_ordered: &'a [bool],
    /// For each object, whether it has the target.
    pub is_positive: &'a [bool],
}

/// An inclusive range of one attribute's bins.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Condition {
    pub low: u32,
    pub high: u32,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) struct Counts {
    pub positive: u32,
    pub negative: u32,
}

impl Counts {
    pub fn total(self) -> u32 {
        self.positive + self.negative
    }
}

pub(super) struct Attribute {
    pub bins: Range<usize>,
    pub is_ordered: bool,
    /// The number of positive objects that have a value.
    pub positive_count: u32,
}

/// In each bitmap, the words of the positive objects come before those of the negative ones.
pub(super) struct BitmapTable {
    /// By ascending number of conditions, since the last attribute of a pattern needs no bitmap for each of them.
    pub attributes: Vec<Attribute>,
    pub totals: Counts,
    pub positive_word_count: usize,
    pub word_count: usize,
    pub bin_positive_counts: Vec<u32>,
    /// Row 0 is empty. Row `bin + 1` has that bin's objects and, in an ordered attribute, those of all lower bins.
    bitmaps: CacheAligned<u64>,
    /// For each bin, the row of `bitmaps` with the objects below it.
    rows_below: Vec<usize>,
}

impl BitmapTable {
    pub fn new(job: &Job, input: BinnedTable) -> Result<Self> {
        let BinnedTable { columns, bins: entry_bins, attribute_starts, is_ordered, is_positive } = input;
        ensure_length("bins", entry_bins.len(), columns.indices().len())?;
        ensure_length("attribute_starts", attribute_starts.len(), columns.row_count() + 1)?;
        ensure_length("is_ordered", is_ordered.len(), columns.row_count())?;
        ensure_length("is_positive", is_positive.len(), columns.column_count())?;
        ensure_structure(attribute_starts.is_sorted(), "attribute_starts", "ascending")?;
        let bin_count = attribute_starts[columns.row_count()] as usize;

        let positive_count = is_positive.iter().filter(|&&flag| flag).count();
        let negative_count = is_positive.len() - positive_count;
        let positive_word_count = bitset::word_count(positive_count);
        let word_count = positive_word_count + bitset::word_count(negative_count);
        job.reserve(size_of::<u64>() * ((bin_count + 1) * (word_count + 2) + is_positive.len()))?;
        let object_bits = assign_object_bits(is_positive, 64 * positive_word_count)?;

        let mut attributes = Vec::new();
        let mut bitmaps = CacheAligned::new((bin_count + 1) * word_count, memory::zeros)?;
        let mut rows_below = memory::zeros(bin_count)?;
        let mut bin_positive_counts: Vec<u32> = memory::zeros(bin_count)?;
        for (index, (&[start, end], &is_ordered)) in attribute_starts.array_windows().zip(is_ordered).enumerate() {
            job.check_cancelled()?;
            let bins = start as usize..end as usize;
            let offsets = &entry_bins[columns.row_range(index)];
            ensure_indices("bins", offsets, bins.len())?;
            let rows = &mut bitmaps[(bins.start + 1) * word_count..(bins.end + 1) * word_count];
            for (&object, &offset) in columns.row(index).iter().zip(offsets) {
                bitset::insert(rows, 64 * word_count * offset as usize + object_bits[object as usize]);
            }
            for (offset, bin) in bins.clone().enumerate() {
                let (lower_rows, row) = rows[..(offset + 1) * word_count].split_at_mut(offset * word_count);
                bin_positive_counts[bin] = bitset::count_ones(&row[..positive_word_count]);
                if is_ordered && offset > 0 {
                    rows_below[bin] = bin;
                    bitset::combine(row, &lower_rows[(offset - 1) * word_count..], |left, right| left | right);
                }
            }
            let positive_count = bin_positive_counts[bins.clone()].iter().sum();
            attributes.push(Attribute { bins, is_ordered, positive_count });
        }
        attributes.sort_by_key(|attribute| (attribute.is_ordered, attribute.bins.len()));
        let totals = Counts { positive: positive_count as u32, negative: negative_count as u32 };
        Ok(BitmapTable {
            attributes,
            totals,
            positive_word_count,
            word_count,
            bin_positive_counts,
            bitmaps,
            rows_below,
        })
    }

    /// Returns the weighted relative accuracy times the squared number of objects, which is an integer.
    #[inline(always)]
    pub fn compute_quality(&self, counts: Counts) -> i64 {
        i64::from(counts.positive) * i64::from(self.totals.negative)
            - i64::from(counts.negative) * i64::from(self.totals.positive)
    }

    /// Returns the objects of `bin` and, in an ordered attribute, of all lower bins.
    #[inline(always)]
    pub fn get_objects_up_to(&self, bin: usize) -> &[u64] {
        self.get_row(bin + 1)
    }

    /// Removes from `extent` the objects that do not meet `condition`.
    #[inline(always)]
    pub fn restrict(&self, extent: &mut [u64], condition: Condition) {
        let included = self.get_objects_up_to(condition.high as usize);
        let excluded = self.get_row(self.rows_below[condition.low as usize]);
        for ((word, included), excluded) in extent.iter_mut().zip(included).zip(excluded) {
            *word &= included & !excluded;
        }
    }

    /// Whether `extent` has a positive object in the lowest bin of `condition`, and one in the highest.
    #[inline(always)]
    pub fn is_tight(&self, extent: &[u64], condition: Condition) -> bool {
        let positives = &extent[..self.positive_word_count];
        let Condition { low, high } = condition;
        low == high
            || !(bitset::is_disjoint(positives, self.get_objects_up_to(low as usize))
                || bitset::is_subset(positives, self.get_objects_up_to(high as usize - 1)))
    }

    #[inline(always)]
    pub fn count_objects(&self, extent: &[u64]) -> Counts {
        let (positives, negatives) = extent.split_at(self.positive_word_count);
        Counts { positive: bitset::count_ones(positives), negative: bitset::count_ones(negatives) }
    }

    /// Returns the bitmap of all objects.
    pub fn build_full_extent(&self) -> Result<Vec<u64>> {
        let mut extent = memory::zeros(self.word_count)?;
        let (positives, negatives) = extent.split_at_mut(self.positive_word_count);
        bitset::fill_ones(positives, self.totals.positive as usize);
        bitset::fill_ones(negatives, self.totals.negative as usize);
        Ok(extent)
    }

    #[inline(always)]
    fn get_row(&self, row_index: usize) -> &[u64] {
        &self.bitmaps[row_index * self.word_count..][..self.word_count]
    }
}

/// Returns each object's bit in a bitmap. Those of the positive objects start at 0.
fn assign_object_bits(is_positive: &[bool], first_negative_bit: usize) -> Result<Vec<usize>> {
    let mut next_positive_bit = 0;
    let mut next_negative_bit = first_negative_bit;
    let mut object_bits = memory::with_capacity(is_positive.len())?;
    for &flag in is_positive {
        let next_bit = if flag { &mut next_positive_bit } else { &mut next_negative_bit };
        object_bits.push(*next_bit);
        *next_bit += 1;
    }
    Ok(object_bits)
}
