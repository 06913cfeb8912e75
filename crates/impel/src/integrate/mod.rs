//! The steppers.

pub mod adaptive;
mod coupling;
pub mod damping;
mod dynamics;
pub mod fused;
pub mod hermite;
pub mod lookout;
pub mod pace;
pub mod radau;
pub mod reach;
mod resist;
pub mod verlet;

pub use dynamics::{Dynamics, apply_rates, split_rates};
use glam::DVec3;

/// The smooth paths that an adaptive step proposes. Times count from the step's start.
pub trait Paths {
    /// The step's length.
    fn length(&self) -> f64;

    /// A body's position, velocity and acceleration, whether it is free, fixed or driven.
    fn motion(&self, row: usize, after: f64) -> [DVec3; 3];

    /// A bound on how fast that body's acceleration changes during the step.
    fn jerk_bound(&self, row: usize) -> f64;
}
