//! Scene files and tables: what they compile into, and what is said about their mistakes.

mod examples;
mod format;
mod mangled;
mod mistakes;
mod restarts;
mod start_values;
mod tables;

use impel::internal::{Column, Compiled};
use impel::{GreyImage, Loader, Overrides, Scene, SceneError};

/// Uses every table, and most keys.
const EVERYTHING: &str = include_str!("everything.toml");

/// Gives the same bytes for any file.
struct OneFile<'a>(&'a [u8]);

impl Loader for OneFile<'_> {
    fn read(&self, _: &str) -> Result<Vec<u8>, String> {
        Ok(self.0.to_vec())
    }

    /// Takes each byte for a pixel of a picture two wide.
    fn grey_image(&self, bytes: &[u8]) -> Result<GreyImage, String> {
        Ok(GreyImage::new(2, bytes.iter().map(|&byte| f64::from(byte) / 255.0).collect()))
    }
}

fn with_file(text: &str, file: &[u8]) -> Result<Scene, SceneError> {
    Scene::load("scene", text.as_bytes(), &OneFile(file), &Overrides::new())
}

#[track_caller]
fn parsed(text: &str) -> Scene {
    Scene::parse(text).unwrap_or_else(|error| panic!("{error}"))
}

fn column(scene: &Scene, column: Column) -> Vec<f64> {
    scene.start().bodies.column(column).to_vec()
}

/// All that a run starts from, to the last bit.
fn start_of(scene: &Scene) -> String {
    let (start, model) = (scene.start(), scene.model());
    let params: Vec<_> = (0..model.params.len()).map(|param| scene.value(param)).collect();
    let shapes: Vec<_> = model.surfaces.iter().map(|surface| &surface.shape).collect();
    format!(
        "{:?}",
        (&start.bodies, &start.links, &start.surface_materials, params, shapes, &model.world, &model.riders)
    )
}
