//! The law of one contact point.
//!
//! With u the speed at which it opens, g its gap and m its effective mass, a position solve sets its impulse λ to
//! max(0, (1 − c)·λ − m·(u + r·g)).
//!
//! - While it is open r = 1, so it may close within the substep but not overshoot: it is speculative.
//! - While it overlaps r = β, and it comes to rest where β·m·g = −c·λ: it is a stiff, heavily damped spring.
//!
//! A velocity solve has neither β nor c, and may take back what the position solve gave, so the push out of an overlap
//! leaves no speed behind. A point that closes fast
//! enough to rebound is left out of both, and goes to the impact queue.

use fearless_simd::{Select, Simd, SimdBase, SimdMask};
use glam::Vec3A;

use crate::lanes::{Mask, Vector, Wide};
use crate::store::Contact;

/// β and c. A pile sinks in proportion to c/β, and below about 0.5 a tall one goes on swaying.
pub const RECOVERY: f32 = 0.3;
pub const SOFTNESS: f32 = 0.2;

/// A point rebounds only at more than so many times the speed that its load gives it in half a substep: the first number
/// if it is elastic, and the second more for each unit of restitution that it lacks. A blow dies out in a lossy heap
/// anyway, and the solves get there sooner than a run of impacts.
const LOAD: f32 = 4.0;
const LOSSY_LOAD: f32 = 2000.0;

/// A lossy pair is held once it overlaps by this share of its size, however fast it closes. A more elastic one may sink
/// further in proportion, and an elastic one as if it lacked the second of restitution.
const SUNK: f32 = 0.1;
const LEAST_LOSS: f32 = 0.04;

/// A pair whose bounces have lately lost this much restitution between them, in hundredths, is held. A run of lossy
/// impacts in quick succession ends in rest anyway (inelastic collapse).
pub const SPENT: u8 = 25;

/// A contact that has let go still touches within this share of its size.
pub const TOUCHING: f32 = 0.005;

/// The gap of a point that is not to be held.
pub const FAR: f32 = 1e18;

/// What all the contacts of one step share.
#[derive(Clone, Copy, Debug, Default)]
pub struct Law {
    pub recovery: f32,
    pub softness: f32,
    /// A slower rebound is none.
    pub least_rebound: f32,
    /// Nor is one slower than this, if the forces press the pair together: it would be over at once.
    pub least_hop: f32,
    /// The bodies' mean acceleration over its root mean square. It has length 1 if all fall the same way.
    pub down: Vec3A,
    /// The share of `least_hop` that holds across that way.
    pub across: f32,
    /// Whether the solve finds displacements that part overlapping bodies, and not velocities.
    pub is_parting: bool,
    /// Whether parting may have moved bodies into each other since the last step.
    pub excuses: bool,
    /// Whether anyone waits for contacts to begin.
    pub is_watched: bool,
}

/// Eight contact points, as a solve finds them.
#[derive(Clone, Copy)]
pub struct Points<S: Simd> {
    pub gap: Wide<S>,
    pub opening: Wide<S>,
    pub impulse: Wide<S>,
    pub mass: Wide<S>,
}

impl Law {
    /// The normal impulse that friction goes by.
    #[inline(always)]
    pub fn load<S: Simd>(&self, impulse: Wide<S>) -> Wide<S> {
        impulse.max(0.0) * f32::from(!self.is_parting)
    }

    /// What a bounce adds to its contact's fatigue, which halves in every step.
    #[inline(always)]
    pub fn fatigue(restitution: f32) -> u8 {
        (100.0 * (1.0 - restitution.abs())) as u8
    }

    /// The speed above which a contact of unit mass rebounds.
    #[inline(always)]
    pub fn least_impact(&self, restitution: f32, contact: &Contact, normal: Vec3A) -> f32 {
        let pressing = if contact.is_touching { 1.0 } else { normal.dot(self.down).abs().max(self.across) };
        let least = self.least_rebound.max(pressing * self.least_hop);
        (least + contact.load().max(0.0) * ((1.0 - restitution) * LOSSY_LOAD + LOAD)) / restitution
    }

    /// The slowest rebounds that count, along some normals. A pair that touches already is taken to be pressed together.
    #[inline(always)]
    pub fn least_rebounds<S: Simd, const D: usize>(&self, normal: Vector<S, D>, touching: u8) -> Wide<S> {
        let simd = normal.0[0].simd;
        let down = Vector(std::array::from_fn(|axis| Wide::splat(simd, self.down[axis])));
        let touching = Mask::from_bitmask(simd, touching.into());
        let pressing = touching.select(Wide::splat(simd, 1.0), normal.dot(down).abs().max(self.across));
        (pressing * self.least_hop).max(self.least_rebound)
    }

    /// The points that are left to the impact queue.
    #[inline(always)]
    pub fn impacts<S: Simd>(at: Points<S>, [restitution, size, least]: [Wide<S>; 3], spent: u8) -> Mask<S> {
        let load = (1.0 - restitution) * LOSSY_LOAD + LOAD;
        let is_fast = ((at.opening * restitution + least) * at.mass + at.impulse.max(0.0) * load).simd_lt(0.0);
        let is_shallow = (at.gap * (1.0 + LEAST_LOSS - restitution)).simd_gt(size * -SUNK);
        (is_fast & is_shallow & Mask::from_bitmask(size.simd, (!spent).into())) | restitution.simd_lt(0.0)
    }

    /// The normal impulses after one sweep of a position solve, or of a velocity solve, which began with `given`.
    #[inline(always)]
    pub fn normal_impulse<S: Simd, const POSITION: bool>(&self, at: Points<S>, given: Wide<S>) -> Wide<S> {
        if POSITION {
            let bias = at.gap.max(at.gap * self.recovery);
            return (at.impulse - given * self.softness - (at.opening + bias) * at.mass).max(0.0);
        }
        // An open point that did not push in the drift is left to the next one.
        let open = at.gap.max(0.0);
        let bias = given.simd_gt(0.0).select(open, open * FAR);
        (at.impulse - (at.opening + bias) * at.mass).max(0.0 - given)
    }
}

/// Coulomb's law: the nearest friction impulse to the one wanted that is no greater than `most`.
#[inline(always)]
pub fn coulomb<S: Simd, const N: usize>(wanted: Vector<S, N>, most: Wide<S>) -> Vector<S, N> {
    if N == 1 { Vector([wanted.0[0].min(most).max(-most); N]) } else { wanted * (most / wanted.length()).min(1.0) }
}

/// When, as a share of the substep, a point closed that has just begun to push.
pub fn closing_time(gap: f32, impulse: f32, mass: f32) -> f32 {
    if gap <= 0.0 { 0.0 } else { gap / (gap + impulse / mass) }
}
