//! What `[[rule]]` tables compile into.

use super::{Column, Formula, Selection, Target};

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
