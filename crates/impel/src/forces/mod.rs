//! The force laws, a file for each, and their sum.

mod bulk;
mod catalogue;
mod cliff;
mod closure;
mod dashpot;
mod drag;
pub mod flex;
mod formula;
mod grab;
mod gravitation;
pub mod joint_spring;
mod law;
mod pair;
pub mod spring;
mod sum;
mod term;
mod weight;

pub use bulk::{Accuracy, Bulk, contains, count, without};
pub use cliff::{cliff_edges, cliff_energy, is_cliff, place_of};
pub use closure::Closure;
pub use dashpot::Dashpot;
pub use drag::Resistance;
pub use law::{Accelerations, BodyRanges, Law, add, axes, clear};
pub use pair::{Members as PairMembers, between_positions};
pub use sum::{Drags, Forces};
pub use term::{Cause, SHARE, Term, Variation, clip, intersect, power};
