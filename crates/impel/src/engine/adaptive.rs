//! Adaptive steps, and when to give them up.

use super::sample::AdaptiveTrack;
use super::{Engine, Parts, Plan, Run, TINY};
use crate::constraint::Needs;
use crate::error::RunError;
use crate::events::Precision;
use crate::integrate::adaptive::{Curves, Equations, When};
use crate::integrate::pace::Scales;
use crate::integrate::radau::{Bounds, DEFAULT_TOLERANCE, Report};
use crate::model::Integrator;
use crate::state::Moment;

/// The first step, as a share of the time that the motion seems to take.
const FIRST: f64 = 0.1;
/// The longest first step where something depends on the time, in the scene's unit. Nothing tells how fast.
const FIRST_BLIND: f64 = 0.01;
/// Where a force may stir unannounced, a step is at most this share of the time so far.
const WARY: f64 = 0.25;
/// The shortest step, in roundings of the clock.
const SHORTEST: f64 = 4.0 * f64::EPSILON;
/// A finer run's tolerance, which about halves its steps.
const FINER: f64 = 1.0 / 16384.0;

/// A rough step counts as this many smooth ones, unless it is longer than this share of the longest.
const STRAIN: (u32, f64) = (8, 1e-4);
/// What a noisy step counts as, and the share of the longest from which a smooth one shows that all is well.
const NOISE_STRAIN: u32 = 4;
const HALE: f64 = 0.01;
/// The strain, beyond two for each body, at which a force is taken to flip without end.
const MOST_STRAIN: u32 = 256;
/// How many tiny steps in a row, beyond two for each body, rules may fire in.
const MOST_RESTLESS: u32 = 1000;
/// Drag is looked at once in this many steps, and is stiff once it has held them down this many times in a row.
const STIFF: (u64, u32) = (32, 16);
/// A step in which the speed changes by less than this share is much shorter than the motion needs.
const IDLE: f64 = 1e-3;
/// How many fixed steps pass before the adaptive stepper is tried again. It doubles each time.
const FIRST_LEAVE: u64 = 4096;
/// A force has blown up if it has grown this many times over, and an unresolved step changes the speed by this share.
const BLOW_UP: (f64, f64) = (1e4, 1e-4);

/// What tells whether the stepping gets anywhere.
#[derive(Clone, Debug, Default)]
pub struct Health {
    /// The length of the next adaptive step; zero before the first.
    next: f64,
    first: f64,
    longest: f64,
    top_speed: f64,
    /// The acceleration when it last began to grow, and the largest since.
    growth: [f64; 2],
    strain: u32,
    restless: u32,
    stiff: u32,
    /// For how many more steps Verlet stands in, and how often it has had to.
    leave: u64,
    leaves: u32,
    /// What still ends a step meanwhile.
    precision: Option<Precision>,
}

impl Health {
    pub fn is_well(&self) -> bool {
        self.leave == 0
    }

    /// Which conditions end a fixed step.
    pub fn precision(&self) -> Precision {
        self.precision.filter(|_| !self.is_well()).unwrap_or(Precision::Regions)
    }

    /// Gives the adaptive stepper another chance, since the scene has changed.
    pub fn recover(&mut self) {
        (self.leave, self.leaves) = (0, 0);
    }
}

impl Run {
    /// Hands over to fixed steps for a while, or makes them less exacting.
    fn fall_back(&mut self, precision: Precision) {
        let health = &mut self.health;
        (health.leave, health.precision) = (FIRST_LEAVE << health.leaves.min(32), Some(precision));
        (health.leaves, health.strain, health.stiff, health.next) = (health.leaves + 1, 0, 0, health.longest);
        self.pace.restart(health.top_speed, health.first / FIRST);
    }
}

impl Engine {
    pub(super) fn plan_adaptive(&mut self, needs: Needs) -> Result<(), RunError> {
        let (t, appointment) = (self.run.state.t, self.run.agenda.next());
        let bounds = self.bounds(needs, appointment);
        let (model, Run { state, radau, warm, .. }) = (&*self.lens.model, &mut self.run);
        let Parts { dynamics, layout, stage, .. } = &mut self.parts;
        if !*warm || layout.is_posed() {
            layout.fit(model, dynamics, state, stage);
            layout.gather(model, dynamics, state, stage);
            radau.load(stage);
        }
        if !std::mem::replace(warm, true) {
            radau.forget();
        }
        radau.zero_from(layout.work);
        let shape = layout.shape.clone();
        let report = radau.plan(&mut Equations { model, dynamics, layout, from: state }, &shape, stage, bounds);
        let Some(report) = report else { return Err(self.diagnose(None)) };

        let length = self.run.radau.length;
        self.review(report, length == appointment - t)?;
        let (event, turns) = self.first_event(length);
        let end = match event {
            Some(after) if after < length => When::after(t, after),
            _ if length == appointment - t => When { after: length, t: appointment },
            _ => When::after(t, length),
        };
        let health = &mut self.run.health;
        if end.after < length || self.parts.search.was_busy() {
            let ample = if end.after > TINY * length { (4.0 * end.after).clamp(0.5 * length, length) } else { length };
            health.next = health.next.min(ample);
        }
        let each = end.after * self.run.state.bodies.len() as f64;
        let flickers = turns && each < IDLE * health.longest && each * report.acceleration < IDLE * health.top_speed;
        let end = When { t: end.t.min(appointment), ..end };
        self.run.plan = Some(Plan { end, intended: length, flickers, fixed: None });
        Ok(())
    }

    fn bounds(&mut self, needs: Needs, appointment: f64) -> Bounds {
        let (model, Run { state, health, .. }, parts) = (&*self.lens.model, &mut self.run, &mut self.parts);
        if health.next == 0.0 {
            let blind = parts.watches.reads_time() || parts.traits.clocked;
            health.first = (FIRST * Scales::of(model, state).time()).min(if blind { FIRST_BLIND } else { f64::MAX });
            (health.next, health.longest) = (health.first, health.first);
        }
        let t = state.t;
        let wary = if parts.traits.may_stir { health.first.max(WARY * t) } else { f64::INFINITY };
        let shortest = SHORTEST * t.max(health.first * f64::EPSILON.sqrt());
        // A long step would put every node beyond the reach of a pair that is just meeting.
        let meeting = parts.traits.cut_off.then(|| parts.dynamics.forces.stiffness_rate(&Moment::of(model, state)));
        let wary = meeting.map_or(wary, |rate| wary.min(rate.recip()));
        let length = health.next.min(wary).min(needs.limit).max(shortest);
        let length = if t + 1.01 * length >= appointment { appointment - t } else { (t + length) - t };
        let tolerance =
            model.world.tolerance.unwrap_or(DEFAULT_TOLERANCE) * if self.options.finer { FINER } else { 1.0 };
        Bounds { tolerance, length, shortest: (t + shortest) - t, t, clocked: parts.traits.clocked }
    }

    /// When the first impact happens on the planned polynomials, a pair crosses its cutoff, or a condition turns, and whether it is the latter.
    fn first_event(&mut self, length: f64) -> (Option<f64>, bool) {
        let (model, Run { state: from, radau, .. }) = (&*self.lens.model, &self.run);
        let Parts { dynamics, layout, stage, solver, watches, search, traits, .. } = &mut self.parts;
        let curves = Curves { radau, shape: &layout.shape, from };
        let impact = dynamics.solid.then(|| solver.first_impact(model, from, &curves)).flatten();
        let edge = traits.cut_off.then(|| dynamics.forces.first_edge(&Moment::of(model, from), &curves));
        let impact = impact.into_iter().chain(edge.flatten()).reduce(f64::min);
        let reach = impact.unwrap_or(length);
        if reach == 0.0 || !watches.is_keen(model, from, Precision::Everything) {
            return (impact, false);
        }
        let mut track = AdaptiveTrack { model, dynamics, layout, stage, radau, from };
        let turn = search.first_turn(watches, Precision::Everything, &mut track, from.t, reach);
        (turn.or(impact), turn.is_some())
    }

    /// Looks for the signs of a force that blows up, flips or is stiff.
    fn review(&mut self, report: Report, was_shortened: bool) -> Result<(), RunError> {
        let (length, speed) = (self.run.radau.length, self.run.radau.speed(&self.parts.layout.shape));
        let (health, acceleration) = (&mut self.run.health, report.acceleration);
        health.top_speed = health.top_speed.max(speed);
        health.next =
            if was_shortened && report.next >= 2.0 * length { health.next.max(report.next) } else { report.next };
        if report.rough {
            let [calm, peak] = health.growth;
            if peak > BLOW_UP.0 * calm && acceleration * length > BLOW_UP.1 * speed && speed >= 0.5 * health.top_speed {
                return Err(self.diagnose_blow_up());
            }
            health.strain += if length < STRAIN.1 * health.longest { STRAIN.0 } else { 0 };
        } else {
            let [calm, peak] = health.growth;
            let grows = calm > 0.0 && acceleration >= 0.5 * peak;
            health.growth = if grows { [calm, peak.max(acceleration)] } else { [acceleration; 2] };
            health.longest = health.longest.max(length);
            if report.noisy {
                health.strain += NOISE_STRAIN;
            } else if length > HALE * health.longest {
                health.strain /= 2;
            }
        }
        if (self.run.steps[0] + 1).is_multiple_of(STIFF.0) && self.lens.model.world.integrator == Integrator::Auto {
            let (at, mut rate) = (Moment::of(&self.lens.model, &self.run.state), 0.0f64);
            self.parts.dynamics.forces.resistances(&at, |_, row, drag| rate = rate.max(drag.rate(at.velocity_of(row))));
            let held_down = rate * length > 0.25 && acceleration * length < IDLE * health.top_speed;
            health.stiff = if held_down { health.stiff + 1 } else { 0 };
        }
        Ok(())
    }

    pub(super) fn commit_adaptive(&mut self, when: When, is_event: bool) {
        let (model, Run { state, radau, .. }) = (&*self.lens.model, &mut self.run);
        let Parts { dynamics, layout, stage, .. } = &mut self.parts;
        radau.read(when.after, stage);
        layout.scatter(model, dynamics, state, stage.flat(), when);
        radau.advance(when.after);
        self.run.fresh &= dynamics.forces.is_steady(model) && model.rates.is_empty();
        self.run.warm &= !is_event;
        self.run.grid = (when.t, 0);
    }

    /// Sees that time goes on, after a step that set off these rules.
    pub(super) fn mind_progress(&mut self, is_tiny: bool, flickers: bool, fired: &[usize]) -> Result<(), RunError> {
        let (allowance, health) = (2 * self.run.state.bodies.len() as u32, &mut self.run.health);
        health.leave = health.leave.saturating_sub(1);
        if !(is_tiny || (flickers && fired.is_empty())) {
            (health.restless, health.strain) = (0, health.strain.saturating_sub(1));
        } else if fired.is_empty() {
            health.strain += 2;
        } else {
            health.restless += 1;
        }
        if health.restless > MOST_RESTLESS + allowance {
            return Err(self.endless(fired));
        }
        if health.strain > MOST_STRAIN + STRAIN.0 * allowance {
            let precision =
                if health.precision() == Precision::Regions { Precision::Rules } else { Precision::Nothing };
            self.run.fall_back(precision);
        } else if health.stiff >= STIFF.1 {
            self.run.fall_back(Precision::Regions);
        }
        Ok(())
    }
}
