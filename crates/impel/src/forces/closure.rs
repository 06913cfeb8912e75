//! A force written in Rust: a = F/m.

use std::sync::Arc;

use glam::DVec3;

use super::{Accelerations, Law, Rows, add};
use crate::body::Body;
use crate::model::Selection;
use crate::state::Moment;

type Function = dyn Fn(&Body) -> [f64; 3] + Send + Sync;

#[derive(Clone)]
pub struct Closure {
    pub name: String,
    pub on: Selection,
    pub force: Arc<Function>,
}

impl Law for Closure {
    fn accelerate(&mut self, at: &Moment, on: &Rows, out: &mut Accelerations) {
        let mass = at.mass();
        for row in on.iter().cloned().flatten().filter(|&row| mass[row] != 0.0) {
            let force = DVec3::from_array((self.force)(&Body::new(*at, row)));
            add(out, row, if at.dimensions() == 2 { force.with_z(0.0) } else { force } / mass[row]);
        }
    }

    fn reads_velocity(&self) -> bool {
        true
    }
}
