//! The mouse's hold on a body, a critically damped spring: a = ω²·(mouse − x) − 2ω·v, with ω = 1/`grab_lag`.

use std::ops::Range;

use super::{Accelerations, BodyRanges, Law, add};
use crate::model::Gesture;
use crate::state::{Moment, State};

/// The largest ω·step at which the damping is stable and does not ring.
const LARGEST_TURN: f64 = 0.3;

pub struct Grab;

/// ω, or as much of it as the scene's own step can follow.
fn frequency(at: &Moment) -> f64 {
    let stable = at.model.world.step.map_or(f64::INFINITY, |step| LARGEST_TURN / step);
    stable.min(at.state.grab_lag.unwrap_or(Gesture::GRAB_LAG).recip())
}

impl Law for Grab {
    fn accelerate(&mut self, at: &Moment, on: &BodyRanges, out: &mut Accelerations) {
        let frequency = frequency(at);
        for index in on.iter().cloned().flatten() {
            let reach = at.state.mouse - at.position_of(index);
            add(out, index, frequency * (frequency * reach - 2.0 * at.velocity_of(index)));
        }
    }

    fn own_indices(&self, state: &State) -> Option<Vec<Range<usize>>> {
        Some(state.grabbed.and_then(|id| state.bodies.index_of(id)).map(|index| index..index + 1).into_iter().collect())
    }

    fn reads_velocity(&self) -> bool {
        true
    }

    fn stiffness_rate(&mut self, at: &Moment) -> f64 {
        2.0 * frequency(at)
    }
}
