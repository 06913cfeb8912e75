//! The colliders of bodies, as the geometry takes them.

use glam::DQuat;
use impel_geometry::{Placed, Shape};

use super::{Bodies, Column};

impl Bodies {
    /// A body's shape, in its own axes.
    #[inline]
    pub fn shape(&self, row: usize) -> Shape {
        if self.column(Column::HALF_SIZE[0])[row] > 0.0 {
            Shape::Cuboid { half: self.vector(Column::HALF_SIZE, row) }
        } else {
            Shape::Ball { radius: self.column(Column::RADIUS)[row] }
        }
    }

    /// A body's shape where it is now. A ball is given as unturned, since turning does not change its outline.
    #[inline]
    pub fn placed(&self, dimensions: usize, row: usize) -> Placed {
        let shape = self.shape(row);
        let rotation = match shape {
            Shape::Ball { .. } => DQuat::IDENTITY,
            Shape::Cuboid { .. } => self.orientation(dimensions, row),
        };
        Placed { shape, position: self.vector(Column::POSITION, row), rotation }
    }
}
