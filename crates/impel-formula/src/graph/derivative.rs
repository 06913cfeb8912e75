//! Derivatives, by the chain rule from the inputs forward. A derivative is a node, so it can be differentiated again.
//!
//! Steps count as flat, and a kink takes the slope of the branch in use.

use std::f64::consts::LN_10;

use super::{Graph, Node, Op, Term, Variable, Visited};

/// Near to overflowing, with room left to scale it.
const LARGEST_RATE: f64 = 1e280;

/// How fast a node changes; `None` if it does not.
type Rate = Option<Node>;

impl<I: Variable> Graph<I> {
    /// The partial derivative of a node by one input.
    pub fn derivative(&mut self, node: Node, by: I) -> Node {
        self.rates(&[node], |graph, input| (input == by).then(|| graph.constant(1.0)))[0]
    }

    /// How fast each root changes, given how fast each input does. An input for which `rate` gives `None` is constant.
    pub fn rates(&mut self, roots: &[Node], mut rate: impl FnMut(&mut Self, I) -> Option<Node>) -> Vec<Node> {
        let mut rates: Visited<Rate> = Visited::new();
        let exponential = self.holding(roots, &[Op::Exp, Op::Sinh, Op::Cosh]);
        for node in self.reachable(roots) {
            let found = match self.term(node) {
                Term::Constant(_) => None,
                Term::Input(input) => rate(self, input),
                term if term.operands().iter().all(|&operand| rates.get(operand).is_none()) => None,
                Term::Apply { op, arity: 1, operands: [a, ..] } => {
                    rates.get(a).and_then(|da| self.unary_rate(op, node, a, da))
                }
                Term::Apply { op, operands, .. } => {
                    let mut given = operands.map(|a| rates.get(a));
                    if let Some(divisor) =
                        self.divisor(op, operands).filter(|&divisor| exponential.get(operands[divisor]))
                    {
                        given[divisor] = given[divisor].map(|rate| self.saturated(rate));
                    }
                    self.rate(op, node, operands, given)
                }
                Term::Call { field, orders, operands } => {
                    self.call_rate(field, orders, operands, operands.map(|a| rates.get(a)))
                }
            };
            rates.push(node, found.filter(|&found| self.as_constant(found) != Some(0.0)));
        }
        roots.iter().map(|&root| self.or_zero(rates.get(root))).collect()
    }

    /// The rate of y = op(a).
    fn unary_rate(&mut self, op: Op, y: Node, a: Node, da: Node) -> Rate {
        let one = self.constant(1.0);
        let slope = match op {
            Op::Neg => return Some(self.neg(da)),
            Op::Sqrt => {
                let half = self.scale(0.5, da);
                return Some(self.div_or_zero(half, y));
            }
            Op::Abs => self.apply(Op::Sign, &[a]),
            Op::Sin => self.cos(a),
            Op::Cos => {
                let sine = self.sin(a);
                self.neg(sine)
            }
            Op::Tan => self.dot(&[one, y], &[one, y]),
            Op::Asin | Op::Acos => {
                let (below, above) = (self.sub(one, a), self.add(one, a));
                let squared = self.mul(below, above);
                let (sign, root) = (self.constant(if op == Op::Asin { 1.0 } else { -1.0 }), self.sqrt(squared));
                self.div(sign, root)
            }
            Op::Atan => {
                let squared = self.dot(&[one, a], &[one, a]);
                self.div(one, squared)
            }
            Op::Sinh => self.apply(Op::Cosh, &[a]),
            Op::Cosh => self.apply(Op::Sinh, &[a]),
            Op::Tanh => {
                // 1 − y² would lose its digits in the tails.
                let cosh = self.apply(Op::Cosh, &[a]);
                let sech = self.div(one, cosh);
                self.mul(sech, sech)
            }
            Op::Exp => y,
            Op::Ln => return Some(self.div(da, a)),
            Op::Log10 => {
                let scaled = self.scale(LN_10, a);
                return Some(self.div(da, scaled));
            }
            _ => return None,
        };
        Some(self.mul(slope, da))
    }

    /// The rate of y = op(a, b) or op(a, b, c).
    fn rate(&mut self, op: Op, y: Node, [a, b, _]: [Node; 3], [da, db, dc]: [Rate; 3]) -> Rate {
        match op {
            Op::Add => self.sparse_sum(da, db),
            Op::Sub => self.sparse_difference(da, db),
            Op::Mul => {
                let (left, right) = (self.times(da, b), self.times(db, a));
                self.sparse_sum(left, right)
            }
            Op::Div | Op::DivOrZero => {
                let shrinking = self.times(db, y);
                self.sparse_difference(da, shrinking).map(|top| self.apply(op, &[top, b]))
            }
            Op::Pow => self.power_rate(y, a, b, da, db),
            Op::Mod => {
                let quotient = self.div(a, b);
                let whole = self.apply(Op::Floor, &[quotient]);
                let shrinking = self.times(db, whole);
                self.sparse_difference(da, shrinking)
            }
            Op::Atan2 => {
                let (left, right) = (self.times(da, b), self.times(db, a));
                let squared = self.dot(&[a, b], &[a, b]);
                self.sparse_difference(left, right).map(|top| self.div_or_zero(top, squared))
            }
            Op::Min | Op::Max => {
                let first = if op == Op::Min { self.less(a, b) } else { self.less(b, a) };
                self.branch_rate(first, da, db)
            }
            Op::Select => self.branch_rate(a, db, dc),
            _ => None,
        }
    }

    /// d(aᵇ) = b·aᵇ⁻¹·da + aᵇ·ln a·db
    fn power_rate(&mut self, y: Node, a: Node, b: Node, da: Rate, db: Rate) -> Rate {
        if self.as_constant(b) == Some(0.5) {
            return self.unary_rate(Op::Sqrt, y, a, da?);
        }
        let (zero, one) = (self.constant(0.0), self.constant(1.0));
        let by_base = da.map(|da| {
            let lower = self.sub(b, one);
            let power = self.pow(a, lower);
            let slope = self.mul(b, power);
            self.mul(slope, da)
        });
        let by_exponent = db.map(|db| {
            let (logarithm, vanishes) = (self.apply(Op::Ln, &[a]), self.equal(y, zero));
            let slope = self.mul(y, logarithm);
            let slope = self.select(vanishes, zero, slope);
            self.mul(slope, db)
        });
        self.sparse_sum(by_base, by_exponent)
    }

    /// Which operand an operation divides by, if any.
    fn divisor(&self, op: Op, [_, b, _]: [Node; 3]) -> Option<usize> {
        match op {
            Op::Div | Op::DivOrZero => Some(1),
            Op::Pow if self.as_constant(b).is_some_and(|exponent| exponent < 0.0) => Some(0),
            _ => None,
        }
    }

    /// The rate of a divisor that grows exponentially, kept finite. Where it would overflow, the quotient has vanished, as in
    /// the tail of 1/cosh(x)², and their product must not be ∞·0.
    fn saturated(&mut self, rate: Node) -> Node {
        let (least, most) = (self.constant(-LARGEST_RATE), self.constant(LARGEST_RATE));
        let raised = self.max(rate, least);
        self.min(raised, most)
    }

    fn call_rate(&mut self, field: u32, orders: [u8; 3], operands: [Node; 3], rates: [Rate; 3]) -> Rate {
        let field = self.field(field).clone();
        let mut sum = None;
        for (argument, rate) in rates.into_iter().enumerate().filter(|(_, rate)| rate.is_some()) {
            let mut orders = orders;
            orders[argument] = orders[argument].saturating_add(1);
            let slope = self.call_derivative(&field, orders, operands);
            let term = self.times(rate, slope);
            sum = self.sparse_sum(sum, term);
        }
        sum
    }

    fn branch_rate(&mut self, condition: Node, then: Rate, otherwise: Rate) -> Rate {
        let (then, otherwise) = (self.or_zero(then), self.or_zero(otherwise));
        Some(self.select(condition, then, otherwise))
    }

    fn times(&mut self, rate: Rate, factor: Node) -> Rate {
        self.sparse_product(rate?, factor)
    }
}
