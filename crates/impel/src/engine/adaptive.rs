//! Adaptive steps, and when to give them up.

use super::guard::{Found, Guard};
use super::sample::AdaptiveTrack;
use super::{Engine, Parts, Plan, Run, TINY};
use crate::error::RunError;
use crate::events::Precision;
use crate::forces::Cause;
use crate::integrate::adaptive::{Curves, Equations, When};
use crate::integrate::radau::{Bounds, DEFAULT_TOLERANCE, Report};
use crate::integrate::reach::{Reach, Test};
use crate::integrate::step_control::Scales;
use crate::model::ForceKind;
use crate::solver::Needs;
use crate::state::{Moment, State};

/// The first step, as a share of the time that the motion seems to take.
const FIRST: f64 = 0.1;
/// The longest first step where something depends on the time, in the scene's unit. Nothing tells how fast.
const FIRST_BLIND: f64 = 0.01;
/// Where a force written in Rust may stir unannounced, a step is at most this share of the time so far.
const WARY: f64 = 0.25;
/// The shortest step, in roundings of the clock.
pub const SHORTEST: f64 = 4.0 * f64::EPSILON;
/// A finer run's tolerance, which about halves its steps.
const FINER: f64 = 1.0 / 16384.0;

/// A rough step counts as this many smooth ones…
const ROUGH_STRAIN: u32 = 8;
/// …unless it is longer than this share of the longest.
const ROUGH_SHARE: f64 = 1e-4;
/// What a noisy step counts as, and the share of the longest from which a smooth one shows that all is well.
const NOISE_STRAIN: u32 = 4;
const HALE: f64 = 0.01;
/// A force has not faded while it is above this share of its highest.
const UNFADED: f64 = 0.1;
/// A step that bends a path by less than this share of the positions' size has only stirred their last digits.
const RESTING: f64 = 1e-11;
/// The strain, beyond two for each body, at which a force is taken to flip without end.
const MOST_STRAIN: u32 = 256;
/// How many tiny steps in a row, beyond two for each body, rules may fire in.
const MOST_RESTLESS: u32 = 1000;
/// A step in which the speed changes by less than this share is much shorter than the motion needs.
const IDLE: f64 = 1e-3;
/// How many fixed steps pass before the adaptive stepper is tried again. It doubles each time.
const FIRST_LEAVE: u64 = 4096;
/// A force has blown up if it has grown this many times over…
const BLOW_UP_GROWTH: f64 = 1e4;
/// …and an unresolved step changes the speed by this share.
const BLOW_UP_SPEED: f64 = 1e-4;
/// The pole that makes a step rough lies within this many of its lengths.
const NEAR_POLE: f64 = 8.0;

/// What tells whether the stepping gets anywhere.
#[derive(Clone, Copy, Debug, Default)]
pub struct StallDetection {
    /// The length of the next adaptive step; zero before the first.
    next: f64,
    first: f64,
    longest: f64,
    top_speed: f64,
    /// Of the last step.
    acceleration: f64,
    top_acceleration: f64,
    /// The acceleration when it last began to grow, and the largest since.
    growth: [f64; 2],
    strain: u32,
    restless: u32,
    /// For how many more steps Verlet stands in, and how often it has had to.
    leave: u64,
    leaves: u32,
    /// What still ends a step meanwhile.
    precision: Option<Precision>,
}

impl StallDetection {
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
        let stall_detection = &mut self.stall_detection;
        (stall_detection.leave, stall_detection.precision) =
            (FIRST_LEAVE << stall_detection.leaves.min(32), Some(precision));
        (stall_detection.leaves, stall_detection.strain, stall_detection.next) =
            (stall_detection.leaves + 1, 0, stall_detection.longest);
        self.controller.restart(stall_detection.top_speed, stall_detection.first / FIRST);
    }
}

impl Engine {
    pub(super) fn plan_adaptive(&mut self, needs: Needs) -> Result<(), RunError> {
        let (t, appointment) = (self.run.state.t, self.run.agenda.next());
        let bounds = self.bounds(needs, appointment);
        let (report, found) = self.solve_adaptive(bounds)?;
        let length = self.run.radau.length;
        self.review(report, length == appointment - t || found.aims > 0)?;
        let (event, turns) = self.first_event(found.kink, length);
        let end = match event {
            Some(after) if after < length => When::after(t, after),
            _ if length == appointment - t => When { after: length, t: appointment },
            _ => When::after(t, length),
        };
        let met_kink = found.aims > 0 && (found.kink.is_some() || length <= bounds.shortest);
        let intended = if met_kink { bounds.length } else { length };
        self.run.stalls.note(found.stalled);
        let stall_detection = &mut self.run.stall_detection;
        if end.after < length || found.aims > 0 || found.was_busy || self.parts.search.was_busy() {
            let tried = if found.aims > 0 { bounds.length } else { length };
            let ample = if end.after > TINY * tried { (4.0 * end.after).clamp(0.5 * tried, tried) } else { tried };
            stall_detection.next = stall_detection.next.min(ample);
        }
        let each = end.after * self.run.state.bodies.len() as f64;
        let (is_brief, acceleration) = (each < IDLE * stall_detection.longest, report.acceleration);
        // A body that rests on an edge never gains a speed to be measured against, and moves by mere round-off.
        let rests = || {
            let extent = self.run.radau.extent(&self.parts.layout.shape);
            acceleration > UNFADED * stall_detection.top_acceleration
                && acceleration * end.after * end.after < RESTING * extent
        };
        let flickers = turns && is_brief && (each * acceleration < IDLE * stall_detection.top_speed || rests());
        // A switch that was aimed at and then lost in round-off is one that something slides along.
        let slides = found.kink.is_none() && each * acceleration <= IDLE * stall_detection.top_speed;
        if found.aims > 0 && self.parts.kinks.jumps() && is_brief && (slides || rests()) {
            stall_detection.strain += ROUGH_STRAIN;
        }
        if !(report.rough || report.noisy) && end.after > HALE * stall_detection.longest {
            stall_detection.strain /= 2;
        }
        let end = When { t: end.t.min(appointment), ..end };
        self.run.plan = Some(Plan { end, intended, flickers, fixed: None, record: None });
        Ok(())
    }

    /// Finds the polynomials of the next step.
    #[inline]
    fn solve_adaptive(&mut self, bounds: Bounds) -> Result<(Report, Found), RunError> {
        let (model, Run { state, radau, warm, stall_detection, stalls, .. }) = (&*self.context.model, &mut self.run);
        let Parts { dynamics, layout, stage, kinks, search, adaptive_reach, .. } = &mut self.parts;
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
        stall_detection.top_speed = stall_detection.top_speed.max(radau.speed(&shape));
        let reach = adaptive_reach.get_or_insert_with(|| Reach::new(model, &dynamics.forces, Test::Adaptive));
        reach.set_scales(stall_detection.top_speed, 0.0);
        search.speed = stall_detection.top_speed;
        reach.set_aside(stalls);
        let equations = Equations { model, dynamics, layout, from: state };
        let mut guard = Guard { equations, kinks, search, reach, shortest: bounds.shortest, found: Found::default() };
        match (radau.plan(&mut guard, &shape, stage, bounds), guard.found) {
            (Some(report), found) => Ok((report, found)),
            (None, _) => Err(self.diagnose(None)),
        }
    }

    fn bounds(&mut self, needs: Needs, appointment: f64) -> Bounds {
        let (model, Run { state, stall_detection, .. }, parts) = (&*self.context.model, &mut self.run, &mut self.parts);
        if stall_detection.next == 0.0 {
            let blind = parts.watches.reads_time() || parts.traits.clocked;
            stall_detection.first = (FIRST * Scales::of(model, state, &parts.dynamics.forces.bulk).time())
                .min(if blind { FIRST_BLIND } else { f64::MAX });
            (stall_detection.next, stall_detection.longest) = (stall_detection.first, stall_detection.first);
        }
        let t = state.t;
        let wary = if parts.traits.opaque { stall_detection.first.max(WARY * t) } else { f64::INFINITY };
        let shortest = SHORTEST * t.max(stall_detection.first.min(1.0) * f64::EPSILON.sqrt());
        let passing = parts.traits.passing.then(|| parts.dynamics.forces.passing_rate(&Moment::of(model, state)));
        let wary = passing.map_or(wary, |rate| wary.min(rate.recip()));
        let length = stall_detection.next.min(wary).min(needs.limit).min(self.longest).max(shortest);
        let length = if t + 1.01 * length >= appointment { appointment - t } else { (t + length) - t };
        let tolerance =
            model.world.tolerance.unwrap_or(DEFAULT_TOLERANCE) * if self.options.finer { FINER } else { 1.0 };
        Bounds { tolerance, length, shortest: (t + shortest) - t, t, clocked: parts.traits.clocked }
    }

    /// When the planned polynomials meet their kink, an impact or a cutoff, or a condition turns, and whether a force may jump
    /// or a rule act there.
    fn first_event(&mut self, kink: Option<f64>, length: f64) -> (Option<f64>, bool) {
        let (model, Run { state: from, radau, .. }) = (&*self.context.model, &self.run);
        let Parts { dynamics, layout, stage, solver, watches, kinks, search, traits, .. } = &mut self.parts;
        let curves = Curves { radau, layout, from };
        let impact = dynamics.solid.then(|| solver.first_impact(model, from, &curves)).flatten();
        let edge = traits.cut_off.then(|| dynamics.forces.first_edge(&Moment::of(model, from), &curves));
        let first = impact.into_iter().chain(edge.flatten()).chain(kink).reduce(f64::min);
        let (reach, jumps) = (first.unwrap_or(length), kink.is_some() && first == kink && kinks.jumps());
        if reach == 0.0 || !watches.is_keen(model, from, Precision::Everything) {
            search.rest();
            return (first, jumps);
        }
        let mut track = AdaptiveTrack { model, dynamics, layout, stage, radau, from };
        let turn = search.first_turn(watches, Precision::Everything, &mut track, reach);
        (turn.or(first), turn.is_some() || jumps)
    }

    /// Whether no force, path or rate has a pole nearby, however fast the acceleration has grown.
    #[cold]
    fn has_no_pole(&mut self) -> bool {
        let (model, forces, state) = (&*self.context.model, &mut self.parts.dynamics.forces, &self.run.state);
        let (mut reach, length) = (Reach::new(model, forces, Test::NoPole), self.run.radau.length);
        let may_be_unbounded = match forces.strongest(&Moment::of(model, state)) {
            Some((cause @ Cause::Force(place), ..)) => match model.forces.get(place).map(|force| &force.kind) {
                None | Some(ForceKind::Gravitation(_)) => true,
                // A polynomial has no pole, but can drive its body to infinity in a finite time.
                Some(_) => !reach.covers(forces, cause) && length < TINY * TINY * state.t,
            },
            _ => false,
        };
        let all = 0..state.bodies.len();
        !may_be_unbounded && reach.passes(&mut self.adaptive_track(), std::slice::from_ref(&all), NEAR_POLE * length, 0)
    }

    /// Looks for the signs of a force that blows up or flips.
    fn review(&mut self, report: Report, was_shortened: bool) -> Result<(), RunError> {
        let (length, speed) = (self.run.radau.length, self.run.radau.speed(&self.parts.layout.shape));
        let (StallDetection { growth: [calm, peak], top_speed, .. }, acceleration) =
            (self.run.stall_detection, report.acceleration);
        let runs_away =
            peak > BLOW_UP_GROWTH * calm && acceleration * length > BLOW_UP_SPEED * speed && speed >= 0.5 * top_speed;
        if report.rough && runs_away && !self.has_no_pole() {
            return Err(self.diagnose_blow_up());
        }
        let stall_detection = &mut self.run.stall_detection;
        stall_detection.next = if was_shortened && report.next >= 2.0 * length {
            stall_detection.next.max(report.next)
        } else {
            report.next
        };
        let before = std::mem::replace(&mut stall_detection.acceleration, acceleration);
        stall_detection.top_acceleration = stall_detection.top_acceleration.max(acceleration);
        // A body that settles on the tip of a cone swings ever faster about it, under a force that never fades.
        let trembles = speed < IDLE * top_speed && acceleration > UNFADED * stall_detection.top_acceleration;
        stall_detection.strain += if trembles && length < HALE * stall_detection.longest { NOISE_STRAIN } else { 0 };
        if report.rough {
            // A tail that is lost in the round-off of the positions is rough too, but a force that flips keeps its size.
            let is_steady = (0.5 * before..=2.0 * before).contains(&acceleration);
            stall_detection.strain +=
                if is_steady && length < ROUGH_SHARE * stall_detection.longest { ROUGH_STRAIN } else { 0 };
        } else {
            let grows = calm > 0.0 && acceleration >= 0.5 * peak;
            stall_detection.growth = if grows { [calm, peak.max(acceleration)] } else { [acceleration; 2] };
            stall_detection.longest = stall_detection.longest.max(length);
            stall_detection.strain += if report.noisy { NOISE_STRAIN } else { 0 };
        }
        Ok(())
    }

    pub(super) fn commit_adaptive(&mut self, plan: &Plan, when: When, is_event: bool) {
        let (model, Run { state, radau, stall_detection, .. }) = (&*self.context.model, &mut self.run);
        let Parts { dynamics, layout, stage, cliffs, .. } = &mut self.parts;
        let from = (!cliffs.is_empty()).then(|| state.clone());
        radau.read(when.after, stage);
        layout.scatter(model, dynamics, state, stage.flat(), when);
        radau.advance(when.after);
        if when.t < plan.end.t {
            // A step that an input cuts short has shown no need for a longer one.
            stall_detection.next = stall_detection.next.min(plan.intended.max(4.0 * when.after));
        }
        self.run.fresh &= dynamics.forces.is_steady(model) && model.rates.is_empty();
        self.run.warm &= !is_event;
        self.run.looked = false;
        self.run.grid = (when.t, 0);
        if is_event && self.options.ledger && !model.drives.is_empty() && self.parts.kinks.jumps() {
            self.enter_leaps(when);
        }
        from.inspect(|from| self.cross_cliffs(from));
    }

    /// Enters the energy that a `path` has added if it has just jumped, by how much less there was an instant ago.
    fn enter_leaps(&mut self, when: When) {
        let (model, dynamics, state) = (&*self.context.model, &mut self.parts.dynamics, &mut self.run.state);
        let mut before = State { t: when.t - 2.0 * SHORTEST * when.t, ..state.clone() };
        dynamics.drives.pose(model, &mut before, when.t - when.after);
        let [before, now] = [&before, &*state].map(|state| dynamics.forces.potential(&Moment::of(model, state)));
        state.work.drives += now - before;
    }

    /// Sees that time goes on, after a step that set off these rules.
    pub(super) fn mind_progress(&mut self, is_tiny: bool, flickers: bool, fired: &[usize]) -> Result<(), RunError> {
        let (allowance, stall_detection) = (2 * self.run.state.bodies.len() as u32, &mut self.run.stall_detection);
        stall_detection.leave = stall_detection.leave.saturating_sub(1);
        if !(is_tiny || (flickers && fired.is_empty())) {
            (stall_detection.restless, stall_detection.strain) = (0, stall_detection.strain.saturating_sub(1));
        } else if fired.is_empty() {
            stall_detection.strain += 2;
        } else {
            stall_detection.restless += 1;
        }
        if stall_detection.restless > MOST_RESTLESS + allowance {
            return Err(self.endless(fired));
        }
        if stall_detection.strain > MOST_STRAIN + ROUGH_STRAIN * allowance {
            let precision =
                if stall_detection.precision() == Precision::Regions { Precision::Rules } else { Precision::Nothing };
            self.run.fall_back(precision);
        }
        Ok(())
    }
}
