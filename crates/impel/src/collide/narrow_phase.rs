//! The contact points of a pair.

use glam::DVec3;
use impel_geometry::{self as geometry, ContactPoint, Placed};

use crate::model::Model;
use crate::state::State;

/// The second side of a pair.
#[derive(Clone, Copy, Debug)]
pub enum Second<'a> {
    /// A body's index, and its collider at the moment in question.
    Body(usize, &'a Placed),
    /// An index into the model's surfaces.
    Surface(usize),
}

/// Appends a pair's contact points whose gap is at most `margin`. Normals point to `first`, which is a body's index
/// and its collider at the moment in question. `hint` is a place on that body's side of a thin line or of terrain.
pub fn contact_points(
    model: &Model,
    _state: &State,
    first: (usize, &Placed),
    second: Second,
    hint: DVec3,
    margin: f64,
    out: &mut Vec<ContactPoint>,
) {
    let dimensions = model.world.dimensions;
    match second {
        Second::Body(_, second) => geometry::between(dimensions, first.1, second, margin, out),
        Second::Surface(surface) => {
            geometry::against_from(dimensions, first.1, hint, &model.surfaces[surface].shape, margin, out);
        }
    }
}
