//! `[[surface]]`.

use glam::DVec3;

use super::access::Access;
use super::field::Field;
use super::formula_builder::FormulaBuilder;
use super::{Compiler, terrain};
use crate::model::{Follower, Follows, Material, Stream, Surface, SurfaceShape, Thing};
use crate::scene::files::Files;
use crate::state::Column;

impl Compiler<'_> {
    pub fn surfaces(&mut self, root: Field, files: &mut Files) {
        for (surface, table) in (0..).zip(root.key("surface").items()) {
            self.claim(table, Thing::Surface(surface));
            let mut builder =
                FormulaBuilder::new(self.context(), Stream::Surface(surface), Access::DRAWS, Access::WORLD);
            let shape = match table.word("type") {
                "plane" => plane(&mut builder, table),
                "walls" => walls(&mut builder, table),
                "line" => line(&mut builder, table),
                "terrain" => terrain::read(&mut builder, table, surface, files),
                _ => None,
            };
            let mut followers = Vec::new();
            let keys = [("restitution", Column::RESTITUTION), ("friction", Column::FRICTION)];
            let [restitution, friction] = keys.map(|(key, column)| {
                let node = builder.scalar(table.key(key))?;
                let formula = builder.graph.compile(&[node]);
                followers.push(Follower { formula, target: Follows::Surface { surface, column } });
                builder.cx.peek(&builder.graph, node).or_else(|| Some(builder.evaluate(table.key(key), &[node])?[0]))
            });
            let shape = shape.unwrap_or(SurfaceShape::Line { points: Vec::new() });
            self.model.surfaces.push(Surface::new(table.word("name").to_owned(), shape));
            self.model.followers.extend(followers.into_iter().filter(|follower| !follower.formula.inputs().is_empty()));
            self.start.surface_materials.push(Material { restitution, friction });
        }
    }

    /// A colour may name a body, so it waits until they are declared.
    pub fn paint_surfaces(&mut self, root: Field) {
        for (place, table) in root.key("surface").items().enumerate() {
            self.model.surfaces[place].color = FormulaBuilder::plain(self.context()).paint(table);
        }
    }
}

fn plane(builder: &mut FormulaBuilder, table: Field) -> Option<SurfaceShape> {
    let (point, normal) = (builder.point(table.key("point")), builder.point(table.key("normal"))?);
    let normal = (normal / normal.abs().max_element()).try_normalize().or_else(|| {
        builder
            .cx
            .report
            .fail(table.key("normal").span(), "`normal` is zero: point it toward the free side, as up is for a floor")
    })?;
    Some(SurfaceShape::Plane { point: point?, normal })
}

fn walls(builder: &mut FormulaBuilder, table: Field) -> Option<SurfaceShape> {
    let (axes, mut open) = (builder.cx.dimensions(), [[false; 2]; 3]);
    for side in table.key("open").items() {
        let Some(&[sign, letter]) = side.node.text().map(str::as_bytes) else { continue };
        let axis = usize::from(letter - b'x');
        open[axis][usize::from(sign == b'+')] = true;
        if axis >= axes {
            builder.cx.report.error(side.span(), "the scene has 2 dimensions, so its walls have no sides along z");
        }
    }
    let [min, max] = ["min", "max"].map(|key| builder.point(table.key(key)));
    builder.check_corners(table, min?, max?, axes, false);
    Some(SurfaceShape::Walls { min: min?, max: max?, open })
}

fn line(builder: &mut FormulaBuilder, table: Field) -> Option<SurfaceShape> {
    let field = table.key("points");
    if builder.cx.dimensions() != 2 {
        return builder.cx.report.fail(
            table.key("type").span(),
            "a `line` is for 2 dimensions: in 3, use a `plane`, `terrain` or a fixed box",
        );
    }
    let points: Vec<Option<DVec3>> = field.items().map(|point| builder.point(point)).collect();
    let mut points: Vec<DVec3> = points.into_iter().collect::<Option<_>>().filter(|_| !field.node.is_broken())?;
    points.dedup();
    if points.len() < 2 {
        return builder.cx.report.fail(field.span(), "a line needs at least two different points");
    }
    Some(SurfaceShape::Line { points })
}
