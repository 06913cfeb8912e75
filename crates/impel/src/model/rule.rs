//! What `[[rule]]` and `[[input]]` tables compile into.

use glam::DVec3;

use super::{Formula, Members, Selection, Target};
use crate::state::Column;

/// One `[[rule]]`. Its formulas number their random draws together, so a `let` draws once for each firing.
#[derive(Clone, Debug)]
pub struct Rule {
    /// `rule1`, … if the scene gives none.
    pub name: String,
    /// Whether the scene names it, so that the summary lists its firings.
    pub named: bool,
    /// None if the scene gives no `on`.
    pub on: Option<Selection>,
    /// `where`: one output, a condition.
    pub guard: Option<Formula>,
    pub trigger: Trigger,
    pub set: Vec<Assignment>,
    /// An output for each axis.
    pub impulse: Option<Formula>,
    /// The group that gains a member.
    pub spawn: Option<u32>,
    pub remove: bool,
    pub stop: bool,
}

/// What makes a rule fire.
#[derive(Clone, Debug)]
pub enum Trigger {
    /// One output, a condition.
    When(Formula),
    Touches(Target),
    At(f64),
    Every(f64),
    Click,
}

/// One key of a rule's `set`.
#[derive(Clone, Debug)]
pub struct Assignment {
    /// The column that each output goes to. A 3D `angle` has three outputs, a rotation vector, and the four columns of
    /// `Column::ORIENTATION`.
    pub columns: Vec<Column>,
    pub value: Formula,
}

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
    /// `push` and `impulse`: momentum given to each of these bodies.
    pub push: Option<(Members, DVec3)>,
}

impl Gesture {
    /// `grab_lag` until an input gives one. A live grab asks for this much of each second of playback, since a hand
    /// moves at the same pace whatever the scene's unit of time.
    pub const GRAB_LAG: f64 = 0.02;
}
