//! The files that a scene names, which come through the caller's loader.

use std::collections::BTreeMap;
use std::sync::Arc;

use impel_formula::{Dimension, nearest};

use super::report::Report;
use super::tree::Node;
use crate::model::{Bounds, MemberNames};
use crate::source::{CURLY_QUOTES, Problem, Problems, SceneError, listed};
use crate::state::Column;
use crate::table::{Grid, Table};

/// Supplies the files that a scene names. The engine opens none by itself.
pub trait Loader {
    /// The bytes of the file that a `file` key names, or why they cannot be had.
    fn read(&self, path: &str) -> Result<Vec<u8>, String>;

    /// Decodes a PNG that holds a terrain's heights.
    fn grey_image(&self, _png: &[u8]) -> Result<GreyImage, String> {
        Err("pictures cannot be read here: give the heights as a CSV grid".to_owned())
    }
}

/// A function such as `|path: &str| std::fs::read(path)` is a loader.
impl<F: Fn(&str) -> std::io::Result<Vec<u8>>> Loader for F {
    fn read(&self, path: &str) -> Result<Vec<u8>, String> {
        self(path).map_err(|error| error.to_string())
    }
}

/// A loader that refuses every file.
#[derive(Clone, Copy, Debug, Default)]
pub struct NoFiles;

impl Loader for NoFiles {
    fn read(&self, _path: &str) -> Result<Vec<u8>, String> {
        Err("this scene may read no files".to_owned())
    }
}

/// A picture's brightness, pixel by pixel.
#[derive(Clone, Debug)]
pub struct GreyImage(Grid);

impl GreyImage {
    /// `levels` go from 0 for black to 1 for white, row by row from the top.
    pub fn new(width: usize, levels: Vec<f64>) -> Self {
        Self(Grid { columns: width, values: levels })
    }
}

/// What a `[[body]]`'s file holds.
#[derive(Debug)]
pub struct BodyFile {
    pub count: usize,
    pub names: Option<Arc<MemberNames>>,
    /// NaN marks an empty cell.
    pub columns: Vec<(Column, Arc<Vec<f64>>)>,
    warnings: Vec<Problem>,
}

/// The files that have been read, by where their `file` keys stand, so that a new compilation reads none again.
#[derive(Clone, Debug, Default)]
pub struct Cache {
    bodies: BTreeMap<usize, Arc<BodyFile>>,
    grids: BTreeMap<usize, Arc<Grid>>,
}

pub struct Files<'a> {
    pub loader: &'a dyn Loader,
    pub cache: Cache,
}

impl Files<'_> {
    fn read<'n>(&self, key: &'n Node, report: &Report) -> Option<(&'n str, Vec<u8>)> {
        let path = key.text()?;
        report.placed(
            &key.span,
            self.loader.read(path).map(|bytes| (path, bytes)).map_err(|why| format!("cannot read `{path}`: {why}")),
        )
    }

    pub fn bodies(
        &mut self,
        key: &Node,
        vars: &[(&str, Column)],
        dimensions: usize,
        report: &Report,
    ) -> Option<Arc<BodyFile>> {
        key.text()?;
        if !self.cache.bodies.contains_key(&key.span.start) {
            let (path, bytes) = self.read(key, report)?;
            self.cache
                .bodies
                .insert(key.span.start, Arc::new(report.absorb(BodyFile::read(path, bytes, vars, dimensions))?));
        }
        self.cache.bodies.get(&key.span.start).inspect(|file| report.pass_on(&file.warnings)).cloned()
    }

    pub fn heights(&mut self, key: &Node, report: &Report) -> Option<Arc<Grid>> {
        key.text()?;
        if !self.cache.grids.contains_key(&key.span.start) {
            let (path, bytes) = self.read(key, report)?;
            let grid = if bytes.starts_with(b"\x89PNG") || path.to_lowercase().ends_with(".png") {
                let is_whole = |Grid { columns, values }: &Grid| {
                    !values.is_empty()
                        && values.len().is_multiple_of(*columns)
                        && values.iter().all(|value| value.is_finite())
                };
                let image = self
                    .loader
                    .grey_image(&bytes)
                    .and_then(|GreyImage(grid)| Some(grid).filter(is_whole).ok_or("it is damaged".into()));
                report.placed(&key.span, image.map_err(|why| format!("cannot read `{path}`: {why}")))?
            } else {
                report.absorb(Grid::read(path, &bytes))?
            };
            self.cache.grids.insert(key.span.start, Arc::new(grid));
        }
        self.cache.grids.get(&key.span.start).cloned()
    }
}

/// A heading that a file of bodies may have. One with no column holds the names.
type Heading<'a> = (&'a str, Option<Column>, Option<Dimension>);

const HEADINGS: [Heading; 11] = [
    ("name", None, None),
    ("body", None, None),
    ("mass", Some(Column::MASS), Some(Dimension::MASS)),
    ("m", Some(Column::MASS), Some(Dimension::MASS)),
    ("radius", Some(Column::RADIUS), Some(Dimension::LENGTH)),
    ("x", Some(Column::POSITION[0]), Some(Dimension::LENGTH)),
    ("y", Some(Column::POSITION[1]), Some(Dimension::LENGTH)),
    ("z", Some(Column::POSITION[2]), Some(Dimension::LENGTH)),
    ("vx", Some(Column::VELOCITY[0]), Some(Dimension::SPEED)),
    ("vy", Some(Column::VELOCITY[1]), Some(Dimension::SPEED)),
    ("vz", Some(Column::VELOCITY[2]), Some(Dimension::SPEED)),
];

impl BodyFile {
    fn read(path: &str, bytes: Vec<u8>, vars: &[(&str, Column)], dimensions: usize) -> Result<Self, SceneError> {
        let is_flat = |name: &str| dimensions == 2 && matches!(name, "z" | "vz");
        let headings: Vec<Heading> =
            vars.iter().map(|&(name, column)| (name, Some(column), None)).chain(HEADINGS).collect();
        let known: Vec<&str> = headings.iter().map(|heading| heading.0).collect();
        let table = Table::read(path, &bytes, &known)?;
        drop(bytes);
        let mut file =
            Self { count: table.len(), names: None, columns: Vec::new(), warnings: table.warnings().to_vec() };
        let (mut problems, mut unused, mut taken) = (Problems::default(), Problems::default(), Vec::new());
        for (place, header) in table.headers().iter().enumerate() {
            let exact = headings.iter().find(|heading| heading.0 == header.text);
            let heading = exact.or_else(|| headings.iter().find(|heading| heading.0.to_lowercase() == header.name));
            let Some(heading) = heading.filter(|heading| !is_flat(heading.0)) else {
                let advice = match nearest(&header.name, known.iter().copied()) {
                    _ if heading.is_some() => "the scene has 2 dimensions".to_owned(),
                    Some(meant) => format!("did you mean `{meant}`?"),
                    None => "to keep it, name it under `vars`".to_owned(),
                };
                if (0..table.len()).any(|row| !table.text(row, place).is_empty()) {
                    unused.add(|| {
                        table.header_problem(place, format!("the column `{}` is not used: {advice}", header.text))
                    });
                }
                continue;
            };
            if taken.contains(&heading.1) {
                problems
                    .add(|| table.header_problem(place, format!("an earlier column gives `{}` already", heading.0)));
            }
            taken.push(heading.1);
            file.take(&table, place, heading).unwrap_or_else(|error| problems.absorb(error));
        }
        if taken.is_empty() {
            problems
                .add(|| table.header_problem(0, format!("no column has a known heading: use {}", listed(known, "or"))));
        } else if table.is_empty() {
            problems.add(|| table.header_problem(0, "there are no rows under these headings"));
        }
        file.warnings.extend(unused.sorted(path));
        problems.into_result(path).map(|()| file)
    }

    fn take(&mut self, table: &Table, place: usize, &(name, column, unit): &Heading) -> Result<(), SceneError> {
        let Some(column) = column else {
            let names = MemberNames::new(
                (0..table.len()).map(|row| table.text(row, place).replace(char::is_control, " ")).collect(),
            );
            let twins = |[first, second]: [usize; 2]| {
                table.problem(second, place, format!("the body on line {} has this name already", table.line(first)))
            };
            self.names = Some(Arc::new(names.map_err(twins)?));
            let curly = (0..table.len()).find(|&row| table.text(row, place).starts_with(CURLY_QUOTES));
            self.warnings
                .extend(curly.map(|row| table.problem(row, place, "the quotes are taken as part of this name")));
            return Ok(());
        };
        let values = table.numbers(place, unit)?;
        let bounds = if [Column::MASS, Column::RADIUS].contains(&column) { Bounds::AtLeast(0.0) } else { Bounds::Any };
        for (row, &value) in values.iter().enumerate().filter(|(_, value)| !value.is_nan()) {
            bounds.check(name, value).map_err(|why| table.problem(row, place, why))?;
        }
        if let Some(row) = values.iter().position(|value| value.is_nan()) {
            self.warnings.push(table.problem(
                row,
                place,
                format!("where `{name}` is missing, as here, it comes from the scene's `[[body]]`"),
            ));
        }
        self.columns.push((column, Arc::new(values)));
        Ok(())
    }
}
