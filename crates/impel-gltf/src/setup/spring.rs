//! The settings of a VRM spring bone, in VRM's own terms.

use glam::{DQuat, DVec3};

/// How one bone swings. Lengths are in metres.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Spring {
    /// Metres a second: each frame moves its tail this fast along its direction at rest.
    pub stiffness: f64,
    /// The share of its tail's speed that each frame takes.
    pub drag_force: f64,
    /// Metres a second: each frame moves its tail this fast along `gravity_dir`.
    pub gravity_power: f64,
    /// Along the model's axes.
    pub gravity_dir: DVec3,
    /// Of the ball at its tail.
    pub hit_radius: f64,
    /// Where it may point.
    pub limit: Option<Limit>,
}

impl Default for Spring {
    fn default() -> Self {
        Self {
            stiffness: 1.0,
            drag_force: 0.5,
            gravity_power: 0.0,
            gravity_dir: DVec3::NEG_Y,
            hit_radius: 0.0,
            limit: None,
        }
    }
}

/// A limit of `VRMC_springBone_limit`.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Limit {
    /// Its shape, about its own y axis.
    pub range: Range,
    /// From the way that it lies when its y axis is turned onto the bone by the shortest way. Of any length but 0.
    pub rotation: DQuat,
}

/// The directions that a limit allows. Angles are in radians, to either side of its y axis.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Range {
    /// Up to π.
    Cone(f64),
    /// With no yaw, it is a hinge.
    Spherical {
        /// About x, up to π.
        pitch: f64,
        /// Toward x, up to π/2.
        yaw: f64,
    },
}
