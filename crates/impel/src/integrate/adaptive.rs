//! The scene as a system for the Gauss–Radau stepper.

use glam::DVec3;

use super::packing::{Packing, zeroed};
use super::radau::{Coupling, LANES, Radau, Shape, Stage, System};
use super::{Dynamics, split_rates};
use crate::forces::{Drags, Forces};
use crate::model::Model;
use crate::solver::rigid;
use crate::state::{Column, Moment, Paths, State};

/// Lays a state out as the stepper's components: the bodies' axes, then the rates' columns, then each account's work.
#[derive(Default)]
pub struct Layout {
    pub shape: Shape,
    pub packing: Packing,
    /// The first block of work.
    pub work: usize,
    /// Whether forces need more of a state than time, positions and velocities.
    posed: bool,
    /// The z accelerations of a 2D scene; or all the bodies' accelerations, if some have no components.
    flat: Vec<f64>,
    rates: Vec<f64>,
}

impl Layout {
    /// Fits itself and the stage to a state.
    pub fn fit(&mut self, model: &Model, dynamics: &Dynamics, state: &State, stage: &mut Stage) {
        let shape = &mut self.shape;
        (shape.indices, shape.axes) = (self.packing.fit(&dynamics.forces, state), model.world.dimensions);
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
        if !self.packing.is_packed() {
            self.flat.clear();
            self.flat.resize(shape.indices, 0.0);
        }
        stage.resize(shape.blocks);
    }

    /// Sets a freshly fitted stage to a state.
    pub fn gather(&self, model: &Model, dynamics: &Dynamics, state: &State, stage: &mut Stage) {
        let (bodies, indices) = (&state.bodies, self.shape.indices);
        let (position, velocity) = (stage.position.as_flattened_mut(), stage.velocity.as_flattened_mut());
        for axis in 0..self.shape.axes {
            self.packing.pack(bodies.column(Column::POSITION[axis]), &mut position[axis * indices..]);
            let velocity = &mut velocity[axis * indices..];
            self.packing.pack(bodies.column(Column::VELOCITY[axis]), velocity);
            if !self.packing.is_packed() {
                dynamics.forces.fixed.iter().for_each(|fixed| velocity[fixed.clone()].fill(0.0));
            }
        }
        for (rate, blocks) in model.rates.iter().zip(&self.shape.rates) {
            let values = &bodies.column(rate.column)[bodies.roster.ranges[rate.group as usize].clone()];
            velocity[blocks.start * LANES..][..values.len()].copy_from_slice(values);
        }
    }

    /// Moves a step's first state on to these components, which hold `after` its start, at time `t`.
    pub fn scatter(&self, model: &Model, dynamics: &mut Dynamics, state: &mut State, flat: [&[f64]; 2], when: When) {
        let (indices, axes) = (self.shape.indices, self.shape.axes);
        for (columns, values) in [Column::POSITION, Column::VELOCITY].into_iter().zip(flat) {
            for (axis, &column) in columns[..axes].iter().enumerate() {
                let (column, values) = (state.bodies.column_mut(column), &values[axis * indices..]);
                for free in &dynamics.forces.awake {
                    let first = self.packing.place(free.start).unwrap_or_default();
                    column[free.clone()].copy_from_slice(&values[first..][..free.len()]);
                }
            }
        }
        for (rate, blocks) in model.rates.iter().zip(&self.shape.rates) {
            let group = state.bodies.roster.ranges[rate.group as usize].clone();
            let values = &flat[1][blocks.start * LANES..][..group.len()];
            state.bodies.column_mut(rate.column)[group].copy_from_slice(values);
        }
        state.work.accrue(&flat[1][self.work * LANES..], 1.0);
        if dynamics.solid {
            rigid::turn_all(axes, &mut state.bodies, &dynamics.forces.awake, when.after);
        }
        let since = std::mem::replace(&mut state.t, when.t);
        dynamics.drives.pose(model, state, since);
    }

    /// A body's component on each axis, if it has any.
    #[inline]
    pub fn components(&self, index: usize) -> impl Iterator<Item = usize> {
        let (place, indices, axes) = (self.packing.place(index), self.shape.indices, self.shape.axes);
        (0..if place.is_some() { axes } else { 0 }).map(move |axis| axis * indices + place.unwrap_or(0))
    }

    /// Whether [`Layout::overlay`] would miss something that changes.
    pub fn is_posed(&self) -> bool {
        self.posed
    }

    /// A step's first state with these positions and velocities laid over it.
    #[inline]
    pub fn overlay<'a>(&'a mut self, model: &'a Model, from: &'a State, flat: [&'a [f64]; 2], t: f64) -> Moment<'a> {
        overlay(&mut self.packing, &self.shape, Moment { t, ..Moment::of(model, from) }, flat)
    }
}

#[inline]
fn overlay<'a>(packing: &'a mut Packing, shape: &Shape, at: Moment<'a>, flat: [&'a [f64]; 2]) -> Moment<'a> {
    if packing.is_packed() {
        let [position, velocity] = packing.unpack(shape.axes, flat);
        return Moment { position, velocity, ..at };
    }
    let indices = shape.indices;
    let split = |values: &'a [f64], z: &'a [f64]| {
        let (x, rest) = values.split_at(indices);
        let (y, rest) = rest.split_at(indices);
        [x, y, if shape.axes == 3 { &rest[..indices] } else { z }]
    };
    Moment { position: split(flat[0], at.position[2]), velocity: split(flat[1], at.velocity[2]), ..at }
}

/// Sums the forces into the components of motion, or with `is_packed` into `spare`, and their powers into `powers`.
#[inline(always)]
fn sum_forces(
    forces: &mut Forces,
    at: &Moment,
    (shape, spare, is_packed): (&Shape, &mut Vec<f64>, bool),
    motion: &mut [f64],
    powers: &mut [f64],
) {
    if is_packed {
        let mut all = zeroed(spare, at.state.bodies.len(), &forces.moving);
        return forces.accelerate(at, Drags::Included, &mut all, powers);
    }
    let (x, rest) = motion.split_at_mut(shape.indices);
    let (y, rest) = rest.split_at_mut(shape.indices);
    let mut out = [x, y, if shape.axes == 3 { &mut rest[..shape.indices] } else { spare.as_mut_slice() }];
    forces.accelerate(at, Drags::Included, &mut out, powers);
    forces.clear_inert(&mut out);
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
    /// Takes packed bodies' accelerations from where [`sum_forces`] has left them.
    #[inline(always)]
    fn collect(&self, out: &mut [f64]) {
        let (Layout { shape, packing, flat, .. }, len) = (&*self.layout, self.from.bodies.len());
        for axis in (0..shape.axes).filter(|_| packing.is_packed()) {
            packing.pack(&flat[axis * len..], &mut out[axis * shape.indices..]);
        }
    }

    /// A driven body's components follow its path's acceleration, so that the step stays short enough to show it.
    #[inline(never)]
    fn accelerate_posed(&mut self, when: When, flat: [&[f64]; 2], out: &mut [f64]) {
        let mut state = self.from.clone();
        self.layout.scatter(self.model, self.dynamics, &mut state, flat, when);
        let at = Moment::of(self.model, &state);
        let Layout { shape, packing, flat: spare, work, .. } = &mut *self.layout;
        let (motion, powers) = out.split_at_mut(*work * LANES);
        sum_forces(&mut self.dynamics.forces, &at, (shape, spare, packing.is_packed()), motion, powers);
        self.collect(motion);
        let Layout { shape, rates, packing, .. } = &mut *self.layout;
        self.dynamics.rates(&at, rates);
        self.dynamics.shift_powers(&at, self.from.t, rates, powers);
        for ((_, _, rates), blocks) in split_rates(self.model, &state, rates).into_iter().zip(&shape.rates) {
            out[blocks.start * LANES..][..rates.len()].copy_from_slice(rates);
        }
        for index in self.dynamics.forces.driven.iter().cloned().flatten() {
            for axis in 0..shape.axes {
                out[axis * shape.indices + packing.place(index).unwrap_or_default()] =
                    state.bodies.column(Column::ACCELERATION[axis])[index];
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
        let Layout { shape, packing, flat: spare, work, .. } = &mut *self.layout;
        let ((motion, powers), is_packed) = (out.split_at_mut(*work * LANES), packing.is_packed());
        let at =
            overlay(packing, shape, Moment { t: when.t, ..Moment::of(self.model, self.from) }, [position, velocity]);
        sum_forces(&mut self.dynamics.forces, &at, (shape, spare, is_packed), motion, powers);
        self.collect(motion);
    }

    fn couplings(&self) -> Option<Vec<Coupling>> {
        super::coupling::couplings(self)
    }
}

/// A planned step's polynomials, as the paths of bodies.
pub struct Curves<'a> {
    pub radau: &'a Radau,
    pub layout: &'a Layout,
    pub from: &'a State,
}

impl Paths for Curves<'_> {
    fn length(&self) -> f64 {
        self.radau.length
    }

    fn motion(&self, index: usize, after: f64) -> [DVec3; 3] {
        let mut motion = [self.from.bodies.vector(Column::POSITION, index), DVec3::ZERO, DVec3::ZERO];
        for (axis, component) in self.layout.components(index).enumerate() {
            let found = self.radau.component(component, after);
            motion.iter_mut().zip(found).for_each(|(vector, component)| vector[axis] = component);
        }
        motion
    }

    fn jerk_bound(&self, index: usize) -> f64 {
        let bounds = self.layout.components(index).map(|component| self.radau.jerk_bound(component));
        bounds.map(|bound| bound * bound).sum::<f64>().sqrt()
    }
}
