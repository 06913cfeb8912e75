//! Shapes as they are drawn.

use std::f64::consts::{FRAC_PI_2, TAU};

use glam::{DVec2, DVec3};

use super::Mesh;

/// A shape as it is drawn, in its own axes. Shapes that look alike share a variant, so a painter needs only these.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Outline {
    Sphere {
        radius: f64,
    },
    Box {
        half: DVec3,
    },
    /// Along y, like the cylinder.
    Capsule {
        radius: f64,
        half_length: f64,
    },
    Cylinder {
        radius: f64,
        half_length: f64,
    },
    /// In 2D. Its corners run anticlockwise, and it may be concave.
    Polygon {
        corners: &'static [DVec3],
        scale: f64,
    },
    Polyhedron {
        mesh: &'static Mesh,
        scale: f64,
    },
    /// They need not close, and either side of one may show.
    Triangles {
        triangles: &'static [[DVec3; 3]],
        scale: f64,
    },
}

/// A corner of a facet, and the outward normal of the true surface there.
pub type Corner = (DVec3, DVec3);

impl Outline {
    /// Visits the convex facets of a solid, anticlockwise as seen from outside. A round one has `meridians` all round,
    /// starting at +z. A polygon has none.
    pub fn facets(&self, meridians: usize, mut visit: impl FnMut(&[Corner])) {
        match *self {
            Self::Sphere { radius } => Self::Capsule { radius, half_length: 0.0 }.facets(meridians, visit),
            Self::Box { half } => faces(super::unit_box(3), half, visit),
            Self::Polyhedron { mesh, scale } => faces(mesh, DVec3::splat(scale), visit),
            Self::Triangles { triangles, scale } => {
                for &[a, b, c] in triangles {
                    if let Some(normal) = (b - a).cross(c - a).try_normalize() {
                        visit(&[a, b, c].map(|corner| (corner * scale, normal)));
                    }
                }
            }
            Self::Polygon { .. } => {}
            Self::Capsule { radius, half_length } => {
                let bands = meridians.div_ceil(4);
                let cap = |end: f64, band: usize| {
                    let (sine, cosine) = libm::sincos(FRAC_PI_2 * band as f64 / bands as f64);
                    let normal = DVec2::new(cosine, end * sine);
                    (normal * radius + DVec2::Y * (end * half_length), normal)
                };
                let low = (0..=bands).rev().map(|band| cap(-1.0, band));
                revolve(&low.chain((0..=bands).map(|band| cap(1.0, band))).collect::<Vec<_>>(), meridians, &mut visit);
            }
            Self::Cylinder { radius, half_length } => {
                let [low, high] = [-half_length, half_length].map(|y| (DVec2::new(radius, y), DVec2::X));
                revolve(&[low, high], meridians, &mut visit);
                for end in [-1.0, 1.0] {
                    let rim = |k| spoke(end * k as f64 / meridians as f64) * radius + DVec3::Y * (end * half_length);
                    visit(&(0..meridians).map(|k| (rim(k), DVec3::Y * end)).collect::<Vec<_>>());
                }
            }
        }
    }
}

fn faces(mesh: &Mesh, scale: DVec3, mut visit: impl FnMut(&[Corner])) {
    let mut corners = Vec::new();
    for face in &mesh.faces {
        corners.clear();
        corners.extend(face.corners.iter().map(|&corner| (mesh.vertices[corner] * scale, face.normal)));
        visit(&corners);
    }
}

/// A unit vector square to y, this share of the way round from z to x.
fn spoke(share: f64) -> DVec3 {
    let (sine, cosine) = libm::sincos(TAU * share.fract());
    DVec3::new(sine, 0.0, cosine)
}

/// Turns a rising profile about y. Its points and normals are each a distance from the axis and a height.
fn revolve(profile: &[(DVec2, DVec2)], meridians: usize, visit: &mut impl FnMut(&[Corner])) {
    for meridian in 0..meridians {
        let [left, right] = [meridian, meridian + 1].map(|k| spoke(k as f64 / meridians as f64));
        let corner = |out: DVec3, (at, normal): (DVec2, DVec2)| {
            (out * at.x + DVec3::Y * at.y, out * normal.x + DVec3::Y * normal.y)
        };
        for band in profile.windows(2).filter(|band| band[0].0 != band[1].0) {
            visit(&[corner(left, band[0]), corner(right, band[0]), corner(right, band[1]), corner(left, band[1])]);
        }
    }
}
