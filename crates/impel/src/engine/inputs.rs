//! Inputs, and the settling of the instant at which they come.
//!
//! Settling an instant visits every body. So an action only writes to the bodies that it names, and the actions that follow
//! one another at one instant are a batch, which is settled once: when time moves on, another kind of input comes, or someone
//! looks. The run keeps the batch as it was before that, in case one more action joins it, so looking changes nothing.

use std::sync::Arc;

use super::Engine;
use crate::error::RunError;
use crate::events::{Agenda, act, act_but_for_removal};
use crate::model::{Action, Gesture, Model, Trigger};
use crate::state::{BodyId, Column, State};

/// With up to this many bodies, settling costs so little that a live action is told at once what it has led to.
const FEW: usize = 64;

/// Actions that have been taken, but not settled.
#[derive(Clone, Debug)]
pub struct Batch {
    /// The energy before them, if a ledger is kept.
    energy: Option<f64>,
    /// The bodies that go when they are settled.
    removed: Vec<BodyId>,
}

impl Gesture {
    /// Its action, if that is all that it does.
    fn lone_action(&self) -> Option<&Action> {
        let others = (self.mouse, self.mouse_down, self.grab, self.grab_lag);
        self.action.as_ref().filter(|_| others == (None, None, None, None) && self.params.is_empty())
    }
}

impl Engine {
    /// Applies a gesture at the present moment, and records it.
    pub fn apply(&mut self, gesture: Gesture) -> Result<(), RunError> {
        let (now, done) = (self.run.now, self.run.gestures_done);
        self.gestures.insert(done, Gesture { t: now, ..gesture });
        self.forget_future();
        self.advance_to(now)?;
        if self.run.state.bodies.len() <= FEW { self.guarded(Self::settle_batch) } else { Ok(()) }
    }

    /// Applies the next gesture.
    pub(super) fn take_gesture(&mut self) -> Result<(), RunError> {
        let gesture = self.gestures[self.run.gestures_done].clone();
        if let Some(unsettled) = self.run.unsettled.take().filter(|_| gesture.lone_action().is_some()) {
            self.resume(Arc::unwrap_or_clone(unsettled));
        }
        let has_size = |action: &Action| action.set.iter().any(|change| change.columns == [Column::RADIUS]);
        let is_birth = gesture.lone_action().is_some_and(|action| action.spawn && !has_size(action));
        if !is_birth && !self.run.cohorts.is_empty() {
            return self.close_batch().and_then(|()| self.recall_cohorts());
        }
        match gesture.lone_action() {
            Some(action) => self.join_batch(action),
            None if self.run.batch.is_some() => self.close_batch(),
            None => self.take_alone(&gesture),
        }
    }

    fn join_batch(&mut self, action: &Action) -> Result<(), RunError> {
        let mut batch = self.run.batch.take().unwrap_or_else(|| Batch { energy: self.energy(), removed: Vec::new() });
        let (model, state) = (&*self.context.model, &mut self.run.state);
        self.run.gestures_done += 1;
        let indices = act_but_for_removal(model, state, &mut self.run.agenda, action)
            .map_err(|problem| RunError::BadValue { t: state.t, problem })?;
        batch.removed.extend(&state.bodies.roster.ids[indices]);
        self.run.batch = Some(batch);
        Ok(())
    }

    /// Applies a gesture that rules may read by itself, such as a click, and settles what follows from it.
    fn take_alone(&mut self, gesture: &Gesture) -> Result<(), RunError> {
        self.run.gestures_done += 1;
        let does_work = !gesture.params.is_empty() || gesture.action.is_some();
        let before = (does_work || !self.context.model.drives.is_empty()).then(|| self.energy()).flatten();
        let (model, state) = (&*self.context.model, &mut self.run.state);
        let clicks = gesture.mouse_down == Some(true) && !state.mouse_down;
        let rules = if clicks { &model.rules[..] } else { &[] };
        let clicked = rules.iter().enumerate().filter(|(_, rule)| matches!(rule.trigger, Trigger::Click));
        let firings = clicked.map(|(rule, _)| (rule, None)).collect();
        perform(model, state, &mut self.run.agenda, gesture)
            .map_err(|problem| RunError::BadValue { t: state.t, problem })?;
        if does_work {
            self.run.stall_detection.recover();
        }
        self.run.lookout.reset();
        self.enter(before, |work| &mut work.drives);
        self.settle(firings).map(drop)
    }

    /// Settles the batch, if there is one, so that further actions may still join it.
    pub(super) fn settle_batch(&mut self) -> Result<(), RunError> {
        if self.run.batch.is_none() {
            return Ok(());
        }
        let unsettled = Arc::new(self.run.clone());
        let outcome = self.close_batch();
        self.run.unsettled = Some(unsettled);
        outcome
    }

    /// Settles the batch for good.
    pub(super) fn close_batch(&mut self) -> Result<(), RunError> {
        self.run.unsettled = None;
        let Some(Batch { energy, removed }) = self.run.batch.take() else { return Ok(()) };
        let mut indices: Vec<_> = removed.into_iter().filter_map(|id| self.run.state.bodies.index_of(id)).collect();
        indices.sort_unstable();
        indices.dedup();
        self.run.state.remove_bodies(&indices);
        self.run.stall_detection.recover();
        self.run.lookout.reset();
        self.enter(energy, |work| &mut work.drives);
        self.settle(Vec::new()).map(drop)
    }

    /// Settles the batch for someone who looks. If that fails, they see it unsettled, and the next advance says why.
    #[inline]
    pub(super) fn show_batch(&mut self) {
        if self.run.failure.is_none()
            && self.settle_batch().is_err()
            && let Some(unsettled) = self.run.unsettled.take()
        {
            self.resume(Arc::unwrap_or_clone(unsettled));
        }
    }
}

fn perform(model: &Model, state: &mut State, agenda: &mut Agenda, gesture: &Gesture) -> Result<(), String> {
    state.mouse = gesture.mouse.unwrap_or(state.mouse);
    state.mouse_down = gesture.mouse_down.unwrap_or(state.mouse_down);
    state.grab_lag = gesture.grab_lag.or(state.grab_lag);
    if let Some(grab) = gesture.grab {
        state.grabbed = grab.and_then(|name| state.bearer(name)).map(|index| state.bodies.roster.ids[index]);
    }
    for (param, value) in &gesture.params {
        model.set_param(state, *param, value)?;
    }
    gesture.action.iter().try_for_each(|action| act(model, state, agenda, action))
}
