//! The first impact on an adaptive step's paths.

use super::{Sweep, Turn};
use crate::model::Model;
use crate::solver::Solver;
use crate::solver::pace::fastest;
use crate::state::{Paths, State};

/// With no more bodies than this, every pair is followed through the whole step at once.
const FEW: usize = 16;

impl Solver {
    /// When the first impact on an adaptive step's paths happens, from the step's start.
    ///
    /// A step may be long enough for any body to reach any other, so the search looks a little way ahead, and then ever
    /// farther.
    pub fn first_impact(&mut self, model: &Model, from: &State, paths: &dyn Paths) -> Option<f64> {
        if !Self::anything_meets(model, from) {
            return None;
        }
        let (bodies, length) = (&from.bodies, paths.length());
        let moving = from.solver.modes().moving();
        self.continuous.make_room(bodies.len());
        for row in moving.iter().map(|&row| row as usize) {
            self.continuous.turns[row] = Turn::of(model.world.dimensions, bodies, row);
        }
        let mut horizon = length;
        if moving.len() + from.solver.islands.scenery.len() + from.solver.islands.sleepers.all().len() > FEW {
            let (speed, acceleration, size) = fastest(from);
            horizon = (size / speed).min((size / acceleration).sqrt()).max(f64::EPSILON * length).min(length);
        }
        loop {
            self.pairs.find(model, from, |row, _| {
                let [_, velocity, acceleration] = paths.motion(row, 0.0);
                let bend = 0.5 * acceleration.length() + paths.jerk_bound(row) * horizon / 6.0;
                (velocity.length() + bend * horizon) * horizon
            });
            self.continuous.lay_still(model, from, &self.pairs.list);
            let sweep = Sweep { model, from, paths, turns: &self.continuous.turns, slop: from.solver.budget.slop() };
            let mut end = length;
            for pairing in &self.pairs.list {
                let hit = sweep.time_of_impact(pairing, &[], [0.0, horizon.min(end)], &mut self.continuous.touches);
                end = hit.and_then(|hit| hit.cut(length)).map_or(end, |cut| cut.min(end));
            }
            if end <= horizon {
                return (end < length).then_some(end);
            }
            horizon = (4.0 * horizon).min(end);
        }
    }
}
