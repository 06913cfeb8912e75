//! How fixed and driven bodies move through a step.

use std::f64::consts::PI;

use glam::DVec3;

use super::Twist;
use super::exact::contacts::LOOKOUT;
use crate::model::Model;
use crate::state::{Column, Mobility, State};

/// Below this angle a step's turn has lost too many digits to give a spin.
const SLIGHT_TURN: f64 = 1e-6;

/// The steady twist that takes a body from where it is to where it ends. If its speeds cannot explain that move, it has
/// jumped, and the error holds the twist that they do give.
pub fn mean_twist(model: &Model, from: &State, to: &State, body: usize, length: f64) -> Result<Twist, Twist> {
    let (before, after) = (Twist::of(&from.bodies, body), Twist::of(&to.bodies, body));
    let mut mean =
        Twist { linear: before.linear.midpoint(after.linear), angular: before.angular.midpoint(after.angular) };
    let [start, end] = [from, to].map(|state| state.bodies.vector(Column::POSITION, body));
    let unexplained = (end - start - mean.linear * length).length();
    if unexplained > LOOKOUT * from.solver.scale.size(from.bodies.shape(body)) {
        return Err(mean);
    }
    if unexplained > 16.0 * f64::EPSILON * (end.length() + mean.linear.length() * to.t.abs()) {
        mean.linear = (end - start) / length;
    }
    let turn = if model.world.dimensions == 2 {
        DVec3::Z * (to.bodies.column(Column::ANGLE)[body] - from.bodies.column(Column::ANGLE)[body])
    } else {
        let turn = to.bodies.orientation(3, body) * from.bodies.orientation(3, body).inverse();
        if turn.w < 0.0 { -turn } else { turn }.to_scaled_axis()
    };
    // Two orientations cannot tell how many whole turns lie between them.
    if turn.length() > SLIGHT_TURN && (before.angular != after.angular || mean.angular.length() * length < PI) {
        mean.angular = turn / length;
    }
    Ok(mean)
}

/// Whether any driven body jumps in a step.
pub fn any_jumps(model: &Model, from: &State, to: &State, length: f64) -> bool {
    let mut indices = model.drives.iter().flat_map(|drive| from.bodies.indices_of(drive.bodies));
    indices.any(|body| {
        from.bodies.roster.mobility[body] == Mobility::Driven && mean_twist(model, from, to, body, length).is_err()
    })
}
