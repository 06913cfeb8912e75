//! Finds the exact and sleeping bodies that wide ones may meet in a wide step. They join the wide set first, so that no
//! contact joins two modes.

use glam::DVec3;

use super::Mode;
use crate::collide::{self, BodyTree, Bounds, Response};
use crate::model::Model;
use crate::state::{Column, State};

/// A body's reach is this many times its own travel, since it may send on a lighter body at twice its speed…
const THROW: f64 = 2.0;
/// …and this share of its size.
const MARGIN: f64 = 0.25;
/// Wide bodies are first tried this many at a time. Neighbours in a table are mostly neighbours in space.
const RUN: usize = 32;
/// Exact bodies shorten a wide step to no less than this share of the time that one takes to fall as far as its size…
const SHORTEST_FALL: f64 = 0.25;
/// …or, if nothing pulls it, than the time in which it covers this many times its size.
const SHORTEST_TRAVEL: f64 = 2.0;

/// What the bodies of a state can get to within some time.
pub struct Reach<'a> {
    model: &'a Model,
    state: &'a State,
    time: f64,
    exact: BodyTree,
}

impl<'a> Reach<'a> {
    pub fn new(model: &'a Model, state: &'a State, time: f64) -> Self {
        let mut reach = Self { model, state, time, exact: BodyTree::default() };
        let leaf = |body: usize| (reach.bounds(body), state.bodies.roster.ids[body]);
        reach.exact = BodyTree::of_bounds(state.solver.modes().each(Mode::Exact).map(leaf).collect());
        reach
    }

    fn size(&self, body: usize) -> f64 {
        self.state.solver.scale.size(self.state.bodies.shape(body))
    }

    fn travel(&self, velocity: DVec3, acceleration: DVec3) -> f64 {
        // An endless time times no speed is no way at all.
        ((velocity.length() + 0.5 * acceleration.length() * self.time.min(f64::MAX)) * self.time).max(0.0)
    }

    fn bounds(&self, body: usize) -> Bounds {
        let bodies = &self.state.bodies;
        let travel = self.travel(bodies.vector(Column::VELOCITY, body), bodies.vector(Column::ACCELERATION, body));
        let radius = bodies.shape(body).bounding_radius() + MARGIN * self.size(body) + THROW * travel;
        Bounds::around(bodies.vector(Column::POSITION, body), radius)
    }

    /// A box that holds the bounds of some bodies. It takes no square root for each.
    fn common_bounds(&self, run: &[u32], largest: f64) -> Bounds {
        let extremes = |column| {
            let values = self.state.bodies.column(column);
            let widen = |[low, high]: [f64; 2], value: f64| {
                [if value < low { value } else { low }, if value > high { value } else { high }]
            };
            run.iter().map(|&body| values[body as usize]).fold([f64::INFINITY, f64::NEG_INFINITY], widen)
        };
        let [place, velocity, acceleration] =
            [Column::POSITION, Column::VELOCITY, Column::ACCELERATION].map(|columns| {
                let axes = columns.map(|column| {
                    if usize::from(column.0) % 3 < self.model.world.dimensions { extremes(column) } else { [0.0; 2] }
                });
                Bounds {
                    min: DVec3::from_array(axes.map(|axis| axis[0])),
                    max: DVec3::from_array(axes.map(|axis| axis[1])),
                }
            });
        let most = |range: Bounds| range.min.abs().max(range.max.abs());
        place.grown((1.0 + MARGIN) * largest + THROW * self.travel(most(velocity), most(acceleration)))
    }

    /// The exact and sleeping bodies whose bounds overlap these.
    fn within(&self, bounds: Bounds) -> impl Iterator<Item = usize> {
        let (bodies, islands) = (&self.state.bodies, &self.state.solver.islands);
        self.exact.search(bodies, move |node| node.overlaps(&bounds)).chain(islands.sleepers_within(bodies, bounds))
    }

    /// The pairs of one of these bodies, and an exact or sleeping one that it may meet.
    pub fn pairs(&self, wide: &[u32]) -> impl Iterator<Item = [usize; 2]> {
        let largest = self.state.solver.modes().largest_radius.max(self.state.solver.scale.point);
        let runs = wide.chunks(RUN).filter(move |run| self.within(self.common_bounds(run, largest)).next().is_some());
        let pairs = runs
            .flatten()
            .flat_map(|&body| self.within(self.bounds(body as usize)).map(move |other| [body as usize, other]));
        pairs.filter(|&[a, b]| collide::response(self.model, self.state, a, b) != Response::Pass)
    }

    /// Whether a pair may sink deep into each other. Only that is worth ending a wide step for.
    pub fn is_urgent(&self, [a, b]: [usize; 2]) -> bool {
        let bodies = &self.state.bodies;
        let apart = |columns| bodies.vector(columns, a) - bodies.vector(columns, b);
        let gap =
            apart(Column::POSITION).length() - bodies.shape(a).bounding_radius() - bodies.shape(b).bounding_radius();
        let (travel, depth) =
            (self.travel(apart(Column::VELOCITY), DVec3::ZERO), MARGIN * self.size(a).min(self.size(b)));
        travel > gap.max(0.0) + depth
    }
}

/// The shortest that the exact bodies may make a wide step, in order to stay out of its reach. Wide bodies that hardly
/// move would take steps so long that any other could cross the scene.
pub fn shortest_horizon(state: &State) -> f64 {
    let (bodies, memory) = (&state.bodies, &state.solver);
    let of_body = |body: usize| {
        let size = memory.scale.size(bodies.shape(body));
        let fall = SHORTEST_FALL * (size / bodies.vector(Column::ACCELERATION, body).length()).sqrt();
        if fall.is_finite() { fall } else { SHORTEST_TRAVEL * size / bodies.vector(Column::VELOCITY, body).length() }
    };
    memory.modes().each(Mode::Exact).map(of_body).filter(|&time| time > 0.0).fold(f64::INFINITY, f64::min)
}
