//! The colliders that bodies own. This is the one place that knows which columns hold a shape.

use glam::{DQuat, DVec3};
use impel_geometry::{Placed, PrincipalAxes, Shape, Stored};

use super::{Bodies, Column};
use crate::model::Color;

/// One part of a body, with its place in the world.
#[derive(Clone, Copy, Debug)]
pub struct Collider {
    pub placed: Placed,
    /// Its own, if it is not the body's.
    pub color: Option<Color>,
}

impl Collider {
    /// Codes in the first column of `HALF_SIZE`. The second then has half of a capsule's or a cylinder's length, a regular
    /// polygon's sides, or a stored shape's number; and the third a stored shape's scale.
    pub(crate) const CAPSULE: f64 = -1.0;
    pub(crate) const CYLINDER: f64 = -2.0;
    pub(crate) const REGULAR: f64 = -3.0;
    pub(crate) const STORED: f64 = -4.0;
    /// In the first column of `MOMENTS`, for a body that is not round and never turns.
    pub(crate) const UPRIGHT: f64 = -1.0;

    /// The shape that a body with these values has. A value that is not known yet is NaN, and counts as not zero.
    #[inline]
    pub(crate) fn shape_of(value: impl Fn(Column) -> f64) -> Shape {
        match value(Column::HALF_SIZE[0]) {
            0.0 => Shape::Ball { radius: value(Column::RADIUS) },
            ..0.0 => Self::coded(Column::HALF_SIZE.map(&value), value(Column::RADIUS)),
            _ => Shape::Cuboid { half: DVec3::from_array(Column::HALF_SIZE.map(value)) },
        }
    }

    #[inline(never)]
    fn coded([code, second, scale]: [f64; 3], radius: f64) -> Shape {
        match code {
            Self::CAPSULE => Shape::Capsule { radius, half_length: second },
            Self::CYLINDER => Shape::Cylinder { radius, half_length: second },
            Self::REGULAR => Shape::regular(second as usize, radius),
            _ => Stored::find(second as usize).expect("stored shapes are kept").shape.scaled(scale),
        }
    }
}

impl Bodies {
    /// A body's shape, in its own axes.
    #[inline]
    pub fn shape(&self, body: usize) -> Shape {
        Collider::shape_of(|column| self.column(column)[body])
    }

    /// Gives a body another size of the shape that it has. Moments of inertia that it was given grow to match.
    pub fn resize(&mut self, body: usize, shape: Shape) {
        let ([code, second, third], given) = (Column::HALF_SIZE, self.vector(Column::MOMENTS, body));
        if !shape.is_round() && given.x > 0.0 {
            let growth = shape.bounding_radius() / self.shape(body).bounding_radius();
            self.set_vector(Column::MOMENTS, body, given * (growth * growth));
        }
        match shape {
            Shape::Ball { radius } => self.set(Column::RADIUS, body, radius),
            Shape::Cuboid { half } => self.set_vector(Column::HALF_SIZE, body, half),
            Shape::Capsule { radius, half_length } | Shape::Cylinder { radius, half_length } => {
                self.set(Column::RADIUS, body, radius);
                self.set(second, body, half_length);
            }
            Shape::Polytope { scale, .. } | Shape::Compound { scale, .. } => {
                self.set(
                    if self.column(code)[body] == Collider::REGULAR { Column::RADIUS } else { third },
                    body,
                    scale,
                );
            }
        }
    }

    /// A body's shape where it is now. A round one is given as unturned, which spares a sine and a cosine.
    #[inline]
    pub fn placed(&self, dimensions: usize, body: usize) -> Placed {
        let shape = self.shape(body);
        let rotation = if shape.is_round() { DQuat::IDENTITY } else { self.orientation(dimensions, body) };
        Placed { shape, position: self.vector(Column::POSITION, body), rotation }
    }

    /// A body's principal moments of inertia for each unit of its mass; zero if it never turns.
    ///
    /// A 2D body turns about z alone, so all three are that one.
    #[inline]
    pub fn moments(&self, dimensions: usize, body: usize) -> DVec3 {
        match (self.shape(body), self.column(Column::MOMENTS[0])[body]) {
            (Shape::Ball { radius }, factor) => DVec3::splat(factor * radius * radius),
            (shape, 0.0) => shape.uniform_moments(dimensions),
            (_, Collider::UPRIGHT) => DVec3::ZERO,
            _ => self.vector(Column::MOMENTS, body),
        }
    }

    /// The axes that those moments are about.
    #[inline]
    pub fn principal_axes(&self, body: usize) -> PrincipalAxes {
        let is_stored = self.column(Column::HALF_SIZE[0])[body] == Collider::STORED;
        match is_stored && self.column(Column::MOMENTS[0])[body] == 0.0 {
            true => self.shape(body).principal_axes(),
            false => PrincipalAxes::OWN,
        }
    }
}
