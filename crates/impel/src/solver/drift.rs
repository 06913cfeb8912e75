//! The middle of a step: the position solve, the move, and the impacts on the way.

use super::continuous::{Leg, Policy};
use super::exact::Step;
use super::exact::contacts::LOOKOUT;
use super::exact::rows::Twist;
use super::islands::{Mode, holds};
use super::{Drift, Kink, Solver, Stride, drives, pace, rigid, springs};
use crate::model::Model;
use crate::state::{Column, Mobility, State};
use crate::wide::add_scaled_on;

/// A driven body's jump is closed in on until the step is this share of an ordinary one, or of the time so far.
const JUMP_PRECISION: [f64; 2] = [1e-3, 1e-9];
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
        stride: Stride,
        kinks: &mut Vec<Kink>,
    ) -> Drift {
        self.exact.constraints.system.effort = Default::default();
        self.jumped = drives::any_jumps(model, from, to, stride.length);
        if self.jumped && !stride.partial {
            let ordinary = Some(from.solver.needs.step).filter(|step| step.is_finite()).unwrap_or(0.0);
            if stride.length > (JUMP_PRECISION[0] * ordinary).max(JUMP_PRECISION[1] * to.t.abs().max(ordinary))
                && from.t + 0.5 * stride.length > from.t
            {
                return Drift::Retry(0.5 * stride.length);
            }
        }
        springs::Kicks::of(model, from, stride.lead * stride.length).apply(to);
        if let Err(cut) = self.exact.solve_positions(Step { model, from, stride }, &mut self.pairs, to) {
            return Drift::Retry(cut);
        }
        let stepped = from.solver.modes().stepped();
        for axis in 0..model.world.dimensions {
            let (positions, velocities) = to.bodies.column_mut_beside(Column::POSITION[axis], Column::VELOCITY[axis]);
            add_scaled_on(positions, velocities, stride.length, stepped);
        }
        rigid::turn_all(model.world.dimensions, &mut to.bodies, stepped, stride.length);
        match self.fly(model, from, to, stride, kinks) {
            Some(cut) => Drift::Retry(cut),
            None => {
                self.wide.drift(model, from, to, stride, kinks);
                Drift::Done
            }
        }
    }

    /// Finds the impacts of the drift just made, and returns where the step should end instead, if anywhere.
    fn fly(
        &mut self,
        model: &Model,
        from: &State,
        to: &mut State,
        stride: Stride,
        kinks: &mut Vec<Kink>,
    ) -> Option<f64> {
        self.pairs.list.clear();
        if !Self::anything_meets(model, from) {
            return None;
        }
        let (moving, bodies) = (from.solver.modes().moving(), &self.exact.constraints.system.bodies);
        self.continuous.lay(model, from, stride, moving, |row| {
            let twist = match (from.bodies.roster.mobility[row], bodies.find(row)) {
                (Mobility::Driven, _) => drives::pace(model, from, to, row, stride.length).unwrap_or_else(|jump| jump),
                (Mobility::Free, Some(slot)) => bodies.twists[slot],
                (Mobility::Free, None) => {
                    Twist { angular: from.bodies.vector(Column::SPIN, row), ..Twist::of(&to.bodies, row) }
                }
                _ => Twist::of(&to.bodies, row),
            };
            (twist.linear, twist.angular)
        });
        let paths = std::mem::take(&mut self.continuous.paths);
        let policy = if stride.lead < 1.0 && pace::bounces_within_steps(model, from) {
            let range =
                THROW * moving.iter().map(|&row| paths.list[row as usize].travel(stride.length)).fold(0.0, f64::max);
            self.pairs.find(model, from, |_, size| range + LOOKOUT * size);
            Policy::Mixed { range }
        } else {
            self.pairs.find(model, from, |row, size| paths.list[row].travel(stride.length) + LOOKOUT * size);
            Policy::Cut
        };
        self.continuous.paths = paths;
        if policy == Policy::Cut && stride.partial {
            return None;
        }
        self.continuous.lay_still(model, from, &self.pairs.list);
        let is_held = |row| {
            bodies.find(row).is_some()
                || holds(&from.solver.islands.influences.constrained, row)
                || from.solver.modes().of(row) == Some(Mode::Asleep)
        };
        let leg = Leg {
            model,
            from,
            stride,
            policy,
            pairings: &self.pairs.list,
            contacts: &self.exact.constraints.contacts.list,
            is_held: &is_held,
        };
        self.continuous.fly(&leg, to, kinks)
    }
}
