//! A force written in Rust: a = F/m.

use std::sync::Arc;

use glam::DVec3;

use super::{Accelerations, BodyRanges, Law, add};
use crate::body::Body;
use crate::model::Selection;
use crate::state::{Column, Moment};

type Function = dyn Fn(&Body) -> [f64; 3] + Send + Sync;

#[derive(Clone)]
pub struct Closure {
    pub name: String,
    pub on: Selection,
    pub force: Arc<Function>,
    /// The shortest distance and the shortest time over which it changes, if its author has said.
    pub scales: Option<[f64; 2]>,
}

impl Law for Closure {
    fn accelerate(&mut self, at: &Moment, on: &BodyRanges, out: &mut Accelerations) {
        let mass = at.mass();
        for index in on.iter().cloned().flatten().filter(|&index| mass[index] != 0.0) {
            let force = DVec3::from_array((self.force)(&Body::new(*at, index)));
            add(out, index, if at.dimensions() == 2 { force.with_z(0.0) } else { force } / mass[index]);
        }
    }

    fn passing_rate(&mut self, at: &Moment, on: &BodyRanges) -> f64 {
        let Some([distance, time]) = self.scales else { return 0.0 };
        let rate = |index| {
            let acceleration = at.state.bodies.vector(Column::ACCELERATION, index).length();
            at.velocity_of(index).length() / distance + (acceleration / distance).sqrt()
        };
        on.iter().cloned().flatten().map(rate).fold(time.recip(), f64::max)
    }

    fn reads_velocity(&self) -> bool {
        true
    }
}
