//! The operations on scalars, and what each gives.

use crate::elementary::{Cos, Elementary, Exp, Ln, Sin};

/// An operation on up to four scalars, a to d. A condition is 0 or 1.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Op {
    Neg,
    Abs,
    Sqrt,
    Sign,
    Floor,
    Ceil,
    Round,
    Sin,
    Cos,
    Tan,
    Asin,
    Acos,
    Atan,
    Sinh,
    Cosh,
    Tanh,
    Exp,
    Ln,
    Log10,
    Not,
    Add,
    Sub,
    Mul,
    Div,
    /// a/b, but 0 where b is 0: the direction of a zero vector, and the slope of its length.
    DivOrZero,
    Pow,
    Mod,
    Atan2,
    Min,
    Max,
    Less,
    LessOrEqual,
    Equal,
    And,
    Or,
    /// b where a holds, else c.
    Select,
    // The rest appear only in programs. Each rounds as its separate operations would.
    /// a·b + c
    MulAdd,
    /// a·b − c
    MulSub,
    /// c − a·b
    SubMul,
    /// a·b·c
    MulMul,
    /// a·b/c
    MulDiv,
    /// a·b + c·d
    Dot,
    /// a·b − c·d
    Cross,
    /// √(a·b + c)
    RootMulAdd,
    /// √(a·b + c·d)
    RootDot,
    /// A field at (a, b, c). The evaluators work this out themselves.
    Call,
}

impl Op {
    pub fn commutes(self) -> bool {
        matches!(self, Self::Add | Self::Mul | Self::Equal | Self::And | Self::Or)
    }

    /// The result for these operands, which are read only if they are needed.
    #[inline(always)]
    pub fn apply(self, operand: impl Fn(usize) -> f64) -> f64 {
        let (a, b, c, d) = (operand(0), || operand(1), || operand(2), || operand(3));
        let choose = |first: bool, a: f64, b: f64| if first { a } else { b };
        match self {
            Self::Neg => -a,
            Self::Abs => a.abs(),
            Self::Sqrt => a.sqrt(),
            Self::Sign => choose(a == 0.0, 0.0, a.signum()),
            Self::Floor => a.floor(),
            Self::Ceil => a.ceil(),
            Self::Round => a.round(),
            Self::Sin => Sin::of(a),
            Self::Cos => Cos::of(a),
            Self::Tan => libm::tan(a),
            Self::Asin => libm::asin(a),
            Self::Acos => libm::acos(a),
            Self::Atan => libm::atan(a),
            Self::Sinh => libm::sinh(a),
            Self::Cosh => libm::cosh(a),
            Self::Tanh => libm::tanh(a),
            Self::Exp => Exp::of(a),
            Self::Ln => Ln::of(a),
            Self::Log10 => libm::log10(a),
            Self::Not => f64::from(a == 0.0),
            Self::Add => a + b(),
            Self::Sub => a - b(),
            Self::Mul => a * b(),
            Self::Div => a / b(),
            Self::DivOrZero => choose(b() == 0.0, 0.0, a / b()),
            Self::Pow => libm::pow(a, b()),
            Self::Mod => modulo(a, b()),
            Self::Atan2 => libm::atan2(a, b()),
            // Unlike `f64::min`, these pass on a NaN from either side, so that it is reported.
            Self::Min => choose(a < b() || a.is_nan(), a, b()),
            Self::Max => choose(a > b() || a.is_nan(), a, b()),
            Self::Less => f64::from(a < b()),
            Self::LessOrEqual => f64::from(a <= b()),
            Self::Equal => f64::from(a == b()),
            Self::And => choose(a == 0.0, 0.0, b()),
            Self::Or => choose(a == 0.0, b(), 1.0),
            Self::Select => choose(a == 0.0, c(), b()),
            Self::MulAdd => a * b() + c(),
            Self::MulSub => a * b() - c(),
            Self::SubMul => c() - a * b(),
            Self::MulMul => a * b() * c(),
            Self::MulDiv => a * b() / c(),
            Self::Dot => a * b() + c() * d(),
            Self::Cross => a * b() - c() * d(),
            Self::RootMulAdd => (a * b() + c()).sqrt(),
            Self::RootDot => (a * b() + c() * d()).sqrt(),
            Self::Call => unreachable!("a call needs its field"),
        }
    }
}

/// The remainder, with the divisor's sign.
fn modulo(a: f64, b: f64) -> f64 {
    let remainder = libm::fmod(a, b);
    if remainder != 0.0 && (remainder < 0.0) != (b < 0.0) { remainder + b } else { remainder + 0.0 }
}
