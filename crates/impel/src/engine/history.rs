//! Checkpoints along a run, under a memory budget.

use std::sync::Arc;

use super::{Engine, Run};
use crate::error::RunError;

/// The work between two checkpoints while memory lasts, in steps of one body: a few milliseconds.
const FIRST_SPACING: u64 = 10_000;
/// What a step costs besides its bodies, and how many fixed steps an adaptive one is worth.
const OVERHEAD: u64 = 10;
const ADAPTIVE_WEIGHT: u64 = 8;

#[derive(Clone, Debug)]
pub struct History {
    /// Bytes.
    budget: usize,
    /// In order of time, each with the memory that it adds to the one before. The first is never dropped.
    checkpoints: Vec<(Run, usize)>,
    bytes: usize,
    spacing: u64,
}

impl History {
    pub fn new(budget: usize) -> Self {
        Self { budget, checkpoints: Vec::new(), bytes: 0, spacing: FIRST_SPACING }
    }

    /// Forgets everything, and begins with this run.
    pub(super) fn begin(&mut self, run: &Run) {
        *self = Self::new(self.budget);
        self.push(run.clone());
    }

    pub fn bytes(&self) -> usize {
        self.bytes
    }

    pub fn earliest(&self) -> f64 {
        self.checkpoints.first().map_or(0.0, |(run, _)| run.now)
    }

    pub(super) fn drop_from(&mut self, t: f64) {
        let kept = self.checkpoints.partition_point(|(run, _)| run.now < t).max(1);
        self.bytes -= self.checkpoints.drain(kept..).map(|(_, bytes)| bytes).sum::<usize>();
    }

    fn push(&mut self, run: Run) {
        let last = self.checkpoints.last().map(|(run, _)| run);
        let shares_log = last.is_some_and(|last| Arc::ptr_eq(&last.agenda.log, &run.agenda.log));
        let log = if shares_log { 0 } else { size_of_val(run.agenda.log.as_slice()) };
        let bytes = size_of::<Run>() + run.radau.bytes() + log + run.state.bytes_beyond(last.map(|last| &last.state));
        let bytes = bytes + run.cohorts.bytes_beyond(last.map(|last| &last.cohorts)) + run.agenda.bytes();
        self.bytes += bytes;
        self.checkpoints.push((run, bytes));
    }

    /// Keeps a checkpoint if the run has gone far enough past the last. Over the budget, every other one goes.
    fn offer(&mut self, run: &Run) {
        let Some((last, _)) = self.checkpoints.last().filter(|(last, _)| last.now < run.now) else { return };
        let [adaptive, fixed] = [0, 1].map(|kind| run.steps[kind].saturating_sub(last.steps[kind]));
        if (ADAPTIVE_WEIGHT * adaptive + fixed) * (OVERHEAD + run.state.bodies.len() as u64) < self.spacing {
            return;
        }
        self.push(run.clone());
        while self.bytes > self.budget && self.checkpoints.len() > 1 {
            (self.bytes, self.spacing) = (0, self.spacing.saturating_mul(2));
            std::mem::take(&mut self.checkpoints).into_iter().step_by(2).for_each(|(run, _)| self.push(run));
        }
    }
}

impl Engine {
    #[inline]
    pub(super) fn keep_history(&mut self) {
        if let Some(history) = &mut self.history {
            history.offer(&self.run);
        }
    }

    /// Goes to a time, earlier or later, from the nearest checkpoint before it.
    pub fn seek(&mut self, t: f64) -> Result<(), RunError> {
        let Some(history) = &self.history else { return self.advance_to(t) };
        let t = t.max(history.earliest());
        let (nearest, _) = &history.checkpoints[history.checkpoints.partition_point(|(run, _)| run.now <= t) - 1];
        if t < self.run.now || nearest.now > self.run.now || (t == self.run.now && self.run.failure.is_some()) {
            self.resume(nearest.clone());
        }
        self.advance_to(t)
    }
}
