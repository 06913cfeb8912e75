//! The CSV of a run: a row for each body at each sample.

use std::iter::Peekable;
use std::ops::Range;

use impel::Frame;
use impel::internal::glam::DVec3;
use impel::internal::{Column, Compiled, Inspect, Members, Model, StateView};
use rayon::prelude::*;

use super::{Job, Sink, Tables};
use crate::failure::{Failure, Result};
use crate::schedule::{Schedule, Times};
use crate::{flags, table, words};

/// Rows that one thread formats at once.
const PIECE: usize = 4096;
/// Pieces held in memory at once.
const PIECES: usize = 32;

/// What a column holds.
#[derive(Clone, Copy)]
enum Field {
    Stored(Column),
    Acceleration(usize),
    Speed,
}

/// Every column that this scene has.
fn fields(model: &Model) -> Vec<(String, Field)> {
    let axes = || ["x", "y", "z"].into_iter().zip(0..model.world.dimensions);
    let mut fields: Vec<_> = axes().map(|(x, k)| (x.into(), Field::Stored(Column::POSITION[k]))).collect();
    fields.extend(axes().map(|(x, k)| (format!("v{x}"), Field::Stored(Column::VELOCITY[k]))));
    fields.extend(axes().map(|(x, k)| (format!("a{x}"), Field::Acceleration(k))));
    fields.push(("speed".into(), Field::Speed));
    let mut stored = vec![("m", Column::MASS), ("radius", Column::RADIUS)];
    if model.world.dimensions == 2 {
        stored.extend([("angle", Column::ANGLE), ("spin", Column::SPIN[2])]);
    } else {
        stored.extend(["qx", "qy", "qz", "qw"].into_iter().zip(Column::ORIENTATION));
        stored.extend(["wx", "wy", "wz"].into_iter().zip(Column::SPIN));
    }
    // A var wins over a built-in column of its name, so it comes later and the search goes backward.
    stored.extend(model.var_names().filter_map(|name| Some((name, model.var(name)?))));
    fields.extend(stored.into_iter().map(|(name, column)| (name.into(), Field::Stored(column))));
    fields
}

/// Which bodies and columns the table holds.
pub struct Layout {
    columns: Vec<(String, Field)>,
    /// Empty for all.
    bodies: Vec<Members>,
}

impl Layout {
    pub fn new(job: &Job, has_table: bool) -> Result<Self> {
        let (model, options) = (job.scene.model(), job.options);
        if has_table {
            job.schedule.check_size()?;
        } else if !(options.bodies.is_empty() && options.columns.is_empty()) {
            return Err(Failure::bad_input("--bodies and --columns shape a CSV; add `-o FILE.csv` or `-o -`"));
        }
        let known = fields(model);
        let column = |name: &str| {
            known.iter().rfind(|field| field.0 == name).cloned().ok_or_else(|| {
                let names = words::list(known.iter().map(|field| &field.0), "or");
                let scene = format!("this {}D scene", model.world.dimensions);
                Failure::BadInput(format!("--columns: {scene} has no column `{name}`; choose from {names}"))
            })
        };
        // t and body always come first, so naming them changes nothing.
        let chosen = options.columns.iter().map(|name| name.trim()).filter(|name| !["t", "body"].contains(name));
        flags::each_once(chosen.clone(), "--columns")?;
        let columns = match options.columns.len() {
            0 => known[..2 * model.world.dimensions].to_vec(),
            _ => chosen.map(column).collect::<Result<_>>()?,
        };
        let bodies = options.bodies.iter().map(|name| crate::load::find_bodies(model, name.trim(), "--bodies"));
        Ok(Self { columns, bodies: bodies.collect::<Result<_>>()? })
    }

    fn rows(&self, bodies: StateView) -> Vec<usize> {
        if self.bodies.is_empty() {
            return (0..bodies.len()).collect();
        }
        let mut rows: Vec<_> = self.bodies.iter().flat_map(|&members| bodies.indices_of(members)).collect();
        rows.sort_unstable();
        rows.dedup();
        rows
    }
}

/// The chosen bodies' rows, and their names as cells. It holds until a body is born or removed.
#[derive(Default)]
struct Cast {
    epoch: Option<u64>,
    members: Vec<(usize, Range<usize>)>,
    names: Vec<u8>,
}

impl Cast {
    fn new(layout: &Layout, model: &Model, bodies: StateView) -> Self {
        let mut names = Vec::new();
        let member = |row: usize| {
            let start = names.len();
            table::push_text(&mut names, &model.name_of_members(bodies.member(row)));
            (row, start..names.len())
        };
        let members = layout.rows(bodies).into_iter().map(member).collect();
        Self { epoch: Some(bodies.epoch()), members, names }
    }
}

pub struct Rows {
    layout: Layout,
    tables: Tables,
    times: Peekable<Times>,
    cast: Cast,
    pieces: Vec<Vec<u8>>,
}

impl Rows {
    pub fn new(layout: Layout, mut tables: Tables, schedule: &Schedule) -> Result<Self> {
        tables.write(&table::header(["t", "body"].into_iter().chain(layout.columns.iter().map(|c| c.0.as_str()))))?;
        let (times, pieces) = (schedule.times().peekable(), vec![Vec::new(); PIECES]);
        Ok(Self { layout, tables, times, cast: Cast::default(), pieces })
    }
}

impl Sink for Rows {
    fn due(&mut self) -> Option<f64> {
        self.times.peek().copied()
    }

    fn sample(&mut self, frame: &Frame) -> Result<()> {
        self.times.next();
        let (bodies, columns) = (frame.view(), &self.layout.columns);
        if self.cast.epoch != Some(bodies.epoch()) {
            self.cast = Cast::new(&self.layout, frame.model(), bodies);
        }
        let needs_accelerations = columns.iter().any(|column| matches!(column.1, Field::Acceleration(_)));
        let accelerations: &[DVec3] = if needs_accelerations { frame.accelerations() } else { &[] };
        let mut time = Vec::new();
        table::push_number(&mut time, frame.time());
        let format = |(text, members): (&mut Vec<u8>, &[(usize, Range<usize>)])| {
            text.clear();
            for (row, name) in members {
                text.extend_from_slice(&time);
                text.extend_from_slice(&self.cast.names[name.clone()]);
                for (_, field) in columns {
                    let value = match *field {
                        Field::Stored(column) => bodies.column(column)[*row],
                        Field::Acceleration(axis) => accelerations[*row][axis],
                        Field::Speed => bodies.vector(Column::VELOCITY, *row).length(),
                    };
                    table::push_number(text, value);
                }
                table::end_row(text);
            }
        };
        for members in self.cast.members.chunks(PIECE * PIECES) {
            let pieces = &mut self.pieces[..members.len().div_ceil(PIECE)];
            match pieces {
                [only] => format((only, members)),
                _ => pieces.par_iter_mut().zip(members.par_chunks(PIECE)).for_each(format),
            }
            pieces.iter().try_for_each(|text| self.tables.write(text))?;
        }
        Ok(())
    }

    fn finish(&mut self, _last: &Frame) -> Result<()> {
        self.tables.flush()
    }
}
