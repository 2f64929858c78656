//! Finding the small faces of a concept: on bitmaps if its extent is large, and otherwise on its objects' rows.

use super::probability::{Faces, PRECISION_BITS};
use crate::collections::bitset;
use crate::collections::csr::{CsrBuf, CsrView};
use crate::error::Result;
use crate::runtime::job::Job;
use crate::runtime::memory;

/// An attribute has a bitmap if at least one in this many objects has it. That takes at most 16 bytes for each cross.
const BITMAP_DENSITY_DIVISOR: usize = 128;
/// The bytes charged for each cross, for the columns and their bitmaps.
const CROSS_BYTES: usize = 24;
/// Copying one cross from a row takes as long as intersecting this many words of two bitmaps.
const WORDS_PER_CROSS: usize = 8;
const NO_INDEX: u32 = u32::MAX;

pub(super) struct IndexedContext<'a> {
    rows: CsrView<'a>,
    columns: CsrBuf,
    word_count: usize,
    min_dense_count: usize,
    /// The attributes that have a bitmap, by descending count.
    dense_attributes: Vec<u32>,
    /// Each attribute's position in `dense_attributes`, or [`NO_INDEX`].
    bitmap_indices: Vec<u32>,
    bitmaps: Vec<u64>,
}

impl<'a> IndexedContext<'a> {
    pub fn new(job: &Job, rows: CsrView<'a>) -> Result<Self> {
        job.reserve(CROSS_BYTES * (rows.indices().len() + rows.column_count()))?;
        let columns = rows.transpose()?;
        let word_count = bitset::word_count(rows.row_count());
        let min_dense_count = rows.row_count().div_ceil(BITMAP_DENSITY_DIVISOR).max(1);
        let get_count = |attribute: u32| columns.row(attribute as usize).len();
        let mut dense_attributes: Vec<u32> =
            (0..rows.column_count() as u32).filter(|&attribute| get_count(attribute) >= min_dense_count).collect();
        dense_attributes.sort_by_key(|&attribute| std::cmp::Reverse(get_count(attribute)));
        let mut bitmap_indices = vec![NO_INDEX; rows.column_count()];
        let mut bitmaps = memory::zeros(dense_attributes.len() * word_count)?;
        for (index, &attribute) in dense_attributes.iter().enumerate() {
            bitmap_indices[attribute as usize] = index as u32;
            for &object in columns.row(attribute as usize) {
                bitset::insert(&mut bitmaps[index * word_count..], object as usize);
            }
        }
        Ok(IndexedContext { rows, columns, word_count, min_dense_count, dense_attributes, bitmap_indices, bitmaps })
    }

    #[inline(always)]
    fn get_bitmap(&self, attribute: u32) -> Option<&[u64]> {
        let index = self.bitmap_indices[attribute as usize];
        (index != NO_INDEX).then(|| &self.bitmaps[index as usize * self.word_count..][..self.word_count])
    }

    #[inline(always)]
    fn get_objects(&self, attribute: u32) -> &[u32] {
        self.columns.row(attribute as usize)
    }
}

/// The working memory of one thread.
pub(super) struct FaceFinder<'a> {
    job: &'a Job<'a>,
    context: &'a IndexedContext<'a>,
    extent: Vec<u64>,
    objects: Vec<u32>,
    /// The attributes that some of `objects` have, and for each a bitmap over `objects`.
    local_attributes: Vec<u32>,
    local_bitmaps: Vec<u64>,
    /// Each attribute's position in `local_attributes`, or [`NO_INDEX`].
    local_indices: Vec<u32>,
    faces: Vec<u64>,
}

impl<'a> FaceFinder<'a> {
    pub fn new(job: &'a Job<'a>, context: &'a IndexedContext<'a>) -> Result<Self> {
        job.reserve(size_of::<u64>() * (context.rows.row_count() + context.rows.column_count()))?;
        Ok(FaceFinder {
            job,
            context,
            extent: Vec::new(),
            objects: Vec::new(),
            local_attributes: Vec::new(),
            local_bitmaps: Vec::new(),
            local_indices: vec![NO_INDEX; context.rows.column_count()],
            faces: Vec::new(),
        })
    }

    /// Returns the faces of at most [`PRECISION_BITS`] objects. They may repeat, and may contain each other.
    #[inline(always)]
    pub fn find_small_faces(&mut self, intent: &[u32]) -> Result<Faces<'_>> {
        let context = self.context;
        self.faces.clear();
        let rarest_attribute = intent.iter().copied().min_by_key(|&attribute| context.get_objects(attribute).len());
        if let Some(attribute) = rarest_attribute.filter(|&attribute| context.get_bitmap(attribute).is_none()) {
            self.filter_objects(attribute, intent);
            return self.find_faces_in_rows(intent);
        }
        fill_extent(&mut self.extent, context.rows.row_count());
        for bitmap in intent.iter().filter_map(|&attribute| context.get_bitmap(attribute)) {
            bitset::combine(&mut self.extent, bitmap, |left, right| left & right);
        }
        let count = bitset::count_ones(&self.extent) as usize;
        let min_count = count.saturating_sub(PRECISION_BITS as usize);
        let row_cost = WORDS_PER_CROSS * count * context.rows.indices().len() / context.rows.row_count().max(1);
        if min_count >= context.min_dense_count && context.bitmaps.len() <= row_cost {
            return self.find_faces_in_bitmaps(count, min_count);
        }
        self.objects.clear();
        self.objects.extend(bitset::iter_ones(&self.extent).map(|object| object as u32));
        self.find_faces_in_rows(intent)
    }

    /// Sets `objects` to the extent of `intent`, which has `rarest_attribute`.
    #[inline(always)]
    fn filter_objects(&mut self, rarest_attribute: u32, intent: &[u32]) {
        let context = self.context;
        self.objects.clear();
        self.objects.extend_from_slice(context.get_objects(rarest_attribute));
        for &attribute in intent.iter().filter(|&&attribute| attribute != rarest_attribute) {
            match context.get_bitmap(attribute) {
                Some(bitmap) => self.objects.retain(|&object| bitset::contains(bitmap, object as usize)),
                None => self.objects.retain(|object| context.get_objects(attribute).binary_search(object).is_ok()),
            }
        }
    }

    /// Only an attribute with `min_count` objects can have a small face, and each of those must have a bitmap.
    #[inline(always)]
    fn find_faces_in_bitmaps(&mut self, count: usize, min_count: usize) -> Result<Faces<'_>> {
        let context = self.context;
        for (&attribute, bitmap) in context.dense_attributes.iter().zip(context.bitmaps.chunks(context.word_count)) {
            if context.get_objects(attribute).len() < min_count {
                break;
            }
            append_face_if_small(&mut self.faces, &self.extent, count, bitmap)?;
        }
        Ok(Faces { words: &self.faces, word_count: context.word_count })
    }

    #[inline(always)]
    fn find_faces_in_rows(&mut self, intent: &[u32]) -> Result<Faces<'_>> {
        let count = self.objects.len();
        let word_count = bitset::word_count(count);
        self.local_bitmaps.clear();
        for (position, &object) in self.objects.iter().enumerate() {
            for &attribute in self.context.rows.row(object as usize) {
                let index = &mut self.local_indices[attribute as usize];
                if *index == NO_INDEX {
                    // All objects so far lack this attribute.
                    if position > PRECISION_BITS as usize {
                        continue;
                    }
                    *index = self.local_attributes.len() as u32;
                    self.local_attributes.push(attribute);
                    let length = self.local_bitmaps.len() + word_count;
                    self.job.check_available(2 * size_of::<u64>() * length)?;
                    self.local_bitmaps.resize(length, 0);
                }
                bitset::insert(&mut self.local_bitmaps[*index as usize * word_count..], position);
            }
        }
        for attribute in self.local_attributes.drain(..) {
            self.local_indices[attribute as usize] = NO_INDEX;
        }
        fill_extent(&mut self.extent, count);
        for bitmap in self.local_bitmaps.chunks(word_count.max(1)) {
            append_face_if_small(&mut self.faces, &self.extent, count, bitmap)?;
        }
        // The face of an attribute that no object of the extent has is the whole extent.
        let has_other_attributes = intent.len() < self.context.rows.column_count();
        if self.faces.is_empty() && has_other_attributes && count <= PRECISION_BITS as usize {
            self.faces.extend_from_slice(&self.extent);
        }
        Ok(Faces { words: &self.faces, word_count })
    }
}

/// Makes `extent` the bitmap of `count` objects.
#[inline(always)]
fn fill_extent(extent: &mut Vec<u64>, count: usize) {
    extent.resize(bitset::word_count(count), 0);
    bitset::fill_ones(extent, count);
}

/// `extent` has `count` objects, and `bitmap` those of one attribute.
#[inline(always)]
fn append_face_if_small(faces: &mut Vec<u64>, extent: &[u64], count: usize, bitmap: &[u64]) -> Result<()> {
    let size = count as u32 - bitset::intersection_count(extent, bitmap);
    if (1..=PRECISION_BITS).contains(&size) {
        faces.try_reserve(extent.len())?;
        faces.extend(extent.iter().zip(bitmap).map(|(extent_word, word)| extent_word & !word));
    }
    Ok(())
}
