//! The extents of a node's children, by the cheapest of three methods.

use super::context::{Extent, RankedContext};
use crate::collections::bitset;
use crate::collections::csr::CsrBuf;
use crate::error::Result;
use crate::runtime::memory;

/// Estimates of what each method costs. Tests change them, to force a method.
#[derive(Clone, Copy)]
pub(super) struct ExtentCosts {
    /// Intersecting one word of a bitmap with that of a candidate, and searching the result for its closure.
    pub bitmap_word: usize,
    /// Testing one object of a list for a candidate.
    pub filtered_object: usize,
    /// Passing twice over one entry of an object's row.
    pub distributed_entry: usize,
}

impl ExtentCosts {
    /// Roughly in processor cycles.
    pub const DEFAULT: Self = ExtentCosts { bitmap_word: 2, filtered_object: 2, distributed_entry: 8 };
}

#[derive(Clone, Copy, Default)]
enum Method {
    /// Intersect the node's bitmap with that of each candidate.
    #[default]
    Intersect,
    /// Scan the node's objects for each candidate.
    Filter,
    /// Find the objects of all candidates at once, from the rows of the node's objects.
    Distribute,
}

/// The buffers of one node.
#[derive(Default)]
pub(super) struct ChildExtents {
    method: Method,
    /// The node's objects, for [`Method::Filter`] and [`Method::Distribute`], if its extent is a bitmap.
    parent_objects: Vec<u32>,
    /// The objects of each candidate, for [`Method::Distribute`].
    tidsets: CsrBuf,
    /// The extent of the current child, for the other methods.
    child_words: Vec<u64>,
    child_objects: Vec<u32>,
}

impl ChildExtents {
    /// Selects the method for a node with the extent `parent` and the ascending `candidates`.
    ///
    /// `cursors` is scratch memory, with a zero for each attribute before and after the call.
    #[inline(always)]
    pub fn prepare(
        &mut self,
        context: &RankedContext,
        costs: ExtentCosts,
        parent: Extent,
        candidates: &[u32],
        cursors: &mut [usize],
    ) -> Result<()> {
        let filter_cost = costs.filtered_object * candidates.len() * parent.len();
        let distribution_cost = costs.distributed_entry * context.mean_row_length * parent.len();
        if let Extent::Bitmap { words, count } = parent {
            if costs.bitmap_word * candidates.len() * words.len() <= filter_cost.min(distribution_cost) {
                self.method = Method::Intersect;
                return memory::grow_scratch(&mut self.child_words, words.len());
            }
            self.parent_objects.clear();
            self.parent_objects.try_reserve(count)?;
            bitset::iter_ones(words).for_each(|object| self.parent_objects.push(object as u32));
        }
        if filter_cost <= distribution_cost {
            self.method = Method::Filter;
            return memory::grow_scratch(&mut self.child_objects, parent.len());
        }
        self.method = Method::Distribute;
        distribute_objects(context, get_objects(parent, &self.parent_objects), candidates, cursors, &mut self.tidsets)
    }

    /// Returns the number of objects of the candidate at `index`, if it is known without computing its extent.
    #[inline(always)]
    pub fn get_known_count(&self, index: usize) -> Option<usize> {
        matches!(self.method, Method::Distribute).then(|| self.tidsets.row(index).len())
    }

    /// Returns the objects of `parent` that have `attribute`, which is the candidate at `index`.
    #[inline(always)]
    pub fn compute_extent(
        &mut self,
        context: &RankedContext,
        parent: Extent,
        index: usize,
        attribute: u32,
    ) -> Extent<'_> {
        match (self.method, parent) {
            (Method::Intersect, Extent::Bitmap { words, .. }) => {
                let mut count = 0;
                for ((child_word, word), mask) in
                    self.child_words.iter_mut().zip(words).zip(context.get_bitmap(attribute))
                {
                    *child_word = word & mask;
                    count += child_word.count_ones() as usize;
                }
                Extent::Bitmap { words: &self.child_words[..words.len()], count }
            }
            (Method::Distribute, _) => Extent::List(self.tidsets.row(index)),
            _ => {
                let row_words = context.get_row_words(attribute as usize / 64);
                let output = &mut self.child_objects[..];
                let mut length = 0;
                for &object in get_objects(parent, &self.parent_objects) {
                    // A branch would be mispredicted, so the object is always written, and overwritten if rejected.
                    output[length] = object;
                    length += (row_words[object as usize] >> (attribute % 64) & 1) as usize;
                }
                Extent::List(&output[..length])
            }
        }
    }
}

/// Returns the objects of `extent`, which are `converted_objects` if it is a bitmap.
#[inline(always)]
fn get_objects<'a>(extent: Extent<'a>, converted_objects: &'a [u32]) -> &'a [u32] {
    match extent {
        Extent::List(objects) => objects,
        Extent::Bitmap { .. } => converted_objects,
    }
}

/// Replaces `tidsets` with a row for each of the ascending `attributes`: those `objects` that have it.
fn distribute_objects(
    context: &RankedContext,
    objects: &[u32],
    attributes: &[u32],
    cursors: &mut [usize],
    tidsets: &mut CsrBuf,
) -> Result<()> {
    let max_attribute = attributes.last().copied().unwrap_or(0);
    let iter_row = |object: u32| {
        let row = context.database.transactions.row(object as usize);
        row.iter().take_while(|&&attribute| attribute <= max_attribute).map(|&attribute| attribute as usize)
    };
    // The cursors of `attributes` start at 1. All others stay on the spare slot 0, which saves a branch.
    attributes.iter().for_each(|&attribute| cursors[attribute as usize] = 1);
    for &object in objects {
        iter_row(object).for_each(|attribute| cursors[attribute] += usize::from(cursors[attribute] != 0));
    }
    tidsets.indptr.clear();
    let mut end = 1;
    for &attribute in attributes {
        tidsets.indptr.push(end as i64);
        let count = std::mem::replace(&mut cursors[attribute as usize], end) - 1;
        end += count;
    }
    tidsets.indptr.push(end as i64);
    memory::grow_scratch(&mut tidsets.indices, end)?;
    for &object in objects {
        for attribute in iter_row(object) {
            let cursor = &mut cursors[attribute];
            tidsets.indices[*cursor] = object;
            *cursor += usize::from(*cursor != 0);
        }
    }
    attributes.iter().for_each(|&attribute| cursors[attribute as usize] = 0);
    Ok(())
}
