//! Converting arrays and named tuples between Python and Rust.

mod arrays;
mod csr;
mod interval;
mod named_tuple;

pub use arrays::{IndexArray, InputArray, IntegerArray, OutputArray};
pub use csr::{CsrInput, CsrOutput, SparseMatrixInput};
pub use interval::IntervalInput;
pub(crate) use named_tuple::named_tuple_output;
