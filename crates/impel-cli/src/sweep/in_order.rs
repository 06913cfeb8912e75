//! Does numbered jobs on several threads, and hands over their results in order, in bounded memory.

use std::collections::BTreeMap;
use std::ops::Range;
use std::sync::{Condvar, Mutex, MutexGuard, PoisonError};
use std::thread;
use std::time::{Duration, Instant};

use crate::failure::{Failure, Result};

/// A thread takes as many jobs at once as fill about this long: locking costs nothing, and an interruption loses little.
const BATCH_TIME: Duration = Duration::from_millis(1);
const LARGEST_BATCH: u64 = 256;
/// How many finished batches may wait for a slow one before the threads pause.
const MOST_WAITING: usize = 1024;
/// The main thread's, on Linux: formulas nest deeply.
const STACK: usize = 8 << 20;

struct Queue<T, F> {
    unclaimed: Range<u64>,
    next_due: u64,
    /// By first job: the end of the batch, and its result.
    waiting: BTreeMap<u64, (u64, T)>,
    deliver: F,
    outcome: Result<()>,
}

/// Gives each thread a `worker` that does batches of `jobs`, and calls `deliver` on each batch's result, in the jobs'
/// order. Stops at `deliver`'s first error.
pub fn in_order<T: Send, W: FnMut(Range<u64>) -> T, F: FnMut(T) -> Result<()> + Send>(
    jobs: Range<u64>,
    threads: usize,
    worker: impl Fn() -> W + Sync,
    deliver: F,
) -> Result<()> {
    let helpers = (threads as u64).min(jobs.end - jobs.start).saturating_sub(1);
    let queue = Queue { next_due: jobs.start, unclaimed: jobs, waiting: BTreeMap::new(), deliver, outcome: Ok(()) };
    let shared = Shared { queue: Mutex::new(queue), has_room: Condvar::new() };
    thread::scope(|scope| {
        for _ in 0..helpers {
            // If the system has no more threads to give, the rest do the work.
            _ = thread::Builder::new().stack_size(STACK).spawn_scoped(scope, || shared.serve(worker()));
        }
        shared.serve(worker());
    });
    shared.queue.into_inner().unwrap_or_else(PoisonError::into_inner).outcome
}

struct Shared<T, F> {
    queue: Mutex<Queue<T, F>>,
    has_room: Condvar,
}

impl<T, F: FnMut(T) -> Result<()>> Shared<T, F> {
    fn serve(&self, mut work: impl FnMut(Range<u64>) -> T) {
        let _on_exit = WakeOthers(self);
        let mut size = 1;
        while let Some(batch) = self.claim(size) {
            let began = Instant::now();
            let result = work(batch.clone());
            size = if began.elapsed() < BATCH_TIME { (2 * size).min(LARGEST_BATCH) } else { size.div_ceil(2) };
            self.finish(batch, result);
        }
    }

    fn claim(&self, size: u64) -> Option<Range<u64>> {
        let is_full = |queue: &mut Queue<T, F>| queue.waiting.len() >= MOST_WAITING && queue.outcome.is_ok();
        let mut queue = self.has_room.wait_while(self.lock(), is_full).unwrap_or_else(PoisonError::into_inner);
        let batch = queue.unclaimed.start..queue.unclaimed.end.min(queue.unclaimed.start + size);
        queue.unclaimed.start = batch.end;
        (!batch.is_empty() && queue.outcome.is_ok()).then_some(batch)
    }

    fn finish(&self, batch: Range<u64>, result: T) {
        let queue = &mut *self.lock();
        queue.waiting.insert(batch.start, (batch.end, result));
        let was_full = queue.waiting.len() >= MOST_WAITING;
        while queue.outcome.is_ok()
            && let Some((end, result)) = queue.waiting.remove(&queue.next_due)
        {
            queue.next_due = end;
            queue.outcome = (queue.deliver)(result);
        }
        if was_full {
            self.has_room.notify_all();
        }
    }
}

impl<T, F> Shared<T, F> {
    fn lock(&self) -> MutexGuard<'_, Queue<T, F>> {
        self.queue.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

/// Keeps the other threads from waiting for ever on a batch whose thread has panicked.
struct WakeOthers<'a, T, F>(&'a Shared<T, F>);

impl<T, F> Drop for WakeOthers<'_, T, F> {
    fn drop(&mut self) {
        if thread::panicking() {
            self.0.lock().outcome = Err(Failure::failed("a run ended unexpectedly"));
        }
        self.0.has_room.notify_all();
    }
}

#[cfg(test)]
mod tests {
    use std::sync::atomic::{AtomicU64, Ordering::SeqCst};

    use super::*;

    #[test]
    fn results_keep_their_order_and_few_wait_behind_a_slow_job() {
        let (started, mut expected, mut most_ahead) = (AtomicU64::new(0), 0, 0);
        let work = |batch: Range<u64>| {
            started.fetch_max(batch.end, SeqCst);
            if batch.start == 0 {
                thread::sleep(Duration::from_millis(50));
            }
            batch
        };
        let deliver = |batch: Range<u64>| {
            assert_eq!(batch.start, expected);
            (expected, most_ahead) = (batch.end, most_ahead.max(started.load(SeqCst) - batch.start));
            Ok(())
        };
        in_order(0..2_000_000, 3, || work, deliver).unwrap();
        assert_eq!(expected, 2_000_000);
        assert!(most_ahead <= (MOST_WAITING as u64 + 3) * LARGEST_BATCH, "{most_ahead}");
    }

    #[test]
    fn a_failed_delivery_ends_the_work() {
        let outcome = in_order(0..u64::MAX / 2, 3, || |_| (), |()| Err(Failure::ClosedPipe));
        assert!(matches!(outcome, Err(Failure::ClosedPipe)));
    }
}
