//! The sweeps over a cloth's edges and tethers. Lengths count in edges, and times in usual steps.

use fearless_simd::{Select, Simd, SimdBase};
use glam::Vec3;

use super::weave::Weave;
use crate::constraint::crowd::grip::bits;
use crate::constraint::crowd::lanes::{Lanes, Vector, WIDTH, Wide, splat, wide};

/// However far a pin has jumped, a stretch is undone at no more than this many edges a step.
const FASTEST_RECOVERY: f32 = 0.5;

/// A vector at each place of a weave.
#[derive(Clone, Debug, Default)]
pub struct Field(pub [Vec<f32>; 3]);

/// How stiff the rows are in one solve.
#[derive(Clone, Copy, Debug)]
pub struct Stiffness {
    /// The step's length.
    pub step: f32,
    /// The share of a stretch that is undone in a usual step.
    pub recovery: f32,
    /// The share of its impulse that an edge keeps in a sweep, and that a taut tether does.
    pub keep: [f32; 2],
}

/// The impulses that pull each batch of edges, and of tethers, together.
#[derive(Clone, Debug, Default)]
pub struct Pulls {
    pub edges: Vec<Lanes>,
    pub tethers: Vec<Lanes>,
}

impl Field {
    pub fn get(&self, place: usize) -> Vec3 {
        Vec3::new(self.0[0][place], self.0[1][place], self.0[2][place])
    }

    pub fn set(&mut self, place: usize, value: Vec3) {
        [self.0[0][place], self.0[1][place], self.0[2][place]] = value.to_array();
    }

    #[inline(always)]
    pub fn load<S: Simd, const D: usize>(&self, simd: S, place: usize) -> Vector<S, D> {
        let (x, y) = (load(simd, &self.0[0], place), load(simd, &self.0[1], place));
        Vector([x, y, if D == 3 { load(simd, &self.0[2], place) } else { x }])
    }

    #[inline(always)]
    pub fn store<S: Simd, const D: usize>(&mut self, place: usize, value: Vector<S, D>) {
        for axis in 0..D {
            value.0[axis].store_slice(&mut self.0[axis][place..place + WIDTH]);
        }
    }
}

#[inline(always)]
pub fn load<S: Simd>(simd: S, values: &[f32], place: usize) -> Wide<S> {
    Wide::from_slice(simd, &values[place..place + WIDTH])
}

/// Adds the rows' impulses to the velocities. With a stiffness it sweeps them instead, and adds their changes.
///
/// Returns the greatest stretch of an edge, as a share of its length.
#[inline(always)]
pub fn pull<S: Simd, const D: usize, const SWEEP: bool>(
    simd: S,
    (weave, position): (&Weave, &Field),
    stiffness: Stiffness,
    pulls: &mut Pulls,
    velocity: &mut Field,
) -> f32 {
    let Stiffness { step, recovery, keep } = stiffness;
    for (tethers, pull) in weave.tethers.iter().zip(&mut pulls.tethers) {
        let (place, mut change) = (tethers.batch * WIDTH, wide(simd, pull));
        if !SWEEP && bits(change.simd_gt(0.0)) == 0 {
            continue;
        }
        let span = position.load::<S, D>(simd, place) - Vector::splat(simd, position.get(tethers.pin));
        let (length, own) = (span.length(), velocity.load::<S, D>(simd, place));
        let per_length = 1.0 / length;
        if SWEEP {
            let stretch = length - wide(simd, &tethers.lengths);
            let rate = (own - Vector::splat(simd, velocity.get(tethers.pin))).dot(span) * per_length;
            let slack = stretch.simd_le(0.0);
            let excess = rate + slack.select(stretch * (1.0 / step), (stretch * recovery).min(FASTEST_RECOVERY));
            let wanted = ((change + excess) * slack.select(splat(simd, 1.0), splat(simd, keep[1]))).max(0.0);
            (*pull, change) = (wanted.into(), wanted - change);
        }
        velocity.store(place, own - span * (change * per_length));
    }
    let mut worst = splat(simd, 0.0);
    for run in &weave.runs {
        let batches = run.first..run.first + run.batches;
        for (batch, (mass, pull)) in weave.edges[batches.clone()].iter().zip(&mut pulls.edges[batches]).enumerate() {
            let (a, b) = (run.starts[0] + batch * WIDTH, run.starts[1] + batch * WIDTH);
            let span = position.load::<S, D>(simd, b) - position.load(simd, a);
            let (length, first, second) = (span.length(), velocity.load(simd, a), velocity.load(simd, b));
            let (per_length, mut change) = (1.0 / length, wide(simd, pull));
            if SWEEP {
                let (mass, stretch) = (wide(simd, mass), length - run.length);
                let excess = (second - first).dot(span) * per_length + (stretch * recovery).min(FASTEST_RECOVERY);
                let wanted = (change + excess * mass) * keep[0];
                (*pull, change) = (wanted.into(), wanted - change);
                worst = worst.max(mass.simd_gt(0.0).select(stretch, worst));
            }
            let impulse = span * (change * per_length);
            // The last lane of a row's odd edges is padding, and may be the first lane of their other ends.
            velocity.store(b, second - impulse * load(simd, &weave.inverse_masses, b));
            velocity.store(a, first + impulse * load(simd, &weave.inverse_masses, a));
        }
    }
    worst.reduce_max()
}
