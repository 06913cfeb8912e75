//! Has the events of single bodies within a fixed step worked out, and lays them over its moments.

use std::sync::Arc;

use super::settle::merging;
use super::{Engine, Parts};
use crate::error::RunError;
use crate::events::substep::{MOST_EMISSIONS, Record, Step, Substepper};
use crate::integrate::adaptive::When;
use crate::integrate::hermite::Chord;
use crate::integrate::verlet::Taken;
use crate::ledger;
use crate::solver::TimedContactEvent;
use crate::state::State;

/// How often a step is halved because too much happens in it, before that is taken never to end.
const MOST_HALVINGS: usize = 40;
/// A step is cut to no less than this share of itself.
const SLIVER: f64 = 1e-9;

impl Engine {
    /// Whether timed rules that only spawn do so without ending a fixed step.
    pub(super) fn emits_within_steps(&self) -> bool {
        self.run.agenda.has_emitters() && !self.parts.dynamics.forces.bulk.is_empty()
    }

    /// What happens to single bodies within a step, if anything does. The step may have to end earlier for it.
    pub(super) fn substep(&mut self, taken: &mut Box<Taken>, end: &mut When) -> Result<Option<Arc<Record>>, RunError> {
        let (t, emits) = (self.run.state.t, self.emits_within_steps());
        for _ in 0..MOST_HALVINGS {
            let (model, from, Taken { to, kinks }) = (&*self.context.model, &self.run.state, &**taken);
            let Parts { dynamics, watches, kinks: edges, cliffs, rules, substepper, latches, .. } = &mut self.parts;
            let (chord, mut indices) = (Chord { from, to, kinks, length: end.after }, Vec::new());
            [watches, edges].into_iter().for_each(|watches| watches.screen(model, &chord, &mut indices));
            let is_own = |timed: &TimedContactEvent| rules.touch_alone() && merging(model, from, timed.event).is_none();
            let contacts: Vec<_> = to.solver.timed.iter().copied().filter(is_own).collect();
            let emissions =
                if emits { self.run.agenda.emissions(model, end.t, MOST_EMISSIONS + 1) } else { Vec::new() };
            if indices.is_empty() && contacts.is_empty() && emissions.is_empty() {
                return Ok(None);
            }
            let substepper = substepper.get_or_insert_with(|| Substepper::new(model, &dynamics.forces, *latches));
            let (agenda, speed) = (&self.run.agenda, self.run.controller.scales()[0]);
            let record = substepper.follow(
                Step { model, chord, dynamics, cliffs, rules, agenda, speed },
                indices,
                &contacts,
                &emissions,
            );
            let shorter = record.as_ref().map_or(Some(0.5 * end.after), |record| record.cut);
            if let Some(after) = shorter {
                *end = When::after(t, after.max(SLIVER * end.after));
                *taken = self.take_part(*end)?;
            }
            match record {
                Some(record) => return Ok(Some(Arc::new(record))),
                None => self.run.controller.shrink(end.after),
            }
        }
        let rules = &self.context.model.rules;
        Err(self.endless(&(0..rules.len()).filter(|&rule| rules[rule].acts()).collect::<Vec<_>>()))
    }

    /// Lays a record over a state of its step, and enters the energy that its rules have added.
    pub(super) fn apply_record(&mut self, record: &Record, state: &mut State, when: When) {
        let (model, forces) = (&*self.context.model, &mut self.parts.dynamics.forces);
        let before = (self.options.ledger && record.has_acted(when)).then(|| ledger::total(model, forces, state));
        let entered = record.apply(state, when);
        if let Some(before) = before {
            state.work.rules += ledger::total(model, forces, state) - before - entered;
        }
    }

    /// Makes a record part of the run, whose state is that of the common step at this moment.
    pub(super) fn commit_record(&mut self, record: &Record, when: When) -> Result<(), RunError> {
        let mut state = std::mem::take(&mut self.run.state);
        let (model, rules) = (&*self.context.model, &self.parts.rules);
        let mut timed = std::mem::take(&mut state.solver.timed);
        timed.retain(|timed| !rules.touch_alone() || merging(model, &state, timed.event).is_some());
        state.solver.timed = timed;
        self.apply_record(record, &mut state, when);
        let run = &mut self.run;
        run.state = state;
        record.count(&self.context.model, &mut run.agenda, when);
        run.heard.list(record, when, &mut run.agenda);
        run.cohorts.overlook_births(&run.state);
        if record.has_disturbed(when) {
            record.diverted().for_each(|body| run.lookout.suspect(Some(body)));
            self.after_change();
        }
        self.run.stopped |= record.outcome(when)?;
        Ok(())
    }
}
