//! Shapes and surfaces, and where they touch: geometry alone, with no dynamics.
//!
//! A 2D scene lies in the plane z = 0 and turns about z. Its boxes have no depth.
//!
//! To add a convex shape, write its file in `shape/`, and give it a core in `pairs/core.rs`. Pairs, lines and terrain follow
//! from the core; planes, walls, seams, bounds and mass properties from the `Convex` trait.

#![allow(missing_docs, reason = "internal")]

mod bounds;
mod contact_point;
mod pairs;
mod rotation;
mod seam;
mod shape;
mod surface;
#[cfg(test)]
mod tests;
mod wedge;

pub use bounds::Bounds;
pub use contact_point::{ContactPoint, MOST_PIECES};
pub use pairs::{apart, between, has_sole_contact};
pub use rotation::{PrincipalAxes, is_round, turn_freely};
pub use seam::{Seams, Solid};
pub use shape::{Flaw, MOST_SIDES, Outline, Placed, Shape, Stored};
pub use surface::{SurfaceShape, Terrain, against, against_from, clearance, half_spaces, may_reach, shows_all, slabs};

/// Relative to the lengths in a calculation: what is smaller than this is taken for round-off.
const ROUND_OFF: f64 = 1e-13;
