//! `[[surface]]`.

use std::sync::Arc;

use glam::DVec3;

use super::Compiler;
use super::access::Access;
use super::field::Field;
use super::workshop::{Workshop, padded};
use crate::limits;
use crate::model::{Follower, Follows, Input, Material, Stream, Surface, SurfaceShape, Terrain, Thing, shown};
use crate::scene::files::Files;
use crate::state::Column;
use crate::table::Grid;

/// Along each axis, where a formula gives the heights and the scene does not say.
const DEFAULT_TILES: usize = 64;

impl Compiler<'_> {
    pub fn surfaces(&mut self, root: Field, files: &mut Files) {
        for (surface, table) in (0..).zip(root.key("surface").items()) {
            self.claim(table, Thing::Surface(surface));
            let mut workshop = Workshop::new(self.context(), Stream::Surface(surface), Access::DRAWS, Access::WORLD);
            let shape = match table.word("type") {
                "plane" => plane(&mut workshop, table),
                "walls" => walls(&mut workshop, table),
                "line" => line(&mut workshop, table),
                "terrain" => terrain(&mut workshop, table, surface, files),
                _ => None,
            };
            let mut followers = Vec::new();
            let keys = [("restitution", Column::RESTITUTION), ("friction", Column::FRICTION)];
            let [restitution, friction] = keys.map(|(key, column)| {
                let node = workshop.scalar(table.key(key))?;
                let formula = workshop.graph.compile(&[node]);
                followers.push(Follower { formula, target: Follows::Surface { surface, column } });
                workshop.cx.peek(&workshop.graph, node).or_else(|| Some(workshop.evaluate(table.key(key), &[node])?[0]))
            });
            let shape = shape.unwrap_or(SurfaceShape::Line { points: Vec::new() });
            self.model.surfaces.push(Surface { name: table.word("name").to_owned(), shape, color: None });
            self.model.followers.extend(followers.into_iter().filter(|follower| !follower.formula.inputs().is_empty()));
            self.start.surface_materials.push(Material { restitution, friction });
        }
    }

    /// A colour may name a body, so it waits until they are declared.
    pub fn paint_surfaces(&mut self, root: Field) {
        for (place, table) in root.key("surface").items().enumerate() {
            self.model.surfaces[place].color = Workshop::plain(self.context()).paint(table);
        }
    }
}

fn plane(workshop: &mut Workshop, table: Field) -> Option<SurfaceShape> {
    let (point, normal) = (workshop.point(table.key("point")), workshop.point(table.key("normal"))?);
    let normal = (normal / normal.abs().max_element()).try_normalize().or_else(|| {
        workshop
            .cx
            .report
            .fail(table.key("normal").span(), "`normal` is zero: point it toward the free side, as up is for a floor")
    })?;
    Some(SurfaceShape::Plane { point: point?, normal })
}

fn walls(workshop: &mut Workshop, table: Field) -> Option<SurfaceShape> {
    let (axes, mut open) = (workshop.cx.dimensions(), [[false; 2]; 3]);
    for side in table.key("open").items() {
        let Some(&[sign, letter]) = side.node.text().map(str::as_bytes) else { continue };
        let axis = usize::from(letter - b'x');
        open[axis][usize::from(sign == b'+')] = true;
        if axis >= axes {
            workshop.cx.report.error(side.span(), "the scene has 2 dimensions, so its walls have no sides along z");
        }
    }
    let [min, max] = ["min", "max"].map(|key| workshop.point(table.key(key)));
    workshop.check_corners(table, min?, max?, axes, false);
    Some(SurfaceShape::Walls { min: min?, max: max?, open })
}

fn line(workshop: &mut Workshop, table: Field) -> Option<SurfaceShape> {
    let field = table.key("points");
    if workshop.cx.dimensions() != 2 {
        return workshop.cx.report.fail(
            table.key("type").span(),
            "a `line` is for 2 dimensions: in 3, use a `plane`, `terrain` or a fixed box",
        );
    }
    let points: Vec<Option<DVec3>> = field.items().map(|point| workshop.point(point)).collect();
    let mut points: Vec<DVec3> = points.into_iter().collect::<Option<_>>().filter(|_| !field.node.is_broken())?;
    points.dedup();
    if points.len() < 2 {
        return workshop.cx.report.fail(field.span(), "a line needs at least two different points");
    }
    Some(SurfaceShape::Line { points })
}

fn terrain(workshop: &mut Workshop, table: Field, surface: u32, files: &mut Files) -> Option<SurfaceShape> {
    let (axes, report) = (workshop.cx.dimensions() - 1, workshop.cx.report);
    let [min, max] =
        ["min", "max"].map(|key| workshop.numbers(along(table.key(key)), axes).map(|values| padded(&values)));
    let grid = files.heights(table.key("file").node, report).and_then(|grid| fitted(grid, axes, workshop, table));
    let own_tiles =
        grid.as_ref().map_or([DEFAULT_TILES; 2], |grid| [grid.columns - 1, grid.values.len() / grid.columns - 1]);
    let field = along(table.key("tiles"));
    let count = if field.node.items().is_empty() && field.node.text().is_none() { 1 } else { axes };
    let given = workshop.counts(field, count, limits::TERRAIN_TILES, "tiles");
    let [along_x, along_z] = given.map_or(own_tiles, |tiles| [tiles[0], tiles[tiles.len() - 1]]);
    let tiles = [along_x, if axes == 2 { along_z } else { 0 }];
    if tiles[0].saturating_mul(tiles[1].max(1)) > limits::TERRAIN_TILES {
        let span = table.key(if table.has("tiles") { "tiles" } else { "file" }).span();
        return report
            .fail(span, format!("this is past the limit of {} tiles: give fewer `tiles`", limits::TERRAIN_TILES));
    }
    let range = workshop.numbers(table.key("range"), 2);
    workshop.still = Access::GROUND.and(Access::DRAWS);
    let height = workshop.scalar_formula(table.key("height"));
    let (min, max) = (min?, max?);
    workshop.check_corners(table, min, max, axes, false);
    let share = |corner: usize| [corner % (tiles[0] + 1), corner / (tiles[0] + 1)].map(|k| k as f64);
    let shares =
        (0..(tiles[0] + 1) * (tiles[1] + 1)).map(|k| [0, 1].map(|axis| share(k)[axis] / tiles[axis].max(1) as f64));
    let heights = match (grid, height) {
        (Some(grid), _) => {
            range.map(|range| shares.map(|at| range[0] + (range[1] - range[0]) * sample(&grid, at)).collect())?
        }
        (None, height) => {
            let (height, cx) = (height?, workshop.cx);
            cx.bake(
                &height.inputs().iter().copied().filter(|input| !matches!(input, Input::Own(_))).collect::<Vec<_>>(),
            );
            let at_corner = |(corner, [u, v]): (u32, [f64; 2])| {
                let (x, z) = (min.x + (max.x - min.x) * u, min.y + (max.y - min.y) * v);
                let value = height.scalar(|input| match input {
                    Input::Own(column) => {
                        if column == Column::POSITION[0] {
                            x
                        } else {
                            z
                        }
                    }
                    _ => cx.model.read_fixed(input, cx.params, Stream::Surface(surface), corner),
                });
                let why = || format!("`height` is {} at x = {}, z = {}", shown(value), shown(x), shown(z));
                Some(value).filter(|value| value.is_finite()).ok_or_else(why)
            };
            report.placed(table.key("height").span(), (0..).zip(shares).map(at_corner).collect())?
        }
    };
    Some(SurfaceShape::Terrain(Arc::new(Terrain { min: [min.x, min.y], max: [max.x, max.y], tiles, heights })))
}

/// In 2D a terrain's extent is one number, which may be written as a list of one.
fn along(field: Field) -> Field {
    field.items().next().filter(|_| field.items().len() == 1).unwrap_or(field)
}

/// The grid, if it has the shape that the scene's ground needs. In 2D a column of heights becomes a row.
fn fitted(grid: Arc<Grid>, axes: usize, workshop: &Workshop, table: Field) -> Option<Arc<Grid>> {
    let (columns, rows) = (grid.columns, grid.values.len() / grid.columns);
    let needs = match (axes, columns, rows) {
        (1, 1, 2..) => return Some(Arc::new(Grid { columns: rows, values: grid.values.clone() })),
        (1, 2.., 1) | (2, 2.., 2..) => return Some(grid),
        (1, ..) => "in 2 dimensions it needs one row or one column, of two or more",
        _ => "in 3 dimensions it needs at least two of each",
    };
    workshop
        .cx
        .report
        .fail(table.key("file").span(), format!("this file has {rows} rows of {columns} heights, but {needs}"))
}

/// The grid's value a share of the way along each side, between its four nearest.
fn sample(grid: &Grid, at: [f64; 2]) -> f64 {
    /// A corner this near to a value of the grid, in cells, is on it.
    const ON_GRID: f64 = 1e-9;
    let sizes = [grid.columns, grid.values.len() / grid.columns];
    let [(i, u), (j, v)] = [0, 1].map(|axis| {
        let place = at[axis] * (sizes[axis] - 1) as f64;
        let cell = (place + ON_GRID).floor();
        (cell as usize, if place - cell < ON_GRID { 0.0 } else { place - cell })
    });
    let value = |i: usize, j: usize| grid.values[j.min(sizes[1] - 1) * sizes[0] + i.min(sizes[0] - 1)];
    let row = |j| value(i, j) + u * (value(i + 1, j) - value(i, j));
    row(j) + v * (row(j + 1) - row(j))
}
