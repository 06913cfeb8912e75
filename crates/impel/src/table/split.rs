//! Text to rows of cells, whatever separates them.

use std::borrow::Cow;
use std::ops::Range;

use super::number;

/// In order of preference. A space stands for any run of spaces.
const SEPARATORS: [u8; 5] = *b"\t;,| ";
/// How many rows show what separates the cells.
const SAMPLE_ROWS: usize = 400;

/// A cell's bytes in the text, with its quotes but without the spaces around it.
pub type Cell = Range<u32>;

/// What a cell says.
pub fn content<'a>(text: &'a str, cell: &Cell) -> Cow<'a, str> {
    let raw = &text[cell.start as usize..cell.end as usize];
    match raw.strip_prefix('"').and_then(|rest| rest.strip_suffix('"')) {
        Some(inner) if inner.contains('"') => Cow::Owned(inner.replace("\"\"", "\"").trim().to_owned()),
        Some(inner) => Cow::Borrowed(inner.trim()),
        None => Cow::Borrowed(raw),
    }
}

/// Reads rows one at a time.
pub struct Splitter<'a> {
    text: &'a str,
    at: usize,
    pub separator: u8,
}

impl<'a> Splitter<'a> {
    /// Takes the separator from a spreadsheet's `sep=` line, or else the one that makes the most of the text numbers.
    pub fn new(text: &'a str) -> Self {
        if let [b's' | b'S', b'e', b'p', b'=', separator @ ..0x80, b'\r' | b'\n', ..] = text.as_bytes() {
            return Self { text, at: 5, separator: *separator };
        }
        let scored = SEPARATORS.map(|separator| (Self::with(text, separator).score(), separator));
        let best = scored.into_iter().reduce(|best, next| if next.0 > best.0 { next } else { best });
        Self { text, at: 0, separator: best.filter(|best| best.0 > 0.0).map_or(b',', |best| best.1) }
    }

    /// For text whose separator is known.
    pub fn with(text: &'a str, separator: u8) -> Self {
        Self { text, at: 0, separator }
    }

    fn score(mut self) -> f64 {
        /// Lets a table of words alone have a separator too.
        const FOR_SPLITTING: f64 = 1e-4;
        /// Titles and names hold spaces, so spaces separate only where nothing else comes close.
        const FOR_SPACES: f64 = 0.75;
        let (mut cells, mut score) = (Vec::new(), 0.0);
        for _ in 0..SAMPLE_ROWS {
            cells.clear();
            self.row(&mut cells, usize::from(u16::MAX));
            let filled = || cells.iter().map(|cell| content(self.text, cell)).filter(|cell| !cell.is_empty());
            if cells.len() > 1 {
                let share =
                    filled().filter(|cell| number::is_number(cell)).count() as f64 / filled().count().max(1) as f64;
                score += if self.separator == b' ' { share * FOR_SPACES } else { share + FOR_SPLITTING };
            }
        }
        score
    }

    pub fn is_done(&self) -> bool {
        self.at >= self.text.len()
    }

    /// Appends the next row's cells, or as many as leave `cells` no longer than `most`.
    pub fn row(&mut self, cells: &mut Vec<Cell>, most: usize) {
        let bytes = self.text.as_bytes();
        while !self.is_done() && cells.len() < most {
            self.skip_spaces();
            let start = self.at;
            let from = self.closing_quote().unwrap_or(start);
            let ends = |&byte: &u8| byte == self.separator || byte == b'\n';
            let end = bytes[from..].iter().position(ends).map_or(bytes.len(), |length| from + length);
            let cell = &self.text[start..end];
            let first = end - cell.trim_start().len();
            cells.push(first as u32..(first + cell.trim().len()) as u32);
            self.at = end + 1;
            if bytes.get(end) == Some(&b'\n') {
                return;
            }
        }
    }

    fn skip_spaces(&mut self) {
        self.at += self.text.as_bytes()[self.at..].iter().take_while(|&&byte| byte == b' ').count();
    }

    /// Where the quoted cell that starts here ends, if it is one.
    fn closing_quote(&self) -> Option<usize> {
        let bytes = self.text.as_bytes();
        let mut at = Some(self.at + 1).filter(|_| bytes.get(self.at) == Some(&b'"'))?;
        loop {
            at += bytes[at..].iter().position(|&byte| byte == b'"')? + 1;
            match bytes.get(at) {
                Some(b'"') => at += 1,
                Some(&next) if next != self.separator && !next.is_ascii_whitespace() => return None,
                _ => return Some(at),
            }
        }
    }
}
