//! JPL Horizons' tables of vectors, in both of their layouts.
//!
//! ```text
//! Output units    : KM-S
//! *********************                        *********************
//! JDTDB, Calendar Date (TDB), X, Y, Z,         JDTDB
//! *********************                           X     Y     Z
//! $$SOE                                        *********************
//! 2462502.5, A.D. 2030-Jan-01, 2E+08, 0, 0,    $$SOE
//! $$EOE                                        2462502.5 = A.D. 2030-Jan-01 00:00:00.0000 TDB
//!                                               X = 2E+08 Y = 0 Z = 0
//!                                              $$EOE
//! ```
//!
//! Several such tables may follow each other in one file, as when each is of one planet.

use std::collections::BTreeSet;

use super::header::Header;
use super::sheet::Sheet;
use super::split::Cell;
use crate::source::Problem;

const POSITION: [&str; 3] = ["X", "Y", "Z"];
const VELOCITY: [&str; 3] = ["VX", "VY", "VZ"];
/// Each value of `Output units`, with its units of length and of speed.
const UNITS: [(&str, &str, &str); 3] = [("KM-S", "km", "km/s"), ("KM-D", "km", "km/d"), ("AU-D", "au", "au/d")];

/// A line without the empty cells that a spreadsheet may have added.
fn bare(line: &str) -> &str {
    line.trim_matches(|letter: char| letter.is_whitespace() || letter == ',' || letter == '"')
}

/// The text of a Horizons answer, which its web API wraps in JSON by default; or else the text as it was.
pub fn recognise(text: String) -> Result<String, String> {
    if !text.contains("$$SOE") {
        return Err(text);
    }
    let unwrapped = || Some(serde_json::from_str::<serde_json::Value>(&text).ok()?["result"].as_str()?.to_owned());
    let text = unwrapped().unwrap_or(text);
    if text.lines().any(|line| bare(line) == "$$SOE") { Ok(text) } else { Err(text) }
}

/// A sheet whose first row is the headings. It has a column of times if `with_time`, and one of names if each of several
/// tables has one row.
pub fn read(file: &str, text: String, with_time: bool) -> Result<(Sheet, Vec<Header>), Problem> {
    let reader = Reader { file, text: &text };
    let tables = reader.tables()?;
    let first = &tables[0];
    let is_each_a_body = tables.len() > 1 && tables.iter().all(|table| table.rows.len() == 1);
    for table in &tables[1..] {
        let is_at_once = !is_each_a_body || table.rows[0][0].parse::<f64>().ok() == first.rows[0][0].parse().ok();
        let sameness = [
            ("columns", table.headings == first.headings),
            ("units", table.units == first.units),
            ("centre", table.centre == first.centre),
            ("reference frame", table.frame == first.frame),
            ("time", is_at_once),
        ];
        if let Some((what, _)) = sameness.iter().find(|(_, is_same)| !is_same) {
            let message = format!("this table differs from the first in its {what}: ask Horizons for the same in each");
            return Err(reader.problem(table.start, message));
        }
    }

    let (length, speed) = first.units;
    let column = |(place, &heading): (usize, &&str)| {
        let (name, unit) = match heading {
            _ if place == 0 && with_time => ("time".to_owned(), "d"),
            _ if POSITION.contains(&heading) => (heading.to_lowercase(), length),
            _ if VELOCITY.contains(&heading) => (heading.to_lowercase(), speed),
            _ => return None,
        };
        Some((place, Header { text: heading.to_owned(), name, unit: Some(unit.to_owned()), run: None }))
    };
    let (places, mut headers): (Vec<_>, Vec<_>) = first.headings.iter().enumerate().filter_map(column).unzip();
    let pick = |row: &[&str], name: Option<&str>| -> Vec<Cell> {
        places.iter().map(|&place| row[place]).chain(name).map(|cell| reader.span(cell)).collect()
    };
    let mut rows = vec![pick(&first.headings, None)];
    for table in &tables {
        rows.extend(table.rows.iter().map(|row| pick(row, table.target.filter(|_| is_each_a_body))));
    }
    headers.extend(is_each_a_body.then(|| Header::parse("name", &[])));
    Ok((Sheet::picked(file, text, rows), headers))
}

/// What lies from one `$$SOE` to its `$$EOE`, and what the lines above say of it. Each text is a part of the file's.
struct Ephemeris<'a> {
    start: &'a str,
    target: Option<&'a str>,
    centre: Option<&'a str>,
    frame: Option<&'a str>,
    units: (&'static str, &'static str),
    /// The first is that of the Julian day.
    headings: Vec<&'a str>,
    /// At least one, each with a cell for each heading.
    rows: Vec<Vec<&'a str>>,
}

struct Reader<'a> {
    file: &'a str,
    text: &'a str,
}

impl<'a> Reader<'a> {
    fn span(&self, part: &str) -> Cell {
        let start = part.as_ptr().addr() - self.text.as_ptr().addr();
        start as u32..(start + part.len()) as u32
    }

    fn problem(&self, part: &str, message: impl AsRef<str>) -> Problem {
        let span = self.span(part);
        Problem::at(self.file, self.text, span.start as usize..span.end as usize, message)
    }

    fn tables(&self) -> Result<Vec<Ephemeris<'a>>, Problem> {
        let lines: Vec<_> = self.text.lines().map(bare).filter(|line| !line.is_empty()).collect();
        let (mut tables, mut rest) = (Vec::new(), &lines[..]);
        while let Some(start) = rest.iter().position(|&line| line == "$$SOE") {
            let length = rest[start..].iter().position(|&line| line == "$$EOE");
            let cut_short = || self.problem(rest[start], "this table is cut short: no `$$EOE` ends it");
            let end = start + length.ok_or_else(cut_short)?;
            tables.push(self.table(&rest[..start], rest[start], &rest[start + 1..end])?);
            rest = &rest[end..];
        }
        Ok(tables)
    }

    fn table(&self, above: &[&'a str], start: &'a str, lines: &[&'a str]) -> Result<Ephemeris<'a>, Problem> {
        let setting = |key: &str| {
            above.iter().rev().find_map(|&line| Some(line.strip_prefix(key)?.trim_start().strip_prefix(':')?.trim()))
        };
        // Such as `Mars (499)   {source: mar097}`.
        let body = |key| setting(key).and_then(|value| value.split('{').next()).map(str::trim);
        let mut blocks = above.rsplit(|line| line.starts_with("***")).filter(|block| !block.is_empty());
        let block = blocks.next().unwrap_or_default();
        let is_csv = block.iter().any(|line| line.contains(','));
        let headings: Vec<_> = match block {
            [] => Vec::new(),
            [.., line] if is_csv => line.split(',').map(bare).collect(),
            // The first line names the day, and perhaps other clocks, which stand on the first line of each record.
            [day, rest @ ..] => {
                day.split_whitespace().take(1).chain(rest.iter().flat_map(|line| line.split_whitespace())).collect()
            }
        };
        let units = setting("Output units");
        if !headings.iter().any(|heading| [POSITION[0], VELOCITY[0]].contains(heading)) {
            let advice = "ask Horizons for a \"Vector Table\", and keep the lines above it";
            return Err(
                self.problem(start, format!("no headings of positions or velocities stand above this: {advice}"))
            );
        }
        let Some(&(_, length, speed)) =
            UNITS.iter().find(|known| units.is_some_and(|units| units.starts_with(known.0)))
        else {
            let message = "the table needs the line `Output units` above it, with KM-S, KM-D or AU-D";
            return Err(self.problem(units.unwrap_or(start), message));
        };
        let rows = if is_csv {
            lines.iter().map(|line| line.split(',').map(bare).collect()).collect()
        } else {
            records(lines, &headings)
        };
        if let Some(row) = rows.iter().find(|row| row.len() != headings.len()) {
            let (values, headings) = (row.len(), headings.len());
            return Err(self.problem(row[0], format!("this record has {values} values for {headings} headings")));
        }
        if rows.is_empty() {
            return Err(self.problem(start, "this table has no rows"));
        }
        let target = body("Target body name").and_then(|name| name.split(" (").next());
        let (centre, frame) = (body("Center body name"), setting("Reference frame"));
        Ok(Ephemeris { start, target, centre, frame, units: (length, speed), headings, rows })
    }
}

/// The default layout, in which a record is a line with its date and then lines of values, with or without their labels.
fn records<'a>(lines: &[&'a str], headings: &[&str]) -> Vec<Vec<&'a str>> {
    let labels: BTreeSet<_> = headings.iter().collect();
    let is_label = |word: &&str| labels.contains(word);
    let mut rows: Vec<Vec<&str>> = Vec::new();
    for line in lines {
        let mut words =
            line.split(|letter: char| letter == '=' || letter.is_whitespace()).filter(|word| !word.is_empty());
        let is_dated = line.starts_with(|letter: char| letter.is_ascii_digit()) && line.contains('=');
        match rows.last_mut().filter(|_| !is_dated) {
            None => rows.push(vec![words.next().unwrap_or(line)]),
            Some(row) => row.extend(words.filter(|word| !is_label(word))),
        }
    }
    rows
}
