//! The two derivation operators of an interval pattern structure (Ganter & Kuznetsov 2001).

use crate::collections::bitset;
use crate::collections::csr::CsrView;
use crate::collections::sparse_matrix::{SparseMatrix, SparseVector};
use crate::error::{Result, ensure_indices, ensure_length};
use crate::runtime::job::Job;
use crate::runtime::memory;
use crate::runtime::simd::vectorized;

/// Each task initializes and merges one interval for each attribute. To amortize that, it gets at least this many
/// values for each attribute, plus [`MIN_TASK_VALUES`] to amortize its scheduling.
const MIN_TASK_VALUES_PER_ATTRIBUTE: usize = 8;
const MIN_TASK_VALUES: usize = 4096;
/// The scheduling cost of adding one value to an interval.
const MERGE_VALUE_COST: usize = 2;

/// The attributes that any of some objects has, ascending, with the range and the number of their values.
#[derive(Debug, PartialEq)]
pub struct IntervalDescription {
    pub attributes: Vec<u32>,
    pub lows: Vec<f64>,
    pub highs: Vec<f64>,
    pub counts: Vec<i64>,
}

/// A matrix of objects × attributes, in which values may be missing.
///
/// ```
/// use fastfca_core::collections::csr::CsrBuf;
/// use fastfca_core::fca::IntervalTable;
/// use fastfca_core::runtime::job::Job;
///
/// let job = Job::default();
/// let structure = CsrBuf::from_rows([vec![0, 1], vec![0]])?;
/// let table = IntervalTable::new(&job, structure.validate(2)?, &[5.0, 3.0, 4.0])?;
/// let description = table.describe(&job, &[0, 1])?;
/// assert_eq!(description.lows, [4.0, 3.0]);
/// assert_eq!(description.highs, [5.0, 3.0]);
/// assert_eq!(table.compute_extent(&[0], &[4.5], &[5.0])?, [0]);
/// # Ok::<(), fastfca_core::error::Error>(())
/// ```
pub struct IntervalTable {
    matrix: SparseMatrix,
}

impl IntervalTable {
    /// Copies a CSR matrix. `values` is aligned with the indices of `structure`, and must not contain NaN.
    pub fn new(job: &Job, structure: CsrView, values: &[f64]) -> Result<Self> {
        Ok(IntervalTable { matrix: SparseMatrix::new(job, structure, values)? })
    }

    /// Returns the common description of `objects`, which may repeat. Missing values are skipped.
    ///
    /// # Errors
    ///
    /// Fails if an object is out of range.
    pub fn describe(&self, job: &Job, objects: &[u32]) -> Result<IntervalDescription> {
        let rows = self.select_distinct_rows(objects)?;
        let attribute_count = self.matrix.columns.len();
        let value_count: usize = rows.iter().map(|row| row.len()).sum();
        let min_task_values = MIN_TASK_VALUES_PER_ATTRIBUTE * attribute_count + MIN_TASK_VALUES;
        let task_count = (value_count / min_task_values).clamp(1, job.thread_count());
        let chunk_size = rows.len().div_ceil(task_count).max(1);
        let parts = job.map(rows.chunks(chunk_size), MERGE_VALUE_COST * value_count, |rows| {
            let mut intervals = memory::with_capacity(attribute_count)?;
            intervals.resize(attribute_count, CountedInterval::EMPTY);
            vectorized!(job.simd_level, {
                for row in rows {
                    for (attribute, value) in row.iter() {
                        intervals[attribute].merge(CountedInterval::from_value(value));
                    }
                }
            });
            Ok(intervals)
        })?;

        let mut parts = parts.into_iter();
        let mut intervals = parts.next().unwrap_or_default();
        for part in parts {
            for (interval, part_interval) in intervals.iter_mut().zip(part) {
                interval.merge(part_interval);
            }
        }
        Ok(build_description(&intervals))
    }

    /// Returns the objects that have a value in `lows[k]..=highs[k]` for each `attributes[k]`.
    ///
    /// # Errors
    ///
    /// Fails if an attribute is out of range, or the three arrays differ in length.
    pub fn compute_extent(&self, attributes: &[u32], lows: &[f64], highs: &[f64]) -> Result<Vec<u32>> {
        ensure_indices("attributes", attributes, self.matrix.columns.len())?;
        ensure_length("lows", lows.len(), attributes.len())?;
        ensure_length("highs", highs.len(), attributes.len())?;
        let object_count = self.matrix.rows.len();
        let word_count = bitset::word_count(object_count);
        let mut extent = memory::zeros(word_count)?;
        bitset::fill_ones(&mut extent, object_count);
        let mut attribute_extent: Vec<u64> = memory::zeros(word_count)?;
        for ((&attribute, &low), &high) in attributes.iter().zip(lows).zip(highs) {
            attribute_extent.fill(0);
            for (object, value) in self.matrix.columns[attribute as usize].iter() {
                // The bit is computed without a branch, which would be mispredicted.
                let is_inside = (low <= value) & (value <= high);
                attribute_extent[object / 64] |= u64::from(is_inside) << (object % 64);
            }
            bitset::combine(&mut extent, &attribute_extent, |left, right| left & right);
        }
        Ok(bitset::iter_ones(&extent).map(|object| object as u32).collect())
    }

    /// Returns the rows of `objects` in ascending order, without duplicates.
    fn select_distinct_rows(&self, objects: &[u32]) -> Result<Vec<&SparseVector>> {
        let rows = &self.matrix.rows;
        ensure_indices("objects", objects, rows.len())?;
        let mut object_set: Vec<u64> = memory::zeros(bitset::word_count(rows.len()))?;
        for &object in objects {
            bitset::insert(&mut object_set, object as usize);
        }
        Ok(bitset::iter_ones(&object_set).map(|object| &rows[object]).collect())
    }
}

/// The range and the number of one attribute's values.
#[derive(Clone, Copy)]
struct CountedInterval {
    /// The negated low and the high, so that one vector maximum updates both.
    bounds: [f64; 2],
    count: i64,
}

impl CountedInterval {
    const EMPTY: Self = CountedInterval { bounds: [f64::NEG_INFINITY; 2], count: 0 };

    #[inline(always)]
    fn from_value(value: f64) -> Self {
        CountedInterval { bounds: [-value, value], count: 1 }
    }

    #[inline(always)]
    fn merge(&mut self, other: Self) {
        let bounds = [0, 1].map(|lane| max_without_nan(self.bounds[lane], other.bounds[lane]));
        *self = CountedInterval { bounds, count: self.count + other.count };
    }

    fn low(self) -> f64 {
        -self.bounds[0]
    }

    fn high(self) -> f64 {
        self.bounds[1]
    }
}

/// `f64::max` spends instructions on NaN, which a table never holds.
#[inline(always)]
fn max_without_nan(left: f64, right: f64) -> f64 {
    if left > right { left } else { right }
}

/// Converts one interval for each attribute to a description, which omits the empty ones.
fn build_description(intervals: &[CountedInterval]) -> IntervalDescription {
    let mut attributes = vec![0; intervals.len()];
    let mut attribute_count = 0;
    for (interval, attribute) in intervals.iter().zip(0..) {
        // To avoid a branch, the attribute is always written, and overwritten if its interval is empty.
        attributes[attribute_count] = attribute;
        attribute_count += usize::from(interval.count > 0);
    }
    attributes.truncate(attribute_count);
    let iter_intervals = || attributes.iter().map(|&attribute| intervals[attribute as usize]);
    let lows = iter_intervals().map(CountedInterval::low).collect();
    let highs = iter_intervals().map(CountedInterval::high).collect();
    let counts = iter_intervals().map(|interval| interval.count).collect();
    IntervalDescription { attributes, lows, highs, counts }
}
