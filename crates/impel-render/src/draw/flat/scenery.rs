//! The grid and the surfaces of a 2D scene.

use glam::{DVec2, DVec3, Vec3, dvec2};
use impel::internal::{SurfaceShape, Terrain, slabs};
use vello_cpu::kurbo::{BezPath, Rect, Shape};

use crate::color::Rgba;
use crate::draw::captions::grid_step;
use crate::draw::{Sight, clip, half_spaces};
use crate::list::{DrawList, Pen, add_polygon};

/// The width of a surface's outline, in units of lettering. It lies inside the solid, so that bodies touch it exactly.
const EDGE: f64 = 2.0;

pub(super) fn grid(sight: &Sight, list: &mut DrawList) {
    let camera = sight.camera;
    let (spacing, mut lines) = (grid_step(camera) * camera.scale, BezPath::new());
    let origin = camera.pixel(camera.see(DVec3::ZERO)).rem_euclid(DVec2::splat(spacing));
    let width = camera.unit.round().max(1.0);
    for axis in 0..2 {
        let places = (0..).map(|k| (origin[axis] + f64::from(k) * spacing - 0.5 * width).round());
        for at in places.take_while(|&at| at < camera.size[axis]) {
            let (mut from, mut to) = (DVec2::ZERO, camera.size);
            (from[axis], to[axis]) = (at, at + width);
            lines.extend(Rect::new(from.x, from.y, to.x, to.y).path_elements(0.0));
        }
    }
    list.fill(lines, sight.theme.stone(0.06));
}

pub(super) fn surfaces(sight: &Sight, list: &mut DrawList) {
    let (theme, edge) = (&sight.theme, EDGE * sight.camera.unit);
    // A solid's fill and its outline.
    let colors = |color: Option<Rgba>| {
        color.map_or([theme.stone(0.14), theme.stone(0.62)], |color| [color, color.mix(theme.ink, 0.3)])
    };
    let mut solids = Vec::new();
    for surface in &sight.model.surfaces {
        let color = sight.color(&surface.color);
        match &surface.shape {
            SurfaceShape::Line { points } => {
                list.stroke(
                    sight.lines(points.iter().copied()),
                    Pen::new(color.unwrap_or(theme.stone(0.66)), 1.5 * edge),
                );
            }
            SurfaceShape::Terrain(terrain) => self::terrain(sight, terrain, colors(color), list),
            SurfaceShape::Walls { min, max, open } if open.as_flattened().contains(&true) => {
                for [low, high] in slabs(2, min, max, open) {
                    let outline = [low, low.with_x(high.x), high, low.with_y(high.y)];
                    list.fill(sight.area(outline), color.unwrap_or(theme.stone(0.62)));
                }
            }
            shape => solids.extend(half_spaces(shape, 2).into_iter().map(|side| (side, colors(color)))),
        }
    }
    // All the outlines come first, so that none shows inside another solid.
    for (layer, depths) in [(1, [0.0, edge + 1.0]), (0, [edge, f64::INFINITY])] {
        for &((point, normal), colors) in &solids {
            list.fill(stratum(sight, point, normal, depths), colors[layer]);
        }
    }
}

/// The part of the picture between two depths, in pixels, below a plane.
fn stratum(sight: &Sight, point: DVec3, normal: DVec3, [top, bottom]: [f64; 2]) -> BezPath {
    let camera = sight.camera;
    let (point, normal) = (camera.see(point), camera.facing(normal));
    let depth = |seen: DVec3| (point - seen).dot(normal);
    let corners = [(-0.5, -0.5), (0.5, -0.5), (0.5, 0.5), (-0.5, 0.5)];
    let picture = corners.map(|(x, y)| ((dvec2(x, y) * camera.size).extend(1.0), Vec3::ZERO));
    let band = clip::cut(&clip::cut(&picture, |seen| depth(seen) - top), |seen| bottom - depth(seen));
    let mut path = BezPath::new();
    add_polygon(&mut path, band.into_iter().map(|corner| camera.pixel(corner.0)));
    path
}

fn terrain(sight: &Sight, terrain: &Terrain, [fill, outline]: [Rgba; 2], list: &mut DrawList) {
    let camera = sight.camera;
    let (edge, tiles) = (EDGE * camera.unit, terrain.tiles[0]);
    let top = |drop: f64| (0..=tiles).map(move |i| terrain.vertex(i, 0) - DVec3::Y * drop);
    let bottom =
        terrain.heights.iter().fold(camera.target.y, |low, &height| low.min(height)) - camera.size.y / camera.scale;
    list.fill(sight.area(top(0.0).chain([tiles, 0].map(|i| terrain.vertex(i, 0).with_y(bottom)))), fill);
    list.stroke(sight.lines(top(0.5 * edge / camera.scale)), Pen::new(outline, edge));
}
