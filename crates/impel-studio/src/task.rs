//! Work that the window does not wait for.

use std::sync::mpsc::{Receiver, RecvTimeoutError, channel};
use std::time::Duration;

use eframe::egui::Context;
use web_time::Instant;

use crate::host::Pace;

/// Formulas are compiled by recursion, so a task gets as much stack as a program's first thread.
const STACK: usize = 8 << 20;

/// Starts tasks.
#[derive(Clone)]
pub struct Crew {
    pub context: Context,
    pub pace: Pace,
}

impl Crew {
    /// Runs `work` on a thread of its own or, where there are none, at once. The window wakes when it is done.
    pub fn start<T: Send + 'static>(&self, work: impl FnOnce() -> T + Send + 'static) -> Task<T> {
        let ((sender, receiver), wake) = (channel(), Wake(self.context.clone()));
        let run = move || {
            let (_wake, sender) = (wake, sender);
            _ = sender.send(work());
        };
        if self.pace.threads {
            // A thread that cannot start drops its sender, and so reads as a crash.
            _ = std::thread::Builder::new().stack_size(STACK).spawn(run);
        } else {
            run();
        }
        Task(receiver)
    }
}

/// Wakes the window even if the work panics.
struct Wake(Context);

impl Drop for Wake {
    fn drop(&mut self) {
        self.0.request_repaint();
    }
}

/// Work under way. Dropping it abandons the result.
pub struct Task<T>(Receiver<T>);

/// The work ended with no result.
#[derive(Debug, thiserror::Error)]
#[error("Impel itself has failed here. Your text is safe: please save it, and report this with the scene")]
pub struct Crash;

/// Takes the result of the task in a slot, if it comes within this time.
pub fn collect<T>(slot: &mut Option<Task<T>>, wait: Duration) -> Option<Result<T, Crash>> {
    let receiver = &slot.as_ref()?.0;
    // A browser cannot wait, and need not: its tasks are done when they return.
    let result = match receiver.try_recv().or_else(|_| receiver.recv_timeout(wait)) {
        Ok(result) => Ok(result),
        Err(RecvTimeoutError::Disconnected) => Err(Crash),
        Err(RecvTimeoutError::Timeout) => return None,
    };
    *slot = None;
    Some(result)
}

/// A time by which to stop working.
#[derive(Clone, Copy, Debug)]
pub struct Deadline {
    start: Instant,
    allowed: Duration,
}

impl Deadline {
    pub fn after(allowed: Duration) -> Self {
        Self { start: Instant::now(), allowed }
    }

    pub fn never() -> Self {
        Self::after(Duration::MAX)
    }

    pub fn has_passed(&self) -> bool {
        self.start.elapsed() >= self.allowed
    }
}
