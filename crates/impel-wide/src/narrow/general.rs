//! Pairs of any shapes, through the engine's table of pairs. Their points are kept, and moved with the bodies, until one
//! body has moved noticeably against the other.

use std::ops::Range;

use glam::{DQuat, DVec3, Vec3A};
use impel_geometry::ContactPoint;

use super::{Narrow, SAME_NORMAL};
use crate::lanes::{Quad, Twist, quad, xyz};
use crate::layout::{Entry, Pair};
use crate::scene::{Motion, Outline, Roster, Scene, vector};
use crate::store::Contact;

/// Points are found again once a body has moved by this share of the pair's size.
const STALE: f32 = 0.03;

/// Or once a curved body has turned by this angle. Until then its points turn with it, and push it round by their lever.
const STALE_TURN: f32 = 1e-4;

/// They are looked for this much further than they are needed, as a share of that size.
const SPARE: f32 = 0.1;

/// The cosine of the angle within which points share a manifold.
const COPLANAR: f64 = 1.0 - 1e-6;

/// The cosine of the angle within which a new manifold of a pair that touches begins no new contact.
const SAME_SIDE: f32 = std::f32::consts::FRAC_1_SQRT_2;

/// A pair that is apart, and moves by more than this share of its size in the step, is looked at where it is heading, in
/// so many advances.
const BRISK: f32 = 0.25;
const ADVANCES: usize = 3;

/// The points that were last found for a node's general pairs.
#[derive(Clone, Debug, Default)]
pub struct Cache {
    /// In the order of their pairs.
    queries: Vec<Query>,
    manifolds: Vec<Manifold>,
}

/// How a pair lay when its points were found.
#[derive(Clone, Debug)]
struct Query {
    pair: u32,
    /// From the second centre, or from the world's origin, to the first.
    offset: DVec3,
    /// In 2D, the angle is in place of z.
    orientations: [DQuat; 2],
    /// How far they were looked for.
    margin: f32,
    /// From the first centre to a place on its own side of a thin line.
    hint: Vec3A,
    manifolds: Range<u32>,
}

#[derive(Clone, Copy, Debug, Default)]
struct Manifold {
    normal: Vec3A,
    count: u32,
    points: [Quad; 4],
    features: [u32; 4],
    /// Its place among the materials of a pair with parts.
    material: u32,
    /// Its place among the node's contacts; 0 if it has none.
    contact: u32,
}

impl Cache {
    pub fn bytes(&self) -> usize {
        size_of_val(&*self.queries) + size_of_val(&*self.manifolds)
    }

    /// An empty one, with room for as much.
    pub fn emptied(&self) -> Self {
        Self { queries: Vec::with_capacity(self.queries.len()), manifolds: Vec::with_capacity(self.manifolds.len()) }
    }

    fn manifolds_of(&self, query: &Query) -> &[Manifold] {
        &self.manifolds[query.manifolds.start as usize..query.manifolds.end as usize]
    }

    /// Takes over one contact's manifold from another layout. Each array has the old number and the new.
    pub fn carry(&mut self, old: &Self, pair: [u32; 2], contact: [u32; 2]) {
        let Ok(place) = old.queries.binary_search_by_key(&pair[0], |query| query.pair) else { return };
        let (query, start) = (&old.queries[place], self.manifolds.len() as u32);
        if self.queries.last().is_none_or(|last| last.pair != pair[1]) {
            self.manifolds.extend(old.manifolds_of(query).iter().map(|manifold| Manifold { contact: 0, ..*manifold }));
            self.queries.push(Query { pair: pair[1], manifolds: start..self.manifolds.len() as u32, ..query.clone() });
        }
        let first = self.manifolds.len() - query.manifolds.len();
        for (own, old) in self.manifolds[first..].iter_mut().zip(old.manifolds_of(query)) {
            own.contact = if old.contact == contact[0] { contact[1] } else { own.contact };
        }
    }
}

/// What the general entry works with.
pub struct General<'a> {
    pub scene: &'a dyn Scene,
    pub roster: &'a Roster,
    pub motion: &'a Motion<'a>,
    pub unit: f64,
    pub old: &'a Cache,
    /// All of the node's old contacts.
    pub old_contacts: &'a [Contact],
    pub new: &'a mut Cache,
    pub found: &'a mut Vec<ContactPoint>,
}

/// How a pair has moved since a query: its first centre against its second, and each body's small turn.
#[derive(Clone, Copy, Default)]
struct Moved {
    linear: Vec3A,
    turns: [Vec3A; 2],
}

impl General<'_> {
    /// A query of a pair as it now lies, which has found nothing yet.
    #[inline(always)]
    fn query<const D: usize>(&self, number: usize, pair: &Pair) -> Query {
        let orientation = |index: u32| match self.roster.of(index).outline {
            Outline::Round => DQuat::IDENTITY,
            _ if D == 2 => DQuat::from_xyzw(0.0, 0.0, self.motion.angle[index as usize], 1.0),
            _ => self.motion.orientation_of(index),
        };
        let (centre, start) = (|index| vector::<D>(self.motion.position, index), self.new.manifolds.len() as u32);
        Query {
            pair: number as u32,
            offset: centre(pair.body) - pair.other.body().map_or(DVec3::ZERO, centre),
            orientations: [orientation(pair.body), pair.other.body().map_or(DQuat::IDENTITY, orientation)],
            margin: 0.0,
            hint: Vec3A::ZERO,
            manifolds: start..start,
        }
    }

    #[inline(always)]
    fn moved<const D: usize>(&self, then: &Query, now: &Query) -> Moved {
        let turn = |end: usize| {
            let (then, now) = (then.orientations[end], now.orientations[end]);
            if D == 2 { DVec3::Z * (now.z - then.z) } else { 2.0 * (now * then.conjugate()).xyz() }.as_vec3a()
        };
        Moved { linear: ((now.offset - then.offset) * self.unit.recip()).as_vec3a(), turns: [turn(0), turn(1)] }
    }

    /// Finds a pair's points, and sorts them into manifolds. `travel` is the first body's in the step.
    fn find<const D: usize>(&mut self, pair: &Pair, query: &mut Query, travel: Vec3A, size: f32) {
        let (unit, centre) = (self.unit, vector::<D>(self.motion.position, pair.body));
        let (hint, margin) = (centre + query.hint.as_dvec3() * unit, f64::from(query.margin) * unit);
        let is_brisk = travel.length_squared() > (BRISK * size).powi(2);
        let (travel, near, mut share) = (travel.as_dvec3() * unit, f64::from(STALE * size) * unit, 0.0);
        for advances in 0..=ADVANCES {
            self.found.clear();
            self.scene.contact_points((pair.body, pair.other), centre + travel * share, hint, margin, self.found);
            // Conservative advancement, which stops short of touching.
            let time = |point: &ContactPoint| {
                (point.gap - 0.5 * near) / (-travel.dot(point.normal)).max(0.25 * travel.length())
            };
            let is_apart = || self.found.iter().all(|point| point.gap > near);
            if !is_brisk || advances == ADVANCES || share == 1.0 || self.found.is_empty() || !is_apart() {
                break;
            }
            share = self.found.iter().map(time).fold(1.0 - share, f64::min) + share;
        }

        let (start, ahead) = (self.new.manifolds.len(), travel * share);
        query.hint = Vec3A::ZERO;
        let has_parts =
            [Some(pair.body), pair.other.body()].into_iter().flatten().any(|it| self.roster.of(it).has_parts);
        for point in self.found.iter() {
            let material = if has_parts { self.scene.material_at((pair.body, pair.other), point) } else { 0 };
            let is_alike = |manifold: &Manifold| {
                (manifold.count as usize) < 2 * (D - 1)
                    && manifold.material == material
                    && manifold.normal.as_dvec3().dot(point.normal) > COPLANAR
            };
            let place = self.new.manifolds[start..].iter().position(is_alike).unwrap_or_else(|| {
                self.new.manifolds.push(Manifold { normal: point.normal.as_vec3a(), material, ..Manifold::default() });
                self.new.manifolds.len() - 1 - start
            });
            let manifold = &mut self.new.manifolds[start + place];
            let arm = (point.point + point.normal * (0.5 * point.gap) - centre - ahead) * unit.recip();
            let gap = ((point.gap - ahead.dot(point.normal)) * unit.recip()) as f32;
            manifold.points[manifold.count as usize] = quad(arm.as_vec3a(), gap);
            manifold.features[manifold.count as usize] = (point.feature ^ point.feature >> 32) as u32;
            manifold.count += 1;
            query.hint += manifold.normal * (STALE * size - gap).max(0.0);
        }
        if share > 0.0 {
            query.margin = 0.0;
        }
    }
}

/// The old contact that a manifold which has just been found carries on, with the impulses at its own points.
fn inherited(manifold: &Manifold, old: &[Contact], known: &[Manifold], all: &[Contact]) -> Contact {
    let likeness = |contact: &Contact| xyz(&contact.normal).dot(manifold.normal);
    let mut contact = Contact {
        normal: quad(manifold.normal, old.iter().fold(0.0, |most, contact| contact.normal[3].max(most))),
        is_touching: old.iter().any(|contact| contact.is_touching && likeness(contact) > SAME_SIDE),
        fatigue: old.iter().fold(0, |most, contact| contact.fatigue.max(most)),
        ..Contact::default()
    };
    let count = manifold.count as usize;
    for before in known.iter().filter(|before| before.contact != 0) {
        let (source, mut taken) = (&all[before.contact as usize], 0.0);
        for (feature, impulse) in before.features[..before.count as usize].iter().zip(source.impulses) {
            if let Some(point) = manifold.features[..count].iter().position(|own| own == feature) {
                (contact.impulses[point], taken) = (impulse, taken + impulse);
            }
        }
        let share = if taken > 0.0 { taken / source.load() } else { 0.0 };
        contact.friction.iter_mut().zip(source.friction).for_each(|(own, old)| *own += share * old);
    }
    // A pair that has rolled on to other features, or has just woken, spreads its load over the points that are closed.
    if let ([source], 0.0) = (old, contact.load())
        && likeness(source) > SAME_NORMAL
    {
        let closed = manifold.points.map(|point| f32::from(point[3] <= 0.0));
        let share = source.load() / closed[..count].iter().sum::<f32>().max(1.0);
        contact.impulses[..count].iter_mut().zip(closed).for_each(|(impulse, closed)| *impulse = share * closed);
        contact.friction = if contact.load() > 0.0 { source.friction } else { Quad::default() };
    }
    contact
}

impl Narrow<'_> {
    /// In 3D, a lower bound on the distance between two bodies: how far a face of either's bounding box is from the other.
    #[inline(always)]
    fn face_separation(&self, pair: &Pair, offset: Vec3A) -> f32 {
        let [a, b] = pair
            .slots
            .map(|slot| (self.bodies.axes::<3>(slot as usize), xyz(&self.bodies.frame[2 * slot as usize + 1])));
        let (back, spread) = (b.0.transpose(), (b.0.transpose() * a.0).abs());
        let of_first = (a.0.transpose() * offset).abs() - a.1 - spread.transpose() * b.1;
        of_first.max((back * offset).abs() - b.1 - spread * a.1).max_element()
    }

    pub fn general<const D: usize>(&mut self, with: &mut General) {
        let (node, cache) = (self.node, with.old);
        let mut queries = cache.queries.iter().peekable();
        for number in node.pairs_of(Entry::General) {
            let (pair, known) = (&node.pairs[number], queries.next_if(|query| query.pair as usize == number));
            let constants = &node.constants[pair.constants as usize];
            let [offset, velocity] = self.relative::<D>(pair, constants);
            let radius = |index: u32| match with.roster.of(index) {
                body if body.outline == Outline::Round => 0.0,
                body => (body.radius * with.unit.recip()) as f32,
            };
            let radii = [radius(pair.body), pair.other.body().map_or(0.0, radius)];
            let turning = |end: usize| match radii[end] {
                0.0 => 0.0,
                _ => Twist::at::<D>(self.bodies.free, pair.slots[end] as usize).angular.length(),
            };
            let fall =
                Twist::at::<D>(self.bodies.kick, pair.slots[0] as usize).linear * f32::from(constants.is_scenery);
            let velocity = velocity + fall * (self.substeps - 1.0);
            let (size, needed) = (
                constants.size(),
                self.margin(constants, velocity.length() + turning(0) + turning(1) + self.exposure::<D>(pair)),
            );
            if offset.length_squared() > (constants.reach() + needed).powi(2) {
                continue;
            }

            if D == 3 && radii[0] > 0.0 && radii[1] > 0.0 && self.face_separation(pair, offset) > needed {
                continue;
            }

            let mut query = with.query::<D>(number, pair);
            let mut moved = known.map(|known| with.moved::<D>(known, &query)).unwrap_or_default();
            let distance =
                moved.linear.length() + moved.turns[0].length() * radii[0] + moved.turns[1].length() * radii[1];
            let before = known.map_or(&[][..], |known| cache.manifolds_of(known));
            let has_rolled = |index: u32, end: usize| {
                with.roster.of(index).outline == Outline::Curved && moved.turns[end].length() > STALE_TURN
            };
            let is_fresh = || {
                distance <= STALE * size
                    && !has_rolled(pair.body, 0)
                    && !pair.other.body().is_some_and(|it| has_rolled(it, 1))
            };
            let serves = known.filter(|known| distance + needed <= known.margin && (before.is_empty() || is_fresh()));
            if let Some(known) = serves {
                query = Query { manifolds: query.manifolds, ..known.clone() };
                with.new.manifolds.extend_from_slice(before);
            } else {
                query.hint = known.map_or(Vec3A::ZERO, |known| known.hint - moved.linear);
                (query.margin, moved) = (needed + SPARE * size, Moved::default());
                with.find::<D>(pair, &mut query, velocity * self.substeps, size);
            }
            query.manifolds.end = with.new.manifolds.len() as u32;

            let old = self.take_old(number);
            for manifold in &mut with.new.manifolds[query.manifolds.start as usize..] {
                let (normal, mut points) = (manifold.normal, manifold.points);
                let (points, mut least) = (&mut points[..manifold.count as usize], f32::INFINITY);
                for point in points.iter_mut() {
                    let arm = xyz(point) + moved.turns[0].cross(xyz(point));
                    let slid = moved.linear + (arm - xyz(point)) - moved.turns[1].cross(arm + offset);
                    *point = quad(arm, point[3] + normal.dot(slid));
                    least = least.min(point[3]);
                }
                let contact = match serves {
                    Some(_) if manifold.contact != 0 => with.old_contacts[manifold.contact as usize],
                    _ => inherited(manifold, old, before, with.old_contacts),
                };
                manifold.contact = if least <= needed { self.contacts.len() as u32 } else { 0 };
                if least <= needed {
                    self.add(number, Some(&contact), [normal + moved.turns[1].cross(normal), offset], points);
                    self.anchors.last_mut().into_iter().for_each(|anchor| anchor.constants += manifold.material);
                }
            }
            with.new.queries.push(query);
        }
    }
}
