//! A `[[surface]]` of type `terrain`.

use std::sync::Arc;

use super::access::Access;
use super::field::Field;
use super::formula_builder::{FormulaBuilder, padded};
use crate::limits;
use crate::model::{Formula, Input, Stream, SurfaceShape, Terrain, shown};
use crate::scene::files::Files;
use crate::state::Column;
use crate::table::Grid;

/// Along each axis, where a formula gives the heights and the scene does not say.
const DEFAULT_TILES: usize = 64;

pub fn read(builder: &mut FormulaBuilder, table: Field, surface: u32, files: &mut Files) -> Option<SurfaceShape> {
    let (axes, report) = (builder.cx.dimensions() - 1, builder.cx.report);
    let [min, max] = ["min", "max"].map(|key| builder.numbers(along(table.key(key)), axes).map(|at| padded(&at)));
    let grid = files.heights(table.key("file").node, report).and_then(|grid| fitted(grid, axes, builder, table));
    let tiles = tiles(builder, table, grid.as_deref());
    let range = builder.numbers(table.key("range"), 2);
    builder.still = Access::GROUND.and(Access::DRAWS);
    let height = builder.scalar_formula(table.key("height"));
    builder.still = Access::DRAWS;
    let (min, max) = (min?, max?);
    builder.check_corners(table, min, max, axes, false);
    let mut terrain = Terrain { min: [min.x, min.y], max: [max.x, max.y], tiles: tiles?, heights: Vec::new() };
    terrain.heights = match grid.zip(range) {
        Some((grid, range)) => {
            corners(&terrain).map(|at| range[0] + (range[1] - range[0]) * sample(&grid, at)).collect()
        }
        None => report.placed(table.key("height").span(), heights(builder, &terrain, &height?, surface))?,
    };
    Some(SurfaceShape::Terrain(Arc::new(terrain)))
}

/// Along x and z. One number stands for both.
fn tiles(builder: &mut FormulaBuilder, table: Field, grid: Option<&Grid>) -> Option<[usize; 2]> {
    let (field, is_flat) = (along(table.key("tiles")), builder.cx.dimensions() == 2);
    let is_pair = !is_flat && builder.value(field).is_some_and(|value| value.is_vector());
    let [along_x, along_z] = match builder.counts(field, 1 + usize::from(is_pair), limits::TERRAIN_TILES, "tiles") {
        Some(given) => [given[0], given[given.len() - 1]],
        None => grid.map_or([DEFAULT_TILES; 2], |grid| [grid.columns - 1, grid.values.len() / grid.columns - 1]),
    };
    let tiles = [along_x, if is_flat { 0 } else { along_z }];
    if tiles[0].saturating_mul(tiles[1].max(1)) > limits::TERRAIN_TILES {
        let message = format!("this is past the limit of {} tiles: give fewer `tiles`", limits::TERRAIN_TILES);
        return builder.cx.report.fail(table.key(if table.has("tiles") { "tiles" } else { "file" }).span(), message);
    }
    let bytes = 2 * size_of::<f64>() * (tiles[0] + 1) * (tiles[1] + 1);
    let room = limits::check_memory(bytes).map_err(|why| format!("this terrain {why}: give fewer `tiles`"));
    builder.cx.report.placed(table.span(), room.map(|()| tiles))
}

/// How far along each side each corner of the tiles lies, from 0 to 1.
fn corners(terrain: &Terrain) -> impl Iterator<Item = [f64; 2]> + use<> {
    let shares = |tiles: usize| (0..=tiles).map(move |corner| corner as f64 / tiles.max(1) as f64);
    let [along_x, along_z] = terrain.tiles;
    shares(along_z).flat_map(move |v| shares(along_x).map(move |u| [u, v]))
}

fn heights(builder: &FormulaBuilder, terrain: &Terrain, height: &Formula, surface: u32) -> Result<Vec<f64>, String> {
    let cx = builder.cx;
    height.inputs().iter().filter(|input| !matches!(input, Input::Own(_))).for_each(|&input| cx.bake(&[input]));
    let at_corner = |(corner, shares): (u32, [f64; 2])| {
        let [x, z] = [0, 1].map(|axis| terrain.min[axis] + (terrain.max[axis] - terrain.min[axis]) * shares[axis]);
        let value = height.scalar(|input| match input {
            Input::Own(column) if column == Column::POSITION[0] => x,
            Input::Own(_) => z,
            _ => cx.model.read_fixed(input, cx.params, Stream::Surface(surface), corner),
        });
        let why = || format!("`height` is {} at x = {}, z = {}", shown(value), shown(x), shown(z));
        Some(value).filter(|value| value.is_finite()).ok_or_else(why)
    };
    (0..).zip(corners(terrain)).map(at_corner).collect()
}

/// In 2D a terrain's extent is one number, which may be written as a list of one.
fn along(field: Field) -> Field {
    field.items().next().filter(|_| field.items().len() == 1).unwrap_or(field)
}

/// The grid, if it has the shape that the scene's ground needs. In 2D a column of heights becomes a row.
fn fitted(grid: Arc<Grid>, axes: usize, builder: &FormulaBuilder, table: Field) -> Option<Arc<Grid>> {
    let (columns, rows) = (grid.columns, grid.values.len() / grid.columns);
    let needs = match (axes, columns, rows) {
        (1, 1, 2..) => return Some(Arc::new(Grid { columns: rows, values: grid.values.clone() })),
        (1, 2.., 1) | (2, 2.., 2..) => return Some(grid),
        (1, ..) => "in 2 dimensions it needs one row or one column, of two or more",
        _ => "in 3 dimensions it needs at least two of each",
    };
    builder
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
