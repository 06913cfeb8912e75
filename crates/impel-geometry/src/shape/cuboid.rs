//! A box: a rectangle in 2D, where its half side along z is zero.

use glam::{DMat3, DQuat, DVec3};

use super::frame::signs;
use super::{Convex, Outline, Shape, THINNEST, root};
use crate::wedge::{Spot, Wedge};

pub(super) struct Cuboid {
    pub half: DVec3,
}

impl Convex for Cuboid {
    #[inline]
    fn bounding_radius(&self) -> f64 {
        self.half.length_squared().sqrt()
    }

    #[inline]
    fn inner_radius(&self) -> f64 {
        if self.half.z > 0.0 { self.half.min_element() } else { self.half.x.min(self.half.y) }
    }

    #[inline]
    fn size(&self) -> f64 {
        self.inner_radius().max(THINNEST * self.half.max_element())
    }

    #[inline]
    fn outline(&self) -> Outline {
        Outline::Box { half: self.half }
    }

    fn volume(&self, dimensions: usize) -> f64 {
        (0..dimensions).map(|axis| 2.0 * self.half[axis]).product()
    }

    fn with_volume(&self, dimensions: usize, added: f64) -> Shape {
        Shape::Cuboid { half: self.half * root(dimensions, 1.0 + added / self.volume(dimensions)) }
    }

    /// I / m = (a² + b²) / 3, for the half sides a and b across the axis.
    #[inline]
    fn moments(&self, dimensions: usize) -> DVec3 {
        let DVec3 { x, y, z } = self.half * self.half / 3.0;
        if dimensions == 2 { DVec3::splat(x + y) } else { DVec3::new(y + z, z + x, x + y) }
    }

    #[inline]
    fn extent(&self, rotation: DQuat, direction: DVec3) -> f64 {
        (rotation.conjugate() * direction).abs().dot(self.half)
    }

    #[inline]
    fn vertices(&self, dimensions: usize, rotation: DQuat, _toward: DVec3, mut visit: impl FnMut(u64, DVec3)) {
        let axes = DMat3::from_quat(rotation);
        (0..1 << dimensions).for_each(|corner| visit(corner, axes * (self.half * signs(corner))));
    }

    fn wedge(&self, dimensions: usize, spot: &Spot) -> Option<Wedge> {
        let heights = spot.place.abs() - self.half;
        let mut wedge = spot.within((0..dimensions).map(|axis| heights[axis]).fold(f64::NEG_INFINITY, f64::max))?;
        for axis in 0..dimensions {
            // Where two opposite faces are both in reach, the one toward the viewpoint counts.
            let is_thin = self.half[axis] + spot.place[axis].abs() <= spot.reach;
            let normal = DVec3::AXES[axis] * if is_thin { spot.viewpoint } else { spot.place }[axis].signum();
            wedge.offer(spot, normal, spot.place.dot(normal) - self.half[axis]);
        }
        Some(wedge)
    }
}
