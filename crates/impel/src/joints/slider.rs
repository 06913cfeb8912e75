//! A slider: the last body's centre moves along a line in the first body, and neither turns against the other.
//!
//! With n each direction across the line, d the way from the first body's centre to the last's, and p the line's origin:
//!
//! C = n·(x₂ − p)
//! Ċ = n·(v₂ − v₁ − ω₁ × d)
//! J = [−n, −d × n, n, 0]

use glam::DVec3;

use super::Bound;
use super::frames::{Coordinate, Posed, Sink};
use crate::model::Slider;

pub(super) fn emit(slider: &Slider, frames: &Posed, sink: &mut Sink) {
    DVec3::AXES[1..frames.dimensions].iter().for_each(|&across| sink.row(frames.along(across), Bound::Equal));
    if slider.locks_turning {
        frames.lock(sink);
    }
}

pub(super) fn travel(frames: &Posed) -> Coordinate {
    frames.along(DVec3::X)
}
