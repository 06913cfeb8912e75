//! Any constraint, typed as a formula C(x, t) of the bodies' poses.
//!
//! Ċ = ∇C·v + ∂C/∂t
//! J = ∇C
//!
//! The row is divided by |∇C| as it is at the joint's moment, so that C is a length and λ a force, however the formula is written.

use glam::DVec3;

use super::clock::Readings;
use super::frames::Sink;
use super::{Bound, Jacobian, Pose};
use crate::model::{Column, Input, Keep};

/// The outputs that come before the gradients.
const LEADING: usize = 4;
/// A curved constraint is taken to bend within this many levers at most, since a straight stretch says nothing of what follows it.
const STRAIGHTEST: f64 = 10.0;
/// And within no less than this many, or steps would vanish at a corner.
const SHARPEST: f64 = 1e-3;

/// The formula's outputs at some poses.
pub(super) struct Values(Vec<f64>);

impl Values {
    pub fn new(keep: &Keep, readings: &Readings, poses: &[Pose], elapsed: f64) -> Self {
        let mut values = vec![0.0; keep.formula.outputs()];
        let of_pose = |place: usize, input| {
            let (pose, Input::Named { column, .. }) = (&poses[keep.places[place]?], input) else { return None };
            match Column::ORIENTATION.iter().position(|&part| part == column) {
                Some(part) => Some(pose.rotation.to_array()[part]),
                None if column == Column::ANGLE => Some(pose.angle),
                None => column.is_pose().then(|| pose.position[usize::from(column.0)]),
            }
        };
        readings.eval(&keep.formula, elapsed, of_pose, &mut values);
        Self(values)
    }

    /// C
    pub fn error(&self) -> f64 {
        self.0[0]
    }

    /// The linear and the angular gradient, for each body.
    pub fn gradients(&self) -> impl Iterator<Item = [DVec3; 2]> {
        self.0[LEADING..].chunks(6).map(|parts| [&parts[..3], &parts[3..]].map(DVec3::from_slice))
    }

    /// |∇C|, with each angle counted as the arc at a lever.
    pub fn slope(&self, lever: f64) -> f64 {
        let squared = |[linear, angular]: [DVec3; 2]| linear.length_squared() + (angular / lever).length_squared();
        self.gradients().map(squared).sum::<f64>().sqrt()
    }
}

/// `factor` is one over the slope.
pub(super) fn emit(keep: &Keep, values: &Values, factor: f64, sink: &mut Sink) {
    let or_zero = |value: f64| if value.is_finite() { value } else { 0.0 };
    let part = |gradient: [DVec3; 2]| {
        let [linear, angular] = gradient.map(|part| (part * factor).map(or_zero));
        Jacobian { linear, angular, arm: DVec3::ZERO }
    };
    let jacobians: Vec<_> = values.gradients().map(part).collect();
    let [error, rate, curvature, pace] = std::array::from_fn(|k| values.0[k]);
    if curvature >= 0.0 {
        sink.radius = curvature.recip().clamp(SHARPEST * sink.lever, STRAIGHTEST * sink.lever);
    }
    sink.pace = or_zero(pace);
    let bound = if keep.is_one_sided { Bound::AtLeast } else { Bound::Equal };
    sink.emit(or_zero(error * factor), or_zero(rate * factor), &jacobians, bound);
}
