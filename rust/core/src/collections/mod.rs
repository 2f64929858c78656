//! Data structures and array operations that are not specific to any method.

pub(crate) mod bitset;
pub mod coo_to_csr;
pub mod csr;
pub mod difference;
pub mod factorize;
pub mod gather;
pub mod medians;
pub mod sort;
pub mod sparse_matrix;
