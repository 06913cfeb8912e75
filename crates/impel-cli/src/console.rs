//! Standard output for results; standard error for errors, warnings and progress. Colour only on a terminal.

use std::fmt::Display;
use std::io::{self, IsTerminal, Write};
use std::sync::{Mutex, PoisonError};
use std::time::Duration;

use clap::builder::styling::{AnsiColor, Style};
use indicatif::{ProgressBar, ProgressStyle};

use crate::failure::{Result, cause};

/// Writes bytes to standard output at once.
pub fn write(bytes: &[u8]) -> Result<()> {
    let mut out = io::stdout().lock();
    let written = out.write_all(bytes).and_then(|()| out.flush());
    let explain =
        |error: io::Error| io::Error::new(error.kind(), format!("cannot write the output: {}", cause(&error)));
    Ok(written.map_err(explain)?)
}

/// Prints a result, and ends its last line.
pub fn print(text: impl Display) -> Result<()> {
    write(format!("{}\n", text.to_string().trim_end()).as_bytes())
}

/// Prints something that is no result. If standard error is closed, there is nobody to tell.
pub fn aside(text: impl Display) {
    let print = || _ = writeln!(anstream::stderr(), "{text}");
    match shown_bar() {
        Some(bar) => bar.suspend(print),
        None => print(),
    }
}

pub fn error(message: impl Display) {
    labelled("error", AnsiColor::BrightRed, message);
}

pub fn warning(message: impl Display) {
    labelled("warning", AnsiColor::Yellow, message);
}

pub fn note(message: impl Display) {
    labelled("note", AnsiColor::BrightGreen, message);
}

fn labelled(label: &str, color: AnsiColor, message: impl Display) {
    let style = Style::new().bold().fg_color(Some(color.into()));
    aside(format_args!("{style}{label}{style:#}: {message}"));
}

static BAR: Mutex<Option<ProgressBar>> = Mutex::new(None);

fn shown_bar() -> Option<ProgressBar> {
    BAR.lock().unwrap_or_else(PoisonError::into_inner).clone()
}

/// Takes the progress bar off the screen.
pub fn clear_progress() {
    if let Some(bar) = BAR.lock().unwrap_or_else(PoisonError::into_inner).take() {
        bar.finish_and_clear();
    }
}

/// A bar with the time left. It appears on a terminal only, once the job has proved long, and goes when dropped.
pub struct Progress {
    bar: Option<ProgressBar>,
}

impl Progress {
    const STEPS: u64 = 1_000_000;
    const PATIENCE: Duration = Duration::from_millis(400);

    pub fn new(job: &'static str) -> Self {
        let bar = io::stderr().is_terminal().then(|| {
            let style = ProgressStyle::with_template("{prefix} {wide_bar} {percent:>3}%, {eta} left");
            ProgressBar::new(Self::STEPS).with_style(style.expect("the template is valid")).with_prefix(job)
        });
        Self { bar }
    }

    /// No bar, for when rows go to the same screen.
    pub fn hidden() -> Self {
        Self { bar: None }
    }

    pub fn is_watched(&self) -> bool {
        self.bar.is_some()
    }

    /// Reports the fraction of the job that is done.
    pub fn set(&self, fraction: f64) {
        if let Some(bar) = self.bar.as_ref().filter(|bar| bar.elapsed() > Self::PATIENCE) {
            BAR.lock().unwrap_or_else(PoisonError::into_inner).get_or_insert_with(|| bar.clone());
            bar.set_position((fraction * Self::STEPS as f64) as u64);
        }
    }
}

impl Drop for Progress {
    fn drop(&mut self) {
        clear_progress();
    }
}
