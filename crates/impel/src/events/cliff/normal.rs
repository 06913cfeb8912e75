//! The line along which a cliff pushes, how fast bodies move along it, and the impulse that they get.

use glam::DVec3;

use super::{Edge, is_on};
use crate::drive::Derivatives;
use crate::forces::place_of;
use crate::forces::{Forces, Term};
use crate::gather::Reader;
use crate::integrate::{Dynamics, apply_rates};
use crate::ledger;
use crate::model::{Formula, Input, Members, Model};
use crate::solver::Solver;
use crate::state::{Account, Bodies, Column, Mobility, Moment, State};
use crate::wide::add_scaled;

/// How nearly the solver's answer must have the energy of a mere share of an impulse.
const SHARED: f64 = 1e-5;
/// Enough to double the smallest number up to the largest.
const MOST_DOUBLINGS: usize = 2100;

/// How fast params and vars change.
pub struct Drift {
    params: Derivatives,
    /// The bodies as they are, and with their `rates` applied for one unit of time.
    bodies: [Bodies; 2],
}

impl Drift {
    pub fn of(model: &Model, dynamics: &mut Dynamics, state: &State, since: f64) -> Self {
        let (mut params, mut later, mut rates) = (Derivatives::default(), state.clone(), Vec::new());
        if !model.animations.is_empty() {
            params = Derivatives::new(model);
            params.update(&Moment::of(model, state), since);
        }
        dynamics.rates(&Moment::of(model, state), &mut rates);
        apply_rates(model, &mut later, &rates, 1.0);
        Self { params, bodies: [state.bodies.clone(), later.bodies] }
    }

    fn rate(&self, at: &Moment, input: Input, indices: [usize; 2]) -> f64 {
        let (column, body) = match input {
            Input::Time => return 1.0,
            Input::Param(slot) => return self.params.of_param(slot),
            Input::Own(column) => (column, indices[0]),
            Input::Other(column) => (column, indices[1]),
            Input::Named { group, index, column } => match at.state.bearer(Members { group, index: Some(index) }) {
                Some(body) => (column, body),
                None => return 0.0,
            },
            _ => return 0.0,
        };
        match Column::POSITION.iter().position(|&axis| axis == column) {
            Some(axis) => at.velocity[axis][body],
            None if column == Column::ANGLE => at.column(Column::SPIN[2])[body],
            None => self.bodies[1].column(column)[body] - self.bodies[0].column(column)[body],
        }
    }
}

/// The line along which an edge pushes. Its coordinate is the side, signed so that it grows the way that the bodies crossed.
#[derive(Clone, Copy)]
pub struct Normal<'a> {
    pub at: &'a Moment<'a>,
    pub indices: [usize; 2],
    /// The sign of the side where the coordinate is positive.
    pub way: i8,
    /// How each body moves for a unit of the coordinate.
    pub directions: [DVec3; 2],
    /// How far the line lies from each body.
    pub offsets: [DVec3; 2],
    /// w
    pub inverse_mass: f64,
    /// Of the coordinate, and the part of that which comes from anything but the bodies that the edge can move.
    pub rate: f64,
    pub edge_rate: f64,
    pub acceleration: f64,
    /// The round-off of the coordinate.
    pub resolution: f64,
}

impl<'a> Normal<'a> {
    /// None if the edge can move neither body.
    pub fn new(at: &'a Moment, term: &Term, edge: &Edge, indices: [usize; 2], way: i8, drift: &Drift) -> Option<Self> {
        let mut slopes = vec![0.0; edge.inputs.len()];
        edge.slopes.eval(|input| at.value(input, indices), &mut slopes);
        let is_moved = |index: usize| {
            at.state.bodies.roster.mobility[index] == Mobility::Free && at.mass()[index] > 0.0 && is_on(at, term, index)
        };
        let (mut gradients, mut rate, mut edge_rate, mut size) = ([DVec3::ZERO; 2], 0.0, 0.0, 0.0);
        for (&input, slope) in edge.inputs.iter().zip(slopes.into_iter().map(|slope| f64::from(way) * slope)) {
            let change = slope * drift.rate(at, input, indices);
            (rate, size) = (rate + change, size + (slope * at.value(input, indices)).abs());
            match place_of(input).filter(|&(body, _)| is_moved(indices[body])) {
                Some((body, axis)) => gradients[body][axis] = slope,
                None => edge_rate += change,
            }
        }
        let moves = [0, 1]
            .map(|body| if is_moved(indices[body]) { gradients[body] / at.mass()[indices[body]] } else { DVec3::ZERO });
        let inverse_mass = moves[0].dot(gradients[0]) + moves[1].dot(gradients[1]);
        let acceleration =
            (0..2).map(|body| gradients[body].dot(at.state.bodies.vector(Column::ACCELERATION, indices[body]))).sum();
        let (directions, resolution) =
            (moves.map(|moves| moves / inverse_mass), (f64::EPSILON * size).max(f64::MIN_POSITIVE));
        (inverse_mass.is_normal() && rate.is_finite()).then_some(Self {
            at,
            indices,
            way,
            directions,
            offsets: [DVec3::ZERO; 2],
            inverse_mass,
            rate,
            edge_rate,
            acceleration,
            resolution,
        })
    }

    /// A formula's value, with the bodies shifted along the line.
    pub fn eval(&self, formula: &Formula, shift: f64) -> f64 {
        formula.scalar(|input| {
            let value = self.at.value(input, self.indices);
            place_of(input)
                .map_or(value, |(body, axis)| value + self.offsets[body][axis] + shift * self.directions[body][axis])
        })
    }

    /// What an impulse does once links and contacts have answered it: w, and the state whose velocities and spins are the
    /// change for a unit of the coordinate's rate. `trial` is the rate that it would add to free bodies. None if they rub or
    /// bounce, so that the answer is no mere share of the impulse.
    pub fn held(&self, solver: &mut Solver, forces: &Forces, trial: f64) -> Option<(f64, State)> {
        let (model, now, mut answer) = (self.at.model, &self.at.state.bodies, self.at.state.clone());
        push(&mut answer, self.indices, self.directions, Column::VELOCITY, trial);
        solver.resolve(model, &mut answer, &mut Vec::new());
        add_motion(&mut answer.bodies, now, -1.0);
        let gradient = |body: usize| self.directions[body] * self.inverse_mass * self.at.mass()[self.indices[body]];
        let gained: f64 =
            (0..2).map(|body| gradient(body).dot(answer.bodies.vector(Column::VELOCITY, self.indices[body]))).sum();
        let (impulse, energy) = (trial / self.inverse_mass, ledger::kinetic(model, &forces.free, &answer));
        let change = answer.bodies.clone();
        add_motion(&mut answer.bodies, &change, gained.recip() - 1.0);
        ((2.0 * energy / (impulse * gained) - 1.0).abs() < SHARED).then_some((gained / impulse, answer))
    }

    /// The shifts that lead just behind the edge and just beyond it, where `side` is −1 and 1.
    pub fn straddle(&self, side: impl Fn(f64) -> i8) -> Option<[f64; 2]> {
        let doubling =
            |first: f64| std::iter::successors(Some(first), |stride| Some(2.0 * stride)).take(MOST_DOUBLINGS);
        let (mut behind, mut edge) = (doubling(-self.resolution).find(|&shift| side(shift) < 0)?, 0.0);
        while edge - behind > self.resolution.max(-f64::EPSILON * behind) {
            let middle = 0.5 * (behind + edge);
            *if side(middle) < 0 { &mut behind } else { &mut edge } = middle;
        }
        let ahead = doubling(edge - behind).map(|stride| behind + stride).find(|&shift| side(shift) > 0)?;
        Some([behind, ahead])
    }
}

/// What an edge does to a body or a pair, along its normal.
pub struct Kick {
    pub indices: [usize; 2],
    pub directions: [DVec3; 2],
    /// As [`Normal::held`] gives it.
    pub held: Option<State>,
    pub shift: f64,
    pub gain: f64,
    pub work: (Account, f64),
}

impl Kick {
    pub fn apply(&self, state: &mut State) {
        push(state, self.indices, self.directions, Column::POSITION, self.shift);
        match &self.held {
            Some(held) => add_motion(&mut state.bodies, &held.bodies, self.gain),
            None => push(state, self.indices, self.directions, Column::VELOCITY, self.gain),
        }
        state.work.of(self.work.0).into_iter().for_each(|sum| *sum += self.work.1);
    }
}

fn push(state: &mut State, indices: [usize; 2], directions: [DVec3; 2], columns: [Column; 3], amount: f64) {
    for (index, direction) in indices.into_iter().zip(directions) {
        state.bodies.set_vector(columns, index, state.bodies.vector(columns, index) + amount * direction);
    }
}

/// Adds a multiple of other velocities and spins.
fn add_motion(bodies: &mut Bodies, other: &Bodies, factor: f64) {
    for column in Column::VELOCITY.into_iter().chain(Column::SPIN) {
        add_scaled(bodies.column_mut(column), other.column(column), factor);
    }
}
