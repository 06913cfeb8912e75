//! A pin: two points coincide, and the bodies turn freely about them.
//!
//! There is a row for each axis e of the world. With p each point and r its arm:
//!
//! C = e·(p₁ − p₂)
//! Ċ = e·(v₁ + ω₁ × r₁ − v₂ − ω₂ × r₂)
//! J = [e, r₁ × e, −e, −r₂ × e]

use glam::DVec3;

use super::{Anchor, Bound, Jacobian, Pose, Row};

#[derive(Clone, Copy, Debug)]
pub struct Point {
    anchors: [Anchor; 2],
    dimensions: usize,
    /// The longer arm.
    length: f64,
}

impl Point {
    pub(super) fn new(anchors: [Anchor; 2], dimensions: usize, least_length: f64) -> Self {
        let arm = anchors[0].arm.length_squared().max(anchors[1].arm.length_squared()).sqrt();
        Self { anchors, dimensions, length: arm.max(least_length) }
    }

    #[inline(always)]
    pub(super) fn emit(&self, poses: &[Pose], mut out: impl FnMut(Row)) {
        let Self { anchors: [first, second], dimensions, length } = *self;
        let ((here, first_arm), (there, second_arm)) = (first.at(&poses[0]), second.at(&poses[1]));
        for (&axis, error) in DVec3::AXES[..dimensions].iter().zip((here - there).to_array()) {
            let jacobians = &[Jacobian::along(axis, first_arm), Jacobian::along(-axis, second_arm)];
            out(Row::new(error, jacobians, Bound::Equal, [length, f64::INFINITY]));
        }
    }
}
