//! Triangle meshes that belong to no scene, such as a character's.

use glam::Vec3;

use crate::camera::Camera;
use crate::color::Rgba;
use crate::list::{DrawList, Item};
use crate::solids::{Piece, Solids};

/// Triangles with two sides.
#[derive(Clone, Debug)]
pub struct Mesh<'a> {
    pub vertices: Vec<Vec3>,
    /// For each vertex: red, green and blue from 0 to 1.
    pub colors: &'a [Vec3],
    pub triangles: &'a [[u32; 3]],
}

/// Draws meshes with flat faces, in the light that scenes have.
pub fn draw_meshes<'a>(camera: &Camera, background: Rgba, meshes: impl IntoIterator<Item = Mesh<'a>>) -> DrawList {
    let (mut solids, eye) = (Solids::seen_by(camera), camera.eye());
    for Mesh { vertices, colors, triangles } in meshes {
        for triangle in triangles {
            let [a, b, c] = triangle.map(|k| vertices[k as usize].as_dvec3());
            let Some(normal) = (b - a).cross(c - a).try_normalize() else { continue };
            let light = solids.lamp.brightness(camera.facing(normal * normal.dot(eye - a).signum()).as_vec3());
            let corners = triangle.map(|k| (camera.see(vertices[k as usize].as_dvec3()), colors[k as usize] * light));
            solids.polygon(camera, &corners, |corners, colors| Piece::Face {
                corners,
                colors: colors.map(Rgba::from_unit),
            });
        }
    }
    let mut list = DrawList::new(camera.size.to_array().map(|side| side as u32), background);
    list.items.push(Item::Solids(solids));
    list
}
