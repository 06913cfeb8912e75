//! Contacts between two balls, found and solved eight at a time.

use fearless_simd::{Select, Simd, SimdBase, SimdFloat};
use glam::Vec3;

use super::Other;
use super::cast::{Actor, shares};
use super::grip::{Found, Grip, Kinds, Law, Worst, bits};
use super::grips::Grips;
use super::lanes::{Axial, Lanes, Line, TINY, Vector, WIDTH, Wide, each_lane, gather, set_lane, splat, wide};
use super::layout::NOBODY;
use super::pairs::Site;
use super::tree::{Held, Part};
use super::twists::{Twists, gather_ends, scatter_ends};

/// Two balls that move apart or together by more than this share of their reach in a step may pass each other in it.
const BRISK: f32 = 0.1;

/// Two balls whose gap is more than this share of their reach start afresh in a new layout.
const APART: f32 = 0.02;

/// Two balls that are born in one place count as this share of their reach apart.
const NUDGE: f32 = 1e-4;

/// An empty lane joins the world to itself, from this many times its reach away.
const AFAR: f32 = 4.0;

/// The pairs of balls in a patch or a seam, in batches of eight.
#[derive(Debug, Default)]
pub struct Balls {
    batches: Vec<Batch>,
    /// For each batch and axis: from the second ball to the first, when the layout was made.
    offsets: Vec<Line>,
    makes: Vec<Make>,
    /// The rows of each batch's pairs, the lower first; [`NOBODY`] in empty lanes.
    pub rows: Vec<[[u32; 2]; WIDTH]>,
}

#[derive(Clone, Copy, Debug)]
struct Batch {
    slots: [[u32; WIDTH]; 2],
    make: u32,
    /// The lanes that hold a pair.
    filled: u8,
}

/// What eight pairs are made of. A run of batches of like balls shares one.
#[derive(Clone, Copy, Debug, Default)]
#[repr(C, align(32))]
struct Make {
    /// Of a change in the relative velocity, what each takes.
    shares: [Lanes; 2],
    /// The same for the speeds of their rims.
    turns: [Lanes; 2],
    friction: Lanes,
    /// The sum of the radii.
    reach: Lanes,
    kinds: Kinds,
}

impl Balls {
    /// `lanes` has each pair's places among the sites, or [`NOBODY`]. A batch's first lane is never empty.
    pub fn new(lanes: &[[[u32; 2]; WIDTH]], sites: &[Site], actors: &[Actor], unit: f64, dimensions: usize) -> Self {
        let mut balls = Self {
            batches: Vec::with_capacity(lanes.len()),
            offsets: Vec::with_capacity(dimensions * lanes.len()),
            makes: Vec::new(),
            rows: Vec::with_capacity(lanes.len()),
        };
        let (scale, mut last) = (1.0 / unit, None);
        for places in lanes {
            let ends = |lane: usize| {
                let [a, b] = places[if places[lane][0] == NOBODY { 0 } else { lane }];
                [&sites[a as usize], &sites[b as usize]]
            };
            let (mut slots, mut filled, mut rows) = ([[0; WIDTH]; 2], 0, [[NOBODY; 2]; WIDTH]);
            let (mut offsets, mut likes) = ([[0.0; WIDTH]; 3], [[0; WIDTH]; 2]);
            for lane in 0..WIDTH {
                let [a, b] = ends(lane);
                (likes[0][lane], likes[1][lane]) = (a.like, b.like);
                if places[lane][0] == NOBODY {
                    offsets[0][lane] = AFAR * (a.core + b.core);
                    continue;
                }
                let mut offset = ((a.position - b.position) * scale).as_vec3();
                if offset == Vec3::ZERO {
                    offset = scattered(a.row, b.row) * (NUDGE * (a.core + b.core));
                }
                set_lane(&mut offsets, lane, offset);
                (slots[0][lane], slots[1][lane], rows[lane]) = (a.slot, b.slot, [a.row, b.row]);
                filled |= 1 << lane;
            }
            if last.replace(likes) != Some(likes) {
                balls.makes.push(Make::new(std::array::from_fn(ends), actors));
            }
            balls.batches.push(Batch { slots, make: balls.makes.len() as u32 - 1, filled });
            balls.offsets.extend(offsets.into_iter().take(dimensions).map(Line));
            balls.rows.push(rows);
        }
        balls
    }

    pub fn bytes(&self) -> usize {
        size_of_val(&*self.batches) + size_of_val(&*self.offsets) + size_of_val(&*self.makes) + size_of_val(&*self.rows)
    }

    /// For one batch as it was laid out: the lanes that may be among the last step's contacts, and those that overlap
    /// and should merge.
    #[inline(always)]
    pub fn close<S: Simd, const D: usize>(&self, simd: S, batch: usize) -> [u8; 2] {
        let (Batch { make, filled, .. }, offsets) = (self.batches[batch], self.offsets.as_chunks::<D>().0);
        let (make, offset) = (&self.makes[make as usize], Vector::<S, D>::from_lines(simd, &offsets[batch]));
        let (squared, reach) = (offset.dot(offset), wide(simd, &make.reach));
        let within = reach * (1.0 + APART);
        [bits(squared.simd_lt(within * within)), bits(squared.simd_lt(reach * reach)) & make.kinds.merging & filled]
    }
}

impl Make {
    fn new(pairs: [[&Site; 2]; WIDTH], actors: &[Actor]) -> Self {
        let mut make = Self::default();
        for (lane, [a, b]) in pairs.into_iter().enumerate() {
            let [first, second] = [&actors[a.like as usize], &actors[b.like as usize]];
            let (restitution, friction) = first.material.against(second.material);
            let shares = shares([first.inverse_mass, second.inverse_mass]);
            for (end, actor) in [first, second].into_iter().enumerate() {
                (make.shares[end][lane], make.turns[end][lane]) = (shares[end], shares[end] * actor.turn);
            }
            (make.reach[lane], make.friction[lane]) = (a.core + b.core, friction as f32);
            make.kinds.bouncy |= u8::from(restitution > 0.0) << lane;
            make.kinds.merging |= u8::from(first.merges || second.merges) << lane;
        }
        make
    }

    /// Gives the first balls an impulse and the second ones the opposite, and both the same torque.
    #[inline(always)]
    fn apply<S: Simd, const D: usize>(
        &self,
        simd: S,
        [a, b]: [Twists<S, D>; 2],
        impulse: Vector<S, D>,
        torque: Axial<S, D>,
    ) -> [Twists<S, D>; 2] {
        let first = Twists {
            velocity: a.velocity + impulse * wide(simd, &self.shares[0]),
            spin: a.spin + torque * wide(simd, &self.turns[0]),
        };
        let second = Twists {
            velocity: b.velocity - impulse * wide(simd, &self.shares[1]),
            spin: b.spin + torque * wide(simd, &self.turns[1]),
        };
        [first, second]
    }

    /// One sweep. Returns the twists after it, and the speed at which each contact then opens.
    #[inline(always)]
    fn solve<S: Simd, const D: usize>(
        &self,
        simd: S,
        law: &Law,
        (grip, softness): (&mut Grip, f32),
        [a, b]: [Twists<S, D>; 2],
    ) -> ([Twists<S, D>; 2], Wide<S>) {
        let (normal, relative) = (Vector::load(simd, &grip.normal), a.velocity - b.velocity);
        let opening = relative.dot(normal);
        let push = grip.press(simd, law, opening + wide(simd, &grip.push) * softness, splat(simd, 1.0));
        let mass = 1.0 / (wide(simd, &self.turns[0]) + wide(simd, &self.turns[1]) + 1.0);
        let slip = relative - (a.spin + b.spin).cross(normal);
        let friction = if law.parting { splat(simd, 0.0) } else { wide(simd, &self.friction) };
        let rub = grip.drag(simd, slip, mass, friction);
        (self.apply(simd, [a, b], normal * push + rub, rub.cross(normal)), opening + push)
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

/// The last step's grip on a live batch, with its impulses scaled.
#[inline(always)]
fn carried<S: Simd, const D: usize>(simd: S, old: &Grips, batch: usize, scale: f32) -> Grip {
    let mut grip = old.get::<D>(batch);
    grip.push = (wide(simd, &grip.push) * scale).into();
    (Vector::<S, D>::load(simd, &grip.rub) * splat(simd, scale)).store(&mut grip.rub);
    grip
}

/// Applies the last step's impulses, scaled.
#[inline(always)]
pub fn warm_start<S: Simd, const D: usize>(simd: S, part: &mut Part, old: &Grips, scale: f32) {
    let (Balls { batches, makes, .. }, twists) = (&part.patch.balls, &mut *part.slots.twists);
    for (number, (batch, status)) in batches.iter().zip(&old.status).enumerate() {
        if status.live() != 0 {
            let grip = carried::<S, D>(simd, old, number, scale);
            let (normal, rub) = (Vector::<S, D>::load(simd, &grip.normal), Vector::load(simd, &grip.rub));
            let (impulse, ends) = (normal * wide(simd, &grip.push) + rub, gather_ends(simd, twists, &batch.slots));
            let ends = makes[batch.make as usize].apply(simd, ends, impulse, rub.cross(normal));
            scatter_ends(simd, ends, twists, &batch.slots);
        }
    }
}

/// The first sweep of a step, which also finds the contacts. The twists already hold the old impulses, scaled.
#[inline(always)]
pub fn hold<S: Simd, const D: usize>(simd: S, part: &mut Part, law: &Law, old: &Grips, scale: f32) {
    let (Held { grips, began, .. }, balls) = (&mut *part.held, &part.patch.balls);
    let (twists, shifts) = (&mut *part.slots.twists, &*part.slots.shifts);
    let (mut worst, mut live) = (Worst::none(simd), 0);
    grips.reset(D, balls.batches.len());
    let batches = balls.batches.iter().zip(balls.offsets.as_chunks::<D>().0).zip(&old.status);
    for (number, ((batch, offset), &before)) in batches.enumerate() {
        let make = &balls.makes[batch.make as usize];
        let kinds = Kinds { bouncy: make.kinds.bouncy & batch.filled, merging: make.kinds.merging & batch.filled };
        let first = Vector(gather(simd, batch.slots[0], |slot| &shifts[slot]));
        let second = Vector(gather(simd, batch.slots[1], |slot| &shifts[slot]));
        let (apart, reach) = (Vector::<S, D>::from_lines(simd, offset) + (first - second), wide(simd, &make.reach));
        let mut ends = gather_ends(simd, twists, &batch.slots);
        let relative = ends[0].velocity - ends[1].velocity;
        let normal = aim(apart, relative * splat(simd, law.step), reach);
        let found = Found { gap: apart.dot(normal) - reach, opening: relative.dot(normal), size: reach * 0.5 };
        let mut loose = kinds.bouncy | kinds.merging;
        if before.live() != 0 || bits((found.gap + found.opening.min(0.0) * law.step).simd_lt(0.0)) != 0 {
            let mut grip = Grip::default();
            if before.live() != 0 {
                // The old impulses turn with the normal, so that the twists hold just what the grips say.
                grip = carried::<S, D>(simd, old, number, scale);
                let (turned, rub) = (normal - Vector::load(simd, &grip.normal), Vector::load(simd, &grip.rub));
                ends = make.apply(simd, ends, turned * wide(simd, &grip.push), rub.cross(turned));
            }
            normal.store(&mut grip.normal);
            loose = grip.engage(simd, law, found, kinds, &mut worst);
            let (ends, opening) = make.solve(simd, law, (&mut grip, law.softness), ends);
            scatter_ends(simd, ends, twists, &batch.slots);
            let status = grip.status(simd, before, found.size);
            grip.drift(simd, law, opening);
            grips.set::<D>(number, status, &grip);
            live |= status.live();
            loose |= kinds.bouncy & !grip.laden(simd, law);
            for lane in each_lane(status.touching & !before.touching) {
                let [a, b] = balls.rows[number][lane];
                began.push((a, Other::Row(b)));
            }
        }
        for lane in each_lane(loose) {
            let [a, b] = balls.rows[number][lane];
            let ends = if make.shares[0][lane] > 0.0 { (a, Other::Row(b)) } else { (b, Other::Row(a)) };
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
    let (Balls { batches, makes, .. }, grips) = (&part.patch.balls, &mut part.held.grips);
    let twists = &mut *part.slots.twists;
    for (number, batch) in batches.iter().enumerate() {
        if grips.status[number].live() != 0 {
            let (mut grip, ends) = (grips.get::<D>(number), gather_ends::<S, D>(simd, twists, &batch.slots));
            let (ends, _) = makes[batch.make as usize].solve(simd, law, (&mut grip, 0.0), ends);
            scatter_ends(simd, ends, twists, &batch.slots);
            grips.set_impulses::<D>(number, &grip);
        }
    }
}

/// Puts the last step's impulses back, after a step too short to measure them.
pub fn restore<const D: usize>(grips: &mut Grips, old: &Grips) {
    for (batch, status) in old.status.iter().enumerate() {
        grips.set_impulses::<D>(batch, &if status.live() == 0 { Grip::default() } else { old.get::<D>(batch) });
    }
}
