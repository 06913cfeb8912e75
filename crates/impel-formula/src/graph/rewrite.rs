//! Copies expressions, with parts replaced.

use super::{Graph, Node, Op, Term, Variable, Visited};
use crate::Program;

/// Powers up to this are multiplied out. The rounding error grows with the exponent.
const LARGEST_EXPANDED_POWER: f64 = 16.0;

impl<I: Variable> Graph<I> {
    /// The roots, with each input for which `with` gives a node replaced by it.
    pub fn substitute(&mut self, roots: &[Node], mut with: impl FnMut(&mut Self, I) -> Option<Node>) -> Vec<Node> {
        self.replace(roots, |graph, node| graph.as_input(node).and_then(|input| with(graph, input)))
    }

    /// The roots, with each node for which `with` gives another replaced by it. It is asked about the original nodes.
    pub fn replace(&mut self, roots: &[Node], mut with: impl FnMut(&mut Self, Node) -> Option<Node>) -> Vec<Node> {
        let mut copies = Visited::new();
        for node in self.reachable(roots) {
            let copy = with(self, node).unwrap_or_else(|| self.rebuild(None, self.term(node), &copies));
            copies.push(node, copy);
        }
        roots.iter().map(|&root| copies.get(root)).collect()
    }

    /// A program's outputs, as nodes of this graph.
    pub fn import(&mut self, program: &Program<I>) -> Vec<Node> {
        let (source, roots) = program.source();
        self.copy_from(source, roots)
    }

    /// Another graph's nodes, as nodes of this one.
    pub fn copy_from(&mut self, source: &Self, roots: &[Node]) -> Vec<Node> {
        let mut copies = Visited::new();
        for node in source.reachable(roots) {
            let copy = self.rebuild(Some(source), source.term(node), &copies);
            copies.push(node, copy);
        }
        roots.iter().map(|&root| copies.get(root)).collect()
    }

    /// The roots, with small whole and half powers turned into products and square roots.
    pub(crate) fn expand_powers(&mut self, roots: &[Node]) -> Vec<Node> {
        let mut copies = Visited::new();
        for node in self.reachable(roots) {
            let term = self.term(node);
            let product = match term {
                Term::Apply { op: Op::Pow, operands: [base, exponent, _], .. } => {
                    self.as_constant(exponent).and_then(|exponent| self.small_power(copies.get(base), exponent))
                }
                _ => None,
            };
            let copy = product.unwrap_or_else(|| self.rebuild(None, term, &copies));
            copies.push(node, copy);
        }
        roots.iter().map(|&root| copies.get(root)).collect()
    }

    /// The roots, with cos a − 1, cosh a − 1 and eᵃ − 1 in forms that keep their digits as a vanishes, if anything is divided
    /// by what may vanish too. Such a quotient, as (cos x − 1)/x², would otherwise be all round-off there.
    pub fn without_cancellation(&mut self, roots: &[Node]) -> Vec<Node> {
        let divides = |node: Node| match self.term(node) {
            Term::Apply { op: Op::Div, operands: [_, divisor, _], .. } => self.as_constant(divisor).is_none(),
            _ => false,
        };
        if !self.reachable(roots).into_iter().any(divides) {
            return roots.to_vec();
        }
        self.replace(roots, |graph, node| match graph.term(node) {
            Term::Apply { op: Op::Sub, operands: [a, b, _], .. } if graph.as_constant(b) == Some(1.0) => {
                graph.less_one(a)
            }
            Term::Apply { op: Op::Sub, operands: [a, b, _], .. } if graph.as_constant(a) == Some(1.0) => {
                graph.less_one(b).map(|difference| graph.neg(difference))
            }
            _ => None,
        })
    }

    /// cos a − 1 = −2 sin²(a/2), cosh a − 1 = 2 sinh²(a/2), and eᵃ − 1 = tanh(a/2)·(eᵃ + 1).
    fn less_one(&mut self, node: Node) -> Option<Node> {
        let Term::Apply { op: op @ (Op::Cos | Op::Cosh | Op::Exp), operands: [a, ..], .. } = self.term(node) else {
            return None;
        };
        let half = self.scale(0.5, a);
        if op == Op::Exp {
            let (one, tanh) = (self.constant(1.0), self.apply(Op::Tanh, &[half]));
            let sum = self.add(node, one);
            return Some(self.mul(tanh, sum));
        }
        let (of_half, factor) = if op == Op::Cos { (Op::Sin, -2.0) } else { (Op::Sinh, 2.0) };
        let root = self.apply(of_half, &[half]);
        let square = self.mul(root, root);
        Some(self.scale(factor, square))
    }

    fn small_power(&mut self, base: Node, exponent: f64) -> Option<Node> {
        if exponent.abs() > LARGEST_EXPANDED_POWER || (2.0 * exponent).fract() != 0.0 {
            return None;
        }
        // Negative powers of one base share a division.
        let one = self.constant(1.0);
        let base = if exponent < 0.0 { self.div(one, base) } else { base };
        let whole = exponent.abs() as u32;
        let mut power = one;
        for bit in (0..u32::BITS - whole.leading_zeros()).rev() {
            power = self.mul(power, power);
            if (whole >> bit) & 1 == 1 {
                power = self.mul(power, base);
            }
        }
        let half = if exponent.fract() == 0.0 { one } else { self.sqrt(base) };
        Some(self.mul(power, half))
    }

    /// A term of `source`, or of this graph, over the copies of its operands.
    pub(super) fn rebuild(&mut self, source: Option<&Self>, term: Term<I>, copies: &Visited<Node>) -> Node {
        let copied = |operands: [Node; 3]| operands.map(|operand| copies.get(operand));
        match term {
            Term::Constant(_) | Term::Input(_) => self.intern(term),
            Term::Apply { op, arity, operands } => self.apply(op, &copied(operands)[..usize::from(arity)]),
            Term::Call { field, orders, operands } => {
                let field = source.unwrap_or(self).field(field).clone();
                self.call_derivative(&field, orders, copied(operands))
            }
        }
    }
}
