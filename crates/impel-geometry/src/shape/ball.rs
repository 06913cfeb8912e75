//! A ball: a disc in 2D, and a point if its radius is zero.

use std::f64::consts::PI;

use glam::{DQuat, DVec3};

use super::{Convex, Outline, Shape, root};
use crate::contact_point::split;
use crate::wedge::{Spot, Wedge};

pub(super) struct Ball {
    pub radius: f64,
}

impl Convex for Ball {
    #[inline]
    fn bounding_radius(&self) -> f64 {
        self.radius
    }

    #[inline]
    fn inner_radius(&self) -> f64 {
        self.radius
    }

    #[inline]
    fn rounding(&self) -> f64 {
        self.radius
    }

    #[inline]
    fn size(&self) -> f64 {
        self.radius
    }

    #[inline]
    fn is_round(&self) -> bool {
        true
    }

    #[inline]
    fn outline(&self) -> Outline {
        Outline::Sphere { radius: self.radius }
    }

    fn volume(&self, dimensions: usize) -> f64 {
        (0..dimensions).fold(unit_volume(dimensions), |volume, _| volume * self.radius)
    }

    fn with_volume(&self, dimensions: usize, added: f64) -> Shape {
        Shape::Ball { radius: root(dimensions, (self.volume(dimensions) + added) / unit_volume(dimensions)) }
    }

    fn moments(&self, dimensions: usize) -> DVec3 {
        DVec3::splat(if dimensions == 2 { 0.5 } else { 0.4 } * self.radius * self.radius)
    }

    #[inline]
    fn extent(&self, _rotation: DQuat, _direction: DVec3) -> f64 {
        self.radius
    }

    #[inline]
    fn vertices(&self, _dimensions: usize, _rotation: DQuat, _toward: DVec3, mut visit: impl FnMut(u64, DVec3)) {
        visit(0, DVec3::ZERO);
    }

    fn wedge(&self, _dimensions: usize, spot: &Spot) -> Option<Wedge> {
        let (normal, distance) = split(spot.place).filter(|_| self.radius > 0.0)?;
        spot.half_space(normal, distance - self.radius)
    }
}

fn unit_volume(dimensions: usize) -> f64 {
    if dimensions == 2 { PI } else { 4.0 / 3.0 * PI }
}
