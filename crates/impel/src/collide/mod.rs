//! Which bodies may meet, and where they touch: the filter, the broad phase and the narrow phase.

mod crowding;
mod grid;
mod meeting;
#[allow(dead_code, reason = "for the wide kernel")]
mod narrow_phase;
mod neighbours;
#[cfg(test)]
mod tests;
mod tree;

pub use crowding::overcrowding;
pub use meeting::{any_can_meet, meeting};
#[allow(unused_imports, reason = "for the wide kernel")]
pub use narrow_phase::{Second, contact_points};
pub use neighbours::Neighbours;
pub use tree::{BodyTree, Bounds};
