//! The paths within a Verlet or Euler step, from its two ends and the corners between them.

use glam::{DQuat, DVec3};

use crate::forces::{Accelerations, BodyRanges};
use crate::model::Model;
use crate::solver::Kink;
use crate::state::{Bodies, Column, State};

/// A finished step.
#[derive(Clone, Copy)]
pub struct Chord<'a> {
    pub from: &'a State,
    pub to: &'a State,
    /// Sorted by body, then by time.
    pub kinks: &'a [Kink],
    pub length: f64,
}

/// A point of one body's path.
#[derive(Clone, Copy, Debug, Default)]
pub struct Knot {
    /// From the step's start.
    pub after: f64,
    pub position: DVec3,
    pub velocity: DVec3,
}

impl Knot {
    pub fn of(bodies: &Bodies, index: usize, after: f64) -> Self {
        Self {
            after,
            position: bodies.vector(Column::POSITION, index),
            velocity: bodies.vector(Column::VELOCITY, index),
        }
    }

    /// Just before a kink (0), or just after it (1).
    pub fn at(kink: &Kink, side: usize) -> Self {
        Self { after: kink.after, position: kink.position, velocity: kink.velocities[side] }
    }

    /// The point at some time of the smooth path from this one to the next.
    #[inline]
    pub fn toward(&self, next: &Self, after: f64) -> Self {
        if after >= next.after {
            return Self { after, ..*next };
        }
        let weights = Weights::new((after - self.after).max(0.0), next.after - self.after);
        let of_axis = |axis: usize| {
            weights.blend([self.position[axis], self.velocity[axis]], [next.position[axis], next.velocity[axis]])
        };
        let [x, y, z] = [0, 1, 2].map(of_axis);
        Self { after, position: DVec3::new(x[0], y[0], z[0]), velocity: DVec3::new(x[1], y[1], z[1]) }
    }

    #[inline]
    pub fn write(&self, bodies: &mut Bodies, index: usize) {
        bodies.set_vector(Column::POSITION, index, self.position);
        bodies.set_vector(Column::VELOCITY, index, self.velocity);
    }
}

/// The weights of the displacement and of the two velocities in a cubic Hermite curve, and the share of the way.
#[derive(Clone, Copy)]
struct Weights([f64; 3], f64);

impl Weights {
    fn new(after: f64, length: f64) -> Self {
        let s = if length > 0.0 { after / length } else { 1.0 };
        Self([s * s * (3.0 - 2.0 * s), after * (1.0 - s) * (1.0 - s), after * s * (s - 1.0)], s)
    }

    /// The velocity is interpolated by itself, since the curve's own would show every push out of an overlap as speed.
    #[inline]
    fn blend(self, [x0, v0]: [f64; 2], [x1, v1]: [f64; 2]) -> [f64; 2] {
        let Self([way, leaving, arriving], s) = self;
        [x0 + (way * (x1 - x0) + leaving * v0 + arriving * v1), v0 + s * (v1 - v0)]
    }
}

impl<'a> Chord<'a> {
    /// Sets the positions and velocities of some bodies to those `after` the step's start.
    pub fn fill(&self, on: &BodyRanges, after: f64, position: &mut Accelerations, velocity: &mut Accelerations) {
        let weights = Weights::new(after, self.length);
        for axis in 0..3 {
            let columns = [Column::POSITION[axis], Column::VELOCITY[axis]];
            for indices in on {
                let (x0, v0) = (
                    &self.from.bodies.column(columns[0])[indices.clone()],
                    &self.from.bodies.column(columns[1])[indices.clone()],
                );
                let (x1, v1) = (
                    &self.to.bodies.column(columns[0])[indices.clone()],
                    &self.to.bodies.column(columns[1])[indices.clone()],
                );
                let (x, v) = (&mut position[axis][indices.clone()], &mut velocity[axis][indices.clone()]);
                for k in 0..indices.len() {
                    [x[k], v[k]] = weights.blend([x0[k], v0[k]], [x1[k], v1[k]]);
                }
            }
        }
        for kinks in self.kinks.chunk_by(|a, b| a.body == b.body) {
            let Knot { position: x, velocity: v, .. } = self.through(kinks[0].body, kinks, after);
            for axis in 0..3 {
                (position[axis][kinks[0].body], velocity[axis][kinks[0].body]) = (x[axis], v[axis]);
            }
        }
    }

    /// One body's kinks.
    pub fn kinks_of(&self, index: usize) -> &'a [Kink] {
        let kinks = &self.kinks[self.kinks.partition_point(|kink| kink.body < index)..];
        &kinks[..kinks.partition_point(|kink| kink.body == index)]
    }

    /// One body's position and velocity.
    pub fn knot(&self, index: usize, after: f64) -> Knot {
        self.through(index, self.kinks_of(index), after)
    }

    fn through(&self, index: usize, kinks: &[Kink], after: f64) -> Knot {
        let (passed, ahead) = kinks.split_at(kinks.partition_point(|kink| kink.after <= after));
        let start = passed.last().map_or(Knot::of(&self.from.bodies, index, 0.0), |kink| Knot::at(kink, 1));
        let end = ahead.first().map_or(Knot::of(&self.to.bodies, index, self.length), |kink| Knot::at(kink, 0));
        start.toward(&end, after)
    }

    /// The state `after` the step's start, but for its time and what is driven.
    pub fn state(&self, model: &Model, moving: &BodyRanges, after: f64) -> State {
        let mut state = self.from.clone();
        let ([x, y, z], [vx, vy, vz]) = (Column::POSITION, Column::VELOCITY);
        let [x, y, z, vx, vy, vz] = state.bodies.columns_mut([x, y, z, vx, vy, vz]);
        self.fill(moving, after, &mut [x, y, z], &mut [vx, vy, vz]);

        let changes = |column: &Column| !std::ptr::eq(self.from.bodies.column(*column), self.to.bodies.column(*column));
        let rates = model.rates.iter().map(|rate| rate.column);
        let s = after / self.length;
        for column in [Column::ANGLE].into_iter().chain(Column::SPIN).chain(rates).filter(changes) {
            let ends = self.from.bodies.column(column).iter().zip(self.to.bodies.column(column));
            state.bodies.column_mut(column).iter_mut().zip(ends).for_each(|(value, (a, b))| *value = a + s * (b - a));
        }
        if Column::ORIENTATION.iter().any(changes) {
            let mut columns = state.bodies.columns_mut(Column::ORIENTATION);
            for index in moving.iter().cloned().flatten() {
                let [start, end] = [self.from, self.to].map(|end| end.bodies.orientation(3, index));
                let between = DQuat::lerp(start, end, s).to_array();
                columns.iter_mut().zip(between).for_each(|(column, value)| column[index] = value);
            }
        }
        state
    }
}
