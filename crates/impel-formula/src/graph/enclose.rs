//! Bounds an expression over a stretch of a path, and bounds how much of it samples along that stretch could miss.
//!
//! An input that varies is known at the stretch's start, middle and end. Sums and multiples of inputs keep those three
//! values, so that a common motion cancels, and lie within the control points of the parabola through them. All else is
//! interval arithmetic.
//!
//! A polynomial in the inputs hides nothing from samples. A narrow feature needs some other operation whose operand
//! sweeps a wide range: an exponent that changes by many units, or a divisor that changes many times over. Such an
//! operation is *unresolved*, and all of its range counts as *hidden*. That amount is carried on to the result, where it
//! may have become too small to matter.

use std::f64::consts::PI;

use super::Op::{Asin, Atan, Cos, Cosh, Exp, Ln, Sin, Sinh, Tan, Tanh};
use super::{Graph, Interval, Node, Op, Term, Variable, Visited};

/// Whole powers up to this count as polynomials.
const LARGEST_DEGREE: f64 = 16.0;
/// A power counts as at least this steep. So a divisor may change by a factor of e for every three units of detail.
const LEAST_STEEPNESS: f64 = 3.0;

/// Three samples lie on a line if the middle one is off it by less than this share of their size. They are preferred to an
/// interval that is this many times wider than their change.
const STRAIGHT: f64 = 0.05;
const OVERSTATED: f64 = 30.0;

/// How far into a quotient a direction is looked for.
const DEEPEST: u32 = 6;

/// What an input does over a stretch.
#[derive(Clone, Copy, Debug)]
pub enum Variation {
    /// It stays at this value.
    Still(Node),
    /// It has these values at the start, the middle and the end.
    Through([Node; 3]),
}

/// What the samples along a stretch can be relied on to show.
#[derive(Clone, Copy, Debug)]
pub struct Sampling {
    /// How many units an exponent or a phase may change by.
    pub detail: f64,
    /// Whether no switch lies within the stretch, so that each takes the branch that it has in the middle.
    pub is_smooth: bool,
}

/// What an expression does over a stretch.
#[derive(Clone, Copy, Debug)]
pub struct Enclosure {
    /// Its values at the start, the middle and the end.
    pub samples: [Node; 3],
    /// All of its values lie within this.
    pub range: Interval,
    /// How much of its change the samples could miss. None for a polynomial in the inputs.
    pub hidden: Option<Node>,
    /// Whether it is a sum of multiples of inputs.
    is_linear: bool,
}

impl Enclosure {
    /// How much its ends differ, and how far its middle lies from their mean.
    pub fn changes<I: Variable>(&self, graph: &mut Graph<I>) -> [Node; 2] {
        let [start, middle, end] = self.samples;
        let (change, sum) = (graph.sub(end, start), graph.add(start, end));
        let mean = graph.scale(0.5, sum);
        let bulge = graph.sub(middle, mean);
        [graph.abs(change), graph.abs(bulge)]
    }

    fn still(value: Node) -> Self {
        Self { samples: [value; 3], range: Interval::point(value), hidden: None, is_linear: true }
    }

    fn is_still(&self) -> bool {
        self.range.low == self.range.high
    }
}

/// A range, and how much of it is hidden.
type Bound = (Interval, Option<Node>);

impl<J: Variable> Graph<J> {
    /// Encloses another graph's roots, in nodes of this one.
    pub fn enclose<I: Variable>(
        &mut self,
        source: &Graph<I>,
        roots: &[Node],
        sampling: Sampling,
        mut variation: impl FnMut(&mut Self, I) -> Variation,
    ) -> Vec<Enclosure> {
        let (mut encloser, mut found) = (Encloser { graph: self, sampling }, Visited::new());
        let transcendental = source.holding(roots, &[Sin, Cos, Tan, Asin, Atan, Sinh, Cosh, Tanh, Exp, Ln]);
        for node in source.reachable(roots) {
            let enclosure = match source.term(node) {
                Term::Constant(bits) => Enclosure::still(encloser.graph.constant(f64::from_bits(bits))),
                Term::Input(input) => match variation(encloser.graph, input) {
                    Variation::Still(value) => Enclosure::still(value),
                    Variation::Through(samples) => encloser.linear(samples),
                },
                Term::Apply { op, arity, operands } => {
                    let all = operands.map(|operand| found.get(operand));
                    let mut enclosure = encloser.apply(op, &all[..usize::from(arity)], operands[0] == operands[1]);
                    if matches!(op, Op::Div | Op::DivOrZero) && !all[1].is_still() {
                        let components = source.components(operands[1]);
                        if let Some(most) = encloser.most_over_length(source, &found, &components, operands[0], DEEPEST)
                        {
                            enclosure = encloser.confine(enclosure, most);
                        } else if !all[0].is_still() && transcendental.get(node) {
                            enclosure = encloser.cancel(enclosure, all[0], all[1]);
                        }
                    }
                    enclosure
                }
                Term::Call { field, orders, operands } => {
                    encloser.call(source.field(field), orders, operands.map(|operand| found.get(operand)))
                }
            };
            found.push(node, enclosure);
        }
        roots.iter().map(|&root| found.get(root)).collect()
    }
}

impl<I: Variable> Graph<I> {
    /// Nodes that are never larger than this one, if it is a length or an absolute value.
    fn components(&self, length: Node) -> Vec<Node> {
        let (mut waiting, mut components) = match self.term(length) {
            Term::Apply { op: Op::Abs, operands: [a, ..], .. } => return vec![a],
            Term::Apply { op: Op::Sqrt, operands: [a, ..], .. } => (vec![(a, DEEPEST)], Vec::new()),
            _ => return Vec::new(),
        };
        while let Some((node, depth)) = waiting.pop() {
            match self.term(node) {
                Term::Apply { op: Op::Add, operands: [a, b, _], .. } if depth > 0 => {
                    waiting.extend([(a, depth - 1), (b, depth - 1)])
                }
                Term::Apply { op: Op::Mul, operands: [a, b, _], .. } if a == b => components.push(a),
                Term::Apply { op: Op::Pow, operands: [a, b, _], .. } if self.as_constant(b) == Some(2.0) => {
                    components.push(a)
                }
                _ if self.as_constant(node).is_some_and(|value| value >= 0.0) => {}
                _ => return Vec::new(),
            }
        }
        components
    }
}

struct Encloser<'a, J> {
    graph: &'a mut Graph<J>,
    sampling: Sampling,
}

impl<J: Variable> Encloser<'_, J> {
    /// The parabola through three values lies between its ends and its control point, 2·middle − (start + end)/2.
    fn linear(&mut self, samples @ [start, middle, end]: [Node; 3]) -> Enclosure {
        let graph = &mut *self.graph;
        let (early, late) = (graph.sub(middle, start), graph.sub(middle, end));
        let sum = graph.add(early, late);
        let bulge = graph.scale(0.5, sum);
        let control = graph.add(middle, bulge);
        Enclosure { samples, range: graph.hull(&[start, end, control]), hidden: None, is_linear: true }
    }

    fn samples(&mut self, op: Op, operands: &[Enclosure]) -> [Node; 3] {
        [0, 1, 2].map(|k| self.graph.apply(op, &operands.iter().map(|a| a.samples[k]).collect::<Vec<_>>()))
    }

    /// A bound on a node over the length of these components, if it is a sum of multiples of them. Such a quotient, as in
    /// vel/len(vel), is a direction: it may jump where the length vanishes, but it has no pole.
    fn most_over_length<I: Variable>(
        &mut self,
        source: &Graph<I>,
        found: &Visited<Enclosure>,
        components: &[Node],
        node: Node,
        depth: u32,
    ) -> Option<Node> {
        if components.contains(&node) {
            return Some(self.graph.constant(1.0));
        }
        let Term::Apply { op, operands: [a, b, _], .. } = source.term(node) else { return None };
        let depth = depth.checked_sub(1).filter(|_| !components.is_empty())?;
        let mut most = |node| self.most_over_length(source, found, components, node, depth);
        match op {
            Op::Neg => most(a),
            Op::Add | Op::Sub => most(a).zip(most(b)).map(|(a, b)| self.graph.add(a, b)),
            Op::Mul => {
                let (most, other) = most(a).map(|most| (most, b)).or_else(|| Some((most(b)?, a)))?;
                let size = self.graph.magnitude(found.get(other).range);
                Some(self.graph.mul(most, size))
            }
            _ => None,
        }
    }

    /// The enclosure of a/b, where the two may vanish together, as in sin(x)/x. Intervals cannot tell that from a pole, and
    /// would lead a stepper right up to it, where the quotient is all round-off. But a pole never leaves three samples on a
    /// line. So where they are, and a and b hide nothing, the samples give the range.
    fn cancel(&mut self, quotient: Enclosure, a: Enclosure, b: Enclosure) -> Enclosure {
        let [one, zero] = [1.0, 0.0].map(|value| self.graph.constant(value));
        let [top_stays, bottom_stays] = [a, b].map(|part| self.keeps_its_size(part.range, one));
        let (graph, middle) = (&mut *self.graph, quotient.samples[1]);
        let ([seen, bulge], size) = (quotient.changes(graph), graph.abs(middle));
        let (scale, change) = (graph.add(seen, size), graph.add(seen, bulge));
        let (most_bulge, widest, width) =
            (graph.scale(STRAIGHT, scale), graph.scale(OVERSTATED, change), graph.width(quotient.range));
        let (is_tight, top_moves, hidden) =
            (graph.less_or_equal(width, widest), graph.not(top_stays), graph.sparse_sum(a.hidden, b.hidden));
        let tests = [
            graph.less(bulge, most_bulge),
            graph.not(is_tight),
            graph.or(top_moves, bottom_stays),
            graph.less_or_equal(hidden.unwrap_or(zero), zero),
        ];
        let (cancels, reach) =
            (tests.into_iter().fold(one, |all, test| graph.and(all, test)), graph.scale(2.0, change));
        let sampled = graph.around(middle, reach);
        let hidden = quotient.hidden.map(|hidden| graph.select(cancels, zero, hidden));
        Enclosure { range: graph.either(cancels, sampled, quotient.range), hidden, ..quotient }
    }

    /// The same enclosure, knowing that no value is larger than `most`.
    fn confine(&mut self, enclosure: Enclosure, most: Node) -> Enclosure {
        let (graph, Interval { low, high }) = (&mut *self.graph, enclosure.range);
        let least = graph.neg(most);
        let (is_above, is_below) = (graph.less(least, low), graph.less(high, most));
        let range = Interval { low: graph.select(is_above, low, least), high: graph.select(is_below, high, most) };
        Enclosure { range, hidden: enclosure.hidden.map(|hidden| self.at_most_width(hidden, range)), ..enclosure }
    }

    /// `is_square` says that the first two operands are one.
    fn apply(&mut self, op: Op, operands: &[Enclosure], is_square: bool) -> Enclosure {
        let samples = self.samples(op, operands);
        let steps = matches!(op, Op::Sign | Op::Floor | Op::Ceil | Op::Round | Op::Less | Op::LessOrEqual | Op::Equal);
        // An equality may hold in the middle by underflow alone.
        if operands.iter().all(Enclosure::is_still) || (steps && self.sampling.is_smooth && op != Op::Equal) {
            return Enclosure::still(samples[1]);
        }
        let (a, b) = (operands[0], operands[operands.len().min(2) - 1]);
        let keeps_linear = match op {
            Op::Neg | Op::Add | Op::Sub => true,
            Op::Mul => a.is_still() || b.is_still(),
            Op::Div | Op::DivOrZero => b.is_still(),
            Op::Select => a.is_still(),
            _ => false,
        };
        if keeps_linear && operands.iter().all(|operand| operand.is_linear) {
            return self.linear(samples);
        }
        let (range, hidden) = match op {
            Op::Neg => (self.graph.falling(op, a.range), a.hidden),
            Op::Add => (self.graph.rising(op, &[a.range, b.range]), self.graph.sparse_sum(a.hidden, b.hidden)),
            Op::Sub => (self.graph.difference(a.range, b.range), self.graph.sparse_sum(a.hidden, b.hidden)),
            Op::Mul if is_square => {
                let size = self.graph.absolute(a.range);
                let range = self.graph.rising(op, &[size, size]);
                (range, self.carried(&[a], range))
            }
            Op::Mul => self.product((a.range, a.hidden), (b.range, b.hidden)),
            Op::Div | Op::DivOrZero => self.quotient(op, a, b),
            Op::Pow => self.power(a, b),
            Op::Mod => return Enclosure { samples, ..self.remainder(a, b) },
            Op::Abs => {
                let negated = self.step(Op::Neg, &[a]);
                let either = self.extreme(Op::Max, a, negated);
                (self.graph.absolute(a.range), either.hidden)
            }
            Op::Min | Op::Max => return Enclosure { samples, ..self.extreme(op, a, b) },
            Op::Select => self.branches(a, b, operands[2]),
            Op::Atan2 => {
                let range = self.angle(a, b);
                let turned = self.graph.width(range);
                let resolved = self.is_below(turned, 0.25);
                (range, self.unless(resolved, &[a, b], range))
            }
            _ if steps || matches!(op, Op::Not | Op::And | Op::Or) => {
                let range = self.step_range(op, a.range, b.range);
                (range, Some(self.graph.width(range)))
            }
            _ => self.function(op, a),
        };
        Enclosure { samples, range, hidden, is_linear: false }
    }

    /// One of the operations that another is made of.
    fn step(&mut self, op: Op, operands: &[Enclosure]) -> Enclosure {
        self.apply(op, operands, false)
    }

    /// The condition that a change is within this share of the detail that samples show.
    fn is_below(&mut self, change: Node, share: f64) -> Node {
        let most = self.graph.constant(share * self.sampling.detail);
        self.graph.less_or_equal(change, most)
    }

    /// The condition that |a|ⁿ changes by no more factors of e than the detail.
    fn keeps_its_size(&mut self, a: Interval, exponent: Node) -> Node {
        let graph = &mut *self.graph;
        let (least, detail, size) =
            (graph.constant(LEAST_STEEPNESS), graph.constant(self.sampling.detail), graph.absolute(a));
        let steepness = graph.abs(exponent);
        let steepness = graph.max(steepness, least);
        let folds = graph.div(detail, steepness);
        let ratio = graph.apply(Op::Exp, &[folds]);
        let most = graph.mul(ratio, size.low);
        graph.less_or_equal(size.high, most)
    }

    /// What a resolved operation hides: the share of its range that its operands hide of theirs.
    fn carried(&mut self, operands: &[Enclosure], range: Interval) -> Option<Node> {
        let (graph, mut shares) = (&mut *self.graph, None);
        for (operand, hidden) in operands.iter().filter_map(|operand| Some((operand, operand.hidden?))) {
            let width = graph.width(operand.range);
            let share = graph.div_or_zero(hidden, width);
            shares = graph.sparse_sum(shares, Some(share));
        }
        let width = graph.width(range);
        let hidden = graph.mul(shares?, width);
        Some(self.at_most_width(hidden, range))
    }

    /// The width also stands in where overflow has left no number.
    fn at_most_width(&mut self, hidden: Node, range: Interval) -> Node {
        let width = self.graph.width(range);
        let is_less = self.graph.less(hidden, width);
        self.graph.select(is_less, hidden, width)
    }

    /// What an operation hides: all of its range, unless it is resolved.
    fn unless(&mut self, resolved: Node, operands: &[Enclosure], range: Interval) -> Option<Node> {
        let carried = self.carried(operands, range);
        if self.graph.as_constant(resolved) == Some(1.0) {
            return carried;
        }
        let (carried, width) = (self.graph.or_zero(carried), self.graph.width(range));
        Some(self.graph.select(resolved, carried, width))
    }

    fn product(&mut self, a: Bound, b: Bound) -> Bound {
        let range = self.graph.corners(Op::Mul, a.0, b.0);
        let [first, second] = [(a, b), (b, a)].map(|((_, hidden), (other, _))| {
            let size = self.graph.magnitude(other);
            hidden.map(|hidden| self.graph.mul(hidden, size))
        });
        let hidden = self.graph.sparse_sum(first, second);
        (range, hidden.map(|hidden| self.at_most_width(hidden, range)))
    }

    fn quotient(&mut self, op: Op, a: Enclosure, b: Enclosure) -> Bound {
        let one = self.graph.constant(1.0);
        if b.is_still() {
            let reciprocal = self.graph.apply(op, &[one, b.range.low]);
            return self.product((a.range, a.hidden), (Interval::point(reciprocal), None));
        }
        let (reciprocal, resolved) = (self.graph.reciprocal(op, b.range), self.keeps_its_size(b.range, one));
        let hidden = self.unless(resolved, &[b], reciprocal);
        self.product((a.range, a.hidden), (reciprocal, hidden))
    }

    fn power(&mut self, a: Enclosure, b: Enclosure) -> Bound {
        let (graph, exponent) = (&mut *self.graph, b.samples[1]);
        let (range, zero, largest) =
            (graph.power(a.range, exponent), graph.constant(0.0), graph.constant(LARGEST_DEGREE));
        let tests = [graph.less_or_equal(zero, exponent), graph.less_or_equal(exponent, largest)];
        let is_polynomial = tests.into_iter().fold(graph.is_whole(exponent), |all, test| graph.and(all, test));
        let is_gentle = self.keeps_its_size(a.range, exponent);
        let resolved = self.graph.or(is_polynomial, is_gentle);
        let hidden = self.unless(resolved, &[a], range);
        if b.is_still() {
            return (range, hidden);
        }
        // |a|ᵇ = exp(b·ln|a|), which has either sign if a is negative. A stepped exponent mostly stays as it is.
        let size = self.step(Op::Abs, &[a]);
        let logarithm = self.step(Op::Ln, &[size]);
        let product = self.step(Op::Mul, &[b, logarithm]);
        let (moving, graph) = (self.step(Op::Exp, &[product]), &mut *self.graph);
        let (is_negative, signed) = (graph.less(a.range.low, zero), graph.within(moving.range.high));
        let (stays, swing) = (graph.equal(b.range.low, b.range.high), graph.width(signed));
        let moving_range = graph.either(is_negative, signed, moving.range);
        let moving_hidden = graph.select(is_negative, swing, moving.hidden.unwrap_or(zero));
        (graph.either(stays, range, moving_range), Some(graph.select(stays, hidden.unwrap_or(zero), moving_hidden)))
    }

    /// a − b·⌊a/b⌋
    fn remainder(&mut self, a: Enclosure, b: Enclosure) -> Enclosure {
        let quotient = self.step(Op::Div, &[a, b]);
        let whole = self.step(Op::Floor, &[quotient]);
        let taken = self.step(Op::Mul, &[b, whole]);
        self.step(Op::Sub, &[a, taken])
    }

    fn extreme(&mut self, op: Op, a: Enclosure, b: Enclosure) -> Enclosure {
        let takes_first = self.step(Op::Less, &if op == Op::Min { [a, b] } else { [b, a] });
        let either = self.step(Op::Select, &[takes_first, a, b]);
        let range = self.graph.rising(op, &[a.range, b.range]);
        let hidden = either.hidden.map(|hidden| self.at_most_width(hidden, range));
        Enclosure { range, hidden, is_linear: false, ..either }
    }

    fn branches(&mut self, condition: Enclosure, then: Enclosure, otherwise: Enclosure) -> Bound {
        let (graph, Interval { low: surely, high: maybe }) = (&mut *self.graph, condition.range);
        let taken = graph.either(surely, then.range, otherwise.range);
        let hidden = then.hidden.or(otherwise.hidden).map(|_| {
            let (then, otherwise) = (graph.or_zero(then.hidden), graph.or_zero(otherwise.hidden));
            graph.select(surely, then, otherwise)
        });
        if condition.is_still() {
            return (taken, hidden);
        }
        let (low, high) =
            (graph.min(then.range.low, otherwise.range.low), graph.max(then.range.high, otherwise.range.high));
        let (both, is_decided) = (Interval { low, high }, graph.equal(surely, maybe));
        let (width, hidden) = (graph.width(both), graph.or_zero(hidden));
        (graph.either(is_decided, taken, both), Some(graph.select(is_decided, hidden, width)))
    }

    /// For a comparison, a step function, or logic.
    fn step_range(&mut self, op: Op, a: Interval, b: Interval) -> Interval {
        let graph = &mut *self.graph;
        match op {
            Op::Less | Op::LessOrEqual => graph.rising(op, &[Interval { low: a.high, high: a.low }, b]),
            Op::Equal => {
                let difference = graph.difference(a, b);
                let (zero, size) = (graph.constant(0.0), graph.magnitude(difference));
                Interval { low: graph.equal(size, zero), high: graph.holds_zero(difference) }
            }
            Op::Not => graph.falling(op, a),
            Op::And | Op::Or => graph.rising(op, &[a, b]),
            _ => graph.rising(op, &[a]),
        }
    }

    fn angle(&mut self, y: Enclosure, x: Enclosure) -> Interval {
        if !self.sampling.is_smooth {
            return self.graph.angle(y.range, x.range);
        }
        // y keeps its sign, so the half plane is the one above the axis, or its mirror image.
        let graph = &mut *self.graph;
        let (zero, height) = (graph.constant(0.0), graph.absolute(y.range));
        let (above, is_below) = (graph.corners(Op::Atan2, height, x.range), graph.less(y.samples[1], zero));
        let below = graph.falling(Op::Neg, above);
        graph.either(is_below, below, above)
    }

    /// A smooth function of one operand.
    fn function(&mut self, op: Op, a: Enclosure) -> Bound {
        let (graph, x) = (&mut *self.graph, a.range);
        let (one, width) = (graph.constant(1.0), graph.width(x));
        let (range, resolved) = match op {
            Op::Sin | Op::Cos => (graph.wave(op, x), self.is_below(width, 1.0)),
            Op::Exp | Op::Sinh => (graph.rising(op, &[x]), self.is_below(width, 1.0)),
            Op::Tanh => (graph.rising(op, &[x]), self.is_below(width, 0.5)),
            Op::Cosh => {
                let size = graph.absolute(x);
                (graph.rising(op, &[size]), self.is_below(width, 1.0))
            }
            Op::Sqrt | Op::Ln | Op::Log10 => {
                let allowed = graph.at_least(x, 0.0);
                (graph.rising(op, &[allowed]), self.keeps_its_size(allowed, one))
            }
            Op::Atan => {
                let (nearest, range) = (graph.absolute(x).low, graph.rising(op, &[x]));
                let scale = graph.add(one, nearest);
                let change = graph.div(width, scale);
                (range, self.is_below(change, 0.5))
            }
            Op::Asin | Op::Acos => {
                let allowed = graph.within_one(x);
                let range = if op == Op::Asin { graph.rising(op, &[allowed]) } else { graph.falling(op, allowed) };
                (range, self.is_below(width, 0.5))
            }
            _ => {
                debug_assert_eq!(op, Op::Tan);
                let (ends, half_turn, infinity) =
                    (graph.rising(op, &[x]), graph.constant(PI), graph.constant(f64::INFINITY));
                let (is_short, rises, any) =
                    (graph.less(width, half_turn), graph.less_or_equal(ends.low, ends.high), graph.within(infinity));
                let has_no_pole = graph.and(is_short, rises);
                (graph.either(has_no_pole, ends, any), has_no_pole)
            }
        };
        (range, self.unless(resolved, &[a], range))
    }

    fn call(
        &mut self,
        field: &std::sync::Arc<dyn super::Field>,
        orders: [u8; 3],
        operands: [Enclosure; 3],
    ) -> Enclosure {
        let graph = &mut *self.graph;
        let samples = [0, 1, 2].map(|k| graph.call_derivative(field, orders, operands.map(|a| a.samples[k])));
        if operands.iter().all(Enclosure::is_still) {
            return Enclosure::still(samples[1]);
        }
        let roughness = field.roughness(orders);
        let (widths, per_cell) =
            (operands.map(|a| graph.width(a.range)), roughness.cell.map(|cell| graph.constant(cell.recip())));
        let cells = graph.dot(&widths, &per_cell);
        let range = match roughness.bend {
            // Along a chord of length c it lies within f″·c²/8 of its ends' values, and the path strays from the chord.
            Some(bend) => {
                let bulges = operands.map(|a| {
                    let (width, [seen, bulge]) = (graph.width(a.range), a.changes(graph));
                    let beyond = graph.sub(width, seen);
                    graph.add(beyond, bulge)
                });
                let (strays, squared, ends) =
                    (graph.dot(&bulges, &per_cell), graph.mul(cells, cells), graph.hull(&samples));
                let weights = [roughness.change, bend / 8.0].map(|weight| graph.constant(weight));
                let reach = graph.dot(&weights, &[strays, squared]);
                Interval { low: graph.sub(ends.low, reach), high: graph.add(ends.high, reach) }
            }
            None => {
                let reach = graph.scale(roughness.change, cells);
                graph.around(samples[1], reach)
            }
        };
        let resolved = self.is_below(cells, 0.25);
        Enclosure { samples, range, hidden: self.unless(resolved, &operands, range), is_linear: false }
    }
}
