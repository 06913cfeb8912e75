//! Makes nodes, folding and simplifying on the way.

use std::sync::Arc;

use super::{Field, Graph, Node, Op, Term, Variable};

impl<I: Variable> Graph<I> {
    /// A number.
    pub fn constant(&mut self, value: f64) -> Node {
        self.intern(Term::Constant(value.to_bits()))
    }

    /// A scalar that is read when the program runs.
    pub fn input(&mut self, input: I) -> Node {
        self.intern(Term::Input(input))
    }

    /// a + b
    pub fn add(&mut self, a: Node, b: Node) -> Node {
        self.apply(Op::Add, &[a, b])
    }

    /// a − b
    pub fn sub(&mut self, a: Node, b: Node) -> Node {
        self.apply(Op::Sub, &[a, b])
    }

    /// a·b
    pub fn mul(&mut self, a: Node, b: Node) -> Node {
        self.apply(Op::Mul, &[a, b])
    }

    /// factor·a
    pub fn scale(&mut self, factor: f64, a: Node) -> Node {
        let factor = self.constant(factor);
        self.mul(factor, a)
    }

    /// a/b
    pub fn div(&mut self, a: Node, b: Node) -> Node {
        self.apply(Op::Div, &[a, b])
    }

    /// a/b, but 0 where b is 0.
    pub fn div_or_zero(&mut self, a: Node, b: Node) -> Node {
        self.apply(Op::DivOrZero, &[a, b])
    }

    /// a to the power b.
    pub fn pow(&mut self, a: Node, b: Node) -> Node {
        self.apply(Op::Pow, &[a, b])
    }

    /// −a
    pub fn neg(&mut self, a: Node) -> Node {
        self.apply(Op::Neg, &[a])
    }

    /// |a|
    pub fn abs(&mut self, a: Node) -> Node {
        self.apply(Op::Abs, &[a])
    }

    /// √a
    pub fn sqrt(&mut self, a: Node) -> Node {
        self.apply(Op::Sqrt, &[a])
    }

    /// The angle of the point (x, y).
    pub fn atan2(&mut self, y: Node, x: Node) -> Node {
        self.apply(Op::Atan2, &[y, x])
    }

    /// sin a
    pub fn sin(&mut self, a: Node) -> Node {
        self.apply(Op::Sin, &[a])
    }

    /// cos a
    pub fn cos(&mut self, a: Node) -> Node {
        self.apply(Op::Cos, &[a])
    }

    /// The smaller, or NaN if either is.
    pub fn min(&mut self, a: Node, b: Node) -> Node {
        self.apply(Op::Min, &[a, b])
    }

    /// The larger, or NaN if either is.
    pub fn max(&mut self, a: Node, b: Node) -> Node {
        self.apply(Op::Max, &[a, b])
    }

    /// The condition a < b.
    pub fn less(&mut self, a: Node, b: Node) -> Node {
        self.apply(Op::Less, &[a, b])
    }

    /// The condition a ≤ b.
    pub fn less_or_equal(&mut self, a: Node, b: Node) -> Node {
        self.apply(Op::LessOrEqual, &[a, b])
    }

    /// The condition a = b.
    pub fn equal(&mut self, a: Node, b: Node) -> Node {
        self.apply(Op::Equal, &[a, b])
    }

    /// Both conditions.
    pub fn and(&mut self, a: Node, b: Node) -> Node {
        self.apply(Op::And, &[a, b])
    }

    /// Either condition.
    pub fn or(&mut self, a: Node, b: Node) -> Node {
        self.apply(Op::Or, &[a, b])
    }

    /// The opposite condition.
    pub fn not(&mut self, a: Node) -> Node {
        self.apply(Op::Not, &[a])
    }

    /// `then` where the condition holds, else `otherwise`. The one not taken may be non-finite.
    pub fn select(&mut self, condition: Node, then: Node, otherwise: Node) -> Node {
        self.apply(Op::Select, &[condition, then, otherwise])
    }

    /// The sum of the products of the components. One that is written as zero adds no term.
    pub fn dot(&mut self, a: &[Node], b: &[Node]) -> Node {
        let mut sum = None;
        for (&a, &b) in a.iter().zip(b) {
            let product = self.sparse_product(a, b);
            sum = self.sparse_sum(sum, product);
        }
        self.or_zero(sum)
    }

    /// The length of a vector.
    pub fn length(&mut self, vector: &[Node]) -> Node {
        let squared = self.dot(vector, vector);
        self.sqrt(squared)
    }

    /// A field's value for up to three arguments. Clones of one `Arc` count as the same field.
    pub fn call(&mut self, field: &Arc<dyn Field>, arguments: &[Node]) -> Node {
        let mut operands = [self.constant(0.0); 3];
        operands[..arguments.len()].copy_from_slice(arguments);
        self.call_derivative(field, [0; 3], operands)
    }

    pub(super) fn call_derivative(&mut self, field: &Arc<dyn Field>, orders: [u8; 3], operands: [Node; 3]) -> Node {
        if let Some(at) = self.constants(operands) {
            return self.constant(field.derivative(at, orders));
        }
        let index = self.fields.iter().position(|known| Arc::ptr_eq(known, field)).unwrap_or_else(|| {
            self.fields.push(field.clone());
            self.fields.len() - 1
        });
        self.intern(Term::Call { field: index as u32, orders, operands })
    }

    pub(crate) fn apply(&mut self, op: Op, given: &[Node]) -> Node {
        let mut operands = [given[0]; 3];
        operands[..given.len()].copy_from_slice(given);
        if op.commutes() {
            operands[..2].sort();
            operands[2] = operands[0];
        }
        if let Some(values) = self.constants(operands) {
            return self.constant(op.apply(|k| values[k]));
        }
        let [a, b, c] = operands;
        let simpler = self.simplify(op, a, b, c).or_else(|| op.commutes().then(|| self.simplify(op, b, a, c))?);
        simpler.unwrap_or_else(|| self.intern(Term::Apply { op, arity: given.len() as u8, operands }))
    }

    /// A cheaper node with the same value, to the bit, for every input.
    fn simplify(&mut self, op: Op, a: Node, b: Node, c: Node) -> Option<Node> {
        Some(match (op, self.as_constant(a), self.as_constant(b)) {
            (Op::Mul | Op::Div | Op::DivOrZero | Op::Pow, _, Some(1.0)) => a,
            (Op::Mul | Op::Div, _, Some(-1.0)) => self.neg(a),
            (Op::Sub, _, Some(zero)) if zero.to_bits() == 0 => a,
            (Op::Div, _, Some(divisor)) if has_exact_reciprocal(divisor) => self.scale(1.0 / divisor, a),
            (Op::Pow, _, Some(0.0)) => self.constant(1.0),
            (Op::And, _, Some(known)) => {
                if known == 0.0 {
                    b
                } else {
                    a
                }
            }
            (Op::Or, _, Some(known)) => {
                if known == 0.0 {
                    a
                } else {
                    b
                }
            }
            (Op::Select, Some(known), _) => {
                if known == 0.0 {
                    c
                } else {
                    b
                }
            }
            (Op::Select, ..) if b == c => b,
            (Op::Neg, ..) => self.negated(a)?,
            (Op::Add, ..) => self.negated(b).map(|b| self.sub(a, b))?,
            (Op::Sub, ..) => self.negated(b).map(|b| self.add(a, b))?,
            _ => return None,
        })
    }

    /// x, if the node is −x.
    fn negated(&self, node: Node) -> Option<Node> {
        match self.term(node) {
            Term::Apply { op: Op::Neg, operands, .. } => Some(operands[0]),
            _ => None,
        }
    }

    fn constants(&self, [a, b, c]: [Node; 3]) -> Option<[f64; 3]> {
        Some([self.as_constant(a)?, self.as_constant(b)?, self.as_constant(c)?])
    }

    // In these, `None` is a term that is absent. Unlike 0, it stays nothing when multiplied by infinity.

    pub(crate) fn sparse_product(&mut self, a: Node, b: Node) -> Option<Node> {
        (self.as_constant(a) != Some(0.0) && self.as_constant(b) != Some(0.0)).then(|| self.mul(a, b))
    }

    pub(crate) fn sparse_sum(&mut self, a: Option<Node>, b: Option<Node>) -> Option<Node> {
        match (a, b) {
            (Some(a), Some(b)) => Some(self.add(a, b)),
            _ => a.or(b),
        }
    }

    pub(crate) fn sparse_difference(&mut self, a: Option<Node>, b: Option<Node>) -> Option<Node> {
        let negated = b.map(|b| self.neg(b));
        self.sparse_sum(a, negated)
    }

    pub(crate) fn or_zero(&mut self, term: Option<Node>) -> Node {
        term.unwrap_or_else(|| self.constant(0.0))
    }
}

/// Whether it is a power of two.
fn has_exact_reciprocal(x: f64) -> bool {
    const FRACTION: u64 = (1 << 52) - 1;
    x.is_normal() && x.to_bits() & FRACTION == 0 && (1.0 / x).is_normal()
}
