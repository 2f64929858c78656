//! Running a job's tasks: on the calling thread, on the pool, or on both, depending on their estimated cost.
//!
//! A cost is a rough count of elementary operations.

use crate::error::Result;
use crate::runtime::job::{Job, REPORT_INTERVAL};
use crate::runtime::pool::{self, Pool, SPIN_TIMEOUT};
use crate::runtime::sync::lock;
use std::cell::Cell;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};
use std::sync::{Mutex, mpsc};
use std::thread;
use std::time::{Duration, Instant};

/// With less work than this for each thread, waking a thread takes longer than it saves.
const MIN_SLEEPING_THREAD_COST: usize = 1 << 17;
/// The same, for a thread that is still spinning after the previous stage.
const MIN_SPINNING_THREAD_COST: usize = 1 << 15;
/// From this cost, the calling thread only monitors the pool. Below it, it also runs tasks while the pool wakes up.
pub(crate) const MONITORED_COST: usize = 1 << 23;

thread_local! {
    /// When this thread last finished a stage on the pool.
    static LAST_POOL_USE: Cell<Option<Instant>> = const { Cell::new(None) };
}

impl Job<'_> {
    /// Runs `run_task` on each task, and returns the results in the order of the tasks.
    ///
    /// `cost` is that of all tasks together.
    pub(crate) fn map<T, R: Send>(
        &self,
        tasks: impl ExactSizeIterator<Item = T> + Send,
        cost: usize,
        run_task: impl Fn(T) -> Result<R> + Sync,
    ) -> Result<Vec<R>> {
        self.map_with(tasks, cost, || Ok(()), |(), task| run_task(task))
    }

    /// As [`Self::map`], with a scratch value that `make_scratch` creates once on each thread that takes a task.
    pub(crate) fn map_with<T, S, R: Send>(
        &self,
        tasks: impl ExactSizeIterator<Item = T> + Send,
        cost: usize,
        make_scratch: impl Fn() -> Result<S> + Sync,
        run_task: impl Fn(&mut S, T) -> Result<R> + Sync,
    ) -> Result<Vec<R>> {
        let task_count = tasks.len();
        let queue = Mutex::new(tasks.enumerate());
        let finished_count = AtomicUsize::new(0);
        let get_progress = || finished_count.load(Relaxed) as f64 / task_count as f64;

        let drain_queue = |should_report: bool| -> Result<Vec<(usize, R)>> {
            // The closure releases the lock before the task runs.
            let take_task = || lock(&queue).next();
            let mut lazy_scratch = None;
            let mut results = Vec::new();
            while let Some((task_index, task)) = take_task() {
                self.check_cancelled()?;
                let scratch = match &mut lazy_scratch {
                    Some(scratch) => scratch,
                    empty => empty.insert(make_scratch()?),
                };
                results.try_reserve(1)?;
                results.push((task_index, run_task(scratch, task)?));
                finished_count.fetch_add(1, Relaxed);
                if should_report {
                    self.report_progress(Some(get_progress()));
                }
            }
            Ok(results)
        };
        let worker_task = || drain_queue(false);
        let caller_task = || {
            self.set_caller_in_task(true);
            let results = drain_queue(true);
            self.set_caller_in_task(false);
            results
        };

        let thread_count = self.thread_count();
        let useful_thread_count = count_useful_threads(cost).min(task_count).min(thread_count);
        let mut results = if cost >= MONITORED_COST {
            let pool = match pool::try_acquire(thread_count)? {
                Some(pool) => pool,
                None => pool::create_pool(thread_count)?,
            };
            self.run_on_pool(&pool, thread_count - 1, &worker_task, None, get_progress)?
        } else if useful_thread_count > 1
            && let Some(pool) = pool::try_acquire(thread_count)?
        {
            self.run_on_pool(&pool, useful_thread_count - 1, &worker_task, Some(&caller_task), get_progress)?
        } else {
            caller_task()?
        };
        self.report_progress(Some(1.0));
        self.check_cancelled()?;
        results.sort_unstable_by_key(|&(task_index, _)| task_index);
        Ok(results.into_iter().map(|(_, result)| result).collect())
    }

    /// Runs `worker_task` on `worker_count` pool threads, and `caller_task` on this one.
    ///
    /// Without a `caller_task`, the primary worker runs `worker_task` too. The calling thread then polls the progress
    /// callback, because only it receives SIGINT.
    fn run_on_pool<R: Send>(
        &self,
        pool: &Pool,
        worker_count: usize,
        worker_task: &(impl Fn() -> Result<Vec<R>> + Sync),
        caller_task: Option<&dyn Fn() -> Result<Vec<R>>>,
        get_progress: impl Fn() -> f64,
    ) -> Result<Vec<R>> {
        let (sender, receiver) = mpsc::channel();
        // The receiver outlives both scopes, so sending cannot fail.
        let results = pool.workers.in_place_scope(|scope| {
            for worker_sender in std::iter::repeat_n(sender.clone(), worker_count) {
                scope.spawn(move |_| {
                    let results = worker_task();
                    if results.is_ok() {
                        pool::spin_wait();
                    }
                    _ = worker_sender.send(results);
                });
            }
            pool.primary_worker.in_place_scope(|scope| {
                let Some(caller_task) = caller_task else {
                    scope.spawn(move |_| _ = sender.send(worker_task()));
                    return self.collect_results(&receiver, Duration::ZERO, get_progress);
                };
                _ = sender.send(caller_task());
                drop(sender);
                // The workers often finish just after the caller, sooner than it could sleep and wake up.
                self.collect_results(&receiver, SPIN_TIMEOUT, get_progress)
            })
        });
        LAST_POOL_USE.set(Some(Instant::now()));
        results
    }

    /// Reports progress until every thread has sent its results. It sleeps only after `spin_timeout`.
    fn collect_results<R>(
        &self,
        receiver: &mpsc::Receiver<Result<Vec<R>>>,
        spin_timeout: Duration,
        get_progress: impl Fn() -> f64,
    ) -> Result<Vec<R>> {
        let start_time = Instant::now();
        let mut results = Vec::new();
        let mut first_error = None;
        loop {
            let timeout = if start_time.elapsed() < spin_timeout { Duration::ZERO } else { REPORT_INTERVAL };
            match receiver.recv_timeout(timeout) {
                Ok(Ok(mut thread_results)) => results.append(&mut thread_results),
                Ok(Err(error)) => {
                    self.cancel();
                    first_error.get_or_insert(error);
                }
                Err(mpsc::RecvTimeoutError::Timeout) => {
                    self.report_progress(Some(get_progress()));
                    thread::yield_now();
                }
                Err(mpsc::RecvTimeoutError::Disconnected) => return first_error.map_or(Ok(results), Err),
            }
        }
    }
}

/// Returns how many threads would each get enough of `cost` to be worth starting.
fn count_useful_threads(cost: usize) -> usize {
    let is_pool_spinning = LAST_POOL_USE.get().is_some_and(|end_time| end_time.elapsed() < SPIN_TIMEOUT);
    if is_pool_spinning { cost / MIN_SPINNING_THREAD_COST } else { cost / MIN_SLEEPING_THREAD_COST }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::error::Error;
    use crate::runtime::simd::SimdLevel;
    use std::sync::Barrier;

    const TWO_THREAD_COST: usize = 2 * MIN_SLEEPING_THREAD_COST;

    #[test]
    fn results_are_in_task_order() {
        let squares = Job::default().map(0..1000usize, usize::MAX, |value| Ok(value * value)).unwrap();
        assert_eq!(squares, (0..1000).map(|value| value * value).collect::<Vec<_>>());
    }

    #[test]
    fn progress_callback_cancels_infinite_task() {
        for cost in [0, TWO_THREAD_COST, usize::MAX] {
            let job = Job::new(2, SimdLevel::detect_best(), 0, &|_| false);
            let run_forever = |_| -> Result<()> {
                loop {
                    job.check_cancelled()?
                }
            };
            assert_eq!(job.map(0..4, cost, run_forever), Err(Error::Cancelled));
        }
    }

    #[test]
    fn job_does_not_wait_for_pool_that_another_job_holds() {
        let make_job = || Job::new(2, SimdLevel::detect_best(), 0, &|_| true);
        let started = Barrier::new(3);
        let released = Barrier::new(3);
        thread::scope(|scope| {
            scope.spawn(|| make_job().map(0..2, usize::MAX, |_| Ok([started.wait(), released.wait()])));
            started.wait();
            let sum_tasks = |cost| make_job().map(0..4, cost, Ok).map(|results| results.iter().sum());
            let sums = [TWO_THREAD_COST, usize::MAX].map(sum_tasks);
            released.wait();
            assert_eq!(sums, [Ok(6), Ok(6)]);
        });
    }

    #[test]
    fn progress_callback_cancels_tasks_with_underestimated_cost() {
        for cost in [0, TWO_THREAD_COST] {
            let job = Job::new(2, SimdLevel::detect_best(), 0, &|_| false);
            let run_slowly = |_| {
                thread::sleep(REPORT_INTERVAL / 10);
                Ok(())
            };
            assert_eq!(job.map(0..u32::MAX, cost, run_slowly), Err(Error::Cancelled));
        }
    }

    #[test]
    fn first_error_is_returned() {
        let job = Job::new(2, SimdLevel::detect_best(), 100, &|_| true);
        assert_eq!(job.map(0..1000, usize::MAX, |_| job.reserve(30)), Err(Error::OutOfMemory));
    }
}
