//! Copying rows into a projection: dropping columns, and merging the rows that become equal.

use super::projection::{Projection, Row};
use crate::error::Result;
use crate::itemsets::hash_index::HASH_MULTIPLIER;
use crate::runtime::memory;

/// Marks a column of the source that the projection omits.
const DROPPED_COLUMN: u32 = u32::MAX;
/// A constant of SplitMix64, which mixes the sum of a row's column hashes into its high bits.
const ROW_HASH_MULTIPLIER: u64 = 0xBF58_476D_1CE4_E5B9;

/// The scratch memory for building projections.
#[derive(Default)]
pub(super) struct Projector {
    /// For each column of the source, its column in the projection, or [`DROPPED_COLUMN`]. The elements of columns that
    /// occur in no copied row may be stale.
    new_columns: Vec<u32>,
    /// The columns of the parent that a child may have, ascending.
    parent_columns: Vec<u32>,
    /// An open-addressing hash table of the projection's rows. A slot holds a row index plus 1, or 0.
    row_table: Vec<u32>,
}

impl Projector {
    /// Makes `items`, out of `item_count`, the columns of `root`.
    pub fn select_items(&mut self, items: &[u32], item_count: usize, root: &mut Projection) -> Result<()> {
        self.new_columns.clear();
        self.new_columns.try_reserve(item_count)?;
        self.new_columns.resize(item_count, DROPPED_COLUMN);
        for (&item, column) in items.iter().zip(0..) {
            self.new_columns[item as usize] = column;
        }
        root.items = memory::copy_to_vec(items)?;
        Ok(())
    }

    /// Gives `child` the columns of `parent` before `column` whose local utility reaches `min_utility`.
    ///
    /// If `is_sparse`, it omits those that share no row with `column`, and takes no time for them.
    pub fn select_columns(
        &mut self,
        parent: &Projection,
        column: usize,
        min_utility: i64,
        is_sparse: bool,
        child: &mut Projection,
    ) -> Result<()> {
        if self.new_columns.len() < column {
            self.new_columns = memory::zeros(parent.items.len())?;
        }
        child.items.clear();
        let select_column = |parent_column: u32| {
            let parent_column = parent_column as usize;
            if parent.bounds[parent_column].local_utility >= min_utility {
                self.new_columns[parent_column] = child.items.len() as u32;
                child.items.push(parent.items[parent_column]);
            } else {
                self.new_columns[parent_column] = DROPPED_COLUMN;
            }
        };
        if !is_sparse {
            (0..column as u32).for_each(select_column);
            return Ok(());
        }

        self.parent_columns.clear();
        for row in parent.iter_conditional_rows(column) {
            self.parent_columns.extend_from_slice(&parent.entry_columns[row.entry_range()]);
        }
        self.parent_columns.sort_unstable();
        self.parent_columns.dedup();
        self.parent_columns.iter().copied().for_each(select_column);
        Ok(())
    }

    /// Fills `output` with the selected columns of `rows`, which refer to `entry_columns` and `entry_values`.
    ///
    /// The entry buffers of `output` must be longer than the number of entries to keep, because the copy loop may write
    /// one past the last.
    #[inline(always)]
    pub fn copy_rows(
        &mut self,
        rows: impl ExactSizeIterator<Item = Row>,
        entry_columns: &[u32],
        entry_values: &[i64],
        output: &mut Projection,
    ) -> Result<()> {
        // The table stays less than half full.
        let table_bits = (2 * rows.len() + 1).next_power_of_two().ilog2();
        memory::reset_to_zeros(&mut self.row_table, 1 << table_bits)?;

        output.rows.clear();
        output.rows.try_reserve(rows.len())?;
        let mut start = 0;
        for row in rows {
            let mut end = start;
            let mut hash = 0u64;
            let new_columns = &self.new_columns[..];
            let output_columns = &mut output.entry_columns[..];
            let output_values = &mut output.entry_values[..output_columns.len()];
            // This loop has no branch to mispredict: a dropped entry is written and then overwritten, and hashes to 0.
            for (&column, &value) in entry_columns[row.entry_range()].iter().zip(&entry_values[row.entry_range()]) {
                let new_column = new_columns[column as usize];
                output_columns[end] = new_column;
                output_values[end] = value;
                end += usize::from(new_column != DROPPED_COLUMN);
                let column_hash = u64::from(new_column.wrapping_add(1)).wrapping_mul(HASH_MULTIPLIER);
                hash = hash.wrapping_add(column_hash.rotate_left(new_column));
            }
            if end > start {
                let new_row = Row { start: start as u32, end: end as u32, ..row };
                let slot = (hash.wrapping_mul(ROW_HASH_MULTIPLIER) >> (64 - table_bits)) as usize;
                let was_merged = self.merge_or_push_row(output, new_row, slot);
                if !was_merged {
                    start = end;
                }
            }
        }
        Ok(())
    }

    /// Adds `new_row` to a row of `output` with the same columns and returns true, or appends it and returns false.
    ///
    /// Probing of the hash table starts at `slot`.
    #[inline(always)]
    fn merge_or_push_row(&mut self, output: &mut Projection, new_row: Row, mut slot: usize) -> bool {
        let (existing_values, new_values) = output.entry_values.split_at_mut(new_row.start as usize);
        let row_length = (new_row.end - new_row.start) as usize;
        let get_columns = |row: &Row| &output.entry_columns[row.entry_range()];
        // An empty slot wraps around to an index that is out of range.
        while let Some(row) = output.rows.get_mut((self.row_table[slot] as usize).wrapping_sub(1)) {
            if get_columns(row) == get_columns(&new_row) {
                row.basket_count += new_row.basket_count;
                row.prefix_utility += new_row.prefix_utility;
                for (sum, value) in existing_values[row.start as usize..].iter_mut().zip(&new_values[..row_length]) {
                    *sum += value;
                }
                return true;
            }
            slot = (slot + 1) & (self.row_table.len() - 1);
        }
        output.rows.push(new_row);
        self.row_table[slot] = output.rows.len() as u32;
        false
    }
}
