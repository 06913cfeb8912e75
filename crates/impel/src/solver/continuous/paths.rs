//! Where each body is, and how it is turned, at any moment of a step.

use glam::{DQuat, DVec3};
use impel_geometry::{Placed, PrincipalAxes, Shape};

use crate::solver::Twist;
use crate::state::{Bodies, Column, Mobility, Paths};

/// Motion at a steady acceleration, from some time after the step's start.
#[derive(Clone, Copy, Debug, Default)]
pub struct Parabola {
    pub since: f64,
    pub position: DVec3,
    pub velocity: DVec3,
    pub acceleration: DVec3,
}

impl Parabola {
    /// A bound on how far it leads within `time` of its start.
    pub fn travel(&self, time: f64) -> f64 {
        (self.velocity.length() + 0.5 * self.acceleration.length() * time) * time
    }
}

/// The paths of a Verlet or Euler step.
#[derive(Debug, Default)]
pub struct Parabolas {
    pub length: f64,
    pub list: Vec<Parabola>,
}

impl Paths for Parabolas {
    fn length(&self) -> f64 {
        self.length
    }

    #[inline]
    fn motion(&self, body: usize, after: f64) -> [DVec3; 3] {
        let Parabola { since, position, velocity, acceleration } = self.list[body];
        let time = after - since;
        [position + (velocity + acceleration * (0.5 * time)) * time, velocity + acceleration * time, acceleration]
    }

    fn jerk_bound(&self, _body: usize) -> f64 {
        0.0
    }
}

/// Turning under a steady torque, from some time after the step's start.
#[derive(Clone, Copy, Debug)]
pub struct Turn {
    pub since: f64,
    pub shape: Shape,
    /// A ball's is not followed, since it touches the same however it is turned.
    pub rotation: DQuat,
    pub spin: DVec3,
    /// The angular acceleration that the torque gives.
    pub spin_up: DVec3,
    moments: DVec3,
    axes: PrincipalAxes,
}

impl Turn {
    /// That of a point.
    pub const NONE: Self = Self {
        since: 0.0,
        shape: Shape::POINT,
        rotation: DQuat::IDENTITY,
        spin: DVec3::ZERO,
        spin_up: DVec3::ZERO,
        moments: DVec3::ZERO,
        axes: PrincipalAxes::OWN,
    };

    pub fn of(dimensions: usize, bodies: &Bodies, body: usize) -> Self {
        let (shape, spin) = (bodies.shape(body), bodies.vector(Column::SPIN, body));
        let mut turn = Self { shape, spin, ..Self::NONE };
        if !shape.is_round() {
            turn.rotation = bodies.orientation(dimensions, body);
            if bodies.roster.mobility[body] == Mobility::Free {
                (turn.moments, turn.axes) = (bodies.moments(dimensions, body), bodies.principal_axes(body));
            }
        }
        turn
    }
}

/// A body at one moment of a step.
#[derive(Clone, Copy, Debug)]
pub struct Moving {
    pub placed: Placed,
    pub twist: Twist,
    pub acceleration: DVec3,
    /// The angular acceleration of its outline.
    pub spin_up: DVec3,
}

impl Moving {
    #[inline]
    pub fn on(paths: &dyn Paths, turns: &[Turn], body: usize, after: f64) -> Self {
        let ([position, linear, acceleration], turn) = (paths.motion(body, after), &turns[body]);
        let (rotation, angular) = match turn.shape {
            shape if !shape.is_round() && after > turn.since => {
                let (time, half) = (after - turn.since, turn.spin_up * (0.5 * (after - turn.since)));
                let (rotation, spin) = turn.axes.turn_freely(turn.moments, turn.rotation, turn.spin + half, time);
                (rotation, spin + half)
            }
            _ => (turn.rotation, turn.spin),
        };
        Self {
            placed: Placed { shape: turn.shape, position, rotation },
            twist: Twist { linear, angular },
            acceleration,
            spin_up: turn.spin_up,
        }
    }

    /// The spin that moves its outline, which a ball's does not.
    #[inline]
    pub fn tumble(&self) -> DVec3 {
        if self.placed.shape.is_round() { DVec3::ZERO } else { self.twist.angular }
    }

    /// What its torque adds to the acceleration of its outline at a point.
    #[inline]
    pub fn spin_up_at(&self, point: DVec3) -> DVec3 {
        self.spin_up.cross(point - self.placed.position)
    }

    /// The velocity of its outline at a point.
    #[inline]
    pub fn velocity_at(&self, point: DVec3) -> DVec3 {
        self.twist.linear + self.tumble().cross(point - self.placed.position)
    }
}
