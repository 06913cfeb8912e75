//! The cells of the CSV files that Impel writes. Each ends in a comma, until [`end_row`] makes the last a line's end.

use std::io::Write;

/// What starts a formula in a spreadsheet. East Asian editions take the full-width forms too.
const FORMULA_SIGNS: [char; 8] = ['=', '+', '-', '@', '＝', '＋', '－', '＠'];

/// Appends the shortest digits that read back to the same bits.
#[inline]
pub fn push_number(row: &mut Vec<u8>, value: f64) {
    row.extend_from_slice(zmij::Buffer::new().format(value).as_bytes());
    row.push(b',');
}

pub fn push_whole(row: &mut Vec<u8>, value: u64) {
    _ = write!(row, "{value},");
}

/// Appends text, quoted as RFC 4180 asks. What a spreadsheet would run as a formula gets an apostrophe first.
pub fn push_text(row: &mut Vec<u8>, text: &str) {
    let is_formula = text.starts_with(['\t', '\r']) || text.trim_start().starts_with(FORMULA_SIGNS);
    let guard = if is_formula { "'" } else { "" };
    _ = if text.contains([',', ';', '"', '\t', '\r', '\n']) {
        write!(row, "\"{guard}{}\",", text.replace('"', "\"\""))
    } else {
        write!(row, "{guard}{text},")
    };
}

#[inline]
pub fn end_row(row: &mut [u8]) {
    if let Some(comma) = row.last_mut() {
        *comma = b'\n';
    }
}

/// A line of column names.
pub fn header<'a>(names: impl IntoIterator<Item = &'a str>) -> Vec<u8> {
    let mut row = Vec::new();
    names.into_iter().for_each(|name| push_text(&mut row, name));
    end_row(&mut row);
    row
}
