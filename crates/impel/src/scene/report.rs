//! Turns a span and a message into a located problem.

use std::cell::RefCell;
use std::sync::Arc;

use super::tree::{Node, Span};
use crate::source::{Problem, Problems, SceneError, listed};

/// The scene's text, then each setting's, laid end to end so that one span says which text and where in it.
#[derive(Clone, Debug)]
pub struct Texts(Vec<Piece>);

#[derive(Clone, Debug)]
struct Piece {
    name: Arc<str>,
    text: Arc<str>,
    start: usize,
}

impl Texts {
    pub fn new(name: &str, text: &str) -> Self {
        Self(vec![Piece { name: name.into(), text: text.into(), start: 0 }])
    }

    pub fn name(&self) -> &str {
        &self.0[0].name
    }

    pub fn scene(&self) -> &str {
        &self.0[0].text
    }

    /// Adds a text, and returns the span of all of it.
    pub fn add(&mut self, name: &str, text: &str) -> Span {
        let start = self.0.last().map_or(0, |last| last.start + last.text.len() + 1);
        self.0.push(Piece { name: name.into(), text: text.into(), start });
        start..start + text.len()
    }

    fn piece(&self, span: &Span) -> (&Piece, Span) {
        let piece = &self.0[self.0.partition_point(|piece| piece.start <= span.start) - 1];
        (piece, span.start - piece.start..span.end.saturating_sub(piece.start))
    }

    pub fn problem(&self, span: &Span, message: impl AsRef<str>) -> Problem {
        let (piece, span) = self.piece(span);
        Problem::at(&piece.name, &piece.text, span, message)
    }

    /// Where some bytes of a string's value stand in the text, past its quotes and escapes.
    pub fn within(&self, node: &Node, inner: Span) -> Span {
        let (piece, span) = self.piece(&node.span);
        let (Some(raw), Some(value)) = (piece.text.get(span), node.text()) else { return node.span.clone() };
        if raw != value && !raw.starts_with(['"', '\'']) {
            return node.span.clone();
        }
        let place = |offset| node.span.start + if raw == value { offset } else { raw_offset(raw, offset) };
        place(inner.start)..place(inner.end)
    }
}

/// Where a byte of a TOML string's value comes from in the string as it was written.
fn raw_offset(raw: &str, offset: usize) -> usize {
    let long = raw.starts_with("\"\"\"") || raw.starts_with("'''");
    let mut rest = &raw[if long { 3 } else { 1 }..];
    rest = rest.strip_prefix("\r\n").or(rest.strip_prefix('\n')).unwrap_or(rest);
    let mut made = 0;
    while let Some(letter) = rest.chars().next() {
        let escaped = rest.strip_prefix('\\').filter(|_| raw.starts_with('"'));
        if let Some(after) = escaped.filter(|after| after.starts_with(char::is_whitespace)) {
            rest = after.trim_start();
            continue;
        }
        if made >= offset {
            break;
        }
        let (taken, given) = escaped.map_or((letter.len_utf8(), letter.len_utf8()), escape_lengths);
        rest = rest.get(taken..).unwrap_or("");
        made += given;
    }
    raw.len() - rest.len()
}

/// How many bytes an escape takes up, and how many it stands for, from what follows its backslash.
fn escape_lengths(after: &str) -> (usize, usize) {
    let digits = [('x', 2), ('u', 4), ('U', 8)].iter().find(|(mark, _)| after.starts_with(*mark)).map_or(0, |e| e.1);
    let letter = after.get(1..=digits).and_then(|hex| char::from_u32(u32::from_str_radix(hex, 16).ok()?));
    (2 + digits, letter.map_or(1, char::len_utf8))
}

/// The mistakes and warnings found so far.
#[derive(Debug)]
pub struct Report {
    pub texts: Texts,
    errors: RefCell<Problems>,
    warnings: RefCell<Problems>,
}

impl Report {
    pub fn new(texts: Texts) -> Self {
        Self { texts, errors: RefCell::default(), warnings: RefCell::default() }
    }

    pub fn error(&self, span: &Span, message: impl AsRef<str>) {
        self.errors.borrow_mut().add(|| self.texts.problem(span, message));
    }

    /// Reports a mistake, for a function that gives up.
    pub fn fail<T>(&self, span: &Span, message: impl AsRef<str>) -> Option<T> {
        self.error(span, message);
        None
    }

    /// The value, or else its mistake reported at this place.
    pub fn placed<T>(&self, span: &Span, result: Result<T, String>) -> Option<T> {
        result.map_err(|why| self.error(span, why)).ok()
    }

    /// Reports a word that is none of those `known`, and the nearest that is.
    pub fn unknown<'a>(&self, span: &Span, what: &str, word: &str, known: impl IntoIterator<Item = &'a str>) {
        self.errors.borrow_mut().add(|| self.texts.problem(span, unknown(what, word, known)));
    }

    /// Takes over the mistakes in a file that the scene reads.
    pub fn absorb<T>(&self, result: Result<T, SceneError>) -> Option<T> {
        result.map_err(|error| self.errors.borrow_mut().absorb(error)).ok()
    }

    pub fn warn(&self, span: &Span, message: impl AsRef<str>) {
        self.warnings.borrow_mut().add(|| self.texts.problem(span, message));
    }

    pub fn pass_on(&self, warnings: &[Problem]) {
        warnings.iter().for_each(|warning| self.warnings.borrow_mut().add(|| warning.clone()));
    }

    pub fn is_clean(&self) -> bool {
        self.errors.borrow().is_empty()
    }

    /// Whether further mistakes would only be counted.
    pub fn is_full(&self) -> bool {
        self.errors.borrow().is_full()
    }

    /// The result with its warnings, if nothing was wrong. Whatever gives no result has reported why.
    pub fn finish<T>(self, result: Option<T>) -> Result<(T, Vec<Problem>), SceneError> {
        let name = self.texts.name();
        self.errors.into_inner().into_result(name)?;
        let result = result.ok_or_else(|| Problem::of(name, "this scene could not be read"))?;
        Ok((result, self.warnings.into_inner().sorted(name)))
    }
}

/// Says that a word is unknown, and offers the nearest known one, or else all of them.
pub fn unknown<'a>(what: &str, word: &str, known: impl IntoIterator<Item = &'a str>) -> String {
    let known: Vec<&str> = known.into_iter().collect();
    match impel_formula::nearest(word, known.iter().copied()) {
        Some(nearest) => format!("unknown {what} `{word}`: did you mean `{nearest}`?"),
        None if known.is_empty() => format!("unknown {what} `{word}`: the scene has none"),
        None => format!("unknown {what} `{word}`: use {}", listed(known, "or")),
    }
}
