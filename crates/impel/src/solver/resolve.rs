//! Settles one instant: overlap, then impacts, then which contacts are left at rest.

use std::sync::Arc;

use glam::DVec3;

use super::blow::Outcome;
use super::contacts::{LOOKOUT, Search};
use super::memory::{Contact, fingerprint, take_pair};
use super::rows::Rank;
use super::scale::TOUCHING;
use super::{Meeting, Needs, Solver, springs};
use crate::model::Model;
use crate::state::{Column, State};

impl Solver {
    /// What `resolved` holds for a state that is.
    pub(super) fn seal(model: &Model, state: &State) -> Option<u64> {
        Some(fingerprint(model.world.dimensions, state))
    }

    /// Resolves a state that something other than a smooth step has changed. Returns whether it changed it further.
    pub(super) fn resolve_afresh(&mut self, model: &Model, state: &mut State, meetings: &mut Vec<Meeting>) -> bool {
        take_stock(model, state);
        self.yields.clear();
        let old = Arc::clone(&state.solver.contacts);
        self.look(model, state, &old);
        meetings.append(&mut self.merging);
        let moved = self.undo_strain(model, state, &old);
        self.find_rest_speeds(state);
        self.report_meetings(model, &old, meetings);
        let (snapped, struck) = self.take_impacts(model, state);
        self.keep_resting(model, state, struck);
        state.solver.bustle.stalls *= u8::from(!struck);
        self.note_bustle(state, struck);
        let needs = self.measure_loads(model, state);
        state.solver.strands = self.find_strands(model, state);
        self.remember(model, state, needs);
        moved || snapped || struck
    }

    /// Returns whether there was any.
    fn undo_strain(&mut self, model: &Model, state: &mut State, old: &[Contact]) -> bool {
        let was_strained = self.is_strained(state);
        if was_strained {
            self.separate(model, state, old);
            self.look(model, state, old);
            if !state.solver.jammed && self.rescue(model, state, old) {
                self.separate(model, state, old);
                self.look(model, state, old);
            }
        }
        state.solver.jammed = was_strained && self.is_strained(state);
        was_strained
    }

    /// Returns whether they snapped a link, and whether they changed any velocity after that.
    fn take_impacts(&mut self, model: &Model, state: &mut State) -> (bool, bool) {
        let mut snapped = false;
        loop {
            match self.pass_blow(model, state) {
                Outcome::Snaps(link) => Arc::make_mut(&mut state.links).remove(link),
                outcome => return (snapped, outcome == Outcome::Struck),
            };
            self.make_rows(model, state);
            snapped = true;
        }
    }

    /// Drops the contacts that are parting, and leaves fresh rows of the rest.
    fn keep_resting(&mut self, model: &Model, state: &mut State, struck: bool) {
        let rests = |k: usize| self.opening_speed(k) <= self.blow.rest_speeds[k];
        let resting: Vec<_> = (0..self.contacts.len()).map(rests).collect();
        self.contacts.iter().for_each(|contact| state.solver.scale.include(contact.touch.point));
        if struck || resting.contains(&false) {
            let mut resting = resting.into_iter();
            self.contacts.retain(|_| resting.next() == Some(true));
            self.make_rows(model, state);
        }
    }

    /// Finds the rows' forces where they can be trusted, and returns what the next step needs.
    fn measure_loads(&mut self, model: &Model, state: &State) -> Needs {
        let (needs, memory) = (self.pace(model, state, None), &state.solver);
        if needs.step.is_infinite() || self.system.rows.is_empty() || memory.bustle.is_busy() || memory.jammed {
            return needs;
        }
        self.probe_forces(model, state, needs.step);
        self.pace(model, state, None)
    }

    /// Makes the rows of whatever touches now.
    fn look(&mut self, model: &Model, state: &State, old: &[Contact]) {
        let lookout = if old.is_empty() { 0.0 } else { LOOKOUT };
        self.find_pairings(model, state, |_, size| lookout * size);
        self.find_contacts(model, state, Search { old, from: state, within: &|_| 0.0 });
        self.make_rows(model, state);
    }

    /// Reports the pairs with a touch that is new, and not on its way apart.
    fn report_meetings(&self, model: &Model, mut old: &[Contact], meetings: &mut Vec<Meeting>) {
        let mut start = 0;
        for pair in self.contacts.chunk_by(|a, b| a.pairing.key == b.pairing.key) {
            let rested = take_pair(&mut old, pair[0].pairing.key);
            let arrives = |(k, contact): (usize, &Contact)| {
                contact.is_new(model, rested, self.bounces(k)) && self.opening_speed(k) <= self.noise
            };
            if (start..).zip(pair).any(arrives) {
                meetings.push(pair[0].pairing.key);
            }
            start += pair.len();
        }
    }

    /// Finds the forces in the rows, from the impulses that a step of this length would need. They are what a sample
    /// shows, where the next solve starts, and what bounds the next step.
    fn probe_forces(&mut self, model: &Model, state: &State, length: f64) {
        let system = &mut self.system;
        let before = system.movers.twists.clone();
        for k in 0..system.ties.len() {
            let (tie, load) = (system.ties[k], &self.loads[k]);
            let speed = system.rows[k].speed(&system.movers.twists);
            let slack = tie.can_slacken && load.tension == 0.0 && (tie.gap > TOUCHING * tie.size || speed > self.noise);
            system.rows[k].pinned = slack;
            system.rows[k].bias = 2.0 * system.curvature(k, length) - speed;
        }
        for (mover, twist) in
            system.movers.list.iter().zip(&mut system.movers.twists).filter(|(mover, _)| mover.rank != Rank::Fixed)
        {
            twist.linear += state.bodies.vector(Column::ACCELERATION, mover.row) * length;
        }
        self.warm_start(length);
        self.survey(model, state);
        for island in 0..self.islands.count() {
            self.soften(island, length, length);
            self.system.solve(self.islands.blocks(island), self.goal(model, island, length));
        }
        self.record_forces(length, 1.0);
        self.system.movers.twists = before;
    }

    /// Gives each row the impulse that its last force would have over `duration`.
    pub(super) fn warm_start(&mut self, duration: f64) {
        let system = &mut self.system;
        for (row, load) in system.rows.iter_mut().zip(&self.loads).filter(|(row, _)| !row.pinned) {
            row.push(&mut system.movers.twists, load.tension * duration - row.impulse);
        }
        for (block, contact) in system.blocks[self.contacts.first_block..]
            .iter()
            .zip(self.contacts.iter())
            .filter(|(_, contact)| contact.rested)
        {
            for row in &mut system.rows[block.rows.clone()] {
                row.push(&mut system.movers.twists, contact.force.dot(row.sides[0].along) * duration - row.impulse);
            }
        }
    }

    /// Takes the rows' forces from their impulses over `duration`. `trust` is the share of the change to believe.
    pub(super) fn record_forces(&mut self, duration: f64, trust: f64) {
        let blend = |old: f64, new: f64| if new == 0.0 { 0.0 } else { old + (new - old) * trust };
        for (load, row) in self.loads.iter_mut().zip(&self.system.rows) {
            load.tension = blend(load.tension, row.impulse / duration);
        }
        for (block, contact) in (self.contacts.first_block..).zip(self.contacts.iter_mut()) {
            let force = self.system.impulse_of(block) / duration;
            contact.force = if force == DVec3::ZERO { force } else { contact.force.lerp(force, trust) };
        }
    }

    /// Stores the rows in the state, and marks it as resolved.
    pub(super) fn remember(&mut self, model: &Model, state: &mut State, needs: Needs) {
        self.contacts.iter_mut().for_each(|contact| contact.rested = true);
        let memory = &mut state.solver;
        if !(self.contacts.is_empty() && memory.contacts.is_empty()) {
            memory.contacts = Arc::new(self.contacts.to_vec());
        }
        if !(self.loads.is_empty() && memory.loads.is_empty()) {
            memory.loads = Arc::new(self.loads.clone());
        }
        match state.grabbed {
            Some(_) => memory.needs = needs,
            None => memory.adopt(needs, self.contacts.len() + self.loads.len()),
        }
        state.solver.resolved = Self::seal(model, state);
    }
}

/// Notes what follows from which bodies and links there are.
fn take_stock(model: &Model, state: &mut State) {
    let epoch = Some(state.bodies.roster.epoch);
    if state.solver.epoch != epoch && !state.bodies.is_empty() {
        let mut scale = state.solver.scale;
        scale.measure(model, state);
        (state.solver.scale, state.solver.epoch, state.solver.jammed) = (scale, epoch, false);
    }
    let twisted = springs::off_centre(state).next().is_some();
    state.solver.twisted = twisted;
}
