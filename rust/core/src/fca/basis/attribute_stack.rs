//! The attributes of the current node of the search, and the canonicity test.

use super::implication_tree::ALL_ATTRIBUTES;
use crate::collections::bitset;

/// A set of attributes that grows along a path of the search.
pub(super) struct AttributeStack {
    /// The attributes, in the order of their insertion.
    pub members: Vec<u32>,
    /// The same, as a bitset.
    pub words: Vec<u64>,
    /// By attribute outside the set, the lowest branch that may add it: the attribute itself, a higher one outside the
    /// set that it implies, or [`ALL_ATTRIBUTES`] if no branch may.
    pub min_branches: Vec<u32>,
}

impl AttributeStack {
    pub fn new(attribute_count: usize) -> Self {
        let words = vec![0; bitset::word_count(attribute_count)];
        AttributeStack { members: Vec::new(), words, min_branches: vec![ALL_ATTRIBUTES; attribute_count] }
    }

    #[inline(always)]
    pub fn contains(&self, attribute: u32) -> bool {
        bitset::contains(&self.words, attribute as usize)
    }

    #[inline(always)]
    pub fn push(&mut self, attribute: u32) {
        bitset::insert(&mut self.words, attribute as usize);
        self.members.push(attribute);
    }

    /// Removes all but the first `length` members.
    #[inline(always)]
    pub fn truncate(&mut self, length: usize) {
        for attribute in self.members.drain(length..) {
            bitset::assign(&mut self.words, attribute as usize, false);
        }
    }

    /// Returns whether `attribute` is outside the set, and `branch` may add it.
    #[inline(always)]
    pub fn can_add(&self, attribute: u32, branch: u32) -> bool {
        (self.min_branches[attribute as usize] <= branch) & !self.contains(attribute)
    }

    /// Adds `attributes`. If `branch` may not add one of them, it stops, and returns the lowest branch that may.
    #[inline(always)]
    pub fn extend_in_branch(&mut self, attributes: &[u32], branch: u32) -> Option<u32> {
        for &attribute in attributes {
            if !self.contains(attribute) {
                let min_branch = self.min_branches[attribute as usize];
                if min_branch > branch {
                    return Some(min_branch);
                }
                self.push(attribute);
            }
        }
        None
    }
}
