//! Which bodies may meet, and where they touch: the filter, the broad phase and the narrow phase.

mod crowding;
mod grid;
mod meeting;
mod narrow_phase;
mod neighbours;
#[cfg(test)]
mod tests;
mod tree;

pub use crowding::overcrowding;
pub use meeting::{any_can_meet, meeting};
pub use narrow_phase::{Second, contact_points};
pub use neighbours::Neighbours;
pub use tree::{BodyTree, Bounds};
