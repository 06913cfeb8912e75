//! The sweeps over a cloth's edges and tethers. Lengths count in edges, and times in usual steps.

use fearless_simd::{Select, Simd, SimdBase};
use glam::Vec3;

use super::weave::{Run, Weave};
use crate::solver::crowd::lanes::{Lanes, Vector, WIDTH, splat, wide};

/// A vector at each place of a weave.
#[derive(Clone, Debug, Default)]
pub struct Field(pub [Vec<f32>; 3]);

/// How stiff the rows are in one solve.
#[derive(Clone, Copy, Debug, Default)]
pub struct Stiffness {
    /// The step's length.
    pub step: f32,
    /// The share of a stretch that is undone in a usual step.
    pub recovery: f32,
    /// The greatest speed at which it is undone.
    pub fastest: f32,
    /// Half the length of the drift that follows, if one does.
    pub swing: f32,
    /// The share of its impulse that an edge keeps in a sweep, and that a taut tether does.
    pub keep: [f32; 2],
}

/// The impulses that pull the edges, and each batch of tethers, together.
#[derive(Clone, Debug, Default)]
pub struct Pulls {
    pub edges: Vec<f32>,
    pub tethers: Vec<Lanes>,
}

impl Field {
    pub fn get(&self, place: usize) -> Vec3 {
        Vec3::new(self.0[0][place], self.0[1][place], self.0[2][place])
    }

    pub fn set(&mut self, place: usize, value: Vec3) {
        [self.0[0][place], self.0[1][place], self.0[2][place]] = value.to_array();
    }

    /// Its batches from a place on.
    #[inline(always)]
    pub fn batches(&self, start: usize, count: usize) -> Batches<&[Lanes]> {
        let [x, y, z] = &self.0;
        Batches([batches(x, start, count), batches(y, start, count), batches(z, start, count)])
    }

    /// Two runs of batches that do not overlap.
    #[inline(always)]
    pub fn runs_mut(&mut self, starts: [usize; 2], counts: [usize; 2]) -> [Batches<&mut [Lanes]>; 2] {
        #[inline(always)]
        fn runs(values: &mut [f32], [a, b]: [usize; 2], counts: [usize; 2]) -> [&mut [Lanes]; 2] {
            let runs = values.get_disjoint_mut([a..a + counts[0] * WIDTH, b..b + counts[1] * WIDTH]);
            let [a, b] = runs.expect("runs lie in different lattices");
            [&mut a.as_chunks_mut().0[..counts[0]], &mut b.as_chunks_mut().0[..counts[1]]]
        }
        let [x, y, z] = &mut self.0;
        let ([xa, xb], [ya, yb], [za, zb]) =
            (runs(x, starts, counts), runs(y, starts, counts), runs(z, starts, counts));
        [Batches([xa, ya, za]), Batches([xb, yb, zb])]
    }

    #[inline(always)]
    pub fn all_mut(&mut self, count: usize) -> Batches<&mut [Lanes]> {
        let [all, _] = self.runs_mut([0, 0], [count, 0]);
        all
    }
}

/// A run of a field, all of whose axes are known to be equally long.
pub struct Batches<T>([T; 3]);

impl<T: AsRef<[Lanes]>> Batches<T> {
    #[inline(always)]
    pub fn load<S: Simd, const D: usize>(&self, simd: S, batch: usize) -> Vector<S, D> {
        let [x, y, z] = &self.0;
        Vector([wide(simd, &x.as_ref()[batch]), wide(simd, &y.as_ref()[batch]), wide(simd, &z.as_ref()[batch])])
    }

    /// The vector at one place, in every lane.
    #[inline(always)]
    fn splat<S: Simd, const D: usize>(&self, simd: S, place: usize) -> Vector<S, D> {
        let ([x, y, z], batch, lane) = (&self.0, place / WIDTH, place % WIDTH);
        Vector::splat(simd, Vec3::new(x.as_ref()[batch][lane], y.as_ref()[batch][lane], z.as_ref()[batch][lane]))
    }
}

impl Batches<&mut [Lanes]> {
    #[inline(always)]
    pub fn store<S: Simd, const D: usize>(&mut self, batch: usize, value: Vector<S, D>) {
        for axis in 0..D {
            self.0[axis][batch] = value.0[axis].into();
        }
    }
}

#[inline(always)]
pub fn batches(values: &[f32], start: usize, count: usize) -> &[Lanes] {
    &values[start..].as_chunks().0[..count]
}

/// Adds the rows' impulses to the velocities. With `SWEEP` it sweeps them instead, and adds their changes.
///
/// Returns the greatest stretch of an edge, as a share of its length.
#[inline(always)]
pub fn pull<S: Simd, const D: usize, const SWEEP: bool>(
    simd: S,
    cloth: (&Weave, &Field),
    stiffness: Stiffness,
    pulls: &mut Pulls,
    velocity: &mut Field,
) -> f32 {
    pull_tethers::<S, D, SWEEP>(simd, cloth, stiffness, &mut pulls.tethers, velocity);
    let ((weave, position), mut worst) = (cloth, splat(simd, 0.0));
    let count = weave.filled / WIDTH;
    for &Run { starts: [a, b], first, length: rest } in &weave.runs {
        let (from, to) = (position.batches(a, count), position.batches(b, count));
        let [mut near, mut far] = velocity.runs_mut([a, b], [count; 2]);
        let inverse_masses = [batches(&weave.inverse_masses, a, count), batches(&weave.inverse_masses, b, count)];
        let (masses, pulls) =
            (batches(&weave.edges, first, count), &mut pulls.edges[first..].as_chunks_mut().0[..count]);
        for batch in 0..count {
            let span = to.load::<S, D>(simd, batch) - from.load(simd, batch);
            let (length, first, second) = (span.length(), near.load(simd, batch), far.load(simd, batch));
            let (per_length, mut change) = (1.0 / length, wide(simd, &pulls[batch]));
            if SWEEP {
                let (mass, stretch, relative) = (wide(simd, &masses[batch]), length - rest, second - first);
                // An edge that turns in the drift lengthens by the square of the angle.
                let swing = relative.dot(relative) * (stiffness.swing / rest);
                let excess =
                    relative.dot(span) * per_length + (stretch * stiffness.recovery + swing).min(stiffness.fastest);
                let wanted = (change + excess * mass) * stiffness.keep[0];
                (pulls[batch], change) = (wanted.into(), wanted - change);
                worst = worst.max(mass.simd_gt(0.0).select(stretch * (1.0 / rest), splat(simd, 0.0)));
            }
            let impulse = span * (change * per_length);
            near.store(batch, first + impulse * wide(simd, &inverse_masses[0][batch]));
            far.store(batch, second - impulse * wide(simd, &inverse_masses[1][batch]));
        }
    }
    worst.reduce_max()
}

#[inline(always)]
fn pull_tethers<S: Simd, const D: usize, const SWEEP: bool>(
    simd: S,
    (weave, position): (&Weave, &Field),
    Stiffness { step, recovery, fastest, keep, .. }: Stiffness,
    pulls: &mut [Lanes],
    velocity: &mut Field,
) {
    let count = weave.rows.len() / WIDTH;
    let (position, mut velocity) = (position.batches(0, count), velocity.all_mut(count));
    for (tethers, pull) in weave.tethers.iter().zip(pulls) {
        let mut change = wide(simd, pull);
        let span = position.load::<S, D>(simd, tethers.batch) - position.splat(simd, tethers.pin);
        let (length, own) = (span.length(), velocity.load::<S, D>(simd, tethers.batch));
        let per_length = 1.0 / length;
        if SWEEP {
            let stretch = length - wide(simd, &tethers.lengths);
            let rate = (own - velocity.splat(simd, tethers.pin)).dot(span) * per_length;
            let slack = stretch.simd_le(0.0);
            let excess = rate + slack.select(stretch * (1.0 / step), (stretch * recovery).min(fastest));
            let wanted = ((change + excess) * slack.select(splat(simd, 1.0), splat(simd, keep[1]))).max(0.0);
            (*pull, change) = (wanted.into(), wanted - change);
        }
        velocity.store(tethers.batch, own - span * (change * per_length));
    }
}
