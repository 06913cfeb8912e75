//! The one document: the scene's text, its undo history, and what is known of its file.

use std::collections::VecDeque;
use std::path::{Path, PathBuf};

use impel::internal::decode;
use serde_json::{Value, json};

use super::Version;

/// Seconds between two keystrokes that end a step to undo.
const PAUSE: f64 = 1.0;
/// The oldest steps go once the history's texts come to this many bytes, but never the last few.
const HISTORY_BYTES: usize = 64 << 20;
const FEWEST_STEPS: usize = 8;

/// What made an edit, which decides whether it shares a step to undo with the one before.
#[derive(Clone, Copy, PartialEq)]
pub enum Cause {
    /// It is a step by itself.
    Command,
    /// A keystroke at this time, in seconds.
    Typing(f64),
    /// The press of a button or a key with this number, and all that follows until the next.
    Gesture(u64),
}

pub struct Document {
    version: Version,
    past: VecDeque<Version>,
    future: Vec<Version>,
    /// That of the last edit.
    cause: Cause,
    revision: u64,
    is_changed: bool,
    hidden_inputs: usize,
    /// Where it is saved. A scene with none may read no file.
    pub path: Option<PathBuf>,
    /// What to call it if it has no path.
    name: String,
    /// The text as it was opened or last saved; none if the file has since come to hold another.
    saved: Option<String>,
    /// Whether that was a download, of which a page never learns if it arrived.
    is_download: bool,
    /// What the file was last known to hold.
    kept: Vec<u8>,
    uses_crlf: bool,
}

impl Document {
    pub fn new(name: &str, path: Option<PathBuf>, bytes: &[u8]) -> Result<Self, String> {
        let text = decode(bytes).map_err(|why| format!("{name} cannot be opened: {why}"))?;
        let (uses_crlf, text) = (text.contains("\r\n"), text.replace("\r\n", "\n"));
        let version = Version::new(&text);
        Ok(Self {
            hidden_inputs: version.hidden_inputs(),
            version,
            past: VecDeque::new(),
            future: Vec::new(),
            cause: Cause::Command,
            revision: 0,
            is_changed: false,
            path,
            name: name.into(),
            saved: Some(text),
            is_download: false,
            kept: bytes.into(),
            uses_crlf,
        })
    }

    /// What a host keeps of a document that has no file, to bring it back by [`Self::from_draft`].
    pub fn draft(&self) -> String {
        let (text, saved) = (String::from_utf8_lossy(&self.bytes()).into_owned(), self.saved.as_ref());
        let saved = saved.filter(|_| self.is_changed);
        json!({ "name": self.name, "text": text, "saved": saved, "download": self.is_download }).to_string()
    }

    pub fn from_draft(draft: &str) -> Option<Self> {
        let draft: Value = serde_json::from_str(draft).ok()?;
        let mut document = Self::new(draft["name"].as_str()?, None, draft["text"].as_str()?.as_bytes()).ok()?;
        document.is_download = draft["download"] == true;
        if let Some(saved) = draft["saved"].as_str() {
            (document.saved, document.is_changed) = (Some(saved.into()), true);
            document.past.push_back(Version::new(saved));
        }
        Some(document)
    }

    pub fn version(&self) -> &Version {
        &self.version
    }

    pub fn text(&self) -> String {
        self.version.text()
    }

    /// Goes up whenever the scene may have changed.
    pub fn revision(&self) -> u64 {
        self.revision
    }

    /// Notes that the same text may now mean another scene, as when a file that it names has changed.
    pub fn touch(&mut self) {
        self.revision += 1;
    }

    pub fn hidden_inputs(&self) -> usize {
        self.hidden_inputs
    }

    /// The one way to change the text.
    pub fn edit(&mut self, version: Version, cause: Cause) {
        if version != self.version {
            let goes_on = match (self.cause, cause) {
                (Cause::Typing(last), Cause::Typing(now)) => now - last < PAUSE,
                (last, Cause::Gesture(_)) => last == cause,
                _ => false,
            };
            if !goes_on {
                self.past.push_back(self.version.clone());
                let mut bytes: usize = self.past.iter().map(Version::size).sum();
                while bytes > HISTORY_BYTES && self.past.len() > FEWEST_STEPS {
                    bytes -= self.past.pop_front().map_or(0, |oldest| oldest.size());
                }
            }
            (self.cause, self.future) = (cause, Vec::new());
        }
        self.amend(version);
    }

    /// Changes what the last step came to. One that comes to nothing is no step.
    pub fn amend(&mut self, version: Version) {
        if self.past.pop_back_if(|before| *before == version).is_some() {
            self.cause = Cause::Command;
        }
        self.restore(version);
    }

    fn restore(&mut self, version: Version) {
        self.is_changed =
            self.saved.as_ref().is_none_or(|saved| saved.len() != version.size() || *saved != version.text());
        (self.hidden_inputs, self.version) = (version.hidden_inputs(), version);
        self.touch();
    }

    /// Whether there is a step to undo, and one to redo.
    pub fn can_undo(&self) -> [bool; 2] {
        [!self.past.is_empty(), !self.future.is_empty()]
    }

    /// Undoes or redoes, and gives the place of the change in characters.
    pub fn undo(&mut self, redo: bool) -> Option<usize> {
        let (other, present) = (if redo { self.future.pop() } else { self.past.pop_back() }?, self.version.clone());
        let place = other.head().chars().zip(present.head().chars()).take_while(|(a, b)| a == b).count();
        if redo {
            self.past.push_back(present)
        } else {
            self.future.push(present)
        }
        self.cause = Cause::Command;
        self.restore(other);
        Some(place)
    }

    /// The text as it was opened or last saved, if it has changed since.
    pub fn saved(&self) -> Option<&str> {
        self.saved.as_deref().filter(|_| self.is_changed)
    }

    /// The file's name, or the one that it would be given.
    pub fn name(&self) -> String {
        let of_file = self.path.as_deref().and_then(Path::file_name);
        of_file.map_or_else(|| self.name.clone(), |name| name.to_string_lossy().into_owned())
    }

    pub fn is_changed(&self) -> bool {
        self.is_changed
    }

    /// Whether the text as it stands has been sent to a browser's downloads, and is saved nowhere else.
    pub fn is_download(&self) -> bool {
        self.is_download && !self.is_changed
    }

    pub fn was_kept_as(&self, bytes: &[u8]) -> bool {
        self.kept == bytes
    }

    /// Whether a file's bytes are the text as it stands.
    pub fn reads_as(&self, bytes: &[u8]) -> bool {
        decode(bytes).is_ok_and(|text| text.replace("\r\n", "\n") == self.text())
    }

    /// The text as a file, with the line ends that it came with.
    pub fn bytes(&self) -> Vec<u8> {
        if self.uses_crlf { self.text().replace('\n', "\r\n").into() } else { self.text().into() }
    }

    /// Notes that the text has been saved. A download has no path. A take is from now on part of the scene like any other.
    pub fn mark_saved(&mut self, name: String, path: Option<PathBuf>) {
        let text = self.text();
        if self.version.take_start().is_some() {
            self.version = Version::new(&text);
            self.hidden_inputs = self.version.hidden_inputs();
        }
        (self.is_download, self.is_changed, self.cause) = (path.is_none(), false, Cause::Command);
        (self.name, self.path, self.kept, self.saved) = (name, path, self.bytes(), Some(text));
    }

    /// Notes what the file now holds, and takes that text unless it `keeps_own`. Taking it can be undone.
    pub fn take_file(&mut self, bytes: &[u8], keeps_own: bool) -> Result<(), String> {
        if keeps_own {
            (self.kept, self.saved, self.is_changed) = (bytes.into(), None, true);
            return Ok(());
        }
        let newer = Self::new(&self.name(), None, bytes)?;
        (self.saved, self.kept, self.uses_crlf) = (newer.saved, newer.kept, newer.uses_crlf);
        self.edit(newer.version, Cause::Command);
        Ok(())
    }
}
