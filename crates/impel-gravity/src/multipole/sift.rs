//! Decides which sources are far enough from a cell for their series to serve.
//!
//! Let θ be the cell's radius plus the source's spread, over their softened distance. The source's series then errs by
//! about θ⁵ times its pull, p. With a the cell's acceleration and P the sum of the sizes of all its pulls, a source is
//! far if
//!
//! - θ⁵·p ≤ tolerance·a, for its own error, and
//! - θ¹⁰·p ≤ tolerance²·a² / P, so that the errors of many, added like a random walk, also come to tolerance·a.
//!
//! So a weak source may be wide, and one that gives nearly all the pull must be narrow.

use fearless_simd::{f32x8, f64x8, mask32x8, prelude::*, u32x8};
use glam::FloatExt;

use super::Job;
use super::lanes::{LANES, narrow};
use super::series::{Local, inverse};
use super::tree::{Gathered, Source, Target};

/// The most that the two radii may be of the distance, even for the weakest source. The series diverge at 1.
const WIDEST: f32 = 0.9;

/// Where pulls cancel to less than this share of their sum, errors are measured against this share.
const LEAST_SHARE: f64 = 0.1;

/// How much wider the tolerance of a crowd is if it is round. Its sources' errors point every way and cancel, while
/// those in a plane or on a line pile up.
const ROUND_CROWD: f64 = 5.0;

/// The same for a crowd that lies within the softening length, where all errors have one sign.
const SOFT_CROWD: f64 = 0.3;

/// A close source is opened from this many times a cell's radius; a smaller one waits for the cell's halves.
const OPENED_BY_CELL: f32 = 1.3;

/// The same for a leaf, which has no halves. A smaller source is summed body by body.
const OPENED_BY_LEAF: f32 = 0.5;

/// A cell with more than [`CROWD`] bodies takes a close leaf this many times its radius as single bodies, most of which
/// are far. Otherwise each of its own bodies would have to sum them.
const SCATTERED: f32 = 2.0;
const CROWD: u32 = 128;

/// Sources' numbers, with room for a whole vector to be written past the end.
#[derive(Default)]
pub struct List {
    room: Vec<u32>,
    len: usize,
}

impl List {
    pub fn as_slice(&self) -> &[u32] {
        &self.room[..self.len]
    }

    pub fn truncate(&mut self, len: usize) {
        self.len = len;
    }

    #[inline(always)]
    fn spare(&mut self, count: usize) -> &mut [u32] {
        if self.room.len() < self.len + count {
            self.grow(count);
        }
        &mut self.room[self.len..self.len + count]
    }

    #[cold]
    fn grow(&mut self, count: usize) {
        self.room.resize(2 * (self.len + count), 0);
    }

    pub fn extend(&mut self, numbers: &[u32]) {
        self.spare(numbers.len()).copy_from_slice(numbers);
        self.len += numbers.len();
    }

    #[inline(always)]
    fn extend_where<S: Simd>(&mut self, numbers: u32x8<S>, wanted: mask32x8<S>) {
        numbers.compress(wanted).store_slice(self.spare(LANES));
        self.len += wanted.to_bitmask().count_ones() as usize;
    }
}

/// The lists of one thread's walk.
#[derive(Default)]
pub struct Lists {
    /// Sources that are yet to be judged.
    pub pending: List,
    pub far: List,
    /// A stack: each cell on the way down adds the sources that it leaves to its halves.
    pub near: List,
}

/// What the errors within a cell are measured against. Zero, where it is not known, is the strictest.
#[derive(Clone, Copy, Default)]
pub struct Yardstick {
    /// a
    own: f64,
    /// a² / P, with the allowance for a round crowd.
    shared: f64,
}

impl Yardstick {
    /// From the monopoles of a cell's `near` sources, and from its far ones, whose pulls sum to `far_pulls`.
    pub fn new(job: &Job, cell: u32, local: &Local, far_pulls: f64, near: &[u32]) -> Self {
        let (mut acceleration, mut bound, mut pulls) = (local.acceleration(), local.pull, far_pulls);
        for &number in near {
            let source = job.tree.source(number);
            let offset = source.centre - local.centre;
            // Blurred by the two sizes, so that it holds for the whole cell.
            let blur = local.radius.powi(2) + source.spread.powi(2) + job.softening.powi(2);
            let squared = offset.length_squared() + blur;
            let pull = offset * (source.mass / (squared * squared.sqrt()));
            acceleration += pull;
            bound += source.mass / squared;
            pulls += pull.length();
        }
        let own = acceleration.length().max(LEAST_SHARE * pulls).min(pulls);
        // Softening weakens the pulls but not their errors, which go with the bound.
        let sharpness = pulls * inverse(bound);
        let allowance =
            SOFT_CROWD.lerp(1.0.lerp(ROUND_CROWD, job.tree.moments(cell).roundness() * sharpness), sharpness);
        Self { own, shared: own * inverse(bound) * own * allowance * allowance }
    }
}

impl Lists {
    /// Empties `pending` into `far` and `near`, opening sources that are neither far nor smaller than the target,
    /// which lies in `cell`.
    #[inline(always)]
    pub fn sift<S: Simd>(&mut self, simd: S, job: &Job, target: &Target, cell: &Source, yardstick: Yardstick) {
        let opens_from = if cell.second == 0 { OPENED_BY_LEAF } else { OPENED_BY_CELL };
        let scatters_from = if cell.count > CROWD { SCATTERED } else { f32::INFINITY };
        let per = |x: f64| 1.0 / x.max(f64::MIN_POSITIVE);
        let (per_radius, per_own, per_shared) = (per(target.radius), per(yardstick.own), per(yardstick.shared));
        let (softening_squared, limit) = (job.softening * job.softening, job.tolerance.powi(2) as f32);
        self.far.truncate(0);
        let mut done = 0;
        while done < self.pending.len {
            // The root is nobody's source, so 0 marks a spare lane.
            self.pending.spare(LANES).fill(0);
            let numbers = u32x8::from_slice(simd, &self.pending.room[done..done + LANES]);
            done = self.pending.len.min(done + LANES);

            let Gathered { centre: [x, y, z], radius, mass, spread, pulling_halves } = job.tree.gather(simd, numbers);
            let (x, y, z) = (x - target.centre.x, y - target.centre.y, z - target.centre.z);
            let per_square = f64x8::splat(simd, 1.0) / x.mul_add(x, y.mul_add(y, z.mul_add(z, softening_squared)));
            let (size, reach, pull) = (spread + target.radius, radius + target.radius, mass * per_square);
            let (own, shared) = (narrow(pull * per_own), narrow(pull * per_shared));
            let weight = (own * own).max(shared).min(f32x8::splat(simd, 1.0));
            let theta_2 = narrow(size * size * per_square);
            let errs = ((theta_2 * theta_2) * (theta_2 * theta_2) * (theta_2 * weight)).simd_gt(limit);
            // Points on one spot give θ = NaN and count as far, so that they reach their non-finite result quickly.
            let is_close = errs | narrow(reach * reach * per_square).simd_gt(WIDEST * WIDEST);
            let is_source = numbers.simd_ne(0);

            let (close, width) = (is_source & is_close, narrow(radius * per_radius));
            let is_whole = (pulling_halves[0] | pulling_halves[1]).simd_eq(0);
            let opened = close & !is_whole & width.simd_ge(opens_from);
            let scattered = close & is_whole & width.simd_gt(scatters_from);
            for half in pulling_halves {
                self.pending.extend_where(half, opened & half.simd_ne(0));
            }
            self.far.extend_where(numbers, is_source & !is_close);
            self.near.extend_where(numbers, close & !opened & !scattered);
            if scattered.any_true() {
                self.scatter(job, *numbers, scattered.to_bitmask());
            }
        }
        self.pending.truncate(0);
    }

    #[cold]
    fn scatter(&mut self, job: &Job, leaves: [u32; LANES], bits: u64) {
        for lane in (0..LANES).filter(|lane| bits >> lane & 1 == 1) {
            for body in job.tree.source(leaves[lane]).bodies().filter(|&body| job.tree.columns[3][body] != 0.0) {
                self.pending.extend(&[job.tree.number_of_body(body)]);
            }
        }
    }
}
