//! What `[[input]]` tables compile into.

use glam::DVec3;

use super::{Column, Members};

/// One `[[input]]`: what a person or a program did at one moment.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Gesture {
    pub t: f64,
    pub mouse: Option<DVec3>,
    pub mouse_down: Option<bool>,
    /// `Some(None)` lets go.
    pub grab: Option<Option<Members>>,
    /// The time by which a grabbed body's spring lags, 1/ω.
    pub grab_lag: Option<f64>,
    /// Each param's index in the model, and its components.
    pub params: Vec<(usize, Vec<f64>)>,
    pub action: Option<Action>,
}

impl Gesture {
    /// `grab_lag` until an input gives one. A live grab asks for this much of each second of playback, since a hand
    /// moves at the same pace whatever the scene's unit of time.
    pub const GRAB_LAG: f64 = 0.02;
}

/// What an input does to bodies: a rule's actions, with plain numbers.
#[derive(Clone, Debug, PartialEq)]
pub struct Action {
    pub bodies: Members,
    /// Whether that group gains a member, which alone is then acted on.
    pub spawn: bool,
    pub set: Vec<Change>,
    pub impulse: Option<DVec3>,
    pub remove: bool,
}

impl Action {
    /// One that does nothing to these bodies.
    pub fn on(bodies: Members) -> Self {
        Self { bodies, spawn: false, set: Vec::new(), impulse: None, remove: false }
    }
}

/// One key of an input's `set`.
#[derive(Clone, Debug, PartialEq)]
pub struct Change {
    pub name: String,
    /// As in a rule's [`Assignment`](super::Assignment).
    pub columns: Vec<Column>,
    pub values: Vec<f64>,
}
