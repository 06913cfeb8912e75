//! The first impact on an adaptive step's paths.

use impel_wide::Other;

use super::{ContinuousCollision, Sweep, Turn};
use crate::collide::{self, Bounds};
use crate::model::Model;
use crate::solver::broad_phase::{CandidatePair, SKIN};
use crate::solver::step_limits::fastest;
use crate::solver::{Solver, scale};
use crate::state::{Paths, State};

/// With no more bodies than this, every pair is followed through the whole step at once.
const FEW: usize = 16;
/// A part of a path is searched for impacts on this many fixed or sleeping bodies at once.
const AT_ONCE: usize = 2;

/// A planned adaptive step.
#[derive(Clone, Copy)]
struct Ahead<'a> {
    model: &'a Model,
    from: &'a State,
    paths: &'a dyn Paths,
}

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
        for index in moving.iter().map(|&index| index as usize) {
            self.continuous.turns[index] = Turn::of(model.world.dimensions, bodies, index);
        }
        let islands = &from.solver.islands;
        let has_many_inert = islands.scenery.len() + islands.sleepers.all().len() > FEW;
        let (mut searched, mut horizon) = (0.0, length);
        if moving.len() > FEW {
            let (speed, acceleration, size) = fastest(from);
            horizon = (size / speed).min((size / acceleration).sqrt()).max(f64::EPSILON * length).min(length);
        }
        loop {
            self.pairs.find_among(model, from, !has_many_inert, |index, _| {
                let [_, velocity, acceleration] = paths.motion(index, 0.0);
                let bend = 0.5 * acceleration.length() + paths.jerk_bound(index) * horizon / 6.0;
                (velocity.length() + bend * horizon) * horizon
            });
            let step = Ahead { model, from, paths };
            let mut end = self.continuous.first_cut(step, &self.pairs.list, [0.0, horizon], length);
            for &body in moving.iter().filter(|_| has_many_inert && from.solver.modes().bodies_meet) {
                end = self.first_with_inert(step, body as usize, [searched, horizon], end);
            }
            if end <= horizon {
                return (end < length).then_some(end);
            }
            (searched, horizon) = (horizon, (4.0 * horizon).min(end));
        }
    }

    /// Where a step that would last until `end` should end, for one body's impacts on fixed and sleeping ones between two
    /// times. It halves the time until the box around that part of the path holds few of them.
    fn first_with_inert(&mut self, step: Ahead, body: usize, [start, stop]: [f64; 2], end: f64) -> f64 {
        let (Ahead { model, from, paths }, stop) = (step, stop.min(end));
        let (bodies, islands, time) = (&from.bodies, &from.solver.islands, stop - start);
        if time <= 0.0 || !collide::is_solid(model, bodies, body) {
            return end;
        }
        // A parabola lies within the triangle of its Bézier points.
        let [place, velocity, acceleration] = paths.motion(body, start);
        let corners = [place, place + velocity * (0.5 * time), place + (velocity + acceleration * (0.5 * time)) * time];
        let path = corners.into_iter().map(|corner| Bounds::around(corner, 0.0)).fold(Bounds::EMPTY, Bounds::union);
        let path = path.grown(paths.jerk_bound(body) * time * time * time / 6.0);
        let size = from.solver.scale.size(bodies.shape(body));
        let bounds = path.grown(bodies.shape(body).bounding_radius() + SKIN * scale::touching(size, place));
        let near = || islands.scenery_within(bodies, bounds).chain(islands.sleepers_within(bodies, bounds));
        let middle = start.midpoint(stop);
        if (path.max - path.min).max_element() > size
            && start < middle
            && middle < stop
            && near().nth(AT_ONCE).is_some()
        {
            let end = self.first_with_inert(step, body, [start, middle], end);
            return self.first_with_inert(step, body, [middle, stop], end);
        }
        self.pairs.list.clear();
        self.pairs
            .list
            .extend(near().filter_map(|other| CandidatePair::new(model, from, body, Other::Body(other as u32))));
        self.continuous.first_cut(step, &self.pairs.list, [start, stop], end)
    }
}

impl ContinuousCollision {
    /// Where a step that would last until `end` should end, for the impacts of some pairs between two times.
    fn first_cut(&mut self, step: Ahead, candidates: &[CandidatePair], [start, stop]: [f64; 2], mut end: f64) -> f64 {
        let Ahead { model, from, paths } = step;
        self.set_still_paths(model, from, candidates);
        let sweep = Sweep { model, from, paths, turns: &self.turns, slop: from.solver.budget.slop() };
        for candidate in candidates {
            let hit = sweep.time_of_impact(candidate, &[], [start, stop.min(end).max(start)], &mut self.points);
            end = hit.and_then(|hit| hit.cut(paths.length())).map_or(end, |cut| cut.min(end));
        }
        end
    }
}
