//! Keeps a stream of births from costing a step of every body each.
//!
//! A birth ends a step, and so does each bounce or removal. With N bodies born one by one, that would be N steps of N
//! bodies. But [independent](crate::model::Independence) bodies need not hear of each other's events. So as they pile up
//! they leave the run in cohorts, each a run of its own with its own steps. Steps are committed in the order of their
//! ends, whichever run they belong to, so rules fire in order of time and every planned step covers the present moment.
//! A frame joins the runs' states. Whatever acts on all bodies at once, an input or a timed rule, calls the cohorts back.

use std::collections::BTreeMap;
use std::ops::Range;
use std::sync::Arc;

use super::{Engine, Run};
use crate::error::RunError;
use crate::model::MANY;
use crate::solver::islands::independent_bodies;
use crate::solver::{Memory, Solver};
use crate::state::{State, Work};

/// The instants of birth that make a cohort. Stepping this many bodies costs about as much as turning to another run.
const BIRTHS: u32 = 128;
/// No cohort leaves a run of up to this many bodies. They leave before they are so many as to be stepped in bulk.
const FEW: usize = MANY - 2 * BIRTHS as usize;
/// With more steps than this for each birth, births are not what the time goes on.
const STEPS_A_BIRTH: u32 = 4;

#[derive(Clone, Debug, Default)]
pub struct Cohorts {
    /// By the bits of their planned steps' ends, which sort as times do, and then by age.
    runs: BTreeMap<(u64, u64), Arc<Run>>,
    formed: u64,
    /// The work and the roster's epochs of the cohorts that have died out.
    work: Work,
    epochs: u64,
    /// Since it was last decided whether to form one: the steps, those that followed a birth, and the first id born.
    steps: u32,
    births: u32,
    first_id: u32,
    /// The next id when the last step began.
    next_id: u32,
}

impl Cohorts {
    /// Whether the run has all of its bodies itself.
    pub fn is_empty(&self) -> bool {
        self.runs.is_empty() && self.epochs == 0
    }

    pub fn states(&self) -> impl Iterator<Item = &State> {
        self.runs.values().map(|run| &run.state)
    }

    /// Takes the bodies that have just been born for no part of a stream, since their births ended no step.
    pub fn overlook_births(&mut self, state: &State) {
        self.next_id = state.bodies.roster.next_id;
    }

    /// When the first of their steps ends.
    pub fn due(&self) -> f64 {
        self.runs.first_key_value().map_or(f64::INFINITY, |(&(end, _), _)| f64::from_bits(end))
    }

    /// About how much memory they hold that earlier ones do not share.
    pub fn bytes_beyond(&self, earlier: Option<&Self>) -> usize {
        let is_shared =
            |key, run| earlier.and_then(|that| that.runs.get(key)).is_some_and(|that| Arc::ptr_eq(run, that));
        let own = self.runs.iter().filter(|(key, run)| !is_shared(key, run));
        own.map(|(_, run)| size_of::<Run>() + run.radau.bytes() + run.state.bytes_beyond(None)).sum::<usize>()
            + self.runs.len() * size_of::<((u64, u64), Arc<Run>)>()
    }

    /// A run's own state, with the bodies and the work of its cohorts' states.
    fn join(&self, own: &mut State, states: &[State]) {
        let parts = || states.iter().chain([&*own]).map(|state| &state.bodies);
        let epoch = self.epochs + parts().map(|bodies| bodies.roster.epoch).sum::<u64>();
        let mut runs: Vec<_> =
            parts().flat_map(|bodies| bodies.stretches().map(move |indices| (bodies, indices))).collect();
        runs.sort_by_key(|(bodies, indices)| (bodies.roster.group[indices.start], bodies.roster.ids[indices.start]));
        own.bodies = own.bodies.made_of(&runs, epoch);
        states.iter().map(|state| &state.work).chain([&self.work]).for_each(|work| own.work.include(work));
        own.solver.include(states.iter().map(|state| &state.solver));
    }
}

impl Engine {
    /// Sends off cohorts, if a stream of births has piled up enough independent bodies. Call it between steps.
    #[inline]
    pub(super) fn form_cohorts(&mut self) -> Result<(), RunError> {
        let (cohorts, next_id) = (&mut self.run.cohorts, self.run.state.bodies.roster.next_id);
        cohorts.steps = cohorts.steps.saturating_add(1);
        if std::mem::replace(&mut cohorts.next_id, next_id) == next_id {
            return Ok(());
        }
        cohorts.births += 1;
        if cohorts.births < BIRTHS {
            return Ok(());
        }
        let (size, is_stream) = ((next_id - cohorts.first_id) as usize, cohorts.steps <= STEPS_A_BIRTH * BIRTHS);
        (cohorts.steps, cohorts.births, cohorts.first_id) = (0, 0, next_id);
        let is_many = self.run.state.bodies.len() + self.run.agenda.away > FEW;
        if is_stream && is_many { self.send_off(size) } else { Ok(()) }
    }

    /// Sends off all the independent bodies, in cohorts of this size at most.
    fn send_off(&mut self, size: usize) -> Result<(), RunError> {
        let (model, state) = (&*self.context.model, &self.run.state);
        let leaving = independent_bodies(model, state);
        // The wide kernel lays out its contacts and cloth for all of its bodies together.
        let is_laid_out = Solver::has_wide(state) && !(model.surfaces.is_empty() && model.cloths.is_empty());
        if leaving.is_empty() || is_laid_out {
            return Ok(());
        }
        let (whole, agenda) = (self.run.state.clone(), self.run.agenda.without_timers());
        let Run { stall_detection, controller, .. } = &self.run;
        let blank = Run {
            now: whole.t,
            grid: (whole.t, 0),
            stall_detection: *stall_detection,
            controller: controller.clone(),
            agenda,
            ..Run::default()
        };
        self.run.state.remove_bodies(&leaving.iter().cloned().flatten().collect::<Vec<_>>());
        self.after_change();
        let piece = |indices: &Range<usize>, start: usize| start..indices.end.min(start + size);
        for indices in
            leaving.iter().flat_map(|indices| indices.clone().step_by(size).map(|start| piece(indices, start)))
        {
            self.run.agenda.away += indices.len();
            let state = State {
                bodies: whole.bodies.made_of(&[(&whole.bodies, indices)], 0),
                links: Arc::default(),
                work: Work { named: vec![0.0; whole.work.named.len()], ..Work::default() },
                solver: if Solver::has_wide(&whole) { Memory::default() } else { whole.solver.without_counts() },
                ..whole.clone()
            };
            let run = Run { solid: Solver::applies(&self.context.model, &state), state, ..blank.clone() };
            self.run.cohorts.formed += 1;
            self.carry_on(self.run.cohorts.formed, run, |deputy| deputy.settle(Vec::new()).map(drop))?;
        }
        self.settle(Vec::new()).map(drop)
    }

    /// Commits the cohorts' step that ends first, which the run's own planned step covers.
    pub(super) fn step_cohort(&mut self) -> Result<(), RunError> {
        let Some(((end, age), run)) = self.run.cohorts.runs.pop_first() else { return Ok(()) };
        let end = f64::from_bits(end);
        self.run.now = end;
        let outcome = self.carry_on(age, Arc::unwrap_or_clone(run), |deputy| deputy.commit(end));
        if outcome.is_err() || self.run.stopped {
            self.commit(end)?;
        }
        outcome
    }

    /// Does something to a cohort, plans its next step, and keeps it unless it has died out.
    fn carry_on(
        &mut self,
        age: u64,
        run: Run,
        act: impl FnOnce(&mut Self) -> Result<(), RunError>,
    ) -> Result<(), RunError> {
        let (run, outcome) = self.deputise(run, |deputy| {
            act(deputy)?;
            // A horizon that has passed asks for a plan that can be looked into.
            if deputy.run.stopped || deputy.run.state.bodies.is_empty() {
                Ok(())
            } else {
                deputy.plan(f64::NEG_INFINITY)
            }
        });
        let cohorts = &mut self.run.cohorts;
        if run.state.bodies.is_empty() {
            cohorts.work.include(&run.state.work);
            cohorts.epochs += run.state.bodies.roster.epoch;
        } else {
            let end = run.plan.as_ref().map_or(f64::INFINITY, |plan| plan.end.t);
            cohorts.runs.insert((end.to_bits(), age), Arc::new(run));
        }
        outcome
    }

    /// Takes every cohort back into the run, which stands between two steps.
    pub(super) fn recall_cohorts(&mut self) -> Result<(), RunError> {
        if self.run.cohorts.is_empty() {
            return Ok(());
        }
        let (t, mut outcome, mut states) = (self.run.state.t, Ok(()), Vec::new());
        for run in std::mem::take(&mut self.run.cohorts.runs).into_values() {
            let (run, reached) = self.deputise(Arc::unwrap_or_clone(run), |deputy| {
                if deputy.run.state.t < t { deputy.commit(t) } else { Ok(()) }
            });
            outcome = outcome.and(reached);
            states.push(run.state);
        }
        let next_id = self.run.state.bodies.roster.next_id;
        let cohorts = std::mem::replace(&mut self.run.cohorts, Cohorts { first_id: next_id, ..Cohorts::default() });
        cohorts.join(&mut self.run.state, &states);
        self.run.agenda.away = 0;
        self.run.lookout.reset();
        self.after_change();
        outcome
    }

    /// Adds the cohorts' bodies to the run's own state at the present moment.
    pub(super) fn with_cohorts(&mut self, mut own: State, roughly: bool) -> State {
        if self.run.cohorts.is_empty() {
            return own;
        }
        let (mut runs, mut states, now) = (std::mem::take(&mut self.run.cohorts.runs), Vec::new(), self.run.now);
        for kept in runs.values_mut() {
            let run = Arc::make_mut(kept);
            run.now = now.max(run.state.t);
            let (seen, state) = self.deputise(std::mem::take(run), |deputy| deputy.state_now(roughly));
            *run = seen;
            states.push(state);
        }
        self.run.cohorts.runs = runs;
        self.run.cohorts.join(&mut own, &states);
        own
    }

    /// Has another engine work on a cohort. Its rules' firings, its steps and its `stop` count as the run's own.
    fn deputise<T>(&mut self, mut run: Run, work: impl FnOnce(&mut Self) -> T) -> (Run, T) {
        let mut deputy = self.deputy.take().unwrap_or_else(|| Box::new(self.sibling()));
        let bodies = run.state.bodies.len();
        run.agenda.swap_records(&mut self.run.agenda);
        run.steps = self.run.steps;
        deputy.resume(run);
        let outcome = work(&mut deputy);
        let mut run = std::mem::take(&mut deputy.run);
        run.agenda.swap_records(&mut self.run.agenda);
        self.run.steps = run.steps;
        self.run.stopped |= run.stopped;
        self.run.agenda.away -= bodies - run.state.bodies.len();
        self.deputy = Some(deputy);
        (run, outcome)
    }
}
