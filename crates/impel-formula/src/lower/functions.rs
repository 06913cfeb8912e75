//! The table of built-in functions, from which the reference's list is made.

use std::ops::RangeInclusive;

use crate::graph::Op;

/// A built-in function.
#[derive(Debug)]
pub struct Function {
    /// A call, with its arguments named.
    pub usage: &'static str,
    /// What it gives, in a phrase.
    pub about: &'static str,
    pub(super) arguments: RangeInclusive<usize>,
    pub(super) rule: Rule,
}

/// How a function is built from nodes.
#[derive(Clone, Copy, Debug)]
pub(super) enum Rule {
    /// One operation on numbers.
    Scalar(Op),
    /// One operation on numbers, or on each component of vectors.
    Componentwise(Op),
    /// An operation that takes in one argument after another.
    Fold(Op),
    Clamp,
    Lerp,
    Radians,
    Degrees,
    If,
    Length,
    Unit,
    Dot,
    Cross,
    Polar,
    Noise,
    Rgb,
    Hsl,
    Random(Distribution),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Distribution {
    Uniform,
    Whole,
    Normal,
}

const fn row(usage: &'static str, arguments: RangeInclusive<usize>, rule: Rule, about: &'static str) -> Function {
    Function { usage, about, arguments, rule }
}

/// Every built-in function.
pub const FUNCTIONS: &[Function] = &[
    row("sin(a)", 1..=1, Rule::Scalar(Op::Sin), "sine of an angle in radians"),
    row("cos(a)", 1..=1, Rule::Scalar(Op::Cos), "cosine"),
    row("tan(a)", 1..=1, Rule::Scalar(Op::Tan), "tangent"),
    row("asin(x)", 1..=1, Rule::Scalar(Op::Asin), "inverse sine, from −π/2 to π/2"),
    row("acos(x)", 1..=1, Rule::Scalar(Op::Acos), "inverse cosine, from 0 to π"),
    row("atan(x)", 1..=1, Rule::Scalar(Op::Atan), "inverse tangent, from −π/2 to π/2"),
    row("atan2(y, x)", 2..=2, Rule::Scalar(Op::Atan2), "the angle of the point (x, y), from −π to π"),
    row("sinh(x)", 1..=1, Rule::Scalar(Op::Sinh), "hyperbolic sine"),
    row("cosh(x)", 1..=1, Rule::Scalar(Op::Cosh), "hyperbolic cosine"),
    row("tanh(x)", 1..=1, Rule::Scalar(Op::Tanh), "hyperbolic tangent"),
    row("exp(x)", 1..=1, Rule::Scalar(Op::Exp), "e to the power x"),
    row("ln(x)", 1..=1, Rule::Scalar(Op::Ln), "natural logarithm"),
    row("log10(x)", 1..=1, Rule::Scalar(Op::Log10), "logarithm to base 10"),
    row("sqrt(x)", 1..=1, Rule::Scalar(Op::Sqrt), "square root"),
    row("abs(x)", 1..=1, Rule::Scalar(Op::Abs), "a number without its sign"),
    row("sign(x)", 1..=1, Rule::Componentwise(Op::Sign), "−1, 0 or 1"),
    row("floor(x)", 1..=1, Rule::Componentwise(Op::Floor), "the whole number at or below x"),
    row("ceil(x)", 1..=1, Rule::Componentwise(Op::Ceil), "the whole number at or above x"),
    row("round(x)", 1..=1, Rule::Componentwise(Op::Round), "the nearest whole number; halves go away from zero"),
    row("mod(a, b)", 2..=2, Rule::Componentwise(Op::Mod), "the remainder of a/b, with the sign of b"),
    row("min(a, b, …)", 2..=usize::MAX, Rule::Fold(Op::Min), "the smallest"),
    row("max(a, b, …)", 2..=usize::MAX, Rule::Fold(Op::Max), "the largest"),
    row("clamp(x, low, high)", 3..=3, Rule::Clamp, "x, kept between low and high"),
    row("lerp(a, b, u)", 3..=3, Rule::Lerp, "a where u is 0, b where u is 1, and a straight line through them"),
    row("radians(d)", 1..=1, Rule::Radians, "degrees as radians"),
    row("degrees(a)", 1..=1, Rule::Degrees, "radians as degrees"),
    row("if(condition, a, b)", 3..=3, Rule::If, "a where the condition holds, else b"),
    row("len(v)", 1..=1, Rule::Length, "the length of a vector"),
    row("unit(v)", 1..=1, Rule::Unit, "v scaled to length 1; zero if v is zero"),
    row("dot(u, v)", 2..=2, Rule::Dot, "dot product"),
    row("cross(u, v)", 2..=2, Rule::Cross, "cross product; a number for two 2-vectors"),
    row("polar(length, angle)", 2..=2, Rule::Polar, "the 2-vector of that length, at that angle from +x toward +y"),
    row("noise(a, b, c)", 1..=3, Rule::Noise, "smooth noise from −1 to 1, of one, two or three numbers"),
    row("rgb(red, green, blue)", 3..=3, Rule::Rgb, "a colour; each part runs from 0 to 1"),
    row("hsl(hue, saturation, lightness)", 3..=3, Rule::Hsl, "a colour; hue in degrees, the others from 0 to 1"),
    row("random(a, b)", 2..=2, Rule::Random(Distribution::Uniform), "a random number from a to b"),
    row(
        "random_int(a, b)",
        2..=2,
        Rule::Random(Distribution::Whole),
        "a random whole number from a to b, both included",
    ),
    row("normal(mean, sd)", 2..=2, Rule::Random(Distribution::Normal), "a random number from a normal distribution"),
];

/// Functions of other languages, and what to write for them.
pub(super) const FOREIGN: &[(&[&str], &str)] = &[
    (&["log", "lg", "log2"], "write `ln(x)` for the natural logarithm, or `log10(x)`"),
    (&["pow", "power", "sqr", "square"], "write `a^b`"),
    (&["norm", "mag", "magnitude", "length", "hypot"], "write `len(v)`"),
    (&["dist", "distance"], "write `len(a - b)`"),
    (&["normalize", "normalise"], "write `unit(v)`"),
    (&["rand", "uniform"], "write `random(a, b)`"),
    (&["randint"], "write `random_int(a, b)`"),
    (&["gauss", "gaussian", "randn"], "write `normal(mean, sd)`"),
    (&["constrain", "clip"], "write `clamp(x, low, high)`"),
    (&["mix"], "write `lerp(a, b, u)`"),
    (&["int", "trunc"], "write `floor(x)` or `round(x)`"),
    (&["arcsin", "arccos", "arctan"], "write `asin`, `acos` or `atan`"),
    (&["vec", "vec2", "vec3", "vector"], "write `[x, y]` or `[x, y, z]`"),
];

impl Function {
    /// The function of this name.
    pub fn named(name: &str) -> Option<&'static Self> {
        FUNCTIONS.iter().find(|function| function.name() == name)
    }

    /// What it is called.
    pub fn name(&self) -> &'static str {
        self.usage.split_once('(').map_or(self.usage, |(name, _)| name)
    }
}
