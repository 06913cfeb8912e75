//! What is prescribed rather than simulated: paths, keys, animated params and rates.

use super::{Column, Formula, Members};

/// The `path` or `keys` of some bodies.
#[derive(Clone, Debug)]
pub struct Drive {
    pub bodies: Members,
    pub course: Course,
}

/// Where a driven body goes.
#[derive(Clone, Debug)]
pub enum Course {
    /// The position: an output for each axis.
    Path(Formula),
    /// Each has three components. An angle is a rotation vector, which in 2D lies along z. What has no keys stays as
    /// it starts.
    Keys { position: Option<Keys>, angle: Option<Keys> },
}

/// Values at given times. They hold still before the first and after the last.
#[derive(Clone, Debug)]
pub struct Keys {
    /// At least one, strictly increasing.
    pub times: Vec<f64>,
    /// For each time. Components that are not needed are zero.
    pub values: Vec<glam::DVec3>,
    pub ease: Ease,
}

/// How a value gets from key to key.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Ease {
    /// Smoothstep: at rest on every key.
    #[default]
    Smooth,
    /// Flows through the keys, and is at rest on the first and the last.
    Spline,
    Linear,
}

/// A param with `keys`.
#[derive(Clone, Debug)]
pub struct Animation {
    /// The param's index in the model.
    pub param: usize,
    /// How many components it has.
    pub width: usize,
    pub keys: Keys,
    /// The greatest length among its values.
    pub largest: f64,
}

/// One key of a group's `rates`.
#[derive(Clone, Debug)]
pub struct Rate {
    pub group: u32,
    /// The mass or a var.
    pub column: Column,
    /// One output.
    pub formula: Formula,
}
