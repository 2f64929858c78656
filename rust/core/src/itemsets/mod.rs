//! Mining itemsets. Every miner counts sparse data by row and dense data by tidset bitmap.

pub mod adaptive;
pub mod counted;
pub(crate) mod database;
pub mod frequent;
pub(crate) mod hash_index;
pub(crate) mod limits;
pub mod memory_model;
pub(crate) mod projector;
pub(crate) mod ranked_baskets;
pub mod support;
pub(crate) mod tidsets;
pub mod utility;
