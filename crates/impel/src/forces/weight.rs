//! Uniform gravity: a = g, U = −m·g·x.

use super::{Accelerations, BodyRanges, Law};
use crate::batch::Batch;
use crate::model::Formula;
use crate::state::Moment;

pub struct Weight {
    gravity: Batch,
}

impl Weight {
    pub fn new(gravity: &Formula) -> Self {
        Self { gravity: Batch::new(gravity.clone()) }
    }
}

impl Law for Weight {
    fn accelerate(&mut self, at: &Moment, on: &BodyRanges, out: &mut Accelerations) {
        for (out, &gravity) in out.iter_mut().zip(self.gravity.one(at, 0)) {
            if gravity != 0.0 {
                on.iter().for_each(|indices| out[indices.clone()].iter_mut().for_each(|sum| *sum += gravity));
            }
        }
    }

    fn is_conservative(&self, _start: &Moment, _on: &BodyRanges) -> bool {
        true
    }

    fn potential(&mut self, at: &Moment, on: &BodyRanges) -> f64 {
        let mass = at.mass();
        let moment = |place: &[f64]| on.iter().cloned().flatten().map(|index| mass[index] * place[index]).sum::<f64>();
        self.gravity.one(at, 0).iter().zip(at.position).map(|(gravity, place)| -gravity * moment(place)).sum()
    }

    fn fork(&self) -> Option<Box<dyn Law>> {
        Some(Box::new(Self { gravity: self.gravity.clone() }))
    }
}
