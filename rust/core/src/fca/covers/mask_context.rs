//! Lower neighbours below a concept whose objects fit in a 32-bit mask.
//!
//! Most concepts of a large lattice have few objects. One array of masks serves all the descendants of such a concept,
//! so they need no projections of their own, and the loops over the masks have no branches.

use super::projected_context::ProjectedContext;
use crate::collections::bitset;

/// The maximum number of objects. AVX2 has a maximum instruction for lanes of this width, but not for wider.
pub(super) const MAX_MASK_OBJECTS: u32 = u32::BITS;
/// The masks are padded to whole 256-bit vectors, so that their loops need no scalar remainder.
const LANES: usize = 8;

/// The contribution of one attribute of an intent to [`MaskContext::find_extent`].
#[derive(Clone, Copy)]
struct AttributeEntry {
    /// A superset of the concept's objects.
    mask: u32,
    /// 1 if the attribute is in the intent of the ancestor, or else 0.
    ancestor_count: u32,
}

const UNUSED_ENTRY: AttributeEntry = AttributeEntry { mask: u32::MAX, ancestor_count: 0 };

/// The projection of one concept, the ancestor, with each column as a mask of its objects.
#[derive(Default)]
pub(super) struct MaskContext {
    /// The length of the ancestor's intent, if there is an ancestor.
    intent_length: Option<u32>,
    /// By column, padded with zeros: its objects, and what it adds to the hash of an intent.
    masks: Vec<u32>,
    codes: Vec<u64>,
    /// By attribute.
    entries: Vec<AttributeEntry>,
    /// The attributes whose entries are not [`UNUSED_ENTRY`].
    used_attributes: Vec<u32>,
    /// Scratch memory: one word of each column's tidset, and the columns that may still be maximal.
    column_words: Vec<u64>,
    remaining_masks: Vec<u32>,
}

impl MaskContext {
    pub fn new(attribute_count: usize) -> Self {
        MaskContext { entries: vec![UNUSED_ENTRY; attribute_count], ..MaskContext::default() }
    }

    /// Makes the concept of `intent` the ancestor. Its dense `projection` has at most [`MAX_MASK_OBJECTS`] objects.
    #[inline(always)]
    pub fn fill(&mut self, intent: &[u32], projection: &ProjectedContext) {
        let ProjectedContext { attributes, codes, tidsets, .. } = projection;
        for attribute in self.used_attributes.drain(..) {
            self.entries[attribute as usize] = UNUSED_ENTRY;
        }
        self.used_attributes.extend_from_slice(intent);
        self.used_attributes.extend_from_slice(attributes);
        self.intent_length = Some(intent.len() as u32);
        for &attribute in intent {
            self.entries[attribute as usize].ancestor_count = 1;
        }

        let padded_length = attributes.len().next_multiple_of(LANES);
        self.codes.clone_from(codes);
        self.codes.resize(padded_length, 0);
        self.remaining_masks.resize(padded_length, 0);
        self.masks.clear();
        self.masks.resize(padded_length, 0);
        let masks = &mut self.masks[..];
        for word_index in 0..tidsets.word_count {
            self.column_words.clear();
            self.column_words.extend((0..attributes.len()).map(|column| tidsets.tidset(column)[word_index]));
            for bit in bitset::iter_word_ones(self.column_words.iter().fold(0, |union, word| union | word)) {
                for (mask, word) in masks.iter_mut().zip(&self.column_words) {
                    *mask = *mask << 1 | (word >> bit & 1) as u32;
                }
            }
        }
        for (&attribute, &mask) in attributes.iter().zip(&*masks) {
            self.entries[attribute as usize].mask = mask;
        }
    }

    /// Returns the objects of the concept of `intent`, if it is the ancestor or lies below it.
    #[inline(always)]
    pub fn find_extent(&self, intent: &[u32]) -> Option<u32> {
        let mut extent = u32::MAX;
        let mut ancestor_count = 0;
        for &attribute in intent {
            let entry = self.entries[attribute as usize];
            extent &= entry.mask;
            ancestor_count += entry.ancestor_count;
        }
        (self.intent_length == Some(ancestor_count)).then_some(extent)
    }

    /// Appends the intent hashes of the lower neighbours of the concept with `extent` and `intent_hash`.
    ///
    /// A mask is numerically greater than its proper subsets, so the greatest is maximal. Each pass removes the subsets
    /// of the greatest mask, and finds the next.
    #[inline(always)]
    pub fn find_neighbours(&mut self, extent: u32, intent_hash: u64, min_count: u32, neighbour_hashes: &mut Vec<u64>) {
        let mut greatest = 0;
        for (remaining, mask) in self.remaining_masks.iter_mut().zip(&self.masks) {
            let objects = mask & extent;
            let is_frequent = min_count == 1 || objects.count_ones() >= min_count;
            *remaining = if objects != extent && is_frequent { objects } else { 0 };
            greatest = greatest.max(*remaining);
        }
        while greatest != 0 {
            let mut neighbour_hash = intent_hash;
            let mut next_greatest = 0;
            for (remaining, code) in self.remaining_masks.iter_mut().zip(&self.codes) {
                neighbour_hash = neighbour_hash.wrapping_add(code & u64::from(*remaining == greatest).wrapping_neg());
                *remaining &= u32::from(*remaining & !greatest != 0).wrapping_neg();
                next_greatest = next_greatest.max(*remaining);
            }
            neighbour_hashes.push(neighbour_hash);
            greatest = next_greatest;
        }
    }
}
