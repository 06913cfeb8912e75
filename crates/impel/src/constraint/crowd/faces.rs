//! Contacts with boxes, driven bodies and surfaces. Each step packs their touches into batches of eight afresh.

use fearless_simd::{Simd, SimdBase, SimdFloat};
use glam::{DMat3, DQuat, DVec3, Vec3};

use super::Other;
use super::cast::Actor;
use super::colours::{Packer, unpack};
use super::grip::{Found, Grip, Kinds, Law, Status, Worst};
use super::lanes::{Axial, Lanes, Twist, Twists, Vector, WIDTH, Wide, set_lane, splat, wide};
use super::manifold::{Manifold, Pair, Point, Pose};
use super::solve::Pass;
use super::tree::{Held, Part, Slots};
use crate::constraint::rigid;
use crate::contact::{Placed, Shape, Touch};
use crate::state::{Column, Mobility};

/// Sweeps in a solve. The touches of one box pull against each other, which takes more than one.
const SWEEPS: usize = 2;

/// A box's touch is solved if it is within this many steps' travel, and this share of the pair's size.
const LOOK_AHEAD: f32 = 1.5;
const NEAR: f32 = 0.04;

/// One touch, on its way into a batch.
#[derive(Clone, Copy, Debug)]
struct Row {
    manifold: u32,
    point: u32,
    gap: f32,
    normal: Vec3,
    arms: [Vec3; 2],
    inertias: [[f32; 6]; 2],
}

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
    grip: Grip,
    kinds: Kinds,
    status: Status,
    loose: u8,
    laden: u8,
}

/// The touches of one patch or seam in this step.
#[derive(Debug, Default)]
pub struct Faces {
    rows: Vec<Row>,
    packer: Packer,
    batches: Vec<Batch>,
    touches: Vec<Touch>,
}

/// Brings the manifolds up to date, and batches the touches that matter in this step.
pub fn find<const D: usize>(part: &mut Part, old: &Held, pass: &Pass) {
    let (Held { manifolds, points, .. }, faces) = (&mut *part.held, &mut part.scratch.faces);
    manifolds.clear();
    points.clear();
    faces.rows.clear();
    let (mut known, unit) = (old.manifolds.iter().peekable(), pass.layout.unit);
    let mut columns = None;
    for (pair, index) in part.patch.pairs.iter().zip(0..) {
        let known = known.next_if(|manifold| manifold.pair == index);
        let Some(needed) = needed::<D>(pair, &part.slots, &pass.law) else { continue };
        let columns = columns.get_or_insert_with(|| Columns::new(pass));
        let pose = Pose::new(columns.placed::<D>(pair.row), pair.other.row().map(|row| columns.placed::<D>(row)));
        let (first, lengths) = (&columns.actors[pair.row as usize], [pair.size, needed].map(|x| f64::from(x) * unit));
        let manifold = match known {
            Some(known) if known.serves(&pose, first.radius, lengths) => known.moved(&old.points, points),
            _ => {
                let (known, lists) = (known.copied().unwrap_or(Manifold::new(index)), (&old.points[..], &mut *points));
                known.renewed((pass.model, pair.other, &pose), lengths, lists, &mut faces.touches)
            }
        };
        let mut inertias = None;
        for place in manifold.points[0]..manifold.points[1] {
            let point = &mut points[place as usize];
            let gap = ((point.normal.dot(pose.position + pose.rotation * point.arm) - point.level) / unit) as f32;
            if gap > needed {
                point.impulse = Vec3::ZERO;
                continue;
            }
            let (normal, arms) = arms(pair, &pose, point, columns.actors);
            let inertias = *inertias.get_or_insert_with(|| both_inertias::<D>(pair, &pose, pass));
            faces.rows.push(Row { manifold: manifolds.len() as u32, point: place, gap, normal, arms, inertias });
        }
        manifolds.push(manifold);
    }
    faces.batch(part.patch.slots, &part.patch.pairs, part.held);
}

/// The columns that say where a body is.
struct Columns<'a> {
    actors: &'a [Actor],
    position: [&'a [f64]; 3],
    half: [&'a [f64]; 3],
    angle: &'a [f64],
    orientation: [&'a [f64]; 4],
}

impl<'a> Columns<'a> {
    fn new(pass: &Pass<'a>) -> Self {
        let column = |column| pass.state.bodies.column(column);
        Self {
            actors: &pass.layout.cast.actors,
            position: Column::POSITION.map(column),
            half: Column::HALF_SIZE.map(column),
            angle: column(Column::ANGLE),
            orientation: Column::ORIENTATION.map(column),
        }
    }

    #[inline(always)]
    fn placed<const D: usize>(&self, row: u32) -> Placed {
        let (row, [x, y, z, w]) = (row as usize, self.orientation);
        let vector = |[x, y, z]: [&[f64]; 3]| DVec3::new(x[row], y[row], z[row]);
        let (shape, rotation) = match self.actors[row] {
            Actor { is_box: false, radius, .. } => (Shape::Ball { radius }, DQuat::IDENTITY),
            _ if D == 2 => (Shape::Cuboid { half: vector(self.half) }, DQuat::from_rotation_z(self.angle[row])),
            _ => (Shape::Cuboid { half: vector(self.half) }, DQuat::from_xyzw(x[row], y[row], z[row], w[row])),
        };
        Placed { shape, position: vector(self.position), rotation }
    }
}

/// The widest gap that a pair could close in this step, unless it is plainly further apart.
///
/// A small ball could be knocked through a thin wall in one step, so it looks as far as it could ever go.
#[inline(always)]
fn needed<const D: usize>(pair: &Pair, slots: &Slots, law: &Law) -> Option<f32> {
    let (a, b) = (pair.slots[0] as usize, pair.slots[1] as usize);
    let (first, second) = (&slots.given[a], &slots.given[b]);
    let speed = (first.velocity::<D>() - second.velocity::<D>()).length();
    let mut needed = LOOK_AHEAD * law.step * speed + NEAR * pair.size;
    if !pair.boxes[0] || law.parting {
        needed = needed.max(pair.skin);
    }
    let apart = pair.offset + Vec3::from_slice(&slots.shifts[a]) - Vec3::from_slice(&slots.shifts[b]);
    if pair.merging || apart.length_squared() > (pair.reach + needed) * (pair.reach + needed) {
        return None;
    }
    let turning = |is_box: bool, twist: &Twist| if is_box { twist.spin::<D>().length() } else { 0.0 };
    Some(needed + LOOK_AHEAD * law.step * (turning(pair.boxes[0], first) + turning(pair.boxes[1], second)))
}

/// A touch's normal in world axes, and the way to it from each centre over that body's rim.
#[inline(always)]
fn arms(pair: &Pair, pose: &Pose, point: &Point, actors: &[Actor]) -> (Vec3, [Vec3; 2]) {
    let normal = pose.second.map_or(point.normal, |second| second.rotation * point.normal);
    let radius = actors[pair.row as usize].radius;
    let first = if pair.boxes[0] { pose.first.rotation * point.arm * (1.0 / radius) } else { -normal };
    let second = match (pair.other, &pose.second) {
        (Other::Row(row), Some(second)) if pair.boxes[1] => {
            (first * radius + (pose.first.position - second.position)) * (1.0 / actors[row as usize].radius)
        }
        _ => normal,
    };
    (normal.as_vec3(), [first.as_vec3(), second.as_vec3()])
}

#[inline(always)]
fn both_inertias<const D: usize>(pair: &Pair, pose: &Pose, pass: &Pass) -> [[f32; 6]; 2] {
    let inertia = |row: u32, placed: &Placed, share: f32| {
        let actor = &pass.layout.cast.actors[row as usize];
        if pass.layout.cast.steady[row as usize] || share == 0.0 {
            let turn = actor.turn * share;
            return [turn, turn, turn, 0.0, 0.0, 0.0];
        }
        let moments = rigid::moments(D, &pass.state.bodies, row as usize) / (actor.radius * actor.radius);
        let DMat3 { x_axis: x, y_axis: y, z_axis: z } = rigid::inverse_inertia(moments, placed.rotation);
        [z.z, x.x, y.y, x.y, x.z, y.z].map(|entry| entry as f32 * share)
    };
    let second = pair.other.row().zip(pose.second.as_ref());
    [
        inertia(pair.row, &pose.first, pair.shares[0]),
        second.map_or([0.0; 6], |(row, placed)| inertia(row, placed, pair.shares[1])),
    ]
}

impl Faces {
    fn batch(&mut self, slots: usize, pairs: &[Pair], held: &Held) {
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
    #[inline(always)]
    fn gather<S: Simd, const D: usize>(&self, simd: S, twists: &[Twist]) -> [Twists<S, D>; 2] {
        [Twists::gather(simd, twists, self.slots[0]), Twists::gather(simd, twists, self.slots[1])]
    }

    #[inline(always)]
    fn scatter<S: Simd, const D: usize>(&self, simd: S, [a, b]: [Twists<S, D>; 2], twists: &mut [Twist]) {
        a.scatter(simd, twists, self.slots[0]);
        b.scatter(simd, twists, self.slots[1]);
    }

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
        let ends = batch.apply(simd, batch.gather(simd, part.slots.twists), normal * push + rub);
        batch.scatter(simd, ends, part.slots.twists);
    }
}

/// Decides which touches are held, from the velocities as they were given.
#[inline(always)]
pub fn engage<S: Simd, const D: usize>(simd: S, part: &mut Part, law: &Law) {
    let mut worst = Worst::none(simd);
    for batch in &mut part.scratch.faces.batches {
        let relative = batch.relative::<S, D>(simd, batch.gather(simd, part.slots.given));
        let opening = relative.dot(Vector::load(simd, &batch.grip.normal));
        let found = Found { gap: wide(simd, &batch.grip.gap), opening, size: wide(simd, &batch.size) };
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
                (batch.gather(simd, part.slots.twists), Vector::<S, D>::load(simd, &batch.grip.normal));
            let (opening, mass) = (batch.relative(simd, ends).dot(normal), wide(simd, &batch.masses[0]));
            let push = batch.grip.press(simd, law, opening, mass);
            let mut ends = batch.apply(simd, ends, normal * push);
            if !law.parting {
                let slip = batch.relative(simd, ends);
                let rub = batch.grip.drag(simd, slip, wide(simd, &batch.masses[1]), wide(simd, &batch.friction));
                ends = batch.apply(simd, ends, rub);
            }
            batch.scatter(simd, ends, part.slots.twists);
            if first && round == SWEEPS {
                batch.status = batch.grip.status(simd, batch.status, wide(simd, &batch.size));
                batch.grip.drift(simd, law, opening + push / mass);
                batch.laden = batch.grip.laden(simd, law);
                part.scratch.tally.live |= batch.status.live != 0;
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
                let twist = &part.slots.given[pair.slots[end] as usize];
                let velocity = twist.velocity::<D>() + twist.spin::<D>().cross(row.arms[end]);
                let mass = cast.reduced_mass(pair.row, pair.other);
                part.scratch.tally.drive_work += sign * mass * f64::from(impulse.dot(velocity));
            }
        }
    }
}
