//! Where bodies touch each other and the surfaces: geometry alone, with no dynamics.
//!
//! A 2D scene lies in the plane z = 0 and turns about z. Its boxes have no depth.

#![allow(missing_docs, reason = "internal")]

mod boxes;
mod contact_point;
mod frame;
mod ground;
mod line;
mod rotation;
mod shape;
mod surface;
mod terrain;
#[cfg(test)]
mod tests;
mod walls;

pub use contact_point::ContactPoint;
use glam::DVec3;
pub use rotation::{is_round, turn_freely};
pub use shape::{Placed, Shape};

use contact_point::split;
use frame::Frame;
pub use surface::{SurfaceShape, Terrain};
pub use walls::slabs;
use walls::{Side, Walls};

/// Relative to the lengths in a calculation: what is smaller than this is taken for round-off.
const ROUND_OFF: f64 = 1e-13;

/// Appends every touch between two bodies whose gap is at most `margin`. Normals point from `b` to `a`.
///
/// Two boxes give the corners of the patch where their nearest faces overlap.
#[inline]
pub fn between(dimensions: usize, a: &Placed, b: &Placed, margin: f64, out: &mut Vec<ContactPoint>) {
    let reach = a.shape.bounding_radius() + b.shape.bounding_radius() + margin;
    if a.position.distance_squared(b.position) > reach * reach * (1.0 + ROUND_OFF) {
        return;
    }
    if let (Shape::Cuboid { .. }, Shape::Cuboid { .. }) = (a.shape, b.shape) {
        boxes::touches(dimensions, a, b, margin, out);
    } else {
        out.extend(Some(apart(dimensions, a, b)).filter(|touch| touch.gap <= margin));
    }
}

/// The nearest points of two bodies, however far apart: their distance, and a direction that separates them by it.
/// In overlap, the shortest way out.
#[inline]
pub fn apart(dimensions: usize, a: &Placed, b: &Placed) -> ContactPoint {
    match (a.shape, b.shape) {
        (Shape::Ball { radius }, Shape::Ball { radius: other }) => {
            let (normal, distance) = split(a.position - b.position).unwrap_or((DVec3::X, 0.0));
            ContactPoint::of_ball(a.position, radius, normal, distance - other, 0)
        }
        (Shape::Ball { radius }, Shape::Cuboid { .. }) => Frame::of(dimensions, b).ball(a.position, radius),
        (Shape::Cuboid { .. }, Shape::Ball { radius }) => Frame::of(dimensions, a).ball(b.position, radius).flipped(),
        (Shape::Cuboid { .. }, Shape::Cuboid { .. }) => boxes::nearest(dimensions, a, b),
    }
}

/// Appends the touches between a body and a surface whose gap is at most `margin`. Normals point to the body.
///
/// A thin line pushes a body toward the side that its centre is on. A centre that lies on the line itself counts as
/// being to its left, looking from one of its points to the next. [`against_from`] lets the caller say instead.
#[inline]
pub fn against(dimensions: usize, a: &Placed, surface: &SurfaceShape, margin: f64, out: &mut Vec<ContactPoint>) {
    against_from(dimensions, a, a.position, surface, margin, out);
}

/// As [`against`], for a body whose centre came straight from `hint`, a place on the side of a thin line where it
/// belongs. If the line lies across that way, the gap is negative and the normal leads back.
///
/// The previous position serves while the centre is clear of the line. A point that rests on a line may have sunk
/// through it by round-off, so its hint should be lifted along the normal of its last touch.
pub fn against_from(
    dimensions: usize,
    a: &Placed,
    hint: DVec3,
    surface: &SurfaceShape,
    margin: f64,
    out: &mut Vec<ContactPoint>,
) {
    match surface {
        SurfaceShape::Line { points } => line::touches(a, hint, points, margin, out),
        SurfaceShape::Terrain(terrain) => terrain::touches(dimensions, a, terrain, margin, out),
        SurfaceShape::Plane { point, normal } => {
            half_space(dimensions, a, 0, *normal, (a.position - *point).dot(*normal), margin, out);
        }
        SurfaceShape::Walls { min, max, open } => {
            Walls::new(dimensions, min, max, open).sides(a, |number, side| match side {
                Side::Flat { normal, height } => half_space(dimensions, a, number, normal, height, margin, out),
                Side::Slab(slab) => {
                    let start = out.len();
                    between(dimensions, a, &slab, margin, out);
                    out[start..].iter_mut().for_each(|touch| touch.feature = touch.feature << 6 | number << 3);
                }
            })
        }
    }
}

/// Appends a body's touches with the numbered half-space, which its centre is `height` in front of.
#[inline]
fn half_space(
    dimensions: usize,
    a: &Placed,
    number: u64,
    normal: DVec3,
    height: f64,
    margin: f64,
    out: &mut Vec<ContactPoint>,
) {
    match a.shape {
        Shape::Ball { radius } if height - radius <= margin => {
            out.push(ContactPoint::of_ball(a.position, radius, normal, height, number << 3));
        }
        Shape::Cuboid { .. } if height <= (a.shape.bounding_radius() + margin) * (1.0 + ROUND_OFF) => {
            let frame = Frame::of(dimensions, a);
            let corners = (0..frame.corners()).map(|corner| {
                let arm = frame.axes * frame.corner(corner);
                ContactPoint::of_ball(a.position + arm, 0.0, normal, height + arm.dot(normal), number << 3 | corner)
            });
            out.extend(corners.filter(|touch| touch.gap <= margin));
        }
        _ => {}
    }
}

/// A lower bound on the distance from a body to any part of a surface, no greater than `within`. It is the distance
/// itself for a ball nearby, and for a box that faces a flat part. It is zero or less in overlap.
pub fn clearance(dimensions: usize, a: &Placed, surface: &SurfaceShape, within: f64) -> f64 {
    match surface {
        SurfaceShape::Line { points } => line::clearance(a, points, within),
        SurfaceShape::Terrain(terrain) => terrain::clearance(dimensions, a, terrain, within),
        SurfaceShape::Plane { point, normal } => within.min((a.position - *point).dot(*normal) - a.extent(*normal)),
        SurfaceShape::Walls { min, max, open } => {
            let mut least = within;
            Walls::new(dimensions, min, max, open).sides(a, |_, side| {
                least = least.min(match side {
                    Side::Flat { normal, height } => height - a.extent(normal),
                    Side::Slab(slab) => apart(dimensions, a, &slab).gap,
                });
            });
            least
        }
    }
}

/// Whether a surface may reach into the upright box with these corners.
#[inline]
pub fn may_reach(dimensions: usize, surface: &SurfaceShape, low: DVec3, high: DVec3) -> bool {
    let (centre, half) = (low.midpoint(high), 0.5 * (high - low));
    match surface {
        SurfaceShape::Plane { point, normal } => (centre - *point).dot(*normal) <= half.dot(normal.abs()),
        SurfaceShape::Walls { min, max, .. } => (0..dimensions).any(|k| low[k] <= min[k] || high[k] >= max[k]),
        _ => {
            let ball = Shape::Ball { radius: half.length() };
            clearance(
                dimensions,
                &Placed { shape: ball, position: centre, rotation: glam::DQuat::IDENTITY },
                surface,
                half.length(),
            ) <= 0.0
        }
    }
}

/// Whether [`against`] shows every part of a surface within the margin, and the body can meet none before the plane
/// of its touch.
pub fn shows_all(shape: Shape, surface: &SurfaceShape) -> bool {
    match surface {
        SurfaceShape::Plane { .. } => true,
        SurfaceShape::Walls { open, .. } => matches!(shape, Shape::Ball { .. }) || *open == [[false; 2]; 3],
        SurfaceShape::Line { .. } | SurfaceShape::Terrain(_) => false,
    }
}
