//! Contacts of up to two points in 2D, or four in 3D, on one plane. Their Jacobians stay the same through the step.
//!
//! Friction acts at the middle of the points that are closed, with a torque about the normal in 3D.

use fearless_simd::{Select, Simd, SimdBase, SimdFloat};

use crate::lanes::{Ends, Space, Twists, Vector, WIDTH, Wide, bits, each_lane};
use crate::law::{FAR, Law, Points, coulomb};
use crate::narrow::{self, NO_POINTS};
use crate::store::Contact;
use crate::sweep::{Lanes, Prepare, Sweep};

/// A point counts half as much toward the middle if it is this share of the pair's size further off than the nearest.
const CLOSED: f32 = 0.02;

/// A manifold's points are swept until none changes by this share of their impulse, or this many times.
const SETTLED: f32 = 0.02;
const ROUNDS: usize = 4;

/// The contact constraints of a node's manifolds.
pub struct Manifolds<S: Simd, const D: usize, const A: usize> {
    batches: Vec<Batch<S, D>>,
    lanes: Vec<Lanes>,
    /// For each batch: its points, and then, if it has friction, its tangents and in 3D its twist.
    rows: Vec<Row<S, A>>,
    /// The reduced masses of the lanes that are with a driven body, for each batch that has any.
    driven: Vec<[f64; WIDTH]>,
}

struct Batch<S: Simd, const D: usize> {
    ends: Ends<D>,
    points: u8,
    has_friction: bool,
    is_bouncy: bool,
    is_driven: bool,
    normal: Vector<S, D>,
    shares: [Wide<S>; 2],
    friction: Wide<S>,
    restitution: Wide<S>,
    size: Wide<S>,
}

/// One direction in which a manifold pushes.
#[derive(Clone, Copy)]
struct Row<S: Simd, const A: usize> {
    /// The angular Jacobians, the second one negated, and what a unit impulse does to each body's spin.
    jacobians: [Vector<S, A>; 2],
    turns: [Vector<S, A>; 2],
    mass: Wide<S>,
    impulse: Wide<S>,
    /// A point's gap as the step began, and after the last drift. For a twist, the mean distance of the points.
    gaps: [Wide<S>; 2],
}

impl<S: Simd, const A: usize> Row<S, A> {
    /// The angular part of J·v.
    #[inline(always)]
    fn turning<const D: usize>(&self, [a, b]: &[Twists<S, D, A>; 2]) -> Wide<S> {
        self.jacobians[0].dot(a.angular) - self.jacobians[1].dot(b.angular)
    }

    /// Sets its impulse, gives the bodies the angular part of the change, and returns that change.
    #[inline(always)]
    fn set<const D: usize>(&mut self, impulse: Wide<S>, [a, b]: &mut [Twists<S, D, A>; 2]) -> Wide<S> {
        let change = impulse - std::mem::replace(&mut self.impulse, impulse);
        (a.angular, b.angular) = (a.angular + self.turns[0] * change, b.angular - self.turns[1] * change);
        change
    }
}

/// How the two bodies of eight pairs turn.
struct Inertias<S: Simd> {
    /// As the solver bodies have them, times each one's share.
    diagonals: [[Wide<S>; 4]; 2],
    products: [[Wide<S>; 4]; 2],
}

impl<S: Simd> Inertias<S> {
    #[inline(always)]
    fn new<const D: usize, const A: usize>(
        space: Space<S, D, A>,
        from: &Prepare,
        ends: &Ends<D>,
        shares: [Wide<S>; 2],
    ) -> Self {
        let mut own = Self { diagonals: [[shares[0]; 4]; 2], products: [[shares[0]; 4]; 2] };
        for (end, share) in shares.into_iter().enumerate() {
            let diagonal = space.of_bodies(from.bodies.inertia, ends, end, 0);
            own.diagonals[end] = (Vector::<S, 3>::of(&diagonal) * share).extend(diagonal[3]);
            if D == 3 {
                own.products[end] = (Vector(space.of_bodies(from.bodies.inertia, ends, end, 1)) * share).0;
            }
        }
        own
    }

    /// The row with these levers about the two centres. `linear` is one if it pushes the centres too, and else zero.
    #[inline(always)]
    fn row<const A: usize>(&self, mut jacobians: [Vector<S, A>; 2], linear: f32, gap: Wide<S>) -> Row<S, A> {
        let mut turns = jacobians;
        for end in 0..2 {
            let ([xx, yy, zz, per_rim], [xy, xz, yz, _]) = (self.diagonals[end], self.products[end]);
            jacobians[end] = jacobians[end] * per_rim;
            let jacobian = jacobians[end];
            turns[end] = if A == 1 {
                jacobian * zz
            } else {
                let times = [
                    jacobian.dot(Vector::of(&[xx, xy, xz])),
                    jacobian.dot(Vector::of(&[xy, yy, yz])),
                    jacobian.dot(Vector::of(&[xz, yz, zz])),
                ];
                Vector::of(&times)
            };
        }
        let weight = jacobians[0].dot(turns[0]) + jacobians[1].dot(turns[1]) + linear;
        let zero = Wide::splat(gap.simd, 0.0);
        Row { jacobians, turns, mass: weight.simd_gt(0.0).select(1.0 / weight, zero), impulse: zero, gaps: [gap; 2] }
    }
}

/// `D − 1` unit vectors across a normal. In 3D they are those of Duff and others, "Building an orthonormal basis,
/// revisited", 2017.
#[inline(always)]
fn tangents<S: Simd, const D: usize>(normal: Vector<S, D>) -> [Vector<S, D>; 2] {
    if D == 2 {
        return [normal.perpendicular(); 2];
    }
    let (x, y, z) = (normal.0[0], normal.0[1], normal.0[D - 1]);
    let sign = Wide::splat(x.simd, 1.0).copysign(z + 0.0);
    let a = -1.0 / (sign + z);
    [Vector::of(&[sign * x * x * a + 1.0, sign * x * y * a, -sign * x]), Vector::of(&[x * y * a, sign + y * y * a, -y])]
}

impl<S: Simd, const D: usize> Batch<S, D> {
    #[inline(always)]
    fn rows(&self) -> usize {
        usize::from(self.points) + usize::from(self.has_friction) * (2 * D - 3)
    }

    #[inline(always)]
    fn push<const A: usize>(&self, impulse: Vector<S, D>, [a, b]: &mut [Twists<S, D, A>; 2]) {
        (a.linear, b.linear) = (a.linear + impulse * self.shares[0], b.linear - impulse * self.shares[1]);
    }

    /// Sweeps the points, and again for as long as that changes much, as when a face lands flat. Returns the change in their
    /// whole impulse, and that impulse.
    #[inline(always)]
    fn press<const A: usize, const POSITION: bool>(
        &self,
        points: &mut [Row<S, A>],
        lanes: &mut Lanes,
        twists: &mut [Twists<S, D, A>; 2],
        with: &mut Sweep,
    ) -> [Wide<S>; 2] {
        let (law, along) = (with.law, self.normal.dot(twists[0].linear - twists[1].linear));
        let zero = Wide::splat(along.simd, 0.0);
        let (mut pushed, mut load, mut impacts, mut changed) = (zero, zero, 0, zero);
        let (mut gaps, mut given) = ([zero; 4], [zero; 4]);
        let least = if self.is_bouncy { law.least_rebounds(self.normal, lanes.touching) } else { zero };
        for turn in 0..points.len().min(2 * D - 2) {
            // The two solves take the points in opposite orders, so that a stack leans neither way.
            let k = if POSITION { turn } else { points.len() - 1 - turn };
            let (point, gap, given) = (&mut points[k], &mut gaps[k], &mut given[k]);
            let opening = along + pushed + point.turning(twists);
            let mut at = Points { gap: point.gaps[1], opening, impulse: point.impulse, mass: point.mass };
            if self.is_bouncy {
                let is_impact = Law::impacts(at, [self.restitution, self.size, least], lanes.spent);
                impacts |= bits(is_impact & (at.gap + opening.min(0.0)).simd_lt(0.0));
                at.gap = is_impact.select(zero + FAR, at.gap);
            }
            (*gap, *given) = (at.gap, at.impulse);
            at.impulse = law.normal_impulse::<S, POSITION>(at, at.impulse);
            changed = point.set(at.impulse, twists);
            (pushed, load) = (pushed + changed, load + at.impulse);
            if POSITION && law.is_watched {
                with.note_beginnings(lanes, at);
            }
        }
        if POSITION {
            with.queue(lanes, impacts, self.restitution);
        }
        let enough = (load.abs() + (load - pushed).abs()) * SETTLED + law.least_rebound;
        changed = changed.abs();
        for _ in 1..ROUNDS {
            if points.len() < 2 || bits(changed.simd_gt(enough)) == 0 {
                break;
            }
            changed = zero;
            for (point, (gap, given)) in points.iter_mut().zip(gaps.into_iter().zip(given)) {
                let at = Points {
                    gap,
                    opening: along + pushed + point.turning(twists),
                    impulse: point.impulse,
                    mass: point.mass,
                };
                let change = point.set(law.normal_impulse::<S, POSITION>(at, given), twists);
                (pushed, load, changed) = (pushed + change, load + change, changed.max(change.abs()));
            }
        }
        [pushed, load]
    }

    /// Sweeps friction under a normal impulse, and returns the change in its linear impulse.
    #[inline(always)]
    fn solve_friction<const A: usize>(
        &self,
        rows: &mut [Row<S, A>],
        load: Wide<S>,
        twists: &mut [Twists<S, D, A>; 2],
    ) -> Vector<S, D> {
        let (most, relative, [u, v]) =
            (self.friction * load, twists[0].linear - twists[1].linear, tangents(self.normal));
        match rows {
            [along] if D == 2 => {
                let wanted = along.impulse - (u.dot(relative) + along.turning(twists)) * along.mass;
                u * along.set(coulomb(Vector([wanted]), most).0[0], twists)
            }
            [across, over, twist] if D == 3 => {
                let wanted = twist.impulse - twist.turning(twists) * twist.mass;
                twist.set(coulomb(Vector([wanted]), most * twist.gaps[0]).0[0], twists);
                // Only with one mass for both does friction at the rim of its disc point straight against the slip.
                let slip = Vector([u.dot(relative) + across.turning(twists), v.dot(relative) + over.turning(twists)]);
                let Vector([x, y]) =
                    coulomb(Vector([across.impulse, over.impulse]) - slip * across.mass.min(over.mass), most);
                u * across.set(x, twists) + v * over.set(y, twists)
            }
            _ => u * 0.0,
        }
    }

    /// The friction impulse, and the angular impulse about the normal.
    #[inline(always)]
    fn friction_of<const A: usize>(&self, rows: &[Row<S, A>]) -> (Vector<S, D>, Wide<S>) {
        let ([u, v], zero) = (tangents(self.normal), Wide::splat(self.size.simd, 0.0));
        match rows {
            [along] => (u * along.impulse, zero),
            [across, over, twist] => (u * across.impulse + v * over.impulse, twist.impulse),
            _ => (Vector([zero; D]), zero),
        }
    }
}

impl<S: Simd, const D: usize, const A: usize> Manifolds<S, D, A> {
    pub const fn new() -> Self {
        Self { batches: Vec::new(), lanes: Vec::new(), rows: Vec::new(), driven: Vec::new() }
    }

    /// Makes the constraints of some batches of contacts, and warm-starts them. `points` are of the last contacts.
    #[inline(always)]
    pub fn prepare(
        &mut self,
        space: Space<S, D, A>,
        batches: &[[u32; WIDTH]],
        points: &[narrow::Points],
        from: &mut Prepare,
    ) {
        self.batches.clear();
        self.lanes.clear();
        self.rows.clear();
        self.driven.clear();
        let (first, anchors, contacts, all_constants) =
            (from.contacts.len() - points.len(), from.anchors, from.contacts, from.constants);
        for numbers in batches {
            let anchors: [_; WIDTH] = std::array::from_fn(|lane| &anchors[numbers[lane] as usize]);
            let contacts: [_; WIDTH] = std::array::from_fn(|lane| &contacts[numbers[lane] as usize]);
            let constants: [_; WIDTH] = std::array::from_fn(|lane| &all_constants[anchors[lane].constants as usize]);
            let points: [_; WIDTH] = std::array::from_fn(|lane| {
                points.get((numbers[lane] as usize).wrapping_sub(first)).unwrap_or(&NO_POINTS)
            });
            let [a, b, friction, restitution] = space.gather(|lane| &constants[lane].response);
            let batch = Batch {
                ends: Ends::new(|lane| anchors[lane].slots),
                points: anchors.iter().fold(0, |most, anchor| anchor.points.max(most)),
                has_friction: bits(friction.simd_gt(0.0)) != 0,
                is_bouncy: bits(restitution.simd_eq(0.0)) != u8::MAX,
                is_driven: constants.iter().fold(false, |any, constants| any | constants.is_driven),
                normal: Vector::of(&space.gather(|lane| &contacts[lane].normal)),
                shares: [a, b],
                friction,
                restitution,
                size: space.gather(|lane| &constants[lane].geometry)[2],
            };
            if batch.is_driven {
                self.driven.push(constants.map(|constants| if constants.is_driven { constants.mass } else { 0.0 }));
            }
            let offset = Vector::of(&space.gather(|lane| &anchors[lane].offset));
            self.add_rows(space, &batch, (offset, points), contacts, from);
            self.lanes.push(Lanes::new(numbers, from.contacts));
            self.batches.push(batch);
        }
    }

    #[inline(always)]
    fn add_rows(
        &mut self,
        space: Space<S, D, A>,
        batch: &Batch<S, D>,
        (offset, points): (Vector<S, D>, [&narrow::Points; WIDTH]),
        contacts: [&Contact; WIDTH],
        from: &mut Prepare,
    ) {
        let (normal, count, zero) = (batch.normal, usize::from(batch.points).min(2 * D - 2), space.splat(0.0));
        let inertias = Inertias::new(space, from, &batch.ends, batch.shares);
        let mut twists = space.twists(from.bodies.velocity, &batch.ends);
        let impulses = Vector(space.gather(|lane| &contacts[lane].impulses)) * from.warmth;
        let (mut arms, mut gaps, mut least, mut load) = ([space.zero(); 4], [zero; 4], space.splat(FAR), zero);
        for point in 0..count {
            let found = space.gather(|lane| &points[lane][point]);
            (arms[point], gaps[point], least) = (Vector::of(&found), found[3], least.min(found[3]));
            let jacobians = [space.moment(arms[point], normal), space.moment(arms[point] + offset, normal)];
            let mut row = inertias.row(jacobians, 1.0, found[3]);
            load += row.set(impulses.0[point], &mut twists);
            self.rows.push(row);
        }
        let mut pushed = normal * load;

        if batch.has_friction {
            let (mut weights, mut middle, mut sum) = ([zero; 4], space.zero(), zero);
            for point in 0..count {
                let beyond = ((gaps[point] - least) / (batch.size * CLOSED + f32::EPSILON)).min(1e4);
                weights[point] = 1.0 / (beyond * beyond + 1.0);
                (middle, sum) = (middle + arms[point] * weights[point], sum + weights[point]);
            }
            middle = middle * (1.0 / sum);
            let old = space.gather(|lane| &contacts[lane].friction);
            let second = middle + offset - normal * least.min(batch.size);
            for &tangent in &tangents(normal)[..D - 1] {
                let mut row = inertias.row([space.moment(middle, tangent), space.moment(second, tangent)], 1.0, zero);
                pushed = pushed + tangent * row.set(tangent.dot(Vector::of(&old)) * from.warmth, &mut twists);
                self.rows.push(row);
            }
            if D == 3 {
                let mut spread = zero;
                for point in 0..count {
                    spread += (arms[point] - middle).length() * weights[point];
                }
                let mut row = inertias.row([Vector::of(&normal.0); 2], 0.0, spread / sum);
                row.set(old[3] * from.warmth, &mut twists);
                self.rows.push(row);
            }
        }
        batch.push(pushed, &mut twists);
        space.set_twists(from.bodies.velocity, &batch.ends, twists);
    }

    /// One sweep of a position solve, or of a velocity solve, which first brings the gaps up to date.
    #[inline(always)]
    pub fn sweep<const POSITION: bool>(&mut self, space: Space<S, D, A>, with: &mut Sweep) {
        let (law, mut rest, mut driven) = (*with.law, &mut self.rows[..], self.driven.iter());
        for (batch, lanes) in self.batches.iter().zip(&mut self.lanes) {
            let rows = rest.split_off_mut(..batch.rows()).unwrap_or_default();
            let (points, others) = rows.split_at_mut(usize::from(batch.points));
            if !POSITION {
                let shifts = space.twists(with.bodies.shift, &batch.ends);
                let along = batch.normal.dot(shifts[0].linear - shifts[1].linear);
                for point in points.iter_mut() {
                    point.gaps[1] = point.gaps[0] + along + point.turning(&shifts);
                }
            }
            let mut twists = space.twists(with.bodies.velocity, &batch.ends);
            let [pushed, load] = batch.press::<A, POSITION>(points, lanes, &mut twists, with);
            let change = batch.normal * pushed + batch.solve_friction(others, law.load(load), &mut twists);
            batch.push(change, &mut twists);
            space.set_twists(with.bodies.velocity, &batch.ends, twists);

            if let Some(masses) = batch.is_driven.then(|| driven.next()).flatten() {
                // Both solves go by the velocity in the middle of the substep.
                let kick = space.twists(with.bodies.kick, &batch.ends)[1].linear * f32::from(!POSITION);
                let mut power = (batch.normal * load + batch.friction_of(others).0).dot(twists[1].linear - kick);
                for row in points.iter().chain(others.iter()) {
                    power += row.jacobians[1].dot(twists[1].angular) * row.impulse;
                }
                with.findings.drive_work +=
                    each_lane(u8::MAX).map(|lane| masses[lane] * f64::from(power[lane])).sum::<f64>();
            }
        }
    }

    /// Gives the contacts their impulses. Returns whether any touches.
    #[inline(always)]
    pub fn store(&self, space: Space<S, D, A>, contacts: &mut [Contact]) -> bool {
        let (zero, mut rest, mut touches) = (space.splat(0.0), &self.rows[..], false);
        for (batch, lanes) in self.batches.iter().zip(&self.lanes) {
            let (points, others) =
                rest.split_off(..batch.rows()).unwrap_or_default().split_at(usize::from(batch.points));
            let (mut impulses, mut at) =
                ([zero; 4], Points { gap: space.splat(FAR), opening: zero, impulse: zero, mass: zero });
            for (impulse, point) in impulses.iter_mut().zip(points) {
                (*impulse, at.gap, at.impulse) =
                    (point.impulse.max(0.0), at.gap.min(point.gaps[1]), at.impulse.max(point.impulse));
            }
            let (friction, twist) = batch.friction_of(others);
            touches |= lanes.store(space, at, batch.size, [impulses, friction.extend(twist)], contacts);
        }
        touches
    }
}
