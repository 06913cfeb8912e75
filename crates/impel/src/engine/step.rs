//! The event loop: plan a step, find the first event on it, commit, and settle that instant.
//!
//! The state always stands at the start of a step. The clock that callers see may lie further on, within the planned
//! step, and frames are read off that plan. So how a run is looked at never changes its motion.

use std::sync::Arc;

use super::{Engine, Parts};
use crate::error::RunError;
use crate::events::FEW_PAIRED;
use crate::events::substep::Record;
use crate::forces::count;
use crate::integrate::adaptive::When;
use crate::integrate::verlet::Taken;
use crate::ledger;
use crate::model::Integrator;
use crate::solver::Needs;

/// From this many moving bodies on, the loop runs within the thread pool, where forking is cheap.
const MANY_MOVING: usize = 2000;
/// A step gets nowhere if it is this small a share of the one intended, or the square of that of the time so far.
pub const TINY: f64 = 1e-6;
/// The ledger needs only the size of the kinetic energy, so it looks at some of the first steps and then at one in this many.
const KINETIC_EVERY: u64 = 31;
const UNHINDERED: Needs = Needs { verlet: false, step: f64::INFINITY, limit: f64::INFINITY };

/// A step that has been worked out, up to the first event on it.
#[derive(Clone, Debug)]
pub struct Plan {
    pub end: When,
    /// How long it would have been without that event.
    pub intended: f64,
    /// Whether a condition that turns ends it so soon that, step after step, the run would hardly move.
    pub flickers: bool,
    /// A fixed step's last state and corners. An adaptive step's polynomials stay in the stepper.
    pub fixed: Option<Box<Taken>>,
    /// What happens to single bodies within a fixed step.
    pub record: Option<Arc<Record>>,
}

impl Engine {
    /// Runs on until the clock shows `target`, or a rule stops it.
    pub fn advance_to(&mut self, target: f64) -> Result<(), RunError> {
        let run = |engine: &mut Self| {
            while engine.step_toward(target)? {}
            Ok(())
        };
        let is_far = target > self.run.state.t && self.run.plan.as_ref().is_none_or(|plan| plan.end.t <= target);
        if is_far && count(&self.parts.dynamics.forces.moving) >= MANY_MOVING {
            rayon::scope(|_| run(self))
        } else {
            run(self)
        }
    }

    /// Takes one step if it ends by `target`, and says whether it did. If not, the clock moves on to `target`.
    pub fn step_toward(&mut self, target: f64) -> Result<bool, RunError> {
        self.guarded(|engine| engine.step(target))
    }

    /// Does something that may fail. A run that has failed stays so.
    #[inline]
    pub(super) fn guarded<T>(&mut self, act: impl FnOnce(&mut Self) -> Result<T, RunError>) -> Result<T, RunError> {
        if let Some(failure) = &self.run.failure {
            return Err(failure.clone());
        }
        act(self).inspect_err(|failure| {
            (self.run.now, self.run.plan, self.run.failure) = (self.run.state.t, None, Some(failure.clone()));
        })
    }

    fn step(&mut self, target: f64) -> Result<bool, RunError> {
        if self.run.stopped {
            return Ok(false);
        }
        let gesture = self.gestures.get(self.run.gestures_done).map_or(f64::INFINITY, |gesture| gesture.t);
        if gesture <= self.run.state.t {
            return self.take_gesture().map(|()| true);
        }
        if target <= self.run.state.t {
            return Ok(false);
        }
        if self.run.batch.is_some() {
            return self.settle_batch().map(|()| true);
        }
        if self.run.plan.is_none() {
            self.keep_history();
            self.run.unsettled = None;
            self.note_kinetic();
            self.form_cohorts()?;
            self.plan(target.min(gesture).min(self.run.cohorts.due()))?;
        }
        // A gesture cuts a finished step, live or recorded alike.
        let end = self.run.plan.as_ref().map_or(self.run.state.t, |plan| plan.end.t.min(gesture));
        if self.run.cohorts.due() <= end.min(target) {
            return self.step_cohort().map(|()| true);
        }
        if end > target {
            self.move_clock(target);
            return Ok(false);
        }
        self.commit(end).map(|()| true)
    }

    #[inline]
    fn note_kinetic(&mut self) {
        let steps = self.run.steps[0] + self.run.steps[1];
        let is_early = steps < KINETIC_EVERY && (self.run.steps[1] == 0 || steps.is_power_of_two());
        if self.options.ledger && (is_early || steps.is_multiple_of(KINETIC_EVERY)) {
            let kinetic = ledger::kinetic(&self.context.model, &self.parts.dynamics.forces.awake, &self.run.state);
            self.run.peak_kinetic = self.run.peak_kinetic.max(kinetic);
        }
    }

    /// Works out the next step. One that ends by `horizon` will never be looked into.
    pub(super) fn plan(&mut self, horizon: f64) -> Result<(), RunError> {
        self.parts.follow(&self.context.model, &self.run.state);
        let has_active_bulk = self.parts.has_active_bulk(&self.context.model, &self.run.state);
        let (model, Parts { dynamics, traits, .. }) = (&*self.context.model, &mut self.parts);
        if dynamics.solid {
            crate::solver::wide::Wide::review(model, &mut self.run.state);
        }
        let needs = if dynamics.solid { self.run.controller.follow_solver(&mut self.run.state) } else { UNHINDERED };
        let world = &model.world;
        let adaptive = match world.integrator {
            Integrator::Adaptive if needs.verlet => return Err(RunError::NeedsVerlet { t: self.run.state.t }),
            Integrator::Adaptive => true,
            Integrator::Auto => {
                let jumps = traits.noisy || (traits.pairs_cross && dynamics.forces.most_paired() > FEW_PAIRED);
                world.step.is_none() && !has_active_bulk && !needs.verlet && !jumps
            }
            Integrator::Verlet | Integrator::Euler => false,
        };
        if adaptive && self.run.stall_detection.is_well() {
            self.plan_adaptive(needs)
        } else {
            self.plan_fixed(needs, horizon)
        }
    }

    /// Moves the state on to a moment of the planned step, and settles it there.
    pub(super) fn commit(&mut self, t: f64) -> Result<(), RunError> {
        let Some(plan) = self.run.plan.take() else { return Ok(()) };
        let when = if t < plan.end.t { When::at(self.run.state.t, t) } else { plan.end };
        let is_event = t == plan.end.t && when.after < plan.intended;
        let is_tiny = is_event && when.after < (TINY * plan.intended).max(TINY * TINY * t);
        let flickers = is_event && plan.flickers;
        self.run.steps[usize::from(plan.fixed.is_some())] += 1;
        if when.after < plan.intended {
            self.run.controller.cut(when.after);
        }
        match plan.fixed {
            Some(_) => self.commit_fixed(plan, when)?,
            None => self.commit_adaptive(&plan, when, is_event),
        }
        self.run.now = t;
        self.check_shifts()?;
        let fired = self.settle(Vec::new())?;
        self.mind_progress(is_tiny, flickers, &fired)
    }
}
