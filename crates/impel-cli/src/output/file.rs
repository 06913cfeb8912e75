//! Output files that appear whole or not at all.
//!
//! Bytes go to a draft beside the output, which takes the output's name on [`OutputFile::commit`]. The drafts are listed
//! in one place, so that an error, a panic and Ctrl-C all end in the same [`abandon_drafts`].

use std::fs::{self, File, TryLockError};
use std::io::{self, Seek, SeekFrom, Write};
use std::path::{Path, PathBuf};
use std::sync::{Mutex, MutexGuard, Once, PoisonError};

use super::interrupt;
use super::sync::sync;
use crate::console;
use crate::failure::{Failure, Result, cause};

/// Bytes gathered before each write to the disk.
const BUFFER: usize = 1 << 17;

static DRAFTS: Mutex<Vec<Option<Draft>>> = Mutex::new(Vec::new());

fn drafts() -> MutexGuard<'static, Vec<Option<Draft>>> {
    DRAFTS.lock().unwrap_or_else(PoisonError::into_inner)
}

/// A buffered handle on an output that is being written. Clones write to the same file.
#[derive(Clone, Debug)]
pub struct OutputFile(usize);

/// What becomes of a draft that is never committed.
#[derive(Clone, Copy, PartialEq)]
enum Kind {
    /// It is removed.
    Whole,
    /// It stays, as `NAME.partial.csv`.
    Rows,
    /// There is no draft: the output is a pipe or a device, which cannot be replaced.
    Stream,
}

/// What a table does about the partial file that an earlier job has left.
#[derive(Clone, Copy)]
pub enum Older<'a> {
    /// Leaves it alone, and keeps its own rows under the next free number.
    Spared,
    /// Goes on after its first `kept` bytes. `record` says what decides the rows, and lies beside them until they are whole.
    Continued { kept: u64, record: &'a str },
}

struct Draft {
    kind: Kind,
    /// The output, as the user named it.
    name: PathBuf,
    /// The output, with links followed.
    target: PathBuf,
    path: PathBuf,
    file: File,
    buffer: Vec<u8>,
}

impl OutputFile {
    /// Checks that `name` can be written and is none of `inputs`, and starts its draft.
    pub fn create(name: &Path, inputs: &[PathBuf]) -> Result<Self> {
        Self::start(name, inputs, None)
    }

    /// The same for a table, whose draft is its partial file. Each write must be whole rows.
    pub fn create_rows(name: &Path, inputs: &[PathBuf], older: Older) -> Result<Self> {
        Self::start(name, inputs, Some(older))
    }

    fn start(name: &Path, inputs: &[PathBuf], rows: Option<Older>) -> Result<Self> {
        static WATCH: Once = Once::new();
        WATCH.call_once(interrupt::watch);
        let mut drafts = drafts();
        let draft = Draft::open(name, inputs, &drafts, rows)
            .map_err(|error| Failure::BadInput(format!("cannot write {}: {}", name.display(), cause(&error))))?;
        drafts.push(Some(draft));
        Ok(Self(drafts.len() - 1))
    }

    /// Puts the draft in the output's place.
    pub fn commit(self) -> Result<()> {
        self.with(Draft::store)?;
        let mut drafts = drafts();
        if let Some(draft) = drafts[self.0].as_ref().filter(|draft| draft.kind != Kind::Stream) {
            draft.replace_target().map_err(|error| draft.explain(&error))?;
            draft.remove_record();
        }
        drafts[self.0] = None;
        Ok(())
    }

    /// Gives up on it, unless it has been committed.
    #[cfg(feature = "studio")]
    pub fn abandon(&self) {
        drafts()[self.0].take().into_iter().for_each(Draft::abandon);
    }

    /// Commits several outputs, or none if one of them does not fit on the disk.
    pub fn commit_all(files: Vec<Self>) -> Result<()> {
        files.iter().try_for_each(|file| file.with(Draft::store))?;
        files.into_iter().try_for_each(Self::commit)
    }

    fn with<T>(&self, action: impl FnOnce(&mut Draft) -> io::Result<T>) -> io::Result<T> {
        let mut drafts = drafts();
        let draft = drafts[self.0].as_mut().ok_or_else(|| io::Error::other("the output is already closed"))?;
        action(draft).map_err(|error| draft.explain(&error))
    }
}

impl Write for OutputFile {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.with(|draft| {
            draft.buffer.extend_from_slice(bytes);
            if draft.buffer.len() >= BUFFER {
                draft.flush()?;
            }
            Ok(bytes.len())
        })
    }

    fn flush(&mut self) -> io::Result<()> {
        self.with(Draft::flush)
    }
}

impl Seek for OutputFile {
    fn seek(&mut self, to: SeekFrom) -> io::Result<u64> {
        self.with(|draft| draft.flush().and_then(|()| draft.file.seek(to)))
    }
}

/// Where the rows of an unfinished table are kept: `orbit.csv` gives `orbit.partial.csv`.
pub fn partial_path(name: &Path) -> PathBuf {
    name.with_extension("partial.csv")
}

/// Where a sweep says what decides the rows of a partial file: `orbit.partial.csv` gives `orbit.partial.sweep`.
pub fn record_path(partial: &Path) -> PathBuf {
    partial.with_extension("sweep")
}

/// The first of `orbit.partial.csv`, `orbit.partial-2.csv`, … that holds nothing.
fn free_partial_path(name: &Path) -> io::Result<PathBuf> {
    let (mut path, mut number) = (partial_path(name), 1);
    while path.is_file() && lock(File::open(&path)?)?.metadata()?.len() > 0 {
        number += 1;
        path = name.with_extension(format!("partial-{number}.csv"));
    }
    Ok(path)
}

impl Draft {
    fn open(name: &Path, inputs: &[PathBuf], others: &[Option<Self>], rows: Option<Older>) -> io::Result<Self> {
        let older = fs::metadata(name).ok();
        let draft = |kind, target, path, file| Self { kind, name: name.into(), target, path, file, buffer: Vec::new() };
        if older.as_ref().is_some_and(|older| !older.is_file()) {
            return Ok(draft(Kind::Stream, name.into(), name.into(), File::options().write(true).open(name)?));
        }
        let target = resolve(name)?;
        let (kind, path) =
            if rows.is_some() { (Kind::Rows, partial_path(name)) } else { (Kind::Whole, hidden_beside(&target)) };
        let is_ours = |file: &PathBuf| *file == target || [name, &path].iter().any(|ours| is_same_file(file, ours));
        if let Some(input) = inputs.iter().find(|input| is_ours(input)) {
            return Err(io::Error::other(format!(
                "that would replace the input {}; choose another name",
                input.display()
            )));
        }
        if let Some(other) = others.iter().flatten().find(|other| is_ours(&other.target) || is_ours(&other.path)) {
            return Err(io::Error::other(format!("the output {} goes there too", other.name.display())));
        }
        if older.is_some_and(|older| older.permissions().readonly()) {
            return Err(io::Error::other("it is read-only; choose another name"));
        }
        let (path, kept, record) = match rows {
            None => (path, 0, None),
            Some(Older::Spared) => (free_partial_path(name)?, 0, None),
            Some(Older::Continued { kept, record }) => (path, kept, Some(record)),
        };
        let file = claim(&path, kept)?;
        let draft = draft(kind, target, path, file);
        if kept == 0 {
            draft.remove_record();
            if let Some(Err(error)) = record.map(|record| draft.write_record(record)) {
                draft.abandon();
                return Err(error);
            }
        }
        Ok(draft)
    }

    fn write_record(&self, record: &str) -> io::Result<()> {
        let mut file = File::create_new(record_path(&self.path))?;
        file.write_all(record.as_bytes()).and_then(|()| sync(&file))
    }

    fn remove_record(&self) {
        if self.kind == Kind::Rows {
            _ = fs::remove_file(record_path(&self.path));
        }
    }

    fn flush(&mut self) -> io::Result<()> {
        let start = if self.kind == Kind::Rows { Some(self.file.stream_position()?) } else { None };
        let written = self.file.write_all(&self.buffer);
        let mut done = self.buffer.len();
        if let (Err(_), Some(start)) = (&written, start) {
            // Half a row could read as a wrong number.
            let arrived = &self.buffer[..(self.file.stream_position()? - start) as usize];
            done = arrived.iter().rposition(|&byte| byte == b'\n').map_or(0, |end| end + 1);
            self.file.set_len(start + done as u64)?;
            self.file.seek(SeekFrom::End(0))?;
        }
        self.buffer.drain(..done);
        written
    }

    fn store(&mut self) -> io::Result<()> {
        self.flush()?;
        if self.kind == Kind::Stream { Ok(()) } else { sync(&self.file) }
    }

    fn replace_target(&self) -> io::Result<()> {
        if let Ok(older) = fs::metadata(&self.target) {
            // Some file systems have no permissions to set.
            _ = self.file.set_permissions(older.permissions());
        }
        match fs::rename(&self.path, &self.target) {
            // A partial file lies beside the link that the user named, which may lead to another disk.
            Err(error) if error.kind() == io::ErrorKind::CrossesDevices => {
                let copy = hidden_beside(&self.target);
                let moved = fs::copy(&self.path, &copy).and_then(|_| fs::rename(&copy, &self.target));
                moved.inspect_err(|_| _ = fs::remove_file(&copy)).and_then(|()| fs::remove_file(&self.path))
            }
            renamed => renamed,
        }
    }

    fn explain(&self, error: &io::Error) -> io::Error {
        io::Error::new(error.kind(), format!("cannot write {}: {}", self.name.display(), cause(error)))
    }

    fn abandon(mut self) {
        if self.kind == Kind::Stream {
            _ = self.flush();
        } else if self.kind == Kind::Rows && self.holds_rows() {
            let older = if self.target.exists() { "is as it was" } else { "was not written" };
            console::note(format_args!(
                "{} {older}; the rows so far are in {}",
                self.name.display(),
                self.path.display()
            ));
        } else {
            self.remove_record();
            drop(self.file);
            _ = fs::remove_file(&self.path);
        }
    }

    fn holds_rows(&mut self) -> bool {
        _ = self.flush();
        self.file.metadata().is_ok_and(|file| file.len() > 0)
    }
}

/// The path with every link followed, though the file at its end may not exist yet.
fn resolve(name: &Path) -> io::Result<PathBuf> {
    match fs::canonicalize(name) {
        Err(error) if error.kind() == io::ErrorKind::NotFound => {
            let folder = name.parent().filter(|folder| !folder.as_os_str().is_empty()).unwrap_or(Path::new("."));
            match (fs::read_link(name), fs::canonicalize(folder), name.file_name()) {
                (Ok(destination), ..) => resolve(&folder.join(destination)),
                (_, Ok(folder), Some(file)) => Ok(folder.join(file)),
                _ => Err(io::Error::other(format!("there is no folder {}; make it first", folder.display()))),
            }
        }
        resolved => resolved,
    }
}

/// The name is always the same, so that the next run replaces a draft that a killed one has left.
fn hidden_beside(target: &Path) -> PathBuf {
    let name = target.file_name().unwrap_or_default().display();
    target.with_file_name(format!(".{name}.impel-draft"))
}

/// Sees through symbolic links, hard links and letter case. Only plain files are opened: opening a pipe would wait.
fn is_same_file(a: &Path, b: &Path) -> bool {
    a.is_file() && b.is_file() && same_file::is_same_file(a, b).unwrap_or(false)
}

fn lock(file: File) -> io::Result<File> {
    match file.try_lock() {
        Err(TryLockError::WouldBlock) => Err(io::Error::other("another impel is writing it; choose another name")),
        // Some network file systems have no locks.
        _ => Ok(file),
    }
}

/// Opens a draft for this process alone, with only its first `kept` bytes.
fn claim(path: &Path, kept: u64) -> io::Result<File> {
    let older = if path.is_file() { Some(lock(File::options().write(true).open(path)?)?) } else { None };
    if kept > 0 {
        let is_intact = |file: &File| file.metadata().is_ok_and(|file| file.len() >= kept);
        let mut file = older.filter(is_intact).ok_or_else(|| io::Error::other("its partial file has just changed"))?;
        file.set_len(kept)?;
        file.seek(SeekFrom::End(0))?;
        return Ok(file);
    }
    drop(older);
    // A new file, since the old one may be a link to something else.
    _ = fs::remove_file(path);
    lock(File::create_new(path)?)
}

/// Saves the rows gathered so far, so that a process that is killed outright loses few.
pub(super) fn flush_rows() {
    for draft in drafts().iter_mut().flatten().filter(|draft| draft.kind == Kind::Rows && !draft.buffer.is_empty()) {
        // A failed write is tried again, and reported, by the thread that owns the table.
        _ = draft.flush();
    }
}

/// Removes every uncommitted draft, apart from the partial files, which it names. No output can be touched until the
/// result is dropped.
pub fn abandon_drafts() -> impl Sized {
    let mut drafts = drafts();
    drafts.iter_mut().filter_map(Option::take).for_each(Draft::abandon);
    drafts
}
