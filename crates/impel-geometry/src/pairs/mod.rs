//! The table of pairs of shapes.

mod boxes;
mod compounds;
pub(crate) mod convex;
pub(crate) mod core;
mod gjk;
pub(crate) mod patch;

use glam::DVec3;

use crate::contact_point::split;
use crate::shape::frame::Frame;
use crate::{ContactPoint, Placed, ROUND_OFF, Shape};

/// What a query does with a row of the table.
trait Query {
    type Answer;

    /// For shapes that touch at one point at most: their nearest points.
    fn point(self, nearest: ContactPoint) -> Self::Answer;

    /// For shapes that can touch over a patch.
    fn patch<M: Manifold>(self, dimensions: usize, a: &Placed, b: &Placed) -> Self::Answer;
}

/// The routines of a pair of shapes that can touch over a patch. They serve [`between`] and [`apart`].
trait Manifold {
    fn contacts(dimensions: usize, a: &Placed, b: &Placed, margin: f64, out: &mut Vec<ContactPoint>);
    fn nearest(dimensions: usize, a: &Placed, b: &Placed) -> ContactPoint;
}

#[inline]
fn table<Q: Query>(dimensions: usize, a: &Placed, b: &Placed, query: Q) -> Q::Answer {
    use Shape::{Ball, Compound, Cuboid};
    match (a.shape, b.shape) {
        (Ball { radius }, Ball { radius: other }) => query.point(balls([a.position, b.position], [radius, other])),
        (Ball { radius }, Cuboid { .. }) => query.point(Frame::of(dimensions, b).ball(a.position, radius)),
        (Cuboid { .. }, Ball { radius }) => query.point(Frame::of(dimensions, a).ball(b.position, radius).flipped()),
        (Cuboid { .. }, Cuboid { .. }) => query.patch::<boxes::Boxes>(dimensions, a, b),
        (Compound { .. }, _) | (_, Compound { .. }) => query.patch::<compounds::Compounds>(dimensions, a, b),
        _ => query.patch::<convex::Convexes>(dimensions, a, b),
    }
}

#[inline]
fn balls(centres: [DVec3; 2], radii: [f64; 2]) -> ContactPoint {
    let (normal, distance) = split(centres[0] - centres[1]).unwrap_or((DVec3::X, 0.0));
    ContactPoint::of_ball(centres[0], radii[0], normal, distance - radii[1], 0)
}

/// Appends every contact point of two bodies whose gap is at most `margin`. Normals point from `b` to `a`.
///
/// Two shapes with flat or straight sides give the corners of the patch where their nearest faces overlap.
#[inline]
pub fn between(dimensions: usize, a: &Placed, b: &Placed, margin: f64, out: &mut Vec<ContactPoint>) {
    let reach = a.shape.bounding_radius() + b.shape.bounding_radius() + margin;
    if a.position.distance_squared(b.position) > reach * reach * (1.0 + ROUND_OFF) {
        return;
    }
    table(dimensions, a, b, Within { margin, out });
}

/// The nearest points of two bodies, however far apart: their distance, and a direction that separates them by it.
/// In overlap, a way out that no direction near it betters; for balls and boxes, the shortest of all.
#[inline]
pub fn apart(dimensions: usize, a: &Placed, b: &Placed) -> ContactPoint {
    table(dimensions, a, b, Nearest)
}

/// Whether two shapes have just one contact point, whose feature never changes, however they move.
#[inline]
pub fn has_sole_contact(a: Shape, b: Shape) -> bool {
    a.is_round() && b.is_round()
}

struct Within<'a> {
    margin: f64,
    out: &'a mut Vec<ContactPoint>,
}

impl Query for Within<'_> {
    type Answer = ();

    #[inline]
    fn point(self, nearest: ContactPoint) {
        self.out.extend((nearest.gap <= self.margin).then_some(nearest));
    }

    #[inline]
    fn patch<M: Manifold>(self, dimensions: usize, a: &Placed, b: &Placed) {
        M::contacts(dimensions, a, b, self.margin, self.out);
    }
}

struct Nearest;

impl Query for Nearest {
    type Answer = ContactPoint;

    #[inline]
    fn point(self, nearest: ContactPoint) -> ContactPoint {
        nearest
    }

    #[inline]
    fn patch<M: Manifold>(self, dimensions: usize, a: &Placed, b: &Placed) -> ContactPoint {
        M::nearest(dimensions, a, b)
    }
}
