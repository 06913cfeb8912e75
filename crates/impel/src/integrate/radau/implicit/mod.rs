//! Steps for stiff motion, and when to take them.
//!
//! The sweeps converge only on steps shorter than the fastest decay, however long ago that died away. Collocation at the
//! right-hand Radau nodes is L-stable, and Newton's method solves it at any step (Hairer and Wanner, Solving Ordinary
//! Differential Equations II, IV.5 and IV.8). It has the same order and fills the same polynomials.
//!
//! Now and then, explicit steps that damping may be holding down are followed by the trial of one long implicit step. If
//! that is accurate, implicit steps go on for as long as they are long enough to repay their price.

mod jacobian;
mod modes;
mod newton;
mod pattern;
mod skyline;

use glam::DVec4;
use jacobian::{Jacobian, NUDGE, SMALLEST, difference};
use newton::{Newton, Problem, scatter};
pub use pattern::Coupling;
use pattern::Pattern;

use super::polynomial::Block;
use super::{Bounds, GROWTH, LANES, REJECTION, Radau, Report, Shape, Stage, System, control, controlled, largest};

/// The explicit steps before the first look for stiffness, and the most between two looks.
const FIRST_WAIT: u32 = 24;
const LONGEST_WAIT: f64 = 256.0;
/// A run of rough or noisy steps is soon given up to Verlet, so there is a look after every so many of them.
const RAGGED: u32 = 6;
/// A step is worth a trial if damping takes at least this share off a velocity in it…
const DAMPED: f64 = 0.005;
/// …while no body's velocity changes by more than this share of the highest speed so far, or the step is
/// mere noise.
const IDLE: f64 = 0.02;
/// A trial is this many times as long as the explicit steps that it costs.
const LEAP: f64 = 4.0;
/// The sweeps are the cheaper on a step shorter than this share of the fastest rate's time, for each unit of price.
const SWEEPABLE: f64 = 0.25;
/// A step that took more Newton iterations than this does not grow…
const ITERATIONS_TO_GROW: usize = 8;
/// …and after this many it shrinks.
const ITERATIONS_TO_SHRINK: usize = 13;
/// The last coefficient's round-off, over that of the accelerations at the nodes.
const AMPLIFICATION: f64 = 2e4;
/// A velocity that is off the slow motion by δ shows in the last coefficient as this times δ/h, which is 8/π(0).
const OFFSET: f64 = 51480.0;
/// The δ that is let pass, since the step damps it: as a multiple of the tolerance times the speed, as a cut step leaves
/// it, and after noisy explicit steps as a share of the position for each such step.
const CUT: f64 = 100.0;
const UNSETTLED: f64 = 4.0 * f64::EPSILON;

#[derive(Clone, Copy, Debug, Default, PartialEq)]
enum Mode {
    #[default]
    Explicit,
    /// The next step is a trial, and if that fails an explicit one of length `fallback`. The explicit steps have left the
    /// velocities uncertain by `unsettled` times the positions.
    Trial {
        fallback: f64,
        unsettled: f64,
    },
    Implicit,
}

/// What the choice between explicit and implicit steps remembers.
#[derive(Clone, Debug, Default)]
pub struct Stiffness {
    mode: Mode,
    /// The explicit steps since the last look, and the rough or noisy ones among them.
    waited: u32,
    ragged: u32,
    /// How many more steps than at first come before the next look.
    patience: u32,
    top_speed: f64,
    /// By component: its largest position, or a first-order variable's largest value, at any look or implicit step.
    farthest: Vec<f64>,
}

impl Stiffness {
    #[inline]
    pub fn is_explicit(&self) -> bool {
        self.mode == Mode::Explicit
    }

    fn note_extents(&mut self, shape: &Shape, blocks: &[Block]) {
        let blocks = &blocks[..controlled(shape)];
        if self.farthest.len() != LANES * blocks.len() {
            self.farthest = vec![0.0; LANES * blocks.len()];
        }
        let value = |(place, block): (usize, &Block)| {
            if shape.motion().contains(&place) { block.position } else { block.velocity }.abs().to_array()
        };
        let values = blocks.iter().enumerate().flat_map(value);
        self.farthest.iter_mut().zip(values).for_each(|(farthest, value)| *farthest = farthest.max(value));
        self.top_speed = self.top_speed.max(largest(&blocks[shape.motion()], |block| block.velocity));
    }

    /// Waits longer for the next look, since this one found nothing to gain at this price.
    fn back_off(&mut self, price: f64) {
        self.patience = (self.patience + self.patience / 2 + FIRST_WAIT / 2).min((LONGEST_WAIT * price) as u32);
    }
}

/// Working memory.
#[derive(Debug, Default)]
pub struct Implicit {
    /// None until this step's Jacobian has been measured.
    pattern: Option<Pattern>,
    jacobian: Jacobian,
    newton: Newton,
    /// By block: the acceleration at the step's start as the last polynomial foresaw it, and as the system gives it.
    foreseen: Vec<DVec4>,
    actual: Vec<DVec4>,
}

/// How an implicit step went.
pub enum Attempt {
    /// None if it did not converge.
    Solved(Option<Report>),
    /// The sweeps are to take the step instead, and at most this long.
    Declined(f64),
}

impl Radau {
    /// Makes ready for a step's attempts, before the accelerations at its start are found.
    #[cold]
    pub(super) fn open_implicit(&self, stage: &mut Stage) {
        stage.implicit.pattern = None;
        stage.implicit.foreseen = self.blocks.iter().map(|block| block.terms[0]).collect();
    }

    /// One attempt at a step, by Newton's method.
    #[inline(never)]
    pub(super) fn attempt_implicit(
        &mut self,
        system: &mut impl System,
        shape: &Shape,
        stage: &mut Stage,
        length: f64,
        bounds: Bounds,
    ) -> Attempt {
        let mut implicit = std::mem::take(&mut stage.implicit);
        let is_first = implicit.pattern.is_none();
        if is_first {
            self.linearize(system, shape, stage, &mut implicit, length);
        }
        let price = implicit.pattern.as_ref().map_or(1.0, |pattern| pattern.price);
        let repays = |length: f64| length * implicit.jacobian.rate > SWEEPABLE * price;
        let (is_worth, is_sliver) = (repays(length), is_first && self.length.is_finite() && repays(self.length));
        let attempt = match self.stiffness.mode {
            Mode::Trial { fallback, .. } => {
                let mut trial = Self { length: f64::INFINITY, ..self.clone() };
                let report = is_worth.then(|| trial.collocate(system, shape, &mut implicit, length, bounds)).flatten();
                if report.is_some_and(|report| report.next >= REJECTION * length) {
                    *self = trial;
                    (self.stiffness.mode, self.stiffness.patience) = (Mode::Implicit, 0);
                    Attempt::Solved(report)
                } else {
                    self.stiffness.mode = Mode::Explicit;
                    self.stiffness.back_off(price);
                    Attempt::Declined(fallback)
                }
            }
            // A step that an appointment cuts short says nothing of those after it.
            _ if is_worth || is_sliver => Attempt::Solved(self.collocate(system, shape, &mut implicit, length, bounds)),
            _ => {
                self.stiffness.mode = Mode::Explicit;
                self.start_from(&implicit.actual);
                Attempt::Declined(length)
            }
        };
        stage.implicit = implicit;
        attempt
    }

    /// Measures the Jacobian at the step's start, where the stage is.
    fn linearize(
        &mut self,
        system: &mut impl System,
        shape: &Shape,
        stage: &Stage,
        implicit: &mut Implicit,
        length: f64,
    ) {
        self.stiffness.note_extents(shape, &self.blocks);
        implicit.actual = self.blocks.iter().map(|block| block.terms[0]).collect();
        implicit.pattern = system.couplings().and_then(Pattern::new);
        implicit.jacobian.rate = 0.0;
        if let Some(pattern) = &implicit.pattern {
            implicit.jacobian.measure(system, (shape, pattern), stage, &self.stiffness.farthest, length);
        }
    }

    /// Drops the guess, and leaves these accelerations at the step's start.
    fn start_from(&mut self, accelerations: &[DVec4]) {
        self.forget();
        self.blocks.iter_mut().zip(accelerations).for_each(|(block, start)| block.terms[0] = *start);
    }

    /// Solves and judges a step. None if Newton's method does not converge.
    fn collocate(
        &mut self,
        system: &mut impl System,
        shape: &Shape,
        implicit: &mut Implicit,
        length: f64,
        bounds: Bounds,
    ) -> Option<Report> {
        let Implicit { pattern, jacobian, newton, foreseen, actual } = implicit;
        self.guess(shape, &std::mem::take(foreseen), length);
        let tick = if bounds.clocked { f64::EPSILON * (bounds.t + length) } else { 0.0 };
        let share = control::unsolved_share(bounds.tolerance);
        let problem = Problem { shape, pattern: pattern.as_ref()?, jacobian, length, share, tick };
        let Some(iterations) = newton.solve(system, &problem, &mut self.blocks) else {
            self.start_from(actual);
            return None;
        };
        let cut = CUT * bounds.tolerance.min(control::DEFAULT_TOLERANCE);
        let unsettled = if let Mode::Trial { unsettled, .. } = self.stiffness.mode { unsettled } else { 0.0 };
        let floor = |component: usize| {
            let speed = self.blocks[component / LANES].velocity[component % LANES].abs();
            let offset = cut * speed + unsettled * jacobian.reach[component];
            AMPLIFICATION * newton.noise[component] + OFFSET * offset / length
        };
        let report = self.judge(shape, bounds, floor);
        let growth = match iterations {
            _ if iterations > ITERATIONS_TO_SHRINK => 0.5 * (1.0 + REJECTION),
            _ if iterations > ITERATIONS_TO_GROW => 1.0,
            _ => GROWTH,
        };
        let is_poor = report.next < REJECTION * length;
        let next = report.next.min(growth * length);
        Some(Report { next, rough: report.rough && is_poor, noisy: false, ..report })
    }

    /// Stretches the last polynomials to this length. The acceleration that the system gives at the step's start is no
    /// guess, since it magnifies the velocity's round-off by the fastest rate.
    fn guess(&mut self, shape: &Shape, foreseen: &[DVec4], length: f64) {
        let is_known = self.length.is_finite() && length <= 2.0 * GROWTH * self.length;
        let stretch = length / std::mem::replace(&mut self.length, length);
        for (place, block) in self.blocks.iter_mut().enumerate() {
            block.terms[0] = foreseen.get(place).copied().unwrap_or(block.terms[0]);
            block.stretch(stretch);
            if !is_known || place >= controlled(shape) {
                block.terms.fill(DVec4::ZERO);
            }
        }
    }

    /// Counts an accepted step, and asks for a trial after it if it looks held down by damping.
    #[inline]
    pub(super) fn watch(
        &mut self,
        system: &mut impl System,
        shape: &Shape,
        stage: &mut Stage,
        report: Report,
    ) -> Report {
        let stiffness = &mut self.stiffness;
        stiffness.waited += u32::from(stiffness.is_explicit());
        stiffness.ragged += u32::from(stiffness.is_explicit() && (report.rough || report.noisy));
        if stiffness.waited < FIRST_WAIT + stiffness.patience && stiffness.ragged < RAGGED {
            return report;
        }
        Report { next: self.look(system, shape, stage, report), ..report }
    }

    /// Returns the length of the next step.
    #[cold]
    fn look(&mut self, system: &mut impl System, shape: &Shape, stage: &mut Stage, report: Report) -> f64 {
        (self.stiffness.waited, self.stiffness.ragged) = (0, 0);
        self.stiffness.note_extents(shape, &self.blocks);
        let is_idle =
            report.rough || report.noisy || report.acceleration * self.length <= IDLE * self.stiffness.top_speed;
        let is_held = is_idle && self.damping_rate(system, shape, stage) * report.next > DAMPED;
        let Some(pattern) = is_held.then(|| system.couplings().and_then(Pattern::new)).flatten() else {
            self.stiffness.back_off(1.0);
            return report.next;
        };
        // Sweeps that do not converge are let pass while they move no body by more than its round-off.
        let unsettled = if report.rough || report.noisy { UNSETTLED / self.length } else { 0.0 };
        self.stiffness.mode = Mode::Trial { fallback: report.next, unsettled };
        LEAP * pattern.price * report.next
    }

    /// About the largest eigenvalue of ∂f/∂v at the step's start, by two turns of the power method.
    fn damping_rate(&self, system: &mut impl System, shape: &Shape, stage: &mut Stage) -> f64 {
        self.read(0.0, stage);
        let Stiffness { top_speed, farthest, .. } = &self.stiffness;
        let scale = |component: usize| {
            NUDGE * if component < LANES * shape.motion().end { *top_speed } else { farthest[component] } + SMALLEST
        };
        let (mut way, mut rate): (Vec<f64>, f64) = ((0..farthest.len()).map(scatter).collect(), 0.0);
        for _ in 0..2 {
            let nudges = way.iter().enumerate().map(|(component, share)| (component, share * scale(component)));
            let changes = difference(system, stage, 1, nudges).changes;
            way = (0..way.len()).map(|component| 0.5 * changes[component] / scale(component)).collect();
            rate = way.iter().fold(0.0, |largest, value| largest.max(value.abs()));
            if !rate.is_normal() {
                return 0.0;
            }
            way.iter_mut().for_each(|value| *value /= rate);
        }
        rate
    }
}
