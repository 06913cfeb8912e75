//! Frees a body that is born in the scenery, where its nearest way out leads nowhere or is blocked.

use glam::DVec3;
use impel_geometry::{self as geometry, Placed};

use super::Solver;
use super::memory::Contact;
use crate::collide;
use crate::model::Model;
use crate::state::{Column, Mobility, State};

/// A body is stuck while it overlaps the scenery by more than this share of its size.
const STUCK: f64 = 0.05;

/// A ball that overlaps by more than this share of its size has its centre well inside.
const BURIED: f64 = 1.1;

/// The search for room goes on by this share of the body's size, and of the way so far.
const STRIDE: [f64; 2] = [0.25, 0.05];

/// It gives up at this many times the scene's extent.
const FARTHEST: f64 = 4.0;

/// Enough to narrow a stride down to [`STUCK`].
const BISECTIONS: usize = 24;

/// Up comes first, and so wins a tie.
const WAYS: [DVec3; 6] = [DVec3::Y, DVec3::X, DVec3::NEG_X, DVec3::NEG_Y, DVec3::Z, DVec3::NEG_Z];

impl Solver {
    /// Lifts centres that lie deep in terrain to its surface. The nearest way out may be through the rim, into nothing.
    pub(super) fn unbury(&self, model: &Model, state: &mut State) {
        for Contact { pairing, touch, .. } in self.contacts.iter() {
            if let Some(surface) = pairing.surface(model)
                && touch.gap < -BURIED * pairing.size
                && touch.normal.y == 0.0
                && let Some(depth) = surface.depth_of(state.bodies.vector(Column::POSITION, pairing.row))
            {
                carry(state, pairing.row, DVec3::Y * depth);
            }
        }
    }

    /// Moves each body that separating has left stuck to the nearest room along an axis. Returns whether any moved.
    ///
    /// A body that rested against the same thing in `old` is being crushed, and stays.
    pub(super) fn rescue(&self, model: &Model, state: &mut State, old: &[Contact]) -> bool {
        let is = |row: usize, mobility| state.bodies.roster.mobility[row] == mobility;
        let is_stuck = |Contact { pairing, touch, .. }: &&Contact| {
            touch.gap < -STUCK * pairing.size
                && old.binary_search_by_key(&pairing.key, |old| old.pairing.key).is_err()
                && pairing.second_row().is_none_or(|row| is(row, Mobility::Fixed) || is(pairing.row, Mobility::Fixed))
        };
        let stuck = self.contacts.iter().filter(is_stuck).map(|contact| contact.pairing);
        let rows = stuck.flat_map(|pairing| [Some(pairing.row), pairing.second_row()]).flatten();
        let mut rows: Vec<_> = rows.filter(|&row| is(row, Mobility::Free)).collect();
        rows.sort_unstable();
        rows.dedup();
        let shifts: Vec<_> = rows.into_iter().filter_map(|row| Some((row, way_out(model, state, row)?))).collect();
        shifts.iter().for_each(|&(row, shift)| carry(state, row, shift));
        !shifts.is_empty()
    }
}

/// The shortest move along an axis that leaves a body clear of the surfaces and the fixed bodies.
fn way_out(model: &Model, state: &State, row: usize) -> Option<DVec3> {
    let (dimensions, bodies, scale) = (model.world.dimensions, &state.bodies, &state.solver.scale);
    let body = bodies.placed(dimensions, row);
    let blocks = |&other: &usize| {
        bodies.roster.mobility[other] == Mobility::Fixed
            && collide::response(model, state, row, other) == collide::Response::Collide
    };
    let fixed: Vec<_> = (0..bodies.len()).filter(blocks).map(|other| bodies.placed(dimensions, other)).collect();
    let (size, mut touches) = (scale.size(body.shape), Vec::new());
    let mut has_room = |shift: DVec3| {
        let moved = Placed { position: body.position + shift, ..body };
        touches.clear();
        fixed.iter().for_each(|other| geometry::between(dimensions, &moved, other, 0.0, &mut touches));
        model
            .surfaces
            .iter()
            .for_each(|surface| geometry::against(dimensions, &moved, &surface.shape, 0.0, &mut touches));
        touches.iter().all(|touch| touch.gap >= -STUCK * size)
    };
    let mut near = 0.0;
    while near < FARTHEST * scale.extent {
        let far = near + STRIDE[0] * size + STRIDE[1] * near;
        if let Some(&way) = WAYS[..2 * dimensions].iter().find(|&&way| has_room(way * far)) {
            let halve = |[near, far]: [f64; 2], _| match near.midpoint(far) {
                middle if has_room(way * middle) => [near, middle],
                middle => [middle, far],
            };
            return Some(way * (0..BISECTIONS).fold([near, far], halve)[1]);
        }
        near = far;
    }
    None
}

/// Moves a body, and enters the potential energy that it gains.
fn carry(state: &mut State, row: usize, shift: DVec3) {
    let bodies = &mut state.bodies;
    bodies.set_vector(Column::POSITION, row, bodies.vector(Column::POSITION, row) + shift);
    state.work.contacts -= bodies.column(Column::MASS)[row] * bodies.vector(Column::ACCELERATION, row).dot(shift);
}
