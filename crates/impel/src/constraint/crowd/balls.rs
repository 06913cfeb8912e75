//! Contacts between two balls, found and solved eight at a time.

use fearless_simd::{Select, Simd, SimdBase, SimdFloat};
use glam::Vec3;

use super::Other;
use super::cast::{Actor, shares};
use super::grip::{Found, Grip, Kinds, Law, Worst, bits};
use super::lanes::{
    Lanes, TINY, Twist, Twists, Vector, WIDTH, Wide, each_lane, gather, lane_of, set_lane, splat, wide,
};
use super::pairs::Site;
use super::tree::{Held, Part};

/// Two balls that move apart or together by more than this share of their reach in a step may pass each other in it.
const BRISK: f32 = 0.1;

/// Two balls whose gap is more than this share of their reach start afresh in a new layout.
const APART: f32 = 0.02;

/// Two balls that are born in one place count as this share of their reach apart.
const NUDGE: f32 = 1e-4;

/// What is constant about eight pairs of balls.
#[derive(Clone, Copy, Debug)]
#[repr(C, align(32))]
pub struct BallRows {
    slots: [[u32; WIDTH]; 2],
    /// Of a change in the relative velocity, what each takes.
    shares: [Lanes; 2],
    /// The same for the speeds of their rims.
    turns: [Lanes; 2],
    friction: Lanes,
    /// The sum of the radii.
    reach: Lanes,
    /// From the second to the first, when the layout was made.
    offset: [Lanes; 3],
    kinds: Kinds,
}

impl BallRows {
    /// Empty lanes join the world to itself, from afar.
    pub const EMPTY: Self = Self {
        slots: [[0; WIDTH]; 2],
        shares: [[0.0; WIDTH]; 2],
        turns: [[0.0; WIDTH]; 2],
        friction: [0.0; WIDTH],
        reach: [1.0; WIDTH],
        offset: [[4.0; WIDTH], [0.0; WIDTH], [0.0; WIDTH]],
        kinds: Kinds { bouncy: 0, merging: 0 },
    };

    /// Puts a pair in a lane. `scale` is one over the unit of length.
    #[inline(always)]
    pub fn fill(&mut self, lane: usize, ends: [(&Site, &Actor); 2], scale: f64, merging: bool) {
        let [(a, first), (b, second)] = ends;
        let material = first.material.against(second.material);
        let shares = shares([first.inverse_mass, second.inverse_mass]);
        for (end, (site, actor)) in ends.into_iter().enumerate() {
            self.slots[end][lane] = site.slot;
            self.shares[end][lane] = shares[end];
            self.turns[end][lane] = shares[end] * actor.turn;
        }
        let (mut offset, reach) = (((a.position - b.position) * scale).as_vec3(), a.core + b.core);
        if offset == Vec3::ZERO {
            offset = scattered(a.row, b.row) * (NUDGE * reach);
        }
        set_lane(&mut self.offset, lane, offset);
        (self.reach[lane], self.friction[lane]) = (reach, material.1 as f32);
        self.kinds.bouncy |= u8::from(material.0 > 0.0) << lane;
        self.kinds.merging |= u8::from(merging) << lane;
    }

    /// The lanes whose balls overlapped when the layout was made, and should merge.
    pub fn merging_now(&self) -> impl Iterator<Item = usize> {
        each_lane(self.kinds.merging).filter(|&lane| lane_of(&self.offset, lane).length() < self.reach[lane])
    }

    /// The lanes that may be among the last step's contacts.
    #[inline(always)]
    pub fn close<S: Simd>(&self, simd: S) -> u8 {
        let (offset, within) = (Vector::<S, 3>::load(simd, &self.offset), wide(simd, &self.reach) * (1.0 + APART));
        bits(offset.dot(offset).simd_lt(within * within))
    }

    #[inline(always)]
    fn gather<S: Simd, const D: usize>(&self, simd: S, twists: &[Twist]) -> [Twists<S, D>; 2] {
        [Twists::gather(simd, twists, self.slots[0]), Twists::gather(simd, twists, self.slots[1])]
    }

    /// Gives the first balls an impulse along the normal and one across it, and the second ones the opposite.
    #[inline(always)]
    fn apply<S: Simd, const D: usize>(
        &self,
        simd: S,
        [a, b]: [Twists<S, D>; 2],
        normal: Vector<S, D>,
        (push, rub): (Wide<S>, Vector<S, D>),
        twists: &mut [Twist],
    ) {
        let (impulse, torque) = (normal * push + rub, rub.cross(normal));
        let first = Twists {
            velocity: a.velocity + impulse * wide(simd, &self.shares[0]),
            spin: a.spin + torque * wide(simd, &self.turns[0]),
        };
        let second = Twists {
            velocity: b.velocity - impulse * wide(simd, &self.shares[1]),
            spin: b.spin + torque * wide(simd, &self.turns[1]),
        };
        first.scatter(simd, twists, self.slots[0]);
        second.scatter(simd, twists, self.slots[1]);
    }

    /// One sweep. Returns the speed at which each contact opens after it.
    #[inline(always)]
    fn solve<S: Simd, const D: usize>(
        &self,
        simd: S,
        law: &Law,
        (grip, softness): (&mut Grip, f32),
        [a, b]: [Twists<S, D>; 2],
        twists: &mut [Twist],
    ) -> Wide<S> {
        let (normal, relative) = (Vector::load(simd, &grip.normal), a.velocity - b.velocity);
        let opening = relative.dot(normal);
        let push = grip.press(simd, law, opening + wide(simd, &grip.push) * softness, splat(simd, 1.0));
        let mass = 1.0 / (wide(simd, &self.turns[0]) + wide(simd, &self.turns[1]) + 1.0);
        let slip = relative - (a.spin + b.spin).cross(normal);
        let friction = if law.parting { splat(simd, 0.0) } else { wide(simd, &self.friction) };
        let rub = grip.drag(simd, slip, mass, friction);
        self.apply(simd, [a, b], normal, (push, rub), twists);
        opening + push
    }
}

/// A direction that depends on two rows alone, with no part zero.
fn scattered(a: u32, b: u32) -> Vec3 {
    let hash = |row: u32| (u64::from(row) + 1).wrapping_mul(0x9E37_79B9_7F4A_7C15).rotate_left(29);
    let place = |row: u32| {
        let mixed = hash(row).wrapping_mul(0xBF58_476D_1CE4_E5B9);
        Vec3::from_array([48, 32, 16].map(|shift| f32::from((mixed >> shift) as u16)))
    };
    (place(a) - place(b) + 0.5).normalize()
}

/// Carries the last step's impulses over, scaled, and applies them.
#[inline(always)]
pub fn warm_start<S: Simd, const D: usize>(simd: S, part: &mut Part, old: &Held, scale: f32) {
    part.held.status.clone_from(&old.status);
    part.held.grips.resize(old.grips.len(), Grip::default());
    let batches = part.patch.balls.iter().zip(&old.status).zip(old.grips.iter().zip(&mut part.held.grips));
    for ((rows, status), (old, grip)) in batches {
        if status.live != 0 {
            let (push, rub) =
                (wide(simd, &old.push) * scale, Vector::<S, D>::load(simd, &old.rub) * splat(simd, scale));
            (grip.push, grip.excused) = (push.into(), old.excused);
            rub.store(&mut grip.rub);
            let ends = rows.gather(simd, part.slots.twists);
            rows.apply(simd, ends, Vector::load(simd, &old.normal), (push, rub), part.slots.twists);
        }
    }
}

/// The first sweep of a step, which also finds the contacts.
#[inline(always)]
pub fn hold<S: Simd, const D: usize>(simd: S, part: &mut Part, law: &Law) {
    let (Held { status, grips, began, .. }, slots) = (&mut *part.held, &mut part.slots);
    let (mut worst, mut live) = (Worst::none(simd), 0);
    for (batch, ((rows, status), grip)) in part.patch.balls.iter().zip(status).zip(grips).enumerate() {
        let first = Vector(gather(simd, rows.slots[0], |slot| &slots.shifts[slot]));
        let second = Vector(gather(simd, rows.slots[1], |slot| &slots.shifts[slot]));
        let (apart, reach) = (Vector::<S, D>::load(simd, &rows.offset) + (first - second), wide(simd, &rows.reach));
        let ends = rows.gather(simd, slots.twists);
        let relative = ends[0].velocity - ends[1].velocity;
        let normal = aim(apart, relative * splat(simd, law.step), reach);
        let found = Found { gap: apart.dot(normal) - reach, opening: relative.dot(normal), size: reach * 0.5 };
        let mut loose = rows.kinds.bouncy | rows.kinds.merging;
        if status.live != 0 || bits((found.gap + found.opening.min(0.0) * law.step).simd_lt(0.0)) != 0 {
            if status.live == 0 {
                *grip = Grip::default();
            }
            normal.store(&mut grip.normal);
            loose = grip.engage(simd, law, found, rows.kinds, &mut worst);
            let opening = rows.solve(simd, law, (grip, law.softness), ends, slots.twists);
            let before = *status;
            *status = grip.status(simd, before, found.size);
            grip.drift(simd, law, opening);
            live |= status.live;
            loose |= rows.kinds.bouncy & !grip.laden(simd, law);
            for lane in each_lane(status.touching & !before.touching) {
                let [a, b] = part.patch.ball_rows[batch][lane];
                began.push((a, Other::Row(b)));
            }
        }
        for lane in each_lane(loose) {
            let [a, b] = part.patch.ball_rows[batch][lane];
            let ends = if rows.shares[0][lane] > 0.0 { (a, Other::Row(b)) } else { (b, Other::Row(a)) };
            part.scratch.bouncy.push(ends);
        }
    }
    worst.report(live != 0, &mut part.scratch.tally);
}

/// The normal of a plane that keeps two balls apart throughout a step.
///
/// For slow ones it joins their centres. Brisk ones would be stopped by that plane even if they were to miss, so theirs
/// is taken at the moment when they first touch, or else come closest.
#[inline(always)]
fn aim<S: Simd, const D: usize>(apart: Vector<S, D>, travel: Vector<S, D>, reach: Wide<S>) -> Vector<S, D> {
    let (squared, slow) = (travel.dot(travel), reach * BRISK);
    let brisk = squared.simd_gt(slow * slow);
    if bits(brisk) == 0 {
        return apart.unit();
    }
    let closing = -apart.dot(travel);
    let discriminant = closing * closing - squared * (apart.dot(apart) - reach * reach);
    let share = ((closing - discriminant.max(0.0).sqrt()) / (squared + TINY)).max(0.0).min(1.0);
    (apart + travel * brisk.select(share, reach * 0.0)).unit()
}

/// Another sweep over the contacts that `hold` found.
#[inline(always)]
pub fn relax<S: Simd, const D: usize>(simd: S, part: &mut Part, law: &Law) {
    for ((rows, status), grip) in part.patch.balls.iter().zip(&part.held.status).zip(&mut part.held.grips) {
        if status.live != 0 {
            rows.solve::<S, D>(simd, law, (grip, 0.0), rows.gather(simd, part.slots.twists), part.slots.twists);
        }
    }
}

/// Puts the last step's impulses back, after a step too short to measure them.
pub fn restore(held: &mut Held, old: &Held) {
    for (grip, (status, old)) in held.grips.iter_mut().zip(old.status.iter().zip(&old.grips)) {
        (grip.push, grip.rub) = if status.live == 0 { Default::default() } else { (old.push, old.rub) };
    }
}
