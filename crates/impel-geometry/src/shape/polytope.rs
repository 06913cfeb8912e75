//! A convex polygon in 2D, whose faces are its edges, or a convex polyhedron in 3D.

use std::collections::BTreeMap;
use std::fmt;

use glam::{DQuat, DVec3};

use super::mass::{Inertia, Integrals, tidy};
use super::{Convex, Outline, Shape, THINNEST, root};
use crate::PrincipalAxes;
use crate::wedge::{Spot, Wedge};

/// Its vertices and faces, about its centroid.
pub struct Mesh {
    pub vertices: Vec<DVec3>,
    pub faces: Vec<Face>,
    /// The triangles that it is drawn as, if it is their hull.
    pub(super) skin: Vec<[DVec3; 3]>,
    /// By vertex, the edges that leave it.
    pub(crate) edges: Vec<Vec<Edge>>,
    radius: f64,
    inner_radius: f64,
    volume: f64,
    inertia: Inertia,
}

pub struct Face {
    /// Outward, and of unit length.
    pub normal: DVec3,
    /// Anticlockwise, seen from outside in 3D and from +z in 2D.
    pub corners: Vec<usize>,
    /// Where others are all but level with it, as rounded coordinates leave them: those faces, and the corners round all.
    pub(crate) flush: Option<Box<[Vec<usize>; 2]>>,
}

#[derive(Clone, Copy)]
pub(crate) struct Edge {
    pub to: usize,
    /// Those on its two sides. In 2D both are the edge itself.
    pub faces: [usize; 2],
}

impl Mesh {
    /// Also returns where the centroid lies among the vertices as given.
    pub(super) fn new(dimensions: usize, vertices: &[DVec3], faces: Vec<Face>) -> (Self, DVec3) {
        let origin = vertices.iter().sum::<DVec3>() / vertices.len() as f64;
        let (mut integrals, arm) = (Integrals::ZERO, |vertex: usize| vertices[vertex] - origin);
        let mut sides = BTreeMap::new();
        for (number, Face { corners, .. }) in faces.iter().enumerate() {
            for (k, &from) in corners.iter().enumerate() {
                let to = corners[(k + 1) % corners.len()];
                sides.insert((from, to), number);
                let [a, b, c] = [corners[0], from, to].map(arm);
                match dimensions {
                    2 if k == 0 => integrals.add_simplex(&[b, c], b.cross(c).z / 2.0),
                    3 if k > 0 && k + 1 < corners.len() => integrals.add_simplex(&[a, b, c], a.dot(b.cross(c)) / 6.0),
                    _ => {}
                }
            }
        }
        let mut edges = vec![Vec::new(); vertices.len()];
        for (&(from, to), &face) in &sides {
            edges[from].push(Edge { to, faces: [face, *sides.get(&(to, from)).unwrap_or(&face)] });
        }
        let reach = |from: DVec3| vertices.iter().map(|vertex| vertex.distance(from)).fold(0.0, f64::max);
        let centre = tidy(origin + integrals.centre(), reach(origin));
        let (radius, vertices) = (reach(centre), vertices.iter().map(|&vertex| vertex - centre).collect::<Vec<_>>());
        let levels = faces.iter().map(|face| face.normal.dot(vertices[face.corners[0]]));
        let inner_radius = levels.fold(f64::INFINITY, f64::min);
        let (volume, inertia) = (integrals.weight, integrals.inertia(dimensions));
        (Self { vertices, faces, skin: Vec::new(), edges, radius, inner_radius, volume, inertia }, centre)
    }

    /// The vertex that lies farthest along a direction.
    pub(crate) fn support(&self, direction: DVec3) -> usize {
        let mut best = (f64::NEG_INFINITY, 0);
        for (number, vertex) in self.vertices.iter().enumerate() {
            let reach = vertex.dot(direction);
            if reach > best.0 {
                best = (reach, number);
            }
        }
        best.1
    }
}

/// Each is stored once, so two are alike only if they are one.
impl PartialEq for Mesh {
    fn eq(&self, other: &Self) -> bool {
        std::ptr::eq(self, other)
    }
}

impl fmt::Debug for Mesh {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        self.vertices.fmt(formatter)
    }
}

pub(super) struct Polytope {
    pub mesh: &'static Mesh,
    pub scale: f64,
}

impl Convex for Polytope {
    fn bounding_radius(&self) -> f64 {
        self.mesh.radius * self.scale
    }

    fn inner_radius(&self) -> f64 {
        self.mesh.inner_radius * self.scale
    }

    fn size(&self) -> f64 {
        self.inner_radius().max(THINNEST * self.bounding_radius())
    }

    fn outline(&self) -> Outline {
        let Self { mesh, scale } = *self;
        match mesh.faces[0].corners.len() {
            2 => Outline::Polygon { corners: &mesh.vertices, scale },
            _ if !mesh.skin.is_empty() => Outline::Triangles { triangles: &mesh.skin, scale },
            _ => Outline::Polyhedron { mesh, scale },
        }
    }

    fn volume(&self, dimensions: usize) -> f64 {
        (0..dimensions).fold(self.mesh.volume, |volume, _| volume * self.scale)
    }

    fn with_volume(&self, dimensions: usize, added: f64) -> Shape {
        Shape::Polytope { mesh: self.mesh, scale: self.scale * root(dimensions, 1.0 + added / self.volume(dimensions)) }
    }

    fn moments(&self, _dimensions: usize) -> DVec3 {
        self.mesh.inertia.moments * (self.scale * self.scale)
    }

    fn principal_axes(&self) -> PrincipalAxes {
        PrincipalAxes(self.mesh.inertia.axes.as_ref())
    }

    #[inline(never)]
    fn extent(&self, rotation: DQuat, direction: DVec3) -> f64 {
        let own = rotation.conjugate() * direction;
        self.mesh.vertices[self.mesh.support(own)].dot(own) * self.scale
    }

    fn vertices(&self, _dimensions: usize, rotation: DQuat, _toward: DVec3, mut visit: impl FnMut(u64, DVec3)) {
        let axes = glam::DMat3::from_quat(rotation) * self.scale;
        (0..).zip(&self.mesh.vertices).for_each(|(number, &vertex)| visit(number, axes * vertex));
    }

    fn wedge(&self, _dimensions: usize, spot: &Spot) -> Option<Wedge> {
        let height = |face: &Face| face.normal.dot(spot.place - self.mesh.vertices[face.corners[0]] * self.scale);
        let mut wedge = spot.within(self.mesh.faces.iter().map(height).fold(f64::NEG_INFINITY, f64::max))?;
        let faces = self.mesh.faces.iter().map(|face| (height(face), face.normal));
        let mut near: Vec<_> = faces.filter(|&(height, _)| height >= -spot.reach).collect();
        near.sort_by(|a, b| b.0.total_cmp(&a.0));
        near.into_iter().for_each(|(height, normal)| wedge.offer_slanted(spot, normal, height));
        Some(wedge)
    }
}
