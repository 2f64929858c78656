//! A set of a node's columns that fits in a few words.

use crate::collections::bitset;
use std::ops::{BitAnd, BitOr, Not};

/// A set of columns below `64 * WORD_COUNT`.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) struct ColumnMask<const WORD_COUNT: usize>(pub [u64; WORD_COUNT]);

impl<const WORD_COUNT: usize> ColumnMask<WORD_COUNT> {
    pub const EMPTY: Self = Self([0; WORD_COUNT]);

    /// Returns the columns `0..end_column`.
    #[inline(always)]
    pub fn below(end_column: usize) -> Self {
        let mut mask = Self::EMPTY;
        for (index, word) in mask.0.iter_mut().enumerate() {
            *word = !u64::MAX.unbounded_shl(end_column.saturating_sub(64 * index) as u32);
        }
        mask
    }

    #[inline(always)]
    pub fn single(column: usize) -> Self {
        let mut mask = Self::EMPTY;
        for (index, word) in mask.0.iter_mut().enumerate() {
            *word = u64::from(index == column / 64) << (column % 64);
        }
        mask
    }

    #[inline(always)]
    pub fn is_empty(self) -> bool {
        self.0.iter().fold(0, |union, word| union | word) == 0
    }

    #[inline(always)]
    pub fn is_subset(self, superset: Self) -> bool {
        (self & !superset).is_empty()
    }

    #[inline(always)]
    pub fn len(self) -> usize {
        bitset::count_ones(&self.0) as usize
    }

    /// Yields the columns, ascending.
    #[inline(always)]
    pub fn iter(mut self) -> impl Iterator<Item = usize> {
        std::iter::from_fn(
            #[inline(always)]
            move || {
                for (index, word) in self.0.iter_mut().enumerate() {
                    if *word != 0 {
                        let column = 64 * index + word.trailing_zeros() as usize;
                        *word &= *word - 1;
                        return Some(column);
                    }
                }
                None
            },
        )
    }

    #[inline(always)]
    fn combine(mut self, other: Self, operation: impl Fn(u64, u64) -> u64) -> Self {
        bitset::combine(&mut self.0, &other.0, operation);
        self
    }
}

impl<const WORD_COUNT: usize> BitAnd for ColumnMask<WORD_COUNT> {
    type Output = Self;

    #[inline(always)]
    fn bitand(self, other: Self) -> Self {
        self.combine(other, |left, right| left & right)
    }
}

impl<const WORD_COUNT: usize> BitOr for ColumnMask<WORD_COUNT> {
    type Output = Self;

    #[inline(always)]
    fn bitor(self, other: Self) -> Self {
        self.combine(other, |left, right| left | right)
    }
}

impl<const WORD_COUNT: usize> Not for ColumnMask<WORD_COUNT> {
    type Output = Self;

    #[inline(always)]
    fn not(self) -> Self {
        self.combine(self, |word, _| !word)
    }
}
