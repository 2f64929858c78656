//! The best patterns of one pass, and the choice of those that are not near copies of a better one.

use super::table::{BitmapTable, Condition, Counts};
use crate::collections::bitset;
use crate::error::Result;
use crate::runtime::job::Job;
use crate::runtime::simd::vectorized;
use std::cmp::{Ordering, Reverse};

pub(super) struct Pattern {
    /// Ascending.
    pub conditions: Vec<Condition>,
    pub counts: Counts,
    pub quality: i64,
}

impl Pattern {
    /// The better pattern is the lesser: by quality, then by length, then by conditions.
    fn compare(&self, other: &Self) -> Ordering {
        let get_key = |pattern: &Self| (Reverse(pattern.quality), pattern.conditions.len());
        get_key(self).cmp(&get_key(other)).then_with(|| self.conditions.cmp(&other.conditions))
    }
}

/// Keeps the best `capacity` patterns that it is given.
pub(super) struct PatternPool {
    patterns: Vec<Pattern>,
    capacity: usize,
    /// The quality below which a pattern cannot be kept.
    pub threshold: i64,
}

impl PatternPool {
    pub fn new(capacity: usize, threshold: i64) -> Self {
        PatternPool { patterns: Vec::new(), capacity, threshold }
    }

    pub fn push(&mut self, pattern: Pattern) {
        self.patterns.push(pattern);
        if self.patterns.len() >= 2 * self.capacity {
            let (_, last, _) = self.patterns.select_nth_unstable_by(self.capacity - 1, Pattern::compare);
            self.threshold = last.quality;
            self.patterns.truncate(self.capacity);
        }
    }

    /// Moves the patterns of `other` here.
    pub fn append(&mut self, other: &mut Self) {
        for pattern in other.patterns.drain(..) {
            self.push(pattern);
        }
    }

    /// Whether a pattern may have been dropped.
    pub fn is_full(&self) -> bool {
        self.patterns.len() >= self.capacity
    }

    /// Returns the patterns, best first.
    pub fn into_sorted(mut self) -> Vec<Pattern> {
        self.patterns.sort_unstable_by(Pattern::compare);
        self.patterns.truncate(self.capacity);
        self.patterns
    }
}

/// The patterns of the result, best first.
pub(super) struct Selection {
    pub patterns: Vec<Pattern>,
    extents: Vec<Vec<u64>>,
    max_overlap: f64,
}

impl Selection {
    pub fn new(max_overlap: f64) -> Self {
        Selection { patterns: Vec::new(), extents: Vec::new(), max_overlap }
    }

    /// Whether `extent`, which has `count` objects, equals a selected extent or overlaps one by over `max_overlap`.
    #[inline(always)]
    pub fn has_near_copy(&self, extent: &[u64], count: u32) -> bool {
        let is_near = |common_count: u32, union_count: u32| {
            common_count == union_count || f64::from(common_count) / f64::from(union_count) > self.max_overlap
        };
        for (pattern, selected_extent) in self.patterns.iter().zip(&self.extents) {
            let selected_count = pattern.counts.total();
            // The sizes bound the overlap, which saves most intersections.
            if is_near(count.min(selected_count), count.max(selected_count)) {
                let common_count = bitset::intersection_count(extent, selected_extent);
                if is_near(common_count, count - common_count + selected_count) {
                    return true;
                }
            }
        }
        false
    }

    /// Adds each of the sorted `candidates` that is no near copy, until there are `limit` patterns.
    pub fn extend(&mut self, job: &Job, table: &BitmapTable, candidates: Vec<Pattern>, limit: usize) -> Result<()> {
        let full_extent = table.build_full_extent()?;
        let mut extent = full_extent.clone();
        for pattern in candidates {
            if self.patterns.len() == limit {
                break;
            }
            job.check_cancelled()?;
            extent.copy_from_slice(&full_extent);
            let is_near_copy = vectorized!(job.simd_level, {
                for &condition in &pattern.conditions {
                    table.restrict(&mut extent, condition);
                }
                self.has_near_copy(&extent, pattern.counts.total())
            });
            if !is_near_copy {
                job.check_available(size_of_val(&extent[..]) * (self.extents.len() + 1))?;
                self.extents.push(extent.clone());
                self.patterns.push(pattern);
            }
        }
        Ok(())
    }
}
