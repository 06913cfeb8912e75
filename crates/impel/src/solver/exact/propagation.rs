//! Impact propagation: the impacts of one instant, pair by pair in the order in which they set each other off.
//!
//! Whatever cannot rebound is solved along with each pair: bilateral joints, taut strings, and contacts with no restitution.

use std::collections::VecDeque;
use std::ops::Range;

use glam::DVec3;

use super::breaking::jerked_apart;
use super::cache::Contact;
use super::constraints::Constraints;
use super::impact::{compress, rebound};
use super::partners::Partners;
use super::rows::Kind;
use crate::solver::scale::NEGLIGIBLE;
use crate::state::{Column, State};

/// Speeds below this share of the hardest impact's are what its residuals leave behind.
const NOISE: f64 = 1e-10;
/// However gentle the impacts, the hardest is taken to have this share of the fastest body's speed.
const GENTLEST: f64 = 0.01;
/// The rows that one instant's pairs may visit. What is left is taken without rebound, which is where an endless run of
/// lossy impacts leads anyway.
const VISITS: usize = 2_000_000;
const VISITS_WHEN_BUSY: usize = 20_000;
/// A pair that is jammed this often in one instant will stay so, as where high friction keeps its solve from converging.
const MOST_JAMS: u32 = 32;

/// A link that an impact snaps, by its place in the state's list. The impact is then not finished.
pub struct Snaps(pub usize);

/// Two things that touch, and can rebound.
#[derive(Debug)]
struct Pair {
    contacts: Range<usize>,
    is_waiting: bool,
    has_rebounded: bool,
    /// Its restitution, to the power of its rebounds at this instant. Once that is below the slop, the run of impacts is
    /// taken to be endless: an inelastic collapse.
    liveliness: f64,
    /// How often it has been struck and not stopped.
    jams: u32,
}

impl Pair {
    /// Where parts differ in it, that of the contact which closes fastest.
    fn restitution(&self, all: &Constraints) -> f64 {
        let first = self.contacts.start;
        let others = self.contacts.clone().filter(|_| all.contacts.list[first].candidate.has_compound);
        let fastest = others.min_by(|&a, &b| all.opening_speed(a).total_cmp(&all.opening_speed(b)));
        all.contacts.list[fastest.unwrap_or(first)].candidate.restitution
    }
}

/// Working memory.
#[derive(Debug, Default)]
pub struct Propagation {
    /// By contact: the speed below which it is at rest.
    pub rest_speeds: Vec<f64>,
    /// Speeds below this are the residuals of the instant's impacts.
    pub noise: f64,
    pairs: Vec<Pair>,
    /// By slot.
    partners: Partners,
    queue: VecDeque<usize>,
    /// Those of one impact.
    blocks: Vec<usize>,
    /// Whether a driven body has taken part.
    is_driven: bool,
}

impl Propagation {
    /// Works out the speed below which each contact rests: that whose rebound is negligible against what presses it.
    pub fn find_rest_speeds(&mut self, all: &Constraints, state: &State) {
        let (system, budget, contacts) = (&all.system, &state.solver.budget, &all.contacts.list);
        let fastest = system.bodies.twists.iter().map(|twist| twist.linear.abs().max_element()).fold(0.0, f64::max);
        self.noise = NOISE * (0..contacts.len()).map(|k| -all.opening_speed(k)).fold(GENTLEST * fastest, f64::max);
        self.rest_speeds.clear();
        if contacts.is_empty() {
            return;
        }
        let applied = |body: usize| state.bodies.vector(Column::ACCELERATION, body);
        let bodies = &system.bodies.list;
        let mut accelerations: Vec<_> =
            std::iter::once(DVec3::ZERO).chain(bodies[1..].iter().map(|body| applied(body.index))).collect();
        state.solver.exact.reactions(state, |body, force| {
            system
                .bodies
                .find(body)
                .into_iter()
                .for_each(|slot| accelerations[slot] += force * bodies[slot].inverse_mass);
        });
        for (block, Contact { candidate, point, force, .. }) in (all.contacts.first_block..).zip(contacts) {
            let [first, second] = system.slots(block).map(|slot| accelerations[slot as usize]);
            let own = *force * system.rows[system.first_row(block)].inverse_effective_mass;
            let (mut pressing, mut height) = (point.normal.dot(own - first + second), NEGLIGIBLE);
            if budget.is_busy() && candidate.restitution < 1.0 {
                (pressing, height) = (pressing.max(applied(candidate.body).length()), height.max(budget.slop()));
            }
            self.rest_speeds.push((2.0 * pressing.max(0.0) * height * candidate.size).sqrt().max(self.noise));
        }
    }

    /// Whether a contact closes fast enough for its rebound to count.
    pub fn bounces(&self, all: &Constraints, contact: usize) -> bool {
        -all.opening_speed(contact) * all.contacts.list[contact].candidate.restitution > self.rest_speeds[contact]
    }

    /// Resolves every impact among the rows, and charges the budget. Returns whether there was any.
    pub fn run(&mut self, all: &mut Constraints, dimensions: usize, state: &mut State) -> Result<bool, Snaps> {
        if !(0..all.system.blocks.len()).any(|block| self.is_closing(all, state, block)) {
            return Ok(false);
        }
        (0..all.joints.rows.len()).for_each(|k| all.system.rows[k].lossy = all.system.speed(k).abs() > self.noise);
        self.is_driven = false;
        let outcome = self
            .stop_islands(all, state, |contact| contact.candidate.restitution == 0.0)
            .and_then(|()| self.bounce_pairs(all, state))
            .and_then(|()| self.stop_islands(all, state, |_| true));
        all.system.bodies.scatter(dimensions, &mut state.bodies);
        outcome?;
        let rebounded = self.pairs.iter().filter(|pair| pair.has_rebounded);
        let (pairs, bodies) = (
            rebounded.map(|pair| &all.contacts.list[pair.contacts.start].candidate),
            state.solver.modes().moving().len(),
        );
        state.solver.budget.note_impacts(pairs, bodies, self.is_driven);
        Ok(true)
    }

    /// Whether a block's bodies move against it. What a driven body does to a joint is left to the next step, which knows
    /// how much the joint can take.
    fn is_closing(&self, all: &Constraints, state: &State, block: usize) -> bool {
        let (system, contact) = (&all.system, all.contacts.of(block));
        let closes = |k: usize| {
            // What an earlier solve left in a row that carries a load is for the next one to take up.
            let force = contact.map_or_else(|| all.joints.forces[k].force.abs(), |contact| contact.force.length());
            let left =
                force * (system.rows[k].inverse_effective_mass * NEGLIGIBLE * state.solver.needs.step.min(f64::MAX));
            let is_one_sided = matches!(system.blocks[block].kind, Kind::Unilateral { .. });
            let closing = if is_one_sided { -system.speed(k) } else { system.speed(k).abs() };
            closing > self.noise.max(left)
                && (contact.is_some() || system.driven_speed(k, &system.bodies.twists) == 0.0)
        };
        is_tight(all, block) && system.blocks[block].normal_rows().any(closes)
    }

    /// Makes islands of the tight joints and of the contacts that `joins` accepts, and stops whatever closes within each,
    /// without rebound.
    fn stop_islands(
        &mut self,
        all: &mut Constraints,
        state: &mut State,
        joins: fn(&Contact) -> bool,
    ) -> Result<(), Snaps> {
        all.divide_some(|all, block| is_tight(all, block) && all.contacts.of(block).is_none_or(joins));
        for island in 0..all.islands.count() {
            if all.islands.blocks(island).iter().any(|&block| self.is_closing(all, state, block)) {
                self.blocks.clear();
                self.blocks.extend_from_slice(all.islands.blocks(island));
                self.strike(all, state, 0, 0.0)?;
            }
        }
        Ok(())
    }

    /// One impact on `blocks`, of which the first `pair` rebound. Returns whether those were jammed.
    fn strike(
        &mut self,
        all: &mut Constraints,
        state: &mut State,
        pair: usize,
        restitution: f64,
    ) -> Result<bool, Snaps> {
        let (system, blocks) = (&mut all.system, &self.blocks);
        compress(system, blocks, state.solver.budget.is_busy());
        if let Some((link, _)) = jerked_apart(system, &all.joints, blocks, &state.links, restitution) {
            system.retract(blocks);
            return Err(Snaps(link));
        }
        self.is_driven |= system.rows_of(blocks).any(|k| system.rows[k].is_driven && system.rows[k].impulse != 0.0);
        Ok(rebound(system, blocks, pair, restitution, &mut state.work))
    }

    fn bounce_pairs(&mut self, all: &mut Constraints, state: &mut State) -> Result<(), Snaps> {
        self.list_pairs(all);
        (0..self.pairs.len()).for_each(|pair| self.enqueue(all, pair));
        let budget = state.solver.budget;
        let mut visits = if budget.is_busy() { VISITS_WHEN_BUSY } else { VISITS };
        while let Some(index) = self.queue.pop_front().filter(|_| visits > 0) {
            self.pairs[index].is_waiting = false;
            let Pair { liveliness, jams, .. } = self.pairs[index];
            if liveliness < budget.slop() || jams >= MOST_JAMS || !self.rebounds(all, index) {
                continue;
            }
            let pair = &mut self.pairs[index];
            let (contacts, restitution) = (pair.contacts.clone(), pair.restitution(all));
            (pair.liveliness, pair.has_rebounded) = (pair.liveliness * restitution, true);
            let rebounding = self.gather_blocks(all, contacts);
            self.pairs[index].jams += u32::from(self.strike(all, state, rebounding, restitution)?);
            visits = visits.saturating_sub(all.system.rows_of(&self.blocks).count());
            self.enqueue_struck(all);
        }
        Ok(())
    }

    fn list_pairs(&mut self, all: &Constraints) {
        self.pairs.clear();
        self.queue.clear();
        let mut start = 0;
        for pair in all.contacts.list.chunk_by(Contact::is_same_pair) {
            if pair.iter().any(|contact| contact.candidate.restitution > 0.0)
                && pair.iter().all(|contact| contact.yielding == 0.0)
            {
                let contacts = start..start + pair.len();
                self.pairs.push(Pair { contacts, is_waiting: false, has_rebounded: false, liveliness: 1.0, jams: 0 });
            }
            start += pair.len();
        }
        let slots = |pair: &Pair| all.system.slots(all.contacts.first_block + pair.contacts.start);
        self.partners.fill(self.pairs.iter().map(slots).enumerate());
    }

    /// Fills `blocks` with the contacts that rebound with a pair, and then the islands that its bodies are in. Returns the
    /// number of the first. Flush pieces of scenery are one face, so a box that lands across them rebounds from all at once.
    fn gather_blocks(&mut self, all: &Constraints, contacts: Range<usize>) -> usize {
        self.blocks.clear();
        self.blocks.extend(contacts.clone().map(|contact| all.contacts.first_block + contact));
        if let Some((slot, normal, restitution)) = on_scenery(all, contacts.start) {
            let is_flush = |other: &Range<usize>| {
                on_scenery(all, other.start).is_some_and(|(_, along, own)| {
                    own == restitution && along.distance_squared(normal) <= NEGLIGIBLE * NEGLIGIBLE
                })
            };
            let others = self.partners.of(slot).map(|pair| self.pairs[pair].contacts.clone());
            let flush = others.filter(|other| *other != contacts && is_flush(other)).flatten();
            self.blocks.extend(flush.map(|contact| all.contacts.first_block + contact));
        }
        let rebounding = self.blocks.len();
        let moved = all.system.terms(all.system.first_row(self.blocks[0])).iter().filter(|term| term.moves);
        let mut last = None;
        for island in moved.filter_map(|term| all.islands.of(term.slot)) {
            if last.replace(island) != Some(island) {
                self.blocks.extend_from_slice(all.islands.blocks(island));
            }
        }
        rebounding
    }

    fn rebounds(&self, all: &Constraints, pair: usize) -> bool {
        self.pairs[pair].contacts.clone().any(|contact| self.bounces(all, contact))
    }

    fn enqueue(&mut self, all: &Constraints, pair: usize) {
        if !self.pairs[pair].is_waiting && self.rebounds(all, pair) {
            self.pairs[pair].is_waiting = true;
            self.queue.push_back(pair);
        }
    }

    /// Passes the impact on from every body that it moved.
    fn enqueue_struck(&mut self, all: &Constraints) {
        let (partners, blocks) = (std::mem::take(&mut self.partners), std::mem::take(&mut self.blocks));
        let terms = blocks.iter().flat_map(|&block| all.system.terms(all.system.first_row(block)));
        terms
            .filter(|term| term.moves)
            .flat_map(|term| partners.of(term.slot))
            .for_each(|pair| self.enqueue(all, pair));
        (self.partners, self.blocks) = (partners, blocks);
    }
}

/// If a contact is of a free body with scenery: that body's slot, the normal toward it, and the restitution.
fn on_scenery(all: &Constraints, contact: usize) -> Option<(u32, DVec3, f64)> {
    let Contact { candidate, point, .. } = &all.contacts.list[contact];
    let slots = all.system.slots(all.contacts.first_block + contact);
    match slots.map(|slot| all.system.bodies.list[slot as usize].is_free()) {
        [true, false] => Some((slots[0], point.normal, candidate.restitution)),
        [false, true] => Some((slots[1], -point.normal, candidate.restitution)),
        _ => None,
    }
}

/// Whether a block takes part in impacts. A slack string does not, nor a force that is bounded, nor anything that is giving way.
fn is_tight(all: &Constraints, block: usize) -> bool {
    match all.contacts.of(block) {
        Some(contact) => contact.yielding == 0.0,
        None => {
            let k = all.system.first_row(block);
            let (row, cached) = (&all.joints.rows[k], &all.joints.forces[k]);
            cached.yielding == 0.0 && row.most().is_none() && (cached.force > 0.0 || !row.is_slack())
        }
    }
}
