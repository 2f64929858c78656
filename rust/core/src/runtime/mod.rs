//! What every kernel runs on: threads, cancellation, progress, memory and vector instructions.

pub mod job;
pub(crate) mod memory;
mod pool;
pub(crate) mod scheduler;
pub mod simd;
pub(crate) mod sync;
