//! Frees a body that is born in the scenery, where its nearest way out leads nowhere or is blocked.

use glam::DVec3;
use impel_geometry::{self as geometry, Placed};

use super::cache::Contact;
use crate::collide;
use crate::model::Model;
use crate::state::{Column, Mobility, State};

/// A body is stuck while it overlaps the scenery by more than this share of its size.
const STUCK: f64 = 0.05;

/// A ball that overlaps by more than this share of its size has its centre well inside.
const BURIED: f64 = 1.1;

/// The search for room goes on by this share of the body's size, plus this share of the way so far.
const STRIDE: f64 = 0.25;
const GROWTH: f64 = 0.05;

/// It gives up at this many times the scene's extent, once it is past the fixed bodies too.
const FARTHEST: f64 = 4.0;

/// Enough to narrow an interval down to [`STUCK`].
const BISECTIONS: usize = 24;

/// Up comes first, and so wins a tie.
const WAYS: [DVec3; 6] = [DVec3::Y, DVec3::X, DVec3::NEG_X, DVec3::NEG_Y, DVec3::Z, DVec3::NEG_Z];

/// Lifts centres that lie deep in terrain to its surface. The nearest way out may be through the rim, into nothing.
pub fn unbury(contacts: &[Contact], model: &Model, state: &mut State) {
    for Contact { candidate, point, .. } in contacts {
        if let Some(surface) = candidate.surface(model)
            && point.gap < -BURIED * candidate.size
            && point.normal.y == 0.0
            && let Some(depth) = surface.depth_of(state.bodies.vector(Column::POSITION, candidate.body))
        {
            carry(state, candidate.body, DVec3::Y * depth);
        }
    }
}

/// Moves each body that separating has left stuck to the nearest room along an axis. Returns whether any moved.
///
/// A body that rested against the same thing in `old` is being crushed, and stays.
pub fn free_the_stuck(contacts: &[Contact], model: &Model, state: &mut State, old: &[Contact]) -> bool {
    let is = |index: usize, mobility| state.bodies.roster.mobility[index] == mobility;
    let is_stuck = |Contact { candidate, point, .. }: &&Contact| {
        point.gap < -STUCK * candidate.size
            && old.binary_search_by_key(&candidate.key, |old| old.candidate.key).is_err()
            && candidate
                .second_body()
                .is_none_or(|index| is(index, Mobility::Fixed) || is(candidate.body, Mobility::Fixed))
    };
    let stuck = contacts.iter().filter(is_stuck).map(|contact| contact.candidate);
    let indices = stuck.flat_map(|candidate| [Some(candidate.body), candidate.second_body()]).flatten();
    let mut indices: Vec<_> = indices.filter(|&index| is(index, Mobility::Free)).collect();
    indices.sort_unstable();
    indices.dedup();
    let shifts: Vec<_> = indices.into_iter().filter_map(|index| Some((index, way_out(model, state, index)?))).collect();
    shifts.iter().for_each(|&(index, shift)| carry(state, index, shift));
    !shifts.is_empty()
}

/// The shortest move along an axis that leaves a body clear of the surfaces and the fixed bodies.
fn way_out(model: &Model, state: &State, index: usize) -> Option<DVec3> {
    let (dimensions, bodies, scale) = (model.world.dimensions, &state.bodies, &state.solver.scale);
    let body = bodies.placed(dimensions, index);
    let blocks = |&other: &usize| {
        bodies.roster.mobility[other] == Mobility::Fixed
            && collide::response(model, state, index, other) == collide::Response::Collide
    };
    let fixed: Vec<_> = (0..bodies.len()).filter(blocks).map(|other| bodies.placed(dimensions, other)).collect();
    let (size, mut points) = (scale.size(body.shape), Vec::new());
    let mut has_room = |shift: DVec3| {
        let moved = Placed { position: body.position + shift, ..body };
        points.clear();
        fixed.iter().for_each(|other| geometry::between(dimensions, &moved, other, 0.0, &mut points));
        collide::blocking_surfaces(model, bodies, index)
            .for_each(|(_, surface)| geometry::against(dimensions, &moved, &surface.shape, 0.0, &mut points));
        points.iter().all(|point| point.gap >= -STUCK * size)
    };
    let mut near = 0.0;
    let reach = |other: &Placed| other.position.distance(body.position) + other.shape.bounding_radius();
    let farthest = fixed.iter().map(reach).fold(FARTHEST * scale.extent, f64::max);
    while near < farthest {
        let far = near + STRIDE * size + GROWTH * near;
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
fn carry(state: &mut State, index: usize, shift: DVec3) {
    let bodies = &mut state.bodies;
    bodies.set_vector(Column::POSITION, index, bodies.vector(Column::POSITION, index) + shift);
    state.work.contacts -= bodies.column(Column::MASS)[index] * bodies.vector(Column::ACCELERATION, index).dot(shift);
}
