//! Interval arithmetic on nodes (Moore, 1966): each operation's range, given the ranges of its operands.
//!
//! Ends are rounded as any other number is, and not outward. An end that is NaN means that nothing is known.

use std::f64::consts::PI;

use super::{Graph, Node, Op, Variable};

/// The least and the greatest value of something.
#[derive(Clone, Copy, Debug)]
pub struct Interval {
    /// The least.
    pub low: Node,
    /// The greatest.
    pub high: Node,
}

impl Interval {
    pub(super) fn point(value: Node) -> Self {
        Self { low: value, high: value }
    }
}

impl<I: Variable> Graph<I> {
    /// high − low
    pub fn width(&mut self, a: Interval) -> Node {
        if a.low == a.high { self.constant(0.0) } else { self.sub(a.high, a.low) }
    }

    /// The greatest absolute value.
    pub fn magnitude(&mut self, a: Interval) -> Node {
        if a.low == a.high {
            return self.abs(a.low);
        }
        let below = self.neg(a.low);
        self.max(below, a.high)
    }

    /// The condition that zero lies within it, or on an end.
    pub fn holds_zero(&mut self, a: Interval) -> Node {
        let zero = self.constant(0.0);
        let (is_above, is_below) = (self.less(zero, a.low), self.less(a.high, zero));
        let is_clear = self.or(is_above, is_below);
        self.not(is_clear)
    }

    pub(super) fn hull(&mut self, values: &[Node]) -> Interval {
        values[1..].iter().fold(Interval::point(values[0]), |hull, &value| match value {
            _ if value == hull.low && value == hull.high => hull,
            _ => Interval { low: self.min(hull.low, value), high: self.max(hull.high, value) },
        })
    }

    pub(super) fn either(&mut self, condition: Node, then: Interval, otherwise: Interval) -> Interval {
        let low = self.select(condition, then.low, otherwise.low);
        Interval { low, high: self.select(condition, then.high, otherwise.high) }
    }

    /// From −`size` to `size`.
    pub(super) fn within(&mut self, size: Node) -> Interval {
        Interval { low: self.neg(size), high: size }
    }

    pub(super) fn around(&mut self, centre: Node, radius: Node) -> Interval {
        Interval { low: self.sub(centre, radius), high: self.add(centre, radius) }
    }

    /// For an operation that never falls as its operands rise.
    pub(super) fn rising(&mut self, op: Op, operands: &[Interval]) -> Interval {
        let (lows, highs): (Vec<_>, Vec<_>) = operands.iter().map(|a| (a.low, a.high)).unzip();
        Interval { low: self.apply(op, &lows), high: self.apply(op, &highs) }
    }

    pub(super) fn falling(&mut self, op: Op, a: Interval) -> Interval {
        Interval { low: self.apply(op, &[a.high]), high: self.apply(op, &[a.low]) }
    }

    /// The part of an interval that is at least `floor`, or else that number alone.
    pub(super) fn at_least(&mut self, a: Interval, floor: f64) -> Interval {
        let floor = Interval::point(self.constant(floor));
        self.rising(Op::Max, &[a, floor])
    }

    pub(super) fn within_one(&mut self, a: Interval) -> Interval {
        let (raised, one) = (self.at_least(a, -1.0), Interval::point(self.constant(1.0)));
        self.rising(Op::Min, &[raised, one])
    }

    pub(super) fn absolute(&mut self, a: Interval) -> Interval {
        let (zero, above) = (self.constant(0.0), self.neg(a.high));
        let nearest = self.max(a.low, above);
        Interval { low: self.max(nearest, zero), high: self.magnitude(a) }
    }

    pub(super) fn difference(&mut self, a: Interval, b: Interval) -> Interval {
        Interval { low: self.sub(a.low, b.high), high: self.sub(a.high, b.low) }
    }

    /// For an operation whose extremes lie at the corners of its operands' box.
    pub(super) fn corners(&mut self, op: Op, a: Interval, b: Interval) -> Interval {
        let corners = [[a.low, b.low], [a.low, b.high], [a.high, b.low], [a.high, b.high]];
        let mut values = corners.map(|corner| self.apply(op, &corner)).to_vec();
        values.sort();
        values.dedup();
        self.hull(&values)
    }

    /// 1/a. Where a is zero throughout, it is what `op` gives for that.
    pub(super) fn reciprocal(&mut self, op: Op, a: Interval) -> Interval {
        let [zero, one, infinity] = [0.0, 1.0, f64::INFINITY].map(|value| self.constant(value));
        let (low, high) = (self.apply(op, &[one, a.high]), self.apply(op, &[one, a.low]));
        let (has_pole, is_negative, is_positive) =
            (self.holds_zero(a), self.less(a.low, zero), self.less(zero, a.high));
        let (falls, rises, bottom) =
            (self.and(has_pole, is_negative), self.and(has_pole, is_positive), self.neg(infinity));
        Interval { low: self.select(falls, bottom, low), high: self.select(rises, infinity, high) }
    }

    /// aⁿ, for an exponent that does not change. Its extremes lie at the ends, or where a is nearest to zero.
    pub(super) fn power(&mut self, a: Interval, exponent: Node) -> Interval {
        let (zero, infinity, is_whole) = (self.constant(0.0), self.constant(f64::INFINITY), self.is_whole(exponent));
        let positive = self.at_least(a, 0.0);
        let a = self.either(is_whole, a, positive);
        let raised = self.max(a.low, zero);
        let nearest = self.min(raised, a.high);
        let values = [a.low, a.high, nearest].map(|base| self.pow(base, exponent));
        let hull = self.hull(&values);
        // An odd negative power falls without bound on the other side of its pole.
        let (half, is_negative, has_pole) = (self.scale(0.5, exponent), self.less(a.low, zero), self.holds_zero(a));
        let (is_even, divides, bottom) = (self.is_whole(half), self.less(exponent, zero), self.neg(infinity));
        let is_odd = self.not(is_even);
        let falls = [divides, is_negative, has_pole].into_iter().fold(is_odd, |all, one| self.and(all, one));
        Interval { low: self.select(falls, bottom, hull.low), ..hull }
    }

    pub(super) fn is_whole(&mut self, value: Node) -> Node {
        let floor = self.apply(Op::Floor, &[value]);
        self.equal(floor, value)
    }

    /// sin a or cos a, which is within |f′(c)|·r + r²/2 of its value at the centre c, where r is the radius.
    pub(super) fn wave(&mut self, op: Op, a: Interval) -> Interval {
        let (width, sum) = (self.width(a), self.add(a.low, a.high));
        let (radius, centre) = (self.scale(0.5, width), self.scale(0.5, sum));
        let (value, slope) =
            (self.apply(op, &[centre]), self.apply(if op == Op::Sin { Op::Cos } else { Op::Sin }, &[centre]));
        let (slope, bend) = (self.abs(slope), self.scale(0.5, radius));
        let reach = self.dot(&[slope, bend], &[radius, radius]);
        let range = self.around(value, reach);
        self.within_one(range)
    }

    /// The angle of the points (x, y), which is any angle if their box meets the half line where it jumps.
    pub(super) fn angle(&mut self, y: Interval, x: Interval) -> Interval {
        let (zero, half_turn) = (self.constant(0.0), self.constant(PI));
        let conditions = [self.less(y.low, zero), self.less_or_equal(zero, y.high), self.less_or_equal(x.low, zero)];
        let crosses = self.and(conditions[0], conditions[1]);
        let (jumps, any, corners) =
            (self.and(crosses, conditions[2]), self.within(half_turn), self.corners(Op::Atan2, y, x));
        self.either(jumps, any, corners)
    }
}
