//! A convex solid as it looks from very near one of its points: the tangent cone, bounded by the faces that meet there.

use glam::{DQuat, DVec3};

/// The sine of the least angle at which a face meets the others of a wedge.
const SLIGHT: f64 = 1e-3;

/// A place at which solids are examined.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Spot {
    pub place: DVec3,
    /// A place on the free side. It decides which side of a thin solid is its outside.
    pub viewpoint: DVec3,
    /// A face this near passes through the place.
    pub tolerance: f64,
    /// A face this near counts too, if it is turned toward the viewpoint. At least `tolerance`.
    pub reach: f64,
}

impl Spot {
    /// A wedge with no faces yet, for a solid that the place is `height` outside of; none if that is too far.
    pub fn within(&self, height: f64) -> Option<Wedge> {
        (height <= self.tolerance).then_some(Wedge {
            apex: self.place,
            height,
            normals: [DVec3::ZERO; 3],
            count: 0,
            is_thin: false,
        })
    }

    /// The wedge of a half-space that the place is `height` in front of.
    pub fn half_space(&self, normal: DVec3, height: f64) -> Option<Wedge> {
        let mut wedge = self.within(height)?;
        wedge.offer(self, normal, height);
        Some(wedge)
    }
}

/// The points x for which (x − apex) · normal ≤ 0, for each of up to three normals. With none it is all of space.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Wedge {
    /// The spot, moved onto the faces.
    pub apex: DVec3,
    /// How far the spot is outside the solid; negative inside.
    pub height: f64,
    /// Whether it has no depth behind its first face.
    pub is_thin: bool,
    normals: [DVec3; 3],
    count: usize,
}

impl Wedge {
    /// Adds a face that the spot is `height` in front of, if it is near enough.
    pub fn offer(&mut self, spot: &Spot, normal: DVec3, height: f64) {
        let is_seen = || height + (spot.viewpoint - spot.place).dot(normal) > -spot.reach;
        if self.count < 3 && (height >= -spot.tolerance || (height >= -spot.reach && is_seen())) {
            self.apex -= normal * (height + (self.apex - spot.place).dot(normal));
            self.normals[self.count] = normal;
            self.count += 1;
        }
    }

    /// As [`Self::offer`], for faces that need not be square to each other. The apex stays on those that it has.
    pub fn offer_slanted(&mut self, spot: &Spot, normal: DVec3, height: f64) {
        let way = match *self.normals() {
            [] => normal,
            [a] => normal.reject_from_normalized(a),
            [a, b, ..] => normal.project_onto(a.cross(b)),
        };
        let (apex, count) = (self.apex, self.count);
        if way.length_squared() > SLIGHT * SLIGHT {
            self.offer(spot, normal, height);
        }
        if self.count > count {
            self.apex = apex - way * ((height + (apex - spot.place).dot(normal)) / way.dot(normal));
        }
    }

    /// The same wedge on a solid that has been turned about the origin, and then shifted.
    pub fn moved(self, shift: DVec3, rotation: DQuat) -> Self {
        Self { apex: shift + rotation * self.apex, normals: self.normals.map(|normal| rotation * normal), ..self }
    }

    /// The faces' outward unit normals.
    pub fn normals(&self) -> &[DVec3] {
        &self.normals[..self.count]
    }

    /// Unit vectors whose positive combinations fill it. Some may be zero.
    pub fn spokes(&self) -> [DVec3; 6] {
        let edge = |a: DVec3, b: DVec3| a.cross(b).normalize_or_zero();
        let behind = |spoke: DVec3, face: DVec3| if spoke.dot(face) > 0.0 { -spoke } else { spoke };
        let (zero, depth) = (DVec3::ZERO, f64::from(!self.is_thin));
        match *self.normals() {
            [] => [DVec3::X, DVec3::NEG_X, DVec3::Y, DVec3::NEG_Y, DVec3::Z, DVec3::NEG_Z],
            [a] => {
                let (u, v) = a.any_orthonormal_pair();
                [u, -u, v, -v, -a * depth, zero]
            }
            [a, b] => {
                let along = edge(a, b);
                [along, -along, behind(along.cross(a), b), behind(along.cross(b), a) * depth, zero, zero]
            }
            [a, b, c, ..] => [behind(edge(a, b), c), behind(edge(b, c), a), behind(edge(c, a), b), zero, zero, zero],
        }
    }
}
