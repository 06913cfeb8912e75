//! What the solver carries from step to step.

use glam::DVec3;

use super::exact::budget::ImpactBudget;
use super::exact::cache::Cache;
use super::islands::{Islands, Mode, Modes};
use super::scale::{self, Scale};
use super::{ContactEvent, Counters, Needs, wide};
use crate::model::ColliderId;
use crate::state::{Bodies, BodyId, Column, State};

/// Warm starts, and who touches whom.
#[derive(Clone, Debug, Default)]
pub struct Memory {
    pub islands: Islands,
    pub wide: wide::Memory,
    pub(super) exact: Cache,
    /// That of the exact islands that sleep.
    dormant: Cache,
    /// Only those that count up.
    pub counters: Counters,
    /// Whether any spring is fastened away from a body's centre.
    pub(super) twisted: bool,
    /// Contact events within a step, which the next `resolve` reports.
    pub(super) unreported: Vec<ContactEvent>,
    /// Those whose time is known, for which `touches` rules fire at that time. Bodies that merge are not among them.
    pub timed: Vec<super::TimedContactEvent>,
    pub scale: Scale,
    pub(super) budget: ImpactBudget,
    /// What the exact islands call for at present, and what the step controller has made of that.
    pub wanted: Needs,
    pub needs: Needs,
    /// Whether `wanted` comes from a step with resting contacts, and nothing has disturbed the state since.
    pub(super) has_measured_rates: bool,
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
        self.exact.bytes()
            + self.dormant.bytes() / std::sync::Arc::strong_count(&self.dormant.contacts)
            + self.wide.bytes()
            + self.islands.bytes()
    }

    #[inline]
    pub fn modes(&self) -> &Modes {
        &self.islands.modes
    }

    /// Takes in the resting contacts of bodies that have been stepped apart from these.
    pub fn include<'a>(&mut self, others: impl Iterator<Item = &'a Self>) {
        self.exact.merge(others.flat_map(Self::caches));
        self.resolved = None;
    }

    /// A copy for bodies that are to be stepped apart.
    pub fn without_counts(&self) -> Self {
        Self { counters: Counters::default(), ..self.clone() }
    }

    fn caches(&self) -> [&Cache; 2] {
        [&self.exact, &self.dormant]
    }

    /// After a change of modes, sets aside the cached forces of the bodies that sleep, and takes back the others.
    pub(super) fn sort_the_cache(&mut self, bodies: &Bodies) {
        let modes = &self.islands.modes;
        self.exact.merge([&self.dormant].into_iter());
        self.dormant =
            self.exact.split_off(|id| bodies.index_of(id).is_some_and(|body| modes.of(body) == Some(Mode::Asleep)));
        (self.resolved, self.has_measured_rates) = (None, false);
    }

    /// The pairs that rest against each other in the exact islands that are awake.
    pub fn resting_pairs(&self) -> impl Iterator<Item = ContactEvent> {
        self.exact.contacts.chunk_by(|a, b| a.is_same_pair(b)).map(|pair| pair[0].candidate.key)
    }

    /// How near a body comes to what it bounces off.
    pub fn touching_distance(&self, bodies: &Bodies, body: usize) -> f64 {
        scale::touching(self.scale.size(bodies.shape(body)), bodies.vector(Column::POSITION, body))
    }

    /// Everything that a body rests against.
    pub fn touching(&self, body: BodyId) -> impl Iterator<Item = ColliderId> {
        self.contact_forces(body).map(|(collider, _)| collider).chain(self.islands.carried_with(body))
    }

    /// The force on a body from each thing that it rests against.
    pub fn contact_forces(&self, body: BodyId) -> impl Iterator<Item = (ColliderId, DVec3)> {
        self.caches()
            .into_iter()
            .flat_map(move |cache| cache.contact_forces(body))
            .chain(self.wide.contact_forces(body))
    }

    /// The force on a body from each rod, string and pin, with the link's set and index.
    pub fn link_forces(&self, body: BodyId) -> impl Iterator<Item = ([u32; 2], DVec3)> {
        self.caches()
            .into_iter()
            .flat_map(move |cache| cache.joint_forces(body))
            .chain(self.wide.joints.link_forces(body))
    }

    /// The tension in a rod or string, by its set and index. A pushing rod's is negative.
    pub fn tension(&self, link: [u32; 2]) -> f64 {
        self.caches()
            .into_iter()
            .find_map(|cache| cache.tension(link))
            .or_else(|| self.wide.joints.tension(link))
            .unwrap_or(0.0)
    }

    /// The force in each of a joint's rows, by its link's set and index.
    pub fn row_forces(&self, link: [u32; 2]) -> Vec<f64> {
        let exact: Vec<_> = self.caches().into_iter().flat_map(|cache| cache.row_forces(link)).collect();
        if exact.is_empty() { self.wide.joints.row_forces(link).to_vec() } else { exact }
    }

    /// The sum of the contact and link forces on each body, in the bodies' order.
    pub fn reactions(&self, state: &State) -> Vec<DVec3> {
        let mut sums = vec![DVec3::ZERO; state.bodies.len()];
        self.dormant.reactions(state, |body, force| sums[body] += force);
        self.exact.reactions(state, |body, force| sums[body] += force);
        self.wide.reactions(&state.bodies, &mut sums);
        sums
    }

    /// Gives `add` each such force on an exact body that is awake, with the body's index.
    pub fn exact_reactions(&self, state: &State, add: impl FnMut(usize, DVec3)) {
        self.exact.reactions(state, add);
    }

    /// About how many rows the exact kernel has.
    pub fn exact_rows(&self) -> usize {
        self.exact.contacts.len() + self.exact.joints.len()
    }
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
