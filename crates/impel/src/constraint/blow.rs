//! The impacts of one instant, pair by pair in the order in which the blow travels.
//!
//! Each follows Poisson's law. The pair is first brought to a common speed, and then given `restitution` times that
//! impulse again. Whatever cannot rebound is solved along with it: rods, taut strings, and contacts with no restitution.

use std::collections::VecDeque;
use std::ops::Range;

use glam::DVec3;

use super::Solver;
use super::memory::Contact;
use super::rows::{Goal, Kind, Source, System};
use super::scale::{self, NEGLIGIBLE};
use crate::model::Model;
use crate::state::{Column, Mobility, State, Work};

/// An impact's residual, as a share of its speed.
const TOLERANCE: f64 = 1e-13;
/// In a busy scene, an impact on more rows than this gets the fewest sweeps, and the next step does the rest.
const HEAP: usize = 32;
/// Speeds below this share of the hardest impact's are what its residuals leave behind.
const NOISE: f64 = 1e-10;
/// A pair that still closes at this share of its speed, after it should have stopped, is jammed and does not rebound.
const JAMMED: f64 = 0.01;
/// The rows that one instant's pairs may visit, in a calm scene and in a busy one. What is left is taken without
/// rebound, which is where an endless run of lossy impacts leads anyway.
const BUDGET: [usize; 2] = [2_000_000, 20_000];

fn goal(system: &System, blocks: &[usize], busy: bool, speed: f64) -> Goal {
    let rows = system.rows_of(blocks).count();
    if busy && rows > HEAP {
        Goal::for_rows(usize::MAX, scale::CORRECTABLE, speed)
    } else {
        Goal::for_rows(rows, TOLERANCE, speed)
    }
}

/// Brings the rows of some blocks to a common speed.
pub fn compress(system: &mut System, blocks: &[usize], busy: bool) {
    system.edit(blocks, |_, row| row.impulse = 0.0);
    system.mark(blocks, None);
    system.solve(blocks, goal(system, blocks, busy, 0.0));
}

/// Follows `compress`: the first `pair` of the blocks spring back, and the work of both halves is entered.
pub fn rebound(system: &mut System, blocks: &[usize], pair: usize, restitution: f64, work: &mut Work) {
    system.book(blocks, work);
    let normals = || blocks[..pair].iter().map(|&block| system.blocks[block].rows.start);
    let closed_at = normals().map(|k| -system.marked_speed(k)).fold(0.0, f64::max);
    if restitution == 0.0 || normals().any(|k| system.rows[k].speed(&system.movers.twists) < -JAMMED * closed_at) {
        return;
    }
    system.mark(blocks, None);
    for (place, &block) in blocks.iter().enumerate() {
        let rows = system.blocks[block].rows.clone();
        let given = restitution * system.rows[rows.start].impulse;
        system.restart(rows.clone());
        if place < pair {
            system.rows[rows.start].push(&mut system.movers.twists, given);
            system.rows[rows.start].pinned = true;
        }
    }
    system.solve(blocks, goal(system, blocks, false, closed_at));
    system.book(blocks, work);
    system.edit(&blocks[..pair], |_, row| row.pinned = false);
}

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
    /// The contacts of each pair that can rebound.
    pairs: Vec<Range<usize>>,
    /// Each slot with a pair that it is in, sorted.
    partners: Vec<(u32, usize)>,
    queue: VecDeque<usize>,
    waiting: Vec<bool>,
    blocks: Vec<usize>,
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
        let hardest = (self.first_contact..system.blocks.len()).map(|block| -system.lead_row(block).speed(twists));
        let fastest = twists.iter().map(|twist| twist.linear.abs().max_element()).fold(0.0, f64::max);
        self.noise = NOISE * hardest.fold(0.01 * fastest, f64::max);
        self.blow.rest_speeds.clear();
        for (k, contact) in self.contacts.iter().enumerate() {
            let (pairing, normal) = (&contact.pairing, contact.touch.normal);
            let relative = acceleration(pairing.row) - pairing.second_row().map_or(DVec3::ZERO, acceleration);
            let mut pressing = normal.dot(contact.force * system.lead_row(self.first_contact + k).weight - relative);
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
        self.system.lead_row(self.first_contact + contact).speed(&self.system.movers.twists)
    }

    /// Resolves every impact among the rows. A link snaps if its impulse, spread over `duration`, is too much for it.
    pub(super) fn pass_blow(&mut self, model: &Model, state: &mut State, duration: f64) -> Outcome {
        if !(0..self.system.blocks.len()).any(|block| self.is_closing(state, block)) {
            return Outcome::Nothing;
        }
        for row in &mut self.system.rows[..self.system.ties.len()] {
            row.lossy = row.speed(&self.system.movers.twists).abs() > self.noise;
        }
        let outcome = self
            .stop_islands(state, duration, |contact| contact.pairing.restitution == 0.0)
            .and_then(|()| self.bounce_pairs(state, duration))
            .and_then(|()| self.stop_islands(state, duration, |_| true));
        self.system.movers.scatter(model.world.dimensions, &mut state.bodies);
        outcome.map_or_else(Outcome::Snaps, |()| Outcome::Struck)
    }

    /// Whether a block takes part in impacts. A slack string does not, nor does anything that is giving way.
    fn is_tight(&self, block: usize) -> bool {
        match self.contact_of(block) {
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
        let rows = system.blocks[block].rows.clone();
        let rows = if kind == Kind::Chain { rows } else { rows.start..rows.start + 1 };
        // What an earlier solve left in a row that carries a load is for the next one to take up.
        let slack = |k: usize| match self.contact_of(block) {
            Some(contact) => contact.force.length(),
            None => self.loads[k].tension.abs(),
        } * (system.rows[k].weight * NEGLIGIBLE * state.solver.needs.step.min(f64::MAX));
        self.is_tight(block)
            && rows.into_iter().any(|k| {
                let (row, least) = (&system.rows[k], self.noise.max(slack(k)));
                let speed = row.speed(&system.movers.twists);
                (speed < -least || (kind == Kind::Chain && speed > least))
                    && (row.source != Source::Link || row.driven_speed(&system.movers, &system.movers.twists) == 0.0)
            })
    }

    /// Makes islands of the tight links and of the contacts that `joins` accepts, and stops whatever closes within each,
    /// without rebound.
    fn stop_islands(&mut self, state: &mut State, duration: f64, joins: fn(&Contact) -> bool) -> Result<(), usize> {
        let mut islands = std::mem::take(&mut self.islands);
        islands.build(&self.system, |block| self.is_tight(block) && self.contact_of(block).is_none_or(joins));
        self.islands = islands;
        for island in 0..self.islands.count() {
            if self.islands.blocks(island).iter().any(|&block| self.is_closing(state, block)) {
                self.blow.blocks.clear();
                self.blow.blocks.extend_from_slice(self.islands.blocks(island));
                self.strike(state, 0, 0.0, duration)?;
            }
        }
        Ok(())
    }

    /// One impact on `blow.blocks`, of which the first `pair` rebound.
    fn strike(&mut self, state: &mut State, pair: usize, restitution: f64, duration: f64) -> Result<(), usize> {
        let (system, blocks) = (&mut self.system, &self.blow.blocks);
        compress(system, blocks, state.solver.bustle.is_busy());
        let ties =
            blocks.iter().flat_map(|&block| system.blocks[block].rows.clone()).filter(|&k| k < system.ties.len());
        let overload =
            |k: usize| (1.0 + restitution) * system.rows[k].impulse / state.links[system.ties[k].link].breaks_at;
        if let Some(weakest) =
            ties.filter(|&k| overload(k) > duration).max_by(|&a, &b| overload(a).total_cmp(&overload(b)))
        {
            system.retract(blocks);
            return Err(system.ties[weakest].link);
        }
        rebound(system, blocks, pair, restitution, &mut state.work);
        Ok(())
    }

    fn bounce_pairs(&mut self, state: &mut State, duration: f64) -> Result<(), usize> {
        self.list_pairs();
        (0..self.blow.pairs.len()).for_each(|pair| self.enqueue(pair));
        let mut budget = BUDGET[usize::from(state.solver.bustle.is_busy())];
        while let Some(pair) = self.blow.queue.pop_front().filter(|_| budget > 0) {
            self.blow.waiting[pair] = false;
            if !self.rebounds(pair) {
                continue;
            }
            let contacts = self.blow.pairs[pair].clone();
            let sides = self.system.lead_row(self.first_contact + contacts.start).sides;
            let [first, second] = sides.map(|side| self.islands.of(side.slot).filter(|_| side.give > 0.0));
            self.blow.blocks.clear();
            self.blow.blocks.extend(contacts.clone().map(|contact| self.first_contact + contact));
            for island in first.into_iter().chain(second.filter(|_| second != first)) {
                self.blow.blocks.extend_from_slice(self.islands.blocks(island));
            }
            self.strike(state, contacts.len(), self.contacts[contacts.start].pairing.restitution, duration)?;
            for place in 0..self.blow.blocks.len() {
                for k in self.system.blocks[self.blow.blocks[place]].rows.clone() {
                    budget = budget.saturating_sub(1);
                    for side in self.system.rows[k].sides.into_iter().filter(|side| side.give > 0.0) {
                        self.enqueue_partners(side.slot);
                    }
                }
            }
        }
        Ok(())
    }

    fn list_pairs(&mut self) {
        let blow = &mut self.blow;
        blow.pairs.clear();
        blow.partners.clear();
        blow.queue.clear();
        let mut start = 0;
        for pair in self.contacts.chunk_by(|a, b| a.pairing.key == b.pairing.key) {
            if pair[0].pairing.restitution > 0.0 && pair.iter().all(|contact| contact.yielding == 0.0) {
                let sides = &self.system.lead_row(self.first_contact + start).sides;
                blow.partners.extend(sides.iter().map(|side| (side.slot, blow.pairs.len())));
                blow.pairs.push(start..start + pair.len());
            }
            start += pair.len();
        }
        blow.partners.sort_unstable();
        blow.waiting.clear();
        blow.waiting.resize(blow.pairs.len(), false);
    }

    /// Whether a pair closes fast enough for its rebound to count.
    fn rebounds(&self, pair: usize) -> bool {
        let mut contacts = self.blow.pairs[pair].clone();
        contacts.any(|k| -self.opening_speed(k) * self.contacts[k].pairing.restitution > self.blow.rest_speeds[k])
    }

    fn enqueue(&mut self, pair: usize) {
        if !self.blow.waiting[pair] && self.rebounds(pair) {
            self.blow.waiting[pair] = true;
            self.blow.queue.push_back(pair);
        }
    }

    fn enqueue_partners(&mut self, slot: u32) {
        let mut next = self.blow.partners.partition_point(|&(first, _)| first < slot);
        while let Some(&(_, pair)) = self.blow.partners.get(next).filter(|&&(first, _)| first == slot) {
            self.enqueue(pair);
            next += 1;
        }
    }
}
