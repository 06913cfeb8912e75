//! The measured times and columns, picked out of a table.

use std::collections::BTreeSet;
use std::path::PathBuf;

use impel::internal::{Table, limits};
use impel_formula::Dimension;

use super::columns::{Columns, Role};
use super::heading::{self, Kind};
use crate::failure::{Failure, Result};
use crate::{console, flags, load};

/// The table, and the flags that say which part of it is fitted.
#[derive(clap::Args, Debug)]
pub struct DataArgs {
    /// A table or a workbook, with times and any of x, y, z, vx, vy, vz, ax, ay and az
    #[arg(value_name = "DATA", help_heading = None)]
    pub data: PathBuf,
    /// Say which column is t, x, vx, ax and so on, by its heading or number; `none` leaves one out. Repeatable
    #[arg(long, value_name = "x=COLUMN", help_heading = "Data")]
    map: Vec<String>,
    /// The data's time at the scene's 0. Earlier rows are left out [default: the first row's]
    #[arg(long, value_name = "T", value_parser = moment, allow_hyphen_values = true, help_heading = "Data")]
    start: Option<f64>,
    /// The data's time after which rows are left out
    #[arg(long, value_name = "T", value_parser = moment, allow_hyphen_values = true, help_heading = "Data")]
    end: Option<f64>,
    /// Which of several runs that lie side by side
    #[arg(long, value_name = "N", value_parser = flags::whole, help_heading = "Data")]
    run: Option<u64>,
    /// Which sheet of a workbook [default: the first with the most known headings]
    #[arg(long, value_name = "NAME", help_heading = "Data")]
    sheet: Option<String>,
}

fn moment(text: &str) -> Result<f64, String> {
    flags::number(text, Some(Dimension::TIME))
}

/// One measured quantity.
pub struct Channel {
    pub role: Role,
    /// The heading of its column in the file.
    pub heading: String,
}

pub struct Measurements {
    /// On the scene's clock, in order.
    pub times: Vec<f64>,
    /// Positions, then velocities, then accelerations.
    pub channels: Vec<Channel>,
    /// Each row's channels in turn; NaN in a gap. Channels with different clocks have different rows.
    pub values: Vec<f64>,
}

impl DataArgs {
    /// The flags that leave rows out, to follow a count of those that are left.
    pub fn window(&self) -> &'static str {
        match (self.start, self.end) {
            (None, None) => "",
            (Some(_), None) => " from --start on",
            (None, Some(_)) => " up to --end",
            (Some(_), Some(_)) => " from --start to --end",
        }
    }

    pub fn read(&self, dimensions: usize) -> Result<Measurements> {
        if self.start.zip(self.end).is_some_and(|(start, end)| end <= start) {
            return Err(Failure::bad_input("--end must be later than --start; both are on the data's clock"));
        }
        let file = self.data.display().to_string();
        let bytes = load::input(&self.data, limits::FILE_BYTES)?;
        let maps = self.map.iter().map(|map| flags::assignment(map, "--map x=Position")).collect::<Result<Vec<_>>>()?;
        let known: Vec<_> = heading::common().into_iter().chain(maps.iter().map(|map| map.1)).collect();
        let table = Table::read_sheet(&file, &bytes, &known, self.sheet.as_deref())?;
        table.warnings().iter().for_each(console::warning);
        let chosen = Columns::new(&file, &table).choose(&maps, self.run, dimensions)?;

        let places: BTreeSet<_> = chosen.iter().map(|chosen| chosen.clock).collect();
        let clock = |place| Ok((place, table.numbers(place, Some(Dimension::TIME))?));
        let mut clocks = places.into_iter().map(clock).collect::<Result<Vec<_>>>()?;
        // Clock times count from the earliest in any column, so that the columns stay in step.
        let of_day: Vec<_> = clocks.iter_mut().filter(|(place, _)| table.holds_clock_times(*place)).collect();
        let first = of_day.iter().flat_map(|(_, times)| times).copied().fold(f64::INFINITY, f64::min);
        for time in of_day.into_iter().flat_map(|(_, times)| times) {
            // Whole nanoseconds shed the rounding of the time of day, which would put a row just outside `--start`.
            *time = ((*time - first) * 1e9).round() / 1e9;
        }
        let columns = chosen.iter().map(|chosen| table.numbers(chosen.place, Some(dimension(chosen.role.kind))));
        let columns = columns.collect::<Result<Vec<_>, _>>()?;
        let earliest = || clocks.iter().flat_map(|(_, times)| times).copied().fold(f64::INFINITY, f64::min);
        let (start, end) = (self.start.unwrap_or_else(earliest), self.end.unwrap_or(f64::INFINITY));

        // Each is a time, its clock and its row in the table.
        let mut rows = Vec::new();
        let cell =
            |k: usize, clock: usize, row: usize| if chosen[k].clock == clock { columns[k][row] } else { f64::NAN };
        for &(clock, ref times) in &clocks {
            let measured = (0..table.len()).filter(|&row| (0..chosen.len()).any(|k| !cell(k, clock, row).is_nan()));
            if let Some(row) = measured.clone().find(|&row| times[row].is_nan()) {
                console::warning(table.problem(
                    row,
                    clock,
                    "rows with values but no time, like this one, are left out",
                ));
            }
            let kept: Vec<_> = measured.filter(|&row| (start..=end).contains(&times[row])).collect();
            if let Some(pair) = kept.windows(2).find(|pair| times[pair[1]] < times[pair[0]]) {
                console::warning(table.problem(
                    pair[1],
                    clock,
                    "time goes backward here, so the rows are sorted by time",
                ));
            }
            rows.extend(kept.into_iter().map(|row| (times[row], clock, row)));
        }
        rows.sort_by(|a, b| a.0.total_cmp(&b.0));
        // A channel may have no value between the start and the end.
        let is_seen = |&k: &usize| rows.is_empty() || rows.iter().any(|&(_, clock, row)| !cell(k, clock, row).is_nan());
        let seen: Vec<_> = (0..chosen.len()).filter(is_seen).collect();
        let channel =
            |&k: &usize| Channel { role: chosen[k].role, heading: table.headers()[chosen[k].place].text.clone() };
        Ok(Measurements {
            times: rows.iter().map(|row| row.0 - start).collect(),
            channels: seen.iter().map(channel).collect(),
            values: rows.iter().flat_map(|&(_, clock, row)| seen.iter().map(move |&k| cell(k, clock, row))).collect(),
        })
    }
}

fn dimension(kind: Kind) -> Dimension {
    match kind {
        Kind::Position => Dimension::LENGTH,
        Kind::Velocity => Dimension::SPEED,
        Kind::Acceleration => Dimension::ACCELERATION,
    }
}
