//! Everything that happens at one instant.

use super::fixed::{has_finite_torques, is_finite};
use super::{Engine, Parts};
use crate::collide;
use crate::error::RunError;
use crate::events::{Firings, merge, touches};
use crate::ledger;
use crate::model::{ColliderId, Model};
use crate::solver::{ContactEvent, Solver, islands};
use crate::state::{BodyId, Column, State, Work};

/// How many times rules may set each other off at one instant.
const MOST_ROUNDS: usize = 1000;
/// Births will never end if after this many rounds…
const RUNAWAY_ROUNDS: usize = 16;
/// …they have multiplied the bodies this many times over.
const RUNAWAY_GROWTH: usize = 10_000;

impl Engine {
    /// Resolves impacts, fires rules, merges bodies and breaks springs until nothing more happens. Returns the rules that
    /// fired.
    pub(super) fn settle(&mut self, mut firings: Firings) -> Result<Vec<usize>, RunError> {
        let before = self.corners.is_some().then(|| self.run.state.clone());
        let (mut fired, mut jumped) = (Vec::new(), self.keep_appointments(&mut firings));
        let model = &*self.context.model;
        if !self.run.cohorts.is_empty()
            && firings.iter().any(|&(rule, _)| model.independence.concerns(&model.rules[rule]))
        {
            self.recall_cohorts()?;
        }
        let population = self.run.state.bodies.len();
        let mut merged = false;
        for round in 0.. {
            let (bounced, contact_events) = self.resolve(merged)?;
            let (model, state) = (&*self.context.model, &mut self.run.state);
            touches(model, state, &contact_events, &mut firings);
            self.parts.watches.update_rules(model, state, &contact_events, &mut firings);
            let acted = self.fire(&mut firings, &mut fired)?;
            merged = self.merge(&contact_events);
            let changed = acted | merged | self.break_springs();
            jumped |= bounced || changed;
            if !changed || self.run.stopped {
                break;
            }
            let swarms = round >= RUNAWAY_ROUNDS && self.run.state.bodies.len() > RUNAWAY_GROWTH * (population + 1);
            if (round >= MOST_ROUNDS || swarms) && !fired.is_empty() {
                return Err(self.endless(&fired));
            }
        }
        if self.parts.dynamics.solid {
            self.update_regions();
            self.refresh()?;
        }
        if let (Some(corners), Some(before), true) = (&mut self.corners, before, jumped) {
            corners.extend([before, self.run.state.clone()]);
        }
        Ok(fired)
    }

    /// Adds the timed rules that are due, and turns the corners of keyed motion. Returns whether anything was due.
    fn keep_appointments(&mut self, firings: &mut Firings) -> bool {
        let (model, state) = (&*self.context.model, &mut self.run.state);
        let is_due = self.run.agenda.ring(model, state.t, |rule| firings.push((rule, None)));
        if is_due && !(model.drives.is_empty() && model.animations.is_empty()) {
            self.after_change();
        }
        is_due
    }

    /// Gives its impulse to each body that has met a cliff since the step's start.
    pub(super) fn cross_cliffs(&mut self, from: &State) {
        let Parts { cliffs, dynamics, solver, .. } = &mut self.parts;
        let holds = dynamics.solid && !Solver::has_wide(from) && Solver::needs_verlet(from);
        if cliffs.cross(&self.context.model, dynamics, holds.then_some(solver), from, &mut self.run.state) {
            self.after_change();
        }
    }

    fn update_regions(&mut self) {
        if self.parts.watches.update_regions(&self.context.model, &mut self.run.state) {
            self.run.disturb();
        }
    }

    /// Lets the solver settle contacts. Returns whether it changed any motion, and the contacts that began.
    #[inline]
    fn resolve(&mut self, follows_merge: bool) -> Result<(bool, Vec<ContactEvent>), RunError> {
        self.parts.follow(&self.context.model, &self.run.state);
        self.update_regions();
        let mut contact_events = Vec::new();
        if !self.parts.dynamics.solid {
            if !self.parts.dynamics.forces.fixed.is_empty() {
                // Steps pass over fixed bodies only while it is known that they have not changed.
                islands::changes::follow(&self.context.model, &mut self.run.state, &[]);
            }
            return Ok((false, contact_events));
        }
        self.check_crowding()?;
        self.review_islands()?;
        let mut bounced = self.resolve_contacts(&mut contact_events, follows_merge);
        while self.run.state.solver.islands.is_disturbed() && self.review_islands()? {
            bounced |= self.resolve_contacts(&mut contact_events, follows_merge);
        }
        let (model, state, Parts { dynamics, traits, .. }) = (&*self.context.model, &self.run.state, &self.parts);
        self.run.warm &= !bounced;
        // A heap always has some impact, and lets the forces hear of it a step late.
        let matters = bounced && !Solver::has_wide(state) && !dynamics.forces.is_steady(model);
        self.run.fresh &= !(matters || traits.reads_touching);
        Ok((bounced, contact_events))
    }

    /// Brings the accelerations and the islands' modes up to date. Returns whether any body woke or fell asleep.
    #[inline]
    fn review_islands(&mut self) -> Result<bool, RunError> {
        let mut has_changed = false;
        loop {
            self.refresh()?;
            let changes =
                self.parts.solver.review_islands(&self.context.model, &mut self.run.state, &self.parts.influences.0);
            self.parts.follow(&self.context.model, &self.run.state);
            if !changes {
                return Ok(has_changed);
            }
            self.run.disturb();
            has_changed = true;
        }
    }

    /// One call of the solver. If that moves bodies apart, the ledger gets the energy that this adds.
    #[inline]
    fn resolve_contacts(&mut self, contact_events: &mut Vec<ContactEvent>, follows_merge: bool) -> bool {
        let changed = self.parts.solver.resolve(&self.context.model, &mut self.run.state, contact_events);
        if let Some(mut moved) = self.parts.solver.exact.constraints.displacement.take() {
            let is_uniform = self.parts.dynamics.forces.is_steady(&self.context.model);
            let [before, after] = moved.bodies.each_mut().map(|bodies| {
                std::mem::swap(bodies, &mut self.run.state.bodies);
                let energy = if is_uniform { None } else { self.energy() };
                std::mem::swap(bodies, &mut self.run.state.bodies);
                energy
            });
            let added = before.zip(after).map(|(before, after)| after - before).filter(|added| added.is_finite());
            moved.correct(&mut self.run.state.work, added, follows_merge);
        }
        changed
    }

    /// Fails if rules or inputs have put too many bodies inside one another. It looks once they have placed enough.
    #[inline]
    fn check_crowding(&mut self) -> Result<(), RunError> {
        /// Fewer bodies than this, or than one in this many, add little to the overlaps.
        const FEW: usize = 64;
        let (state, placed) = (&self.run.state, &mut self.run.agenda.placed);
        if *placed < FEW.max(state.bodies.len() / FEW) {
            return Ok(());
        }
        *placed = 0;
        collide::overcrowding(&self.context.model, state)
            .map_or(Ok(()), |(_, problem)| Err(RunError::BadValue { t: state.t, problem }))
    }

    /// Brings the accelerations up to date.
    #[inline]
    pub(super) fn refresh(&mut self) -> Result<(), RunError> {
        if !std::mem::replace(&mut self.run.fresh, true) {
            self.parts.verlet.refresh(&self.context.model, &mut self.parts.dynamics, &mut self.run.state);
            let forces = &self.parts.dynamics.forces;
            let free = if self.run.state.solver.islands.is_disturbed() { &forces.free } else { &forces.awake };
            let is_sound = |indices| is_finite(&self.context.model, &self.run.state, Column::ACCELERATION, indices);
            if !(is_sound(free) && is_sound(&forces.driven) && has_finite_torques(&self.run.state)) {
                return Err(self.diagnose(None));
            }
        }
        Ok(())
    }

    /// Fires the rules in the scene's order, each seeing what the earlier ones did. Returns whether the state changed.
    #[inline]
    fn fire(&mut self, firings: &mut Firings, fired: &mut Vec<usize>) -> Result<bool, RunError> {
        if firings.is_empty() {
            return Ok(false);
        }
        firings.sort_by_key(|&(rule, _)| rule);
        let acts = firings.iter().any(|&(rule, _)| self.context.model.rules[rule].acts());
        let (before, mut changed) = (acts.then(|| self.energy()).flatten(), false);
        for alike in firings.chunk_by(|a, b| a.0 == b.0) {
            let (model, place) = (&*self.context.model, alike[0].0);
            let firers: Vec<_> = alike.iter().map(|&(_, body)| body).collect();
            if self.parts.rules.fire(model, &mut self.run.state, &mut self.run.agenda, place, &firers)? {
                changed |= model.rules[place].acts();
                self.run.stopped |= model.rules[place].stop;
                fired.push(place);
                if model.rules[place].redirects() {
                    firers.iter().for_each(|&body| self.run.lookout.suspect(body));
                }
            }
        }
        fired.sort_unstable();
        fired.dedup();
        firings.clear();
        if changed {
            self.enter(before, |work| &mut work.rules);
        }
        Ok(changed)
    }

    #[inline]
    fn merge(&mut self, contact_events: &[ContactEvent]) -> bool {
        let pairs: Vec<_> =
            contact_events.iter().filter_map(|&met| merging(&self.context.model, &self.run.state, met)).collect();
        if pairs.is_empty() {
            return false;
        }
        let before = self.energy();
        merge(&self.context.model, &mut self.run.state, &pairs);
        self.enter(before, |work| &mut work.merges);
        true
    }

    #[inline]
    fn break_springs(&mut self) -> bool {
        let Some(held) = self.parts.watches.break_springs(&self.context.model, &mut self.run.state) else {
            return false;
        };
        self.run.state.work.links -= held;
        self.after_change();
        true
    }

    /// Kinetic and potential energy together, if a ledger is kept.
    pub(super) fn energy(&mut self) -> Option<f64> {
        self.options
            .ledger
            .then(|| ledger::total(&self.context.model, &mut self.parts.dynamics.forces, &self.run.state))
    }

    /// Follows a change through, and enters the energy that it added.
    pub(super) fn enter(&mut self, before: Option<f64>, account: fn(&mut Work) -> &mut f64) {
        self.after_change();
        if let Some((before, after)) = before.and_then(|before| Some((before, self.energy()?))) {
            *account(&mut self.run.state.work) += after - before;
        }
    }

    pub(super) fn after_change(&mut self) {
        let (model, state) = (&*self.context.model, &mut self.run.state);
        self.parts.dynamics.drives.pose(model, state, state.t);
        self.parts.follow(model, state);
        self.run.solid = self.run.solid || Solver::applies(model, state);
        self.parts.dynamics.solid = self.run.solid;
        self.run.disturb();
    }
}

/// The two bodies of a contact event, if they are to merge.
pub(super) fn merging(model: &Model, state: &State, ContactEvent { body, with }: ContactEvent) -> Option<[BodyId; 2]> {
    let ColliderId::Body(other) = with else { return None };
    let kind = collide::response(model, state, state.bodies.index_of(body)?, state.bodies.index_of(other)?);
    (kind == collide::Response::Merge).then_some([body, other])
}
