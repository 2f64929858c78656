//! The stored deviation table, in tiles of columns, with bounds that let a top-k search skip most tiles.

use super::fixed_point::{FixedPointScale, round_to_i32};
use super::tile::{CellRow, CountRow, DEVIATION_OFFSET, LANES, RatedItem};
use crate::error::Result;
use crate::runtime::memory::{CacheAligned, allocate_lazy_zeros, prefer_huge_pages, zeros};

/// The bounds of this many tiles are checked at once: one `f32` for each fills a 256-bit vector.
pub(super) const TILES_PER_GROUP: usize = 8;
/// The bytes of cells (i, j) and (j, i) together: two deviations, two counts and their part of the bounds, rounded up.
const WEIGHTED_CELL_PAIR_BYTES: usize = 17;
/// The same in the basic scheme, which writes only one of the two counts.
const UNWEIGHTED_CELL_PAIR_BYTES: usize = 13;
/// Bounds are summed in `f32`, in batches of this many items to limit the rounding error.
const BOUND_BATCH_SIZE: usize = 256;
/// Lowering the threshold by this many levels, a thousandth of the scale, covers the rounding error of a batch.
const BOUND_MARGIN_LEVELS: f32 = 4096.0;
/// Far beyond any prediction in levels. Clamping an infinite threshold to it avoids the NaN of 0 × ∞.
const MAX_THRESHOLD_LEVELS: f64 = 1e9;

/// The bounds of one row, as `[max_cells, min_weights, max_weights]`, each with an element for every tile of a group.
pub(super) type GroupBounds = [[f32; TILES_PER_GROUP]; 3];

/// The deviations of all pairs of slots. The cell at row i and column j holds dev(j, i).
pub(super) struct DeviationTable {
    /// The number of rows in each tile, which is also the number of columns in the table.
    pub capacity: usize,
    is_weighted: bool,
    /// All tiles of cells, and then all tiles of co-rater counts. The basic scheme does not rank with the counts, so
    /// it writes only those with row ≥ column.
    ///
    /// As two allocations, a small table would be returned to the system and faulted in again for every fit.
    planes: CacheAligned<CellRow>,
    /// For each group of tiles, the bounds of each row.
    pub bounds: CacheAligned<GroupBounds>,
}

impl DeviationTable {
    /// Returns the bytes that a table for `item_capacity` items writes to.
    pub fn estimate_bytes(item_capacity: usize, is_weighted: bool) -> usize {
        let cell_pair_bytes = if is_weighted { WEIGHTED_CELL_PAIR_BYTES } else { UNWEIGHTED_CELL_PAIR_BYTES };
        let cell_count = item_capacity.saturating_mul(item_capacity);
        cell_count.saturating_mul(cell_pair_bytes) / 2
    }

    /// Allocates a table of empty cells for at least `item_capacity` items.
    pub fn new(item_capacity: usize, is_weighted: bool) -> Result<Self> {
        let tile_count = item_capacity.div_ceil(LANES);
        let capacity = tile_count * LANES;
        let plane_length = tile_count * capacity;
        let mut planes = CacheAligned::new(2 * plane_length, allocate_lazy_zeros)?;
        // Huge pages would also make the unwritten half of the basic scheme's counts resident.
        let filled_length = if is_weighted { 2 * plane_length } else { plane_length };
        prefer_huge_pages(&mut planes[..filled_length]);
        let bounds = CacheAligned::new(tile_count.div_ceil(TILES_PER_GROUP) * capacity, zeros)?;
        Ok(DeviationTable { capacity, is_weighted, planes, bounds })
    }

    #[inline(always)]
    fn planes(&self) -> (&[CellRow], &[CountRow]) {
        let (cells, counts) = self.planes.split_at(self.planes.len() / 2);
        (cells, bytemuck::cast_slice(counts))
    }

    /// Returns the cells and the counts of all tiles.
    #[inline(always)]
    pub fn planes_mut(&mut self) -> (&mut [CellRow], &mut [CountRow]) {
        let plane_length = self.planes.len() / 2;
        let (cells, counts) = self.planes.split_at_mut(plane_length);
        (cells, bytemuck::cast_slice_mut(counts))
    }

    /// Returns the cells and the counts of one tile. In the basic scheme, the counts are empty.
    #[inline(always)]
    pub fn get_tile(&self, tile_index: usize) -> (&[CellRow], &[CountRow]) {
        let rows = tile_index * self.capacity..(tile_index + 1) * self.capacity;
        let (cells, counts) = self.planes();
        let tile_cells = &cells[rows.clone()];
        let tile_counts = if self.is_weighted { &counts[rows] } else { &[] };
        (tile_cells, tile_counts)
    }

    /// Returns a cell's index in a plane, and its lane.
    #[inline(always)]
    fn locate_cell(&self, row: usize, column: usize) -> (usize, usize) {
        (column / LANES * self.capacity + row, column % LANES)
    }

    /// Returns the sum of r(j) - r(i) in levels, and the number of co-raters, for the slots `j` and `i`.
    #[inline(always)]
    pub fn get_differences(&self, j: usize, i: usize, fixed_point: &FixedPointScale) -> (i64, u32) {
        // Only the lower triangle has counts in every scheme.
        let (index, lane) = self.locate_cell(i.max(j), i.min(j));
        let (cells, counts) = self.planes();
        let count = counts[index][lane];
        let sum = fixed_point.recover_sum(cells[index][lane] - DEVIATION_OFFSET, count);
        let signed_sum = if j <= i { sum } else { -sum };
        (signed_sum, count)
    }

    /// Adds to the sum and the count that [`Self::get_differences`] returns.
    pub fn add_differences(
        &mut self,
        j: usize,
        i: usize,
        sum_change: i64,
        count_change: i64,
        fixed_point: &FixedPointScale,
    ) {
        let (old_sum, old_count) = self.get_differences(j, i, fixed_point);
        let sum = old_sum + sum_change;
        let count = (i64::from(old_count) + count_change) as u32;
        let deviation = round_to_i32(sum as f64 / f64::from(count.max(1)));
        let weight = if self.is_weighted { count } else { count.min(1) };
        for (row, column, deviation) in [(i, j, deviation), (j, i, -deviation)] {
            let (index, lane) = self.locate_cell(row, column);
            let cell = if count > 0 { deviation + DEVIATION_OFFSET } else { 0 };
            let stores_count = self.is_weighted || row > column;
            let (cells, counts) = self.planes_mut();
            cells[index][lane] = cell;
            if stores_count {
                counts[index][lane] = count;
            }
            self.widen_bounds(row, column / LANES, cell as f32, weight as f32);
        }
    }

    /// Makes a row's bounds include a changed cell. They never narrow, so they still hold for the other cells.
    #[inline(always)]
    fn widen_bounds(&mut self, row: usize, tile_index: usize, cell: f32, weight: f32) {
        let group_index = tile_index / TILES_PER_GROUP;
        let index = tile_index % TILES_PER_GROUP;
        let [max_cells, min_weights, max_weights] = &mut self.bounds[group_index * self.capacity + row];
        max_cells[index] = max_cells[index].max(cell);
        min_weights[index] = min_weights[index].min(weight);
        max_weights[index] = max_weights[index].max(weight);
    }

    /// Adds to `excess_bounds`, for each tile of a group, an upper bound on Σ weight × (term - `min_level`).
    ///
    /// The sum is over `rated_items`. A prediction reaches `min_level` only if that sum is not negative for its column.
    #[inline(always)]
    pub fn add_excess_bounds(
        &self,
        group_index: usize,
        rated_items: &[RatedItem],
        min_level: f64,
        excess_bounds: &mut [f32; TILES_PER_GROUP],
    ) {
        let threshold = min_level.clamp(-MAX_THRESHOLD_LEVELS, MAX_THRESHOLD_LEVELS) as f32 - BOUND_MARGIN_LEVELS;
        let group_bounds = &self.bounds[group_index * self.capacity..][..self.capacity];
        for batch in rated_items.chunks(BOUND_BATCH_SIZE) {
            let mut batch_sums = [0.0; TILES_PER_GROUP];
            for rated_item in batch {
                let [max_cells, min_weights, max_weights] = &group_bounds[rated_item.row as usize];
                let rating_excess = rated_item.offset_level as f32 - threshold;
                for index in 0..TILES_PER_GROUP {
                    let max_excess = max_cells[index] + rating_excess;
                    // Which weight gives the larger product depends on the sign of the excess.
                    let with_min_weight = min_weights[index] * max_excess;
                    let with_max_weight = max_weights[index] * max_excess;
                    // Unlike `f32::max`, this needs no handling of NaN.
                    batch_sums[index] +=
                        if with_min_weight > with_max_weight { with_min_weight } else { with_max_weight };
                }
            }
            (0..TILES_PER_GROUP).for_each(|index| excess_bounds[index] += batch_sums[index]);
        }
    }
}
