//! A convex shape without its rounding, in the world's axes and ready for many queries.

use glam::{DMat3, DVec3, Vec3Swizzles};

use crate::shape::cylinder::Cylinder;
use crate::shape::{Mesh, unit_box};
use crate::{Placed, Shape};

#[derive(Clone, Copy)]
pub(crate) struct Core {
    pub dimensions: usize,
    pub centre: DVec3,
    pub axes: DMat3,
    pub kind: Kind,
    /// The shape is all that lies within this of the core.
    pub rounding: f64,
    /// Those of the whole shape.
    pub size: f64,
    pub radius: f64,
}

#[derive(Clone, Copy)]
pub(crate) enum Kind {
    /// From the centre to one end, in the world's axes. It is zero for a ball.
    Segment(DVec3),
    /// Only a box's scale differs from axis to axis.
    Polytope(&'static Mesh, DVec3),
    Cylinder(Cylinder),
}

impl Core {
    /// A compound is taken for its bounding ball.
    pub fn of(dimensions: usize, body: &Placed) -> Self {
        let (axes, shape) = (DMat3::from_quat(body.rotation), body.shape);
        let (kind, rounding) = match shape {
            Shape::Ball { .. } | Shape::Compound { .. } => (Kind::Segment(DVec3::ZERO), shape.bounding_radius()),
            Shape::Capsule { radius, half_length } => (Kind::Segment(axes.y_axis * half_length), radius),
            Shape::Cuboid { half } => (Kind::Polytope(unit_box(dimensions), half), 0.0),
            Shape::Polytope { mesh, scale } => (Kind::Polytope(mesh, DVec3::splat(scale)), 0.0),
            Shape::Cylinder { radius, half_length } => (Kind::Cylinder(Cylinder { radius, half_length }), 0.0),
        };
        let (size, radius) = (shape.size(), shape.bounding_radius());
        Self { dimensions, centre: body.position, axes, kind, rounding, size, radius }
    }

    /// An edge of a surface, or a vertex if its ends are the same. It has no size of its own.
    pub fn segment(dimensions: usize, [from, to]: [DVec3; 2]) -> Self {
        let (centre, half) = (from.midpoint(to), 0.5 * (to - from));
        let (axes, kind) = (DMat3::IDENTITY, Kind::Segment(half));
        Self { dimensions, centre, axes, kind, rounding: 0.0, size: 0.0, radius: half.length() }
    }

    /// A vector in its own axes.
    #[inline]
    pub fn own(&self, vector: DVec3) -> DVec3 {
        DVec3::new(self.axes.x_axis.dot(vector), self.axes.y_axis.dot(vector), self.axes.z_axis.dot(vector))
    }

    /// Where a point is that lies so in its own axes.
    #[inline]
    pub fn place(&self, own: DVec3) -> DVec3 {
        self.centre + self.axes * own
    }

    /// A point of it that lies farthest along a direction.
    #[inline]
    pub fn support(&self, direction: DVec3) -> DVec3 {
        match self.kind {
            Kind::Segment(half) => self.centre + half * half.dot(direction).signum(),
            Kind::Polytope(mesh, scale) => self.place(mesh.vertices[mesh.support(self.own(direction) * scale)] * scale),
            Kind::Cylinder(Cylinder { radius, half_length }) => {
                let own = self.own(direction);
                let side = own.with_y(0.0).normalize_or_zero() * radius;
                self.place(side.with_y(half_length.copysign(own.y)))
            }
        }
    }

    /// Whether a place is inside it, or within `noise` of that. A segment has no inside.
    pub fn holds(&self, place: DVec3, noise: f64) -> bool {
        let own = self.own(place - self.centre);
        match self.kind {
            Kind::Segment(_) => false,
            Kind::Polytope(mesh, scale) => {
                mesh.faces.iter().all(|face| face.normal.dot(own - mesh.vertices[face.corners[0]] * scale) <= noise)
            }
            Kind::Cylinder(Cylinder { radius, half_length }) => {
                own.y.abs() <= half_length + noise && own.xz().length() <= radius + noise
            }
        }
    }

    /// For a shape that is round about a segment: the way from its centre to one end, and the core's own radius.
    pub fn spine(&self) -> Option<(DVec3, f64)> {
        match self.kind {
            Kind::Segment(half) => Some((half, 0.0)),
            Kind::Cylinder(Cylinder { radius, half_length }) => Some((self.axes.y_axis * half_length, radius)),
            Kind::Polytope(..) => None,
        }
    }

    /// Visits the outward normal of each flat face, and its distance from the centre.
    pub fn planes(&self, mut visit: impl FnMut(DVec3, f64)) {
        match self.kind {
            Kind::Segment(half) if self.dimensions == 2 && half != DVec3::ZERO => {
                let normal = DVec3::Z.cross(half) / half.length();
                [normal, -normal].into_iter().for_each(|normal| visit(normal, 0.0));
            }
            Kind::Segment(_) => {}
            Kind::Polytope(mesh, scale) => {
                for face in &mesh.faces {
                    visit(self.axes * face.normal, face.normal.dot(mesh.vertices[face.corners[0]] * scale));
                }
            }
            Kind::Cylinder(Cylinder { half_length, .. }) => {
                [self.axes.y_axis, -self.axes.y_axis].into_iter().for_each(|normal| visit(normal, half_length));
            }
        }
    }
}
