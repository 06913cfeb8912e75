//! What the two kinds of contact constraint share on their way through a step.

use fearless_simd::{Simd, SimdBase};

use crate::bodies::SolverBodies;
use crate::lanes::{Space, WIDTH, Wide, bits, each_lane};
use crate::law::{Law, Points, SPENT, TOUCHING, closing_time};
use crate::layout::Constants;
use crate::narrow::Anchor;
use crate::store::Contact;

/// What a node's constraints are made from.
pub struct Prepare<'a, 'b> {
    pub contacts: &'a [Contact],
    pub anchors: &'a [Anchor],
    pub constants: &'a [Constants],
    pub bodies: &'a mut SolverBodies<'b>,
    /// What the old impulses are multiplied by.
    pub warmth: f32,
}

/// The contacts of one batch.
pub struct Lanes {
    /// By their places in the node; 0 in an empty lane.
    pub contacts: [u32; WIDTH],
    pub touching: u8,
    /// The lanes that have bounced too much of late to bounce again.
    pub spent: u8,
}

impl Lanes {
    #[inline(always)]
    pub fn new(numbers: &[u32; WIDTH], contacts: &[Contact]) -> Self {
        let (mut touching, mut spent) = (0, 0);
        for (lane, &number) in numbers.iter().enumerate() {
            let Contact { is_touching, fatigue, .. } = contacts[number as usize];
            (touching, spent) = (touching | u8::from(is_touching) << lane, spent | u8::from(fatigue >= SPENT) << lane);
        }
        Self { contacts: *numbers, touching, spent }
    }

    #[inline(always)]
    pub fn touches(&self) -> bool {
        self.touching != 0
    }

    /// Gives the contacts their normal and friction impulses, and notes which touch. `at` has each one's least gap and
    /// greatest normal impulse. Returns whether any touches.
    #[inline(always)]
    pub fn store<S: Simd, const D: usize, const A: usize>(
        &self,
        space: Space<S, D, A>,
        at: Points<S>,
        size: Wide<S>,
        [normal, friction]: [[Wide<S>; 4]; 2],
        contacts: &mut [Contact],
    ) -> bool {
        let touching = bits(at.impulse.simd_gt(0.0)) | (self.touching & bits(at.gap.simd_le(size * TOUCHING)));
        if touching | self.touching != 0 {
            let (normal, friction) = (space.quads(normal), space.quads(friction));
            for (lane, &number) in self.contacts.iter().enumerate() {
                let contact = &mut contacts[number as usize];
                (contact.impulses, contact.friction, contact.is_touching) =
                    (normal[lane], friction[lane], touching >> lane & 1 == 1);
            }
        }
        touching != 0
    }
}

/// What a node's sweeps find.
#[derive(Debug, Default)]
pub struct Findings {
    /// The contacts that the last position solve left to the impact queue.
    pub impacts: Vec<u32>,
    /// The contacts that began to push, each with the time.
    pub beginnings: Vec<(u32, f32)>,
    /// The work of driven bodies, over the square of the unit of speed.
    pub drive_work: f64,
}

/// One sweep over a node.
pub struct Sweep<'a, 'b> {
    pub law: &'a Law,
    pub bodies: &'a mut SolverBodies<'b>,
    pub findings: &'a mut Findings,
    /// When its substep begins.
    pub time: f32,
}

impl Sweep<'_, '_> {
    #[inline(always)]
    pub fn queue<S: Simd>(&mut self, lanes: &mut Lanes, impacts: u8, restitution: Wide<S>) {
        if impacts != 0 {
            for lane in each_lane(impacts) {
                self.findings.impacts.push(lanes.contacts[lane]);
                lanes.spent |= u8::from(Law::fatigue(restitution[lane]) >= SPENT) << lane;
            }
        }
    }

    #[inline(always)]
    pub fn note_beginnings<S: Simd>(&mut self, lanes: &mut Lanes, at: Points<S>) {
        for lane in each_lane(bits(at.impulse.simd_gt(0.0)) & !lanes.touching) {
            let time = self.time + closing_time(at.gap[lane], at.impulse[lane], at.mass[lane]);
            self.findings.beginnings.push((lanes.contacts[lane], time));
            lanes.touching |= 1 << lane;
        }
    }
}
