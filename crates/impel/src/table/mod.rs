//! The one reader of tables: a body's `file`, a terrain's grid, and measurements to fit.

mod clock;
mod header;
mod horizons;
mod number;
mod open;
mod remarks;
mod sheet;
mod split;
#[cfg(feature = "workbooks")]
mod workbook;

use std::borrow::Cow;

use clock::Clock;
pub use header::Header;
use header::read_unit;
use impel_formula::{Dimension, Unit};
use open::{Contents, open};
use sheet::Sheet;

use crate::limits::TABLE_COLUMNS;
use crate::source::{Problem, Problems, SceneError, listed};

/// The headings are within this many rows of the top.
const PREAMBLE_ROWS: usize = 200;
/// This many cells from the top show whether a column holds text.
const SAMPLE_CELLS: usize = 400;
/// Standard gravity, in m/s².
const GRAVITY: f64 = 9.80665;

/// A table with headings, as a spreadsheet or an instrument saves it.
#[derive(Debug)]
pub struct Table {
    sheet: Sheet,
    headers: Vec<Header>,
    header_row: Option<usize>,
    /// The sheet's rows that hold data.
    rows: Vec<u32>,
    warnings: Vec<Problem>,
}

impl Table {
    /// Reads a table. `known` holds the names of the columns that the caller can use, which tell the headings from
    /// any titles above them. Cells are judged only when their column is asked for.
    pub fn read(file: &str, bytes: &[u8], known: &[&str]) -> Result<Self, SceneError> {
        Self::read_sheet(file, bytes, known, None)
    }

    /// The same, from the workbook's sheet called `tab`. The default is the first with the most known headings.
    pub fn read_sheet(file: &str, bytes: &[u8], known: &[&str], tab: Option<&str>) -> Result<Self, SceneError> {
        match open(file, bytes, known.contains(&"time"))? {
            Contents::Sheets(sheets) if sheets[0].tab.is_some() => {
                let fitness = |sheet: &Sheet| {
                    let names = find_header(sheet, known).map_or(0, |row| count_known(sheet, row, known));
                    (has_data(sheet), names)
                };
                let (sheet, doubt) = choose_sheet(file, sheets, tab, fitness)?;
                let mut table = Self::of(sheet, known)?;
                table.warnings.extend(doubt);
                Ok(table)
            }
            _ if tab.is_some() => Err(Problem::of(file, "this is not a workbook, so it has no sheets").into()),
            Contents::Sheets(mut sheets) => Self::of(sheets.remove(0), known),
            Contents::Headed(sheet, headers) => {
                let rows = (1..sheet.len() as u32).collect();
                Ok(Self { sheet, headers, header_row: Some(0), rows, warnings: Vec::new() })
            }
        }
    }

    fn of(sheet: Sheet, known: &[&str]) -> Result<Self, SceneError> {
        if let Some(row) = (0..sheet.len()).find(|&row| sheet.width(row) > TABLE_COLUMNS) {
            let message = format!(
                "this row is past the limit of {TABLE_COLUMNS} columns: give each quantity a column, not a row"
            );
            return Err(sheet.problem(row, TABLE_COLUMNS, message).into());
        }
        let header_row = find_header(&sheet, known);
        let headers = match header_row {
            Some(row) => sheet.cells(row).filter(|cell| cell != "#").map(|cell| Header::parse(&cell, known)).collect(),
            None => {
                let width = (0..sheet.len()).map(|row| sheet.width(row)).max().unwrap_or(0);
                (1..=width).map(|place| Header::parse(&place.to_string(), &[])).collect()
            }
        };
        let mut table = Self { sheet, headers, header_row, rows: Vec::new(), warnings: Vec::new() };
        let first = header_row.map_or(0, |row| table.read_subheadings(row + 1, known));
        table.rows =
            (first..table.sheet.len()).filter(|&row| !table.sheet.is_comment(row)).map(|row| row as u32).collect();
        table.drop_remarks();
        table.sheet.settle_mark(&table.rows);
        table.check_widths()?;
        Ok(table)
    }

    /// Reads the rows of short names and units that may stand under the headings. Returns the row after them.
    fn read_subheadings(&mut self, first: usize, known: &[&str]) -> usize {
        let sheet = &self.sheet;
        let data = (first..sheet.len().min(first + 3)).find(|&row| sheet.has_numbers(row)).unwrap_or(first);
        for row in first..data {
            let filled = || sheet.cells(row).filter(|cell| !number::is_gap(cell));
            // A body called `A` whose values are missing is no row of units.
            let over_values = || sheet.cells(row).zip(sheet.cells(data)).filter(|(_, below)| sheet::is_value(below));
            let is_unit = |cell: &str| !number::is_gap(cell) && read_unit(header::unit_in(cell)).is_ok();
            let units = filled().filter(|cell| is_unit(cell)).count();
            let names = filled().filter(|cell| Header::parse(cell, known).is_among(known)).count();
            let is_units = 2 * units >= filled().count() && over_values().any(|(cell, _)| is_unit(&cell));
            if is_units && units >= names && row + 1 == data {
                for (header, cell) in self.headers.iter_mut().zip(sheet.cells(row)) {
                    if !number::is_gap(&cell) {
                        header.unit = Some(header::unit_in(&cell).to_owned());
                    }
                }
            } else if names == 0 && !filled().all(|cell| cell.chars().all(|letter| "-=:+".contains(letter))) {
                return row;
            }
        }
        data
    }

    /// Sets aside totals, and remarks such as "Source: NASA".
    fn drop_remarks(&mut self) {
        let remarks = remarks::set_aside(&self.sheet, &mut self.rows, self.headers.len());
        if let Some((&first, others)) = remarks.split_first() {
            let others = if others.is_empty() { String::new() } else { format!(", like {} more below", others.len()) };
            let message = format!("this row is read as a remark, not as data{others}");
            self.warnings.push(self.sheet.problem(first as usize, 0, message));
        }
    }

    fn check_widths(&self) -> Result<(), Problem> {
        let columns = self.headers.len();
        let Some(row) = (0..self.len()).find(|&row| self.sheet.width(self.rows[row] as usize) > columns) else {
            return Ok(());
        };
        let message = format!(
            "this row has more cells than the {columns} of the headings. If commas are both decimal marks and \
             separators, save the file with semicolons or tabs"
        );
        Err(self.problem(row, columns, message))
    }

    /// One for each column.
    pub fn headers(&self) -> &[Header] {
        &self.headers
    }

    /// How many rows of data there are.
    pub fn len(&self) -> usize {
        self.rows.len()
    }

    /// Whether there are only headings.
    pub fn is_empty(&self) -> bool {
        self.rows.is_empty()
    }

    /// What was passed over.
    pub fn warnings(&self) -> &[Problem] {
        &self.warnings
    }

    /// The line of the file, from 1, on which a row of data starts.
    pub fn line(&self, row: usize) -> usize {
        self.sheet.line(self.rows[row] as usize)
    }

    /// A cell as text.
    pub fn text(&self, row: usize, column: usize) -> Cow<'_, str> {
        self.sheet.cell(self.rows[row] as usize, column)
    }

    fn filled(&self, column: usize) -> impl Iterator<Item = Cow<'_, str>> {
        (0..self.len()).map(move |row| self.text(row, column)).filter(|cell| !number::is_gap(cell))
    }

    /// Whether most of a column's cells are not numbers.
    pub(crate) fn holds_text(&self, column: usize) -> bool {
        let sample = || self.filled(column).take(SAMPLE_CELLS);
        2 * sample().filter(|cell| sheet::is_value(cell)).count() < sample().count()
    }

    /// Whether a column only numbers the rows, under no heading or the `Unnamed: 0` that pandas makes of none.
    pub(crate) fn is_index(&self, column: usize) -> bool {
        let heading = &self.headers[column].text;
        ((column == 0 && heading.is_empty()) || heading.starts_with("Unnamed: 0"))
            && self.filled(column).all(|cell| cell.parse::<u64>().is_ok())
    }

    /// Whether a column starts with a time such as `14:03:10`, or with a date.
    pub fn holds_clock_times(&self, column: usize) -> bool {
        self.filled(column).next().is_some_and(|cell| clock::is_clock_time(&cell))
    }

    /// A column's values in SI, with NaN for each gap. A unit of another kind than `kind` is an error. Clock times count
    /// from the first row's midnight.
    pub fn numbers(&self, column: usize, kind: Option<Dimension>) -> Result<Vec<f64>, SceneError> {
        if kind == Some(Dimension::TIME) && self.holds_clock_times(column) {
            let mut clock = Clock::new(self.headers[column].unit.as_deref());
            let time = |row| clock.read(&self.text(row, column)).map_err(|why| self.problem(row, column, why).into());
            return (0..self.len()).map(time).collect();
        }
        let unit = self.unit(column, kind)?;
        let mut problems = Problems::default();
        let value = |(row, &at): (usize, &u32)| {
            let read = self.sheet.number(at as usize, column, unit.as_ref(), kind);
            read.map_err(|why| problems.add(|| self.problem(row, column, why))).ok().flatten().unwrap_or(f64::NAN)
        };
        let values = self.rows.iter().enumerate().map(value).collect();
        problems.into_result(&self.sheet.file).map(|()| values)
    }

    fn unit(&self, column: usize, kind: Option<Dimension>) -> Result<Option<Unit>, Problem> {
        let header = &self.headers[column];
        let Header { name, unit: Some(written), .. } = header else {
            return Ok(kind.and_then(|kind| header.unit_in_name(kind)));
        };
        // Pixels are a scale like any other. A heading in capitals has lost its unit's own case.
        if ["px", "pixel", "pixels", "frame", "frames", "-", "1"].contains(&written.to_lowercase().as_str()) {
            return Ok(None);
        }
        let fits = |unit: &Unit| kind.is_none_or(|kind| unit.dimension() == kind);
        let folded = || Unit::parse(&written.to_lowercase()).ok().filter(|unit| kind.is_some() && fits(unit));
        let why = match (read_unit(written), kind) {
            // An accelerometer's `g` is no gram.
            (_, Some(Dimension::ACCELERATION)) if written.eq_ignore_ascii_case("g") => {
                return Ok(Unit::parse("m/s^2").ok().map(|unit| unit.scaled(GRAVITY)));
            }
            (Ok(unit), _) if fits(&unit) => return Ok(Some(unit)),
            _ if folded().is_some() => return Ok(folded()),
            (Ok(_), Some(kind)) => format!("the column `{name}` is {kind}, which is not measured in `{written}`"),
            (Ok(unit), None) => return Ok(Some(unit)),
            (Err(error), None) => error.to_string(),
            (Err(error), Some(kind)) => match Unit::parse_for(written, Some(kind)).err().unwrap_or(error) {
                error if error.help.is_some() => error.to_string(),
                error => format!("{error}; give its size in a known unit, as in `{name} (2.5e6 {})`", kind.si_unit()),
            },
        };
        Err(self.header_problem(column, why))
    }

    /// A problem with a cell, placed in the file.
    pub fn problem(&self, row: usize, column: usize, message: impl AsRef<str>) -> Problem {
        self.sheet.problem(self.rows[row] as usize, column, message)
    }

    /// A problem with a whole column, placed at its heading.
    pub fn header_problem(&self, column: usize, message: impl AsRef<str>) -> Problem {
        self.sheet.problem(self.header_row.unwrap_or(0), column, message)
    }
}

/// The sheet called `tab`, or else the first of the fittest, with a warning if others are as fit.
fn choose_sheet<F: Ord>(
    file: &str,
    mut sheets: Vec<Sheet>,
    tab: Option<&str>,
    fitness: impl Fn(&Sheet) -> F,
) -> Result<(Sheet, Option<Problem>), Problem> {
    let name = |place: usize| sheets[place].tab.as_deref().unwrap_or_default();
    let places: Vec<_> = match tab {
        Some(tab) => (0..sheets.len()).filter(|&place| name(place).to_lowercase() == tab.to_lowercase()).collect(),
        None => {
            let fitness: Vec<_> = sheets.iter().map(fitness).collect();
            let best = fitness.iter().max();
            (0..sheets.len()).filter(|&place| Some(&fitness[place]) == best).collect()
        }
    };
    let Some((&first, others)) = places.split_first() else {
        let (tab, names) = (tab.unwrap_or_default(), listed((0..sheets.len()).map(name), "or"));
        return Err(Problem::of(file, format!("no sheet with any cells is called `{tab}`: choose {names}")));
    };
    let doubt = (!others.is_empty()).then(|| {
        let (first, others) = (name(first), listed(others.iter().map(|&place| name(place)), "or"));
        Problem::of(
            file,
            format!("the sheet `{first}` is read, and not {others}: to read another, move it to the front"),
        )
    });
    Ok((sheets.swap_remove(first), doubt))
}

fn has_data(sheet: &Sheet) -> bool {
    (0..sheet.len().min(2 * PREAMBLE_ROWS)).any(|row| sheet.has_numbers(row))
}

fn count_known(sheet: &Sheet, row: usize, known: &[&str]) -> usize {
    sheet.cells(row).filter(|cell| Header::parse(cell, known).is_among(known)).count()
}

/// The first row with the most known names; or else the last of the widest rows of words above the numbers.
fn find_header(sheet: &Sheet, known: &[&str]) -> Option<usize> {
    let top = 0..sheet.len().min(PREAMBLE_ROWS);
    let names = |&row: &usize| count_known(sheet, row, known);
    let is_data = |&row: &usize| sheet.has_numbers(row) && !sheet.is_comment(row);
    let widest = top.clone().filter(is_data).map(|row| sheet.width(row)).max().unwrap_or(0);
    let numbers = |&row: &usize| sheet.cells(row).filter(|cell| number::is_number(cell)).count();
    let data = top.clone().filter(is_data).rev().max_by_key(numbers).unwrap_or(top.end);
    let is_wide = |&row: &usize| sheet.width(row) >= widest;
    let named =
        top.filter(|row| names(row) > usize::from(is_data(row))).rev().max_by_key(|row| (is_wide(row), names(row)));
    named.or_else(|| (0..data).rfind(|row| is_wide(row) && !is_data(row)))
}

/// A rectangle of numbers with no headings, such as a terrain's heights.
#[derive(Clone, Debug, PartialEq)]
pub struct Grid {
    /// How many numbers a row has.
    pub columns: usize,
    /// Row by row.
    pub values: Vec<f64>,
}

impl Grid {
    /// Reads a grid of lengths. Rows of words above it are titles. Of a workbook, it is the first sheet with numbers.
    pub fn read(file: &str, bytes: &[u8]) -> Result<Self, SceneError> {
        let Contents::Sheets(sheets) = open(file, bytes, false)? else {
            return Err(Problem::of(file, "this is a table of positions, not a grid of heights").into());
        };
        let (mut sheet, _) = choose_sheet(file, sheets, None, has_data)?;
        let rows = (0..sheet.len()).filter(|&row| !sheet.is_comment(row));
        let is_title = |&row: &usize| {
            let numbers = sheet.cells(row).filter(|cell| number::is_number(cell)).count();
            !sheet.has_numbers(row) || (1..sheet.width(row).div_ceil(2)).contains(&numbers)
        };
        let rows: Vec<u32> = rows.skip_while(is_title).map(|row| row as u32).collect();
        sheet.settle_mark(&rows);
        let columns =
            sheet.width(*rows.first().ok_or_else(|| Problem::of(file, "the file holds no numbers"))? as usize);
        let (mut values, mut problems) = (Vec::new(), Problems::default());
        for row in rows.into_iter().map(|row| row as usize) {
            let width = sheet.width(row);
            if width != columns {
                problems.add(|| {
                    sheet.problem(row, columns, format!("this row has {width} numbers, but the first has {columns}"))
                });
                continue;
            }
            for column in 0..columns {
                let value = sheet.number(row, column, None, Some(Dimension::LENGTH));
                match value.and_then(|value| value.ok_or_else(|| "a grid may have no gaps".to_owned())) {
                    Ok(value) => values.push(value),
                    Err(why) => problems.add(|| sheet.problem(row, column, why)),
                }
            }
        }
        problems.into_result(file).map(|()| Self { columns, values })
    }
}
