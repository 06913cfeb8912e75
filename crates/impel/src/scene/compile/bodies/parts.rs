//! A body's `parts`.

use glam::{DQuat, DVec3};
use impel_geometry::{Placed, Stored};

use super::shape::{Form, SHAPE_KEYS, check_reach, shared, shared_number, shared_point};
use crate::limits;
use crate::model::{Color, Group, Material};
use crate::scene::compile::field::Field;
use crate::scene::compile::formula_builder::{FormulaBuilder, padded};
use crate::scene::files::Files;

struct Part {
    /// By its centre of mass.
    placed: Placed,
    mass: Option<f64>,
    material: Material,
    color: Option<Color>,
}

/// The compound, and its mass if the parts give theirs. Their materials and colours go to the group.
pub fn read(
    builder: &mut FormulaBuilder,
    body: Field,
    group: &mut Group,
    files: &mut Files,
) -> Option<(Stored, Option<f64>)> {
    let (field, report, dimensions) = (body.key("parts"), builder.cx.report, builder.cx.dimensions());
    let too_many = || format!("these parts are past the limit of {} convex pieces for one body", limits::SHAPE_PIECES);
    match field.items().len() {
        0 if field.node.is_broken() => return None,
        0 => return report.fail(field.span(), "`parts` needs at least one part, such as `{ radius = 1 }`"),
        count if count > limits::SHAPE_PIECES => return report.fail(field.span(), too_many()),
        _ => {}
    }
    let parts: Vec<_> = field.items().map(|table| part(builder, table, files)).collect();
    let parts: Vec<_> = parts.into_iter().collect::<Option<_>>()?;
    if parts.iter().map(|part| part.placed.pieces().len()).sum::<usize>() > limits::SHAPE_PIECES {
        return report.fail(field.span(), too_many());
    }
    let is_weighed = parts.iter().any(|part| part.mass.is_some());
    let density = if is_weighed { density(builder, body)? } else { 1.0 };
    let weigh = |part: &Part| (part.placed, part.mass.unwrap_or(density * part.placed.shape.volume(dimensions)));
    let weighed: Vec<_> = parts.iter().map(weigh).collect();
    let mass: f64 = weighed.iter().map(|&(_, mass)| mass).sum();
    if !mass.is_normal() {
        return report.fail(field.span(), "these parts have no centre of mass: together they must weigh more than 0");
    }
    for Part { material, color, .. } in parts {
        if !group.materials.contains(&material) {
            group.materials.push(material);
        }
        group.part_materials.extend(group.materials.iter().position(|known| *known == material));
        group.part_colors.push(color);
    }
    Some((Stored::of_parts(dimensions, &weighed), is_weighed.then_some(mass)))
}

/// That of the parts which give no `mass`, where others do.
fn density(builder: &mut FormulaBuilder, body: Field) -> Option<f64> {
    let report = builder.cx.report;
    match body.key("parts").items().find(|part| !part.has("mass")) {
        _ if body.has("mass") => report.fail(
            body.key("mass").span(),
            "the parts give their own masses, and the body's is their sum: leave this `mass` out, or theirs",
        ),
        Some(_) if body.has("density") => shared_number(builder, body.key("density")),
        Some(part) => {
            report.fail(part.span(), "other parts give a `mass`: give this one its own, or the body a `density`")
        }
        None if body.has("density") => {
            report.fail(body.key("density").span(), "every part gives its own `mass`, so leave `density` out")
        }
        None => Some(0.0),
    }
}

fn part(builder: &mut FormulaBuilder, table: Field, files: &mut Files) -> Option<Part> {
    if !table.has("radius") && !SHAPE_KEYS.into_iter().any(|key| table.has(key)) {
        return None;
    }
    let form = Form::read(builder, table, files)?;
    let (shape, origin) = (form.evaluate(builder, table)?, shared_point(builder, table.key("position"))?);
    let rotation = match builder.turn(table.key("angle")).and_then(|turn| shared(builder, table.key("angle"), &turn)) {
        Some(angle) if angle.len() == 1 => DQuat::from_scaled_axis(DVec3::Z * angle[0]),
        Some(vector) => DQuat::from_scaled_axis(padded(&vector)),
        None => DQuat::IDENTITY,
    };
    check_reach(builder, table, origin.abs().max_element() + shape.bounding_radius())?;
    let centre = form.centre(&mut builder.graph).map_or(Some(Vec::new()), |nodes| shared(builder, table, &nodes))?;
    let color = builder.color(table.key("color")).and_then(|nodes| shared(builder, table.key("color"), &nodes));
    let [mass, restitution, friction] =
        ["mass", "restitution", "friction"].map(|key| shared_number(builder, table.key(key)));
    Some(Part {
        placed: Placed { shape, position: origin + rotation * padded(&centre), rotation },
        mass,
        material: Material { restitution, friction },
        color: color.map(|rgb| padded(&rgb).clamp(DVec3::ZERO, DVec3::ONE).to_array()),
    })
}
