//! Cloth as a smooth, lit surface with two sides.

use glam::{DVec3, Vec3};
use impel::internal::{BodyId, Cloth, Column};

use super::Space;
use crate::draw::hermite;

/// A grid is refined, at most twice, while its cells are larger than this many units of lettering.
const COARSE: f64 = 14.0;
/// How much darker the back is than the front.
const BACK: f32 = 0.8;
/// The shadow is cast by a grid of about this many cells a side.
const SHADOW_CELLS: usize = 24;

/// A point of the surface, and its colour. The point is NaN where a particle is gone.
type Node = (DVec3, Vec3);

impl Space<'_> {
    pub(super) fn cloth(&mut self, cloth: &Cloth) {
        let (sight, camera) = (self.sight, self.camera);
        let node = |id| match sight.bodies.index_of(BodyId(id)) {
            Some(row) => (sight.bodies.vector(Column::POSITION, row), sight.colors[row].to_unit()),
            None => (DVec3::NAN, Vec3::ZERO),
        };
        let (mut nodes, mut columns): (Vec<Node>, _) = (cloth.ids.clone().map(node).collect(), cloth.columns);
        self.cloth_shadow(&nodes, columns);
        let cell = cloth.across.length().max(cloth.down.length()) * camera.scale / camera.unit;
        for _ in [1.0, 2.0].iter().filter(|&&times| cell > COARSE * times) {
            (nodes, columns) = refine(&nodes, columns);
            (nodes, columns) = refine(&nodes, columns);
        }

        let rows = nodes.len() / columns;
        let lit = |k: usize| {
            let (place, color) = nodes[k];
            let near =
                |other: usize, there: bool| if there && !nodes[other].0.is_nan() { nodes[other].0 } else { place };
            let across = near(k + 1, k % columns + 1 < columns) - near(k.wrapping_sub(1), !k.is_multiple_of(columns));
            let down = near(k + columns, k / columns + 1 < rows) - near(k.wrapping_sub(columns), k >= columns);
            let normal = down.cross(across).normalize_or_zero();
            // Cloth is matt, and shows its folds by darkening where it turns away.
            let sheen = 0.84 + 0.26 * normal.dot(camera.back).abs() as f32;
            // It is lit as if its folds were deeper, or ripples would not show.
            let normal = (normal - 0.25 * camera.back * normal.dot(camera.back)).normalize_or_zero();
            (
                camera.see(place),
                [(normal, sheen), (-normal, BACK * sheen)]
                    .map(|(normal, share)| color * (share * self.brightness(normal))),
            )
        };
        let lit: Vec<(DVec3, [Vec3; 2])> = (0..nodes.len()).map(lit).collect();
        for k in (0..nodes.len() - columns).filter(|k| !(k + 1).is_multiple_of(columns)) {
            for triangle in [[k, k + columns, k + 1], [k + 1, k + columns, k + 1 + columns]] {
                let [a, b, c] = triangle.map(|k| nodes[k].0);
                let facing = (b - a).cross(c - a).dot(camera.eye() - a);
                if facing.is_finite() {
                    self.face(triangle.map(|k| (lit[k].0, lit[k].1[usize::from(facing < 0.0)])));
                }
            }
        }
    }

    fn cloth_shadow(&mut self, nodes: &[Node], columns: usize) {
        let Some(casters) = &mut self.casters else { return };
        let spans = |count: usize| {
            let stride = count / SHADOW_CELLS + 1;
            (0..count - 1).step_by(stride).map(move |from| (from, (from + stride).min(count - 1)))
        };
        for (top, bottom) in spans(nodes.len() / columns) {
            for (left, right) in spans(columns) {
                casters.quad(
                    [(top, left), (top, right), (bottom, right), (bottom, left)]
                        .map(|(row, column)| nodes[row * columns + column].0),
                );
            }
        }
    }
}

/// Puts a node half way between each two in a row, on a Catmull–Rom spline, and swaps rows for columns. Gives the new
/// number of columns too.
fn refine(nodes: &[Node], columns: usize) -> (Vec<Node>, usize) {
    let between = |row: &[Node], k: usize| {
        let (from, to) = (row[k / 2], row[k.div_ceil(2)]);
        let chord = to.0 - from.0;
        let tangent = |beyond: Option<DVec3>| beyond.filter(|step| !step.is_nan()).map_or(chord, |step| 0.5 * step);
        let out = tangent(row.get((k / 2).wrapping_sub(1)).map(|before| to.0 - before.0));
        let back = tangent(row.get(k / 2 + 2).map(|after| after.0 - from.0));
        if k.is_multiple_of(2) { from } else { (from.0 + hermite(chord, out, back, 0.5), from.1.midpoint(to.1)) }
    };
    let refined = (0..2 * columns - 1).flat_map(|k| nodes.chunks(columns).map(move |row| between(row, k)));
    (refined.collect(), nodes.len() / columns)
}
