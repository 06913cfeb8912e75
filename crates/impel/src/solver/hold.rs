//! The first solve of a step: impulses that keep every row through the drift.
//!
//! This is SHAKE. Impulses act along the rows as they lie at the step's start, and Newton's method makes each link the
//! right length at its end. Contacts are taken as flat for the step, and what that leaves is put right in the next.

use super::rows::Twist;
use super::scale::{self, CORRECTABLE};
use super::strength::SOFTENINGS;
use super::{Solver, Stride, drives};
use crate::model::Model;
use crate::state::State;

/// The rounds of Newton's method, in a small scene and in a large one.
pub const ROUNDS: [usize; 2] = [8, 2];
/// The error in a link's length that ends them, as a share of it: for a few links, and for a chain.
const TOLERANCE: [f64; 2] = [1e-11, 1e-8];
/// The error above which a step has failed.
const FAILURE: f64 = 1e-5;
/// A failing or breaking step is cut until it is this share of an ordinary one.
pub const SHORTEST: f64 = 1.0 / 64.0;

/// How a first solve went.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Held {
    Well,
    /// The step is too long.
    Badly,
    /// This link, by its place in the state's list, cannot take it.
    Breaks(usize),
}

/// The length of an ordinary step from a state.
pub fn ordinary(model: &Model, state: &State, stride: Stride) -> f64 {
    let needs = state.solver.needs;
    Some(model.world.step.unwrap_or(needs.step).min(needs.limit))
        .filter(|length| length.is_finite())
        .unwrap_or(stride.length)
}

/// How far a step's forces are to be believed. In a sliver of a step, a residual looks like a great force.
pub fn trust(model: &Model, from: &State, stride: Stride) -> f64 {
    (stride.length / (0.5 * SHORTEST * ordinary(model, from, stride))).min(1.0)
}

/// The share of its rows' errors that a step puts right. A sliver of a step would need great speeds to do it all.
pub fn error_share(model: &Model, from: &State, stride: Stride) -> f64 {
    (10.0 * stride.length / ordinary(model, from, stride)).min(1.0)
}

/// The strain that ends Newton's method, in an island of this many bodies.
pub fn tolerance(bodies: usize) -> f64 {
    TOLERANCE[usize::from(bodies > 8)]
}

impl Solver {
    /// Makes the step's rows from `contacts`, and starts them off with their last forces.
    pub(super) fn begin_hold(&mut self, model: &Model, from: &State, to: &State, stride: Stride) {
        self.make_rows(model, from);
        if self.system.rows.is_empty() {
            return;
        }
        self.survey(model, from);
        self.system.mark(self.islands.all(), None);
        self.system.movers.gather(&to.bodies);
        for (mover, twist) in self.system.movers.list.iter().zip(&mut self.system.movers.twists).skip(1) {
            if !mover.is_free() {
                *twist = drives::pace(model, from, to, mover.row, stride.length).unwrap_or_else(|jump: Twist| jump);
            }
        }
        self.warm_start(stride.lead * stride.length);
        self.start_dashpots();
    }

    /// Solves every island.
    pub(super) fn hold(&mut self, model: &Model, from: &State, stride: Stride) -> Held {
        if self.system.rows.is_empty() {
            return Held::Well;
        }
        let may_cut = !stride.partial && stride.length > SHORTEST * ordinary(model, from, stride);
        self.aims.resize(self.system.ties.len(), 0.0);
        for island in 0..self.islands.count() {
            self.aim(island, stride.length, from.solver.jammed, error_share(model, from, stride));
            if !self.hold_island(model, island, stride) {
                if may_cut {
                    return Held::Badly;
                }
                // The flat rows alone always have a tame answer.
                self.system.retract(self.islands.blocks(island));
                self.system.edit(self.islands.blocks(island), |k, row| {
                    row.bias = self.aims.get(k).copied().unwrap_or(row.bias)
                });
                self.solve_island(island, self.goal(model, island, stride.length));
            }
        }
        match self.weakest_link(model, from, stride) {
            Some(_) if may_cut => Held::Badly,
            Some(link) => Held::Breaks(link),
            None => Held::Well,
        }
    }

    /// Sets the speed that each of an island's rows aims at. An open gap may close in full; of an error, this `share`.
    fn aim(&mut self, island: usize, length: f64, jammed: bool, share: f64) {
        let (system, elasticity) = (&mut self.system, self.tallies[island].elasticity);
        for &block in self.islands.blocks(island) {
            let rows = system.blocks[block].rows.clone();
            if let Some(contact) = self.contacts.of(block) {
                // Where overlap cannot be undone, pushing at it would only make the bodies rattle.
                let gap = contact.touch.gap.max(if jammed { 0.0 } else { -CORRECTABLE * contact.pairing.size });
                system.rows[rows.start].bias = gap * if contact.rested || gap < 0.0 { share } else { 1.0 } / length;
                continue;
            }
            for k in rows {
                let (tie, tension) = (&system.ties[k], self.loads[k].tension);
                let (stretch, most) = (elasticity * tie.size * tension, CORRECTABLE * tie.size);
                let slack = tie.can_slacken && tension == 0.0 && tie.gap > 0.0;
                self.aims[k] =
                    if slack { tie.gap } else { (tie.gap + stretch).clamp(-most, most) * share - stretch } / length;
                let jerked = system.marked_speed(k).abs() * length > scale::TOUCHING * tie.size;
                system.rows[k].lossy = jerked || self.loads[k].yielding > 0.0;
            }
        }
    }

    /// Returns whether Newton's method converged.
    fn hold_island(&mut self, model: &Model, island: usize, stride: Stride) -> bool {
        let (duration, goal) = (stride.lead * stride.length, self.goal(model, island, stride.length));
        for _ in 0..SOFTENINGS {
            self.soften(island, duration, stride.length);
            self.bend(island, stride.length);
            let solved = self.solve_island(island, goal);
            if !self.give_way(island, duration) {
                let converged = self.refine(model, island, stride, solved);
                if !converged || !self.give_way(island, duration) {
                    return converged;
                }
            }
            self.system.retract(self.islands.blocks(island));
        }
        false
    }

    /// Newton's method, after a first solve that met its goal or not.
    fn refine(&mut self, model: &Model, island: usize, stride: Stride, mut solved: bool) -> bool {
        let goal = self.goal(model, island, stride.length);
        let (tolerance, mut last) = (tolerance(self.tallies[island].bodies), f64::INFINITY);
        for round in 0..ROUNDS[0] {
            let error = self.bend(island, stride.length);
            if error <= tolerance || (!solved && round > 0 && error <= FAILURE) {
                return true;
            }
            if error >= last || error.is_nan() {
                break;
            }
            last = error;
            solved = self.solve_island(island, goal);
        }
        self.bend(island, stride.length) <= FAILURE
    }

    /// Brings the biases of an island's links up to date with how they turn. Returns the largest change, as a strain.
    fn bend(&mut self, island: usize, length: f64) -> f64 {
        let mut largest = 0.0_f64;
        for &block in self.islands.blocks(island).iter().take_while(|&&block| block < self.contacts.first_block) {
            for k in self.system.blocks[block].rows.clone() {
                let bias = self.aims[k] + self.system.curvature(k, length);
                let (tie, row) = (&self.system.ties[k], &mut self.system.rows[k]);
                let change = (bias - row.bias).abs();
                if change > largest * tie.size || change.is_nan() {
                    largest = change / tie.size;
                }
                row.bias = bias;
            }
        }
        largest * length
    }

    /// Enters the first solve's work, and notes in each row how its island gives way.
    pub(super) fn end_hold(&mut self, model: &Model, to: &mut State) {
        if self.system.rows.is_empty() {
            return;
        }
        self.record_dashpots();
        self.system.book(self.islands.all(), &mut to.work);
        self.system.movers.scatter(model.world.dimensions, &mut to.bodies);
        for island in 0..self.islands.count() {
            if self.tallies[island].yielding > 0.0 {
                self.set_yielding(island, self.tallies[island].yielding);
            }
        }
    }
}
