//! A tile of deviations that is computed on demand.

use super::difference_row::DifferenceRow;
use super::model::SlopeOne;
use super::tile::{CellRow, CountRow, DEVIATION_OFFSET, LANES, RatedItem};
use crate::collections::bitset;
use crate::error::Result;
use crate::runtime::memory;

/// A tile without its empty rows.
pub(super) struct SparseTile {
    /// The items that have a row, as a bitset.
    item_mask: Vec<u64>,
    /// The item of each row.
    row_items: Vec<u32>,
    /// The row of each item. It is valid only for the items in `item_mask`.
    item_rows: Vec<u32>,
    pub cells: Vec<CellRow>,
    /// Empty in the basic scheme.
    pub counts: Vec<CountRow>,
    /// Scratch for the differences of one column.
    differences: DifferenceRow,
}

impl SparseTile {
    pub fn new(item_count: usize) -> Result<Self> {
        Ok(SparseTile {
            item_mask: memory::zeros(bitset::word_count(item_count))?,
            row_items: Vec::new(),
            item_rows: memory::zeros(item_count)?,
            cells: Vec::new(),
            counts: Vec::new(),
            differences: DifferenceRow::new(item_count)?,
        })
    }

    fn clear(&mut self) {
        for item in self.row_items.drain(..) {
            self.item_mask[(item / u64::BITS) as usize] = 0;
        }
        self.cells.clear();
        self.counts.clear();
    }

    /// Overwrites this tile with the deviations of `column_items`, of which there are at most [`LANES`].
    pub fn fill(&mut self, model: &SlopeOne, polarity: usize, column_items: &[u32]) -> Result<()> {
        self.clear();
        let is_weighted = model.scheme.is_weighted();
        for (lane, &column_item) in column_items.iter().enumerate() {
            model.compute_row(polarity, column_item as usize, &mut self.differences);
            self.cells.try_reserve(self.differences.len())?;
            if is_weighted {
                self.counts.try_reserve(self.differences.len())?;
            }
            for (item, sum, count) in self.differences.iter() {
                if !bitset::contains(&self.item_mask, item) {
                    bitset::insert(&mut self.item_mask, item);
                    self.item_rows[item] = self.row_items.len() as u32;
                    self.row_items.push(item as u32);
                    self.cells.push([0; LANES]);
                    if is_weighted {
                        self.counts.push([0; LANES]);
                    }
                }
                let row = self.item_rows[item] as usize;
                self.cells[row][lane] = model.fixed_point.quantize_deviation(sum, count) + DEVIATION_OFFSET;
                if let Some(count_row) = self.counts.get_mut(row) {
                    count_row[lane] = count;
                }
            }
        }
        Ok(())
    }

    /// Returns those of `rated_items` that have a row here, with `row` mapped from the item to that row.
    ///
    /// `buffer` must be at least as long as `rated_items`.
    #[inline(always)]
    pub fn select_rows<'a>(&self, rated_items: &[RatedItem], buffer: &'a mut [RatedItem]) -> &'a [RatedItem] {
        let item_mask = &self.item_mask[..];
        let mut length = 0;
        for rated_item in rated_items {
            // A branch-free append, because whether an item has a row is unpredictable.
            buffer[length] = *rated_item;
            length += usize::from(bitset::contains(item_mask, rated_item.row as usize));
        }
        buffer[..length].iter_mut().for_each(|rated_item| rated_item.row = self.item_rows[rated_item.row as usize]);
        &buffer[..length]
    }
}
