//! The law of one contact: no approach, and Coulomb friction.
//!
//! With u the speed at which a contact opens, g its gap and h the step, a sweep sets its impulse p to
//! max(0, p − (u + r·g + c·p₀)), where p₀ is the impulse that the step began with.
//!
//! - While it is open r = 1/h, so that it can close but not overshoot.
//! - While it overlaps r = β, and it comes to rest where β·g = −c·p: it is a stiff, heavily damped spring.
//!
//! The second solve of a step has neither β nor c.
//!
//! Impulses are for each unit of the pair's reduced mass, lengths are in the scene's typical size, and times are in its
//! usual step. That keeps every scene within the range of f32.

use fearless_simd::{Select, Simd, SimdBase, SimdMask, mask32x8};
use glam::Vec3;

use super::lanes::{Lanes, Vector, Wide, lane_of, splat, wide};
use super::tree::Tally;

/// A contact that has let go still touches within this share of its size.
const TOUCH: f32 = 0.005;

/// A bouncy pair that overlaps by this share of its size is held, however fast it moves.
const SUNK: f32 = 0.02;

/// A bouncy contact bears a load if its impulse is above this share of what the typical acceleration gives in a step.
const LADEN: f32 = 0.005;

/// Overlap from birth is gone once it is less than this share of a pair's size.
pub const PARTED: f32 = 2e-4;

/// The share of an overlap from birth that is still excused after a step. Where there is no room to part, pressure
/// slowly takes over.
const PATIENCE: f32 = 0.999;

/// The gap of a lane that is not to be held.
const FAR: f32 = 1e18;

/// What all the contacts of one solve share.
#[derive(Clone, Copy, Debug, Default)]
pub struct Law {
    /// h.
    pub step: f32,
    /// β: the share of an overlap that is undone in a usual step.
    pub recovery: f32,
    /// c.
    pub softness: f32,
    /// The scene's typical acceleration.
    pub acceleration: f32,
    /// A bounce is negligible if it rises by less than this share of the pair's size.
    pub calm: f32,
    /// Bodies have been put in place by something other than the solver, so new overlaps are not to push.
    pub excuse: bool,
    /// The solve finds displacements that part overlapping bodies, and not velocities.
    pub parting: bool,
}

/// Which lanes of a batch are in which state.
#[derive(Clone, Copy, Debug, Default)]
pub struct Status {
    pub touching: u8,
    /// Those whose overlap is excused.
    pub excused: u8,
}

impl Status {
    /// Those that touch or are excused. If there are none, the batch's grip is not kept up.
    #[inline(always)]
    pub fn live(self) -> u8 {
        self.touching | self.excused
    }
}

/// Which lanes of a batch are not simply held.
#[derive(Clone, Copy, Debug, Default)]
pub struct Kinds {
    /// Held only once they have come to rest.
    pub bouncy: u8,
    /// Never held.
    pub merging: u8,
}

/// What eight contacts carry from one sweep to the next.
#[derive(Clone, Copy, Debug, Default)]
#[repr(C, align(32))]
pub struct Grip {
    pub push: Lanes,
    /// With the excuse added. After the first solve, it is the gap that the drift will leave, if any.
    pub gap: Lanes,
    /// The overlap that the pair was born with, and that is being undone by position alone.
    pub excused: Lanes,
    /// From the second body to the first.
    pub normal: [Lanes; 3],
    /// Friction's impulse on the first body.
    pub rub: [Lanes; 3],
}

/// Eight contacts as they are found at the start of a step.
#[derive(Clone, Copy)]
pub struct Found<S: Simd> {
    pub gap: Wide<S>,
    pub opening: Wide<S>,
    /// The length against which overlaps and bounces are judged.
    pub size: Wide<S>,
}

/// The worst of a set of contacts, as shares of their sizes.
#[derive(Clone, Copy)]
pub struct Worst<S: Simd> {
    pub overlap: Wide<S>,
    pub excused: Wide<S>,
}

impl<S: Simd> Worst<S> {
    #[inline(always)]
    pub fn none(simd: S) -> Self {
        Self { overlap: splat(simd, 0.0), excused: splat(simd, 0.0) }
    }

    #[inline(always)]
    pub fn report(self, live: bool, tally: &mut Tally) {
        let (overlap, excused) = (self.overlap.reduce_max(), self.excused.reduce_max());
        *tally = tally.and(&Tally { live, overlap, excused, ..Tally::default() });
    }
}

#[inline(always)]
fn mask<S: Simd>(simd: S, bits: u8) -> mask32x8<S> {
    mask32x8::from_bitmask(simd, bits.into())
}

#[inline(always)]
pub fn bits<S: Simd>(mask: mask32x8<S>) -> u8 {
    mask.to_bitmask() as u8
}

impl Grip {
    /// The whole impulse of one lane on its first body.
    pub fn impulse(&self, lane: usize) -> Vec3 {
        lane_of(&self.normal, lane) * self.push[lane] + lane_of(&self.rub, lane)
    }

    /// The lanes that bear a load. The others may be held and yet bounce, which passes a blow along a row of balls.
    #[inline(always)]
    pub fn laden<S: Simd>(&self, simd: S, law: &Law) -> u8 {
        bits(wide(simd, &self.push).simd_gt(LADEN * law.acceleration))
    }

    /// Decides what gap each lane is held to in this step. Returns the lanes that are left to bounce or merge.
    #[inline(always)]
    pub fn engage<S: Simd>(&mut self, simd: S, law: &Law, found: Found<S>, kinds: Kinds, worst: &mut Worst<S>) -> u8 {
        let (zero, per_size) = (splat(simd, 0.0), 1.0 / found.size);
        let loaded = wide(simd, &self.push).simd_gt(zero);
        let (mut gap, mut loose) = (found.gap, kinds.merging);
        if law.excuse || bits(wide(simd, &self.excused).simd_gt(zero)) != 0 {
            let overlap = mask(simd, kinds.merging).select(zero, (-gap).max(zero));
            let before = wide(simd, &self.excused);
            let mut excused = (before * PATIENCE).max(before.min(found.size * PARTED)).min(overlap);
            if law.excuse {
                excused = loaded.select(excused, overlap);
            }
            self.excused = excused.into();
            worst.excused = worst.excused.max(excused * per_size);
            gap = if law.parting { gap + overlap - excused } else { gap + excused };
        }
        if kinds.bouncy != 0 && !law.parting {
            // A bounce that is over within a step or two is negligible too.
            let rise = (found.size * law.calm).max(2.0 * law.acceleration);
            let slow = (found.opening * found.opening).simd_lt(rise * (2.0 * law.acceleration));
            loose |= kinds.bouncy
                & !self.laden(simd, law)
                & !bits((slow & gap.simd_le(rise)) | gap.simd_lt(found.size * -SUNK));
        }
        if loose != 0 {
            gap = mask(simd, loose).select(splat(simd, FAR), gap);
        }
        worst.overlap = worst.overlap.max(-gap * per_size);
        self.gap = gap.into();
        loose
    }

    /// Sweeps the impulse along the normal, and returns its change. `opening` is u + c·p₀.
    #[inline(always)]
    pub fn press<S: Simd>(&mut self, simd: S, law: &Law, opening: Wide<S>, mass: Wide<S>) -> Wide<S> {
        let (gap, before) = (wide(simd, &self.gap), wide(simd, &self.push));
        let rate = gap.simd_ge(0.0).select(splat(simd, 1.0 / law.step), splat(simd, law.recovery));
        let push = (before - (opening + gap * rate) * mass).max(0.0);
        self.push = push.into();
        push - before
    }

    /// Sweeps friction's impulse, and returns its change.
    #[inline(always)]
    pub fn drag<S: Simd, const D: usize>(
        &mut self,
        simd: S,
        slip: Vector<S, D>,
        mass: Wide<S>,
        friction: Wide<S>,
    ) -> Vector<S, D> {
        let (normal, before) = (Vector::<S, D>::load(simd, &self.normal), Vector::load(simd, &self.rub));
        let (wanted, most) = (before - slip * mass, friction * wide(simd, &self.push));
        let rub = if D == 2 {
            let tangent = Vector([-normal.0[1], normal.0[0], normal.0[2]]);
            tangent * wanted.dot(tangent).min(most).max(-most)
        } else {
            let wanted = wanted - normal * wanted.dot(normal);
            wanted * (most / wanted.length()).min(1.0)
        };
        rub.store(&mut self.rub);
        rub - before
    }

    /// Notes which lanes touch after the first solve.
    #[inline(always)]
    pub fn status<S: Simd>(&self, simd: S, before: Status, size: Wide<S>) -> Status {
        let gap = wide(simd, &self.gap);
        let pressed = bits(wide(simd, &self.push).simd_gt(0.0) | gap.simd_lt(0.0));
        let touching = pressed | (before.touching & bits(gap.simd_le(size * TOUCH)));
        Status { touching, excused: bits(wide(simd, &self.excused).simd_gt(0.0)) }
    }

    /// Moves the gaps on to the step's end, for the second solve, which undoes no overlap.
    #[inline(always)]
    pub fn drift<S: Simd>(&mut self, simd: S, law: &Law, opening: Wide<S>) {
        if !law.parting {
            self.gap = (wide(simd, &self.gap) + opening * law.step).max(0.0).into();
        }
    }
}
