//! The lengths that tolerances are measured against.

use glam::DVec3;
use impel_geometry::{self as geometry, Shape};

use super::islands::Mode;
use crate::model::Model;
use crate::state::{Column, Moment, State};

/// Bodies this close, as a share of their size, touch.
pub const TOUCHING: f64 = 1e-9;
/// A rebound lower than this share of a body's size is none: the body rests.
pub const NEGLIGIBLE: f64 = 1e-5;
/// The largest error, as a share of a size, that one step's rows put right. More is undone by position alone.
pub const CORRECTABLE: f64 = 1e-4;
/// The angle that the fastest motion may turn through in a step, in radians. Verlet's relative error is its square.
pub const FINE: f64 = 0.003;
/// The same for heaps and long chains, whose fastest motion is a small part of the whole.
pub const COARSE: f64 = 0.03;
/// The size that a point is taken to have, as a share of the scene's extent.
const POINT: f64 = 1e-3;
/// How many of a large scene's bodies are enough to tell its extent.
const SAMPLE: usize = 128;

/// How big things are in a scene.
#[derive(Clone, Copy, Debug, Default)]
pub struct Scale {
    pub extent: f64,
    /// The size that a point is taken to have.
    pub point: f64,
    /// A point never counts as larger than this: a tenth of the shortest link.
    largest_point: f64,
    /// Where the first contact was.
    origin: Option<DVec3>,
}

impl Scale {
    /// Takes in a state's bodies, their distance from the surfaces, and its links.
    pub fn measure(&mut self, model: &Model, state: &State) {
        let (dimensions, bodies) = (model.world.dimensions, &state.bodies);
        let (mut extent, mut flight) = (self.extent, 0.0_f64);
        // Neither wide bodies nor scenery far away make an exact experiment any larger, unless it has no size of its own.
        let (modes, all) = (state.solver.modes(), (0..bodies.len() as u32).step_by(bodies.len() / SAMPLE + 1));
        let has_size = |body: usize| !bodies.shape(body).is_point();
        let sample: Vec<_> =
            if modes.each(Mode::Exact).any(has_size) || modes.exact_links(&state.links).next().is_some() {
                modes.moving().iter().copied().step_by(modes.moving().len() / SAMPLE + 1).collect()
            } else {
                all.collect()
            };
        for index in sample.iter().map(|&index| index as usize) {
            let placed = bodies.placed(dimensions, index);
            let distances = model.surfaces.iter().map(|surface| {
                let within = Some(surface.shape.span()).filter(|&span| span > 0.0).unwrap_or(f64::INFINITY);
                geometry::clearance(dimensions, &placed, &surface.shape, within)
            });
            let nearest = distances.reduce(f64::min).filter(|&gap| gap > TOUCHING * placed.position.length());
            let spread = placed.position.distance(bodies.vector(Column::POSITION, sample[0] as usize));
            extent = extent.max(spread).max(placed.shape.bounding_radius()).max(nearest.unwrap_or(0.0));
            let acceleration = bodies.vector(Column::ACCELERATION, index).length();
            if acceleration > 0.0 {
                flight = flight.max(bodies.vector(Column::VELOCITY, index).length_squared() / acceleration);
            }
        }
        let lengths = state.links.iter().map(|link| link.length).filter(|&length| length > 0.0);
        let shortest = lengths.reduce(f64::min);
        let scenery = model.surfaces.iter().map(|surface| surface.shape.span()).fold(0.0, f64::max);
        // One point at rest on a plane has no length at all, and moves the same whichever is chosen.
        let choices = [extent.max(shortest.unwrap_or(0.0)).max(scenery), flight];
        self.extent = choices.into_iter().find(|length| length.is_normal()).unwrap_or(1.0);
        self.largest_point = shortest.map_or(f64::INFINITY, |length| 0.1 * length);
        self.point = (POINT * self.extent).min(self.largest_point);
    }

    /// Takes in where a contact is, since a scene may prove larger than it starts.
    pub fn include(&mut self, place: DVec3) {
        self.extent = self.extent.max(self.origin.get_or_insert(place).distance(place));
        self.point = (POINT * self.extent).min(self.largest_point);
    }

    /// A shape's own size, or the one that a point is taken to have.
    #[inline]
    pub fn size(&self, shape: Shape) -> f64 {
        if shape.size() > 0.0 { shape.size() } else { self.point }
    }

    /// The length against which a step's error is weighed. For a speck in a large scene, that is more than its size.
    pub fn travel_scale(&self, size: f64) -> f64 {
        size.max((0.01 * self.extent).min(100.0 * size))
    }
}

/// The gap below which things of this size touch, at a place whose coordinates have only so many digits.
#[inline]
pub fn touching(size: f64, place: DVec3) -> f64 {
    TOUCHING * size + 16.0 * f64::EPSILON * place.abs().max_element()
}

/// The size of the scene's uniform gravity.
pub fn gravity(model: &Model, state: &State) -> f64 {
    let at = Moment::of(model, state);
    model.gravity.as_ref().map_or(0.0, |gravity| DVec3::from_array(gravity.vector(|input| at.read(input, 0))).length())
}
