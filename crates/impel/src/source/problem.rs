//! Mistakes and warnings, each with its place in a file.

use std::fmt;
use std::ops::Range;

use crate::limits;

/// How many characters of a long line are shown on either side of the mistake.
const CONTEXT: usize = 70;

/// Where in a text a [`Problem`] is.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Place {
    line: usize,
    column: usize,
    span: Range<usize>,
    /// The line before the span, within it and after it.
    excerpt: [String; 3],
}

impl Place {
    fn new(text: &str, span: Range<usize>) -> Self {
        let start = text.floor_char_boundary(span.start);
        let end = text.ceil_char_boundary(span.end.max(start));
        let line_start = text[..start].rfind('\n').map_or(0, |at| at + 1);
        let line_end = text[start..].find(['\r', '\n']).map_or(text.len(), |at| start + at);
        let (before, marked_end) = (&text[line_start..start], end.min(line_end));
        let column = before.chars().count() + 1;
        let skipped = column.saturating_sub(CONTEXT + 1);
        let before = (skipped > 0).then_some('…').into_iter().chain(before.chars().skip(skipped).map(printable));
        Self {
            line: text[..line_start].bytes().filter(|&byte| byte == b'\n').count() + 1,
            column,
            span: start..end,
            excerpt: [before.collect(), clipped(&text[start..marked_end]), clipped(&text[marked_end..line_end])],
        }
    }

    /// The line, counted from 1.
    pub fn line(&self) -> usize {
        self.line
    }

    /// The character within the line, counted from 1.
    pub fn column(&self) -> usize {
        self.column
    }

    /// The bytes of the text, once it is decoded to UTF-8.
    pub fn span(&self) -> Range<usize> {
        self.span.clone()
    }
}

fn clipped(text: &str) -> String {
    text.chars().take(CONTEXT).map(printable).chain(text.chars().nth(CONTEXT).map(|_| '…')).collect()
}

/// A file's control characters must not reach a terminal.
fn printable(letter: char) -> char {
    if letter.is_control() { ' ' } else { letter }
}

/// One mistake or warning. It displays as `file:line:column: message`, then the line with the place marked.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Problem {
    file: String,
    place: Option<Box<Place>>,
    message: String,
}

impl Problem {
    /// A problem with a file as a whole.
    pub(crate) fn of(file: &str, message: impl AsRef<str>) -> Self {
        /// A message may quote a user's word, which may be of any length.
        const LONGEST: usize = 600;
        let letters = message.as_ref().chars();
        let message = letters.clone().take(LONGEST).map(printable).chain(letters.skip(LONGEST).take(1).map(|_| '…'));
        Self { file: file.to_owned(), place: None, message: message.collect() }
    }

    pub(crate) fn at(file: &str, text: &str, span: Range<usize>, message: impl AsRef<str>) -> Self {
        Self { place: Some(Box::new(Place::new(text, span))), ..Self::of(file, message) }
    }

    /// The name of the scene, of a file that it reads, or of the setting that is at fault.
    pub fn file(&self) -> &str {
        &self.file
    }

    /// Where in that file, unless the problem is with all of it.
    pub fn place(&self) -> Option<&Place> {
        self.place.as_deref()
    }

    /// What is wrong, and what to do about it.
    pub fn message(&self) -> &str {
        &self.message
    }
}

impl fmt::Display for Problem {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Some(place) = &self.place else { return write!(f, "{}: {}", self.file, self.message) };
        let [before, marked, after] = &place.excerpt;
        let number = place.line.to_string();
        writeln!(f, "{}:{}:{}: {}", self.file, place.line, place.column, self.message)?;
        writeln!(f, "  {number} | {before}{marked}{}", after.trim_end())?;
        let (gutter, indent) = (number.len(), before.chars().count());
        write!(f, "  {:gutter$} | {:indent$}{}", "", "", "^".repeat(marked.chars().count().max(1)))
    }
}

/// Everything that is wrong with a scene or a table, in the order of the text.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct SceneError {
    problems: Vec<Problem>,
    left_out: usize,
}

impl SceneError {
    /// The mistakes. There is at least one.
    pub fn problems(&self) -> &[Problem] {
        &self.problems
    }
}

impl From<Problem> for SceneError {
    fn from(problem: Problem) -> Self {
        Self { problems: vec![problem], left_out: 0 }
    }
}

impl fmt::Display for SceneError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        for (k, problem) in self.problems.iter().enumerate() {
            write!(f, "{}{problem}", if k > 0 { "\n\n" } else { "" })?;
        }
        if self.left_out > 0 {
            write!(f, "\n\n… and {} more, past the limit of {} shown", self.left_out, limits::PROBLEMS_SHOWN)?;
        }
        Ok(())
    }
}

impl std::error::Error for SceneError {}

/// Collects problems, each once, up to the limit.
#[derive(Debug, Default)]
pub struct Problems {
    found: Vec<Problem>,
    left_out: usize,
}

impl Problems {
    /// Placing a problem and finding the nearest word take time, so those past the limit are never made.
    pub fn add(&mut self, make: impl FnOnce() -> Problem) {
        if self.is_full() {
            self.left_out += 1;
            return;
        }
        let problem = make();
        if !self.found.contains(&problem) {
            self.found.push(problem);
        }
    }

    pub fn absorb(&mut self, error: SceneError) {
        self.left_out += error.left_out;
        error.problems.into_iter().for_each(|problem| self.add(|| problem));
    }

    pub fn is_empty(&self) -> bool {
        self.found.is_empty()
    }

    pub fn is_full(&self) -> bool {
        self.found.len() >= limits::PROBLEMS_SHOWN
    }

    /// Those of the file named `first`, then the others, each file's in the order of its text.
    pub fn sorted(mut self, first: &str) -> Vec<Problem> {
        self.found.sort_by_cached_key(|p| (p.file != first, p.file.clone(), p.place().map(|place| place.span.start)));
        self.found
    }

    pub fn into_result(self, first: &str) -> Result<(), SceneError> {
        if self.is_empty() { Ok(()) } else { Err(SceneError { left_out: self.left_out, problems: self.sorted(first) }) }
    }
}

/// Words in a sentence: "`a`, `b` or `c`". A long list is cut short.
pub fn listed<'a>(words: impl IntoIterator<Item = &'a str>, joint: &str) -> String {
    const MOST: usize = 24;
    let mut words: Vec<String> = words.into_iter().take(MOST + 1).map(|word| format!("`{word}`")).collect();
    if let Some(extra) = words.get_mut(MOST) {
        *extra = "others".to_owned();
    }
    match words.split_last() {
        Some((last, rest)) if !rest.is_empty() => format!("{} {joint} {last}", rest.join(", ")),
        _ => words.concat(),
    }
}
