//! The exact kernel: joints and contacts as rows in f64, solved until they converge.
//!
//! Between steps, [`Exact::resolve`] settles one instant. A Verlet step calls [`Exact::solve_positions`] after its first
//! kick and [`Exact::solve_velocities`] after its second, which together are RATTLE (Andersen 1983).

mod breaking;
pub mod budget;
pub mod cache;
mod constraints;
pub mod contacts;
mod dashpots;
mod depenetration;
mod energy;
mod forecast;
pub mod impact;
mod island;
mod joints;
pub mod partners;
mod position;
mod propagation;
pub mod rates;
mod rescue;
mod resolve;
pub mod rows;
mod strands;
mod strength;
mod velocity;

use std::borrow::Cow;
use std::sync::Arc;

use constraints::Constraints;
use contacts::{LOOKOUT, Search};
use forecast::Forecast;
use glam::DVec3;
use position::Objection;

use super::broad_phase::{CandidatePair, Pairs};
use super::islands::Mode;
use super::scale::NEGLIGIBLE;
use super::{ContactEvent, Needs, StepContext};
use crate::model::Model;
use crate::state::{Column, State};

/// A failing or breaking step is halved until it is this share of an ordinary one. Anything shorter is a sliver.
const SHORTEST: f64 = 1.0 / 64.0;
/// A step of this share of an ordinary one puts all of its rows' errors right. A shorter one would need great speeds.
const CORRECTING: f64 = 0.1;

/// The context of one step.
#[derive(Clone, Copy)]
pub struct Step<'a> {
    pub model: &'a Model,
    pub from: &'a State,
    pub context: StepContext,
}

impl Step<'_> {
    #[inline]
    fn length(&self) -> f64 {
        self.context.length
    }

    /// The duration of the first kick.
    #[inline]
    fn kick(&self) -> f64 {
        self.context.lead * self.context.length
    }

    /// How long it would be if nothing cut it.
    fn ordinary(&self) -> f64 {
        let needs = self.from.solver.needs;
        let length = self.model.world.step.unwrap_or(needs.step).min(needs.limit);
        if length.is_finite() { length } else { self.length() }
    }

    fn may_halve(&self) -> bool {
        !self.context.partial && self.length() > SHORTEST * self.ordinary()
    }

    /// How far its forces are to be believed. In a sliver, a residual looks like a great force.
    fn trust(&self) -> f64 {
        (self.length() / (0.5 * SHORTEST * self.ordinary())).min(1.0)
    }

    /// The share of its rows' errors that it puts right.
    fn error_share(&self) -> f64 {
        (self.length() / (CORRECTING * self.ordinary())).min(1.0)
    }

    /// Whether its kicks do the work that the forces do, to second order. Euler's do not, nor do stiff dampers'.
    fn keeps_energy(&self) -> bool {
        self.context.lead < 1.0 && self.from.damping.is_none()
    }
}

/// Working memory. What it holds at the start of a step never affects a result.
#[derive(Debug, Default)]
pub struct Exact {
    pub constraints: Constraints,
    audit: energy::Audit,
    velocity: velocity::VelocitySolve,
    propagation: propagation::Propagation,
    strands: strands::Strands,
}

impl Exact {
    /// Settles an instant that something other than a smooth step has led to. `contact_events` gains the contacts that begin.
    /// Returns whether any position or velocity changed, and what the next step needs.
    pub fn resolve(
        &mut self,
        model: &Model,
        state: &mut State,
        pairs: &mut Pairs,
        contact_events: &mut Vec<ContactEvent>,
    ) -> (bool, Needs) {
        let all = &mut self.constraints;
        let outcome = resolve::instant(all, &mut self.propagation, model, state, pairs, contact_events);
        (state.solver.exact.strands, state.solver.exact.forecast) =
            (strands::find(all, state), Forecast::at_instant(all, outcome.1.step));
        all.store(&mut state.solver.exact, &state.links);
        outcome
    }

    /// `to` arrives with the velocities after the first kick, and leaves with those of the drift. The error holds the
    /// length at which the step should be taken instead.
    pub fn solve_positions(&mut self, step: Step, pairs: &mut Pairs, to: &mut State) -> Result<(), f64> {
        if let Some(cut) = Forecast::cut(step) {
            return Err(cut);
        }
        let all = &mut self.constraints;
        if self.strands.solve_positions(all, step, to) {
            return Ok(());
        }
        if step.from.solver.budget.is_busy() {
            speculate(all, step, pairs, to);
        } else {
            all.load(step.model, step.from);
        }
        let mut from = Cow::Borrowed(step.from);
        loop {
            match position::solve(all, &mut self.audit, Step { from: &from, ..step }, to) {
                Ok(()) => return Ok(()),
                Err(Objection::Cut(length)) => return Err(length),
                Err(Objection::Breaks(link)) => breaking::remove(&mut from.to_mut().links, link),
            };
            to.links = Arc::clone(&from.links);
            all.build(step.model, &from);
        }
    }

    /// `to` arrives after the second kick, and `pairs` holds those that may have met in the drift. Shortens `needs` to suit
    /// the rows, and returns whether anything is left to resolve.
    pub fn solve_velocities(&mut self, step: Step, pairs: &[CandidatePair], to: &mut State, needs: &mut Needs) -> bool {
        let all = &mut self.constraints;
        if self.strands.are_in_use() {
            all.contacts.find(step.model, to, Search::touching(pairs, &[], step.from));
            let met = all.contacts.list.drain(..).count() + all.contacts.merging.len() > 0;
            let is_strained = self.strands.solve_velocities(&all.yields, step, to, needs);
            budget::pass_time(to, 0);
            return met || is_strained;
        }
        let arrivals = self.velocity.run(all, &mut self.audit, step, pairs, to);
        rates::limit(all, step.model, to, Some(step), needs);
        let is_strained = depenetration::is_strained(all, to);
        to.solver.jammed &= is_strained;
        budget::pass_time(to, all.system.rows.len());
        let is_sliver = step.length() < SHORTEST * step.ordinary();
        to.solver.budget.note_step(is_sliver, arrivals.met && !step.context.partial, arrivals.landed);
        to.solver.exact.strands = strands::find(all, to);
        all.retain_contacts(|it| it.force != DVec3::ZERO || it.point.gap <= NEGLIGIBLE * it.candidate.size);
        all.store(&mut to.solver.exact, &to.links);
        arrivals.met || is_strained
    }

    /// The position solve in a scene that has no rows but dashpots, which never ask for a shorter step.
    pub fn solve_dashpots_ahead(&mut self, step: Step, to: &mut State) {
        self.constraints.build(step.model, step.from);
        let solved = position::solve(&mut self.constraints, &mut self.audit, step, to);
        debug_assert_eq!(solved, Ok(()));
    }

    /// The velocity solve, likewise.
    pub fn solve_dashpots_behind(&mut self, step: Step, to: &mut State) {
        self.velocity.run(&mut self.constraints, &mut self.audit, step, &[], to);
    }
}

/// Makes the rows of a busy scene's step. Besides the resting contacts, it gets speculative ones wherever a pair would land
/// with no rebound that counts, and so needs no cut.
fn speculate(all: &mut Constraints, Step { model, from, context }: Step, pairs: &mut Pairs, to: &State) {
    let (bodies, slop) = (&from.bodies, from.solver.budget.slop());
    let velocity = |body| to.bodies.vector(Column::VELOCITY, body);
    let whirl = |body| bodies.vector(Column::SPIN, body).length() * bodies.shape(body).turning_radius();
    pairs.find(model, from, |body, size| (velocity(body).length() + whirl(body)) * context.length + LOOKOUT * size);
    let margin = |candidate: &CandidatePair| {
        let second = candidate.second_body();
        let closing = velocity(candidate.body).distance(second.map_or(DVec3::ZERO, velocity));
        let speed = closing + whirl(candidate.body) + second.map_or(0.0, whirl);
        let weight = bodies.vector(Column::ACCELERATION, candidate.body).length();
        let lands = candidate.restitution < 1.0
            && (candidate.restitution * speed).powi(2) <= 2.0 * weight * slop * candidate.size;
        let is_asleep = |body| from.solver.modes().of(body) == Some(Mode::Asleep);
        if lands && !(candidate.merges || is_asleep(candidate.body) || second.is_some_and(is_asleep)) {
            speed * context.length + slop * candidate.size
        } else {
            f64::NEG_INFINITY
        }
    };
    let search = Search::touching(&pairs.list, &from.solver.exact.contacts, from);
    all.contacts.find(model, from, Search { margin: &margin, ..search });
    // A pair that has just bounced still touches, and must be free to come back with another bounce.
    all.contacts.list.retain(|contact| contact.rested || margin(&contact.candidate) >= 0.0);
    all.build(model, from);
}
