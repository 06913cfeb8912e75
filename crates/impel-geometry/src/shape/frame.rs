//! A box in its own axes, and how it touches balls and the vertices and edges of a surface.
//!
//! A box meets a surface corner to face, face to vertex or edge to edge. Each such pair counts only if its normal
//! is one that both parts can push along, which is what keeps a box from catching on the seams of a smooth surface.

use glam::{DMat3, DVec3};

use crate::contact_point::{ContactPoint, Part, Probe, split};
use crate::{Placed, ROUND_OFF, Shape};

/// The sine of the angle by which a normal may lean out of the range that an edge or a vertex can push along. A face
/// that rests on a ridge is at the very end of that range, and would otherwise lose one support at the least tilt.
const LEAN: f64 = 0.25;

/// The same for a box's corner against a flat part. It is wide so that a turning box is ready for its next corner.
pub(crate) const CORNER_LEAN: f64 = 0.72;

/// A box, ready for many queries. For any other shape it is the box that holds it.
pub(crate) struct Frame {
    pub dimensions: usize,
    pub centre: DVec3,
    pub axes: DMat3,
    pub half: DVec3,
    inverse: DMat3,
}

impl Frame {
    #[inline]
    pub fn of(dimensions: usize, body: &Placed) -> Self {
        let half = match body.shape {
            Shape::Cuboid { half } => half,
            Shape::Ball { radius } => DVec3::splat(radius),
            shape => shape.half_bounds(),
        };
        let half = if dimensions == 2 { half.with_z(0.0) } else { half };
        let axes = DMat3::from_quat(body.rotation);
        Self { dimensions, centre: body.position, axes, half, inverse: axes.transpose() }
    }

    pub fn corners(&self) -> u64 {
        1 << self.dimensions
    }

    /// In the box's axes. Each bit of the number picks a side.
    #[inline]
    pub fn corner(&self, number: u64) -> DVec3 {
        self.half * signs(number)
    }

    /// A place in the world, from the box's centre and in its axes.
    #[inline]
    pub fn place(&self, place: DVec3) -> DVec3 {
        self.inverse * (place - self.centre)
    }

    /// A vector in the box's axes.
    #[inline]
    pub fn vector(&self, vector: DVec3) -> DVec3 {
        self.inverse * vector
    }

    /// Half the sides of the upright box around this one.
    pub fn bounds(&self) -> DVec3 {
        self.axes.abs() * self.half
    }

    /// The contact point of a ball with the box, with the normal toward the ball.
    pub fn ball(&self, centre: DVec3, radius: f64) -> ContactPoint {
        let place = self.place(centre);
        let (normal, height) = split(place - place.clamp(-self.half, self.half)).unwrap_or_else(|| {
            let depths = place.abs() - self.half;
            let axis = if self.dimensions == 2 { depths.truncate().max_position() } else { depths.max_position() };
            (DVec3::AXES[axis] * if place[axis] < 0.0 { -1.0 } else { 1.0 }, depths[axis])
        });
        ContactPoint::of_ball(centre, radius, self.axes * normal, height, 0)
    }

    /// Appends what `search` finds for each corner, less the contact points that would push a corner out of the box.
    pub fn corner_touches(&self, margin: f64, out: &mut Vec<ContactPoint>, mut search: impl FnMut(&mut Probe)) {
        for corner in 0..self.corners() {
            let mut probe = Probe::new(self.centre + self.axes * self.corner(corner), 0.0, margin, corner, out);
            search(&mut probe);
            probe.retain(|normal, flat| {
                (self.vector(normal) * signs(corner)).max_element() <= if flat { CORNER_LEAN } else { ROUND_OFF }
            });
        }
    }

    /// The contact point of a surface's vertex with a face. `spokes` lead from the vertex along the surface's edges.
    /// Faces that would push the box against `up`, which may be zero, are left out.
    pub fn vertex_touch(
        &self,
        vertex: DVec3,
        spokes: &[DVec3],
        up: DVec3,
        margin: f64,
        part: Part,
    ) -> Option<ContactPoint> {
        let (place, up) = (self.place(vertex), self.vector(up));
        let (mut gap, mut face) = (f64::NEG_INFINITY, (0, 0.0));
        for axis in 0..self.dimensions {
            for sign in [-1.0, 1.0] {
                let distance = sign * place[axis] - self.half[axis];
                if distance > gap && sign * up[axis] <= LEAN {
                    (gap, face) = (distance, (axis, sign));
                }
            }
        }
        let (axis, sign) = face;
        let normal = self.axes.col(axis) * -sign;
        let facing = (0..self.dimensions).all(|k| k == axis || place[k].abs() <= self.half[k]);
        (gap <= margin && facing && can_push(normal, spokes)).then(|| ContactPoint {
            point: vertex + normal * (0.5 * gap),
            normal,
            gap,
            feature: part.feature(8 + 2 * axis as u64 + u64::from(sign > 0.0)),
        })
    }

    /// Whether a segment, in the box's axes, may come within `margin` of it.
    #[inline]
    pub fn may_reach(&self, from: DVec3, to: DVec3, margin: f64) -> bool {
        let bounds = self.half + margin;
        from.min(to).cmple(bounds).all() && from.max(to).cmpge(-bounds).all()
    }

    /// Appends the contact points where the box's edges cross a ridge of terrain, which runs between `ends`. `wings` lead
    /// from it down its two sides. All are in the box's axes.
    pub fn ridge_touches(
        &self,
        ends: [DVec3; 2],
        wings: [DVec3; 2],
        margin: f64,
        part: Part,
        out: &mut Vec<ContactPoint>,
    ) {
        let (from, along) = (ends[0], ends[1] - ends[0]);
        let up = self.inverse.y_axis;
        let least = ROUND_OFF * ROUND_OFF * along.length_squared();
        let crossing =
            |square: DVec3| (square.length_squared() > least).then(|| square * square.length_squared().sqrt().recip());
        let crossings = [
            crossing(DVec3::new(0.0, -along.z, along.y)),
            crossing(DVec3::new(along.z, 0.0, -along.x)),
            crossing(DVec3::new(-along.y, along.x, 0.0)),
        ];
        let (mut separation, mut best) = (f64::NEG_INFINITY, DVec3::ZERO);
        for normal in crossings.iter().flatten().chain(&DVec3::AXES) {
            let (extent, start, end) = (normal.abs().dot(self.half), normal.dot(from), normal.dot(ends[1]));
            for (sign, distance) in [(1.0, -start.max(end) - extent), (-1.0, start.min(end) - extent)] {
                if distance > separation && sign * normal.dot(up) >= -LEAN {
                    (separation, best) = (distance, normal * sign);
                }
            }
        }
        if separation > margin {
            return;
        }
        let wings = [wings[0].reject_from(along), wings[1].reject_from(along)];
        // The ridge can cross any of the four edges of the face that looks most squarely at it.
        let face = best.abs().max_position();
        for (axis, across) in [((face + 1) % 3, (face + 2) % 3), ((face + 2) % 3, (face + 1) % 3)] {
            let Some(normal) = crossings[axis].map(|normal| normal * normal.dot(best).signum()) else { continue };
            if normal.dot(best) < 1.0 - LEAN * LEAN || !can_push(normal, &wings) {
                continue;
            }
            for side in [-1.0, 1.0] {
                let mut middle = DVec3::ZERO;
                middle[face] = -self.half[face] * best[face].signum();
                middle[across] = self.half[across] * side;
                let gap = normal.dot(middle - from);
                let sideways = normal.cross(DVec3::AXES[axis]);
                let share = sideways.dot(middle - from) / sideways.dot(along);
                let place = from + along * share;
                let crosses = (0.0..1.0).contains(&share) && place[axis].abs() <= self.half[axis];
                if gap <= margin && crosses && normal[across] * side <= LEAN {
                    let edge = 4 * axis as u64 + 2 * u64::from(middle[(axis + 1) % 3] > 0.0);
                    out.push(ContactPoint {
                        point: self.centre + self.axes * (place + normal * (0.5 * gap)),
                        normal: self.axes * normal,
                        gap,
                        feature: part.feature(16 + edge + u64::from(middle[(axis + 2) % 3] > 0.0)),
                    });
                }
            }
        }
    }
}

/// The direction of a corner from the centre of a cube.
#[inline]
pub(crate) fn signs(corner: u64) -> DVec3 {
    let sign = |bit: u64| if corner >> bit & 1 == 1 { 1.0 } else { -1.0 };
    DVec3::new(sign(0), sign(1), sign(2))
}

/// Whether a part of a surface can push along a normal, given the ways in which the surface leads on from it.
pub(crate) fn can_push(normal: DVec3, spokes: &[DVec3]) -> bool {
    spokes.iter().all(|spoke| {
        let rise = spoke.dot(normal);
        rise <= 0.0 || rise * rise <= LEAN * LEAN * spoke.length_squared()
    })
}
