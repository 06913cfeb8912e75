//! Meshes for the shapes other than balls and boxes. A polygon becomes a slab, as a 2D box does.

use glam::{DQuat, DVec3};
use impel::internal::{Outline, Placed, Shape, StateView};

use super::Color;
use super::mesh::{MERIDIANS, Mesh};

/// The shapes so far, each scaled to a bounding radius of 1.
#[derive(Debug, Default)]
pub struct Shapes {
    /// With the group, which colours the parts.
    known: Vec<(Shape, u32)>,
    /// For each, a mesh for each part, with its colour if that is not the body's.
    pub parts: Vec<Vec<(Mesh, Option<Color>)>>,
}

impl Shapes {
    /// The number of a body's shape, which is added if it is new.
    pub fn number(&mut self, dimensions: usize, bodies: StateView, index: usize) -> usize {
        let shape = bodies.shape(index).scaled(bodies.bounding_radius(index).recip());
        let key = (shape, bodies.groups()[index]);
        self.known.iter().rposition(|known| *known == key).unwrap_or_else(|| {
            let parts = Placed { shape, position: DVec3::ZERO, rotation: DQuat::IDENTITY }.parts();
            let colors = bodies.colliders(index).map(|collider| collider.color.map(super::bytes));
            self.parts.push(parts.map(|part| mesh(dimensions, &part, shape.size())).zip(colors).collect());
            self.known.push(key);
            self.known.len() - 1
        })
    }
}

/// `depth` is how far a slab reaches to either side.
fn mesh(dimensions: usize, part: &Placed, depth: f64) -> Mesh {
    let mut mesh = Mesh::default();
    let mut add = |of: &Placed, facet: &[(DVec3, DVec3)]| {
        let first = mesh.places.len() as u32;
        facet.iter().for_each(|&(place, normal)| mesh.vertex(of.position + of.rotation * place, of.rotation * normal));
        mesh.indices.extend((2..facet.len() as u32).flat_map(|k| [first, first + k - 1, first + k]));
    };
    match part.shape.outline() {
        Outline::Polygon { corners, scale } => {
            let out = DVec3::Z * depth;
            for (k, &from) in corners.iter().enumerate() {
                let [from, to] = [from, corners[(k + 1) % corners.len()]].map(|corner| corner * scale);
                add(part, &[from - out, to - out, to + out, from + out].map(|place| (place, (to - from).cross(out))));
            }
            for piece in part.pieces() {
                let Outline::Polygon { corners, scale } = piece.shape.outline() else { continue };
                add(&piece, &corners.iter().map(|&corner| (corner * scale + out, out)).collect::<Vec<_>>());
                add(&piece, &corners.iter().rev().map(|&corner| (corner * scale - out, -out)).collect::<Vec<_>>());
            }
        }
        Outline::Box { half } if dimensions == 2 => {
            Outline::Box { half: half.with_z(depth) }.facets(MERIDIANS, |facet| add(part, facet));
        }
        outline => outline.facets(MERIDIANS, |facet| add(part, facet)),
    }
    mesh
}
