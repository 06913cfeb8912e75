//! Reads the moments within a planned step, without touching the run.

use super::{Engine, Parts, Plan};
use crate::forces::{BodyRanges, Forces, axes, count};
use crate::integrate::Dynamics;
use crate::integrate::adaptive::{Layout, When};
use crate::integrate::hermite::Chord;
use crate::integrate::radau::{Radau, Stage};
use crate::integrate::reach::Planned;
use crate::integrate::verlet::Taken;
use crate::ledger::{self, Energy};
use crate::model::Model;
use crate::solver::{Counters, Solver};
use crate::span::Track;
use crate::state::{Moment, State};

/// With more free bodies than this, a step is too dear to take again for a frame.
const MOST_RETAKEN: usize = 256;
/// The most corners within one step that are reported.
const MOST_KINKS: usize = 8;

/// The paths of an adaptive step.
pub struct AdaptiveTrack<'a> {
    pub model: &'a Model,
    pub dynamics: &'a mut Dynamics,
    pub layout: &'a mut Layout,
    pub stage: &'a mut Stage,
    pub radau: &'a Radau,
    pub from: &'a State,
}

impl AdaptiveTrack<'_> {
    fn state(&mut self, when: When) -> State {
        let mut state = self.from.clone();
        self.radau.read(when.after, self.stage);
        self.layout.scatter(self.model, self.dynamics, &mut state, self.stage.flat(), when);
        state
    }

    #[inline]
    fn visit_at(&mut self, when: When, look: &mut dyn FnMut(&Moment)) {
        if self.layout.is_posed() {
            return look(&Moment::of(self.model, &self.state(when)));
        }
        self.radau.read(when.after, self.stage);
        look(&self.layout.overlay(self.model, self.from, self.stage.flat(), when.t));
    }
}

impl Planned for AdaptiveTrack<'_> {
    fn forces(&self) -> &Forces {
        &self.dynamics.forces
    }
}

impl Track for AdaptiveTrack<'_> {
    fn start(&self) -> Moment<'_> {
        Moment::of(self.model, self.from)
    }

    fn visit(&mut self, after: f64, look: &mut dyn FnMut(&Moment)) {
        self.visit_at(When::after(self.from.t, after), look);
    }
}

/// The paths of a fixed step.
pub struct FixedTrack<'a> {
    pub model: &'a Model,
    pub dynamics: &'a mut Dynamics,
    pub chord: Chord<'a>,
    /// The only bodies that will be read.
    pub indices: &'a BodyRanges,
    pub probe: &'a mut Vec<f64>,
}

impl Planned for FixedTrack<'_> {
    fn forces(&self) -> &Forces {
        &self.dynamics.forces
    }
}

impl Track for FixedTrack<'_> {
    fn start(&self) -> Moment<'_> {
        Moment::of(self.model, self.chord.from)
    }

    fn visit(&mut self, after: f64, look: &mut dyn FnMut(&Moment)) {
        let (model, Chord { from, to, length, .. }) = (self.model, self.chord);
        if after == 0.0 || after >= length {
            return look(&Moment::of(model, if after == 0.0 { from } else { to }));
        }
        let when = When::after(from.t, after);
        if self.dynamics.shifts(model) {
            return look(&Moment::of(model, &interpolate(model, self.dynamics, &self.chord, when)));
        }
        let len = from.bodies.len();
        self.probe.resize(6 * len, 0.0);
        let (position, velocity) = self.probe.split_at_mut(3 * len);
        let (mut position, mut velocity) = (axes(position, len), axes(velocity, len));
        self.chord.fill(self.indices, after, &mut position, &mut velocity);
        let (position, velocity) = (position.map(|axis| &*axis), velocity.map(|axis| &*axis));
        look(&Moment { model, state: from, t: when.t, position, velocity, first: 0 });
    }
}

fn interpolate(model: &Model, dynamics: &mut Dynamics, chord: &Chord, when: When) -> State {
    let mut state = State { t: when.t, ..chord.state(model, &dynamics.forces.moving, when.after) };
    dynamics.drives.place(model, &mut state, chord.from.t);
    state
}

impl Engine {
    /// The state at the present moment.
    pub fn present(&mut self) -> State {
        self.state_now(self.has_many() || count(&self.parts.dynamics.forces.free) > MOST_RETAKEN)
    }

    /// Whether any bodies are stepped in bulk.
    pub fn has_many(&self) -> bool {
        let dynamics = &self.parts.dynamics;
        !dynamics.forces.bulk.is_empty() || (dynamics.solid && Solver::has_wide(&self.run.state))
    }

    pub(super) fn state_now(&mut self, roughly: bool) -> State {
        self.show_batch();
        let Some(plan) = self.run.plan.take() else { return self.with_cohorts(self.run.state.clone(), roughly) };
        let when = When::at(self.run.state.t, self.run.now);
        let mut state = self.sample(&plan, when, roughly);
        let Parts { cliffs, dynamics, .. } = &mut self.parts;
        if plan.fixed.is_some() && !cliffs.is_empty() {
            cliffs.cross(&self.context.model, dynamics, None, &self.run.state, &mut state);
        }
        match &plan.record {
            Some(record) if roughly => _ = record.apply(&mut state, when),
            Some(record) => {
                self.apply_record(record, &mut state, when);
                self.parts.dynamics.forces.follow(&self.run.state);
            }
            None => {}
        }
        self.run.plan = Some(plan);
        self.with_cohorts(state, roughly)
    }

    /// A few bodies take a part of a fixed step again, since a rope between two of its places is stretched.
    fn sample(&mut self, plan: &Plan, when: When, roughly: bool) -> State {
        let Some(Taken { to, kinks }) = plan.fixed.as_deref() else { return self.adaptive_track().state(when) };
        (!roughly).then(|| Some(self.retake(plan, when).ok()?.to)).flatten().unwrap_or_else(|| {
            let chord = Chord { from: &self.run.state, to, kinks, length: plan.end.after };
            interpolate(&self.context.model, &mut self.parts.dynamics, &chord, when)
        })
    }

    #[inline]
    pub(super) fn adaptive_track(&mut self) -> AdaptiveTrack<'_> {
        let (model, Parts { dynamics, layout, stage, .. }) = (&*self.context.model, &mut self.parts);
        AdaptiveTrack { model, dynamics, layout, stage, radau: &self.run.radau, from: &self.run.state }
    }

    /// Shows the present moment, without making a state of it where that can be helped.
    #[inline]
    pub fn peek(&mut self, look: &mut dyn FnMut(&Moment)) {
        self.show_batch();
        let is_whole = self.run.cohorts.is_empty();
        match &self.run.plan {
            None if is_whole => look(&Moment::of(&self.context.model, &self.run.state)),
            Some(Plan { fixed: None, .. }) if is_whole && !self.parts.dynamics.solid => {
                let when = When::at(self.run.state.t, self.run.now);
                self.adaptive_track().visit_at(when, look);
            }
            _ => {
                let state = self.present();
                look(&Moment::of(&self.context.model, &state));
            }
        }
    }

    /// The number of bodies, their momentum and the ledger, at the present moment.
    pub fn accounts(&mut self) -> (usize, [f64; 3], Option<Energy>) {
        let state = self.state_now(false);
        let (model, forces) = (&*self.context.model, &mut self.parts.dynamics.forces);
        let past = [self.run.start_energy, self.run.peak_kinetic];
        forces.follow(&state);
        let names: Vec<_> = self.context.account_names().collect();
        let energy = self.options.ledger.then(|| ledger::energy(model, &names, forces, &state, past));
        let momentum = ledger::momentum(forces, &state);
        forces.follow(&self.run.state);
        (state.bodies.len(), momentum, energy)
    }

    /// The solver's counters, at the start of the step that is under way.
    pub fn counters(&mut self) -> Counters {
        self.show_batch();
        let (mut counters, mut solver) = (Counters::default(), Solver::default());
        for state in self.run.cohorts.states().chain([&self.run.state]) {
            solver.count(&self.context.model, state, &mut counters);
        }
        counters
    }

    /// Moves the clock on, within the planned step.
    #[inline]
    pub(super) fn move_clock(&mut self, t: f64) {
        if let Some(plan) = self.run.plan.take_if(|_| self.corners.is_some()) {
            self.report_kinks(&plan, t - self.run.state.t);
            self.run.plan = Some(plan);
        }
        self.run.now = t;
    }

    /// Reports the corners within the part of a fixed step that nobody has seen yet, up to `until` after its start.
    pub(super) fn report_kinks(&mut self, plan: &Plan, until: f64) {
        let Some(Taken { kinks, .. }) = plan.fixed.as_deref() else { return };
        let (start, seen) = (self.run.state.t, self.run.now - self.run.state.t);
        let mut times: Vec<_> = kinks.iter().map(|kink| kink.after).filter(|&at| seen < at && at <= until).collect();
        times.sort_by(f64::total_cmp);
        times.dedup();
        for after in times.into_iter().take(MOST_KINKS) {
            let t = start + after;
            let pair = [after.next_down(), after].map(|after| self.sample(plan, When { after, t }, true));
            self.corners.iter_mut().for_each(|corners| corners.extend(pair.clone()));
        }
    }
}
