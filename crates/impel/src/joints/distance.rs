//! A rod or a string: the distance between two points is its length L, or at most that.
//!
//! With n the unit vector from the first point p₁ to the second p₂, and r each point's arm:
//!
//! C = L − |p₂ − p₁|
//! Ċ = L̇ + n·(v₁ + ω₁ × r₁ − v₂ − ω₂ × r₂)
//! J = [n, r₁ × n, −n, −r₂ × n]
//!
//! C is the slack, so λ is the tension.

use super::{Anchor, Bound, Jacobian, Length, Pose, Row, direction};

#[derive(Clone, Copy, Debug)]
pub struct Distance {
    pub(super) anchors: [Anchor; 2],
    pub(super) length: Length,
    pub(super) bound: Bound,
}

impl Distance {
    #[inline(always)]
    pub(super) fn emit(&self, poses: &[Pose], elapsed: f64, mut out: impl FnMut(Row)) {
        let Self { anchors: [first, second], length: Length([length, ..]), bound } = *self;
        let ((from, first_arm), (to, second_arm)) = (first.at(&poses[0]), second.at(&poses[1]));
        let (normal, distance) = direction(from, to);
        let jacobians = &[Jacobian::along(normal, first_arm), Jacobian::along(-normal, second_arm)];
        let mut row = Row::new(length - distance, jacobians, bound, [length; 2]);
        self.length.wind(&mut row, elapsed);
        out(row);
    }
}
