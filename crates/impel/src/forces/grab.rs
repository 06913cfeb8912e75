//! The mouse's hold on a body, a critically damped spring: a = ω²·(mouse − x) − 2ω·v.

use super::{Accelerations, Law, Rows, add};
use crate::model::Model;
use crate::state::Moment;

/// ω, for each second of playback: a hand moves at the same pace whatever the scene's unit of time.
const FREQUENCY: f64 = 50.0;
/// The largest ω·step at which the damping is stable and does not ring.
const LARGEST_TURN: f64 = 0.3;

pub struct Grab {
    frequency: f64,
}

impl Grab {
    pub fn new(model: &Model) -> Self {
        let stable = model.world.step.map_or(f64::INFINITY, |step| LARGEST_TURN / step);
        Self { frequency: stable.min(FREQUENCY / model.view.speed) }
    }
}

impl Law for Grab {
    fn accelerate(&mut self, at: &Moment, on: &Rows, out: &mut Accelerations) {
        for row in on.iter().cloned().flatten() {
            let reach = at.state.mouse - at.position_of(row);
            add(out, row, self.frequency * (self.frequency * reach - 2.0 * at.velocity_of(row)));
        }
    }

    fn reads_velocity(&self) -> bool {
        true
    }

    fn stiffness_rate(&mut self, _at: &Moment) -> f64 {
        2.0 * self.frequency
    }
}
