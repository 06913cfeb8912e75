//! A hinge: two points coincide, and the bodies turn about one axis through them.
//!
//! Beside the pin's rows, 3D has one for each of the first frame's x and y axes b, with a the last frame's z axis:
//!
//! C = b·a
//! Ċ = (a × b)·(ω₂ − ω₁)
//! J = [0, −a × b, 0, a × b]

use std::f64::consts::TAU;

use glam::DVec3;

use super::Bound;
use super::frames::{Coordinate, Posed, Sink};

#[inline]
pub(super) fn emit(frames: &Posed, sink: &mut Sink) {
    frames.pin(sink);
    if frames.dimensions == 3 {
        let axis = frames.direction(1, DVec3::Z);
        for across in [DVec3::X, DVec3::Y].map(|across| frames.direction(0, across)) {
            let tilt =
                Coordinate::about(across.dot(axis), axis.cross(across), [across, axis].map(|arm| arm * sink.lever));
            sink.row(tilt.from(0.0, sink.lever), Bound::Equal);
        }
    }
}

/// Its angle. In 3D the whole turns are those that bring it nearest to `expected`.
#[inline]
pub(super) fn angle(frames: &Posed, expected: f64) -> Coordinate {
    let mut angle = frames.twist();
    if frames.dimensions == 3 {
        angle.value += TAU * ((expected - angle.value) / TAU).round();
    }
    angle
}
