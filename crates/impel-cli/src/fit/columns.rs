//! Which of a table's columns are fitted, as what, and by which column of times.

use impel::internal::Table;

use super::heading::{self, Kind, Meaning};
use super::runs::{self, Run};
use crate::failure::{Failure, Result};
use crate::{console, flags, words};

/// For each kind, its components and then its part along the motion.
const NAMES: [[&str; 4]; 3] = [["x", "y", "z", "s"], ["vx", "vy", "vz", "v"], ["ax", "ay", "az", "a"]];
/// A message lists this many columns at most.
const MOST_LISTED: usize = 30;

/// What a column is compared with.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Role {
    pub kind: Kind,
    /// None along the motion, whichever way that goes.
    pub axis: Option<usize>,
}

impl Role {
    pub fn name(self) -> &'static str {
        NAMES[self.kind as usize][self.axis.unwrap_or(3)]
    }

    fn components(dimensions: usize) -> impl Iterator<Item = Self> {
        Kind::ALL.into_iter().flat_map(move |kind| (0..dimensions).map(move |axis| Self { kind, axis: Some(axis) }))
    }
}

/// A column to fit.
pub struct Chosen {
    pub role: Role,
    pub place: usize,
    /// The place of its times.
    pub clock: usize,
}

pub struct Columns<'a> {
    file: &'a str,
    table: &'a Table,
    /// None for a column with no values.
    meanings: Vec<Option<Meaning>>,
    /// Whether any heading is that of times, with or without values under it.
    has_time_heading: bool,
    runs: Vec<Run>,
}

impl<'a> Columns<'a> {
    pub fn new(file: &'a str, table: &'a Table) -> Self {
        let mut meanings: Vec<_> = table.headers().iter().map(heading::meaning_of).collect();
        if !meanings.contains(&Some(Meaning::Time)) {
            for (place, header) in table.headers().iter().enumerate() {
                if heading::is_stamp(header, table.holds_clock_times(place)) {
                    meanings[place].get_or_insert(Meaning::Time);
                }
            }
        }
        let has_time_heading = meanings.contains(&Some(Meaning::Time));
        let runs = runs::find(table.headers(), &meanings);
        for (place, meaning) in meanings.iter_mut().enumerate() {
            meaning.take_if(|_| !(0..table.len()).any(|row| table.text(row, place).contains(char::is_numeric)));
        }
        Self { file, table, meanings, has_time_heading, runs }
    }

    /// At least one column, in the order of the roles. `maps` are the `--map` flags, and `run` is `--run`.
    pub fn choose(&self, maps: &[(&str, &str)], run: Option<u64>, dimensions: usize) -> Result<Vec<Chosen>> {
        flags::each_once(maps.iter().map(|map| map.0), "--map")?;
        let candidates = maps.iter().map(|map| self.named(map.1)).collect::<Result<Vec<_>>>()?;
        let scope = self.scope(maps, &candidates, run)?;
        let (mut time, mut mapped) = (None, Vec::new());
        for (&(name, column), places) in maps.iter().zip(&candidates) {
            let place = self.one_of(name, column, places, &scope)?;
            match Role::components(dimensions).find(|role| role.name() == name) {
                Some(role) => mapped.push((role, place)),
                None if name == "t" && place.is_some() => time = place,
                None if name == "t" => return Err(self.doubt("a fit needs a column of times", "t", scope)),
                None => {
                    let names =
                        words::list(["t"].into_iter().chain(Role::components(dimensions).map(Role::name)), "or");
                    return Err(Failure::BadInput(format!(
                        "--map {name}={column}: the name before `=` must be {names}"
                    )));
                }
            }
        }
        let is_free = |place: &usize| time != Some(*place) && mapped.iter().all(|taken| taken.1 != Some(*place));
        let free: Vec<_> = scope.iter().copied().filter(is_free).collect();
        let mut chosen = Vec::new();
        for (role, place) in mapped.iter().filter_map(|&(role, place)| Some((role, place?))) {
            chosen.push(Chosen { role, place, clock: time.map_or_else(|| self.clock(place), Ok)? });
        }
        for (role, place) in self.found(&free, &mapped, dimensions)? {
            let own = self.clock(place);
            // A column keeps a clock of its own beside the one that `--map` names.
            let clock = match time {
                Some(time) if own.is_err() || self.meanings[time] != Some(Meaning::Time) => time,
                _ => own?,
            };
            chosen.push(Chosen { role, place, clock });
        }
        if chosen.is_empty() {
            let what = "no column with values is headed as a position, a velocity or an acceleration";
            return Err(self.doubt(what, "x", scope));
        }
        chosen.sort_by_key(|chosen| chosen.role);
        Ok(chosen)
    }

    /// The columns that a `--map` may mean: by heading, by name or by place from 1. `none` is no column.
    fn named(&self, name: &str) -> Result<Vec<usize>> {
        let (headers, small) = (self.table.headers(), name.to_lowercase());
        let matching = |fits: &dyn Fn(usize) -> bool| (0..headers.len()).filter(|&place| fits(place)).collect();
        let tries: [Vec<_>; 3] = [
            matching(&|place| headers[place].text == name),
            matching(&|place| headers[place].name == small || headers[place].text.to_lowercase() == small),
            matching(&|place| name.parse() == Ok(place + 1)),
        ];
        let places = tries.into_iter().find(|places| !places.is_empty()).or((small == "none").then(Vec::new));
        places.ok_or_else(|| self.doubt(&format!("no column is called `{name}`"), "x", 0..headers.len()))
    }

    /// The one of a `--map`'s candidates that is in the run.
    fn one_of(&self, role: &str, column: &str, places: &[usize], scope: &[usize]) -> Result<Option<usize>> {
        let inside: Vec<_> = places.iter().copied().filter(|place| scope.contains(place)).collect();
        match (places, &inside[..]) {
            ([], _) => Ok(None),
            (_, &[place]) => Ok(Some(place)),
            (&[place], []) if role == "t" && self.clocks_in(scope).is_empty() => Ok(Some(place)),
            (_, []) => Err(self.doubt(&format!("`{column}` is not in the run that is fitted"), role, scope.to_vec())),
            _ => Err(self.doubt(&format!("several columns are called `{column}`"), role, inside)),
        }
    }

    /// The columns of the run that `--run` names; or else of those that hold a mapped column; or else of the only one.
    fn scope(&self, maps: &[(&str, &str)], candidates: &[Vec<usize>], number: Option<u64>) -> Result<Vec<usize>> {
        let mapped = |is_time: bool| -> Vec<&Run> {
            let maps =
                maps.iter().zip(candidates).filter(|(map, places)| (map.0 == "t") == is_time && places.len() == 1);
            let places: Vec<_> = maps.map(|(_, places)| places[0]).collect();
            self.runs.iter().filter(|run| places.iter().any(|place| run.places.contains(place))).collect()
        };
        let is_measured = |place: &usize| {
            matches!(self.meanings[*place], Some(Meaning::Motion(..)))
                || candidates.iter().any(|all| all.contains(place))
        };
        let measured: Vec<_> = self.runs.iter().filter(|run| run.places.iter().any(is_measured)).collect();
        let runs = match number {
            Some(number) => self.runs.iter().filter(|run| run.number == number).collect(),
            None if !mapped(false).is_empty() => mapped(false),
            None if !mapped(true).is_empty() => mapped(true),
            None if measured.is_empty() => self.runs.iter().collect(),
            None if measured.len() == 1 => measured,
            None => Vec::new(),
        };
        if !runs.is_empty() {
            return Ok(runs.iter().flat_map(|run| run.places.iter().copied()).collect());
        }
        let line = |run: &Run| {
            let headings = run.places.iter().take(4).map(|&place| self.table.headers()[place].text.as_str());
            format!("\n  {}: {}", run.number, headings.collect::<Vec<_>>().join(", "))
        };
        let lines: String = self.runs.iter().take(MOST_LISTED).map(line).collect();
        let what = number.map_or("several runs lie side by side".into(), |number| format!("there is no run {number}"));
        let example = self.runs.last().map_or(1, |run| run.number);
        Err(Failure::BadInput(format!("{}: {what}; choose one, as in --run {example}{lines}", self.file)))
    }

    /// The roles that the headings of the `free` columns give them, apart from the roles that are `mapped`.
    fn found(&self, free: &[usize], mapped: &[(Role, Option<usize>)], dimensions: usize) -> Result<Vec<(Role, usize)>> {
        let mut found: Vec<(Role, usize)> = Vec::new();
        let named: Vec<_> = mapped.iter().filter_map(|(role, place)| place.and(Some(*role))).collect();
        for kind in Kind::ALL {
            let places = |axis| -> Vec<usize> {
                free.iter()
                    .copied()
                    .filter(|&place| self.meanings[place] == Some(Meaning::Motion(kind, axis)))
                    .collect()
            };
            let earlier =
                || named.iter().copied().chain(found.iter().map(|found| found.0)).filter(|role| role.kind < kind);
            // Programs work accelerations out from the positions, so beside those they are no new evidence.
            if kind == Kind::Acceleration && earlier().next().is_some() {
                break;
            }
            let mut roles: Vec<_> = (0..3).map(|axis| (Role { kind, axis: Some(axis) }, places(Some(axis)))).collect();
            let has_components =
                roles.iter().any(|role| !role.1.is_empty()) || named.iter().any(|role| role.kind == kind);
            // A plain "Velocity" goes with the only position. Beside several, or beside its own components, it is a speed.
            match (kind, has_components, &earlier().collect::<Vec<_>>()[..]) {
                (Kind::Position, true, _) => roles[0].1.extend(places(None)),
                (_, false, []) => roles.push((Role { kind, axis: None }, places(None))),
                (_, false, [only]) => roles.push((Role { kind, axis: only.axis }, places(None))),
                _ => {}
            }
            for (role, places) in roles {
                let as_flag = Role { axis: role.axis.or(Some(0)), ..role };
                match places[..] {
                    _ if mapped.iter().any(|(other, _)| *other == as_flag) => {}
                    [] => {}
                    [place, ..] if role.axis >= Some(dimensions) => {
                        console::warning(
                            self.table.header_problem(place, "the scene is 2D, so this column is left out"),
                        );
                    }
                    [place] => found.push((role, place)),
                    _ => return Err(self.ambiguous(as_flag.name(), places)),
                }
            }
        }
        Ok(found)
    }

    fn clocks_in(&self, places: &[usize]) -> Vec<usize> {
        places.iter().copied().filter(|&place| self.meanings[place] == Some(Meaning::Time)).collect()
    }

    /// The times of a column: those in its run, or else the table's only ones, which all runs share.
    fn clock(&self, place: usize) -> Result<usize> {
        let all: Vec<_> = (0..self.meanings.len()).collect();
        let run = self.runs.iter().find(|run| run.places.contains(&place)).expect("each column is in a run");
        let clocks = Some(self.clocks_in(&run.places)).filter(|own| !own.is_empty());
        match clocks.unwrap_or_else(|| self.clocks_in(&all)) {
            clocks if clocks.is_empty() && self.has_time_heading => {
                Err(self.doubt("no column of times has any values", "t", all))
            }
            clocks if clocks.is_empty() => {
                let what = "no heading is known as the time. Times are read as seconds unless their heading has a unit, \
                            as in `t (ms)`";
                Err(self.doubt(what, "t", all))
            }
            clocks => run.clock_of(place, &clocks).ok_or_else(|| self.ambiguous("t", clocks)),
        }
    }

    fn ambiguous(&self, role: &str, places: Vec<usize>) -> Failure {
        self.doubt(&format!("it is ambiguous which column is {role}"), role, places)
    }

    fn doubt(&self, what: &str, role: &str, places: impl IntoIterator<Item = usize>) -> Failure {
        if self.table.is_empty() {
            return Failure::BadInput(format!("{} has too few rows: there are none below its headings", self.file));
        }
        let listed = places.into_iter().take(MOST_LISTED);
        let lines: String =
            listed.map(|place| format!("\n  {}: {}", place + 1, self.table.headers()[place].text)).collect();
        let example = if role == "t" { 1 } else { 2 };
        let advice = format!("choose one by its heading or its number, as in --map {role}={example}");
        Failure::BadInput(format!("{}: {what}; {advice}{lines}", self.file))
    }
}
