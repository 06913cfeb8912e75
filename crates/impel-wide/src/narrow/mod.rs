//! The narrow phase: turns a node's candidate pairs into the manifolds that matter in a step.

mod general;
mod half_spaces;
mod rectangles;

use glam::Vec3A;

pub use self::general::{Cache, General};
use crate::bodies::{Kind, SolverBodies};
use crate::colours::Tier;
use crate::lanes::{Quad, Twist, quad, xyz};
use crate::law::FAR;
use crate::layout::{Constants, Entry, Node, Pair};
use crate::store::Contact;

/// A pair at rest is solved within this share of its size.
const SPECULATIVE: f32 = 0.05;

/// A moving pair is solved within this many times its travel in the step.
const LOOK_AHEAD: f32 = 1.25;

/// Overlap from birth is gone once it is less than this share of a pair's size.
pub const PARTED: f32 = 2e-4;

/// The share of an overlap from birth that is still excused after a step. Where there is no room to part, pressure
/// slowly takes over.
const PATIENCE: f32 = 0.996;

/// Overlap counts as parting's doing if it is this share of the pair's size beyond so many times its normal impulse, which
/// is about as far as a load presses it in.
const SHOVED: f32 = 0.02;
const SAG: f32 = 2.0;

/// The cosine of the angle within which a manifold carries on an old one.
const SAME_NORMAL: f32 = 0.9;

/// A contact as the step begins.
#[derive(Clone, Copy, Debug, Default)]
pub struct Anchor {
    /// From the second centre to the first. Then, for two balls, the distance at which they touch.
    pub offset: Quad,
    pub slots: [u32; 2],
    pub constants: u32,
    /// How many points its manifold has; none for two balls.
    pub points: u8,
    pub tier: Tier,
}

/// For each point of a manifold: the way to it from the first centre, and its gap.
pub type Points = [Quad; 4];

pub const NO_POINTS: Points = [[0.0, 0.0, 0.0, FAR]; 4];

/// What the narrow phase measures on its way.
#[derive(Clone, Copy, Debug, Default)]
pub struct Measures {
    /// As shares of their sizes: the sum of the fourth powers of the overlaps of the contacts that touch, how many do, and
    /// the worst overlap that is excused.
    pub overlaps: f32,
    pub touching: usize,
    pub excused: f32,
    /// The sum of the squares of the speeds at which the pairs would rebound, and how many pairs there are.
    pub rebounds: f32,
    pub pairs: usize,
    /// The square of the highest speed of one body against another nearby.
    pub fastest: f32,
}

impl Measures {
    pub fn with(self, other: Self) -> Self {
        Self {
            overlaps: self.overlaps + other.overlaps,
            touching: self.touching + other.touching,
            excused: self.excused.max(other.excused),
            rebounds: self.rebounds + other.rebounds,
            pairs: self.pairs + other.pairs,
            fastest: self.fastest.max(other.fastest),
        }
    }

    /// The overlap that is typical of the deeper ones.
    pub fn overlap(&self) -> f32 {
        (self.overlaps / self.touching.max(1) as f32).sqrt().sqrt()
    }

    /// The root mean square of those speeds.
    pub fn rebound(&self) -> f64 {
        (f64::from(self.rebounds) / self.pairs.max(1) as f64).sqrt()
    }
}

/// The narrow phase of one node. It fills the contacts in the order of the pairs.
pub struct Narrow<'a> {
    pub node: &'a Node,
    pub kinds: &'a [Kind],
    pub bodies: &'a SolverBodies<'a>,
    pub substeps: f32,
    /// How far a bounce may bring two bodies together in the step.
    pub scatter: f32,
    pub is_parting: bool,
    /// Whether parting may have moved bodies into each other since the last step.
    pub excuses: bool,
    /// The old contacts of the pairs that are still to come.
    pub old: &'a [Contact],
    pub contacts: &'a mut Vec<Contact>,
    /// For each contact.
    pub anchors: &'a mut Vec<Anchor>,
    /// For each contact after those of two balls.
    pub points: &'a mut Vec<Points>,
    pub measures: Measures,
}

/// Notes for each body the highest speed at which something may strike it in the step, so that whatever it is then
/// driven into, or no longer keeps ahead of, is solved too.
pub fn expose<const D: usize>(node: &Node, substeps: f32, bodies: &mut SolverBodies) {
    for pair in node.pairs.iter().filter(|pair| pair.slots[1] != 0) {
        let [a, b] = pair.slots.map(|slot| slot as usize);
        let linear = |array: &[Quad]| Twist::at::<D>(array, a).linear - Twist::at::<D>(array, b).linear;
        let (offset, velocity) = (xyz(&pair.offset) + linear(bodies.place), linear(bodies.free));
        let (closing, constants) = (-offset.dot(velocity), &node.constants[pair.constants as usize]);
        if closing * substeps > SPECULATIVE * constants.size() * constants.reach() {
            let distance = offset.length();
            if (distance - constants.reach()) * distance < closing * substeps {
                for (slot, share) in [a, b].into_iter().zip(constants.response) {
                    let exposure = &mut bodies.place[(D - 1) * slot][D];
                    *exposure = exposure.max(share.sqrt() * closing / distance);
                }
            }
        }
    }
}

impl<'a> Narrow<'a> {
    /// The old contacts of a pair. Ask for pairs in order.
    #[inline(always)]
    fn take_old(&mut self, pair: usize) -> &'a [Contact] {
        let start = self.old.iter().take_while(|contact| (contact.pair as usize) < pair).count();
        let count = self.old[start..].iter().take_while(|contact| contact.pair as usize == pair).count();
        let (own, rest) = self.old[start..].split_at(count);
        self.old = rest;
        own
    }

    /// The way from a pair's second centre to its first, and how that changes in a substep.
    #[inline(always)]
    fn relative<const D: usize>(&mut self, pair: &Pair, constants: &Constants) -> [Vec3A; 2] {
        let [a, b] = [pair.slots[0] as usize, pair.slots[1] as usize];
        let linear = |array: &[Quad]| Twist::at::<D>(array, a).linear - Twist::at::<D>(array, b).linear;
        let velocity = linear(self.bodies.free);
        self.measures.fastest = self.measures.fastest.max(velocity.length_squared());
        self.measures.rebounds += velocity.length_squared() * constants.restitution().max(0.0).powi(2);
        [xyz(&pair.offset) + linear(self.bodies.place), velocity]
    }

    /// The gap within which a pair is solved, if it closes at this speed.
    #[inline(always)]
    fn margin(&self, constants: &Constants, speed: f32) -> f32 {
        // Nothing may be knocked through the scenery, or parted into anything.
        let share = if constants.is_scenery || self.is_parting { 0.5 } else { SPECULATIVE };
        share * constants.size() + LOOK_AHEAD * self.substeps * speed + self.scatter
    }

    /// Brings a contact's fatigue and its excused overlap up to date. Returns what to add to its gaps.
    #[inline(always)]
    fn excuse(&mut self, contact: &mut Contact, gap: f32, constants: &Constants) -> f32 {
        let (before, size) = (contact.normal[3], constants.size());
        contact.fatigue /= 2;
        if before == 0.0 && !self.excuses {
            let squared = (gap.min(0.0) / size).powi(2) * f32::from(contact.is_touching);
            self.measures.overlaps += squared * squared;
            self.measures.touching += usize::from(contact.is_touching);
            return 0.0;
        }
        let overlap = if constants.restitution() < 0.0 { 0.0 } else { (-gap).max(0.0) };
        let mut excused = (before * PATIENCE).max(before.min(PARTED * size)).min(overlap);
        if self.excuses {
            let (unexplained, is_parting) = (overlap - SAG * contact.load(), self.is_parting && contact.load() == 0.0);
            excused = if is_parting || unexplained > SHOVED * size { excused.max(unexplained) } else { excused };
        }
        contact.normal[3] = excused;
        self.measures.excused = self.measures.excused.max(excused / size);
        if self.is_parting { overlap - excused } else { excused }
    }

    /// The speed that a blow may add to a pair in the step.
    #[inline(always)]
    fn exposure<const D: usize>(&self, pair: &Pair) -> f32 {
        let of = |slot: u32| self.bodies.place[(D - 1) * slot as usize][D];
        of(pair.slots[0]).max(of(pair.slots[1]))
    }

    pub fn balls<const D: usize>(&mut self) {
        let node = self.node;
        for number in node.pairs_of(Entry::Balls) {
            let pair = &node.pairs[number];
            let constants = &node.constants[pair.constants as usize];
            let [mut offset, velocity] = self.relative::<D>(pair, constants);
            let (distance, reach) = (offset.length(), constants.reach());
            if distance - reach > self.margin(constants, velocity.length() + self.exposure::<D>(pair)) {
                continue;
            }
            if distance == 0.0 {
                offset = scattered::<D>(pair.slots) * (PARTED * reach);
            }
            let mut contact = self.take_old(number).first().copied().unwrap_or_default();
            contact.pair = number as u32;
            let lift = self.excuse(&mut contact, distance - reach, constants);
            let tier = match constants.is_scenery {
                true => Tier::Scenery,
                false if contact.is_touching || distance - reach < SPECULATIVE * constants.size() => Tier::Close,
                false => Tier::Apart,
            };
            self.contacts.push(contact);
            let offset = quad(offset, reach - lift);
            self.anchors.push(Anchor { offset, slots: pair.slots, constants: pair.constants, points: 0, tier });
        }
    }

    /// Adds a manifold, which starts from an old contact's impulses if that faces the same way.
    #[inline(always)]
    fn add(&mut self, number: usize, old: Option<&Contact>, [normal, offset]: [Vec3A; 2], found: &[Quad]) {
        let pair = &self.node.pairs[number];
        let mut contact = old.copied().unwrap_or_default();
        if xyz(&contact.normal).dot(normal) < SAME_NORMAL {
            (contact.impulses, contact.friction) = Default::default();
        }
        (contact.pair, contact.normal) = (number as u32, quad(normal, contact.normal[3]));
        let gap = found.iter().fold(FAR, |least, point| least.min(point[3]));
        let lift = self.excuse(&mut contact, gap, &self.node.constants[pair.constants as usize]);
        let mut points = NO_POINTS;
        for (point, &[x, y, z, gap]) in points.iter_mut().zip(found) {
            *point = [x, y, z, gap + lift];
        }
        self.contacts.push(contact);
        self.points.push(points);
        let (offset, points) = (quad(offset, 0.0), found.len() as u8);
        let tier = if self.node.constants[pair.constants as usize].is_scenery { Tier::Scenery } else { Tier::Close };
        self.anchors.push(Anchor { offset, slots: pair.slots, constants: pair.constants, points, tier });
    }
}

/// The way that two balls with one centre part. It depends on their slots alone, so that many spread out all round.
#[cold]
fn scattered<const D: usize>([a, b]: [u32; 2]) -> Vec3A {
    // Knuth's multiplicative hash, and a mixer from SplitMix64.
    let place = |slot: u32| {
        let mixed =
            u64::from(slot).wrapping_mul(0x9E37_79B9_7F4A_7C15).rotate_left(29).wrapping_mul(0xBF58_476D_1CE4_E5B9);
        Vec3A::from_array([48, 32, 16].map(|shift| f32::from((mixed >> shift) as u16)))
    };
    let way = place(a) - place(b) + 0.5;
    if D == 2 { way.with_z(0.0) } else { way }.normalize()
}
