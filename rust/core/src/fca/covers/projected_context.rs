//! The context restricted to one concept's extent.

use crate::collections::bitset;
use crate::error::Result;
use crate::itemsets::tidsets::TidsetMatrix;
use crate::runtime::memory;

/// One concept's objects, with a column for each attribute that at least `min_count` of them have, but not all.
#[derive(Default)]
pub(super) struct ProjectedContext {
    /// The row index of the concept's intent.
    pub concept: usize,
    /// By column: its attribute, its number of objects, and what it adds to the hash of an intent.
    pub attributes: Vec<u32>,
    pub counts: Vec<u32>,
    pub codes: Vec<u64>,
    /// The objects of each column. It is stale if `is_sparse`.
    pub tidsets: TidsetMatrix,
    /// Whether there are so many rare attributes that the projection is stored only by row, in the scratch memory.
    pub is_sparse: bool,
}

impl ProjectedContext {
    /// Removes all columns, for reuse by `concept`.
    #[inline(always)]
    pub fn reset(&mut self, concept: usize) {
        self.concept = concept;
        self.is_sparse = false;
        self.attributes.clear();
        self.counts.clear();
        self.codes.clear();
    }

    /// Appends a column, except for its tidset.
    #[inline(always)]
    pub fn push_column(&mut self, attribute: u32, count: u32, code: u64) {
        self.attributes.push(attribute);
        self.counts.push(count);
        self.codes.push(code);
    }

    /// Returns the number of columns that have exactly one object.
    #[inline(always)]
    pub fn count_singleton_columns(&self) -> usize {
        self.counts.iter().filter(|&&count| count == 1).count()
    }

    /// Merges the columns that consist of the same single object, since they are equal in every descendant too.
    ///
    /// `object_slots` is scratch memory.
    #[inline(always)]
    pub fn merge_singleton_columns(&mut self, object_slots: &mut Vec<u32>) -> Result<()> {
        let word_count = self.tidsets.word_count;
        // By object: 1 plus the new index of its singleton column, or 0 if it has none so far.
        memory::reset_to_zeros(object_slots, u64::BITS as usize * word_count)?;
        let mut column_count = 0;
        for column in 0..self.counts.len() {
            if self.counts[column] == 1
                && let Some(object) = bitset::iter_ones(self.tidsets.tidset(column)).next()
            {
                if let Some(merged_column) = (object_slots[object] as usize).checked_sub(1) {
                    self.codes[merged_column] = self.codes[merged_column].wrapping_add(self.codes[column]);
                    continue;
                }
                object_slots[object] = column_count as u32 + 1;
            }
            if column_count < column {
                self.attributes[column_count] = self.attributes[column];
                self.counts[column_count] = self.counts[column];
                self.codes[column_count] = self.codes[column];
                let source_words = column * word_count..(column + 1) * word_count;
                self.tidsets.words.copy_within(source_words, column_count * word_count);
            }
            column_count += 1;
        }
        self.attributes.truncate(column_count);
        self.counts.truncate(column_count);
        self.codes.truncate(column_count);
        self.tidsets.words.truncate(column_count * word_count);
        Ok(())
    }
}
