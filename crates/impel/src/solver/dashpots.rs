//! Stiff dampers as soft rows, so that they are solved together with the rods and contacts that they press on.
//!
//! Over a kick of length τ a dashpot's impulse is λ = −c·τ·(J·v + bias), with the v that the kick ends on. That is a row
//! of softness 1/(c·τ). Its rows follow all others, and exist only during the two solves of a Verlet step.

use super::rows::{Block, Goal, Kind, Row, Source, WORLD};
use super::{Solver, Stride};
use crate::forces::Dashpot;
use crate::model::Model;
use crate::state::{Column, State};

/// A creeping speed is the small remainder of forces that nearly cancel, so it needs this share of the usual residual.
const FINER: f64 = 1e-4;
/// The fewest sweeps that are allowed for that.
const SWEEPS: usize = 200;

/// The dampers of one kick.
#[derive(Debug, Default)]
pub struct Dashpots {
    /// Each with its bias.
    pub list: Vec<(Dashpot, f64)>,
    /// The force in each: a guess before a solve, and the answer after it.
    pub forces: Vec<f64>,
    /// τ
    pub duration: f64,
}

impl Solver {
    /// The first solve of a step, in a scene that has no rows but dashpots.
    pub fn hold_dashpots(&mut self, model: &Model, from: &State, to: &mut State, stride: Stride) {
        self.begin_hold(model, from, to, stride);
        self.hold(model, from, stride);
        self.end_hold(model, to);
    }

    /// The second solve, likewise.
    pub fn settle_dashpots(&mut self, model: &Model, from: &State, to: &mut State, stride: Stride) {
        self.carry_rows_over(model, from, to);
        self.solve_end(model, to, stride);
    }

    pub(super) fn add_dashpots(&mut self, model: &Model, state: &State) {
        let system = &mut self.system;
        for (dashpot, bias) in &self.dashpots.list {
            let mut slot = |row| system.movers.slot(model.world.dimensions, &state.bodies, row);
            let slots = dashpot.rows.map(|row| row.map_or(WORLD, &mut slot));
            let along = [dashpot.direction, -dashpot.direction];
            let lever = [0, 1].map(|end| dashpot.arms[end].cross(along[end]));
            let mut row = Row::new(&system.movers, Source::Dashpot(dashpot.account), slots, along, lever);
            (row.bias, row.softness) = (*bias, (dashpot.damping * self.dashpots.duration).recip());
            system.blocks.push(Block { rows: system.rows.len()..system.rows.len() + 1, kind: Kind::Chain });
            system.rows.push(row);
        }
    }

    fn first_dashpot_row(&self) -> usize {
        self.system.rows.len() - self.dashpots.list.len()
    }

    /// Starts them off with their last forces.
    pub(super) fn start_dashpots(&mut self) {
        let first = self.first_dashpot_row();
        for (row, force) in self.system.rows[first..].iter_mut().zip(&self.dashpots.forces) {
            row.push(&mut self.system.movers.twists, force * self.dashpots.duration);
        }
    }

    pub(super) fn record_dashpots(&mut self) {
        let rows = &self.system.rows[self.first_dashpot_row()..];
        self.dashpots.forces.clear();
        self.dashpots.forces.extend(rows.iter().map(|row| row.impulse / self.dashpots.duration));
    }

    /// Adds their forces to the bodies' accelerations, and leaves the other rows as if they had been alone.
    pub(super) fn finish_dashpots(&mut self, model: &Model, to: &mut State) {
        self.record_dashpots();
        let first = self.first_dashpot_row();
        for (row, force) in self.system.rows.drain(first..).zip(&self.dashpots.forces) {
            for side in row.sides.iter().filter(|side| side.give > 0.0) {
                let body = self.system.movers.list[side.slot as usize].row;
                let sum = to.bodies.vector(Column::ACCELERATION, body) + side.along * (side.give * force);
                to.bodies.set_vector(Column::ACCELERATION, body, sum);
            }
        }
        self.system.blocks.truncate(self.system.blocks.len() - self.dashpots.list.len());
        self.dashpots.list.clear();
        self.survey(model, to);
    }

    /// Solves an island's rows together with its dashpots. Returns whether that met the goal.
    #[inline]
    pub(super) fn solve_island(&mut self, island: usize, mut goal: Goal) -> bool {
        let blocks = self.islands.with_dashpots(island);
        if blocks.len() > self.islands.blocks(island).len() {
            goal =
                Goal { tolerance: FINER * goal.tolerance, speed: 0.0, sweeps: goal.sweeps.max(SWEEPS), newton: true };
        }
        self.system.solve(blocks, goal)
    }
}
