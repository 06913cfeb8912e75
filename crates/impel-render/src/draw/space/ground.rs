//! The surfaces of a 3D scene. Each is seen from its free side only, so the near walls of a box do not hide its inside.

use glam::{DVec2, DVec3, Vec3, dvec2, dvec3};
use impel::internal::{Surface, SurfaceShape, Terrain};

use super::Space;
use crate::color::Rgba;
use crate::draw::half_spaces;
use crate::number::round_step;
use crate::solids::{Ground, Piece};

/// A tag has room for this many grounds.
const MOST_GROUNDS: usize = 128;
/// The least side of a plane's tile at the target, in units of lettering.
const TILE: f64 = 48.0;
/// How far an endless plane reaches before it has faded, in distances of the camera.
const PLANE_REACH: f64 = 2.2;
/// A terrain is drawn with at most about this many cells a side.
const MOST_CELLS: usize = 200;
/// The thickness of the slab under a terrain, as a share of its width.
const SLAB: f64 = 0.02;

impl Space<'_> {
    pub(super) fn surface(&mut self, surface: &Surface) {
        let theme = &self.sight.theme;
        let color = self.sight.color(&surface.color).unwrap_or(theme.stone(0.15));
        match &surface.shape {
            SurfaceShape::Plane { point, normal } => self.plane(*point, *normal, color),
            SurfaceShape::Walls { min, max, .. } => {
                for (point, normal) in half_spaces(&surface.shape, 3) {
                    self.wall([*min, *max], point, normal, color);
                }
            }
            SurfaceShape::Terrain(terrain) => self.terrain(terrain, color),
            SurfaceShape::Line { .. } => {}
        }
    }

    /// Starts a ground whose tiles have these edges, and a corner at `origin`. It fades out over `reach` tiles.
    fn ground(&mut self, color: Rgba, origin: DVec3, edges: [DVec3; 2], reach: f64) -> Option<u8> {
        let (camera, gradients) = (self.camera, edges.map(|edge| edge / edge.length_squared()));
        let middle = DVec2::from(gradients.map(|gradient| gradient.dot(camera.target - origin)));
        // Counting from a nearby tile of the same shade keeps the numbers small.
        let nearby = 2.0 * (0.5 * middle).round();
        let origin = origin + edges[0] * nearby.x + edges[1] * nearby.y;
        let shadowed = edges[0].cross(edges[1]).normalize().dot(camera.zenith).abs() > 0.3;
        let (tiles, middle) = (gradients.map(|gradient| camera.gauge(gradient, origin)), (middle - nearby).as_vec2());
        let index = Some(self.solids.grounds.len()).filter(|&index| index < MOST_GROUNDS)?;
        self.solids.grounds.push(Ground { color, tiles, middle, reach: reach as f32, shadowed });
        Some(index as u8)
    }

    /// A piece of ground, with the light at each corner.
    fn patch<const N: usize>(&mut self, ground: u8, corners: [(DVec3, f32); N]) {
        let corners = corners.map(|(seen, light)| (seen, Vec3::splat(light)));
        self.solids.polygon(self.camera, &corners, |corners, light| Piece::Patch {
            corners,
            ground,
            light: light.map(|light| light.x),
        });
    }

    /// A flat ground, given by its middle and the ways from there to two of its sides, if it faces the camera.
    fn sheet(&mut self, color: Rgba, origin: DVec3, middle: DVec3, [u, v]: [DVec3; 2], normal: DVec3, reach: f64) {
        let tile = round_step(TILE * self.camera.unit / self.camera.scale);
        if normal.dot(self.camera.eye() - middle) > 0.0
            && let Some(ground) = self.ground(color, origin, [u, v].map(|arm| arm.normalize() * tile), reach / tile)
        {
            // Walls are lit more evenly than bodies are, so that they stay in the background.
            let light = 0.68 + 0.34 * self.brightness(normal);
            self.patch(ground, [u + v, v - u, -u - v, u - v].map(|corner| (self.camera.see(middle + corner), light)));
        }
    }

    fn plane(&mut self, point: DVec3, normal: DVec3, color: Rgba) {
        let height = (self.camera.target - point).dot(normal);
        let reach = PLANE_REACH * self.camera.distance + 2.0 * height.abs();
        let u = DVec3::AXES[normal.abs().min_position()].reject_from_normalized(normal).normalize();
        self.sheet(
            color,
            point,
            self.camera.target - normal * height,
            [u * reach, normal.cross(u) * reach],
            normal,
            reach,
        );
    }

    fn wall(&mut self, [min, max]: [DVec3; 2], point: DVec3, normal: DVec3, color: Rgba) {
        let (axis, half) = (normal.abs().max_position(), 0.5 * (max - min));
        let middle = min + half + normal * normal.dot(point - min - half);
        let [u, v] = [1, 2].map(|turn| DVec3::AXES[(axis + turn) % 3] * half);
        self.sheet(color, min, middle, [u, v], normal, f64::INFINITY);
        // Every wall shows its edges, even one that is looked through.
        let corners = [u + v, v - u, -u - v, u - v, u + v].map(|corner| middle + corner);
        let (ink, radius) = (color.mix(self.sight.theme.ink, 0.3), 0.7 * self.camera.unit);
        corners.windows(2).for_each(|edge| self.rod([edge[0], edge[1]], ink, false, |_, _| radius));
    }

    fn terrain(&mut self, terrain: &Terrain, color: Rgba) {
        let (low, high) =
            terrain.heights.iter().fold((f64::MAX, f64::MIN), |(low, high), &y| (low.min(y), high.max(y)));
        // The grid lines to draw, along x and along z. Level ground needs only its rim.
        let lines = terrain.tiles.map(|tiles| {
            let stride = if low == high { tiles } else { tiles.div_ceil(MOST_CELLS) };
            (0..tiles).step_by(stride).chain([tiles]).collect::<Vec<_>>()
        });
        let size = DVec2::from(terrain.max) - DVec2::from(terrain.min);
        let tile = size / dvec2(terrain.tiles[0] as f64, terrain.tiles[1] as f64);
        let edges = [DVec3::X * tile.x, DVec3::Z * tile.y];
        let Some(ground) = self.ground(color, terrain.vertex(0, 0), edges, f64::INFINITY) else { return };

        let node = |i: usize, j: usize| {
            let at = |i: usize, j: usize| terrain.vertex(i.min(terrain.tiles[0]), j.min(terrain.tiles[1]));
            let (along_x, along_z) =
                (at(i + 1, j) - at(i.saturating_sub(1), j), at(i, j + 1) - at(i, j.saturating_sub(1)));
            // Slopes are lit as if steeper, or gentle hills would not show.
            let normal = (along_z.cross(along_x) * dvec3(1.8, 1.0, 1.8)).normalize();
            (self.camera.see(at(i, j)), self.brightness(normal))
        };
        let nodes: Vec<Vec<(DVec3, f32)>> =
            lines[1].iter().map(|&j| lines[0].iter().map(|&i| node(i, j)).collect()).collect();
        for (rows, i) in nodes.windows(2).flat_map(|rows| (1..rows[0].len()).map(move |i| (rows, i - 1))) {
            for triangle in Terrain::TRIANGLES {
                self.patch(ground, triangle.map(|[di, dj]| rows[dj][i + di]));
            }
        }
        self.slab(terrain, &lines, low - SLAB * size.min_element(), color);
    }

    /// The sides of a terrain, down to a level bottom.
    fn slab(&mut self, terrain: &Terrain, lines: &[Vec<usize>; 2], bottom: f64, color: Rgba) {
        for (axis, far) in [(0, false), (0, true), (1, false), (1, true)] {
            let level = if far { terrain.tiles[1 - axis] } else { 0 };
            let rim = |k: usize| if axis == 0 { terrain.vertex(k, level) } else { terrain.vertex(level, k) };
            let normal = [DVec3::Z, DVec3::X][axis] * if far { 1.0 } else { -1.0 };
            if normal.dot(self.camera.eye() - rim(0)) > 0.0 {
                let lit = color.to_unit() * self.brightness(normal);
                for (a, b) in lines[axis].windows(2).map(|two| (rim(two[0]), rim(two[1]))) {
                    self.face([a, b, b.with_y(bottom), a.with_y(bottom)].map(|corner| (self.camera.see(corner), lit)));
                }
            }
        }
    }
}
