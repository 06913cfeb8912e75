//! The ways in which a command can end early, and their exit statuses.

use std::fmt::Display;
use std::io;

use crate::console;

pub type Result<T, E = Failure> = std::result::Result<T, E>;

/// Why a command did not finish. Each message is a sentence that says what to do next.
#[derive(Debug)]
pub enum Failure {
    /// Found before the run.
    BadInput(String),
    /// Bad input whose message is already laid out, with places and quoted lines.
    Diagnostics(String),
    /// The run itself failed.
    Failed(String),
    /// Whoever read standard output has seen enough.
    ClosedPipe,
}

impl Failure {
    pub fn bad_input(message: impl Display) -> Self {
        Self::BadInput(message.to_string())
    }

    pub fn failed(message: impl Display) -> Self {
        Self::Failed(message.to_string())
    }

    /// For a window to show.
    #[cfg(feature = "studio")]
    pub fn into_message(self) -> String {
        match self {
            Self::BadInput(message) | Self::Diagnostics(message) | Self::Failed(message) => message,
            Self::ClosedPipe => "the pipe is closed".into(),
        }
    }

    /// Tells the user, and gives the exit status.
    pub fn report(&self) -> u8 {
        match self {
            Self::BadInput(message) | Self::Failed(message) => console::error(message),
            Self::Diagnostics(text) => console::aside(text.trim_end()),
            Self::ClosedPipe => {}
        }
        match self {
            Self::ClosedPipe => 0,
            Self::Failed(_) => 1,
            Self::BadInput(_) | Self::Diagnostics(_) => 2,
        }
    }
}

impl From<io::Error> for Failure {
    fn from(error: io::Error) -> Self {
        if error.kind() == io::ErrorKind::BrokenPipe { Self::ClosedPipe } else { Self::failed(error) }
    }
}

/// What went wrong with a file, in the same plain words on every system.
pub fn cause(error: &io::Error) -> String {
    use io::ErrorKind::*;
    match error.kind() {
        NotFound => "there is no such file or folder".into(),
        PermissionDenied => "permission is denied".into(),
        StorageFull | QuotaExceeded => "the disk is full; free some space and try again".into(),
        FileTooLarge => "the file is larger than this system allows".into(),
        IsADirectory => "it is a folder".into(),
        _ => error.to_string(),
    }
}
