//! The middle of a step: the position solve, the move, and the impacts on the way.

use super::Twist;
use super::continuous::{DriftContext, Policy};
use super::exact::Step;
use super::exact::contacts::LOOKOUT;
use super::islands::{Mode, holds};
use super::{Drift, Kink, Solver, StepContext, drives, rigid, step_limits};
use crate::joints;
use crate::model::Model;
use crate::state::{Column, Mobility, State};
use crate::wide::add_scaled_on;

/// A step in which a driven body jumps is halved until it is this share of an ordinary one…
const JUMP_STEP: f64 = 1e-3;
/// …or this share of the time so far.
const JUMP_INSTANT: f64 = 1e-9;
/// How much farther than the fastest body any other may be thrown by a bounce within the step.
const THROW: f64 = 1.5;

impl Solver {
    /// The position solve and the drift of a step.
    ///
    /// `to` arrives as `from` after the first kick, but with driven bodies already where and as fast as they are at the
    /// step's end. It leaves with the free bodies moved and turned, and with the velocities that the second kick adds to.
    pub fn drift(
        &mut self,
        model: &Model,
        from: &State,
        to: &mut State,
        context: StepContext,
        kinks: &mut Vec<Kink>,
    ) -> Drift {
        self.exact.constraints.system.effort = Default::default();
        self.jumped = drives::any_jumps(model, from, to, context.length);
        if self.jumped && !context.partial {
            let ordinary = Some(from.solver.needs.step).filter(|step| step.is_finite()).unwrap_or(0.0);
            if context.length > (JUMP_STEP * ordinary).max(JUMP_INSTANT * to.t.abs().max(ordinary))
                && from.t + 0.5 * context.length > from.t
            {
                return Drift::Retry(0.5 * context.length);
            }
        }
        if let Err(cut) = self.exact.solve_positions(Step { model, from, context }, &mut self.pairs, to) {
            return Drift::Retry(cut);
        }
        let stepped = from.solver.modes().stepped();
        for axis in 0..model.world.dimensions {
            let (positions, velocities) = to.bodies.column_mut_beside(Column::POSITION[axis], Column::VELOCITY[axis]);
            add_scaled_on(positions, velocities, context.length, stepped);
        }
        rigid::turn_all(model.world.dimensions, &mut to.bodies, stepped, context.length);
        match self.find_impacts(model, from, to, context, kinks) {
            Some(cut) => Drift::Retry(cut),
            None => {
                self.wide.drift(model, from, to, context, kinks);
                joints::follow(model, to, context.length);
                joints::follow_strings(model, from, to);
                Drift::Done
            }
        }
    }

    /// Finds the impacts of the drift just made, and returns where the step should end instead, if anywhere.
    fn find_impacts(
        &mut self,
        model: &Model,
        from: &State,
        to: &mut State,
        context: StepContext,
        kinks: &mut Vec<Kink>,
    ) -> Option<f64> {
        self.pairs.list.clear();
        if !Self::anything_meets(model, from) {
            return None;
        }
        let (moving, bodies) = (from.solver.modes().moving(), &self.exact.constraints.system.bodies);
        self.continuous.set_paths(model, from, context, moving, |body| {
            let twist = match (from.bodies.roster.mobility[body], bodies.find(body)) {
                (Mobility::Driven, _) => {
                    drives::mean_twist(model, from, to, body, context.length).unwrap_or_else(|jump| jump)
                }
                (Mobility::Free, Some(slot)) => bodies.twists[slot],
                (Mobility::Free, None) => {
                    Twist { angular: from.bodies.vector(Column::SPIN, body), ..Twist::of(&to.bodies, body) }
                }
                _ => Twist::of(&to.bodies, body),
            };
            (twist.linear, twist.angular)
        });
        let paths = std::mem::take(&mut self.continuous.paths);
        let policy = if context.lead < 1.0 && step_limits::bounces_within_steps(model, from) {
            let range =
                THROW * moving.iter().map(|&body| paths.list[body as usize].travel(context.length)).fold(0.0, f64::max);
            self.pairs.find(model, from, |_, size| range + LOOKOUT * size);
            Policy::Mixed { range }
        } else {
            self.pairs.find(model, from, |body, size| paths.list[body].travel(context.length) + LOOKOUT * size);
            Policy::Cut
        };
        self.continuous.paths = paths;
        if policy == Policy::Cut && context.partial {
            return None;
        }
        self.continuous.set_still_paths(model, from, &self.pairs.list);
        let is_held = |body| {
            bodies.find(body).is_some()
                || holds(&from.solver.islands.influences.constrained, body)
                || from.solver.modes().of(body) == Some(Mode::Asleep)
        };
        let drift = DriftContext {
            model,
            from,
            context,
            policy,
            candidates: &self.pairs.list,
            contacts: &self.exact.constraints.contacts.list,
            is_held: &is_held,
        };
        self.continuous.find_impacts(&drift, to, kinks)
    }
}
