//! Where an expression stops being smooth, as signed functions whose zeros can be searched for.

use std::f64::consts::PI;

use super::{Graph, Node, Op, Term, Variable};

/// How a comparison's `difference` stands to zero where it holds. `a > b` is read as `b < a`, and `a != b` as
/// `not a == b`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Relation {
    /// It is negative.
    Less,
    /// It is negative or zero.
    LessOrEqual,
    /// It is zero.
    Equal,
}

impl Relation {
    /// Whether a comparison with this difference holds.
    pub fn holds(self, difference: f64) -> bool {
        match self {
            Self::Less => difference < 0.0,
            Self::LessOrEqual => difference <= 0.0,
            Self::Equal => difference == 0.0,
        }
    }
}

/// One comparison within an expression.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Comparison {
    /// The comparison itself, for [`Graph::replace`].
    pub node: Node,
    /// Its left side less its right.
    pub difference: Node,
    /// Where it holds.
    pub relation: Relation,
}

/// A place where a value may jump or kink.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Switch {
    /// Changes sign at that place.
    pub function: Node,
    /// Whether the value itself may jump, and not just its slope.
    pub jumps: bool,
}

impl<I: Variable> Graph<I> {
    /// Every comparison within a node, inner ones first. It can change only where one of their differences is zero.
    pub fn comparisons(&mut self, condition: Node) -> Vec<Comparison> {
        self.reachable(&[condition]).into_iter().filter_map(|node| self.comparison(node)).collect()
    }

    /// The places where the roots are not smooth, from comparisons, `abs`, `sign`, `min`, `max`, `floor`, `ceil`,
    /// `round`, `mod` and `atan2`.
    pub fn switches(&mut self, roots: &[Node]) -> Vec<Switch> {
        let mut switches: Vec<Switch> =
            self.reachable(roots).into_iter().filter_map(|node| self.switch(node)).collect();
        switches.retain(|switch| self.as_constant(switch.function).is_none());
        switches.sort_by_key(|switch| (switch.function, !switch.jumps));
        switches.dedup_by_key(|switch| switch.function);
        switches
    }

    fn comparison(&mut self, node: Node) -> Option<Comparison> {
        let Term::Apply { op, operands: [a, b, _], .. } = self.term(node) else { return None };
        let relation = match op {
            Op::Less => Relation::Less,
            Op::LessOrEqual => Relation::LessOrEqual,
            Op::Equal => Relation::Equal,
            _ => return None,
        };
        Some(Comparison { node, difference: self.sub(a, b), relation })
    }

    fn switch(&mut self, node: Node) -> Option<Switch> {
        let Term::Apply { op, operands: [a, b, _], .. } = self.term(node) else { return None };
        let function = match op {
            Op::Abs | Op::Sign | Op::Atan2 => a,
            Op::Min | Op::Max | Op::Less | Op::LessOrEqual | Op::Equal => self.sub(a, b),
            Op::Floor | Op::Ceil | Op::Round | Op::Mod => {
                let steps = if op == Op::Mod { self.div(a, b) } else { a };
                let phase = self.scale(PI, steps);
                if op == Op::Round { self.cos(phase) } else { self.sin(phase) }
            }
            _ => return None,
        };
        Some(Switch { function, jumps: !matches!(op, Op::Abs | Op::Min | Op::Max) })
    }
}
