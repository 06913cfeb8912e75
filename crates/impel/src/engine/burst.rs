//! Many actions at one instant, as when a program spawns or pushes thousands of bodies in one frame.
//!
//! Settling an instant visits every body, so doing it after each action would take time as the square of their number.
//! The first few are settled one by one. The rest are a burst, which is settled once, when anything else happens. A look
//! at the run meanwhile settles a copy, and so changes nothing.

use super::Engine;
use crate::error::RunError;
use crate::events::act_but_for_removal;
use crate::model::{Action, Gesture};
use crate::state::BodyId;

/// How many inputs of one instant are settled one by one.
const SINGLY: usize = 64;

#[derive(Clone, Debug)]
pub struct Burst {
    /// The energy before it, if a ledger is kept.
    energy: Option<f64>,
    /// The bodies that go when it ends.
    removed: Vec<BodyId>,
}

impl Gesture {
    /// Its action, if that is all that it does.
    pub(super) fn lone_action(&self) -> Option<&Action> {
        let others = (self.mouse, self.mouse_down, self.grab, self.grab_lag);
        self.action.as_ref().filter(|_| others == (None, None, None, None) && self.params.is_empty())
    }
}

impl Engine {
    /// Takes the next gesture into a burst, if it belongs in one. Returns whether it did.
    pub(super) fn join_burst(&mut self) -> Result<bool, RunError> {
        let (done, gesture) = (self.run.gestures_done, &self.gestures[self.run.gestures_done]);
        let is_late = done.checked_sub(SINGLY).is_some_and(|earlier| self.gestures[earlier].t == gesture.t);
        let Some(action) = gesture.lone_action().filter(|_| is_late).cloned() else { return Ok(false) };
        let mut burst = self.run.burst.take().unwrap_or_else(|| Burst { energy: self.energy(), removed: Vec::new() });
        let (model, state) = (&*self.lens.model, &mut self.run.state);
        let rows = act_but_for_removal(model, state, &mut self.run.agenda, &action)
            .map_err(|problem| RunError::BadValue { t: state.t, problem })?;
        burst.removed.extend(&state.bodies.roster.ids[rows]);
        (self.run.burst, self.run.gestures_done) = (Some(burst), done + 1);
        Ok(true)
    }

    /// Settles the burst, if there is one.
    pub(super) fn end_burst(&mut self) -> Result<(), RunError> {
        let Some(Burst { energy, removed }) = self.run.burst.take() else { return Ok(()) };
        let mut rows: Vec<_> = removed.into_iter().filter_map(|id| self.run.state.bodies.row(id)).collect();
        rows.sort_unstable();
        rows.dedup();
        self.run.state.remove_bodies(&rows);
        self.run.health.recover();
        self.run.lookout.reset();
        self.enter(energy, |work| &mut work.drives);
        self.settle(Vec::new()).map(drop)
    }

    /// Looks at the run as it will be once the burst is settled. If that fails, the next advance says so.
    pub(super) fn after_burst<T>(&mut self, look: impl FnOnce(&mut Self) -> T) -> T {
        let unsettled = self.run.clone();
        let _ = self.end_burst();
        let seen = look(self);
        self.resume(unsettled);
        seen
    }
}
