//! What the solver carries from step to step.

use std::f64::consts::FRAC_1_SQRT_2;
use std::sync::Arc;

use glam::DVec3;
use impel_geometry::ContactPoint;

use super::contacts::SAME_NORMAL;
use super::islands::{Islands, Modes};
use super::pairing::Pairing;
use super::scale::{self, Bustle, Scale};
use super::strands::Strand;
use super::{Meeting, Needs, wide};
use crate::model::{Model, Party};
use crate::state::{Bodies, BodyId, Column, State};

/// One point at which a pair touches.
#[derive(Clone, Copy, Debug)]
pub struct Contact {
    pub pairing: Pairing,
    pub touch: ContactPoint,
    /// On the first body.
    pub force: DVec3,
    /// The impulse of a step's first solve, on its way to the second.
    pub given: DVec3,
    /// The speed at which it gives way for each unit of force. It is zero unless it is being crushed.
    pub yielding: f64,
    /// Whether it was at rest before this step or instant.
    pub rested: bool,
    /// No other part of the pair is nearer than this.
    pub clear: f64,
}

impl Contact {
    /// Whether it begins a meeting, given its pair's other contacts and whether it bounces.
    ///
    /// Each side of walls is met by itself, and so is another piece of a line or of terrain that stands in the way. A
    /// body that runs over a gentle bend without a bounce stays in the contact that it has.
    pub fn is_new(&self, model: &Model, others: &[Self], bounces: bool) -> bool {
        let same_side = match self.pairing.surface(model) {
            None => f64::NEG_INFINITY,
            Some(surface) if surface.is_one_face() => f64::NEG_INFINITY,
            Some(surface) if surface.is_faceted() && bounces => SAME_NORMAL,
            Some(_) => FRAC_1_SQRT_2,
        };
        others.iter().all(|other| !other.rested || other.touch.normal.dot(self.touch.normal) < same_side)
    }
}

/// The force in one row of a rod, string or pin.
#[derive(Clone, Copy, Debug, Default)]
pub struct Load {
    /// The link's set and index.
    pub key: [u32; 2],
    pub ends: [Option<BodyId>; 2],
    /// The way that it pulls each end.
    pub along: [DVec3; 2],
    pub tension: f64,
    /// Whether it is one axis of a pin.
    pub is_axis: bool,
    /// As for a contact.
    pub yielding: f64,
}

/// Warm starts, and who touches whom.
#[derive(Clone, Debug, Default)]
pub struct Memory {
    pub islands: Islands,
    pub wide: wide::Memory,
    /// The resting contacts, in the order of their keys.
    pub(super) contacts: Arc<Vec<Contact>>,
    /// In the order of their keys.
    pub(super) loads: Arc<Vec<Load>>,
    /// The links, where they are nothing but chains that swing freely.
    pub(super) strands: Option<Arc<[Strand]>>,
    /// Whether any spring is fastened away from a body's centre.
    pub(super) twisted: bool,
    /// Meetings within a step, which the next `resolve` reports.
    pub(super) unreported: Vec<Meeting>,
    /// Those whose time is known, for which `touches` rules fire at that time. Bodies that merge are not among them.
    pub timed: Vec<super::TimedMeeting>,
    pub scale: Scale,
    pub(super) bustle: Bustle,
    pub(super) needs: Needs,
    /// For how many steps there has been room for one twice as long.
    pub(super) roomy: u32,
    /// The roster's epoch when `scale` was measured.
    pub(super) epoch: Option<u64>,
    /// The [`fingerprint`] of the bodies, if nothing about them is left to resolve.
    pub(super) resolved: Option<u64>,
    /// Whether the last try at undoing overlap or stretch left some.
    pub(super) jammed: bool,
}

impl Memory {
    /// About how much memory it holds.
    pub fn bytes(&self) -> usize {
        size_of_val(self.contacts.as_slice())
            + size_of_val(self.loads.as_slice())
            + self.wide.bytes()
            + self.islands.bytes()
    }

    #[inline]
    pub fn modes(&self) -> &Modes {
        &self.islands.modes
    }

    /// Takes in the resting contacts of bodies that have been stepped apart from these.
    pub fn include<'a>(&mut self, others: impl Iterator<Item = &'a Self>) {
        let contacts = Arc::make_mut(&mut self.contacts);
        contacts.extend(others.flat_map(|other| other.contacts.iter()));
        contacts.sort_by_key(|contact| contact.pairing.key);
        self.resolved = None;
    }

    /// Whether no row carries a force.
    pub(super) fn is_idle(&self) -> bool {
        self.contacts.is_empty() && self.loads.is_empty()
    }

    /// How near a body comes to what it bounces off.
    pub fn touching_distance(&self, bodies: &Bodies, row: usize) -> f64 {
        scale::touching(self.scale.size(bodies.shape(row)), bodies.vector(Column::POSITION, row))
    }

    /// Everything that a body rests against.
    pub fn touching(&self, body: BodyId) -> impl Iterator<Item = Party> {
        self.contact_forces(body).map(|(party, _)| party)
    }

    /// The force on a body from each thing that it rests against.
    pub fn contact_forces(&self, body: BodyId) -> impl Iterator<Item = (Party, DVec3)> {
        self.resting_on(body).chain(self.wide.contact_forces(body))
    }

    fn resting_on(&self, body: BodyId) -> impl Iterator<Item = (Party, DVec3)> {
        let pairs = self.contacts.chunk_by(|a, b| a.pairing.key == b.pairing.key);
        pairs.take_while(move |pair| pair[0].pairing.key.body <= body).filter_map(move |pair| {
            let (key, force) = (pair[0].pairing.key, || pair.iter().map(|contact| contact.force).sum::<DVec3>());
            if key.body == body {
                Some((key.with, force()))
            } else {
                (key.with == Party::Body(body)).then(|| (Party::Body(key.body), -force()))
            }
        })
    }

    /// The force on a body from each rod, string and pin, with the link's set and index.
    pub fn link_forces(&self, body: BodyId) -> impl Iterator<Item = ([u32; 2], DVec3)> {
        self.loads.chunk_by(|a, b| a.key == b.key).filter_map(move |rows| {
            let force =
                |load: &Load| Some(load.along[load.ends.iter().position(|&end| end == Some(body))?] * load.tension);
            Some((rows[0].key, rows.iter().filter_map(force).reduce(|sum, more| sum + more)?))
        })
    }

    /// The tension in a rod or string, by its set and index. A pushing rod's is negative.
    pub fn tension(&self, link: [u32; 2]) -> f64 {
        match self.loads[self.loads.partition_point(|load| load.key < link)..].chunk_by(|a, b| a.key == b.key).next() {
            Some([first, ..]) if first.key == link && !first.is_axis => first.tension,
            Some(axes) if axes[0].key == link => {
                axes.iter().map(|load| load.tension * load.tension).sum::<f64>().sqrt()
            }
            _ => 0.0,
        }
    }

    /// The sum of the contact and link forces on each body, in the bodies' order.
    pub fn reactions(&self, state: &State) -> Vec<DVec3> {
        let mut sums = vec![DVec3::ZERO; state.bodies.len()];
        let mut add = |ends: [Option<BodyId>; 2], forces: [DVec3; 2]| {
            let rows = ends.map(|end| end.and_then(|id| state.bodies.row(id)));
            let is_tracer = |row: &Option<usize>| row.is_some_and(|row| state.bodies.column(Column::MASS)[row] == 0.0);
            for end in 0..2 {
                // A tracer pushes nothing.
                if let Some(row) = rows[end].filter(|_| is_tracer(&rows[end]) || !is_tracer(&rows[1 - end])) {
                    sums[row] += forces[end];
                }
            }
        };
        for Contact { pairing: Pairing { key, .. }, force, .. } in self.contacts.iter() {
            let second = if let Party::Body(id) = key.with { Some(id) } else { None };
            add([Some(key.body), second], [*force, -*force]);
        }
        for load in self.loads.iter() {
            add(load.ends, load.along.map(|along| along * load.tension));
        }
        self.wide.reactions(&state.bodies, &mut sums);
        sums
    }
}

/// The run of one pair's contacts in a sorted list. `rest` moves on past it, so ask for pairs in order.
pub fn take_pair<'a>(rest: &mut &'a [Contact], key: Meeting) -> &'a [Contact] {
    let start = rest.iter().take_while(|contact| contact.pairing.key < key).count();
    let count = rest[start..].iter().take_while(|contact| contact.pairing.key == key).count();
    let (pair, after) = rest[start..].split_at(count);
    *rest = after;
    pair
}

/// A hash of where the moving bodies are and how they move, by which the solver notices that this has changed.
pub fn fingerprint(dimensions: usize, state: &State) -> u64 {
    let (bodies, moving) = (&state.bodies, state.solver.modes().moving());
    let turning: [&[Column]; 2] =
        if dimensions == 2 { [&[Column::ANGLE], &Column::SPIN[2..]] } else { [&Column::ORIENTATION, &Column::SPIN] };
    let columns = [&Column::POSITION[..dimensions], &Column::VELOCITY[..dimensions]].into_iter().chain(turning);
    let mix = |hash: u64, bits: u64| (hash ^ bits).wrapping_mul(0x9e37_79b9_7f4a_7c15).rotate_left(29);
    columns.flatten().fold(bodies.roster.epoch, |hash, &column| {
        // Four lanes, since one would wait on each product in turn.
        let (values, (groups, rest)) = (bodies.column(column), moving.as_chunks::<4>());
        let mut lanes = [hash; 4];
        for group in groups {
            for (lane, &body) in lanes.iter_mut().zip(group) {
                *lane = mix(*lane, values[body as usize].to_bits());
            }
        }
        lanes.into_iter().chain(rest.iter().map(|&body| values[body as usize].to_bits())).fold(!hash, mix)
    })
}
