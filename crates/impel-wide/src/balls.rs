//! Contacts between two balls. Their normals follow the balls through the step.

use fearless_simd::{Select, Simd, SimdBase, SimdFloat};

use crate::lanes::{Ends, Space, TINY, Twists, Vector, WIDTH, Wide, bits};
use crate::law::{FAR, Law, Points, coulomb};
use crate::sweep::{Lanes, Prepare, Sweep};

/// Two balls that move by more than this share of their reach in a substep may pass each other in it.
const BRISK: f32 = 0.1;

/// The contact constraints of a node's balls.
pub struct Balls<S: Simd, const D: usize, const A: usize> {
    batches: Vec<Batch<S, D>>,
    lanes: Vec<Lanes>,
    responses: Vec<Response<S>>,
}

struct Batch<S: Simd, const D: usize> {
    ends: Ends<D>,
    response: u32,
    /// Whether any lane has an impulse. If none has, the velocity solve passes it by.
    is_loaded: bool,
    /// Whether its normals and gaps are those after the last drift.
    is_fresh: bool,
    /// From the second centre to the first as the step began, and the distance at which they touch.
    offset: Vector<S, D>,
    reach: Wide<S>,
    normal: Vector<S, D>,
    gap: Wide<S>,
    impulse: Wide<S>,
    friction: Vector<S, D>,
}

/// How eight pairs answer an impulse. A run of batches of like balls shares one.
struct Response<S: Simd> {
    shares: [Wide<S>; 2],
    turns: [Wide<S>; 2],
    /// The effective mass across the normal; along it, that is one.
    mass: Wide<S>,
    friction: Wide<S>,
    restitution: Wide<S>,
    size: Wide<S>,
    is_bouncy: bool,
}

impl<S: Simd> Response<S> {
    /// Gives the first balls an impulse and the second ones the opposite, and both the same angular impulse.
    #[inline(always)]
    fn apply<const D: usize, const A: usize>(
        &self,
        [a, b]: [Twists<S, D, A>; 2],
        linear: Vector<S, D>,
        angular: Vector<S, A>,
    ) -> [Twists<S, D, A>; 2] {
        [
            Twists { linear: a.linear + linear * self.shares[0], angular: a.angular + angular * self.turns[0] },
            Twists { linear: b.linear - linear * self.shares[1], angular: b.angular + angular * self.turns[1] },
        ]
    }
}

/// The normal of a plane that keeps two balls apart throughout a substep.
///
/// For slow ones it joins their centres. Brisk ones would be stopped by that plane even if they were to miss, so theirs
/// is taken at the moment when they first touch, or else come closest.
#[inline(always)]
fn aim<S: Simd, const D: usize>(apart: Vector<S, D>, travel: Vector<S, D>, reach: Wide<S>) -> Vector<S, D> {
    let (squared, slow) = (travel.dot(travel), reach * BRISK);
    let is_brisk = squared.simd_gt(slow * slow);
    if bits(is_brisk) == 0 {
        return apart.unit();
    }
    let closing = -apart.dot(travel);
    let discriminant = closing * closing - squared * (apart.dot(apart) - reach * reach);
    let share = ((closing - discriminant.max(0.0).sqrt()) / (squared + TINY)).max(0.0).min(1.0);
    (apart + travel * is_brisk.select(share, Wide::splat(share.simd, 0.0))).unit()
}

impl<S: Simd, const D: usize, const A: usize> Balls<S, D, A> {
    pub const fn new() -> Self {
        Self { batches: Vec::new(), lanes: Vec::new(), responses: Vec::new() }
    }

    /// Makes the constraints of some batches of contacts, and warm-starts them.
    #[inline(always)]
    pub fn prepare(&mut self, space: Space<S, D, A>, batches: &[[u32; WIDTH]], from: &mut Prepare) {
        self.batches.clear();
        self.lanes.clear();
        self.responses.clear();
        let mut last = None;
        for numbers in batches {
            let (anchor, contact) = (
                |lane: usize| &from.anchors[numbers[lane] as usize],
                |lane: usize| &from.contacts[numbers[lane] as usize],
            );
            let kinds: [u32; WIDTH] = std::array::from_fn(|lane| anchor(lane).constants);
            if last.replace(kinds) != Some(kinds) {
                let [a, b, friction, restitution] = space.gather(|lane| &from.constants[kinds[lane] as usize].response);
                let [c, d, size, _] = space.gather(|lane| &from.constants[kinds[lane] as usize].geometry);
                let (mass, is_bouncy) = (1.0 / (c + d + 1.0), bits(restitution.simd_eq(0.0)) != u8::MAX);
                self.responses.push(Response {
                    shares: [a, b],
                    turns: [c, d],
                    mass,
                    friction,
                    restitution,
                    size,
                    is_bouncy,
                });
            }
            let (ends, offset) = (Ends::new(|lane| anchor(lane).slots), space.gather(|lane| &anchor(lane).offset));
            let (offset, reach) = (Vector::of(&offset), offset[3]);
            let [a, b] = space.twists(from.bodies.free, &ends);
            let normal = aim(offset, a.linear - b.linear, reach);
            let impulse = space.gather(|lane| &contact(lane).impulses)[0] * from.warmth;
            let friction = Vector::of(&space.gather(|lane| &contact(lane).friction)) * from.warmth;
            let is_loaded = bits(impulse.simd_gt(0.0)) != 0;
            if is_loaded {
                let (twists, response) =
                    (space.twists(from.bodies.velocity, &ends), &self.responses[self.responses.len() - 1]);
                let twists = response.apply(twists, normal * impulse + friction, space.moment(friction, normal));
                space.set_twists(from.bodies.velocity, &ends, twists);
            }
            let (gap, response) = (offset.dot(normal) - reach, self.responses.len() as u32 - 1);
            self.lanes.push(Lanes::new(numbers, from.contacts));
            self.batches.push(Batch {
                ends,
                response,
                is_loaded,
                is_fresh: true,
                offset,
                reach,
                normal,
                gap,
                impulse,
                friction,
            });
        }
    }

    /// One sweep of a position solve, or of a velocity solve, which first brings the normals and gaps up to date.
    #[inline(always)]
    pub fn sweep<const POSITION: bool>(&mut self, space: Space<S, D, A>, with: &mut Sweep) {
        let (law, one) = (*with.law, space.splat(1.0));
        for (batch, lanes) in self.batches.iter_mut().zip(&mut self.lanes) {
            if !POSITION {
                batch.is_fresh = batch.is_loaded || lanes.touches();
                if !batch.is_fresh {
                    continue;
                }
            }
            let response = &self.responses[batch.response as usize];
            let [a, b] = space.twists(with.bodies.velocity, &batch.ends);
            let (relative, before) = (a.linear - b.linear, batch.normal);
            if !(POSITION && batch.is_fresh) {
                let [first, second] = space.twists(with.bodies.shift, &batch.ends);
                let apart = batch.offset + (first.linear - second.linear);
                batch.normal = aim(apart, relative, batch.reach);
                batch.gap = apart.dot(batch.normal) - batch.reach;
            }
            let normal = batch.normal;
            let mut at = Points { gap: batch.gap, opening: relative.dot(normal), impulse: batch.impulse, mass: one };
            if response.is_bouncy {
                let least = law.least_rebounds(normal, lanes.touching);
                let impacts = Law::impacts(at, [response.restitution, response.size, least], lanes.spent);
                if POSITION {
                    with.queue(
                        lanes,
                        bits(impacts & (at.gap + at.opening.min(0.0)).simd_lt(0.0)),
                        response.restitution,
                    );
                }
                at.gap = impacts.select(space.splat(FAR), at.gap);
            }
            let impulse = law.normal_impulse::<S, POSITION>(at, at.impulse);
            if bits((impulse.abs() + at.impulse.abs()).simd_gt(0.0)) == 0 {
                continue;
            }
            if POSITION && law.is_watched {
                with.note_beginnings(lanes, Points { impulse, ..at });
            }

            let slip = relative - space.swept(a.angular + b.angular, normal);
            let (wanted, most) = (batch.friction - slip * response.mass, response.friction * law.load(impulse));
            let friction = match D {
                2 => normal.perpendicular() * coulomb(Vector([wanted.dot(normal.perpendicular())]), most).0[0],
                _ => coulomb(wanted - normal * wanted.dot(normal), most),
            };
            let change = friction - batch.friction;
            let (linear, angular) = if POSITION {
                (normal * (impulse - at.impulse) + change, space.moment(change, normal))
            } else {
                // The old impulses turn with the normal, so that the velocities hold just what the batch says.
                let angular = space.moment(friction, normal) - space.moment(batch.friction, before);
                (normal * impulse - before * at.impulse + change, angular)
            };
            (batch.impulse, batch.friction, batch.is_loaded) =
                (impulse, friction, bits(impulse.abs().simd_gt(0.0)) != 0);
            space.set_twists(with.bodies.velocity, &batch.ends, response.apply([a, b], linear, angular));
        }
    }

    /// Gives the contacts their impulses. Returns whether any pushes.
    #[inline(always)]
    pub fn store(&self, space: Space<S, D, A>, contacts: &mut [crate::store::Contact]) -> bool {
        let (zero, mut pushes) = (space.splat(0.0), false);
        for (batch, lanes) in self.batches.iter().zip(&self.lanes) {
            let at = Points { gap: batch.gap, opening: zero, impulse: batch.impulse, mass: zero };
            let impulses = [[batch.impulse.max(0.0), zero, zero, zero], batch.friction.extend(zero)];
            if lanes.store(space, at, self.responses[batch.response as usize].size, impulses, contacts) {
                pushes = true;
                for (&number, normal) in lanes.contacts.iter().zip(space.quads(batch.normal.extend(zero))) {
                    contacts[number as usize].normal[..3].copy_from_slice(&normal[..3]);
                }
            }
        }
        pushes
    }
}
