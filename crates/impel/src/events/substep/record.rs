//! What happened to single bodies within a step, kept so that it can be laid over any moment of that step.

use std::ops::Range;

use crate::error::RunError;
use crate::events::{Agenda, Firing};
use crate::integrate::adaptive::When;
use crate::integrate::hermite::Knot;
use crate::model::Model;
use crate::state::{Account, Birth, BodyId, Column, State};

/// Times count from the step's start.
#[derive(Debug, Default)]
pub struct Record {
    /// When the step starts.
    pub(super) start: f64,
    /// Where it has to end, if that is before its end.
    pub cut: Option<f64>,
    /// When a rule first stops the run, and when it first fails.
    pub(super) stop: Option<f64>,
    pub(super) failure: Option<(f64, RunError)>,
    /// When a rule first changes any energy, and when the accelerations are first outdated.
    pub(super) acts: Option<f64>,
    pub(super) disturbs: Option<f64>,
    pub(super) bodies: Vec<Entry>,
    pub(super) knots: Vec<Knot>,
    pub(super) values: Vec<Value>,
    pub(super) work: Vec<Work>,
    /// In the order of their ids.
    pub(super) births: Vec<Newborn>,
    /// Of named rules, in order of time.
    pub(super) firings: Vec<(f64, Firing)>,
    /// When the emitters' timers ring.
    pub(super) emissions: Vec<f64>,
    /// What the step adds to the agenda's counts.
    pub(super) triggered: Vec<u64>,
    pub(super) placed: usize,
}

/// One body's part of the record.
#[derive(Debug)]
pub(super) struct Entry {
    pub id: BodyId,
    /// Its path from where it leaves the common step's. A jump is two knots at one time.
    pub knots: Range<usize>,
    pub values: Range<usize>,
    pub removed: Option<f64>,
}

/// A column's value from some time on.
#[derive(Clone, Copy, Debug)]
pub(super) struct Value {
    pub column: Column,
    pub since: f64,
    pub value: f64,
    pub slope: f64,
}

impl Value {
    pub fn at(&self, after: f64) -> f64 {
        if self.slope == 0.0 { self.value } else { self.value + self.slope * (after - self.since) }
    }
}

/// Work whose power changes evenly during a stretch of time.
#[derive(Clone, Copy, Debug)]
pub(super) struct Work {
    pub account: Account,
    pub during: [f64; 2],
    /// The part of that stretch which counts.
    pub counted: [f64; 2],
    /// The power at either end, times the stretch's length. An impulse has no length, and its work at both.
    pub amounts: [f64; 2],
}

impl Work {
    fn until(&self, after: f64) -> f64 {
        let ([start, end], [first, last]) = (self.during, self.amounts);
        let done = |time: f64| {
            let share = (time - start) / (end - start);
            share * (first + 0.5 * share * (last - first))
        };
        if end == start { first } else { done(after.min(self.counted[1]).max(self.counted[0])) - done(self.counted[0]) }
    }
}

#[derive(Debug)]
pub(super) struct Newborn {
    pub after: f64,
    pub group: u32,
    pub id: BodyId,
    pub birth: Birth,
}

impl Record {
    /// How many things it lists.
    pub(super) fn len(&self) -> usize {
        self.knots.len() + self.values.len() + self.work.len() + self.births.len() + self.firings.len()
    }

    /// Notes that bodies come or go at this time.
    pub(super) fn note_population(&mut self, after: f64) {
        note(&mut self.acts, after);
        note(&mut self.disturbs, after);
    }

    /// Whether something at this time has happened by a moment.
    fn is_past(&self, after: f64, when: When) -> bool {
        after <= when.after || self.start + after <= when.t
    }

    /// Whether a rule has changed any energy by then.
    pub fn has_acted(&self, when: When) -> bool {
        self.acts.is_some_and(|after| self.is_past(after, when))
    }

    /// Whether anything has changed by then that the forces or the solver read.
    pub fn has_disturbed(&self, when: When) -> bool {
        self.disturbs.is_some_and(|after| self.is_past(after, when))
    }

    /// Whether a rule has stopped the run by then, or else why it has failed.
    pub fn outcome(&self, when: When) -> Result<bool, RunError> {
        match &self.failure {
            Some((after, failure)) if self.is_past(*after, when) => Err(failure.clone()),
            _ => Ok(self.stop.is_some_and(|after| self.is_past(after, when))),
        }
    }

    /// The firings of named rules until then.
    pub fn firings(&self, when: When) -> impl Iterator<Item = Firing> {
        self.firings.iter().take_while(move |(after, _)| self.is_past(*after, when)).map(|&(_, firing)| firing)
    }

    /// The bodies that have left their paths.
    pub fn diverted(&self) -> impl Iterator<Item = BodyId> {
        self.bodies.iter().filter(|body| !body.knots.is_empty() && body.removed.is_none()).map(|body| body.id)
    }

    /// Lays it over the state that the common step has at some moment. Returns the work that it has entered.
    pub fn apply(&self, state: &mut State, when: When) -> f64 {
        let mut born: Vec<_> = self.births.iter().filter(|born| self.is_past(born.after, when)).collect();
        born.sort_by_key(|born| born.group);
        for alike in born.chunk_by(|a, b| a.group == b.group) {
            let (ids, births): (Vec<_>, Vec<_>) = alike.iter().map(|born| (born.id, born.birth.clone())).unzip();
            state.add_bodies_as(alike[0].group, &births, &ids);
        }
        let mut removed = Vec::new();
        for entry in &self.bodies {
            let Some(index) = state.bodies.index_of(entry.id) else { continue };
            if entry.removed.is_some_and(|after| self.is_past(after, when)) {
                removed.push(index);
                continue;
            }
            for value in self.values[entry.values.clone()].iter().take_while(|value| self.is_past(value.since, when)) {
                state.bodies.set(value.column, index, value.at(when.after));
            }
            let knots = &self.knots[entry.knots.clone()];
            if let ([.., last], ahead) = knots.split_at(knots.partition_point(|knot| self.is_past(knot.after, when))) {
                ahead.first().map_or(*last, |next| last.toward(next, when.after)).write(&mut state.bodies, index);
            }
        }
        removed.sort_unstable();
        state.remove_bodies(&removed);
        let mut total = 0.0;
        for work in self.work.iter().filter(|work| self.is_past(work.counted[0], when)) {
            let done = work.until(when.after);
            state.work.of(work.account).into_iter().for_each(|sum| *sum += done);
            total += done;
        }
        total
    }

    /// Counts its firings and births, in a step that ends at this moment.
    pub fn count(&self, model: &Model, agenda: &mut Agenda, when: When) {
        agenda.skip_emissions(model, self.emissions.partition_point(|&after| self.is_past(after, when)));
        agenda.triggered.iter_mut().zip(&self.triggered).for_each(|(count, more)| *count += more);
        agenda.placed += self.placed;
        for born in self.births.iter().filter(|born| self.is_past(born.after, when)) {
            agenda.next_index[born.group as usize] = born.birth.values[usize::from(Column::INDEX.0)] as u32 + 1;
        }
    }
}

/// Keeps the earliest of some times.
pub(super) fn note(first: &mut Option<f64>, after: f64) {
    *first = Some(first.map_or(after, |earlier| earlier.min(after)));
}
