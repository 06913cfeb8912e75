//! How rigid each island's rows are.
//!
//! Rows are rigid wherever rigid rows have one answer. A rope stretched straight between two pins would need endless
//! tension to carry its weight, and redundant rods could share their load in any way. So joints in a loop, which may
//! close through the world, stretch by a trace. A driven body can pull a chain past its length or crush a ball, so there
//! the rows give way, as a thick liquid would, once their force passes many times what the motion itself explains.

use super::island::{Island, Tally};
use super::rows::Source;
use crate::joints::{Bound, STALL};
use crate::model::Model;
use crate::solver::scale::gravity;
use crate::state::State;

/// The strain of a joint in a loop, under the whole of its island's weight and swing.
const ELASTIC_STRAIN: f64 = 1e-8;
/// Between a driven body and another anchor, rows give way at this many times their island's weight…
const WEIGHTS: f64 = 100.0;
/// …plus this many times the force that would bring it to the driven body's speed within one link or radius…
const YANKS: f64 = 20.0;
/// …plus this many times the force that would stop it within one.
const SWINGS: f64 = 4.0;
/// In gravity, a driven body passes on no more than this many times that. A faster move is a jump.
const MOST_GRAVITIES: f64 = 1e4;
/// How much stiffer than the other rows a surface stays, so that nothing is pushed out of the world.
const SURFACE_STIFFNESS: f64 = 1e3;
/// Rows soften when their force is this many times what they bear, and firm up by at most as much in a step.
const OVERLOAD: f64 = 2.0;
/// They are rigid again once they give way at less than this share of the speed that loads them.
const FIRM: f64 = 1e-3;
/// How often a solve is done again with softer rows.
pub const SOFTENINGS: usize = 8;

/// What an island's strength follows from, besides its tally.
pub struct Burden {
    pub kinetic: f64,
    /// The largest acceleration that the forces give a free body.
    pub forced: f64,
    /// The most that any of its rows had in the last step.
    pub yielding: f64,
    pub has_loop: bool,
    /// The highest speed that a motor asks for.
    pub motor_speed: f64,
}

#[derive(Clone, Copy, Debug, Default)]
pub struct Strength {
    /// The strain of its joints for each unit of force.
    pub elasticity: f64,
    /// The force at which it gives way.
    most: f64,
    /// The force at which a motor with no `max` stalls.
    stall: f64,
    /// The speed at which its rows give way for each unit of force.
    pub yielding: f64,
}

impl Strength {
    pub(super) fn of(tally: &Tally, burden: Burden, model: &Model, state: &State) -> Self {
        let (weight, swing) = (tally.mass * tally.acceleration, burden.kinetic / tally.length);
        let elasticity = if burden.has_loop && weight + swing > 0.0 { ELASTIC_STRAIN / (weight + swing) } else { 0.0 };
        let yank = tally.driven.map_or(0.0, |speed| tally.mass * speed * speed / tally.length);
        let explained = WEIGHTS * weight + YANKS * yank + SWINGS * swing;
        let can_jam = state.solver.jammed || (tally.driven.is_some() && tally.anchors >= 2);
        let mut most = if can_jam && explained > 0.0 { explained } else { f64::INFINITY };
        if let Some(gravity) = tally.driven.map(|_| gravity(model, state)).filter(|&gravity| gravity > 0.0) {
            most = most.min(MOST_GRAVITIES * tally.mass * gravity.max(burden.forced));
        }
        let stall = STALL * (weight + swing + tally.mass * burden.motor_speed.powi(2) / tally.length);
        Self { elasticity, most, stall, yielding: burden.yielding }
    }

    pub fn is_soft(&self) -> bool {
        self.elasticity + self.yielding > 0.0
    }
}

/// Sets the softness and the bounds of an island's rows, whose impulses act over `duration` in a step of `length`.
pub fn soften(island: &mut Island, duration: f64, length: f64) {
    let Strength { elasticity, yielding, stall, .. } = island.tally.strength;
    let (joints, per_length, per_duration) = (&island.joints.rows, length.recip(), duration.recip());
    island.system.for_rows(if yielding > 0.0 { island.blocks } else { island.joint_blocks }, |system, k| {
        let row = &mut system.rows[k];
        row.softness = match row.source {
            Source::Joint(_) if let Bound::Speed { .. } = joints[k].bound => {
                row.most = joints[k].most().unwrap_or(stall) * duration;
                0.0
            }
            Source::Joint(_) => yielding + (joints[k].compliance + elasticity * joints[k].length) * per_length,
            Source::Surface => yielding / SURFACE_STIFFNESS,
            Source::Bodies | Source::Dashpot(_) => yielding,
        } * per_duration;
    });
}

/// An island's largest force over the most that it bears, and the speed that asks for it.
fn overload(island: &Island, duration: f64) -> (f64, f64) {
    let rows = || island.system.rows_of(island.blocks).map(|k| &island.system.rows[k]);
    let force = rows().map(|row| row.impulse.abs()).fold(0.0, f64::max) / duration;
    let speed = rows().map(|row| row.bias.abs()).fold(island.tally.driven.unwrap_or(0.0), f64::max);
    (force / island.tally.strength.most, speed)
}

/// Softens an island whose impulses over `duration` are far more than it bears. Returns whether it did, so that the
/// solve must be done again.
pub fn give_way(island: &mut Island, duration: f64) -> bool {
    if island.tally.strength.most == f64::INFINITY {
        return false;
    }
    let ((overload, speed), Tally { strength, rows, .. }) = (overload(island, duration), &mut *island.tally);
    if overload > OVERLOAD {
        // With the second, rows in series could take up that speed between them at the largest force.
        strength.yielding = (strength.yielding * overload).max(speed / (strength.most * *rows as f64));
        island.system.for_rows(island.blocks, |system, k| system.rows[k].lossy = true);
    }
    overload > OVERLOAD
}

/// Lets an island give way less in the next step where it can, after impulses over `duration`.
pub fn firm_up(island: &mut Island, duration: f64) {
    let Strength { yielding, most, .. } = island.tally.strength;
    if yielding > 0.0 {
        let ((overload, speed), least) = (overload(island, duration), OVERLOAD.recip());
        let is_firm = most == f64::INFINITY || (overload < least && yielding * most * overload <= FIRM * speed);
        set_yielding(island, if is_firm { 0.0 } else { yielding * overload.max(least) });
    }
}

/// Notes in each of an island's joints and contacts how it gives way.
pub fn set_yielding(island: &mut Island, yielding: f64) {
    island.system.rows_of(island.joint_blocks).for_each(|k| island.joints.forces[k].yielding = yielding);
    for &block in island.contact_blocks() {
        island.contacts.of_mut(block).into_iter().for_each(|contact| contact.yielding = yielding);
    }
}
