//! The files that a scene names, which come through the caller's loader.

use std::collections::BTreeMap;
use std::sync::Arc;

use impel_geometry::Stored;

pub use super::body_file::BodyFile;
use super::mesh_file;
use super::report::Report;
use super::tree::Node;
use crate::state::Column;
use crate::table::Grid;

/// Supplies the files that a scene names. The engine opens none by itself.
pub trait Loader {
    /// The bytes of the file that a `file` key names, or why they cannot be had.
    fn read(&self, path: &str) -> Result<Vec<u8>, String>;

    /// Decodes a PNG that holds a terrain's heights.
    fn grey_image(&self, _png: &[u8]) -> Result<GreyImage, String> {
        Err("pictures cannot be read here: give the heights as a CSV grid".to_owned())
    }

    /// Decodes the glTF file at `path` into the corners of its triangles, as its nodes place them at rest.
    fn gltf_triangles(&self, _path: &str, _gltf: Vec<u8>) -> Result<Vec<[[f32; 3]; 3]>, String> {
        Err("glTF files cannot be read here: give the mesh as OBJ or STL".to_owned())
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

/// The files that have been read, by where their `file` keys stand, so that a new compilation reads none again.
#[derive(Clone, Debug, Default)]
pub struct Cache {
    bodies: BTreeMap<usize, Arc<BodyFile>>,
    grids: BTreeMap<usize, Arc<Grid>>,
    hulls: BTreeMap<usize, Stored>,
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

    /// The file of a `[[body]]`, if it names one.
    pub fn bodies(
        &mut self,
        body: &Node,
        vars: &[(&str, Column)],
        dimensions: usize,
        report: &Report,
    ) -> Option<Arc<BodyFile>> {
        let key = body.get("file")?;
        key.text()?;
        if !self.cache.bodies.contains_key(&key.span.start) {
            let (path, bytes) = self.read(key, report)?;
            self.cache
                .bodies
                .insert(key.span.start, Arc::new(report.absorb(BodyFile::read(path, bytes, body, vars, dimensions))?));
        }
        self.cache.bodies.get(&key.span.start).inspect(|file| report.pass_on(&file.warnings)).cloned()
    }

    /// The convex hull of the mesh that a key names.
    pub fn hull(&mut self, key: &Node, report: &Report) -> Option<Stored> {
        key.text()?;
        if !self.cache.hulls.contains_key(&key.span.start) {
            let (path, bytes) = self.read(key, report)?;
            let triangles = mesh_file::triangles(path, bytes, self.loader);
            let triangles =
                report.placed(&key.span, triangles.map_err(|why| format!("cannot read `{path}`: {why}")))?;
            let flat = |_| format!("`{path}` is flat, so its hull has no volume: give it some thickness");
            let hull = report.placed(&key.span, Stored::of_triangles(&triangles).map_err(flat))?;
            self.cache.hulls.insert(key.span.start, hull);
        }
        self.cache.hulls.get(&key.span.start).copied()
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
