//! What rods and strings do to the bodies that they hold.
//!
//! Their second solve comes after the crowd's. Without a guess at it, a contact would let go of a load that a rope is
//! about to put back, so the crowd solves as if they had already done again what they did in the first.

use glam::DVec3;

use crate::state::{Bodies, Column};

/// Each held body's row, and the change in its velocity and spin.
#[derive(Debug, Default)]
pub struct Tugs(Vec<(usize, [DVec3; 2])>);

impl Tugs {
    /// Starts a step in which these rows are held.
    pub fn begin(&mut self, rows: impl Iterator<Item = usize>) {
        self.0.clear();
        self.0.extend(rows.map(|row| (row, [DVec3::ZERO; 2])));
    }

    /// Call it with −1 before the links act, and with 1 after.
    pub fn note(&mut self, bodies: &Bodies, sign: f64) {
        for (row, [velocity, spin]) in &mut self.0 {
            *velocity += bodies.vector(Column::VELOCITY, *row) * sign;
            *spin += bodies.vector(Column::SPIN, *row) * sign;
        }
    }

    pub(super) fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    /// Adds the changes to the bodies, or with a sign of −1 takes them away.
    pub(super) fn apply(&self, bodies: &mut Bodies, sign: f64) {
        for &(row, [velocity, spin]) in &self.0 {
            bodies.set_vector(Column::VELOCITY, row, bodies.vector(Column::VELOCITY, row) + velocity * sign);
            bodies.set_vector(Column::SPIN, row, bodies.vector(Column::SPIN, row) + spin * sign);
        }
    }
}
