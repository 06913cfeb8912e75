//! A file's cells, and the numbers in them.

use std::borrow::Cow;
use std::ops::Range;

use impel_formula::{Dimension, Unit};

use super::number::{self, Reading};
use super::split::{self, Cell, Splitter};
use crate::limits;
use crate::source::{CURLY_QUOTES, Problem};

/// Rows of cells, without the blank rows.
#[derive(Debug)]
pub struct Sheet {
    pub file: String,
    text: String,
    cells: Vec<Cell>,
    /// Each row's part of `cells`, up to its last filled one, and its line.
    rows: Vec<(Range<u32>, u32)>,
    /// What `1,234` and `1.234` take for a decimal mark. None where the file does not show it.
    mark: Option<char>,
    separator: u8,
    /// The name of its tab, if it is from a workbook.
    pub tab: Option<String>,
}

impl Sheet {
    /// A separator that is not given is found from the text.
    pub fn split(file: &str, text: String, separator: Option<u8>) -> Result<Self, Problem> {
        let mut splitter = separator.map_or_else(|| Splitter::new(&text), |separator| Splitter::with(&text, separator));
        let (mut cells, mut rows, mut line, mut counted) = (Vec::new(), Vec::new(), 1, 0);
        while !splitter.is_done() {
            let start = cells.len();
            splitter.row(&mut cells, limits::TABLE_CELLS + 1);
            if cells.len() > limits::TABLE_CELLS {
                return Err(Problem::of(file, format!("the table is past the limit of {} cells", limits::TABLE_CELLS)));
            }
            let filled = cells[start..].iter().rposition(|cell| !split::content(&text, cell).is_empty());
            cells.truncate(filled.map_or(start, |last| start + last + 1));
            if let Some(first) = cells.get(start) {
                line += line_ends(&text[counted..first.start as usize]);
                counted = first.start as usize;
                rows.push((start as u32..cells.len() as u32, line));
            }
        }
        let separator = splitter.separator;
        Ok(Self { file: file.to_owned(), text, cells, rows, mark: None, separator, tab: None })
    }

    /// Rows that a reader of some other layout has picked out of the text, in its order. None may be empty.
    pub fn picked(file: &str, text: String, picked: Vec<Vec<Cell>>) -> Self {
        let (mut cells, mut rows, mut line, mut counted) = (Vec::new(), Vec::new(), 1, 0);
        for row in picked {
            let (start, at) = (cells.len() as u32, (row[0].start as usize).max(counted));
            line += line_ends(&text[counted..at]);
            counted = at;
            cells.extend(row);
            rows.push((start..cells.len() as u32, line));
        }
        Self { file: file.to_owned(), text, cells, rows, mark: Some('.'), separator: b',', tab: None }
    }

    /// Finds the decimal mark from these rows: the one that their numbers show, or else the separator's usual partner.
    pub fn settle_mark(&mut self, rows: &[u32]) {
        let marked = |cell: &Cow<'_, str>| cell.contains([',', '.']);
        let cells = || rows.iter().flat_map(|&row| self.cells(row as usize)).filter(marked);
        let comma =
            cells().filter(|cell| cell.contains(',') || cell.matches('.').count() > 1).any(|cell| shows(&cell, ','));
        // A workbook's true numbers are written with a point whatever its author typed, so they show nothing.
        let point = self.tab.is_none() && cells().any(|cell| shows(&cell, '.'));
        self.mark = match (point, comma) {
            (true, false) => Some('.'),
            (false, true) => Some(','),
            _ => None,
        };
    }

    pub fn len(&self) -> usize {
        self.rows.len()
    }

    pub fn width(&self, row: usize) -> usize {
        self.rows[row].0.len()
    }

    pub fn line(&self, row: usize) -> usize {
        self.rows[row].1 as usize
    }

    fn place(&self, row: usize, column: usize) -> Option<&Cell> {
        self.rows[row].0.clone().nth(column).map(|cell| &self.cells[cell as usize])
    }

    /// Empty past the row's end.
    pub fn cell(&self, row: usize, column: usize) -> Cow<'_, str> {
        self.place(row, column).map_or(Cow::Borrowed(""), |cell| split::content(&self.text, cell))
    }

    pub fn cells(&self, row: usize) -> impl Iterator<Item = Cow<'_, str>> {
        (0..self.width(row)).map(move |column| self.cell(row, column))
    }

    pub fn has_numbers(&self, row: usize) -> bool {
        self.cells(row).any(|cell| is_value(&cell))
    }

    /// Whether a row's line has no separator, not even those with which a spreadsheet fills it out.
    pub fn is_unseparated(&self, row: usize) -> bool {
        let rest = &self.text[self.cells[self.rows[row].0.start as usize].end as usize..];
        let is_end = matches!(rest.trim_start_matches([' ', '\r']).bytes().next(), None | Some(b'\n'));
        is_end && self.tab.is_none() && !self.is_spaced()
    }

    /// Whether spaces separate the cells, and so also the words of a sentence.
    pub fn is_spaced(&self) -> bool {
        self.separator == b' '
    }

    /// Whether a row is a remark, as `numpy` and many loggers write them.
    pub fn is_comment(&self, row: usize) -> bool {
        let first = self.cell(row, 0);
        let is_remark = |rest: &str| rest.is_empty() || rest.starts_with(' ') || !self.has_numbers(row);
        !number::is_gap(&first) && first.strip_prefix('#').is_some_and(is_remark)
    }

    /// A problem with one cell, or with the end of a row that lacks it.
    pub fn problem(&self, row: usize, column: usize, message: impl AsRef<str>) -> Problem {
        let end = self.cells[self.rows[row].0.end as usize - 1].end;
        let cell = self.place(row, column).cloned().unwrap_or(end..end);
        let is_curly = self.cells(row).any(|cell| cell.starts_with(CURLY_QUOTES));
        let hint =
            if is_curly { ". This row has curly quotes, which quote nothing: type straight ones (\")" } else { "" };
        Problem::at(&self.file, &self.text, cell.start as usize..cell.end as usize, message.as_ref().to_owned() + hint)
    }

    /// A cell's value in SI; None for a gap. `unit` is its column's, and a cell may have its own.
    pub fn number(
        &self,
        row: usize,
        column: usize,
        unit: Option<&Unit>,
        kind: Option<Dimension>,
    ) -> Result<Option<f64>, String> {
        let cell = self.cell(row, column);
        let value = match number::read(&cell).0 {
            Reading::Gap => return Ok(None),
            Reading::Number(value) => value,
            Reading::Either(mark, [decimal, grouped]) => {
                let usual = (mark == ',') == (self.separator == b';');
                match self.mark.or(usual.then_some(mark)) {
                    Some(decimal_mark) => {
                        if decimal_mark == mark {
                            decimal
                        } else {
                            grouped
                        }
                    }
                    None => {
                        return Err(format!(
                            "`{cell}` may mean {decimal} or {grouped}: write {decimal:.4} or {grouped}"
                        ));
                    }
                }
            }
            Reading::Text => {
                let cell = if self.mark == Some(',') { cell.replace(',', ".") } else { cell.to_string() };
                return quantity(&cell, kind).unwrap_or_else(|| Err(format!("`{cell}` is not a number"))).map(Some);
            }
        };
        let value = unit.map_or(value, |unit| unit.to_si(value));
        if value.is_finite() { Ok(Some(value)) } else { Err(format!("`{cell}` is too large for a number")) }
    }
}

/// Whether a cell is a number, with or without a unit.
pub fn is_value(cell: &str) -> bool {
    number::is_number(cell) || matches!(quantity(cell, None), Some(Ok(_)))
}

fn line_ends(text: &str) -> u32 {
    text.bytes().filter(|&byte| byte == b'\n').count() as u32
}

fn shows(cell: &str, mark: char) -> bool {
    number::read(cell.split(' ').next().unwrap_or_default()).1 == Some(mark)
}

/// A cell such as `10 cm`.
fn quantity(cell: &str, kind: Option<Dimension>) -> Option<Result<f64, String>> {
    let read = impel_formula::read_quantity(cell, kind, |_| false)?;
    Some(read.map(|quantity| quantity.value).map_err(|error| format!("`{cell}`: {error}")))
}
