//! The text that is being edited, and what is known of its file.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use eframe::egui::util::undoer::Undoer;
use impel::internal::decode;

/// More recorded inputs than this, at the end of a text, are kept out of the editor.
const SHOWN_INPUTS: usize = 30;

pub struct Document {
    /// What the editor shows. Lines end in a line feed.
    pub head: String,
    /// A long recording, which follows it.
    tail: Arc<str>,
    /// How many inputs that holds.
    hidden: usize,
    /// Where it is saved. A scene with none may read no file.
    pub path: Option<PathBuf>,
    /// What to call it if it has no path.
    name: String,
    /// The text as it was opened or last saved; none if the file has since come to hold another.
    saved: Option<String>,
    /// What the file was last known to hold.
    kept: Vec<u8>,
    uses_crlf: bool,
    undoer: Undoer<(String, Arc<str>)>,
    /// Goes up with each change.
    pub revision: u64,
}

impl Document {
    pub fn new(name: &str, path: Option<PathBuf>, bytes: &[u8]) -> Result<Self, String> {
        let text = decode(bytes).map_err(|why| format!("{name} cannot be opened: {why}"))?;
        let (uses_crlf, text) = (text.contains("\r\n"), text.replace("\r\n", "\n"));
        let ((head, tail, undoer), state) = (Default::default(), split(&text));
        let (name, saved, kept) = (name.into(), Some(text), bytes.into());
        let mut document = Self { head, tail, hidden: 0, path, name, saved, kept, uses_crlf, undoer, revision: 0 };
        document.restore(state);
        document.undoer.add_undo(&document.state());
        Ok(document)
    }

    fn state(&self) -> (String, Arc<str>) {
        (self.head.clone(), self.tail.clone())
    }

    fn restore(&mut self, (head, tail): (String, Arc<str>)) {
        (self.hidden, self.head, self.tail) = (tail.matches("[[input]]").count(), head, tail);
        self.revision += 1;
    }

    /// Makes a change that is one step to undo.
    fn change_to(&mut self, state: (String, Arc<str>)) {
        self.undoer.add_undo(&self.state());
        self.undoer.add_undo(&state);
        self.restore(state);
    }

    pub fn text(&self) -> String {
        let joint = if self.tail.is_empty() || self.head.ends_with('\n') || self.head.is_empty() { "" } else { "\n" };
        [&self.head, joint, &self.tail].concat()
    }

    /// The file's name, or the one that it would be given.
    pub fn name(&self) -> String {
        let of_file = self.path.as_deref().and_then(Path::file_name);
        of_file.map_or_else(|| self.name.clone(), |name| name.to_string_lossy().into_owned())
    }

    pub fn is_changed(&self) -> bool {
        self.saved.as_ref().and_then(|saved| saved.strip_prefix(&self.head)) != Some(&*self.tail)
    }

    pub fn was_kept_as(&self, bytes: &[u8]) -> bool {
        self.kept == bytes
    }

    /// Whether a file's bytes are the text as it stands.
    pub fn reads_as(&self, bytes: &[u8]) -> bool {
        decode(bytes).is_ok_and(|text| text.replace("\r\n", "\n") == self.text())
    }

    /// A text as bytes, with the line ends that the file came with.
    pub fn encode(&self, text: &str) -> Vec<u8> {
        if self.uses_crlf { text.replace('\n', "\r\n").into() } else { text.into() }
    }

    /// Notes that the text has been saved. A download has no path.
    pub fn mark_saved(&mut self, name: String, path: Option<PathBuf>) {
        let text = self.text();
        self.head = text[..text.len() - self.tail.len()].to_owned();
        (self.name, self.path, self.kept, self.saved) = (name, path, self.encode(&text), Some(text));
    }

    /// Notes what the file now holds, and takes that text unless it `keeps_own`. Taking it can be undone.
    pub fn take_file(&mut self, bytes: &[u8], keeps_own: bool) -> Result<(), String> {
        if keeps_own {
            (self.kept, self.saved) = (bytes.into(), None);
            return Ok(());
        }
        let newer = Self::new(&self.name(), None, bytes)?;
        self.replace(&newer.text());
        (self.saved, self.kept, self.uses_crlf) = (newer.saved, newer.kept, newer.uses_crlf);
        Ok(())
    }

    /// Replaces the whole text, as one step to undo.
    pub fn replace(&mut self, text: &str) {
        self.change_to(split(text));
    }

    /// Adds a table after the others.
    pub fn append(&mut self, table: &str) {
        let text =
            format!("{}\n\n{table}{}{}", self.head.trim_end(), if self.tail.is_empty() { "" } else { "\n" }, self.tail);
        self.replace(&text);
    }

    pub fn text_length(&self) -> usize {
        self.head.len() + self.tail.len()
    }

    /// How many recorded inputs are kept out of the editor.
    pub fn hidden_inputs(&self) -> usize {
        self.hidden
    }

    /// Puts them in the editor.
    pub fn show_inputs(&mut self) {
        self.change_to((self.text(), "".into()));
    }

    pub fn remove_hidden_inputs(&mut self) {
        self.change_to((format!("{}\n", self.head.trim_end()), "".into()));
    }

    /// Lets a pause in typing end a step to undo. `now` is in seconds.
    pub fn tick(&mut self, now: f64) {
        self.undoer.feed_state(now, &self.state());
    }

    pub fn can_undo(&self) -> [bool; 2] {
        [self.undoer.has_undo(&self.state()), self.undoer.has_redo(&self.state())]
    }

    /// Undoes or redoes, and gives the place of the change in characters.
    pub fn undo(&mut self, redo: bool) -> Option<usize> {
        let present = self.state();
        let other = if redo { self.undoer.redo(&present) } else { self.undoer.undo(&present) }?.clone();
        let place = other.0.chars().zip(self.head.chars()).take_while(|(a, b)| a == b).count();
        self.restore(other);
        Some(place)
    }
}

/// Parts a text from a long run of `[[input]]` tables at its end, if it has one.
fn split(text: &str) -> (String, Arc<str>) {
    let (mut at, mut start, mut count) = (text.len(), text.len(), 0);
    for line in text.split_inclusive('\n').rev() {
        at -= line.len();
        match line.trim() {
            "[[input]]" => (start, count) = (at, count + 1),
            // What a person wrote stays in sight.
            other if other.starts_with('[') || other.contains('#') => break,
            _ => {}
        }
    }
    let (head, tail) = text.split_at(if count > SHOWN_INPUTS { start } else { text.len() });
    (head.into(), tail.into())
}
