//! The six-part vectors of rigid motion.

use std::ops::{Add, Mul, Sub};

use glam::DVec3;

use crate::state::{Bodies, Column};

/// A spin and a velocity; or anything else with those six parts, such as a Jacobian or a momentum.
///
/// In this order, the four parts that a 2D body or a point mass uses lie together.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
#[repr(C)]
pub struct Twist {
    pub angular: DVec3,
    pub linear: DVec3,
}

impl Twist {
    #[inline]
    pub fn of(bodies: &Bodies, body: usize) -> Self {
        Self { linear: bodies.vector(Column::VELOCITY, body), angular: bodies.vector(Column::SPIN, body) }
    }

    /// The velocity of the point at an arm from the centre.
    #[inline]
    pub fn at(&self, arm: DVec3) -> DVec3 {
        self.linear + self.angular.cross(arm)
    }

    /// Unless `tilts`, it leaves out the spin about x and y.
    #[inline(always)]
    pub fn dot(&self, other: &Self, tilts: bool) -> f64 {
        let (a, b) = (self, other);
        let mut lanes =
            [a.angular.z * b.angular.z + a.linear.y * b.linear.y, a.linear.x * b.linear.x + a.linear.z * b.linear.z];
        if tilts {
            lanes = [lanes[0] + a.angular.x * b.angular.x, lanes[1] + a.angular.y * b.angular.y];
        }
        lanes[0] + lanes[1]
    }

    /// Likewise.
    #[inline(always)]
    pub fn add_scaled(&mut self, other: &Self, scale: f64, tilts: bool) {
        self.angular.z += other.angular.z * scale;
        self.linear += other.linear * scale;
        if tilts {
            self.angular.x += other.angular.x * scale;
            self.angular.y += other.angular.y * scale;
        }
    }
}

impl Add for Twist {
    type Output = Self;

    #[inline]
    fn add(self, other: Self) -> Self {
        Self { angular: self.angular + other.angular, linear: self.linear + other.linear }
    }
}

impl Sub for Twist {
    type Output = Self;

    #[inline]
    fn sub(self, other: Self) -> Self {
        Self { angular: self.angular - other.angular, linear: self.linear - other.linear }
    }
}

impl Mul<f64> for Twist {
    type Output = Self;

    #[inline]
    fn mul(self, scale: f64) -> Self {
        Self { angular: self.angular * scale, linear: self.linear * scale }
    }
}
