//! One item's rating differences against all other items, in `f64`.

use crate::collections::sparse_matrix::SparseMatrix;
use crate::error::Result;
use crate::runtime::memory;

/// For an item j and each item i: the sum of r(j) - r(i) over their co-raters, and the number of those.
///
/// This is a sparse accumulator: clearing it and iterating over it take time in proportion to its non-empty cells.
pub(super) struct DifferenceRow {
    /// `(sum, count)` by item.
    cells: Vec<(f64, u32)>,
    /// The first `length` elements are the items with a positive count. One extra element is for [`Self::add`].
    co_rated_items: Vec<u32>,
    length: usize,
}

impl DifferenceRow {
    pub fn new(item_count: usize) -> Result<Self> {
        let cells = memory::allocate_lazy_zeros(item_count)?;
        let co_rated_items = memory::allocate_lazy_zeros(item_count + 1)?;
        Ok(DifferenceRow { cells, co_rated_items, length: 0 })
    }

    /// Returns the number of items with a positive count.
    pub fn len(&self) -> usize {
        self.length
    }

    pub fn clear(&mut self) {
        for &item in &self.co_rated_items[..self.length] {
            self.cells[item as usize] = (0.0, 0);
        }
        self.length = 0;
    }

    /// Adds `difference` to the sum of `item`, and `co_rater_count` to its count.
    #[inline(always)]
    pub fn add(&mut self, item: usize, difference: f64, co_rater_count: u32) {
        let (sum, count) = &mut self.cells[item];
        // A branch-free append: the item is always written, and the length grows only if the item is new.
        self.co_rated_items[self.length] = item as u32;
        let is_new = (*count == 0) & (co_rater_count > 0);
        self.length += usize::from(is_new);
        *sum += difference;
        *count += co_rater_count;
    }

    /// Overwrites this row with that of `item`.
    pub fn fill_from_ratings(&mut self, ratings: &SparseMatrix, item: usize) {
        self.clear();
        for (user, rating) in ratings.columns[item].iter() {
            let profile = &ratings.rows[user];
            profile.iter().for_each(|(other_item, other_rating)| self.add(other_item, rating - other_rating, 1));
        }
    }

    /// Returns `(sum, count)` for `item`.
    #[inline(always)]
    pub fn get(&self, item: usize) -> (f64, u32) {
        self.cells[item]
    }

    /// Yields `(item, sum, count)` for each item with a positive count, in order of insertion.
    #[inline(always)]
    pub fn iter(&self) -> impl Iterator<Item = (usize, f64, u32)> {
        self.co_rated_items[..self.length].iter().map(|&item| {
            let (sum, count) = self.cells[item as usize];
            (item as usize, sum, count)
        })
    }
}
