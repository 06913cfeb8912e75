//! The measured times and columns, picked out of a table.

use std::path::Path;

use impel::internal::{Column, Table, limits};
use impel_formula::Dimension;

use super::heading::{self, Meaning};
use crate::failure::{Failure, Result};
use crate::{console, flags, load, words};

/// What a column can be. After the time come the positions, then the velocities.
const ROLES: [&str; 7] = ["t", "x", "y", "z", "vx", "vy", "vz"];
const POSITION: usize = 1;
const VELOCITY: usize = 4;

/// One measured quantity.
pub struct Channel {
    pub name: &'static str,
    /// The heading of its column in the file.
    pub heading: String,
    /// Where the simulation keeps it.
    pub column: Column,
    pub is_velocity: bool,
}

pub struct Measurements {
    /// On the scene's clock, in order.
    pub times: Vec<f64>,
    pub channels: Vec<Channel>,
    /// Each row's channels in turn; NaN in a gap.
    pub values: Vec<f64>,
}

impl Measurements {
    /// `maps` are the `--map` flags, and `start` is the file's time at the scene's 0.
    pub fn read(path: &Path, maps: &[String], start: Option<f64>, dimensions: usize) -> Result<Self> {
        let file = path.display().to_string();
        let bytes = load::input(path, limits::FILE_BYTES)?;
        let maps = maps.iter().map(|map| flags::assignment(map, "--map x=Position")).collect::<Result<Vec<_>>>()?;
        let known: Vec<_> = heading::common().into_iter().chain(maps.iter().map(|map| map.1)).collect();
        let table = Table::read(&file, &bytes, &known)?;
        table.warnings().iter().for_each(console::warning);
        let chosen = Columns { file: &file, table: &table }.choose(&maps, dimensions)?;

        let times = table.numbers(chosen[0].1, Some(Dimension::TIME))?;
        let (mut channels, mut columns) = (Vec::new(), Vec::new());
        for &(role, place) in &chosen[1..] {
            let is_velocity = role >= VELOCITY;
            columns.push(table.numbers(place, Some(if is_velocity { Dimension::SPEED } else { Dimension::LENGTH }))?);
            let column = [Column::POSITION, Column::VELOCITY].concat()[role - POSITION];
            channels.push(Channel {
                name: ROLES[role],
                heading: table.headers()[place].text.clone(),
                column,
                is_velocity,
            });
        }
        let start = start.unwrap_or_else(|| times.iter().copied().fold(f64::INFINITY, f64::min));
        let is_measured = |row: usize| columns.iter().any(|column| !column[row].is_nan());
        if let Some(row) = (0..table.len()).find(|&row| times[row].is_nan() && is_measured(row)) {
            console::warning(table.problem(
                row,
                chosen[0].1,
                "rows with values but no time, like this one, are left out",
            ));
        }
        let mut rows: Vec<_> = (0..table.len()).filter(|&row| times[row] >= start && is_measured(row)).collect();
        if let Some(pair) = rows.windows(2).find(|pair| times[pair[1]] < times[pair[0]]) {
            console::warning(table.problem(
                pair[1],
                chosen[0].1,
                "time goes backward here, so the rows are sorted by time",
            ));
            rows.sort_by(|&a, &b| times[a].total_cmp(&times[b]));
        }
        let values = rows.iter().flat_map(|&row| columns.iter().map(move |column| column[row])).collect();
        Ok(Self { times: rows.iter().map(|&row| times[row] - start).collect(), channels, values })
    }
}

struct Columns<'a> {
    file: &'a str,
    table: &'a Table,
}

impl Columns<'_> {
    /// Roles and the places of their columns: the time, then at least one more.
    fn choose(&self, maps: &[(&str, &str)], dimensions: usize) -> Result<Vec<(usize, usize)>> {
        flags::each_once(maps.iter().map(|map| map.0), "--map")?;
        let in_scene = |role: &usize| *role == 0 || (role - POSITION) % 3 < dimensions;
        // For each role: not settled yet, settled as no column, or a column.
        let mut roles = [None; ROLES.len()];
        for &(name, column) in maps {
            let role = (0..ROLES.len()).filter(in_scene).find(|&role| ROLES[role] == name).ok_or_else(|| {
                let names = words::list((0..ROLES.len()).filter(in_scene).map(|role| ROLES[role]), "or");
                Failure::BadInput(format!("--map {name}={column}: the name before `=` must be {names}"))
            })?;
            roles[role] = Some(self.named(column)?);
        }
        for role in 0..ROLES.len() {
            if roles[role].is_none() {
                roles[role] = Some(self.found(role, &roles)?);
            }
        }
        let chosen = roles.iter().enumerate().filter_map(|(role, place)| Some((role, (*place)??)));
        let (chosen, flat): (Vec<_>, Vec<_>) = chosen.partition(|(role, _)| in_scene(role));
        for (_, place) in flat {
            console::warning(self.table.header_problem(place, "the scene is 2D, so this column is left out"));
        }
        match chosen[..] {
            [(0, _), _, ..] => Ok(chosen),
            [(0, _)] => Err(self.doubt("no column of positions or velocities has any values", "x", 0..self.width())),
            _ => Err(self.doubt("no column of times has any values", "t", 0..self.width())),
        }
    }

    /// The column of a `--map`: by its heading, its name or its place from 1. `none` is no column.
    fn named(&self, name: &str) -> Result<Option<usize>> {
        let headers = self.table.headers();
        let matching =
            |fits: &dyn Fn(usize) -> bool| (0..headers.len()).filter(|&place| fits(place)).collect::<Vec<_>>();
        let small = name.to_lowercase();
        let tries = [
            matching(&|place| headers[place].text == name),
            matching(&|place| headers[place].name == small || headers[place].text.to_lowercase() == small),
            matching(&|place| name.parse() == Ok(place + 1)),
        ];
        match tries.iter().find(|places| !places.is_empty()).map(Vec::as_slice) {
            Some(&[place]) => Ok(Some(place)),
            Some(places) => {
                Err(self.doubt(&format!("several columns are called `{name}`"), "x", places.iter().copied()))
            }
            None if small == "none" => Ok(None),
            None => Err(self.doubt(&format!("no column is called `{name}`"), "x", 0..self.width())),
        }
    }

    /// The column whose heading fits a role, among those that no other role has taken.
    fn found(&self, role: usize, roles: &[Option<Option<usize>>]) -> Result<Option<usize>> {
        let positions: Vec<_> = (0..3).filter(|axis| roles[POSITION + axis].flatten().is_some()).collect();
        // A plain "Velocity" goes with the only position. Beside several, it is a speed.
        let plain_velocity = (positions.len() < 2).then(|| VELOCITY + positions.first().unwrap_or(&0));
        let role_of = |place: usize| match heading::meaning(&self.table.headers()[place].name)? {
            Meaning::Time => Some(0),
            Meaning::Position(axis) => Some(POSITION + axis.unwrap_or(0)),
            Meaning::Velocity(axis) => axis.map(|axis| VELOCITY + axis).or(plain_velocity),
        };
        let is_free = |place: usize| !roles.contains(&Some(Some(place)));
        let is_filled =
            |place: usize| (0..self.table.len()).any(|row| self.table.text(row, place).contains(char::is_numeric));
        let places: Vec<_> = (0..self.width())
            .filter(|&place| role_of(place) == Some(role) && is_free(place) && is_filled(place))
            .collect();
        match places[..] {
            [] => Ok(None),
            [place] => Ok(Some(place)),
            _ => Err(self.doubt(&format!("it is ambiguous which column is {}", ROLES[role]), ROLES[role], places)),
        }
    }

    fn width(&self) -> usize {
        self.table.headers().len()
    }

    fn doubt(&self, what: &str, role: &str, places: impl IntoIterator<Item = usize>) -> Failure {
        const MOST_LISTED: usize = 30;
        if self.table.is_empty() {
            return Failure::BadInput(format!("{} has too few rows: there are none below its headings", self.file));
        }
        let listed = places.into_iter().take(MOST_LISTED);
        let lines: String =
            listed.map(|place| format!("\n  {}: {}", place + 1, self.table.headers()[place].text)).collect();
        let advice = format!("choose one by its heading or its number, as in --map {role}=2");
        Failure::BadInput(format!("{}: {what}; {advice}{lines}", self.file))
    }
}
