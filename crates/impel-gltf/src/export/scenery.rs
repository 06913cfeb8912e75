//! The surfaces as meshes.

use glam::DVec3;
use impel::internal::{SurfaceShape, Terrain};

use super::Color;
use super::mesh::Mesh;

pub const COLOR: Color = [190, 195, 203];
/// How far an endless plane is shown from the middle of the motion, as a share of its extent.
const PLANE_REACH: f64 = 0.75;

/// A surface's mesh, and whether it shows from behind. A room's walls do not, so that a camera can look in.
pub fn mesh(shape: &SurfaceShape, dimensions: usize, [low, high]: [DVec3; 2], gauge: f64) -> (Mesh, bool) {
    let (mut mesh, is_flat) = (Mesh::default(), dimensions == 2);
    // In 2D a surface is a line, which needs some thickness to be seen. `back` keeps that clear of the free side.
    let line =
        |mesh: &mut Mesh, from: DVec3, to: DVec3, back: DVec3| mesh.rod(from + back * gauge, to + back * gauge, gauge);
    let side = |mesh: &mut Mesh, middle: DVec3, right: DVec3, up: DVec3, normal: DVec3| match is_flat {
        true => line(mesh, middle - (right + up).with_z(0.0), middle + (right + up).with_z(0.0), -normal),
        false => mesh.panel(middle, right, up),
    };
    match shape {
        &SurfaceShape::Plane { point, normal } => {
            let (middle, reach) = (low.midpoint(high), PLANE_REACH * low.distance(high));
            let right = normal.cross(DVec3::Z).normalize_or(DVec3::X) * reach;
            side(&mut mesh, middle - normal * normal.dot(middle - point), right, normal.cross(right), normal);
        }
        &SurfaceShape::Walls { min, max, open } => {
            let half = 0.5 * (max - min);
            for (axis, end) in
                (0..dimensions).flat_map(|axis| [(axis, 0), (axis, 1)]).filter(|&(axis, end)| !open[axis][end])
            {
                let ([inward, right, up], sign) = ([0, 1, 2].map(|k| DVec3::AXES[(axis + k) % 3]), [1.0, -1.0][end]);
                side(&mut mesh, min + half - inward * half * sign, right * half * sign, up * half, inward * sign);
            }
        }
        SurfaceShape::Line { points } => {
            points.windows(2).for_each(|ends| line(&mut mesh, ends[0], ends[1], DVec3::ZERO))
        }
        SurfaceShape::Terrain(terrain) if is_flat => {
            (0..terrain.tiles[0])
                .for_each(|i| line(&mut mesh, terrain.vertex(i, 0), terrain.vertex(i + 1, 0), DVec3::NEG_Y));
        }
        SurfaceShape::Terrain(terrain) => {
            mesh.grid([terrain.tiles[1], terrain.tiles[0]], |j, i| (terrain.vertex(i, j), normal(terrain, i, j)));
        }
    }
    (mesh, !matches!(shape, SurfaceShape::Walls { .. }))
}

fn normal(terrain: &Terrain, i: usize, j: usize) -> DVec3 {
    let along_x = terrain.vertex((i + 1).min(terrain.tiles[0]), j) - terrain.vertex(i.saturating_sub(1), j);
    let along_z = terrain.vertex(i, (j + 1).min(terrain.tiles[1])) - terrain.vertex(i, j.saturating_sub(1));
    along_z.cross(along_x)
}
