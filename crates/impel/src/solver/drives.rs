//! How fixed and driven bodies move through a step.

use std::f64::consts::PI;

use glam::DVec3;

use super::exact::contacts::LOOKOUT;
use super::exact::rows::Twist;
use crate::model::Model;
use crate::state::{Column, Mobility, State};

/// Below this angle a step's turn has lost too many digits to give a spin.
const SLIGHT_TURN: f64 = 1e-6;

/// The steady twist that takes a body from where it is to where it ends. If its speeds cannot explain that move, it has
/// jumped, and the error holds the twist that they do give.
pub fn pace(model: &Model, from: &State, to: &State, row: usize, length: f64) -> Result<Twist, Twist> {
    let (before, after) = (Twist::of(&from.bodies, row), Twist::of(&to.bodies, row));
    let mut mean =
        Twist { linear: before.linear.midpoint(after.linear), angular: before.angular.midpoint(after.angular) };
    let [start, end] = [from, to].map(|state| state.bodies.vector(Column::POSITION, row));
    let unexplained = (end - start - mean.linear * length).length();
    if unexplained > LOOKOUT * from.solver.scale.size(from.bodies.shape(row)) {
        return Err(mean);
    }
    if unexplained > 16.0 * f64::EPSILON * (end.length() + mean.linear.length() * to.t.abs()) {
        mean.linear = (end - start) / length;
    }
    let turn = if model.world.dimensions == 2 {
        DVec3::Z * (to.bodies.column(Column::ANGLE)[row] - from.bodies.column(Column::ANGLE)[row])
    } else {
        let turn = to.bodies.orientation(3, row) * from.bodies.orientation(3, row).inverse();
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
    let mut rows = model.drives.iter().flat_map(|drive| from.bodies.rows_of(drive.bodies));
    rows.any(|row| from.bodies.roster.mobility[row] == Mobility::Driven && pace(model, from, to, row, length).is_err())
}
