//! The context as bitsets, and the closure of an extent in it.

use crate::collections::bitset;
use crate::collections::csr::CsrView;
use crate::error::Result;
use crate::itemsets::database::TransactionDatabase;
use crate::runtime::job::Job;
use crate::runtime::memory;

/// The number of objects that are intersected between tests for an early exit. It trades the cost of the tests against
/// that of needless intersections.
const INTERSECTION_BATCH_SIZE: usize = 8;

/// A set of objects.
#[derive(Clone, Copy)]
pub(super) enum Extent<'a> {
    List(&'a [u32]),
    Bitmap { words: &'a [u64], count: usize },
}

impl Extent<'_> {
    #[inline(always)]
    pub fn len(self) -> usize {
        match self {
            Extent::List(objects) => objects.len(),
            Extent::Bitmap { count, .. } => count,
        }
    }
}

/// The attributes that have at least `min_count` objects. An attribute is its rank, and the most frequent has rank 0.
pub(super) struct RankedContext {
    pub database: TransactionDatabase,
    pub object_count: usize,
    pub mean_row_length: usize,
    /// The bitset of each object's attributes. Word `i` of all objects is contiguous, and starts at `i * object_count`.
    row_words: Vec<u64>,
    /// The bitmap of each attribute that has at least one object for each word of it.
    bitmaps: Vec<Vec<u64>>,
}

impl RankedContext {
    pub fn new(job: &Job, context: CsrView, min_count: usize) -> Result<Self> {
        let attribute_counts = context.count_column_entries()?;
        let is_frequent = |attribute: usize| attribute_counts[attribute] as usize >= min_count;
        let (database, _) = TransactionDatabase::from_used_items(job, context, is_frequent)?;
        let object_count = context.row_count();
        let row_word_count = object_count.saturating_mul(bitset::word_count(database.items.len()));
        job.reserve(row_word_count.saturating_mul(size_of::<u64>()))?;
        let mut row_words = memory::zeros(row_word_count)?;
        let bitmap_word_count = bitset::word_count(object_count);
        let mut bitmaps = Vec::new();
        for (attribute, objects) in database.tidsets.view(object_count).rows().enumerate() {
            job.check_cancelled()?;
            let words = &mut row_words[attribute / 64 * object_count..];
            objects.iter().for_each(|&object| words[object as usize] |= 1 << (attribute % 64));
            if objects.len() >= bitmap_word_count {
                job.reserve(bitmap_word_count * size_of::<u64>())?;
                let bitmap = bitmaps.push_mut(memory::zeros(bitmap_word_count)?);
                objects.iter().for_each(|&object| bitset::insert(bitmap, object as usize));
            }
        }
        let mean_row_length = database.transactions.indices.len().div_ceil(object_count.max(1));
        Ok(RankedContext { database, object_count, mean_row_length, row_words, bitmaps })
    }

    pub fn attribute_count(&self) -> usize {
        self.database.items.len()
    }

    /// Returns the number of attributes that all objects have. They have the lowest ranks.
    pub fn count_universal_attributes(&self) -> usize {
        let is_universal = |&attribute: &usize| self.database.tidsets.row(attribute).len() == self.object_count;
        (0..self.attribute_count()).take_while(is_universal).count()
    }

    /// Returns the objects of `attribute`. If they are a bitmap, so are those of every lower attribute.
    pub fn get_extent(&self, attribute: u32) -> Extent<'_> {
        let objects = self.database.tidsets.row(attribute as usize);
        match self.bitmaps.get(attribute as usize) {
            Some(words) => Extent::Bitmap { words, count: objects.len() },
            None => Extent::List(objects),
        }
    }

    #[inline(always)]
    pub fn get_bitmap(&self, attribute: u32) -> &[u64] {
        &self.bitmaps[attribute as usize]
    }

    /// Returns word `word_index` of each object's bitset.
    #[inline(always)]
    pub fn get_row_words(&self, word_index: usize) -> &[u64] {
        &self.row_words[word_index * self.object_count..][..self.object_count]
    }

    /// Replaces `implied` with the attributes that all of `extent` has and the bitset `attributes` lacks, descending.
    ///
    /// If `extent` is empty, it leaves `implied` empty.
    #[inline(always)]
    pub fn find_implied(&self, extent: Extent, attributes: &[u64], implied: &mut Vec<u32>) {
        implied.clear();
        let Some((first_object, last_object)) = find_end_objects(extent) else { return };
        let row = self.database.transactions.row(first_object);
        let mut next_entry = 0;
        let mut word_index = 0;
        while word_index < attributes.len() {
            let words = self.get_row_words(word_index);
            // In a sorted table, the first and the last object differ the most.
            let mut common = words[first_object] & words[last_object] & !attributes[word_index];
            if let Extent::List(objects) = extent {
                for batch in objects.chunks(INTERSECTION_BATCH_SIZE) {
                    if common == 0 {
                        break;
                    }
                    common = batch.iter().fold(common, |common, &object| common & words[object as usize]);
                }
            }
            for attribute in bitset::iter_word_ones(common).map(|bit| 64 * word_index + bit) {
                let is_implied = match extent {
                    Extent::List(_) => true,
                    Extent::Bitmap { words, .. } => self.has_all(attribute, words, first_object / 64),
                };
                if is_implied {
                    implied.push(attribute as u32);
                }
            }
            // Only the nonzero words of the first object can contribute.
            next_entry += words[first_object].count_ones() as usize;
            word_index = row.get(next_entry).map_or(attributes.len(), |&attribute| attribute as usize / 64);
        }
        implied.reverse();
    }

    /// Returns whether every object in the bitmap `objects`, which is zero before `start_word`, has `attribute`.
    #[inline(always)]
    fn has_all(&self, attribute: usize, objects: &[u64], start_word: usize) -> bool {
        match self.bitmaps.get(attribute) {
            Some(bitmap) => bitset::is_subset(&objects[start_word..], &bitmap[start_word..]),
            None => {
                let words = self.get_row_words(attribute / 64);
                bitset::iter_ones(objects).all(|object| words[object] >> (attribute % 64) & 1 == 1)
            }
        }
    }
}

/// Returns the lowest and the highest object of `extent`.
#[inline(always)]
fn find_end_objects(extent: Extent) -> Option<(usize, usize)> {
    match extent {
        Extent::List(objects) => Some((*objects.first()? as usize, *objects.last()? as usize)),
        Extent::Bitmap { words, .. } => {
            let first_index = words.iter().position(|&word| word != 0)?;
            let last_index = words.iter().rposition(|&word| word != 0)?;
            let first_object = 64 * first_index + words[first_index].trailing_zeros() as usize;
            Some((first_object, 64 * last_index + words[last_index].ilog2() as usize))
        }
    }
}
