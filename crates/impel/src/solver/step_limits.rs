//! The step that spin and flight call for.

use super::exact::rates::{angle, boxes, free_boxes};
use super::islands::Mode;
use super::{Needs, Solver, rigid, springs};
use crate::forces::flex;
use crate::model::{Integrator, Model};
use crate::state::{Column, Mobility, State};

/// The longest step, as a share of 1/ω for the fastest ringing of a stiff rope or cloth. Verlet is stable up to 2.
const RINGING: f64 = 1.2;
/// The share of their size that the bodies of a heap may close by in a step.
const CLOSING: f64 = 0.5;
/// From this many bodies on, it pays to bounce them within a step.
const MANY: usize = 32;

/// Whether enough exact bodies fly on parabolas for it to pay to bounce them within a step.
pub fn bounces_within_steps(model: &Model, state: &State) -> bool {
    let (exact, influences) = (state.solver.modes().bodies(Mode::Exact), &state.solver.islands.influences);
    let before = |edge: usize| exact.partition_point(|&body| (body as usize) < edge);
    let constrained = || influences.constrained.iter().map(|indices| before(indices.end) - before(indices.start));
    exact.len() >= MANY
        && exact.len() - constrained().sum::<usize>() >= MANY
        && model.world.integrator != Integrator::Adaptive
}

/// What the moving bodies call for, whether they have rows or not.
pub fn of_bodies(model: &Model, state: &State) -> Needs {
    let mut needs = Needs { limit: RINGING / flex::highest_rate(model), ..Needs::default() };
    needs.verlet = !state.loads.spin_up.is_empty();
    if state.solver.twisted {
        needs.verlet = true;
        let step = |mode, bodies| angle(model, state, bodies) / springs::rate_squared(model, state, mode).sqrt();
        needs.step = step(Mode::Exact, 1).min(step(Mode::Wide, usize::MAX));
    }
    let (dimensions, bodies, memory) = (model.world.dimensions, &state.bodies, &state.solver);
    let busy = memory.budget.is_busy();
    let angle = angle(model, state, if busy { usize::MAX } else { free_boxes(state) });
    // The wide kernel follows driven bodies by itself.
    let has_exact = [Mode::Exact, Mode::Asleep].into_iter().any(|mode| !memory.modes().bodies(mode).is_empty());
    for body in boxes(state).filter(|_| has_exact || !Solver::has_wide(state)) {
        let driven = bodies.roster.mobility[body] == Mobility::Driven;
        let spin = bodies.vector(Column::SPIN, body).length();
        if driven || (spin > 0.0 && !rigid::is_round(bodies.moments(dimensions, body))) {
            needs.verlet = true;
            needs.step = needs.step.min(angle / spin);
        }
    }
    if busy || (bounces_within_steps(model, state) && Solver::anything_meets(model, state)) {
        let (speed, acceleration, size) = fastest(state);
        let spacing =
            0.25 * memory.scale.extent / libm::pow(memory.modes().moving().len() as f64, 1.0 / dimensions as f64);
        let length = if busy { CLOSING * memory.scale.travel_scale(size) } else { spacing.clamp(size, 8.0 * size) };
        needs.verlet = true;
        needs.step = needs.step.min(length / speed).min(0.25 * (length / acceleration).sqrt());
    }
    needs
}

/// The highest speed and acceleration of any moving body, and their mean size.
pub fn fastest(state: &State) -> (f64, f64, f64) {
    let (bodies, mut speed, mut acceleration, mut sizes) = (&state.bodies, 0.0_f64, 0.0_f64, 0.0);
    let moving = state.solver.modes().moving();
    for body in moving.iter().map(|&body| body as usize) {
        speed = speed.max(bodies.vector(Column::VELOCITY, body).length_squared());
        acceleration = acceleration.max(bodies.vector(Column::ACCELERATION, body).length_squared());
        sizes += state.solver.scale.size(bodies.shape(body));
    }
    (speed.sqrt(), acceleration.sqrt(), sizes / moving.len().max(1) as f64)
}
