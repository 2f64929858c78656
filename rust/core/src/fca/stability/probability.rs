//! The probability that a random subset intersects each of some sets, the faces.
//!
//! Faces without a common object are independent. Within a connected group, the subsets that fail are counted by the
//! first face that they miss: without that face's objects, they must intersect all earlier faces.

use crate::collections::bitset::{self, count_ones};
use crate::error::Result;
use crate::runtime::job::Job;
use crate::runtime::memory;
use crate::runtime::simd::vectorized;
use std::ops::Range;

/// Missing more than this many given objects is too improbable to change an `f64`, which has 53 bits.
pub(super) const PRECISION_BITS: u32 = 64;
/// As the parameter `WORDS`, it says that the length of a face is known only at run time.
const DYNAMIC: usize = 0;

/// Consecutive non-empty bitmaps of `word_count` words each.
#[derive(Clone, Copy)]
pub(super) struct Faces<'a> {
    pub words: &'a [u64],
    pub word_count: usize,
}

/// The working memory of one thread. Methods name a face by its index in `stack`.
pub(super) struct ProbabilitySolver<'a> {
    job: &'a Job<'a>,
    word_count: usize,
    /// The faces of each level of the recursion.
    stack: Vec<u64>,
    union: Vec<u64>,
    /// The number of objects of `union` before each of its words.
    ranks: Vec<usize>,
}

impl<'a> ProbabilitySolver<'a> {
    pub fn new(job: &'a Job<'a>) -> Self {
        ProbabilitySolver { job, word_count: 0, stack: Vec::new(), union: Vec::new(), ranks: Vec::new() }
    }

    pub fn solve(&mut self, faces: Faces) -> Result<f64> {
        if faces.words.is_empty() {
            return Ok(1.0);
        }
        vectorized!(self.job.simd_level, self.load_faces(faces))?;
        let all_faces = 0..self.stack.len() / self.word_count;
        match self.word_count {
            1 => self.solve_groups::<1>(all_faces, PRECISION_BITS),
            2 => self.solve_groups::<2>(all_faces, PRECISION_BITS),
            _ => self.solve_groups::<DYNAMIC>(all_faces, PRECISION_BITS),
        }
    }

    /// Puts the minimal faces on the stack, with their objects renumbered to take as few words as possible.
    #[inline(always)]
    fn load_faces(&mut self, faces: Faces) -> Result<()> {
        self.stack.clear();
        if faces.word_count == 1 {
            self.word_count = 1;
            for &face in faces.words {
                self.stack.push(face);
                self.keep_minimal::<1>(0);
            }
            return Ok(());
        }
        memory::reset_to_zeros(&mut self.union, faces.word_count)?;
        for face in faces.words.chunks(faces.word_count) {
            bitset::combine(&mut self.union, face, |left, right| left | right);
        }
        self.ranks.clear();
        let mut object_count = 0;
        for word in &self.union {
            self.ranks.push(object_count);
            object_count += word.count_ones() as usize;
        }
        self.word_count = bitset::word_count(object_count);
        for face in faces.words.chunks(faces.word_count) {
            let start = self.stack.len();
            self.stack.resize(start + self.word_count, 0);
            for object in bitset::iter_ones(face) {
                let lower_objects = self.union[object / 64] & ((1 << (object % 64)) - 1);
                bitset::insert(&mut self.stack[start..], self.ranks[object / 64] + lower_objects.count_ones() as usize);
            }
            self.keep_minimal::<DYNAMIC>(0);
        }
        Ok(())
    }

    /// Returns the probability for `faces`, none of which contains another. It reorders them.
    ///
    /// Terms below 2^−`precision_bits` are dropped.
    fn solve_groups<const WORDS: usize>(&mut self, mut faces: Range<usize>, precision_bits: u32) -> Result<f64> {
        self.job.check_cancelled()?;
        vectorized!(self.job.simd_level, {
            let mut probability = 1.0;
            while !faces.is_empty() {
                let group_end = self.gather_group::<WORDS>(faces.clone());
                probability *= self.solve_connected::<WORDS>(faces.start..group_end, precision_bits)?;
                faces.start = group_end;
            }
            Ok(probability)
        })
    }

    #[inline(always)]
    fn solve_connected<const WORDS: usize>(&mut self, faces: Range<usize>, precision_bits: u32) -> Result<f64> {
        let word_count = self.get_word_count::<WORDS>();
        let top = self.stack.len() / word_count;
        let mut failure_probability = 0.0;
        for missed in faces.clone() {
            let size = count_ones(self.get_face::<WORDS>(missed));
            let remaining_bits = precision_bits - size;
            for earlier in faces.start..missed {
                let start = self.stack.len();
                for offset in 0..word_count {
                    let word = self.stack[earlier * word_count + offset] & !self.stack[missed * word_count + offset];
                    self.stack.push(word);
                }
                if count_ones(&self.stack[start..start + word_count]) <= remaining_bits {
                    self.keep_minimal::<WORDS>(top);
                } else {
                    self.stack.truncate(start);
                }
            }
            let earlier_faces = top..self.stack.len() / word_count;
            let earlier_probability = match earlier_faces.len() {
                0 => 1.0,
                1 => 1.0 - compute_miss_probability(count_ones(self.get_face::<WORDS>(top))),
                _ => self.solve_groups::<WORDS>(earlier_faces, remaining_bits)?,
            };
            failure_probability += compute_miss_probability(size) * earlier_probability;
            self.stack.truncate(top * word_count);
        }
        Ok(1.0 - failure_probability)
    }

    /// Moves the faces that are connected to the first one to the front, and returns the end of that group.
    #[inline(always)]
    fn gather_group<const WORDS: usize>(&mut self, faces: Range<usize>) -> usize {
        let word_count = self.get_word_count::<WORDS>();
        let mut group_end = faces.start + 1;
        let mut member = faces.start;
        while member < group_end {
            let outside_faces = group_end..faces.end;
            for other in outside_faces {
                if !bitset::is_disjoint(self.get_face::<WORDS>(member), self.get_face::<WORDS>(other)) {
                    for offset in 0..word_count {
                        self.stack.swap(group_end * word_count + offset, other * word_count + offset);
                    }
                    group_end += 1;
                }
            }
            member += 1;
        }
        group_end
    }

    /// Of the faces from `first` on, drops any that contains another. Only the last face may be in such a pair.
    #[inline(always)]
    fn keep_minimal<const WORDS: usize>(&mut self, first: usize) {
        let word_count = self.get_word_count::<WORDS>();
        let last = self.stack.len() / word_count - 1;
        let mut end = first;
        for face in first..last {
            let new_face = self.get_face::<WORDS>(last);
            // No face has been dropped before this return, since it would contain this one.
            if bitset::is_subset(self.get_face::<WORDS>(face), new_face) {
                self.stack.truncate(last * word_count);
                return;
            }
            if !bitset::is_subset(new_face, self.get_face::<WORDS>(face)) {
                self.copy_face::<WORDS>(face, end);
                end += 1;
            }
        }
        self.copy_face::<WORDS>(last, end);
        self.stack.truncate((end + 1) * word_count);
    }

    #[inline(always)]
    fn copy_face<const WORDS: usize>(&mut self, source: usize, target: usize) {
        let word_count = self.get_word_count::<WORDS>();
        if source != target {
            self.stack.copy_within(source * word_count..(source + 1) * word_count, target * word_count);
        }
    }

    #[inline(always)]
    fn get_face<const WORDS: usize>(&self, face: usize) -> &[u64] {
        let word_count = self.get_word_count::<WORDS>();
        &self.stack[face * word_count..][..word_count]
    }

    #[inline(always)]
    fn get_word_count<const WORDS: usize>(&self) -> usize {
        if WORDS == DYNAMIC { self.word_count } else { WORDS }
    }
}

/// Returns 2^−`size`, by lowering the exponent of 1.
#[inline(always)]
fn compute_miss_probability(size: u32) -> f64 {
    f64::from_bits(1.0f64.to_bits() - (u64::from(size) << (f64::MANTISSA_DIGITS - 1)))
}
