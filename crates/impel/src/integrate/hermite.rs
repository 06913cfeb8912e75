//! The paths within a Verlet or Euler step, from its two ends and the corners between them.

use glam::{DQuat, DVec3};

use crate::forces::{Accelerations, Rows};
use crate::model::Model;
use crate::solver::Kink;
use crate::state::{Column, State};

/// A finished step.
#[derive(Clone, Copy)]
pub struct Chord<'a> {
    pub from: &'a State,
    pub to: &'a State,
    /// Sorted by row, then by time.
    pub kinks: &'a [Kink],
    pub length: f64,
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

impl Chord<'_> {
    /// Sets the positions and velocities of some rows to those `after` the step's start.
    pub fn fill(&self, on: &Rows, after: f64, position: &mut Accelerations, velocity: &mut Accelerations) {
        let weights = Weights::new(after, self.length);
        for axis in 0..3 {
            let columns = [Column::POSITION[axis], Column::VELOCITY[axis]];
            for rows in on {
                let (x0, v0) = (
                    &self.from.bodies.column(columns[0])[rows.clone()],
                    &self.from.bodies.column(columns[1])[rows.clone()],
                );
                let (x1, v1) = (
                    &self.to.bodies.column(columns[0])[rows.clone()],
                    &self.to.bodies.column(columns[1])[rows.clone()],
                );
                let (x, v) = (&mut position[axis][rows.clone()], &mut velocity[axis][rows.clone()]);
                for k in 0..rows.len() {
                    [x[k], v[k]] = weights.blend([x0[k], v0[k]], [x1[k], v1[k]]);
                }
            }
        }
        for kinks in self.kinks.chunk_by(|a, b| a.row == b.row) {
            let [x, v] = self.through(kinks[0].row, kinks, after);
            for axis in 0..3 {
                (position[axis][kinks[0].row], velocity[axis][kinks[0].row]) = (x[axis], v[axis]);
            }
        }
    }

    /// One body's position and velocity.
    pub fn motion(&self, row: usize, after: f64) -> [DVec3; 2] {
        let kinks = &self.kinks[self.kinks.partition_point(|kink| kink.row < row)..];
        self.through(row, &kinks[..kinks.partition_point(|kink| kink.row == row)], after)
    }

    fn through(&self, row: usize, kinks: &[Kink], after: f64) -> [DVec3; 2] {
        let end = |state: &State, time| {
            (time, state.bodies.vector(Column::POSITION, row), state.bodies.vector(Column::VELOCITY, row))
        };
        let (passed, ahead) = kinks.split_at(kinks.partition_point(|kink| kink.after <= after));
        let (start, x0, v0) = passed.last().map_or(end(self.from, 0.0), |k| (k.after, k.position, k.velocities[1]));
        let (stop, x1, v1) =
            ahead.first().map_or(end(self.to, self.length), |k| (k.after, k.position, k.velocities[0]));
        let weights = Weights::new(after - start, stop - start);
        let [x, y, z] = [0, 1, 2].map(|axis| weights.blend([x0[axis], v0[axis]], [x1[axis], v1[axis]]));
        [0, 1].map(|which| DVec3::new(x[which], y[which], z[which]))
    }

    /// The state `after` the step's start, but for its time and what is driven.
    pub fn state(&self, model: &Model, moving: &Rows, after: f64) -> State {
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
            for row in moving.iter().cloned().flatten() {
                let [start, end] = [self.from, self.to].map(|end| end.bodies.orientation(3, row));
                let between = DQuat::lerp(start, end, s).to_array();
                columns.iter_mut().zip(between).for_each(|(column, value)| column[row] = value);
            }
        }
        state
    }
}
