//! Verlet and Euler steps.

use super::adaptive::SHORTEST;
use super::sample::FixedTrack;
use super::{Engine, Parts, Plan, Run};
use crate::error::RunError;
use crate::events::{Precision, Watches};
use crate::forces::BodyRanges;
use crate::integrate::adaptive::When;
use crate::integrate::hermite::Chord;
use crate::integrate::reach::{Reach, Test};
use crate::integrate::step_control::Scales;
use crate::integrate::verlet::{Halt, Stepping, Taken, Verlet};
use crate::integrate::{fused, step_control};
use crate::model::{Integrator, Model};
use crate::period::Period;
use crate::solver::{Kink, Needs, StepContext};
use crate::state::{Column, Moment, State};
use crate::wide::all_finite;

/// A finer run's steps, as a share of the usual ones.
const FINER: f64 = 0.25;
/// A step stretches by up to this share of itself to reach an appointment, and a moment this near one of its ends is
/// that end. Either spares the solver a step of next to no length.
const SLIVER: f64 = 1e-9;
/// A `where` flickers if each body crosses its edge in less than this share of a step.
const FLICKER: f64 = 0.05;
/// How often a step is taken again before it has to do.
const MOST_RETRIES: usize = 40;

impl Engine {
    pub(super) fn plan_fixed(&mut self, needs: Needs, horizon: f64) -> Result<(), RunError> {
        self.run.warm = false;
        self.review_damping(needs)?;
        let (model, state) = (&*self.context.model, &self.run.state);
        let (precision, given) = (self.run.stall_detection.precision(), model.world.step.is_some());
        let is_keen = [&mut self.parts.watches, &mut self.parts.kinks]
            .into_iter()
            .any(|watches| watches.is_keen(model, state, precision));
        let can_fuse = given && fused::applies(model, &self.parts.dynamics, state);
        if !can_fuse || model.world.integrator != Integrator::Euler {
            self.refresh()?;
        }
        let mut end = self.choose_end(needs)?;
        let needs_start = is_keen
            || self.emits_within_steps()
            || self.parts.watches.is_lax()
            || !self.parts.cliffs.is_empty()
            || self.options.finer;
        if can_fuse && !needs_start && end.t <= horizon {
            return self.fuse_in_place(end);
        }
        let mut taken = self.take_until_accepted(&mut end)?;
        let (t, intended) = (self.run.state.t, end.after);
        if let Some(after) = is_keen.then(|| self.first_turn(&taken, end.after, precision)).flatten()
            && after < end.after
        {
            end = When::after(t, after);
            taken = self.take_part(end)?;
        }
        let flickers = end.after * (self.run.state.bodies.len() as f64) < FLICKER * intended;
        let record = self.substep(&mut taken, &mut end)?;
        self.run.plan = Some(Plan { end, intended, flickers, fixed: Some(taken), record });
        Ok(())
    }

    fn scale(&self) -> f64 {
        if self.options.finer { FINER } else { 1.0 }
    }

    fn choose_end(&mut self, needs: Needs) -> Result<When, RunError> {
        let emits = self.emits_within_steps();
        let (scale, model, Run { state, controller, grid, agenda, .. }) =
            (self.scale(), &*self.context.model, &mut self.run);
        let t = state.t;
        let named = model.world.step.map(|step| scale * step);
        let length = match named {
            Some(step) => step,
            None => {
                let Parts { dynamics, watches, kinks, traits, .. } = &mut self.parts;
                let (at, forces) = (Moment::of(model, state), &mut dynamics.forces);
                let stiff =
                    forces.shortest_step(&at, |rate, coarseness| step_control::stiff_step(state, rate, coarseness));
                let mut length = controller.propose(model, state, &forces.bulk, needs.step).min(stiff);
                let is_lax = || emits || watches.is_lax() || kinks.is_lax() || traits.opaque || !model.rates.is_empty();
                if traits.unbounded || (needs.step.is_infinite() && is_lax()) {
                    length = length.min(controller.wary_step(forces.bulk.coarseness, t));
                }
                (scale * length).min(self.longest)
            }
        };
        let end = match self.parts.solver.wide.plan(model, state, length.min(needs.limit), scale) {
            step if Some(step) == named => When { after: step, t: grid.0 + Period::new(step).times(grid.1 + 1) },
            length => When::after(t, length),
        };
        if end.t <= t {
            return Err(self.diagnose_blow_up());
        }
        let appointment = if emits { agenda.next_but_for_emitters() } else { agenda.next() };
        Ok(if end.t + SLIVER * end.after >= appointment { When::at(t, appointment) } else { end })
    }

    fn step_context(&self, length: f64, partial: bool) -> StepContext {
        StepContext {
            length,
            lead: if self.context.model.world.integrator == Integrator::Euler { 1.0 } else { 0.5 },
            partial,
        }
    }

    /// Steps the state itself, which saves a copy of it, and leaves no plan.
    fn fuse_in_place(&mut self, end: When) -> Result<(), RunError> {
        let context = self.step_context(end.after, false);
        if !fused::step(&self.context.model, &self.parts.dynamics, &mut self.run.state, context, end.t) {
            return Err(self.diagnose(None));
        }
        self.run.fresh = context.lead < 1.0;
        self.run.steps[1] += 1;
        self.count_step(end);
        self.run.now = end.t;
        self.settle(Vec::new()).map(drop)
    }

    /// Takes the step, and again shorter for as long as the solver or the forces ask for that.
    fn take_until_accepted(&mut self, end: &mut When) -> Result<Box<Taken>, RunError> {
        for _ in 0..MOST_RETRIES {
            let shorter = match self.take(*end, false)? {
                Ok(taken) => match self.review_step(&taken, end.after) {
                    Some(shorter) => shorter,
                    None => return Ok(taken),
                },
                Err(shorter) => shorter,
            };
            self.run.state.solver.counters.retries += 1;
            *end = When::after(self.run.state.t, shorter);
        }
        self.take_part(*end)
    }

    /// A shorter length, if the step should be taken again. The controller learns nothing from one that may have passed over a force,
    /// but for the first, which gives a motion that starts from rest its first speed.
    fn review_step(&mut self, taken: &Taken, length: f64) -> Option<f64> {
        if self.run.state.t == 0.0 {
            return self.review_rates(&taken.to, length).or_else(|| self.review_reach(taken, length));
        }
        self.review_reach(taken, length).or_else(|| self.review_rates(&taken.to, length))
    }

    /// A shorter length, if the step could have passed over something. A step that the scene names stays as it is, but in
    /// the finer run that checks it.
    fn review_reach(&mut self, Taken { to, kinks }: &Taken, length: f64) -> Option<f64> {
        let (scale, model, Run { state: from, controller, stalls, lookout, steps, .. }) =
            (self.scale(), &*self.context.model, &mut self.run);
        if model.world.step.is_some() && !self.options.finer {
            return None;
        }
        let Parts { dynamics, verlet_reach, reach_ahead, probe, .. } = &mut self.parts;
        let reach = verlet_reach.get_or_insert_with(|| Reach::new(model, &dynamics.forces, Test::Verlet));
        reach.set_aside(stalls);
        if reach.is_empty() {
            stalls.note(None);
            return None;
        }
        if model.world.step.is_some() {
            controller.note_scales(Scales::of(model, from, &dynamics.forces.bulk), length);
        }
        let ([speed, extent], start) = (controller.scales(), Moment::of(model, from));
        reach.set_scales(speed, extent);
        reach.suspects = (!dynamics.forces.bulk.is_empty() && !dynamics.shifts(model)).then(|| {
            let ahead = reach_ahead.get_or_insert_with(|| Reach::new(model, &dynamics.forces, Test::Ahead));
            ahead.set_scales(speed, extent);
            lookout.indices(&start, &dynamics.forces, ahead, length, probe)
        });
        let (chord, indices) = (Chord { from, to, kinks, length }, &reach.indices(&start, &dynamics.forces));
        let shortest = SHORTEST * from.t.max(length);
        let longest = reach.longest(
            &mut FixedTrack { model, dynamics, chord, indices, probe },
            indices,
            length,
            shortest,
            steps[1],
        );
        // A bound that nothing satisfies still passes a step too short to change a digit, until the controller tries a longer one.
        let is_stuck = longest <= shortest || (longest < length && controller.is_instant(longest, from.t));
        if (is_stuck || !controller.is_instant(longest, from.t)) && stalls.note(reach.failed.filter(|_| is_stuck)) {
            controller.restart(0.0, 0.0);
            return None;
        }
        (longest < length).then(|| {
            controller.shrink(longest / scale);
            lookout.reset();
            longest
        })
    }

    fn review_rates(&mut self, to: &State, length: f64) -> Option<f64> {
        let (scale, model, forces) = (self.scale(), &*self.context.model, &self.parts.dynamics.forces);
        if model.world.step.is_some() {
            return None;
        }
        let steady = forces.is_steady(model) && forces.driven.is_empty();
        self.run.controller.review(model, &forces.bulk, [&self.run.state, to], length, scale, steady)
    }

    /// Takes a part of a step that is already accepted.
    pub(super) fn take_part(&mut self, end: When) -> Result<Box<Taken>, RunError> {
        Ok(self.take(end, true)?.expect("the solver never cuts a partial step"))
    }

    /// One step from the state, or the length at which the solver wants it taken instead.
    fn take(&mut self, end: When, partial: bool) -> Result<Result<Box<Taken>, f64>, RunError> {
        let (context, precision) = (self.step_context(end.after, partial), self.run.stall_detection.precision());
        let (model, Parts { dynamics, solver, verlet, watches, reactions, .. }) =
            (&*self.context.model, &mut self.parts);
        let steady = dynamics.forces.is_steady(model) && model.rates.is_empty();
        let mut taken = verlet.copy(&mut self.run.state, &dynamics.forces.moving, steady);
        let (from, to) = (&self.run.state, &mut taken.to);
        if fused::applies(model, dynamics, from) && (context.lead < 1.0 || model.world.step.is_some()) {
            to.loads.clone_from(&from.loads);
            let is_finite = fused::step(model, dynamics, to, context, end.t);
            return if is_finite { Ok(Ok(taken)) } else { Err(self.diagnose(Some(to))) };
        }
        to.t = end.t;
        let outcome =
            Stepping { model, dynamics, from, context, reactions }.run(solver, &mut taken, |step, to, kinks| {
                steady || find_end_forces(step, verlet, watches, precision, to, kinks)
            });
        if let Err(Halt::Retry(shorter)) = outcome {
            verlet.recycle(taken);
            return Ok(Err(shorter));
        }
        let is_sound = |columns| is_finite(model, &taken.to, columns, &dynamics.forces.moving);
        if !(outcome.is_ok() && is_sound(Column::POSITION) && is_sound(Column::VELOCITY)) {
            return Err(self.diagnose(Some(&taken.to)));
        }
        taken.kinks.sort_by_key(|kink| kink.body);
        Ok(Ok(taken))
    }

    fn first_turn(&mut self, Taken { to, kinks }: &Taken, length: f64, precision: Precision) -> Option<f64> {
        let (model, from) = (&*self.context.model, &self.run.state);
        let Parts { dynamics, watches, kinks: cliffs, search, probe, .. } = &mut self.parts;
        let mut first = None;
        search.speed = self.run.controller.scales()[0];
        for watches in [watches, cliffs] {
            if watches.is_keen(model, from, precision) {
                let indices =
                    watches.seen(model, from).map_or_else(|| from.bodies.select(&Default::default()), <[_]>::to_vec);
                let mut track =
                    FixedTrack { model, dynamics, chord: Chord { from, to, kinks, length }, indices: &indices, probe };
                first = search.first_turn(watches, precision, &mut track, first.unwrap_or(length)).or(first);
            }
        }
        first
    }

    /// The state at a moment within a planned step, by taking that much of it.
    pub(super) fn retake(&mut self, plan: &Plan, when: When) -> Result<Box<Taken>, RunError> {
        let sliver = SLIVER * plan.intended;
        let mut near = match &plan.fixed {
            Some(taken) if when.after >= plan.end.after - sliver => taken.clone(),
            _ if when.after <= sliver => Box::new(Taken { to: self.run.state.clone(), kinks: Vec::new() }),
            _ => return self.take_part(when),
        };
        near.to.t = when.t;
        Ok(near)
    }

    pub(super) fn commit_fixed(&mut self, mut plan: Plan, when: When) -> Result<(), RunError> {
        if self.corners.is_some() {
            self.report_kinks(&plan, when.after);
        }
        let mut taken = match plan.fixed.take_if(|_| when.t == plan.end.t) {
            Some(taken) => taken,
            None => self.retake(&plan, when)?,
        };
        let model = &*self.context.model;
        let keeps_none = model.world.integrator == Integrator::Euler && model.world.step.is_some();
        self.run.fresh = !(keeps_none && fused::applies(model, &self.parts.dynamics, &self.run.state));
        std::mem::swap(&mut self.run.state, &mut taken.to);
        self.count_step(when);
        if !self.parts.cliffs.is_empty() {
            self.cross_cliffs(&taken.to);
        }
        self.parts.verlet.recycle(taken);
        plan.record.map_or(Ok(()), |record| self.commit_record(&record, when))
    }

    /// Keeps the clock on whole multiples of a given step, until something cuts one short.
    fn count_step(&mut self, end: When) {
        let is_whole = self.context.model.world.step.is_some_and(|step| end.after == self.scale() * step);
        self.run.grid = if is_whole { (self.run.grid.0, self.run.grid.1 + 1) } else { (end.t, 0) };
    }
}

/// Works out the forces at a step's end, and returns whether they are finite. Beyond the edge of its region a force need
/// not be a number, so a second try brings every `where` up to date.
fn find_end_forces(
    step: &mut Stepping,
    verlet: &mut Verlet,
    watches: &mut Watches,
    precision: Precision,
    to: &mut State,
    kinks: &[Kink],
) -> bool {
    [Some(precision), None].into_iter().any(|precision| {
        watches.update_unsearched_regions(step.model, to, precision);
        verlet.evaluate_end(step, to, kinks);
        is_finite(step.model, to, Column::ACCELERATION, &step.dynamics.forces.moving) && has_finite_torques(to)
    })
}

pub(super) fn has_finite_torques(state: &State) -> bool {
    state.loads.spin_up.iter().all(|rate| rate.is_finite())
}

pub(super) fn is_finite(model: &Model, state: &State, columns: [Column; 3], indices: &BodyRanges) -> bool {
    let is_finite = |&column| indices.iter().all(|indices| all_finite(&state.bodies.column(column)[indices.clone()]));
    columns[..model.world.dimensions].iter().all(is_finite)
}
