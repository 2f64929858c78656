//! The cancellation, progress and memory budget of one kernel call. `scheduler.rs` runs its tasks.

use crate::error::{Error, Result};
use crate::runtime::simd::SimdLevel;
use crate::runtime::sync::lock;
use std::cell::Cell;
use std::sync::Mutex;
use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering::Relaxed};
use std::thread::{self, ThreadId};
use std::time::{Duration, Instant};

/// The time between progress reports. It is short enough for Ctrl-C to seem immediate.
pub(super) const REPORT_INTERVAL: Duration = Duration::from_millis(50);
/// Reading the clock can take longer than the work between two cancellation checks, so only every nth check does.
const CHECKS_PER_POLL: u8 = 64;
/// Several tasks for each thread balance the load when their costs differ.
const TASKS_PER_THREAD: usize = 16;

/// Receives the completed fraction of the job, and returns whether to continue.
pub type ProgressCallback<'a> = &'a (dyn Fn(f64) -> bool + Sync);

struct Progress {
    last_report_time: Instant,
    /// The completed fraction of the current stage.
    stage_fraction: f64,
    stage_index: usize,
    stage_count: usize,
}

/// The resources and limits of one kernel call.
pub struct Job<'a> {
    pub(crate) simd_level: SimdLevel,
    thread_count: usize,
    remaining_bytes: AtomicUsize,
    progress_callback: ProgressCallback<'a>,
    progress: Mutex<Progress>,
    calling_thread: ThreadId,
    /// While the calling thread runs a task, it can report progress only from [`Self::check_cancelled`].
    is_caller_in_task: AtomicBool,
    is_cancelled: AtomicBool,
}

impl Default for Job<'_> {
    /// Uses all cores, with no memory limit.
    fn default() -> Self {
        let thread_count = thread::available_parallelism().map_or(1, usize::from);
        Job::new(thread_count, SimdLevel::detect_best(), usize::MAX, &|_| true)
    }
}

impl<'a> Job<'a> {
    /// `progress_callback` runs only on the calling thread, and not at all during a short job.
    pub fn new(
        thread_count: usize,
        simd_level: SimdLevel,
        memory_budget: usize,
        progress_callback: ProgressCallback<'a>,
    ) -> Self {
        let progress =
            Progress { last_report_time: Instant::now(), stage_fraction: 0.0, stage_index: 0, stage_count: 1 };
        Job {
            simd_level,
            thread_count: thread_count.max(1),
            remaining_bytes: memory_budget.into(),
            progress_callback,
            progress: progress.into(),
            calling_thread: thread::current().id(),
            is_caller_in_task: false.into(),
            is_cancelled: false.into(),
        }
    }

    pub(crate) fn thread_count(&self) -> usize {
        self.thread_count
    }

    /// Returns a task size that splits `length` elements into several tasks for each thread.
    pub(crate) fn chunk_size(&self, length: usize) -> usize {
        length.div_ceil(self.thread_count * TASKS_PER_THREAD).max(1)
    }

    /// Charges `bytes` to the memory budget. Call it before allocating them.
    pub(crate) fn reserve(&self, bytes: usize) -> Result<()> {
        match self.remaining_bytes.try_update(Relaxed, Relaxed, |remaining| remaining.checked_sub(bytes)) {
            Ok(_) => Ok(()),
            Err(_) => Err(Error::OutOfMemory),
        }
    }

    /// Returns to the budget `bytes` that were charged by [`Self::reserve`].
    pub(crate) fn release(&self, bytes: usize) {
        self.remaining_bytes.fetch_add(bytes, Relaxed);
    }

    /// Fails unless `bytes` of scratch memory fit in the budget. It does not charge them.
    pub(crate) fn check_available(&self, bytes: usize) -> Result<()> {
        if bytes <= self.remaining_bytes() { Ok(()) } else { Err(Error::OutOfMemory) }
    }

    #[inline(always)]
    pub(crate) fn remaining_bytes(&self) -> usize {
        self.remaining_bytes.load(Relaxed)
    }

    /// Fails if the job was cancelled. A long task must call it often.
    #[inline]
    pub(crate) fn check_cancelled(&self) -> Result<()> {
        if self.is_caller_in_task.load(Relaxed) {
            self.poll_throttled();
        }
        if self.is_cancelled.load(Relaxed) { Err(Error::Cancelled) } else { Ok(()) }
    }

    /// Reports progress from inside a task, which may run much longer than its estimated cost.
    #[inline(never)]
    fn poll_throttled(&self) {
        thread_local!(static CHECK_COUNT: Cell<u8> = const { Cell::new(0) });
        let check_count = CHECK_COUNT.get();
        CHECK_COUNT.set((check_count + 1) % CHECKS_PER_POLL);
        if check_count == 0 && thread::current().id() == self.calling_thread {
            self.report_progress(None);
        }
    }

    /// Starts one of `stage_count` stages, each of which counts as an equal fraction of the job.
    pub(crate) fn set_stage(&self, stage_index: usize, stage_count: usize) {
        let mut progress = lock(&self.progress);
        progress.stage_index = stage_index;
        progress.stage_count = stage_count;
    }

    pub(super) fn cancel(&self) {
        self.is_cancelled.store(true, Relaxed);
    }

    pub(super) fn set_caller_in_task(&self, is_in_task: bool) {
        self.is_caller_in_task.store(is_in_task, Relaxed);
    }

    /// Calls the progress callback if a report is due. `None` repeats the last reported fraction of the stage.
    pub(super) fn report_progress(&self, stage_fraction: Option<f64>) {
        let mut progress = lock(&self.progress);
        if progress.last_report_time.elapsed() < REPORT_INTERVAL || self.is_cancelled.load(Relaxed) {
            return;
        }
        progress.last_report_time = Instant::now();
        if let Some(stage_fraction) = stage_fraction {
            progress.stage_fraction = stage_fraction;
        }
        let job_fraction = (progress.stage_index as f64 + progress.stage_fraction) / progress.stage_count as f64;
        let should_continue = (self.progress_callback)(job_fraction);
        if !should_continue {
            self.cancel();
        }
    }
}
