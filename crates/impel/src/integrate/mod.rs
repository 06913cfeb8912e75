//! The steppers.

pub mod adaptive;
mod coupling;
pub mod damping;
mod dynamics;
pub mod fused;
pub mod hermite;
pub mod lookout;
mod packing;
pub mod radau;
pub mod reach;
pub mod resist;
pub mod stalls;
pub mod step_control;
pub mod verlet;

pub use dynamics::{Dynamics, apply_rates, split_rates};
