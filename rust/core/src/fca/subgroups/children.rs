//! The children of one node of the search: the conditions on one attribute that are worth a visit.

use super::budget::{BITMAP_OVERHEAD, INTERVAL_COST};
use super::table::{BitmapTable, Condition, Counts};
use crate::collections::bitset;
use crate::error::Result;
use crate::runtime::job::Job;
use std::ops::Range;

#[derive(Clone, Copy)]
pub(super) struct Child {
    pub condition: Condition,
    pub counts: Counts,
    pub attribute_index: usize,
}

/// The requirements that a child must meet.
#[derive(Clone, Copy)]
pub(super) struct ChildFilter {
    pub attribute_index: usize,
    /// With fewer positive objects, the optimistic bound is below the threshold.
    pub min_positive_count: u32,
    /// A condition that excludes no negative object raises the quality of no pattern.
    pub parent_negative_count: u32,
    pub min_quality: i64,
}

/// Scratch memory for an ordered attribute. Bins are relative to its first.
#[derive(Default)]
pub(super) struct BinCounts {
    /// The counts below each bin, and then those of all bins.
    counts_below: Vec<Counts>,
    /// The bins that have a positive object.
    occupied_bins: Vec<usize>,
}

pub(super) struct ChildLister<'a> {
    pub job: &'a Job<'a>,
    pub table: &'a BitmapTable,
    /// The objects of the parent.
    pub extent: &'a [u64],
    pub filter: ChildFilter,
    pub work: usize,
}

impl ChildLister<'_> {
    /// Appends the children that pass the filter, and returns the work that this took.
    #[inline(always)]
    pub fn append_children(mut self, children: &mut Vec<Child>, scratch: &mut BinCounts) -> Result<usize> {
        let attribute = &self.table.attributes[self.filter.attribute_index];
        if !attribute.is_ordered {
            self.append_categories(attribute.bins.clone(), children);
        } else if self.count_positives_up_to(attribute.bins.end - 1) >= self.filter.min_positive_count {
            self.count_ordered_bins(attribute.bins.clone(), scratch);
            self.append_intervals(attribute.bins.start, scratch, children)?;
        }
        Ok(self.work)
    }

    #[inline(always)]
    fn append_categories(&mut self, bins: Range<usize>, children: &mut Vec<Child>) {
        self.work += bins.len();
        for bin in bins {
            if self.table.bin_positive_counts[bin] < self.filter.min_positive_count {
                continue;
            }
            let positive = self.count_positives_up_to(bin);
            if positive >= self.filter.min_positive_count {
                let counts = Counts { positive, negative: self.count_negatives_up_to(bin) };
                children.extend(self.build_child(bin, bin, counts));
            }
        }
    }

    /// Negative objects are counted only where an interval with enough positive ones can start or end.
    #[inline(always)]
    fn count_ordered_bins(&mut self, bins: Range<usize>, output: &mut BinCounts) {
        let BinCounts { counts_below, occupied_bins } = output;
        let min_positive_count = self.filter.min_positive_count;
        counts_below.clear();
        counts_below.push(Counts { positive: 0, negative: 0 });
        occupied_bins.clear();
        self.work += INTERVAL_COST * bins.len();
        let mut total = 0;
        for (offset, bin) in bins.clone().enumerate() {
            if self.table.bin_positive_counts[bin] > 0 {
                let positive = self.count_positives_up_to(bin);
                if positive > total {
                    occupied_bins.push(offset);
                }
                total = positive;
            }
            counts_below.push(Counts { positive: total, negative: 0 });
        }
        for offset in 1..=bins.len() {
            let below = counts_below[offset].positive;
            let can_end = below >= min_positive_count && below > counts_below[offset - 1].positive;
            let is_occupied = counts_below.get(offset + 1).is_some_and(|next| next.positive > below);
            if can_end || (is_occupied && total - below >= min_positive_count) {
                counts_below[offset].negative = self.count_negatives_up_to(bins.start + offset - 1);
            }
        }
    }

    #[inline(always)]
    fn append_intervals(&mut self, first_bin: usize, bin_counts: &BinCounts, children: &mut Vec<Child>) -> Result<()> {
        let BinCounts { counts_below, occupied_bins } = bin_counts;
        for &low in occupied_bins {
            let start = counts_below[low];
            let mut interval_count = 0;
            for &high in occupied_bins.iter().rev() {
                let end = counts_below[high + 1];
                if end.positive < start.positive + self.filter.min_positive_count {
                    break;
                }
                interval_count += 1;
                let counts =
                    Counts { positive: end.positive - start.positive, negative: end.negative - start.negative };
                if let Some(child) = self.build_child(first_bin + low, first_bin + high, counts) {
                    children.push(child);
                }
            }
            if interval_count == 0 {
                break;
            }
            self.work += INTERVAL_COST * interval_count;
            self.job.check_available(2 * size_of::<Child>() * children.len())?;
        }
        Ok(())
    }

    #[inline(always)]
    fn build_child(&self, low: usize, high: usize, counts: Counts) -> Option<Child> {
        let ChildFilter { attribute_index, parent_negative_count, min_quality, .. } = self.filter;
        let is_useful = self.table.compute_quality(counts) >= min_quality && counts.negative < parent_negative_count;
        let condition = Condition { low: low as u32, high: high as u32 };
        is_useful.then_some(Child { condition, counts, attribute_index })
    }

    #[inline(always)]
    fn count_positives_up_to(&mut self, bin: usize) -> u32 {
        self.count_objects_up_to(bin, 0..self.table.positive_word_count)
    }

    #[inline(always)]
    fn count_negatives_up_to(&mut self, bin: usize) -> u32 {
        self.count_objects_up_to(bin, self.table.positive_word_count..self.table.word_count)
    }

    #[inline(always)]
    fn count_objects_up_to(&mut self, bin: usize, words: Range<usize>) -> u32 {
        self.work += words.len() + BITMAP_OVERHEAD;
        bitset::intersection_count(&self.extent[words.clone()], &self.table.get_objects_up_to(bin)[words])
    }
}
