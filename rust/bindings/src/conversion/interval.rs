//! Intervals of ratings as arguments.

use fastfca_core::recommend::Interval;
use pyo3::prelude::*;

/// `validation.Interval`: the tuple `(low, high)`.
#[derive(Clone, Copy, FromPyObject)]
pub struct IntervalInput(f64, f64);

impl From<IntervalInput> for Interval {
    fn from(IntervalInput(low, high): IntervalInput) -> Self {
        Interval { low, high }
    }
}
