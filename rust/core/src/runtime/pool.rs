//! The thread pool of this process.

use crate::error::{Error, Result};
use crate::runtime::sync::lock;
use rayon::{ThreadPool, ThreadPoolBuilder};
use std::cell::Cell;
use std::sync::{Arc, Mutex};
use std::time::{Duration, Instant};

/// Waking a thread takes as long as a short stage, so a thread spins for this long before it sleeps.
pub(super) const SPIN_TIMEOUT: Duration = Duration::from_millis(1);
/// A search recurses once for each item of an itemset.
const STACK_BYTES: usize = 16 << 20;

/// Two rayon pools. In a single one, the spare thread would wake for every stage and take a core from the others.
pub(super) struct Pool {
    thread_count: usize,
    pub workers: ThreadPool,
    /// Runs tasks instead of the calling thread, while that only monitors the job.
    pub primary_worker: ThreadPool,
}

/// Returns the shared pool, or `None` if another job holds it: a wait for that job could not be cancelled.
///
/// A forked child inherits the pool without its threads, so it creates a new one.
pub(super) fn try_acquire(thread_count: usize) -> Result<Option<Arc<Pool>>> {
    /// The pool and the id of the process that created it.
    static SHARED_POOL: Mutex<Option<(u32, Arc<Pool>)>> = Mutex::new(None);
    let mut slot = lock(&SHARED_POOL);
    let process_id = std::process::id();
    if let Some((creator_id, pool)) = slot.take() {
        if creator_id != process_id {
            // Dropping it would signal threads that do not exist in this process.
            std::mem::forget(pool);
        } else if pool.thread_count == thread_count {
            let is_idle = Arc::strong_count(&pool) == 1;
            let acquired_pool = is_idle.then(|| pool.clone());
            *slot = Some((creator_id, pool));
            return Ok(acquired_pool);
        }
    }
    let pool = create_pool(thread_count)?;
    *slot = Some((process_id, pool.clone()));
    Ok(Some(pool))
}

pub(super) fn create_pool(thread_count: usize) -> Result<Arc<Pool>> {
    let workers = build_rayon_pool(thread_count - 1)?;
    let primary_worker = build_rayon_pool(1)?;
    Ok(Arc::new(Pool { thread_count, workers, primary_worker }))
}

fn build_rayon_pool(thread_count: usize) -> Result<ThreadPool> {
    ThreadPoolBuilder::new()
        .num_threads(thread_count.max(1))
        .thread_name(|index| format!("fastfca-{index}"))
        .stack_size(STACK_BYTES)
        .build()
        .map_err(|_| Error::OutOfMemory)
}

/// Makes this pool thread poll for work after its current task, until [`SPIN_TIMEOUT`] passes without any.
pub(super) fn spin_wait() {
    // It is `Some` while this thread is in the polling loop.
    thread_local!(static DEADLINE: Cell<Option<Instant>> = const { Cell::new(None) });
    let extend_deadline = || DEADLINE.replace(Some(Instant::now() + SPIN_TIMEOUT));
    if DEADLINE.get().is_some() {
        extend_deadline();
        return;
    }
    rayon::spawn(move || {
        // Another thread may steal this closure from inside its own polling loop.
        let is_already_polling = extend_deadline().is_some();
        if is_already_polling {
            return;
        }
        while DEADLINE.get() > Some(Instant::now()) {
            rayon::yield_now();
            std::thread::yield_now();
        }
        DEADLINE.set(None);
    });
}
