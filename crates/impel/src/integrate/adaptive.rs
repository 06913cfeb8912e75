//! The scene as a system for the Gauss–Radau stepper.

use glam::DVec3;

use super::radau::{Coupling, LANES, Radau, Shape, Stage, System};
use super::{Dynamics, split_rates};
use crate::forces::Drags;
use crate::model::Model;
use crate::solver::rigid;
use crate::state::{Column, Moment, Paths, State};

/// Lays a state out as the stepper's components: the bodies' axes, then the rates' columns, then each account's work.
#[derive(Default)]
pub struct Layout {
    pub shape: Shape,
    /// The first block of work.
    pub work: usize,
    /// Whether forces need more of a state than time, positions and velocities.
    posed: bool,
    /// The z accelerations of a 2D scene.
    flat: Vec<f64>,
    rates: Vec<f64>,
}

impl Layout {
    /// Fits itself and the stage to a state.
    pub fn fit(&mut self, model: &Model, dynamics: &Dynamics, state: &State, stage: &mut Stage) {
        let shape = &mut self.shape;
        (shape.rows, shape.axes) = (state.bodies.len(), model.world.dimensions);
        shape.rates.clear();
        self.work = shape.motion().end;
        for rate in &model.rates {
            let end = self.work + state.bodies.roster.ranges[rate.group as usize].len().div_ceil(LANES);
            shape.rates.push(self.work..end);
            self.work = end;
        }
        let forces = &dynamics.forces;
        self.posed = dynamics.shifts(model) || !forces.driven.is_empty();
        let works = dynamics.accounts > 0 && (self.posed || forces.active().any(|term| term.account.is_some()));
        shape.blocks = self.work + if works { dynamics.accounts.div_ceil(LANES) } else { 0 };
        shape.reads_velocity = works || self.posed || forces.active().any(|term| term.law.reads_velocity());
        self.flat.resize(shape.rows, 0.0);
        stage.resize(shape.blocks);
    }

    /// Sets a freshly fitted stage to a state.
    pub fn gather(&self, model: &Model, dynamics: &Dynamics, state: &State, stage: &mut Stage) {
        let (bodies, rows) = (&state.bodies, self.shape.rows);
        let (position, velocity) = (stage.position.as_flattened_mut(), stage.velocity.as_flattened_mut());
        for axis in 0..self.shape.axes {
            position[axis * rows..][..rows].copy_from_slice(bodies.column(Column::POSITION[axis]));
            let velocity = &mut velocity[axis * rows..][..rows];
            velocity.copy_from_slice(bodies.column(Column::VELOCITY[axis]));
            dynamics.forces.fixed.iter().for_each(|fixed| velocity[fixed.clone()].fill(0.0));
        }
        for (rate, blocks) in model.rates.iter().zip(&self.shape.rates) {
            let values = &bodies.column(rate.column)[bodies.roster.ranges[rate.group as usize].clone()];
            velocity[blocks.start * LANES..][..values.len()].copy_from_slice(values);
        }
    }

    /// Moves a step's first state on to these components, which hold `after` its start, at time `t`.
    pub fn scatter(&self, model: &Model, dynamics: &mut Dynamics, state: &mut State, flat: [&[f64]; 2], when: When) {
        let (rows, axes) = (self.shape.rows, self.shape.axes);
        for (columns, values) in [Column::POSITION, Column::VELOCITY].into_iter().zip(flat) {
            for (axis, &column) in columns[..axes].iter().enumerate() {
                let (column, values) = (state.bodies.column_mut(column), &values[axis * rows..]);
                dynamics
                    .forces
                    .free
                    .iter()
                    .for_each(|free| column[free.clone()].copy_from_slice(&values[free.clone()]));
            }
        }
        for (rate, blocks) in model.rates.iter().zip(&self.shape.rates) {
            let group = state.bodies.roster.ranges[rate.group as usize].clone();
            let values = &flat[1][blocks.start * LANES..][..group.len()];
            state.bodies.column_mut(rate.column)[group].copy_from_slice(values);
        }
        state.work.accrue(&flat[1][self.work * LANES..], 1.0);
        if dynamics.solid {
            rigid::turn_all(axes, &mut state.bodies, &dynamics.forces.free, when.after);
        }
        let since = std::mem::replace(&mut state.t, when.t);
        dynamics.drives.pose(model, state, since);
    }

    /// Whether [`Layout::overlay`] would miss something that changes.
    pub fn is_posed(&self) -> bool {
        self.posed
    }

    /// A step's first state with these positions and velocities laid over it.
    #[inline]
    pub fn overlay<'a>(&self, model: &'a Model, from: &'a State, flat: [&'a [f64]; 2], t: f64) -> Moment<'a> {
        let rows = self.shape.rows;
        let split = |values: &'a [f64], z: Column| {
            let (x, rest) = values.split_at(rows);
            let (y, rest) = rest.split_at(rows);
            [x, y, if self.shape.axes == 3 { &rest[..rows] } else { from.bodies.column(z) }]
        };
        let (position, velocity) = (split(flat[0], Column::POSITION[2]), split(flat[1], Column::VELOCITY[2]));
        Moment { model, state: from, t, position, velocity, first: 0 }
    }
}

/// A moment within a step. The two agree to the rounding of the clock.
#[derive(Clone, Copy, Debug)]
pub struct When {
    /// From the step's start.
    pub after: f64,
    pub t: f64,
}

impl When {
    pub fn after(start: f64, after: f64) -> Self {
        Self { after, t: start + after }
    }

    pub fn at(start: f64, t: f64) -> Self {
        Self { after: t - start, t }
    }
}

/// The equations of motion during a step from one state.
pub struct Equations<'a> {
    pub model: &'a Model,
    pub dynamics: &'a mut Dynamics,
    pub layout: &'a mut Layout,
    pub from: &'a State,
}

impl Equations<'_> {
    /// Adds the forces and their powers to `out`, and returns the powers' part.
    #[inline(always)]
    fn sum_forces<'o>(&mut self, at: &Moment, out: &'o mut [f64]) -> &'o mut [f64] {
        let Layout { shape, work, flat, .. } = &mut *self.layout;
        let (motion, powers) = out.split_at_mut(*work * LANES);
        let (x, rest) = motion.split_at_mut(shape.rows);
        let (y, rest) = rest.split_at_mut(shape.rows);
        let z = if shape.axes == 3 { &mut rest[..shape.rows] } else { flat.as_mut_slice() };

        self.dynamics.forces.accelerate(at, Drags::Included, &mut [x, y, z], powers);
        powers
    }

    /// A driven body's components follow its path's acceleration, so that the step stays short enough to show it.
    #[inline(never)]
    fn accelerate_posed(&mut self, when: When, flat: [&[f64]; 2], out: &mut [f64]) {
        let mut state = self.from.clone();
        self.layout.scatter(self.model, self.dynamics, &mut state, flat, when);
        let at = Moment::of(self.model, &state);
        let powers = self.sum_forces(&at, out);
        let Layout { shape, rates, .. } = &mut *self.layout;
        self.dynamics.rates(&at, rates);
        self.dynamics.shift_powers(&at, self.from.t, rates, powers);
        for ((_, _, rates), blocks) in split_rates(self.model, &state, rates).into_iter().zip(&shape.rates) {
            out[blocks.start * LANES..][..rates.len()].copy_from_slice(rates);
        }
        for row in self.dynamics.forces.driven.iter().cloned().flatten() {
            for axis in 0..shape.axes {
                out[axis * shape.rows + row] = state.bodies.column(Column::ACCELERATION[axis])[row];
            }
        }
    }
}

impl System for Equations<'_> {
    #[inline(never)]
    fn accelerate(&mut self, after: f64, position: &[f64], velocity: &[f64], out: &mut [f64]) {
        let when = When::after(self.from.t, after);
        if self.layout.posed {
            return self.accelerate_posed(when, [position, velocity], out);
        }
        let at = self.layout.overlay(self.model, self.from, [position, velocity], when.t);
        self.sum_forces(&at, out);
    }

    fn couplings(&self) -> Option<Vec<Coupling>> {
        super::coupling::couplings(self)
    }
}

/// A planned step's polynomials, as the paths of bodies.
pub struct Curves<'a> {
    pub radau: &'a Radau,
    pub shape: &'a Shape,
    pub from: &'a State,
}

impl Paths for Curves<'_> {
    fn length(&self) -> f64 {
        self.radau.length
    }

    fn motion(&self, row: usize, after: f64) -> [DVec3; 3] {
        let mut motion = [self.from.bodies.vector(Column::POSITION, row), DVec3::ZERO, DVec3::ZERO];
        for axis in 0..self.shape.axes {
            let found = self.radau.component(axis * self.shape.rows + row, after);
            motion.iter_mut().zip(found).for_each(|(vector, component)| vector[axis] = component);
        }
        motion
    }

    fn jerk_bound(&self, row: usize) -> f64 {
        let bounds = (0..self.shape.axes).map(|axis| self.radau.jerk_bound(axis * self.shape.rows + row));
        bounds.map(|bound| bound * bound).sum::<f64>().sqrt()
    }
}
