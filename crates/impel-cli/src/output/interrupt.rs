//! Ctrl-C, and a scheduler's request to end, while outputs are being written.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::Duration;
use std::{process, thread};

use signal_hook::consts::TERM_SIGNALS;
use signal_hook::flag;

use super::file;
use crate::console;
use crate::failure::Failure;

const POLL: Duration = Duration::from_millis(50);

/// Starts a thread that tidies the drafts and ends the process on request, whatever the other threads are busy with.
pub(super) fn watch() {
    let asked = Arc::new(AtomicBool::new(false));
    for &signal in TERM_SIGNALS {
        // A second request ends the process at once. With no handler at all, older files are still safe.
        _ = flag::register_conditional_shutdown(signal, 1, asked.clone());
        _ = flag::register(signal, asked.clone());
    }
    // Going over a limit on file size then fails the write, like a full disk, and does not kill the process.
    #[cfg(unix)]
    let _ = flag::register(signal_hook::consts::SIGXFSZ, Arc::default());
    thread::spawn(move || {
        while !asked.load(Ordering::Relaxed) {
            thread::sleep(POLL);
            file::flush_rows();
        }
        console::clear_progress();
        let status = Failure::failed("interrupted").report();
        let _held = file::abandon_drafts();
        process::exit(status.into());
    });
}
