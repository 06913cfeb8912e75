//! What the studio needs from the place where it runs.

use std::io::{Seek, Write};
use std::path::{Path, PathBuf};
use std::time::Duration;

use impel::{Scene, SceneError};

/// The desktop, a browser, or a test.
pub trait Host {
    /// How work is shared out.
    fn pace(&self) -> Pace;

    /// How to reach files by their paths. A browser has no way, and saves by downloading.
    fn disk(&self) -> Option<Disk>;

    /// Starts a file, unless it is one of the `inputs`.
    fn create(&mut self, path: &Path, inputs: &[PathBuf]) -> Result<Output, String>;

    /// Shows the system's own dialog, to open a file or to save under a name like this one. A browser's answer comes
    /// later, as an [`Arrival::File`].
    fn browse(&mut self, _save_as: Option<&Path>) -> Option<PathBuf> {
        None
    }

    /// From now on, a change to one of these files is an [`Arrival::Changed`].
    fn watch(&mut self, _files: &[PathBuf]) {}

    /// What has happened since the last call.
    fn arrivals(&mut self) -> Vec<Arrival>;

    /// The address of the studio on the web, if it is known.
    fn site(&self) -> Option<String> {
        None
    }

    /// Hears, whenever either changes, the window's title and the text that closing it would lose.
    fn announce(&mut self, _title: &str, _unsaved: Option<&str>) {}

    /// Whether it has an address and a history, as a browser does.
    fn has_history(&self) -> bool {
        false
    }

    /// Hears what the present entry of its history stands for, or else a new one: the fragment that opens it, unless that
    /// stays as it is, and the draft to give back in a [`Visit`].
    fn locate(&mut self, _is_new: bool, _fragment: Option<&str>, _draft: Option<&str>) {}

    /// Copies a text, and tells by an [`Arrival::Copied`] how that went. False if the window itself has to do it.
    fn copy(&mut self, _text: &str) -> bool {
        false
    }

    /// The folder for unsaved work that has no file, should the system end the studio without asking.
    fn refuge(&self) -> Option<PathBuf> {
        None
    }

    /// Whether a test is driving the window, and wants each frame described.
    fn wants_reports(&self) -> bool {
        false
    }

    /// Takes such a description.
    fn report(&mut self, _json: &str) {}
}

/// How work is shared out.
#[derive(Clone, Copy, Debug)]
pub struct Pace {
    /// Whether it may leave the window's thread.
    pub threads: bool,
    /// How long to go on simulating before something is shown.
    pub slice: Duration,
}

/// The ways to a file system.
#[derive(Clone, Copy, Debug)]
pub struct Disk {
    /// Reads a scene or a set-up.
    pub read: fn(&Path) -> Result<Vec<u8>, String>,
    /// Compiles the text of the scene at a path, and adds the files that it reads to a list.
    pub compile: Compile,
}

type Compile = fn(&Path, &[u8], &mut Vec<PathBuf>) -> Result<Scene, SceneError>;

/// Where a file's bytes go. It does its own buffering.
pub trait Sink: Write + Seek + Send {}

impl<T: Write + Seek + Send> Sink for T {}

/// A file that appears whole or not at all.
pub struct Output {
    /// Takes its bytes.
    pub sink: Box<dyn Sink>,
    /// Makes it appear. Dropping this instead leaves nothing behind.
    pub commit: Box<dyn FnOnce() -> Result<(), String>>,
}

impl Output {
    /// Makes the file from these bytes.
    pub(crate) fn fill(mut self, bytes: &[u8]) -> Result<(), String> {
        self.sink.write_all(bytes).map_err(|error| error.to_string())?;
        (self.commit)()
    }
}

/// An entry of a browser's history.
#[derive(Clone, Debug)]
pub struct Visit {
    /// It may be a link.
    pub address: String,
    /// What [`Host::locate`] last heard for it.
    pub draft: Option<String>,
}

/// Something from outside the window.
#[derive(Clone, Debug)]
pub enum Arrival {
    /// A watched file.
    Changed(PathBuf),
    /// The user has gone to another address, or back or forward.
    Visit(Visit),
    /// Whether a text has come to be on the clipboard.
    Copied(bool),
    /// A file's name and bytes, which the user chose or dropped.
    File(String, Vec<u8>),
}
