//! Where bodies touch each other and the surfaces: geometry alone, with no dynamics.
//!
//! A 2D scene lies in the plane z = 0 and turns about z. Its boxes have no depth.

mod boxes;
mod frame;
mod grid;
mod ground;
mod line;
mod meeting;
mod neighbours;
mod shape;
mod terrain;
#[cfg(test)]
mod tests;
mod touch;

use glam::DVec3;
pub use meeting::{any_can_meet, meeting};
pub use neighbours::Neighbours;
pub use shape::{Placed, Shape};
pub use touch::Touch;

use crate::model::SurfaceShape;
use frame::Frame;
use touch::split;

/// Relative to the lengths in a calculation: what is smaller than this is taken for round-off.
const ROUND_OFF: f64 = 1e-13;

/// Appends every touch between two bodies whose gap is at most `margin`. Normals point from `b` to `a`.
///
/// Two boxes give the corners of the patch where their nearest faces overlap.
#[inline]
pub fn between(dimensions: usize, a: &Placed, b: &Placed, margin: f64, out: &mut Vec<Touch>) {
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
pub fn apart(dimensions: usize, a: &Placed, b: &Placed) -> Touch {
    match (a.shape, b.shape) {
        (Shape::Ball { radius }, Shape::Ball { radius: other }) => {
            let (normal, distance) = split(a.position - b.position).unwrap_or((DVec3::X, 0.0));
            Touch::of_ball(a.position, radius, normal, distance - other, 0)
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
pub fn against(dimensions: usize, a: &Placed, surface: &SurfaceShape, margin: f64, out: &mut Vec<Touch>) {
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
    out: &mut Vec<Touch>,
) {
    match surface {
        SurfaceShape::Line { points } => line::touches(a, hint, points, margin, out),
        SurfaceShape::Terrain(terrain) => terrain::touches(dimensions, a, terrain, margin, out),
        SurfaceShape::Plane { .. } | SurfaceShape::Walls { .. } => {
            let reach = (a.shape.bounding_radius() + margin) * (1.0 + ROUND_OFF);
            half_spaces(dimensions, surface, a.position, |side, normal, height| match a.shape {
                Shape::Ball { radius } if height - radius <= margin => {
                    out.push(Touch::of_ball(a.position, radius, normal, height, side));
                }
                Shape::Cuboid { .. } if height <= reach => {
                    let frame = Frame::of(dimensions, a);
                    let corners = (0..frame.corners()).map(|corner| {
                        let arm = frame.axes * frame.corner(corner);
                        Touch::of_ball(a.position + arm, 0.0, normal, height + arm.dot(normal), side << 3 | corner)
                    });
                    out.extend(corners.filter(|touch| touch.gap <= margin));
                }
                _ => {}
            });
        }
    }
}

/// A lower bound on the distance from a body to any part of a surface, no greater than `within`. It is the distance
/// itself for a ball nearby, and for a box that faces a flat part. It is zero or less in overlap.
pub fn clearance(dimensions: usize, a: &Placed, surface: &SurfaceShape, within: f64) -> f64 {
    match surface {
        SurfaceShape::Line { points } => line::clearance(a, points, within),
        SurfaceShape::Terrain(terrain) => terrain::clearance(dimensions, a, terrain, within),
        SurfaceShape::Plane { .. } | SurfaceShape::Walls { .. } => {
            let mut least = within;
            half_spaces(dimensions, surface, a.position, |_, normal, height| {
                least = least.min(height - a.extent(normal));
            });
            least
        }
    }
}

/// Visits a plane, or each side of walls, with its number, its normal and how far `place` is in front of it.
#[inline]
fn half_spaces(dimensions: usize, surface: &SurfaceShape, place: DVec3, mut visit: impl FnMut(u64, DVec3, f64)) {
    match surface {
        SurfaceShape::Plane { point, normal } => visit(0, *normal, (place - *point).dot(*normal)),
        SurfaceShape::Walls { min, max, open } => {
            for axis in 0..dimensions {
                let (side, normal) = (2 * axis as u64, DVec3::AXES[axis]);
                if !open[axis][0] {
                    visit(side, normal, place[axis] - min[axis]);
                }
                if !open[axis][1] {
                    visit(side + 1, DVec3::ZERO - normal, max[axis] - place[axis]);
                }
            }
        }
        SurfaceShape::Line { .. } | SurfaceShape::Terrain(_) => {}
    }
}
