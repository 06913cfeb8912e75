//! A capsule: all within a radius of a segment of its own y axis. In 2D it is a rectangle with two half discs.

use std::f64::consts::PI;

use glam::{DQuat, DVec3};

use super::{Convex, Outline, Shape, THINNEST, root};
use crate::contact_point::split;
use crate::wedge::{Spot, Wedge};

pub(super) struct Capsule {
    pub radius: f64,
    pub half_length: f64,
}

impl Capsule {
    /// Those of its middle, and of its two caps together.
    fn volumes(&self, dimensions: usize) -> [f64; 2] {
        let Self { radius: r, half_length: h } = *self;
        if dimensions == 2 { [4.0 * r * h, PI * r * r] } else { [2.0 * PI * r * r * h, 4.0 / 3.0 * PI * r * r * r] }
    }
}

impl Convex for Capsule {
    fn bounding_radius(&self) -> f64 {
        self.radius + self.half_length
    }

    fn inner_radius(&self) -> f64 {
        self.radius
    }

    fn rounding(&self) -> f64 {
        self.radius
    }

    fn size(&self) -> f64 {
        self.radius.max(THINNEST * self.bounding_radius())
    }

    fn outline(&self) -> Outline {
        let Self { radius, half_length } = *self;
        if half_length == 0.0 { Outline::Sphere { radius } } else { Outline::Capsule { radius, half_length } }
    }

    fn volume(&self, dimensions: usize) -> f64 {
        self.volumes(dimensions).iter().sum()
    }

    fn with_volume(&self, dimensions: usize, added: f64) -> Shape {
        let shape = Shape::Capsule { radius: self.radius, half_length: self.half_length };
        shape.scaled(root(dimensions, 1.0 + added / self.volume(dimensions)))
    }

    /// From the mean squares of x and of y in the middle and in the caps. A cap's centroid lies 4r/3π beyond the end of
    /// the segment in 2D, and 3r/8 in 3D.
    fn moments(&self, dimensions: usize) -> DVec3 {
        let (Self { radius: r, half_length: h }, [middle, caps]) = (self, self.volumes(dimensions));
        let (of_middle, of_cap, beyond) = match dimensions {
            2 => (r * r / 3.0, r * r / 4.0, 4.0 * r / (3.0 * PI)),
            _ => (r * r / 4.0, r * r / 5.0, 3.0 * r / 8.0),
        };
        let [middle, caps] = [middle, caps].map(|volume| volume / (middle + caps));
        let x = middle * of_middle + caps * of_cap;
        let y = middle * h * h / 3.0 + caps * (of_cap + h * (h + 2.0 * beyond));
        if dimensions == 2 { DVec3::splat(x + y) } else { DVec3::new(x + y, 2.0 * x, x + y) }
    }

    fn extent(&self, rotation: DQuat, direction: DVec3) -> f64 {
        self.radius + self.half_length * (rotation * DVec3::Y).dot(direction).abs()
    }

    fn vertices(&self, _dimensions: usize, rotation: DQuat, _toward: DVec3, mut visit: impl FnMut(u64, DVec3)) {
        let arm = rotation * DVec3::Y * self.half_length;
        visit(0, -arm);
        if self.half_length > 0.0 {
            visit(1, arm);
        }
    }

    fn wedge(&self, _dimensions: usize, spot: &Spot) -> Option<Wedge> {
        let (normal, distance) =
            split(spot.place - DVec3::Y * spot.place.y.clamp(-self.half_length, self.half_length))?;
        spot.half_space(normal, distance - self.radius)
    }
}
