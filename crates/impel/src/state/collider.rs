//! The colliders that bodies own. This is the one place that knows which columns hold a shape.

use glam::{DQuat, DVec3};
use impel_geometry::{Placed, Shape};

use super::{Bodies, Column};
use crate::model::Material;

/// One shape of a body, with its place in the world and its material.
#[derive(Clone, Copy, Debug)]
pub struct Collider {
    pub placed: Placed,
    pub material: Material,
}

/// The shape that a body with these values has. A value that is not known yet is NaN, and counts as not zero.
#[inline]
pub(super) fn shape_of(value: impl Fn(Column) -> f64) -> Shape {
    if value(Column::HALF_SIZE[0]) != 0.0 {
        Shape::Cuboid { half: DVec3::from_array(Column::HALF_SIZE.map(value)) }
    } else {
        Shape::Ball { radius: value(Column::RADIUS) }
    }
}

impl Bodies {
    /// A body's shape, in its own axes.
    #[inline]
    pub fn shape(&self, row: usize) -> Shape {
        shape_of(|column| self.column(column)[row])
    }

    /// Gives a body another size of the shape that it has.
    pub fn resize(&mut self, row: usize, shape: Shape) {
        match shape {
            Shape::Ball { radius } => self.set(Column::RADIUS, row, radius),
            Shape::Cuboid { half } => self.set_vector(Column::HALF_SIZE, row, half),
        }
    }

    /// A body's shape where it is now. A round one is given as unturned, which spares a sine and a cosine.
    #[inline]
    pub fn placed(&self, dimensions: usize, row: usize) -> Placed {
        let shape = self.shape(row);
        let rotation = if shape.is_round() { DQuat::IDENTITY } else { self.orientation(dimensions, row) };
        Placed { shape, position: self.vector(Column::POSITION, row), rotation }
    }

    /// The colliders that a body owns, where they are now. A ball and a box each have one, at their centre.
    #[inline]
    pub fn colliders(&self, dimensions: usize, row: usize) -> impl Iterator<Item = Collider> + use<> {
        std::iter::once(Collider { placed: self.placed(dimensions, row), material: self.material(row) })
    }

    /// A body's principal moments of inertia for each unit of its mass; zero if it slides without turning.
    ///
    /// A 2D body turns about z alone, so all three are that one.
    #[inline]
    pub fn moments(&self, dimensions: usize, row: usize) -> DVec3 {
        self.shape(row).moments(dimensions, self.column(Column::INERTIA_FACTOR)[row])
    }
}
