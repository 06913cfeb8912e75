//! Numbers as people and programs write them.

use std::borrow::Cow;

/// What stands for a missing value, in small letters.
const GAPS: [&str; 11] = ["", "nan", "na", "n/a", "#n/a", "null", "none", "-", "--", "–", "—"];
/// Marks that only ever group digits.
const SPACERS: [char; 6] = [' ', '\u{a0}', '\u{202f}', '\u{2009}', '\'', '’'];

/// What a cell is as a number.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Reading {
    Gap,
    Number(f64),
    /// Such as `1,234`: the first value if the mark is a decimal mark, the second if it groups thousands.
    Either(char, [f64; 2]),
    Text,
}

pub fn is_gap(cell: &str) -> bool {
    GAPS.iter().any(|gap| gap.eq_ignore_ascii_case(cell))
}

pub fn is_number(cell: &str) -> bool {
    matches!(read(cell).0, Reading::Number(_) | Reading::Either(..))
}

/// Reads a cell. Where it shows which decimal mark its writer uses, that comes too.
pub fn read(cell: &str) -> (Reading, Option<char>) {
    if !cell.contains(|letter: char| letter.is_ascii_digit()) {
        return (if is_gap(cell) { Reading::Gap } else { Reading::Text }, None);
    }
    let cell = plain(cell);
    let with_mark = |mark| parse(&cell, mark);
    match (with_mark('.'), with_mark(',')) {
        (Some(point), Some(comma)) if point == comma => (Reading::Number(point), None),
        (Some(point), Some(comma)) if cell.contains('.') => (Reading::Either('.', [point, comma]), None),
        (Some(point), Some(comma)) => (Reading::Either(',', [comma, point]), None),
        (Some(value), None) => (Reading::Number(value), Some('.')),
        (None, Some(value)) => (Reading::Number(value), Some(',')),
        (None, None) => (Reading::Text, None),
    }
}

/// With a plain minus, and `×10^` or `×10³` as `e`.
fn plain(cell: &str) -> Cow<'_, str> {
    if cell.is_ascii() && !cell.contains('^') {
        return Cow::Borrowed(cell);
    }
    let cell = cell.replace(['−', '–', '‐', '‑'], "-");
    let (mantissa, power) = cell.split_at(cell.find(['×', 'x', '*', '·', '⋅']).unwrap_or(0));
    match impel_formula::power_of_ten(power) {
        Some((power, "")) => Cow::Owned(format!("{}e{power}", mantissa.trim())),
        _ => Cow::Owned(cell),
    }
}

/// The value if `mark` is the decimal mark, and anything that groups digits groups them in threes.
fn parse(cell: &str, mark: char) -> Option<f64> {
    let groups = |letter: char| letter != mark && (letter == '.' || letter == ',' || SPACERS.contains(&letter));
    if !cell.contains(groups) && !cell.contains(',') {
        return cell.parse().ok();
    }
    let (whole, rest) = cell.split_at(cell.find(mark).unwrap_or(cell.len()));
    let mut parts = whole.strip_prefix(['-', '+']).unwrap_or(whole).split(groups);
    let first = parts.next()?;
    let is_lead = (1..=3).contains(&first.len()) && !first.starts_with('0');
    let in_threes = parts.all(|part| is_lead && part.len() == 3 && part.bytes().all(|byte| byte.is_ascii_digit()));
    in_threes.then(|| (whole.replace(groups, "") + &rest.replacen(mark, ".", 1)).parse().ok())?
}

#[cfg(test)]
mod tests {
    use super::{Reading, read};

    #[test]
    fn numbers_are_read_as_people_write_them() {
        for (cell, value, mark) in [
            ("12", 12.0, None),
            ("−2.5", -2.5, Some('.')),
            ("0,125", 0.125, Some(',')),
            ("4,323E-2", 4.323e-2, Some(',')),
            ("1,234.5", 1234.5, Some('.')),
            ("1.234.567", 1_234_567.0, Some(',')),
            ("1\u{202f}234,5", 1234.5, Some(',')),
            ("1'000", 1000.0, None),
            ("1.5 × 10^3", 1500.0, Some('.')),
            ("2×10⁻³", 2e-3, None),
        ] {
            assert_eq!(read(cell), (Reading::Number(value), mark), "{cell}");
        }
        assert_eq!(read("-1,234").0, Reading::Either(',', [-1.234, -1234.0]));
        assert_eq!(read("#N/A").0, Reading::Gap);
        for cell in ["four", "inf", "1,2,3", "1 5", "12.5.2024", "2 x 105"] {
            assert_eq!(read(cell).0, Reading::Text, "{cell}");
        }
    }
}
