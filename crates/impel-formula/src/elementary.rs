//! sin, cos, exp and ln without branches, so that a block of them becomes vector instructions.
//!
//! Each reduces its argument exactly, in the way of Cody and Waite (1980), and sums a Taylor series. They use only
//! arithmetic that IEEE 754 fixes, so they give the same bits everywhere, within two units in the last place of the
//! truth. Unusual arguments go to `libm`.

use std::f64::consts::{FRAC_1_SQRT_2, FRAC_2_PI, FRAC_PI_2, LN_2, LOG2_E};

/// A function with a quick way for its usual arguments.
pub(crate) trait Elementary {
    fn is_usual(x: f64) -> bool;

    /// For any other argument the result means nothing.
    fn usual(x: f64) -> f64;

    fn unusual(x: f64) -> f64;

    #[inline(never)]
    fn of(x: f64) -> f64 {
        if Self::is_usual(x) { Self::usual(x) } else { Self::unusual(x) }
    }
}

/// Adding this rounds a number to a whole one, and leaves that in the low bits of the sum.
const ROUNDER: f64 = 1.5 * (1u64 << 52) as f64;

/// The first 30 bits, whose product with a whole number of up to 23 bits is exact.
const fn head(x: f64) -> f64 {
    f64::from_bits(x.to_bits() >> 23 << 23)
}

/// What ln 2 has beyond its head.
const LN_2_TAIL: f64 = LN_2 - head(LN_2) + 2.319_046_813_846_299_6e-17;

/// π/2 as a sum, of which all but the last part have at most 30 bits.
const QUARTER_TURN: [f64; 4] = {
    let (beyond, further) = (6.123_233_995_736_766e-17, -1.497_384_904_859_169_8e-33);
    [head(FRAC_PI_2), FRAC_PI_2 - head(FRAC_PI_2), head(beyond), beyond - head(beyond) + further]
};

/// 1/first!, ±1/(first + step)!, …, each with `sign` times the sign of the one before.
const fn over_factorials<const N: usize>(first: u64, step: u64, sign: f64) -> [f64; N] {
    let (mut terms, mut k, mut n, mut factorial) = ([0.0; N], 0, 0, 1.0);
    while k < N {
        while n < first + step * k as u64 {
            n += 1;
            factorial *= n as f64;
        }
        terms[k] = 1.0 / factorial;
        factorial *= sign;
        k += 1;
    }
    terms
}

/// c₀ + c₁x + c₂x² + …, with the even and the odd terms summed side by side.
#[inline(always)]
fn polynomial<const N: usize>(x: f64, c: [f64; N]) -> f64 {
    const { assert!(N.is_multiple_of(2)) };
    let (squared, mut even, mut odd) = (x * x, c[N - 2], c[N - 1]);
    for k in (0..N / 2 - 1).rev() {
        (even, odd) = (even * squared + c[2 * k], odd * squared + c[2 * k + 1]);
    }
    even + x * odd
}

/// sin(x + TURNS·π/2)
pub(crate) struct Wave<const TURNS: u64>;
pub(crate) type Sin = Wave<0>;
pub(crate) type Cos = Wave<1>;

impl<const TURNS: u64> Elementary for Wave<TURNS> {
    #[inline(always)]
    fn is_usual(x: f64) -> bool {
        x.abs() < 1e6
    }

    /// x = k·π/2 + r, with |r| ≤ π/4.
    #[inline(always)]
    fn usual(x: f64) -> f64 {
        let rounded = x * FRAC_2_PI + ROUNDER;
        let (k, quadrant) = (rounded - ROUNDER, rounded.to_bits().wrapping_add(TURNS));
        let r = x - k * QUARTER_TURN[0] - k * QUARTER_TURN[1] - k * QUARTER_TURN[2] - k * QUARTER_TURN[3];
        let z = r * r;
        let sine = r - r * z * polynomial(z, const { over_factorials::<8>(3, 2, -1.0) });
        let cosine = 1.0 - (0.5 * z - z * z * polynomial(z, const { over_factorials::<8>(4, 2, -1.0) }));
        let odd = (quadrant & 1).wrapping_neg();
        f64::from_bits(((cosine.to_bits() & odd) | (sine.to_bits() & !odd)) ^ (quadrant >> 1 << 63))
    }

    fn unusual(x: f64) -> f64 {
        if TURNS == 0 { libm::sin(x) } else { libm::cos(x) }
    }
}

pub(crate) struct Exp;

impl Elementary for Exp {
    #[inline(always)]
    fn is_usual(x: f64) -> bool {
        x.abs() < 700.0
    }

    /// eˣ = 2ᵏ·eʳ, with |r| ≤ ½ ln 2.
    #[inline(always)]
    fn usual(x: f64) -> f64 {
        let rounded = x * LOG2_E + ROUNDER;
        let k = rounded - ROUNDER;
        let r = x - k * head(LN_2) - k * LN_2_TAIL;
        let series = 1.0 + (r + r * r * polynomial(r, const { over_factorials::<12>(2, 1, 1.0) }));
        f64::from_bits(series.to_bits().wrapping_add(rounded.to_bits() << 52))
    }

    fn unusual(x: f64) -> f64 {
        libm::exp(x)
    }
}

pub(crate) struct Ln;

impl Elementary for Ln {
    #[inline(always)]
    fn is_usual(x: f64) -> bool {
        x.is_normal() & (x > 0.0)
    }

    /// x = 2ᵏ·(1 + f), with 1 + f between √½ and √2. Then ln(1 + f) = 2s + ⅔s³ + ⅖s⁵ + …, where s = f/(2 + f), and
    /// 2s = f − s·f.
    #[inline(always)]
    fn usual(x: f64) -> f64 {
        const BIAS: u64 = 1023;
        let biased = x.to_bits().wrapping_add(1f64.to_bits() - FRAC_1_SQRT_2.to_bits()) >> 52;
        let k = f64::from_bits(ROUNDER.to_bits() + biased) - (ROUNDER + BIAS as f64);
        let f = f64::from_bits(x.to_bits().wrapping_sub(biased.wrapping_sub(BIAS) << 52)) - 1.0;
        let s = f / (2.0 + f);
        let series = polynomial(
            s * s,
            [2. / 3., 2. / 5., 2. / 7., 2. / 9., 2. / 11., 2. / 13., 2. / 15., 2. / 17., 2. / 19., 2. / 21.],
        );
        k * head(LN_2) + (f - (s * (f - s * s * series) - k * LN_2_TAIL))
    }

    fn unusual(x: f64) -> f64 {
        libm::log(x)
    }
}
