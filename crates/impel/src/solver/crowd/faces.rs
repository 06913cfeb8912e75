//! Contacts with boxes, driven bodies and surfaces. Each step packs their touches into batches of eight afresh.

use fearless_simd::{Simd, SimdBase, SimdFloat};
use impel_geometry::ContactPoint;

use super::Other;
use super::colours::{Packer, unpack};
use super::grip::{Found, Grip, Kinds, Law, Status, Worst};
use super::lanes::{Axial, Lanes, Vector, WIDTH, Wide, set_lane, splat, wide};
use super::manifold::Pair;
use super::solve::Pass;
use super::touches::Row;
use super::tree::{Held, Part};
use super::twists::{Twist, Twists, gather_ends, scatter_ends};
use crate::state::Mobility;

/// Sweeps in a solve. The touches of one box pull against each other, which takes more than one.
const SWEEPS: usize = 2;

/// Eight touches.
#[derive(Clone, Copy, Debug, Default)]
#[repr(C, align(32))]
struct Batch {
    slots: [[u32; WIDTH]; 2],
    shares: [Lanes; 2],
    /// From each centre, over that body's rim.
    arms: [[Lanes; 3]; 2],
    /// The change in the speed of each rim for a unit of torque.
    inertias: [[Lanes; 6]; 2],
    /// The impulse that changes the relative velocity by one: along the normal, and the least across it.
    masses: [Lanes; 2],
    friction: Lanes,
    size: Lanes,
    /// The speed at which it gives way under the impulse that the step began with.
    give: Lanes,
    grip: Grip,
    kinds: Kinds,
    status: Status,
    loose: u8,
    laden: u8,
}

/// The touches of one patch or seam in this step.
#[derive(Debug, Default)]
pub struct Faces {
    pub rows: Vec<Row>,
    packer: Packer,
    batches: Vec<Batch>,
    pub touches: Vec<ContactPoint>,
}

impl Faces {
    /// Packs the rows.
    pub fn batch(&mut self, slots: usize, pairs: &[Pair], held: &Held) {
        let ends = self.rows.iter().map(|row| {
            let Pair { free, slots, .. } = &pairs[held.manifolds[row.manifold as usize].pair as usize];
            (usize::from(*free != [true; 2]), [slots[0] * u32::from(free[0]), slots[1] * u32::from(free[1])])
        });
        let grip = Grip { gap: [1.0; WIDTH], ..Grip::default() };
        let count = self.packer.pack(slots, ends);
        self.batches.clear();
        self.batches.resize(count, Batch { size: [1.0; WIDTH], grip, ..Batch::default() });
        for (row, &place) in self.rows.iter().zip(&self.packer.places) {
            let (manifold, (batch, lane)) = (&held.manifolds[row.manifold as usize], unpack(place));
            let (pair, batch) = (&pairs[manifold.pair as usize], &mut self.batches[batch]);
            for end in 0..2 {
                (batch.slots[end][lane], batch.shares[end][lane]) = (pair.slots[end], pair.shares[end]);
                set_lane(&mut batch.arms[end], lane, row.arms[end]);
                for (entries, entry) in batch.inertias[end].iter_mut().zip(row.inertias[end]) {
                    entries[lane] = entry;
                }
            }
            (batch.friction[lane], batch.size[lane]) = (pair.friction, pair.size);
            (batch.grip.gap[lane], batch.grip.excused[lane]) = (row.gap, manifold.excused);
            set_lane(&mut batch.grip.normal, lane, row.normal);
            set_lane(&mut batch.grip.rub, lane, held.points[row.point as usize].impulse);
            batch.kinds.bouncy |= u8::from(pair.bouncy) << lane;
            batch.status.touching |= u8::from(manifold.touching) << lane;
        }
    }
}

impl Batch {
    /// The velocity of the first body against the second, where they touch.
    #[inline(always)]
    fn relative<S: Simd, const D: usize>(&self, simd: S, [a, b]: [Twists<S, D>; 2]) -> Vector<S, D> {
        let first = a.velocity + a.spin.cross(Vector::load(simd, &self.arms[0]));
        first - (b.velocity + b.spin.cross(Vector::load(simd, &self.arms[1])))
    }

    #[inline(always)]
    fn struck<S: Simd, const D: usize>(&self, simd: S, end: usize, impulse: Vector<S, D>) -> Twists<S, D> {
        let torque: Axial<S, D> = Vector::load(simd, &self.arms[end]).cross(impulse);
        Twists { velocity: impulse * wide(simd, &self.shares[end]), spin: torque.through(simd, &self.inertias[end]) }
    }

    #[inline(always)]
    fn apply<S: Simd, const D: usize>(
        &self,
        simd: S,
        [a, b]: [Twists<S, D>; 2],
        impulse: Vector<S, D>,
    ) -> [Twists<S, D>; 2] {
        let (first, second) = (self.struck(simd, 0, impulse), self.struck(simd, 1, impulse));
        [
            Twists { velocity: a.velocity + first.velocity, spin: a.spin + first.spin },
            Twists { velocity: b.velocity - second.velocity, spin: b.spin - second.spin },
        ]
    }

    /// The part of the relative velocity along `v` that comes from turning, after a unit impulse along `u`.
    #[inline(always)]
    fn yielding<S: Simd, const D: usize>(&self, simd: S, u: Vector<S, D>, v: Vector<S, D>) -> Wide<S> {
        let first = self.struck(simd, 0, u).spin.dot(Vector::load(simd, &self.arms[0]).cross(v));
        first + self.struck(simd, 1, u).spin.dot(Vector::load(simd, &self.arms[1]).cross(v))
    }

    #[inline(always)]
    fn weigh<S: Simd, const D: usize>(&mut self, simd: S, normal: Vector<S, D>) {
        let Vector([x, y, z]) = normal;
        let across = if D == 2 {
            let tangent = Vector::<S, D>([-y, x, z]);
            self.yielding(simd, tangent, tangent)
        } else {
            // Duff and others, "Building an orthonormal basis, revisited", 2017.
            let sign = splat(simd, 1.0).copysign(z + 0.0);
            let a = -1.0 / (sign + z);
            let u = Vector::<S, D>([sign * x * x * a + 1.0, sign * x * y * a, -sign * x]);
            let v = Vector::<S, D>([x * y * a, sign + y * y * a, -y]);
            let (uu, uv, vv) = (self.yielding(simd, u, u), self.yielding(simd, u, v), self.yielding(simd, v, v));
            let half = (uu - vv) * 0.5;
            (uu + vv) * 0.5 + (half * half + uv * uv).sqrt()
        };
        self.masses = [(1.0 / (self.yielding(simd, normal, normal) + 1.0)).into(), (1.0 / (across + 1.0)).into()];
    }
}

/// Carries the last step's impulses over, scaled, and applies them.
#[inline(always)]
pub fn warm_start<S: Simd, const D: usize>(simd: S, part: &mut Part, scale: f32) {
    for batch in &mut part.scratch.faces.batches {
        let normal = Vector::<S, D>::load(simd, &batch.grip.normal);
        let impulse = Vector::load(simd, &batch.grip.rub) * splat(simd, scale);
        let push = impulse.dot(normal);
        let (rub, push) = (impulse - normal * push, push.max(0.0));
        batch.grip.push = push.into();
        rub.store(&mut batch.grip.rub);
        batch.weigh(simd, normal);
        let ends = batch.apply(simd, gather_ends(simd, part.slots.twists, &batch.slots), normal * push + rub);
        scatter_ends(simd, ends, part.slots.twists, &batch.slots);
    }
}

/// Takes the impulses out of the twists again.
#[inline(always)]
pub fn withdraw<S: Simd, const D: usize>(simd: S, part: &mut Part) {
    for batch in &part.scratch.faces.batches {
        let (normal, rub) = (Vector::<S, D>::load(simd, &batch.grip.normal), Vector::load(simd, &batch.grip.rub));
        let opposite = normal * -wide(simd, &batch.grip.push) - rub;
        let ends = batch.apply(simd, gather_ends(simd, part.slots.twists, &batch.slots), opposite);
        scatter_ends(simd, ends, part.slots.twists, &batch.slots);
    }
}

/// Decides which touches are held, from the velocities as they were given.
#[inline(always)]
pub fn engage<S: Simd, const D: usize>(simd: S, part: &mut Part, law: &Law) {
    let mut worst = Worst::none(simd);
    for batch in &mut part.scratch.faces.batches {
        let relative = batch.relative::<S, D>(simd, gather_ends(simd, part.slots.given, &batch.slots));
        let opening = relative.dot(Vector::load(simd, &batch.grip.normal));
        let found = Found { gap: wide(simd, &batch.grip.gap), opening, size: wide(simd, &batch.size) };
        batch.give = (wide(simd, &batch.grip.push) * law.softness / wide(simd, &batch.masses[0])).into();
        batch.loose = batch.grip.engage(simd, law, found, batch.kinds, &mut worst);
    }
    worst.report(false, &mut part.scratch.tally);
}

/// One solve. The first of a step also notes who touches.
#[inline(always)]
pub fn sweep<S: Simd, const D: usize>(simd: S, part: &mut Part, law: &Law, first: bool) {
    for round in 1..=SWEEPS {
        for batch in &mut part.scratch.faces.batches {
            let (ends, normal) =
                (gather_ends(simd, part.slots.twists, &batch.slots), Vector::<S, D>::load(simd, &batch.grip.normal));
            let (opening, mass) = (batch.relative(simd, ends).dot(normal), wide(simd, &batch.masses[0]));
            let push =
                batch.grip.press(simd, law, if first { opening + wide(simd, &batch.give) } else { opening }, mass);
            let mut ends = batch.apply(simd, ends, normal * push);
            if !law.parting {
                let slip = batch.relative(simd, ends);
                let rub = batch.grip.drag(simd, slip, wide(simd, &batch.masses[1]), wide(simd, &batch.friction));
                ends = batch.apply(simd, ends, rub);
            }
            scatter_ends(simd, ends, part.slots.twists, &batch.slots);
            if first && round == SWEEPS {
                batch.status = batch.grip.status(simd, batch.status, wide(simd, &batch.size));
                batch.grip.drift(simd, law, opening + push / mass);
                batch.laden = batch.grip.laden(simd, law);
                part.scratch.tally.live |= batch.status.live() != 0;
            }
        }
    }
}

/// Notes what the first solve found in the manifolds, and lists the pairs that are left to bounce.
pub fn note(part: &mut Part) {
    let (faces, Held { manifolds, began, .. }) = (&part.scratch.faces, &mut *part.held);
    let mut rows = faces.rows.iter().zip(&faces.packer.places).peekable();
    let mut manifolds = manifolds.iter_mut().zip(0..).peekable();
    for (pair, index) in part.patch.pairs.iter().zip(0..) {
        let (mut touching, mut excused, mut laden, mut loose) = (false, 0.0f32, false, false);
        let found = manifolds.next_if(|(manifold, _)| manifold.pair == index);
        while let Some((_, &place)) =
            rows.next_if(|(row, _)| found.as_ref().is_some_and(|found| found.1 == row.manifold))
        {
            let (batch, lane) = unpack(place);
            let batch = &faces.batches[batch];
            touching |= batch.status.touching >> lane & 1 == 1;
            loose |= batch.loose >> lane & 1 == 1;
            excused = excused.max(batch.grip.excused[lane]);
            laden |= batch.laden >> lane & 1 == 1;
        }
        if let Some((manifold, _)) = found {
            if touching && !manifold.touching {
                began.push((pair.row, pair.other));
            }
            (manifold.touching, manifold.excused) = (touching, excused);
        }
        if pair.merging || (pair.bouncy && (loose || !laden)) {
            part.scratch.bouncy.push(match pair.other {
                Other::Row(row) if pair.shares[0] == 0.0 => (row, Other::Row(pair.row)),
                other => (pair.row, other),
            });
        }
    }
}

/// Books the work that driven bodies did in a solve, and keeps its impulses if asked to.
pub fn account<const D: usize>(part: &mut Part, pass: &Pass, keep: bool) {
    let (faces, cast) = (&part.scratch.faces, &pass.layout.cast);
    if !keep && cast.driven.is_empty() {
        return;
    }
    for (row, &place) in faces.rows.iter().zip(&faces.packer.places) {
        let (batch, lane) = unpack(place);
        let impulse = faces.batches[batch].grip.impulse(lane);
        if keep {
            part.held.points[row.point as usize].impulse = impulse;
        }
        if cast.driven.is_empty() {
            continue;
        }
        let pair = &part.patch.pairs[part.held.manifolds[row.manifold as usize].pair as usize];
        let Other::Row(other) = pair.other else { continue };
        for (end, body, sign) in [(0, pair.row, -1.0), (1, other, 1.0)] {
            if cast.actors[body as usize].mobility == Mobility::Driven {
                let twist = Twist::at::<D>(part.slots.given, pair.slots[end] as usize);
                let velocity = twist.velocity + twist.spin.cross(row.arms[end]);
                let mass = cast.reduced_mass(pair.row, pair.other);
                part.scratch.tally.drive_work += sign * mass * f64::from(impulse.dot(velocity));
            }
        }
    }
}
