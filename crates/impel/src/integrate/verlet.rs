//! Velocity Verlet with constraints, and the semi-implicit Euler method, which differs only in kicking once.

use std::mem::take;
use std::sync::Arc;

use glam::DVec3;

use super::{Dynamics, apply_rates, resist};
use crate::constraint::{Drift, Kink, Solver, Stride};
use crate::forces::{Drags, Resistance, Rows, Term, axes};
use crate::model::Model;
use crate::state::{Account, Column, Moment, State};
use crate::wide::add_scaled_on;

/// In a large scene, drag that takes less than this share off a speed in a step is worked out as if nothing held the body.
const STRONG_DRAG: f64 = 0.02;

/// What was found along with a state's accelerations, and the next kick needs.
#[derive(Clone, Debug, Default)]
pub struct Loads {
    /// Each body's acceleration without drag. Empty if the scene has none.
    dry: Vec<DVec3>,
    /// Every drag on the first body, then on the second, and so on.
    resistances: Vec<Resistance>,
    /// As [`Dynamics::rates`] gives them.
    rates: Vec<f64>,
    /// Of each account, without drag.
    pub powers: Vec<f64>,
}

impl Loads {
    pub fn bytes(&self) -> usize {
        size_of_val(self.dry.as_slice()) + size_of_val(self.resistances.as_slice()) + size_of_val(self.rates.as_slice())
    }

    pub fn rates(&self) -> &[f64] {
        &self.rates
    }

    /// The acceleration that contacts and links gave each body in the last step, if drag needs to know; else none.
    ///
    /// Drag relaxes a body toward its terminal velocity under all that acts on it. Left to its own weight, a light
    /// parachute would come to rest in every kick, and so never hold up the load that drags it on.
    pub fn reactions(&self, model: &Model, state: &State, length: f64) -> Vec<DVec3> {
        let is_strong = |row: usize| {
            let velocity = state.bodies.vector(Column::VELOCITY, row);
            self.drags_on(row).iter().any(|drag| drag.rate(velocity) * length > STRONG_DRAG)
        };
        if self.dry.is_empty() || (model.world.large && !(0..self.dry.len()).any(is_strong)) {
            return Vec::new();
        }
        let mut reactions = state.solver.reactions(state);
        for (reaction, &mass) in reactions.iter_mut().zip(state.bodies.column(Column::MASS)) {
            *reaction = if mass > 0.0 { *reaction / mass } else { DVec3::ZERO };
        }
        reactions
    }

    /// γ in a = −γ·u, for all the drags on a body.
    pub fn drag_rate(&self, state: &State, row: usize) -> f64 {
        if row >= self.dry.len() {
            return 0.0;
        }
        let velocity = state.bodies.vector(Column::VELOCITY, row);
        self.drags_on(row).iter().map(|drag| drag.rate(velocity)).sum()
    }

    fn drags_on(&self, row: usize) -> &[Resistance] {
        let drags = self.resistances.len() / self.dry.len();
        &self.resistances[row * drags..][..drags]
    }
}

/// A step's last state, and the corners on the way there.
#[derive(Clone, Debug)]
pub struct Taken {
    pub to: State,
    /// Sorted by row, then by time.
    pub kinks: Vec<Kink>,
}

/// The stepper's working memory.
#[derive(Default)]
pub struct Verlet {
    /// The accelerations, one axis after another.
    sum: Vec<f64>,
    /// Likewise, the velocities that the forces at a step's end are told.
    foreseen: Vec<f64>,
    /// A step that is no longer needed, whose memory the next one reuses.
    spent: Option<Box<Taken>>,
}

/// One step, and what it acts through.
pub struct Stepping<'a> {
    pub model: &'a Model,
    pub dynamics: &'a mut Dynamics,
    pub from: &'a State,
    pub stride: Stride,
    /// As [`Loads::reactions`] gives them.
    pub reactions: Vec<DVec3>,
}

impl Stepping<'_> {
    /// The first kick and the drift. `to` starts as a copy of the step's first state, with the time of its end.
    pub fn open(&mut self, solver: &mut Solver, to: &mut State, kinks: &mut Vec<Kink>) -> Drift {
        let (model, from, stride) = (self.model, self.from, self.stride);
        self.kick(to, &from.loads, stride.lead * stride.length, &mut solver.yields);
        if !from.loads.rates.is_empty() {
            apply_rates(model, to, &from.loads.rates, stride.length);
        }
        self.dynamics.drives.pose_ahead(model, to, from.t);
        if self.dynamics.solid {
            return solver.drift(model, from, to, stride, kinks);
        }
        advance(model, to, [Column::POSITION, Column::VELOCITY], &self.dynamics.forces.free, stride.length);
        Drift::Done
    }

    /// The second kick and the second solve, once the forces at the step's end are known.
    pub fn close(&mut self, solver: &mut Solver, to: &mut State) {
        let (model, from, Stride { length, lead, .. }) = (self.model, self.from, self.stride);
        let (loads, rest) = (Arc::clone(&to.loads), (1.0 - lead) * length);
        if rest > 0.0 {
            self.kick(to, &loads, rest, &mut solver.yields);
        }
        if !loads.rates.is_empty() {
            apply_rates(model, to, &from.loads.rates, -rest);
            apply_rates(model, to, &loads.rates, rest);
        }
        to.work.accrue(&from.loads.powers, 0.5 * length);
        to.work.accrue(&loads.powers, 0.5 * length);
        if self.dynamics.solid {
            solver.settle(model, from, to, self.stride);
        }
    }

    /// With drag, it leaves the kick's mean acceleration in the state, which unlike drag's own is never wild.
    ///
    /// Drag acts on what the rows add too. A small scene's rows are told so through `yields`. A large scene's are not,
    /// and the kick makes up for that as far as it can foresee their impulses.
    fn kick(&self, state: &mut State, loads: &Loads, time: f64, yields: &mut Vec<f64>) {
        let forces = &self.dynamics.forces;
        yields.clear();
        if loads.dry.is_empty() {
            return advance(self.model, state, [Column::VELOCITY, Column::ACCELERATION], &forces.free, time);
        }
        let (mass, ledger) =
            (Arc::clone(&state.bodies.columns[usize::from(Column::MASS.0)]), self.dynamics.accounts > 0);
        let mut work = vec![0.0; if ledger { forces.drags().count() } else { 0 }];
        if !self.model.world.large {
            yields.resize(self.reactions.len(), 1.0);
        }
        let ([vx, vy, vz], [ax, ay, az]) = (Column::VELOCITY, Column::ACCELERATION);
        let [vx, vy, vz, ax, ay, az] = state.bodies.columns_mut([vx, vy, vz, ax, ay, az]);
        for row in forces.free.iter().cloned().flatten() {
            let velocity = DVec3::new(vx[row], vy[row], vz[row]);
            let enter = ledger.then_some(|drag: usize, done: f64| work[drag] += mass[row] * done);
            let held = self.reactions.get(row).copied().unwrap_or_default();
            let (mean, kept) =
                resist::mean_acceleration(velocity, loads.dry[row] + held, loads.drags_on(row), time, enter);
            let mut foreseen = held;
            if let Some(share) = yields.get_mut(row) {
                (*share, foreseen) = (kept, kept * held);
            }
            [vx[row], vy[row], vz[row]] = (velocity + time * (mean - foreseen)).to_array();
            [ax[row], ay[row], az[row]] = (mean - held).to_array();
        }
        for (account, done) in forces.drags().zip(work) {
            if let Account::Force(place) = account {
                state.work.forces[place] += done;
            }
        }
    }
}

/// Adds `time` times the second vector to the first, for the free bodies.
fn advance(model: &Model, state: &mut State, [values, rates]: [[Column; 3]; 2], free: &Rows, time: f64) {
    for axis in 0..model.world.dimensions {
        let (values, rates) = state.bodies.column_mut_beside(values[axis], rates[axis]);
        add_scaled_on(values, rates, time, free);
    }
}

impl Verlet {
    /// Keeps a step's memory for [`Verlet::copy`].
    pub fn recycle(&mut self, spent: Box<Taken>) {
        self.spent = Some(spent);
    }

    /// A step that has not left this state yet. The columns that will move are its own already.
    pub fn copy(&mut self, from: &mut State, steady: bool) -> Box<Taken> {
        let Some(mut taken) = self.spent.take() else { return Box::new(Taken { to: from.clone(), kinks: Vec::new() }) };
        taken.kinks.clear();
        let (mut columns, loads) = (take(&mut taken.to.bodies.columns), Arc::clone(&taken.to.loads));
        let source = take(&mut from.bodies.columns);
        taken.to = from.clone();
        columns.resize_with(source.len(), Arc::default);
        let moving = usize::from(if steady { Column::ACCELERATION[0] } else { Column::MASS }.0);
        for (place, (column, source)) in columns.iter_mut().zip(&source).enumerate() {
            if !Arc::ptr_eq(column, source) {
                match Arc::get_mut(column).filter(|_| place < moving) {
                    Some(values) => values.clone_from(source),
                    None => *column = Arc::clone(source),
                }
            }
        }
        (taken.to.bodies.columns, from.bodies.columns) = (columns, source);
        if !steady {
            taken.to.loads = loads;
        }
        taken
    }

    /// Works out a state's accelerations and loads afresh.
    pub fn refresh(&mut self, model: &Model, dynamics: &mut Dynamics, state: &mut State) {
        self.evaluate(model, dynamics, state, state.t, false);
    }

    /// Works out the accelerations and loads at a step's end, between the drift and the second kick.
    ///
    /// Forces that depend on velocity are told the one that the first half of the step points to, contacts and links
    /// included. It is wrong by the square of the step, which keeps the method second order.
    pub fn evaluate_end(&mut self, step: &mut Stepping, to: &mut State, kinks: &[Kink]) {
        let forces = &step.dynamics.forces;
        let felt = step.dynamics.accounts > 0 || !step.model.rates.is_empty();
        let foresee = step.stride.lead < 1.0 && (felt || forces.active().any(Term::needs_foresight));
        if foresee {
            self.foreseen.resize(3 * to.bodies.len(), 0.0);
            for (foreseen, column) in axes(&mut self.foreseen, to.bodies.len()).into_iter().zip(Column::VELOCITY) {
                let (start, midway) = (step.from.bodies.column(column), to.bodies.column(column));
                foreseen.copy_from_slice(midway);
                for rows in &forces.free {
                    foreseen[rows.clone()].iter_mut().zip(&start[rows.clone()]).for_each(|(v, start)| *v += *v - start);
                }
                kinks.iter().for_each(|kink| foreseen[kink.row] = midway[kink.row]);
            }
        }
        self.evaluate(step.model, step.dynamics, to, step.from.t, foresee);
    }

    fn evaluate(&mut self, model: &Model, dynamics: &mut Dynamics, state: &mut State, since: f64, foreseen: bool) {
        let len = state.bodies.len();
        let mut loads = Arc::get_mut(&mut state.loads).map(take).unwrap_or_default();
        let mut at = Moment::of(model, state);
        if foreseen {
            at.velocity = std::array::from_fn(|axis| &self.foreseen[axis * len..][..len]);
        }
        self.sum.clear();
        self.sum.resize(3 * len, 0.0);
        let mut sum = axes(&mut self.sum, len);
        loads.powers.clear();
        loads.powers.resize(dynamics.accounts, 0.0);
        dynamics.forces.accelerate(&at, Drags::LeftOut, &mut sum, &mut loads.powers);
        dynamics.rates(&at, &mut loads.rates);
        dynamics.shift_powers(&at, since, &loads.rates, &mut loads.powers);

        let drags = dynamics.forces.drags().count();
        if drags > 0 {
            loads.dry.clear();
            loads.dry.extend((0..len).map(|row| DVec3::new(sum[0][row], sum[1][row], sum[2][row])));
            loads.resistances.clear();
            loads.resistances.resize(drags * len, Resistance::default());
            dynamics.forces.resistances(&at, |drag, row, resistance| {
                loads.resistances[row * drags + drag] = resistance;
                if !foreseen {
                    crate::forces::add(&mut sum, row, resistance.acceleration(at.velocity_of(row)));
                }
            });
        }
        for (sum, column) in sum.iter().zip(Column::ACCELERATION).take(model.world.dimensions) {
            let column = state.bodies.column_mut(column);
            dynamics.forces.free.iter().for_each(|rows| column[rows.clone()].copy_from_slice(&sum[rows.clone()]));
        }
        match Arc::get_mut(&mut state.loads) {
            Some(own) => *own = loads,
            None => state.loads = Arc::new(loads),
        }
    }
}
