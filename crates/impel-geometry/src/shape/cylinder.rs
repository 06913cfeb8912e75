//! A cylinder along its own y axis, in 3D. It is truly round: its vertices are wherever its rims come nearest.

use std::f64::consts::{FRAC_1_SQRT_2, PI};

use glam::{DQuat, DVec2, DVec3, Vec3Swizzles};

use super::{Convex, Outline, Shape, THINNEST, root};
use crate::wedge::{Spot, Wedge};

/// Radians: a cap that is tilted by less lies flat, and has no lowest point.
const FLAT: f64 = 1e-9;
/// A cap that lies flat stands on eight points, at this share of its radius. Being inside the rim, they never graze
/// the floor while a tilted cylinder rolls over them.
const FEET: f64 = 0.999;

#[derive(Clone, Copy)]
pub(crate) struct Cylinder {
    pub radius: f64,
    pub half_length: f64,
}

impl Cylinder {
    /// From its axis to the side that faces a direction, both in its own axes. None if that is along the axis.
    pub fn side(&self, direction: DVec3) -> Option<DVec3> {
        let across = direction.xz().length();
        (across > FLAT).then(|| direction.with_y(0.0) / across * self.radius)
    }

    /// Whether a cap faces a direction, in its own axes, more squarely than the side does.
    pub fn shows_cap(direction: DVec3) -> bool {
        direction.y.abs() > FRAC_1_SQRT_2
    }

    /// The numbered points that the cap at one end, −1 or 1, stands on. They run anticlockwise, seen from outside.
    pub fn feet(&self, end: f64) -> impl Iterator<Item = (u64, DVec3)> {
        const SLANT: f64 = FRAC_1_SQRT_2;
        let half_round = [DVec2::X, DVec2::new(SLANT, SLANT), DVec2::Y, DVec2::new(-SLANT, SLANT)];
        let round = half_round.into_iter().chain(half_round.map(|way| -way)).map(|way| way * (FEET * self.radius));
        let feet = round.map(move |at| DVec3::new(at.x, end * self.half_length, -end * at.y));
        (if end < 0.0 { 2 } else { 10 }..).zip(feet)
    }
}

impl Convex for Cylinder {
    fn bounding_radius(&self) -> f64 {
        DVec2::new(self.radius, self.half_length).length()
    }

    fn inner_radius(&self) -> f64 {
        self.radius.min(self.half_length)
    }

    fn size(&self) -> f64 {
        self.inner_radius().max(THINNEST * self.radius.max(self.half_length))
    }

    fn outline(&self) -> Outline {
        Outline::Cylinder { radius: self.radius, half_length: self.half_length }
    }

    fn volume(&self, _dimensions: usize) -> f64 {
        2.0 * PI * self.radius * self.radius * self.half_length
    }

    fn with_volume(&self, dimensions: usize, added: f64) -> Shape {
        let shape = Shape::Cylinder { radius: self.radius, half_length: self.half_length };
        shape.scaled(root(dimensions, 1.0 + added / self.volume(dimensions)))
    }

    /// I / m = r²/2 about its axis, and r²/4 + h²/3 across it, for half its length h.
    fn moments(&self, _dimensions: usize) -> DVec3 {
        let (x, y) = (self.radius * self.radius / 4.0, self.half_length * self.half_length / 3.0);
        DVec3::new(x + y, 2.0 * x, x + y)
    }

    fn extent(&self, rotation: DQuat, direction: DVec3) -> f64 {
        let own = rotation.conjugate() * direction;
        self.radius * own.xz().length() + self.half_length * own.y.abs()
    }

    fn vertices(&self, _dimensions: usize, rotation: DQuat, toward: DVec3, mut visit: impl FnMut(u64, DVec3)) {
        let own = rotation.conjugate() * toward;
        if let Some(side) = self.side(own) {
            visit(0, rotation * side.with_y(-self.half_length));
            visit(1, rotation * side.with_y(self.half_length));
        }
        if Self::shows_cap(own) {
            self.feet(own.y.signum()).for_each(|(number, foot)| visit(number, rotation * foot));
        }
    }

    fn wedge(&self, _dimensions: usize, spot: &Spot) -> Option<Wedge> {
        let (across, cap) = (spot.place.xz().length(), DVec3::Y * spot.place.y.signum());
        let heights = [across - self.radius, spot.place.y.abs() - self.half_length];
        let mut wedge = spot.within(heights[0].max(heights[1]))?;
        if across > 0.0 {
            wedge.offer(spot, spot.place.with_y(0.0) / across, heights[0]);
        }
        wedge.offer(spot, cap, heights[1]);
        Some(wedge)
    }
}
