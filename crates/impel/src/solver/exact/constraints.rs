//! The joints, contacts and dashpots of one state, as one system of rows in islands.

use std::sync::Arc;

use glam::DVec3;

use super::cache::{Cache, Contact, JointForce};
use super::contacts::Contacts;
use super::dashpots::Dashpots;
use super::depenetration::Displacement;
use super::island::{Island, Tally};
use super::joints::Joints;
use super::rates::free_boxes;
use super::rows::{Islands, Kind, Rank, System, WORLD};
use crate::joints::Bound;
use crate::model::{Link, Model};
use crate::solver::broad_phase::CandidatePair;
use crate::state::{Column, State};

/// A contact point that moves this many times as fast as its bodies has jumped, as where two edges lie along each other.
const JUMP: f64 = 4.0;
/// A change of slip below this share of an island's acceleration is noise. Redundant rows would turn it into stress.
const SLIGHT: f64 = 1e-6;

/// What the phases need to know of a joint's row or a contact's normal row, whichever it is.
#[derive(Clone, Copy, Debug)]
pub struct Gap {
    /// C; for a contact, the distance between its sides.
    pub error: f64,
    /// The length that it is measured against.
    pub length: f64,
    pub is_bilateral: bool,
    /// As in the cache.
    pub yielding: f64,
}

impl Gap {
    /// Of row `k`, which is a normal row of `block`.
    #[inline]
    pub fn of(joints: &Joints, contacts: &Contacts, block: usize, k: usize) -> Self {
        match contacts.of(block) {
            Some(&Contact { ref point, ref candidate, yielding, .. }) => {
                Self { error: point.gap, length: candidate.size, is_bilateral: false, yielding }
            }
            None => {
                let (row, yielding) = (&joints.rows[k], joints.forces[k].yielding);
                let error = if row.bound.is_speed() { 0.0 } else { row.error };
                Self { error, length: row.length, is_bilateral: row.bound == Bound::Equal, yielding }
            }
        }
    }

    /// How far it is from being met; negative if it is open.
    #[inline]
    pub fn violation(&self) -> f64 {
        if self.is_bilateral { self.error.abs() } else { -self.error }
    }
}

/// The cache and the links that the rows stand for. Holding them keeps their addresses from being used again.
#[derive(Debug)]
struct Stored {
    contacts: Arc<Vec<Contact>>,
    joints: Arc<Vec<JointForce>>,
    links: Arc<Vec<Link>>,
}

#[derive(Debug, Default)]
pub struct Constraints {
    pub system: System,
    pub joints: Joints,
    pub contacts: Contacts,
    /// From the last kick, until the solve after it.
    pub dashpots: Dashpots,
    /// By body index, from the last kick: the share of an impulse that drag lets a body keep. Empty without drag.
    pub yields: Vec<f64>,
    /// From the last instant that was resolved, for the ledger to take.
    pub displacement: Option<Displacement>,
    pub islands: Islands,
    /// By island.
    pub tallies: Vec<Tally>,
    /// Whether `islands` is that of all the rows.
    is_divided: bool,
    /// The size of a point, if the rows were made without drag, dashpots or live joints, and every contact is still there.
    reusable: Option<f64>,
    stored: Option<Stored>,
}

impl Constraints {
    /// Leaves no rows.
    pub fn clear(&mut self, state: &State) {
        self.system.clear(state.bodies.len());
        (self.is_divided, self.reusable, self.stored) = (false, None, None);
    }

    /// Makes the rows of a state's joints, of `contacts` and of `dashpots`.
    pub fn build(&mut self, model: &Model, state: &State) {
        self.clear(state);
        let (dimensions, bodies, system) = (model.world.dimensions, &state.bodies, &mut self.system);
        self.joints.emit(model, state, &self.yields, system);
        self.contacts.first_block = system.blocks.len();
        for Contact { candidate, point, .. } in &self.contacts.list {
            let mut slot = |body| system.bodies.slot(dimensions, bodies, &self.yields, body);
            let slots = [slot(candidate.body), candidate.second_body().map_or(WORLD, slot)];
            system.add_contact(dimensions, slots, point, candidate.friction);
        }
        self.dashpots.emit(dimensions, bodies, &self.yields, system);
        self.reusable = (self.is_undamped() && !self.joints.is_live).then_some(state.solver.scale.point);
    }

    fn is_undamped(&self) -> bool {
        self.yields.is_empty() && self.dashpots.list.is_empty()
    }

    /// Makes the rows of a state's cache. Those that the last step ended with serve again if they would come out the same.
    pub fn load(&mut self, model: &Model, state: &State) {
        let cache = &state.solver.exact;
        let mut is_same = self.stored.take().is_some_and(|stored| {
            Arc::ptr_eq(&stored.contacts, &cache.contacts)
                && Arc::ptr_eq(&stored.joints, &cache.joints)
                && Arc::ptr_eq(&stored.links, &state.links)
        });
        is_same &= self.reusable == Some(state.solver.scale.point) && self.is_undamped();
        if !is_same {
            self.contacts.list.clone_from(&cache.contacts);
        }
        // Materials follow the params.
        for pair in self.contacts.list.chunk_by_mut(Contact::is_same_pair) {
            let old = pair[0].candidate;
            let candidate = CandidatePair::new(model, state, old.body, old.other).unwrap_or(old);
            for contact in pair {
                let candidate = candidate.at(model, state, &contact.point);
                is_same &= candidate.friction == contact.candidate.friction;
                contact.candidate = candidate;
            }
        }
        if is_same && self.has_the_inertias_of(model, state) {
            self.system.rows.iter_mut().for_each(|row| row.reset());
            self.system.bodies.gather(&state.bodies, |_| true);
        } else {
            self.build(model, state);
        }
    }

    /// A rule may change a mass, and leave nothing to resolve.
    fn has_the_inertias_of(&self, model: &Model, state: &State) -> bool {
        let masses = state.bodies.column(Column::MASS);
        self.system.bodies.list.iter().filter(|body| body.is_free()).all(|body| {
            let mass = if body.rank == Rank::Tracer { 0.0 } else { body.mass };
            mass == masses[body.index] && body.moments == state.bodies.moments(model.world.dimensions, body.index)
        })
    }

    /// Drops some contacts. If there are any, the rows must be made again before the next solve.
    pub fn retain_contacts(&mut self, keep: impl FnMut(&Contact) -> bool) -> bool {
        let count = self.contacts.list.len();
        self.contacts.list.retain(keep);
        self.reusable = self.reusable.filter(|_| self.contacts.list.len() == count);
        self.contacts.list.len() < count
    }

    /// Puts the contacts, which are then at rest, and the joints' forces into a state's cache.
    pub fn store(&mut self, cache: &mut Cache, links: &Arc<Vec<Link>>) {
        self.contacts.list.iter_mut().for_each(|contact| contact.rested = true);
        if !(self.contacts.list.is_empty() && cache.contacts.is_empty()) {
            cache.contacts = Arc::new(self.contacts.list.clone());
        }
        if !(self.joints.forces.is_empty() && cache.joints.is_empty()) {
            cache.joints = Arc::new(self.joints.forces.clone());
        }
        self.stored = self.reusable.filter(|_| !cache.is_empty()).map(|_| Stored {
            contacts: Arc::clone(&cache.contacts),
            joints: Arc::clone(&cache.joints),
            links: Arc::clone(links),
        });
    }

    /// Divides those blocks into islands that `take` accepts.
    pub fn divide_some(&mut self, take: impl Fn(&Self, usize) -> bool) {
        let mut islands = std::mem::take(&mut self.islands);
        islands.build(&self.system, |block| take(self, block));
        (self.islands, self.is_divided) = (islands, false);
    }

    /// Divides all the rows into islands, and tallies each.
    pub fn survey(&mut self, model: &Model, state: &State) {
        if !std::mem::replace(&mut self.is_divided, true) {
            self.islands.build(&self.system, |_| true);
        }
        let mut tallies = std::mem::take(&mut self.tallies);
        tallies.clear();
        let boxes = if self.contacts.list.is_empty() { 0 } else { free_boxes(state) };
        tallies.extend((0..self.islands.count()).map(|island| Tally::of(self, island, model, state, boxes)));
        self.tallies = tallies;
    }

    /// One of the islands that were surveyed.
    #[inline]
    pub fn island(&mut self, island: usize) -> Island<'_> {
        let Self { system, joints, contacts, islands, tallies, .. } = self;
        let (blocks, slots) = (islands.blocks(island), islands.slots(island));
        let joint_blocks = &blocks[..blocks.partition_point(|&block| block < contacts.first_block)];
        let (with_dashpots, tally) = (islands.with_dashpots(island), &mut tallies[island]);
        Island { system, joints, contacts, tally, slots, blocks, joint_blocks, with_dashpots }
    }

    /// The gaps of some blocks, each with its row.
    #[inline]
    pub fn gaps(&self, blocks: impl Iterator<Item = usize>) -> impl Iterator<Item = (usize, Gap)> {
        blocks.flat_map(move |block| {
            self.system.blocks[block].normal_rows().map(move |k| (k, Gap::of(&self.joints, &self.contacts, block, k)))
        })
    }

    /// How fast a contact opens, by its place in the list.
    #[inline]
    pub fn opening_speed(&self, contact: usize) -> f64 {
        self.system.speed(self.system.first_row(self.contacts.first_block + contact))
    }

    /// Gives each row the impulse that its last force would have over `duration`.
    pub fn warm_start(&mut self, duration: f64) {
        let system = &mut self.system;
        for (k, joint) in self.joints.forces.iter().enumerate() {
            if !system.rows[k].pinned {
                system.apply(k, joint.force * duration - system.rows[k].impulse);
            }
        }
        for (block, contact) in (self.contacts.first_block..).zip(&self.contacts.list).filter(|(_, it)| it.rested) {
            for k in system.blocks[block].rows.clone() {
                system.apply(k, contact.force.dot(system.direction(k)) * duration - system.rows[k].impulse);
            }
        }
        self.dashpots.warm_start(system);
    }

    /// Biases each contact's friction by how its slip changes over `time`, as the bodies turn under its point.
    ///
    /// The slip is u = v₁ + ω₁ × r₁ − v₂ − ω₂ × r₂, so at steady twists u̇ = ω₁ × ṙ₁ − ω₂ × ṙ₂, with ṙ₂ − ṙ₁ = v₁ − v₂. The
    /// shorter arm's ṙ is the last step's. Without this, whatever rides on a turntable would creep outward.
    pub fn bend_friction(&mut self, time: f64) {
        let system = &mut self.system;
        for (block, contact) in (self.contacts.first_block..).zip(&self.contacts.list) {
            if system.blocks[block].kind == (Kind::Unilateral { friction: 0.0 }) {
                continue;
            }
            let (slots, point) = (system.slots(block), contact.point.point);
            let (arms, [first, second]) =
                (system.arms(slots, point), slots.map(|slot| &system.bodies.twists[slot as usize]));
            let spins = [(first, arms[0]), (second, arms[1])]
                .map(|(twist, arm)| if arm == DVec3::ZERO { arm } else { twist.angular });
            let reach = slots.map(|slot| point.distance_squared(system.bodies.list[slot as usize].pose.position));
            let (side, other) = if slots[1] == WORLD || reach[0] <= reach[1] { (0, 1) } else { (1, 0) };
            let closing = first.linear - second.linear;
            let most = JUMP * (closing.length() + (spins[0].length() + spins[1].length()) * reach[side].sqrt());
            let change = (spins[0] - spins[1]).cross(contact.arm_rates[side].clamp_length_max(most))
                - spins[other].cross(closing);
            let island = self.islands.of(slots[0]).or(self.islands.of(slots[1]));
            if island.is_some_and(|island| change.length() < SLIGHT * self.tallies[island].acceleration) {
                continue;
            }
            for k in system.blocks[block].rows.clone().skip(1) {
                system.rows[k].bias = system.direction(k).dot(change) * time;
            }
        }
    }

    /// Takes the rows' forces from their impulses over `duration`. `trust` is the share of the change to believe.
    pub fn record_forces(&mut self, duration: f64, trust: f64) {
        for (joint, row) in self.joints.forces.iter_mut().zip(&self.system.rows) {
            let change = row.impulse / duration - joint.force;
            joint.force = if row.impulse == 0.0 { 0.0 } else { joint.force + change * trust };
        }
        self.joints.sum_tensions();
        for (block, contact) in (self.contacts.first_block..).zip(&mut self.contacts.list) {
            let force = self.system.impulse_of(block) / duration;
            contact.force = if force == DVec3::ZERO { force } else { contact.force.lerp(force, trust) };
            contact.is_parting &= force == DVec3::ZERO;
        }
    }

    /// Takes the dashpots' rows away, once they have done their work.
    pub fn finish_dashpots(&mut self, model: &Model, state: &mut State) {
        self.dashpots.finish(&mut self.system, &mut state.bodies);
        self.is_divided = false;
        self.survey(model, state);
    }
}
