//! The two series: a cell's moments, which tell its pull from afar, and the local series of the field inside it.
//!
//! Both are kept in units of their own cell, so that f32 holds them however far the cells differ in size and mass.

use fearless_simd::{f32x8, prelude::*};
use glam::{DVec3, Mat3, Vec3};
use seq_macro::seq;

use super::terms::{Ancestry, FIRST_MOMENT, MOMENTS, ORDER, SHIFTS, Shift, TERMS, along, ancestry, degree, number};

/// Q(**m**) = Σ (mass / M)·(−**b** / r)^**m** / **m**!, for bodies at **b** from the centre of mass of a cell of mass M
/// and radius r. From [`FIRST_MOMENT`] on.
#[derive(Clone, Copy, Default)]
#[repr(align(64))]
pub struct Moments(pub [f32; (MOMENTS - FIRST_MOMENT).next_multiple_of(8)]);

/// Σ mass / distance from far sources, at `centre + radius·u`, is `depth + radius·pull·Σ terms(n)·uⁿ / n!`.
#[derive(Clone, Copy)]
pub struct Local {
    pub centre: DVec3,
    pub radius: f64,
    pub depth: f64,
    /// The sum of the sizes of the sources' pulls.
    pub pull: f64,
    /// The first is zero.
    pub terms: [f32; TERMS],
}

/// 1/x, but 0 for a cell with no extent or no pull, whose scaled values are all 0.
#[inline(always)]
pub fn inverse(x: f64) -> f64 {
    if x > f64::MIN_POSITIVE { 1.0 / x } else { 0.0 }
}

/// `first` times each power of `ratio`.
#[inline(always)]
fn powers(first: f32, ratio: f32) -> [f32; ORDER + 1] {
    let mut all = [first; ORDER + 1];
    for power in 1..=ORDER {
        all[power] = all[power - 1] * ratio;
    }
    all
}

/// sᵏ / k!, for each axis.
#[inline(always)]
fn steps(shift: DVec3) -> [[f32; ORDER + 1]; 3] {
    let mut all = [[1.0; ORDER + 1]; 3];
    for (axis, steps) in all.iter_mut().enumerate() {
        for power in 1..=ORDER {
            steps[power] = steps[power - 1] * shift[axis] as f32 * (1.0 / power as f32);
        }
    }
    all
}

/// `first`·**u**^**n** / **n**!, for every term.
#[inline(always)]
pub fn monomials<S: Simd>(first: f32x8<S>, u: [f32x8<S>; 3]) -> [f32x8<S>; TERMS] {
    let mut all = [first; TERMS];
    seq!(TERM in 1..56 {{
        const FROM: Ancestry = ancestry(TERM);
        all[TERM] = all[FROM.parent] * (u[FROM.axis] * (1.0 / FROM.power as f32));
    }});
    all
}

impl Moments {
    fn get(&self, powers: [usize; 3]) -> f32 {
        self.0[number(powers) - FIRST_MOMENT]
    }

    /// 1 for mass that fills a box no longer than twice its width; 0 for mass in a plane, and for no mass.
    pub fn roundness(&self) -> f64 {
        let [xx, yy, zz] = [[2, 0, 0], [0, 2, 0], [0, 0, 2]].map(|powers| 2.0 * self.get(powers));
        let [xy, xz, yz] = [[1, 1, 0], [1, 0, 1], [0, 1, 1]].map(|powers| self.get(powers));
        let covariance = Mat3::from_cols_array(&[xx, xy, xz, xy, yy, yz, xz, yz, zz]).as_dmat3();
        (2.0 * covariance.determinant() * inverse(f64::from(xx + yy + zz) / 3.0).powi(3)).clamp(0.0, 1.0)
    }

    /// The fourth root of the mean of b⁴, over r.
    pub fn spread(&self) -> f64 {
        let fourths = self.get([4, 0, 0]) + self.get([0, 4, 0]) + self.get([0, 0, 4]);
        let squares = self.get([2, 2, 0]) + self.get([2, 0, 2]) + self.get([0, 2, 2]);
        f64::from((24.0 * fourths + 8.0 * squares).max(0.0).sqrt().sqrt())
    }

    /// Adds a part of the cell. `share` is its mass over the whole's; `size` is its radius, and `shift` leads from its
    /// centre to the whole's, both over the whole's radius.
    pub fn add(&mut self, part: &Self, share: f64, size: f64, shift: DVec3) {
        let (scales, steps) = (powers(share as f32, size as f32), steps(shift));
        let mut terms = [0.0; TERMS];
        terms[0] = scales[0];
        seq!(TERM in 4..35 { terms[TERM] = part.0[TERM - FIRST_MOMENT] * scales[const { degree(TERM) }]; });
        seq!(K in 1..=210 {{
            const PAIR: Shift = SHIFTS[SHIFTS.len() - K];
            terms[PAIR.high] += terms[PAIR.low] * steps[PAIR.axis][PAIR.power];
        }});
        for (sum, term) in self.0.iter_mut().zip(&terms[FIRST_MOMENT..MOMENTS]) {
            *sum += term;
        }
    }
}

impl Local {
    /// No field at all.
    pub fn empty(centre: DVec3, radius: f64) -> Self {
        Self { centre, radius, depth: 0.0, pull: 0.0, terms: [0.0; TERMS] }
    }

    /// At the centre.
    pub fn acceleration(&self) -> DVec3 {
        Vec3::from_slice(&self.terms[1..]).as_dvec3() * self.pull
    }

    /// The same field about a sphere within this one, in units of a `pull` that is no smaller.
    pub fn within(&self, centre: DVec3, radius: f64, pull: f64) -> Self {
        let per_radius = inverse(self.radius);
        let steps = steps((centre - self.centre) * per_radius);
        let mut terms = self.terms;
        seq!(K in 0..210 {{
            const PAIR: Shift = SHIFTS[K];
            terms[PAIR.low] += terms[PAIR.high] * steps[PAIR.axis][PAIR.power];
        }});
        let depth = self.depth + self.radius * self.pull * f64::from(std::mem::take(&mut terms[0]));
        let scales = powers((self.pull * inverse(pull)) as f32, (radius * per_radius) as f32);
        seq!(TERM in 1..56 { terms[TERM] *= scales[const { degree(TERM) - 1 }]; });
        Self { centre, radius, depth, pull, terms }
    }

    /// At eight places **u**: the acceleration over `pull`, and the rise in depth over `radius·pull`.
    #[inline(always)]
    pub fn at<S: Simd>(&self, simd: S, u: [f32x8<S>; 3]) -> [f32x8<S>; 4] {
        let monomials = monomials(f32x8::splat(simd, 1.0), u);
        let mut sum = [f32x8::splat(simd, 0.0); 4];
        seq!(TERM in 0..35 {
            seq!(AXIS in 0..3 {
                sum[AXIS] = monomials[TERM].mul_add(self.terms[const { along(TERM, AXIS, 1) }], sum[AXIS]);
            });
        });
        seq!(TERM in 1..56 { sum[3] = monomials[TERM].mul_add(self.terms[TERM], sum[3]); });
        sum
    }
}
