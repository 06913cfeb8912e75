//! The shapes of surfaces, and where bodies touch them. In 2D every z is zero.

mod convex;
mod ground;
mod line;
mod terrain;
mod walls;

use std::sync::Arc;

use glam::DVec3;
pub use walls::slabs;
use walls::{Side, Walls};

use crate::wedge::{Spot, Wedge};
use crate::{ContactPoint, Placed, ROUND_OFF, Shape, apart, between};

/// Where a surface is.
#[derive(Clone, Debug)]
pub enum SurfaceShape {
    /// A solid half-space. The unit normal points to the free side.
    Plane {
        point: DVec3,
        normal: DVec3,
    },
    /// The inside of a box. `open[axis]` says which of its low and high sides are left out.
    Walls {
        min: DVec3,
        max: DVec3,
        open: [[bool; 2]; 3],
    },
    /// A thin, two-sided polyline, in 2D.
    Line {
        points: Vec<DVec3>,
    },
    Terrain(Arc<Terrain>),
}

impl SurfaceShape {
    /// A length that is typical of it; zero for a plane, which has none.
    pub fn span(&self) -> f64 {
        match self {
            Self::Plane { .. } => 0.0,
            Self::Walls { min, max, .. } => min.distance(*max),
            Self::Line { points } => points.windows(2).map(|pair| pair[0].distance(pair[1])).sum(),
            Self::Terrain(terrain) => terrain.max[0] - terrain.min[0],
        }
    }

    /// Whether it has no inside, so that a body can be on either side of it.
    #[inline]
    pub fn is_thin(&self) -> bool {
        matches!(self, Self::Line { .. })
    }

    /// Whether it follows a curve by many flat pieces, so that a body that runs along it meets one after another.
    #[inline]
    pub fn is_faceted(&self) -> bool {
        matches!(self, Self::Line { .. } | Self::Terrain(_))
    }

    /// Whether it is one flat face.
    #[inline]
    pub fn is_one_face(&self) -> bool {
        matches!(self, Self::Plane { .. })
    }

    /// How far a place lies under it, if it is ground that a buried body should leave by the top.
    pub fn depth_of(&self, place: DVec3) -> Option<f64> {
        let Self::Terrain(terrain) = self else { return None };
        Some((terrain.height(place.x, place.z) - place.y).max(0.0))
    }

    /// Visits the wedge of each of its convex parts that holds a spot, with the part's number.
    pub(crate) fn wedges(&self, dimensions: usize, spot: &Spot, visit: &mut impl FnMut(u64, Wedge)) {
        match self {
            Self::Plane { point, normal } => {
                spot.half_space(*normal, (spot.place - *point).dot(*normal))
                    .into_iter()
                    .for_each(|wedge| visit(0, wedge));
            }
            Self::Walls { min, max, open } => Walls::new(dimensions, min, max, open).wedges(spot, visit),
            Self::Line { points } => line::wedges(points, spot, visit),
            Self::Terrain(terrain) => terrain::wedges(terrain, spot, visit),
        }
    }
}

/// Ground given by its heights on an even grid, with +y up.
#[derive(Clone, Debug)]
pub struct Terrain {
    /// Along x and z.
    pub min: [f64; 2],
    pub max: [f64; 2],
    /// Along x and z; none along z in 2D.
    pub tiles: [usize; 2],
    /// At the tiles' corners, x varying fastest.
    pub heights: Vec<f64>,
}

/// Appends the contact points between a body and a surface whose gap is at most `margin`. Normals point to the body.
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
/// through it by round-off, so its hint should be lifted along the normal of its last contact point.
pub fn against_from(
    dimensions: usize,
    a: &Placed,
    hint: DVec3,
    surface: &SurfaceShape,
    margin: f64,
    out: &mut Vec<ContactPoint>,
) {
    if a.shape.is_compound() {
        return pieces_against(dimensions, a, surface, margin, out);
    }
    match surface {
        SurfaceShape::Line { points } => line::contact_points(a, hint, points, margin, out),
        SurfaceShape::Terrain(terrain) => terrain::contact_points(dimensions, a, terrain, margin, out),
        SurfaceShape::Plane { point, normal } => {
            half_space(dimensions, a, 0, *normal, (a.position - *point).dot(*normal), margin, out);
        }
        SurfaceShape::Walls { min, max, open } => {
            Walls::new(dimensions, min, max, open).sides(a, |number, side| match side {
                Side::Flat { normal, height } => half_space(dimensions, a, number, normal, height, margin, out),
                Side::Slab(slab) => {
                    let start = out.len();
                    between(dimensions, a, &slab, margin, out);
                    out[start..].iter_mut().for_each(|contact| contact.feature = contact.feature << 6 | number << 3);
                }
            })
        }
    }
}

/// Each piece belongs on the side of a thin line that its own centre is on.
#[inline(never)]
fn pieces_against(dimensions: usize, a: &Placed, surface: &SurfaceShape, margin: f64, out: &mut Vec<ContactPoint>) {
    for (number, piece) in a.pieces().enumerate() {
        let start = out.len();
        against(dimensions, &piece, surface, margin, out);
        out[start..].iter_mut().for_each(|contact| contact.set_pieces([number, 0]));
    }
}

/// Appends a body's contact points with the numbered half-space, which its centre is `height` in front of.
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
    if height > (a.shape.bounding_radius() + margin) * (1.0 + ROUND_OFF) {
        return;
    }
    let radius = a.shape.rounding();
    a.vertices(dimensions, -normal, |vertex, arm| {
        let height = height + arm.dot(normal);
        if height - radius <= margin {
            let feature = (vertex >> 3) << 6 | number << 3 | vertex & 7;
            out.push(ContactPoint::of_ball(a.position + arm, radius, normal, height, feature));
        }
    });
}

/// A lower bound on the distance from a body to any part of a surface, no greater than `within`. It is the distance
/// itself for a ball nearby, and for a box that faces a flat part. It is zero or less in overlap.
pub fn clearance(dimensions: usize, a: &Placed, surface: &SurfaceShape, within: f64) -> f64 {
    match surface {
        _ if a.shape.is_compound() => {
            a.pieces().fold(within, |least, piece| clearance(dimensions, &piece, surface, least))
        }
        SurfaceShape::Line { points } => line::clearance(a, points, within),
        SurfaceShape::Terrain(terrain) => terrain::clearance(dimensions, a, terrain, within),
        SurfaceShape::Plane { point, normal } => within.min((a.position - *point).dot(*normal) - a.extent(-*normal)),
        SurfaceShape::Walls { min, max, open } => {
            let mut least = within;
            Walls::new(dimensions, min, max, open).sides(a, |_, side| {
                least = least.min(match side {
                    Side::Flat { normal, height } => height - a.extent(-normal),
                    Side::Slab(slab) => apart(dimensions, a, &slab).gap,
                });
            });
            least
        }
    }
}

/// Visits the half-spaces that a surface is made of, each as a unit normal to the free side and a point. Returns false, and
/// visits none, if it is anything else to a body of this bounding radius.
pub fn half_spaces(
    dimensions: usize,
    surface: &SurfaceShape,
    radius: f64,
    visit: &mut dyn FnMut(DVec3, DVec3),
) -> bool {
    match *surface {
        SurfaceShape::Plane { point, normal } if radius.is_finite() => visit(normal, point),
        SurfaceShape::Walls { min, max, open }
            if open == [[false; 2]; 3] && (0..dimensions).all(|k| max[k] - min[k] >= 2.0 * radius) =>
        {
            for &axis in &DVec3::AXES[..dimensions] {
                visit(axis, min);
                visit(DVec3::ZERO - axis, max);
            }
        }
        _ => return false,
    }
    true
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
/// of its contact point.
pub fn shows_all(shape: Shape, surface: &SurfaceShape) -> bool {
    match surface {
        // A cylinder shows only the cap that faces a plane.
        _ if matches!(shape, Shape::Cylinder { .. } | Shape::Compound { .. }) && shape.is_curved() => false,
        SurfaceShape::Plane { .. } => true,
        SurfaceShape::Walls { open, .. } => shape.is_round() || *open == [[false; 2]; 3],
        SurfaceShape::Line { .. } | SurfaceShape::Terrain(_) => false,
    }
}
