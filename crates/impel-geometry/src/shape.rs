//! The shapes of bodies.

use glam::{DQuat, DVec3};

/// A body's shape, about its centre and in its own axes.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Shape {
    /// A point is a ball of radius zero.
    Ball {
        radius: f64,
    },
    Cuboid {
        half: DVec3,
    },
}

impl Shape {
    /// How far it reaches from its centre.
    #[inline]
    pub fn bounding_radius(&self) -> f64 {
        match *self {
            Self::Ball { radius } => radius,
            Self::Cuboid { half } => half.length_squared().sqrt(),
        }
    }

    /// That of the largest ball inside it. A box of a 2D scene has no depth to count.
    #[inline]
    pub fn inner_radius(&self) -> f64 {
        match *self {
            Self::Ball { radius } => radius,
            Self::Cuboid { half } if half.z > 0.0 => half.min_element(),
            Self::Cuboid { half } => half.x.min(half.y),
        }
    }

    #[inline]
    pub fn is_point(&self) -> bool {
        *self == Self::Ball { radius: 0.0 }
    }
}

/// A shape in the world.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Placed {
    pub shape: Shape,
    pub position: DVec3,
    pub rotation: DQuat,
}

impl Placed {
    /// How far it reaches from its centre along a unit vector.
    #[inline]
    pub fn extent(&self, direction: DVec3) -> f64 {
        match self.shape {
            Shape::Ball { radius } => radius,
            Shape::Cuboid { half } => (self.rotation.conjugate() * direction).abs().dot(half),
        }
    }
}
