//! The minimal generators of one concept, by MMCS (Murakami & Uno 2014).
//!
//! The search takes an upper neighbour that still contains the current set, and branches on the attributes that it
//! lacks. Each attribute of the set must remain *critical*: the only one that some upper neighbour lacks.

use crate::collections::bitset;
use crate::collections::csr::{CsrBuf, CsrView};
use crate::error::{InvalidInput, Result};
use crate::runtime::job::Job;
use crate::runtime::memory;
use std::cmp::Reverse;
use std::ops::Range;

/// The bytes charged for each generator and each of its attributes, here and in the table that is built from them.
const GENERATOR_BYTES: usize = 64;
const GENERATOR_ATTRIBUTE_BYTES: usize = 12;
/// The subsets of a generator have distinct closures, so no lattice that can be indexed has a longer one.
const MAX_GENERATOR_LENGTH: usize = 32;

/// Parallel rows, sorted by concept, then by length, then by attributes.
#[derive(Debug, Default, PartialEq, Eq)]
pub struct Generators {
    pub concepts: Vec<u32>,
    pub attributes: CsrBuf,
}

impl Generators {
    /// Appends the generators of one concept, which may be in any order.
    pub(super) fn append_sorted(&mut self, concept: u32, parts: &[CsrBuf]) -> Result<()> {
        let mut rows = memory::with_capacity(parts.iter().map(|part| part.indptr.len()).sum())?;
        for part in parts {
            rows.extend((0..part.indptr.len() - 1).map(|row_index| part.row(row_index)));
        }
        rows.sort_unstable_by_key(|&row| (row.len(), row));
        rows.into_iter().try_for_each(|row| self.push(concept, row))
    }

    pub(super) fn push(&mut self, concept: u32, attributes: &[u32]) -> Result<()> {
        self.concepts.try_reserve(1)?;
        self.concepts.push(concept);
        self.attributes.push(attributes)
    }
}

/// One concept's upper neighbours. An attribute is named by its position in the concept's intent.
#[derive(Default)]
pub(super) struct UpperContext<'a> {
    intent: &'a [u32],
    /// Longest intent first, which gives the fewest branches.
    neighbours: Vec<u32>,
    word_count: usize,
    /// For each attribute, the bitmap of the neighbours that have it.
    bitmaps: Vec<u64>,
}

impl<'a> UpperContext<'a> {
    pub fn load(&mut self, job: &Job, intents: CsrView<'a>, concept: usize, neighbours: &[u32]) -> Result<()> {
        self.intent = intents.row(concept);
        self.neighbours.clear();
        self.neighbours.extend_from_slice(neighbours);
        self.neighbours.sort_by_key(|&neighbour| Reverse(intents.row(neighbour as usize).len()));
        self.word_count = bitset::word_count(neighbours.len());
        job.check_available(size_of::<u64>() * self.intent.len() * self.word_count)?;
        memory::reset_to_zeros(&mut self.bitmaps, self.intent.len() * self.word_count)?;
        let has_all_attributes = self.intent.len() == intents.column_count();
        for (bit, &neighbour) in self.neighbours.iter().enumerate() {
            let mut position = 0;
            for &attribute in intents.row(neighbour as usize) {
                if has_all_attributes {
                    position = attribute as usize;
                }
                while self.intent.get(position).is_some_and(|&other| other < attribute) {
                    position += 1;
                }
                if position < self.intent.len() {
                    bitset::insert(&mut self.bitmaps[position * self.word_count..], bit);
                }
            }
        }
        Ok(())
    }

    /// Returns the attributes on which the root branches. There must be a neighbour.
    pub fn list_root_branches(&self) -> Vec<usize> {
        (0..self.intent.len()).filter(|&position| !bitset::contains(self.get_bitmap(position), 0)).collect()
    }

    fn get_bitmap(&self, position: usize) -> &[u64] {
        &self.bitmaps[position * self.word_count..][..self.word_count]
    }
}

/// A nonzero word of a set of neighbours. Sets store only those, since most are sparse where neighbours are many.
#[derive(Clone, Copy)]
struct Word {
    index: usize,
    bits: u64,
}

/// The working memory of one thread.
#[derive(Default)]
pub(super) struct TransversalSearch {
    /// The current set.
    path: Vec<usize>,
    /// For each node on the path: the neighbours for which each attribute is critical, and then those that remain.
    sets: Vec<Range<usize>>,
    words: Vec<Word>,
    /// For each node on the path, the attributes that it may add.
    candidates: Vec<usize>,
    row: Vec<u32>,
    pub generators: CsrBuf,
}

impl TransversalSearch {
    /// Replaces `generators` with all of the concept's, or with those of one of [`UpperContext::list_root_branches`].
    pub fn run(&mut self, job: &Job, context: &UpperContext, root_branch: Option<usize>) -> Result<()> {
        self.generators.indptr.truncate(1);
        self.generators.indices.clear();
        self.words.clear();
        self.sets.clear();
        self.candidates.clear();
        for (index, neighbours) in context.neighbours.chunks(64).enumerate() {
            self.words.push(Word { index, bits: u64::MAX >> (64 - neighbours.len()) });
        }
        self.sets.push(0..self.words.len());
        let positions = 0..context.intent.len();
        if context.neighbours.is_empty() {
            self.push_generator(context)?;
        } else if let Some(branch) = root_branch {
            let is_candidate =
                |&position: &usize| position < branch || bitset::contains(context.get_bitmap(position), 0);
            self.candidates.extend(positions.filter(is_candidate));
            self.add_attribute(job, context, branch, 0)?;
        } else {
            self.candidates.extend(positions);
            self.branch(job, context, 0)?;
        }
        Ok(())
    }

    /// Extends the current set in every way by the candidates from `candidates_start` on.
    fn branch(&mut self, job: &Job, context: &UpperContext, candidates_start: usize) -> Result<()> {
        job.check_cancelled()?;
        if self.path.len() == MAX_GENERATOR_LENGTH {
            return Err(InvalidInput::SearchTooDeep { max_depth: MAX_GENERATOR_LENGTH }.into());
        }
        let remaining_index = self.sets.len() - 1;
        let first_word = self.words[self.sets[remaining_index].start];
        let neighbour = 64 * first_word.index + first_word.bits.trailing_zeros() as usize;
        let is_in_neighbour = |position| bitset::contains(context.get_bitmap(position), neighbour);
        let child_start = self.candidates.len();
        for index in candidates_start..child_start {
            if is_in_neighbour(self.candidates[index]) {
                self.candidates.push(self.candidates[index]);
            }
        }
        for index in candidates_start..child_start {
            let position = self.candidates[index];
            if is_in_neighbour(position) {
                continue;
            }
            let bitmap = context.get_bitmap(position);
            let critical_sets = &self.sets[remaining_index - self.path.len()..remaining_index];
            // Later branches may use the attribute, unless it completes the set or makes another attribute needless.
            if critical_sets.iter().all(|set| self.intersects(set, bitmap))
                && self.add_attribute(job, context, position, child_start)?
            {
                self.candidates.push(position);
            }
        }
        self.candidates.truncate(child_start);
        Ok(())
    }

    /// Finds the generators that extend the current set by this attribute. Returns false if that alone makes one.
    fn add_attribute(
        &mut self,
        job: &Job,
        context: &UpperContext,
        position: usize,
        candidates_start: usize,
    ) -> Result<bool> {
        let bitmap = context.get_bitmap(position);
        let set_count = self.sets.len();
        let word_count = self.words.len();
        let remaining_index = set_count - 1;
        let critical_indices = remaining_index - self.path.len()..remaining_index;
        let has_remaining = self.intersects(&self.sets[remaining_index], bitmap);
        self.path.push(position);
        if has_remaining {
            for set_index in critical_indices {
                self.push_intersection(set_index, |index| bitmap[index]);
            }
            self.push_intersection(remaining_index, |index| !bitmap[index]);
            self.push_intersection(remaining_index, |index| bitmap[index]);
            self.branch(job, context, candidates_start)?;
            self.sets.truncate(set_count);
            self.words.truncate(word_count);
        } else {
            job.reserve(GENERATOR_BYTES + GENERATOR_ATTRIBUTE_BYTES * self.path.len())?;
            self.push_generator(context)?;
        }
        self.path.pop();
        Ok(has_remaining)
    }

    fn intersects(&self, set: &Range<usize>, bitmap: &[u64]) -> bool {
        self.words[set.clone()].iter().any(|word| word.bits & bitmap[word.index] != 0)
    }

    fn push_intersection(&mut self, set_index: usize, get_mask: impl Fn(usize) -> u64) {
        let start = self.words.len();
        for word_position in self.sets[set_index].clone() {
            let Word { index, bits } = self.words[word_position];
            let bits = bits & get_mask(index);
            if bits != 0 {
                self.words.push(Word { index, bits });
            }
        }
        self.sets.push(start..self.words.len());
    }

    fn push_generator(&mut self, context: &UpperContext) -> Result<()> {
        self.row.clear();
        self.row.extend(self.path.iter().map(|&position| context.intent[position]));
        self.row.sort_unstable();
        self.generators.push(&self.row)
    }
}
