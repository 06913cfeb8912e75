//! The impacts of one instant, pair by pair in the order in which the blow travels.
//!
//! Whatever cannot rebound is solved along with each pair: rods, taut strings, and contacts with no restitution.

use std::collections::VecDeque;
use std::ops::Range;

use glam::DVec3;

use super::Solver;
use super::impact::{compress, rebound};
use super::memory::Contact;
use super::partners::Partners;
use super::rows::{Kind, Source};
use super::scale::{self, NEGLIGIBLE};
use crate::model::Model;
use crate::state::{Column, Mobility, State};

/// Speeds below this share of the hardest impact's are what its residuals leave behind.
const NOISE: f64 = 1e-10;

/// However gentle the impacts, the hardest is taken to have this share of the fastest body's speed.
const GENTLEST: f64 = 0.01;
/// The rows that one instant's pairs may visit, in a calm scene and in a busy one. What is left is taken without
/// rebound, which is where an endless run of lossy impacts leads anyway.
const BUDGET: [usize; 2] = [2_000_000, 20_000];

/// What came of an instant's impacts.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Outcome {
    Nothing,
    Struck,
    /// The blow would snap this link, given by its place in the state's list. It is not finished.
    Snaps(usize),
}

/// Working memory.
#[derive(Debug, Default)]
pub struct Blow {
    /// By contact: the speed below which it is at rest.
    pub rest_speeds: Vec<f64>,
    pairs: Vec<Pair>,
    /// By slot.
    partners: Partners,
    queue: VecDeque<usize>,
    blocks: Vec<usize>,
}

/// Two things that touch, and can rebound.
#[derive(Debug)]
struct Pair {
    contacts: Range<usize>,
    is_waiting: bool,
    /// Its restitution, to the power of its rebounds at this instant. Once that is finer than the grain, the run of
    /// impacts is taken to be endless.
    liveliness: f64,
}

impl Solver {
    /// Works out the speed below which each contact rests: that whose rebound is negligible against what presses it.
    pub(super) fn find_rest_speeds(&mut self, state: &State) {
        let (bodies, memory, system) = (&state.bodies, &state.solver, &self.system);
        let reactions = if self.contacts.is_empty() || memory.is_idle() { Vec::new() } else { memory.reactions(state) };
        let acceleration = |row: usize| {
            let (mass, applied) = (bodies.column(Column::MASS)[row], bodies.vector(Column::ACCELERATION, row));
            let reaction = reactions.get(row).filter(|_| bodies.roster.mobility[row] == Mobility::Free);
            applied + reaction.map_or(DVec3::ZERO, |&force| force / if mass > 0.0 { mass } else { 1.0 })
        };
        let twists = &system.movers.twists;
        let hardest =
            (self.contacts.first_block..system.blocks.len()).map(|block| -system.lead_row(block).speed(twists));
        let fastest = twists.iter().map(|twist| twist.linear.abs().max_element()).fold(0.0, f64::max);
        self.noise = NOISE * hardest.fold(GENTLEST * fastest, f64::max);
        self.blow.rest_speeds.clear();
        for (k, contact) in self.contacts.iter().enumerate() {
            let (pairing, normal) = (&contact.pairing, contact.touch.normal);
            let relative = acceleration(pairing.row) - pairing.second_row().map_or(DVec3::ZERO, acceleration);
            let mut pressing = normal.dot(contact.force * system.lead_row(self.contacts.block(k)).weight - relative);
            let mut height = NEGLIGIBLE;
            if memory.bustle.is_busy() && pairing.restitution < 1.0 {
                pressing = pressing.max(bodies.vector(Column::ACCELERATION, pairing.row).length());
                height = height.max(memory.bustle.grain());
            }
            self.blow.rest_speeds.push((2.0 * pressing.max(0.0) * height * pairing.size).sqrt().max(self.noise));
        }
    }

    /// How fast a contact opens.
    pub(super) fn opening_speed(&self, contact: usize) -> f64 {
        self.system.lead_row(self.contacts.block(contact)).speed(&self.system.movers.twists)
    }

    /// Resolves every impact among the rows.
    pub(super) fn pass_blow(&mut self, model: &Model, state: &mut State) -> Outcome {
        if !(0..self.system.blocks.len()).any(|block| self.is_closing(state, block)) {
            return Outcome::Nothing;
        }
        for row in &mut self.system.rows[..self.system.ties.len()] {
            row.lossy = row.speed(&self.system.movers.twists).abs() > self.noise;
        }
        let outcome = self
            .stop_islands(state, |contact| contact.pairing.restitution == 0.0)
            .and_then(|()| self.bounce_pairs(state))
            .and_then(|()| self.stop_islands(state, |_| true));
        self.system.movers.scatter(model.world.dimensions, &mut state.bodies);
        outcome.map_or_else(Outcome::Snaps, |()| Outcome::Struck)
    }

    /// Whether a block takes part in impacts. A slack string does not, nor does anything that is giving way.
    fn is_tight(&self, block: usize) -> bool {
        match self.contacts.of(block) {
            Some(contact) => contact.yielding == 0.0,
            None => {
                let k = self.system.blocks[block].rows.start;
                let (tie, load) = (&self.system.ties[k], &self.loads[k]);
                load.yielding == 0.0
                    && (!tie.can_slacken || load.tension > 0.0 || tie.gap <= scale::TOUCHING * tie.size)
            }
        }
    }

    /// Whether a block's bodies move against it. What a driven body does to a link is left to the next step, which
    /// knows how much the link can take.
    fn is_closing(&self, state: &State, block: usize) -> bool {
        let (system, kind) = (&self.system, self.system.blocks[block].kind);
        // What an earlier solve left in a row that carries a load is for the next one to take up.
        let slack = |k: usize| match self.contacts.of(block) {
            Some(contact) => contact.force.length(),
            None => self.loads[k].tension.abs(),
        } * (system.rows[k].weight * NEGLIGIBLE * state.solver.needs.step.min(f64::MAX));
        self.is_tight(block)
            && system.blocks[block].gaps().any(|k| {
                let (row, least) = (&system.rows[k], self.noise.max(slack(k)));
                let speed = row.speed(&system.movers.twists);
                (speed < -least || (kind == Kind::Chain && speed > least))
                    && (row.source != Source::Link || row.driven_speed(&system.movers, &system.movers.twists) == 0.0)
            })
    }

    /// Makes islands of the tight links and of the contacts that `joins` accepts, and stops whatever closes within each,
    /// without rebound.
    fn stop_islands(&mut self, state: &mut State, joins: fn(&Contact) -> bool) -> Result<(), usize> {
        let mut islands = std::mem::take(&mut self.islands);
        islands.build(&self.system, |block| self.is_tight(block) && self.contacts.of(block).is_none_or(joins));
        self.islands = islands;
        for island in 0..self.islands.count() {
            if self.islands.blocks(island).iter().any(|&block| self.is_closing(state, block)) {
                self.blow.blocks.clear();
                self.blow.blocks.extend_from_slice(self.islands.blocks(island));
                self.strike(state, 0, 0.0)?;
            }
        }
        Ok(())
    }

    /// One impact on `blow.blocks`, of which the first `pair` rebound.
    fn strike(&mut self, state: &mut State, pair: usize, restitution: f64) -> Result<(), usize> {
        let (system, blocks) = (&mut self.system, &self.blow.blocks);
        compress(system, blocks, state.solver.bustle.is_busy());
        if let Some((link, _)) = system.jerked_apart(blocks, &state.links, restitution) {
            system.retract(blocks);
            return Err(link);
        }
        rebound(system, blocks, pair, restitution, &mut state.work);
        Ok(())
    }

    fn bounce_pairs(&mut self, state: &mut State) -> Result<(), usize> {
        self.list_pairs();
        (0..self.blow.pairs.len()).for_each(|pair| self.enqueue(pair));
        let (mut budget, grain) = (BUDGET[usize::from(state.solver.bustle.is_busy())], state.solver.bustle.grain());
        while let Some(pair) = self.blow.queue.pop_front().filter(|_| budget > 0) {
            self.blow.pairs[pair].is_waiting = false;
            if self.blow.pairs[pair].liveliness < grain || !self.rebounds(pair) {
                continue;
            }
            let contacts = self.blow.pairs[pair].contacts.clone();
            let restitution = self.contacts[contacts.start].pairing.restitution;
            self.blow.pairs[pair].liveliness *= restitution;
            self.gather_blocks(contacts.clone());
            self.strike(state, contacts.len(), restitution)?;
            budget = budget.saturating_sub(self.system.rows_of(&self.blow.blocks).count());
            self.enqueue_struck();
        }
        Ok(())
    }

    fn list_pairs(&mut self) {
        let (blow, mut start) = (&mut self.blow, 0);
        blow.pairs.clear();
        blow.queue.clear();
        for pair in self.contacts.chunk_by(|a, b| a.pairing.key == b.pairing.key) {
            if pair[0].pairing.restitution > 0.0 && pair.iter().all(|contact| contact.yielding == 0.0) {
                blow.pairs.push(Pair { contacts: start..start + pair.len(), is_waiting: false, liveliness: 1.0 });
            }
            start += pair.len();
        }
        let sides = |pair: &Pair| &self.system.lead_row(self.contacts.block(pair.contacts.start)).sides;
        blow.partners.fill(blow.pairs.iter().map(|pair| sides(pair).each_ref().map(|side| side.slot)).enumerate());
    }

    /// Fills `blow.blocks` with a pair's contacts, and then the islands that its bodies are in.
    fn gather_blocks(&mut self, contacts: Range<usize>) {
        let sides = &self.system.lead_row(self.contacts.block(contacts.start)).sides;
        let [first, second] = sides.each_ref().map(|side| self.islands.of(side.slot).filter(|_| side.give > 0.0));
        self.blow.blocks.clear();
        self.blow.blocks.extend(contacts.map(|contact| self.contacts.block(contact)));
        for island in first.into_iter().chain(second.filter(|_| second != first)) {
            self.blow.blocks.extend_from_slice(self.islands.blocks(island));
        }
    }

    /// Whether a pair closes fast enough for its rebound to count.
    fn rebounds(&self, pair: usize) -> bool {
        self.blow.pairs[pair].contacts.clone().any(|contact| self.bounces(contact))
    }

    /// The same for one contact.
    pub(super) fn bounces(&self, contact: usize) -> bool {
        -self.opening_speed(contact) * self.contacts[contact].pairing.restitution > self.blow.rest_speeds[contact]
    }

    fn enqueue(&mut self, pair: usize) {
        if !self.blow.pairs[pair].is_waiting && self.rebounds(pair) {
            self.blow.pairs[pair].is_waiting = true;
            self.blow.queue.push_back(pair);
        }
    }

    /// Passes the blow on from every body of the last impact.
    fn enqueue_struck(&mut self) {
        let partners = std::mem::take(&mut self.blow.partners);
        for place in 0..self.blow.blocks.len() {
            for k in self.system.blocks[self.blow.blocks[place]].gaps() {
                let moved = self.system.rows[k].sides.each_ref().map(|side| (side.give > 0.0).then_some(side.slot));
                moved.into_iter().flatten().flat_map(|slot| partners.of(slot)).for_each(|pair| self.enqueue(pair));
            }
        }
        self.blow.partners = partners;
    }
}
