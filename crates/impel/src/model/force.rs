//! What `[[force]]` tables compile into.

use super::{Formula, Paint, Selection};

/// One `[[force]]`.
#[derive(Clone, Debug)]
pub struct Force {
    /// `force1`, … if the scene gives none.
    pub name: String,
    pub on: Selection,
    /// `where`: one output, a condition.
    pub region: Option<Formula>,
    pub color: Option<Paint>,
    pub kind: ForceKind,
    /// Three outputs, in world axes: its `torque`, that of its force about the centre, or that of its potential.
    pub torque: Option<Formula>,
}

/// A force's `type`, with the keys of that type.
#[derive(Clone, Debug)]
pub enum ForceKind {
    /// An output for each axis.
    Force(Formula),
    /// An output for each axis.
    Acceleration(Formula),
    /// One output.
    Potential(Formula),
    Drag(Drag),
    Gravitation(Gravitation),
    Pair(Pair),
}

/// F = −(b + c·|u|)·u, with u = v − w.
#[derive(Clone, Debug)]
pub struct Drag {
    /// b
    pub linear: Option<Formula>,
    /// c
    pub quadratic: Option<Formula>,
    /// w: an output for each axis.
    pub flow: Option<Formula>,
}

/// U = −G·m₁·m₂ / √(r² + ε²)
#[derive(Clone, Debug)]
pub struct Gravitation {
    /// G, from the params.
    pub constant: Formula,
    /// ε
    pub softening: f64,
    /// The force's `on` if the scene gives none.
    pub sources: Selection,
    pub method: Method,
    /// The multipole method's median relative force error.
    pub accuracy: f64,
}

/// How gravitation is summed.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Method {
    Auto,
    Direct,
    Multipole,
}

/// A central force between every two bodies.
#[derive(Clone, Debug)]
pub struct Pair {
    /// One output: the potential, or the force that pushes apart.
    pub formula: Formula,
    pub is_potential: bool,
    pub cutoff: Option<f64>,
}
