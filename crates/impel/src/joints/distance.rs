//! A rod or a string: the distance between two points is its length L, or at most that.
//!
//! With n the unit vector from the first point p₁ to the second p₂, and r each point's arm:
//!
//! C = L − |p₂ − p₁|
//! Ċ = n·(v₁ + ω₁ × r₁ − v₂ − ω₂ × r₂)
//! J = [n, r₁ × n, −n, −r₂ × n]
//!
//! C is the slack, so λ is the tension.

use super::{Anchor, Bound, Jacobian, Pose, Row, direction};

#[derive(Clone, Copy, Debug)]
pub struct Distance {
    pub(super) anchors: [Anchor; 2],
    pub(super) length: f64,
    pub(super) bound: Bound,
}

impl Distance {
    #[inline(always)]
    pub(super) fn emit(&self, poses: &[Pose], mut out: impl FnMut(Row)) {
        let Self { anchors: [first, second], length, bound } = *self;
        let ((from, first_arm), (to, second_arm)) = (first.at(&poses[0]), second.at(&poses[1]));
        let (normal, distance) = direction(from, to);
        let jacobians = &[Jacobian::along(normal, first_arm), Jacobian::along(-normal, second_arm)];
        out(Row { error: length - distance, jacobians, bound, compliance: 0.0, length, radius: length });
    }
}
