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
    pub fn shape(&self, body: usize) -> Shape {
        shape_of(|column| self.column(column)[body])
    }

    /// Gives a body another size of the shape that it has.
    pub fn resize(&mut self, body: usize, shape: Shape) {
        match shape {
            Shape::Ball { radius } => self.set(Column::RADIUS, body, radius),
            Shape::Cuboid { half } => self.set_vector(Column::HALF_SIZE, body, half),
        }
    }

    /// A body's shape where it is now. A round one is given as unturned, which spares a sine and a cosine.
    #[inline]
    pub fn placed(&self, dimensions: usize, body: usize) -> Placed {
        let shape = self.shape(body);
        let rotation = if shape.is_round() { DQuat::IDENTITY } else { self.orientation(dimensions, body) };
        Placed { shape, position: self.vector(Column::POSITION, body), rotation }
    }

    /// The colliders that a body owns, where they are now. A ball and a box each have one, at their centre.
    #[inline]
    pub fn colliders(&self, dimensions: usize, body: usize) -> impl Iterator<Item = Collider> + use<> {
        std::iter::once(Collider { placed: self.placed(dimensions, body), material: self.material(body) })
    }

    /// A body's principal moments of inertia for each unit of its mass; zero if it slides without turning.
    ///
    /// A 2D body turns about z alone, so all three are that one.
    #[inline]
    pub fn moments(&self, dimensions: usize, body: usize) -> DVec3 {
        self.shape(body).moments(dimensions, self.column(Column::INERTIA_FACTOR)[body])
    }
}
