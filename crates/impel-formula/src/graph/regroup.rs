//! Gathers the factors that several components share, as one would by hand: k·d/m becomes (k/m)·d.

use std::collections::HashMap;

use super::{Graph, Node, Op, Term, Variable, Visited};

/// Each pass gathers one more factor.
const PASSES: usize = 3;

/// The product or the quotient of two nodes.
type Factor = (Op, Node, Node);

impl<I: Variable> Graph<I> {
    /// The roots, with fewer multiplications and divisions. Unlike all other rewriting, this changes the rounding.
    pub fn regroup(&mut self, roots: &[Node]) -> Vec<Node> {
        (0..PASSES).fold(roots.to_vec(), |roots, _| self.regroup_once(&roots))
    }

    fn regroup_once(&mut self, roots: &[Node]) -> Vec<Node> {
        let (order, one) = (self.reachable(roots), self.constant(1.0));
        let mut uses: HashMap<Factor, usize> = HashMap::new();
        for (factor, _) in order.iter().flat_map(|&node| self.factorings(node, one)) {
            *uses.entry(factor).or_default() += 1;
        }
        let mut copies = Visited::new();
        for node in order {
            let copy = match self.factorings(node, one).into_iter().find(|(factor, _)| uses[factor] > 1) {
                Some(((op, a, b), rest)) => {
                    let a = if a == one { one } else { copies.get(a) };
                    let shared = self.apply(op, &[a, copies.get(b)]);
                    self.mul(shared, copies.get(rest))
                }
                None => self.rebuild(None, self.term(node), &copies),
            };
            copies.push(node, copy);
        }
        roots.iter().map(|&root| copies.get(root)).collect()
    }

    /// The ways to read a node as a factor times the rest, the best first.
    fn factorings(&self, node: Node, one: Node) -> Vec<(Factor, Node)> {
        let Term::Apply { op: op @ (Op::Mul | Op::Div), operands: [left, right, _], .. } = self.term(node) else {
            return Vec::new();
        };
        let mut ways = Vec::new();
        for (product, other) in [(left, right), (right, left)].into_iter().take(if op.commutes() { 2 } else { 1 }) {
            if let Term::Apply { op: Op::Mul, operands: [a, b, _], .. } = self.term(product) {
                ways.extend([((op, a, other), b), ((op, b, other), a)]);
            }
        }
        ways.extend((op == Op::Div).then_some(((op, one, right), left)));
        ways.dedup();
        ways
    }
}
