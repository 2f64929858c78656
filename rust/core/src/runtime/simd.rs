//! Vector code chosen at run time.
//!
//! Hot loops are plain Rust. [`SimdLevel::run`] compiles its closure once for each instruction set, so the closure and all
//! that it calls must be `#[inline(always)]`.

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
enum Level {
    Baseline,
    #[cfg(target_arch = "x86_64")]
    Avx2,
    #[cfg(target_arch = "x86_64")]
    Avx512,
}

/// An instruction set that this processor is known to have.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct SimdLevel(Level);

/// Lists each feature once, for both its detection and the code that requires it.
#[cfg(target_arch = "x86_64")]
macro_rules! define_level {
    ($detect:ident, $run:ident, $($feature:tt),+) => {
        fn $detect() -> bool {
            $(is_x86_feature_detected!($feature))&&+
        }

        $(#[target_feature(enable = $feature)])+
        fn $run<R>(kernel: impl FnOnce() -> R) -> R {
            kernel()
        }
    };
}

#[cfg(target_arch = "x86_64")]
define_level!(has_avx2, run_avx2, "avx2", "fma", "bmi1", "bmi2", "lzcnt", "popcnt");
#[cfg(target_arch = "x86_64")]
define_level!(
    has_avx512,
    run_avx512,
    "avx512bw",
    "avx512dq",
    "avx512vl",
    "avx512vpopcntdq",
    "bmi1",
    "bmi2",
    "lzcnt",
    "popcnt"
);

impl SimdLevel {
    /// Yields the levels that this processor supports with their names, slowest first.
    pub fn iter_available() -> impl Iterator<Item = (&'static str, SimdLevel)> {
        let levels = [
            ("baseline", Level::Baseline, true),
            #[cfg(target_arch = "x86_64")]
            ("avx2", Level::Avx2, has_avx2()),
            #[cfg(target_arch = "x86_64")]
            ("avx512", Level::Avx512, has_avx512()),
        ];
        levels.into_iter().filter_map(|(name, level, is_supported)| is_supported.then_some((name, SimdLevel(level))))
    }

    pub fn detect_best() -> SimdLevel {
        Self::iter_available().last().map_or(SimdLevel(Level::Baseline), |(_, level)| level)
    }

    #[inline(always)]
    #[allow(unsafe_code)]
    pub(crate) fn run<R>(self, kernel: impl FnOnce() -> R) -> R {
        match self.0 {
            Level::Baseline => kernel(),
            // SAFETY: only `iter_available` creates this level, after detecting the features of `run_avx2`.
            #[cfg(target_arch = "x86_64")]
            Level::Avx2 => unsafe { run_avx2(kernel) },
            // SAFETY: as above, for `run_avx512`.
            #[cfg(target_arch = "x86_64")]
            Level::Avx512 => unsafe { run_avx512(kernel) },
        }
    }
}

/// Starts loading a value's cache lines, so that several cache misses overlap. The pointer is not dereferenced.
#[inline(always)]
#[allow(unsafe_code, unused_unsafe, unused_variables, clippy::not_unsafe_ptr_arg_deref)]
pub fn prefetch<T>(value: *const T) {
    #[cfg(target_arch = "x86_64")]
    for line in 0..size_of::<T>().div_ceil(64) {
        use std::arch::x86_64::{_MM_HINT_T0, _mm_prefetch};
        // SAFETY: every x86-64 processor has this instruction, and it changes nothing, whatever the address.
        unsafe { _mm_prefetch::<_MM_HINT_T0>(value.cast::<i8>().wrapping_add(64 * line)) };
    }
}

/// Evaluates an expression with the vector instructions of a [`SimdLevel`].
macro_rules! vectorized {
    ($simd_level:expr, $expression:expr) => {
        $simd_level.run(
            #[inline(always)]
            || $expression,
        )
    };
}
pub(crate) use vectorized;
