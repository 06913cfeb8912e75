//! What the exact kernel carries from step to step: resting contacts, and the forces in them and in the joints.

use std::f64::consts::FRAC_1_SQRT_2;
use std::sync::Arc;

use glam::DVec3;
use impel_geometry::ContactPoint;

use super::contacts::SAME_NORMAL;
use super::energy::Surplus;
use super::forecast::Forecast;
use super::strands::Strand;
use crate::model::{ColliderId, Model};
use crate::solver::ContactEvent;
use crate::solver::broad_phase::CandidatePair;
use crate::state::{BodyId, Column, State};

/// One point at which a pair touches.
#[derive(Clone, Copy, Debug)]
pub struct Contact {
    pub candidate: CandidatePair,
    pub point: ContactPoint,
    /// On the first body, as its mean over the last step.
    pub force: DVec3,
    /// The impulse of a step's position solve, on its way to the velocity solve.
    pub impulse: DVec3,
    /// How fast the point moved away from each body's centre in the last step. Only friction needs it.
    pub arm_rates: [DVec3; 2],
    /// The speed at which it gives way for each unit of force. It is zero unless it is being crushed.
    pub yielding: f64,
    /// No other part of the pair is nearer than this.
    pub clearance: f64,
    /// Whether it was at rest before this step or instant.
    pub rested: bool,
    /// Whether it carries no force and is opening. It is kept while it is near, but does not count as touching.
    pub is_parting: bool,
}

impl Contact {
    pub fn new(candidate: CandidatePair, point: ContactPoint) -> Self {
        let (force, impulse, arm_rates) = (DVec3::ZERO, DVec3::ZERO, [DVec3::ZERO; 2]);
        Self {
            candidate,
            point,
            force,
            impulse,
            arm_rates,
            yielding: 0.0,
            clearance: 0.0,
            rested: false,
            is_parting: false,
        }
    }

    #[inline]
    pub fn is_same_pair(&self, other: &Self) -> bool {
        self.candidate.key == other.candidate.key
    }

    /// Whether it begins a contact event, given its pair's other contacts and whether it bounces.
    ///
    /// Each side of walls is met by itself, and so is another piece of a line or of terrain that stands in the way. A
    /// body that runs over a gentle bend without a bounce stays in the contact that it has.
    pub fn is_new(&self, model: &Model, others: &[Self], bounces: bool) -> bool {
        let same_side = match self.candidate.surface(model) {
            None => f64::NEG_INFINITY,
            Some(surface) if surface.is_one_face() => f64::NEG_INFINITY,
            Some(surface) if surface.is_faceted() && bounces => SAME_NORMAL,
            Some(_) => FRAC_1_SQRT_2,
        };
        others.iter().all(|other| !other.rested || other.point.normal.dot(self.point.normal) < same_side)
    }

    fn ends(&self) -> [Option<BodyId>; 2] {
        let ContactEvent { body, with } = self.candidate.key;
        [Some(body), if let ColliderId::Body(other) = with { Some(other) } else { None }]
    }
}

/// The run of one pair's contacts in a sorted list. `rest` moves on past it, so ask for pairs in order.
pub fn take_pair<'a>(rest: &mut &'a [Contact], key: ContactEvent) -> &'a [Contact] {
    let start = rest.iter().take_while(|contact| contact.candidate.key < key).count();
    let count = rest[start..].iter().take_while(|contact| contact.candidate.key == key).count();
    let (pair, after) = rest[start..].split_at(count);
    *rest = after;
    pair
}

/// An end of a joint past its second, and its linear Jacobian.
type FurtherEnd = (Option<BodyId>, DVec3);

/// The force in one row of a joint.
#[derive(Clone, Debug, Default)]
pub struct JointForce {
    /// The link's set and index.
    pub key: [u32; 2],
    pub ends: [Option<BodyId>; 2],
    /// The linear Jacobian of each end.
    pub directions: [DVec3; 2],
    /// The same of any further ends.
    pub others: Option<Arc<[FurtherEnd]>>,
    /// λ for each unit of time, as its mean over the last step.
    pub force: f64,
    /// The whole joint's, in its first row.
    pub tension: f64,
    /// As for a contact.
    pub yielding: f64,
    /// An island's is the sum of those of its rows.
    pub surplus: Surplus,
}

impl JointForce {
    /// Each end's body, and the force on it.
    fn forces(&self) -> impl Iterator<Item = (BodyId, DVec3)> {
        let ends = self
            .ends
            .into_iter()
            .zip(self.directions)
            .chain(self.others.iter().flat_map(|others| others.iter().copied()));
        ends.filter_map(|(body, direction)| Some((body?, direction * self.force)))
    }
}

/// It is part of the state, so a checkpoint holds the warm starts.
#[derive(Clone, Debug, Default)]
pub struct Cache {
    /// Both in the order of their keys.
    pub contacts: Arc<Vec<Contact>>,
    pub joints: Arc<Vec<JointForce>>,
    /// The joints, where they are nothing but chains that hang freely.
    pub(super) strands: Option<Arc<[Strand]>>,
    pub(super) forecast: Forecast,
}

impl Cache {
    pub fn bytes(&self) -> usize {
        size_of_val(self.contacts.as_slice()) + size_of_val(self.joints.as_slice())
    }

    /// Whether no row carries a force.
    pub fn is_empty(&self) -> bool {
        self.contacts.is_empty() && self.joints.is_empty()
    }

    /// Takes in the entries of caches that are about other bodies. The state must then be resolved again.
    pub fn merge<'a>(&mut self, others: impl Iterator<Item = &'a Self>) {
        let (contacts, joints) = (Arc::make_mut(&mut self.contacts), Arc::make_mut(&mut self.joints));
        for other in others {
            contacts.extend(other.contacts.iter());
            joints.extend_from_slice(&other.joints);
        }
        contacts.sort_by_key(|contact| contact.candidate.key);
        joints.sort_by_key(|joint| joint.key);
        self.strands = None;
    }

    /// Takes out the entries that have one of some bodies. The state must then be resolved again.
    pub fn split_off(&mut self, leaves: impl Fn(BodyId) -> bool) -> Self {
        let has_one = |ends: [Option<BodyId>; 2]| ends.into_iter().flatten().any(&leaves);
        let contacts = Arc::make_mut(&mut self.contacts).extract_if(.., |contact| has_one(contact.ends())).collect();
        let joints = Arc::make_mut(&mut self.joints)
            .extract_if(.., |joint| joint.forces().any(|(body, _)| leaves(body)))
            .collect();
        self.strands = None;
        Self { contacts: Arc::new(contacts), joints: Arc::new(joints), ..Self::default() }
    }

    /// Each thing that a body rests against, with its force on the body.
    pub fn contact_forces(&self, body: BodyId) -> impl Iterator<Item = (ColliderId, DVec3)> {
        let pairs = self.contacts.chunk_by(Contact::is_same_pair);
        pairs.take_while(move |pair| pair[0].candidate.key.body <= body).filter_map(move |pair| {
            let (other, sign) = match pair[0].candidate.key {
                key if key.body == body => (key.with, 1.0),
                key if key.with == ColliderId::Body(body) => (ColliderId::Body(key.body), -1.0),
                _ => return None,
            };
            let force: DVec3 = pair.iter().map(|contact| contact.force).sum();
            pair.iter().any(|contact| !contact.is_parting).then_some((other, sign * force))
        })
    }

    /// The force on a body from each joint, with the link's set and index.
    pub fn joint_forces(&self, body: BodyId) -> impl Iterator<Item = ([u32; 2], DVec3)> {
        self.joints.chunk_by(|a, b| a.key == b.key).filter_map(move |rows| {
            let forces =
                rows.iter().flat_map(JointForce::forces).filter(|&(end, _)| end == body).map(|(_, force)| force);
            Some((rows[0].key, forces.reduce(|sum, more| sum + more)?))
        })
    }

    /// A joint's tension, by its link's set and index.
    pub fn tension(&self, link: [u32; 2]) -> Option<f64> {
        let first = self.joints.get(self.joints.partition_point(|row| row.key < link))?;
        (first.key == link).then_some(first.tension)
    }

    /// The force in each of a joint's rows, by its link's set and index. There are none if it is not here.
    pub fn row_forces(&self, link: [u32; 2]) -> impl Iterator<Item = f64> {
        let rows = self.joints[self.joints.partition_point(|row| row.key < link)..].iter();
        rows.take_while(move |row| row.key == link).map(|row| row.force)
    }

    /// Gives `add` the force of each contact and joint row on each of its bodies, with the body's index.
    pub fn reactions(&self, state: &State, mut add: impl FnMut(usize, DVec3)) {
        let contacts = self.contacts.iter().map(|contact| (contact.ends(), [contact.force, -contact.force]));
        let joints = self.joints.iter().filter(|row| row.others.is_none());
        let joints = joints.map(|row| (row.ends, row.directions.map(|direction| direction * row.force)));
        for (ends, forces) in contacts.chain(joints) {
            let bodies = ends.map(|end| end.and_then(|id| state.bodies.index_of(id)));
            let is_tracer = bodies.map(|body| body.is_some_and(|body| state.bodies.column(Column::MASS)[body] == 0.0));
            for end in 0..2 {
                // A tracer pushes nothing.
                if let Some(body) = bodies[end].filter(|_| is_tracer[end] || !is_tracer[1 - end]) {
                    add(body, forces[end]);
                }
            }
        }
        for (body, force) in self.joints.iter().filter(|row| row.others.is_some()).flat_map(JointForce::forces) {
            state.bodies.index_of(body).into_iter().for_each(|body| add(body, force));
        }
    }
}
