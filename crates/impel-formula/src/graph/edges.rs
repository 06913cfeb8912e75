//! Where an expression stops being smooth, as signed functions whose zeros can be searched for.

use std::collections::{HashMap, HashSet};
use std::f64::consts::PI;

use super::{Graph, Node, Op, Term, Variable, Visited};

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
    /// The same but for round-off, with a sign that changes at the very number where the value does.
    pub side: Node,
    /// Whether the value itself may jump, and not just its slope.
    pub jumps: bool,
}

impl<I: Variable> Graph<I> {
    /// Every comparison within a node, inner ones first. It can change only where one of their differences is zero.
    pub fn comparisons(&mut self, condition: Node) -> Vec<Comparison> {
        self.reachable(&[condition]).into_iter().filter_map(|node| self.comparison(node)).collect()
    }

    /// Each quantity that a condition compares with a number, and the least value at which that comparison is no longer as it
    /// is below. None unless the condition is made of such comparisons alone, with `and`, `or` and `not`.
    pub fn thresholds(&self, condition: Node) -> Option<Vec<(Node, f64)>> {
        let (mut waiting, mut seen, mut found) = (vec![condition], HashSet::new(), Vec::new());
        while let Some(node) = waiting.pop() {
            match self.term(node) {
                _ if !seen.insert(node) => {}
                Term::Apply { op: Op::And | Op::Or | Op::Not, operands: [a, b, _], .. } => waiting.extend([a, b]),
                Term::Apply { op: op @ (Op::Less | Op::LessOrEqual | Op::Equal), operands: [a, b, _], .. } => {
                    let against =
                        |quantity, number| Some((quantity, self.as_constant(number).filter(|n| n.is_finite())?));
                    let (quantity, number) = against(a, b).or_else(|| against(b, a))?;
                    let changes_on_it = (op == Op::Less) == (quantity == a);
                    found.extend((changes_on_it || op == Op::Equal).then_some((quantity, number)));
                    found.extend((!changes_on_it || op == Op::Equal).then_some((quantity, number.next_up())));
                }
                _ => return None,
            }
        }
        Some(found)
    }

    /// The places where the roots are not smooth, from comparisons, `abs`, `sign`, `min`, `max`, `floor`, `ceil`,
    /// `round`, `mod` and `atan2`.
    pub fn switches(&mut self, roots: &[Node]) -> Vec<Switch> {
        let mut switches: Vec<Switch> =
            self.reachable(roots).into_iter().filter_map(|node| self.switch(node)).collect();
        switches.retain(|switch| self.as_constant(switch.function).is_none());
        switches.sort_by_key(|switch| (switch.side, !switch.jumps));
        switches.dedup_by_key(|switch| switch.side);
        switches
    }

    /// For each switch, the condition that the roots depend on it: that it lies in no branch which an `if` that stays as it is
    /// leaves aside. `varies` tells the inputs that do not stay.
    pub fn in_use(&mut self, roots: &[Node], switches: &[Switch], mut varies: impl FnMut(I) -> bool) -> Vec<Node> {
        let (order, [never, always]) = (self.reachable(roots), [0.0, 1.0].map(|value| self.constant(value)));
        let mut varying = HashSet::new();
        for &node in &order {
            let follows = self.term(node).operands().iter().any(|operand| varying.contains(operand));
            varying.extend((follows || self.as_input(node).is_some_and(&mut varies)).then_some(node));
        }
        let (mut used, mut by_side): (HashMap<_, _>, _) =
            (roots.iter().map(|&root| (root, always)).collect(), HashMap::new());
        for &node in order.iter().rev() {
            let (term, is_used) = (self.term(node), used[&node]);
            let mut uses = [is_used; 3];
            if let Term::Apply { op: Op::Select, operands: [condition, ..], .. } = term
                && !varying.contains(&condition)
            {
                let opposite = self.not(condition);
                (uses[1], uses[2]) = (self.and(is_used, condition), self.and(is_used, opposite));
            }
            let operands = term.operands().iter().copied().zip(uses).map(|(operand, when)| (false, operand, when));
            for (is_side, key, when) in operands.chain(self.switch(node).map(|switch| (true, switch.side, is_used))) {
                let known = if is_side { &mut by_side } else { &mut used }.entry(key).or_insert(never);
                *known = if *known == when { when } else { self.or(*known, when) };
            }
        }
        switches.iter().map(|switch| by_side.get(&switch.side).copied().unwrap_or(always)).collect()
    }

    /// The switches of one root, knowing that a comparison makes no jump if both of its outcomes plainly give the same value
    /// where its two sides are equal, as in `if(r < s, k*(s - r)^2, 0)`.
    pub fn switches_of_value(&mut self, root: Node) -> Vec<Switch> {
        /// Each comparison takes a copy of the whole expression.
        const MOST: usize = 64;
        let mut switches = self.switches(&[root]);
        let count = switches.len();
        for switch in switches.iter_mut().filter(|switch| switch.jumps && count <= MOST) {
            let mut own = self.reachable(&[root]);
            own.retain(|&node| self.switch(node).is_some_and(|other| other.jumps && other.side == switch.side));
            if let [node] = own[..]
                && let Term::Apply { op: Op::Less | Op::LessOrEqual, operands: [a, b, _], .. } = self.term(node)
            {
                switch.jumps = ![[a, b], [b, a]].into_iter().any(|[from, to]| {
                    let [holds, fails] = [1.0, 0.0].map(|outcome| {
                        let outcome = self.constant(outcome);
                        let with = |_: &mut Self, old| (old == node).then_some(outcome).or((old == from).then_some(to));
                        let value = self.replace(&[root], with)[0];
                        self.cancelled(value)
                    });
                    holds == fails
                });
            }
        }
        switches
    }

    /// A node without the terms that cancel: a − a, a/a, and what is multiplied by zero.
    fn cancelled(&mut self, root: Node) -> Node {
        let (mut copies, [zero, one]) = (Visited::new(), [0.0, 1.0].map(|value| self.constant(value)));
        for node in self.reachable(&[root]) {
            let copy = self.rebuild(None, self.term(node), &copies);
            let is_zero = |node| self.as_constant(node) == Some(0.0);
            let simpler = match self.term(copy) {
                Term::Apply { op: Op::Sub, operands: [a, b, _], .. } if a == b => zero,
                Term::Apply { op: Op::Div, operands: [a, b, _], .. } if a == b => one,
                Term::Apply { op: Op::Mul, operands: [a, b, _], .. } if is_zero(a) || is_zero(b) => zero,
                Term::Apply { op: Op::Div, operands: [a, ..], .. } if is_zero(a) => zero,
                Term::Apply { op: Op::Add, operands: [a, b, _], .. } if is_zero(a) || is_zero(b) => {
                    if is_zero(a) {
                        b
                    } else {
                        a
                    }
                }
                _ if is_zero(copy) => zero,
                _ => copy,
            };
            copies.push(node, simpler);
        }
        copies.get(root)
    }

    /// Smooth switches that between them hold the place of this one, whose function may have corners from `min` and `max`.
    pub fn faces(&mut self, switch: Switch) -> Vec<Switch> {
        /// Each level of nesting doubles them.
        const MOST: usize = 64;
        let (mut waiting, mut faces) = (vec![switch], Vec::new());
        while let Some(face) = waiting.pop() {
            let is_corner = |&node: &Node| matches!(self.term(node), Term::Apply { op: Op::Min | Op::Max, .. });
            let can_split = face.side == face.function && faces.len() + waiting.len() < MOST;
            let Some(corner) = self.reachable(&[face.side]).into_iter().rfind(is_corner).filter(|_| can_split) else {
                faces.extend(self.as_constant(face.side).is_none().then_some(face));
                continue;
            };
            for &branch in self.term(corner).operands() {
                let side = self.replace(&[face.side], |_, node| (node == corner).then_some(branch))[0];
                waiting.push(Switch { function: side, side, ..face });
            }
        }
        faces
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
        let (function, side) = match op {
            Op::Abs | Op::Sign | Op::Atan2 => (a, a),
            Op::Min | Op::Max | Op::Less | Op::LessOrEqual | Op::Equal => (self.sub(a, b), self.sub(a, b)),
            Op::Floor | Op::Round => self.staircase(op, a, node),
            Op::Ceil => {
                let one = self.constant(1.0);
                let below = self.sub(node, one);
                self.staircase(op, a, below)
            }
            Op::Mod => {
                let taken = self.sub(a, node);
                let (steps, whole) = (self.div(a, b), self.div(taken, b));
                let whole = self.apply(Op::Round, &[whole]);
                self.staircase(op, steps, whole)
            }
            _ => return None,
        };
        Some(Switch { function, side, jumps: !matches!(op, Op::Abs | Op::Min | Op::Max) })
    }

    /// A wave that is zero at each step, and that wave with the sign (−1)^`stair`.
    fn staircase(&mut self, op: Op, steps: Node, stair: Node) -> (Node, Node) {
        let phase = self.scale(PI, steps);
        let wave = if op == Op::Round { self.cos(phase) } else { self.sin(phase) };
        let (size, least, half) = (self.abs(wave), self.constant(f64::MIN_POSITIVE), self.scale(0.5, stair));
        let (above, is_even) = (self.max(size, least), self.is_whole(half));
        let below = self.neg(above);
        (wave, self.select(is_even, above, below))
    }
}
