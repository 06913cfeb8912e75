//! The impact queue: the bounces of one substep, one by one in order of time.
//!
//! Each is an impulse between two bodies at one moment of their parabolas. So it keeps their energy if it is elastic,
//! and can never add any.

use std::cell::Cell;
use std::cmp::Reverse;
use std::collections::BinaryHeap;

use glam::Vec3A;

use crate::bodies::SolverBodies;
use crate::joints::{Change, Joints};
use crate::lanes::{Quad, TINY, Twist, quad, xyz};
use crate::law::{Law, SPENT};
use crate::layout::{Constants, Node};
use crate::narrow::{Anchor, Points};
use crate::scene::NOBODY;
use crate::store::Contact;

/// How often a body may bounce in a substep: off others, and at all. What is left waits for the next substep.
const MOST_AMONG_BODIES: u8 = 6;
const MOST_BOUNCES: u8 = 24;

/// Points within this share of the pair's size of touching take part in an impact, so that a face lands flat.
const FLUSH: f32 = 1e-3;

/// A node's contacts, as the step began.
#[derive(Clone, Copy)]
pub struct Found<'a> {
    pub node: &'a Node,
    pub contacts: &'a [Cell<Contact>],
    pub anchors: &'a [Anchor],
    pub points: &'a [Points],
}

/// A contact, by its node and its place there.
pub type Key = [u32; 2];

/// What one impact did to one body.
#[derive(Clone, Copy, Debug)]
pub struct Bounce {
    pub slot: u32,
    pub index: u32,
    /// In substeps from the step's start.
    pub time: f32,
    pub change: Twist,
    /// In 3D, the energy that it adds to the body's spin, for each unit of mass.
    pub spin_gain: f32,
}

/// Working memory, and what came of a step's impacts.
#[derive(Debug, Default)]
pub struct Queue {
    /// In order of time.
    pub bounces: Vec<Bounce>,
    /// The contacts that began with an impact, each with the time.
    pub beginnings: Vec<(Key, f32)>,
    pub drive_work: f64,
    /// The bits of each impact's time, which sort as it does, and then its place among the events.
    heap: BinaryHeap<Reverse<u64>>,
    events: Vec<Event>,
    /// By slot: the bounces in this substep, and the first link of the list of its contacts. Empty until needed.
    counts: Vec<u8>,
    heads: Vec<u32>,
    links: Vec<Link>,
    changes: Vec<Change>,
}

/// An impact that is to come.
#[derive(Clone, Copy, Debug)]
struct Event {
    key: Key,
    hit: Hit,
    slots: [usize; 2],
    /// How often each body had bounced. Another bounce makes the event stale.
    counts: [u8; 2],
}

#[derive(Clone, Copy, Debug)]
struct Link {
    key: Key,
    /// The speed above which the contact rebounds.
    least: f32,
    /// For two balls: the other's slot, the way from it as the step began, and the distance at which they touch.
    other: u32,
    offset: Quad,
    next: u32,
}

/// One contact, and its two bodies.
struct Collision<'a> {
    contact: &'a Cell<Contact>,
    anchor: &'a Anchor,
    constants: &'a Constants,
    points: &'a [[f32; 4]],
    slots: [usize; 2],
    /// In the middle of the substep.
    velocities: [Twist; 2],
    /// At its end.
    shifts: [Twist; 2],
    per_rims: [f32; 2],
}

/// Where and when a pair meets.
#[derive(Clone, Copy, Debug)]
struct Hit {
    time: f32,
    normal: Vec3A,
    /// From each centre, over that body's rim.
    arms: [Vec3A; 2],
    /// The corners of the upright box that holds the first arm of every point that takes part.
    span: [Vec3A; 2],
}

impl<'a> Collision<'a> {
    #[inline(always)]
    fn new<const D: usize>(found: &[Found<'a>], [node, number]: Key, bodies: &SolverBodies) -> Self {
        let (Found { node, contacts, anchors, points }, number) = (found[node as usize], number as usize);
        let anchor = &anchors[number];
        let slots = [node.slots.start + anchor.slots[0] as usize, node.slots.start + anchor.slots[1] as usize];
        let velocity = |slot| {
            let (free, kick) = (Twist::at::<D>(bodies.free, slot), Twist::at::<D>(bodies.kick, slot));
            Twist { linear: free.linear - kick.linear, angular: free.angular - kick.angular }
        };
        let points = points.get((number + points.len()).wrapping_sub(contacts.len()));
        Self {
            contact: &contacts[number],
            constants: &node.constants[anchor.constants as usize],
            points: points.map_or(&[], |points| &points[..anchor.points as usize]),
            velocities: [velocity(slots[0]), velocity(slots[1])],
            shifts: [Twist::at::<D>(bodies.shift, slots[0]), Twist::at::<D>(bodies.shift, slots[1])],
            per_rims: [bodies.inertia[(D - 1) * slots[0]][3], bodies.inertia[(D - 1) * slots[1]][3]],
            anchor,
            slots,
        }
    }

    /// The first body's acceleration against the second's. One that something holds is taken to have none.
    #[inline(always)]
    fn acceleration<const D: usize>(&self, bodies: &SolverBodies) -> Vec3A {
        let of = |slot: usize| {
            let is_free = Twist::at::<D>(bodies.velocity, slot).linear == Twist::at::<D>(bodies.free, slot).linear;
            Twist::at::<D>(bodies.kick, slot).linear * (2.0 * f32::from(is_free))
        };
        of(self.slots[0]) - of(self.slots[1])
    }

    /// The next impact from `now` to the substep's end, and the speed at which it closes.
    #[inline(always)]
    fn next_hit<const D: usize>(&self, now: f32, bodies: &SolverBodies) -> Option<(Hit, f32)> {
        if self.points.is_empty() {
            let velocity = self.velocities[0].linear - self.velocities[1].linear;
            let apart =
                xyz(&self.anchor.offset) + (self.shifts[0].linear - self.shifts[1].linear) - velocity * (1.0 - now);
            let (closing, room) = (-apart.dot(velocity), apart.length_squared() - self.anchor.offset[3].powi(2));
            let discriminant = closing * closing - velocity.length_squared() * room;
            if closing <= 0.0 || discriminant < 0.0 {
                return None;
            }
            let wait = (room / (closing + discriminant.sqrt())).max(0.0);
            let normal = (now + wait < 1.0).then(|| (apart + velocity * wait).try_normalize())??;
            return Some((
                Hit { time: now + wait, normal, arms: [-normal, normal], span: [-normal; 2] },
                -velocity.dot(normal),
            ));
        }

        let normal = xyz(&self.contact.get().normal);
        let pull = self.acceleration::<D>(bodies).dot(normal);
        let (mut paths, mut wait) = ([([Vec3A::ZERO; 2], 0.0, 0.0); 4], f32::INFINITY);
        for (path, point) in paths.iter_mut().zip(self.points) {
            let second = xyz(point) + xyz(&self.anchor.offset) - normal * point[3];
            let arms = [xyz(point) * self.per_rims[0], second * self.per_rims[1]];
            let opening = relative(self.velocities, arms).dot(normal);
            let gap = point[3] + relative(self.shifts, arms).dot(normal) - (1.0 - now) * (opening + 0.5 * pull * now);
            *path = (arms, gap, opening + pull * (now - 0.5));
            wait = wait.min(time_to_close(gap, path.2, pull));
        }
        if now + wait >= 1.0 {
            return None;
        }
        let (mut arms, mut weights, mut fastest) = ([Vec3A::ZERO; 2], 0.0, 0.0_f32);
        let mut span = [Vec3A::INFINITY, Vec3A::NEG_INFINITY];
        for &([a, b], gap, opening) in &paths[..self.points.len()] {
            let closing = -(opening + pull * wait);
            if closing > 0.0 && gap + wait * (opening + 0.5 * pull * wait) <= FLUSH * (self.constants.size() + closing)
            {
                span = [span[0].min(a), span[1].max(a)];
                (arms, weights, fastest) =
                    ([arms[0] + a * closing, arms[1] + b * closing], weights + closing, fastest.max(closing));
            }
        }
        (weights > 0.0)
            .then(|| (Hit { time: now + wait, normal, arms: [arms[0] / weights, arms[1] / weights], span }, fastest))
    }

    /// What the impact does to each body, and the impulse on the first: Newton's law along the normal, and then
    /// Coulomb's against the slip that is left. `through` is given what an impulse does to each alone.
    #[inline(always)]
    fn strike<const D: usize>(
        &self,
        Hit { time, normal, arms, .. }: Hit,
        acceleration: Vec3A,
        bodies: &SolverBodies,
        mut through: impl FnMut([Twist; 2]) -> [Twist; 2],
    ) -> ([Twist; 2], Vec3A) {
        let [first, second, friction, restitution] = self.constants.response;
        let mut response = |way: Vec3A| {
            let of = |end: usize, share: f32| Twist {
                linear: way * share,
                angular: bodies.turned::<D>(self.slots[end], arms[end].cross(way)) * share,
            };
            through([of(0, first), of(1, -second)])
        };
        let mut velocity = relative(self.velocities, arms) + acceleration * (time - 0.5);
        let answer = relative(response(normal), arms);
        let pushed = (-(1.0 + restitution) * velocity.dot(normal) / answer.dot(normal)).max(0.0);
        let mut impulse = normal * pushed;
        velocity += answer * pushed;
        if friction > 0.0
            && let Some(way) = (normal * velocity.dot(normal) - velocity).try_normalize()
        {
            impulse +=
                way * (-velocity.dot(way) / relative(response(way), arms).dot(way)).clamp(0.0, friction * pushed);
        }
        (response(impulse), impulse)
    }

    /// The same through joints, whose forces are part of the bodies' accelerations. `changes` is left with the two bodies,
    /// and then all others that it moves.
    #[inline(never)]
    fn strike_jointed<const D: usize>(
        &self,
        (hit, indices): (Hit, [u32; 2]),
        bodies: &SolverBodies,
        joints: &mut dyn Joints,
        changes: &mut Vec<Change>,
    ) -> ([Twist; 2], Vec3A) {
        let at = |array| relative(self.slots.map(|slot| Twist::at::<D>(array, slot)), hit.arms);
        let acceleration = 2.0 * (at(bodies.kick) + at(bodies.velocity) - at(bodies.free));
        self.strike::<D>(hit, acceleration, bodies, |alone| {
            changes.clear();
            changes.extend((0..2).map(|end| Change {
                index: indices[end],
                slot: self.slots[end],
                twist: alone[end].widened(),
            }));
            joints.pass_on(hit.time, changes);
            [0, 1].map(|end| Twist::narrowed(changes[end].twist))
        })
    }
}

/// The first body's motion against the second's, at a point.
#[inline(always)]
fn relative([a, b]: [Twist; 2], arms: [Vec3A; 2]) -> Vec3A {
    a.linear - b.linear + a.angular.cross(arms[0]) - b.angular.cross(arms[1])
}

/// When gap + opening·t + pull·t²/2 first falls through zero.
#[inline(always)]
fn time_to_close(gap: f32, opening: f32, pull: f32) -> f32 {
    let root = (opening * opening - 2.0 * pull * gap.max(0.0)).sqrt();
    match opening < 0.0 {
        true if root >= 0.0 => 2.0 * gap.max(0.0) / (root - opening),
        false if pull < 0.0 => (opening + root) / -pull,
        _ => f32::INFINITY,
    }
}

impl Queue {
    /// Begins a step.
    pub fn clear(&mut self) {
        self.bounces.clear();
        self.beginnings.clear();
        self.heads.clear();
        self.drive_work = 0.0;
    }

    /// Lists each body's contacts that can stop a bounce: those that bounce, and all with the scenery.
    fn link(&mut self, found: &[Found], law: &Law, slots: usize) {
        self.heads.resize(slots, NOBODY);
        self.counts.resize(slots, 0);
        self.links.clear();
        for (found, node) in found.iter().zip(0..) {
            for ((anchor, contact), number) in found.anchors.iter().zip(found.contacts).zip(0..).skip(1) {
                let constants = &found.node.constants[anchor.constants as usize];
                let contact = contact.get();
                let normal = if anchor.points == 0 { xyz(&anchor.offset).normalize() } else { xyz(&contact.normal) };
                let least = match constants.restitution() {
                    ..0.0 => continue,
                    _ if constants.is_scenery => law.least_impact(1.0, &contact, normal),
                    _ if contact.fatigue >= SPENT => continue,
                    restitution => law.least_impact(restitution, &contact, normal),
                };
                let (first, reach) =
                    (found.node.slots.start as u32, if anchor.points == 0 { anchor.offset[3] } else { f32::INFINITY });
                for (end, sign) in [1.0, -1.0].into_iter().enumerate().take(if least < f32::INFINITY {
                    2 - usize::from(constants.is_scenery)
                } else {
                    0
                }) {
                    let (other, offset) = (first + anchor.slots[1 - end], quad(xyz(&anchor.offset) * sign, reach));
                    let head = &mut self.heads[(first + anchor.slots[end]) as usize];
                    let next = std::mem::replace(head, self.links.len() as u32);
                    self.links.push(Link { key: [node, number], least, next, other, offset });
                }
            }
        }
    }

    fn enqueue(&mut self, key: Key, collision: &Collision, hit: Hit) {
        let counts = [self.counts[collision.slots[0]], self.counts[collision.slots[1]]];
        if counts[0].max(counts[1]) < if collision.constants.is_scenery { MOST_BOUNCES } else { MOST_AMONG_BODIES } {
            self.heap.push(Reverse(u64::from(hit.time.to_bits()) << 32 | self.events.len() as u64));
            self.events.push(Event { key, hit, slots: collision.slots, counts });
        }
    }

    /// Takes the impacts that a position solve left, and all that follow from them. The bodies have drifted to the end of
    /// the substep that began at `start`.
    pub fn run<const D: usize>(
        &mut self,
        impacts: impl Iterator<Item = Key>,
        found: &[Found],
        (law, start): (&Law, f32),
        joints: &mut dyn Joints,
        bodies: &mut SolverBodies,
    ) {
        if self.heads.is_empty() {
            self.link(found, law, bodies.free.len() / (D - 1));
        }
        self.events.clear();
        for key in impacts {
            let collision = Collision::new::<D>(found, key, bodies);
            match collision.next_hit::<D>(0.0, bodies) {
                hit if collision.constants.restitution() < 0.0 => {
                    self.beginnings.push((key, start + hit.map_or(0.0, |(hit, _)| hit.time)));
                }
                Some((hit, _)) => self.enqueue(key, &collision, hit),
                None => {}
            }
        }
        let first = self.bounces.len();
        while let Some(Reverse(next)) = self.heap.pop() {
            let Event { key, hit, slots, counts } = self.events[next as u32 as usize];
            if counts == [self.counts[slots[0]], self.counts[slots[1]]] {
                let collision = Collision::new::<D>(found, key, bodies);
                let before = self.bounces.len();
                let hit = match collision.constants.is_scenery && collision.points.len() > 1 {
                    true => self.joined::<D>((key, &collision, hit), found, start, bodies),
                    false => hit,
                };
                self.bounce::<D>(key, &collision, hit, (found[key[0] as usize].node, start), joints, bodies);
                for place in before..self.bounces.len() {
                    self.look_ahead::<D>(self.bounces[place], key, found, hit.time, bodies);
                }
            }
        }
        self.bounces[first..].iter().for_each(|bounce| self.counts[bounce.slot as usize] = 0);
    }

    /// A hit on the scenery, taken at the middle of all the pieces that lie flush and are hit at that moment.
    fn joined<const D: usize>(
        &mut self,
        (key, collision, mut hit): (Key, &Collision, Hit),
        found: &[Found],
        start: f32,
        bodies: &SolverBodies,
    ) -> Hit {
        let (mut next, own) = (self.heads[collision.slots[0]], hit.span);
        while let Some(&Link { key: other, next: later, .. }) = self.links.get(next as usize) {
            next = later;
            let piece = Collision::new::<D>(found, other, bodies);
            if other != key
                && piece.constants.is_scenery
                && let Some((also, _)) = piece.next_hit::<D>(hit.time, bodies)
                && also.normal.dot(hit.normal) > 1.0 - FLUSH * FLUSH
                && also.time - hit.time < FLUSH
            {
                hit.span = [hit.span[0].min(also.span[0]), hit.span[1].max(also.span[1])];
                self.beginnings.extend((!piece.contact.get().is_touching).then_some((other, start + hit.time)));
            }
        }
        if hit.span != own {
            let moved = hit.span[0].midpoint(hit.span[1]) - hit.arms[0];
            hit.arms = [hit.arms[0] + moved, hit.arms[1] + moved * (collision.per_rims[1] / collision.per_rims[0])];
        }
        hit
    }

    #[inline(always)]
    fn bounce<const D: usize>(
        &mut self,
        key: Key,
        collision: &Collision,
        hit: Hit,
        (node, start): (&Node, f32),
        joints: &mut dyn Joints,
        bodies: &mut SolverBodies,
    ) {
        let pair = &node.pairs[collision.contact.get().pair as usize];
        let indices = [pair.body, pair.other.body().unwrap_or(NOBODY)];
        self.changes.clear();
        let (changes, impulse) = match joints.carry(indices[0]) || joints.carry(indices[1]) {
            true => collision.strike_jointed::<D>((hit, indices), bodies, joints, &mut self.changes),
            false => collision.strike::<D>(hit, collision.acceleration::<D>(bodies), bodies, |alone| alone),
        };
        let mut apply = |slot: usize, index: u32, change: Twist| {
            let spin_gain = if D == 3 { bodies.spin_gain(slot, change.angular) } else { 0.0 };
            change.add_to::<D>(bodies.free, slot, 1.0);
            change.add_to::<D>(bodies.velocity, slot, 1.0);
            change.add_to::<D>(bodies.shift, slot, 1.0 - hit.time);
            self.counts[slot] += 1;
            self.bounces.push(Bounce { slot: slot as u32, index, time: start + hit.time, change, spin_gain });
        };
        for end in (0..2).filter(|&end| collision.constants.response[end] > 0.0) {
            apply(collision.slots[end], indices[end], changes[end]);
        }
        self.changes.iter().skip(2).for_each(|change| apply(change.slot, change.index, Twist::narrowed(change.twist)));
        if collision.constants.is_driven {
            let (driver, kick) = (collision.velocities[1], Twist::at::<D>(bodies.kick, collision.slots[1]).linear);
            let velocity = driver.linear + kick * (2.0 * hit.time - 1.0) + driver.angular.cross(hit.arms[1]);
            self.drive_work += collision.constants.mass * f64::from(impulse.dot(velocity));
        }
        let contact = collision.contact.get();
        let fatigue = contact.fatigue.saturating_add(Law::fatigue(collision.constants.restitution()));
        collision.contact.set(Contact { fatigue, ..contact });
        if !contact.is_touching {
            self.beginnings.push((key, start + hit.time));
        }
    }

    /// Queues what a body that has just bounced will meet next. What is too slow to rebound is left to the solves.
    #[inline(always)]
    fn look_ahead<const D: usize>(
        &mut self,
        bounce: Bounce,
        last: Key,
        found: &[Found],
        now: f32,
        bodies: &SolverBodies,
    ) {
        let mut next = self.heads[bounce.slot as usize];
        let change = bounce.change.linear.length() + bounce.change.angular.length();
        let path = |slot: u32| {
            let linear = |array: &[Quad]| Twist::at::<D>(array, slot as usize).linear;
            [linear(bodies.shift), (linear(bodies.free) - linear(bodies.kick)) * (1.0 - now)]
        };
        let [end, travel] = path(bounce.slot);
        while let Some(&Link { key, least, next: later, other, offset }) = self.links.get(next as usize) {
            next = later;
            let [other_end, other_travel] = path(other);
            let (apart, travel) = (xyz(&offset) + (end - other_end), travel - other_travel);
            // Looking back from the substep's end, to where they come closest.
            let closest = apart - travel * (apart.dot(travel) / (travel.length_squared() + TINY)).clamp(0.0, 1.0);
            if least > change || closest.length_squared() > offset[3] * offset[3] {
                continue;
            }
            let collision = Collision::new::<D>(found, key, bodies);
            if (key != last || collision.points.len() > 1)
                && (collision.constants.is_scenery || collision.contact.get().fatigue < SPENT)
                && let Some((hit, _)) = collision.next_hit::<D>(now, bodies).filter(|&(_, closing)| closing > least)
            {
                self.enqueue(key, &collision, hit);
            }
        }
    }
}
