//! A ball and socket: two points coincide, and the bodies turn about them within limits.
//!
//! The swing θ is the angle between the frames' z axes. With n the unit vector along z₁ × z₂, its limit is:
//!
//! C = θ_most − θ ≥ 0
//! Ċ = −n·(ω₂ − ω₁)
//! J = [0, n, 0, −n]

use glam::DVec3;

use super::Bound;
use super::frames::{Coordinate, Posed, Sink};
use crate::model::Socket;

pub(super) fn emit(socket: &Socket, frames: &Posed, sink: &mut Sink) {
    frames.pin(sink);
    let axes = [0, 1].map(|end| frames.direction(end, DVec3::Z));
    let arms = axes.map(|axis| axis * sink.lever);
    if let Some(most) = socket.swing {
        let normal = axes[0].cross(axes[1]);
        let angle = libm::atan2(normal.length(), axes[0].dot(axes[1]));
        let swing = Coordinate::about(angle, normal.normalize_or(frames.direction(0, DVec3::X)), arms);
        sink.row(swing.from(most, -sink.lever), Bound::AtLeast);
    }
    if let Some(limits) = socket.twist {
        // The twist jumps by a whole turn somewhere, which must be far from both limits.
        let twist = super::hinge::angle(frames, limits[0].midpoint(limits[1]));
        sink.limits(Coordinate::about(twist.value, twist.jacobians[1].angular, arms), limits, sink.lever);
    }
}
