//! Which bodies may meet, and where they touch: the filter, the broad phase and the narrow phase.

mod crowding;
mod filter;
mod grid;
mod narrow_phase;
mod neighbours;
mod parts;
mod pins;
#[cfg(test)]
mod tests;

pub use crowding::overcrowding;
pub use filter::{
    Interaction, Response, any_can_meet, blocking_surfaces, ignores_itself, interaction, is_solid, response,
    why_they_pass,
};
pub use impel_geometry::Bounds;
pub use narrow_phase::{Second, closed_form, contact_points};
pub use neighbours::Neighbours;
pub use parts::Pairings;
pub use pins::{find_joined, find_pins};

pub use crate::state::BodyTree;
