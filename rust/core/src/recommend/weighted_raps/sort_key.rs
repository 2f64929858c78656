//! Ordering the entries of a row with one integer comparison.

/// Sorts by descending priority, and then by ascending column.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct SortKey(u64);

impl SortKey {
    /// `priority` must be positive, since only such floats sort as their bits do.
    #[inline(always)]
    pub fn new(priority: f32, column: u32) -> Self {
        SortKey(u64::from(!priority.to_bits()) << u32::BITS | u64::from(column))
    }

    pub fn priority(self) -> f32 {
        f32::from_bits(!(self.0 >> u32::BITS) as u32)
    }

    pub fn column(self) -> u32 {
        self.0 as u32
    }
}
