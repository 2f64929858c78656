//! Computing the stored deviation table.
//!
//! Each row is computed only against the columns of more popular items, in the narrowest integer type that holds the
//! ratings. That gives the lower triangle, and the upper triangle is its mirror image.

use super::fixed_point::{FixedPointScale, round_to_i32};
use super::table::{DeviationTable, GroupBounds, TILES_PER_GROUP};
use super::tile::{CellRow, CountRow, DEVIATION_OFFSET, LANES};
use crate::collections::sparse_matrix::SparseMatrix;
use crate::error::Result;
use crate::recommend::item_table::compute_item_capacity;
use crate::runtime::job::Job;
use crate::runtime::memory::{self, CacheAligned};
use crate::runtime::simd::vectorized;
use bytemuck::Pod;
use num_traits::{AsPrimitive, PrimInt, WrappingAdd};

/// A narrow type is used only if it can sum this many differences, since each batch must then be widened.
const MIN_BATCH_SIZE: u32 = 8;
/// The estimated number of cells that are mirrored in one step.
const MIRRORED_CELLS_PER_STEP: usize = 2;
/// The estimated number of cells whose bounds are computed in one step.
const BOUNDED_CELLS_PER_STEP: usize = 4;

/// The unsigned integer type of a vector lane.
trait Lane: PrimInt + WrappingAdd + Pod + AsPrimitive<u32> + Send + Sync {}
impl<L: PrimInt + WrappingAdd + Pod + AsPrimitive<u32> + Send + Sync> Lane for L {}

/// Computes the deviations of `ratings`, with the items in `item_order`.
pub(super) fn build_table(
    job: &Job,
    ratings: &SparseMatrix,
    item_order: &[u32],
    fixed_point: &FixedPointScale,
    is_weighted: bool,
) -> Result<DeviationTable> {
    let mut table = DeviationTable::new(compute_item_capacity(item_order.len()), is_weighted)?;
    let max_batch_sum = compute_max_biased_difference(fixed_point) * MIN_BATCH_SIZE;
    if max_batch_sum <= u8::MAX.into() {
        TriangleBuilder::<u8>::new(job, ratings, item_order, fixed_point)?.fill_table(job, &mut table)?;
    } else if max_batch_sum <= u16::MAX.into() {
        TriangleBuilder::<u16>::new(job, ratings, item_order, fixed_point)?.fill_table(job, &mut table)?;
    } else {
        TriangleBuilder::<u32>::new(job, ratings, item_order, fixed_point)?.fill_table(job, &mut table)?;
    }

    let tile_count = item_order.len().div_ceil(LANES);
    let capacity = table.capacity;
    let (cells, counts) = table.planes_mut();
    let negate_deviation = |cell| if cell > 0 { 2 * DEVIATION_OFFSET - cell } else { 0 };
    mirror_lower_triangle(job, cells, capacity, tile_count, negate_deviation)?;
    if is_weighted {
        mirror_lower_triangle(job, counts, capacity, tile_count, |count| count)?;
    }
    fill_bounds(job, &mut table, tile_count)?;
    Ok(table)
}

/// Returns the maximum difference of two ratings plus [`TriangleBuilder::bias`], in steps.
fn compute_max_biased_difference(fixed_point: &FixedPointScale) -> u32 {
    2 * fixed_point.step_count() + 1
}

/// The ratings of one item.
struct QuantizedColumn<'a, L> {
    users: &'a [u32],
    /// In steps, and aligned with `users`.
    ratings: Vec<L>,
}

/// Computes the lower triangle of a table in lanes of type `L`.
struct TriangleBuilder<'a, L> {
    /// By slot.
    columns: Vec<QuantizedColumn<'a, L>>,
    user_count: usize,
    /// Is added to the ratings of a tile, so that each is positive even after another rating is subtracted from it.
    bias: L,
    /// The number of biased differences whose sum fits in `L`.
    batch_size: usize,
    levels_per_step: f64,
}

impl<'a, L: Lane> TriangleBuilder<'a, L>
where
    u32: AsPrimitive<L>,
{
    fn new(job: &Job, ratings: &'a SparseMatrix, item_order: &[u32], fixed_point: &FixedPointScale) -> Result<Self> {
        let tasks = item_order.chunks(job.chunk_size(item_order.len()));
        let columns_by_task = job.map(tasks, ratings.entry_count, |items| {
            let to_steps = |&rating: &f64| (fixed_point.quantize_rating(rating) as u32 >> fixed_point.step_shift).as_();
            let quantize_column = |&item: &u32| {
                let column = &ratings.columns[item as usize];
                QuantizedColumn { users: &column.indices, ratings: column.values.iter().map(to_steps).collect() }
            };
            Ok(items.iter().map(quantize_column).collect::<Vec<_>>())
        })?;
        let lane_max: u32 = L::max_value().as_();
        // A sum is converted to `f64` through `i32`.
        let max_sum = lane_max.min(i32::MAX as u32);
        Ok(TriangleBuilder {
            columns: columns_by_task.into_iter().flatten().collect(),
            user_count: ratings.rows.len(),
            bias: (fixed_point.step_count() + 1).as_(),
            batch_size: (max_sum / compute_max_biased_difference(fixed_point)) as usize,
            levels_per_step: f64::from(1 << fixed_point.step_shift),
        })
    }

    /// A slot's row is computed in each tile up to its own, from all its ratings, and then converted lane by lane.
    fn estimate_cost(&self) -> usize {
        let slots = self.columns.iter().enumerate();
        slots.map(|(slot, column)| (slot / LANES + 1) * (column.users.len() + LANES)).sum()
    }

    /// Fills each tile from its diagonal block down.
    fn fill_table(&self, job: &Job, table: &mut DeviationTable) -> Result<()> {
        let capacity = table.capacity;
        let (cells, counts) = table.planes_mut();
        let tiles = cells.chunks_mut(capacity).zip(counts.chunks_mut(capacity));
        let tasks = tiles.zip(self.columns.chunks(LANES)).enumerate();
        let make_tile_ratings = || CacheAligned::<[L; LANES]>::new(self.user_count, memory::zeros);
        job.map_with(tasks, self.estimate_cost(), make_tile_ratings, |tile_ratings, task| {
            let (tile_index, ((cells, counts), columns)) = task;
            for (lane, column) in columns.iter().enumerate() {
                let entries = column.users.iter().zip(&column.ratings);
                entries.for_each(|(&user, &rating)| tile_ratings[user as usize][lane] = rating + self.bias);
            }
            for row in tile_index * LANES..self.columns.len() {
                job.check_cancelled()?;
                vectorized!(job.simd_level, self.fill_row(tile_ratings, row, &mut cells[row], &mut counts[row]));
            }
            tile_ratings.fill([L::zero(); LANES]);
            Ok(())
        })?;
        Ok(())
    }

    /// Computes one row of a tile. `tile_ratings` has each user's biased ratings of the tile's items, or 0 if unrated.
    #[inline(always)]
    fn fill_row(&self, tile_ratings: &[[L; LANES]], row: usize, cells: &mut CellRow, counts: &mut CountRow) {
        let QuantizedColumn { users, ratings } = &self.columns[row];
        let mut sums = [0.0; LANES];
        let mut co_rater_counts = [0i32; LANES];
        // The sums are widened twice: from `L` to 32 bits after each batch, and to `f64` before 32 bits overflow.
        let lane_max: u32 = L::max_value().as_();
        let wide_batch_size = self.batch_size * (i32::MAX as u32 / lane_max).max(1) as usize;
        for (users, ratings) in users.chunks(wide_batch_size).zip(ratings.chunks(wide_batch_size)) {
            let mut wide_sums = [0u32; LANES];
            for (users, ratings) in users.chunks(self.batch_size).zip(ratings.chunks(self.batch_size)) {
                let mut narrow_sums = [L::zero(); LANES];
                let mut narrow_counts = [L::zero(); LANES];
                for (&user, &row_rating) in users.iter().zip(ratings) {
                    let column_ratings = &tile_ratings[user as usize];
                    for lane in 0..LANES {
                        // Both are 0 for an unrated item, so the loop needs no branch.
                        let biased_difference = column_ratings[lane].saturating_sub(row_rating);
                        narrow_sums[lane] = narrow_sums[lane].wrapping_add(&biased_difference);
                        let count_increment = column_ratings[lane].min(L::one());
                        narrow_counts[lane] = narrow_counts[lane].wrapping_add(&count_increment);
                    }
                }
                for lane in 0..LANES {
                    wide_sums[lane] += narrow_sums[lane].as_();
                    co_rater_counts[lane] += narrow_counts[lane].as_() as i32;
                }
            }
            (0..LANES).for_each(|lane| sums[lane] += f64::from(wide_sums[lane] as i32));
        }
        let bias = f64::from(self.bias.as_());
        for lane in 0..LANES {
            let count = f64::from(co_rater_counts[lane]);
            let unbiased_sum = sums[lane] - bias * count;
            let deviation = round_to_i32(unbiased_sum * self.levels_per_step / count);
            // Without co-raters the deviation is meaningless, and the mask zeroes the cell without a branch.
            let mask = -i32::from(co_rater_counts[lane] > 0);
            cells[lane] = deviation.wrapping_add(DEVIATION_OFFSET) & mask;
            counts[lane] = co_rater_counts[lane] as u32;
        }
    }
}

/// Writes each 32 × 32 block above the diagonal as the transpose of the one below it, with `transform` applied.
///
/// Each of the first `tile_count` tiles of `plane` has `capacity` rows.
fn mirror_lower_triangle<T: Copy + Send + Sync>(
    job: &Job,
    plane: &mut [[T; LANES]],
    capacity: usize,
    tile_count: usize,
    transform: impl Fn(T) -> T + Sync,
) -> Result<()> {
    let tiles = plane.chunks_mut(capacity).take(tile_count).enumerate();
    let (upper_parts, lower_parts): (Vec<_>, Vec<_>) =
        tiles.map(|(tile_index, rows)| rows.split_at_mut(tile_index * LANES)).unzip();
    // The last tiles have the most blocks to write, so they start first.
    let tasks = upper_parts.into_iter().enumerate().rev();
    job.map(tasks, capacity * capacity / MIRRORED_CELLS_PER_STEP, |(tile_index, upper_rows)| {
        vectorized!(job.simd_level, {
            let (upper_blocks, _) = upper_rows.as_chunks_mut::<LANES>();
            for (source_tile_index, block) in upper_blocks.iter_mut().enumerate() {
                let (source_blocks, _) = lower_parts[source_tile_index].as_chunks::<LANES>();
                let source_block = &source_blocks[tile_index - source_tile_index];
                for (row, cells) in block.iter_mut().enumerate() {
                    for lane in 0..LANES {
                        cells[lane] = transform(source_block[lane][row]);
                    }
                }
            }
        });
        Ok(())
    })?;
    Ok(())
}

/// Computes the bounds of the first `tile_count` tiles.
fn fill_bounds(job: &Job, table: &mut DeviationTable, tile_count: usize) -> Result<()> {
    // The bounds are moved out, so that the tasks can read the table while they write them.
    let mut bounds = std::mem::take(&mut table.bounds);
    let cost = table.capacity * table.capacity / BOUNDED_CELLS_PER_STEP;
    job.map(bounds.chunks_mut(table.capacity).enumerate(), cost, |(group_index, group_bounds)| {
        let first_tile = group_index * TILES_PER_GROUP;
        for tile_index in first_tile..tile_count.min(first_tile + TILES_PER_GROUP) {
            vectorized!(job.simd_level, {
                fill_tile_bounds(table.get_tile(tile_index), tile_index % TILES_PER_GROUP, group_bounds)
            });
        }
        Ok(())
    })?;
    table.bounds = bounds;
    Ok(())
}

#[inline(always)]
fn fill_tile_bounds((cells, counts): (&[CellRow], &[CountRow]), index_in_group: usize, bounds: &mut [GroupBounds]) {
    for (row, (cell_row, [max_cells, min_weights, max_weights])) in cells.iter().zip(bounds).enumerate() {
        let (min_cell, max_cell) = find_min_max(cell_row);
        let (min_weight, max_weight) = match counts.get(row) {
            Some(count_row) => find_min_max(count_row),
            // In the basic scheme, the weight is 1 for a cell with a deviation and 0 for an empty one.
            None => (u32::from(min_cell > 0), u32::from(max_cell > 0)),
        };
        max_cells[index_in_group] = max_cell as f32;
        min_weights[index_in_group] = min_weight as f32;
        max_weights[index_in_group] = max_weight as f32;
    }
}

#[inline(always)]
fn find_min_max<T: Ord + Copy>(values: &[T; LANES]) -> (T, T) {
    values.iter().fold((values[0], values[0]), |(minimum, maximum), &value| (minimum.min(value), maximum.max(value)))
}
