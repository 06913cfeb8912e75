//! Where the bodies are between the two ends of a step.

use glam::DVec3;

/// The smooth paths that an adaptive step proposes. Times count from the step's start.
pub trait Paths {
    /// The step's length.
    fn length(&self) -> f64;

    /// A body's position, velocity and acceleration, whether it is free, fixed or driven.
    fn motion(&self, body: usize, after: f64) -> [DVec3; 3];

    /// A bound on how fast that body's acceleration changes during the step.
    fn jerk_bound(&self, body: usize) -> f64;
}
