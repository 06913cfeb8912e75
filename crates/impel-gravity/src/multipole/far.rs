//! Turns the moments of far sources into a cell's local series, eight sources at a time.
//!
//! For a source of mass M and radius r whose centre lies at −**d**, with ρ² = d² + ε², a cell of radius h gains
//!
//! (M / ρ)·Σ (h / ρ)^|**n**|·T(**n**)·**u**^**n** / **n**!, where T(**n**) = Σ (r / ρ)^|**m**|·Q(**m**)·D(**n** + **m**)
//!
//! and D holds the derivatives of 1/ρ, times the power of ρ that leaves them without a unit.

use fearless_simd::{f32x8, f64x8, prelude::*};
use glam::DVec3;
use seq_macro::seq;

use super::Job;
use super::lanes::{LANES, columns, first, narrow, widen};
use super::series::{Local, inverse};
use super::terms::{Ancestry, FIRST_MOMENT, MOMENTS, ORDER, PRODUCTS, Product, TERMS, ancestry, degree};
use super::tree::{Gathered, Tree};

/// Far sources as one cell sees them.
#[derive(Default)]
pub struct FarSources(Vec<Batch>);

struct Batch {
    numbers: [u32; LANES],
    /// **d** / ρ
    direction: [[f32; LANES]; 3],
    /// r / ρ
    size: [f32; LANES],
    /// 1 / ρ
    per_distance: [f64; LANES],
    /// M / ρ; 0 in spare lanes.
    depth: [f64; LANES],
}

/// Sums of the sizes of pulls.
pub struct Pulls {
    /// Σ M / ρ², which no pull exceeds.
    pub bound: f64,
    /// A low estimate of what softening leaves of that.
    pub felt: f64,
}

impl FarSources {
    /// Measures the sources from a cell's centre.
    #[inline(always)]
    pub fn survey<S: Simd>(&mut self, simd: S, job: &Job, sources: &[u32], centre: DVec3) -> Pulls {
        let (zero, softening_squared) = (f64x8::splat(simd, 0.0), job.softening * job.softening);
        let (mut bound, mut felt) = (zero, zero);
        self.0.clear();
        for batch in sources.chunks(LANES) {
            let numbers =
                batch.try_into().unwrap_or_else(|_| std::array::from_fn(|lane| batch[lane.min(batch.len() - 1)]));
            let Gathered { centre: [x, y, z], radius, mass, .. } = job.tree.gather(simd, numbers.simd_into(simd));
            let (x, y, z) = (-x + centre.x, -y + centre.y, -z + centre.z);
            let squared = x.mul_add(x, y.mul_add(y, z.mul_add(z, softening_squared)));
            let per_distance = f64x8::splat(simd, 1.0) / squared.sqrt();
            let depth = first(simd, batch.len()).select(mass * per_distance, zero);
            let pull = depth * per_distance;
            bound += pull;
            felt += pull - pull * (per_distance * per_distance * softening_squared);
            self.0.push(Batch {
                numbers,
                direction: [*narrow(x * per_distance), *narrow(y * per_distance), *narrow(z * per_distance)],
                size: *narrow(radius * per_distance),
                per_distance: *per_distance,
                depth: *depth,
            });
        }
        Pulls { bound: bound.reduce_sum(), felt: felt.reduce_sum().max(0.0) }
    }

    /// Adds their field to that cell's series, whose `pull` must already count them.
    #[inline(always)]
    pub fn add_to<S: Simd>(&self, simd: S, tree: &Tree, local: &mut Local) {
        let per_pull = inverse(local.pull);
        let mut sums = [f32x8::splat(simd, 0.0); TERMS];
        let mut depth = f64x8::splat(simd, 0.0);
        for batch in &self.0 {
            let (own_depth, per_distance) =
                (f64x8::load_array(simd, batch.depth), f64x8::load_array(simd, batch.per_distance));
            let weights = powers(narrow(own_depth * per_distance * per_pull), narrow(per_distance * local.radius));
            let moments = moments(tree, &batch.numbers, f32x8::load_array(simd, batch.size));
            let [x, y, z] = batch.direction;
            let derivatives = derivatives([x.simd_into(simd), y.simd_into(simd), z.simd_into(simd)]);
            let mut sum = derivatives[0];
            seq!(K in 0..336 {{
                const NEXT: Product = PRODUCTS[K];
                const WEIGHT: usize = degree(NEXT.local).saturating_sub(1);
                let derivative = derivatives[NEXT.derivative];
                sum = if const { NEXT.moment == 0 } { derivative } else { moments[NEXT.moment].mul_add(derivative, sum) };
                if const { NEXT.is_last && NEXT.local == 0 } {
                    depth = widen(sum).mul_add(own_depth, depth);
                } else if const { NEXT.is_last } {
                    sums[NEXT.local] = sum.mul_add(weights[WEIGHT], sums[NEXT.local]);
                }
            }});
        }
        local.depth += depth.reduce_sum();
        for (term, sum) in local.terms.iter_mut().zip(&sums) {
            *term += sum.reduce_sum();
        }
    }
}

/// `first` times each power of `ratio`.
#[inline(always)]
fn powers<S: Simd>(first: f32x8<S>, ratio: f32x8<S>) -> [f32x8<S>; ORDER] {
    let mut all = [first; ORDER];
    for power in 1..ORDER {
        all[power] = all[power - 1] * ratio;
    }
    all
}

/// (r / ρ)^|**m**|·Q(**m**), from [`FIRST_MOMENT`] on.
#[inline(always)]
fn moments<S: Simd>(tree: &Tree, numbers: &[u32; LANES], size: f32x8<S>) -> [f32x8<S>; MOMENTS] {
    let rows = seq!(LANE in 0..8 { [#(&tree.moments(numbers[LANE]).0,)*] });
    let stored = seq!(QUAD in 0..8 { [#(columns(size.simd, &rows, QUAD),)*] });
    let scales = powers(f32x8::splat(size.simd, 1.0), size);
    let mut all = [size; MOMENTS];
    seq!(TERM in 4..35 {
        all[TERM] = stored.as_flattened()[TERM - FIRST_MOMENT] * scales[const { degree(TERM) }];
    });
    all
}

/// D at **d** / ρ. With Dₖ(0) = (−1)ᵏ·(2k − 1)!!, the derivatives of any function of d² obey
/// Dₖ(**n**) = x·Dₖ₊₁(**n** − **e**) + (n − 1)·Dₖ₊₁(**n** − 2**e**) along each axis **e**, and D is D₀.
#[inline(always)]
fn derivatives<S: Simd>(direction: [f32x8<S>; 3]) -> [f32x8<S>; TERMS] {
    const RADIAL: [f32; ORDER + 1] = [-945.0, 105.0, -15.0, 3.0, -1.0, 1.0];
    let simd = direction[0].simd;
    let mut all = [f32x8::splat(simd, RADIAL[0]); TERMS];
    seq!(DEGREE in 1..=5 {
        seq!(BACK in 1..56 {{
            const TERM: usize = TERMS - BACK;
            const FROM: Ancestry = ancestry(TERM);
            if const { degree(TERM) <= DEGREE } {
                let (along, parent) = (direction[FROM.axis], all[FROM.parent]);
                all[TERM] = if const { FROM.power == 1 } {
                    along * parent
                } else {
                    along.mul_add(parent, all[FROM.grandparent] * (FROM.power - 1) as f32)
                };
            }
        }});
        all[0] = f32x8::splat(simd, RADIAL[DEGREE]);
    });
    all
}
