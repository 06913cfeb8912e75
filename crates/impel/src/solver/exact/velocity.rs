//! The velocity solve: impulses that leave no row closing at a step's end.
//!
//! It solves for each row's impulse over the whole step, so it may take back some of the position solve's. That is how an
//! error gets put right without leaving any speed behind, and how friction stops a body without turning it round.

use glam::DVec3;

use super::Step;
use super::cache::Contact;
use super::constraints::Constraints;
use super::contacts::Search;
use super::energy::Audit;
use super::forecast::Forecast;
use super::island::Island;
use super::rows::{SolverBodies, Twist};
use super::strength::{self, SOFTENINGS};
use crate::joints::Bound;
use crate::solver::broad_phase::CandidatePair;
use crate::state::{State, Work};

/// A contact that never bore a load is parting once it opens this many times as fast as a solve's residual.
const PARTING: f64 = 10.0;
/// A row lay still through the drift if its speed was below this share of what a kick adds.
const STILL: f64 = 1e-6;

/// What happened by a step's end.
#[derive(Clone, Copy, Debug, Default)]
pub struct Arrivals {
    /// Something touches, or a slack joint is at its bound, that had no part in the step.
    pub met: bool,
    /// A contact closed within the step, without rebound.
    pub landed: bool,
}

/// A joint's row as the position solve left it.
#[derive(Clone, Copy, Debug)]
struct Carried {
    impulse: f64,
    yielding: f64,
    lossy: bool,
    pinned: bool,
    /// For a motor with a `max`, or friction: its ∂C/∂t at the step's end, and its mean bound over the step. Both follow from the
    /// step's start, since a formula that jumps at the end must not act within it.
    limited: Option<(f64, f64)>,
}

/// Working memory.
#[derive(Debug, Default)]
pub struct VelocitySolve {
    /// What the position solve had.
    contacts: Vec<Contact>,
    joints: Vec<Carried>,
    bodies: SolverBodies,
    /// By slot: the twist during the drift.
    twists: Vec<Twist>,
    /// By row: the speed that the second kick added.
    kicks: Vec<f64>,
}

impl VelocitySolve {
    /// Makes the rows of the step's end, and solves them. `to` has the velocities after the second kick.
    pub fn run(
        &mut self,
        all: &mut Constraints,
        audit: &mut Audit,
        step: Step,
        pairs: &[CandidatePair],
        to: &mut State,
    ) -> Arrivals {
        let mut arrivals = self.carry_contacts(all, audit, step, pairs, to);
        arrivals.met |= self.carry_rows(all, step, to);
        let mut forecast = Forecast::after(step);
        if !all.system.rows.is_empty() {
            self.begin(all, audit, step, to);
            for index in 0..all.islands.count() {
                let island = &mut all.island(index);
                solve_island(island, step);
                let booked = self.book(island, &mut to.work);
                audit.correct(island, step, booked);
                forecast.include(island, step);
                note_parting(island, step);
            }
            all.system.bodies.scatter(step.model.world.dimensions, &mut to.bodies);
            all.record_forces(step.length(), step.trust());
            if !all.dashpots.list.is_empty() {
                all.finish_dashpots(step.model, to);
            }
        }
        to.solver.exact.forecast = forecast;
        arrivals
    }

    /// Finds the contacts that took part in the step again, at its end.
    fn carry_contacts(
        &mut self,
        all: &mut Constraints,
        audit: &mut Audit,
        step: Step,
        pairs: &[CandidatePair],
        to: &mut State,
    ) -> Arrivals {
        let took_part = |contact: &Contact| contact.rested || contact.impulse != DVec3::ZERO;
        let count = all.contacts.list.len();
        std::mem::swap(&mut self.contacts, &mut all.contacts.list);
        (all.contacts.first_block..)
            .zip(&mut self.contacts)
            .for_each(|(block, it)| it.impulse = all.system.impulse_of(block));
        self.contacts.retain(took_part);
        let mut landed = false;
        for pair in self.contacts.chunk_by(Contact::is_same_pair) {
            if pair.iter().any(|contact| !contact.rested && contact.is_new(step.model, pair, false)) {
                to.solver.unreported.push(pair[0].candidate.key);
                landed = true;
            }
        }
        let elapsed = (step.trust() == 1.0).then_some(step.length());
        all.contacts.find(step.model, to, Search { elapsed, ..Search::touching(pairs, &self.contacts, step.from) });
        let met = all.retain_contacts(took_part) || !all.contacts.merging.is_empty();
        audit.is_complete = all.contacts.list.len() == count;
        Arrivals { met, landed }
    }

    /// Makes the rows, each with the impulse that the position solve gave it. Returns whether a joint's row that stayed
    /// out of the step has reached its bound.
    fn carry_rows(&mut self, all: &mut Constraints, step: Step, to: &State) -> bool {
        self.joints.clear();
        let rows = all.system.rows.iter().zip(&all.joints.forces).zip(&all.joints.rows);
        self.joints.extend(rows.map(|((row, cached), joint)| Carried {
            limited: joint.most().map(|start| match joint.ahead {
                (rate, Bound::Speed { most }) => (rate, most + (start - most) * step.context.lead),
                (rate, _) => (rate, start),
            }),
            impulse: row.impulse,
            yielding: cached.yielding,
            lossy: row.lossy,
            pinned: row.pinned,
        }));
        std::mem::swap(&mut all.system.bodies, &mut self.bodies);
        all.build(step.model, to);
        let (system, mut has_arrived) = (&mut all.system, false);
        for (k, (carried, joint)) in self.joints.iter().zip(&mut all.joints.rows).enumerate() {
            let row = &mut system.rows[k];
            if let Some((rate, most)) = carried.limited {
                (row.rate, joint.bound) = (rate, Bound::Speed { most });
            }
            (row.impulse, row.lossy, all.joints.forces[k].yielding) =
                (carried.impulse, carried.lossy, carried.yielding);
            row.pinned = carried.pinned || (carried.impulse == 0.0 && joint.is_slack());
            has_arrived |= carried.pinned && !joint.is_slack();
        }
        for (block, contact) in (all.contacts.first_block..).zip(&mut all.contacts.list) {
            let impulse = std::mem::take(&mut contact.impulse);
            system.blocks[block].rows.clone().for_each(|k| system.rows[k].impulse = impulse.dot(system.direction(k)));
        }
        has_arrived
    }

    /// Marks the rows as they were during the drift, and starts them off with their last forces.
    fn begin(&mut self, all: &mut Constraints, audit: &mut Audit, step: Step, to: &State) {
        all.survey(step.model, to);
        let system = &mut all.system;
        self.twists.clear();
        self.twists.push(Twist::default());
        self.twists.extend(system.bodies.list[1..].iter().map(|body| match self.bodies.find(body.index) {
            Some(slot) => self.bodies.twists[slot],
            None => Twist::of(&step.from.bodies, body.index),
        }));
        self.kicks.clear();
        for k in 0..system.rows.len() {
            system.mark(k, Some(&self.twists));
            let row = &system.rows[k];
            self.kicks.push(if row.lossy && row.has_mass { system.speed(k) - row.mark.speed } else { 0.0 });
        }
        if !all.joints.rows.is_empty() {
            audit.note_second_kick(&system.bodies, &self.bodies);
        }
        all.warm_start(step.length());
    }

    /// Enters an island's work in the ledger, and returns the sum.
    ///
    /// If its two impulses differ, as where it lifts a body out of an overlap, a row also does work against the forces.
    /// It does not if all lay still and only the forces changed, nor beside a dashpot, which takes back what a kick gives
    /// a light body.
    fn book(&self, island: &Island, work: &mut Work) -> f64 {
        let mut total = island.system.book(island.with_dashpots, work);
        let system = &*island.system;
        let lay_still = |&block: &usize| {
            let is_still =
                |k: usize| self.kicks[k] == 0.0 || system.rows[k].mark.speed.abs() < STILL * self.kicks[k].abs();
            island.contacts.of(block).is_none_or(|contact| contact.rested)
                && system.blocks[block].rows.clone().all(is_still)
        };
        if !(island.has_dashpots() || island.blocks.iter().all(lay_still)) {
            for k in system.rows_of(island.blocks) {
                let row = &system.rows[k];
                let done = 0.5 * self.kicks[k] * (row.impulse - 2.0 * row.mark.impulse);
                row.enter(work, done);
                total += done;
            }
        }
        total
    }
}

fn solve_island(island: &mut Island, step: Step) {
    let length = step.length();
    for _ in 0..SOFTENINGS {
        strength::soften(island, length, length);
        // A soft row is biased to keep the force that it had in the position solve.
        let soft = if island.tally.strength.yielding > 0.0 { island.blocks } else { island.joint_blocks };
        island.system.for_rows(soft, |system, k| {
            let row = &mut system.rows[k];
            row.bias = -row.softness * row.mark.impulse / step.context.lead;
        });
        island.solve(length);
        if !strength::give_way(island, length) {
            break;
        }
    }
    strength::firm_up(island, length);
}

/// Notes which contacts have let go.
fn note_parting(island: &mut Island, step: Step) {
    for &block in island.contact_blocks() {
        let (k, Some(contact)) = (island.system.first_row(block), island.contacts.of_mut(block)) else { continue };
        if island.system.rows[k].impulse == 0.0 {
            let goal = island.tally.goal(step.length());
            let has_let_go = contact.is_parting || contact.force != DVec3::ZERO;
            contact.is_parting =
                island.system.speed(k) > if has_let_go { 0.0 } else { PARTING * goal.tolerance * goal.speed };
        }
    }
}
