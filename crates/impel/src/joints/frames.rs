//! What hinges, sliders, welds and sockets share: a frame of axes in each of two bodies, and rows that hold one to the other.
//!
//! Each row is a coordinate q of the last frame against the first. With p a frame's origin, r its arm and ω its body's spin:
//!
//! along a direction n     q = n·(p₂ − p₁)    q̇ = n·(v₂ + ω₂ × r₂ − v₁ − ω₁ × r₁)
//! about an axis a         q̇ = a·(ω₂ − ω₁)

use glam::{DQuat, DVec3};

use super::{Bound, Jacobian, Pose, Row};
use crate::model::Frames;

/// A function q of two bodies' poses and the time, with q̇ = J·v + `rate`.
#[derive(Clone, Copy, Debug, Default)]
pub struct Coordinate {
    pub value: f64,
    pub jacobians: [Jacobian; 2],
    pub rate: f64,
}

impl Coordinate {
    /// An angle, which grows as the last body turns about an axis against the first. The axis turns with each body as its arm does.
    pub(super) fn about(value: f64, axis: DVec3, arms: [DVec3; 2]) -> Self {
        let part = |angular, arm| Jacobian { linear: DVec3::ZERO, angular, arm };
        Self { value, jacobians: [part(-axis, arms[0]), part(axis, arms[1])], rate: 0.0 }
    }

    /// factor·(q − origin)
    pub(super) fn from(self, origin: f64, factor: f64) -> Self {
        let scaled = |it: Jacobian| Jacobian { linear: it.linear * factor, angular: it.angular * factor, ..it };
        Self { value: (self.value - origin) * factor, jacobians: self.jacobians.map(scaled), rate: self.rate * factor }
    }
}

/// Where a joint's rows go, and what they have in common.
pub(super) struct Sink<'a> {
    pub out: &'a mut dyn FnMut(Row),
    pub lever: f64,
    /// As in a row.
    pub radius: f64,
    pub pace: f64,
}

impl Sink<'_> {
    pub fn emit(&mut self, error: f64, rate: f64, jacobians: &[Jacobian], bound: Bound) {
        (self.out)(Row { rate, pace: self.pace, ..Row::new(error, jacobians, bound, [self.lever, self.radius]) });
    }

    /// A row whose C is a coordinate that is a length.
    pub fn row(&mut self, Coordinate { value, jacobians, rate }: Coordinate, bound: Bound) {
        self.emit(value, rate, &jacobians, bound);
    }

    /// The rows that keep a coordinate within its limits. `unit` makes a length of it.
    pub fn limits(&mut self, coordinate: Coordinate, [low, high]: [f64; 2], unit: f64) {
        self.row(coordinate.from(low, unit), Bound::AtLeast);
        self.row(coordinate.from(high, -unit), Bound::AtLeast);
    }
}

/// Both frames, in the world.
pub(super) struct Posed {
    /// p₂ − p₁
    pub gap: DVec3,
    pub arms: [DVec3; 2],
    rotations: [DQuat; 2],
    /// In 2D, that of the last frame against the first.
    angle: f64,
    pub dimensions: usize,
}

impl Posed {
    #[inline]
    pub fn new(frames: &Frames, poses: [&Pose; 2]) -> Self {
        let arms = [0, 1].map(|end| poses[end].rotation * frames.origins[end]);
        Self {
            gap: (poses[1].position + arms[1]) - (poses[0].position + arms[0]),
            arms,
            rotations: [0, 1].map(|end| poses[end].rotation * frames.rotations[end]),
            angle: poses[1].angle - poses[0].angle - frames.angle,
            dimensions: frames.dimensions,
        }
    }

    /// A direction in one frame's axes, in the world's.
    #[inline]
    pub fn direction(&self, end: usize, direction: DVec3) -> DVec3 {
        self.rotations[end] * direction
    }

    /// The last frame's origin, in the first frame.
    pub fn offset(&self) -> DVec3 {
        self.rotations[0].conjugate() * self.gap
    }

    /// How far the last origin lies along a direction that is fixed in the first frame. It acts there on both bodies.
    #[inline]
    pub fn along(&self, direction: DVec3) -> Coordinate {
        let direction = self.direction(0, direction);
        let jacobians =
            [Jacobian::along(-direction, self.arms[0] + self.gap), Jacobian::along(direction, self.arms[1])];
        Coordinate { value: direction.dot(self.gap), jacobians, rate: 0.0 }
    }

    /// Holds the origins together, with a row for each axis of the world.
    #[inline]
    pub fn pin(&self, sink: &mut Sink) {
        for (&axis, error) in DVec3::AXES[..self.dimensions].iter().zip(self.gap.to_array()) {
            let jacobians = [Jacobian::along(-axis, self.arms[0]), Jacobian::along(axis, self.arms[1])];
            sink.emit(error, 0.0, &jacobians, Bound::Equal);
        }
    }

    /// The last frame's rotation against the first, the shorter way round.
    fn relative(&self) -> DQuat {
        let turn = self.rotations[0].conjugate() * self.rotations[1];
        if turn.w < 0.0 { -turn } else { turn }
    }

    /// Stops all turning. In 3D the rows are twice the vector part of the relative quaternion.
    pub fn lock(&self, sink: &mut Sink) {
        if self.dimensions == 2 {
            return sink.row(self.twist().from(0.0, sink.lever), Bound::Equal);
        }
        let turn = self.relative();
        for axis in 0..3 {
            let arms = [0, 1].map(|end| self.direction(end, DVec3::AXES[(axis + 1) % 3]) * sink.lever);
            let about = self.direction(0, DVec3::AXES[axis] * turn.w + turn.xyz().cross(DVec3::AXES[axis]));
            sink.row(Coordinate::about(2.0 * turn.xyz()[axis], about, arms).from(0.0, sink.lever), Bound::Equal);
        }
    }

    /// The angle about the z axes. In 3D it lies within half a turn of zero, and is what is left once the shortest swing has
    /// brought them into line: q̇ = (z₁ + z₂)·(ω₂ − ω₁) / (1 + z₁·z₂).
    #[inline]
    pub fn twist(&self) -> Coordinate {
        /// Axes that point apart have no twist. The divisor stays above this.
        const LEAST: f64 = 1e-6;
        if self.dimensions == 2 {
            return Coordinate::about(self.angle, DVec3::Z, [DVec3::ZERO; 2]);
        }
        let (turn, [first, last]) = (self.relative(), [0, 1].map(|end| self.direction(end, DVec3::Z)));
        let axis = (first + last) / (1.0 + first.dot(last)).max(LEAST);
        Coordinate::about(2.0 * libm::atan2(turn.z, turn.w), axis, [DVec3::ZERO; 2])
    }
}
