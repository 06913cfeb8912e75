//! What happens at an instant: conditions that turn, cliffs that are met, rules that fire, and bodies that merge.

mod action;
mod agenda;
mod cliff;
mod condition;
mod ladder;
mod merge;
mod rules;
mod search;
pub mod substep;
mod watch;

pub use action::{act, act_but_for_removal};
pub use agenda::{Agenda, Firing, LISTED};
pub use cliff::Cliffs;
pub use condition::Precision;
pub use merge::merge;
pub use rules::{Firings, Rules, touches};
pub use search::Search;
pub use watch::{FEW_PAIRED, Watches};
