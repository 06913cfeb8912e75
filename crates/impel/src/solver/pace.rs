//! The step that spin and flight call for, and how the step follows what is called for.

use super::exact::rates::{angle, boxes, free_boxes};
use super::islands::Mode;
use super::{Memory, Needs, Solver, rigid, springs};
use crate::forces::flex;
use crate::model::{Integrator, Model};
use crate::state::{Column, Mobility, State};

/// The longest step, as a share of 1/ω for the fastest ringing of a stiff rope or cloth. Verlet is stable up to 2.
const RINGING: f64 = 1.2;
/// The share of their size that the bodies of a heap may close by in a step.
const CLOSING: f64 = 0.5;
/// From this many bodies on, it pays to bounce them within a step.
const MANY: usize = 32;
/// The steps for which there must be room before the step doubles: two swings of a few rows, and of many.
const PATIENCE: [u32; 2] = [4096, 256];
/// The share of what is called for that a step shrinks to, so that it need not shrink again soon. Likewise for both.
const SPARE: [f64; 2] = [0.55, 0.9];
const FEW_ROWS: usize = 8;
/// A step that is this many times too short grows at once.
const FAR_TOO_SHORT: f64 = 4.0;

/// Whether enough exact bodies fly on parabolas for it to pay to bounce them within a step.
pub fn bounces_within_steps(model: &Model, state: &State) -> bool {
    let (exact, influences) = (state.solver.modes().bodies(Mode::Exact), &state.solver.islands.influences);
    let before = |edge: usize| exact.partition_point(|&body| (body as usize) < edge);
    let constrained = || influences.constrained.iter().map(|rows| before(rows.end) - before(rows.start));
    exact.len() >= MANY
        && exact.len() - constrained().sum::<usize>() >= MANY
        && model.world.integrator != Integrator::Adaptive
}

impl Memory {
    /// Takes in what the motion now calls for. The step shrinks at once and grows reluctantly, since Verlet keeps energy
    /// only at a steady step.
    pub(super) fn adopt(&mut self, wanted: Needs, rows: usize) {
        let room = wanted.step / self.needs.step;
        self.roomy = if room >= 2.0 { self.roomy + 1 } else { 0 };
        let many = usize::from(rows > FEW_ROWS);
        let mut step =
            if room < 1.0 { SPARE[many] * wanted.step } else { self.needs.step.max(wanted.step / FAR_TOO_SHORT) };
        if self.roomy > PATIENCE[many] {
            (step, self.roomy) = (2.0 * step, 0);
        }
        self.needs = Needs { step: step.min(wanted.step), ..wanted };
    }
}

/// What the moving bodies call for, whether they have rows or not.
pub fn of_bodies(model: &Model, state: &State) -> Needs {
    let mut needs = Needs { limit: RINGING / flex::highest_rate(model), ..Needs::default() };
    if state.solver.twisted {
        needs.verlet = true;
        needs.step = angle(model, state, 1) / springs::rate_squared(model, state).sqrt();
    }
    let (dimensions, bodies, memory) = (model.world.dimensions, &state.bodies, &state.solver);
    let busy = memory.budget.is_busy();
    let angle = angle(model, state, if busy { usize::MAX } else { free_boxes(state) });
    for row in boxes(state) {
        let driven = bodies.roster.mobility[row] == Mobility::Driven;
        let spin = bodies.vector(Column::SPIN, row).length();
        if driven || (spin > 0.0 && !rigid::is_round(rigid::moments(dimensions, bodies, row))) {
            needs.verlet = true;
            needs.step = needs.step.min(angle / spin);
        }
    }
    if busy || (bounces_within_steps(model, state) && Solver::anything_meets(model, state)) {
        let (speed, acceleration, size) = fastest(state);
        let spacing =
            0.25 * memory.scale.extent / libm::pow(memory.modes().moving().len() as f64, 1.0 / dimensions as f64);
        let length = if busy { CLOSING * memory.scale.stride(size) } else { spacing.clamp(size, 8.0 * size) };
        needs.verlet = true;
        needs.step = needs.step.min(length / speed).min(0.25 * (length / acceleration).sqrt());
    }
    needs
}

/// The highest speed and acceleration of any moving body, and their mean size.
pub fn fastest(state: &State) -> (f64, f64, f64) {
    let (bodies, mut speed, mut acceleration, mut sizes) = (&state.bodies, 0.0_f64, 0.0_f64, 0.0);
    let moving = state.solver.modes().moving();
    for row in moving.iter().map(|&row| row as usize) {
        speed = speed.max(bodies.vector(Column::VELOCITY, row).length_squared());
        acceleration = acceleration.max(bodies.vector(Column::ACCELERATION, row).length_squared());
        sizes += state.solver.scale.size(bodies.shape(row));
    }
    (speed.sqrt(), acceleration.sqrt(), sizes / moving.len().max(1) as f64)
}
