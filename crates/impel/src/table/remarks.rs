//! Tells the rows of data from the prose, rules and totals that people put among them.

use super::number::is_gap;
use super::sheet::{Sheet, is_value};

/// This many rows from the top show which columns hold numbers.
const SAMPLE_ROWS: usize = 400;
/// Labels of rows that sum up the others, wherever they stand.
const TOTALS: [&str; 4] = ["total", "totals", "subtotal", "grand total"];
/// Labels that mean so only under the table, since a body may be called `mean`.
const FOOTERS: [&str; 9] = ["sum", "average", "mean", "note", "notes", "source", "sources", "remarks", "end"];

/// Takes the rows that are not data out of `rows`, and returns those of them that say something.
pub fn set_aside(sheet: &Sheet, rows: &mut Vec<u32>, columns: usize) -> Vec<u32> {
    let mut numeric = vec![false; columns];
    for &row in rows.iter().take(SAMPLE_ROWS) {
        numeric.iter_mut().zip(sheet.cells(row as usize)).for_each(|(is, cell)| *is = *is || is_value(&cell));
    }
    let judge = Judge { sheet, numeric };
    rows.retain(|&row| !is_rule(sheet, row as usize));
    let is_footer = |&&row: &&u32| judge.is_remark(row as usize) || judge.is_footer(row as usize);
    let end = rows.len() - rows.iter().rev().take_while(is_footer).count();
    let footers = rows.split_off(if end == 0 { rows.len() } else { end });
    let mut remarks: Vec<_> = rows.extract_if(.., |row| judge.is_remark(*row as usize)).collect();
    remarks.extend(footers);
    remarks
}

/// A line such as `-----` or `=====`.
fn is_rule(sheet: &Sheet, row: usize) -> bool {
    sheet.cells(row).all(|cell| cell.chars().all(|letter| "-=_*+:|─━ ".contains(letter)))
        && sheet.cells(row).any(|cell| !is_gap(&cell))
}

struct Judge<'a> {
    sheet: &'a Sheet,
    /// Whether each column holds numbers.
    numeric: Vec<bool>,
}

impl Judge<'_> {
    fn is_labelled(&self, row: usize, labels: &[&str]) -> bool {
        let cell = self.sheet.cell(row, 0);
        labels.iter().any(|label| label.eq_ignore_ascii_case(cell.trim_end_matches(':')))
    }

    /// Under the table, any lone word where a number belongs is a remark.
    fn is_footer(&self, row: usize) -> bool {
        let is_lone = self.sheet.width(row) == 1 && !self.sheet.has_numbers(row);
        self.numeric.len() > 1 && (self.is_labelled(row, &FOOTERS) || (is_lone && self.numeric[0]))
    }

    /// A row that could be a name with no values, or values that are mistyped, is not one: it gets an error later.
    fn is_remark(&self, row: usize) -> bool {
        let (sheet, columns) = (self.sheet, self.numeric.len());
        if columns > 1 && self.is_labelled(row, &TOTALS) {
            return true;
        }
        let Some((place, first)) = sheet.cells(row).enumerate().find(|(_, cell)| !is_gap(cell)) else { return false };
        let words = || first.split_whitespace().count();
        let has_colon = first.ends_with(':') || first.contains(": ");
        let is_misplaced = |place: usize| {
            let cell = sheet.cell(row, place);
            self.numeric.get(place).is_none_or(|&numeric| numeric) && !is_gap(&cell) && !is_value(&cell)
        };
        let misplaced = || (place..sheet.width(row)).filter(|&place| is_misplaced(place)).count();
        if sheet.has_numbers(row) {
            // Such as `Source: NASA, 2024`, or `Measured on 3 May 2024` where spaces separate.
            let is_ragged = sheet.width(row) != columns;
            return is_ragged && if sheet.is_spaced() { misplaced() > 1 } else { has_colon && !is_value(&first) };
        }
        if !self.numeric.contains(&true) {
            return has_colon || (words() > 2 && first.ends_with(['.', '!', '?']));
        }
        has_colon
            || words() > 2
            || (columns > 1 && sheet.is_unseparated(row))
            || (misplaced() > 0 && (words() > 1 || (sheet.is_spaced() && sheet.width(row) > 1)))
    }
}
